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
