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

static void put_cell(GString *out, const Page *page, int cell)
{
    const Assessment *assessment = page->analysis->assessment;
    const Status status =
        cell == NO_INDEX ? STATUS_SKIPPED : analysis_outcome(page->analysis, (guint)cell)->status;
    if (status != STATUS_OK) {
        g_string_append_printf(out, "<td class=\"%s\">%s%s</td>",
                               status_is_failure(status) ? "bad" : "note",
                               status_is_failure(status) ? "\u2717 " : "",
                               cell == NO_INDEX ? "\u2013" : status_names[status]);
        return;
    }
    const Comparison *comparison =
        assessment_find(assessment, (guint)assessment->baseline, (guint)cell);
    const Judgement *judged = comparison ? &comparison->judgement : NULL;
    const gboolean lucky = comparison && comparison->layout.state == LAYOUT_EXPLAINS;
    if (judged && verdict_is_change(judged->verdict) && !lucky)
        g_string_append_printf(out, "<td style=\"background:rgba(var(--%s-tint),%.2f)\">",
                               judged->ratio > 1 ? "bad" : "good",
                               fmin(0.12 + 0.6 * fabs(log(judged->ratio)), 0.55));
    else
        g_string_append_printf(out, "<td%s style=\"background:var(--panel)\">",
                               judged ? "" : " class=\"baseline\"");
    static const char *const signs[] = {[VERDICT_INCONCLUSIVE] = "?",
                                        [VERDICT_SAME] = "=",
                                        [VERDICT_SLOWER] = "\u25b2",
                                        [VERDICT_FASTER] = "\u25bc"};
    g_string_append_printf(out, "<b>%s %s</b><br>%s</td>",
                           !judged ? ""
                           : lucky ? "\u2248"
                                   : signs[judged->verdict],
                           judged ? say_ratio(page->document, judged->ratio) : "baseline",
                           say_metric_value(page, analysis_metric(page->analysis, (guint)cell)));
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
    g_autoptr(GString) out =
        g_string_new("<figure class=\"wide\"><table class=\"map\"><thead><tr><th></th>");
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
    g_string_append_printf(
        out,
        "</table><figcaption>Against the baseline: \u25b2 slower, \u25bc faster, = the same, "
        "\u2248 alignment luck, ? inconclusive.%s</figcaption></figure>",
        set_combination(grid, levels, 0, split, row) ? " The table has the rest." : "");
    document_drawing(page->document, out->str);
}
