// Figures that a program prints, and Google Benchmark's.
#include "tests/test.h"

#define PACK                                                                                       \
    "{ name = \"pack\"; pattern = \"pack ([-0-9.,]+) MB/s\"; unit = \"MB/s\"; better = "           \
    "\"higher\"; }"
#define TOOK "{ name = \"took\"; pattern = \"took ([0-9.]+) s\"; unit = \"s\"; }"

// The cell prints `rate` where the baseline prints 1,000.0.
static void write_experiment(const char *metrics, const char *rate)
{
    expect(0, "cp \"$PROGRAMS\"/metrics/figures.c .");
    write_file(
        "e.cfg",
        text_of(
            "workloads = ( { name = \"w\"; sources = \"figures.c\"; run = \"{exe} {dir}/log\";\n"
            "  metrics = %s; } );\n"
            "axes = { rate = ({ name = \"a\"; flags = \"-O1\"; },\n"
            "  { name = \"b\"; flags = \"-O1 -DPACK='\\\"%s\\\"'\"; }); };\n",
            metrics, rate));
}

static const json_t *entry_named(const char *name)
{
    const json_t *entry = find_by(at(read_json("out/report.json"), "workloads"), "name", name);
    ck_assert_msg(entry, "there is no entry %s", name);
    return entry;
}

TEST(each_figure_is_an_entry_and_one_run_serves_them_all)
{
    write_experiment("(" PACK "," TOOK ")", "800.0");
    const Ran ran = expect(
        1,
        "$OM run e.cfg --out out --rounds 4 --layout off --method lockstep --fail-on regression");
    assert_has(ran.out, "25.00% slower");
    assert_has(ran.out, "20% lower MB/s");
    assert_has(ran.out, "1,000 MB/s");
    assert_has(ran.out, "w/pack and w/took: A cell may be fast because it is wrong.");
    const json_t *pack = entry_named("w/pack"), *took = entry_named("w/took");
    ck_assert_str_eq(text_at(pack, "unit"), "MB/s");
    ck_assert_str_eq(text_at(pack, "better"), "higher");
    ck_assert_double_eq_tol(number_at(pack, "cells.1.value"), 800, 1e-3);
    ck_assert_double_eq_tol(number_at(pack, "comparisons.0.ratio"), 1.25, 1e-6);
    ck_assert_str_eq(text_at(took, "better"), "lower");
    ck_assert_str_eq(text_at(took, "comparisons.0.verdict"), "same");
    ck_assert_double_eq(number_at(took, "comparisons.0.rounds"), 4);

    // A run for each metric would double what is logged.
    const long both = strtol(expect(0, "wc -l <log; rm log").out, NULL, 10);
    expect(0, "$OM run e.cfg --out out --rounds 2 --layout off --method lockstep --more");
    ck_assert_double_eq(number_at(entry_named("w/took"), "comparisons.0.rounds"), 6);
    write_experiment("(" PACK ")", "800.0");
    expect(0, "rm log; $OM run e.cfg --out one --rounds 4 --layout off --method lockstep");
    ck_assert_int_eq(strtol(expect(0, "wc -l <log").out, NULL, 10), both);

    expect(0, "$OM bug out --workload w/pack");
    assert_has(read_file("out/bug/issue.md"), "800 MB/s against 1,000 MB/s");
    assert_has(expect(0, "ROUNDS=1 sh out/bug/reproduce.sh").out,
               "base 1000 MB/s cell 800 MB/s ratio 1.250");
}

TEST(a_difference_in_the_last_digit_is_no_verdict)
{
    write_experiment("( { name = \"n\"; pattern = \"pack ([0-9]+)\"; } )", "2");
    expect(0, "sed -i 's/1,000.0/3/' figures.c; $OM run e.cfg --out out --rounds 3 --layout off");
    ck_assert_str_eq(text_at(entry_named("w/n"), "comparisons.0.verdict"), "inconclusive");
}

TEST(a_cell_without_a_usable_figure_has_failed)
{
    write_experiment("(" PACK "," TOOK ")", "0.0");
    expect(3, "$OM run e.cfg --out out --rounds 2");
    ck_assert_str_eq(text_at(entry_named("w/took"), "cells.1.status"), "wrong-output");
    assert_has(text_at(entry_named("w/pack"), "cells.1.detail"), "it printed 0.0 for 'pack'");
}

