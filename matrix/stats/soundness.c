#include "matrix/stats/soundness.h"

#include "matrix/each.h"
#include "matrix/stats/unusual.h"

#include <math.h>

// A wait must be able to tip a verdict, and be more than a process takes to start and end.
#define LEAST_WAITING_SHARE 0.005
#define LEAST_WAITING_SECONDS 0.0003
// A run that waits this much counts though the others do not. A busy machine gives shorter waits.
#define LONG_SLEEP_SHARE 0.2
#define LONG_SLEEP_NS 20000000
#define PARALLEL_CPU_SHARE 1.05
// CPU time in lockstep over CPU time alone. Lockstep is kept only while it stays under this.
#define TOLERATED_INFLATION 1.1
enum { PAIRS_TO_SHOW_INFLATION = 8 };
// Footprints are alike while the smaller is this much of the larger.
#define LIKE_FOOTPRINT 0.7
// Solo rounds are too few to have a spread worth the name, so a wide gap is suspect in itself.
#define SUSPECT_GAP 0.08
// A single run alone may be this far out by chance.
#define SUSPECT_GAP_OF_ONE 0.25

// Where the preloaded clock takes, pauses still cost a run its warm cache. Where it does not, they
// make a figure 5 times worse, and lockstep twice.
#define SAME_WHEN_PAUSED 2.0
#define SAME_IN_LOCKSTEP 1.5
enum { MOST_CLOCK_TRIES = 3, FEWEST_ROUNDS_FOR_MEAN = 3 };
// A program that times itself may wait outside its timed part. One that waits more than this is
// too little slowed by pauses for them to show anything.
#define MOST_UNTIMED_WAITING_SHARE 0.5

// Cells in lockstep evict each other's cache, and each must refill it after every turn. How much
// memory a cell touches bounds that cost.
#define PAGE_BYTES 4096.0
#define START_UP_FAULTS 100.0
#define START_UP_RSS_BYTES 4e6
#define CACHE_BYTES 8e6
// So much could cost a few percent in the shortest slices.
#define HEAVY_BYTES 3e5
// Some 800 cache lines, at 50 ns each, for every millisecond of the slice.
#define BYTES_PER_SLICE_SECOND 5e7

// What the cell touches, beyond what any process does to start.
static double footprint_bytes(const CellResults *cell)
{
    // Faults see a few pages more or less, which the resident set does not; but they miss huge
    // pages, and count again what is freed and touched anew.
    const double rss = series_typical(cell, QUANTITY_RSS);
    const double faulted = (series_typical(cell, QUANTITY_FAULTS) - START_UP_FAULTS) * PAGE_BYTES;
    return fmax(0, fmax(fmin(faulted, rss), rss - START_UP_RSS_BYTES));
}

static double footprint_cached_bytes(const CellResults *cell)
{
    return fmin(footprint_bytes(cell), CACHE_BYTES);
}

double soundness_slice_seconds(const CellResults *cell)
{
    return footprint_cached_bytes(cell) / BYTES_PER_SLICE_SECOND;
}

