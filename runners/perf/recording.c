#include "runners/perf/recording.h"

#include "matrix/each.h"
#include "matrix/sort.h"
#include "runners/binary/unwind.h"

#include <string.h>

enum { DEEPEST_STACK = 128 };

typedef struct perf_event_header Header;

typedef struct {
    guint64 start, size;
    Location first; // of its first byte
} Mapping;

static guint hash_hit(gconstpointer data)
{
    const Hit *hit = data;
    guint hash = 0;
    for (guint i = 0; i < hit->depth; i++)
        hash = hash * 31 + (guint)hit->frames[i].offset + g_direct_hash(hit->frames[i].path);
    return hash;
}

static gboolean same_hit(gconstpointer a, gconstpointer b)
{
    const Hit *x = a, *y = b;
    return x->depth == y->depth && memcmp(x->frames, y->frames, x->depth * sizeof(Location)) == 0;
}

Recording *recording_new(void)
{
    return NEW(Recording,
               .processes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
               .unwinder = unwinder_new(), .hits = g_ptr_array_new_with_free_func(g_free),
               .distinct = g_hash_table_new(hash_hit, same_hit),
               .current = g_malloc0(sizeof(Hit) + DEEPEST_STACK * sizeof(Location)));
}

static GArray *maps_of(Recording *recording, guint32 pid)
{
    GArray *maps = g_hash_table_lookup(recording->processes, GUINT_TO_POINTER(pid));
    if (!maps) {
        maps = g_array_new(FALSE, FALSE, sizeof(Mapping));
        g_hash_table_insert(recording->processes, GUINT_TO_POINTER(pid), maps);
    }
    return maps;
}

static gboolean locate(const GArray *maps, guint64 address, Location *location)
{
    for (guint i = maps->len; i-- > 0;) {
        const Mapping *map = &g_array_index(maps, Mapping, i);
        if (address - map->start < map->size) {
            *location = (Location){map->first.path, address - map->start + map->first.offset};
            return TRUE;
        }
    }
    return FALSE;
}

static void count_current(Recording *recording, guint samples)
{
    Hit *hit = g_hash_table_lookup(recording->distinct, recording->current);
    if (!hit) {
        hit = g_memdup2(recording->current,
                        sizeof(Hit) + recording->current->depth * sizeof(Location));
        g_hash_table_add(recording->distinct, hit);
        g_ptr_array_add(recording->hits, hit);
    }
    hit->samples += samples;
    recording->count += samples;
}

static void start_hit(Recording *recording, const char *path)
{
    recording->current->depth = recording->current->first_call = 1;
    recording->current->frames[0] = (Location){g_intern_string(path), 0};
}

// FALSE for a sample without a stack that can be read, such as one of a 32-bit program.
static gboolean read_state(const SampleRecord *sample, FrameState *state)
{
    const StackRecord *record = (const void *)sample;
    const gsize size = sample->header.size;
    if (size < sizeof *record + sizeof(guint64) || record->abi != PERF_SAMPLE_REGS_ABI_64 ||
        record->stack_size != size - sizeof *record - sizeof(guint64))
        return FALSE;
    guint64 copied = 0;
    memcpy(&copied, (const char *)(record + 1) + record->stack_size, sizeof copied);
    *state = frame_state_of(record, MIN(copied, record->stack_size));
    return TRUE;
}

static void add_callers(Recording *recording, const GArray *maps, FrameState *state,
                        gboolean in_kernel)
{
    Hit *hit = recording->current;
    Location place;
    if (!locate(maps, state->pc, &place))
        return;
    if (in_kernel)
        hit->frames[hit->depth++] = place;
    hit->first_call = hit->depth;
    // A precise event names an earlier instruction than the registers are of. In another file,
    // the stack is not that instruction's.
    if (!in_kernel && place.path != hit->frames[0].path)
        return;
    while (hit->depth < DEEPEST_STACK &&
           unwinder_step(recording->unwinder, place.path, place.offset, state) &&
           locate(maps, state->pc - (state->is_returning != FALSE), &place))
        hit->frames[hit->depth++] = place;
}

