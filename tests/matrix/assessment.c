#include "matrix/stats/gate.h"
#include "tests/support/synthetic.h"
#include "tests/test.h"

static const struct {
    double alpha;
    guint freedom;
    double t;
} quantiles[] = {
    {0.05, 1, 12.706}, {0.05, 2, 4.303}, {0.01, 5, 4.032}, {0.001, 10, 4.587}, {0.05, 120, 1.980}};

TEST_EACH(students_t_matches_the_tables, quantiles)
{
    ck_assert_double_eq_tol(student_critical(quantiles[_i].alpha, quantiles[_i].freedom),
                            quantiles[_i].t, 0.001);
}

static const struct {
    double ratio, error;
    Verdict verdict;
} verdicts[] = {
    {1.02, 0.002, VERDICT_SLOWER},        {0.98, 0.002, VERDICT_FASTER},
    {1.005, 0.001, VERDICT_SAME},         {1.02, 0.02, VERDICT_INCONCLUSIVE},
    {1.009, 0.002, VERDICT_INCONCLUSIVE},
};

TEST_EACH(a_verdict_needs_both_the_interval_and_the_threshold, verdicts)
{
    g_autoptr(Judge) judge = judge_new(1, 1, LOOKS_ONE);
    ck_assert_int_eq(
        judge_decide(judge, (Estimate){10, 9, log(verdicts[_i].ratio), verdicts[_i].error}).verdict,
        verdicts[_i].verdict);
}

static double equal(const char *id G_GNUC_UNUSED)
{
    return 1;
}

static double second_slower(const char *id)
{
    return strcmp(id, "a=1") == 0 ? 1.1 : 1;
}

static double inflated(const char *id G_GNUC_UNUSED)
{
    return 1.5;
}

static double inflated_and_slower(const char *id)
{
    return second_slower(id) + 0.5;
}

TEST(solo_rounds_that_disagree_overrule_lockstep)
{
    g_autoptr(Results) results = synthetic_results("a=0,1", METHOD_AUTO);
    synthetic_rounds(results, TRIAL_LOCKSTEP, 10, equal);
    synthetic_rounds(results, TRIAL_SOLO, 6, second_slower);
    g_autoptr(Assessment) assessment = assessment_new(results, 0);
    ck_assert_int_eq(assessment->solo.cause, SOLO_DISAGREES);
    ck_assert_int_eq(assessment_comparison(assessment, 0)->method, METHOD_SOLO);
    ck_assert_int_eq(assessment_comparison(assessment, 0)->judgement.verdict, VERDICT_SLOWER);
}

static const struct {
    gint64 faults[2];
    Truth alone, in_lockstep;
    SoloCause cause;
} footprints[] = {
    {{80, 90}, equal, inflated, SOLO_NOT},
    {{2000, 2100}, equal, equal, SOLO_NOT},
    {{2000, 2100}, equal, inflated, SOLO_NOT}, // no difference to shrink
    {{2000, 2100}, second_slower, inflated_and_slower, SOLO_EVICTION},
    {{80, 2000}, equal, equal, SOLO_FOOTPRINTS},
};

TEST_EACH(cells_that_evict_each_other_go_solo, footprints)
{
    g_autoptr(Results) results = synthetic_results("a=0,1", METHOD_AUTO);
    for (int i = 0; i < 8; i++) {
        synthetic_rounds(results, TRIAL_SOLO, 1, footprints[_i].alone);
        synthetic_rounds(results, TRIAL_LOCKSTEP, 1, footprints[_i].in_lockstep);
    }
    const WorkloadResults *workload = results->workloads->pdata[0];
    for (guint i = 0; i < 2 * 16; i++) {
        Trial *trial = &g_array_index(workload->cells[i % 2].trials, Trial, i / 2);
        trial->page_faults = footprints[_i].faults[i % 2];
        trial->max_rss_bytes += trial->page_faults * 4096;
    }
    g_autoptr(Assessment) assessment = assessment_new(results, 0);
    ck_assert_int_eq(assessment->solo.cause, footprints[_i].cause);
}

TEST(the_times_of_two_cells_agree_with_their_verdict)
{
    g_autoptr(Results) results = synthetic_results("a=0,1,2", METHOD_SOLO);
    // Against the baseline, in a few noisy rounds, the third cell looks the faster of the two.
    for (int round = 1; round <= 60; round++) {
        const Trial trial = {.kind = TRIAL_SOLO, .shift = AS_BUILT, .round = round, .heat = round};
        if (round <= 5)
            synthetic_trial(results, 0, trial, 1 + 0.02 * round);
        synthetic_trial(results, 1, trial, 2);
        synthetic_trial(results, 2, trial, round <= 5 ? 1.96 : 2.04 + 0.0001 * (round % 7));
    }
    g_autoptr(Assessment) assessment = assessment_new(results, 0);
    const Judgement *judged = &assessment_find(assessment, 1, 2)->judgement;
    ck_assert_int_eq(judged->verdict, VERDICT_SLOWER);
    ck_assert_double_eq_tol(assessment->relative[2] / assessment->relative[1], judged->ratio,
                            0.0005);
}

