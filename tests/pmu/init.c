// The first process of an emulated Arm machine, whose PMU counts exactly. It runs the launcher's
// counters and the tool's sampler on a loop of known length. libpfm4 is left out.
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runners/perf/sampler.h"
#include "runners/process/launcher/parts.h"

enum { INSTRUCTIONS = 100000000, MORE_THAN_FIT = 12, RATE_HZ = 6000, SPIN_BYTES = 64 };
enum { USER = 1000, MEMLOCK_BYTES = 64 << 10, SHORT_RUNS = 20 };

static gboolean all_passed = TRUE;

// Two instructions a turn.
__attribute__((noinline)) static void spin(long turns)
{
#ifdef __aarch64__
    __asm__ volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(turns) : : "cc");
#else
    (void)turns;
#endif
}

static Reading run_self(char *argument)
{
    Reading reading = {0};
    Job job = {.strings = (char *[]){"/", "/out", "/out", "/init", argument, NULL},
               .file_bytes = MOST_OUTPUT_BYTES,
               .reading = &reading,
               .shown_pid = &(pid_t){0}};
    heat_run(&job, &(Request){.kind = REQUEST_HEAT,
                              .count = 1,
                              .timeout_ns = 100 * G_GINT64_CONSTANT(1000000000)});
    return reading;
}

static void check(const char *what, double value, double low, double high)
{
    const gboolean passed = value >= low && value <= high;
    all_passed &= passed;
    printf("pmu: %s %s: %.9g, wanted %.9g to %.9g\n", passed ? "ok" : "FAILED", what, value, low,
           high);
}

static void open_instruction_counters(guint count)
{
    struct perf_event_attr events[MORE_THAN_FIT];
    for (guint i = 0; i < count; i++)
        events[i] = (struct perf_event_attr){.size = sizeof *events,
                                             .type = PERF_TYPE_HARDWARE,
                                             .config = PERF_COUNT_HW_INSTRUCTIONS,
                                             .exclude_kernel = 1,
                                             .exclude_hv = 1};
    check("errno of opening", counters_open(events, count), 0, 0);
}

static void check_counting(void)
{
    open_instruction_counters(1);
    for (int run = 0; run < 2; run++)
        check("instructions", (double)run_self("spin").counters[0].value, INSTRUCTIONS,
              INSTRUCTIONS * 1.01);

    open_instruction_counters(MORE_THAN_FIT);
    const Reading reading = run_self("spin");
    for (int i = 0; i < MORE_THAN_FIT; i += MORE_THAN_FIT - 1) {
        const CounterReading *counter = &reading.counters[i];
        const double share = (double)counter->running_ns / (double)counter->enabled_ns;
        check("share of the time that a multiplexed event ran", share, 0.2, 0.8);
        check("its count, scaled", (double)counter->value / share, INSTRUCTIONS * 0.9,
              INSTRUCTIONS * 1.1);
    }
    counters_open(NULL, 0);
}

static void check_sampling(void)
{
    extern const char image_start[] __asm__("__executable_start");
    g_autoptr(Sampler) sampler = sampler_new(sampler_probe(), getpid(), RATE_HZ);
    check("the sampler is on cycles", sampler->mode.kind == SAMPLER_CYCLES, 1, 1);
    run_self("spin");
    const GPtrArray *hits = sampler_recording(sampler)->hits;
    double all = 0, in_loop = 0, with_callers = 0;
    for (guint i = 0; i < hits->len; i++) {
        const Hit *hit = hits->pdata[i];
        all += hit->samples;
        if (strcmp(hit->frames[0].path, "/init") != 0 ||
            hit->frames[0].offset - ((guintptr)spin - (guintptr)image_start) >= SPIN_BYTES)
            continue;
        in_loop += hit->samples;
        // main, the C library's two that start it, and _start.
        with_callers += hit->depth == 5 ? hit->samples : 0;
    }
    check("the share of the loop's samples with whole stacks", with_callers / in_loop, 1, 1);
    check("samples", all, 100, 1000);
    check("their share in the loop", in_loop / all, 0.8, 1);
}

// Of the machine's CPUs all but one are offline, and the kernel grants nothing for those.
static void check_sampling_as_user(void)
{
    FILE *level = fopen("/proc/sys/kernel/perf_event_paranoid", "we");
    const gboolean lowered =
        level && fputs("2", level) >= 0 && fclose(level) == 0 && chmod("/out", 0666) == 0 &&
        setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){MEMLOCK_BYTES, MEMLOCK_BYTES}) == 0;
    check("offline CPUs", (double)(sysconf(_SC_NPROCESSORS_CONF) - sysconf(_SC_NPROCESSORS_ONLN)),
          7, 7);
    check("it is an ordinary user", lowered && setresuid(USER, USER, 0) == 0, 1, 1);
    check_sampling();

    g_autoptr(Sampler) sampler = sampler_new(sampler_probe(), getpid(), RATE_HZ);
    check("the kernel is not sampled", sampler->mode.sees_kernel, 0, 0);
    for (int i = 0; i < SHORT_RUNS; i++)
        run_self("return");
    check("samples for each run that does nothing",
          sampler_recording(sampler)->count / (double)SHORT_RUNS, 0, 0.5);
    check("it is root again", setresuid(0, 0, 0), 0, 0);
}

int main(int argc, char **argv)
{
    if (argc > 1 && getpid() != 1) {
        spin(strcmp(argv[1], "spin") == 0 ? INSTRUCTIONS / 2 : 1);
        return 0;
    }
    // The launcher takes anything on its standard input for the end of the tool.
    int silent[2];
    if (getpid() != 1 || pipe(silent) != 0 || dup2(silent[0], STDIN_FILENO) < 0)
        return 1;
    mkdir("/dev", 0755);
    mount("none", "/dev", "devtmpfs", 0, NULL);
    mkdir("/proc", 0755);
    mount("none", "/proc", "proc", 0, NULL);
    mkdir("/sys", 0755);
    mount("none", "/sys", "sysfs", 0, NULL);
    heat_prepare();
    check_counting();
    check_sampling();
    check_sampling_as_user();
    printf("pmu: %s\n", all_passed ? "all passed" : "some failed");
    (void)fflush(stdout);
    return reboot(RB_POWER_OFF);
}
