// The overview of several workloads: a row for each cell, best first, with its mean.
#include "reports/analysis/suite.h"
#include "matrix/each.h"
#include "reports/pages/pages.h"

#include <math.h>
#include <string.h>

enum { MOST_CELLS = 24, LONGEST_NAME = 18 };
// In columns of a terminal.
enum { TABLE_WIDTH = 100, GAP = 2, MEAN_WIDTH = 28, ENTRY_WIDTH = 7 };

// What an entry can start with.
typedef enum { FLAG_REGRESSED, FLAG_VAGUE, FLAG_OPEN, FLAG_LUCKY, FLAG_COUNT } Flag;

static const struct {
    const char *symbol, *meaning;
} flags[FLAG_COUNT] = {
    {BAD("!"), "a cell that is worse than a neighbour, which differs from it in one level"},
    {"??", "a ratio from too few rounds: it could be anything, and is in no mean"},
    {"?", "a change that is not settled"},
    {"~", "alignment luck. The means take the average over layouts in its place"},
};

typedef struct {
    const char *label;
    guint cell;
    Mean mean;
    gboolean fails; // or was skipped, in some workload
} Row;

// Whole ids would leave little room for the figures.
static const char *say_difference(const Page *page, guint cell)
{
    const Grid *grid = page->analysis->results->grid;
    const guint baseline = (guint)page->analysis->results->run.baseline;
    if (cell == baseline)
        return "the baseline";
    if (grid->axes->len == 1)
        return say_cell(page, cell);
    g_autofree int *levels =
        g_memdup2(grid_cell(grid, cell)->levels, grid->axes->len * sizeof(int));
    for (guint axis = 0; axis < grid->axes->len; axis++)
        if (levels[axis] == grid_cell(grid, baseline)->levels[axis])
            levels[axis] = NO_INDEX;
    g_autofree char *id = grid_format(grid, levels);
    return code(page->document, id);
}

// Notes in `used` each Flag that it gives.
static const char *say_entry(Document *document, const Analysis *analysis, guint cell,
                             gboolean *used)
{
    const Comparison *comparison = suite_comparison(analysis, cell);
    const Status status = analysis_outcome(analysis, cell)->status;
    if (status != STATUS_OK)
        return say_status(document, status);
    if ((int)cell == analysis->results->run.baseline)
        return "";
    if (!comparison)
        return analysis->assessment->baseline == analysis->results->run.baseline ? "no ratio"
                                                                                 : "no baseline";
    const Showing showing = comparison_showing(comparison);
    const char *entry = comparison->judgement.verdict == VERDICT_SAME
                            ? "same"
                            : say_ratio(document, comparison->judgement.ratio);
    if (showing == SHOWS_LOSS || showing == SHOWS_GAIN)
        entry = tone(document, showing == SHOWS_LOSS ? TONE_BAD : TONE_GOOD, entry);
    const gboolean vague = !suite_counts_in_mean(analysis, cell);
    const gboolean has[FLAG_COUNT] = {analysis_hides_regression(analysis, comparison), vague,
                                      showing == SHOWS_DOUBT && !vague,
                                      comparison->layout.state == LAYOUT_EXPLAINS};
    for (int flag = FLAG_COUNT - 1; flag >= 0; flag--) {
        entry = say_both(document, has[flag] ? flags[flag].symbol : NULL, entry);
        used[flag] |= has[flag];
    }
    return entry;
}

static const char *say_name(Document *document, const Analysis *analysis)
{
    return code(document, say_shortened(document, analysis_name(analysis), LONGEST_NAME));
}

// The cell's entry in its worst workload, or for a `sign` of -1 in its best. A failure is worst.
static const char *say_end(Document *document, const GPtrArray *group, guint cell, int sign,
                           gboolean *used)
{
    const Analysis *end = NULL;
    double furthest = -INFINITY;
    pointers_for_each (const Analysis, analysis, group) {
        const Comparison *comparison = suite_comparison(analysis, cell);
        double loss = comparison ? comparison->judgement.ratio : NAN;
        if (!assessment_works(analysis->assessment, cell))
            loss = INFINITY;
        if (sign * loss > furthest) {
            furthest = sign * loss;
            end = analysis;
        }
    }
    return end ? say(document, "%s in %s", say_entry(document, end, cell, used),
                     say_name(document, end))
               : "";
}

