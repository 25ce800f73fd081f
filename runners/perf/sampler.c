#include "runners/perf/sampler.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/words.h"
#include "runners/process/folder.h"
#include "runners/process/launcher/sample.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROBE_RATE_HZ = 100, HIGHEST_TRACE_HZ = 1999, STACK_BYTES = 8192 };
// Only the rate depends on it, and any real clock is within a factor of two.
#define NOMINAL_CYCLES_HZ 3e9

const char *const sampler_names[] = {"none", "cycles", "cpu-clock", "ptrace"};

// Best first.
static const SamplerMode modes[] = {
    {SAMPLER_CYCLES, TRUE, 2, STACK_BYTES},       {SAMPLER_CYCLES, TRUE, 1, STACK_BYTES},
    {SAMPLER_CYCLES, TRUE, 0, STACK_BYTES},       {SAMPLER_CYCLES, FALSE, 2, STACK_BYTES},
    {SAMPLER_CYCLES, FALSE, 1, STACK_BYTES},      {SAMPLER_CYCLES, FALSE, 0, STACK_BYTES},
    {SAMPLER_CPU_CLOCK, TRUE, 0, STACK_BYTES},    {SAMPLER_CPU_CLOCK, FALSE, 0, STACK_BYTES},
    {SAMPLER_PTRACE, TRUE, 0, TRACE_STACK_BYTES},
};

enum {
    LARGEST_RING = 2 << 20,
    USUAL_RING = 512 << 10, // what the kernel grants every user for each online CPU
    USUAL_MEMLOCK = 8 << 20,
    // For a CPU that the program reaches only by moving itself.
    LARGEST_SPARE_RING = 256 << 10,
    SMALLEST_RING = 8 << 10,
    STACKS_IN_A_RING = 32,
    SHORTEST_STACK = 512,
};

typedef struct {
    int descriptor;
    struct perf_event_mmap_page *page;
    gsize mapped;
} Ring;

static void ring_clear(gpointer data)
{
    const Ring *ring = data;
    munmap(ring->page, ring->mapped);
    close(ring->descriptor);
}

static void copy_out(Sampler *sampler)
{
    array_for_each (const Ring, ring, sampler->rings) {
        struct perf_event_mmap_page *page = ring->page;
        const guint8 *data = (const guint8 *)page + page->data_offset;
        const guint64 head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
        for (guint64 tail = page->data_tail; tail < head;) {
            const guint64 start = tail % page->data_size;
            const guint64 size = MIN(head - tail, page->data_size - start);
            g_byte_array_append(sampler->records, data + start, (guint)size);
            tail += size;
        }
        __atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
    }
}

// With `all`, nothing is running that could add an earlier record.
static void feed(Sampler *sampler, gboolean all)
{
    // A map that a sample of the first pass needs may have been written behind that pass, on
    // another CPU. The second is sure to have it.
    copy_out(sampler);
    const guint settled = sampler->records->len;
    copy_out(sampler);
    g_autoptr(GByteArray) records = sampler->records;
    sampler->records = g_byte_array_sized_new(records->len);
    recording_feed(sampler->recording, records->data, records->len, all ? records->len : settled,
                   sampler->records);
}

static gpointer read_until_stopped(gpointer data)
{
    Sampler *sampler = data;
    const guint count = sampler->rings->len;
    g_autofree struct pollfd *watched = g_new0(struct pollfd, count + 1);
    for (guint i = 0; i < count; i++)
        watched[i] = (struct pollfd){g_array_index(sampler->rings, Ring, i).descriptor, POLLIN, 0};
    watched[count] = (struct pollfd){sampler->stop, POLLIN, 0};
    while (!watched[count].revents && (poll(watched, count + 1, -1) >= 0 || errno == EINTR)) {
        for (guint i = 0; i < count; i++)
            if (watched[i].revents & (POLLHUP | POLLERR))
                watched[i].fd = -1;
        g_mutex_lock(&sampler->feeding);
        feed(sampler, FALSE);
        g_mutex_unlock(&sampler->feeding);
    }
    return NULL;
}

static gboolean start_reader(Sampler *sampler, GError **error)
{
    if (sampler->stop < 0)
        return fail_errno(error, "cannot wait for samples");
    // A request to stop must reach the thread that waits for it.
    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    sampler->reader = g_thread_try_new("samples", read_until_stopped, sampler, error);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return sampler->reader != NULL;
}

