// Which cell is recommended, from made-up readings.
#include "matrix/stats/schedule.h"
#include "matrix/stats/tried.h"
#include "reports/analysis/choice.h"
#include "tests/support/cluster.h"
#include "tests/support/reading.h"
#include "tests/test.h"

#define AXES "lto=off,on pgo=off,on"

enum { CELLS = 4 };
typedef double PerCell[CELLS];

static WorkloadResults *workload_of(const Results *results)
{
    return results->workloads->pdata[0];
}

// Odd rounds are too slow by `swing` and even ones too fast.
static void add_rounds(Results *results, int shift, int count, const PerCell times,
                       const PerCell swing)
{
    const int done = (int)workload_of(results)->cells[0].trials->len;
    for (int round = done + 1; round <= done + count; round++)
        for (guint cell = 0; cell < workload_of(results)->cell_count; cell++)
            synthetic_trial(results, cell,
                            (Trial){TRIAL_SOLO, shift, .round = round, .heat = round},
                            times[cell] * exp((round % 2 ? 1 : -1) * (swing[cell] + 1e-4 * cell)));
}

static Results *measured_as(const char *name, const char *axes, const PerCell times)
{
    Results *results = synthetic_results(axes, METHOD_SOLO);
    workload_of(results)->record.name = name;
    add_rounds(results, AS_BUILT, 12, times, (PerCell){0});
    return results;
}

static const char *text_of_out(void)
{
    return after_opening(expect(0, "$OM report out").out);
}

static json_t *json_of_out(void)
{
    expect(0, "$OM report out --format json > report.json");
    return at(read_json("report.json"), "recommendation");
}

static void save(const Results *results)
{
    expect(0, "rm -rf out");
    synthetic_save(results, "out");
}

static guint fresh_cells_wanted(const Results *results)
{
    g_autoptr(Recommendation) recommendation = recommendation_new(results, NULL);
    g_autoptr(Round) round = schedule_round(recommendation->assessments->pdata[0], PHASE_FRESH,
                                            &(Terms){CELLS, .recommendation = recommendation});
    return round ? ((const GArray *)round->heats->pdata[0])->len : 0;
}

TEST(a_gain_that_took_many_rounds_to_show_gets_as_many_fresh_ones)
{
    const PerCell times = {1, 1, 0.905, 0.9}, swing = {0, 0, 0.1, -0.1};
    g_autoptr(Results) results = synthetic_results(AXES, METHOD_SOLO);
    add_rounds(results, AS_BUILT, 200, times, swing);
    add_rounds(results, FRESH, 16, times, swing);
    ck_assert_uint_eq(fresh_cells_wanted(results), 2);
    add_rounds(results, FRESH, 184, times, swing);
    ck_assert_uint_eq(fresh_cells_wanted(results), 0);
}

TEST(a_clear_winner_needs_no_fresh_rounds_and_has_a_simpler_rival)
{
    g_autoptr(Results) results = measured_as("w", AXES, (PerCell){1, 0.52, 0.9, 0.5});
    workload_of(results)->cells[3].outcome.compile_seconds = 3;
    workload_of(results)->cells[1].outcome.compile_seconds = 1.1;
    ck_assert_uint_eq(fresh_cells_wanted(results), 0);
    save(results);
    const char *text = text_of_out();
    ck_assert_msg(g_str_has_prefix(text, "Recommended: lto=on,pgo=on, which is 50.0"), "%s", text);
    assert_has(text, "Simpler, with nearly all of the gain: lto=off,pgo=on, 48.0");
    assert_has(text, "0.0% about the same then lto=on -3.8%");
    assert_has(text, "about 2.7x");
    assert_lacks(text, "fresh rounds");
    const json_t *json = json_of_out();
    ck_assert_str_eq(text_at(json, "confirmation"), "not-needed");
    ck_assert_str_eq(text_at(json, "simplest.cell"), "lto=off,pgo=on");
    ck_assert_uint_eq(json_array_size(at(json, "same")) + json_array_size(at(json, "unsettled")),
                      0);
}

