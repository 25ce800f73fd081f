#include "runners/measure/race.h"

#include "matrix/stats/fixed_time.h"
#include "runners/machine/host.h"
#include "runners/measure/failure.h"
#include "runners/measure/pace.h"
#include "runners/measure/panel.h"
#include "runners/measure/printed.h"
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

typedef enum { GOAL_VERDICTS, GOAL_REPORT, GOAL_FRESH, GOAL_STEP } Goal;

typedef struct {
    Runner *runner;
    Goal goal;
    Panel *panel;                   // of all the workload's metrics
    Assessment *assessment;         // the panel's, of the metric whose round it is
    Recommendation *recommendation; // for GOAL_FRESH
    Shifts *shifts;
    WorkloadRecord record;
    Terms terms;
    int round, heat;
    gint64 began_us, round_began_us;
    gboolean has_verdict;
    gboolean upset; // a cell failed or lockstep broke, so the round ends here
} Race;

static void race_clear(Race *race)
{
    race->runner->served = NULL;
    panel_free(race->panel);
    g_clear_pointer(&race->recommendation, recommendation_free);
    g_hash_table_unref(race->shifts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Race, race_clear)

static void put_record(Race *race)
{
    printed_put_record(race->runner, &race->record);
    race->record = runner_results(race->runner)->record;
}

static GArray *shuffled_entries(Race *race, const GArray *cells, int shift)
{
    GArray *entries = entries_new();
    for (guint i = 0; i < cells->len; i++) {
        const guint cell = g_array_index(cells, guint, i);
        const Entry entry = {.cell = cell,
                             .build = shifts_build(race->shifts, race->runner, cell, shift),
                             .shift = shift,
                             .round = race->round};
        g_array_insert_vals(entries, (guint)g_random_int_range(0, (gint32)i + 1), &entry, 1);
    }
    return entries;
}

static gboolean run_solo(Race *race, GArray *entries, Trial trial, GError **error)
{
    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = &g_array_index(entries, Entry, i);
        if (!runner_run(race->runner, entry, 1, (RunMode){TRIAL_SOLO, NULL}, error))
            return FALSE;
        race->upset |= entry->status != STATUS_OK;
        if (entry->status == STATUS_OK)
            runner_put_trial(race->runner, entry, trial);
        else if (!runner_put_status(race->runner, entry, error))
            return FALSE;
        if (!store_commit(race->runner->store, error))
            return FALSE;
    }
    return TRUE;
}

// Lockstep, or a paused run. Where one entry fails, the readings of all are void.
static gboolean run_in_turns(Race *race, GArray *entries, Trial trial, GError **error)
{
    Entry *first = &g_array_index(entries, Entry, 0);
    if (trial.kind == TRIAL_PAUSED)
        pace_pause(race->assessment, first);
    else
        pace_slices(race->assessment, first, entries->len);
    if (!runner_run(race->runner, first, entries->len, (RunMode){trial.kind, NULL}, error))
        return FALSE;
    for (guint i = 0; i < entries->len; i++)
        race->upset |= first[i].status != STATUS_OK;
    if (race->upset) {
        const gint64 began_us = g_get_monotonic_time();
        const gboolean ok = failure_retry(race->runner, first, entries->len, trial.kind, error);
        race->round_began_us += g_get_monotonic_time() - began_us; // outside the budget
        race->record = runner_results(race->runner)->record;
        return ok;
    }
    for (guint i = 0; i < entries->len; i++)
        runner_put_trial(race->runner, &first[i], trial);
    return store_commit(race->runner->store, error);
}

static gboolean run_paused(Race *race, guint cell, GError **error)
{
    g_debug("%s: pausing a run of %s, to see whether it runs for a fixed time", race->record.name,
            runner_cell_id(race->runner, cell));
    g_autoptr(GArray) entries = entries_new();
    g_array_append_vals(entries, &(Entry){.cell = cell, .build = race->runner->builds[cell]}, 1);
    const Trial trial = {
        .kind = TRIAL_PAUSED, .shift = AS_BUILT, .round = race->round, .heat = ++race->heat};
    return run_in_turns(race, entries, trial, error);
}

