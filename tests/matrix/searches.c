// The search algorithms against simulated programs, whose noisy rounds go through the real judge.
#include <math.h>

#include "matrix/search/breaks.h"
#include "matrix/search/edits.h"
#include "matrix/search/found.h"
#include "matrix/search/subset.h"
#include "matrix/text/option_values.h"
#include "tests/test.h"

enum { ITEMS = 200, TRIALS = 200 };
#define LOSS 1.10

typedef struct {
    GRand *random;
    guint first, second; // the same for a single culprit
    double first_cost, second_cost;
    gboolean broken[ITEMS];
    gboolean seen[ITEMS];
    guint tests, patience;
} World;

static World world_of(guint seed)
{
    World world = {.random = g_rand_new_with_seed(seed), .patience = G_MAXUINT};
    world.first = world.second = (guint)g_rand_int_range(world.random, 1, ITEMS);
    return world;
}

static void add_second(World *world)
{
    while (world->second == world->first)
        world->second = (guint)g_rand_int_range(world->random, 1, ITEMS);
}

// Rounds with 0.7% of noise, one in twenty of them ten times that, until there is a verdict.
static Judgement measure(World *world, double ratio, double limit)
{
    g_autoptr(Judge) judge = judge_new(100 * (limit - 1), 1, LOOKS_EVERY_ROUND);
    g_autoptr(GArray) rounds = values_new();
    Judgement judged = {0};
    world->tests++;
    while (rounds->len < 5 || (judged.verdict == VERDICT_INCONCLUSIVE && rounds->len < 30)) {
        const double normal = sqrt(-2 * log(1 - g_rand_double(world->random))) *
                              cos(2 * G_PI * g_rand_double(world->random));
        const double value =
            log(ratio) + normal * (g_rand_int_range(world->random, 0, 20) ? 0.007 : 0.07);
        g_array_append_val(rounds, value);
        if (rounds->len >= 5)
            judged = judge_readings(judge, rounds, 0);
    }
    return judged;
}

// A broken item fails to build unless the one after it is there too.
static Answer test_subset(void *data, const gboolean *chosen)
{
    World *world = data;
    if (world->tests >= world->patience)
        return ANSWER_STOP;
    for (guint i = 0; i + 1 < ITEMS; i++)
        if (world->broken[i] && chosen[i] && !chosen[i + 1])
            return ANSWER_UNTESTABLE;
    const Judgement judged =
        measure(world, chosen[world->first] && chosen[world->second] ? LOSS : 1, loss_limit(LOSS));
    return answer_has_loss(judgement_interval(judged), LOSS);
}

static gboolean is_exactly(const World *world, const gboolean *found)
{
    for (guint i = 0; i < ITEMS; i++)
        if (found[i] != (i == world->first || i == world->second))
            return FALSE;
    return TRUE;
}

static const struct {
    gboolean pair, untestable;
    guint most_tests;
} subsets[] = {{FALSE, FALSE, 12}, {TRUE, FALSE, 22}, {FALSE, TRUE, 20}};

TEST_EACH(one_culprit_or_a_pair_is_found_in_few_steps, subsets)
{
    guint right = 0;
    for (guint seed = 0; seed < TRIALS; seed++) {
        World world = world_of(seed);
        if (subsets[_i].pair)
            add_second(&world);
        for (guint i = 0; subsets[_i].untestable && i < ITEMS; i++)
            world.broken[i] = i != world.first && g_rand_int_range(world.random, 0, 5) == 0;
        g_autofree gboolean *found = subset_narrow(ITEMS, test_subset, &world);
        right += is_exactly(&world, found) && world.tests <= subsets[_i].most_tests;
        g_rand_free(world.random);
    }
    ck_assert_uint_ge(right, TRIALS * 95 / 100);
}

TEST(without_a_culprit_whatever_is_found_does_not_hold)
{
    for (guint seed = 0; seed < TRIALS; seed++) {
        World world = world_of(seed);
        world.first = ITEMS; // a place that is never chosen
        g_autofree gboolean *found = subset_narrow(ITEMS, test_subset, &world);
        const Judgement fresh = measure(&world, found[world.first] ? LOSS : 1, 1.01);
        ck_assert(!answer_loss_holds(fresh.verdict, fresh.ratio, LOSS));
        g_rand_free(world.random);
        seed += 19; // each of these walks the whole list
    }
}

TEST(a_search_that_is_stopped_names_nothing)
{
    World world = world_of(1);
    world.patience = 4;
    ck_assert_ptr_null(subset_narrow(ITEMS, test_subset, &world));
    g_rand_free(world.random);
}

static Answer works(void *data, guint point)
{
    World *world = data;
    world->seen[point] = TRUE;
    return world->broken[point] ? ANSWER_UNTESTABLE : ANSWER_YES;
}

static double time_at(const World *world, guint point)
{
    return (point >= world->first ? world->first_cost : 1) *
           (point >= world->second ? world->second_cost : 1);
}

