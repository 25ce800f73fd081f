#include "matrix/experiment/workload.h"

#include "matrix/error.h"
#include "matrix/experiment/command.h"
#include "matrix/words.h"

#include <glob.h>
#include <string.h>

Workload *workload_new(const char *name, const char *root)
{
    Workload *workload = g_new0(Workload, 1);
    workload->name = g_utf8_make_valid(name, -1);
    workload->root = g_strdup(root);
    workload->dir = g_strdup(root);
    workload->sources = g_new0(char *, 1);
    workload->flags = g_new0(char *, 1);
    workload->libs = g_new0(char *, 1);
    workload->run = g_strdup("{exe}");
    return workload;
}

// The members that a workload owns.
#define AT(member) offsetof(Workload, member)
static const gsize own_texts[] = {AT(name),  AT(root),    AT(dir),    AT(build),
                                  AT(exe),   AT(run),     AT(expect), AT(check),
                                  AT(setup), AT(prepare), AT(serve),  AT(ready)};
static const gsize own_lists[] = {AT(sources), AT(flags), AT(patterns),      AT(libs),
                                  AT(train),   AT(env),   AT(other_patterns)};

void workload_free(Workload *workload)
{
    for (gsize i = 0; i < G_N_ELEMENTS(own_texts); i++)
        g_free(G_STRUCT_MEMBER(char *, workload, own_texts[i]));
    for (gsize i = 0; i < G_N_ELEMENTS(own_lists); i++)
        g_strfreev(G_STRUCT_MEMBER(char **, workload, own_lists[i]));
    g_clear_pointer(&workload->metrics, g_array_unref);
    g_free(workload);
}

Workload *workload_copy(const Workload *workload)
{
    Workload *copy = g_memdup2(workload, sizeof *workload);
    for (gsize i = 0; i < G_N_ELEMENTS(own_texts); i++) {
        char **text = G_STRUCT_MEMBER_P(copy, own_texts[i]);
        *text = g_strdup(*text);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(own_lists); i++) {
        char ***list = G_STRUCT_MEMBER_P(copy, own_lists[i]);
        *list = g_strdupv(*list);
    }
    copy->metrics = workload->metrics ? g_array_ref(workload->metrics) : NULL;
    return copy;
}

static gboolean check_exists(const char *name, const char *root, GError **error)
{
    g_autofree char *path = name ? g_canonicalize_filename(name, root) : NULL;
    return !path || g_file_test(path, G_FILE_TEST_EXISTS) ||
           fail_input(error, "%s is no longer there", path);
}

gboolean workload_check_files(const Workload *workload, GError **error)
{
    for (char **source = workload->sources; *source; source++)
        if (!check_exists(*source, workload->root, error))
            return FALSE;
    return check_exists(workload->dir, workload->root, error) &&
           check_exists(workload->expect, workload->root, error);
}

static gboolean add_source(Workload *workload, GHashTable *seen, const char *path, GError **error)
{
    // "*" and "*.[ch]" sweep up headers, which are found through the sources anyway.
    if (source_is_header(path) ||
        !g_hash_table_add(seen, g_canonicalize_filename(path, workload->root)))
        return TRUE;
    if (source_language(path) == LANGUAGE_NONE && !source_is_for_linker(path))
        return fail_input(error, "'%s' is not a C, C++, Fortran, assembly or object file", path);
    words_take(&workload->sources, g_strconcat(strchr("-@", *path) ? "./" : "", path, NULL));
    return TRUE;
}

static gboolean add_matches(Workload *workload, GHashTable *seen, const char *pattern,
                            GError **error)
{
    g_autofree char *literal = g_canonicalize_filename(pattern, workload->root);
    if (g_file_test(literal, G_FILE_TEST_IS_REGULAR))
        return add_source(workload, seen, pattern, error);

    const gboolean absolute = g_path_is_absolute(pattern);
    g_autoptr(GString) full = g_string_new(NULL);
    for (const char *c = workload->root; !absolute && *c; c++)
        g_string_append_printf(full, "%s%c", strchr("*?[]{}\\", *c) ? "\\" : "", *c);
    g_string_append_printf(full, "%s%s", absolute ? "" : "/", pattern);

    glob_t found;
    gboolean ok = glob(full->str, GLOB_BRACE, NULL, &found) == 0 ||
                  fail_input(error, "no file matches '%s' in %s", pattern, workload->root);
    const gsize skip = absolute ? 0 : strlen(workload->root) + 1;
    for (gsize i = 0; ok && i < found.gl_pathc; i++)
        ok = add_source(workload, seen, found.gl_pathv[i] + skip, error);
    globfree(&found);
    return ok;
}

