// The table of cells, the fastest of them, and the table of comparisons.
#include "matrix/each.h"
#include "reports/analysis/failures.h"
#include "reports/drawings/drawings.h"
#include "reports/pages/pages.h"

#include <math.h>

enum { MOST_CELLS_IN_BRIEF = 64, MOST_COMPARISONS = 64 };

static const char *say_interval(const Page *page, const Comparison *comparison)
{
    return comparison->method == METHOD_IDENTICAL
               ? ""
               : say_estimate(page->document, &comparison->judgement);
}

static const char *say_against_baseline(const Page *page, const Comparison *comparison)
{
    if (analysis_ratio_fits(page->analysis, comparison))
        return say_interval(page, comparison);
    return say(page->document, "(%s)", say_bounds(page->document, &comparison->judgement));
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
    const Assessment *assessment = analysis->assessment;
    const Outcome *outcome = analysis_outcome(analysis, cell);
    const Comparison *comparison = assessment_find(assessment, (guint)assessment->baseline, cell);
    const char *verdict = status_is_failure(outcome->status)
                              ? tone(document, TONE_BAD, status_names[outcome->status])
                          : comparison                   ? say_verdict_in_context(page, comparison)
                          : outcome->status == STATUS_OK ? say_baseline_label(page)
                                                         : status_names[outcome->status];
    const double value = analysis_metric(analysis, cell);
    block_add(table, say_cell(page, cell), say_metric_value(page, value),
              comparison ? say_against_baseline(page, comparison) : "", verdict,
              analysis->metric->runs_compiler
                  ? say_seconds(document, analysis_cpu_seconds(analysis, cell))
                  : say_one_sample(document, outcome->compile_seconds),
              say_bytes(document, outcome->text_bytes),
              say_bytes(document, analysis_rss_bytes(analysis, cell)), NULL);
}

static const char *say_margin(const Page *page)
{
    Document *document = page->document;
    const Analysis *analysis = page->analysis;
    const Assessment *assessment = analysis->assessment;
    const Comparison *gain =
        assessment_find(assessment, (guint)assessment->baseline, (guint)assessment->fastest);
    if (!gain)
        return say(document, ", %s", say_baseline(page));
    if (comparison_showing(gain) != SHOWS_GAIN)
        return "";
    const Layout *layout = &gain->layout;
    return say(document, ", %s than %s%s",
               analysis_ratio_fits(analysis, gain)
                   ? say_change(page, &gain->judgement)
                   : say(document, "%s (%s)", analysis->metric->words.better,
                         say_bounds(document, &gain->judgement)),
               say_baseline(page),
               comparison_may_be_luck(analysis, gain) ? " (alignment luck is not ruled out)"
               : layout->state == LAYOUT_SURVIVES
                   ? say(document, " (%s over the layout shifts)",
                         say_range(document, layout->min, layout->max))
                   : "");
}

static const char *say_standing(const Page *page, Standing standing, const char *label)
{
    g_autoptr(GArray) cells = analysis_cells_standing(page->analysis, standing);
    return cells->len ? say(page->document, " %s: %s.", label, say_cells(page, cells)) : "";
}

static const char *say_fastest(const Page *page)
{
    Document *document = page->document;
    const Assessment *assessment = page->analysis->assessment;
    gboolean any_change = FALSE;
    for (guint i = 0; i < assessment->comparisons->len; i++)
        any_change |= verdict_is_change(assessment_comparison(assessment, i)->judgement.verdict);
    // The recommendation has said it, and on better evidence.
    const Results *results = page->analysis->results;
    if (!any_change || (choice_is_offered(results) && results->workloads->len == 1))
        return NULL;
    const char *unsettled =
        say_standing(page, STANDING_UNSETTLED, "Not settled against it, so the order may change");
    return say(document, "%s%s%s: %s%s.%s%s%s", page->analysis->metric->words.best,
               say_metric(page), *unsettled ? " so far" : "",
               say_cell(page, (guint)assessment->fastest), say_margin(page),
               say_standing(page, STANDING_SAME,
                            say(document, "Within %g%% of it",
                                page->analysis->results->run.threshold_percent)),
               say_standing(page, STANDING_UNLUCKY, "Behind it only by alignment luck"), unsettled);
}

