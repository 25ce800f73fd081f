#include "runners/measure/stages.h"

#include "matrix/each.h"
#include "matrix/stats/fixed_time.h"
#include "matrix/stats/interest.h"
#include "matrix/stats/outlook.h"
#include "runners/machine/host.h"
#include "runners/measure/failure.h"
#include "runners/measure/launch.h"
#include "runners/measure/pace.h"
#include "runners/measure/race_log.h"
#include "runners/measure/shifts.h"

#include <math.h>

// The share of the budget for verdicts, while some await the layout check, and otherwise.
#define SHARE_WITH_LAYOUT_DUE 0.5
#define SHARE_FOR_VERDICTS 0.8
// What all the ordinary rounds may take, where a winner may need fresh ones.
#define SHARE_BEFORE_FRESH 0.85
// A round may take this much longer than the last ones did.
#define ROUND_MARGIN 1.1

typedef enum { GOAL_QUICK_LOOK, GOAL_VERDICTS, GOAL_REPORT, GOAL_FRESH, GOAL_STEP } Goal;

typedef struct {
    Runner *runner;
    Goal goal;
    Terms terms;
    GPtrArray *assessments;         // of each of the workload's metrics; most have one
    Recommendation *recommendation; // for GOAL_FRESH
    Shifts *shifts;
    int round, heat, resumed_round;
    gint64 began_us, round_began_us;
    gboolean has_verdict;
    gboolean upset; // a cell failed or lockstep broke, so the round ends here
} Race;

// The round that a metric wants next.
typedef struct {
    const Assessment *assessment;
    Round *round; // NULL for none
    Phase phase;
} Wish;