static SoloReason soundness_of_waiting(const Assessment *assessment, guint cell, TrialKind kind)
{
    const RunRecord *run = &assessment->results->run;
    const CellResults *readings = &assessment->workload->cells[cell];
    g_autoptr(GArray) shares =
        series_values(readings, (Series){kind, AS_BUILT, QUANTITY_WAITING_SHARE});
    const gboolean crowded = series_typical(readings, QUANTITY_CROWDED) > 0;
    double waiting = values_median(shares);
    double long_sleeps = 0;
    array_for_each (const Trial, trial, readings->trials) {
        const double share = trial_value(trial, QUANTITY_WAITING_SHARE);
        if (trial->kind != kind || trial->shift != AS_BUILT)
            continue;
        // A sleep would be in every run, so one that had the core to itself clears the rest.
        if (crowded)
            waiting = fmin(waiting, share);
        if (!trial->crowded && share > LONG_SLEEP_SHARE && trial->waiting_ns > LONG_SLEEP_NS)
            long_sleeps += share / shares->len;
    }
    waiting = fmax(waiting, long_sleeps);
    const gboolean matters =
        metric_needs_clock(&assessment->metric.printed)
            ? !crowded && waiting > MOST_UNTIMED_WAITING_SHARE
            : assessment->metric.includes_waiting && !(crowded && run->method == METHOD_LOCKSTEP) &&
                  waiting > fmax(LEAST_WAITING_SHARE, run->threshold_percent / 200);
    if (matters && waiting * series_typical(readings, QUANTITY_WALL) > LEAST_WAITING_SECONDS)
        return (SoloReason){crowded ? SOLO_CROWDED : SOLO_WAITS, cell, cell, waiting};
    return (SoloReason){SOLO_NOT, 0, 0, 0};
}

// Waiting comes last, since on a busy core it is the least certain.
static SoloReason soundness_of_cell(const Assessment *assessment, guint cell, TrialKind kind)
{
    const RunRecord *run = &assessment->results->run;
    const CellResults *readings = &assessment->workload->cells[cell];
    const double cpu_share = series_median(readings, (Series){kind, AS_BUILT, QUANTITY_CPU_SHARE});
    if (cpu_share > PARALLEL_CPU_SHARE)
        return (SoloReason){SOLO_PARALLEL, cell, cell, cpu_share};
    if (!assessment->metric.runs_compiler && readings->trials->len > 0) {
        const Trial *check = &g_array_index(readings->trials, Trial, 0);
        if (check->escaped)
            return (SoloReason){SOLO_ESCAPES, cell, cell, 0};
        if (check->threads > 1 && run->method == METHOD_AUTO)
            return (SoloReason){SOLO_THREADS, cell, cell, check->threads};
    }
    return soundness_of_waiting(assessment, cell, kind);
}

// Refilling the cache after each turn costs like cells alike, which shrinks a difference a little
// but cannot make one. Between unlike cells it can.
static SoloReason soundness_of_footprints(const Assessment *assessment)
{
    const CellResults *cells = assessment->workload->cells;
    guint small = assessment->twins[assessment->baseline], large = small;
    double shortest_seconds = INFINITY;
    for (guint cell = 0; cell < assessment->workload->cell_count; cell++) {
        if (cells[cell].outcome.status != STATUS_OK || assessment->twins[cell] != cell)
            continue;
        const double bytes = footprint_cached_bytes(&cells[cell]);
        small = bytes < footprint_cached_bytes(&cells[small]) ? cell : small;
        large = bytes > footprint_cached_bytes(&cells[large]) ? cell : large;
        shortest_seconds = fmin(shortest_seconds, series_typical(&cells[cell], QUANTITY_CPU));
    }
    const double bytes = footprint_cached_bytes(&cells[large]);
    if (bytes - footprint_cached_bytes(&cells[small]) > HEAVY_BYTES &&
        footprint_cached_bytes(&cells[small]) < LIKE_FOOTPRINT * bytes &&
        soundness_slice_seconds(&cells[large]) > shortest_seconds / FEWEST_TURNS)
        return (SoloReason){SOLO_FOOTPRINTS, small, large, footprint_bytes(&cells[large])};
    return (SoloReason){SOLO_NOT, 0, 0, 0};
}

