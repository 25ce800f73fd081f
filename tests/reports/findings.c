#include "reports/bug/issue.h"
#include "reports/document/render.h"
#include "reports/pages/answer.h"
#include "tests/support/reading.h"
#include "tests/test.h"

#define SIXTY_FOUR                                                                                 \
    "lto=off,on pgo=off,on aliasing=strict,relaxed opt=O2,O3 tune=generic,native pic=off,on"

static double two_causes(const char *id)
{
    const gboolean lto = strstr(id, "lto=on") != NULL, pgo = strstr(id, "pgo=on") != NULL;
    return (lto && pgo ? 0.8
            : lto      ? 0.5
            : pgo      ? 0.7
                       : 1) *
           (strstr(id, "relaxed,opt=O3,tune=native") ? 1.3 : 1);
}

TEST(sixty_four_cells_give_one_finding_for_each_cause)
{
    g_autoptr(Results) results = measured(SIXTY_FOUR, two_causes);
    // So many comparisons take more rounds before every one of them is settled.
    synthetic_rounds(results, TRIAL_SOLO, 12, two_causes);
    const char *report = report_of(results);
    ck_assert_msg(g_str_has_prefix(report, "Regression: with LTO, pgo=on is 60."), "%s", report);
    assert_has(report, "Without LTO there is no such gap, but both sides are slow "
                       "there: +40% to 2.00x against the fast side here. With");
    assert_has(report, "the same loss reached another way: with PGO, lto=on is 14.");
    ck_assert_int_eq(count_of(report, "Regression:"), 2);
    assert_has(report, "- Without LTO, pgo=on is 30.");
    assert_has(report, "with opt=O3 and with tune=native, aliasing=relaxed is 30.");
    assert_has(report, "pic=on makes no real difference in the 32 combinations measured.");
    assert_has(report, "Recommended: lto=on,pgo=off,");
    assert_has(report, "Shown to be as good, within 1%:");
    assert_has(report, "and 9 more.");
}

static double from_version_12(const char *id)
{
    return strstr(id, "=12") || strstr(id, "=13") ? 3 : 1;
}

TEST(a_loss_that_lasts_over_versions_is_one_finding)
{
    g_autoptr(Results) results = measured("gcc=10,11,12,13,14", from_version_12);
    const char *report = report_of(results);
    ck_assert_int_eq(count_of(report, "Regression:"), 1);
    assert_has(report, "gcc=12 is 3.00x slower (2.99 to 3.00) than gcc=11");
}

static double small_and_large(const char *id)
{
    return !strstr(id, "pgo=on") ? 1 : strstr(id, "lto=on") ? 1.6 : 1.03;
}

TEST(a_much_smaller_loss_is_not_denied)
{
    g_autoptr(Results) results = measured("lto=off,on pgo=off,on", small_and_large);
    const char *report = report_of(results);
    assert_has(report, "With lto=off (+3.0%) it is much smaller.");
    assert_has(report, "Unconfirmed loss: without LTO, pgo=on is 3.0% slower");
}

static double at_threshold(const char *id)
{
    return strstr(id, "on") ? 1.0098 : 1;
}

TEST(doubt_is_not_called_no_regression)
{
    g_autoptr(Results) results = measured("lto=off,on", at_threshold);
    const char *report = report_of(results);
    ck_assert_msg(g_str_has_prefix(report, "No verdict: 1 of 1 comparison"), "%s", report);
    assert_has(report, "the difference is about 1% at most, and surely under 2%");
}

TEST(wider_doubt_says_what_would_settle_it)
{
    g_autoptr(Results) results = synthetic_results("lto=off,on", METHOD_SOLO);
    for (int round = 1; round <= 6; round++) {
        const Trial trial = {TRIAL_SOLO, AS_BUILT, .round = round, .heat = round};
        synthetic_trial(results, 0, trial, 1);
        synthetic_trial(results, 1, trial, round % 2 ? 1.08 : 0.98);
    }
    assert_has(report_of(results), "would settle");
    assert_has(report_of(results), "--more");
}

TEST(a_ratio_that_moves_between_runs_is_given_as_a_range)
{
    g_autoptr(Results) results = measured("lto=off,on", at_threshold);
    results_add(results, TABLE_EARLIER, (Place){0, 1}, &(EarlierRatio){0, 1.02, 1.0, 1.04});
    assert_lacks(report_of(results), "different times");
    results_add(results, TABLE_EARLIER, (Place){0, 1}, &(EarlierRatio){0, 1.5, 1.4, 1.6});
    assert_has(report_of(results), "put lto=on at +1.0% to +50% against lto=off");
}

static double half_again(const char *id)
{
    return strstr(id, "on") ? 1.5 : 1;
}

