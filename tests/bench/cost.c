// What the tool itself costs, beside its rivals.
#include "runners/binary/symbolizer.h"
#include "runners/machine/pinning.h"
#include "runners/perf/sampler.h"
#include "runners/process/launcher.h"
#include "tests/bench/bench.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REPEATS = 9, LAUNCHES = 400, SAMPLING_RATE_HZ = 3989, TRIAL_WORK = 2000 };
#define PROFILED_SECONDS 0.5

static double seconds_since(gint64 began_us)
{
    return (double)(g_get_monotonic_time() - began_us) / 1e6;
}

// The median of paired ratios; `ours` and `theirs` are sorted afterwards.
static void print_ratio(const char *what, GArray *ours, GArray *theirs, const char *rival,
                        double most)
{
    g_autoptr(GArray) ratios = values_new();
    for (guint i = 0; i < ours->len; i++)
        add_value(ratios, g_array_index(ours, double, i) / g_array_index(theirs, double, i));
    const double ratio = values_median(ratios);
    print_result(what,
                 text_of("%.2fx %s (%.3g ms against %.3g)", ratio, rival,
                         1000 * values_median(ours), 1000 * values_median(theirs)),
                 text_of("at most %.3gx", most), ratio <= most);
}

static double time_rounds(int rounds)
{
    return must(sh("rm -rf out; $OM compare --out out --cpus %d --prebuilt --method solo --rounds "
                   "%d a b",
                   bench_cpu(), rounds))
        .seconds;
}

static double time_hyperfine(int runs)
{
    return must(sh("taskset -c %d hyperfine -N -r %d --export-json h.json ./a ./b", bench_cpu(),
                   runs))
        .seconds;
}

void bench_launch(void)
{
    write_file("null.c", "int tag = TAG; int main(void) { return 0; }");
    must(sh("gcc -O2 -DTAG=1 null.c -o a && gcc -O2 -DTAG=2 null.c -o b"));
    g_autoptr(GArray) ours = values_new();
    g_autoptr(GArray) theirs = values_new();
    g_autoptr(GArray) our_loop = values_new();
    g_autoptr(GArray) their_loop = values_new();
    for (int i = 0; i < REPEATS; i++) {
        // Taking away a short series leaves what each further launch costs.
        const double our_start = time_rounds(2), their_start = time_hyperfine(2);
        add_value(our_loop, (time_rounds(2 + LAUNCHES / 2) - our_start) / LAUNCHES);
        add_value(their_loop, (time_hyperfine(2 + LAUNCHES / 2) - their_start) / LAUNCHES);
        add_value(ours, number_at(read_json("out/report.json"), "workloads.0.cells.0.seconds"));
        add_value(theirs, number_at(read_json("h.json"), "results.0.median"));
    }
    print_ratio("One launch: the time that an empty program is given", ours, theirs, "hyperfine -N",
                1);
    print_ratio("One launch: all the time from one to the next", our_loop, their_loop,
                "hyperfine -N", 1);
}

// With `mode`, as a run's profiling does it: sample, then name every sample.
static double time_run(Launcher *launcher, const char *program, int work, const SamplerMode *mode)
{
    const gint64 began_us = g_get_monotonic_time();
    g_autoptr(Sampler) sampler =
        mode ? sampler_new(*mode, launcher_pid(launcher), SAMPLING_RATE_HZ) : NULL;
    const Launch launch = {
        ".",
        "/dev/null",
        "/dev/null",
        (const char *[]){program, text_of("%d", 3 * work), text_of("%d", 2 * work), NULL},
        0,
        NULL,
        NULL};
    Reading reading;
    const Heat heat = {.launches = &launch, .count = 1, .timeout_seconds = 60};
    if (!launcher_run(launcher, &heat, &reading, NULL))
        g_error("cannot profile here");
    g_autoptr(Profile) profile =
        sampler ? symbolize_hits(sampler_recording(sampler)->hits, &(Program){.exe = program}, TRUE)
                : NULL;
    if (profile && profile->rows->len < 3)
        g_error("the profile is empty");
    g_clear_pointer(&sampler, sampler_free);
    return seconds_since(began_us);
}