static const struct {
    const char *statement; // N is 1 in the baseline, and 2 in the cell
    const char *detail;    // NULL where the cell is right
} programs[] = {
    {"printf(\"sum %d\\ntook 1.00 s\\n\", N)", "a line is \"sum 2\", expected \"sum 1\""},
    {"puts(N == 1 ? \"took 600.0 ms\" : \"took 1.200 s\")", "its unit differs"},
    // Its own path, and a date that changes at every second run.
    {"FILE *f = fopen(argv[1], \"a\"); fputc('x', f); "
     "printf(\"%s\\nday %ld\\nsum 1\\ntook %d.00 s\\n\", argv[0], ftell(f) / 2, N)",
     NULL},
    // It works for a fixed time, and the cell gets less done.
    {"int n = 0; for (double end = now() + 0.05; now() < end; n += n < 10 / N) "
     "for (clock_t c = clock(); clock() < c + 2000;); printf(\"got to %d\\ntook 1.00 s\\n\", n)",
     NULL},
};

TEST_EACH(a_cell_must_print_the_baselines_results_and_units, programs)
{
    write_file("p.c", text_of("#include <stdio.h>\n#include <time.h>\nint tag = N;\n"
                              "double now(void) { struct timespec t; timespec_get(&t, TIME_UTC); "
                              "return t.tv_sec + t.tv_nsec / 1e9; }\n"
                              "int main(int argc, char **argv) { %s; }\n",
                              programs[_i].statement));
    write_file("e.cfg",
               "workloads = ( { name = \"w\"; sources = \"p.c\"; run = \"{exe} {dir}/log\";"
               "metrics = ( { name = \"t\"; pattern = \"took ([0-9.]+)\"; } ); } );\n"
               "axes = { n = [\"-DN=1\", \"-DN=2\"]; };\n");
    expect(programs[_i].detail ? 3 : 0, "$OM run e.cfg --out out --rounds 2 --layout off");
    if (programs[_i].detail)
        assert_has(text_at(entry_named("w/t"), "cells.1.detail"), programs[_i].detail);
}

static const struct {
    const char *base, *cell; // flags of tests/programs/metrics/timed.c
    const char *reason;      // NULL for lockstep
} clocks[] = {
    {"'-DNOW=gettimeofday(&rough, NULL)' -DBEST=3", "-DBEST=3 '-DBEFORE=usleep(100)'", NULL},
    {"", "-static", "the figure of n=b was"},
    {"'-DNOW=syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &exact)'", "", "the figure of n=a was"},
    {"", "'-DDURING=usleep(500)'", "n=b sleeps or waits in the part that it times"},
    {"", "'-DBEFORE=if (getenv(\\\"LD_PRELOAD\\\")) abort()'", "n=b fails under the clock"},
};

// The cell has twice the work.
TEST_EACH(a_timed_program_runs_in_lockstep_only_if_the_clock_takes_in_every_cell, clocks)
{
    expect(0, "cp \"$PROGRAMS\"/metrics/timed.c .");
    write_file("e.cfg",
               text_of("workloads = ( { name = \"w\"; sources = \"timed.c\";\n"
                       "  metrics = ( { name = \"t\"; pattern = \"took ([0-9.]+)\"; } ); } );\n"
                       "axes = { n = ({ name = \"a\"; flags = \"-DN=1 %s\"; },\n"
                       "  { name = \"b\"; flags = \"-DN=2 %s\"; }); };\n",
                       clocks[_i].base, clocks[_i].cell));
    const Ran ran = expect(
        0, "unset LD_PRELOAD; $OM run e.cfg --out out --rounds 3 --layout off --method lockstep");
    const json_t *comparison = at(entry_named("w/t"), "comparisons.0");
    ck_assert_str_eq(text_at(comparison, "method"), clocks[_i].reason ? "solo" : "lockstep");
    if (clocks[_i].reason)
        assert_has(expect(0, "tr -d '`' <out/report.md").out, clocks[_i].reason);
    else
        ck_assert_double_gt(number_at(comparison, "ratio"), 1.5);
    assert_lacks(ran.out, "/proc/");
}

