// Reading figures from a program's output and from Google Benchmark's report.
#include "matrix/experiment/command.h"
#include "matrix/text/google_benchmark.h"
#include "tests/test.h"

static PrintedFigure read_figure(const char *pattern, const char *out, const char *err)
{
    g_autoptr(GBytes) whole = g_bytes_new(out, strlen(out));
    g_autoptr(GBytes) output = printed_output_shorten(whole);
    g_autoptr(GBytes) errors = g_bytes_new(err, strlen(err));
    return printed_figure_read(&(PrintedMetric){.name = "m", .pattern = pattern},
                               (GBytes *[]){output, errors, NULL});
}

static const struct {
    const char *text;
    double value, step;
} numbers[] = {
    {"12", 12, 1},
    {" 0.50", 0.5, 0.01},
    {"1.5e-3", 0.0015, 1e-4},
    {"1,234,567.8", 1234567.8, 0.1},
    {"1,234", 1234, 1},
    {"0,234", 0.234, 0.001},
    {"12,5", 12.5, 0.1},
    {"1.234,5", 1234.5, 0.1},
    {"1'234", 1234, 1},
    {"1\u202f234,5", 1234.5, 0.1},
    {"3.25.", 3.25, 0.01},
    {"1.2.3", NAN, 0},
    {"inf", NAN, 0},
    {".", NAN, 0},
};

TEST_EACH(a_number_is_read_as_people_write_it, numbers)
{
    PrintedFigure figure = read_figure("(.+)", numbers[_i].text, "");
    if (isnan(numbers[_i].value))
        ck_assert_double_nan(figure.value);
    else
        ck_assert_double_eq_tol(figure.value, numbers[_i].value, 1e-9);
    ck_assert_double_eq_tol(figure.step, numbers[_i].step, 1e-12);
    printed_figure_clear(&figure);
}

static const struct {
    const char *pattern, *out, *err;
    double value;
    const char *problem;
} readings[] = {
    {"([0-9.]+) MB/s", "1 MB/s\r2 MB/s\r3.5 MB/s\n", "9 MB/s", 3.5, NULL},
    {"([0-9.]+) MB/s", "nothing", "9 MB/s", 9, NULL},
    {"^pack ([0-9.]+)$", "pack 1\rpack 2\r\nunpack 3\r\n", "", 2, NULL},
    {"([0-9.]+) *MB/s.*MB/s", "(2.1), 700.5 MB/s\r(2.1),1700.1 MB/s ,4000.0 MB/s\r", "", 1700.1,
     NULL},
    {",([0-9.]+)$", "12,345.6\n", "", 345.6, NULL},
    {"time=([0-9.]+)", "time=1.5,200\n", "", 1.5, NULL},
    {"([0-9.]+) MB/s", "1,234.5 MB/s", "", NAN, "only a part"},
    {"rate ([0-9]+)", "rate 1,234", "", NAN, "only a part"},
    {"took ([0-9.]+)", "took 1.5e-05", "", NAN, "only a part"},
    {".*([0-9.]+) s", "took 125 s", "", NAN, "only a part"},
    {"([0-9.]+) s", "took -3 s", "", NAN, "only a part"},
    {"([0-9.]+)s", "1m20.00s", "", NAN, "only a part"},
    {"([0-9.]+)s", "real 0m20.00s", "", 20, NULL},
    {"([0-9.]+) s", "took 2 min 3.5 s", "", NAN, "only a part"},
    {"took ([0-9.]+)", "took 2m3.5s", "", NAN, "only a part"},
    {"avg ([0-9.]+)", "avg 5.0 min 4.0 max 6.0", "", 5, NULL},
    {"([0-9.]+)elapsed", "1:20.00elapsed", "", NAN, "only a part"},
    {"([0-9.]+)elapsed", "0:20.00elapsed", "", 20, NULL},
    {"([0-9.]+) ops", "rate: 1 234 ops", "", NAN, "only a part"},
    {"([0-9.]+) ops", "rate 1\u202f234 ops", "", NAN, "only a part"},
    {"rate ([0-9.]+)", "rate 1 234 ops", "", NAN, "only a part"},
    {"([0-9.]+) ops", "run 3 617 ops", "", 617, NULL},
    {"([0-9.]+) MB/s", "300.0 MB/s\r1.9 GB/s\n", "", NAN, "another unit"},
    {"([0-9.]+) ms", "time 900 ms\ntime 1.2 s\n", "", NAN, "another unit"},
    {"([0-9.]+) ms", "time 900 ms\ntotal 1.2 s\n", "", 900, NULL},
    {"took (\\S+)", "took -3 s", "", NAN, "above 0"},
    {"took (\\S+)", "took 0.00 s", "", NAN, "more digits"},
    {"took (\\S+)", "took nan s", "", NAN, "no number"},
    {"took (\\S+)", "", "", NAN, "matches nothing"},
};

