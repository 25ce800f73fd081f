#include "runners/search/counts.h"

#include "matrix/each.h"
#include "matrix/embedded.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/binary/disassembly.h"
#include "runners/builds/project/products.h"
#include "runners/builds/transient.h"
#include "runners/measure/slot.h"
#include "runners/measure/stages.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"
#include "runners/process/interrupt.h"
#include "runners/search/kinds.h"

#include <glib/gstdio.h>
#include <math.h>

// A run under callgrind takes 10 to 50 times as long. It gets this many seconds at most, and this
// share of a time limit.
enum { USUAL_SLOWDOWN = 15, MOST_SECONDS = 240, MOST_AT_ONCE = 2 };
#define SHARE_OF_TIME 0.3

static const char too_long[] = "a run under Valgrind takes too long";

// One run.
typedef struct {
    char *folder;
    GPtrArray *binaries; // paths: the program, and then its own libraries
    Slot slot;
    Child child;
} CountedRun;

static void run_clear(CountedRun *run)
{
    child_kill(&run->child);
    slot_clear(&run->slot);
    folder_remove(run->folder);
    g_ptr_array_unref(run->binaries);
    g_free(run->folder);
}

// Within the run's folder.
static char *name_copy(const CountedRun *run, guint binary)
{
    g_autofree char *name = g_path_get_basename(run->binaries->pdata[binary]);
    return g_strconcat("/code/", binary ? name : "program", NULL);
}

// Valgrind gives up on debug information that is newer than itself, and needs none.
static gboolean copy_binaries(const CountedRun *run)
{
    for (guint i = 0; i < run->binaries->len; i++) {
        g_autofree char *name = name_copy(run, i);
        g_autofree char *copy = g_strconcat(run->folder, name, NULL);
        g_autofree char *said = child_query(
            (const char *[]){"objcopy", "--strip-debug", run->binaries->pdata[i], copy, NULL},
            NULL);
        if (!said)
            return FALSE;
    }
    return TRUE;
}

// Without an error, FALSE means that it cannot be run.
static gboolean start_run(Search *search, CountedRun *run, guint number, const Build *build,
                          double seconds)
{
    g_autofree char *name = g_strdup_printf("counting-%u", number);
    *run = (CountedRun){transient_path(search->cache, name), .binaries = products_libraries(build)};
    g_ptr_array_insert(run->binaries, 0, products_program(build));
    g_autofree char *code = g_build_filename(run->folder, "code", NULL);
    g_autofree char *script = g_build_filename(run->folder, "count", NULL);
    if (!folder_reset(code, &search->error) ||
        !g_file_set_contents_full(script, embedded("runners/search/count.sh"), -1, 0, 0700,
                                  &search->error))
        return FALSE;
    Build wrapped = *build;
    wrapped.exe = script;
    const Experiment *experiment = search->rebuild->experiment;
    const Runner runner = {.store = search->spec.store,
                           .index = search->spec.workload,
                           .workload = experiment->workloads->pdata[0],
                           .measure = &experiment->measure,
                           .results_folder = run->folder};
    Entry entry = {.build = &wrapped};
    const gboolean is_ready =
        slot_prepare(&runner, &run->slot, &entry, (RunMode){TRIAL_SOLO, NULL}, &search->error) &&
        !entry.detail && copy_binaries(run);
    g_free(entry.detail);
    const ChildSpec spec = {.argv = WORDS(run->slot.argv),
                            .folder = run->slot.folder,
                            .environment = WORDS(run->slot.settings),
                            .log_path = run->slot.stdout_path,
                            .timeout_seconds = seconds};
    return is_ready && child_start(&run->child, &spec, &search->error);
}

static const char *find_failure(const CountedRun *run)
{
    g_autofree char *mark = g_build_filename(run->folder, "failed", NULL);
    g_autofree char *log = g_build_filename(run->folder, "log", NULL);
    if (run->child.overrun.limit)
        return too_long;
    if (file_contains(log, "Unrecognised instruction") ||
        file_contains(log, "unhandled instruction"))
        return "Valgrind does not know some of the instructions, such as those of AVX-512";
    return run->child.wait_status || g_file_test(mark, G_FILE_TEST_EXISTS)
               ? "the program fails under Valgrind"
               : NULL;
}

