// What a hurried reader would conclude must be what the data shows.
#include "tests/support/cluster.h"
#include "tests/support/reading.h"
#include "tests/test.h"

#define assert_opens(text, start) ck_assert_msg(g_str_has_prefix(text, start), "%.1500s", text)

static Outcome *outcome_of(const Results *results, guint cell)
{
    return &((WorkloadResults *)results->workloads->pdata[0])->cells[cell].outcome;
}

static void skip_cell(const Results *results, guint cell)
{
    *outcome_of(results, cell) = (Outcome){.status = STATUS_SKIPPED, .detail = "it cannot be"};
}

typedef double PerCell[6];

// Rounds in which a cell's time swings by its share in `swings`, up and down in turn.
static Results *measured_roughly(const char *axes, int rounds, const double *seconds,
                                 const double *swings)
{
    Results *results = synthetic_results(axes, METHOD_SOLO);
    for (int round = 1; round <= rounds; round++)
        for (guint cell = 0; cell < results->grid->cells->len; cell++)
            synthetic_trial(results, cell,
                            (Trial){TRIAL_SOLO, AS_BUILT, .round = round, .heat = round},
                            seconds[cell] * exp(round % 2 ? swings[cell] : -swings[cell]));
    return results;
}

static double flat(const char *id G_GNUC_UNUSED)
{
    return 1;
}

static double old_is_slow(const char *id)
{
    return strstr(id, "old") ? 1.95 : 1;
}

static double new_is_slow(const char *id)
{
    return strstr(id, "new") ? 1.95 : 1;
}

TEST(a_loss_against_a_later_baseline_is_the_headline)
{
    g_autoptr(Results) results = measured("a=old,new", old_is_slow);
    results->run.baseline = 1;
    const char *report = report_of(results);
    assert_opens(report, "Slower than the baseline: a=old is 9");
    assert_has(report, ") than a=new.");
    assert_lacks(report, "No regression");
}

TEST(a_small_regression_does_not_hide_a_large_loss_against_the_baseline)
{
    g_autoptr(Results) results = measured_roughly(
        "a=old,new b=off,on", 12, (PerCell){2, 2.6, 1, 1.3}, (PerCell){0.001, 0, 0, 0.001});
    results->run.baseline = 2;
    assert_has(report_of(results), "Slower than the baseline: a=old,b=on is 2.6");
}

static const struct {
    Truth truth;
    const char *opening;
} without_neighbours[] = {
    {new_is_slow, "Slower than the baseline: a=new,b=on is 9"},
    {old_is_slow, "Improvement among the cells that were measured: a=new,b=on is 48."},
    {flat, "No difference among the cells that were measured:"},
};

TEST_EACH(a_matrix_without_neighbours_says_so, without_neighbours)
{
    g_autoptr(Results) results = measured("a=old,new b=off,on", without_neighbours[_i].truth);
    skip_cell(results, 1);
    skip_cell(results, 2);
    const char *report = report_of(results);
    assert_opens(report, without_neighbours[_i].truth == old_is_slow
                             ? "Recommended: a=new,b=on"
                             : without_neighbours[_i].opening);
    assert_has(report, without_neighbours[_i].opening);
    assert_has(report, "2 of 4 cells were not measured. 1 cell had no neighbour that ran");
    assert_lacks(report, "no regression");
}

TEST(a_gain_is_all_clear_only_when_nothing_is_unknown)
{
    g_autoptr(Results) results = measured("a=old,new b=off,on", old_is_slow);
    assert_has(report_of(results), "Improvement: a=new is 48.");
    assert_has(report_of(results), "There is no regression.");
    results->run.finished = FALSE;
    assert_has(report_of(results), "than a=old. The run is unfinished.");
    results->run.finished = TRUE;
    *outcome_of(results, 0) = (Outcome){.status = STATUS_BUILD_FAILED, .detail = "it broke"};
    const char *report = report_of(results);
    assert_has(report, "Improvement among the cells that were measured:");
    assert_has(report, "than a=old,b=on.");
    assert_lacks(report, "no regression");
}

