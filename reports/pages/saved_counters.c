// The counters of saved `perf stat` output.
#include "reports/pages/diff.h"
#include "reports/pages/figures.h"
#include "reports/pages/phrases.h"

#include <math.h>

#define ALWAYS 0.995

static const char *say_counted(Document *document, const PerfStat *stat, const char *event)
{
    const double count = figures_find(stat->counts, event);
    const double running = figures_find(stat->running, event);
    const double error = figures_find(stat->errors, event);
    if (isnan(count))
        return perf_stat_lists(stat, event) ? "not counted" : "not listed";
    const char *text = perf_stat_is_time(event) ? say_seconds(document, count / 1e9)
                       : count != floor(count)  ? say(document, "%.2f", count)
                                                : say_count(document, count);
    if (!isnan(error))
        text = say(document, "%s +-%.2f%%", text, 100 * error);
    return running < ALWAYS
               ? say(document, "%s (%.*f%%)", text, running < 0.01 ? 2 : 0, 100 * running)
               : text;
}

static void add_reading(Document *document, const Diff *diff)
{
    const char *reading = say_counter_reading(document, diff->base_counts, diff->counts);
    document_paragraph(document, reading ? reading
                                         : say(document,
                                               "There is no IPC: that takes cycles and "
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
    for (guint i = 0; i < diff->events->len; i++) {
        const char *event = diff->events->pdata[i];
        if (!before) {
            block_add(table, code(document, event), say_counted(document, after, event), NULL);
            continue;
        }
        const double base = figures_find(before->counts, event);
        block_add(table, code(document, event), say_counted(document, before, event),
                  say_counted(document, after, event),
                  say_ratio(document, base > 0 ? figures_find(after->counts, event) / base : NAN),
                  NULL);
    }
}

static void add_notes(Document *document, const Diff *diff)
{
    Block *notes = document_list(document);
    const Transcript *sides[] = {diff->before, diff->after};
    double least = INFINITY, most = 0;
    gboolean repeated = FALSE;
    for (int i = diff->before ? 0 : 1; i < 2; i++) {
        const PerfStat *stat = &sides[i]->stat;
        repeated |= stat->errors->len > 0;
        for (guint j = 0; j < stat->running->len; j++) {
            const double running = g_array_index(stat->running, Figure, j).value;
            least = fmin(least, running);
            most = running < ALWAYS ? fmax(most, running) : most;
        }
        if (stat->more)
            block_add(notes,
                      say(document,
                          "%s holds more than one output, and only the first is read. "
                          "Save each in a file of its own.",
                          code(document, sides[i]->name)),
                      NULL);
    }
    if (least < ALWAYS)
        block_add(notes,
                  say(document,
                      "Counters with a percentage in brackets ran only %s%.0f%% of the time. perf "
                      "scaled them up, so they are estimates.",
                      round(100 * least) == round(100 * most)
                          ? ""
                          : say(document, "%.0f%% to ", 100 * least),
                      100 * most),
                  NULL);
    if (repeated)
        block_add(notes,
                  "+- is perf's standard error over runs made one after another. It leaves out "
                  "drift between one set of runs and the next.",
                  NULL);
}

void saved_counters_add(Document *document, const Diff *diff)
{
    document_heading(document, 2, "Counters");
    add_reading(document, diff);
    add_table(document, diff);
    add_notes(document, diff);
}
