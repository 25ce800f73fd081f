#include "matrix/stats/outlook.h"
#include "matrix/stats/assessment.h"
#include "tests/support/synthetic.h"
#include "tests/test.h"

static const struct {
    int rounds, cpus;
    double seconds, noise, change, budget;
    const char *said, *unsaid; // nothing at all is said where the first is NULL
} races[] = {
    {6, 2, 2, 0.2, 1, 120, "one thread on one CPU, which allows lockstep; or a shorter run",
     "task-clock"},
    {6, 1, 0.1, 0.2, 1, 10, "--method auto", "shorter run"},
    {4, 2, 2, 0.2, 1, 120, NULL, NULL},   // too early to tell
    {6, 2, 2, 0.2, 1.3, 600, NULL, NULL}, // open, but the budget will show it
    {6, 2, 2, 0.02, 1, 1200, NULL, NULL}, // steady enough
};

static Results *noisy_results(int rounds, double seconds, double noise, double change)
{
    static const double draws[] = {-1.2, 0.4, 1.1, -0.5, 0.9, -0.7};
    Results *results = synthetic_results("a=0,1", METHOD_SOLO);
    for (int round = 1; round <= rounds; round++) {
        const Trial trial = {TRIAL_SOLO, AS_BUILT, round, .heat = round};
        synthetic_trial(results, 0, trial, seconds);
        synthetic_trial(results, 1, trial, seconds * change * exp(noise * draws[round - 1]));
    }
    return results;
}

static char *describe(Results *results, double budget)
{
    ((WorkloadResults *)results->workloads->pdata[0])->record.budget_seconds = budget;
    g_autoptr(Assessment) assessment = assessment_new(results, 0);
    return outlook_describe(assessment);
}

TEST_EACH(a_race_that_cannot_settle_says_what_would_work, races)
{
    g_autoptr(Results) results =
        noisy_results(races[_i].rounds, races[_i].seconds, races[_i].noise, races[_i].change);
    results->run.cpu_count = races[_i].cpus;
    results->run.method = races[_i].cpus > 1 ? METHOD_AUTO : METHOD_SOLO;
    g_autofree char *text = describe(results, races[_i].budget);
    if (!races[_i].said) {
        ck_assert_pstr_eq(text, NULL);
        return;
    }
    assert_has(text, races[_i].said);
    assert_lacks(text, races[_i].unsaid);
}

TEST(the_budget_that_is_advised_shows_what_it_promises)
{
    g_autoptr(Results) results = noisy_results(6, 2, 0.2, 1.06);
    g_autofree char *first = describe(results, 120);
    char *rest = NULL;
    const double budget = g_ascii_strtod(strstr(first, "--budget ") + strlen("--budget "), &rest);
    ck_assert_double_gt(budget, 240);
    ck_assert_double_le(g_ascii_strtod(rest + strlen(", to show "), NULL), 6);
    g_autofree char *second = describe(results, budget);
    ck_assert_pstr_eq(second, NULL);
}
