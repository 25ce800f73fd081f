#include "runners/measure/stages.h"

#include "matrix/each.h"
#include "matrix/stats/interest.h"
#include "matrix/stats/work.h"
#include "runners/binary/disassembly.h"
#include "runners/binary/symbolizer.h"
#include "runners/measure/failure.h"
#include "runners/measure/launch.h"
#include "runners/measure/parts.h"
#include "runners/measure/printed.h"

#include <math.h>
#include <string.h>

// The fewest samples place a function's share to within about a point. The rates are primes, so
// as not to beat against the program's own rhythm.
enum {
    FEWEST_SAMPLES = 1500,
    MOST_SAMPLES = 12000,
    HIGHEST_RATE_HZ = 3989,
    LOWEST_RATE_HZ = 97,
    RUNS_FOR_FEWEST = 10
};
// The changes that a report can be expected to explain, and what it takes to split one among
// functions: this many samples, over the square of its size.
enum { CHANGES_EXPLAINED = 3, SAMPLES_FOR_A_CHANGE = 300 };

// One cell's profile may take this much of the time that the race did; or the second, while the
// worst loss is not accounted for.
#define SHARE_OF_RACE_TIME 0.1
#define SHARE_FOR_WORST_LOSS 0.5
// Each further profile has so many times the samples, up to the most. A function's growth counts
// from so many standard errors.
enum { DEEPER_FACTOR = 4, DEEPER_PROFILES = 2, MOST_DEEPER_SAMPLES = 60000, STANDARD_ERRORS = 3 };

// What one profile may take, beyond the fewest samples.
typedef struct {
    double samples, seconds;
} Effort;

// Disassembly is kept for this many cells, those of the largest changes first.
enum { MOST_LISTED = 32 };
// A function with this share of one listed cell's samples is disassembled in all of them.
#define SHARE_FOR_ALL 0.01
// With more samples dropped than this, a cell is sampled again with this much of each stack.
#define MOST_LOST 0.1
enum { SHORT_STACK_BYTES = 1024 };

// Raises `wanted`, which is by cell.
static void want_samples(const Assessment *assessment, double *wanted)
{
    g_autoptr(GPtrArray) changes = interest_changes(assessment);
    for (guint i = 0, explained = 0; i < changes->len && explained < CHANGES_EXPLAINED; i++) {
        const Comparison *change = changes->pdata[i];
        double *base = &wanted[assessment->twins[change->pair.base]],
               *cell = &wanted[assessment->twins[change->pair.cell]];
        const double samples = SAMPLES_FOR_A_CHANGE / pow(change->judgement.estimate.mean, 2);
        explained += *base == 0 || *cell == 0;
        *base = fmax(*base, samples);
        *cell = fmax(*cell, samples);
    }
}

static void choose_listed(const Assessment *assessment, gboolean *listed)
{
    g_autoptr(GPtrArray) changes = interest_changes(assessment);
    g_autoptr(GArray) cells = interest_cells(assessment, changes, MOST_LISTED);
    array_for_each (const guint, cell, cells)
        listed[*cell] = TRUE;
    for (guint cell = 0, count = cells->len;
         cell < assessment->workload->cell_count && count < MOST_LISTED; cell++)
        if (assessment->twins[cell] == cell && !listed[cell]) {
            listed[cell] = TRUE;
            count++;
        }
}

Program program_of_build(const Build *build)
{
    g_autofree char *link_map = build->folder ? build_path(build, "link.map") : NULL;
    g_autofree char *tree = build_tree(build);
    return (Program){g_intern_string(build->exe), g_intern_string(link_map), g_intern_string(tree),
                     g_intern_string(tree ? tree : build_source_root(build))};
}

static void put_all(Runner *runner, TableId table, Place place, GArray *records)
{
    for (gsize i = 0; i < records->len; i++)
        store_put(runner->store, table, place,
                  records->data + i * g_array_get_element_size(records));
}

