#include "reports/pages/headline.h"

#include "matrix/each.h"
#include "reports/pages/pages.h"

#include <math.h>

#define ONLY_AS_BUILT "as built, %s, but only because of where the code happens to lie."

const char *say_loss_of(const Page *page, const Finding *finding)
{
    Document *document = page->document;
    const char *text = say(document, "%s.", say_step_when(page, finding));
    const guint cell = finding->strongest->pair.cell;
    const Comparison *row = analysis_against_baseline(page->analysis, cell);
    // The table is against the baseline, where the same cell can be a gain.
    if (!row || comparison_showing(row) != SHOWS_GAIN)
        return text;
    return say(document, "%s Even so, %s beats %s (%s).", text, say_cell(page, cell),
               say_baseline(page), say_ratio(document, row->judgement.ratio));
}

const char *say_regression(const Page *page, const Finding *finding)
{
    return say_both(page->document,
                    finding_spans_families(page->analysis, finding)
                        ? STRONG("Rival compilers:")
                        : say_loss_label(page->analysis, finding->strongest),
                    say_loss_of(page, finding));
}

const char *say_luck(const Page *page, const Finding *finding)
{
    return say(page->document, STRONG("Alignment luck, not a regression:") " " ONLY_AS_BUILT,
               say_step_when(page, finding));
}

const char *say_baseline_loss(const Page *page)
{
    const Comparison *loss = page->analysis->baseline_loss;
    if (!loss)
        return NULL;
    return say(page->document, BAD("%s than %s:") " %s.",
               say_capitalised(page->document, page->analysis->metric->words.worse),
               say_baseline(page), say_pair(page, loss->pair, &loss->judgement));
}

// For a workload with comparisons that are open.
static const char *say_doubt(const Page *page)
{
    Document *document = page->document;
    const guint open = page->analysis->unknowns.open;
    const Comparison *riskiest = page->analysis->unknowns.riskiest;
    const char *count =
        say(document, "%u of %s %s not settled", open,
            say_number_of(document, page->analysis->assessment->comparisons->len, "comparison"),
            open == 1 ? "is" : "are");
    if (!riskiest)
        return say(document, "%s, but none can be a loss of more than %g%%.", count,
                   page->analysis->results->run.threshold_percent);
    if (isnan(riskiest->judgement.ratio))
        return say(document, "%s for want of rounds, so a loss is not ruled out.", count);
    return say(document, "%s, so a loss is not ruled out: %s is at %s%s against %s%s.", count,
               say_cell(page, riskiest->pair.cell), say_estimate(document, &riskiest->judgement),
               say_metric(page), say_cell(page, riskiest->pair.base),
               verdict_is_change(riskiest->judgement.verdict) ? ", which may be alignment luck"
                                                              : "");
}

static const char *say_missing(const Page *page)
{
    Document *document = page->document;
    const Analysis *analysis = page->analysis;
    const Unknowns *unknowns = &analysis->unknowns;
    const char *text = analysis->results->run.finished ? NULL : "The run is unfinished.";
    const guint absent = unknowns->failed + unknowns->unmeasured;
    if (absent)
        text = say_both(document, text,
                        say(document, "%u of %s %s not measured.", absent,
                            say_number_of(document, analysis->workload->cell_count, "cell"),
                            absent == 1 ? "was" : "were"));
    if (unknowns->isolated)
        return say_both(document, text,
                        say(document, "%s had no neighbour that ran, and met only %s.",
                            say_number_of(document, unknowns->isolated, "cell"),
                            say_baseline(page)));
    return text;
}

const char *say_unknowns(const Page *page)
{
    return say_both(page->document, page->analysis->unknowns.riskiest ? say_doubt(page) : NULL,
                    say_missing(page));
}

const Comparison *headline_change(const Analysis *analysis)
{
    if (analysis->assessment->fixed_time != NO_INDEX)
        return NULL;
    if (analysis->gains->len)
        return ((const Finding *)analysis->gains->pdata[0])->strongest;
    const Comparison *largest = NULL;
    array_for_each (const Comparison, comparison, analysis->assessment->comparisons)
        if ((comparison_showing(comparison) == SHOWS_GAIN ||
             comparison->layout.state == LAYOUT_EXPLAINS) &&
            (!largest || comparison_strength(comparison) > comparison_strength(largest)))
            largest = comparison;
    return largest;
}

