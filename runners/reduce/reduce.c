// The search of the kind `reduce`. Nothing is timed: see test_case.h for what steers it.
#include "matrix/options/options.h"
#include "matrix/reduce/source.h"
#include "matrix/variables.h"
#include "matrix/words.h"
#include "runners/builds/inputs/environment.h"
#include "runners/process/folder.h"
#include "runners/reduce/origin.h"
#include "runners/reduce/reducers.h"
#include "runners/search/kinds.h"

#include <string.h>

static gboolean is_longer_than_source(const Reduction *record, const char *text)
{
    return text_count_lines(text) > record->first_lines || (int)strlen(text) > record->first_bytes;
}

// Stores the case, unless the user's source is shorter.
static gboolean publish(Search *search, Reduction record, const TestCase *test, GError **error)
{
    g_auto(GStrv) unlisted = environment_unlisted_settings(search->cell.recipe);
    g_autofree char *formatted = reducers_format(test);
    g_autofree char *text = variables_mask_code(
        is_longer_than_source(&record, formatted) ? test->text : formatted, WORDS(unlisted));
    record.lines = text_count_lines(text);
    if (is_longer_than_source(&record, text))
        return TRUE;
    g_autofree char *base = test_case_command(test, SIDE_BASE);
    g_autofree char *cell = test_case_command(test, SIDE_CELL);
    g_auto(GStrv) names = test_case_functions(test);
    g_autofree char *functions = g_strjoinv(", ", names);
    gsize size = 0;
    const guchar *counts = g_bytes_get_data(test->profile, &size);
    g_autofree char *profile = size ? g_base64_encode(counts, size) : NULL;
    record.file = form_names[test->form].file;
    record.language = form_names[test->form].language;
    record.text = text;
    record.bytes = (int)strlen(text);
    record.profile = profile;
    record.base_command = base;
    record.cell_command = cell;
    record.base_code = test->sides[SIDE_BASE].code;
    record.cell_code = test->sides[SIDE_CELL].code;
    record.functions = functions;
    store_put(search->spec.store, TABLE_REDUCTIONS, (Place){search->spec.workload, 0}, &record);
    return store_commit(search->spec.store, error);
}

static gboolean same_flag(char *const *a, char *const *b)
{
    return g_strcmp0(*a, *b) == 0 && (option_length(a) == 1 || g_strcmp0(a[1], b[1]) == 0);
}

// Without `unwanted`, which may be NULL, and without any -O that a later one overrides.
static char **flags_without(char *const *flags, char *const *unwanted)
{
    char *const *level = NULL;
    options_for_each (flag, flags)
        level = g_str_has_prefix(*flag, "-O") ? flag : level;
    char **rest = g_new0(char *, 1);
    options_for_each (flag, flags)
        if (g_str_has_prefix(*flag, "-O") ? flag == level : !unwanted || !same_flag(flag, unwanted))
            option_append(&rest, flag);
    return rest;
}

// Both sides lose it together, so that they never come to differ in more than they did.
static gboolean try_without(TestCase *test, char *const *flag, GError **error)
{
    char **before[2];
    gboolean differs = FALSE;
    for (int i = 0; i < 2; i++) {
        before[i] = test->sides[i].flags;
        test->sides[i].flags = flags_without(before[i], flag);
        differs |= !g_strv_equal(WORDS(before[i]), WORDS(test->sides[i].flags));
    }
    const CheckResult result = differs ? test_case_try(test, test->text, error) : CHECK_PASSED;
    for (int i = 0; i < 2; i++) {
        g_strfreev(result == CHECK_PASSED ? before[i] : test->sides[i].flags);
        test->sides[i].flags = result == CHECK_PASSED ? test->sides[i].flags : before[i];
    }
    return result != CHECK_STOPPED;
}

// Drops each flag without which the case still passes, but for the -O level.
static gboolean drop_needless_flags(TestCase *test, GError **error)
{
    g_auto(GStrv) all =
        words_concat(WORDS(test->sides[SIDE_CELL].flags), WORDS(test->sides[SIDE_BASE].flags));
    gboolean ok = try_without(test, NULL, error);
    for (char **flag = all; ok && *flag; flag += option_length(flag)) {
        char **first = all;
        while (!same_flag(first, flag))
            first += option_length(first);
        // A profile that fits now will not once the lines have moved.
        if (first == flag && strcmp(*flag, "-Wno-coverage-mismatch") != 0)
            ok = try_without(test, flag, error);
    }
    return ok;
}

