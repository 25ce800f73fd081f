// Check, with tests that register themselves. Each runs in an empty temporary folder, and its
// file's name is its suite: CK_RUN_SUITE=tests/cli/builds.c runs one file, CK_RUN_CASE=NAME one
// test.
#pragma once

#include "tests/support/shell.h"

#include <check.h>
#include <math.h>
#include <string.h>

void test_register(const char *file, const char *name, const TTest *test, int count,
                   gboolean alone);
// Ends the test, and counts it as skipped. If $ALLOWED_SKIPS names a file, as it does in CI, the
// test fails unless `reason` is a line of that file.
G_NORETURN void skip(const char *reason);
void need_program(const char *name);
void need_sampler(void);
// The number of one of the CPUs that the test may use. It skips the test if there are too few.
int allowed_cpu(int index);

// clang-format off
#define TEST_REGISTERED(name, count, alone)                              \
    static const TTest *name;                                            \
    __attribute__((constructor)) static void register_##name(void)       \
    {                                                                    \
        test_register(__FILE__, #name, name, count, alone);              \
    }                                                                    \
    START_TEST(name)
// clang-format on
#define TEST_TIMES(name, count) TEST_REGISTERED(name, count, FALSE)
// Others run side by side, each on one CPU. This kind has them all.
#define TEST_ALONE(name) TEST_REGISTERED(name, 1, TRUE)
#define TEST(name) TEST_TIMES(name, 1)
// Once for each element, whose index is `_i`.
#define TEST_EACH(name, array) TEST_TIMES(name, (int)G_N_ELEMENTS(array))

// These treat any run of white space as one space, so that wrapping does not matter.
gboolean text_has(const char *text, const char *part);
#define assert_has(text, part) assert_presence(TRUE, text, part, __LINE__)
#define assert_lacks(text, part) assert_presence(FALSE, text, part, __LINE__)
void assert_presence(gboolean wanted, const char *text, const char *part, int line);

// Runs a command that must exit with `status`.
#define expect(status, ...) expect_status(status, sh(__VA_ARGS__), __FILE__, __LINE__)
Ran expect_status(int status, Ran ran, const char *file, int line);

// The first workload of out/report.json.
json_t *workload_json(void);
json_t *cell_json(const char *id);
// Compiles a file of tests/programs, or of the current folder if it is there.
void compile(const char *output, const char *source, const char *flags);