// Sets `sampler`, unless a run goes wrong: the entry's status then says how.
static gboolean sample_cell(Runner *runner, Entry *entry, SamplerMode mode, Effort effort,
                            Sampler **sampler, GError **error)
{
    const gboolean is_benchmark = runner_results(runner)->printed.source == SOURCE_BENCHMARK;
    const double seconds =
        is_benchmark ? BENCHMARK_PROFILE_SECONDS
                     : series_typical(&runner_results(runner)->cells[entry->cell], QUANTITY_CPU);
    double rate_hz =
        CLAMP(2 * fmax(effort.samples, MOST_SAMPLES) / seconds, LOWEST_RATE_HZ, HIGHEST_RATE_HZ);
    g_autoptr(Sampler) started = sampler_new(mode, launcher_pid(runner->launcher), (guint)rate_hz);
    rate_hz = started->trace_ns ? 1e9 / (double)started->trace_ns : rate_hz;
    const double per_run = fmax(rate_hz * seconds, (double)FEWEST_SAMPLES / RUNS_FOR_FEWEST);
    const double most_runs = fmax(ceil(FEWEST_SAMPLES / per_run),
                                  floor(fmin(effort.samples, rate_hz * effort.seconds) / per_run));
    for (int runs = 0; runs < most_runs && started->mode.kind != SAMPLER_NONE; runs++) {
        if (!runner_run(runner, entry, 1, (RunMode){TRIAL_SOLO, started}, error))
            return FALSE;
        if (entry->status != STATUS_OK)
            return runner_put_status(runner, entry, error);
    }
    *sampler = g_steal_pointer(&started);
    return TRUE;
}

// Changes `mode` if what the sampler got is no good and another way may do better.
static gboolean should_retry(const Runner *runner, guint cell, Sampler *sampler, SamplerMode *mode)
{
    const Recording *recording = sampler_recording(sampler);
    *mode = sampler->mode;
    if (recording->lost > MOST_LOST * recording->count && mode->stack_bytes > SHORT_STACK_BYTES) {
        g_debug("sampling again with shorter stacks: %u of %u samples were dropped",
                recording->lost, recording->count);
        mode->stack_bytes = SHORT_STACK_BYTES;
        return TRUE;
    }
    // A virtual machine may offer a counter that never interrupts.
    if (mode->kind == SAMPLER_CYCLES && recording->count == 0) {
        g_debug("sampling %s again by the clock: cycles gave no samples",
                grid_cell(store_results(runner->store)->grid, cell)->id);
        *mode = (SamplerMode){SAMPLER_CPU_CLOCK, mode->sees_kernel, 0, mode->stack_bytes};
        return TRUE;
    }
    return FALSE;
}

// A cell that has been sampled, and not yet stored.
typedef struct {
    Place place;
    Profile *profile;
    Sampling sampling;
} Sampled;

DEFINE_CLEAR(Sampled, sampled_clear, (profile, profile_free))

static void put_profile(Runner *runner, const Sampled *sampled)
{
    store_put(runner->store, TABLE_SAMPLINGS, sampled->place, &sampled->sampling);
    put_all(runner, TABLE_PROFILES, sampled->place, sampled->profile->rows);
    put_all(runner, TABLE_CALLS, sampled->place, sampled->profile->calls);
}

// One set of samples gives each served entry its profile; a cell that fails has none. A cell that
// is to be listed goes into `waiting`, and any other into the store.
static gboolean profile_cell(Runner *runner, Entry *entry, Effort effort, GArray *waiting,
                             GError **error)
{
    g_autoptr(Sampler) sampler = NULL;
    SamplerMode mode = runner->sampler;
    do {
        g_clear_pointer(&sampler, sampler_free);
        if (!sample_cell(runner, entry, mode, effort, &sampler, error))
            return FALSE;
    } while (sampler && should_retry(runner, entry->cell, sampler, &mode));
    if (!sampler)
        return TRUE;
    const Program program = program_of_build(runner->builds[entry->cell]);
    g_autoptr(GArray) parts = parts_of_run(runner, sampler_recording(sampler)->hits, &program);
    array_for_each (const Part, part, parts) {
        Sampled sampled = {{part->place, entry->cell},
                           symbolize_hits(part->hits, &program, waiting != NULL),
                           {sampler_names[mode.kind], mode.sees_kernel, (int)mode.precision,
                            (int)mode.stack_bytes, sampler->problem, part->name, part->share}};
        if (waiting) {
            g_array_append_val(waiting, sampled);
        } else {
            put_profile(runner, &sampled);
            sampled_clear(&sampled);
        }
    }
    return store_commit(runner->store, error);
}

