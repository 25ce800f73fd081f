// Seeded simulations of whole experiments, through the real stopping rule and judge.
#include "matrix/stats/interest.h"
#include "tests/support/simulator.h"
#include "tests/test.h"

#include <stdio.h>

#define TWO "a=0,1"
#define THIRTY_TWO "a=0,1 b=0,1 c=0,1 d=0,1 e=0,1"

typedef struct {
    const char *axes;
    Noise noise;
    Method method;
    int experiments, most_rounds;
} Scenario;

static gboolean is_false(Verdict verdict, double ratio)
{
    return (verdict == VERDICT_SLOWER && ratio <= 1) || (verdict == VERDICT_FASTER && ratio >= 1) ||
           (verdict == VERDICT_SAME && fabs(ratio - 1) > 0.01);
}

static const Scenario scenarios[] = {
    {TWO, NORMAL, METHOD_AUTO, 1000, 150},
    {TWO, HEAVY_TAILED, METHOD_AUTO, 1000, 100},
    {TWO, DRIFTING, METHOD_SOLO, 1000, 100},
    {TWO, SKEWED, METHOD_AUTO, 400, 100},
    {TWO, TWO_MODES, METHOD_AUTO, 400, 100},
    {THIRTY_TWO, NORMAL, METHOD_AUTO, 200, 40},
    {THIRTY_TWO, HEAVY_TAILED, METHOD_AUTO, 200, 40},
    {THIRTY_TWO, DRIFTING, METHOD_SOLO, 200, 40},
};

TEST_EACH(verdicts_and_intervals_hold_together_at_stopping, scenarios)
{
    // The hardest truths: no difference, and one just past the threshold.
    static const double differences[] = {0, 0, 0, 0.0101, -0.0102, 0.03};
    const Scenario *scenario = &scenarios[_i];
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i + 1);
    int with_false = 0, with_miss = 0, settled = 0;
    for (int i = 0; i < scenario->experiments; i++) {
        World world = {random, .noise = scenario->noise};
        for (int cell = 1; cell < 32 && i % 3; cell++)
            world.truth[cell] = differences[g_rand_int_range(random, 0, G_N_ELEMENTS(differences))];
        g_autoptr(Results) results = synthetic_results(scenario->axes, scenario->method);
        g_autoptr(Assessment) assessment = simulate(&world, results, scenario->most_rounds);
        gboolean any_false = FALSE, any_miss = FALSE;
        for (guint j = 0; j < assessment->comparisons->len; j++) {
            const Comparison *comparison = assessment_comparison(assessment, j);
            const double ratio =
                exp(world.truth[comparison->pair.cell] - world.truth[comparison->pair.base]);
            any_false |= is_false(comparison->judgement.verdict, ratio);
            any_miss |=
                !(comparison->judgement.low <= ratio && ratio <= comparison->judgement.high);
            settled += comparison->judgement.verdict != VERDICT_INCONCLUSIVE;
        }
        with_false += any_false;
        with_miss += any_miss;
    }
    printf(
        "simulation %d: of %d experiments, %d had a false verdict and %d an interval that missed\n",
        _i, scenario->experiments, with_false, with_miss);
    ck_assert_int_le(with_false * 20L, scenario->experiments);
    ck_assert_int_le(with_miss * 20L, scenario->experiments);
    // A judge that never decides would pass the rest.
    ck_assert_int_gt(settled, scenario->experiments / 4);
}

static const char *const sizes[] = {TWO, THIRTY_TWO};

TEST_EACH(thirty_percent_settles_within_five_rounds, sizes)
{
    enum { EXPERIMENTS = 400 };
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    int quick = 0;
    for (int i = 0; i < EXPERIMENTS; i++) {
        World world = {random, .noise = NORMAL};
        for (int cell = 1; cell < 32; cell += 2)
            world.truth[cell] = log(1.3);
        g_autoptr(Results) results = synthetic_results(sizes[_i], METHOD_SOLO);
        g_autoptr(Assessment) assessment = simulate(&world, results, 5);
        gboolean all = TRUE;
        for (guint j = 0; j < assessment->comparisons->len; j++) {
            const Comparison *comparison = assessment_comparison(assessment, j);
            if (world.truth[comparison->pair.cell] > world.truth[comparison->pair.base])
                all &= comparison->judgement.verdict == VERDICT_SLOWER;
        }
        quick += all;
    }
    printf("simulation: 30%% settled within 5 rounds in %d of %d\n", quick, EXPERIMENTS);
    ck_assert_int_ge(quick * 20L, EXPERIMENTS * 19L);
}

TEST(further_rounds_go_only_to_the_cells_in_doubt)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    World world = {random, NORMAL, .truth = {0, 0.01, log(2)}};
    g_autoptr(Results) results = synthetic_results("a=0,1,2", METHOD_SOLO);
    g_autoptr(Assessment) assessment = simulate(&world, results, 30);
    ck_assert_uint_eq(assessment->workload->cells[2].trials->len, 5);
    ck_assert_uint_gt(assessment->workload->cells[1].trials->len, 10);
}

