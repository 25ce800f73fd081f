#include "runners/machine/host.h"
#include "runners/machine/pinning.h"
#include "tests/bench/bench.h"

#include <stdio.h>
#include <string.h>

static int misses;

int bench_cpu(void)
{
    g_autoptr(Topology) topology = topology_load(NULL);
    g_autoptr(Pinning) pinning = pinning_new(topology, NULL, NULL, NULL);
    return (int)pinning->first;
}

void bench_use(Tool tool)
{
    static const char *ours;
    ours = ours ? ours : text_of("%s", g_getenv("OM"));
    g_setenv("OM",
             tool == TOOL_OURS ? ours
                               : text_of("%s/build/released/build/optmatrix", g_getenv("ROOT")),
             TRUE);
}

Ran must(Ran ran)
{
    if (ran.status != 0)
        g_error("a command exited with %d:\n%s%s", ran.status, ran.out, ran.err);
    return ran;
}

json_t *compare(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    must(sh("rm -f out/results.db out/report.*; $OM compare --out out --cpus %d %s", bench_cpu(),
            text));
    return at(read_json("out/report.json"), "workloads.0.comparisons.0");
}

double query(const char *sql)
{
    return g_ascii_strtod(must(sh("sqlite3 out/results.db \"%s\"", sql)).out, NULL);
}

void add_value(GArray *values, double value)
{
    g_array_append_val(values, value);
}

void print_result(const char *what, const char *figure, const char *target, gboolean met)
{
    printf("| %s | %s | %s | %s |\n", what, figure, target, met ? "met" : "**missed**");
    (void)fflush(stdout);
    misses += !met;
}

void print_unscored(const char *what, const char *reason)
{
    printf("| %s | %s | | not scored |\n", what, reason);
    (void)fflush(stdout);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
        gboolean only_by_name; // another part includes it, or it measures nothing
    } parts[] = {
        {"error", bench_error, FALSE},
        {"verdicts", bench_verdicts, FALSE},
        {"printed", bench_printed, FALSE},
        {"threads", bench_threads, FALSE},
        {"runs", bench_runs, FALSE},
        {"margin", bench_margin, FALSE},
        {"many", bench_many, FALSE},
        {"suite", bench_suite, FALSE},
        {"duktape", bench_duktape, FALSE},
        {"agreement", bench_agreement, FALSE},
        {"launch", bench_launch, FALSE},
        {"profile", bench_profile, FALSE},
        {"overhead", bench_overhead, FALSE},
        {"scale", bench_scale, FALSE},
        {"why", bench_why, FALSE},
        {"why-causes", bench_why_causes, TRUE},
        {"why-lua", bench_why_lua, FALSE},
        {"why-duktape", bench_why_duktape, FALSE},
        {"why-duktape-clang", bench_why_duktape_clang, FALSE},
        {"why-sqlite", bench_why_sqlite, FALSE},
        {"record-cases", bench_record_cases, TRUE},
        {"reduce", bench_reduce, FALSE},
    };
    shell_init();
    g_autofree char *cpu = host_cpu_name("/");
    printf("%s\n\n| What | Measured | Target | |\n|---|---|---|---|\n", cpu);
    int run = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (argc > 1 ? !g_strv_contains((const char *const *)argv + 1, parts[i].name)
                     : parts[i].only_by_name)
            continue;
        shell_enter_sandbox();
        parts[i].run();
        shell_leave_sandbox();
        run++;
    }
    if (run > 0) {
        printf("\nTargets missed: %d\n", misses);
        return 0;
    }
    printf("The parts are:");
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
        printf(" %s", parts[i].name);
    printf("\n");
    return 1;
}
