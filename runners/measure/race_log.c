#include "runners/measure/race_log.h"

#include "matrix/each.h"
#include "matrix/stats/interest.h"
#include "matrix/stats/soundness.h"

static const char *id_of(const Assessment *assessment, guint cell)
{
    return grid_cell(assessment->results->grid, cell)->id;
}

void race_log_method(const Assessment *assessment)
{
    const char *name = assessment->workload->record.name;
    g_autofree char *reason =
        soundness_describe(assessment, id_of(assessment, assessment->solo.cell),
                           id_of(assessment, assessment->solo.base));
    if (assessment->races == 0)
        g_debug("%s: no race, since there are no two different binaries that work", name);
    else if (reason)
        g_debug("%s: solo, since %s", name, reason);
    else
        g_debug("%s: lockstep, since %s", name,
                assessment->results->run.method == METHOD_LOCKSTEP
                    ? "it was asked for"
                    : "no cell has been seen to wait, have threads or crowd the cache");
}

static const char *describe_layout(const Comparison *comparison)
{
    static const char *const words[] = {
        [LAYOUT_NOT_NEEDED] = "none, since no finding that alignment could give rests on this pair",
        [LAYOUT_UNCHECKED] = "due, but the budget ended first",
        [LAYOUT_UNDECIDED] = "left open, since the average over the shifts is not settled",
        [LAYOUT_SURVIVES] = "the average over the shifts keeps the verdict",
        [LAYOUT_EXPLAINS] = "the average over the shifts is shown to be short of the threshold"};
    return comparison->layout.problem ? comparison->layout.problem
                                      : words[comparison->layout.state];
}

void race_log_end(const Assessment *assessment, const Terms *terms, int rounds)
{
    g_autoptr(Round) unrun = schedule_round(assessment, PHASE_VERDICTS, terms);
    const char *reason = assessment->results->run.rounds ? "the rounds that were asked for are done"
                                                         : "no comparison wants another";
    if (terms->look)
        reason = "the suite gives it no more for now";
    if (unrun || schedule_needs_layout(assessment, terms))
        reason = "another round would not fit in the budget or the time limit";
    const WorkloadRecord *record = &assessment->workload->record;
    g_debug("%s: stopping after %d rounds and %.3g s, since %s", record->name, rounds,
            record->spent_seconds, reason);
    array_for_each (const Comparison, comparison, assessment->comparisons) {
        const Judgement *judged = &comparison->judgement;
        if (comparison->method != METHOD_IDENTICAL)
            g_debug("%s: %s against %s: %s at %.4f (%.4f to %.4f) in %u rounds; layout check: %s",
                    record->name, id_of(assessment, comparison->pair.cell),
                    id_of(assessment, comparison->pair.base), verdict_names[judged->verdict],
                    judged->ratio, judged->low, judged->high, judged->estimate.count,
                    describe_layout(comparison));
    }
}

// As a report has it: the bounds are in the unit of the estimate.
static char *describe_ratio(double ratio, const Judgement *judged)
{
    return judged->ratio >= 2 ? g_strdup_printf("%.1fx", ratio)
                              : g_strdup_printf("%+.1f%%", 100 * (ratio - 1));
}

static char *describe_change(const Assessment *assessment, const Comparison *change)
{
    const Judgement *judged = &change->judgement;
    const Grid *grid = assessment->results->grid;
    g_autofree char *ratio = describe_ratio(judged->ratio, judged);
    g_autofree char *low = describe_ratio(judged->low, judged);
    g_autofree char *high = describe_ratio(judged->high, judged);
    const char *word = judged->verdict == VERDICT_SLOWER ? assessment->metric.words.worse
                                                         : assessment->metric.words.better;
    return g_strdup_printf(
        "%s is %s than %s: %s (%s to %s)%s", grid_cell_name(grid, change->pair.cell), word,
        grid_cell_name(grid, change->pair.base), ratio, low, high,
        change->layout.state == LAYOUT_UNCHECKED ? ", before the layout check" : "");
}

gboolean race_note_verdicts(const Assessment *assessment, gboolean is_over,
                            const Progress *progress)
{
    const Comparison *change = interest_headline(assessment);
    // Fixed rounds allow one look only.
    if (!is_over && (!change || assessment->results->run.rounds || assessment->races < 2))
        return FALSE;
    if (assessment->comparisons->len == 0 || assessment->fixed_time != NO_INDEX)
        return FALSE;
    guint counts[VERDICT_FASTER + 1] = {0};
    array_for_each (const Comparison, comparison, assessment->comparisons)
        counts[comparison->judgement.verdict]++;
    g_autoptr(GString) line = g_string_new(NULL);
    for (int verdict = VERDICT_FASTER; verdict >= 0; verdict--)
        if (counts[verdict])
            g_string_append_printf(line, "%s%u %s", line->len ? ", " : "", counts[verdict],
                                   verdict_names[verdict]);
    g_autofree char *text = change ? describe_change(assessment, change) : NULL;
    if (text)
        g_string_append_printf(line, "; %s", text);
    progress_note(progress, "%s: verdicts so far: %s", assessment->workload->record.name,
                  line->str);
    return TRUE;
}
