#include "reports/analysis/diff.h"

#include "matrix/each.h"
#include "reports/analysis/counts.h"

#include <math.h>
#include <string.h>

// A count scaled up from less of the run than this is too rough to reason from.
#define LEAST_RUNNING 0.1

// perf scales each kind of core's counts up to the whole run, however briefly it ran there. So the
// kind that did the work is the one with the most cycles before scaling. "" when there is one kind.
static const char *busiest_core(const Transcript *before, const Transcript *after)
{
    g_autoptr(GArray) cycles = figures_new();
    const Transcript *sides[] = {before, after};
    for (int side = before ? 0 : 1; side < 2; side++) {
        const PerfStat *stat = &sides[side]->stat;
        array_for_each (const Figure, count, stat->counts) {
            const EventName name = event_name_split(count->name);
            if (*name.core && strcmp(name.event, "cycles") == 0 && count->value > 0)
                figures_add(cycles, name.core,
                            count->value * fmin(figures_find(stat->running, count->name), 1));
        }
    }
    g_autoptr(GArray) ranked = figures_ranked(cycles);
    return ranked->len > 1 ? g_array_index(ranked, Figure, 0).name : "";
}

static GArray *sound_counts(const PerfStat *stat, const char *core)
{
    GArray *counts = figures_new();
    array_for_each (const Figure, count, stat->counts) {
        const char *own_core = *core ? event_name_split(count->name).core : "";
        if (!(figures_find(stat->running, count->name) < LEAST_RUNNING) &&
            (!*own_core || own_core == core))
            g_array_append_vals(counts, count, 1);
    }
    return counts;
}

// What an event counts, however it is spelled. A clock counts the same with any modifier.
static char *meaning_of(const char *event)
{
    const EventName name = event_name_split(event);
    return g_strjoin(" ", name.core, name.event, event_is_clock(event) ? "" : name.modifiers, NULL);
}

// Versions of perf differ in how they spell one event.
static void adopt_spelling(PerfStat *before, const PerfStat *after)
{
    g_autoptr(GHashTable) spellings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    array_for_each (const Figure, count, after->counts)
        g_hash_table_insert(spellings, meaning_of(count->name), (gpointer)count->name);
    array_for_each (const Figure, count, before->counts) {
        const char *event = count->name;
        g_autofree char *meaning = meaning_of(event);
        const char *other = g_hash_table_lookup(spellings, meaning);
        if (other && !perf_stat_lists(after, event) && !perf_stat_lists(before, other))
            perf_stat_rename(before, event, other);
    }
}

static GArray *comparable_passes(const TimeReport *own, const Transcript *other)
{
    GArray *passes = figures_new();
    array_for_each (const Figure, pass, own->passes)
        if (!other || other->times.whole || !isnan(figures_find(other->times.passes, pass->name)))
            g_array_append_vals(passes, pass, 1);
    return passes;
}

Diff *diff_new(Transcript *before, const Transcript *after)
{
    Diff *diff = g_new0(Diff, 1);
    const char *core = busiest_core(before, after);
    if (before) {
        adopt_spelling(&before->stat, &after->stat);
        diff->base_passes = comparable_passes(&before->times, after);
        diff->base_counts = sound_counts(&before->stat, core);
    }
    diff->before = before;
    diff->after = after;
    diff->profiles = saved_profiles_compare(before ? before->profiles : NULL, after->profiles);
    diff->passes = comparable_passes(&after->times, before);
    diff->counts = sound_counts(&after->stat, core);
    diff->several_cores = *core != '\0';
    return diff;
}

void diff_free(Diff *diff)
{
    g_ptr_array_unref(diff->profiles);
    g_clear_pointer(&diff->base_passes, g_array_unref);
    g_array_unref(diff->passes);
    g_clear_pointer(&diff->base_counts, g_array_unref);
    g_array_unref(diff->counts);
    g_free(diff);
}

gboolean diff_has(const Diff *diff, TextKind kind)
{
    return transcript_has(diff->after, kind) &&
           (!diff->before || transcript_has(diff->before, kind));
}
