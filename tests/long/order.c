// The order of a run, its time limit, and --more. Page faults stand in for time.
#include "tests/test.h"

#define COUNTED "$OM compare --out out --metric page-faults "
#define BEHAVE " -- \"$PROGRAMS\"/behave.c"

// A compiler that takes a minute over a variant with -DSTALL, until the file `hurry` is there.
static void write_stalling_compiler(void)
{
    write_file("cc",
               "#!/bin/sh\ncase \"$*\" in *-DSTALL*behave.c*) [ -e hurry ] || sleep 60;; esac\n"
               "exec gcc \"$@\"\n");
    expect(0, "chmod +x cc");
}

TEST(a_baseline_whose_output_changes_stops_the_builds)
{
    write_stalling_compiler();
    const Ran ran =
        expect(3, COUNTED "-j 2 './cc -DCLOCK' './cc -DCLOCK -DSTALL' "
                          "'./cc -DCLOCK -DSTALL -O1' './cc -DCLOCK -DSTALL -O2'" BEHAVE);
    ck_assert_double_lt(ran.seconds, 40);
    assert_has(text_at(workload_json(), "cells.0.detail"), "its output changes from run to run");
    ck_assert_str_eq(text_at(workload_json(), "cells.3.status"), "skipped");
    assert_has(text_at(workload_json(), "cells.3.detail"), "the baseline's output changes");
}

TEST(every_verdict_comes_before_any_deeper_work)
{
    write_file(
        "suite.cfg",
        text_of("flags = \"-O2 -DSPINS=1\"; measure = { metric = \"page-faults\"; };\n"
                "defaults = { sources = [\"%s/behave.c\"]; };\n"
                "workloads = ({ name = \"one\"; }, { name = \"two\"; run = \"{exe} x\"; });\n"
                "axes = { size = [\"-DPAGES=1000\", \"-DPAGES=1100\"]; };\n",
                g_getenv("PROGRAMS")));
    const char *log = expect(0, "$OM run suite.cfg --out out").err;
    const char *verdict = strstr(log, "two: verdicts so far: 1 slower");
    ck_assert_msg(verdict && strstr(log, "estimate: ") && strstr(log, "estimate: ") < verdict, "%s",
                  log);
    ck_assert_msg(strstr(log, "relinking") > verdict, "%s", log);
    ck_assert(json_is_false(at(workload_json(), "comparisons.0.layout.explains")));
}

// `b` has the flags that are given, and `c` does not compile.
static void write_suite(const char *flags_of_b)
{
    write_file("bad.c", "int main(void) { return missing; }\n");
    write_file(
        "suite.cfg",
        text_of("flags = \"-O2 -DSPINS=1\"; measure = { metric = \"page-faults\"; };\n"
                "defaults = { sources = [\"%s/behave.c\"]; };\n"
                "workloads = ({ name = \"a\"; flags = \"-DPAGES=(1000+N*1000)\"; },\n"
                "{ name = \"b\"; flags = \"%s\"; }, { name = \"c\"; sources = [\"bad.c\"]; });\n"
                "axes = { n = [\"-DN=0\", \"-DN=1\"]; };\n",
                g_getenv("PROGRAMS"), flags_of_b));
}

static const char *ask(const char *sql)
{
    return expect(0, "sqlite3 out/results.db '%s' | paste -sd ' '", sql).out;
}

#define RUN_SUITE "$OM run suite.cfg --out out "
#define LATEST "run = (SELECT max(run) FROM runs)"