// Good news reaches only as far as the cells that were measured.
static const char *say_labelled(const Page *page, const char *label, const char *text)
{
    Document *document = page->document;
    const Unknowns *unknowns = &page->analysis->unknowns;
    label =
        say(document, "%s%s:", label,
            unknowns->failed || unknowns->unmeasured ? " among the cells that were measured" : "");
    return say(document, "%s %s",
               tone(document, unknowns->may_hide_loss ? TONE_PLAIN : TONE_GOOD, label),
               say_both(document, text, say_missing(page)));
}

static const char *say_gain(const Page *page, const Comparison *change)
{
    Document *document = page->document;
    const Analysis *analysis = page->analysis;
    const char *gain = analysis->gains->len ? say_step_when(page, analysis->gains->pdata[0])
                                            : say_pair(page, change->pair, &change->judgement);
    const gboolean lucky = change->layout.state == LAYOUT_EXPLAINS;
    const char *label = lucky ? "Alignment luck" : "Improvement";
    const char *text = say(document, lucky ? ONLY_AS_BUILT : "%s.", gain);
    if (analysis->unknowns.riskiest)
        return say_labelled(page, say(document, "%s, but not all is settled", label),
                            say_both(document, text, say_doubt(page)));
    const char *all_clear = analysis->unknowns.may_hide_loss ? NULL : "There is no regression.";
    return say_labelled(page, label, say_both(document, text, all_clear));
}

const char *say_no_loss(const Page *page)
{
    Document *document = page->document;
    const Analysis *analysis = page->analysis;
    const Assessment *assessment = analysis->assessment;
    if (assessment->comparisons->len == 0)
        return say(document, STRONG("Nothing to compare:") " %s.",
                   assessment->baseline == NO_INDEX ? "no cell has run" : "only one cell ran");
    if (assessment->races == 0)
        return say_labelled(page, "No difference", "the cells have identical code and data.");
    if (assessment->fixed_time != NO_INDEX)
        return say_labelled(page, "No verdict",
                            say(document,
                                "%s runs for a fixed time, so a slower build would take no longer. "
                                "If it prints its speed, read that with `metrics`.",
                                say_cell(page, (guint)assessment->fixed_time)));
    const Comparison *change = headline_change(analysis);
    if (change)
        return say_gain(page, change);
    if (analysis->unknowns.open)
        return say_labelled(page, analysis->unknowns.riskiest ? "No verdict" : "No loss",
                            say_doubt(page));
    return say_labelled(page, "No difference",
                        say(document, "every cell is within %g%% of %s%s%s.",
                            analysis->results->run.threshold_percent, say_baseline(page),
                            analysis->steps->len ? " and of its neighbours" : "",
                            say_metric(page)));
}

const char *say_with_luck(const Page *page, const char *line, const Comparison *comparison)
{
    return comparison && comparison_may_be_luck(page->analysis, comparison)
               ? say_both(page->document, line, "Alignment luck is not ruled out.")
               : line;
}

// NULL when there is none.
static const char *say_loss(const Page *page)
{
    const Analysis *analysis = page->analysis;
    const char *line = say_with_luck(page, say_baseline_loss(page), analysis->baseline_loss);
    if (analysis->regressions->len == 0)
        return line;
    const Finding *real = choice_real_regression(analysis);
    const Finding *finding = real ? real : analysis->regressions->pdata[0];
    return say_both(page->document,
                    say_with_luck(page, say_regression(page, finding), finding->strongest), line);
}

const char *say_headline(const Page *page)
{
    Document *document = page->document;
    const Analysis *analysis = page->analysis;
    if (analysis->workload->record.lost)
        return say(document, BAD("Not measured:") " %s.", analysis->workload->record.lost);
    const char *of_runs = failures_headline(page, TRUE);
    const char *bad = of_runs ? say_both(document, of_runs, say_loss(page))
                              : say_both(document, say_loss(page), failures_headline(page, FALSE));
    if (bad)
        return bad;
    if (analysis->lucky_losses->len)
        return say_both(document, say_luck(page, analysis->lucky_losses->pdata[0]),
                        say_unknowns(page));
    return say_with_luck(page, say_no_loss(page), headline_change(analysis));
}