static int open_as_is(const struct perf_event_attr *attr, GPid pid, int cpu)
{
    return (int)syscall(SYS_perf_event_open, attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

int event_open(struct perf_event_attr *attr, GPid pid, int cpu)
{
    attr->size = sizeof *attr;
    int descriptor = open_as_is(attr, pid, cpu);
    // Apple's PMU cannot count guests and must be told not to, while others cannot leave them out.
    if (descriptor < 0 && errno == EOPNOTSUPP && !attr->exclude_guest) {
        attr->exclude_guest = 1;
        descriptor = open_as_is(attr, pid, cpu);
        attr->exclude_guest = descriptor >= 0;
    }
    return descriptor;
}

typedef enum { OPENED, REFUSED, TOO_LARGE } Opening;

static Opening add_ring(Sampler *sampler, struct perf_event_attr attr, GPid parent, int cpu,
                        gsize size)
{
    const gsize page = (gsize)sysconf(_SC_PAGESIZE);
    attr.watermark = 1;
    attr.wakeup_watermark = (guint32)(size / 8);
    Ring ring = {event_open(&attr, parent, cpu), NULL, MAX(size, page) + page};
    if (ring.descriptor < 0)
        return REFUSED;
    ring.page = mmap(NULL, ring.mapped, PROT_READ | PROT_WRITE, MAP_SHARED, ring.descriptor, 0);
    if (ring.page == MAP_FAILED) {
        close(ring.descriptor);
        return TOO_LARGE;
    }
    g_array_append_val(sampler->rings, ring);
    return OPENED;
}

// On every CPU: a child that pins itself elsewhere would vanish with no loss reported.
static Opening add_rings(Sampler *sampler, const struct perf_event_attr *attr, GPid parent,
                         const cpu_set_t *home, gsize size)
{
    g_array_set_size(sampler->rings, 0);
    for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++) {
        const gboolean is_home = cpu < CPU_SETSIZE && CPU_ISSET(cpu, home);
        const Opening opening =
            add_ring(sampler, *attr, parent, cpu, is_home ? size : MIN(size, LARGEST_SPARE_RING));
        // A CPU that is offline, or of another kind, is no loss unless the program runs there.
        if (opening != OPENED && (opening == TOO_LARGE || is_home ||
                                  (errno != ENODEV && errno != ENOENT && errno != EINVAL)))
            return opening;
    }
    return OPENED;
}

// Opens the event with buffers as large as the limits on locked memory allow. Cuts down the stack
// that `attr` asks for, to none if need be, to suit the buffers that it got.
static gboolean fit_rings(Sampler *sampler, struct perf_event_attr *attr, GPid parent,
                          GError **error)
{
    cpu_set_t home;
    if (sched_getaffinity(parent, sizeof home, &home) != 0)
        CPU_ZERO(&home);
    gsize size = LARGEST_RING;
    while (size > USUAL_RING && size * (gsize)CPU_COUNT(&home) > USUAL_MEMLOCK)
        size /= 2;
    for (; size >= SMALLEST_RING; size /= 2) {
        attr->sample_stack_user = (guint32)MIN(attr->sample_stack_user, size / STACKS_IN_A_RING);
        if (attr->sample_stack_user < SHORTEST_STACK) {
            attr->sample_type = SAMPLE_FIELDS;
            attr->sample_regs_user = attr->sample_stack_user = 0;
        }
        const Opening opening = add_rings(sampler, attr, parent, &home, size);
        if (opening == REFUSED)
            return fail_errno(error, "cannot open the event");
        if (opening == OPENED) {
            g_debug("sample buffers of %zu KiB, with %u bytes of stack", size >> 10,
                    attr->sample_stack_user);
            return TRUE;
        }
    }
    return fail_as(error, ERROR_SYSTEM,
                   "no locked memory is left for sample buffers; see ulimit -l and "
                   "kernel.perf_event_mlock_kb");
}

// The kernel lowers this when interrupts take too long, and stops an event that exceeds it.
static guint highest_rate_hz(void)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/sys/kernel/perf_event_max_sample_rate", &text, NULL, NULL))
        return G_MAXUINT;
    return MAX((guint)g_ascii_strtoull(text, NULL, 10) / 2, 1);
}

// A fixed period: an event that is given a frequency starts at a period of 1 in every process,
// which puts false samples in the dynamic loader.
static struct perf_event_attr describe(SamplerMode mode, guint rate_hz)
{
    const gboolean cycles = mode.kind == SAMPLER_CYCLES;
    return (struct perf_event_attr){
        .type = cycles ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE,
        .config = cycles ? PERF_COUNT_HW_CPU_CYCLES : PERF_COUNT_SW_CPU_CLOCK,
        .sample_period =
            (guint64)((cycles ? NOMINAL_CYCLES_HZ : 1e9) / MIN(rate_hz, highest_rate_hz())),
        .sample_type = SAMPLE_FIELDS | (HAS_STACKS ? STACK_FIELDS : 0),
        .sample_regs_user = REGISTER_MASK,
        .sample_stack_user = mode.stack_bytes,
        .precise_ip = mode.precision,
        .disabled = 1,
        .inherit = 1,
        .enable_on_exec = 1,
        .exclude_kernel = !mode.sees_kernel,
        .exclude_hv = 1,
        .exclude_guest = 1,
        .mmap = 1,
        .comm = 1,
        .task = 1,
        .sample_id_all = 1,
    };
}