TEST_EACH(the_last_match_counts_and_must_be_a_whole_positive_number, readings)
{
    PrintedFigure figure = read_figure(readings[_i].pattern, readings[_i].out, readings[_i].err);
    if (readings[_i].problem)
        assert_has(figure.problem ? figure.problem : "", readings[_i].problem);
    else
        ck_assert_double_eq_tol(figure.value, readings[_i].value, 1e-9);
    printed_figure_clear(&figure);
}

static const struct {
    const char *pattern, *first, *other;
    const char *cause; // NULL where they can be compared
} pairs[] = {
    {"time ([0-9.]+)", "time 600.0 ms", "time 1.200 s", "its unit differs"},
    {"time ([0-9.]+)", "time 600\u00b5s", "time 1.2s", "its unit differs"},
    {"time ([0-9.]+)", "time 600 [ms]", "time 1.2 [s]", "its unit differs"},
    {"([0-9.]+)k? ops", "950 ops", "1.9k ops", "its unit differs"},
    {"([0-9.]+) [MG]B/s", "950.0 MB/s", "1.900 GB/s", "its unit differs"},
    {": ([0-9.]+)", "time (ms): 600", "time (s): 1.2", "the text before it"},
    {"([0-9.]+) ops", "rate 617 ops", "rate 1 234 ops", "the text before it"},
    {"([0-9.,]+) s", "0,617 s", "1,234 s", "thousands or decimals"},
    {"([0-9.,]+) ops", "617 ops", "1.234 ops", "thousands or decimals"},
    {"time ([0-9.]+)", "small time 5\nlarge time 20", "small time 5\nlarge FAILED", "missing"},
    {"time ([0-9.]+)", "n=1 time 5\nn=9 time 20\n", "n=1 time 5\n", "the last may be missing"},
    {"([0-9.]+) MB/s", "3 MB/s\r9 MB/s\n", "3 MB/s\rfailed\n", "final state"},
    {"time +([0-9.]+)", "time  999.5 ms  ok", "time 1000.5 ms ok", NULL},
    {"([0-9.,]+) ops", "617 ops", "1,234 ops", NULL},
    {"([0-9.]+) s", "2 s", "1.234 s", NULL},
    {"([0-9.]+) sec", "1 second", "2 seconds", NULL},
    {"took (\\S+)", "took 0.00012 s", "took 9.5e-05 s", NULL},
    {"([0-9.]+) MB/s", "9 runs in 900 ms, 5.5 MB/s (+1%)", "12 runs in 1.2 s, 7 MB/s (-3%)", NULL},
    {"([0-9.]+) MB/s", "900 ms 5.5 MB/s", "1.2 s 7 MB/s", NULL},
    {"([0-9.]+) s", "/o/b/1f/exe: 5 s", "/o/b/abc/exe: 7 s", NULL},
    {"([0-9.]+) s", "[==>  ] \033[32m5 s\033[0m", "[====>] \033[31m7 s\033[0m", NULL},
    {"([0-9.]+) ms", "5 ms\n5.1 ms\n5 ms\n5 ms\n", "9 ms\n9 ms\n", NULL},
    {"([0-9.]+) *MB/s.*MB/s", "|-in : 90 -> 45 (2.0), 700.5 MB/s ,900.0 MB/s \r 1#\n",
     "/-in : 90 -> 45 (2.0), 3 MB/s\r\\-in : 90 -> 45 (2.0),1700.1 MB/s , 90.0 MB/s \r 1#\n", NULL},
};

