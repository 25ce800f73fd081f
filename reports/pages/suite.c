#include "reports/pages/suite.h"

#include "matrix/each.h"
#include "reports/analysis/suite.h"

#include <math.h>
#include <string.h>

enum { MOST_CELLS = 24, TABLE_WIDTH = 100, GAP = 2, LONGEST_NAME = 24 };

// What gets said under the tables, since it explains something in them.
typedef struct {
    gboolean partial, vague, open, lucky, regressed;
} Notes;

typedef struct {
    guint cell;
    Mean mean;
    gboolean fails; // or was skipped, in some workload
} Row;

// The columns after the mean: the first of these with which the table fits.
typedef enum { SHOW_EACH, SHOW_ENDS, SHOW_WORST } Detail;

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

static const char *say_entry(Document *document, const Analysis *analysis, guint cell, Notes *notes)
{
    const Comparison *comparison = suite_comparison(analysis, cell);
    const Status status = analysis_outcome(analysis, cell)->status;
    if (status != STATUS_OK)
        return status_is_failure(status) ? tone(document, TONE_BAD, status_names[status])
                                         : status_names[status];
    if ((int)cell == analysis->results->run.baseline)
        return "";
    if (!comparison)
        return analysis->assessment->baseline == analysis->results->run.baseline ? "no ratio"
                                                                                 : "no baseline";
    const Showing showing = comparison_showing(comparison);
    const gboolean lucky = comparison->layout.state == LAYOUT_EXPLAINS,
                   vague = !suite_counts_in_mean(analysis, cell),
                   open = showing == SHOWS_DOUBT && !vague,
                   regressed = analysis_hides_regression(analysis, comparison);
    *notes = (Notes){notes->partial, notes->vague || vague, notes->open || open,
                     notes->lucky || lucky, notes->regressed || regressed};
    const char *ratio = say_ratio(document, comparison->judgement.ratio);
    const char *figure = showing == SHOWS_LOSS   ? tone(document, TONE_BAD, ratio)
                         : showing == SHOWS_GAIN ? tone(document, TONE_GOOD, ratio)
                         : comparison->judgement.verdict == VERDICT_SAME ? "same"
                                                                         : ratio;
    return say(document, "%s%s%s", regressed ? tone(document, TONE_BAD, "! ") : "",
               vague   ? "?? "
               : open  ? "? "
               : lucky ? "~ "
                       : "",
               figure);
}

static const char *say_name(Document *document, const Analysis *analysis)
{
    return code(document, say_shortened(document, analysis->workload->record.name, LONGEST_NAME));
}

// A failure is the worst of all.
static const char *say_end(Document *document, const CpuGroup *group, guint cell, gboolean worst,
                           Notes *notes)
{
    const Analysis *end = NULL;
    double furthest = -INFINITY;
    pointers_for_each (const Analysis, analysis, group->analyses) {
        const Comparison *comparison = suite_comparison(analysis, cell);
        const double loss = analysis_outcome(analysis, cell)->status != STATUS_OK ? INFINITY
                            : comparison ? log(comparison->judgement.ratio)
                                         : NAN;
        if ((worst ? loss : -loss) > furthest) {
            furthest = worst ? loss : -loss;
            end = analysis;
        }
    }
    return end ? say(document, "%s in %s", say_entry(document, end, cell, notes),
                     say_name(document, end))
               : "";
}

static void add_row(const Page *page, Block *table, const CpuGroup *group, const Row *row,
                    Detail detail, Notes *notes)
{
    Document *document = page->document;
    const guint count = group->analyses->len;
    const Judgement bounds = row->mean.change;
    const gboolean partial = row->mean.count && row->mean.count < count;
    const gboolean blank = count == 1 || (int)row->cell == page->analysis->results->run.baseline;
    notes->partial |= partial;
    block_add(table, say_difference(page, row->cell),
              blank ? "" : say_ratio(document, row->mean.change.ratio),
              blank || isnan(bounds.low)
                  ? ""
                  : say(document, "%s%s",
                        bounds.low == bounds.high ? "exact" : say_bounds(document, &bounds),
                        partial ? say(document, ", %u of %u", row->mean.count, count) : ""),
              NULL);
    for (guint i = 0; detail == SHOW_EACH && i < count; i++)
        block_add(table, say_entry(document, group->analyses->pdata[i], row->cell, notes), NULL);
    if (detail != SHOW_EACH)
        block_add(table, say_end(document, group, row->cell, TRUE, notes),
                  detail == SHOW_ENDS ? say_end(document, group, row->cell, FALSE, notes) : NULL,
                  NULL);
}

// Cells that fail come last, and before them those without a mean.
static int compare_rows(gconstpointer a, gconstpointer b)
{
    const Row *first = a, *second = b;
    const double x = fmin(first->mean.change.ratio, INFINITY),
                 y = fmin(second->mean.change.ratio, INFINITY);
    return first->fails != second->fails ? first->fails - second->fails : (x > y) - (x < y);
}

