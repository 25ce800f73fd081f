// The counters of saved `perf stat` output.
#include "matrix/each.h"
#include "reports/analysis/counts.h"
#include "reports/pages/diff.h"
#include "reports/pages/figures.h"
#include "reports/pages/phrases.h"

#include <math.h>
#include <string.h>

#define LITTLE 0.1

static const char *say_event(Document *document, const PerfStat *stat, const char *event)
{
    if (!perf_stat_lists(stat, event))
        return "not listed";
    return say_counted(document, event, figures_find(stat->counts, event),
                       figures_find(stat->errors, event), figures_find(stat->running, event));
}

static void add_reading(Document *document, const Diff *diff)
{
    const char *reading = say_counter_reading(document, diff->base_counts, diff->counts);
    document_paragraph(
        document, reading
                      ? reading
                      : say(document,
                            "Instructions per cycle cannot be worked out: that takes cycles and "
                            "instructions%s, with the same modifiers and "
                            "counted for at least a tenth of the run.",
                            diff->before ? " on both sides" : ""));
}

static void add_table(Document *document, const Diff *diff)
{
    const PerfStat *before = diff->before ? &diff->before->stat : NULL, *after = &diff->after->stat;
    Block *table = document_table(document, before ? "lrrr" : "lr");
    if (before)
        block_add(table, "event", "before", "after", "change", NULL);
    else
        block_add(table, "event", "count", NULL);
    pointers_for_each (const char, event, diff->events) {
        if (!before) {
            block_add(table, code(document, event), say_event(document, after, event), NULL);
            continue;
        }
        const double base = figures_find(before->counts, event);
        block_add(table, code(document, event), say_event(document, before, event),
                  say_event(document, after, event),
                  say_ratio(document, base > 0 ? figures_find(after->counts, event) / base : NAN),
                  NULL);
    }
}

static void add_notes(Block *notes, const Diff *diff)
{
    const Transcript *sides[] = {diff->before, diff->after};
    double least = INFINITY;
    gboolean repeated = FALSE;
    for (int i = diff->before ? 0 : 1; i < 2; i++) {
        const PerfStat *stat = &sides[i]->stat;
        repeated |= stat->errors->len > 0;
        array_for_each (const Figure, figure, stat->running)
            least = fmin(least, figure->value);
        if (stat->more)
            block_say(notes,
                      "`%s` holds more than one output, and only the first is read. Save each in a "
                      "file of its own.",
                      sides[i]->name);
    }
    if (least < ALWAYS_COUNTED)
        block_say(notes,
                  "A percentage in brackets is the part of the run for which that event was "
                  "counted%s. perf scaled such counts up, so they are estimates.",
                  least < LITTLE ? ", and one under 10% makes the count little more than a guess"
                                 : "");
    if (repeated)
        block_add(notes,
                  "+- is perf's standard error over runs made one after another. It leaves out "
                  "drift between one set of runs and the next.",
                  NULL);
}

// Counts that are not what their names say.
static void add_event_notes(Block *notes, const Diff *diff)
{
    gboolean has_stalls = FALSE, has_blind_zero = FALSE;
    for (guint i = 0; i < diff->events->len; i++) {
        const EventName name = event_name_split(diff->events->pdata[i]);
        const double count = figures_find(diff->after->stat.counts, diff->events->pdata[i]);
        has_stalls |= g_str_has_prefix(name.event, "stalled-cycles") && count > 0;
        has_blind_zero |= count == 0 && strcmp(name.modifiers, "u") == 0 &&
                          (strcmp(name.event, "context-switches") == 0 ||
                           strcmp(name.event, "cpu-migrations") == 0);
    }
    if (diff->several_cores)
        block_add(
            notes,
            "The program ran on more than one kind of core. perf scales each kind's counts "
            "up to the whole run, so they cannot be added; pin it with taskset to avoid that.",
            NULL);
    if (has_stalls)
        block_add(
            notes,
            "The text does not name its CPU. On AMD Zen 2 and later, ignore the stalls unless "
            "the kernel was from 2024 or after.",
            NULL);
    if (has_blind_zero)
        block_say(notes, "Switches and migrations happen in the kernel, so with `:u` they read 0 "
                         "however many there were.");
}

void saved_counters_add(Document *document, const Diff *diff)
{
    document_heading(document, 2, "Counters");
    add_reading(document, diff);
    add_table(document, diff);
    Block *notes = document_list(document);
    add_notes(notes, diff);
    add_event_notes(notes, diff);
}
