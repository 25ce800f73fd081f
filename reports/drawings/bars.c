// Drawings that are tables with a track in each row.
#include "matrix/each.h"
#include "reports/document/render.h"
#include "reports/drawings/drawings.h"

#include <math.h>

enum { MOST_INTERVALS = 64, MOST_FUNCTIONS = 12 };

static const char *const colours[SHOWING_COUNT] = {
    [SHOWS_LOSS] = "bad", [SHOWS_GAIN] = "good", [SHOWS_NOTHING] = "note", [SHOWS_DOUBT] = "note"};

// `marks` is the HTML within the track.
static void put_row(GString *out, const char *label, Showing showing, const char *marks,
                    const char *figures)
{
    html_append(g_string_append(out, "\n<tr><td>"), label);
    g_string_append_printf(out, "</td><td><div class=\"track %s\">%s</div></td><td>",
                           colours[showing], marks);
    html_append(out, figures);
    g_string_append(out, "</td></tr>");
}

// Losses first, as many as fit.
static GPtrArray *choose_comparisons(const Assessment *assessment)
{
    GPtrArray *chosen = g_ptr_array_new();
    for (Showing showing = SHOWS_LOSS; showing < SHOWING_COUNT; showing++)
        array_for_each (Comparison, comparison, assessment->comparisons)
            if (chosen->len < MOST_INTERVALS && comparison->pair.neighbours &&
                comparison_showing(comparison) == showing &&
                comparison->method != METHOD_IDENTICAL && !isnan(comparison->judgement.low))
                g_ptr_array_add(chosen, comparison);
    return chosen;
}

void draw_intervals(const Page *page)
{
    Document *document = page->document;
    g_autoptr(GPtrArray) chosen = choose_comparisons(page->analysis->assessment);
    if (!document->wants_drawings || chosen->len == 0)
        return;
    // An interval from two rounds can be vast, and must not flatten the others.
    double reach = 0.02;
    pointers_for_each (const Comparison, comparison, chosen) {
        const Judgement *judged = &comparison->judgement;
        reach =
            fmax(reach, fabs(judged->estimate.mean) + fmin(log(judged->high / judged->ratio), 0.3));
    }
    GString *out = g_string_new("<table class=\"plot\">");
    pointers_for_each (const Comparison, comparison, chosen) {
        const Judgement *judged = &comparison->judgement;
        const double low = fmax(50 + 50 * log(judged->low) / reach, 0),
                     high = fmin(50 + 50 * log(judged->high) / reach, 100);
        put_row(out,
                say(document, "%s against %s", say_cell(page, comparison->pair.cell),
                    say_base_level(page, comparison->pair)),
                comparison_showing(comparison),
                say(document,
                    "<i class=\"zero\" style=\"left:50%%\"></i>"
                    "<i class=\"span\" style=\"left:%.1f%%;width:%.1f%%\"></i>"
                    "<i class=\"dot\" style=\"left:%.1f%%\"></i>",
                    low, high - low, 50 + 50 * judged->estimate.mean / reach),
                say(document, "%s %s", say_ratio(document, judged->ratio),
                    say_verdict(page, comparison)));
    }
    html_figure(
        document, g_string_append(out, "</table>"),
        say(document, "Each ratio with its interval, on a log scale. Right of the line is %s.%s",
            page->analysis->metric->words.worse,
            chosen->len == MOST_INTERVALS ? " Losses come first, and only so many are drawn."
                                          : ""));
}

void draw_function_bars(const Page *page, const Comparison *comparison, const GPtrArray *functions)
{
    Document *document = page->document;
    if (!document->wants_drawings || functions->len == 0)
        return;
    const double seconds = analysis_profiled_seconds(page->analysis, comparison->pair.base);
    double longest = G_MINDOUBLE;
    for (guint i = 0; i < MIN(functions->len, MOST_FUNCTIONS); i++) {
        const FunctionChange *function = functions->pdata[i];
        longest = fmax(longest, seconds * fmax(function->base.time, function->cell.time));
    }
    GString *out = g_string_new("<table class=\"plot\">");
    for (guint i = 0; i < MIN(functions->len, MOST_FUNCTIONS); i++) {
        const FunctionChange *function = functions->pdata[i];
        const double before = seconds * function->base.time, after = seconds * function->cell.time;
        const Showing change = after > before ? SHOWS_LOSS : SHOWS_GAIN;
        put_row(out, say_symbol(document, function->name),
                function->beyond_noise ? change : SHOWS_NOTHING,
                say(document,
                    "<i class=\"before\" style=\"width:%.1f%%\"></i><i class=\"after\" "
                    "style=\"width:%.1f%%\"></i>",
                    100 * before / longest, 100 * after / longest),
                say(document, "%s \u2192 %s", say_seconds(document, before),
                    say_seconds(document, after)));
    }
    const Sides labels = say_sides(page, comparison);
    html_figure(document, g_string_append(out, "</table>"),
                say(document, "Time in each function: hollow is %s, and filled is %s.", labels.base,
                    labels.cell));
}