static gboolean run_round(Race *race, const Round *round, GError **error)
{
    race->round_began_us = g_get_monotonic_time();
    const TrialKind kind = round->method == METHOD_LOCKSTEP ? TRIAL_LOCKSTEP : TRIAL_SOLO;
    race->round++;
    for (int shift = round->first_shift; shift <= round->last_shift; shift++)
        for (guint i = 0; i < round->heats->len && !race->upset; i++) {
            g_autoptr(GArray) entries = shuffled_entries(race, round->heats->pdata[i], shift);
            const Trial trial = {
                .kind = kind, .shift = shift, .round = race->round, .heat = ++race->heat};
            if (!(kind == TRIAL_LOCKSTEP ? run_in_turns : run_solo)(race, entries, trial, error))
                return FALSE;
        }
    race->record.spent_seconds += (double)(g_get_monotonic_time() - race->round_began_us) / 1e6;
    put_record(race);
    return store_commit(race->runner->store, error);
}

static Round *round_within(const Race *race, Phase phase, double share)
{
    g_autoptr(Round) round =
        phase == PHASE_FRESH ? schedule_fresh_round(race->recommendation, race->assessment->place,
                                                    race->terms.heat_size)
                             : schedule_round(race->assessment, phase, &race->terms);
    // The first round always runs, so that there is a time to show.
    if (!round || race->round == 0)
        return g_steal_pointer(&round);
    const double budget = race->record.budget_seconds;
    const double seconds = ROUND_MARGIN * pace_round_seconds(race->assessment, round);
    if (budget > 0 && race->record.spent_seconds + seconds > share * budget)
        return NULL;
    Allowance *allowance = &race->runner->allowance;
    if ((double)(g_get_monotonic_time() - race->began_us) / 1e6 + seconds <= allowance->seconds)
        return g_steal_pointer(&round);
    allowance->ran_out = TRUE;
    return NULL;
}

static Round *choose_round(Assessment *assessment, Phase *phase, void *data)
{
    Race *race = data;
    race->assessment = assessment;
    const double share = race->runner->measure->rounds ? 1
                         : schedule_needs_layout(race->assessment, &race->terms)
                             ? SHARE_WITH_LAYOUT_DUE
                             : SHARE_FOR_VERDICTS;
    const double all =
        race->assessment->races > 1 && !race->runner->measure->rounds ? SHARE_BEFORE_FRESH : 1;
    if (race->goal == GOAL_FRESH)
        return round_within(race, *phase = PHASE_FRESH, 1);
    Round *round = NULL;
    if (race->goal != GOAL_REPORT)
        round = round_within(race, *phase = PHASE_VERDICTS, share);
    if (race->goal == GOAL_VERDICTS)
        return round;
    if (!round)
        round = round_within(race, *phase = PHASE_LAYOUT, all);
    if (!round && race->goal == GOAL_REPORT)
        round = round_within(race, *phase = PHASE_SIZE, all);
    return round ? round : round_within(race, *phase = PHASE_VERDICTS, all);
}

static void report_progress(const Race *race, const Round *round, Phase phase)
{
    const guint fixed = race->runner->measure->rounds;
    double seconds_left = race->record.budget_seconds - race->record.spent_seconds;
    if (race->record.budget_seconds == 0)
        seconds_left = phase == PHASE_LAYOUT ? NAN
                                             : fmax(1, 1.125 * fixed + 3 - race->round) *
                                                   pace_round_seconds(race->assessment, round);
    g_autofree char *state = g_strdup_printf("round %d, %s, %u comparison%s open", race->round + 1,
                                             method_names[round->method], round->in_doubt,
                                             round->in_doubt == 1 ? "" : "s");
    const Progress *progress = race->runner->progress;
    progress->update(progress->data,
                     &(ProgressEvent){race->runner->workload->name,
                                      phase == PHASE_LAYOUT  ? "checking layout"
                                      : phase == PHASE_FRESH ? "confirming the winner"
                                                             : "measuring",
                                      state, seconds_left, race->record.budget_seconds > 0});
}

static gboolean relink(Race *race, const Round *round, gboolean *added, GError **error)
{
    g_autoptr(GArray) cells = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < round->heats->len; i++) {
        const GArray *heat = round->heats->pdata[i];
        g_array_append_vals(cells, heat->data, heat->len);
    }
    return shifts_prepare(race->shifts, race->runner, cells, added, error);
}

