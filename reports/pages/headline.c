#include "reports/pages/headline.h"

#include "matrix/each.h"
#include "reports/analysis/gaps.h"
#include "reports/pages/pages.h"

#include <math.h>

const char *say_regression(const Page *page, const Finding *finding)
{
    return say(page->document, "%s %s.",
               finding_spans_families(page->analysis, finding)
                   ? tone(page->document, TONE_PLAIN, "Rival compilers:")
                   : tone(page->document, TONE_BAD, "Regression:"),
               say_step_when(page, finding));
}

const char *say_luck(const Page *page, const Finding *finding)
{
    return say(page->document,
               "%s as built, %s, but only because of where the code happens to lie.",
               tone(page->document, TONE_PLAIN, "Alignment luck, not a regression:"),
               say_step_when(page, finding));
}

const char *say_baseline_loss(const Page *page)
{
    const Analysis *analysis = page->analysis;
    if (!analysis->baseline_loss)
        return NULL;
    const char *label =
        say(page->document,
            "%s than %s:", say_capitalised(page->document, analysis->metric->words.worse),
            say_baseline(page));
    return say(page->document, "%s %s.", tone(page->document, TONE_BAD, label),
               say_pair(page, analysis->baseline_loss->pair, &analysis->baseline_loss->judgement));
}

static const char *say_doubt(const Page *page, const Gaps *gaps)
{
    Document *document = page->document;
    if (gaps->open == 0)
        return NULL;
    const char *count =
        say(document, "%u of %s %s not settled", gaps->open,
            say_number_of(document, page->analysis->assessment->comparisons->len, "comparison"),
            gaps->open == 1 ? "is" : "are");
    if (!gaps->riskiest)
        return say(document, "%s, but %s be a loss of more than %g%%.", count,
                   gaps->open == 1 ? "it cannot" : "none of them can",
                   page->analysis->results->run.threshold_percent);
    if (isnan(gaps->riskiest->judgement.ratio))
        return say(document, "%s for want of rounds, so a loss is not ruled out.", count);
    return say(document, "%s, so a loss is not ruled out: %s is at %s%s against %s%s.", count,
               say_cell(page, gaps->riskiest->pair.cell),
               say_estimate(document, &gaps->riskiest->judgement), say_metric(page),
               say_cell(page, gaps->riskiest->pair.base),
               verdict_is_change(gaps->riskiest->judgement.verdict)
                   ? ", which may be alignment luck"
                   : "");
}

static const char *say_missing(const Page *page, const Gaps *gaps)
{
    Document *document = page->document;
    const Analysis *analysis = page->analysis;
    const char *text = analysis->results->run.finished ? NULL : "The run is unfinished.";
    const guint absent = gaps->failed + gaps->unmeasured;
    if (absent)
        text = say_both(document, text,
                        say(document, "%u of %s %s not measured.", absent,
                            say_number_of(document, analysis->workload->cell_count, "cell"),
                            absent == 1 ? "was" : "were"));
    if (gaps->isolated && analysis->steps->len == 0)
        return say_both(document, text,
                        "No two cells that ran are neighbours, so no level was tested by itself.");
    if (gaps->isolated)
        return say_both(document, text,
                        say(document, "%s had no neighbour that ran, and met only %s.",
                            say_number_of(document, gaps->isolated, "cell"), say_baseline(page)));
    return text;
}

