// The cells as a heat map: the first axes make the rows, and the rest the columns.
#include "reports/document/render.h"
#include "reports/drawings/drawings.h"

#include <math.h>

enum { MOST_COLUMNS = 8, MOST_ROWS = 128 };

// Sets the levels of axes `first` up to `end` to their `index`th combination. FALSE past the last.
static gboolean set_combination(const Grid *grid, int *levels, guint first, guint end, guint index)
{
    for (guint axis = end; axis-- > first;) {
        levels[axis] = (int)(index % grid_axis(grid, axis)->levels->len);
        index /= grid_axis(grid, axis)->levels->len;
    }
    return index == 0;
}

static void put_label(GString *out, const Page *page, const int *levels, guint first, guint end,
                      const char *between)
{
    g_string_append(out, "<th>");
    for (guint axis = first; axis < end; axis++)
        html_append(g_string_append(out, axis > first ? between : ""),
                    say_level(page, axis, levels[axis]));
    g_string_append(out, "</th>");
}

static void put_tint(GString *out, const char *tone_name, double ratio)
{
    g_string_append_printf(out, " style=\"background:rgba(var(--%s-tint),%.2f)\"", tone_name,
                           fmin(0.12 + 0.6 * fabs(log(ratio)), 0.55));
}

static const char *say_figure(const Page *page, const Comparison *comparison)
{
    static const char *const marks[SHOWING_COUNT] = {[SHOWS_LOSS] = "\u25b2",
                                                     [SHOWS_GAIN] = "\u25bc",
                                                     [SHOWS_NOTHING] = "=",
                                                     [SHOWS_DOUBT] = "?"};
    if (!comparison)
        return "baseline";
    const char *mark = comparison->layout.state == LAYOUT_EXPLAINS
                           ? "\u2248"
                           : marks[comparison_showing(comparison)];
    return say_both(page->document, mark,
                    analysis_ratio_fits(page->analysis, comparison)
                        ? say_ratio(page->document, comparison->judgement.ratio)
                        : say_bounds(page->document, &comparison->judgement));
}

// A regression sets the colour, even in a cell that beats the baseline.
static void put_measured(GString *out, const Page *page, guint cell)
{
    const Analysis *analysis = page->analysis;
    const Comparison *comparison = analysis_against_baseline(analysis, cell);
    const Comparison *regression = analysis_regression_of(analysis, cell);
    const Showing showing = comparison ? comparison_showing(comparison) : SHOWS_NOTHING;
    g_string_append_printf(out, "<td class=\"%s", comparison ? "measured" : "baseline");
    g_string_append(out, regression ? " regressed\"" : "\"");
    if (showing == SHOWS_LOSS || regression)
        put_tint(out, "bad", (showing == SHOWS_LOSS ? comparison : regression)->judgement.ratio);
    else if (showing == SHOWS_GAIN)
        put_tint(out, "good", comparison->judgement.ratio);
    g_string_append_printf(out, "><b>%s</b><br>", say_figure(page, comparison));
    html_append(out, say_metric_value(page, analysis_metric(analysis, cell)));
    if (regression) {
        html_append(g_string_append(out, "<br>"), say_loss_label(analysis, regression));
        g_string_append_printf(out, " <b>%s</b><br>against ",
                               say_ratio(page->document, regression->judgement.ratio));
        html_append(out, say_base_level(page, regression->pair));
    }
    g_string_append(out, "</td>");
}

static void put_cell(GString *out, const Page *page, int cell)
{
    const Status status =
        cell == NO_INDEX ? STATUS_SKIPPED : analysis_outcome(page->analysis, (guint)cell)->status;
    if (status == STATUS_OK)
        put_measured(out, page, (guint)cell);
    else if (status_is_failure(status))
        g_string_append_printf(out, "<td class=\"bad\">\u2717 %s</td>", status_names[status]);
    else
        g_string_append_printf(out, "<td class=\"note\">%s</td>",
                               cell == NO_INDEX ? "\u2013" : status_names[status]);
}

void draw_matrix(const Page *page)
{
    const Grid *grid = page->analysis->results->grid;
    if (!page->document->wants_drawings)
        return;
    const guint axes = grid->axes->len;
    guint split = axes, columns = 1;
    while (split > 1 && columns * columns < grid->cells->len &&
           columns * grid_axis(grid, split - 1)->levels->len <= MOST_COLUMNS)
        columns *= grid_axis(grid, --split)->levels->len;

    g_autofree int *levels = g_new0(int, axes);
    GString *out = g_string_new("<table class=\"map\"><thead><tr><th></th>");
    for (guint column = 0; set_combination(grid, levels, split, axes, column); column++)
        put_label(out, page, levels, split, axes, "<br>");
    g_string_append(out, "</tr></thead>");
    guint row = 0;
    for (; row < MOST_ROWS && set_combination(grid, levels, 0, split, row); row++) {
        put_label(g_string_append(out, "\n<tr>"), page, levels, 0, split, ", ");
        for (guint column = 0; set_combination(grid, levels, split, axes, column); column++)
            put_cell(out, page, grid_find(grid, levels));
        g_string_append(out, "</tr>");
    }
    html_figure(
        page->document, g_string_append(out, "</table>"),
        say(page->document,
            "The first line is against %s: \u25b2 %s, \u25bc %s, = within %g%%, "
            "\u2248 alignment luck, ? not settled. A loss is against the neighbour that it "
            "names.%s",
            say_baseline(page), page->analysis->metric->words.worse,
            page->analysis->metric->words.better, page->analysis->results->run.threshold_percent,
            set_combination(grid, levels, 0, split, row) ? " The table has the rest." : ""));
}
