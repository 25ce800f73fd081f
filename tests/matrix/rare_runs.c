// Simulations of cells whose runs have two speeds, and of a gate that insists on a verdict.
#include "matrix/stats/gate.h"
#include "tests/support/simulator.h"
#include "tests/test.h"

#include <stdio.h>

#define CHEAP_SECONDS 0.07
#define NEVER                                                                                      \
    {                                                                                              \
        0, 1, FALSE                                                                                \
    }
enum { EXPERIMENTS = 50, MOST_ROUNDS = 250 }; // about what the default budget allows

typedef struct {
    const char *name;
    RareRun base, cell;
    double usual; // the ratio of their usual runs
    Noise noise;
    Method method;
    gboolean prints;
    int least_right; // in percent; the rest may be inconclusive
} Shape;

static const Shape shapes[] = {
    {"1 in 5 at 4x", NEVER, {0.2, 4, FALSE}, 1, QUIET, METHOD_AUTO, FALSE, 95},
    {"1 in 10 at 3x", NEVER, {0.1, 3, FALSE}, 1, QUIET, METHOD_AUTO, FALSE, 95},
    {"1 in 3 at 1.5x", NEVER, {0.33, 1.5, FALSE}, 1, QUIET, METHOD_AUTO, FALSE, 95},
    {"1 in 2 at 2x", NEVER, {0.5, 2, FALSE}, 1, QUIET, METHOD_AUTO, FALSE, 95},
    {"1 in 4 at 1.15x", NEVER, {0.25, 1.15, FALSE}, 1, QUIET, METHOD_AUTO, FALSE, 95},
    {"of the base", {0.1, 3, FALSE}, NEVER, 1, QUIET, METHOD_AUTO, FALSE, 95},
    {"rare fast runs", NEVER, {0.15, 0.25, FALSE}, 1, QUIET, METHOD_AUTO, FALSE, 95},
    {"usually faster", NEVER, {0.1, 4, FALSE}, 0.9, QUIET, METHOD_AUTO, FALSE, 25},
    {"a rare sleep", NEVER, {0.2, 4, TRUE}, 1, QUIET, METHOD_AUTO, FALSE, 90},
    {"solo", NEVER, {0.1, 3, FALSE}, 1, QUIET, METHOD_SOLO, FALSE, 95},
    {"solo, on a shared core", NEVER, {0.2, 4, FALSE}, 1, SHARED, METHOD_SOLO, FALSE, 95},
    {"printed", NEVER, {0.1, 3, FALSE}, 1, QUIET, METHOD_AUTO, TRUE, 95},
    {"both alike", {0.2, 4, FALSE}, {0.2, 4, FALSE}, 1, QUIET, METHOD_AUTO, FALSE, 0},
    {"both, unlike", {0.1, 4, FALSE}, {0.3, 4, FALSE}, 1, QUIET, METHOD_AUTO, FALSE, 90},
    {"none", NEVER, NEVER, 1, QUIET, METHOD_AUTO, FALSE, 99},
    {"none, on a shared core", NEVER, NEVER, 1, SHARED, METHOD_AUTO, FALSE, 95},
    {"none, printed on a shared core", NEVER, NEVER, 1, SHARED, METHOD_AUTO, TRUE, 85},
    {"none, in slow spells", NEVER, NEVER, 1, SPELLS, METHOD_AUTO, FALSE, 95},
    {"none, solo in slow spells", NEVER, NEVER, 1, SPELLS, METHOD_SOLO, FALSE, 60},
};

static double mean_of(RareRun rare)
{
    return 1 + rare.chance * (rare.factor - 1);
}

TEST_EACH(a_cells_own_slow_runs_count_and_the_machines_do_not, shapes)
{
    const Shape *shape = &shapes[_i];
    const double truth = shape->usual * mean_of(shape->cell) / mean_of(shape->base);
    const Verdict right =
        judgement_verdict(&(Judgement){.ratio = truth, .low = truth, .high = truth}, 0.01);
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i + 100);
    int verdicts[VERDICT_FASTER + 1] = {0}, missed = 0;
    g_autoptr(GArray) ratios = values_new();
    for (int i = 0; i < EXPERIMENTS; i++) {
        World world = {random,
                       shape->noise,
                       .truth = {0, log(shape->usual)},
                       .rare = {shape->base, shape->cell},
                       .seconds = CHEAP_SECONDS,
                       .prints = shape->prints};
        g_autoptr(Results) results = synthetic_results("a=0,1", shape->method);
        results->run.check_layout = TRUE;
        g_autoptr(Assessment) assessment = simulate(&world, results, MOST_ROUNDS);
        const Comparison *comparison = assessment_comparison(assessment, 0);
        const Judgement *judged = &comparison->judgement;
        verdicts[comparison->layout.state == LAYOUT_EXPLAINS ? VERDICT_SAME : judged->verdict]++;
        missed += !(judged->low <= truth && truth <= judged->high);
        g_array_append_val(ratios, judged->ratio);
    }
    const int wrong = EXPERIMENTS - verdicts[right] - verdicts[VERDICT_INCONCLUSIVE];
    printf("simulation: %s: %d right, %d wrong, %d intervals missed; %.3f for a true %.3f\n",
           shape->name, verdicts[right], wrong, missed, values_median(ratios), truth);
    ck_assert_int_ge(100 * verdicts[right] / EXPERIMENTS, shape->least_right);
    ck_assert_int_le(wrong, 2);
    ck_assert_int_le(missed, 4);
    ck_assert_double_eq_tol(values_median(ratios), truth, 0.05 * truth);
}