// The figure is how much worse the cell did when paused; NAN before it has been tried.
static SoloReason soundness_of_clock(const Assessment *assessment, guint cell)
{
    const CellResults *readings = &assessment->workload->cells[cell];
    const Series lockstep = assessment_series(assessment, METHOD_LOCKSTEP, AS_BUILT);
    const Quantity cost = lockstep.quantity;
    const double clocked = series_median(readings, (Series){TRIAL_CLOCKED, AS_BUILT, cost});
    const double ratio = series_median(readings, (Series){TRIAL_PAUSED, AS_BUILT, cost}) / clocked;
    if (!(fabs(log(ratio)) < log(SAME_WHEN_PAUSED)))
        return (SoloReason){SOLO_PRINTED, cell, cell, ratio};
    // A timed part that is shorter than a turn may have missed the pauses. The rounds are paused
    // runs too, and their mean shows the few stops that fall in it.
    g_autoptr(GArray) costs = series_values(readings, lockstep);
    const double alone = fmax(clocked, series_typical(readings, cost));
    double mean = 0;
    array_for_each (const double, own, costs)
        mean += *own / alone / costs->len;
    const gboolean is_spoilt = costs->len >= FEWEST_ROUNDS_FOR_MEAN && mean > SAME_IN_LOCKSTEP;
    return (SoloReason){is_spoilt ? SOLO_PRINTED : SOLO_NOT, cell, cell, mean};
}

int soundness_clock_to_try(const Assessment *assessment)
{
    if (assessment->solo.cause != SOLO_PRINTED || assessment->races == 0)
        return NO_INDEX;
    g_autoptr(GArray) tries = series_values(&assessment->workload->cells[assessment->solo.cell],
                                            (Series){TRIAL_CLOCKED, AS_BUILT, QUANTITY_WALL});
    return tries->len < MOST_CLOCK_TRIES ? (int)assessment->solo.cell : NO_INDEX;
}

SoloReason soundness_of_workload(const Assessment *assessment)
{
    const RunRecord *run = &assessment->results->run;
    SoloReason reason = {SOLO_NOT, 0, 0, 0};
    if (assessment->workload->definition.serve && !assessment->metric.runs_compiler)
        reason.cause = SOLO_SERVER;
    else if (run->method == METHOD_SOLO)
        reason.cause = SOLO_ASKED;
    else if (run->cpu_count > 1)
        reason.cause = SOLO_SEVERAL_CPUS;
    else if (assessment->fixed_time != NO_INDEX)
        reason = (SoloReason){SOLO_FIXED_TIME, 0, (guint)assessment->fixed_time, 0};
    else if (assessment->workload->record.solo_reason)
        reason.cause = SOLO_LOCKSTEP_BROKE;
    else if (run->method == METHOD_AUTO && !assessment->metric.holds_in_lockstep)
        reason.cause = SOLO_EVENT;
    for (guint cell = 0; cell < assessment->workload->cell_count && reason.cause == SOLO_NOT;
         cell++)
        if (assessment->workload->cells[cell].outcome.status == STATUS_OK)
            reason = soundness_of_cell(assessment, cell, TRIAL_SOLO);
    if (reason.cause == SOLO_NOT && run->method == METHOD_AUTO && assessment->races)
        reason = soundness_of_footprints(assessment);
    // Last, since it takes runs of its own.
    for (guint cell = 0; cell < assessment->workload->cell_count && reason.cause == SOLO_NOT;
         cell++)
        if (metric_needs_clock(&assessment->metric.printed) && assessment->races &&
            assessment_works(assessment, cell) && assessment->twins[cell] == cell)
            reason = soundness_of_clock(assessment, cell);
    return reason;
}

gboolean soundness_needs_solo_run(const Assessment *assessment, guint cell)
{
    const Series solo = {TRIAL_SOLO, AS_BUILT, QUANTITY_WALL};
    return isnan(series_median(&assessment->workload->cells[cell], solo)) &&
           (assessment->metric.runs_compiler || metric_is_printed(&assessment->metric) ||
            soundness_of_cell(assessment, cell, TRIAL_CHECK).cause != SOLO_NOT);
}