static gboolean may_trace(void)
{
    const pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sleep(1);
        _exit(0);
    }
    if (child < 0)
        return FALSE;
    const gboolean allowed = ptrace(PTRACE_SEIZE, child, 0, 0) == 0;
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    return allowed;
}

static gboolean start(Sampler *sampler, SamplerMode mode, GPid parent, guint rate_hz)
{
    g_autoptr(GError) error = NULL;
    mode.stack_bytes *= HAS_STACKS;
    if (mode.kind != SAMPLER_PTRACE) {
        struct perf_event_attr attr = describe(mode, rate_hz);
        if (!fit_rings(sampler, &attr, parent, &error) || !start_reader(sampler, &error))
            g_array_set_size(sampler->rings, 0);
        mode.stack_bytes = attr.sample_stack_user;
    } else if (may_trace()) {
        sampler->trace_ns = 1000000000 / MIN(rate_hz, HIGHEST_TRACE_HZ);
    }
    if (sampler->reader || sampler->trace_ns) {
        sampler->mode = mode;
        return TRUE;
    }
    const char *why = error ? error->message : "it is refused";
    g_debug("no sampling by %s%s with precision %u: %s", sampler_names[mode.kind],
            mode.sees_kernel ? "" : ":u", mode.precision, why);
    if (!sampler->problem)
        sampler->problem =
            word_intern(g_strdup_printf("%s did not start (%s)", sampler_names[mode.kind], why));
    return FALSE;
}

Sampler *sampler_new(SamplerMode mode, GPid parent, guint rate_hz)
{
    Sampler *sampler =
        NEW(Sampler, .recording = recording_new(), .rings = g_array_new(FALSE, FALSE, sizeof(Ring)),
            .stop = eventfd(0, EFD_CLOEXEC), .records = g_byte_array_new());
    g_array_set_clear_func(sampler->rings, ring_clear);
    gboolean reached = FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(modes); i++) {
        SamplerMode next = modes[i];
        reached |= next.kind == mode.kind && next.sees_kernel == mode.sees_kernel &&
                   next.precision == mode.precision;
        next.stack_bytes = next.kind == SAMPLER_PTRACE ? next.stack_bytes : mode.stack_bytes;
        if (reached && start(sampler, next, parent, rate_hz))
            break;
    }
    if (sampler->mode.kind == mode.kind)
        sampler->problem = NULL;
    return sampler;
}

// It maps no buffer: memory that is short now may be free by then.
SamplerMode sampler_probe(void)
{
    for (const SamplerMode *mode = modes; mode->kind != SAMPLER_PTRACE; mode++) {
        struct perf_event_attr attr = describe(*mode, PROBE_RATE_HZ);
        g_auto(Descriptor) event = event_open(&attr, 0, -1);
        if (event >= 0)
            return *mode;
    }
    return may_trace() ? modes[G_N_ELEMENTS(modes) - 1] : (SamplerMode){0};
}

void sampler_free(Sampler *sampler)
{
    recording_free((Recording *)sampler_recording(sampler));
    close(sampler->stop);
    g_array_unref(sampler->rings);
    g_byte_array_unref(sampler->records);
    g_free(sampler);
}

// The events stay on, for their maps.
void sampler_keep(Sampler *sampler, gboolean keep)
{
    if (!sampler || !sampler->reader)
        return;
    g_mutex_lock(&sampler->feeding);
    feed(sampler, TRUE);
    sampler->recording->drops_samples = !keep;
    g_mutex_unlock(&sampler->feeding);
}

void sampler_add_trace(Sampler *sampler, const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    const gsize size = file ? g_mapped_file_get_length(file) : 0;
    if (size)
        recording_feed(sampler->recording, (const guint8 *)g_mapped_file_get_contents(file), size,
                       size, NULL);
    unlink(path);
}

const Recording *sampler_recording(Sampler *sampler)
{
    if (sampler->reader && eventfd_write(sampler->stop, 1) == 0)
        g_thread_join(g_steal_pointer(&sampler->reader));
    feed(sampler, TRUE);
    g_array_set_size(sampler->rings, 0);
    return sampler->recording;
}