TEST(as_good_must_be_shown_and_the_rest_is_unsettled)
{
    g_autoptr(Results) results = synthetic_results("a=w,x,y,z", METHOD_SOLO);
    add_rounds(results, AS_BUILT, 12, (PerCell){1, 0.5, 0.501, 0.502}, (PerCell){0, 0, 0, 0.05});
    save(results);
    const json_t *json = json_of_out();
    ck_assert_str_eq(text_at(json, "cell"), "a=x");
    ck_assert_str_eq(text_at(json, "same.0"), "a=y");
    ck_assert_str_eq(text_at(json, "unsettled.0"), "a=z");
    ck_assert_uint_eq(json_array_size(at(json, "same")), 1);
    ck_assert_str_eq(text_at(json, "confirmation"), "missing");
    assert_has(text_of_out(), "It was not confirmed on fresh rounds");
}

static const struct {
    PerCell fresh;
    const char *cell;
    double ratio;
    const char *says;
} outcomes[] = {
    {{1, 0.6, 0.599, 0.9}, "a=x", 0.6, "The figure is from 6 fresh rounds"},
    {{1, 0.6, 0.55, 0.9}, "a=y", 0.55, "a=x led in the rounds that the tables show"},
    {{1, 1, 1, 0.9}, "a=w", 1, "fresh rounds overturned that"},
};

TEST_EACH(the_figure_comes_from_the_fresh_rounds_alone, outcomes)
{
    g_autoptr(Results) results = measured_as("w", "a=w,x,y,z", (PerCell){1, 0.5, 0.501, 0.9});
    ck_assert_uint_eq(fresh_cells_wanted(results), 3);
    add_rounds(results, FRESH, 6, outcomes[_i].fresh, (PerCell){0});
    ck_assert_uint_eq(fresh_cells_wanted(results), 0);
    save(results);
    const json_t *json = json_of_out();
    ck_assert_str_eq(text_at(json, "cell"), outcomes[_i].cell);
    ck_assert_double_eq_tol(number_at(json, "ratio"), outcomes[_i].ratio, 1e-3);
    assert_has(text_of_out(), outcomes[_i].says);
    const json_t *ordinary =
        find_comparison(at(read_json("report.json"), "workloads.0"), "a=w", "a=x");
    ck_assert_double_eq_tol(number_at(ordinary, "ratio"), 0.5, 1e-3);
}

TEST(two_cells_and_equal_cells_get_no_fresh_rounds)
{
    g_autoptr(Results) two = measured_as("w", "a=x,y", (PerCell){1, 0.5});
    g_autoptr(Results) equal = measured_as("w", AXES, (PerCell){1, 0.999, 1.001, 0.998});
    ck_assert_uint_eq(fresh_cells_wanted(two) + fresh_cells_wanted(equal), 0);
    save(equal);
    assert_has(text_of_out(), "Recommended: stay with the baseline, lto=off,pgo=off.");
}

TEST(a_cell_that_failed_in_one_workload_is_never_recommended)
{
    Results *parts[] = {measured_as("a", AXES, (PerCell){1, 0.4, 0.9, 0.2}),
                        measured_as("b", AXES, (PerCell){1, 1.6, 0.95, 0.2}), NULL};
    workload_of(parts[1])->cells[3].outcome =
        (Outcome){.status = STATUS_WRONG_OUTPUT, .detail = "no"};
    cluster_save("out", parts);
    const json_t *json = json_of_out();
    ck_assert_str_eq(text_at(json, "cell"), "lto=off,pgo=on");
    ck_assert_double_eq_tol(number_at(json, "ratio"), 0.8, 1e-3);
    ck_assert_str_eq(text_at(json, "worst_workload"), "b");
    ck_assert_double_eq_tol(number_at(json, "worst_ratio"), 1.6, 1e-3);
    assert_has(text_of_out(), "It loses in b, its worst workload: +60%");
    assert_has(text_of_out(), "Ruled out by a failure in some workload: lto=on,pgo=on.");
}

