// The drawings that are SVG charts. Ratios and costs are drawn on log scales.
#include "matrix/each.h"
#include "reports/analysis/choice.h"
#include "reports/document/render.h"
#include "reports/drawings/drawings.h"

#include <math.h>

enum { WIDTH = 760, LEFT = 64, MARGIN = 12 };

typedef struct {
    double least, most; // logs
    double from, to;    // where those are drawn
} Scale;

// It has ratios from the bottom up, with no change always in sight.
typedef struct {
    Document *document;
    GString *out;
    Scale ratios;
} Chart;

static double place(Scale scale, double value)
{
    return scale.from + (scale.to - scale.from) *
                            (CLAMP(log(value), scale.least, scale.most) - scale.least) /
                            (scale.most - scale.least);
}

static void widen(Scale *scale, double value)
{
    scale->least = fmin(scale->least, log(value));
    scale->most = fmax(scale->most, log(value));
}

// An interval from few rounds can be vast, and must not flatten the others.
static void widen_for_interval(Scale *scale, const Judgement *judged)
{
    const double longest_whisker = 1.1;
    widen(scale, fmin(judged->high, judged->ratio * longest_whisker));
    widen(scale, fmax(judged->low, judged->ratio / longest_whisker));
}

// `footer` is the room below `height`.
static Chart chart_open(Document *document, const char *label, int height, int footer)
{
    Chart chart = {document, g_string_new(NULL), {-0.005, 0.005, height - MARGIN, MARGIN}};
    g_string_printf(chart.out,
                    "<svg width=\"%d\" viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">",
                    WIDTH, WIDTH, height + footer, label);
    return chart;
}

static void chart_close(const Chart *chart, const char *caption)
{
    html_figure(chart->document, g_string_append(chart->out, "</svg>"), caption);
}

// A labelled line across the chart.
static void put_rule(const Chart *chart, double ratio, const char *colour, const char *dashes)
{
    const double y = place(chart->ratios, ratio);
    g_string_append_printf(chart->out,
                           "<path d=\"M%d %.1fH%d\" stroke=\"var(--%s)\" stroke-dasharray=\"%s\"/>"
                           "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>",
                           LEFT, y, WIDTH, colour, dashes, LEFT - 6, y + 4,
                           say_ratio(chart->document, ratio));
}

// For no change, and for `ratio` if there is room for its label.
static void put_two_rules(const Chart *chart, double ratio)
{
    put_rule(chart, 1, "dim", "none");
    if (fabs(place(chart->ratios, ratio) - place(chart->ratios, 1)) > MARGIN)
        put_rule(chart, ratio, "dim", "4 3");
}

static void put_centred(const Chart *chart, double x, int y, const char *text)
{
    g_string_append_printf(chart->out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>",
                           x, y, text);
}

static void put_dot(const Chart *chart, double x, double ratio, const char *fill)
{
    g_string_append_printf(
        chart->out,
        "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\" fill=\"%s\" stroke=\"currentColor\"/>", x,
        place(chart->ratios, ratio), fill);
}

static void put_ring(const Chart *chart, double x, double ratio, const char *colour)
{
    g_string_append_printf(
        chart->out,
        "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"10\" fill=\"none\" stroke-width=\"2\" stroke=\"%s\"/>",
        x, place(chart->ratios, ratio), colour);
}

// One that is not known spans the chart.
static void put_interval(const Chart *chart, double x, const Judgement *judged)
{
    g_string_append_printf(chart->out,
                           "<path d=\"M%.1f %.1fV%.1f\" stroke=\"currentColor\" opacity=\".6\"/>",
                           x, place(chart->ratios, fmax(judged->low, 0)),
                           place(chart->ratios, fmin(judged->high, INFINITY)));
}

// Of `count` that are spread evenly.
static double x_of(guint index, guint count)
{
    return LEFT + (WIDTH - LEFT) * (index + 0.5) / count;
}

// One comparison's ratio in each round, so that drift and outliers show.

enum { LOW_HEIGHT = 150 };

