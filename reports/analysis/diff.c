#include "reports/analysis/diff.h"

#include <math.h>

// A count scaled up from less of the run than this is too rough to reason from.
#define LEAST_RUNNING 0.1

static GArray *sound_counts(const PerfStat *stat)
{
    GArray *counts = figures_new();
    for (guint i = 0; i < stat->counts->len; i++) {
        const Figure *count = &g_array_index(stat->counts, Figure, i);
        if (!(figures_find(stat->running, count->name) < LEAST_RUNNING))
            g_array_append_vals(counts, count, 1);
    }
    return counts;
}

static GArray *comparable_passes(const TimeReport *own, const TimeReport *other)
{
    GArray *passes = figures_new();
    for (guint i = 0; i < own->passes->len; i++) {
        const Figure *pass = &g_array_index(own->passes, Figure, i);
        if (!other || other->whole || !isnan(figures_find(other->passes, pass->name)))
            g_array_append_vals(passes, pass, 1);
    }
    return passes;
}

static void add_events(GPtrArray *events, const GArray *counts)
{
    for (guint i = 0; i < counts->len; i++) {
        const char *name = g_array_index(counts, Figure, i).name;
        if (!g_ptr_array_find(events, name, NULL))
            g_ptr_array_add(events, (gpointer)name);
    }
}

Diff *diff_new(const Transcript *before, const Transcript *after)
{
    Diff *diff = g_new0(Diff, 1);
    *diff = (Diff){before,
                   after,
                   saved_profiles_compare(before ? before->profiles : NULL, after->profiles),
                   before ? comparable_passes(&before->times, &after->times) : NULL,
                   comparable_passes(&after->times, before ? &before->times : NULL),
                   before ? sound_counts(&before->stat) : NULL,
                   sound_counts(&after->stat),
                   g_ptr_array_new()};
    if (before)
        add_events(diff->events, before->stat.counts);
    add_events(diff->events, after->stat.counts);
    return diff;
}

void diff_free(Diff *diff)
{
    g_ptr_array_unref(diff->profiles);
    g_clear_pointer(&diff->base_passes, g_array_unref);
    g_array_unref(diff->passes);
    g_clear_pointer(&diff->base_counts, g_array_unref);
    g_array_unref(diff->counts);
    g_ptr_array_unref(diff->events);
    g_free(diff);
}

gboolean diff_has(const Diff *diff, TextKind kind)
{
    return transcript_has(diff->after, kind) &&
           (!diff->before || transcript_has(diff->before, kind));
}