TEST(functions_are_compared_by_source_and_in_time)
{
    static const struct {
        gsize cell;
        const char *symbol, *function, *file;
        gint64 samples;
    } rows[] = {
        {0, "sort.constprop.0", "sort", "main.c", 1000},
        {1, "sort.constprop.1", "sort", "main.c", 2000},
        {0, "sort.constprop.1", "sort", "main.c", 1000},
        {1, "less", "less", "less.c", 5000},
        {0, "sort.constprop.0", "less", "less.c", 1000},
        {1, "main", "leaf", "leaf.c", 500},
        {0, "leaf", "leaf", "leaf.c", 1000},
        {1, "step.cold", "step", "step.c", 1000},
        {0, "step", "step", "step.c", 1000},
        {1, "fresh", "fresh", "a.c", 2000},
        {0, "old", "old", "a.c", 1000},
        {1, "helper", "helper", "a.c", 2000},
        {0, "helper", "helper", "a.c", 1000},
        {1, "helper", "helper", "b.c", 500},
        {0, "helper", "helper", "b.c", 1000},
        {1, "steady.constprop.7", "steady", "a.c", 2000},
        {0, "steady.constprop.2", "steady", "a.c", 1980},
        {0, "rare", "rare", "a.c", 20},
    };
    g_autoptr(Results) results = measured("pgo=off,on", half_again);
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++)
        synthetic_samples(results, rows[i].cell, rows[i].symbol, rows[i].function, rows[i].file,
                          rows[i].samples);
    synthetic_save(results, "out");
    expect(0, "$OM report out --format json > out/report.json");
    const json_t *functions = at(workload_json(), "comparisons.0.functions");
    const char *summary = "";
    for (size_t i = 0; i < json_array_size(functions); i++) {
        const json_t *function = json_array_get(functions, i);
        summary = text_of("%s%s %s %.2f %.2f %s;", summary, text_at(function, "name"),
                          text_at(function, "file"), number_at(function, "base_seconds"),
                          number_at(function, "seconds"), text_at(function, "changes.0"));
    }
    ck_assert_msg(
        g_str_has_prefix(summary, "less less.c 0.10 0.50 outlined;fresh a.c 0.00 0.20 new;"), "%s",
        summary);
    for (const char *const *part =
             (const char *[]){"old a.c 0.10 0.00 gone;", "helper a.c 0.10 0.20 ;",
                              "helper b.c 0.10 0.05 ;", "leaf leaf.c 0.10 0.05 inlined;",
                              "sort main.c 0.20 0.20 clones;", "step step.c 0.10 0.10 cold;", NULL};
         *part; part++)
        assert_has(summary, *part);
    // Its share fell and its clone number changed, but its time did not.
    assert_lacks(summary, "steady");
    assert_lacks(summary, "rare");
    assert_has(report_of(results), "was inlined in sort.constprop.0, now called");
    assert_has(report_of(results), "helper in b.c");
}

TEST(shared_counters_are_scaled_and_give_ipc)
{
    g_autoptr(Results) results = measured("pgo=off,on", half_again);
    results_add(results, TABLE_EVENTS, (Place){0}, &(EventRecord){"cycles:u", NULL});
    results_add(results, TABLE_EVENTS, (Place){0}, &(EventRecord){"instructions:u", NULL});
    results_add(results, TABLE_EVENTS, (Place){0}, &(EventRecord){"branches:u", "it is broken"});
    for (guint cell = 0; cell < 2; cell++) {
        results_add(results, TABLE_COUNTS, (Place){0, cell}, &(Count){1, 0, 5000, 600, 500});
        results_add(results, TABLE_COUNTS, (Place){0, cell}, &(Count){1, 1, 7200, 600, 600});
    }
    const char *report = report_of(results);
    assert_has(report, "cycles:u 6,000 (83%) 6,000 (83%) 0.0% instructions:u 7,200 7,200 0.0%");
    assert_has(report, "IPC went from 1.20 to 1.20");
    assert_has(report, "branches:u: not available, because it is broken.");
}

static double five_times(const char *id)
{
    return strcmp(id, "lto=on") == 0 ? 5 : 1;
}

TEST(an_answer_quotes_the_searches_where_they_contradict_the_stored_ratio)
{
    for (int searched = 2; searched <= 5; searched += 3) {
        g_autoptr(Results) results = measured("lto=off,on", five_times);
        const Interval loss = {searched, 0.9 * searched, 1.1 * searched};
        results_add(
            results, TABLE_SEARCHES, (Place){0},
            &(SearchRecord){.kind = SEARCH_CURE, .cell = 1, .state = SEARCH_NOTHING, .loss = loss});
        g_autoptr(Analysis) analysis = analysis_new(results, 0);
        analysis->subject = g_memdup2(analysis_lead(analysis), sizeof(Comparison));
        g_autoptr(Document) answer = answer_document(analysis, &(AnswerNotes){.folder = "out"});
        g_autofree char *text = render_text(answer, (TextStyle){.width = 100});
        g_autofree char *title =
            issue_title(&(Issue){.analysis = analysis,
                                 .diagnosis = analysis_diagnosis(analysis, analysis->subject),
                                 .privacy = {.user = "", .host = ""}});
        assert_has(text, text_of("Regression: lto=on is %d.0", searched));
        assert_presence(searched == 2, text, "The first measurement had found it 5.0", __LINE__);
        assert_has(title, text_of("%d.00x", searched));
    }
}
