// Simulations of what searches ask of a race. The loss is 10%, and a run has 1% of noise.
#include "matrix/search/answer.h"
#include "tests/support/simulator.h"
#include "tests/test.h"

#include <stdio.h>

#define LOSS 1.1
enum { EXPERIMENTS = 200, FIRST = END_COUNT, SECOND };

// `shares` says how much of the loss each candidate has. Free the results after the assessment.
static Assessment *ask(GRand *random, Noise noise, const double shares[2], Questions questions,
                       Results **results)
{
    questions.known_loss = (Judgement){{.count = 10, .error = 0.0045}, .ratio = LOSS};
    World world = {random, noise,
                   .truth = {0, log(LOSS), shares[0] * log(LOSS), shares[1] * log(LOSS)},
                   .seconds = 0.1, .terms = {.is_step = TRUE, .questions = &questions}};
    *results = synthetic_results("a=0,1,2,3", METHOD_LOCKSTEP);
    return simulate(&world, *results, 1000);
}

static guint rounds_of(const Assessment *assessment, guint cell)
{
    return assessment_judge(assessment, END_BASE, cell).estimate.count;
}

static void report(const char *what, int count, guint rounds)
{
    printf("simulation: %s in %d of %d, after %.1f rounds\n", what, count, EXPERIMENTS,
           (double)rounds / EXPERIMENTS);
}

static const struct {
    Noise noise;
    int most_missed, most_false;
} nominations[] = {{NORMAL, 4, 0}, {HEAVY_TAILED, 40, 10}};

TEST_EACH(a_cure_is_nominated_and_the_rest_dropped_in_a_round_or_two, nominations)
{
    const Question each[] = {{END_BASE, FIRST, 1 - SHARE_OF_A_CURE},
                             {END_BASE, SECOND, 1 - SHARE_OF_A_CURE}};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int nominated[2] = {0, 0};
    guint rounds = 0;
    for (int i = 0; i < EXPERIMENTS; i++) {
        g_autoptr(Results) results = NULL;
        g_autoptr(Assessment) assessment =
            ask(random, nominations[_i].noise, (double[]){0, 1},
                (Questions){STAKES_NOMINATE, each, .count = 2}, &results);
        const double loss = assessment_judge(assessment, END_BASE, END_CELL).ratio;
        for (guint j = 0; j < 2; j++)
            nominated[j] +=
                share_closed(loss, assessment_judge(assessment, END_BASE, FIRST + j).ratio) >=
                SHARE_OF_A_CURE;
        rounds += rounds_of(assessment, SECOND);
    }
    report("a cure was nominated", nominated[0], rounds);
    report("an idle flag was nominated", nominated[1], rounds);
    ck_assert_int_ge(nominated[0], EXPERIMENTS - nominations[_i].most_missed);
    ck_assert_int_le(nominated[1], nominations[_i].most_false);
    ck_assert_uint_le(rounds, 2UL * EXPERIMENTS);
}

static const struct {
    double share;
    Noise noise;
    guint most_rounds; // on average
} steps[] = {{0, NORMAL, 6},
             {1, NORMAL, 6},
             {0.45, NORMAL, 9},
             {0, HEAVY_TAILED, 14},
             {1, HEAVY_TAILED, 14}};

TEST_EACH(a_step_of_a_bisection_goes_the_right_way, steps)
{
    const Question question = {END_BASE, FIRST, SHARE_OF_A_LOSS};
    const double share = steps[_i].share;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int answers[ANSWER_STOP] = {0};
    guint rounds = 0;
    for (int i = 0; i < EXPERIMENTS; i++) {
        g_autoptr(Results) results = NULL;
        g_autoptr(Assessment) assessment =
            ask(random, steps[_i].noise, (double[]){share, 0},
                (Questions){STAKES_STEER, &question, .count = 1}, &results);
        answers[answer_has_loss(judgement_interval(assessment_judge(assessment, END_BASE, FIRST)),
                                assessment_judge(assessment, END_BASE, END_CELL).ratio)]++;
        rounds += rounds_of(assessment, FIRST);
        ck_assert_uint_eq(rounds_of(assessment, SECOND), 0);
    }
    report("a step had the loss", answers[ANSWER_YES], rounds);
    // Near half of the loss either answer will do.
    if (share == 0 || share == 1)
        ck_assert_int_le(answers[share == 1 ? ANSWER_NO : ANSWER_YES], EXPERIMENTS / 100);
    ck_assert_int_le(answers[ANSWER_UNTESTABLE], EXPERIMENTS / 20);
    ck_assert_uint_le(rounds, (gulong)steps[_i].most_rounds * EXPERIMENTS);
}