TEST(a_suite_profiles_only_its_losses_and_tells_of_a_failure_at_once)
{
    write_suite("-DPAGES=(1100-N*100)");
    const char *log = expect(3, RUN_SUITE).err;
    const char *failure = strstr(log, "c: n=-DN=0: build-failed: compiling failed: bad.c");
    ck_assert_msg(failure && failure < strstr(log, "checking output"), "%s", log);
    const json_t *report = read_json("out/report.json");
    ck_assert(json_is_true(at(report, "workloads.0.comparisons.0.regression")));
    ck_assert_str_eq(text_at(report, "workloads.1.comparisons.0.verdict"), "faster");
    ck_assert(json_is_null(at(report, "workloads.1.comparisons.0.layout")));
    ck_assert_str_eq(ask("SELECT DISTINCT workload FROM samplings"), "0\n");

    expect(3, RUN_SUITE "--workload b");
    ck_assert_str_eq(ask("SELECT DISTINCT run, workload FROM samplings ORDER BY 2"), "1|0 1|1\n");
    ck_assert(json_is_false(
        at(read_json("out/report.json"), "workloads.1.comparisons.0.layout.explains")));
}

TEST(a_part_of_a_suite_is_added_to_what_the_folder_holds)
{
    write_suite("-DPAGES=(2000-N*1000)");
    assert_has(expect(2, RUN_SUITE "--workload d").err,
               "no workload 'd'; choose from 'a', 'b', 'c'");
    expect(0, RUN_SUITE "--workload b");
    ck_assert_str_eq(expect(0, "ls out/builds | wc -l").out, "2\n");
    expect(0, RUN_SUITE "--workload a");
    ck_assert_str_eq(ask("SELECT run, suite_size, finished FROM runs"), "1|3|1\n");
    const json_t *before = read_json("out/report.json");
    ck_assert_str_eq(text_at(before, "workloads.0.comparisons.0.verdict"), "faster");
    ck_assert_str_eq(text_at(before, "workloads.1.name"), "a");

    write_suite("-DPAGES=(2000+N*1000)");
    assert_has(expect(2, RUN_SUITE "--workload b --more").err, "has changed");
    expect(0, RUN_SUITE "--workload b");
    const json_t *after = read_json("out/report.json");
    ck_assert(
        json_equal(at(after, "workloads.0.comparisons"), at(before, "workloads.1.comparisons")));
    ck_assert_str_eq(text_at(after, "workloads.1.comparisons.0.verdict"), "slower");
    ck_assert_str_eq(ask("SELECT run, name, carried FROM workloads ORDER BY 1, 2"),
                     "1|a|0 1|b|0 2|a|1 2|b|0\n");

    expect(0, RUN_SUITE "--workload a --more");
    ck_assert_double_ge(number_at(read_json("out/report.json"), "workloads.0.comparisons.0.rounds"),
                        2 * number_at(after, "workloads.0.comparisons.0.rounds"));
    assert_has(expect(0, RUN_SUITE "--workload b --threshold 2").err, "starting a new run");
    ck_assert_str_eq(ask("SELECT name FROM workloads WHERE " LATEST), "b\n");
}

TEST(a_gain_is_not_built_again_for_remarks)
{
    const Ran ran = expect(0, COUNTED "'gcc -O2 -DPAGES=2000' 'gcc -O2 -DPAGES=500'" BEHAVE);
    ck_assert_str_eq(text_at(workload_json(), "comparisons.0.verdict"), "faster");
    assert_lacks(ran.err, "asking the compiler why");
}

TEST(a_time_limit_measures_what_was_built_and_says_what_was_not)
{
    write_stalling_compiler();
    const char *command = COUNTED "-j 2 --time-limit 12 --layout off --rounds 3 './cc -DSPINS=1' "
                                  "'./cc -DSPINS=1 -DPAGES=400' './cc -DSTALL -DSPINS=2'" BEHAVE;
    const Ran ran = expect(4, "%s", command);
    ck_assert_double_lt(ran.seconds, 18);
    assert_has(ran.out, "The time limit left out or cut short: 1 of 3 builds");
    assert_has(text_at(read_json("out/report.json"), "left_out"), "1 of 3 builds");
    assert_lacks(ran.err, "3 of 3 done");
    assert_lacks(ran.out, "--more");
    ck_assert_str_eq(text_at(workload_json(), "comparisons.0.verdict"), "slower");
    assert_has(expect(0, "touch hurry; %s", command).err, "reused 2 of 3 builds");
    ck_assert_str_eq(text_at(workload_json(), "cells.2.status"), "ok");
}