static void race_clear(Race *race)
{
    g_clear_pointer(&race->runner->served, g_array_unref);
    g_clear_pointer(&race->recommendation, recommendation_free);
    g_ptr_array_unref(race->assessments);
    g_hash_table_unref(race->shifts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Race, race_clear)

static double seconds_since(gint64 began_us)
{
    return (double)(g_get_monotonic_time() - began_us) / 1e6;
}

// The entries run all at once in lockstep, and otherwise there is one. Where one fails beside
// others, or while paused, the readings of all are void and the run is tried again.
static gboolean run_entries(Race *race, Entry *entries, guint count, Trial trial, GError **error)
{
    Runner *runner = race->runner;
    if (!runner_run(runner, entries, count, (RunMode){trial.kind, NULL}, error))
        return FALSE;
    gboolean failed = FALSE;
    for (guint i = 0; i < count; i++)
        failed |= entries[i].status != STATUS_OK;
    race->upset |= failed;
    if (!failed) {
        for (guint i = 0; i < count; i++)
            runner_put_trial(runner, &entries[i], trial);
        return store_commit(runner->store, error);
    }
    if (shifts_take_blame(runner, entries, count))
        return store_commit(runner->store, error);
    if (trial.kind == TRIAL_SOLO)
        return runner_put_status(runner, entries, error);
    const gint64 began_us = g_get_monotonic_time();
    const gboolean ok = retry_failures(runner, entries, count, trial.kind, error);
    race->round_began_us += g_get_monotonic_time() - began_us; // outside the budget
    return ok;
}

static gboolean run_heat(Race *race, const Wish *wish, const GArray *cells, int shift,
                         GError **error)
{
    g_autoptr(GArray) entries = entries_new();
    array_for_each (const guint, cell, cells) {
        const Entry entry = {.cell = *cell,
                             .build = shifts_build(race->shifts, race->runner, *cell, shift),
                             .shift = shift,
                             .round = race->round};
        g_array_insert_vals(entries, (guint)g_random_int_range(0, (gint32)entries->len + 1), &entry,
                            1);
    }
    const TrialKind kind = wish->round->method == METHOD_LOCKSTEP ? TRIAL_LOCKSTEP : TRIAL_SOLO;
    const Trial trial = {kind, shift, race->round, .heat = ++race->heat};
    Entry *first = &g_array_index(entries, Entry, 0);
    const guint together = kind == TRIAL_LOCKSTEP ? entries->len : 1;
    if (kind == TRIAL_LOCKSTEP)
        pace_slices(wish->assessment, first, together);
    for (guint i = 0; i < entries->len; i += together)
        if (!run_entries(race, first + i, together, trial, error))
            return FALSE;
    return TRUE;
}

static gboolean run_paused(Race *race, const Assessment *assessment, guint cell, GError **error)
{
    g_debug("%s: pausing a run of %s, to see whether it runs for a fixed time",
            assessment->workload->record.name, runner_cell_id(race->runner, cell));
    Entry entry = {.cell = cell, .build = race->runner->builds[cell]};
    pace_pause_start(&entry,
                     assessment_expected_seconds(assessment, cell, TRIAL_SOLO, QUANTITY_WALL));
    const Trial trial = {TRIAL_PAUSED, AS_BUILT, race->round, .heat = ++race->heat};
    const gboolean ok = run_entries(race, &entry, 1, trial, error);
    g_free(entry.detail);
    return ok;
}

static void report_progress(const Race *race, const Wish *wish)
{
    static const char *const activities[] = {[PHASE_VERDICTS] = "measuring",
                                             [PHASE_LAYOUT] = "checking layout",
                                             [PHASE_SIZE] = "measuring",
                                             [PHASE_FRESH] = "confirming the winner"};
    const WorkloadRecord *record = &runner_results(race->runner)->record;
    const Round *round = wish->round;
    const double rounds_left = fmax(1, 1.125 * race->runner->measure->rounds + 3 - race->round);
    double seconds_left = record->budget_seconds - record->spent_seconds;
    if (record->budget_seconds == 0)
        seconds_left = wish->phase == PHASE_LAYOUT
                           ? NAN
                           : rounds_left * pace_round_seconds(wish->assessment, round);
    g_autofree char *state = g_strdup_printf("round %d, %s, %u comparison%s open", race->round + 1,
                                             method_names[round->method], round->in_doubt,
                                             round->in_doubt == 1 ? "" : "s");
    const Progress *progress = race->runner->progress;
    progress->update(progress->data,
                     &(ProgressEvent){race->runner->workload->name, activities[wish->phase], state,
                                      seconds_left, record->budget_seconds > 0});
}

static gboolean run_round(Race *race, const Wish *wish, GError **error)
{
    const Round *round = wish->round;
    gboolean relinked = FALSE;
    if (!shifts_prepare(race->shifts, race->runner, round, &relinked, error))
        return FALSE;
    if (relinked) // which may have ruled a cell out
        return TRUE;
    report_progress(race, wish);
    race->round_began_us = g_get_monotonic_time();
    race->round++;
    for (int shift = round->first_shift; shift <= round->last_shift; shift++)
        pointers_for_each (const GArray, heat, round->heats)
            if (!race->upset && !run_heat(race, wish, heat, shift, error))
                return FALSE;
    WorkloadRecord record = runner_results(race->runner)->record;
    record.spent_seconds += seconds_since(race->round_began_us);
    runner_put_record(race->runner, &record);
    return store_commit(race->runner->store, error);
}

// Whether the phase wants a round that fits in that share of the budget, and in the allowance.
static gboolean wish_within(const Race *race, Wish *wish, Phase phase, double share)
{
    g_autoptr(Round) round = schedule_round(wish->assessment, phase, &race->terms);
    if (!round)
        return FALSE;
    const WorkloadRecord *record = &runner_results(race->runner)->record;
    const double seconds = ROUND_MARGIN * pace_round_seconds(wish->assessment, round);
    // The first round always runs, so that there is a time to show. So does one more each time
    // that a step is resumed, or a short limit would never end the search.
    if (race->round > 0 && record->budget_seconds > 0 &&
        record->spent_seconds + seconds > share * record->budget_seconds)
        return FALSE;
    if (race->round > (race->terms.is_step ? race->resumed_round : 0) &&
        seconds_since(race->began_us) + seconds > race->runner->allowance.seconds) {
        race->runner->allowance.ran_out = TRUE;
        return FALSE;
    }
    *wish = (Wish){wish->assessment, g_steal_pointer(&round), phase};
    return TRUE;
}

static Wish wish_of(const Race *race, const Assessment *assessment)
{
    const gboolean is_fixed = race->runner->measure->rounds > 0;
    const double all = assessment->races > 1 && !is_fixed ? SHARE_BEFORE_FRESH : 1;
    double early = all;
    if (!is_fixed)
        early = schedule_needs_layout(assessment, &race->terms) ? SHARE_WITH_LAYOUT_DUE
                                                                : SHARE_FOR_VERDICTS;
    const struct {
        Goal goal;
        Phase phase;
        double share;
    } order[] = {{GOAL_QUICK_LOOK, PHASE_VERDICTS, early},
                 {GOAL_VERDICTS, PHASE_VERDICTS, early},
                 {GOAL_REPORT, PHASE_LAYOUT, all},
                 {GOAL_REPORT, PHASE_SIZE, all},
                 {GOAL_REPORT, PHASE_VERDICTS, all},
                 {GOAL_FRESH, PHASE_FRESH, 1},
                 {GOAL_STEP, PHASE_VERDICTS, 1}};
    Wish wish = {.assessment = assessment};
    for (gsize i = 0; i < G_N_ELEMENTS(order); i++)
        if (order[i].goal == race->goal && wish_within(race, &wish, order[i].phase, order[i].share))
            break;
    return wish;
}

// Only its round and heat are set; they are 0 before the first.
static Trial last_trial(const Assessment *assessment)
{
    Trial last = {0};
    for (guint cell = 0; cell < assessment->workload->cell_count; cell++) {
        const GArray *trials = assessment->workload->cells[cell].trials;
        if (trials->len) {
            last.round = MAX(last.round, g_array_index(trials, Trial, trials->len - 1).round);
            last.heat = MAX(last.heat, g_array_index(trials, Trial, trials->len - 1).heat);
        }
    }
    return last;
}

static gboolean goes_before(const Wish *a, const Wish *b)
{
    if (!a->round || !b->round)
        return a->round != NULL;
    return a->phase != b->phase ? a->phase < b->phase
                                : last_trial(a->assessment).heat < last_trial(b->assessment).heat;
}

// The wish of the metric that has waited longest, joined by all that want the same kind of round.
static Wish choose(Race *race)
{
    const guint count = race->assessments->len;
    g_assert(count > 0);
    g_autofree Wish *wishes = g_new0(Wish, count);
    guint first = 0;
    for (guint i = 0; i < count; i++) {
        wishes[i] = wish_of(race, race->assessments->pdata[i]);
        first = goes_before(&wishes[i], &wishes[first]) ? i : first;
    }
    const Wish chosen = wishes[first];
    g_autoptr(GArray) served = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < count && chosen.round; i++) {
        g_autoptr(Round) other = i == first ? NULL : wishes[i].round;
        if (i == first || (other && round_join(chosen.round, other, race->terms.heat_size)))
            g_array_append_val(served, wishes[i].assessment->place);
    }
    g_clear_pointer(&race->runner->served, g_array_unref);
    // Other metrics come with the run whether they are wanted or not.
    if (chosen.assessment->metric.runs_alone && served->len && served->len < count)
        race->runner->served = g_steal_pointer(&served);
    return chosen;
}

