#include "runners/init/programs.h"

#include "matrix/pattern.h"
#include "runners/process/folder.h"

#include <string.h>

enum { MOST_EXPANSIONS = 10, LONGEST_EXPANSION = 1 << 16 };
// So a benchmark that must be asked for beats a test, but no other program of the usual build.
enum { BY_DEFAULT_BONUS = 3 };
// A program that needs no arguments, and times itself, beats any other.
enum { GOOGLE_BENCHMARK_BONUS = 10 };

static void program_free(gpointer data)
{
    Program *program = data;
    g_free(program->exe);
    g_free(program->build);
    g_free(program);
}

GPtrArray *programs_new(void)
{
    return g_ptr_array_new_with_free_func(program_free);
}

void programs_add(GPtrArray *programs, const char *exe, const char *build, gboolean by_default)
{
    g_autofree char *absolute = g_canonicalize_filename(exe, "/");
    const char *path = absolute + 1;
    if (*exe == '/' || g_file_test(path, G_FILE_TEST_IS_DIR) ||
        !pattern_matches("(^|/)\\w[\\w+-]*(\\.(out|exe|bin|x)|(?<=\\d)(\\.\\d+)+)?$", path))
        return;
    for (guint i = 0; i < programs->len; i++)
        if (strcmp(((const Program *)programs->pdata[i])->exe, path) == 0)
            return;
    Program *program = g_new0(Program, 1);
    *program = (Program){g_strdup(path), g_strdup(build), by_default, FALSE};
    g_ptr_array_add(programs, program);
}

Promise promise_of(const char *path)
{
    if (pattern_matches("(?i)(^|/)(third.?party|3rd.?party|vendor|extern(al)?|subprojects|deps)/",
                        path))
        return PROMISE_FOREIGN;
    g_autofree char *stem = pattern_capture("([^/.]*)[^/]*$", path);
    if (pattern_matches("(?i)bench|(^|[_-])(perf|speed)", stem))
        return PROMISE_BENCHMARK;
    if (pattern_matches("(?i)(?<!la|fas|shor)test|example|demo|fuzz", path))
        return PROMISE_TEST;
    if (pattern_matches("(?i)bench", path))
        return PROMISE_BENCHMARK;
    g_autofree char *here = g_get_current_dir();
    g_autofree char *folder = g_path_get_basename(here);
    // The folder of a release is such as "name-1.2".
    const gboolean namesake =
        g_str_has_prefix(folder, stem) && pattern_matches("^([-.]\\d|$)", folder + strlen(stem));
    return namesake || g_ascii_strcasecmp(stem, "main") == 0 ? PROMISE_NAMESAKE : PROMISE_PLAIN;
}

static int rank_of(const Program *program)
{
    return promise_of(program->exe) + (program->by_default ? BY_DEFAULT_BONUS : 0) +
           (program->is_google_benchmark && promise_of(program->exe) != PROMISE_FOREIGN
                ? GOOGLE_BENCHMARK_BONUS
                : 0);
}

static int compare_ranks(gconstpointer a, gconstpointer b)
{
    return rank_of(*(Program *const *)b) - rank_of(*(Program *const *)a);
}

void programs_sort(GPtrArray *programs)
{
    g_ptr_array_sort(programs, compare_ranks);
}

char *build_file_read(const char *path)
{
    g_autofree char *text = file_read_text(path);
    return pattern_replace("#.*|\\\\\\r?\\n|\\r", text, " ");
}

typedef struct {
    GHashTable *variables;
    const char *unknown;
} Lookup;

static gboolean fill_in(const GMatchInfo *match, GString *out, gpointer data)
{
    const Lookup *lookup = data;
    g_autofree char *name = g_match_info_fetch(match, 1);
    const char *value = g_hash_table_lookup(lookup->variables, name);
    g_string_append(out, value && out->len < LONGEST_EXPANSION ? value : lookup->unknown);
    return FALSE;
}

char *build_file_expand(const char *text, GHashTable *variables, const char *unknown)
{
    g_autoptr(GRegex) innermost =
        g_regex_new("\\$(?|[({]([^(){}]*)[)}]|([A-Z@]))", G_REGEX_RAW, 0, NULL);
    char *expanded = g_strdup(text);
    for (int i = 0; i < MOST_EXPANSIONS && expanded && strchr(expanded, '$'); i++) {
        g_autofree char *before = expanded;
        expanded = g_regex_replace_eval(innermost, before, -1, 0, 0, fill_in,
                                        &(Lookup){variables, unknown}, NULL);
    }
    return expanded ? expanded : g_strdup(unknown);
}