void bench_profile(void)
{
    must(sh("gcc -O3 -g -flto \"$CONFIGS\"/mcf/*.c -o program"));
    g_autofree char *program = g_canonicalize_filename("program", NULL);
    g_autoptr(Topology) topology = topology_load(NULL);
    g_autoptr(Pinning) pinning = pinning_new(topology, NULL, NULL, NULL);
    g_autoptr(Launcher) launcher = launcher_new(pinning_apply, pinning, NULL);
    const SamplerMode mode = sampler_probe();
    const int work =
        (int)(TRIAL_WORK * PROFILED_SECONDS / time_run(launcher, program, TRIAL_WORK, NULL));
    g_autoptr(GArray) bare = values_new();
    g_autoptr(GArray) ours = values_new();
    g_autoptr(GArray) perf = values_new();
    for (int i = 0; i < 3 * REPEATS; i++) {
        add_value(bare, time_run(launcher, program, work, NULL));
        add_value(ours, time_run(launcher, program, work, &mode));
        add_value(perf, must(sh("perf record -N -F %d -o perf.data taskset -c %s ./program %d %d "
                                "&& perf report -n --stdio -i perf.data",
                                SAMPLING_RATE_HZ, pinning->cpus, 3 * work, 2 * work))
                            .seconds);
    }
    g_autoptr(GArray) ours_again = g_array_copy(ours);
    print_ratio("A profile, symbols included", ours, bare, "the bare run", 1.15);
    print_ratio("The same", ours_again, perf, "perf record and report", 1 / 1.8);
}

// What a process used itself, or else with the children that it has waited for.
static double cpu_seconds_of(pid_t pid, gboolean with_children)
{
    enum { UTIME_AFTER_NAME = 12 };
    const char *name_end = strrchr(read_file(text_of("/proc/%d/stat", pid)), ')');
    g_auto(GStrv) fields = g_strsplit(name_end ? name_end : "", " ", -1);
    double ticks = 0;
    for (guint i = UTIME_AFTER_NAME;
         i < UTIME_AFTER_NAME + (with_children ? 4 : 2) && i < g_strv_length(fields); i++)
        ticks += g_ascii_strtod(fields[i], NULL);
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

void bench_overhead(void)
{
    GPid tool = 0;
    if (!g_spawn_async(
            NULL,
            (char *[]){"/bin/sh", "-c", "exec $OM run \"$CONFIGS\"/mcf/mcf.cfg > log 2>&1", NULL},
            NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &tool, NULL))
        g_error("cannot start the demo");
    // The launcher is the tool's own too. It is read until it goes, and the tool as a zombie.
    pid_t launcher = 0;
    double launcher_seconds = 0;
    for (siginfo_t ended = {0}; !ended.si_pid;
         waitid(P_PID, (id_t)tool, &ended, WEXITED | WNOWAIT | WNOHANG)) {
        launcher =
            launcher ? launcher : (pid_t)strtol(sh("pgrep -P %d om-launcher", tool).out, NULL, 10);
        launcher_seconds = fmax(launcher_seconds, launcher ? cpu_seconds_of(launcher, FALSE) : 0);
        g_usleep(launcher ? 50000 : 500000);
    }
    const double own = cpu_seconds_of(tool, FALSE) + launcher_seconds,
                 children = cpu_seconds_of(tool, TRUE) - own;
    waitpid(tool, NULL, 0);
    print_result("The tool's own CPU time in the demo, launcher included",
                 text_of("%.1f%% (%.2f s of %.1f)", 100 * own / children, own, children),
                 "under 3%", own < 0.03 * children && strstr(read_file("log"), "Report:"));
}