static void add_sample(Recording *recording, const SampleRecord *sample)
{
    const gboolean in_kernel =
        (sample->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
    const GArray *maps = maps_of(recording, sample->pid);
    start_hit(recording, in_kernel ? "[kernel]" : "[unknown]");
    if (!in_kernel)
        locate(maps, sample->address, &recording->current->frames[0]);
    FrameState state;
    if (read_state(sample, &state))
        add_callers(recording, maps, &state, in_kernel);
    count_current(recording, 1);
}

static void add_map(Recording *recording, const MapRecord *map)
{
    const char *path = (const char *)(map + 1);
    start_hit(recording, g_str_has_prefix(path, "//") || !*path ? "[generated code]" : path);
    count_current(recording, 0);
    const Mapping mapping = {
        map->start, map->size, {recording->current->frames[0].path, map->offset}};
    g_array_append_val(maps_of(recording, map->pid), mapping);
}

static void replay_record(Recording *recording, const void *record)
{
    const Header *header = record;
    const TaskRecord *task = record;
    if (recording->drops_samples &&
        (header->type == PERF_RECORD_SAMPLE || header->type == PERF_RECORD_LOST))
        return;
    if (header->type == PERF_RECORD_SAMPLE) {
        add_sample(recording, record);
    } else if (header->type == PERF_RECORD_MMAP) {
        add_map(recording, record);
    } else if (header->type == PERF_RECORD_COMM && (header->misc & PERF_RECORD_MISC_COMM_EXEC)) {
        g_hash_table_remove(recording->processes, GUINT_TO_POINTER(task->pid));
    } else if (header->type == PERF_RECORD_FORK && task->pid != task->parent) {
        // A fork that does not exec announces no maps of its own.
        g_hash_table_insert(recording->processes, GUINT_TO_POINTER(task->pid),
                            g_array_copy(maps_of(recording, task->parent)));
    } else if (header->type == PERF_RECORD_LOST) {
        const guint lost = (guint)((const LostRecord *)record)->lost;
        start_hit(recording, "[lost]");
        count_current(recording, lost);
        recording->lost += lost;
    }
}

// The fields that are read, and the time.
static gboolean is_whole(const Header *record, gsize left)
{
    static const gsize sizes[PERF_RECORD_SAMPLE + 1] = {[PERF_RECORD_MMAP] = sizeof(MapRecord),
                                                        [PERF_RECORD_LOST] = sizeof(LostRecord),
                                                        [PERF_RECORD_COMM] = sizeof(TaskRecord),
                                                        [PERF_RECORD_FORK] = sizeof(TaskRecord),
                                                        [PERF_RECORD_SAMPLE] =
                                                            offsetof(SampleRecord, time)};
    if (left < sizeof *record || record->size > left || record->size % sizeof(guint64))
        return FALSE;
    const gsize fixed =
        MAX(record->type < G_N_ELEMENTS(sizes) ? sizes[record->type] : 0, sizeof *record);
    return record->size >= fixed + sizeof(guint64) &&
           (record->type != PERF_RECORD_MMAP ||
            memchr((const char *)record + fixed, 0, record->size - fixed));
}

static guint64 time_of(const Header *record)
{
    const gsize at = record->type == PERF_RECORD_SAMPLE ? offsetof(SampleRecord, time)
                                                        : record->size - sizeof(guint64);
    return *(const guint64 *)(const void *)((const char *)record + at);
}

POINTER_SORT_KEY(compare_times, Header, time_of(item), RISING)

void recording_feed(Recording *recording, const guint8 *records, gsize size, gsize settled,
                    GByteArray *unsettled)
{
    g_autoptr(GPtrArray) ordered = g_ptr_array_new();
    guint64 horizon = 0;
    for (gsize at = 0; at < size;) {
        const Header *record = (const void *)(records + at);
        if (!is_whole(record, size - at))
            break;
        horizon = at < settled ? MAX(horizon, time_of(record)) : horizon;
        g_ptr_array_add(ordered, (gpointer)record);
        at += record->size;
    }
    g_ptr_array_sort(ordered, compare_times);
    pointers_for_each (const Header, record, ordered) {
        if (time_of(record) <= horizon)
            replay_record(recording, record);
        else
            g_byte_array_append(unsettled, (const guint8 *)record, record->size);
    }
}