static Sampled *find_sampled(const GArray *waiting, guint cell)
{
    array_for_each (Sampled, sampled, waiting)
        if (sampled->place.cell == cell)
            return sampled;
    return NULL;
}

static double samples_of(const Profile *profile, const char *function)
{
    double samples = 0;
    array_for_each (const ProfileRow, row, profile->rows)
        samples += row->function == function ? (double)row->samples : 0;
    return samples;
}

// Whether the functions that grew beyond the sampling error hold half of the loss.
static gboolean accounts_for_loss(const Profile *base, const Profile *cell, double ratio)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    double held = 0;
    array_for_each (const ProfileRow, row, cell->rows) {
        if (!g_hash_table_add(seen, (gpointer)row->function))
            continue;
        const double before = samples_of(base, row->function) / base->samples,
                     after = samples_of(cell, row->function) / cell->samples;
        const double growth = ratio * after - before,
                     error = sqrt(before * (1 - before) / base->samples +
                                  ratio * ratio * after * (1 - after) / cell->samples);
        held += growth > STANDARD_ERRORS * error ? growth : 0;
    }
    return !(held < (ratio - 1) / 2);
}

// A loss of a few percent, or one that is spread out, drowns in the error of an ordinary profile.
// This replaces the two of the worst loss with larger ones, while that is worth its time.
static gboolean sample_worst_loss(Runner *runner, GArray *waiting, GError **error)
{
    for (int pass = 0; pass < DEEPER_PROFILES; pass++) {
        g_autoptr(Assessment) assessment =
            assessment_new(store_results(runner->store), g_array_index(runner->served, guint, 0));
        const Comparison *loss = interest_headline(assessment);
        // A printed figure times some part of the run, so the whole need not account for it.
        if (!loss || !comparison_is_loss(loss) || comparison_is_mostly_layout(loss) ||
            metric_is_printed(&assessment->metric))
            return TRUE;
        const Pair pair = assessment_holders(assessment, loss->pair);
        const Sampled *base = find_sampled(waiting, pair.base),
                      *cell = find_sampled(waiting, pair.cell);
        if (!base || !cell ||
            accounts_for_loss(base->profile, cell->profile, work_scale(assessment, loss).ratio))
            return TRUE;
        const double had = cell->profile->samples,
                     seconds = SHARE_FOR_WORST_LOSS * assessment->workload->record.spent_seconds;
        const Effort effort = {fmin(DEEPER_FACTOR * had, MOST_DEEPER_SAMPLES),
                               fmin(seconds, runner->allowance.seconds / (2 * DEEPER_PROFILES))};
        if (had == 0 || fmin(effort.samples, HIGHEST_RATE_HZ * effort.seconds) < 2 * had)
            return TRUE;
        g_debug("%s: sampling again, since %.0f samples do not account for the loss",
                runner->workload->name, had);
        const guint cells[] = {pair.base, pair.cell};
        for (gsize i = 0; i < G_N_ELEMENTS(cells); i++) {
            g_array_remove_index(
                waiting, (guint)(find_sampled(waiting, cells[i]) - (Sampled *)waiting->data));
            Entry entry = {.cell = cells[i], .build = runner->builds[cells[i]]};
            const gboolean ok = profile_cell(runner, &entry, effort, waiting, error);
            g_free(entry.detail);
            if (!ok)
                return FALSE;
        }
    }
    return TRUE;
}

static void add_function(GArray *functions, const char *name, const char *file)
{
    const SourceFunction function = {g_intern_string(name), g_intern_string(file)};
    array_for_each (const SourceFunction, known, functions)
        if (memcmp(known, &function, sizeof function) == 0)
            return;
    g_array_append_val(functions, function);
}

static void add_hot_functions(GArray *functions, const CellResults *cell)
{
    double total = 0;
    array_for_each (const ProfileRow, row, cell->profile)
        total += (double)row->samples;
    array_for_each (const ProfileRow, row, cell->profile) {
        if (row->in_program && (double)row->samples >= SHARE_FOR_ALL * total) {
            add_function(functions, row->function, row->file);
            add_function(functions, row->host, row->host_file);
        }
    }
    // The loop around a hot call may draw no sample of its own.
    array_for_each (const CallNode, node, cell->calls) {
        if (!node->in_program || node->inlined || node->caller < 0 ||
            (double)node->samples < SHARE_FOR_ALL * total)
            continue;
        const CallNode *caller = &g_array_index(cell->calls, CallNode, node->caller);
        if (caller->in_program)
            add_function(functions, caller->function, caller->file);
    }
}

