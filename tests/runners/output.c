#include "runners/measure/output.h"
#include "tests/test.h"

static const struct {
    const char *model, *actual;
    OutputRule rule;
    const char *difference;
} outputs[] = {
    {"a\nb\n", "a\nc\n", {0, FALSE}, "line 2 is \"c\", expected \"b\""},
    {"a\nb\n", "a\n", {0, FALSE}, "the output ends at line 2, which should be \"b\""},
    {"a\n", "a\nb\n", {0, FALSE}, "line 2 is \"b\", expected no more output"},
    {"a\n", "a\r\n", {0, FALSE}, "line 1 is \"a\\x0d\", expected \"a\""},
    {"a\n", "\033[2J\xff\n", {0, FALSE}, "line 1 is \"\\x1b[2J\ufffd\", expected \"a\""},
    {"\ufeffa\r\nb", "a\nb\n", {0, TRUE}, NULL},
    {"a\nb", "a\n", {0, TRUE}, "the output ends before line 2, which should be \"b\""},
    {"x=1.0000001 t 2.5ms\n", "x=1.0000002  t 2.5000001ms\n", {1e-6, FALSE}, NULL},
    {"1e9\n", "1000000100\n", {1e-6, FALSE}, NULL},
    {"x=1.0\n", "x=1.1\n", {1e-6, FALSE}, "line 1 is \"x=1.1\", expected \"x=1.0\""},
    {"1.0\n", "nan\n", {1e-6, FALSE}, "line 1 is \"nan\", expected \"1.0\""},
    {"a100000001\n",
     "a100000002\n",
     {1e-6, FALSE},
     "line 1 is \"a100000002\", expected \"a100000001\""},
    {"100000001f\n",
     "100000002f\n",
     {1e-6, FALSE},
     "line 1 is \"100000002f\", expected \"100000001f\""},
};

TEST_EACH(the_first_differing_line_is_named, outputs)
{
    g_autoptr(GBytes) model = g_bytes_new(outputs[_i].model, strlen(outputs[_i].model));
    g_autoptr(GBytes) actual = g_bytes_new(outputs[_i].actual, strlen(outputs[_i].actual));
    g_autofree char *difference = output_difference(model, actual, outputs[_i].rule);
    ck_assert_pstr_eq(difference, outputs[_i].difference);
}

TEST(binary_output_is_not_shown)
{
    g_autoptr(GBytes) model = g_bytes_new("\x1f\x8b\0\x08", 4);
    g_autoptr(GBytes) actual = g_bytes_new("\x1f\x8b\0\xf0", 4);
    g_autofree char *difference = output_difference(model, actual, (OutputRule){0});
    ck_assert_pstr_eq(difference, "byte 4 of the binary output is 0xf0, expected 0x08");
}

static const struct {
    const char *first, *second; // of the model's build
    const char *actual, *difference;
} self_timed[] = {
    {"sum 42\nscore 5\n", "sum 42\nscore 5\n", "sum 42\nscore 9\n", NULL},
    {"sum 42\nscore 5\n", "sum 42\nscore 5\n", "sum 43\nscore 5\n",
     "a line is \"sum 43\", expected \"sum 42\""},
    {"ok\n", "ok\n", "FAILED\n", "the line \"ok\" is missing or out of order"},
    {"a\nb\n", "a\nb\n", "b\na\n", "the line \"b\" is missing or out of order"},
    {"a\nb\n", "b\na\n", "b\na\n", NULL},
    {"a\nb\n", "b\na\n", "b\n", "the line \"a\" is missing or out of order"},
    {"pid 1\nok\n", "pid 2\nok\n", "pid 3\nok\n", NULL},
    {"tick\ntick\nok\n", "tick\ntick\nok\n", "tick\nok\n", NULL},
    {"crc after 9 rounds: 7\n", "crc after 9 rounds: 7\n", "crc after 9 rounds: 8\n",
     "a line is \"crc after 9 rounds: 8\", expected \"crc after 9 rounds: 7\""},
    {"20 passes, sum 7\nok\n", "20 passes, sum 7\nok\n", "9 passes, sum 3\nok\n", NULL},
    {"n=4 iters=20\n", "n=4 iters=20\n", "n=4 iters=200\n", NULL},
    {"done in 0.1 s\n", "done in 0.1 s\n", "done in 0.2 s\n", NULL},
    {"Total time (secs): 12\n", "Total time (secs): 12\n", "Total time (secs): 13\n", NULL},
    {"Iterations : 3000\n", "Iterations : 3000\n", "Iterations : 2000\n", NULL},
    {"Mon 10:00:01\n", "Mon 10:00:01\n", "Mon 10:00:02\n", NULL},
    {"Compiler: GCC 12\n", "Compiler: GCC 12\n", "Compiler: Clang 19\n", NULL},
};

TEST_EACH(a_program_that_times_itself_is_held_to_its_steady_lines, self_timed)
{
    g_autoptr(GBytes) first = g_bytes_new(self_timed[_i].first, strlen(self_timed[_i].first));
    g_autoptr(GBytes) second = g_bytes_new(self_timed[_i].second, strlen(self_timed[_i].second));
    g_autoptr(GBytes) actual = g_bytes_new(self_timed[_i].actual, strlen(self_timed[_i].actual));
    SteadyLines steady = steady_lines_new(first, (const char *[]){"score ([0-9]+)", NULL});
    steady_lines_narrow(&steady, second);
    g_autofree char *difference = steady_lines_difference(&steady, actual, 0);
    ck_assert_pstr_eq(difference, self_timed[_i].difference);
    g_bytes_unref(steady.lines);
}
