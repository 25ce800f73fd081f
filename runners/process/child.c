#include "runners/process/child.h"

#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/process/folder.h"
#include "runners/process/interrupt.h"
#include "runners/process/write_guard.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum { WAIT_MS = 200, CANNOT_EXECUTE = 127, BLOCK_BYTES = 512 };

typedef struct {
    const Limits *limits;
    int write_guard;
} Confinement;

static void set_up_child(gpointer data)
{
    const Confinement *confinement = data;
    limits_apply(confinement->limits);
    write_guard_enter(confinement->write_guard);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

char **child_environment(const char *const *settings)
{
    char **environment = g_get_environ();
    for (; settings && *settings; settings++) {
        g_auto(GStrv) parts = g_strsplit(*settings, "=", 2);
        environment = parts[1] ? g_environ_setenv(environment, parts[0], parts[1], TRUE)
                               : g_environ_unsetenv(environment, parts[0]);
    }
    return environment;
}

static gboolean start(Child *child, const ChildSpec *spec, Limits limits, GError **error)
{
    *child = (Child){.meter = meter_start(limits)};
    g_autofree char *command = words_join(spec->argv);
    g_debug(spec->folder ? "%s  # in %s" : "%s", command, spec->folder);
    const int writing = O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC;
    g_auto(Descriptor) log = open(spec->log_path, writing, 0666);
    if (log < 0)
        return fail_errno(error, "cannot write %s", spec->log_path);
    g_auto(Descriptor) output = spec->output_path ? open(spec->output_path, writing, 0666) : -1;
    if (spec->output_path && output < 0)
        return fail_errno(error, "cannot write %s", spec->output_path);
    const char *input_path = spec->input_path ? spec->input_path : "/dev/null";
    g_auto(Descriptor) input = open(input_path, O_RDONLY | O_CLOEXEC);
    if (input < 0)
        return fail_errno(error, "cannot read %s", input_path);

    // Every descendant inherits this, whatever becomes of its parents.
    g_autofree char *mark = g_strdup_printf("%d", getpid());
    g_auto(GStrv) environment =
        g_environ_setenv(child_environment(spec->environment), CHILD_MARK, mark, TRUE);
    g_auto(Descriptor) guard =
        spec->read_only ? write_guard_new(spec->read_only, spec->writable) : -1;
    g_autoptr(GError) refusal = NULL;
    if (!g_spawn_async_with_fds(spec->folder, (char **)spec->argv, environment,
                                G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH, set_up_child,
                                &(Confinement){&limits, guard}, &child->pid, input,
                                output < 0 ? log : output, log, &refusal)) {
        dprintf(log, "error: %s\n", refusal->message);
        *child = (Child){.wait_status = W_EXITCODE(CANNOT_EXECUTE, 0)};
        return TRUE;
    }
    child->log = g_steal_fd(&log);
    child->tripwire = tripwire_arm(child->pid);
    child->pidfd = (int)syscall(SYS_pidfd_open, child->pid, 0);
    if (child->pidfd >= 0)
        return TRUE;
    fail_errno(error, "cannot watch a process (Linux 5.3 or later is needed)");
    child_kill(child);
    return FALSE;
}

gboolean child_start(Child *child, const ChildSpec *spec, GError **error)
{
    return start(child, spec, limits_for_work(spec->folder, spec->timeout_seconds, spec->needs),
                 error);
}

void child_kill(Child *child)
{
    if (!child->pid)
        return;
    kill(-child->pid, SIGKILL);
    kill(child->pid, SIGKILL);
    struct rusage usage = {0};
    wait4(child->pid, &child->wait_status, 0, &usage);
    child->cpu_seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                         (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    child->needed = (Needs){fmax(child->cpu_seconds, child->meter.own_seconds),
                            1024 * (double)usage.ru_maxrss, BLOCK_BYTES * (double)usage.ru_oublock};
    close(child->pidfd);
    close(child->log);
    tripwire_close(&child->tripwire);
    child->pid = 0;
}

void child_kill_orphans(void)
{
    g_autofree char *entry = g_strdup_printf(CHILD_MARK "=%d", getpid());
    entries_for_each (name, "/proc", "") {
        g_autofree char *path = g_build_filename("/proc", name, "environ", NULL);
        g_autoptr(GString) environment = file_read_bytes(path);
        const pid_t pid = (pid_t)strtol(name, NULL, 10);
        if (pid > 1 && memmem(environment->str, environment->len, entry, strlen(entry) + 1))
            kill(pid, SIGKILL);
    }
}

// Reaps it if it has ended, and kills it if it has passed a limit.
static void look_at(Child *child, gboolean has_ended)
{
    const double most_output = child->meter.limits.output_bytes;
    if (!has_ended && (double)lseek(child->log, 0, SEEK_CUR) > most_output)
        child->overrun = (Overrun){LIMIT_OUTPUT, most_output};
    else if (!has_ended)
        child->overrun = meter_check(&child->meter, child->pid);
    if (!has_ended && !child->overrun.limit)
        return;
    child_kill(child);
    if (has_ended || child->wait_status == 0)
        child->overrun = meter_check_ending(&child->meter, child->wait_status);
}

gboolean child_wait_any(Child *const *children, guint count, GError **error)
{
    g_autofree struct pollfd *watched = g_new0(struct pollfd, count + 1);
    int wait_ms = WAIT_MS;
    for (guint i = 0; i < count; i++) {
        watched[i] = (struct pollfd){children[i]->pid ? children[i]->pidfd : -1, POLLIN, 0};
        wait_ms = children[i]->pid ? wait_ms : 0;
    }
    if (!interrupt_poll(watched, count, wait_ms, error))
        return FALSE;
    for (guint i = 0; i < count; i++)
        if (children[i]->pid)
            look_at(children[i], watched[i].revents != 0);
    return TRUE;
}

gboolean child_run(Child *child, const ChildSpec *spec, GError **error)
{
    gboolean ok = child_start(child, spec, error);
    while (ok && child->pid)
        ok = child_wait_any(&child, 1, error);
    child_kill(child);
    return ok;
}

char *wait_status_describe(int wait_status)
{
    if (WIFSIGNALED(wait_status))
        return g_strdup_printf("was killed by signal %d (%s)", WTERMSIG(wait_status),
                               g_strsignal(WTERMSIG(wait_status)));
    const int status = WEXITSTATUS(wait_status);
    if (status > SHELL_SIGNAL_BASE && status <= SHELL_SIGNAL_BASE + SIGSYS)
        return g_strdup_printf("exited with status %d (a shell's way to say: %s)", status,
                               g_strsignal(status - SHELL_SIGNAL_BASE));
    return status ? g_strdup_printf("exited with status %d", status) : NULL;
}

char *child_ending(const Child *child)
{
    return child->overrun.limit ? overrun_describe(child->overrun)
                                : wait_status_describe(child->wait_status);
}

char *child_capture(Child *child, ChildSpec spec)
{
    g_auto(Descriptor) output = memfd_create("query", MFD_CLOEXEC);
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", output);
    spec.log_path = path;
    if (!start(child, &spec, limits_for_query(spec.folder, spec.timeout_seconds, spec.needs), NULL))
        child->wait_status = W_EXITCODE(CANNOT_EXECUTE, 0);
    struct pollfd watched = {child->pidfd, POLLIN, 0};
    while (child->pid)
        look_at(child, poll(&watched, 1, WAIT_MS) > 0);
    char *text = NULL;
    if (child->overrun.limit != LIMIT_OUTPUT)
        g_file_get_contents(path, &text, NULL, NULL);
    return text ? text : g_strdup("");
}

char *child_query(const char *const *argv, const char *folder)
{
    Child child;
    g_autofree char *text =
        child_capture(&child, (ChildSpec){.argv = argv,
                                          .folder = folder,
                                          .environment = (const char *[]){"LC_ALL=C", NULL}});
    return child.wait_status == 0 ? g_steal_pointer(&text) : NULL;
}

GPtrArray *child_libraries(const char *program)
{
    GPtrArray *paths = paths_new();
    g_autofree char *listing = child_query((const char *[]){"ldd", program, NULL}, NULL);
    matches_for_each (groups, "^\t(?:.*? => )?(/.*) \\(0x", listing)
        g_ptr_array_add(paths, g_strdup(groups[1]));
    return paths;
}
