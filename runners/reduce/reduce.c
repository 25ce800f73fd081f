// The search of the kind `reduce`. Nothing is timed: see test_case.h for what steers it.
#include "matrix/reduce/source.h"
#include "matrix/variables.h"
#include "matrix/words.h"
#include "runners/builds/inputs/environment.h"
#include "runners/process/folder.h"
#include "runners/reduce/flags.h"
#include "runners/reduce/headers.h"
#include "runners/reduce/reducers.h"
#include "runners/reduce/start.h"
#include "runners/search/kinds.h"
#include "runners/search/step.h"

#include <string.h>

// Up to this length, a file without the system's headers is better than a shorter one with them.
enum { SHORT_LINES = 40 };

// Stores the case, unless the one that is stored is better.
static gboolean publish(Search *search, Reduction record, const TestCase *test, GError **error)
{
    const Reduction *stored = workload_results_reduction(search_workload(search), record.search);
    g_auto(GStrv) unlisted = environment_unlisted_settings(search->cell.recipe);
    g_autofree char *formatted = reducers_format(test);
    g_autofree char *text = variables_mask_code(formatted, WORDS(unlisted));
    record.lines = text_count_lines(text);
    if (stored && record.lines > MAX(stored->lines, SHORT_LINES))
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

// All that comes before a reducer starts. Returns the case for it, or NULL.
static TestCase *prepare(Search *search, Reduction *record, GError **error)
{
    g_autoptr(TestCase) test = start_find(search, record, error);
    if (!test || !publish(search, *record, test, error))
        return NULL;
    step_announce(search, "reducing", "dropping needless flags and headers");
    return flags_drop_needless(test, error) && headers_drop_needless(test, error) &&
                   publish(search, *record, test, error) && headers_expand(test, error)
               ? g_steal_pointer(&test)
               : NULL;
}

static void reduce(Search *search, const char *path, GError **error)
{
    const Reduction *stored =
        workload_results_reduction(search_workload(search), search->record.number);
    Reduction record = stored ? *stored : (Reduction){.search = search->record.number};
    if (!stored)
        folder_remove(path); // an earlier run's
    g_autoptr(TestCase) saved = test_case_load(path);
    g_autoptr(TestCase) fresh = saved ? NULL : prepare(search, &record, error);
    if (!saved && (!fresh || !test_case_save(fresh, path, error)))
        return;

    // llvm-reduce writes the IR of its own version, and both compilers must read that.
    Toolchain *earliest = search->base_toolchain->major < search->toolchain->major
                              ? search->base_toolchain
                              : search->toolchain;
    const ReducerSpec spec = {path, earliest, topology_cpu_count(search->rebuild->plan->topology),
                              search->spec.progress};
    g_autofree char *problem = NULL;
    const gboolean ended = reducers_run(&spec, &problem, error);
    g_autoptr(TestCase) best = test_case_load(path);
    if (best && publish(search, record, best, ended ? error : NULL) && ended)
        search_end(search, problem ? SEARCH_UNFINISHED : SEARCH_FOUND, problem);
}

static char *saved_case_path(const char *results_folder, guint workload, int search)
{
    g_autofree char *folder = g_canonicalize_filename(results_folder, NULL);
    return g_strdup_printf("%s/searches/reduce-%u-%d", folder, workload, search);
}

void search_reduce(Search *search)
{
    g_autofree char *path =
        saved_case_path(search->spec.folder, search->spec.workload, search->record.number);
    reduce(search, path, &search->error);
}

gboolean reduction_check(const char *results_folder, guint workload, const Reduction *reduction,
                         const char *text)
{
    g_autofree char *path = saved_case_path(results_folder, workload, reduction->search);
    g_autoptr(TestCase) test = test_case_load(path);
    return test && test_case_try(test, text, NULL) == CHECK_PASSED;
}
