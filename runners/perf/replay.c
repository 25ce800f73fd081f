#include "runners/perf/replay.h"

#include "runners/perf/sampler.h"

#include <string.h>

typedef struct perf_event_header Header;

typedef struct {
    Header header;
    guint64 address;
    guint32 pid, tid;
} SampleRecord;

typedef struct {
    Header header;
    guint32 pid, tid;
    guint64 start, size, offset;
    char path[];
} MapRecord;

// A change of name has only the first field.
typedef struct {
    Header header;
    guint32 pid, parent;
} TaskRecord;

typedef struct {
    Header header;
    guint64 id, lost;
} LostRecord;

// Every record ends with its time.
static guint64 time_of(const Header *record)
{
    return *(const guint64 *)(const void *)((const char *)record + record->size - sizeof(guint64));
}

static int compare_times(gconstpointer a, gconstpointer b)
{
    const guint64 x = time_of(*(const Header *const *)a), y = time_of(*(const Header *const *)b);
    return (x > y) - (x < y);
}

// MapRecord, oldest first.
static GPtrArray *maps_of(GHashTable *processes, guint32 pid)
{
    GPtrArray *maps = g_hash_table_lookup(processes, GUINT_TO_POINTER(pid));
    if (!maps) {
        maps = g_ptr_array_new();
        g_hash_table_insert(processes, GUINT_TO_POINTER(pid), maps);
    }
    return maps;
}

static Hit locate(GHashTable *processes, const SampleRecord *sample)
{
    if ((sample->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER)
        return (Hit){g_intern_static_string("[kernel]"), 0, 1};
    const GPtrArray *maps = maps_of(processes, sample->pid);
    for (guint i = maps->len; i-- > 0;) {
        const MapRecord *map = maps->pdata[i];
        if (sample->address - map->start >= map->size)
            continue;
        if (g_str_has_prefix(map->path, "//"))
            return (Hit){g_intern_static_string("[generated code]"), 0, 1};
        return (Hit){g_intern_string(map->path), sample->address - map->start + map->offset, 1};
    }
    return (Hit){g_intern_static_string("[unknown]"), 0, 1};
}

static void replay(GHashTable *processes, const void *record, GArray *hits)
{
    const Header *header = record;
    const TaskRecord *task = record;
    if (header->type == PERF_RECORD_SAMPLE) {
        const Hit hit = locate(processes, record);
        g_array_append_val(hits, hit);
    } else if (header->type == PERF_RECORD_MMAP) {
        g_ptr_array_add(maps_of(processes, task->pid), (gpointer)record);
    } else if (header->type == PERF_RECORD_COMM && (header->misc & PERF_RECORD_MISC_COMM_EXEC)) {
        g_hash_table_remove(processes, GUINT_TO_POINTER(task->pid));
    } else if (header->type == PERF_RECORD_FORK && task->pid != task->parent) {
        // A fork that does not exec announces no maps of its own.
        g_hash_table_insert(processes, GUINT_TO_POINTER(task->pid),
                            g_ptr_array_copy(maps_of(processes, task->parent), NULL, NULL));
    } else if (header->type == PERF_RECORD_LOST) {
        const Hit hit = {g_intern_static_string("[lost]"), 0,
                         (guint)((const LostRecord *)record)->lost};
        g_array_append_val(hits, hit);
    }
}

static int compare_hits(gconstpointer a, gconstpointer b)
{
    const Hit *x = a, *y = b;
    if (x->path != y->path)
        return strcmp(x->path, y->path);
    return (x->offset > y->offset) - (x->offset < y->offset);
}

void hits_merge(GArray *hits)
{
    g_array_sort(hits, compare_hits);
    guint kept = 0;
    for (guint i = 0; i < hits->len; i++) {
        const Hit hit = g_array_index(hits, Hit, i);
        if (kept && compare_hits(&hit, &g_array_index(hits, Hit, kept - 1)) == 0)
            g_array_index(hits, Hit, kept - 1).samples += hit.samples;
        else
            g_array_index(hits, Hit, kept++) = hit;
    }
    g_array_set_size(hits, kept);
}

// The fields that are read, and the time after them.
static gboolean is_whole(const Header *record, gsize left)
{
    static const gsize sizes[PERF_RECORD_SAMPLE + 1] = {[PERF_RECORD_MMAP] = sizeof(MapRecord),
                                                        [PERF_RECORD_LOST] = sizeof(LostRecord),
                                                        [PERF_RECORD_COMM] = sizeof(TaskRecord),
                                                        [PERF_RECORD_FORK] = sizeof(TaskRecord),
                                                        [PERF_RECORD_SAMPLE] =
                                                            sizeof(SampleRecord)};
    if (left < sizeof *record || record->size > left || record->size % sizeof(guint64))
        return FALSE;
    const gsize fixed =
        MAX(record->type < G_N_ELEMENTS(sizes) ? sizes[record->type] : 0, sizeof *record);
    return record->size >= fixed + sizeof(guint64) &&
           (record->type != PERF_RECORD_MMAP ||
            memchr((const char *)record + fixed, 0, record->size - fixed));
}

GArray *replay_records(const GByteArray *records)
{
    g_autoptr(GPtrArray) ordered = g_ptr_array_new();
    for (guint at = 0; at < records->len;) {
        Header *record = (void *)(records->data + at);
        if (!is_whole(record, records->len - at))
            break;
        g_ptr_array_add(ordered, record);
        at += record->size;
    }
    g_ptr_array_sort(ordered, compare_times);

    g_autoptr(GHashTable) processes =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    GArray *hits = g_array_new(FALSE, FALSE, sizeof(Hit));
    for (guint i = 0; i < ordered->len; i++)
        replay(processes, ordered->pdata[i], hits);
    return hits;
}