static Results *two_compilers(const PerCell times)
{
    Results *results = measured_as("w", "cc=gcc,clang pgo=off,on", times);
    for (guint cell = 0; cell < CELLS; cell++)
        workload_of(results)->cells[cell].outcome.compiler_version =
            cell < 2 ? "gcc version 12" : "clang version 19";
    return results;
}

TEST(a_rival_compiler_follows_the_answer_and_a_real_regression_leads_it)
{
    g_autoptr(Results) rivals = two_compilers((PerCell){1, 0.7, 1.4, 0.98});
    save(rivals);
    const char *text = text_of_out();
    ck_assert_msg(g_str_has_prefix(text, "Recommended: cc=gcc,pgo=on"), "%s", text);
    assert_has(text, "Rival compilers: cc=clang is 40.0");
    json_of_out();
    ck_assert(json_is_true(at(find_comparison(at(read_json("report.json"), "workloads.0"),
                                              "cc=gcc,pgo=off", "cc=clang,pgo=off"),
                              "regression")));

    g_autoptr(Results) real = two_compilers((PerCell){1, 0.7, 3, 4.5});
    save(real);
    text = text_of_out();
    ck_assert_msg(g_str_has_prefix(text, "Regression: "), "%s", text);
    assert_has(text, "Recommended: cc=gcc,pgo=on");
}

TEST(the_table_of_a_large_suite_fits_100_columns)
{
    enum { WORKLOADS = 12 };
    Results *parts[WORKLOADS + 1] = {NULL};
    for (int i = 0; i < WORKLOADS; i++)
        parts[i] = measured_as(text_of("workload-with-a-long-name-%d", i), AXES,
                               (PerCell){1, 0.8 - i / 100.0, 0.9, 0.6});
    cluster_save("out", parts);
    const char *table = expect(0, "$OM report out | sed -n '/^  workload /,/^$/p' | tee table").out;
    assert_has(table, "workload baseline lto=on,pgo=on lto=off,pgo=on lto=on,pgo=off");
    assert_has(table, "long-name-0 1.00 s -40% * -20% * -10%");
    expect(0, "test $(wc -L <table) -le 100");
}

TEST(one_reading_of_compile_time_beats_no_cell_by_a_little)
{
    g_autoptr(Results) results = measured_as("w", "a=w,x,y,z", (PerCell){1, 0.5, 0.5, 0.5});
    const PerCell compile_seconds = {1, 2, 2.2, 6};
    for (guint cell = 0; cell < CELLS; cell++)
        workload_of(results)->cells[cell].outcome.compile_seconds = compile_seconds[cell];
    g_autoptr(Recommendation) recommendation = recommendation_new(results, NULL);
    g_autoptr(GArray) offers = costs_offers(recommendation);
    ck_assert_uint_eq(offers->len, CELLS);
    for (guint i = 0; i < offers->len; i++)
        ck_assert_int_eq(g_array_index(offers, Offer, i).unbeaten,
                         g_array_index(offers, Offer, i).cell != 3);
    save(results);
    assert_has(expect(0, "$OM report out --format html").out,
               "<g class=\"note\" stroke=\"currentColor\"><title>a=z</title>");
}

static const struct {
    double cured; // its time, where pgo=off takes 1
    Status status;
    gboolean is_stale;
    const char *cell, *said;
} additions[] = {
    {0.7, STATUS_OK, FALSE, "pgo=on,+=-fx", "Recommended: pgo=on,+=-fx, which is 30.0"},
    {1.0, STATUS_OK, FALSE, "pgo=off", "and so not shown to be better"},
    {0.7, STATUS_CRASHED, FALSE, "pgo=off", "it is crashed: boom"},
    {0.7, STATUS_OK, TRUE, "pgo=off", "Regression"},
};