// They stand first in the text.
static gsize headers_length(const char *text)
{
    const char *at = text;
    while (g_str_has_prefix(at, "#include") || g_str_has_prefix(at, "#define") || *at == '\n')
        at += MIN(strcspn(at, "\n") + 1, strlen(at));
    return (gsize)(at - text);
}

// Drops those of its #include lines that it does not need.
static gboolean drop_needless_headers(TestCase *test, GError **error)
{
    for (gsize at = 0; at < headers_length(test->text);) {
        const gsize length = strcspn(test->text + at, "\n") + 1;
        g_autoptr(GString) text =
            g_string_erase(g_string_new(test->text), (gssize)at, (gssize)length);
        const CheckResult result = test_case_try(test, text->str, error);
        if (result == CHECK_STOPPED)
            return FALSE;
        at += result == CHECK_PASSED ? 0 : length;
    }
    return TRUE;
}

// All that comes before a reducer starts. Returns the case for it, or NULL.
static TestCase *prepare(Search *search, Reduction *record, GError **error)
{
    g_autoptr(TestCase) test = start_find(search, record);
    if (!test || !publish(search, *record, test, error))
        return NULL;
    step_announce(search, "reducing", "dropping needless flags and headers");
    return drop_needless_flags(test, error) && drop_needless_headers(test, error) &&
                   publish(search, *record, test, error)
               ? g_steal_pointer(&test)
               : NULL;
}

char *reduction_saved_path(const char *results_folder, guint workload, int search)
{
    g_autofree char *folder = g_canonicalize_filename(results_folder, NULL);
    return g_strdup_printf("%s/searches/reduce-%u-%d", folder, workload, search);
}

void search_reduce(Search *search)
{
    GError **error = &search->error;
    g_autofree char *path =
        reduction_saved_path(search->spec.folder, search->spec.workload, search->record.number);
    const Reduction *stored =
        workload_results_reduction(search_workload(search), search->record.number);
    Reduction record = stored ? *stored : (Reduction){.search = search->record.number};
    if (!stored)
        folder_remove(path); // an earlier run's
    g_autoptr(TestCase) saved = test_case_load(path);
    g_autoptr(TestCase) fresh = saved ? NULL : prepare(search, &record, error);
    if (!saved && (!fresh || !test_case_save(fresh, path, error)))
        return;
    // In its first seconds a reducer gains little on a case that fits on a screen.
    if (fresh && search->spec.request.is_brief && text_count_lines(fresh->text) <= SCREEN_LINES) {
        search_end(search, SEARCH_UNFINISHED, "it is short already, so no reducer was run");
        return;
    }

    // llvm-reduce writes the IR of its own version, and both compilers must read that.
    Toolchain *earliest = search->base_toolchain->major < search->toolchain->major
                              ? search->base_toolchain
                              : search->toolchain;
    const ReducerSpec spec = {path, earliest, topology_cpu_count(search->rebuild->plan->topology),
                              search->spec.progress};
    g_autofree char *problem = NULL;
    const gboolean ended = reducers_run(&spec, &problem, error);
    g_autoptr(TestCase) best = test_case_load(path);
    if (!best || !publish(search, record, best, ended ? error : NULL) || !ended)
        return;
    if (problem || workload_results_reduction(search_workload(search), record.search))
        search_end(search, problem ? SEARCH_UNFINISHED : SEARCH_FOUND, problem);
    else
        search_end(search, SEARCH_NOTHING, "it came out no shorter than your source");
}

gboolean reduction_check(const char *results_folder, guint workload, const Reduction *reduction,
                         const char *text)
{
    g_autofree char *path = reduction_saved_path(results_folder, workload, reduction->search);
    g_autoptr(TestCase) test = test_case_load(path);
    return test && test_case_try(test, text, NULL) == CHECK_PASSED;
}