TEST_EACH(figures_are_compared_only_if_they_are_written_alike, pairs)
{
    PrintedFigure first = read_figure(pairs[_i].pattern, pairs[_i].first, "");
    PrintedFigure other = read_figure(pairs[_i].pattern, pairs[_i].other, "");
    ck_assert_pstr_eq(first.problem, NULL);
    ck_assert_pstr_eq(other.problem, NULL);
    for (int turn = 0; turn < 2; turn++) {
        g_autofree char *mismatch = turn ? printed_figure_mismatch(&other, &first)
                                         : printed_figure_mismatch(&first, &other);
        if (pairs[_i].cause)
            assert_has(mismatch ? mismatch : "", pairs[_i].cause);
        else
            ck_assert_pstr_eq(mismatch, NULL);
    }
    printed_figure_clear(&first);
    printed_figure_clear(&other);
}

// Without the shortening these take hours, and the test runs out of time.
static const char *const slow_patterns[] = {"([0-9.]+) ms", "(\\d+\\.?\\d*) *ms", "(\\S+) ms"};

TEST_EACH(a_million_digits_are_passed_over, slow_patterns)
{
    g_autofree char *digits = g_strnfill(1000000, '7');
    PrintedFigure figure = read_figure(slow_patterns[_i], text_of("%s\ntook 2.5 ms\n", digits), "");
    ck_assert_double_eq(figure.value, 2.5);
    printed_figure_clear(&figure);
}

TEST(a_benchmark_has_the_median_of_its_own_clock_in_nanoseconds)
{
    g_autoptr(GArray) figures = google_benchmark_read(
        "{\"benchmarks\": ["
        "{\"run_name\": \"a\", \"cpu_time\": 1, \"real_time\": 7, \"time_unit\": \"us\", \"n\": "
        "NaN},"
        "{\"run_name\": \"a\", \"cpu_time\": 2, \"time_unit\": \"us\"},"
        "{\"run_name\": \"a\", \"cpu_time\": 9, \"time_unit\": \"us\"},"
        "{\"run_name\": \"a\", \"aggregate_name\": \"mean\", \"cpu_time\": 4, \"time_unit\": "
        "\"us\"},"
        "{\"run_name\": \"b\", \"aggregate_name\": \"BigO\", \"cpu_coefficient\": 4},"
        "{\"run_name\": \"c/real_time\", \"cpu_time\": 1, \"real_time\": 7},"
        "{\"run_name\": \"d/threads:2\", \"threads\": 2, \"cpu_time\": 3},"
        "{\"run_name\": \"e\", \"skipped\": true, \"skip_message\": \"no AVX\"}]}");
    ck_assert_uint_eq(figures->len, 4);
    ck_assert_double_eq(printed_figures_find(figures, "a")->value, 2000);
    ck_assert(printed_figures_find(figures, "a")->metric.by_cpu_clock);
    ck_assert_double_eq(printed_figures_find(figures, "c/real_time")->value, 7);
    ck_assert(!printed_figures_find(figures, "c/real_time")->metric.by_cpu_clock);
    ck_assert(!printed_figures_find(figures, "d/threads:2")->metric.by_cpu_clock);
    ck_assert(printed_figures_find(figures, "e")->skipped);
    assert_has(printed_figures_find(figures, "e")->problem, "no AVX");
}

static const char *const commands[][2] = {
    {"{exe}", "{exe} X"},
    {"cd {dir} && {exe} -a", "cd {dir} && {exe} -a X"},
    {"{exe} --f='a|b' 2>&1 | tail", "{exe} --f='a|b' 2>&1 X | tail"},
    {"{exe} $(cat a | (wc)); rm b", "{exe} $(cat a | (wc)) X ; rm b"},
    {"{exe} warm; \"{exe}\" a#b # note", "{exe} warm; \"{exe}\" a#b X # note"},
    {"(cd a; {exe})", "(cd a; {exe} X )"},
};

TEST_EACH(arguments_go_to_the_end_of_the_programs_own_command, commands)
{
    g_autofree char *command = command_with_arguments(commands[_i][0], "X");
    ck_assert_str_eq(command, commands[_i][1]);
}