// The finalists stay the same until one of them fails.
static void choose_finalists(Race *race)
{
    g_clear_pointer(&race->recommendation, recommendation_free);
    race->recommendation = recommendation_new(store_results(race->runner->store), NULL);
    const GArray *finalists = race->recommendation->finalists;
    if (finalists->len)
        g_debug("%s: %u cells run fresh rounds, since %s leads and others are close",
                race->record.name, finalists->len,
                runner_cell_id(race->runner, race->recommendation->leader));
}

static void begin(Race *race)
{
    race->assessment = panel_at(race->panel, 0);
    const Trial last = panel_last_trial(race->panel);
    race->round = last.round;
    race->heat = last.heat;
    if (race->round == 0)
        race->record.budget_seconds =
            pace_budget_seconds(race->runner->measure, pace_all_cells_seconds(race->assessment));
    race->terms.heat_size = pace_heat_size(race->assessment, host_free_memory("/"));
    if (race->terms.heat_size < 2 && panel_uses_lockstep(race->panel)) {
        race->record.solo_reason = "two cells do not fit in memory at once";
        put_record(race);
        panel_update(race->panel, FALSE);
    }
    for (guint i = 0;
         i < panel_size(race->panel) && (race->goal == GOAL_VERDICTS || race->goal == GOAL_STEP);
         i++)
        race_log_method(panel_at(race->panel, i));
}

static void reassess(Race *race)
{
    panel_update(race->panel, race->upset);
    if (race->upset && race->goal == GOAL_FRESH)
        choose_finalists(race);
    race->upset = FALSE;
    for (guint i = 0; i < panel_size(race->panel); i++)
        if (race->goal == GOAL_VERDICTS && !race->runner->has_announced && !race->has_verdict)
            race->has_verdict = race_note_first(panel_at(race->panel, i), race->runner->progress);
}

static gboolean take_round(Race *race, const Round *round, Phase phase, GError **error)
{
    gboolean relinked = FALSE;
    if (phase == PHASE_LAYOUT && !relink(race, round, &relinked, error))
        return FALSE;
    if (relinked) // which may have ruled a cell out
        return TRUE;
    report_progress(race, round, phase);
    return run_round(race, round, error);
}

static gboolean race_for(Runner *runner, Goal goal, GError **error)
{
    g_auto(Race) race = {
        .runner = runner,
        .goal = goal,
        .terms = {.is_step = goal == GOAL_STEP, .insists = runner->measure->insists},
        .panel = panel_new(store_results(runner->store), runner->index),
        .shifts = shifts_new(),
        .record = runner_results(runner)->record,
        .began_us = g_get_monotonic_time()};
    begin(&race);
    if (goal == GOAL_FRESH)
        choose_finalists(&race);
    for (;;) {
        const Choice choice = panel_choose(race.panel, choose_round, &race, race.terms.heat_size);
        g_autoptr(Round) round = choice.round;
        race.assessment = choice.leader;
        runner->served = choice.served;
        const int suspect = fixed_time_suspect(race.assessment, !round);
        if (!round && suspect == NO_INDEX)
            break;
        if (!(suspect == NO_INDEX ? take_round(&race, round, choice.phase, error)
                                  : run_paused(&race, (guint)suspect, error)))
            return FALSE;
        reassess(&race);
    }
    for (guint i = 0; i < panel_size(race.panel); i++) {
        const Assessment *assessment = panel_at(race.panel, i);
        g_autoptr(Round) unrun = schedule_round(assessment, PHASE_VERDICTS, &race.terms);
        if (goal == GOAL_REPORT || goal == GOAL_STEP)
            race_log_end(assessment, race.round,
                         unrun || schedule_needs_layout(assessment, &race.terms));
        else if (!runner->has_announced)
            race_note_verdicts(assessment, runner->progress);
    }
    runner->has_announced = TRUE;
    return store_commit(runner->store, error);
}

gboolean race_for_verdicts(Runner *runner, GError **error)
{
    return race_for(runner, GOAL_VERDICTS, error);
}

gboolean race_for_report(Runner *runner, GError **error)
{
    return race_for(runner, GOAL_REPORT, error);
}

gboolean race_for_recommendation(Runner *runner, GError **error)
{
    // Between two cells there is no choice for chance to flatter.
    return runner->grid->cells->len <= 2 || race_for(runner, GOAL_FRESH, error);
}

gboolean race_for_step(Runner *runner, GError **error)
{
    return race_for(runner, GOAL_STEP, error);
}