static GArray *rank_rows(const CpuGroup *group)
{
    const Results *results = ((const Analysis *)group->analyses->pdata[0])->results;
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(Row));
    for (guint cell = 0; cell < results->grid->cells->len; cell++) {
        Row row = {cell, suite_mean(group, cell), FALSE};
        if ((int)cell == results->run.baseline)
            row.mean.change.ratio = 1;
        for (guint i = 0; i < group->analyses->len; i++)
            row.fails |= analysis_outcome(group->analyses->pdata[i], cell)->status != STATUS_OK;
        g_array_append_val(rows, row);
    }
    g_array_sort(rows, compare_rows);
    g_array_set_size(rows, MIN(rows->len, MOST_CELLS));
    return rows;
}

static gsize table_width(const Block *table)
{
    const gsize columns = strlen(table->style);
    gsize total = 0;
    for (gsize column = 0; column < columns; column++) {
        gsize widest = 0;
        for (gsize i = column; i < table->texts->len; i += columns)
            widest = MAX(widest, text_width(table->texts->pdata[i]));
        total += GAP + widest;
    }
    return total;
}

static void add_table(Document *document, const CpuGroup *group, Notes *all_notes)
{
    const Page page = {document, group->analyses->pdata[0], 0, TRUE};
    const guint count = group->analyses->len;
    g_autoptr(GArray) rows = rank_rows(group);
    for (Detail detail = SHOW_EACH;; detail++) {
        g_autofree char *each = g_strnfill(count, 'r');
        const char *const ends[] = {[SHOW_EACH] = each, [SHOW_ENDS] = "ll", [SHOW_WORST] = "l"};
        Block *table = document_table(document, say(document, "lrr%s", ends[detail]));
        block_add(table, "cell", count > 1 ? "mean" : "", count > 1 ? "its interval" : "", NULL);
        for (guint i = 0; detail == SHOW_EACH && i < count; i++)
            block_add(table, say_name(document, group->analyses->pdata[i]), NULL);
        if (detail != SHOW_EACH)
            block_add(table, "worst", detail == SHOW_ENDS ? "best" : NULL, NULL);
        Notes notes = *all_notes;
        array_for_each (const Row, row, rows)
            add_row(&page, table, group, row, detail, &notes);
        if (detail == SHOW_WORST || table_width(table) <= TABLE_WIDTH) {
            *all_notes = notes;
            return;
        }
        g_ptr_array_set_size(table->texts, 0); // which hides it
    }
}

static void add_notes(Document *document, const GPtrArray *analyses, Notes notes)
{
    const guint cells = ((const Analysis *)analyses->pdata[0])->workload->cell_count;
    guint lost = 0;
    pointers_for_each (const Analysis, analysis, analyses)
        lost += analysis->workload->record.lost != NULL;
    const char *const texts[] = {
        lost ? say(document, "This leaves out %u of the %u workloads, which %s not measured.", lost,
                   analyses->len, lost == 1 ? "was" : "were")
             : NULL,
        notes.regressed
            ? "! marks a cell that is worse than a neighbour, which differs from it in one level."
            : NULL,
        notes.open ? "? marks a change that is not settled." : NULL,
        notes.vague
            ? "?? marks a ratio from too few rounds: it could be anything, and is in no mean."
            : NULL,
        notes.lucky
            ? "~ marks alignment luck. The means take the average over layouts in its place."
            : NULL,
        notes.partial ? "A mean takes only the workloads that have a usable ratio, so means over "
                        "different workloads cannot be set against each other."
                      : NULL,
        cells > MOST_CELLS ? say(document, "For the other %s, see report.json.",
                                 say_number_of(document, cells - MOST_CELLS, "cell"))
                           : NULL,
    };
    Block *lines = document_paragraph(document, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        block_add(lines, texts[i], NULL);
}

void suite_add(Document *document, const GPtrArray *analyses)
{
    g_autoptr(GPtrArray) groups = suite_groups(analyses);
    const Page page = {document, analyses->pdata[0], 0, TRUE};
    const Grid *grid = page.analysis->results->grid;
    if (groups->len == 0 || grid->cells->len < 2)
        return;
    document_say(document, "Change%s against the baseline %s, best first; less is better.%s%s",
                 metric_is_printed(page.analysis->metric) ? " in cost" : say_metric(&page),
                 say_cell(&page, (guint)page.analysis->results->run.baseline),
                 grid->axes->len > 1 ? " A row names the levels that differ from it." : "",
                 groups->len > 1 ? " The CPUs differ, so there is no mean over all workloads."
                                 : " The mean is geometric.");
    Notes notes = {0};
    pointers_for_each (const CpuGroup, group, groups) {
        if (groups->len > 1)
            document_say(document, "On %s:", group->cpu);
        add_table(document, group, &notes);
    }
    add_notes(document, analyses, notes);
}
