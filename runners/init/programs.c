// Which program is worth timing, and what the readers of build files share.
#include "matrix/owner.h"
#include "matrix/words.h"
#include "runners/init/guess.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/sort.h"
#include "runners/process/folder.h"

#include <string.h>

enum { MOST_EXPANSIONS = 10, LONGEST_EXPANSION = 1 << 16 };
// So a benchmark that must be asked for beats a test, but no other program of the usual build.
enum { BY_DEFAULT_BONUS = 3 };
// A program that needs no arguments, and times itself, beats any other.
enum { GOOGLE_BENCHMARK_BONUS = 10 };

Program *programs_add(GPtrArray *programs, const char *exe, const char *build, gboolean by_default)
{
    g_autofree char *absolute = g_canonicalize_filename(exe, "/");
    const char *path = absolute + 1;
    if (*exe == '/' || g_file_test(path, G_FILE_TEST_IS_DIR) ||
        !pattern_matches("(^|/)\\w[\\w+-]*(\\.(out|exe|bin|x)|(?<=\\d)(\\.\\d+)+)?$", path))
        return NULL;
    pointers_for_each (const Program, other, programs)
        if (strcmp(other->path, path) == 0)
            return NULL;
    Program *program =
        NEW(Program, g_intern_string(path), g_intern_string(build), by_default, FALSE);
    g_ptr_array_add(programs, program);
    return program;
}

char *bare_name(const char *path)
{
    return pattern_capture("([^/.]*)[^/]*$", path);
}

Promise promise_of(const char *path)
{
    if (pattern_matches("(?i)(^|/)(third.?party|3rd.?party|vendor|extern(al)?|subprojects|deps)/",
                        path))
        return PROMISE_FOREIGN;
    g_autofree char *stem = bare_name(path);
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
    const Promise promise = promise_of(program->path);
    const gboolean times_itself = program->is_google_benchmark && promise != PROMISE_FOREIGN;
    return promise + program->by_default * BY_DEFAULT_BONUS + times_itself * GOOGLE_BENCHMARK_BONUS;
}

POINTER_SORT_KEY(compare_ranks, Program, rank_of(item), FALLING)

void programs_sort(GPtrArray *programs)
{
    g_ptr_array_sort(programs, compare_ranks);
}

char *build_file_read(const char *path)
{
    g_autofree char *text = file_read_text(path);
    return pattern_replace("#.*|\\\\\\r?\\n|\\r", text, " ");
}

void build_variables_set(GHashTable *variables, const char *name, const char *value)
{
    g_hash_table_insert(variables, g_strdup(name), g_strdup(value));
}

static void inherit(gpointer name, gpointer value, gpointer variables)
{
    build_variables_set(variables, name, value);
}

GHashTable *build_variables_new(GHashTable *parent)
{
    GHashTable *variables = word_table_new(g_free);
    if (parent)
        g_hash_table_foreach(parent, inherit, variables);
    return variables;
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
