// The table of cells, and the fastest of them.
#include "matrix/each.h"
#include "reports/analysis/failures.h"
#include "reports/drawings/drawings.h"
#include "reports/pages/pages.h"

#include <math.h>

enum { MOST_CELLS_IN_BRIEF = 64 };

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
    if (!comparison)
        return "baseline";
    return say(page->document, "%s%s", say_verdict(page, comparison),
               analysis_hides_regression(page->analysis, comparison) ? ", but " BAD("regressed")
                                                                     : "");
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

static void add_fastest(const Page *page, Block *notes)
{
    const Analysis *analysis = page->analysis;
    gboolean any_change = FALSE;
    array_for_each (const Comparison, comparison, analysis->assessment->comparisons)
        any_change |= verdict_is_change(comparison->judgement.verdict);
    // The recommendation has said it, and on better evidence.
    if (!any_change ||
        (choice_is_offered(analysis->results) && analysis->results->workloads->len == 1))
        return;
    const guint fastest = (guint)analysis->assessment->fastest;
    const Comparison *gain = analysis_against_baseline(analysis, fastest);
    g_autoptr(GArray) ties = analysis_ties(analysis, FALSE);
    g_autoptr(GArray) unsettled = analysis_ties(analysis, TRUE);
    const char *name =
        gain ? say_cell(page, fastest)
             : say(page->document, "%s, %s", say_cell(page, fastest), say_baseline(page));
    block_say(notes, "%s%s%s: %s.", analysis->metric->words.best, say_metric(page),
              unsettled->len ? " so far" : "", name);
    if (gain && comparison_may_be_luck(analysis, gain))
        block_add(notes, "Alignment luck is not ruled out.");
    if (ties->len)
        block_say(notes, "Not shown to be behind it: %s.", say_cells(page, ties));
}

// What the first `shown` rows need explained.
static void add_legend(const Page *page, Block *notes, guint shown)
{
    const Analysis *analysis = page->analysis;
    gboolean regressed = FALSE, bare = FALSE;
    for (guint cell = 0; cell < shown; cell++) {
        const Comparison *comparison = analysis_against_baseline(analysis, cell);
        regressed |= comparison && analysis_hides_regression(analysis, comparison);
        bare |= comparison && !analysis_ratio_fits(analysis, comparison);
    }
    if (regressed)
        block_say(
            notes,
            "A cell that regressed is %s than a neighbour, which differs from it in one level.",
            analysis->metric->words.worse);
    if (analysis->metric->higher_is_better && analysis->assessment->races)
        block_add(
            notes,
            "Higher figures are better. A change is one of cost, so +25% is a figure 20% lower.");
    if (bare)
        block_add(notes,
                  "Where an interval stands alone, the cell's figure is better known from its "
                  "neighbours than from the baseline.");
}

void cells_add(const Page *page)
{
    Document *document = page->document;
    const guint count = page->analysis->workload->cell_count;
    if (!page->brief)
        document_heading(document, page->heading_level, "Cells");
    draw_matrix(page);
    Block *table = document_table(document, "lrrlrrr");
    const Metric *metric = page->analysis->metric;
    block_add(table, "cell", metric->runs_alone ? "iteration" : say_metric_name(page));
    block_add(table, "against baseline", "", metric->runs_compiler ? "CPU" : "compile", "code",
              "memory");
    const guint shown = page->brief ? MIN(count, MOST_CELLS_IN_BRIEF) : count;
    for (guint cell = 0; cell < shown; cell++)
        add_cell_row(page, table, cell);

    Block *notes = document_paragraph(document, NULL);
    if (page->brief && count > MOST_CELLS_IN_BRIEF)
        block_say(notes, "The report has the other %u cells.", count - MOST_CELLS_IN_BRIEF);
    add_fastest(page, notes);
    add_legend(page, notes, shown);
    owned_for_each (const Failure, failure, failures_find(page->analysis))
        if (failure->status == STATUS_SKIPPED)
            block_say(notes, "Skipped %s: %s.", say_cells(page, failure->cells), failure->detail);
}
