#include "runners/process/limits.h"

#include "matrix/each.h"
#include "runners/machine/host.h"
#include "runners/process/folder.h"
#include "runners/process/interrupt.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>

#define MEGABYTE (1024.0 * 1024)
#define GIGABYTE (1024 * MEGABYTE)

// A limit is `factor` times what the cell needed, plus `spare`.
typedef struct {
    double factor, spare;
} Scale;

static const Scale time_scale = {8, 5}, overdue_scale = {2, 1}, memory_scale = {4, GIGABYTE},
                   file_scale = {16, 256 * MEGABYTE};

enum { LONGEST_WORK_SECONDS = 24 * 3600, LONGEST_QUERY_SECONDS = 300 };
static const double most_answer_bytes = 256 * MEGABYTE;
// One file may take this share of the free disk.
static const double disk_share = 0.9;
// Processes exhaust the machine when they hold this many times the memory that is still free.
static const double exhausting_ratio = 16;
// Free memory is read again when they have grown by this factor, from this size on.
static const double notable_growth = 1.03, notable_bytes = 64 * MEGABYTE;
// An overdue process is stopped this long before --time-limit ends, so that this can be stored.
static const double seconds_to_store = 1;
enum { LEAST_LOOK_US = 100000 };

void needs_include(Needs *needs, Needs other)
{
    needs->seconds = fmax(needs->seconds, other.seconds);
    needs->memory_bytes = fmax(needs->memory_bytes, other.memory_bytes);
    needs->file_bytes = fmax(needs->file_bytes, other.file_bytes);
}

void needs_include_files(Needs *needs, const char *path)
{
    owned_for_each (const char, file, folder_list_all_files(path))
        needs->file_bytes = fmax(needs->file_bytes, (double)file_size(file));
}

gboolean needs_save(const char *path, const Needs *needs, guint count, GError **error)
{
    return g_file_set_contents(path, (const char *)needs, (gssize)(count * sizeof *needs), error);
}

gboolean needs_load(const char *path, Needs *needs, guint count)
{
    g_autoptr(GString) bytes = file_read_bytes(path);
    return bytes->len == count * sizeof *needs && memcpy(needs, bytes->str, bytes->len);
}

static double scaled(Scale scale, double needed)
{
    return scale.factor * needed + scale.spare;
}

// Never above the user's own `ulimit -f`. On a disk that is nearly full, the disk says no first.
static double largest_file(const char *folder)
{
    struct rlimit own;
    getrlimit(RLIMIT_FSIZE, &own);
    const double room = disk_share * (double)folder_free_bytes(folder ? folder : ".");
    return fmin(fmax(room, 2.0 * MOST_OUTPUT_BYTES), (double)MIN(own.rlim_cur, G_MAXINT64 / 2));
}

Limits limits_for_work(const char *folder, double timeout_seconds, const Needs *needs)
{
    Limits limits = {.wall_seconds = timeout_seconds > 0 ? timeout_seconds : LONGEST_WORK_SECONDS,
                     .own_seconds = INFINITY,
                     .overdue_seconds = INFINITY,
                     .memory_bytes = INFINITY,
                     .file_bytes = largest_file(folder),
                     .output_bytes = MOST_OUTPUT_BYTES,
                     .dumps_core = TRUE};
    if (!needs || needs->seconds <= 0)
        return limits;
    limits.own_seconds = scaled(time_scale, needs->seconds);
    limits.overdue_seconds = scaled(overdue_scale, needs->seconds);
    limits.memory_bytes = scaled(memory_scale, needs->memory_bytes);
    limits.file_bytes = fmin(limits.file_bytes, scaled(file_scale, needs->file_bytes));
    limits.dumps_core = FALSE;
    return limits;
}

Limits limits_for_query(const char *folder, double timeout_seconds, const Needs *needs)
{
    Limits limits = limits_for_work(folder, timeout_seconds, needs);
    if (timeout_seconds <= 0 && isinf(limits.own_seconds))
        limits.wall_seconds = LONGEST_QUERY_SECONDS;
    limits.output_bytes = most_answer_bytes;
    return limits;
}

// Only the soft limits, which a user's command may raise again.
static void set_soft_limit(int resource, rlim_t value)
{
    struct rlimit limit;
    getrlimit(resource, &limit);
    limit.rlim_cur = value;
    setrlimit(resource, &limit);
}

void limits_apply(const Limits *limits)
{
    set_soft_limit(RLIMIT_FSIZE, (rlim_t)limits->file_bytes);
    if (!limits->dumps_core)
        set_soft_limit(RLIMIT_CORE, 0);
}

// A process and its descendants, at one moment.
typedef struct {
    double cpu_seconds; // with that of the descendants that have ended
    double total_bytes, largest_bytes;
    gboolean stopped;
} Snapshot;

