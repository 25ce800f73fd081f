#include "runners/search/splice.h"

#include "matrix/each.h"
#include "matrix/families.h"
#include "matrix/pattern.h"
#include "matrix/words.h"

static gboolean run(const char *const *argv)
{
    g_autofree char *said = child_query(argv, NULL);
    return said != NULL;
}

gboolean splice_compile(const Replay *replay, const Unit *unit, const char *output)
{
    g_auto(GStrv) flags = NULL;
    words_add(&flags, "-ffunction-sections", "-fdata-sections", "-w", NULL);
    if (release_of(replay->build->toolchain->version).family == FAMILY_GCC)
        words_add(&flags, "-fno-ipa-ra", "-fno-ipa-stack-alignment", NULL);
    g_autofree char *said = replay_compile_now(replay, unit, WORDS(flags), output, NULL);
    return said != NULL;
}

// `types` are nm's letters. NULL when it cannot be read.
static char **list_symbols(const char *object, const char *types)
{
    g_autofree char *table = child_query((const char *[]){"nm", "-P", object, NULL}, NULL);
    g_autofree char *pattern = g_strdup_printf("^(\\S+) [%s] ", types);
    g_autoptr(GPtrArray) rows = table ? pattern_all(pattern, table) : NULL;
    if (!rows)
        return NULL;
    char **names = g_new0(char *, 1);
    pointers_for_each (char *, groups, rows)
        words_append(&names, groups[1]);
    return names;
}

char **splice_list_functions(const char *object)
{
    return list_symbols(object, "T");
}

// The linker keeps all that the function can reach.
gboolean splice_can_move(const char *object, const char *function, char ***callees)
{
    g_autofree char *reached = g_strconcat(object, ".reached", NULL);
    if (!run((const char *[]){"ld", "-r", "--gc-sections", "-u", function, object, "-o", reached,
                              NULL}))
        return FALSE;
    g_auto(GStrv) functions = list_symbols(reached, "t");
    words_extend(callees, WORDS(functions));
    g_auto(GStrv) variables = list_symbols(reached, "bdgs");
    return variables && !*variables;
}

gboolean splice_join(const char *host, const char *donor, const char *const *moved,
                     const char *output)
{
    g_autofree char *own = g_strconcat(output, ".host", NULL);
    g_autofree char *given = g_strconcat(output, ".donor", NULL);
    g_auto(GStrv) weaken_host = NULL, weaken_donor = NULL;
    words_add(&weaken_host, "objcopy", host, own, NULL);
    for (const char *const *name = moved; *name; name++)
        words_add(&weaken_host, "-W", *name, NULL);
    // The host's constructors are enough.
    words_add(&weaken_donor, "objcopy", "-R", ".init_array*", "-R", ".fini_array*", donor, given,
              NULL);
    g_auto(GStrv) defined = list_symbols(donor, "BDGRST");
    for (char **name = defined; name && *name; name++)
        if (!g_strv_contains(moved, *name))
            words_add(&weaken_donor, "-W", *name, NULL);
    return run(WORDS(weaken_host)) && run(WORDS(weaken_donor)) &&
           run((const char *[]){"ld", "-r", own, given, "-o", output, NULL});
}
