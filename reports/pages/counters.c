// The counters of the cells in focus, as `perf stat` would give them.
#include "reports/analysis/counts.h"
#include "reports/pages/figures.h"
#include "reports/pages/pages.h"

#include <math.h>

static void add_missing(const Page *page)
{
    Document *document = page->document;
    const GArray *events = page->analysis->results->events;
    Block *list = document_list(document);
    g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < events->len; i++) {
        const char *reason = g_array_index(events, EventRecord, i).missing;
        if (!reason || !g_hash_table_add(told, (gpointer)reason))
            continue;
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (guint j = i; j < events->len; j++)
            if (g_array_index(events, EventRecord, j).missing == reason)
                g_ptr_array_add(
                    names, (gpointer)code(document, g_array_index(events, EventRecord, j).name));
        block_say(list, "%s: not available, because %s.",
                  say_list(document, names, "and", G_MAXUINT), reason);
    }
}

// The counts come from a few solo runs, whose noise can be larger than the change in time.
static const char *say_disagreement(const Page *page, const Comparison *lead, const GArray *before,
                                    const GArray *after)
{
    CountPair pair;
    if (page->analysis->metric->source != SOURCE_CLOCK || !counts_pair(before, after, &pair))
        return NULL;
    const double cycles = pair.after.cycles / pair.before.cycles;
    const double part = log(cycles) / lead->judgement.estimate.mean;
    if (part >= 0.5 && part <= 2)
        return NULL;
    return say(page->document,
               "Cycles %s with instructions %s, where the verdict is %s, so these counts do not "
               "explain it.",
               say_ratio(page->document, cycles),
               say_ratio(page->document, pair.after.instructions / pair.before.instructions),
               say_ratio(page->document, lead->judgement.ratio));
}

static void add_reading(const Page *page)
{
    const Comparison *lead = analysis_lead(page->analysis);
    if (!lead)
        return;
    g_autoptr(GArray) before = analysis_counters(page->analysis, lead->pair.base);
    g_autoptr(GArray) after = analysis_counters(page->analysis, lead->pair.cell);
    const char *reading = say_disagreement(page, lead, before, after);
    reading = reading ? reading : say_counter_reading(page->document, before, after);
    if (reading)
        document_say(page->document, "From %s to %s: %s", say_cell(page, lead->pair.base),
                     say_cell(page, lead->pair.cell), reading);
}

void counters_add(const Page *page)
{
    Document *document = page->document;
    const Analysis *analysis = page->analysis;
    const GArray *events = analysis->results->events;
    g_autoptr(GArray) cells = analysis_focus(analysis);
    if (cells->len == 0 || events->len == 0)
        return;
    document_heading(document, page->heading_level, "Counters");
    g_autofree char *figures = g_strnfill(cells->len, 'r');
    Block *table = document_table(document, say(document, "l%s", figures));
    block_add(table, "event", NULL);
    for (guint i = 0; i < cells->len; i++)
        block_add(table, say_cell(page, g_array_index(cells, guint, i)), NULL);

    gboolean shared = FALSE;
    for (guint event = 0; event < events->len; event++) {
        const EventRecord *record = &g_array_index(events, EventRecord, event);
        block_add(table, record->missing ? NULL : code(document, record->name), NULL);
        for (guint i = 0; i < cells->len && !record->missing; i++) {
            const Counted counted =
                analysis_counter(analysis, g_array_index(cells, guint, i), event);
            shared |= counted.running < ALWAYS_COUNTED;
            block_add(table,
                      say_counted(document, record->name, counted.value, NAN, counted.running),
                      NULL);
        }
    }
    if (isfinite(analysis_ipc(analysis, g_array_index(cells, guint, 0)))) {
        block_add(table, "IPC", NULL);
        for (guint i = 0; i < cells->len; i++) {
            const double ipc = analysis_ipc(analysis, g_array_index(cells, guint, i));
            block_add(table, isfinite(ipc) ? say(document, "%.2f", ipc) : "-", NULL);
        }
    }
    if (!block_is_empty(table))
        document_say(
            document,
            "These are medians of the solo runs, with those runs' noise, and no verdicts. %s",
            shared ? "A percentage is the share of time that an event ran; its count is scaled up."
                   : "No count is scaled up from part of the time.");
    add_reading(page);
    add_missing(page);
}