const char *say_gaps(const Page *page)
{
    const Gaps gaps = gaps_find(page->analysis);
    return say_both(page->document, gaps.riskiest ? say_doubt(page, &gaps) : NULL,
                    say_missing(page, &gaps));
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

static const char *say_labelled(const Page *page, const Gaps *gaps, const char *label,
                                const char *text)
{
    Document *document = page->document;
    const char *scope = gaps->failed       ? " among the cells that work"
                        : gaps->unmeasured ? " among the cells that ran"
                                           : "";
    return say(document, "%s %s",
               tone(document, gaps_may_hide_loss(page->analysis, gaps) ? TONE_PLAIN : TONE_GOOD,
                    say(document, "%s%s:", label, scope)),
               say_both(document, text, say_missing(page, gaps)));
}

static const char *say_gain(const Page *page, const Gaps *gaps, const Comparison *change)
{
    Document *document = page->document;
    const Analysis *analysis = page->analysis;
    const gboolean lucky = change->layout.state == LAYOUT_EXPLAINS;
    const char *text =
        lucky ? say(document, "as built, %s, but only because of where the code happens to lie.",
                    say_pair(page, change->pair, &change->judgement))
              : say(document, "%s.",
                    analysis->gains->len ? say_step_when(page, analysis->gains->pdata[0])
                                         : say_pair(page, change->pair, &change->judgement));
    const char *rest = gaps->riskiest                       ? say_doubt(page, gaps)
                       : gaps_may_hide_loss(analysis, gaps) ? NULL
                                                            : "There is no regression.";
    const char *label = lucky ? "Alignment luck" : "Improvement";
    return say_labelled(page, gaps,
                        gaps->riskiest ? say(document, "%s, but not all is settled", label) : label,
                        say_both(document, text, rest));
}

const char *say_no_loss(const Page *page)
{
    Document *document = page->document;
    const Analysis *analysis = page->analysis;
    const Assessment *assessment = analysis->assessment;
    const Gaps gaps = gaps_find(analysis);
    if (assessment->comparisons->len == 0)
        return say(document, "%s %s.", tone(document, TONE_PLAIN, "Nothing to compare:"),
                   assessment->baseline == NO_INDEX ? "no cell has run" : "only one cell ran");
    if (assessment->races == 0)
        return say_labelled(page, &gaps, "No difference",
                            "the cells have identical code and data.");
    if (assessment->fixed_time != NO_INDEX)
        return say_labelled(page, &gaps, "No verdict",
                            say(document,
                                "%s runs for a fixed time, so a slower build would take no longer. "
                                "If it prints its speed, read that with `metrics`.",
                                say_cell(page, (guint)assessment->fixed_time)));
    const Comparison *change = headline_change(analysis);
    if (change)
        return say_gain(page, &gaps, change);
    if (gaps.open)
        return say_labelled(page, &gaps, gaps.riskiest ? "No verdict" : "No loss",
                            say_doubt(page, &gaps));
    const gboolean any_neighbours = analysis->steps->len > 0;
    return say_labelled(page, &gaps,
                        any_neighbours ? "No difference"
                                       : say(document, "No difference from %s", say_baseline(page)),
                        say(document, "every cell is within %g%% of %s%s%s.",
                            analysis->results->run.threshold_percent, say_baseline(page),
                            any_neighbours ? " and of its neighbours" : "", say_metric(page)));
}

// A line in a list has no room for the figures of the layout check.
static const char *say_with_luck(const Page *page, const char *line, const Comparison *comparison)
{
    return comparison && comparison_may_be_luck(page->analysis, comparison)
               ? say_both(page->document, line, "Alignment luck is not ruled out.")
               : line;
}

static double say_measured(const Page *page, const char **line)
{
    Document *document = page->document;
    const Analysis *analysis = page->analysis;
    const Comparison *loss = analysis->baseline_loss;
    const char *against_baseline = say_with_luck(page, say_baseline_loss(page), loss);
    if (analysis->regressions->len) {
        const Finding *real = choice_real_regression(analysis);
        const Finding *finding = real ? real : analysis->regressions->pdata[0];
        *line = say_with_luck(page, say_regression(page, finding), finding->strongest);
        *line = say_both(document, *line, against_baseline);
        return real ? 5 + comparison_strength(real->strongest) : 2.5;
    }
    const Gaps gaps = gaps_find(analysis);
    if (loss) {
        *line = against_baseline;
        return 5 - 1 / loss->judgement.low;
    }
    *line =
        analysis->lucky_losses->len
            ? say_both(document, say_luck(page, analysis->lucky_losses->pdata[0]), say_gaps(page))
            : say_with_luck(page, say_no_loss(page), headline_change(analysis));
    return gaps_may_hide_loss(analysis, &gaps) ? 2 : analysis->lucky_losses->len ? 1 : 0;
}

double headline_of(const Page *page, const char **line)
{
    const double gravity = say_measured(page, line);
    const char *of_runs = failures_headline(page, TRUE),
               *of_builds = failures_headline(page, FALSE);
    if (!of_runs && !of_builds)
        return gravity;
    const gboolean any_loss = page->analysis->regressions->len || page->analysis->baseline_loss;
    *line = of_runs ? say_both(page->document, of_runs, any_loss ? *line : NULL)
                    : say_both(page->document, any_loss ? *line : NULL, of_builds);
    return of_runs ? INFINITY : fmax(gravity, 3);
}