// The finalists stay the same until one of them fails.
static void choose_finalists(Race *race)
{
    g_clear_pointer(&race->recommendation, recommendation_free);
    race->terms.recommendation = race->recommendation =
        recommendation_new(store_results(race->runner->store), NULL);
    if (race->recommendation->finalists->len)
        g_debug("%s: %u cells run fresh rounds, since %s leads and others are close",
                race->runner->workload->name, race->recommendation->finalists->len,
                runner_cell_id(race->runner, race->recommendation->leader));
}

// Takes in what the last round stored, and tells of what that changed.
static void assess(Race *race)
{
    const Results *results = store_results(race->runner->store);
    g_autoptr(GArray) places = results_siblings(results, race->runner->index);
    g_autoptr(GPtrArray) before = race->assessments;
    race->assessments = g_ptr_array_new_with_free_func((GDestroyNotify)assessment_free);
    array_for_each (const guint, place, places) {
        Assessment *assessment = assessment_new(results, *place);
        g_ptr_array_add(race->assessments, assessment);
        if (before
                ? assessment->solo.cause != ((Assessment *)before->pdata[place_index])->solo.cause
                : race->goal == GOAL_VERDICTS)
            race_log_method(assessment);
        if (before && race->goal == GOAL_VERDICTS && !race->runner->has_announced &&
            !race->has_verdict && !race->terms.look)
            race->has_verdict = race_note_verdicts(assessment, FALSE, race->runner->progress);
    }
    if (race->goal == GOAL_FRESH && (race->upset || !before))
        choose_finalists(race);
    race->upset = FALSE;
}