TEST(an_unsettled_cell_is_neither_tied_nor_clear)
{
    g_autoptr(Results) results =
        measured_roughly("a=x,y,z", 8, (PerCell){1, 0.7, 1.02}, (PerCell){0.001, 0, 0.4});
    const char *report = report_of(results);
    assert_has(report, "Improvement, but not all is settled: a=y is 30");
    assert_has(report, "2 of 3 comparisons are not settled, so a loss is not ruled out: a=z is at "
                       "+58% (");
    assert_opens(report, "Recommended: a=y");
    assert_has(report, "Not settled against it, so the order may change: a=z.");
    assert_lacks(report, "Shown to be as good");
    synthetic_save(results, "out");
    expect(0, "$OM report out --format json > out/report.json");
    ck_assert_str_eq(text_at(workload_json(), "unsettled.0"), "a=z");
}

TEST(equal_times_of_a_program_that_watches_the_clock_are_no_verdict)
{
    g_autoptr(Results) results = measured("a=old,new", flat);
    assert_opens(report_of(results), "No difference:");
    for (int heat = 100; heat < 103; heat++)
        synthetic_trial(results, 0, (Trial){TRIAL_PAUSED, AS_BUILT, .round = heat, .heat = heat},
                        0.1);
    assert_opens(report_of(results), "No verdict: a=old runs for a fixed time");
}

static double flag_or_level(const char *id)
{
    return strstr(id, "O3") || strstr(id, "O2,split=on") ? 1.5 : 1;
}

TEST(one_loss_that_several_steps_reach_is_one_regression)
{
    g_autoptr(Results) results = measured("opt=O1,O2,O3 split=off,on", flag_or_level);
    const char *report = report_of(results);
    ck_assert_msg(count_of(report, "Regression:") == 1, "%.1500s", report);
    assert_has(report, "the same loss reached another way");
    assert_has(report, "with split=on, opt=O2 is 50.");
    assert_has(report, "with split=off, opt=O3 is 50.");
    assert_lacks(report, "leave out");
}

static double either(const char *id)
{
    return strstr(id, "on") ? 1.5 : 1;
}

TEST(a_loss_is_not_denied_where_both_sides_have_it)
{
    g_autoptr(Results) results = measured("a=off,on b=off,on", either);
    const char *report = report_of(results);
    assert_has(report, "=on there is no such gap, but both sides are slow there: "
                       "+50% against the fast side here.");
    assert_lacks(report, "no such loss");
}

TEST(losses_in_different_functions_stay_apart)
{
    g_autoptr(Results) results = measured("a=off,on b=off,on", either);
    for (guint cell = 0; cell < 4; cell++) {
        synthetic_samples(results, cell, "f", "f", "a.c", cell == 1 ? 2000 : 1000);
        synthetic_samples(results, cell, "g", "g", "a.c", cell > 1 ? 2000 : 1000);
    }
    ck_assert_int_eq(count_of(report_of(results), "Regression:"), 2);
}

static double each(const char *id)
{
    return pow(1.5, count_of(id, "on"));
}

TEST(equal_losses_that_add_up_stay_apart)
{
    g_autoptr(Results) results = measured("a=off,on b=off,on c=off,on", each);
    const char *report = report_of(results);
    ck_assert_int_eq(count_of(report, "Regression:"), 3);
    assert_lacks(report, "Counted with it");
}

static double both(const char *id)
{
    return strstr(id, "lto=on,pgo=on") ? 1.5 : 1;
}

TEST(a_control_says_what_it_was)
{
    g_autoptr(Results) results = measured("lto=off,on pgo=off,on aliasing=strict,relaxed", both);
    for (guint cell = 0; cell < 8; cell += 2)
        outcome_of(results, cell + 1)->digest = outcome_of(results, cell)->digest;
    const char *report = report_of(results);
    assert_has(report,
               "O there is no such loss. With aliasing=relaxed both binaries stay the same.");
    assert_has(report, "aliasing=relaxed changes no binary in the 4 combinations measured.");
    assert_lacks(report, "the gap is there");
    skip_cell(results, 7);
    assert_has(report_of(results), "With aliasing=relaxed it was not measured.");
}