TEST(a_large_matrix_races_in_small_heats_that_cover_every_pair)
{
    g_autoptr(Results) results = synthetic_results(THIRTY_TWO " f=0,1", METHOD_LOCKSTEP);
    g_autoptr(Assessment) assessment = assessment_new(results, 0);
    g_autoptr(Round) round = schedule_round(assessment, PHASE_VERDICTS, &(Terms){.heat_size = 6});
    for (guint i = 0; i < round->heats->len; i++) {
        const GArray *cells = round->heats->pdata[i];
        const Trial trial = {TRIAL_LOCKSTEP, AS_BUILT, .round = 1, .heat = (int)i + 1};
        ck_assert_uint_le(cells->len, 6);
        for (guint j = 0; j < cells->len; j++)
            synthetic_trial(results, g_array_index(cells, guint, j), trial, 1);
    }
    assessment_free(assessment);
    assessment = assessment_new(results, 0);
    for (guint i = 0; i < assessment->comparisons->len; i++)
        ck_assert_uint_eq(assessment_comparison(assessment, i)->judgement.estimate.count, 1);
}

static const guint family_sizes[] = {1, 5, 31, 960, 100000};

// Not a simulation: Student's shares are added up, and the chance that the signs ever stray is
// worked out exactly.
TEST_EACH(the_risk_over_all_looks_is_at_most_five_percent, family_sizes)
{
    enum { LOOKS = 2000 };
    g_autoptr(Judge) judge = judge_new(1, family_sizes[_i], LOOKS_EVERY_ROUND);
    g_autoptr(Judge) of_shifts = judge_new(1, family_sizes[_i], LOOKS_AT_SHIFTS);
    double risk = 0, risk_of_shifts = 0;
    g_autofree double *above = g_new0(double, LOOKS + 1); // the chance of so many, with no miss yet
    above[0] = above[1] = 0.5;
    for (int rounds = 2; rounds <= LOOKS; rounds++) {
        for (int k = rounds; k >= 0; k--)
            above[k] = (above[k] + (k ? above[k - 1] : 0)) / 2;
        const Look look = judge_look(judge, (guint)rounds);
        risk += look.alpha;
        risk_of_shifts += judge_look(of_shifts, (guint)rounds).alpha;
        for (int k = 0; look.alpha == 0 && k <= look.cut; k++) {
            risk += above[k] + above[rounds - k];
            above[k] = above[rounds - k] = 0;
        }
    }
    ck_assert_double_le(risk * family_sizes[_i], 0.05);
    ck_assert_double_gt(risk * family_sizes[_i], 0.025);
    ck_assert_double_le(risk_of_shifts * family_sizes[_i], 0.05);
    ck_assert_double_eq(judge_look(judge, 40).alpha, 0);
}

// Here the ratio itself has the noise, with a median of 0, which is harsher than two like runs.
// Four readings fall in the same one of two modes once in 8 times, which no early verdict can allow
// for; docs/method.md says so.
static const struct {
    Noise noise;
    double median;
    int most_early_percent;
} shapes[] = {{NORMAL, 0, 3}, {SKEWED, 0.01, 3}, {TWO_MODES, 0, 15}};

TEST_EACH(intervals_hold_for_a_thousand_rounds, shapes)
{
    enum { EXPERIMENTS = 400, ROUNDS = 1000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(11);
    g_autoptr(Judge) judge = judge_new(1, 1, LOOKS_EVERY_ROUND);
    int missed[2] = {0, 0}; // by Student's looks, and by the signs
    for (int i = 0; i < EXPERIMENTS; i++) {
        World world = {random, .noise = shapes[_i].noise};
        g_autoptr(GArray) ratios = values_new();
        gboolean misses[2] = {FALSE, FALSE};
        for (guint rounds = 1, next_look = 2; rounds <= ROUNDS; rounds++) {
            g_array_append_vals(ratios, &(double){world_noise(&world, TRUE) - shapes[_i].median},
                                1);
            if (rounds < next_look)
                continue;
            next_look = MIN(rounds + 1 + rounds / 16, ROUNDS);
            const Judgement judged = judge_readings(judge, ratios, 0);
            misses[judge_look(judge, rounds).alpha == 0] |= judged.low > 1 || judged.high < 1;
        }
        missed[0] += misses[0];
        missed[1] += misses[1];
    }
    printf("simulation: of %d, %d missed early and %d late\n", EXPERIMENTS, missed[0], missed[1]);
    ck_assert_int_le(missed[0] * 100L, (long)shapes[_i].most_early_percent * EXPERIMENTS);
    ck_assert_int_le(missed[1] * 100L, 2L * EXPERIMENTS);
}

TEST(a_suite_shares_the_risk)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    World world = {random, NORMAL, .truth = {0, 0.3}};
    g_autoptr(Results) results = synthetic_results(TWO, METHOD_SOLO);
    assessment_free(simulate(&world, results, 5));
    double highs[3];
    for (int i = 0; i < 3; i++) {
        results->run.suite_size = (int[]){0, 1, 10}[i];
        g_autoptr(Assessment) assessment = assessment_new(results, 0);
        highs[i] = assessment_comparison(assessment, 0)->judgement.high;
    }
    ck_assert_double_eq(highs[0], highs[1]);
    ck_assert_double_gt(highs[2], highs[1]);
}