// Last of all, since what is worth listing in one cell depends on what is hot in the others.
static void put_listed(Runner *runner, guint place, const GArray *waiting)
{
    const WorkloadResults *results = store_results(runner->store)->workloads->pdata[place];
    g_autoptr(GArray) hot = g_array_new(FALSE, FALSE, sizeof(SourceFunction));
    for (guint cell = 0; cell < results->cell_count; cell++)
        if (results->cells[cell].calls->len)
            add_hot_functions(hot, &results->cells[cell]);
    array_for_each (const Sampled, sampled, waiting) {
        if (sampled->place.workload != place)
            continue;
        const Program program = program_of_build(runner->builds[sampled->place.cell]);
        Outcome outcome = results->cells[sampled->place.cell].outcome;
        g_autoptr(GArray) instructions =
            disassemble_profile(sampled->profile, &program, hot, &outcome.architecture);
        put_all(runner, TABLE_INSTRUCTIONS, sampled->place, instructions);
        store_put(runner->store, TABLE_OUTCOMES, sampled->place, &outcome);
    }
}

// For the entries that the runner serves.
static gboolean profile_served(Runner *runner, GError **error)
{
    const guint count = runner_results(runner)->cell_count;
    g_autofree double *wanted = g_new0(double, count);
    g_autofree gboolean *listed = g_new0(gboolean, count);
    g_autoptr(GArray) entries = entries_new();
    for (guint i = 0; i < runner->served->len; i++) {
        g_autoptr(Assessment) assessment =
            assessment_new(store_results(runner->store), g_array_index(runner->served, guint, i));
        want_samples(assessment, wanted);
        choose_listed(assessment, listed);
        const CellResults *cells = assessment->workload->cells;
        // Those of the largest changes go first, in case time runs out.
        for (guint cell = 0; cell < count && i == 0; cell++)
            if (assessment->twins[cell] == cell && cells[cell].outcome.status == STATUS_OK &&
                cells[cell].profile->len == 0)
                g_array_insert_vals(entries, wanted[cell] > 0 ? 0 : entries->len,
                                    &(Entry){.cell = cell, .build = runner->builds[cell]}, 1);
    }

    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(Sampled));
    g_array_set_clear_func(waiting, (GDestroyNotify)sampled_clear);
    const gint64 began_us = g_get_monotonic_time();
    for (guint i = 0; i < entries->len; i++) {
        if (i && (double)(g_get_monotonic_time() - began_us) / 1e6 / i * (i + 1) >
                     runner->allowance.seconds) {
            runner->allowance.ran_out = TRUE;
            break;
        }
        progress_count(runner->progress, runner->workload->name, "profiling", i, entries->len,
                       began_us);
        Entry *entry = &g_array_index(entries, Entry, i);
        const Effort effort = {fmin(wanted[entry->cell], MOST_SAMPLES),
                               SHARE_OF_RACE_TIME * runner_results(runner)->record.spent_seconds};
        if (!profile_cell(runner, entry, effort, listed[entry->cell] ? waiting : NULL, error))
            return FALSE;
    }
    runner->allowance.seconds -= (double)(g_get_monotonic_time() - began_us) / 1e6;
    if (runner->served->len == 1 && !sample_worst_loss(runner, waiting, error))
        return FALSE;
    array_for_each (const Sampled, sampled, waiting)
        put_profile(runner, sampled);
    array_for_each (const guint, place, runner->served)
        put_listed(runner, *place, waiting);
    return store_commit(runner->store, error);
}

gboolean profile_cells(Runner *runner, GError **error)
{
    g_autoptr(GPtrArray) groups = parts_to_profile(runner);
    gboolean ok = TRUE;
    for (guint i = 0; ok && i < groups->len && runner->sampler.kind != SAMPLER_NONE; i++) {
        runner->served = groups->pdata[i];
        ok = profile_served(runner, error);
    }
    runner->served = NULL;
    return ok;
}