// Each solo run against the lockstep run next to it, so that drift cancels.
static Estimate estimate_inflation(const CellResults *cell, Quantity quantity)
{
    g_autoptr(GArray) ratios = values_new();
    for (guint i = 0; i < cell->trials->len; i++) {
        const Trial *solo = &g_array_index(cell->trials, Trial, i);
        if (solo->kind != TRIAL_SOLO || solo->shift != AS_BUILT)
            continue;
        const Trial *next = i + 1 < cell->trials->len ? solo + 1 : solo;
        const Trial *before = i > 0 ? solo - 1 : solo;
        const Trial *beside =
            next->kind == TRIAL_LOCKSTEP && next->shift == AS_BUILT ? next : before;
        if (beside->kind != TRIAL_LOCKSTEP)
            continue;
        const double ratio = log(trial_value(beside, quantity) / trial_value(solo, quantity));
        g_array_append_val(ratios, ratio);
    }
    return values_estimate(ratios, 0);
}

static Agreement judge_inflation(const CellResults *cell, Quantity cost, Estimate inflation)
{
    const double excess = inflation.mean - log(TOLERATED_INFLATION);
    if (inflation.count < 2) {
        const double in_lockstep = series_median(cell, (Series){TRIAL_LOCKSTEP, AS_BUILT, cost});
        return log(in_lockstep / series_typical(cell, cost)) > SUSPECT_GAP_OF_ONE ? CROSS_SUSPECT
                                                                                  : CROSS_AGREES;
    }
    if (excess + 2 * inflation.error < 0)
        return CROSS_AGREES;
    // With many cells, some will look inflated by chance; so more is asked than the mean alone.
    return inflation.count >= PAIRS_TO_SHOW_INFLATION && excess > inflation.error ? CROSS_DISAGREES
                                                                                  : CROSS_SUSPECT;
}

// Alone, a figure from the wall clock holds what other programs took of the core. This is the most
// that they took of a run, on a log scale.
static double crowding_in_figure(const Assessment *assessment, guint cell)
{
    double most = 1;
    array_for_each (const Trial, trial, assessment_readings(assessment, cell)->trials)
        if (trial->kind == TRIAL_SOLO && metric_needs_clock(&assessment->metric.printed))
            most = fmax(most, trial_value(trial, QUANTITY_WALL) / trial_value(trial, QUANTITY_OWN));
    return log(most);
}

static Agreement judge_agreement(const Assessment *assessment, Pair pair, Estimate lockstep,
                                 Estimate solo)
{
    const double gap =
        fabs(lockstep.mean - solo.mean) -
        fmax(crowding_in_figure(assessment, pair.base), crowding_in_figure(assessment, pair.cell));
    const double error = hypot(lockstep.error, solo.error);
    if (lockstep.count < 2 || gap < assessment->results->run.threshold_percent / 100)
        return CROSS_AGREES;
    if (solo.count < 2)
        return gap > SUSPECT_GAP_OF_ONE ? CROSS_SUSPECT : CROSS_AGREES;
    if (gap < 2 * error)
        return gap > SUSPECT_GAP ? CROSS_SUSPECT : CROSS_AGREES;
    const double welch = pow(error, 4) / (pow(lockstep.error, 4) / lockstep.freedom +
                                          pow(solo.error, 4) / solo.freedom + 1e-300);
    // The solo rounds are looked at again and again, even when the judged rounds are fixed.
    const double alpha = 0.002 / assessment->races;
    return gap > student_critical(alpha, (guint)welch) * error ? CROSS_DISAGREES : CROSS_SUSPECT;
}

// The check runs stand in until there is a solo round.
static Estimate estimate_alone(const Assessment *assessment, Comparison *comparison)
{
    // Waiting is ruled out by now, so CPU time is wall time without the other users of the core.
    Series alone = assessment_series(assessment, METHOD_LOCKSTEP, AS_BUILT);
    alone.kind = TRIAL_SOLO;
    const CellResults *base = assessment_readings(assessment, comparison->pair.base),
                      *cell = assessment_readings(assessment, comparison->pair.cell);
    g_autoptr(GArray) ratios = series_log_ratios(base, cell, alone);
    comparison->solo_rounds = ratios->len;
    const double resolution = series_resolution(base, alone);
    alone.kind = TRIAL_CHECK;
    g_autoptr(GArray) checks = ratios->len ? NULL : series_log_ratios(base, cell, alone);
    return values_estimate(checks ? checks : ratios, resolution);
}

