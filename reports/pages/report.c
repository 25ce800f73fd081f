#include "matrix/each.h"
#include "matrix/sort.h"
#include "reports/analysis/gaps.h"
#include "reports/pages/headline.h"
#include "reports/pages/nodes.h"
#include "reports/pages/pages.h"
#include "reports/pages/suite.h"

enum { MOST_BENCHMARK_LINES = 10, MOST_BENCHMARK_SECTIONS = 3 };

typedef struct {
    double gravity;
    const char *line;
    const Analysis *analysis;
} Headline;

SORT_KEY(compare_gravity, Headline, item->gravity, FALLING)

typedef enum { NEWS_FAILED, NEWS_REGRESSION, NEWS_SLOWER, NEWS_LOST, NEWS_OPEN, NEWS_COUNT } News;

static gboolean has_news(const Analysis *analysis, News news)
{
    if (analysis->workload->record.lost)
        return news == NEWS_LOST;
    const Gaps gaps = gaps_find(analysis);
    const Comparison *loss = analysis->baseline_loss;
    const gboolean regressed = choice_real_regression(analysis) != NULL,
                   slower = loss && !comparison_spans_families(analysis, loss);
    const gboolean has[NEWS_COUNT] = {[NEWS_FAILED] = gaps.failed > 0,
                                      [NEWS_REGRESSION] = regressed,
                                      [NEWS_SLOWER] = slower && !regressed,
                                      [NEWS_OPEN] = !gaps.failed && !regressed && !slower &&
                                                    gaps_may_hide_loss(analysis, &gaps)};
    return has[news];
}

static gboolean has_grave_news(const GPtrArray *analyses)
{
    for (guint i = 0; i < analyses->len; i++)
        for (News news = 0; news < NEWS_OPEN; news++)
            if (has_news(analyses->pdata[i], news))
                return TRUE;
    return FALSE;
}

// The table that follows is against the baseline, where a regression can look like a gain.
static const char *say_summary(Document *document, const GPtrArray *analyses)
{
    enum { MOST_NAMED = 4 };
    static const char *const labels[NEWS_COUNT] = {"Failed cells", "Regression",
                                                   "A loss against the baseline", "No results",
                                                   "A loss is not ruled out"};
    const char *text = NULL;
    gboolean any_between = FALSE;
    pointers_for_each (const Analysis, analysis, analyses)
        any_between |= analysis->regressions->len || analysis->baseline_loss;
    for (News news = 0; news < NEWS_COUNT; news++) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        pointers_for_each (const Analysis, analysis, analyses)
            if (has_news(analysis, news))
                g_ptr_array_add(names, (gpointer)code(document, analysis->workload->record.name));
        if (names->len)
            text = say_both(
                document, text,
                say(document, "%s in %s.",
                    tone(document, news == NEWS_OPEN ? TONE_PLAIN : TONE_BAD, labels[news]),
                    say_list(document, names, "and", MOST_NAMED)));
    }
    return text ? text
                : say(document, "%s in any of the %u workloads%s.",
                      tone(document, TONE_GOOD, "No regression"), analyses->len,
                      any_between ? ", apart from one compiler losing to its rival" : "");
}

// Worst first.
static GArray *list_headlines(Document *document, const GPtrArray *analyses)
{
    GArray *headlines = g_array_new(FALSE, FALSE, sizeof(Headline));
    for (guint i = 0; i < analyses->len; i++) {
        const Page page = {document, analyses->pdata[i], 0, TRUE};
        Headline headline = {.analysis = page.analysis};
        headline.line = nodes_say_lost(&page);
        headline.gravity = headline.line ? 3 : headline_of(&page, &headline.line);
        headline.line =
            say(document, "`%s`: %s", page.analysis->workload->record.name, headline.line);
        g_array_append_val(headlines, headline);
    }
    g_array_sort(headlines, compare_gravity);
    return headlines;
}

// A program can have hundreds of benchmarks, and the terminal gets only the gravest of them.
static gboolean is_left_out(const GArray *headlines, const Analysis *analysis, guint most)
{
    guint graver = 0;
    for (const Headline *headline = (const Headline *)(void *)headlines->data;
         headline->analysis != analysis; headline++)
        graver += headline->analysis->metric->runs_alone ? 1 : 0;
    return analysis->metric->runs_alone && graver >= most;
}

