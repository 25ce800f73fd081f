#include "runners/perf/rings.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "runners/perf/open.h"
#include "runners/process/launcher/sample.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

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

struct Rings {
    GArray *rings; // Ring
    int stop;      // an eventfd
    GThread *reader;
    GMutex feeding;
    Recording *recording;
    GByteArray *records; // as the kernel wrote them
    GByteArray *unsettled;
};

static void ring_clear(gpointer data)
{
    const Ring *ring = data;
    munmap(ring->page, ring->mapped);
    close(ring->descriptor);
}

static void copy_out(Rings *rings)
{
    array_for_each (const Ring, ring, rings->rings) {
        struct perf_event_mmap_page *page = ring->page;
        const guint8 *data = (const guint8 *)page + page->data_offset;
        const guint64 head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
        for (guint64 tail = page->data_tail; tail < head;) {
            const guint64 start = tail % page->data_size;
            const guint64 size = MIN(head - tail, page->data_size - start);
            g_byte_array_append(rings->records, data + start, (guint)size);
            tail += size;
        }
        __atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
    }
}

// With `all`, nothing is running that could add an earlier record.
static void feed(Rings *rings, gboolean all)
{
    // A map that a sample of the first pass needs may have been written behind that pass, on
    // another CPU. The second is sure to have it.
    copy_out(rings);
    const guint settled = rings->records->len;
    copy_out(rings);
    GByteArray *records = rings->records, *unsettled = rings->unsettled;
    recording_feed(rings->recording, records->data, records->len, all ? records->len : settled,
                   unsettled);
    g_byte_array_append(g_byte_array_set_size(records, 0), unsettled->data, unsettled->len);
    g_byte_array_set_size(unsettled, 0);
}

static gpointer read_until_stopped(gpointer data)
{
    Rings *rings = data;
    const guint count = rings->rings->len;
    g_autofree struct pollfd *watched = g_new0(struct pollfd, count + 1);
    for (guint i = 0; i < count; i++)
        watched[i] = (struct pollfd){g_array_index(rings->rings, Ring, i).descriptor, POLLIN, 0};
    watched[count] = (struct pollfd){rings->stop, POLLIN, 0};
    while (!watched[count].revents && (poll(watched, count + 1, -1) >= 0 || errno == EINTR)) {
        for (guint i = 0; i < count; i++)
            if (watched[i].revents & (POLLHUP | POLLERR))
                watched[i].fd = -1;
        g_mutex_lock(&rings->feeding);
        feed(rings, FALSE);
        g_mutex_unlock(&rings->feeding);
    }
    return NULL;
}

static gboolean start_reader(Rings *rings, GError **error)
{
    rings->stop = eventfd(0, EFD_CLOEXEC);
    if (rings->stop < 0)
        return fail_errno(error, "cannot wait for samples");
    // A request to stop must reach the thread that waits for it.
    sigset_t all, usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    rings->reader = g_thread_try_new("samples", read_until_stopped, rings, error);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return rings->reader != NULL;
}

typedef enum { OPENED, REFUSED, TOO_LARGE } Opening;

static Opening add_ring(Rings *rings, struct perf_event_attr attr, GPid parent, int cpu, gsize size)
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
    g_array_append_val(rings->rings, ring);
    return OPENED;
}

// On every CPU: a child that pins itself elsewhere would vanish with no loss reported.
static Opening add_rings(Rings *rings, const struct perf_event_attr *attr, GPid parent,
                         const cpu_set_t *home, gsize size)
{
    g_array_set_size(rings->rings, 0);
    for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++) {
        const gboolean is_home = cpu < CPU_SETSIZE && CPU_ISSET(cpu, home);
        const Opening opening =
            add_ring(rings, *attr, parent, cpu, is_home ? size : MIN(size, LARGEST_SPARE_RING));
        // A CPU that is offline, or of another kind, is no loss unless the program runs there.
        if (opening != OPENED && (opening == TOO_LARGE || is_home ||
                                  (errno != ENODEV && errno != ENOENT && errno != EINVAL)))
            return opening;
    }
    return OPENED;
}

static gboolean fit_rings(Rings *rings, struct perf_event_attr *attr, GPid parent, GError **error)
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
        const Opening opening = add_rings(rings, attr, parent, &home, size);
        if (opening == REFUSED)
            return fail_errno(error, "cannot open the event");
        if (opening == OPENED) {
            g_debug("sample buffers of %zu KiB, with %u bytes of stack", size >> 10,
                    attr->sample_stack_user);
            return TRUE;
        }
    }
    g_set_error(error, OPTMATRIX_ERROR, ERROR_SYSTEM,
                "no locked memory is left for sample buffers; see ulimit -l and "
                "kernel.perf_event_mlock_kb");
    return FALSE;
}

Rings *rings_open(struct perf_event_attr *attr, GPid parent, Recording *recording, GError **error)
{
    Rings *rings = g_new0(Rings, 1);
    *rings = (Rings){.rings = g_array_new(FALSE, FALSE, sizeof(Ring)),
                     .stop = -1,
                     .recording = recording,
                     .records = g_byte_array_new(),
                     .unsettled = g_byte_array_new()};
    g_array_set_clear_func(rings->rings, ring_clear);
    if (!fit_rings(rings, attr, parent, error) || !start_reader(rings, error))
        g_clear_pointer(&rings, rings_close);
    return rings;
}

void rings_keep(Rings *rings, gboolean keep)
{
    g_mutex_lock(&rings->feeding);
    feed(rings, TRUE);
    recording_keep(rings->recording, keep);
    g_mutex_unlock(&rings->feeding);
}

void rings_close(Rings *rings)
{
    if (rings->reader && eventfd_write(rings->stop, 1) == 0)
        g_thread_join(rings->reader);
    feed(rings, TRUE);
    if (rings->stop >= 0)
        close(rings->stop);
    g_array_unref(rings->rings);
    g_byte_array_unref(rings->records);
    g_byte_array_unref(rings->unsettled);
    g_free(rings);
}