gboolean workload_set_sources(Workload *workload, const char *const *globs, GError **error)
{
    g_autoptr(GHashTable) seen = word_table_new(NULL);
    words_extend(&workload->patterns, globs);
    for (; *globs; globs++)
        if (!add_matches(workload, seen, *globs, error))
            return FALSE;
    fortran_order_sources(workload->sources, workload->root);
    for (char **source = workload->sources; *source; source++)
        if (source_language(*source) != LANGUAGE_NONE)
            return TRUE;
    return fail_input(error, "there is no source file to compile");
}

static char **list_texts(const Workload *workload)
{
    char **texts = words_concat(WORDS(workload->train), WORDS(workload->env));
    const char *const commands[] = {workload->setup, workload->prepare, workload->serve,
                                    workload->ready, workload->run,     workload->check};
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++)
        if (commands[i])
            words_append(&texts, commands[i]);
    return texts;
}

gboolean workload_mentions(const Workload *workload, const char *placeholder)
{
    g_auto(GStrv) texts = list_texts(workload);
    g_autofree char *all = g_strjoinv("\n", texts);
    g_autoptr(GString) own = g_string_new(all);
    g_string_replace(own, "${", "", 0); // the shell's
    return strstr(own->str, placeholder) != NULL;
}

static gboolean check_surroundings(const Workload *workload, GError **error)
{
    g_auto(GStrv) texts = list_texts(workload);
    for (char **text = texts; *text; text++)
        if ((workload->setup &&
             !command_check_spelling(*text, (const char *[]){"data", "dir", NULL}, error)) ||
            (workload->serve &&
             !command_check_spelling(*text, (const char *[]){"port", "out", NULL}, error)))
            return FALSE;
    if (workload->setup && (strstr(workload->setup, "{exe}") || strstr(workload->setup, "{port}")))
        return fail_input(error, "'setup' runs once for all cells, so it has no {exe} or {port}; "
                                 "'prepare' has both");
    if (!workload->serve)
        return !(workload->ready || workload_mentions(workload, "{port}")) ||
               fail_input(error, "%s needs 'serve', the command that starts the server",
                          workload->ready ? "'ready'" : "{port}");
    if (strcmp(workload->run, "{exe}") == 0)
        return fail_input(error, "'serve' needs 'run', the client that puts the server to work");
    return workload->ready || workload_mentions(workload, "{port}") ||
           fail_input(
               error,
               "a server without {port} needs 'ready', a command that exits 0 once it answers");
}

gboolean workload_check(const Workload *workload, GError **error)
{
    if (workload->build && workload->sources[0])
        return fail_input(error, "give sources or a build command, not both");
    if (!workload->build != !workload->exe)
        return fail_input(error, workload->build
                                     ? "'build' needs 'exe', the program that it makes"
                                     : "'exe' needs 'build', the command that makes it");
    if (workload->check && workload->unchecked)
        return fail_input(error, "give --check or --no-check, not both");
    if ((workload->check || workload->unchecked) && (workload->expect || workload->tolerance > 0))
        return fail_input(error, "'%s' has no effect beside 'check'; give one or the other",
                          workload->expect ? "expect" : "tolerance");
    return check_surroundings(workload, error);
}

char *workload_describe_metrics(const Workload *workload)
{
    GString *text = workload->metrics ? g_string_new(NULL) : NULL;
    for (guint i = 0; text && i < workload->metrics->len; i++) {
        const PrintedMetric *metric = &g_array_index(workload->metrics, PrintedMetric, i);
        const char *const parts[] = {metric->name, metric->pattern, metric->unit, metric->function};
        g_string_append_printf(text, "%d %d\n", metric->source, metric->higher_is_better);
        for (gsize j = 0; j < G_N_ELEMENTS(parts); j++)
            g_string_append_printf(text, "%s\n", parts[j] ? parts[j] : "");
    }
    return text ? g_string_free(text, FALSE) : NULL;
}

char *workload_describe_check(const Workload *workload)
{
    if (workload->unchecked)
        return NULL;
    if (workload->check)
        return g_strdup_printf("pass the check %s", workload->check);
    if (workload->metrics && !workload->expect)
        return workload->tolerance > 0
                   ? g_strdup_printf("have the baseline's steady lines, within a relative %g",
                                     workload->tolerance)
                   : g_strdup("have the baseline's steady lines");
    g_autofree char *file = workload->expect ? g_path_get_basename(workload->expect) : NULL;
    const char *model = file ? file : "the baseline's";
    if (workload->tolerance > 0)
        return g_strdup_printf("match %s within a relative %g", model, workload->tolerance);
    return g_strdup_printf("equal %s", model);
}
