#include "runners/process/child.h"
#include "runners/process/interrupt.h"
#include "runners/process/launcher.h"
#include "tests/test.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHELL(script) ((const char *[]){"/bin/sh", "-c", script, NULL})

static const Needs little = {.seconds = 0.01};

// Runs it to its end under limits that are small enough for a test.
static Child run_under(const char *script, double own_seconds, double memory_bytes)
{
    Child child;
    ck_assert(child_start(&child, &(ChildSpec){.argv = SHELL(script), .log_path = "log"}, NULL));
    child.meter.limits.own_seconds = own_seconds;
    child.meter.limits.memory_bytes = memory_bytes;
    child.meter.limits.output_bytes = 1e5;
    while (child.pid)
        ck_assert(child_wait_any(&(Child *){&child}, 1, NULL));
    return child;
}

static const struct {
    const char *script;
    double own_seconds;
    Limit limit;
} excesses[] = {
    {"sleep 60", 0.3, LIMIT_TIME},
    {"sh -c 'while :; do :; done'; :", 0.3, LIMIT_TIME},
    {"dd if=/dev/zero bs=60M count=1 | sleep 60", 60, LIMIT_MEMORY},
    {"head -c 200000 /dev/zero; sleep 60", 60, LIMIT_OUTPUT},
    {"(sleep 1; kill -CONT $$) & kill -STOP $$", 0.7, LIMIT_NONE},
};

TEST_EACH(a_child_and_its_descendants_are_held_to_their_limits, excesses)
{
    const Child child = run_under(excesses[_i].script, excesses[_i].own_seconds, 40e6);
    ck_assert_int_eq(child.overrun.limit, excesses[_i].limit);
    ck_assert_int_eq(child.wait_status == 0, excesses[_i].limit == LIMIT_NONE);
}

TEST(limits_grow_with_what_the_cell_needed)
{
    const Needs large = {3000, 40e9, 5e7};
    const Limits small = limits_for_work(".", 0, &little), big = limits_for_work(".", 0, &large);
    ck_assert(small.own_seconds < 10 && small.memory_bytes < 2e9 && small.file_bytes < 3e8);
    ck_assert(big.own_seconds > 9000 && big.memory_bytes > 80e9 && big.file_bytes > 5e8);
    const Limits own = limits_for_work(".", 0, NULL);
    ck_assert(isfinite(own.wall_seconds) && isfinite(own.file_bytes));
}

// The file is sparse, and takes no room.
#define GROW_FILE "truncate -s 400M file"

TEST(only_what_stands_in_for_a_cell_is_refused_a_large_file)
{
    Child child;
    ChildSpec spec = {.argv = SHELL(GROW_FILE " && ulimit -v"), .log_path = "log"};
    ck_assert(child_run(&child, &spec, NULL));
    ck_assert_str_eq(read_file("log"), sh("rm file; ulimit -v").out);
    spec.needs = &little;
    ck_assert(child_run(&child, &spec, NULL));
    g_autofree char *ending = child_ending(&child);
    ck_assert_str_eq(ending, "wrote a file of more than 256 MB");
}

static void run_pair(const char *first, const char *second, Reading *readings)
{
    g_autoptr(Launcher) launcher = launcher_new(NULL, NULL, NULL);
    const Launch jobs[] = {{".", "a", "a", SHELL(first), 10000000, NULL, &little},
                           {".", "b", "b", SHELL(second), 10000000, NULL, NULL}};
    const Heat heat = {.launches = jobs, .count = 2, .timeout_seconds = 60};
    ck_assert(launcher_run(launcher, &heat, readings, NULL));
}

TEST(each_measured_run_has_limits_of_its_own)
{
    Reading readings[2];
    run_pair(GROW_FILE "1", GROW_FILE "2", readings);
    ck_assert_int_eq(readings[0].overrun.limit, LIMIT_FILE);
    ck_assert_int_eq(readings[1].wait_status, 0);
}

TEST(an_overdue_run_is_stopped_before_the_time_limit_hides_it)
{
    Reading readings[2];
    interrupt_after(3);
    run_pair("sleep 60", ":", readings);
    ck_assert_int_eq(readings[0].overrun.limit, LIMIT_TIME);
    ck_assert_int_eq(readings[1].overrun.limit, LIMIT_NONE);
}

// The compiler never answers the first question, in a wait that no request to stop can end.
static const struct {
    const char *command;
    int status;
} deaf_waits[] = {{"$OM compare --time-limit 0.1", 4},
                  {"timeout --preserve-status 1 $OM compare", 143}};

TEST_EACH(the_tool_ends_even_while_it_waits_for_a_query, deaf_waits)
{
    write_file("a.c", "int main(void) { return 0; }\n");
    sh("printf '#!/bin/sh\\nexec sleep 100\\n' > slow-gcc; chmod +x slow-gcc");
    const Ran ran = expect(deaf_waits[_i].status, "%s './slow-gcc -O1' './slow-gcc -O2' -- a.c",
                           deaf_waits[_i].command);
    ck_assert(ran.seconds < 30);
}

static void leave_with(int signal_number)
{
    _exit(signal_number);
}

TEST(a_signal_ends_a_computation_that_never_waits)
{
    const pid_t pid = fork();
    if (pid == 0) {
        interrupt_set_last_resort(leave_with);
        interrupt_catch_signals();
        (void)raise(SIGTERM);
        g_usleep((gulong)60 * G_USEC_PER_SEC);
        _exit(0);
    }
    int status = 0;
    waitpid(pid, &status, 0);
    ck_assert_int_eq(status, W_EXITCODE(SIGTERM, 0));
}
