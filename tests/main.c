#include "runners/perf/sampler.h"
#include "tests/test.h"

#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 300, REAL_TIMEOUT_SECONDS = 3600, MOST_WORKERS = 8 };

typedef struct {
    const char *file, *name;
    const TTest *test;
    int count;
    gboolean alone;
} Registered;

static GArray *registered;
// Shared by all processes.
static struct {
    int taken, run, failed, skipped;
} * tally;

void test_register(const char *file, const char *name, const TTest *test, int count, gboolean alone)
{
    if (!registered)
        registered = g_array_new(FALSE, FALSE, sizeof(Registered));
    g_array_append_vals(registered, &(Registered){file, name, test, count, alone}, 1);
}

void skip(const char *reason)
{
    const char *list = g_getenv("ALLOWED_SKIPS");
    ck_assert_msg(!list || strstr(read_file(list), text_of("\n%s\n", reason)),
                  "it cannot run: %s. That reason is not in %s", reason, list);
    printf("skipped %s: %s\n", tcase_name(), reason);
    (void)fflush(stdout);
    g_atomic_int_inc(&tally->skipped);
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

int allowed_cpu(int index)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed) && index-- == 0)
            return cpu;
    skip("it needs two CPUs");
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

void assert_presence(gboolean wanted, const char *text, const char *part, int line)
{
    ck_assert_msg(text != absent_text, "line %d: no such file or field to look for '%s' in", line,
                  part);
    ck_assert_msg(text_has(text, part) == wanted, "line %d: %s'%s' in:\n%.3000s", line,
                  wanted ? "no " : "", part, text);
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

// Each of these folders runs only when named: they take minutes, or need a cluster.
static const char *group_of(const char *file)
{
    return g_str_has_prefix(file, "tests/real/")    ? "real"
           : g_str_has_prefix(file, "tests/slurm/") ? "slurm"
           : g_str_has_prefix(file, "tests/long/")  ? "long"
                                                    : "";
}

static void run_test(const Registered *entry, int index)
{
    Suite *suite = suite_create(entry->file);
    TCase *test_case = tcase_create(entry->name);
    tcase_set_timeout(test_case, strcmp(group_of(entry->file), "real") == 0 ? REAL_TIMEOUT_SECONDS
                                                                            : TIMEOUT_SECONDS);
    tcase_add_checked_fixture(test_case, shell_enter_sandbox, shell_leave_sandbox);
    tcase_add_loop_test(test_case, entry->test, index, index + 1);
    suite_add_tcase(suite, test_case);
    SRunner *runner = srunner_create(suite);
    const gint64 began_us = g_get_monotonic_time();
    srunner_run_all(runner, CK_SILENT);
    const TestResult *const *failures = (const TestResult *const *)srunner_failures(runner);
    if (srunner_ntests_failed(runner))
        printf("FAILED %s:%d: %s[%d]: %s\n", entry->file, tr_lno((TestResult *)*failures),
               entry->name, index, tr_msg((TestResult *)*failures));
    else if (srunner_ntests_run(runner) && g_getenv("VERBOSE"))
        printf("%5.1f s %s[%d]\n", (double)(g_get_monotonic_time() - began_us) / 1e6, entry->name,
               index);
    (void)fflush(stdout);
    g_atomic_int_add(&tally->run, srunner_ntests_run(runner));
    g_atomic_int_add(&tally->failed, srunner_ntests_failed(runner));
    free((void *)failures);
    srunner_free(runner);
}

// Workers walk the same list, and each takes the tests that no other has.
static void run_tests(const char *group, gboolean alone)
{
    int position = 0;
    for (guint i = 0; i < registered->len; i++) {
        const Registered *entry = &g_array_index(registered, Registered, i);
        const gboolean needs_machine = entry->alone || (*group && strcmp(group, "long") != 0);
        if (strcmp(group_of(entry->file), group) != 0 || needs_machine != alone)
            continue;
        for (int index = 0; index < entry->count; index++, position++)
            if (alone || g_atomic_int_compare_and_exchange(&tally->taken, position, position + 1))
                run_test(entry, index);
    }
}

// Each worker keeps to a CPU of its own, so that they do not disturb each other's timings.
static gboolean run_workers(const char *group)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (size_t cpu = 0, started = 0; cpu < CPU_SETSIZE && started < MOST_WORKERS; cpu++) {
        if (!CPU_ISSET(cpu, &allowed))
            continue;
        started++;
        if (fork() != 0)
            continue;
        CPU_ZERO(&allowed);
        CPU_SET(cpu, &allowed);
        sched_setaffinity(0, sizeof allowed, &allowed);
        run_tests(group, FALSE);
        _exit(0);
    }
    gboolean all_ended_well = TRUE;
    for (int status; wait(&status) > 0;)
        all_ended_well &= status == 0;
    return all_ended_well;
}

int main(int argc, char **argv)
{
    const char *group = argc > 1 ? argv[1] : "";
    shell_init();
    tally = mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const gboolean workers_ended_well = run_workers(group);
    run_tests(group, TRUE);
    printf("%d passed, %d failed, %d skipped\n", tally->run - tally->failed - tally->skipped,
           tally->failed, tally->skipped);
    return tally->failed || tally->run == 0 || !workers_ended_well;
}
