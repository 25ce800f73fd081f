#include "tests/test.h"

#define PREBUILT "$OM compare --out out --prebuilt "

static json_t *comparison(void)
{
    return at(workload_json(), "comparisons.0");
}

static const struct {
    const char *base, *cell, *run, *method, *reason;
} workloads[] = {
    {"-DSPINS=4000000", "-DSPINS=16000000", "{exe}", "lockstep", "cross-checked by"},
    {"-DFORK -DSPINS=4000000", "-DFORK -DSPINS=16000000", "{exe} | cat", NULL, "Measured"},
    {"", "-DSLEEP_US=40000", "{exe}", "solo", "because b sleeps or waits for"},
    {"-DTHREADS=2", "-DTHREADS=2 -DSPINS=8000000", "{exe}", "solo",
     "The program's threads shared one CPU"},
    {"-DFORK -DESCAPE", "-DFORK -DESCAPE -DSPINS=9000000", "{exe}", "solo",
     "starts a process outside its own group"},
    {"-DLOCK -DSPINS=4000000", "-DLOCK -DSPINS=16000000", "{exe} {dir}/lock", "solo",
     "works alone, but not beside the other cells"},
};

TEST_EACH(auto_uses_lockstep_only_where_it_is_sound, workloads)
{
    compile("a", "behave.c", workloads[_i].base);
    compile("b", "behave.c", workloads[_i].cell);
    // Taking turns shrinks a fourfold ratio by a few percent, which the cross-check would notice.
    const Ran ran =
        expect(1, PREBUILT "--threshold 10 --fail-on-regression --run '%s' a b", workloads[_i].run);
    ck_assert_str_eq(text_at(comparison(), "verdict"), "slower");
    // On a busy machine a pipeline's waits cannot be told from sleep, so either method is right.
    if (workloads[_i].method)
        ck_assert_str_eq(text_at(comparison(), "method"), workloads[_i].method);
    assert_has(ran.out, workloads[_i].reason);
    ck_assert_double_eq_tol(number_at(workload_json(), "cells.1.seconds") /
                                number_at(workload_json(), "cells.0.seconds"),
                            number_at(comparison(), "ratio"), 1e-4);
}

// The neighbour must get into every run. So the runs outlast a time slice, and it has a session of
// its own, whose share of the scheduler the other tests cannot use up.
TEST(a_busy_core_is_not_taken_for_sleep)
{
    compile("a", "behave.c", "-DSPINS=20000000");
    compile("b", "behave.c", "-DSPINS=60000000");
    const char *runs[] = {"{exe} < /dev/null", "{exe} | cat"};
    for (gsize i = 0; i < G_N_ELEMENTS(runs); i++) {
        const Ran ran =
            expect(0,
                   "setsid taskset -c %d timeout 60 sh -c 'while :; do :; done' & " PREBUILT
                   "--threshold 10 --cpus %d --run '%s' a b; status=$?; kill $!; exit $status",
                   allowed_cpu(0), allowed_cpu(0), runs[i]);
        assert_lacks(ran.out, "sleeps or waits");
        assert_has(ran.out, i ? "cannot be told from a busy core" : "Measured in lockstep");
    }
}

TEST(even_when_asked_for_lockstep_does_not_hide_a_sleep)
{
    compile("a", "behave.c", "");
    compile("b", "behave.c", "-DSLEEP_US=40000");
    expect(0, PREBUILT "--method lockstep a b");
    ck_assert_str_eq(text_at(comparison(), "verdict"), "slower");
}

TEST(identical_binaries_are_the_same_without_a_race)
{
    expect(0, "$OM compare --out out 'gcc -O2' 'gcc -O2 -Wall' -- \"$PROGRAMS\"/sort.c");
    ck_assert_str_eq(text_at(comparison(), "method"), "identical");
    ck_assert_str_eq(text_at(comparison(), "verdict"), "same");
    ck_assert_double_eq(number_at(comparison(), "rounds"), 0);
    ck_assert_double_gt(number_at(workload_json(), "cells.1.seconds"), 0);
}