// What the first `shown` rows need explained.
static void add_legend(const Page *page, Block *notes, guint shown)
{
    const Analysis *analysis = page->analysis;
    gboolean regressed = FALSE, bare = FALSE;
    for (guint cell = 0; cell < shown; cell++) {
        const Comparison *comparison =
            assessment_find(analysis->assessment, (guint)analysis->assessment->baseline, cell);
        regressed |= comparison && analysis_hides_regression(analysis, comparison);
        bare |= comparison && !analysis_ratio_fits(analysis, comparison);
    }
    block_add(notes, regressed ? say_regressed_legend(page) : NULL, NULL);
    if (analysis->metric->higher_is_better && analysis->assessment->races)
        block_add(
            notes,
            "Higher figures are better. A change is one of cost, so +25% is a figure 20% lower.",
            NULL);
    if (bare)
        block_add(notes,
                  "Where an interval stands alone, the cell's figure is better known from its "
                  "neighbours than from the baseline.",
                  NULL);
}

void cells_add(const Page *page)
{
    Document *document = page->document;
    const guint count = page->analysis->workload->cell_count;
    if (!page->brief)
        document_heading(document, page->heading_level, "Cells");
    draw_matrix(page);
    Block *table = document_table(document, "lrrlrrr");
    block_add(table, "cell",
              page->analysis->metric->runs_alone ? "iteration" : say_metric_name(page),
              "against baseline", "", page->analysis->metric->runs_compiler ? "CPU" : "compile",
              "code", "memory", NULL);
    const guint shown = page->brief ? MIN(count, MOST_CELLS_IN_BRIEF) : count;
    for (guint cell = 0; cell < shown; cell++)
        add_cell_row(page, table, cell);

    Block *notes = document_paragraph(document, NULL);
    if (page->brief && count > MOST_CELLS_IN_BRIEF)
        block_say(notes, "The report has the other %u cells.", count - MOST_CELLS_IN_BRIEF);
    block_add(notes, say_fastest(page), NULL);
    add_legend(page, notes, shown);
    g_autoptr(GPtrArray) failures = failures_find(page->analysis);
    pointers_for_each (const Failure, failure, failures)
        if (failure->status == STATUS_SKIPPED)
            block_say(notes, "Skipped %s: %s.", say_cells(page, failure->cells), failure->detail);
}

static const char *say_shifted(const Page *page, const Layout *layout)
{
    if (layout->state == LAYOUT_NOT_NEEDED)
        return "";
    if (layout->state == LAYOUT_IMPOSSIBLE || layout->state == LAYOUT_UNCHECKED)
        return "not checked";
    return say(page->document, "%s (%s)%s", say_ratio(page->document, layout->average.ratio),
               say_range(page->document, layout->min, layout->max),
               layout->state == LAYOUT_UNDECIDED ? ", undecided" : "");
}

void comparisons_add(const Page *page)
{
    Document *document = page->document;
    const Analysis *analysis = page->analysis;
    if (analysis->steps->len == 0)
        return;
    document_heading(document, page->heading_level, "Neighbours");
    draw_intervals(page);
    if (analysis_lead(analysis))
        draw_rounds(page, analysis_lead(analysis));
    else if (analysis->assessment->comparisons->len)
        draw_rounds(page, assessment_comparison(analysis->assessment, 0));
    Block *table = document_table(document, "llrlrl");
    block_add(table, "cell", "against", "change", "", "rounds", "over layout shifts", NULL);
    // When not all fit, losses come first.
    guint rows = 0;
    for (Showing showing = SHOWS_LOSS; showing < SHOWING_COUNT; showing++)
        pointers_for_each (const Step, step, analysis->steps)
            pointers_for_each (const Comparison, comparison, step->comparisons)
                if (comparison_showing(comparison) == showing && ++rows <= MOST_COMPARISONS)
                    block_add(table, say_cell(page, comparison->pair.cell),
                              say_level(page, step->axis, step->from),
                              say_interval(page, comparison), say_verdict(page, comparison),
                              say(document, "%u", comparison->judgement.estimate.count),
                              say_shifted(page, &comparison->layout), NULL);
    if (rows > MOST_COMPARISONS)
        document_say(document, "For the other %u, see report.json.", rows - MOST_COMPARISONS);
}