// NOLINTNEXTLINE(misc-no-recursion): as deep as the processes descend.
static void add_process(Snapshot *snapshot, const char *pid)
{
    // The fields of /proc/PID/stat, counted from the one after the name.
    enum { STATE, FIRST_TICKS = 11, LAST_TICKS = 14, RESIDENT_PAGES = 21 };
    g_autofree char *folder = g_strconcat("/proc/", pid, NULL);
    g_autofree char *text = host_read(folder, "stat");
    const char *after_name = text ? strrchr(text, ')') : NULL;
    g_auto(GStrv) fields = g_strsplit(after_name ? after_name + 2 : "", " ", -1);
    if (g_strv_length(fields) <= RESIDENT_PAGES)
        return;
    for (int i = FIRST_TICKS; i <= LAST_TICKS; i++)
        snapshot->cpu_seconds += g_ascii_strtod(fields[i], NULL) / (double)sysconf(_SC_CLK_TCK);
    const double bytes = g_ascii_strtod(fields[RESIDENT_PAGES], NULL) * getpagesize();
    snapshot->total_bytes += bytes;
    snapshot->largest_bytes = fmax(snapshot->largest_bytes, bytes);
    snapshot->stopped |= *fields[STATE] == 'T';
    // Each thread lists the children that it started.
    entries_for_each (thread, folder, "task") {
        g_autofree char *children = host_read(folder, "%s/children", thread);
        parts_for_each (child, children, " ")
            add_process(snapshot, child);
    }
}

static gboolean exhausts_machine(Meter *meter, double held_bytes)
{
    if (held_bytes < notable_growth * meter->checked_bytes)
        return FALSE;
    meter->checked_bytes = held_bytes;
    struct sysinfo machine = {0};
    sysinfo(&machine);
    const double swap_bytes = (double)machine.freeswap * machine.mem_unit;
    return held_bytes > exhausting_ratio * (host_free_memory("/") + swap_bytes);
}

// Processes that work are charged only the CPU time that they got, so a busy machine cannot make
// them pass a limit. Processes that sleep are charged the time on the clock.
static void charge_time(Meter *meter, const Snapshot *now, double elapsed_seconds)
{
    const double worked = now->cpu_seconds - meter->cpu_seconds;
    if (worked > 0)
        meter->own_seconds += fmin(worked, elapsed_seconds);
    else if (!now->stopped)
        meter->own_seconds += elapsed_seconds;
    meter->cpu_seconds = now->cpu_seconds;
}

Meter meter_start(Limits limits)
{
    const gint64 now_us = g_get_monotonic_time();
    return (Meter){limits, now_us, now_us, .checked_bytes = notable_bytes};
}

Overrun meter_check(Meter *meter, GPid root)
{
    const Limits *limits = &meter->limits;
    const gint64 now_us = g_get_monotonic_time();
    if ((double)(now_us - meter->began_us) / G_USEC_PER_SEC > limits->wall_seconds)
        return (Overrun){LIMIT_TIME, limits->wall_seconds};
    if (now_us - meter->looked_us < LEAST_LOOK_US)
        return (Overrun){LIMIT_NONE, 0};
    Snapshot now = {0};
    g_autofree char *pid = g_strdup_printf("%d", root);
    add_process(&now, pid);
    charge_time(meter, &now, (double)(now_us - meter->looked_us) / G_USEC_PER_SEC);
    meter->looked_us = now_us;
    const gboolean is_last_chance = interrupt_seconds_left() < seconds_to_store;
    if (meter->own_seconds > (is_last_chance ? limits->overdue_seconds : limits->own_seconds))
        return (Overrun){LIMIT_TIME, floor(meter->own_seconds)};
    if (now.largest_bytes > limits->memory_bytes)
        return (Overrun){LIMIT_MEMORY, limits->memory_bytes};
    if (exhausts_machine(meter, now.total_bytes))
        return (Overrun){LIMIT_MEMORY, now.total_bytes};
    return (Overrun){LIMIT_NONE, 0};
}

Overrun meter_check_ending(const Meter *meter, int wait_status)
{
    const gboolean by_signal = WIFSIGNALED(wait_status) && WTERMSIG(wait_status) == SIGXFSZ;
    const gboolean by_shell = wait_status == W_EXITCODE(SHELL_SIGNAL_BASE + SIGXFSZ, 0);
    return (Overrun){by_signal || by_shell ? LIMIT_FILE : LIMIT_NONE, meter->limits.file_bytes};
}

char *overrun_describe(Overrun overrun)
{
    static const char *const formats[] = {[LIMIT_TIME] = "ran out of time",
                                          [LIMIT_MEMORY] = "used more than %s of memory",
                                          [LIMIT_FILE] = "wrote a file of more than %s",
                                          [LIMIT_OUTPUT] = "printed more than %s"};
    g_autofree char *size = overrun.amount < GIGABYTE
                                ? g_strdup_printf("%.0f MB", overrun.amount / MEGABYTE)
                                : g_strdup_printf("%.3g GB", overrun.amount / GIGABYTE);
    return overrun.limit ? g_strdup_printf(formats[overrun.limit], size) : NULL;
}
