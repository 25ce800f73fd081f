#include "matrix/stats/outlook.h"

#include "matrix/each.h"
#include "matrix/stats/schedule.h"

#include <math.h>

// A longer run is hardly steadier, so it only takes the place of rounds.
#define LONG_RUN_SECONDS 1.0
// Verdicts do not get all of a budget.
#define BUDGET_MARGIN 1.2
enum { FEWEST_FOR_NOISE = 3 };

// The rounds that the comparison will have had when the race ends.
static guint rounds_in_all(const Assessment *assessment, const Judgement *judged)
{
    const WorkloadRecord *record = &assessment->workload->record;
    const RunRecord *run = &assessment->results->run;
    double rounds = run->rounds ? run->rounds : ROUND_LIMIT;
    if (record->budget_seconds > 0)
        rounds =
            fmin(rounds, judged->estimate.count + (record->budget_seconds - record->spent_seconds) /
                                                      assessment_round_seconds(assessment));
    return (guint)fmax(rounds, judged->estimate.count);
}

// The first way out is more rounds: for the difference seen so far, or the least that they can
// show.
static void append_rounds(GString *text, const Assessment *assessment, const Judgement *judged,
                          double reach)
{
    const RunRecord *run = &assessment->results->run;
    const double wanted =
        fmax(fmin(fabs(judged->estimate.mean), reach / 2), run->threshold_percent / 100);
    guint rounds = rounds_in_all(assessment, judged);
    while (rounds < ROUND_LIMIT && judge_margin_after(assessment->judge, judged, rounds) > wanted)
        rounds = MIN(rounds + rounds / 4 + 1, ROUND_LIMIT);
    const double seconds = BUDGET_MARGIN * rounds * assessment_round_seconds(assessment);
    if (run->rounds)
        g_string_append_printf(text, "--rounds %u", rounds);
    if (assessment->workload->record.budget_seconds > 0)
        g_string_append_printf(text, "%s--budget %.0f", run->rounds ? " " : "",
                               10 * ceil(seconds / 10));
    g_string_append_printf(text, ", to show %.1f%%",
                           100 * expm1(judge_margin_after(assessment->judge, judged, rounds)));
}

// Whether the solo rounds would have had under half of their noise by CPU time.
static gboolean is_cpu_time_steadier(const Assessment *assessment, const Comparison *comparison)
{
    g_autoptr(GArray) ratios =
        series_log_ratios(assessment_readings(assessment, comparison->pair.base),
                          assessment_readings(assessment, comparison->pair.cell),
                          (Series){TRIAL_SOLO, AS_BUILT, QUANTITY_CPU});
    return assessment->method == METHOD_SOLO && assessment->metric.source == SOURCE_CLOCK &&
           values_estimate(ratios, 0).error < comparison->judgement.estimate.error / 2;
}

static void append_others(GString *text, const Assessment *assessment, const Comparison *comparison)
{
    const SoloCause cause = assessment->solo.cause;
    const double run_seconds =
        series_typical(assessment_readings(assessment, comparison->pair.base), QUANTITY_OWN);
    const struct {
        gboolean applies;
        const char *words;
    } others[] = {
        {cause == SOLO_ASKED, "--method auto, which tries lockstep"},
        {cause == SOLO_SEVERAL_CPUS || cause == SOLO_PARALLEL || cause == SOLO_THREADS,
         "one thread on one CPU, which allows lockstep"},
        {run_seconds > LONG_RUN_SECONDS, "a shorter run, so that more rounds fit"},
        {is_cpu_time_steadier(assessment, comparison),
         "--metric task-clock, which was steadier here but leaves out waiting"},
        {assessment->metric.source == SOURCE_CLOCK &&
             g_strcmp0(assessment->results->run.sampler, "cycles") == 0,
         "--metric instructions:u, which is steady but is not time"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(others); i++)
        if (others[i].applies)
            g_string_append_printf(text, "; or %s", others[i].words);
}

char *outlook_describe(const Assessment *assessment)
{
    const Comparison *steadiest = NULL;
    double reach = INFINITY;
    array_for_each (const Comparison, comparison, assessment->comparisons) {
        const Judgement *judged = &comparison->judgement;
        if (judged->verdict != VERDICT_INCONCLUSIVE)
            continue;
        const guint rounds = rounds_in_all(assessment, judged);
        if (judged->estimate.count < CLAMP(rounds, FEWEST_FOR_NOISE, FEWEST_ROUNDS))
            return NULL;
        // With a margin under twice the threshold, it is open for lying near that.
        const double margin = judge_margin_after(assessment->judge, judged, rounds);
        if (!(margin >
              fmax(fabs(judged->estimate.mean), assessment->results->run.threshold_percent / 50)))
            return NULL;
        steadiest = margin < reach ? comparison : steadiest;
        reach = fmin(reach, margin);
    }
    if (!steadiest || assessment->fixed_time != NO_INDEX)
        return NULL;
    const Judgement *judged = &steadiest->judgement;
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "At this noise, %u rounds can only show a difference of about %.0f%% or more. "
                    "What would work: ",
                    rounds_in_all(assessment, judged), 100 * expm1(reach));
    append_rounds(text, assessment, judged, reach);
    append_others(text, assessment, steadiest);
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}
