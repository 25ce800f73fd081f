#include "runners/perf/events.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/words.h"
#include "runners/machine/host.h"
#include "runners/perf/event_name.h"
#include "runners/perf/sampler.h"
#include "runners/process/folder.h"

#include <errno.h>

static const char *const default_events[] = {"task-clock",
                                             "page-faults",
                                             "context-switches",
                                             "cpu-migrations",
                                             "cycles:u",
                                             "instructions:u",
                                             "branches:u",
                                             "branch-misses:u",
                                             "stalled-cycles-frontend:u",
                                             "stalled-cycles-backend:u",
                                             NULL};

// An errno, or 0.
static int try_open(struct perf_event_attr *attr)
{
    attr->disabled = 1;
    g_auto(Descriptor) event = event_open(attr, 0, -1);
    return event < 0 ? errno : 0;
}

static int try_user_event(guint32 type, guint64 config)
{
    return try_open(&(struct perf_event_attr){
        .type = type, .config = config, .exclude_kernel = 1, .exclude_hv = 1});
}

static gboolean is_refusal(int failure)
{
    return failure == EACCES || failure == EPERM;
}

static const char *paranoia(void)
{
    char *level = host_read("/", "proc/sys/kernel/perf_event_paranoid");
    return level ? word_intern(level) : "unknown";
}

static char *explain(int failure, const struct perf_event_attr *attr)
{
    const char *level = paranoia();
    const int software = try_user_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
    if (software)
        return g_strdup_printf("perf events are refused here (%s; perf_event_paranoid is %s)",
                               g_strerror(software), level);
    if (attr->type != PERF_TYPE_SOFTWARE &&
        try_user_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES))
        return g_strdup("this machine offers no hardware counters");
    if (is_refusal(failure))
        return g_strdup_printf("it counts in the kernel, which needs perf_event_paranoid 1, not %s",
                               level);
    if (failure == ENOENT || failure == EOPNOTSUPP || failure == EINVAL)
        return g_strdup("this CPU does not count it");
    return g_strdup(g_strerror(failure));
}

static Source usage_source(const struct perf_event_attr *attr)
{
    static const Source sources[] = {[PERF_COUNT_SW_CPU_CLOCK] = SOURCE_CPU_TIME,
                                     [PERF_COUNT_SW_TASK_CLOCK] = SOURCE_CPU_TIME,
                                     [PERF_COUNT_SW_PAGE_FAULTS] = SOURCE_FAULTS,
                                     [PERF_COUNT_SW_CONTEXT_SWITCHES] = SOURCE_SWITCHES};
    const gboolean has_one =
        attr->type == PERF_TYPE_SOFTWARE && attr->config < G_N_ELEMENTS(sources);
    return has_one ? sources[attr->config] : SOURCE_NONE;
}

static gboolean happens_in_kernel(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                                attr->config == PERF_COUNT_SW_CPU_MIGRATIONS);
}

static int try_event(struct perf_event_attr *attr)
{
    const int failure = try_open(attr);
    const gboolean is_generic =
        attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
    if (!failure || is_refusal(failure) || !is_generic || attr->config <= PERF_HW_EVENT_MASK)
        return failure;
    // Before Linux 6.6, Arm's driver cannot be told the kind of core.
    attr->config &= PERF_HW_EVENT_MASK;
    return try_open(attr);
}

// As perf does, an event that names no level makes do with the user's code, and says so by name.
static Event find_source(const char *name, EventCode *code)
{
    Event event = {.name = g_intern_string(name), .missing = code->missing};
    if (event.missing)
        return event;
    struct perf_event_attr *attr = &code->attr;
    if (happens_in_kernel(attr))
        attr->exclude_kernel = 0;
    int failure = try_event(attr);
    event.source = failure ? usage_source(attr) : SOURCE_PERF;
    if (event.source != SOURCE_NONE) {
        if (failure)
            g_debug("%s cannot be opened (%s), so it is read from the resource usage", name,
                    g_strerror(failure));
        return event;
    }
    if (is_refusal(failure) && !code->has_levels && !happens_in_kernel(attr)) {
        attr->exclude_kernel = attr->exclude_hv = 1;
        failure = try_event(attr);
    }
    if (failure)
        return (Event){.name = event.name, .missing = word_intern(explain(failure, attr))};
    event = (Event){.name = word_intern(event_name_for_user_code(name)), .source = SOURCE_PERF};
    g_debug("%s is refused in the kernel, so %s is counted", name, event.name);
    return event;
}

