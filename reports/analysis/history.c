#include "reports/analysis/history.h"

#include "matrix/each.h"

#include <math.h>

History *history_new(void)
{
    const History history = {g_array_new(FALSE, FALSE, sizeof(PastRun)), tracks_new()};
    return g_memdup2(&history, sizeof history);
}

void history_free(History *history)
{
    g_array_unref(history->runs);
    tracks_clear(&history->tracks);
    g_free(history);
}

// The latest point since the last change whose interval lies over a threshold away from this one's.
// Looking back past unsettled runs finds a change that they hid, and one that came in small steps.
static void find_change(Track *track, double threshold_percent)
{
    const double gap = 1 + threshold_percent / 100;
    Point *latest = track_point(track, track->points->len - 1);
    const Judgement *now = &latest->comparison.judgement;
    for (guint i = track->points->len - 1; i-- > 0;) {
        const Judgement *then = &track_point(track, i)->comparison.judgement;
        if (now->low > gap * then->high || gap * now->high < then->low) {
            latest->changed_from = (int)i;
            track->changes++;
            return;
        }
        if (track_point(track, i)->changed_from != NO_INDEX)
            return;
    }
}

void history_add(History *history, guint run, const Results *results)
{
    PastRun past = {.run = run,
                    .started = g_intern_string(results->run.started),
                    .cpu = g_intern_string(results->run.cpu),
                    .finished = results->run.finished};
    g_autoptr(GPtrArray) analyses = analyses_new(results);
    for (guint cell = 0; cell < results->grid->cells->len; cell++) {
        gboolean fails = FALSE;
        for (guint i = 0; i < analyses->len; i++)
            fails |= status_is_failure(analysis_outcome(analyses->pdata[i], cell)->status);
        past.failures += fails ? 1 : 0;
    }
    pointers_for_each (const Analysis, analysis, analyses) {
        past.regressions += analysis->regressions->len;
        array_for_each (const Comparison, comparison, analysis->assessment->comparisons)
            if (isfinite(comparison->judgement.ratio))
                find_change(tracks_add(&history->tracks, run, analysis, comparison->pair),
                            results->run.threshold_percent);
    }
    g_array_append_val(history->runs, past);
}
