#include "matrix/variables.h"
#include "tests/test.h"

static const struct {
    const char *setting, *text, *masked;
} outputs[] = {
    {"DB_PASS=madeup1", "mysql -pmadeup1 failed", "mysql -p${DB_PASS} failed"},
    {"PIN=4711", "4711, not 47110", "${PIN}, not 47110"},
    {"GITHUB_TOKEN=madeup1", "madeup1", "${GITHUB_TOKEN}"},
    {"PEM=madeup1\nmadeup2", "...\nmadeup2", "...\n${PEM}"},
    {"BRANCH=main", "undefined reference to main", "undefined reference to main"},
    {"DEBUG=1", "exited with status 1", "exited with status 1"},
    {"PREFIX=/usr/bin", "/usr/bin/ld", "/usr/bin/ld"},
    {"CFLAGS=-funroll-loops", "cc -funroll-loops", "cc -funroll-loops"},
    {"CC=clang-14", "clang-14: error", "clang-14: error"},
};

TEST_EACH(output_loses_the_values_of_unlisted_variables, outputs)
{
    g_autofree char *masked =
        variables_mask(outputs[_i].text, (const char *[]){outputs[_i].setting, NULL});
    ck_assert_str_eq(masked, outputs[_i].masked);
}

TEST(a_value_that_a_build_split_is_masked_word_by_word)
{
    g_autofree char *masked = variables_mask_used(
        "cc -DA=1 '-DP=\"made\"'", (const char *[]){"EXTRA=-DA=1 -DP=\\\"made\\\"", NULL});
    ck_assert_str_eq(masked, "cc -DA=1 '-DP=\"${EXTRA}\"'");
}

TEST(code_is_masked_only_within_its_strings)
{
    g_autofree char *masked =
        variables_mask_code("static char q = '\"', s[] = \"\\\"static\"; static;",
                            (const char *[]){"MODE=static", NULL});
    ck_assert_str_eq(masked, "static char q = '\"', s[] = \"\\\"******\"; static;");
}