static void add_shifted_rounds(Results *results, guint cell, const double *ratios, double noise)
{
    results->run.check_layout = TRUE;
    for (int heat = 40; heat < 64; heat++) {
        const Trial trial = {.kind = TRIAL_SOLO,
                             .shift = heat % SHIFT_COUNT,
                             .round = heat / SHIFT_COUNT,
                             .heat = heat};
        synthetic_trial(results, 0, trial, 1);
        synthetic_trial(results, cell, trial, ratios[trial.shift] + noise * (trial.round % 3 - 1));
    }
}

// Each is 10% slower as built.
static const struct {
    double ratios[SHIFT_COUNT], noise;
    LayoutState state;
    gboolean at_every_shift, regression;
} layouts[] = {
    {{1.1, 1.1, 1.09, 1.11}, 0.001, LAYOUT_SURVIVES, TRUE, TRUE},
    {{1.1, 1, 0.995, 1.02}, 0.001, LAYOUT_SURVIVES, FALSE, TRUE},
    {{1.1, 1, 0.91, 1}, 0.001, LAYOUT_EXPLAINS, FALSE, FALSE},
    {{1.1, 0.9, 0.9, 0.9}, 0.01, LAYOUT_EXPLAINS, FALSE, FALSE},
    {{1.1, 1.05, 1.05, 1.05}, 0.1, LAYOUT_UNDECIDED, TRUE, TRUE},
    // The average is shown to be under 10%, but not under the threshold.
    {{1.1, 1.03, 0.96, 1.03}, 0.03, LAYOUT_UNDECIDED, FALSE, TRUE},
    {{1.1, 1, 0.91, 1}, 0.03, LAYOUT_UNDECIDED, FALSE, FALSE},
};

TEST_EACH(the_average_over_the_shifts_decides_on_luck, layouts)
{
    g_autoptr(Results) results = synthetic_results("a=0,1", METHOD_SOLO);
    synthetic_rounds(results, TRIAL_SOLO, 6, second_slower);
    add_shifted_rounds(results, 1, layouts[_i].ratios, layouts[_i].noise * 2.5);
    g_autoptr(Assessment) assessment = assessment_new(results, 0);
    const Layout *layout = &assessment_comparison(assessment, 0)->layout;
    ck_assert_int_eq(layout->state, layouts[_i].state);
    ck_assert_int_eq(layout->at_every_shift, layouts[_i].at_every_shift);
    ck_assert_int_eq(gate_find(assessment, GATE_REGRESSION) != NULL, layouts[_i].regression);
    ck_assert_int_eq(gate_find(assessment, GATE_SLOWER) != NULL, layouts[_i].regression);
    ck_assert_int_eq(gate_find(assessment, GATE_INCONCLUSIVE) != NULL,
                     layouts[_i].state == LAYOUT_UNDECIDED);
}

// Each step is under the threshold, and all three together are not.
static double creeping(const char *id)
{
    return pow(1.005, (strstr(id, "a=1") != NULL) + (strstr(id, "b=1") != NULL) +
                          (strstr(id, "c=1") != NULL) * 0.9);
}

TEST(a_loss_against_the_baseline_alone_gets_the_layout_check)
{
    g_autoptr(Results) results = synthetic_results("a=0,1 b=0,1 c=0,1", METHOD_SOLO);
    results->run.check_layout = TRUE;
    results->run.threshold_percent = 1.2;
    synthetic_rounds(results, TRIAL_SOLO, 9, creeping);
    g_autoptr(Assessment) assessment = assessment_new(results, 0);
    ck_assert_ptr_null(gate_find(assessment, GATE_REGRESSION));
    ck_assert_uint_eq(gate_find(assessment, GATE_SLOWER)->pair.cell, 7);
    ck_assert_int_eq(gate_find(assessment, GATE_SLOWER)->layout.state, LAYOUT_UNCHECKED);

    add_shifted_rounds(results, 7, (double[]){1.015, 1, 0.985, 1}, 0.0005);
    g_autoptr(Assessment) shifted = assessment_new(results, 0);
    ck_assert_ptr_null(gate_find(shifted, GATE_SLOWER));
}

