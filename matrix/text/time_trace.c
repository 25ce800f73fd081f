#include "matrix/text/time_trace.h"

#include "matrix/pattern.h"

#include <string.h>

typedef struct {
    double thread, start_us, length_us;
    const char *name;
} Event;

// Each event comes before those inside it.
static int compare_events(gconstpointer a, gconstpointer b)
{
    const Event *x = a, *y = b;
    const double order = x->thread != y->thread       ? x->thread - y->thread
                         : x->start_us != y->start_us ? x->start_us - y->start_us
                                                      : y->length_us - x->length_us;
    return (order > 0) - (order < 0);
}

void time_trace_add(GArray *figures, const char *json)
{
    g_autoptr(GPtrArray) matches = pattern_all("\"tid\":(\\d+),(?=[^{}]*\"ph\":\"X\")[^{}]*?\"ts\":"
                                               "(\\d+),[^{}]*?\"dur\":(\\d+),\"name\":\"([^\"]*)\""
                                               "(?:,\"args\":\\{\"detail\":\"([^\"]*)\")?",
                                               json);
    g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(Event));
    // An event is written when it ends, so of two that coincide the later is the outer.
    for (guint i = matches->len; i-- > 0;) {
        char *const *match = matches->pdata[i];
        // The code generator's passes all go by one name, and have their own as a detail.
        const Event event = {g_ascii_strtod(match[1], NULL), g_ascii_strtod(match[2], NULL),
                             g_ascii_strtod(match[3], NULL),
                             strcmp(match[4], "RunPass") == 0 && *match[5] ? match[5] : match[4]};
        if (!g_str_has_prefix(event.name, "Total "))
            g_array_append_val(events, event);
    }
    g_array_sort(events, compare_events);

    g_autoptr(GPtrArray) open = g_ptr_array_new();
    for (guint i = 0; i < events->len; i++) {
        Event *event = &g_array_index(events, Event, i);
        const Event *outer = NULL;
        while (open->len && !outer) {
            const Event *last = open->pdata[open->len - 1];
            if (last->thread == event->thread && event->start_us < last->start_us + last->length_us)
                outer = last;
            else
                g_ptr_array_set_size(open, (int)open->len - 1);
        }
        figures_add(figures, event->name, event->length_us / 1e6);
        if (outer)
            figures_add(figures, outer->name, -event->length_us / 1e6);
        g_ptr_array_add(open, event);
    }
}
