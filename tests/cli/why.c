// The time limit, and `why` where there is nothing to search. tests/long/why.c has the searches.
#include "tests/test.h"

#define COUNTED "$OM compare --out out --metric page-faults --threshold 5 --layout off --rounds 4 "

TEST(why_says_so_when_there_is_no_regression)
{
    compile("app", "behave.c", "-DSPINS=1");
    assert_has(expect(0, "cp app copy && " COUNTED "--why --prebuilt ./app ./copy").out,
               "no regression to explain");
    assert_has(expect(0, "$OM why out").out, "no regression to explain");
    assert_has(expect(2, "$OM why out --workload nothing").err, "no workload 'nothing'");
    assert_has(expect(2, "$OM why out --time-limit soon").err, "--time-limit must be a number");
    assert_has(expect(2, "$OM why").err, "give one results folder");
    expect(1, "test -e out/bug");
}

TEST(why_keeps_the_exit_code_and_writes_a_bug_even_without_sources)
{
    compile("old", "behave.c", "-DSPINS=1");
    compile("new", "behave.c", "-DSPINS=1 -DPAGES=400");
    const Ran ran = expect(1, COUNTED "--why --fail-on-regression --prebuilt ./old ./new");
    assert_has(ran.out, "Nothing could be tested, because the programs were built elsewhere");
    assert_has(read_file("out/bug/issue.md"), "There is no reproducer");
    assert_has(expect(0, "$OM why out --pair ./new ./old").out, "No regression to explain");
}

TEST(no_loss_is_searched_on_another_cpu_model_and_each_gets_its_bug)
{
    need_program("sqlite3");
    write_file("a.cfg", "defaults = { sources = \"behave.c\"; };\n"
                        "workloads = ({ name = \"a\"; }, { name = \"b|*\"; });\n"
                        "axes = { n = [\"-DSPINS=1\", \"-DSPINS=1 -DPAGES=400\"]; };");
    expect(0, "cp \"$PROGRAMS\"/behave.c . && $OM run a.cfg --out out --metric page-faults "
              "--threshold 5 --layout off --rounds 4 && rm behave.c && "
              "sqlite3 out/results.db \"UPDATE runs SET cpu = 'Z80'\"");
    const Ran ran = expect(0, "$OM why out --all");
    assert_has(ran.out, "Not searched: the loss was measured on Z80, and this machine has");
    assert_has(ran.out, "Bugs: out/bugs/README.md");
    ck_assert_uint_eq(json_array_size(at(read_json("out/report.json"), "bugs")), 2);
    assert_has(read_file("out/bugs/README.md"), "## Probably no compiler bug");
    assert_has(expect(0, "$OM why out").out, "because the loss was measured on Z80");
    assert_has(expect(2, "$OM bisect cure out").err, "measured on Z80");
    assert_has(expect(2, "$OM why out --all --pair a b").err, "not both");
}

TEST(the_time_limit_stops_a_build_and_passes_no_gate)
{
    write_file("project/build", "#!/bin/sh\nsleep 60\n");
    const Ran ran = expect(4, "$OM compare --out out --time-limit 1 --dir project --build ./build "
                              "--exe app 'gcc -O1' 'gcc -O2'");
    assert_has(ran.err, "the time limit ran out before anything was measured");
    ck_assert_double_lt(ran.seconds, 20);
}

TEST(the_time_limit_stops_the_rounds_with_a_report_and_the_run_resumes)
{
    compile("old", "behave.c", "-DSPINS=1");
    compile("new", "behave.c", "-DSPINS=1 -DPAGES=400");
    const char *command = "$OM compare --out out --metric page-faults --layout off --time-limit 2 "
                          "--rounds 100000 --fail-on-regression --prebuilt ./old ./new";
    const Ran ran = expect(1, "%s", command);
    assert_has(ran.out, "Regression:");
    assert_has(ran.err, "the time limit ran out");
    ck_assert_double_lt(ran.seconds, 20);
    const double rounds = number_at(workload_json(), "comparisons.0.rounds");
    assert_has(expect(1, "%s", command).err, "resuming");
    ck_assert_double_gt(number_at(workload_json(), "comparisons.0.rounds"), rounds);
}