TEST_EACH(a_cell_that_why_added_is_recommended_only_if_it_won_against_these_programs, additions)
{
    g_autoptr(Results) run = measured_as("w", "pgo=off,on", (PerCell){1, 1.5});
    g_autoptr(Results) race =
        measured_as("w", "pgo=off,on +=,-fx", (PerCell){1, 1.2, 1.5, additions[_i].cured});
    workload_of(race)->cells[3].outcome.status = additions[_i].status;
    workload_of(race)->cells[3].outcome.detail = "boom";
    if (additions[_i].is_stale)
        workload_of(run)->cells[1].outcome.digest = "rebuilt";
    save(run);
    const char *verdicts = "$OM report out --format csv";
    const char *before = expect(0, "%s", verdicts).out;
    synthetic_save(race, "out/searches/tried");
    ck_assert_str_eq(expect(0, "%s", verdicts).out, before);
    assert_has(text_of_out(), additions[_i].said);
    const json_t *choice = json_of_out();
    ck_assert_str_eq(text_at(choice, "cell"), additions[_i].cell);
    ck_assert_uint_eq(json_array_size(at(choice, "tried")), additions[_i].is_stale ? 0 : 2);
    ck_assert_ptr_nonnull(
        find_by(at(read_json("report.json"), "workloads.0.cells"), "id", additions[_i].cell));
}

// The second cell takes 1.5 times as long as the first.
static const struct {
    const char *axes, *base_flag, *cure;
    double searched_loss, left;
    Ruling ruling;
    guint raced;
} cures[] = {
    {"a=x,y", "-g", "-fno-ivopts", 1.5, 0.9, RULING_PROVEN, 1},
    {"a=x,y", "-g", "-fno-ivopts", 1.5, 0.9, RULING_UNSETTLED, 0},
    {"a=x,y", "-g", "-ffast-math", 1.5, 0.9, RULING_PROVEN, 0},
    // Level is not enough, whatever loss the search saw, but for partial training or more cells.
    {"a=x,y", "-g", "-fno-ivopts", 1.5, 1, RULING_PROVEN, 0},
    {"a=x,y", "-g", "-fno-ivopts", 1.8, 1, RULING_PROVEN, 0},
    {"a=x,y", "-g", "-fprofile-partial-training", 1.5, 1, RULING_UNSETTLED, 1},
    {"a=x,y,z", "-g", "-fno-ivopts", 1.5, 1, RULING_PROVEN, 1},
    {"a=x,y,z", "-g", "-fno-ivopts", 1.8, 1.1, RULING_PROVEN, 0},
    // It only makes the first cell again.
    {"a=x,y,z", "-fgcse", "-fgcse", 1.5, 0.9, RULING_PROVEN, 0},
};

TEST_EACH(a_cure_is_raced_only_if_it_could_be_recommended, cures)
{
    g_autoptr(Results) run = measured_as("w", cures[_i].axes, (PerCell){1, 1.5, 1.2});
    char *flags[][2] = {{(char *)cures[_i].base_flag}, {"-fno-gcse"}, {"-O1"}};
    char *compiler[] = {"gcc", NULL};
    for (guint cell = 0; cell < workload_of(run)->cell_count; cell++)
        workload_of(run)->cells[cell].recipe = (Recipe){.compiler = compiler, .flags = flags[cell]};
    const double loss = cures[_i].searched_loss, left = cures[_i].left;
    results_add(
        run, TABLE_SEARCHES, (Place){0},
        &(SearchRecord){
            .kind = SEARCH_CURE, .cell = 1, .state = SEARCH_FOUND, .loss = {loss, loss, loss}});
    results_add(run, TABLE_CULPRITS, (Place){0},
                &(Culprit){0, cures[_i].cure, .ratio = {left, left - 0.02, left + 0.02},
                           .ruling = cures[_i].ruling});
    g_autoptr(Recommendation) own = recommendation_new(run, NULL);
    g_autoptr(GArray) proposals = tried_proposals(own);
    ck_assert_uint_eq(proposals->len, cures[_i].raced);
}
