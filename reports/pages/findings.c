// What the report opens with: one paragraph for each finding.
#include "matrix/each.h"
#include "reports/analysis/gaps.h"
#include "reports/pages/headline.h"
#include "reports/pages/pages.h"

enum { MOST_FINDINGS = 6, MOST_WITH_FUNCTIONS = 3 };

static const char *say_variation(const Page *page, const Finding *finding)
{
    if (!finding_varies(finding))
        return NULL;
    return say(page->document, "The largest is for %s; the smallest is %s, for %s.",
               say_cell(page, finding->strongest->pair.cell),
               say_ratio(page->document, finding->smallest->judgement.ratio),
               say_cell(page, finding->smallest->pair.cell));
}

// The same finding seen along its own axis, or else along the others that it needs.
static const char *say_echoes(const Page *page, const Finding *finding, gboolean on_own_axis)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    pointers_for_each (const Comparison, echo, finding->echoes) {
        const guint axis = (guint)echo->pair.axis;
        if ((axis == finding->step->axis) != on_own_axis)
            continue;
        g_ptr_array_add(
            parts,
            (gpointer)(on_own_axis
                           ? say_step(page, echo, FALSE)
                           : say(page->document, "%s than with %s",
                                 say_change(page, &echo->judgement),
                                 say_level(page, axis,
                                           grid_cell(page->analysis->results->grid, echo->pair.base)
                                               ->levels[axis]))));
    }
    if (parts->len == 0)
        return NULL;
    return say(page->document, "%s %s.", on_own_axis ? "Likewise," : "That combination is also",
               say_list(page->document, parts, "and", MOST_WITH_FUNCTIONS));
}

static const char *say_overlaps(const Page *page, const Finding *finding)
{
    if (finding->overlaps->len == 0)
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    gboolean one_cell = TRUE;
    for (guint i = 0; i < MIN(finding->overlaps->len, MOST_FINDINGS); i++) {
        const Finding *other = finding->overlaps->pdata[i];
        one_cell &= other->strongest->pair.cell == finding->strongest->pair.cell;
        g_string_append_printf(text, "%s%s", i ? "; " : "", say_step_when(page, other));
    }
    if (finding->overlaps->len > MOST_FINDINGS)
        g_string_append_printf(text, "; and %u more", finding->overlaps->len - MOST_FINDINGS);
    return say(page->document, "Counted with it, as %s: %s.",
               one_cell ? "it ends in the same cell"
                        : "the cells end up just as slow and the losses do not add up",
               text->str);
}

static guint count_regressions(const Assessment *assessment)
{
    guint count = 0;
    for (guint i = 0; i < assessment->comparisons->len; i++)
        count += comparison_is_regression(assessment_comparison(assessment, i)) ? 1 : 0;
    return count;
}

static void recommend_once(const Page *page, const Recommendation **recommendation)
{
    if (*recommendation)
        recommendation_add(page, g_steal_pointer(recommendation));
}

static void add_regressions(const Page *page, const Recommendation **recommendation)
{
    g_autoptr(GPtrArray) regressions = g_ptr_array_new();
    for (int between = FALSE; between <= TRUE; between++)
        for (guint i = 0; i < page->analysis->regressions->len; i++)
            if (finding_spans_families(page->analysis, page->analysis->regressions->pdata[i]) ==
                between)
                g_ptr_array_add(regressions, page->analysis->regressions->pdata[i]);
    for (guint i = 0; i < MIN(regressions->len, MOST_FINDINGS); i++) {
        const Finding *finding = regressions->pdata[i];
        Block *paragraph = document_paragraph(page->document, say_regression(page, finding));
        block_add(paragraph, say_variation(page, finding), NULL);
        block_add(paragraph, say_controls(page, finding->strongest), NULL);
        block_add(paragraph, say_echoes(page, finding, TRUE), NULL);
        block_add(paragraph, say_echoes(page, finding, FALSE), NULL);
        block_add(paragraph, say_layout(page, finding->strongest), NULL);
        block_add(paragraph, say_overlaps(page, finding), NULL);
        // In the whole report, the evidence pushes it off the first screen.
        if (!page->brief && *recommendation && !(*recommendation)->problem)
            block_say(paragraph, "The recommended cell, further down, is %s.",
                      say_cell(page, (*recommendation)->cell));
        if (i < MOST_WITH_FUNCTIONS) {
            passes_of_comparison_add(page, finding->strongest);
            function_changes_add(page, finding->strongest);
        }
        why_add(page, finding->strongest);
        recommend_once(page, recommendation);
    }
    guint untold = count_regressions(page->analysis->assessment);
    for (guint i = 0; i < MIN(regressions->len, MOST_FINDINGS); i++)
        untold -= ((const Finding *)regressions->pdata[i])->members;
    if (untold)
        document_say(page->document, "These findings leave out %s; report.json has them all.",
                     say_number_of(page->document, untold, "more regression"));
}