// Each run, `prepare` and `check` log what they have preloaded.
TEST(the_clock_joins_the_users_libraries_and_reaches_only_the_program)
{
    expect(0,
           "cp \"$PROGRAMS\"/metrics/timed.c .; gcc -shared -fPIC \"$PROGRAMS\"/metrics/slower.c "
           "-ldl -o slower.so");
    write_file("e.cfg",
               "workloads = ( { name = \"w\"; sources = \"timed.c\"; flags = \"-DN=1\";\n"
               "  prepare = \"echo helper $LD_PRELOAD >>{dir}/log\";\n"
               "  check = \"echo helper $LD_PRELOAD >>{dir}/log\";\n"
               "  run = \"echo program $LD_PRELOAD >>{dir}/log; {exe}\";\n"
               "  metrics = ( { name = \"t\"; pattern = \"took ([0-9.]+)\"; } ); } );\n"
               "axes = { n = ({ name = \"a\"; flags = \"\"; }, { name = \"b\";\n"
               "  env = [\"LD_PRELOAD={dir}/slower.so\", \"SLOWER_PERCENT=200\"]; }); };\n");
    expect(0, "LD_PRELOAD=libm.so.6 ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 $OM run "
              "e.cfg --out out --rounds 3 --layout off --method lockstep");
    const json_t *comparison = at(entry_named("w/t"), "comparisons.0");
    ck_assert_str_eq(text_at(comparison, "method"), "lockstep");
    ck_assert_double_gt(number_at(comparison, "ratio"), 2);
    ck_assert_str_eq(expect(0, "sed 's|/proc/.*|CLOCK|; s| /.*/| |' log | LC_ALL=C sort -u").out,
                     "helper libm.so.6\nprogram libm.so.6\nprogram libm.so.6:CLOCK\n"
                     "program slower.so\nprogram slower.so:CLOCK\n");
}

static const char *const mistakes[][2] = {
    {"( { name = \"m\"; pattern = \"speed ([0-9]+)\"; } )",
     "of rate=a, the pattern of 'm' (speed ([0-9]+)) matches nothing that it printed. Its standard "
     "output is: pack 1.0 MB/s pack 1,000.0 MB/s Its standard error is: took 2.5000 s"},
    {"\"google-benchmark\"", "it reported no benchmark"},
    {"\"gbench\"", "e.cfg:2: unknown metrics 'gbench'"},
    {"( { name = \"m\"; pattern = \"[0-9]+\"; } )", "e.cfg:2: a pattern needs one group"},
    {"( { name = \"m\"; pattern = \"([0-9]+\"; } )", "e.cfg:2: bad pattern"},
    {"( { name = \"m\"; pattern = \"(1)\"; better = \"more\"; } )", "\"lower\" or \"higher\""},
    {"( { name = \"m\"; } )", "a metric needs 'pattern'"},
    {"(" TOOK "," TOOK ")", "two metrics are called 'took'"},
    {"()", "'metrics' must be"},
};

TEST_EACH(a_mistake_in_metrics_is_named, mistakes)
{
    write_experiment(mistakes[_i][0], "1");
    const Ran ran = expect(2, "$OM run e.cfg --out out");
    assert_has(ran.err, mistakes[_i][1]);
    assert_lacks(ran.err, "resume");
}

TEST(a_program_that_runs_for_a_fixed_time_has_a_profile_for_each_rate)
{
    need_sampler();
    expect(0, "$OM run \"$CONFIGS\"/printed/printed.cfg --out out --rounds 6");
    const json_t *loss = at(entry_named("codec/pack"), "comparisons.0");
    ck_assert_str_eq(text_at(loss, "verdict"), "slower");
    ck_assert_str_eq(text_at(loss, "diagnosis.function"), "pack");
    ck_assert_ptr_null(find_by(at(loss, "functions"), "name", "unpack"));
    ck_assert_double_gt(number_at(loss, "functions.0.seconds"),
                        1.5 * number_at(loss, "functions.0.base_seconds"));
}

static void need_google_benchmark(void)
{
    if (!have_program("g++") || !g_file_test("/usr/include/benchmark", G_FILE_TEST_EXISTS))
        skip("g++ or libbenchmark-dev is not installed");
}

