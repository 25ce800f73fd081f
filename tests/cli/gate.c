// Page faults stand in for time, so that every verdict here is certain.
#include "tests/test.h"

#define RUN "$OM run gate.cfg --out out --metric page-faults --layout off "

// With `baseline`, the cell that is worse comes first on its axis, so it is no regression.
static void write_experiment(const char *rest)
{
    write_file("gate.cfg", text_of("workloads = ({ sources = [\"%s/behave.c\"]; });\n"
                                   "flags = \"-DSPINS=1\"; %s",
                                   g_getenv("PROGRAMS"), rest));
}

TEST(slower_than_the_baseline_fails_only_the_gate_that_asks_for_it)
{
    write_experiment("axes = { a = [\"-DPAGES=900\", \"-DPAGES=300\"]; };"
                     "baseline = \"a=-DPAGES=300\";");
    assert_lacks(expect(0, RUN "--fail-on-regression --fail-on inconclusive").out, "The gate");
    const char *text = expect(1, RUN "--fail-on 'regression, slower'").out;
    assert_has(text, "The gate fails on slower: a=-DPAGES=900 is worse than the baseline");
    assert_has(text, "To find the cause: optmatrix why out --pair a=-DPAGES=300 a=-DPAGES=900");
}

TEST(a_regression_fails_by_either_name)
{
    write_experiment("axes = { a = [\"-DPAGES=300\", \"-DPAGES=900\"]; };");
    assert_has(expect(1, RUN "--fail-on regression --fail-on inconclusive").out,
               "The gate fails on regression");
    assert_has(expect(1, RUN "--fail-on-regression").out, "cause: optmatrix why out Report:");
    expect(0, RUN);
}

TEST(an_open_comparison_fails_only_the_gate_that_asks_for_it)
{
    // The budget ends after the first round, and one round settles nothing.
    write_experiment("axes = { a = [\"-DPAGES=300\", \"-DPAGES=900\"]; };");
    expect(0, RUN "--budget 0.0001 --fail-on regression,slower");
    const char *text = expect(1, RUN "--budget 0.0001 --fail-on inconclusive").out;
    assert_has(text, "is not settled");
    assert_has(text, "To settle it: optmatrix run --more gate.cfg --out out");
}

static const struct {
    const char *list, *complaint;
} bad_lists[] = {
    {"slowr", "--fail-on: unknown condition 'slowr'; did you mean 'slower'?"},
    {"regression,any", "unknown condition 'any'"},
    {"''", "--fail-on: give regression, slower or inconclusive"},
    {"slower,", "not 'slower,'"},
};

TEST_EACH(a_bad_list_is_refused_before_anything_is_built, bad_lists)
{
    write_experiment("axes = { a = [\"-O1\", \"-O2\"]; };");
    assert_has(expect(2, RUN "--slurm --fail-on %s", bad_lists[_i].list).err,
               bad_lists[_i].complaint);
    assert_has(expect(2, "$OM compare --out out --fail-on %s --prebuilt /bin/true /bin/false",
                      bad_lists[_i].list)
                   .err,
               bad_lists[_i].complaint);
    ck_assert(!g_file_test("out", G_FILE_TEST_EXISTS));
}