void draw_rounds(const Page *page, const Comparison *comparison)
{
    const Assessment *assessment = page->analysis->assessment;
    const Judgement *judged = &comparison->judgement;
    if (!page->document->wants_drawings || comparison->method == METHOD_IDENTICAL ||
        isnan(judged->low))
        return;
    const CellResults *base = assessment_readings(assessment, comparison->pair.base),
                      *cell = assessment_readings(assessment, comparison->pair.cell);
    g_autoptr(GArray) counted =
        series_log_ratios(base, cell, assessment_series(assessment, assessment->method, AS_BUILT));
    g_autoptr(GArray) checks =
        assessment->method == METHOD_LOCKSTEP
            ? series_log_ratios(base, cell, assessment_series(assessment, METHOD_SOLO, AS_BUILT))
            : values_new();
    Chart chart = chart_open(page->document, "The ratio in each round", LOW_HEIGHT, 0);
    array_for_each (const double, log_ratio, counted)
        widen(&chart.ratios, exp(*log_ratio));
    array_for_each (const double, log_ratio, checks)
        widen(&chart.ratios, exp(*log_ratio));
    const double top = place(chart.ratios, judged->high);
    g_string_append_printf(chart.out,
                           "<rect x=\"%d\" y=\"%.1f\" width=\"%d\" height=\"%.1f\" "
                           "fill=\"var(--line)\" opacity=\".5\"/>",
                           LEFT, top, WIDTH - LEFT, place(chart.ratios, judged->low) - top);
    put_two_rules(&chart, judged->ratio);
    array_for_each (const double, check, checks)
        put_dot(&chart, x_of(check_index, checks->len), exp(*check), "none");
    array_for_each (const double, own, counted)
        put_dot(&chart, x_of(own_index, counted->len), exp(*own), "currentColor");
    chart_close(&chart,
                say(page->document,
                    "%s against %s, round by round. Filled dots are the judged rounds%s, and the "
                    "band is the interval.",
                    say_cell(page, comparison->pair.cell), say_cell(page, comparison->pair.base),
                    checks->len ? ", hollow ones the solo cross-checks" : ""));
}

// One comparison's ratio in each experiment run.

static const Judgement *judgement_at(const Track *track, guint index)
{
    return &track_point(track, index)->comparison.judgement;
}

void draw_track(Document *document, const Track *track)
{
    enum { FOOTER = 18, MOST_RUN_LABELS = 20 };
    const guint count = track->points->len;
    if (!document->wants_drawings)
        return;
    Chart chart = chart_open(document, "The ratio in each run", LOW_HEIGHT, FOOTER);
    for (guint i = 0; i < count; i++)
        widen_for_interval(&chart.ratios, judgement_at(track, i));
    put_two_rules(&chart, judgement_at(track, count - 1)->ratio);
    for (guint i = 0; i < count; i++) {
        const Point *point = track_point(track, i);
        const double x = x_of(i, count), ratio = judgement_at(track, i)->ratio;
        put_interval(&chart, x, judgement_at(track, i));
        put_dot(&chart, x, ratio, "currentColor");
        if (point->changed_from != NO_INDEX)
            put_ring(&chart, x, ratio,
                     ratio > judgement_at(track, (guint)point->changed_from)->ratio
                         ? "var(--bad)"
                         : "var(--good)");
        if (i % (count / MOST_RUN_LABELS + 1) == 0)
            put_centred(&chart, x, LOW_HEIGHT + FOOTER - 4, say(document, "%u", point->column));
    }
    chart_close(&chart,
                "The ratio and its interval, run by run; higher is worse. A ring marks a change.");
}

// Each cell's time against what it costs to compile, with the cells that nothing beats filled in.

enum { HEIGHT = 276, BOTTOM = 44, INSET = 30, MOST_TICKS = 6 };
enum { RADIUS = 5, LINE_HEIGHT = 14, LETTER_WIDTH = 7, LONGEST_LABEL = 44, MOST_LABELS = 16 };

typedef struct {
    double left, top, right, bottom;
} Box;

typedef struct {
    const Page *page;
    const Recommendation *recommendation;
    Chart chart;
    Scale cost;
    GArray *taken; // Box
} Plot;

// 1, 2 or 5 times a power of ten.
static double tick_step(Scale scale)
{
    const double least = (exp(scale.most) - exp(scale.least)) / MOST_TICKS;
    const double power = pow(10, floor(log10(least)));
    if (least <= 2 * power)
        return 2 * power;
    return least <= 5 * power ? 5 * power : 10 * power;
}

static void put_axes(const Plot *plot)
{
    const Chart *chart = &plot->chart;
    double step = tick_step(chart->ratios);
    for (int i = (int)ceil((exp(chart->ratios.least) - 1) / step);
         1 + i * step <= exp(chart->ratios.most); i++)
        put_rule(chart, 1 + i * step, i ? "panel" : "line", "none");
    step = tick_step(plot->cost);
    for (int i = (int)ceil(exp(plot->cost.least) / step); i * step <= exp(plot->cost.most); i++) {
        const double x = place(plot->cost, i * step);
        g_string_append_printf(chart->out, "<path d=\"M%.1f %dv5\" stroke=\"var(--dim)\"/>", x,
                               HEIGHT);
        put_centred(chart, x, HEIGHT + 19, say_seconds(chart->document, i * step));
    }
    g_string_append_printf(chart->out,
                           "<path d=\"M%d 0V%dH%d\" fill=\"none\" stroke=\"var(--dim)\"/>", LEFT,
                           HEIGHT, WIDTH);
    put_centred(chart, (LEFT + WIDTH) / 2.0, HEIGHT + BOTTOM - 4,
                "compile time of the final build");
}

// SVG has no <code>, so the name is plain text.
static const char *name_of(const Plot *plot, const Offer *offer)
{
    return grid_cell_name(plot->page->analysis->results->grid, offer->cell);
}

