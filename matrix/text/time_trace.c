#include "matrix/text/compile_reports.h"

#include "matrix/each.h"
#include "matrix/sort.h"

#include <jansson.h>

typedef struct {
    double thread, start_us, length_us;
    const char *name;
    const void *outer; // the Event that it lies directly in, or NULL
} Event;

// Each event comes before those inside it.
static int compare_events(gconstpointer a, gconstpointer b)
{
    const Event *x = a, *y = b;
    if (x->thread != y->thread)
        return ORDER(x->thread, y->thread);
    return x->start_us != y->start_us ? ORDER(x->start_us, y->start_us)
                                      : ORDER(y->length_us, x->length_us);
}

// The names are the trace's own.
static GArray *read_events(const json_t *trace)
{
    const json_t *items = json_is_array(trace) ? trace : json_object_get(trace, "traceEvents");
    GArray *events = g_array_new(FALSE, FALSE, sizeof(Event));
    // An event is written when it ends, so of two that coincide the later is the outer.
    for (size_t i = json_array_size(items); i-- > 0;) {
        json_t *item = json_array_get(items, i);
        Event event = {0};
        const char *phase = NULL;
        if (json_unpack(item, "{s:s, s:s, s:F, s:F, s:F}", "ph", &phase, "name", &event.name, "tid",
                        &event.thread, "ts", &event.start_us, "dur", &event.length_us) != 0 ||
            strcmp(phase, "X") != 0 || g_str_has_prefix(event.name, "Total "))
            continue;
        // The code generator's passes all go by one name, and have their own as a detail.
        const char *detail =
            json_string_value(json_object_get(json_object_get(item, "args"), "detail"));
        if (strcmp(event.name, "RunPass") == 0 && detail && *detail)
            event.name = detail;
        g_array_append_val(events, event);
    }
    return events;
}

void time_trace_add(GArray *figures, const char *json)
{
    json_auto_t *trace = json_loads(json, JSON_DECODE_INT_AS_REAL, NULL);
    g_autoptr(GArray) events = read_events(trace);
    g_array_sort(events, compare_events);

    array_for_each (Event, event, events) {
        const Event *outer = event_index ? event - 1 : NULL;
        while (outer && (outer->thread != event->thread ||
                         event->start_us >= outer->start_us + outer->length_us))
            outer = outer->outer;
        event->outer = outer;
        figures_add(figures, event->name, event->length_us / 1e6);
        if (outer)
            figures_add(figures, outer->name, -event->length_us / 1e6);
    }
}
