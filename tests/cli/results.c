// The results folder: what survives a kill, what resumes, and what still opens.
#include "tests/test.h"

#define COMPARE "$OM compare --out out --prebuilt --method lockstep "
#define WHEN_MEASURING                                                                             \
    "until [ \"$(sqlite3 -readonly out/results.db 'SELECT max(round) > 2 FROM trials' 2>&1)\" = "  \
    "1 ]; do sleep 0.05; done; "

static double query(const char *sql)
{
    return g_ascii_strtod(expect(0, "sqlite3 out/results.db \"%s\"", sql).out, NULL);
}

static void compile_pair(const char *flags)
{
    need_program("sqlite3");
    compile("a", "behave.c", text_of("%s -DSPINS=8000000", flags));
    compile("b", "behave.c", text_of("%s -DSPINS=9000000", flags));
}

static const struct {
    const char *name;
    int status;
} signals[] = {{"INT", 130}, {"TERM", 143}, {"KILL", 137}};

TEST_EACH(a_stopped_run_keeps_its_readings_and_resumes, signals)
{
    compile_pair("");
    expect(signals[_i].status, COMPARE "--rounds 12 a b & " WHEN_MEASURING "kill -%s $!; wait $!",
           signals[_i].name);
    assert_has(expect(0, "$OM report out").out, "The run is unfinished");
    const double first_ns = query("SELECT wall_ns FROM trials WHERE round = 1 AND cell = 0");

    assert_has(expect(0, COMPARE "--rounds 12 a b").err, "resuming");
    ck_assert_double_eq(query("SELECT count(*) FROM runs"), 1);
    ck_assert_double_eq(query("SELECT wall_ns FROM trials WHERE round = 1 AND cell = 0"), first_ns);
    ck_assert_double_eq(number_at(workload_json(), "comparisons.0.rounds"), 12);
}

TEST(a_changed_binary_or_a_finished_run_starts_afresh)
{
    compile_pair("");
    expect(143, COMPARE "--rounds 12 a b & " WHEN_MEASURING "kill $!; wait $!");
    compile("b", "behave.c", "");
    for (int runs = 2; runs <= 3; runs++) {
        assert_lacks(expect(0, COMPARE "--rounds 12 a b").err, "resuming");
        ck_assert_double_eq(query("SELECT count(DISTINCT run) FROM trials"), runs);
        ck_assert_double_eq(number_at(workload_json(), "comparisons.0.rounds"), 12);
    }
}

static const char *const victims[] = {"$tool", "$launcher", "$launcher $tool"};

TEST_REGISTERED(no_process_outlives_a_kill, (int)G_N_ELEMENTS(victims), TRUE)
{
    need_program("pgrep");
    compile("a", "behave.c", "-DFORK -DSPINS=60000000");
    compile("b", "behave.c", "-DFORK -DSPINS=70000000");
    // The kill comes when a child of a cell, not just the cell, is stopped.
    const Ran ran = sh(
        COMPARE
        "--rounds 1000 a b & tool=$!; "
        "until [ $(pgrep -c -r T -f \"^$PWD/[ab]\") -ge 2 ]; do kill -0 "
        "$tool || exit 99; [ $((n += 1)) -lt 1500 ] || { kill $tool; exit 98; }; sleep 0.01; done; "
        "launcher=$(pgrep -P $tool); kill -9 %s; wait $tool",
        victims[_i]);
    if (ran.status == 98 && text_has(sh("$OM report out").out, "cannot be told from a busy core"))
        skip("the core is too busy for a program with children to be measured in lockstep");
    ck_assert_int_eq(ran.status, _i == 1 ? 4 : 137);
    expect(0, "for i in $(seq 100); do pgrep -r RSDT -f \"^$PWD/[ab]\" || exit 0; sleep 0.05; "
              "done; exit 1");
}

TEST(a_second_run_keeps_out_of_a_folder_in_use)
{
    compile_pair("");
    assert_has(expect(2, COMPARE "--rounds 1000 a b 2> log & " WHEN_MEASURING COMPARE
                                 "a b; status=$?; kill $!; wait; exit $status")
                   .err,
               "another optmatrix is running in out");
}

TEST(a_report_needs_only_the_database)
{
    expect(0, "mkdir src copy; cp \"$PROGRAMS\"/sort.c src; $OM compare --out out --rounds 3 "
              "--layout off 'gcc -O0' 'gcc -O2' -- src/sort.c");
    expect(0, "mv out/results.db out/report.* copy; rm -r out src");
    ck_assert_str_eq(expect(0, "$OM report copy --format md").out, read_file("copy/report.md"));
    expect(0, "$OM report copy --format json | cmp - copy/report.json");
}

static const struct {
    const char *damage, *message;
} damages[] = {
    {"sqlite3 out/results.db 'PRAGMA user_version = 99'",
     "has format 99, but this optmatrix reads up to 3"},
    {"sqlite3 out/results.db 'UPDATE trials SET cell = 999'",
     "is damaged: a row of 'trials' makes no sense"},
    {"rm out/results.db; sqlite3 out/results.db 'CREATE TABLE mine (x)'",
     "is not an optmatrix database"},
    {"seq 1000 > out/results.db", "file is not a database"},
};

TEST_EACH(a_database_that_cannot_be_read_says_why, damages)
{
    need_program("sqlite3");
    expect(0, "mkdir out; sqlite3 out/results.db < \"$ROOT\"/tests/data/format-1.sql; %s",
           damages[_i].damage);
    assert_has(expect(2, "$OM report out").err, damages[_i].message);
    if (_i == 1) // an old run that is damaged is no reason to refuse a new one
        return;
    expect(2, "cp out/results.db before; $OM compare --out out --prebuilt /bin/true /bin/echo");
    expect(0, "cmp out/results.db before");
}

TEST(results_of_format_1_open_whole)
{
    need_program("sqlite3");
    expect(0, "mkdir out; sqlite3 out/results.db < \"$ROOT\"/tests/data/format-1.sql; $OM report "
              "out --format json > out/report.json");
    ck_assert_uint_eq(json_array_size(at(workload_json(), "cells")), 8);
    const json_t *regression = find_comparison(workload_json(), "lto=on,pgo=off,aliasing=strict",
                                               "lto=on,pgo=on,aliasing=strict");
    ck_assert_str_eq(text_at(regression, "verdict"), "slower");
    ck_assert_str_eq(text_at(regression, "functions.0.name"), "arc_compare");
    ck_assert_double_gt(number_at(workload_json(), "cells.0.counters.task-clock"), 0);
    const json_t *gain = find_comparison(workload_json(), "lto=off,pgo=off,aliasing=strict",
                                         "lto=off,pgo=on,aliasing=strict");
    ck_assert_double_gt(number_at(gain, "layout.ratio"), 0);
    // A new run goes in beside the old one.
    expect(0, "$OM compare --out out --rounds 2 --prebuilt --no-check /bin/true /bin/echo");
    ck_assert_double_eq(query("SELECT count(DISTINCT run) FROM trials"), 2);
}