// Returns its index, which an earlier event of that name may have, or -1.
static int add_event(EventSet *set, const char *name, guint cpu, GError **error)
{
    EventCode code;
    if (!event_name_encode(name, "/", cpu, &code, error))
        return -1;
    Event event = find_source(name, &code);
    array_for_each (const Event, known, set->events)
        if (known->name == event.name)
            return (int)known_index;
    if (set->events->len == LAUNCHER_MAX_COUNTERS) {
        fail_input(error, "at most %d events can be counted", LAUNCHER_MAX_COUNTERS);
        return -1;
    }
    if (event.missing)
        g_debug("%s is not counted: %s", name, event.missing);
    if (event.source == SOURCE_PERF) {
        event.slot = set->attrs->len;
        g_array_append_val(set->attrs, code.attr);
    }
    g_array_append_val(set->events, event);
    return (int)set->events->len - 1;
}

static gboolean add_metric(EventSet *set, const char *name, guint cpu, GError **error)
{
    set->metric = add_event(set, name, cpu, error);
    if (set->metric < 0) {
        g_auto(GStrv) others = metric_names();
        const char *nearest = word_nearest(name, WORDS(others));
        if (nearest) {
            g_clear_error(error);
            fail_input(error, "unknown metric '%s'; did you mean '%s'?", name, nearest);
        }
        return FALSE;
    }
    const Event *event = &g_array_index(set->events, Event, set->metric);
    if (event->missing)
        return fail_input(error, "the metric %s is not available: %s", name, event->missing);
    // It keeps its counter while the other events take turns, so what is judged is no estimate.
    if (event->source == SOURCE_PERF)
        g_array_index(set->attrs, struct perf_event_attr, event->slot).pinned = 1;
    return TRUE;
}

EventSet *event_set_new(const Measure *measure, guint cpu, GError **error)
{
    g_autoptr(EventSet) set = NEW(EventSet, g_array_new(FALSE, FALSE, sizeof(Event)),
                                  g_array_new(FALSE, FALSE, sizeof(struct perf_event_attr)), -1);
    for (const char *const *name = measure->events ? WORDS(measure->events) : default_events; *name;
         name++)
        if (add_event(set, *name, cpu, error) < 0) {
            fail_at(error, measure_origin(measure, "events"));
            return NULL;
        }
    if (measure->metric.source == SOURCE_COUNTER &&
        !add_metric(set, measure->metric.name, cpu, error)) {
        fail_at(error, measure_origin(measure, "metric"));
        return NULL;
    }
    return g_steal_pointer(&set);
}

gboolean event_set_count(const EventSet *set, guint index, const Reading *reading, Count *count)
{
    const Event *event = &g_array_index(set->events, Event, index);
    const gint64 cpu_ns = reading->user_ns + reading->system_ns;
    const gint64 usage[] = {[SOURCE_CPU_TIME] = cpu_ns,
                            [SOURCE_FAULTS] = reading->page_faults,
                            [SOURCE_SWITCHES] = reading->context_switches};
    const CounterReading *counter = &reading->counters[event->slot];
    if (event->source == SOURCE_PERF)
        *count = (Count){count->heat, (int)index, (gint64)counter->value,
                         (gint64)counter->enabled_ns, (gint64)counter->running_ns};
    else
        *count =
            (Count){count->heat, (int)index, usage[event->source], MAX(cpu_ns, 1), MAX(cpu_ns, 1)};
    return event->source != SOURCE_NONE && count->running_ns > 0;
}

#define LOWER_PARANOIA "sudo sysctl kernel.perf_event_paranoid=1"

void events_checkup(GPtrArray *items)
{
    const char *level = paranoia();
    const int software = try_user_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
    if (software) {
        // Up to level 2 the setting allows them, so something else is in the way.
        const char *remedy = strtol(level, NULL, 10) > 2 ? LOWER_PARANOIA : "";
        checkup_add(items, "perf events", remedy,
                    "Perf events are refused (%s; perf_event_paranoid is %s)%s Start a container "
                    "with --cap-add PERFMON to allow them there.",
                    g_strerror(software), level,
                    sampler_probe().kind == SAMPLER_PTRACE
                        ? ", so there are few counters, and profiles come from ptrace: time in the "
                          "kernel counts for the code that called it."
                        : ", and so is ptrace, so there are no hot functions and few counters.");
        return;
    }
    if (try_open(&(struct perf_event_attr){.type = PERF_TYPE_SOFTWARE}))
        checkup_add(items, "perf events", LOWER_PARANOIA,
                    "perf_event_paranoid is %s, so time in the kernel is not sampled and "
                    "migrations are not counted.",
                    level);
    else
        checkup_add(items, "perf events", NULL,
                    "Perf events are allowed for this user (perf_event_paranoid is %s).", level);
    if (try_user_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES))
        checkup_add(items, "counters", "",
                    "There are no hardware counters, so cycles and instructions are not counted, "
                    "and profiles sample the clock. A virtual machine gets them only from its "
                    "host (in QEMU, with -cpu host,pmu=on).");
    else
        checkup_add(items, "counters", NULL, "Hardware counters work.");
}
