// The order of a report's sections, and the overview of several workloads.
#include "matrix/each.h"
#include "reports/pages/headline.h"
#include "reports/pages/pages.h"

// A program can have hundreds of benchmarks, and the terminal gets only the gravest of them.
enum { MOST_BENCHMARK_LINES = 10, MOST_BENCHMARK_SECTIONS = 3, MOST_NAMED = 4 };

// The gravest first.
typedef enum { NEWS_FAILED, NEWS_REGRESSION, NEWS_SLOWER, NEWS_LOST, NEWS_OPEN, NEWS_NONE } News;

static gboolean has_news(const Analysis *analysis, News news)
{
    if (analysis->workload->record.lost)
        return news == NEWS_LOST;
    const Comparison *loss = analysis->baseline_loss;
    const gboolean failed = analysis->unknowns.failed > 0;
    const gboolean regressed = choice_real_regression(analysis) != NULL;
    const gboolean slower = !regressed && loss && !comparison_spans_families(analysis, loss);
    const gboolean open = !failed && !regressed && !slower && analysis->unknowns.may_hide_loss;
    const gboolean has[] = {[NEWS_FAILED] = failed,
                            [NEWS_REGRESSION] = regressed,
                            [NEWS_SLOWER] = slower,
                            [NEWS_OPEN] = open,
                            [NEWS_NONE] = TRUE};
    return has[news];
}

static News gravest_news(const Analysis *analysis)
{
    News news = 0;
    while (!has_news(analysis, news))
        news++;
    return news;
}

// With the same news, the larger loss comes first.
static int gravest_first(gconstpointer a, gconstpointer b)
{
    const Analysis *x = *(Analysis *const *)a, *y = *(Analysis *const *)b;
    const int by_news = ORDER(gravest_news(x), gravest_news(y));
    return by_news ? by_news : ORDER(analysis_worst_loss(y), analysis_worst_loss(x));
}

// The table that follows is against the baseline, where a regression can look like a gain.
static const char *say_summary(Document *document, const GPtrArray *analyses)
{
    static const char *const labels[NEWS_NONE] = {
        BAD("Failed cells"), BAD("Regression"), BAD("A loss against the baseline"),
        BAD("No results"), STRONG("A loss is not ruled out")};
    const char *text = NULL;
    for (News news = 0; news < NEWS_NONE; news++) {
        Block *names = document_draft(document);
        pointers_for_each (const Analysis, analysis, analyses)
            if (has_news(analysis, news))
                block_add(names, code(document, analysis_name(analysis)));
        if (!block_is_empty(names))
            text = say_both(
                document, text,
                say(document, "%s in %s.", labels[news], block_join(names, "and", MOST_NAMED)));
    }
    if (text)
        return text;
    const gboolean any_loss = analysis_worst_loss(analyses->pdata[0]) > 0;
    return say(document, GOOD("No regression") " in any of the %u workloads%s.", analyses->len,
               any_loss ? ", apart from one compiler losing to the other" : "");
}

// `analyses` has the gravest first.
static void add_overview(Document *document, const GPtrArray *analyses,
                         const Recommendation *recommendation, gboolean brief)
{
    // A cell that gains comes before all but grave news.
    const gboolean leads = recommendation && recommendation->cell != recommendation->baseline &&
                           gravest_news(analyses->pdata[0]) >= NEWS_OPEN;
    if (!leads)
        document_paragraph(document, say_summary(document, analyses));
    if (recommendation)
        recommendation_add(&(Page){document, analyses->pdata[0], 0, TRUE}, recommendation);
    if (leads)
        document_paragraph(document, say_summary(document, analyses));
    suite_add(document, analyses);
    Block *list = document_list(document);
    guint benchmarks = 0;
    pointers_for_each (const Analysis, analysis, analyses)
        if (!brief || !analysis->metric->runs_alone || ++benchmarks <= MOST_BENCHMARK_LINES)
            block_say(list, "`%s`: %s", analysis_name(analysis),
                      say_headline(&(Page){document, analysis, 0, TRUE}));
    if (benchmarks > MOST_BENCHMARK_LINES)
        block_say(list, "The report has the other %s.",
                  say_number_of(document, benchmarks - MOST_BENCHMARK_LINES, "benchmark"));
}

static void add_workload(const Page *page, const Recommendation *recommendation)
{
    findings_add(page, recommendation);
    cells_add(page);
    effects_add(page);
    searches_add(page, NULL);
    if (!page->brief) {
        evidence_of_findings_add(page);
        profiles_add(page);
        counters_add(page);
        commands_add(page);
    }
    method_add(page);
}

static void add_workloads(Document *document, const GPtrArray *analyses,
                          const Recommendation *recommendation, gboolean brief)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, (GPtrArray *)analyses, NULL, NULL);
    g_ptr_array_sort(sorted, gravest_first);
    add_overview(document, sorted, recommendation, brief);
    guint benchmarks = 0;
    pointers_for_each (const Analysis, analysis, sorted) {
        if (analysis->workload->record.lost ||
            (brief && analysis->metric->runs_alone && ++benchmarks > MOST_BENCHMARK_SECTIONS))
            continue;
        document_heading(document, 2, code(document, analysis_name(analysis)));
        add_workload(&(Page){document, analysis, 3, brief}, NULL);
    }
}

static Document *fill(Document *document, const GPtrArray *analyses, gboolean brief)
{
    g_autoptr(Recommendation) recommendation =
        choice_is_offered(analyses_results(analyses)) ? choice_recommend(analyses) : NULL;
    const Page only = {document, analyses->pdata[0], 2, brief};
    if (analyses->len > 1)
        add_workloads(document, analyses, recommendation, brief);
    else if (only.analysis->workload->record.lost)
        document_paragraph(document, say_headline(&only));
    else
        add_workload(&only, recommendation);
    if (!brief) {
        document_heading(document, 2, "Setup");
        setup_add(document, analyses);
        document_heading(document, 2, "Caveats");
    }
    caveats_add(document, analyses, brief);
    return document;
}

Document *report_document(const GPtrArray *analyses, gboolean brief)
{
    return fill(document_new(), analyses, brief);
}

Document *report_document_with_drawings(const GPtrArray *analyses)
{
    Document *document = document_new();
    document->wants_drawings = TRUE;
    return fill(document, analyses, FALSE);
}