TEST(each_benchmark_has_a_result_and_a_profile_of_its_own)
{
    need_google_benchmark();
    need_sampler();
    expect(3, "mkdir micro; cd micro; cp \"$PROGRAMS\"/metrics/micro.cc .; $OM compare --out "
              "../out --metrics "
              "google-benchmark --libs -lbenchmark --rounds 4 --layout off "
              "--run '{exe} --benchmark_min_time=0.005 --benchmark_filter=-unwanted' 'gcc -O2' "
              "'gcc -O2 -DSLOW' -- micro.cc");
    ck_assert_uint_eq(json_array_size(at(read_json("out/report.json"), "workloads")), 6);
    const json_t *scale = entry_named("micro/scale<a, b>(c)+");
    ck_assert_str_eq(text_at(scale, "unit"), "ns");
    ck_assert_double_gt(number_at(scale, "cells.0.value"), 100);
    ck_assert_str_eq(text_at(scale, "comparisons.0.verdict"), "slower");
    assert_has(text_at(scale, "comparisons.0.diagnosis.function"), "scale");
    ck_assert_ptr_null(find_by(at(scale, "cells.1.symbols"), "name", "mix(unsigned int)"));
    ck_assert_str_eq(text_at(entry_named("micro/wall/real_time"), "comparisons.0.method"),
                     "lockstep");
    ck_assert_str_eq(text_at(entry_named("micro/gone"), "cells.1.status"), "skipped");
    ck_assert_str_eq(text_at(entry_named("micro/broken/0"), "cells.1.status"), "wrong-output");
    assert_has(text_at(entry_named("micro/broken/0"), "cells.1.detail"), "wrong sum");
    ck_assert_str_eq(text_at(entry_named("micro/broken/1"), "cells.0.status"), "skipped");
    expect(0, "for f in html csv lnt folded; do $OM report out --format $f >/dev/null || exit; "
              "done; $OM history out");
}

TEST(a_benchmarks_figure_is_its_own_and_holds_its_workers_time)
{
    need_google_benchmark();
    expect(0, "mkdir pool; cd pool; cp \"$PROGRAMS\"/metrics/pool.cc .; $OM compare --out ../out "
              "--metrics "
              "google-benchmark --libs '-lbenchmark -pthread' --rounds 3 --layout off "
              "'g++ -DWAIT=10' 'g++ -DWAIT=60' -- pool.cc");
    ck_assert_double_gt(number_at(entry_named("pool/ask/iterations:1"), "cells.0.value"), 5e6);
    ck_assert_double_gt(number_at(entry_named("pool/ask/iterations:1"), "cells.1.value"), 3e7);
    ck_assert_double_gt(number_at(entry_named("pool/ask/iterations:1 #2"), "cells.1.value"), 8e7);
}

TEST(init_prefers_a_google_benchmark_target)
{
    write_file("CMakeLists.txt",
               "project(app)\nadd_executable(app main.cc)\nadd_executable(timing a.cc)\n"
               "target_link_libraries(timing PRIVATE benchmark::benchmark_main)\n");
    write_file("a.cc", "const char *input = \"data/\";\n");
    const char *draft =
        expect(0, "mkdir data; $OM init; $OM plan optmatrix.cfg; cat optmatrix.cfg").out;
    assert_has(draft, "exe = \"om-build/timing\"");
    assert_has(draft, "metrics = \"google-benchmark\";");
    assert_has(draft, "run = \"cd {dir} && {exe}");
}

static const struct {
    const char *statement, *entries[2];
} rates[] = {
    {"printf(\"\\npack: %.1f MB/s\\nunpack: %6.1f MB/s\\n\", 12.5, 30.5)", {"pack", "unpack"}},
    {"printf(\"%d ->%6.1f MB/s ,%6.1f MB/s\\r\", 7, 12.5, 30.5)", {"rate1", "rate2"}},
};

TEST_EACH(the_patterns_that_init_suggests_read_the_rates, rates)
{
    expect(0, "mkdir app");
    write_file("app/main.c",
               text_of("#include <stdio.h>\nint main(void) { %s; }\n", rates[_i].statement));
    expect(0, "cd app; $OM init; sed -i '/better =\\|pattern =/s/#//; /^  lto\\|^  pgo/d' "
              "optmatrix.cfg; $OM run optmatrix.cfg --out ../out --rounds 2");
    for (int i = 0; i < 2; i++)
        ck_assert_double_eq(
            number_at(entry_named(text_of("app/%s", rates[_i].entries[i])), "cells.0.value"),
            i ? 30.5 : 12.5);
}