// Refilling the cache adds about as much to both cells, which shrinks their difference. That is a
// reason to leave lockstep only where solo would be nearer the truth, which on a busy core it is
// not.
static gboolean eviction_matters(const Assessment *assessment, const Comparison *comparison,
                                 Estimate alone, double inflation)
{
    const double bias = fabs(comparison->judgement.estimate.mean) * (inflation - 1);
    return bias > fmax(assessment->results->run.threshold_percent / 100, 3 * alone.error);
}

// A sleep in only some runs can escape the few solo rounds. In lockstep it shows as turns that were
// not spent on the CPU, where other programs would have taken as much from the partner.
static SoloReason find_rare_sleep(const Assessment *assessment, Comparison *comparison)
{
    const Metric *metric = &assessment->metric;
    if (!(metric->includes_waiting || metric_needs_clock(&metric->printed)) ||
        assessment->results->run.method != METHOD_AUTO)
        return (SoloReason){SOLO_NOT, 0, 0, 0};
    const Series series = {TRIAL_LOCKSTEP, AS_BUILT, QUANTITY_WALL_PER_CPU};
    const Pair *pair = &comparison->pair;
    g_autoptr(GArray) rounds = series_pairs(assessment_readings(assessment, pair->base),
                                            assessment_readings(assessment, pair->cell), series);
    const Unusual idle = unusual_take(rounds, series, 0);
    const gboolean of_cell = unusual_effect(&idle) > 0;
    const double excess = idle.excess[of_cell];
    comparison->may_sleep = excess > assessment->results->run.threshold_percent / 100;
    if (!comparison->may_sleep || !judge_is_one_sided(assessment->judge, &idle))
        return (SoloReason){SOLO_NOT, 0, 0, 0};
    const guint sleeper = of_cell ? pair->cell : pair->base;
    return (SoloReason){SOLO_WAITS, sleeper, sleeper, excess / (1 + excess)};
}

SoloReason soundness_cross_check(Assessment *assessment)
{
    SoloReason reason = {SOLO_NOT, 0, 0, 0};
    const guint cells = assessment->workload->cell_count;
    const Quantity cost = metric_is_printed(&assessment->metric)
                              ? assessment_series(assessment, METHOD_LOCKSTEP, AS_BUILT).quantity
                              : QUANTITY_CPU;
    g_autofree Agreement *inflated = g_new0(Agreement, cells);
    g_autofree double *inflation = g_new0(double, cells);
    for (guint cell = 0; cell < cells; cell++) {
        const CellResults *readings = &assessment->workload->cells[cell];
        if (readings->outcome.status != STATUS_OK || !(footprint_bytes(readings) > HEAVY_BYTES))
            continue;
        const Estimate estimate = estimate_inflation(readings, cost);
        inflated[cell] = judge_inflation(readings, cost, estimate);
        inflation[cell] = exp(estimate.mean);
    }
    array_for_each (Comparison, comparison, assessment->comparisons) {
        if (comparison->method == METHOD_IDENTICAL)
            continue;
        const Pair *pair = &comparison->pair;
        const Estimate alone = estimate_alone(assessment, comparison);
        // The solo rounds are too few to have their share of unusual runs.
        Estimate usual = comparison->judgement.estimate;
        usual.mean -= unusual_effect(&comparison->judgement.unusual);
        comparison->agreement = judge_agreement(assessment, *pair, usual, alone);
        const SoloReason sleep = find_rare_sleep(assessment, comparison);
        if (sleep.cause != SOLO_NOT)
            reason = sleep;
        if (comparison->agreement == CROSS_DISAGREES && reason.cause == SOLO_NOT)
            reason =
                (SoloReason){SOLO_DISAGREES, pair->base, pair->cell, comparison->judgement.ratio};
        const guint base = assessment->twins[pair->base], cell = assessment->twins[pair->cell];
        const guint worse = inflated[base] > inflated[cell] ? base : cell;
        const gboolean evicts = inflated[worse] == CROSS_DISAGREES &&
                                eviction_matters(assessment, comparison, alone, inflation[worse]);
        if (evicts)
            reason = (SoloReason){SOLO_EVICTION, worse, worse, inflation[worse]};
        const Agreement of_cache = evicts ? CROSS_DISAGREES : MIN(inflated[worse], CROSS_SUSPECT);
        comparison->agreement = MAX(comparison->agreement, of_cache);
    }
    return reason;
}