// Two columns, of which the second says so when the mean is not of all `count` workloads.
static void add_mean(Block *table, Mean mean, guint count)
{
    Document *document = table->document;
    if (mean.count == 0 || count == 1) {
        block_add(table, "", "");
        return;
    }
    const char *bounds =
        mean.change.low == mean.change.high ? "exact" : say_bounds(document, &mean.change);
    block_add(table, say_ratio(document, mean.change.ratio),
              mean.count < count ? say(document, "%s, %u of %u", bounds, mean.count, count)
                                 : bounds);
}

// Cells that fail come last, and before them those without a mean.
static int compare_rows(gconstpointer a, gconstpointer b)
{
    const Row *first = a, *second = b;
    const double x = fmin(first->mean.change.ratio, INFINITY),
                 y = fmin(second->mean.change.ratio, INFINITY);
    return first->fails != second->fails ? first->fails - second->fails : ORDER(x, y);
}

static GArray *rank_rows(const Page *page, const GPtrArray *group)
{
    const Results *results = page->analysis->results;
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
    for (guint cell = 0; cell < results->grid->cells->len; cell++) {
        Row row = {say_difference(page, cell), cell, suite_mean(group, cell), FALSE};
        if ((int)cell == results->run.baseline)
            row.mean.change.ratio = 1;
        pointers_for_each (const Analysis, analysis, group)
            row.fails |= !assessment_works(analysis->assessment, cell);
        g_array_append_val(rows, row);
    }
    g_array_sort(rows, compare_rows);
    return g_array_set_size(rows, MIN(rows->len, MOST_CELLS));
}

// A column for each workload or, where those would not fit, for the worst and the best.
static void add_table(const Page *page, const GPtrArray *group, gboolean *used)
{
    Document *document = page->document;
    g_autoptr(GArray) rows = rank_rows(page, group);
    gsize width = 0;
    array_for_each (const Row, row, rows)
        width = MAX(width, strlen(row->label) + MEAN_WIDTH);
    pointers_for_each (const Analysis, analysis, group)
        width += GAP + CLAMP(strlen(analysis_name(analysis)), ENTRY_WIDTH, LONGEST_NAME);
    const gboolean shows_each = width <= TABLE_WIDTH || group->len <= 2;
    g_autofree char *each = g_strnfill(group->len, 'r');
    Block *table = document_table(document, say(document, "lrr%s", shows_each ? each : "ll"));
    block_add(table, "cell", "mean", "its interval");
    for (guint i = 0; shows_each && i < group->len; i++)
        block_add(table, say_name(document, group->pdata[i]));
    if (!shows_each)
        block_add(table, "worst", "best");
    array_for_each (const Row, row, rows) {
        block_add(table, row->label);
        add_mean(table, row->mean, group->len);
        for (guint i = 0; shows_each && i < group->len; i++)
            block_add(table, say_entry(document, group->pdata[i], row->cell, used));
        if (!shows_each)
            block_add(table, say_end(document, group, row->cell, 1, used),
                      say_end(document, group, row->cell, -1, used));
    }
}

void suite_add(Document *document, const GPtrArray *analyses)
{
    g_autoptr(GPtrArray) groups = suite_groups(analyses);
    const Page page = {document, analyses->pdata[0], 0, TRUE};
    const Results *results = page.analysis->results;
    const guint cells = results->grid->cells->len;
    if (groups->len == 0 || cells < 2)
        return;
    Block *opening =
        document_say(document, "Change%s against the baseline %s, best first; less is better.",
                     metric_is_printed(page.analysis->metric) ? " in cost" : say_metric(&page),
                     say_cell(&page, (guint)results->run.baseline));
    if (results->grid->axes->len > 1)
        block_add(opening, "A row names the levels that differ from it.");
    block_add(
        opening,
        groups->len > 1
            ? "The CPUs differ, so there is no mean over all workloads."
            : "The mean is geometric, and takes only the workloads that have a usable ratio.");
    gboolean used[FLAG_COUNT] = {FALSE};
    pointers_for_each (const GPtrArray, group, groups) {
        if (groups->len > 1)
            document_say(document, "On %s:", analyses_results(group)->run.cpu);
        add_table(&page, group, used);
    }
    Block *notes = document_paragraph(document, NULL);
    for (Flag flag = 0; flag < FLAG_COUNT; flag++)
        if (used[flag])
            block_say(notes, "%s marks %s.", flags[flag].symbol, flags[flag].meaning);
    if (cells > MOST_CELLS)
        block_say(notes, "For the other %u cells, see report.json.", cells - MOST_CELLS);
}
