// What a bug's title and first sentence claim: how large the loss is, and since which release.
#include "reports/bug/issue.h"
#include "tests/support/reading.h"
#include "tests/test.h"

static const char *bug_of(const Results *results, guint cell, char *(*write)(const Issue *))
{
    g_autoptr(Analysis) analysis = analysis_new(results, 0);
    analysis->subject =
        g_memdup2(assessment_find(analysis->assessment, 0, cell), sizeof(Comparison));
    g_autofree char *text =
        write(&(Issue){.analysis = analysis,
                       .diagnosis = analysis_diagnosis(analysis, analysis->subject),
                       .privacy = {.user = "", .host = ""}});
    return text_of("%s", text);
}

static double a_fifth(const char *id)
{
    return strstr(id, "=on") ? 1.2 : 1;
}

static const struct {
    double shifted[SHIFT_COUNT];
    const char *title, *sentence;
} layouts[] = {
    {{1.2, 1.2, 1.2, 1.2}, "20% slowdown", "on average over several code alignments"},
    {{1.2, 1.4, 1.4, 1.2}, "30% slowdown", "As built, the first measurement found it 20"},
    {{1.2, 1, 1.06, 1.06}, "7.8% slowdown of work with lto=on\n", "found it 20"},
    {{1.2, 1, 0.95, 1},
     "3.3% slowdown of work with lto=on (+20% as built, mostly by code alignment)",
     "and most of that is alignment"},
    {{1.2, 1, 0.83, 1},
     "20% slowdown of work with lto=on, by code alignment alone",
     "by alignment luck alone"},
};

TEST_EACH(a_title_gives_the_average_over_the_layouts, layouts)
{
    g_autoptr(Results) results = measured("lto=off,on", a_fifth);
    results->run.check_layout = TRUE;
    for (int heat = 1000; heat < 1000 + 12 * SHIFT_COUNT; heat++) {
        const Trial trial = {TRIAL_SOLO, heat % SHIFT_COUNT, heat / SHIFT_COUNT, .heat = heat};
        synthetic_trial(results, 0, trial, 1);
        synthetic_trial(results, 1, trial,
                        layouts[_i].shifted[trial.shift] + trial.round % 2 * 2e-4);
    }
    const char *title = text_of("%s\n", bug_of(results, 1, issue_title));
    ck_assert_msg(g_str_has_prefix(title, layouts[_i].title), "%s", title);
    assert_has(bug_of(results, 1, issue_markdown), layouts[_i].sentence);
}

TEST(a_title_says_when_the_average_may_be_no_loss)
{
    g_autoptr(Results) results = measured("lto=off,on", a_fifth);
    results->run.check_layout = TRUE;
    for (int heat = 1000; heat < 1000 + 4 * SHIFT_COUNT; heat++) {
        const Trial trial = {TRIAL_SOLO, heat % SHIFT_COUNT, heat / SHIFT_COUNT, .heat = heat};
        synthetic_trial(results, 0, trial, 1);
        synthetic_trial(results, 1, trial, trial.round % 2 ? 1.6 : 0.75);
    }
    assert_has(bug_of(results, 1, issue_title), "Unconfirmed");
}

TEST(a_search_gives_the_average_where_the_run_took_none)
{
    g_autoptr(Results) results = measured("lto=off,on", a_fifth);
    results_add(results, TABLE_SEARCHES, (Place){0},
                &(SearchRecord){.cell = 1, .loss = {1.15, 1.08, 1.22}, .is_averaged = TRUE});
    assert_has(bug_of(results, 1, issue_title), "15% slowdown");
    // This run's code could not be shifted, so no average over layouts is claimed.
    assert_lacks(bug_of(results, 1, issue_markdown), "several code alignments");
}

// A level is a release of GCC, and is slow if it ends in "s".
static double by_ending(const char *id)
{
    return g_str_has_suffix(id, "s") ? 2 : 1;
}

static const struct {
    const char *axes, *step, *tag;
} releases[] = {
    {"gcc=11,12s", NULL, "[12 Regression] "},
    {"gcc=7,12s", NULL, "100% slowdown of work with GCC 12 against GCC 7"},
    {"gcc=7,11,12s", NULL, "[12 Regression] "},
    {"gcc=7,11s,12s", NULL, "100%"},
    {"gcc=10,11s,12s", NULL, "[11/12 Regression] "},
    {"gcc=7,8s,11,12s", NULL, "[12 Regression] "},
    {"gcc=7,12s", "gcc 10.1.0 against gcc 9.4.0", "[10/12 Regression] "},
    {"gcc=7,12s", "gcc 12.2.0 against gcc 9.4.0", "100%"},
};

// `step` is what a search found to have all of the loss, or NULL.
static Results *releases_timed(const char *family, const char *axes, const char *step)
{
    Results *results = measured(axes, by_ending);
    const WorkloadResults *workload = results->workloads->pdata[0];
    const guint last = workload->cell_count - 1;
    for (guint cell = 0; cell <= last; cell++) {
        Outcome outcome = workload->cells[cell].outcome;
        const long major = strtol(strchr(grid_cell(results->grid, cell)->id, '=') + 1, NULL, 10);
        outcome.compiler_version = text_of("%s version %ld.1.0", family, major);
        results_add(results, TABLE_OUTCOMES, (Place){0, cell}, &outcome);
        results_add(results, TABLE_RECIPES, (Place){0, cell},
                    &(Recipe){.compiler = (char *[]){"cc", NULL}, .flags = (char *[]){NULL}});
    }
    if (step) {
        const Interval loss = {2, 1.9, 2.1};
        results_add(
            results, TABLE_SEARCHES, (Place){0},
            &(SearchRecord){
                .kind = SEARCH_COMPILERS, .cell = (int)last, .state = SEARCH_FOUND, .loss = loss});
        results_add(results, TABLE_CULPRITS, (Place){0},
                    &(Culprit){.name = "cc", .versions = step, .ratio = loss});
    }
    return results;
}

TEST_EACH(a_regression_tag_needs_the_release_before_it, releases)
{
    g_autoptr(Results) results = releases_timed("gcc", releases[_i].axes, releases[_i].step);
    const WorkloadResults *workload = results->workloads->pdata[0];
    const char *title = bug_of(results, workload->cell_count - 1, issue_title);
    ck_assert_msg(g_str_has_prefix(title, releases[_i].tag), "%s", title);
}

static const struct {
    const char *step, *words;
} starts[] = {
    {NULL, "with Clang 22 against Clang 14"},
    {"clang 19.1.7 against clang 16.0.6", "with Clang 19 to 22 against Clang 16"},
    {"clang 22.1.0 against clang 19.1.7", "with Clang 22 against Clang 19"},
    {"clang 14.1.0 against clang 13.0.1", "with Clang 22 against Clang 14"},
};

TEST_EACH(a_title_names_the_release_in_which_the_loss_began, starts)
{
    g_autoptr(Results) results = releases_timed("clang", "clang=14,22s", starts[_i].step);
    assert_has(bug_of(results, 1, issue_title), starts[_i].words);
    if (starts[_i].step)
        assert_has(bug_of(results, 1, issue_bugzilla), "Versions: with the slower build's flags");
}