// The shares of the slow cell with the flag, and of the base with it.
static const struct {
    double shares[2];
    Noise noise;
    int least_proven, most_proven;
} proofs[] = {
    {{0, 0}, NORMAL, 195, EXPERIMENTS},
    {{0, 0}, HEAVY_TAILED, 100, EXPERIMENTS},
    {{0.26, 0}, NORMAL, 0, EXPERIMENTS / 20}, // just short of a cure
    {{1, 0}, HEAVY_TAILED, 0, 0},             // does nothing
    {{0, -1}, HEAVY_TAILED, 0, 0},            // helps the base as much
};

TEST_EACH(only_a_cure_is_proven, proofs)
{
    const Question each[] = {{END_BASE, FIRST, 1 - SHARE_OF_A_CURE},
                             {SECOND, FIRST, SHARE_OF_A_LOSS}};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    int proven = 0;
    guint rounds = 0;
    for (int i = 0; i < EXPERIMENTS; i++) {
        g_autoptr(Results) results = NULL;
        g_autoptr(Assessment) assessment =
            ask(random, proofs[_i].noise, proofs[_i].shares,
                (Questions){STAKES_PROVE, each, .count = 2}, &results);
        const Gaps gaps = {assessment_judge(assessment, END_BASE, END_CELL),
                           assessment_judge(assessment, END_BASE, FIRST),
                           assessment_judge(assessment, SECOND, FIRST), TRUE};
        proven += ruling_of_gaps(&gaps) == RULING_PROVEN;
        rounds += gaps.loss.estimate.count;
    }
    report("a flag was proven", proven, rounds);
    ck_assert_int_ge(proven, proofs[_i].least_proven);
    ck_assert_int_le(proven, proofs[_i].most_proven);
}

TEST(a_race_ends_when_the_loss_is_gone)
{
    const Question question = {END_BASE, FIRST, SHARE_OF_A_LOSS};
    const Questions questions = {STAKES_PROVE, &question, .count = 1};
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    World world = {random, QUIET, .seconds = 0.1,
                   .terms = {.is_step = TRUE, .questions = &questions}};
    g_autoptr(Results) results = synthetic_results("a=0,1,2", METHOD_LOCKSTEP);
    g_autoptr(Assessment) assessment = simulate(&world, results, 1000);
    ck_assert_int_eq(assessment_judge(assessment, END_BASE, END_CELL).verdict, VERDICT_SAME);
    ck_assert_uint_lt(rounds_of(assessment, END_CELL), 20);
}

// What each shift adds to the slow cell and to the cured one, as shares of the loss.
static const struct {
    double cell[SHIFT_COUNT], cured[SHIFT_COUNT];
    Noise noise;
    int least_proven, most_proven;
    guint most_rounds; // on average
} rotations[] = {
    {{0}, {0}, QUIET, 198, EXPERIMENTS, 6}, // layout costs no rounds
    {{0}, {0}, HEAVY_TAILED, 100, EXPERIMENTS, 60},
    {{0, 2, -1, 1}, {0, -1, 1, 0}, QUIET, 195, EXPERIMENTS, 10}, // it matters, and cancels
    {{0}, {0, 1, 1, 1}, QUIET, 0, 0, 10},                        // lucky as built
    {{0}, {0, 0, 3, 0}, QUIET, 0, 0, 10},                        // lucky three times in four
};

TEST_EACH(a_proof_is_of_the_average_over_the_layouts, rotations)
{
    const Question each[] = {{END_BASE, FIRST, 1 - SHARE_OF_A_CURE},
                             {SECOND, FIRST, SHARE_OF_A_LOSS}};
    const Questions questions = {STAKES_PROVE, each, .count = 2};
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    int proven = 0;
    guint rounds = 0;
    for (int i = 0; i < EXPERIMENTS; i++) {
        World world = {random, rotations[_i].noise, .truth = {0, log(LOSS)}, .seconds = 0.1,
                       .terms = {.is_step = TRUE, .questions = &questions}};
        for (int shift = 0; shift < SHIFT_COUNT; shift++) {
            world.shifted[shift] = rotations[_i].cell[shift] * log(LOSS);
            world.lucky[shift] = rotations[_i].cured[shift] * log(LOSS);
        }
        g_autoptr(Results) results = synthetic_results("a=0,1,2,3", METHOD_LOCKSTEP);
        results->run.rotates_layout = TRUE;
        g_autoptr(Assessment) assessment = simulate(&world, results, 1000);
        const Gaps gaps = {assessment_judge(assessment, END_BASE, END_CELL),
                           assessment_judge(assessment, END_BASE, FIRST),
                           assessment_judge(assessment, SECOND, FIRST), TRUE};
        proven += ruling_of_gaps(&gaps) == RULING_PROVEN;
        rounds += gaps.loss.estimate.count;
    }
    report("a flag was proven over the layouts", proven, rounds);
    ck_assert_int_ge(proven, rotations[_i].least_proven);
    ck_assert_int_le(proven, rotations[_i].most_proven);
    ck_assert_uint_le(rounds, (gulong)rotations[_i].most_rounds * EXPERIMENTS);
}