static void add_overview(Document *document, const GPtrArray *analyses, const GArray *headlines,
                         const Recommendation *recommendation, gboolean brief)
{
    // A cell that gains comes before all but grave news.
    const gboolean leads = recommendation && recommendation->cell != recommendation->baseline &&
                           !has_grave_news(analyses);
    if (!leads)
        document_paragraph(document, say_summary(document, analyses));
    if (recommendation)
        recommendation_add(&(Page){document, analyses->pdata[0], 0, TRUE}, recommendation);
    if (leads)
        document_paragraph(document, say_summary(document, analyses));
    suite_add(document, analyses);
    Block *list = document_list(document);
    guint left_out = 0;
    array_for_each (const Headline, headline, headlines) {
        if (brief && is_left_out(headlines, headline->analysis, MOST_BENCHMARK_LINES))
            left_out++;
        else
            block_add(list, headline->line, NULL);
    }
    if (left_out)
        block_say(list, "The report has the other %s.",
                  say_number_of(document, left_out, "benchmark"));
}

static void add_workload(const Page *page, const Recommendation *recommendation)
{
    if (page->analysis->workload->record.lost) {
        document_paragraph(page->document, nodes_say_lost(page));
        return;
    }
    findings_add(page, recommendation);
    if (page->brief)
        effects_add(page);
    cells_add(page);
    searches_add(page, NULL);
    if (!page->brief) {
        effects_add(page);
        comparisons_add(page);
        evidence_of_findings_add(page);
        profiles_add(page);
        counters_add(page);
        commands_add(page);
    }
    method_add(page);
}

// A caveat that all of a workload's metrics have is given once, under the workload's own name.
static void add_caveats_of_metrics(Document *document, Analysis *const *metrics, guint count,
                                   gboolean brief, gboolean named, Block *list)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    g_autoptr(GHashTable) owners =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < count; i++) {
        const guint first = list->texts->len;
        caveats_add(&(Page){document, metrics[i], 0, brief}, list);
        for (guint line = first; line < list->texts->len; line++) {
            gpointer text = list->texts->pdata[line];
            if (!g_hash_table_contains(owners, text)) {
                g_hash_table_insert(owners, text, g_ptr_array_new());
                g_ptr_array_add(texts, text);
            }
            g_ptr_array_add(g_hash_table_lookup(owners, text),
                            (gpointer)code(document, metrics[i]->workload->record.name));
        }
        g_ptr_array_set_size(list->texts, (gint)first);
    }
    for (guint i = 0; i < texts->len; i++) {
        const GPtrArray *names = g_hash_table_lookup(owners, texts->pdata[i]);
        const char *whose = count > 1 && names->len == count
                                ? code(document, metrics[0]->workload->definition.name)
                                : say_list(document, names, "and", 3);
        block_add(list,
                  named ? say(document, "%s: %s", whose, (const char *)texts->pdata[i])
                        : texts->pdata[i],
                  NULL);
    }
}

static void add_caveats(Document *document, const GPtrArray *analyses, gboolean brief)
{
    if (!brief)
        document_heading(document, 2, "Caveats");
    Block *list = document_list(document);
    for (guint i = 0; i < analyses->len;) {
        Analysis *const *first = (Analysis **)analyses->pdata + i;
        g_autoptr(GArray) places = results_siblings((*first)->results, (*first)->index);
        const guint count = MIN(places->len, analyses->len - i);
        add_caveats_of_metrics(document, first, count, brief, analyses->len > 1, list);
        i += count;
    }
    nodes_add_caveats(document, analyses, brief, list);
    if (!brief && block_is_empty(list))
        document_paragraph(document, "None.");
}

static Document *fill(Document *document, const GPtrArray *analyses, gboolean brief)
{
    const gboolean several = analyses->len > 1;
    g_autoptr(Recommendation) recommendation =
        choice_is_offered(((const Analysis *)analyses->pdata[0])->results)
            ? choice_recommend(analyses)
            : NULL;
    g_autoptr(GArray) headlines = several ? list_headlines(document, analyses) : NULL;
    if (several)
        add_overview(document, analyses, headlines, recommendation, brief);
    for (guint i = 0; i < analyses->len; i++) {
        const Page page = {document, analyses->pdata[i], several ? 3 : 2, brief};
        if (several && brief && is_left_out(headlines, page.analysis, MOST_BENCHMARK_SECTIONS))
            continue;
        if (several)
            document_heading(document, 2, code(document, page.analysis->workload->record.name));
        add_workload(&page, several ? NULL : recommendation);
    }
    if (!brief)
        setup_add(document, analyses);
    add_caveats(document, analyses, brief);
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
