#include "runners/process/launcher.h"
#include "tests/test.h"

#include <sched.h>
#include <sys/resource.h>

static void stay_unpinned(gpointer unused G_GNUC_UNUSED)
{
}

static Reading launch(const char *script, double timeout_seconds)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Launcher) launcher = launcher_new(stay_unpinned, NULL, &error);
    ck_assert_msg(launcher != NULL, "%s", error->message);
    const Launch job = {.folder = ".",
                        .stdout_path = "out",
                        .stderr_path = "err",
                        .argv = (const char *[]){"/bin/sh", "-c", script, NULL}};
    Reading reading;
    ck_assert(launcher_run(
        launcher, &(Heat){.launches = &job, .count = 1, .timeout_seconds = timeout_seconds},
        &reading, NULL));
    return reading;
}

static const struct {
    int nice, policy, priority;
} schedulings[] = {{3, SCHED_OTHER, 0},
                   {-2, SCHED_OTHER, 0},
                   {0, SCHED_BATCH, 0},
                   {0, SCHED_IDLE, 0},
                   {0, SCHED_FIFO, 5}};

TEST_EACH(a_run_is_scheduled_as_the_tool_was_started, schedulings)
{
    if (setpriority(PRIO_PROCESS, 0, schedulings[_i].nice) != 0 ||
        sched_setscheduler(0, schedulings[_i].policy,
                           &(struct sched_param){schedulings[_i].priority}) != 0)
        skip("this user may not take that priority");
    launch("exec cut -d ' ' -f 19,40,41 /proc/self/stat", 60);
    ck_assert_str_eq(read_file("out"), text_of("%d %d %d\n", schedulings[_i].nice,
                                               schedulings[_i].priority, schedulings[_i].policy));
}

TEST(a_real_time_run_can_still_be_stopped)
{
    if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){1}) != 0)
        skip("this user may not take a real-time priority");
    // It ends by itself, so that a failure does not take the CPU for good.
    ck_assert(launch("i=0; while [ $i -lt 500000 ]; do i=$((i + 1)); done", 0.02).timed_out);
}
