// Measurements that would mean less than they seem to, and what -v says of each decision.
#include "tests/test.h"

#define COMPARE "$OM compare --out out --prebuilt "

static const struct {
    const char *flags, *options;
} clocks[] = {{"", ""}, {"-DPHASES=6", "--method lockstep"}, {"", "--method solo"}};

TEST_EACH(a_program_that_runs_for_a_fixed_time_is_found_out, clocks)
{
    compile("a", "clock.c", text_of("-DTAG='\"a\"' %s", clocks[_i].flags));
    compile("b", "clock.c", text_of("-DTAG='\"b\"' %s", clocks[_i].flags));
    const Ran ran = expect(0, COMPARE "--rounds 4 --threshold 20 %s a b", clocks[_i].options);
    assert_has(ran.out, "its time says nothing about its speed");
    assert_has(ran.out, "read that with metrics");
    ck_assert(json_is_true(at(workload_json(), "fixed_time")));
    ck_assert_str_eq(text_at(workload_json(), "comparisons.0.method"), "solo");
    ck_assert_double_ge(number_at(workload_json(), "cells.0.seconds"), 0.06);
}

// Each stop is a voluntary switch. So is each sample by ptrace, so the profile may fail later.
TEST(a_program_that_fails_only_when_paused_still_works)
{
    write_file("p.c", "#include <sys/resource.h>\n#include <time.h>\nint tag = N;\n"
                      "int main(void) { struct rusage u; while (clock() < 30000);\n"
                      "getrusage(RUSAGE_SELF, &u); return u.ru_nvcsw > 3; }\n");
    const Ran ran = sh("$OM compare --out out --method solo --rounds 2 --layout off 'gcc -DN=1' "
                       "'gcc -DN=2' -- p.c");
    assert_has(ran.err, "works alone, but not when it is paused");
}

TEST(a_program_with_fixed_work_or_a_sleep_is_cleared_by_its_pause)
{
    compile("a", "behave.c", "-DSPINS=20000000 -DSLEEP_US=300000");
    compile("b", "behave.c", "-DSPINS=20000001 -DSLEEP_US=300000");
    const Ran ran = expect(0, COMPARE "-v --rounds 2 a b");
    if (!text_has(ran.err, "pausing a run of"))
        skip("the machine is too noisy for two equal programs to take about as long");
    ck_assert(json_is_false(at(workload_json(), "fixed_time")));
}

static const struct {
    const char *options, *gap, *caveat;
} checks[] = {
    {"", "no-output", "standard output is empty, so checking it proved nothing"},
    {"--run '{exe}; echo'", "no-output", "--check 'cmp FILE {dir}/RIGHT'"},
    {"--check true", "passes-nothing", "so it may prove nothing"},
    {"--check '! grep -q error'", "passes-nothing", "so it may prove nothing"},
    {"--check 'cmp result {dir}/right'", "", NULL},
    {"--run '{exe} && cksum result'", "", NULL},
};

TEST_EACH(a_check_that_cannot_fail_gets_a_caveat, checks)
{
    write_file("a", "#!/bin/sh\necho 42 > result; echo working >&2");
    write_file("right", "42\n");
    const Ran ran = expect(0, "cp a b; " COMPARE "--rounds 2 %s a b", checks[_i].options);
    ck_assert_str_eq(text_at(workload_json(), "check_gap"), checks[_i].gap);
    if (checks[_i].caveat)
        assert_has(ran.out, checks[_i].caveat);
    else
        assert_lacks(ran.out, "because it is wrong");
}

TEST(time_in_a_library_that_no_cell_builds_gets_a_caveat)
{
    need_sampler();
    write_file("a.c", "#include <string.h>\nchar text[1 << 18]; volatile long sum = N;\n"
                      "int main(void) { memset(text, 1, sizeof text - 1);\n"
                      "for (int i = 0; i < 8000; i++) sum += strlen(text + (sum & 1)); }\n");
    const Ran ran = expect(0, "$OM compare --out out --rounds 2 --layout off 'gcc -O1 -DN=1' "
                              "'gcc -O1 -DN=2' -- a.c");
    assert_has(ran.out, "of the baseline's samples are in libc");
}

TEST(the_log_has_each_command_once_and_each_decision)
{
    const Ran ran = expect(0, "$OM compare -v --out out --metric page-faults 'gcc -DPAGES=1000' "
                              "'gcc -DPAGES=1100' 'gcc -DPAGES=3000' -- \"$PROGRAMS\"/behave.c");
    g_auto(GStrv) parts = g_strsplit(ran.err, "gcc -DPAGES=3000 runs as: ", -1);
    ck_assert_uint_eq(g_strv_length(parts), 2);
    assert_has(ran.err, "solo, since stopping and starting a program would disturb");
    assert_has(ran.err, "gcc -DPAGES=1100 for the layout check");
    assert_has(ran.err, "layout check: none, since no finding that alignment could give");
    assert_has(ran.err, "since no comparison wants another");
}

static const struct {
    int percent;
    const char *complaint;
} shares[] = {{0, "the metric minor-faults:u was never counted in a run of variant=a"},
              {55, "the metric minor-faults:u was counted for only 5"}};

TEST_EACH(a_metric_that_was_not_counted_throughout_is_not_judged, shares)
{
    write_file("a", "#!/bin/sh\necho 42");
    if (sh("cp a b; " COMPARE "--rounds 2 --metric minor-faults:u a b").status != 0)
        skip("perf events are refused here");
    if (sh("ldd $OM | grep -q libasan").status == 0)
        skip("ASan allows no preloaded library before its own");
    compile("share.so", "shared_counter.c",
            text_of("-shared -fPIC -DPERCENT=%d", shares[_i].percent));
    const Ran ran =
        expect(4, "LD_PRELOAD=$PWD/share.so " COMPARE "--rounds 2 --metric minor-faults:u a b");
    assert_has(ran.err, shares[_i].complaint);
    ck_assert_uint_eq(json_array_size(at(workload_json(), "comparisons")), 0);
}