static const struct {
    double paused_seconds, ratio;
    SoloCause cause;
    Verdict verdict;
} pauses[] = {
    {0.98, 1.015, SOLO_NOT, VERDICT_SLOWER},
    {0.2, 1.015, SOLO_FIXED_TIME, VERDICT_INCONCLUSIVE},
    {0.2, 2, SOLO_FIXED_TIME, VERDICT_SLOWER},
};

TEST_EACH(less_work_when_paused_shows_a_fixed_time, pauses)
{
    g_autoptr(Results) results = synthetic_results("a=0,1", METHOD_AUTO);
    results->run.rounds = 6;
    for (int heat = 1; heat <= 15; heat++) {
        const TrialKind kind = heat > 12 ? TRIAL_PAUSED : heat % 2 ? TRIAL_SOLO : TRIAL_LOCKSTEP;
        const Trial trial = {.kind = kind, .shift = AS_BUILT, .round = heat, .heat = heat};
        synthetic_trial(results, 0, trial, kind == TRIAL_PAUSED ? pauses[_i].paused_seconds : 1);
        if (kind != TRIAL_PAUSED)
            synthetic_trial(results, 1, trial, pauses[_i].ratio + 0.01 * (heat % 3 - 1));
    }
    g_autoptr(Assessment) assessment = assessment_new(results, 0);
    ck_assert_int_eq(assessment->solo.cause, pauses[_i].cause);
    ck_assert_int_eq(assessment_comparison(assessment, 0)->judgement.verdict, pauses[_i].verdict);
}

TEST(a_ratio_above_one_is_worse_whichever_way_the_metric_runs)
{
    g_autoptr(Results) results = synthetic_results("a=0,1", METHOD_SOLO);
    synthetic_rounds(results, TRIAL_SOLO, 6, second_slower);
    WorkloadResults *workload = results->workloads->pdata[0];
    for (guint i = 0; i < 2 * 6; i++) {
        Trial *trial = &g_array_index(workload->cells[i % 2].trials, Trial, i / 2);
        trial->metric_count = (double)trial->wall_ns;
    }
    workload->printed =
        (PrintedMetric){.source = SOURCE_PATTERN, .name = "rate", .higher_is_better = TRUE};
    g_autoptr(Assessment) assessment = assessment_new(results, 0);
    const Judgement *judged = &assessment_comparison(assessment, 0)->judgement;
    ck_assert_double_eq_tol(judged->ratio, 1 / 1.1, 0.002);
    ck_assert_int_eq(judged->verdict, VERDICT_FASTER);
    ck_assert_int_eq(assessment->fastest, 1);
}

static const struct {
    Method method;
    gboolean crowded;
    SoloCause cause;
} absences[] = {
    {METHOD_AUTO, TRUE, SOLO_CROWDED},
    {METHOD_LOCKSTEP, TRUE, SOLO_NOT},
    {METHOD_LOCKSTEP, FALSE, SOLO_WAITS},
};

TEST_EACH(asking_for_lockstep_overrides_only_a_wait_that_may_be_a_busy_core, absences)
{
    g_autoptr(Results) results = synthetic_results("a=0,1", absences[_i].method);
    const Trial trial = {TRIAL_SOLO, AS_BUILT, .waiting_ns = 400000000,
                         .crowded = absences[_i].crowded};
    synthetic_trial(results, 0, trial, 1);
    synthetic_trial(results, 1, trial, 1);
    g_autoptr(Assessment) assessment = assessment_new(results, 0);
    ck_assert_int_eq(assessment->solo.cause, absences[_i].cause);
}

TEST(a_long_sleep_in_one_solo_run_of_five_is_not_forgotten)
{
    g_autoptr(Results) results = synthetic_results("a=0,1", METHOD_AUTO);
    synthetic_rounds(results, TRIAL_SOLO, 4, equal);
    synthetic_trial(results, 1, (Trial){TRIAL_SOLO, AS_BUILT, 5, 5, .waiting_ns = 3000000000}, 4);
    g_autoptr(Assessment) assessment = assessment_new(results, 0);
    ck_assert_int_eq(assessment->solo.cause, SOLO_WAITS);
}

TEST(a_few_milliseconds_of_waiting_in_one_run_are_the_machines)
{
    g_autoptr(Results) results = synthetic_results("a=0,1", METHOD_AUTO);
    for (int round = 1; round <= 5; round++) {
        const Trial trial = {TRIAL_SOLO, AS_BUILT, round, round,
                             .waiting_ns = round == 1 ? 5000000 : 0};
        synthetic_trial(results, 0, trial, 0.012);
    }
    g_autoptr(Assessment) assessment = assessment_new(results, 0);
    ck_assert_int_eq(assessment->solo.cause, SOLO_NOT);
}
