#include "runners/builds/calls.h"

#include "matrix/each.h"
#include "matrix/options/options.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/process/folder.h"

#include <string.h>
#include <sys/stat.h>

Call *call_new(const char *folder, const char *const *argv, const char *const *environment)
{
    return NEW(Call, g_strdup(folder), g_strdupv((char **)argv), g_strdupv((char **)environment),
               NULL, g_strdup(""));
}

ChildSpec call_spec(const Call *call, const char *log_path, double timeout_seconds)
{
    return (ChildSpec){.argv = WORDS(call->argv),
                       .folder = call->folder,
                       .environment = WORDS(call->environment),
                       .log_path = log_path,
                       .timeout_seconds = timeout_seconds};
}

char **calls_environment(const Build *build)
{
    // The proofs read the compiler's messages, so those must be in English. A cached compile would
    // have no time and no remarks.
    return words_concat(WORDS(build->environment),
                        (const char *[]){"LC_ALL=C", "CCACHE_DISABLE=1", NULL});
}

static Call *add_call(GPtrArray *calls, const Build *build, const char *folder, char *const *argv,
                      const char *report)
{
    g_auto(GStrv) environment = calls_environment(build);
    Call *call = call_new(folder, WORDS(argv), WORDS(environment));
    call->report = g_strdup(report);
    g_ptr_array_add(calls, call);
    return call;
}

// The wrapper writes each as its folder and its words, with a NUL after each.
static void add_recorded(GPtrArray *calls, const Build *build, const char *name)
{
    g_autofree char *path = g_build_filename(build->folder, "calls", name, NULL);
    g_autofree char *log = g_strconcat(path, ".log", NULL);
    g_autoptr(GString) bytes = file_read_bytes(path);
    if (!bytes->len)
        return;
    g_auto(GStrv) words = words_of_block(bytes->str, bytes->len);
    g_autofree char *report = g_strconcat(path, ".read", NULL);
    Call *call = add_call(calls, build, words[0], words + 1, report);
    g_free(call->messages);
    call->messages = file_read_text(log);
}

GPtrArray *calls_of_build(const Build *build)
{
    build = build_compiled(build);
    GPtrArray *calls = g_ptr_array_new_with_free_func((GDestroyNotify)call_free);
    if (build->recipe->workload->build) {
        g_autofree char *index = build_path(build, "calls/succeeded");
        g_autofree char *text = file_read_text(index);
        parts_for_each (name, g_strchomp(text), "\n")
            add_recorded(calls, build, name);
        return calls;
    }
    pointers_for_each (const BuildPhase, phase, build->phases)
        pointers_for_each (const BuildStep, step, phase->steps)
            if (phase->final)
                add_call(calls, build, build->recipe->workload->root, step->argv, step->report);
    return calls;
}

gboolean call_links(const Call *call)
{
    for (char **word = call->argv; *word; word++)
        if (g_strv_contains((const char *[]){"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", NULL},
                            *word))
            return FALSE;
    return TRUE;
}

gboolean call_is_source(const Call *call, char *const *word)
{
    return word > call->argv && **word != '-' && source_language(*word) != LANGUAGE_NONE &&
           !option_is_operand(call->argv, word);
}

gboolean call_has_language(const Call *call, Language language)
{
    for (char **word = call->argv; *word; word++)
        if (call_is_source(call, word) && source_language(*word) == language)
            return TRUE;
    return FALSE;
}

guint call_count_sources(const Call *call)
{
    guint count = 0;
    for (char **word = call->argv; *word; word++)
        count += call_is_source(call, word) ? 1 : 0;
    return count;
}

GPtrArray *call_inputs(const Call *call)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (char **word = call->argv + 1; *word; word++)
        if (call_is_source(call, word) ||
            (globs_match("[!-]*.[oa] [!-]*.so", *word) &&
             !(option_is_operand(call->argv, word) && option_phase(word[-1]) == OPTION_OUTPUT)))
            g_ptr_array_add(paths, g_canonicalize_filename(*word, call->folder));
    return paths;
}

const char *call_typed_output(const Call *call)
{
    const char *output = NULL;
    options_for_each (word, call->argv + 1)
        if (g_str_has_prefix(*word, "-o"))
            output = (*word)[2] ? *word + 2 : word[1];
    return output;
}

char *call_object(const Call *call, const char *source)
{
    if (call_links(call))
        return NULL;
    if (call_typed_output(call))
        return g_canonicalize_filename(call_typed_output(call), call->folder);
    g_autofree char *name = g_path_get_basename(source);
    return g_strdup_printf("%s/%.*s.o", call->folder, (int)(strrchr(name, '.') - name), name);
}

char *call_output(const Call *call)
{
    const char *output = call_typed_output(call);
    if (output || call_links(call))
        return g_canonicalize_filename(output ? output : "a.out", call->folder);
    for (char **word = call->argv; *word; word++)
        if (call_is_source(call, word) && g_strv_contains(WORDS(call->argv), "-c"))
            return call_object(call, *word);
    return NULL;
}

gboolean call_wrote(const Call *call, const char *path)
{
    g_autofree char *output = call_output(call);
    struct stat written, wanted;
    return output && stat(output, &written) == 0 && stat(path, &wanted) == 0 &&
           written.st_dev == wanted.st_dev && written.st_ino == wanted.st_ino;
}

char **call_variation(const Call *call, const char *source)
{
    char **argv = NULL;
    options_for_each (word, call->argv) {
        const char *operand = option_length(word) == 2 ? word[1] : NULL;
        const gboolean names_output = globs_match("-o* -M* -Wp,-M* -save-temps*", *word) ||
                                      (operand && g_str_has_prefix(operand, "-Map="));
        // With more inputs than one, GCC would look for the profile under another name.
        const gboolean is_other_input =
            source && strcmp(*word, source) != 0 &&
            (call_is_source(call, word) || globs_match("[!-]*.[oa] [!-]*.so [!-]*.so.*", *word));
        if (!names_output && !is_other_input)
            option_append(&argv, word);
    }
    return argv;
}
