#include "runners/measure/preload.h"

#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"

#include <elf.h>
#include <string.h>

char *preload_find_problem(const RunContext *context, const char *folder)
{
    g_auto(GStrv) settings = run_settings(context, RUN_PROGRAM);
    const char *wanted = NULL;
    for (char **setting = settings; *setting; setting++)
        if (g_str_has_prefix(*setting, "LD_PRELOAD="))
            wanted = strchr(*setting, '=') + 1;
    if (!wanted || !*wanted)
        return NULL;
    const gboolean is_binary = file_starts_with(context->paths.exe, ELFMAG);
    const char *program = is_binary ? context->paths.exe : "/bin/sh";
    g_autofree char *plain = child_query((const char *[]){"ldd", program, NULL}, folder);
    if (!plain || strstr(plain, "statically linked"))
        return g_strdup("LD_PRELOAD would have no effect, since the program is linked statically");
    // The loader itself lists what it would load, and runs none of it.
    words_add(&settings, "LD_TRACE_LOADED_OBJECTS=1", "LC_ALL=C", NULL);
    Child child;
    g_autofree char *said =
        child_capture(&child, (ChildSpec){.argv = (const char *[]){program, NULL},
                                          .folder = folder,
                                          .environment = WORDS(settings)});
    g_auto(GStrv) refusal =
        pattern_first("object '(.*)' from LD_PRELOAD cannot be preloaded \\((.*)\\)", said);
    return refusal ? g_strdup_printf("LD_PRELOAD cannot load '%s': %s%s", refusal[1], refusal[2],
                                     strchr(wanted, ' ') ? "; the loader splits its value at spaces"
                                                         : "")
                   : NULL;
}