// The counts of rounds that `make bench` has as targets.
static const struct {
    double seconds, ratio;
    Verdict verdict;
    double least_rounds, most_rounds; // of the median
} costs[] = {
    {CHEAP_SECONDS, 1.02, VERDICT_SLOWER, 10, 10},
    {1, 1.07, VERDICT_SLOWER, 5, 6},
    {1, 1.3, VERDICT_SLOWER, 5, 5},
    {CHEAP_SECONDS, 1, VERDICT_SAME, 44, 44},
    {CHEAP_SECONDS, 0.9, VERDICT_FASTER, 44, 44},
    {5, 0.9, VERDICT_FASTER, 5, 5},
};

TEST_EACH(only_cheap_runs_take_more_rounds_and_most_for_good_news, costs)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    g_autoptr(GArray) rounds = values_new();
    for (int i = 0; i < 21; i++) {
        World world = {random, QUIET, .truth = {0, log(costs[_i].ratio)},
                       .seconds = costs[_i].seconds};
        g_autoptr(Results) results = synthetic_results("a=0,1", METHOD_AUTO);
        g_autoptr(Assessment) assessment = simulate(&world, results, MOST_ROUNDS);
        const Judgement *judged = &assessment_comparison(assessment, 0)->judgement;
        ck_assert_int_eq(judged->verdict, costs[_i].verdict);
        g_array_append_vals(rounds, &(double){judged->estimate.count}, 1);
    }
    ck_assert_double_ge(values_median(rounds), costs[_i].least_rounds);
    ck_assert_double_le(values_median(rounds), costs[_i].most_rounds);
}

TEST(a_cell_that_is_fastest_only_in_its_usual_runs_is_not_recommended)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(9);
    int fooled = 0;
    for (int i = 0; i < 20; i++) {
        World world = {random, QUIET, .truth = {0, log(0.9), log(0.8), log(0.9)},
                       .rare[2] = {0.1, 3.5, FALSE}, .seconds = CHEAP_SECONDS};
        g_autoptr(Results) results = synthetic_results("a=0,1,2,3", METHOD_AUTO);
        assessment_free(simulate(&world, results, 100));
        g_autoptr(Recommendation) recommendation = simulate_fresh(&world, results);
        ck_assert_uint_ne(recommendation->cell, 0);
        fooled += recommendation->cell == 2;
    }
    ck_assert_int_le(fooled, 1);
}

// With a threshold of 2%. In each, cell 1 is under 2% slower on average over the shifts.
static const struct {
    double ratio, shifted[SHIFT_COUNT];
    gboolean check_layout;
} harmless[] = {
    {1.015, {0}, FALSE},
    {1.015, {0}, TRUE},
    {1.0199, {0, -0.03, -0.02, -0.03}, TRUE},
    {0.9801, {0}, TRUE},
};

TEST_EACH(a_gate_that_insists_on_a_verdict_passes_a_harmless_change, harmless)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(10);
    int failed = 0;
    for (int i = 0; i < 30; i++) {
        World world = {random, NORMAL, .truth = {0, log(harmless[_i].ratio)},
                       .terms.insists = TRUE};
        memcpy(world.shifted, harmless[_i].shifted, sizeof world.shifted);
        g_autoptr(Results) results = synthetic_results("a=0,1", METHOD_LOCKSTEP);
        results->run.threshold_percent = 2;
        results->run.check_layout = harmless[_i].check_layout;
        g_autoptr(Assessment) assessment = simulate(&world, results, 600);
        failed += gate_find(assessment, GATE_INCONCLUSIVE) != NULL;
    }
    printf("simulation: the gate was left open in %d of 30 at %.4f\n", failed, harmless[_i].ratio);
    ck_assert_int_le(failed, 3);
}