static Answer differ(void *data, guint earlier, guint later)
{
    const Judgement judged = measure(data, time_at(data, later) / time_at(data, earlier), 1.01);
    return verdict_is_change(judged.verdict) ? ANSWER_YES : ANSWER_NO;
}

static const struct {
    double first_cost, second_cost;
    gboolean untestable;
    guint breaks, most_builds;
} histories[] = {{1, 1, FALSE, 0, 2},
                 {1.07, 1, FALSE, 1, 10},
                 {1.07, 1.04, FALSE, 2, 18},
                 {1.07, 1, TRUE, 1, 30}};

TEST_EACH(every_step_of_a_history_is_found, histories)
{
    guint right = 0;
    for (guint seed = 0; seed < TRIALS; seed++) {
        World world = world_of(seed);
        add_second(&world);
        world.first_cost = histories[_i].first_cost;
        world.second_cost = histories[_i].second_cost;
        for (guint i = 1; histories[_i].untestable && i < ITEMS - 1; i++)
            world.broken[i] = g_rand_int_range(world.random, 0, 4) == 0;
        g_autoptr(GArray) breaks = breaks_find(&(Timeline){works, differ, &world}, ITEMS, 2);
        guint builds = 0, true_breaks = 0;
        for (guint i = 0; i < ITEMS; i++)
            builds += (guint)world.seen[i];
        for (guint i = 0; i < breaks->len; i++) {
            const Break found = g_array_index(breaks, Break, i);
            true_breaks += time_at(&world, found.before) != time_at(&world, found.after);
            for (guint between = found.before + 1; between < found.after; between++)
                ck_assert(world.broken[between]);
        }
        right += breaks->len == histories[_i].breaks && true_breaks == breaks->len &&
                 builds <= histories[_i].most_builds;
        g_rand_free(world.random);
    }
    ck_assert_uint_ge(right, TRIALS * 95 / 100);
}

TEST(two_commands_differ_by_edits_that_can_be_made_one_by_one)
{
    const char *base = "ccache gcc-11 -O2 -DK=1 -fno-plt --param a=1 -g -pipe";
    const char *cell = "gcc-12 -O3 -DK=2 -fplt --param a=2 -g -mllvm -x '-DS=a b'";
    g_autoptr(Experiment) experiment =
        experiment_from_variants((const char *[]){base, cell, NULL}, (const char *[]){NULL}, NULL);
    g_autoptr(Recipe) before = recipe_new(experiment, experiment->workloads->pdata[0], 0);
    g_autoptr(Recipe) after = recipe_new(experiment, experiment->workloads->pdata[0], 1);
    g_autoptr(Edits) edits = edits_between(before, after);
    const char *all = "";
    for (guint i = 0; i < edits->edits->len; i++) {
        const Edit *edit = &g_array_index(edits->edits, Edit, i);
        all = text_of("%s%s>%s;", all, edit->from ? edit->from : "", edit->to ? edit->to : "");
    }
    ck_assert_str_eq(all, "ccache gcc-11>gcc-12;-O2>-O3;-DK=1>-DK=2;-fno-plt>-fplt;--param "
                          "a=1>--param a=2;>-mllvm -x;>'-DS=a b';-pipe>;");
    g_autoptr(Recipe) none = edits_apply(edits, (gboolean[8]){0});
    g_autoptr(Recipe) every = edits_apply(edits, (gboolean[]){1, 1, 1, 1, 1, 1, 1, 1});
    g_autofree char *none_text = recipe_describe(none);
    g_autofree char *every_text = recipe_describe(every);
    ck_assert_str_eq(none_text, base);
    ck_assert_str_eq(every_text, cell);
}

TEST(gccs_options_are_read_as_the_flags_that_set_them)
{
    g_autoptr(GArray) options = gcc_options_parse(
        "  -O<number>   \t\t\n  -ftree-pre   \t\t[enabled]\n  -fipa-pta  \t\t[disabled]\n"
        "  -fvect-cost-model=[unlimited|dynamic] \tdynamic\n  -fexcess-precision=[fast] "
        "\t[default]\n"
        "  --param=max-unroll-times=<1,8> \t8\n");
    const char *all = "";
    for (guint i = 0; i < options->len; i++)
        all = text_of("%s%s ", all, g_array_index(options, GccOption, i).flag);
    ck_assert_str_eq(
        all, "-ftree-pre -fno-ipa-pta -fvect-cost-model=dynamic --param=max-unroll-times=8 ");
}

TEST(only_a_code_other_than_the_first_counts_as_changed)
{
    const char *const codes[] = {"plain", "plain", NULL, "other"};
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(SearchStep));
    for (gsize i = 0; i < G_N_ELEMENTS(codes); i++) {
        const SearchStep step = {.role = ROLE_SCREEN, .status = STATUS_OK, .digest = codes[i]};
        g_array_append_val(steps, step);
    }
    const CureTally tally =
        search_tally(&(WorkloadResults){.search_steps = steps}, &(SearchRecord){0});
    ck_assert(tally.has_screened);
    ck_assert_uint_eq(tally.changing, 1);
}
