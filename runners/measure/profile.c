#include "runners/measure/profile.h"

#include "matrix/stats/series.h"
#include "runners/binary/symbolizer.h"

#include <math.h>

// These many samples place a function's share to within about a point. The rates are primes, so as
// not to beat against the program's own rhythm.
enum {
    WANTED_SAMPLES = 1500,
    AMPLE_SAMPLES = 20000,
    HIGHEST_RATE_HZ = 3989,
    LOWEST_RATE_HZ = 97,
    MOST_RUNS = 20
};

static gboolean profile_cell(Arena *arena, Entry *entry, GError **error)
{
    const double seconds = series_typical(&arena_results(arena)->cells[entry->cell], QUANTITY_CPU);
    const double rate_hz = CLAMP(AMPLE_SAMPLES / seconds, LOWEST_RATE_HZ, HIGHEST_RATE_HZ);
    g_autoptr(Sampler) sampler =
        sampler_new(arena->sampler, launcher_pid(arena->launcher), (guint)rate_hz, error);
    if (!sampler)
        return FALSE;
    for (int runs = (int)fmin(ceil(WANTED_SAMPLES / (rate_hz * seconds)), MOST_RUNS); runs > 0;
         runs--) {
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
    g_autofree guint *twins = workload_results_twins(results);
    g_autoptr(GArray) entries = entries_new();
    for (guint cell = 0; cell < results->cell_count && arena->sampler.kind != SAMPLER_NONE; cell++)
        if (twins[cell] == cell && results->cells[cell].outcome.status == STATUS_OK &&
            results->cells[cell].profile->len == 0)
            g_array_append_vals(entries, &(Entry){.cell = cell, .build = arena->builds[cell]}, 1);

    const gint64 began_us = g_get_monotonic_time();
    for (guint i = 0; i < entries->len; i++) {
        progress_count(arena->progress, arena->workload->name, "profiling", i, entries->len,
                       began_us);
        if (!profile_cell(arena, &g_array_index(entries, Entry, i), error))
            return FALSE;
    }
    return TRUE;
}