TEST(a_condition_names_no_level_at_which_the_loss_was_not_seen)
{
    g_autoptr(Results) results =
        measured_roughly("opt=O1,O2,O3 pgo=off,on", 12, (PerCell){1.05, 1.05, 1, 1.5, 1, 1.1},
                         (PerCell){0.001, 0, 0, 0.001, 0, 0.3});
    const char *report = report_of(results);
    assert_has(report, "with opt=O2, pgo=on is 50%");
    assert_has(report, "With opt=O1 there is no such loss. With opt=O3 it is not");
}

static double lost_gain(const char *id)
{
    return strstr(id, "lto=on,pgo=off") ? 0.5
           : strstr(id, "lto=on")       ? 0.7
           : strstr(id, "on")           ? 0.7
                                        : 1;
}

TEST(a_regression_is_marked_in_a_cell_that_beats_the_baseline)
{
    g_autoptr(Results) results = measured("lto=off,on pgo=off,on", lost_gain);
    const char *report = report_of(results), *html = html_of(results);
    ck_assert_int_eq(count_of(report, "... against lto=on,pgo=off"), 1);
    ck_assert_int_eq(
        count_of(html, "<td class=\"measured regressed\" style=\"background:rgba(var(--bad"), 1);
    assert_has(html, "Regression:</strong> <b>+40%</b><br>against <code>pgo=off</code>");
    cluster_save("out", (Results *[]){
                            cluster_measure("a", "Zen", "lto=off,on pgo=off,on", flat),
                            cluster_measure("b", "Zen", "lto=off,on pgo=off,on", lost_gain), NULL});
    const char *suite = after_opening(expect(0, "$OM report out").out);
    assert_opens(suite, "Regression in b: with LTO, pgo=on is 40.");
    assert_has(suite, "b 1.00 s -50% ! -30% -30% with LTO, pgo=on is +40%");
}

// The last two cells are known well against each other, and only roughly against the first.
TEST(no_time_is_shown_beside_a_ratio_that_it_contradicts)
{
    g_autoptr(Results) results = synthetic_results("a=x,y,z", METHOD_SOLO);
    const double ratios[] = {1, 0.97, 0.92};
    int heat = 0;
    for (int round = 1; round <= 12; round++)
        for (guint first = 0; first < 3; first++) {
            const guint second = (first + 1) % 3;
            const Trial trial = {TRIAL_SOLO, AS_BUILT, .round = round, .heat = ++heat};
            const double swing = (round % 2 ? 1 : -1) * (first == 1 ? 0.0002 : 0.02);
            synthetic_trial(results, first, trial, first == 1 ? 0.95 : ratios[first]);
            synthetic_trial(results, second, trial,
                            (first == 1 ? 0.95 : ratios[second]) * exp(swing));
        }
    const char *report = report_of(results);
    ck_assert_int_eq(count_of(report, " 945 ms"), 2);
    assert_has(report, "a=y 945 ms (-");
    assert_has(report, "a=z 945 ms (-");
    assert_has(report, "Where an interval stands alone");
    assert_lacks(html_of(results), "-8.0%</b>");
}

TEST(a_workload_with_two_rounds_does_not_swamp_the_mean)
{
    Results *vague = measured_roughly("a=old,new", 2, (PerCell){1, 1.1}, (PerCell){0, 0.2});
    vague->run.cpu = "Zen";
    cluster_save("out",
                 (Results *[]){cluster_measure("a", "Zen", "a=old,new", old_is_slow),
                               cluster_measure("b", "Zen", "a=old,new", old_is_slow), vague, NULL});
    const char *text = after_opening(expect(0, "$OM report out").out);
    assert_opens(text, "A loss is not ruled out in work.");
    assert_has(text, "geometric mean -49% (-48.");
    assert_has(text, "), 2 of 3 work 1.00 s ? +10% (too few rounds)");
    assert_has(text, "Recommended for now: stay with the baseline");
    assert_lacks(text, "1000x");
    expect(0, "$OM report out --format json > report.json");
    ck_assert_uint_eq(json_array_size(at(read_json("report.json"), "suite.means.0.workloads")), 2);
}