enum { MOST_WORKLOADS = 40, LOSSES = 5 };

// Each has five losses of 5% to 10%, and two gains of 20%. `hard` are just past the threshold.
static const struct {
    guint workloads, hard;
    Noise noise;
    int suites, least_found_percent;
    double most_seconds; // of rounds, on average
} suites[] = {{MOST_WORKLOADS, 0, QUIET, 20, 100, 100},
              {MOST_WORKLOADS, 0, HEAVY_TAILED, 20, 95, 400},
              {14, 4, NORMAL, 40, 100, 150}};

static double truth_in_suite(guint place, guint hard)
{
    if (place < LOSSES)
        return log(1.05 + 0.0125 * place);
    if (place < LOSSES + 2)
        return log(0.8);
    if (place < LOSSES + 2 + hard)
        return place % 2 ? 0.0101 : -0.0102;
    return 0;
}

// SUITES=300 in the environment gives closer figures.
TEST_EACH(a_suite_that_shares_its_time_keeps_the_risk_and_finds_the_losses, suites)
{
    const char *asked = g_getenv("SUITES");
    const int count = asked ? (int)strtol(asked, NULL, 10) : suites[_i].suites;
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i + 21);
    int with_false = 0, with_miss = 0, losses = 0, gains = 0;
    double seconds = 0;
    for (int suite = 0; suite < count; suite++) {
        g_autoptr(Results) results = synthetic_results(TWO, METHOD_AUTO);
        results->run.check_layout = TRUE;
        g_autofree World *worlds = g_new0(World, suites[_i].workloads);
        for (guint i = 0; i < suites[_i].workloads; i++) {
            worlds[i] = (World){random, suites[_i].noise, .seconds = 0.2,
                                .truth = {0, truth_in_suite(i, suites[_i].hard)}};
            if (i)
                synthetic_add_workload(results);
        }
        simulate_suite(worlds, results);
        gboolean any_false = FALSE, any_miss = FALSE;
        for (guint i = 0; i < suites[_i].workloads; i++) {
            g_autoptr(Assessment) assessment = assessment_new(results, i);
            const Comparison *comparison = assessment_comparison(assessment, 0);
            const Judgement *judged = &comparison->judgement;
            const double ratio = exp(worlds[i].truth[1]);
            any_false |= is_false(judged->verdict, ratio);
            any_miss |= !(judged->low <= ratio && ratio <= judged->high);
            losses += ratio > 1.04 && comparison_is_regression(comparison) &&
                      comparison->layout.state == LAYOUT_SURVIVES;
            gains += ratio < 0.9 && judged->verdict == VERDICT_FASTER;
            ck_assert(judged->verdict != VERDICT_FASTER ||
                      comparison->layout.state < LAYOUT_UNDECIDED);
            seconds += assessment->workload->record.spent_seconds / count;
        }
        with_false += any_false;
        with_miss += any_miss;
    }
    printf("simulation: of %d suites of %u, %d had a false verdict and %d an interval that missed; "
           "%d of %d losses and %d of %d gains were found, in %.0f s a suite\n",
           count, suites[_i].workloads, with_false, with_miss, losses, LOSSES * count, gains,
           2 * count, seconds);
    ck_assert_int_le(with_false * 20L, count);
    ck_assert_int_le(with_miss * 20L, count);
    ck_assert_int_ge(losses * 100L, (long)suites[_i].least_found_percent * LOSSES * count);
    ck_assert_int_ge(gains * 100L, suites[_i].least_found_percent * 2L * count);
    ck_assert_double_lt(seconds, suites[_i].most_seconds);
}

TEST(a_pair_on_the_threshold_is_let_go)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autoptr(GArray) rounds = values_new();
    for (int i = 0; i < 21; i++) {
        World world = {random, NORMAL, .truth = {0, 0.009}};
        g_autoptr(Results) results = synthetic_results(TWO, METHOD_SOLO);
        g_autoptr(Assessment) assessment = simulate(&world, results, 300);
        g_array_append_vals(rounds, &(double){assessment->workload->cells[1].trials->len}, 1);
    }
    ck_assert_double_lt(values_median(rounds), 50);
}

TEST(one_slow_cell_of_many_is_found_before_the_rest_have_had_their_rounds)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    World world = {random, HEAVY_TAILED, .truth = {[77] = log(1.1)}};
    g_autoptr(Results) results = synthetic_results(THIRTY_TWO " f=0,1 g=0,1", METHOD_LOCKSTEP);
    g_autoptr(Assessment) assessment = simulate(&world, results, 45);
    const Comparison *worst = interest_headline(assessment);
    ck_assert(worst && worst->pair.cell == 77 && worst->judgement.verdict == VERDICT_SLOWER);
    guint runs = 0;
    for (guint cell = 0; cell < 128; cell++)
        runs += assessment->workload->cells[cell].trials->len;
    ck_assert_uint_lt(runs, 20UL * 128);
}