TEST(more_adds_rounds_to_the_same_run)
{
    compile("old", "behave.c", "-DSPINS=1");
    compile("new", "behave.c", "-DSPINS=1 -DPAGES=400");
    assert_has(expect(2, COUNTED "--more --prebuilt ./old ./new").err, "no run to add to");
    expect(0, COUNTED "--rounds 5 --prebuilt ./old ./new");
    assert_has(expect(0, COUNTED "--more --rounds 2 --prebuilt ./old ./new").err, "adding rounds");
    ck_assert_double_eq(number_at(workload_json(), "comparisons.0.rounds"), 7);
    expect(0, COUNTED "--more --prebuilt ./old ./new");
    ck_assert_double_eq(number_at(workload_json(), "comparisons.0.rounds"), 14);
    compile("new", "behave.c", "-DSPINS=1 -DPAGES=500");
    assert_has(expect(2, COUNTED "--more --prebuilt ./old ./new").err, "has changed");
}

TEST(a_second_run_that_disagrees_with_the_first_says_so)
{
    compile("old", "behave.c", "-DSPINS=1");
    compile("new", "behave.c", "-DSPINS=1 '-DPAGES=atoi(getenv(\"LOAD\"))'");
    const char *command = COUNTED "--prebuilt ./old ./new";
    expect(0, "LOAD=400 %s", command);
    assert_lacks(expect(0, "LOAD=400 %s", command).out, "different times");
    assert_has(expect(0, "LOAD=900 %s", command).out, "Timed at different times");
}

static const struct {
    const char *compiler, *flags, *how;
} links[] = {
    {"gcc", "-flto", "-- app/main.c app/part.c"},
    {"gcc", "-flto", "--dir app --build make --exe app"},
    {"clang", "-flto", "-- app/main.c app/part.c"},
    {"clang", "-flto=thin", "--dir app --build make --exe app"},
};

TEST_EACH(a_shift_is_a_plain_link, links)
{
    need_program(links[_i].compiler);
    write_file("app/part.c", "int part(int x) { return x + 1; }\n");
    write_file("app/Makefile", "app: main.o libpart.a\n\t$(CC) $^ -o $@\n"
                               "libpart.a: part.o\n\t$(AR) rc $@ $^\n");
    const char *variant =
        text_of("%s -O2 %s -DSPINS=1 -DPAGES=", links[_i].compiler, links[_i].flags);
    const Ran ran =
        expect(0,
               "(cat \"$PROGRAMS\"/behave.c; echo 'int part(int); __attribute__(("
               "constructor)) void first(void) { spins = part(spins); }') > app/main.c; " COUNTED
               "-v '%s1100' '%s1000' %s",
               variant, variant, links[_i].how);
    assert_lacks(ran.err, "repeating LTO");
    ck_assert(json_is_false(at(workload_json(), "comparisons.0.layout.explains")));
    ck_assert_str_eq(expect(0, "grep -l -e '-fno-lto' out/builds/*/shift-*/build.log | wc -l").out,
                     "6\n");
}

TEST(a_program_that_needs_the_files_beside_it_is_timed_as_built)
{
    write_file("app/Makefile", "app: main.o\n\t$(CC) $^ -o $@\n\ttouch app.data\n");
    write_file("needs.c", "__attribute__((constructor)) void first(int argc, char **argv) {\n"
                          "    char path[4096];\n"
                          "    sprintf(path, \"%s.data\", argv[0]);\n"
                          "    if (access(path, F_OK)) exit(1);\n"
                          "}\n");
    const Ran ran = expect(0, "cat \"$PROGRAMS\"/behave.c needs.c > app/main.c; " COUNTED
                              "--dir app --build make --exe app 'gcc -DSPINS=1 -DPAGES=1000' "
                              "'gcc -DSPINS=1 -DPAGES=1100 -DOTHER=1 -O1'");
    assert_has(ran.out, "the layout check could not be made");
    assert_has(expect(0, "$OM bisect flags out").out, "Culprit: -DPAGES=1100");
    ck_assert_str_eq(text_at(workload_json(), "cells.1.status"), "ok");
}
