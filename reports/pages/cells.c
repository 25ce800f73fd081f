// The table of cells.
#include "matrix/each.h"
#include "reports/analysis/failures.h"
#include "reports/drawings/drawings.h"
#include "reports/pages/pages.h"

#include <math.h>
#include <string.h>

enum { MOST_ROWS_IN_BRIEF = 80, LONGEST_NEIGHBOUR = 32 };

static const char *say_against_baseline(const Page *page, const Comparison *comparison)
{
    if (!comparison || comparison->method == METHOD_IDENTICAL)
        return "";
    return analysis_ratio_fits(page->analysis, comparison)
               ? say_estimate(page->document, &comparison->judgement)
               : say(page->document, "(%s)", say_bounds(page->document, &comparison->judgement));
}

static const char *say_state(const Page *page, guint cell, const Comparison *comparison)
{
    const Status status = analysis_outcome(page->analysis, cell)->status;
    if (status != STATUS_OK)
        return say_status(page->document, status);
    return comparison ? say_verdict(page, comparison) : "baseline";
}

// A second row for a loss that the ratio to the baseline does not show, so that each finding has
// its figure in the table.
static void add_neighbour_row(const Page *page, Block *table, guint cell, double weight)
{
    const Comparison *loss = analysis_regression_of(page->analysis, cell);
    if (!loss || (int)loss->pair.base == page->analysis->assessment->baseline)
        return;
    const char *base = say_cell(page, loss->pair.base);
    if (strlen(base) > LONGEST_NEIGHBOUR)
        base = say(page->document, "the same with %s", say_base_level(page, loss->pair));
    block_say(table, "... against %s", base);
    block_add(table, "", say_estimate(page->document, &loss->judgement), say_verdict(page, loss),
              "", "", "");
    block_weigh(table, weight);
}

// One build's time can be out by half, so it gets one digit; or two where one would turn 14 and
// 16 into 10 and 20.
static const char *say_one_sample(Document *document, double seconds)
{
    if (!(seconds > 0))
        return say_seconds(document, seconds);
    const double unit = pow(10, floor(log10(seconds / 3)));
    return say(document, "~%g s", round(seconds / unit) * unit);
}

static void add_cell_row(const Page *page, Block *table, guint cell)
{
    Document *document = page->document;
    const Analysis *analysis = page->analysis;
    const Outcome *outcome = analysis_outcome(analysis, cell);
    const Comparison *comparison = analysis_against_baseline(analysis, cell);
    block_add(table, say_cell(page, cell), say_metric_value(page, analysis_metric(analysis, cell)),
              say_against_baseline(page, comparison), say_state(page, cell, comparison),
              analysis->metric->runs_compiler
                  ? say_seconds(document, analysis_cpu_seconds(analysis, cell))
                  : say_one_sample(document, outcome->compile_seconds),
              say_bytes(document, outcome->text_bytes),
              say_bytes(document, analysis_rss_bytes(analysis, cell)));
}

// A table that is cut keeps the rows that the headlines are about, and then the largest changes.
static double weight_of(const Page *page, guint cell, const Recommendation *recommendation)
{
    const Comparison *lead = analysis_lead(page->analysis);
    if ((int)cell == page->analysis->assessment->baseline ||
        (lead && (cell == lead->pair.base || cell == lead->pair.cell)) ||
        (recommendation && !recommendation->problem && cell == recommendation->cell))
        return INFINITY;
    if (status_is_failure(analysis_outcome(page->analysis, cell)->status))
        return G_MAXDOUBLE;
    return fmax(fabs(log(page->analysis->assessment->relative[cell])), 0);
}

static void add_notes(const Page *page)
{
    const Analysis *analysis = page->analysis;
    Block *notes = document_paragraph(page->document, NULL);
    gboolean bare = FALSE;
    array_for_each (const Comparison, comparison, analysis->assessment->comparisons)
        bare |= (int)comparison->pair.base == analysis->assessment->baseline &&
                !analysis_ratio_fits(analysis, comparison);
    if (analysis->metric->higher_is_better && analysis->assessment->races)
        block_add(
            notes,
            "Higher figures are better. A change is one of cost, so +25% is a figure 20% lower.");
    if (bare)
        block_add(notes,
                  "Where an interval stands alone, the cell's figure is better known from its "
                  "neighbours than from the baseline.");
    owned_for_each (const Failure, failure, failures_find(analysis))
        if (failure->status == STATUS_SKIPPED)
            block_say(notes, "Skipped %s: %s.", say_cells(page, failure->cells), failure->detail);
}

Block *cells_add(const Page *page, const Recommendation *recommendation)
{
    Document *document = page->document;
    const guint count = page->analysis->workload->cell_count;
    const Metric *metric = page->analysis->metric;
    if (!page->brief)
        document_heading(document, page->heading_level, "Cells");
    draw_matrix(page);
    Block *table = document_table(document, "lrrlrrr");
    block_add(table, "cell", metric->runs_alone ? "iteration" : say_metric_name(page));
    block_add(table, "against baseline", "", metric->runs_compiler ? "CPU" : "compile", "code",
              "memory");
    for (guint cell = 0; cell < count; cell++) {
        const double weight = weight_of(page, cell, recommendation);
        add_cell_row(page, table, cell);
        block_weigh(table, weight);
        add_neighbour_row(page, table, cell, weight);
    }
    if (page->brief)
        block_keep(table, MOST_ROWS_IN_BRIEF);
    add_notes(page);
    return block_needed(table, NEED_MUCH);
}