TEST(rounds_and_the_budget_are_kept_to)
{
    compile("a", "sort.c", "");
    compile("b", "sort.c", "-DTAG=2");
    expect(0, PREBUILT "--rounds 7 a b");
    ck_assert_double_eq(number_at(comparison(), "rounds"), 7);
    // With no threshold, equal programs can never be called the same.
    ck_assert_double_lt(expect(0, PREBUILT "--threshold 0 --budget 1 a b").seconds, 15);
    assert_has(read_file("out/report.md"), "of a budget of 1 s");
}

TEST_ALONE(runs_are_pinned_inside_the_inherited_mask)
{
    const int cpu = allowed_cpu(0);
    write_file("a", "#!/bin/sh\ngrep Cpus_allowed_list /proc/self/status | cut -f2");
    write_file("first", text_of("%d", cpu));
    expect(0, "cp a b; taskset -c %d " PREBUILT "--rounds 2 --expect first a b", cpu);
    expect(2, "taskset -c %d " PREBUILT "--cpus %d a b", cpu, allowed_cpu(1));
    write_file("second", text_of("%d", allowed_cpu(1)));
    expect(0, PREBUILT "--rounds 2 --cpus %d --expect second a b", allowed_cpu(1));
}

TEST(memory_is_bound_to_the_node)
{
    write_file("a", "#!/bin/sh\ngrep -q ' bind:' /proc/self/numa_maps");
    const Ran ran = sh("cp a b; " PREBUILT "--rounds 2 a b");
    if (json_is_null(at(read_json("out/report.json"), "host.memory_node")) ||
        !*read_file("/proc/self/numa_maps"))
        skip("this system does not bind memory");
    ck_assert_int_eq(ran.status, 0);
}

TEST(peak_memory_is_the_childs_own)
{
    compile("a", "behave.c", "");
    compile("b", "behave.c", "-DPAGES=10000");
    const Ran ran = expect(0, PREBUILT "--rounds 2 a b");
    ck_assert_double_lt(number_at(workload_json(), "cells.0.max_rss_bytes"), 3e6);
    ck_assert_double_eq_tol(number_at(workload_json(), "cells.1.max_rss_bytes"),
                            10000 * 4096 + 1.5e6, 1.5e6);
    ck_assert_double_eq_tol(number_at(workload_json(), "cells.1.counters.page-faults") -
                                number_at(workload_json(), "cells.0.counters.page-faults"),
                            10000, 20);
    assert_has(ran.out, "Lockstep was not used");
}

static const char *const methods[] = {"solo", "lockstep"};

TEST_EACH(an_event_can_be_the_metric_for_a_whole_process_tree, methods)
{
    compile("a", "behave.c", "-DFORK -DPAGES=2000");
    compile("b", "behave.c", "-DFORK -DPAGES=2200");
    const Ran ran =
        expect(0, PREBUILT "--metric page-faults --method %s --run '{exe}; true' a b", methods[_i]);
    ck_assert_str_eq(text_at(comparison(), "method"), methods[_i]);
    ck_assert_str_eq(text_at(comparison(), "verdict"), "slower");
    ck_assert_double_eq_tol(number_at(comparison(), "ratio"), 1.09, 0.01);
    assert_has(ran.out,
               "the layout check could not be made: programs built elsewhere cannot be relinked");
    ck_assert(json_is_null(at(comparison(), "layout")));
}

TEST(the_compiler_can_be_what_is_timed)
{
    write_file("main.c", "#ifdef MUCH\n#define T(x) x x x x x x x x x x\nT(T(T(T(T(extern int "
                         "unused;)))))\n#endif\nint main(void) { return 0; }\n");
    expect(0, "$OM compare --out out --metric compile-time gcc 'gcc -DMUCH' -- main.c");
    ck_assert_str_eq(text_at(comparison(), "verdict"), "slower");
}