static char *describe_clock(const char *cell, double ratio)
{
    if (isnan(ratio))
        return g_strdup("a printed figure may come from the wall clock, which runs on during other "
                        "cells' turns");
    if (ratio < 1)
        return g_strdup_printf("%s sleeps or waits in the part that it times, which lockstep's "
                               "clock would miss",
                               cell);
    return g_strdup_printf("the figure of %s was %.1fx worse when it was paused, so lockstep's "
                           "clock does not reach it (a static program, rdtsc, a raw system call or "
                           "a timer)",
                           cell, ratio);
}

char *soundness_describe(const Assessment *assessment, const char *cell, const char *base)
{
    const SoloReason *reason = &assessment->solo;
    switch (reason->cause) {
    case SOLO_NOT:
        return NULL;
    case SOLO_ASKED:
        return g_strdup("solo was asked for");
    case SOLO_SERVER:
        return g_strdup("a server and its client wait for each other");
    case SOLO_EVENT:
        return g_strdup("stopping and starting a program would disturb this count");
    case SOLO_PRINTED:
        return describe_clock(cell, reason->figure);
    case SOLO_SEVERAL_CPUS:
        return g_strdup(
            "the runs have several CPUs, and CPU time would hide a loss of parallelism");
    case SOLO_FIXED_TIME:
        return g_strdup_printf(
            "%s runs by the clock, so its CPU time would only be its share of the turns", cell);
    case SOLO_LOCKSTEP_BROKE:
        return g_strdup(assessment->workload->record.solo_reason);
    case SOLO_WAITS:
        return g_strdup_printf(
            "%s sleeps or waits for %.*f%% of its run, which CPU time would miss", cell,
            reason->figure < 0.1, 100 * reason->figure);
    case SOLO_CROWDED:
        return g_strdup_printf(
            "%s is off the CPU for %.*f%% of its run, and with several processes or threads "
            "sleep cannot be told from a busy core",
            cell, reason->figure < 0.1, 100 * reason->figure);
    case SOLO_PARALLEL:
        return g_strdup_printf("%s keeps %.1f CPUs busy, which CPU time would add up", cell,
                               reason->figure);
    case SOLO_THREADS:
        return g_strdup_printf("%s runs %.0f threads, whose CPU time would be added up", cell,
                               reason->figure);
    case SOLO_ESCAPES:
        return g_strdup_printf(
            "%s starts a process outside its own group, which could not be stopped with it", cell);
    case SOLO_FOOTPRINTS:
        return g_strdup_printf(
            "%s touches %.1f MB of memory and %s much less, so the two would suffer unequally "
            "from sharing a cache",
            cell, reason->figure / 1e6, base);
    case SOLO_EVICTION:
        return g_strdup_printf(
            "%s took %.0f%% more CPU time in lockstep than alone, so the cells evict each "
            "other's cache",
            cell, 100 * (reason->figure - 1));
    case SOLO_DISAGREES:
        return g_strdup_printf("it disagreed with the solo rounds: it had %s at %+.1f%% against %s",
                               cell, 100 * (reason->figure - 1), base);
    }
    return NULL;
}