static void begin(Race *race)
{
    assess(race);
    const Assessment *first = race->assessments->pdata[0];
    WorkloadRecord record = first->workload->record;
    race->terms.heat_size = pace_heat_size(first, host_free_memory("/"));
    pointers_for_each (const Assessment, assessment, race->assessments) {
        race->resumed_round = race->round = MAX(race->round, last_trial(assessment).round);
        race->heat = MAX(race->heat, last_trial(assessment).heat);
        if (race->terms.heat_size < 2 && assessment->method == METHOD_LOCKSTEP)
            record.solo_reason = "two cells do not fit in memory at once";
    }
    if (race->round == 0)
        record.budget_seconds =
            pace_budget_seconds(race->runner->measure, assessment_round_seconds(first));
    runner_put_record(race->runner, &record);
    if (race->terms.heat_size < 2)
        assess(race);
}

// Once for each workload, and in a suite only for a loss.
static void announce(const Race *race)
{
    Runner *runner = race->runner;
    if (runner->has_announced || (race->goal != GOAL_VERDICTS && race->goal != GOAL_REPORT))
        return;
    pointers_for_each (const Assessment, assessment, race->assessments) {
        const Comparison *change = interest_headline(assessment);
        if (!race->terms.look || (change && comparison_is_loss(change)))
            runner->has_announced |= race_note_verdicts(assessment, TRUE, runner->progress);
    }
}

// Once for each workload, as soon as it is known. A suite lets a workload go that shows no loss.
static void tell_of_noise(const Race *race, const Wish *wish)
{
    Runner *runner = race->runner;
    const Assessment *assessment = wish->assessment;
    gboolean matters = !race->terms.look;
    array_for_each (const Comparison, comparison, assessment->comparisons)
        matters |= comparison_may_have_lost(assessment, comparison);
    if (runner->has_told_of_noise || !matters || race->goal != GOAL_VERDICTS)
        return;
    g_autofree char *outlook = outlook_describe(assessment);
    runner->has_told_of_noise = outlook != NULL;
    if (outlook)
        progress_note(runner->progress, "%s: too noisy to settle. %s",
                      assessment->workload->record.name, outlook);
}

static gboolean race_for(Runner *runner, Goal goal, const Questions *questions, GError **error)
{
    g_auto(Race) race = {.runner = runner,
                         .goal = goal,
                         .terms = {.insists = runner->measure->insists,
                                   .is_step = goal == GOAL_STEP,
                                   .look = runner->allowance.look,
                                   .is_quick_look = goal == GOAL_QUICK_LOOK,
                                   .questions = questions},
                         .shifts = shifts_new(),
                         .began_us = g_get_monotonic_time()};
    for (begin(&race);; assess(&race)) {
        const Wish wish = choose(&race);
        g_autoptr(Round) round = wish.round;
        const int suspect =
            goal == GOAL_STEP ? NO_INDEX : fixed_time_suspect(wish.assessment, !round);
        if (!round && suspect == NO_INDEX)
            break;
        tell_of_noise(&race, &wish);
        if (suspect == NO_INDEX ? !run_round(&race, &wish, error)
                                : !run_paused(&race, wish.assessment, (guint)suspect, error))
            return FALSE;
    }
    announce(&race);
    pointers_for_each (const Assessment, assessment, race.assessments)
        if (goal == GOAL_REPORT)
            race_log_end(assessment, &race.terms, race.round);
    return store_commit(runner->store, error);
}

gboolean race_for_quick_look(Runner *runner, GError **error)
{
    return race_for(runner, GOAL_QUICK_LOOK, NULL, error);
}

gboolean race_for_verdicts(Runner *runner, GError **error)
{
    return race_for(runner, GOAL_VERDICTS, NULL, error);
}

gboolean race_for_report(Runner *runner, GError **error)
{
    return race_for(runner, GOAL_REPORT, NULL, error);
}

gboolean race_for_recommendation(Runner *runner, GError **error)
{
    // Between two cells there is no choice for chance to flatter.
    return runner->grid->cells->len <= 2 || race_for(runner, GOAL_FRESH, NULL, error);
}

gboolean race_for_step(Runner *runner, const Questions *questions, GError **error)
{
    return race_for(runner, GOAL_STEP, questions, error);
}
