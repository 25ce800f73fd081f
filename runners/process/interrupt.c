#include "runners/process/interrupt.h"

#include "matrix/error.h"

#include <errno.h>
#include <math.h>
#include <signal.h>

// How long the tool may take to reach a wait, and how much longer to write what it has after that.
enum { SECONDS_TO_NOTICE = 4, SECONDS_TO_FINISH = 20 };

static const int stopping_signals[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t arrived;
static double deadline_seconds = INFINITY;

static void (*last_resort)(int signal_number);
static volatile sig_atomic_t noticed, patience_seconds, extended;

static void on_alarm(int number G_GNUC_UNUSED)
{
    const int more_seconds = patience_seconds + (noticed ? SECONDS_TO_FINISH : 0);
    if (extended || more_seconds == 0)
        last_resort(arrived);
    extended = TRUE;
    alarm((unsigned)more_seconds);
}

static void note_signal(int number)
{
    if (!arrived && last_resort) {
        noticed = extended = FALSE;
        alarm(SECONDS_TO_NOTICE);
    }
    arrived = number;
}

void interrupt_set_last_resort(void (*end_process)(int signal_number))
{
    last_resort = end_process;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART}, NULL);
}

void interrupt_set_patience(guint seconds)
{
    patience_seconds = (sig_atomic_t)seconds;
}

void interrupt_catch_signals(void)
{
    for (gsize i = 0; i < G_N_ELEMENTS(stopping_signals); i++) {
        struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART}, before;
        sigaction(stopping_signals[i], &action, &before);
        if (stopping_signals[i] == SIGHUP && before.sa_handler == SIG_IGN) // under nohup
            sigaction(SIGHUP, &before, NULL);
    }
    // Where SIGCHLD is ignored, children vanish without a status.
    (void)signal(SIGCHLD, SIG_DFL);
}

int interrupt_signal(void)
{
    return arrived;
}

static double now_seconds(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

void interrupt_after(double seconds)
{
    deadline_seconds = now_seconds() + seconds;
}

void interrupt_limit_time(double seconds)
{
    interrupt_after(seconds);
    if (last_resort)
        alarm(seconds < G_MAXINT ? (unsigned)ceil(seconds) + SECONDS_TO_NOTICE : 0);
}

double interrupt_seconds_left(void)
{
    return deadline_seconds - now_seconds();
}

gboolean interrupt_poll(struct pollfd *watched, guint count, int timeout_ms, GError **error)
{
    const double left_ms = 1000 * interrupt_seconds_left();
    if (left_ms <= 0 && !arrived) {
        noticed = TRUE;
        return fail_as(error, ERROR_OUT_OF_TIME, "the time limit ran out");
    }
    timeout_ms = (int)fmin(timeout_ms, ceil(fmax(left_ms, 0)));
    // Blocked until the wait begins, a signal cannot slip in just before it.
    sigset_t blocked, usual;
    sigemptyset(&blocked);
    for (gsize i = 0; i < G_N_ELEMENTS(stopping_signals); i++)
        sigaddset(&blocked, stopping_signals[i]);
    sigprocmask(SIG_BLOCK, &blocked, &usual);
    for (guint i = 0; i < count; i++)
        watched[i].revents = 0;
    const struct timespec timeout = {timeout_ms / 1000, timeout_ms % 1000 * 1000000L};
    const gboolean ok = arrived || ppoll(watched, count, &timeout, &usual) >= 0 || errno == EINTR ||
                        fail_errno(error, "cannot wait for a process");
    sigprocmask(SIG_SETMASK, &usual, NULL);
    if (!ok || !arrived)
        return ok;
    noticed = TRUE;
    return fail_as(error, ERROR_INTERRUPTED, "stopped by signal %d (%s)", (int)arrived,
                   g_strsignal(arrived));
}