static void put_point(Plot *plot, const Offer *offer)
{
    const double x = place(plot->cost, offer->compile_seconds),
                 y = place(plot->chart.ratios, offer->gain.ratio);
    g_string_append_printf(plot->chart.out, "<g class=\"%s\" stroke=\"currentColor\"><title>",
                           offer->unbeaten ? "good" : "note");
    html_append_plain(plot->chart.out, name_of(plot, offer));
    g_string_append(plot->chart.out, "</title>");
    if (isfinite(offer->gain.high))
        put_interval(&plot->chart, x, &offer->gain);
    const int rounding = offer->trainings ? 0 : RADIUS;
    g_string_append_printf(
        plot->chart.out,
        "<rect x=\"%.1f\" y=\"%.1f\" width=\"%d\" height=\"%d\" rx=\"%d\" fill=\"%s\"/>",
        x - RADIUS, y - RADIUS, 2 * RADIUS, 2 * RADIUS, rounding,
        offer->unbeaten ? "currentColor" : "var(--page)");
    if (offer->cell == plot->recommendation->cell)
        put_ring(&plot->chart, x, offer->gain.ratio, "currentColor");
    g_string_append(plot->chart.out, "</g>\n");
    g_array_append_vals(plot->taken, &(Box){x - RADIUS, y - RADIUS, x + RADIUS, y + RADIUS}, 1);
}

static gboolean is_free(const Plot *plot, Box box)
{
    array_for_each (const Box, other, plot->taken)
        if (box.left < other->right && other->left < box.right && box.top < other->bottom &&
            other->top < box.bottom)
            return FALSE;
    return box.left >= LEFT && box.right <= WIDTH && box.top >= 0 && box.bottom <= HEIGHT;
}

// Beside its point, or a little above or below. One that finds no room is left to the tooltip.
static void put_label(Plot *plot, const Offer *offer)
{
    static const int rises[] = {0, -LINE_HEIGHT, LINE_HEIGHT};
    const double x = place(plot->cost, offer->compile_seconds), gap = 2 * RADIUS + 4;
    const char *name = say_shortened(plot->page->document, name_of(plot, offer), LONGEST_LABEL);
    const double width = LETTER_WIDTH * (double)g_utf8_strlen(name, -1);
    for (gsize i = 0; i < 2 * G_N_ELEMENTS(rises); i++) {
        const gboolean on_left = i % 2 == 1;
        const int rise = rises[i / 2];
        const double y = place(plot->chart.ratios, offer->gain.ratio) + rise,
                     left = on_left ? x - gap - width : x + gap;
        const Box box = {left, y - LINE_HEIGHT / 2.0, left + width, y + LINE_HEIGHT / 2.0};
        if (!is_free(plot, box))
            continue;
        g_array_append_val(plot->taken, box);
        g_string_append_printf(plot->chart.out, "<text class=\"name%s\" x=\"%.1f\" y=\"%.1f\">",
                               offer->unbeaten ? " hot" : "", left, y + 4);
        html_append_plain(plot->chart.out, name);
        g_string_append(plot->chart.out, "</text>\n");
        return;
    }
}

void draw_costs(const Page *page, const Recommendation *recommendation)
{
    if (!page->document->wants_drawings || page->analysis->metric->runs_compiler)
        return;
    g_autoptr(GArray) offers = costs_offers(recommendation);
    if (offers->len < 2)
        return;
    g_autoptr(GArray) taken = g_array_new(FALSE, FALSE, sizeof(Box));
    Plot plot = {
        page,
        recommendation,
        chart_open(page->document, "Each cell's change against its compile time", HEIGHT, BOTTOM),
        {INFINITY, -INFINITY, LEFT + INSET, WIDTH - INSET},
        taken};
    widen(&plot.chart.ratios, 0.98);
    widen(&plot.chart.ratios, 1.02);
    array_for_each (const Offer, offer, offers) {
        widen(&plot.cost, offer->compile_seconds * CLEARLY_DEARER);
        widen(&plot.cost, offer->compile_seconds / CLEARLY_DEARER);
        widen_for_interval(&plot.chart.ratios, &offer->gain);
    }
    put_axes(&plot);
    for (guint i = offers->len; i-- > 0;)
        put_point(&plot, &g_array_index(offers, Offer, i));
    guint labels = 0;
    for (int unbeaten = TRUE; unbeaten >= FALSE; unbeaten--)
        array_for_each (const Offer, offer, offers)
            if (offer->unbeaten == unbeaten && labels++ < MOST_LABELS)
                put_label(&plot, offer);
    chart_close(&plot.chart,
                say(page->document,
                    "Each cell's change against %s, with its interval; lower is better, and the "
                    "ring is the recommended cell. A cell is filled if no other is shown to beat "
                    "it without costing more to build. A square also needs training.",
                    say_cell(page, recommendation->baseline)));
}
