// Seeded simulations of whole experiments, through the real stopping rule and judge.
#include "matrix/stats/schedule.h"
#include "tests/support/synthetic.h"
#include "tests/test.h"

#include <stdio.h>

#define TWO "a=0,1"
#define THIRTY_TWO "a=0,1 b=0,1 c=0,1 d=0,1 e=0,1"

typedef enum { NORMAL, HEAVY_TAILED, DRIFTING } Noise;

typedef struct {
    const char *axes;
    Noise noise;
    Method method;
    int experiments, most_rounds;
} Scenario;

typedef struct {
    GRand *random;
    Noise noise;
    double drift;
    double truth[32]; // log times
} World;

// One run's noise has a scale of 1%; a solo run also meets the drift alone.
static double next_noise(World *world, gboolean starts_turn)
{
    double noise = 0.01 * random_normal(world->random);
    if (world->noise == HEAVY_TAILED) // Student's t with two degrees, and slow outliers
        noise = noise / sqrt(-log(1 - g_rand_double(world->random))) +
                (g_rand_double(world->random) < 0.05 ? 0.3 * g_rand_double(world->random) : 0);
    if (world->noise == DRIFTING && starts_turn)
        world->drift += 0.01 * random_normal(world->random) +
                        (g_rand_double(world->random) < 0.02 ? 0.2 - world->drift : 0);
    return noise + world->drift;
}

static void run_heat(World *world, Results *results, const GArray *cells, Trial trial)
{
    guint order[32] = {0};
    for (guint i = 0; i < cells->len; i++) {
        const int other = g_rand_int_range(world->random, 0, (int)i + 1);
        order[i] = order[other];
        order[other] = g_array_index(cells, guint, i);
    }
    for (guint i = 0; i < cells->len; i++)
        synthetic_trial(
            results, order[i], trial,
            exp(world->truth[order[i]] + next_noise(world, i == 0 || trial.kind == TRIAL_SOLO)));
}

static Assessment *simulate(World *world, Results *results, int most_rounds)
{
    Assessment *assessment = assessment_new(results, 0);
    for (int number = 1; number <= most_rounds; number++) {
        g_autoptr(Round) round = schedule_round(assessment, PHASE_VERDICTS, 32);
        if (!round)
            break;
        run_heat(world, results, round->heats->pdata[0],
                 (Trial){.kind = round->method == METHOD_SOLO ? TRIAL_SOLO : TRIAL_LOCKSTEP,
                         .shift = AS_BUILT,
                         .round = number,
                         .heat = number});
        assessment_update(assessment);
    }
    return assessment;
}

static gboolean is_false(Verdict verdict, double ratio)
{
    return (verdict == VERDICT_SLOWER && ratio <= 1) || (verdict == VERDICT_FASTER && ratio >= 1) ||
           (verdict == VERDICT_SAME && fabs(ratio - 1) > 0.01);
}

static const Scenario scenarios[] = {
    {TWO, NORMAL, METHOD_AUTO, 1000, 150},
    {TWO, HEAVY_TAILED, METHOD_AUTO, 1000, 100},
    {TWO, DRIFTING, METHOD_SOLO, 1000, 100},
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
        World world = {random, scenario->noise, 0, {0}};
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
        World world = {random, NORMAL, 0, {0}};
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
    World world = {random, NORMAL, 0, {0, 0.01, log(2)}};
    g_autoptr(Results) results = synthetic_results("a=0,1,2", METHOD_SOLO);
    g_autoptr(Assessment) assessment = simulate(&world, results, 30);
    ck_assert_uint_eq(assessment->workload->cells[2].trials->len, 5);
    ck_assert_uint_gt(assessment->workload->cells[1].trials->len, 10);
}

TEST(a_large_matrix_races_in_small_heats_that_cover_every_pair)
{
    g_autoptr(Results) results = synthetic_results(THIRTY_TWO " f=0,1", METHOD_LOCKSTEP);
    g_autoptr(Assessment) assessment = assessment_new(results, 0);
    for (int number = 1, heat = 0; number <= 2; number++) {
        g_autoptr(Round) round = schedule_round(assessment, PHASE_VERDICTS, 6);
        for (guint i = 0; i < round->heats->len; i++) {
            const GArray *cells = round->heats->pdata[i];
            const Trial trial = {.kind = number == 1 ? TRIAL_SOLO : TRIAL_LOCKSTEP,
                                 .shift = AS_BUILT,
                                 .round = number,
                                 .heat = ++heat};
            ck_assert_uint_le(cells->len, number == 1 ? 64 : 6);
            for (guint j = 0; j < cells->len; j++)
                synthetic_trial(results, g_array_index(cells, guint, j), trial, 1);
        }
        assessment_update(assessment);
    }
    for (guint i = 0; i < assessment->comparisons->len; i++)
        ck_assert_uint_eq(assessment_comparison(assessment, i)->judgement.estimate.count, 1);
}
