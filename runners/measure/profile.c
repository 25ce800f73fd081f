#include "runners/measure/profile.h"

#include "matrix/stats/assessment.h"
#include "runners/binary/symbolizer.h"

#include <math.h>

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

// One cell's profile may take this much of the time that the race did.
#define SHARE_OF_RACE_TIME 0.1

// Losses before gains, and the larger first.
static int compare_interest(gconstpointer a, gconstpointer b)
{
    const double x = (*(Comparison *const *)a)->judgement.estimate.mean,
                 y = (*(Comparison *const *)b)->judgement.estimate.mean;
    return x > 0 || y > 0 ? (x < y) - (x > y) : (x > y) - (x < y);
}

// By cell.
static double *samples_wanted(const Assessment *assessment)
{
    g_autoptr(GPtrArray) changes = g_ptr_array_new();
    for (guint i = 0; i < assessment->comparisons->len; i++) {
        Comparison *comparison = assessment_comparison(assessment, i);
        if (comparison->pair.neighbours && verdict_is_change(comparison->judgement.verdict) &&
            comparison->layout.state != LAYOUT_EXPLAINS)
            g_ptr_array_add(changes, comparison);
    }
    g_ptr_array_sort(changes, compare_interest);
    double *wanted = g_new0(double, assessment->workload->cell_count);
    for (guint i = 0, explained = 0; i < changes->len && explained < CHANGES_EXPLAINED; i++) {
        const Comparison *change = changes->pdata[i];
        if (change->judgement.ratio < 1 && ((Comparison *)changes->pdata[0])->judgement.ratio > 1)
            break;
        double *base = &wanted[assessment->twins[change->pair.base]],
               *cell = &wanted[assessment->twins[change->pair.cell]];
        const double samples = SAMPLES_FOR_A_CHANGE / pow(change->judgement.estimate.mean, 2);
        explained += *base == 0 || *cell == 0;
        *base = fmax(*base, samples);
        *cell = fmax(*cell, samples);
    }
    return wanted;
}

static gboolean profile_cell(Arena *arena, Entry *entry, double samples, GError **error)
{

    const double seconds = series_typical(&arena_results(arena)->cells[entry->cell], QUANTITY_CPU);
    const double rate_hz = CLAMP(2 * MOST_SAMPLES / seconds, LOWEST_RATE_HZ, HIGHEST_RATE_HZ);
    const double affordable =
        rate_hz * arena_results(arena)->record.spent_seconds * SHARE_OF_RACE_TIME;
    samples = CLAMP(fmin(samples, affordable), FEWEST_SAMPLES, MOST_SAMPLES);
    g_autoptr(Sampler) sampler =
        sampler_new(arena->sampler, launcher_pid(arena->launcher), (guint)rate_hz, error);
    if (!sampler)
        return FALSE;
    for (int runs =
             (int)ceil(samples / fmax(rate_hz * seconds, (double)FEWEST_SAMPLES / RUNS_FOR_FEWEST));
         runs > 0; runs--) {
        if (!arena_run(arena, entry, 1, (RunMode){TRIAL_SOLO, sampler}, error))
            return FALSE;
        if (entry->status != STATUS_OK)
            return arena_put_status(arena, entry, error);
        sampler_drain(sampler);
    }
    g_autoptr(GArray) hits = sampler_hits(sampler);
    g_autofree char *link_map = entry->build->folder ? build_path(entry->build, "link.map") : NULL;
    g_autoptr(GArray) rows = symbolize_hits(hits, entry->build->exe, link_map);
    for (guint i = 0; i < rows->len; i++)
        store_put(arena->store, TABLE_PROFILES, (Place){arena->index, entry->cell},
                  &g_array_index(rows, ProfileRow, i));
    return store_commit(arena->store, error);
}

gboolean profile_cells(Arena *arena, GError **error)
{
    const WorkloadResults *results = arena_results(arena);
    g_autoptr(Assessment) assessment = assessment_new(store_results(arena->store), arena->index);
    g_autofree double *wanted = samples_wanted(assessment);
    g_autoptr(GArray) entries = entries_new();
    for (guint cell = 0; cell < results->cell_count && arena->sampler.kind != SAMPLER_NONE; cell++)
        if (assessment->twins[cell] == cell && results->cells[cell].outcome.status == STATUS_OK &&
            results->cells[cell].profile->len == 0)
            g_array_append_vals(entries, &(Entry){.cell = cell, .build = arena->builds[cell]}, 1);

    const gint64 began_us = g_get_monotonic_time();
    for (guint i = 0; i < entries->len; i++) {
        progress_count(arena->progress, arena->workload->name, "profiling", i, entries->len,
                       began_us);
        Entry *entry = &g_array_index(entries, Entry, i);
        if (!profile_cell(arena, entry, wanted[entry->cell], error))
            return FALSE;
    }
    return TRUE;
}
