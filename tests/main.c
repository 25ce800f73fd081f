#include "runners/perf/sampler.h"
#include "tests/test.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 300, REAL_TIMEOUT_SECONDS = 3600 };

typedef struct {
    const char *file, *name;
    const TTest *test;
    int count;
} Registered;

static GArray *registered;
static int *skipped; // shared with the process of each test

void test_register(const char *file, const char *name, const TTest *test, int count)
{
    if (!registered)
        registered = g_array_new(FALSE, FALSE, sizeof(Registered));
    g_array_append_vals(registered, &(Registered){file, name, test, count}, 1);
}

void skip(const char *reason)
{
    printf("skipped %s: %s\n", tcase_name(), reason);
    (void)fflush(stdout);
    ++*skipped;
    shell_leave_sandbox();
    _exit(0);
}

void need_program(const char *name)
{
    if (!have_program(name))
        skip(text_of("%s is not installed", name));
}

void need_sampler(void)
{
    if (sampler_probe().kind == SAMPLER_NONE)
        skip("perf events and ptrace are refused here");
}

static char *squeeze(const char *text)
{
    GString *squeezed = g_string_new(NULL);
    for (; *text; text++)
        if (!g_ascii_isspace(*text) || !g_ascii_isspace(text[1]))
            g_string_append_c(squeezed, g_ascii_isspace(*text) ? ' ' : *text);
    return g_string_free(squeezed, FALSE);
}

gboolean text_has(const char *text, const char *part)
{
    g_autofree char *haystack = squeeze(text);
    g_autofree char *needle = squeeze(part);
    return strstr(haystack, needle) != NULL;
}

Ran expect_status(int status, Ran ran, const char *file, int line)
{
    ck_assert_msg(ran.status == status, "%s:%d: exit %d, not %d\n%.1800s\n%.1800s", file, line,
                  ran.status, status, ran.out, ran.err);
    return ran;
}

json_t *workload_json(void)
{
    json_t *workload = at(read_json("out/report.json"), "workloads.0");
    ck_assert_ptr_nonnull(workload);
    return workload;
}

json_t *cell_json(const char *id)
{
    json_t *cell = find_by(at(workload_json(), "cells"), "id", id);
    ck_assert_msg(cell != NULL, "no cell %s", id);
    return cell;
}

void compile(const char *output, const char *source, const char *flags)
{
    expect(0, "gcc -O1 -g %s%s -o %s %s",
           g_file_test(source, G_FILE_TEST_EXISTS) ? "" : "\"$PROGRAMS\"/", source, output, flags);
}

// tests/real takes many minutes and tests/slurm needs a cluster, so each runs only when named.
static const char *group_of(const char *file)
{
    return g_str_has_prefix(file, "tests/real/")    ? "real"
           : g_str_has_prefix(file, "tests/slurm/") ? "slurm"
                                                    : "";
}

int main(int argc, char **argv)
{
    const char *group = argc > 1 ? argv[1] : "";
    const gboolean real = strcmp(group, "real") == 0;
    shell_init();
    skipped =
        mmap(NULL, sizeof *skipped, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    SRunner *runner = srunner_create(NULL);
    Suite *suite = NULL;
    const char *file = "";
    for (guint i = 0; i < registered->len; i++) {
        const Registered *entry = &g_array_index(registered, Registered, i);
        if (strcmp(group_of(entry->file), group) != 0)
            continue;
        if (strcmp(entry->file, file) != 0)
            srunner_add_suite(runner, suite = suite_create(file = entry->file));
        TCase *test_case = tcase_create(entry->name);
        tcase_set_timeout(test_case, real ? REAL_TIMEOUT_SECONDS : TIMEOUT_SECONDS);
        tcase_add_checked_fixture(test_case, shell_enter_sandbox, shell_leave_sandbox);
        tcase_add_loop_test(test_case, entry->test, 0, entry->count);
        suite_add_tcase(suite, test_case);
    }
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner), run = srunner_ntests_run(runner);
    srunner_free(runner);
    printf("%d passed, %d failed, %d skipped\n", run - failed - *skipped, failed, *skipped);
    return failed || run == 0;
}