// Each process has a file of its own.
static void read_counts(const CountedRun *run, const Counting *counting)
{
    g_auto(GStrv) names = folder_entries(run->folder, "");
    const Program program = program_of_build(counting->build);
    for (guint i = 0; i < run->binaries->len; i++) {
        g_autoptr(GHashTable) counts = address_counts_new();
        g_autofree char *ending = name_copy(run, i);
        g_autofree char *original = realpath(run->binaries->pdata[i], NULL);
        for (char **name = names; *name; name++) {
            g_autofree char *path = g_build_filename(run->folder, *name, NULL);
            g_autofree char *text = globs_match("counts.*", *name) ? file_read_text(path) : NULL;
            if (!text)
                continue;
            callgrind_add(counts, text, ending);
            // A library may be found by a path in the program, whatever the environment says.
            callgrind_add(counts, text, original ? original : run->binaries->pdata[i]);
        }
        if (g_hash_table_size(counts) == 0) {
            g_array_set_size(counting->listing, 0);
            return;
        }
        disassemble_counted(counting->listing, run->binaries->pdata[i], &program,
                            counting->sampled->instructions, counts);
    }
}

static const char *why_not_countable(const Search *search, double seconds)
{
    g_autofree char *valgrind = g_find_program_in_path("valgrind");
    const WorkloadResults *workload = search_workload(search);
    if (!valgrind)
        return "Valgrind is not installed";
    if (workload->definition.serve || workload->printed.name)
        return "a server, or a program that times itself, does other work when it is slowed down";
    array_for_each (const Trial, trial, search->diagnosis->contrast->cell->trials)
        if (trial->threads > 1)
            return "threads wait for each other differently under Valgrind";
    return USUAL_SLOWDOWN * search->spec.round_seconds / 2 > seconds / 2 ? too_long : NULL;
}

const char *counts_take(Search *search, const Counting *each, guint count)
{
    const double seconds = fmin(MOST_SECONDS, SHARE_OF_TIME * interrupt_seconds_left());
    const char *problem = why_not_countable(search, seconds);
    CountedRun runs[MOST_AT_ONCE];
    Child *children[MOST_AT_ONCE];
    guint started = 0;
    step_announce(search, "counting", "executed instructions");
    for (; !problem && started < MIN(count, MOST_AT_ONCE); started++) {
        children[started] = &runs[started].child;
        if (!start_run(search, &runs[started], started, each[started].build, seconds))
            problem = "the program could not be started under Valgrind";
    }
    for (guint i = 0; !problem && i < started; i++) {
        while (runs[i].child.pid && child_wait_any(children, started, &search->error))
            search->spec.progress->tick(search->spec.progress->data);
        problem = search->error ? "it was interrupted" : find_failure(&runs[i]);
        if (!problem)
            read_counts(&runs[i], &each[i]);
        if (!problem && each[i].listing->len == 0)
            problem = "Valgrind saw none of the program's own code";
    }
    for (guint i = 0; i < started; i++)
        run_clear(&runs[i]);
    search->stopped |= search->error != NULL;
    return problem;
}

static void search_counts(Search *search)
{
    const Contrast *contrast = search->diagnosis->contrast;
    const CellResults *const sides[] = {contrast->base, contrast->cell};
    const guint cells[] = {search->spec.pair.base, search->spec.pair.cell};
    g_autoptr(GArray) first = g_array_new(FALSE, FALSE, sizeof(Instruction));
    g_autoptr(GArray) second = g_array_new(FALSE, FALSE, sizeof(Instruction));
    Counting each[MOST_AT_ONCE];
    Place places[MOST_AT_ONCE];
    guint count = 0;
    // One side may have been counted for another pair.
    for (Side side = SIDE_BASE; side <= SIDE_CELL; side++) {
        if (sides[side]->counted->len)
            continue;
        places[count] = (Place){search->spec.workload, search->assessment->twins[cells[side]]};
        each[count++] = (Counting){plan_builds(search->rebuild->plan, 0)[side], sides[side],
                                   side == SIDE_BASE ? first : second};
    }
    const gboolean is_hurried = SHARE_OF_TIME * interrupt_seconds_left() < MOST_SECONDS;
    const char *problem = count ? counts_take(search, each, count) : NULL;
    for (guint i = 0; !problem && i < count; i++)
        array_for_each (const Instruction, row, each[i].listing)
            store_put(search->spec.store, TABLE_COUNTED, places[i], row);
    // A later command may have more time.
    const SearchState failed =
        is_hurried && problem == too_long ? SEARCH_UNFINISHED : SEARCH_NOTHING;
    search_end(search, problem ? failed : SEARCH_FOUND, problem);
}

static const char *objection(const Regression *regression)
{
    const Diagnosis *diagnosis = regression->diagnosis;
    if (!diagnosis_is_of_loss(diagnosis) || !diagnosis->contrast->cell_code->architecture)
        return "there are no listings to analyse";
    return diagnosis->unexplained == UNEXPLAINED_WAITING ? "the time is not spent running" : NULL;
}

const Searcher counts_searcher = {search_counts, FALSE, objection};
