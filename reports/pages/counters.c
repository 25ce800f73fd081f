// The counters, and what they say: more instructions or slower ones, and if slower, why.
#include "matrix/each.h"
#include "reports/analysis/counts.h"
#include "reports/analysis/passes.h"
#include "reports/pages/figures.h"
#include "reports/pages/pages.h"

#include <math.h>

// An event that ran for less of the time shared its counter, and was scaled up.
#define ALWAYS_COUNTED 0.995
// A miss costs 10 to 20 cycles on current CPUs.
#define MISS_CYCLES 15.0
// A relative change below this is no change.
#define STILL 0.01
// Parts of the cycles, or of their change.
#define MOST 0.75
#define REAL_PART 0.3

// "1,200 +-0.30% (48%)"
static const char *say_counted(Document *document, const PerfStat *stat, const char *event)
{
    const double count = figures_find(stat->counts, event),
                 error = figures_find(stat->errors, event),
                 running = figures_find(stat->running, event);
    if (isnan(count))
        return "not counted";
    const char *text = say_count(document, count);
    if (perf_stat_is_time(event))
        text = say_seconds(document, count / 1e9);
    else if (count != floor(count) && count < 1000)
        text = say(document, "%.2f", count);
    if (!isnan(error))
        text = say(document, "%s +-%.2f%%", text, 100 * error);
    if (running < ALWAYS_COUNTED)
        text = say(document, "%s (%.*f%%)", text, running < 0.01 ? 2 : 0, 100 * running);
    return text;
}

void counter_table_add(Document *document, Sides labels, const PerfStat *before,
                       const PerfStat *after)
{
    Block *table = document_table(document, before ? "lrrr" : "lr");
    if (before)
        block_add(table, "event", labels.base, labels.cell, "change");
    else
        block_add(table, "event", labels.cell);
    gboolean is_scaled = FALSE;
    g_autoptr(GArray) events = figures_union(before ? before->counts : NULL, after->counts);
    array_for_each (const Figure, event, events) {
        const char *name = event->name;
        const double base = before ? figures_find(before->counts, name) : NAN;
        const double count = figures_find(after->counts, name);
        if (isnan(base) && isnan(count))
            continue;
        block_add(table, code(document, name), before ? say_counted(document, before, name) : NULL,
                  say_counted(document, after, name));
        if (before)
            block_add(table, say_ratio(document, base > 0 ? count / base : NAN));
        is_scaled |= figures_find(after->running, name) < ALWAYS_COUNTED ||
                     (before && figures_find(before->running, name) < ALWAYS_COUNTED);
    }
    if (is_scaled)
        document_paragraph(document, "In brackets is the share of the time that an event was "
                                     "counted. Such a count is scaled up, and so an estimate.");
}

// Those that take a real part of the cycles that `after` has beyond `before`. They overlap, so the
// parts may add up to more than the whole.
static const char *say_stalls(Document *document, Counts before, Counts after, const char *whole)
{
    const Figure stalls[] = {
        {"Front-end stalls", after.front_end_stalls - before.front_end_stalls},
        {"Back-end stalls", after.back_end_stalls - before.back_end_stalls},
        {say(document, "Branch misses, at %.0f cycles each,", MISS_CYCLES),
         MISS_CYCLES * (after.branch_misses - before.branch_misses)},
    };
    const char *text = NULL;
    for (const Figure *stall = stalls; stall < stalls + G_N_ELEMENTS(stalls); stall++) {
        const double part = stall->value / (after.cycles - before.cycles);
        if (part >= REAL_PART)
            text = say_both(document, text,
                            say(document, "%s account for %s of %s.", stall->name,
                                say_part(document, part), whole));
    }
    return text;
}