static const char *side_by_side(Results *zen, Results *lake)
{
    expect(0, "rm -rf zen lake");
    synthetic_save(zen, "zen");
    synthetic_save(lake, "lake");
    return after_opening(expect(0, "$OM report zen lake").out);
}

TEST(machines_are_all_clear_only_when_each_one_is)
{
    g_autoptr(Results) calm = measured("a=old,new", flat);
    g_autoptr(Results) gain = measured("a=old,new", old_is_slow);
    g_autoptr(Results) rough =
        measured_roughly("a=old,new", 12, (PerCell){1, 1.2}, (PerCell){0, 0.3});
    assert_opens(side_by_side(calm, gain), "No regression on any machine.");
    assert_opens(side_by_side(gain, rough), "No verdict");
    calm->run.baseline = gain->run.baseline = 1;
    assert_opens(side_by_side(calm, gain),
                 "A loss against the baseline: in work, a=old against a=new");
    gain->run.baseline = 0;
    *outcome_of(gain, 1) = (Outcome){.status = STATUS_CRASHED, .detail = "it crashed"};
    assert_opens(side_by_side(calm, gain), "Incomplete:");
}

// The cell's rounds at each shift, against a base that takes a second at all of them.
static void add_shifted_rounds(Results *results, guint base, guint cell, const double *seconds)
{
    int heat = 1000;
    for (int round = 101; round <= 112; round++)
        for (int shift = 0; shift < SHIFT_COUNT; shift++) {
            const Trial trial = {TRIAL_SOLO, shift, .round = round, .heat = ++heat};
            synthetic_trial(results, base, trial, 1);
            synthetic_trial(results, cell, trial, seconds[shift] + (round % 2 ? 2e-4 : -2e-4));
        }
    results->run.check_layout = TRUE;
}

static double a_little(const char *id)
{
    return strstr(id, "on") ? 1.05 : 1;
}

TEST(a_loss_that_some_layouts_lack_does_not_survive)
{
    g_autoptr(Results) results = measured("pgo=off,on", a_little);
    add_shifted_rounds(results, 0, 1, (double[]){1.05, 0.994, 1.15, 1.04});
    const char *report = report_of(results);
    assert_has(report, "It holds on average, but depends on where the code lies:");
    assert_has(report, "runs from -0.6% to +15%");
    assert_lacks(report, "survives");
}

TEST(a_loss_that_may_be_luck_is_neither_a_regression_nor_clear)
{
    g_autoptr(Results) results = measured("pgo=off,on", a_little);
    add_shifted_rounds(results, 0, 1, (double[]){1.05, 1, 1, 0.9906});
    const char *report = report_of(results);
    assert_opens(report,
                 "No verdict: 1 of 1 comparison is not settled, so a loss is not ruled out");
    assert_has(report, "which may be alignment luck. The layout check left it open");
    assert_has(report, "slower, maybe by luck");
}

TEST(counters_that_contradict_the_verdict_explain_nothing)
{
    g_autoptr(Results) results = measured("a=old,new", new_is_slow);
    results_add(results, TABLE_EVENTS, (Place){0}, &(EventRecord){.name = "cycles:u"});
    results_add(results, TABLE_EVENTS, (Place){0}, &(EventRecord){.name = "instructions:u"});
    for (guint cell = 0; cell < 2; cell++)
        for (int event = 0; event < 2; event++)
            results_add(results, TABLE_COUNTS, (Place){0, cell},
                        &(Count){1, event, cell ? 900 : 1000, 1, 1});
    const char *report = report_of(results);
    assert_has(report, "where the verdict is +95%, so these counts do not explain it.");
    assert_lacks(report, "fewer instructions");
}