static void add_baseline_loss(const Page *page)
{
    Document *document = page->document;
    const Analysis *analysis = page->analysis;
    if (!analysis->baseline_loss)
        return;
    Block *paragraph = document_paragraph(document, say_baseline_loss(page));
    block_add(paragraph, say_layout(page, analysis->baseline_loss), NULL);
    if (analysis->regressions->len)
        return;
    block_add(paragraph, say_gaps(page), NULL);
    block_say(paragraph, "Only a loss from one level of an axis to a later one is called a "
                         "regression; `--fail-on slower` fails on this one too.");
    passes_of_comparison_add(page, analysis->baseline_loss);
    function_changes_add(page, analysis->baseline_loss);
}

static void add_lucky_losses(const Page *page)
{
    const Analysis *analysis = page->analysis;
    for (guint i = 0; i < MIN(analysis->lucky_losses->len, MOST_WITH_FUNCTIONS); i++) {
        const Finding *finding = analysis->lucky_losses->pdata[i];
        Block *paragraph = document_paragraph(page->document, say_luck(page, finding));
        block_add(paragraph, say_layout(page, finding->strongest), NULL);
        if (finding->strongest == analysis_lead(analysis))
            block_add(paragraph, say_gaps(page), NULL);
    }
}

// Where a paragraph tells of two comparisons, "it" must be given a name.
static const char *say_layout_of(const Page *page, const Comparison *comparison, gboolean named)
{
    const char *text = comparison ? say_layout(page, comparison) : NULL;
    if (!text || !named)
        return text;
    return say(page->document, "As for %s against %s: %s", say_cell(page, comparison->pair.cell),
               say_cell(page, comparison->pair.base), text);
}

static void add_no_loss(const Page *page)
{
    const Analysis *analysis = page->analysis;
    Block *paragraph = document_paragraph(page->document, say_no_loss(page));
    const Comparison *change = headline_change(analysis);
    const Finding *gain = change && analysis->gains->len ? analysis->gains->pdata[0] : NULL;
    if (gain)
        block_add(paragraph, say_variation(page, gain), NULL);
    const Comparison *riskiest = gaps_find(analysis).riskiest;
    block_add(paragraph, say_layout_of(page, change, riskiest != NULL), NULL);
    block_add(paragraph, say_layout_of(page, riskiest, change != NULL), NULL);
    // Their intervals as built do not show why they are no loss.
    array_for_each (const Comparison, comparison, analysis->assessment->comparisons)
        if (comparison->layout.could_settle && comparison->layout.state == LAYOUT_UNDECIDED &&
            comparison != riskiest)
            block_add(paragraph, say_layout_of(page, comparison, TRUE), NULL);
    if (gain) {
        passes_of_comparison_add(page, change);
        function_changes_add(page, change);
    }
}

// It goes before the findings when they have no graver news, and it has some.
static gboolean comes_first(const Analysis *analysis, const Recommendation *recommendation)
{
    const Comparison *loss = analysis->baseline_loss;
    return !choice_real_regression(analysis) &&
           (!loss || comparison_spans_families(analysis, loss)) &&
           (recommendation->cell != recommendation->baseline || recommendation->riskier->len ||
            analysis->regressions->len || loss);
}

void findings_add(const Page *page, const Recommendation *recommendation)
{
    const Analysis *analysis = page->analysis;
    failures_add(page, TRUE);
    if (recommendation && comes_first(analysis, recommendation))
        recommend_once(page, &recommendation);
    add_regressions(page, &recommendation);
    add_baseline_loss(page);
    failures_add(page, FALSE);
    add_lucky_losses(page);
    const gboolean any_loss =
        analysis->regressions->len || analysis->baseline_loss || analysis->lucky_losses->len;
    const gboolean any_failed = failures_headline(page, TRUE) || failures_headline(page, FALSE);
    if (!any_loss && (!any_failed || analysis->assessment->comparisons->len))
        add_no_loss(page);
    recommend_once(page, &recommendation);
}