static const char *say_comparison(Document *document, Counts before, Counts after)
{
    const double cycles = after.cycles / before.cycles,
                 instructions = after.instructions / before.instructions;
    const char *facts =
        say(document, "IPC went from %.2f to %.2f, with cycles %s and instructions %s",
            before.instructions / before.cycles, after.instructions / after.cycles,
            say_ratio(document, cycles), say_ratio(document, instructions));
    if (fabs(cycles - 1) < STILL)
        return say(document, "%s.", facts);
    const char *count = cycles > 1 ? "more" : "fewer";
    const char *speed = cycles > 1 ? "slower" : "faster";
    // Cycles are instructions over IPC, so the logarithms of their ratios add up.
    const double part = log(instructions) / log(cycles);
    // More instructions bring more stalls and misses with them, which then explain nothing.
    if (part >= MOST)
        return say(document, "%s: mainly %s instructions.", facts, count);
    return say_both(document,
                    part <= 1 - MOST ? say(document, "%s: mainly %s instructions.", facts, speed)
                                     : say(document, "%s: both %s instructions and %s ones.", facts,
                                           count, speed),
                    say_stalls(document, before, after, "the change"));
}

const char *say_counter_reading(Document *document, const GArray *before, const GArray *after)
{
    CountPair pair;
    if (!counts_pair(before, after, &pair))
        return NULL;
    const char *text = before
                           ? say_comparison(document, pair.before, pair.after)
                           : say_both(document, say(document, "IPC is %.2f.", counts_ipc(after)),
                                      say_stalls(document, (Counts){0}, pair.after, "the cycles"));
    return *pair.core ? say(document, "On `%s`, %s", pair.core, text) : text;
}

// The counts come from a few solo runs, whose noise can be larger than the change in time.
static const char *say_reading(const Page *page, const GArray *before, const GArray *after)
{
    Document *document = page->document;
    const Comparison *lead = analysis_lead(page->analysis);
    CountPair pair;
    if (!counts_pair(before, after, &pair))
        return NULL;
    const char *ipc =
        say(document, "IPC went from %.2f to %.2f", counts_ipc(before), counts_ipc(after));
    if (!lead)
        return say(document, "%s.", ipc);
    const double cycles = pair.after.cycles / pair.before.cycles;
    const double part = log(cycles) / lead->judgement.estimate.mean;
    if (page->analysis->metric->source != SOURCE_CLOCK || (part >= 0.5 && part <= 2))
        return say_counter_reading(document, before, after);
    return say(document,
               "%s, with cycles %s where the verdict is %s, so these counts do not explain it.",
               ipc, say_ratio(document, cycles), say_ratio(document, lead->judgement.ratio));
}

static void add_missing(Document *document, const GArray *events)
{
    Block *list = document_list(document);
    g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);
    array_for_each (const EventRecord, event, events) {
        if (!event->missing || !g_hash_table_add(told, (gpointer)event->missing))
            continue;
        Block *names = document_draft(document);
        array_for_each (const EventRecord, other, events)
            block_add(names, other->missing == event->missing ? code(document, other->name) : NULL);
        block_say(list, "%s: not available, because %s.", block_join(names, "and", G_MAXUINT),
                  event->missing);
    }
}

void counters_add(const Page *page)
{
    Document *document = page->document;
    const GArray *events = page->analysis->results->events;
    g_autoptr(GArray) cells = analysis_focus(page->analysis);
    if (cells->len == 0 || events->len == 0)
        return;
    const guint base = g_array_index(cells, guint, 0),
                cell = g_array_index(cells, guint, cells->len - 1);
    g_auto(PerfStat) before = analysis_counters(page->analysis, base);
    g_auto(PerfStat) after = analysis_counters(page->analysis, cell);
    document_heading(document, page->heading_level, "Counters");
    Block *opening = document_paragraph(document, "Medians of the solo runs, with their noise.");
    block_add(opening, base == cell ? say_counter_reading(document, NULL, after.counts)
                                    : say_reading(page, before.counts, after.counts));
    counter_table_add(document, (Sides){say_cell(page, base), say_cell(page, cell)},
                      base == cell ? NULL : &before, &after);
    add_missing(document, events);
}
