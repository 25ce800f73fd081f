// How the verdicts were reached, and why not by lockstep when they were not.
#include "matrix/each.h"
#include "matrix/stats/soundness.h"
#include "matrix/text/google_benchmark.h"
#include "reports/pages/pages.h"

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

static const char *say_method(const Page *page)
{
    Document *document = page->document;
    const Assessment *assessment = page->analysis->assessment;
    const RunRecord *run = &page->analysis->results->run;
    const char *node = page->analysis->workload->record.node;
    if (assessment->races == 0)
        return "Nothing was raced, since no two binaries differ; the time is from solo runs.";
    const char *place = node ? say(document, "CPU %s of node `%s` (%s)", run->cpus, node, run->cpu)
                             : say(document, "CPU %s", run->cpus);
    if (assessment->method == METHOD_LOCKSTEP) {
        gboolean has_spread = FALSE;
        array_for_each (const Comparison, comparison, assessment->comparisons)
            has_spread |= comparison->solo_rounds > 1;
        return say(document, "Measured in lockstep on %s: %s, cross-checked by %s.", place,
                   say_rounds(page, FALSE),
                   has_spread ? say_rounds(page, TRUE) : "only one run of each cell alone");
    }
    g_autofree char *reason = soundness_describe(assessment, say_cell(page, assessment->solo.cell),
                                                 say_cell(page, assessment->solo.base));
    return say(document, "Measured solo on %s: %s. Lockstep was not used, because %s.", place,
               say_rounds(page, FALSE), reason);
}

// NULL for a workload that is no server.
static const char *say_server(const Page *page)
{
    const Analysis *analysis = page->analysis;
    const char *client_cpus = analysis->workload->record.client_cpus;
    if (!client_cpus || analysis->metric->runs_compiler)
        return NULL;
    return say(page->document,
               "A time is how long the client took, on CPU %s, once a fresh server was ready; the "
               "baseline's server used %.0f%% of a CPU meanwhile. Profiles, counters and memory "
               "are the server's alone.",
               client_cpus, 100 * analysis_of_baseline(analysis, QUANTITY_CPU_SHARE));
}

static const char *say_figure(const Page *page)
{
    const PrintedMetric *printed = &page->analysis->metric->printed;
    if (printed->pattern)
        return say(page->document, "The figure is the last match of `%s` in a run's output.",
                   printed->pattern);
    if (printed->name)
        return say(page->document, "The figure is Google Benchmark's `%s` for one iteration.",
                   google_benchmark_field(printed));
    return page->analysis->time == QUANTITY_OWN
               ? "Times are from solo runs, less what other programs took of the core."
               : "Times are wall times, from solo runs.";
}

static void add_details(const Page *page, Block *list)
{
    Document *document = page->document;
    const Assessment *assessment = page->analysis->assessment;
    const WorkloadRecord *record = &page->analysis->workload->record;
    const char *budget = record->budget_seconds > 0
                             ? say(document, " of a budget of %g s", record->budget_seconds)
                             : "";
    if (assessment->races) {
        block_add(list, assessment->method == METHOD_LOCKSTEP
                            ? "In a round the cells take turns on one core, in slices of "
                              "milliseconds, so all meet the same clock speed and the same load."
                            : "In a round each cell runs alone, in shuffled order.");
        block_say(list, "The rounds took %s%s.", say_seconds(document, record->spent_seconds),
                  budget);
    }
    block_add(list, say_figure(page));
    if (record->check)
        block_say(list, "In every run the output had to %s.", record->check);
}

void method_add(const Page *page)
{
    if (page->analysis->assessment->baseline == NO_INDEX)
        return;
    if (!page->brief)
        document_heading(page->document, page->heading_level, "Method");
    block_add(document_paragraph(page->document, say_method(page)), say_server(page));
    if (!page->brief)
        add_details(page, document_list(page->document));
}
