// How the verdicts were reached, and why not by lockstep when they were not.
#include "matrix/each.h"
#include "matrix/stats/soundness.h"
#include "matrix/text/google_benchmark.h"
#include "reports/pages/nodes.h"
#include "reports/pages/pages.h"
#include "reports/pages/server.h"

// Why lockstep was not used, as a clause; NULL when it was.
static const char *say_solo_reason(const Page *page)
{
    const Assessment *assessment = page->analysis->assessment;
    g_autofree char *reason = soundness_describe(assessment, say_cell(page, assessment->solo.cell),
                                                 say_cell(page, assessment->solo.base));
    return reason ? say(page->document, "%s", reason) : NULL;
}

static const char *say_rounds(const Page *page, gboolean of_cross_check)
{
    const Assessment *assessment = page->analysis->assessment;
    guint least = G_MAXUINT, most = 0;
    array_for_each (const Comparison, comparison, assessment->comparisons) {
        const guint rounds =
            of_cross_check ? comparison->solo_rounds : comparison->judgement.estimate.count;
        if (comparison->method != METHOD_IDENTICAL) {
            least = MIN(least, rounds);
            most = MAX(most, rounds);
        }
    }
    const char *rounds =
        say_number_of(page->document, most, of_cross_check ? "solo round" : "round");
    return least < most ? say(page->document, "%u to %s", least, rounds) : rounds;
}

static const char *say_cross_check(const Page *page)
{
    const Assessment *assessment = page->analysis->assessment;
    // One run has no spread, so only a wide gap shows.
    for (guint i = 0; i < assessment->comparisons->len; i++)
        if (assessment_comparison(assessment, i)->solo_rounds > 1)
            return say(page->document, "cross-checked by %s", say_rounds(page, TRUE));
    return "cross-checked only roughly, by a run of each cell alone";
}

static const char *say_round(const Page *page)
{
    const gboolean lockstep = page->analysis->assessment->method == METHOD_LOCKSTEP;
    const char *compared = page->analysis->metric->source != SOURCE_CLOCK
                               ? say(page->document, "figures for %s", say_metric_name(page))
                           : lockstep ? "CPU times"
                                      : "wall times";
    return say(page->document, "%s, and their %s are compared.",
               lockstep ? "In a lockstep round the cells take turns on one core, in slices of "
                          "milliseconds, so all meet the same clock speed and the same load"
                        : "In a solo round each cell runs alone, in shuffled order",
               compared);
}

static void add_details(const Page *page, Block *list)
{
    Document *document = page->document;
    const Assessment *assessment = page->analysis->assessment;
    const RunRecord *run = &page->analysis->results->run;
    const WorkloadRecord *record = &page->analysis->workload->record;
    if (assessment->races) {
        block_add(list, say_round(page),
                  say(document,
                      "A ratio is the trimmed mean over rounds of the log ratio, plus what one "
                      "side's unusual runs add. The intervals "
                      "hold together with 95%% confidence "
                      "over %s%s%s. A difference under %g%% does not count. Cells with identical "
                      "binaries are not raced.",
                      say_number_of(document, assessment->races, "comparison"),
                      run->suite_size > 1 ? ", those of the other workloads" : "",
                      run->rounds ? "" : " and every look at the data", run->threshold_percent),
                  say(document, "The rounds took %s%s.",
                      say_seconds(document, record->spent_seconds),
                      record->budget_seconds > 0
                          ? say(document, " of a budget of %g s", record->budget_seconds)
                          : ""),
                  NULL);
    }
    const PrintedMetric *printed = &page->analysis->metric->printed;
    if (printed->name)
        block_add(list,
                  printed->pattern
                      ? say(document, "The figure is the last match of %s in a run's output.",
                            code(document, printed->pattern))
                      : say(document,
                            "The figure is the %s that Google Benchmark reports for one iteration.",
                            code(document, google_benchmark_field(printed))),
                  NULL);
    else
        block_add(list,
                  page->analysis->time == QUANTITY_OWN
                      ? "Times are from solo runs, less what other programs took of the core."
                      : "Times are wall times, from solo runs.",
                  NULL);
    if (record->check)
        block_add(list, say(document, "In every run the output had to %s.", record->check), NULL);
    block_add(list,
              "Profiles come from runs of their own. Compile time is the CPU time of the final "
              "compiles and link, taken once beside other builds, so it can be out by half; "
              "code is the size of .text, and memory is the peak resident set.",
              NULL);
}

void method_add(const Page *page)
{
    Document *document = page->document;
    const Assessment *assessment = page->analysis->assessment;
    if (assessment->baseline == NO_INDEX)
        return;
    if (!page->brief)
        document_heading(document, page->heading_level, "Method");
    if (assessment->races == 0)
        document_paragraph(
            document,
            assessment->comparisons->len
                ? "Nothing was raced, since the binaries are identical; the time is from solo runs."
                : "Nothing was raced; the time is from solo runs.");
    else if (assessment->method == METHOD_LOCKSTEP)
        document_paragraph(document, say(document, "Measured in lockstep on %s: %s, %s.",
                                         nodes_say_place(page), say_rounds(page, FALSE),
                                         say_cross_check(page)));
    else
        document_paragraph(
            document, say(document, "Measured solo on %s: %s. Lockstep was not used, because %s.",
                          nodes_say_place(page), say_rounds(page, FALSE), say_solo_reason(page)));
    if (say_server(page))
        document_paragraph(document, say_server(page));
    if (!page->brief)
        add_details(page, document_list(document));
}
