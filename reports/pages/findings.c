// What the report opens with: one paragraph for each finding.
#include "matrix/each.h"
#include "reports/pages/headline.h"
#include "reports/pages/pages.h"

enum { MOST_FINDINGS = 6, MOST_OVERLAPS = 3, MOST_WITH_FUNCTIONS = 3 };

static const char *say_variation(const Page *page, const Finding *finding)
{
    if (!finding_varies(finding))
        return NULL;
    return say(page->document, "The largest is for %s; the smallest is %s, for %s.",
               say_cell(page, finding->strongest->pair.cell),
               say_ratio(page->document, finding->smallest->judgement.ratio),
               say_cell(page, finding->smallest->pair.cell));
}

static const char *say_overlaps(const Page *page, const Finding *finding)
{
    if (finding->overlaps->len == 0)
        return NULL;
    Block *steps = document_draft(page->document);
    pointers_for_each (const Finding, other, finding->overlaps)
        block_add(steps, other_index < MOST_OVERLAPS ? say_step_when(page, other) : "");
    return say(page->document, "Counted with it, as the same loss reached another way: %s.",
               block_join(steps, "and", MOST_OVERLAPS));
}

static void add_changes(const Page *page, const Comparison *comparison)
{
    passes_of_comparison_add(page, comparison);
    function_changes_add(page, comparison);
}

static void recommend_once(const Page *page, const Recommendation **recommendation)
{
    if (*recommendation)
        recommendation_add(page, g_steal_pointer(recommendation));
}

// Those that only set GCC against Clang come last.
static void add_regressions(const Page *page, const Recommendation **recommendation)
{
    guint told = 0, untold = 0;
    array_for_each (const Comparison, comparison, page->analysis->assessment->comparisons)
        untold += comparison_is_regression(comparison) ? 1 : 0;
    for (int spans = FALSE; spans <= TRUE; spans++)
        pointers_for_each (const Finding, finding, page->analysis->regressions) {
            if (told == MOST_FINDINGS || finding_spans_families(page->analysis, finding) != spans)
                continue;
            block_add(document_paragraph(page->document, say_regression(page, finding)),
                      say_variation(page, finding), say_controls(page, finding->strongest),
                      say_layout(page, finding->strongest), say_overlaps(page, finding));
            if (told++ < MOST_WITH_FUNCTIONS)
                add_changes(page, finding->strongest);
            why_add(page, finding->strongest);
            recommend_once(page, recommendation);
            untold -= finding->members;
        }
    if (untold)
        document_say(page->document,
                     "These findings leave out %s that lost; report.json has them all.",
                     say_number_of(page->document, untold, "more comparison"));
}

static void add_baseline_loss(const Page *page)
{
    const Analysis *analysis = page->analysis;
    if (!analysis->baseline_loss)
        return;
    Block *paragraph = document_paragraph(page->document, say_baseline_loss(page));
    block_add(paragraph, say_layout(page, analysis->baseline_loss));
    if (analysis->regressions->len)
        return;
    block_add(paragraph, say_unknowns(page));
    block_say(paragraph, "Only a loss from one level of an axis to a later one is called a "
                         "regression; `--fail-on slower` fails on this one too.");
    add_changes(page, analysis->baseline_loss);
}

static void add_lucky_losses(const Page *page)
{
    const Analysis *analysis = page->analysis;
    for (guint i = 0; i < MIN(analysis->lucky_losses->len, MOST_WITH_FUNCTIONS); i++) {
        const Finding *finding = analysis->lucky_losses->pdata[i];
        Block *paragraph = document_paragraph(page->document, say_luck(page, finding));
        block_add(paragraph, say_layout(page, finding->strongest));
        if (finding->strongest == analysis_lead(analysis))
            block_add(paragraph, say_unknowns(page));
    }
}

static void add_no_loss(const Page *page)
{
    const Analysis *analysis = page->analysis;
    const GArray *comparisons = analysis->assessment->comparisons;
    Block *paragraph = document_paragraph(page->document, say_no_loss(page));
    const Comparison *change = headline_change(analysis);
    const Finding *gain = change && analysis->gains->len ? analysis->gains->pdata[0] : NULL;
    block_add(paragraph, gain ? say_variation(page, gain) : NULL);
    array_for_each (const Comparison, comparison, comparisons) {
        // Its interval as built does not show why it is no loss.
        const gboolean is_cleared =
            comparison->layout.could_settle && comparison->layout.state == LAYOUT_UNDECIDED;
        const gboolean matters =
            comparison == change || comparison == analysis->unknowns.riskiest || is_cleared;
        const char *layout = matters ? say_layout(page, comparison) : NULL;
        if (layout && comparisons->len > 1)
            block_say(paragraph, "As for %s against %s: %s", say_cell(page, comparison->pair.cell),
                      say_cell(page, comparison->pair.base), layout);
        else
            block_add(paragraph, layout);
    }
    if (gain)
        add_changes(page, change);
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
    if (!any_loss && (!analysis->unknowns.failed || analysis->assessment->comparisons->len))
        add_no_loss(page);
    recommend_once(page, &recommendation);
}
