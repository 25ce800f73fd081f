#include "runners/perf/sampler.h"

#include "matrix/error.h"
#include "runners/perf/open.h"
#include "runners/perf/replay.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

// This many pages for each CPU fit the default limit on locked memory.
enum { DATA_PAGES = 128, PROBE_RATE_HZ = 100 };

const char *const sampler_names[] = {"none", "cycles", "cpu-clock", "ptrace"};

typedef struct {
    int descriptor;
    struct perf_event_mmap_page *page;
} Ring;

struct Sampler {
    GArray *rings;       // Ring
    GByteArray *records; // as the kernel wrote them
    gint64 trace_ns;
    GArray *traced; // Hit
};

static struct perf_event_attr describe(SamplerMode mode, guint rate_hz)
{
    struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = 1000000000 / rate_hz,
        .sample_type = REPLAY_SAMPLE_TYPE,
        .disabled = 1,
        .inherit = 1,
        .enable_on_exec = 1,
        .exclude_kernel = !mode.sees_kernel,
        .exclude_hv = 1,
        .mmap = 1,
        .comm = 1,
        .task = 1,
        .sample_id_all = 1,
    };
    if (mode.kind == SAMPLER_CYCLES) {
        attr.type = PERF_TYPE_HARDWARE;
        attr.config = PERF_COUNT_HW_CPU_CYCLES;
        attr.freq = 1;
        attr.sample_freq = rate_hz;
    }
    return attr;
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

SamplerMode sampler_probe(void)
{
    static const SamplerMode modes[] = {{SAMPLER_CYCLES, TRUE},
                                        {SAMPLER_CYCLES, FALSE},
                                        {SAMPLER_CPU_CLOCK, TRUE},
                                        {SAMPLER_CPU_CLOCK, FALSE}};
    for (gsize i = 0; i < G_N_ELEMENTS(modes); i++) {
        struct perf_event_attr attr = describe(modes[i], PROBE_RATE_HZ);
        const int descriptor = event_open(&attr, 0, -1);
        if (descriptor >= 0) {
            close(descriptor);
            return modes[i];
        }
    }
    return may_trace() ? (SamplerMode){SAMPLER_PTRACE, TRUE} : (SamplerMode){SAMPLER_NONE, FALSE};
}

static gsize ring_size(void)
{
    return (DATA_PAGES + 1) * (gsize)sysconf(_SC_PAGESIZE);
}

static gboolean add_ring(Sampler *sampler, struct perf_event_attr *attr, GPid parent, int cpu,
                         GError **error)
{
    Ring ring = {event_open(attr, parent, cpu), NULL};
    // The kernel lowers its limit on the rate when interrupts take too long.
    while (ring.descriptor < 0 && errno == EINVAL && attr->freq &&
           attr->sample_freq > PROBE_RATE_HZ) {
        attr->sample_freq /= 2;
        ring.descriptor = event_open(attr, parent, cpu);
    }
    if (ring.descriptor < 0) // an offline CPU, or one of another kind, is no loss
        return errno == ENODEV || errno == ENOENT ||
               fail_errno(error, "cannot sample on CPU %d", cpu);
    ring.page = mmap(NULL, ring_size(), PROT_READ | PROT_WRITE, MAP_SHARED, ring.descriptor, 0);
    if (ring.page == MAP_FAILED) {
        fail_errno(error, "cannot map the sample buffer (see kernel.perf_event_mlock_kb)");
        close(ring.descriptor);
        return FALSE;
    }
    g_array_append_val(sampler->rings, ring);
    return TRUE;
}

Sampler *sampler_new(SamplerMode mode, GPid parent, guint rate_hz, GError **error)
{
    g_autoptr(Sampler) sampler = g_new0(Sampler, 1);
    *sampler = (Sampler){g_array_new(FALSE, FALSE, sizeof(Ring)), g_byte_array_new(), 0,
                         g_array_new(FALSE, FALSE, sizeof(Hit))};
    if (mode.kind == SAMPLER_PTRACE) {
        sampler->trace_ns = 1000000000 / rate_hz;
        return g_steal_pointer(&sampler);
    }
    struct perf_event_attr attr = describe(mode, rate_hz);
    // On every CPU: a child that pins itself elsewhere would vanish with no loss reported.
    for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++)
        if (!add_ring(sampler, &attr, parent, cpu, error))
            return NULL;
    return g_steal_pointer(&sampler);
}

void sampler_free(Sampler *sampler)
{
    for (guint i = 0; i < sampler->rings->len; i++) {
        const Ring *ring = &g_array_index(sampler->rings, Ring, i);
        munmap(ring->page, ring_size());
        close(ring->descriptor);
    }
    g_array_unref(sampler->rings);
    g_array_unref(sampler->traced);
    g_byte_array_unref(sampler->records);
    g_free(sampler);
}

void sampler_drain(Sampler *sampler)
{
    for (guint i = 0; i < sampler->rings->len; i++) {
        struct perf_event_mmap_page *page = g_array_index(sampler->rings, Ring, i).page;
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

gint64 sampler_trace_ns(const Sampler *sampler)
{
    return sampler->trace_ns;
}

void sampler_add_trace(Sampler *sampler, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        char *path = NULL;
        const guint64 offset = g_ascii_strtoull(*line, &path, 16);
        if (*path == ' ')
            g_array_append_vals(sampler->traced, &(Hit){g_intern_string(path + 1), offset, 1}, 1);
    }
}

GArray *sampler_hits(Sampler *sampler)
{
    sampler_drain(sampler);
    GArray *hits =
        sampler->trace_ns ? g_array_ref(sampler->traced) : replay_records(sampler->records);
    hits_merge(hits);
    return hits;
}
