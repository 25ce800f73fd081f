// The time that `why` takes on real programs, in builds of the slow cell.
#include "matrix/pattern.h"
#include "tests/bench/bench.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const char *name;
    const char *prepare;            // a command that brings the sources
    const char *arguments;          // of `compare`
    double builds, seconds;         // the target is their sum
    const char *with_back_end_flag; // other arguments, for the time of a screen; may be NULL
} LargeCase;

// Of the searches for the cause, the cure, the pass and the versions, as -v tells them.
static void add_up_searches(const char *log, double *seconds, double *cpu_seconds)
{
    g_autoptr(GPtrArray) lines = pattern_all(
        "the (?:counts|files|cure|compilers|pass|cause) search took (\\S+) s, and (\\S+) s of CPU",
        log);
    for (guint i = 0; i < lines->len; i++) {
        *seconds += g_ascii_strtod(((char **)lines->pdata[i])[1], NULL);
        *cpu_seconds += g_ascii_strtod(((char **)lines->pdata[i])[2], NULL);
    }
}

static double megabytes(const char *paths)
{
    return g_ascii_strtod(sh("du -skc %s | tail -n 1", paths).out, NULL) / 1024;
}

// With a flag of the back end among the differences, the search for a cure checks that replay.
static void print_screening(const LargeCase *large, double build_seconds)
{
    const char *log =
        sh("%s && $OM compare --out out --budget 10 %s && $OM bisect cure out -v 2>&1 | "
           "sed '/replay of the IR/q'",
           large->prepare, large->with_back_end_flag)
            .out;
    g_autofree char *seconds = pattern_capture("replay of the IR gives .* in (\\S+) s", log);
    const double builds = seconds ? g_ascii_strtod(seconds, NULL) / build_seconds : INFINITY;
    print_result(text_of("%s: screening one flag from the IR", large->name),
                 text_of("%.2f builds", builds), "A tenth of a build", builds <= 0.1);
}

static void try_large(const LargeCase *large)
{
    const Ran ran = sh("cp \"$PROGRAMS\"/large/* . && %s && $OM compare --out out --budget 20 %s",
                       large->prepare, large->arguments);
    const json_t *before = ran.status ? NULL : at(read_json("out/report.json"), "workloads.0");
    if (!before || !json_is_true(at(before, "comparisons.0.regression"))) {
        print_unscored(large->name, before ? "no loss shows on this CPU"
                                           : "cannot run here; see docs/benchmarks.md");
        return;
    }
    const double build = number_at(before, "cells.1.compile_seconds");
    const double cells =
        megabytes(text_of("$(dirname %s) $(dirname %s)", text_at(before, "cells.0.exe"),
                          text_at(before, "cells.1.exe")));
    const double used = megabytes("out/builds");
    // The reduction and the bug are in no target, so the first `why` ends when it comes to them.
    const char *log =
        sh("$OM why out -v 2>&1 | tee why.log | sed '/the answer is in the reports/q'; "
           "$OM why out --time-limit 0.01 >&2")
            .out;
    const json_t *found = at(read_json("out/report.json"), "workloads.0.comparisons.0.diagnosis");
    double seconds = 0, cpu_seconds = 0;
    add_up_searches(log, &seconds, &cpu_seconds);
    const gboolean is_no_bug = pattern_matches("no pass search: the compiler does as", log);
    print_result(
        large->name,
        text_of("%.2fx; cause `%s`, %s; cure `%s`; pass `%s`; %.0f s, or %.1f builds of %.0f s; "
                "by CPU time %.1f builds",
                number_at(before, "comparisons.0.ratio"), text_at(found, "kinds.0"),
                text_at(found, "proof"), text_at(found, "cure"),
                is_no_bug ? "not sought" : text_at(found, "pass"), seconds, seconds / build, build,
                cpu_seconds / build),
        text_of("The cure and the pass in %.0f builds plus %.0f s", large->builds, large->seconds),
        *text_at(found, "cure") && *text_at(found, "pass") &&
            seconds <= large->builds * build + large->seconds);
    const double left = megabytes("out/builds out/searches") - used;
    print_result(text_of("%s: disk that the searches leave", large->name), text_of("%.1f MB", left),
                 text_of("Under the cells' %.1f MB", cells), left < cells);
    if (large->with_back_end_flag)
        print_screening(large, build);
}

void bench_why_lua(void)
{
    try_large(&(LargeCase){
        "Lua 5.4, Clang 16 against 19",
        "apt-get source --download-only lua5.4 && "
        "tar xf lua5.4_*.orig.tar.* --strip-components=2 --wildcards '*/src/*.[ch]' && rm luac.c",
        "--libs -lm --run '{exe} work.lua' 'clang-16 -O2' 'clang-19 -O2' -- *.c", 10, 0, NULL});
}

// The planted losses take the jump table from an interpreter's dispatch, or have Clang inline far
// less. A flag that is documented to slow a program would be no bug, and have no pass.
#define DUKTAPE(compiler)                                                                          \
    "cp \"$CONFIGS\"/duktape/* . && G='" compiler " -O2 -flto -I/usr/share/duktape'"
#define PLANTING(flags)                                                                            \
    "--libs -lm --run '{exe} work.js 5' \"$G\" \"$G " flags                                        \
    "\" -- shell.c /usr/share/duktape/duktape.c"
#define LESS_INLINING "-mllvm -inline-threshold=-1000 -Wl,-plugin-opt=-inline-threshold=-1000"

void bench_why_duktape(void)
{
    try_large(&(LargeCase){"Duktape under GCC's LTO", DUKTAPE("gcc-12"),
                           PLANTING("--param=case-values-threshold=1000"), 8, 90, NULL});
}

void bench_why_duktape_clang(void)
{
    try_large(&(LargeCase){"Duktape under Clang's full LTO", DUKTAPE("clang-19"),
                           PLANTING(LESS_INLINING), 8, 90,
                           PLANTING(LESS_INLINING " -Wl,-plugin-opt=-disable-machine-sink")});
}

// The planted loss has GCC take most of the hot code for cold.
void bench_why_sqlite(void)
{
    try_large(&(LargeCase){
        "SQLite under LTO and PGO",
        "apt-get source sqlite3 && (cd sqlite3-*/ && ./configure && make sqlite3.c shell.c && "
        "cp sqlite3.[ch] shell.c ..) && G='gcc-12 -O2 -flto -fprofile-use'",
        "--libs -lm --run '{exe} < work.sql' \"$G\" "
        "\"$G --param=hot-bb-count-ws-permille=100\" -- shell.c sqlite3.c",
        0, 900, NULL});
}
