// The order of a report's sections, in each of its lengths.
#include "matrix/each.h"
#include "matrix/words.h"
#include "reports/analysis/suite.h"
#include "reports/document/render.h"
#include "reports/pages/headline.h"
#include "reports/pages/pages.h"

#include <string.h>

enum { MOST_UNFOLDED_LINES = 300, MOST_ROWS = 100, MOST_BRIEF_CAVEATS = 4 };

static Recommendation *recommend(const GPtrArray *analyses)
{
    const Results *results = analyses_results(analyses);
    return choice_is_offered(results) || results->tried ? choice_recommend(analyses) : NULL;
}

// The gravest news and the recommendation, and then one table. `sorted` has the gravest first.
static Block *add_overview(Document *document, const GPtrArray *sorted)
{
    g_autoptr(Recommendation) recommendation = recommend(sorted);
    const Page page = {document, sorted->pdata[0], 0, TRUE};
    const gboolean is_grave = suite_news(page.analysis) < NEWS_OPEN;
    const gboolean gains = recommendation && recommendation->cell != recommendation->baseline;
    // A cell that gains comes before all but grave news.
    const gboolean leads = gains && !is_grave;
    // Of two cells, such news says which to keep, and a short report has better use for the lines.
    const Results *results = page.analysis->results;
    const gboolean is_implied = is_grave && !gains && document->wants_one_table &&
                                results->grid->cells->len == 2 && !results->tried;
    if (leads)
        recommendation_add(&page, recommendation);
    const char *news = sorted->len > 1 ? say_suite(document, sorted) : say_headline(&page);
    block_needed(document_paragraph(document, news), NEED_ALWAYS);
    const Finding *loss = choice_real_regression(page.analysis);
    if (loss && sorted->len == 1)
        why_add(&page, loss->strongest);
    if (recommendation && !leads && !is_implied)
        recommendation_add(&page, recommendation);
    return sorted->len > 1 ? suite_add(document, sorted, recommendation)
                           : cells_add(&page, recommendation);
}

static void add_findings(const Page *page, const Recommendation *recommendation)
{
    if (page->analysis->workload->record.lost) {
        document_paragraph(page->document, say_headline(page));
        return;
    }
    findings_add(page, recommendation);
    cells_add(page, recommendation);
    effects_add(page);
}

static void add_details(const Page *page)
{
    if (page->analysis->workload->record.lost)
        return;
    evidence_of_findings_add(page);
    profiles_add(page);
    counters_add(page);
    commands_add(page);
    method_add(page);
}

static void add_caveats(Document *document, const GPtrArray *analyses)
{
    document_heading(document, 2, "Caveats");
    caveats_add(document, analyses, FALSE);
}

static void fill_one(Document *document, const GPtrArray *analyses)
{
    const Page page = {document, analyses->pdata[0], 2, FALSE};
    g_autoptr(Recommendation) recommendation = recommend(analyses);
    add_findings(&page, recommendation);
    add_caveats(document, analyses);
    searches_add(&page, NULL);
    document_fold_from(document, MOST_UNFOLDED_LINES);
    document->fold = "Details: the code that changed, profiles, counters, commands and method";
    add_details(&page);
}

static void fill_suite(Document *document, const GPtrArray *analyses)
{
    g_autoptr(GPtrArray) sorted = suite_sorted(analyses);
    block_keep(add_overview(document, sorted), MOST_ROWS);
    if (analyses_results(analyses)->grid->cells->len > 2)
        suite_add_means(document, sorted);
    add_caveats(document, sorted);
    document_fold_from(document, MOST_UNFOLDED_LINES);
    pointers_for_each (const Analysis, analysis, sorted) {
        const Page page = {document, analysis, 3, FALSE};
        document->fold = code(document, analysis_name(analysis));
        add_findings(&page, NULL);
        searches_add(&page, NULL);
        if (suite_news(analysis) == NEWS_NONE)
            method_add(&page);
        else
            add_details(&page);
    }
    document->fold = "Setup";
}

Document *report_document(const GPtrArray *analyses, gboolean with_drawings)
{
    Document *document = document_new();
    document->wants_drawings = with_drawings;
    opening_add(document, analyses);
    if (analyses->len > 1)
        fill_suite(document, analyses);
    else
        fill_one(document, analyses);
    document_heading(document, 2, "Setup");
    setup_add(document, analyses);
    return document;
}

static void add_short_overview(Document *document, const GPtrArray *analyses)
{
    g_autoptr(GPtrArray) sorted = suite_sorted(analyses);
    document->wants_one_table = TRUE;
    add_overview(document, sorted);
    block_keep(block_needed(caveats_add(document, sorted, TRUE), NEED_MUCH), MOST_BRIEF_CAVEATS);
}

Document *summary_document(const GPtrArray *analyses)
{
    Document *document = document_new();
    opening_add(document, analyses);
    if (analyses->len > 1) {
        add_short_overview(document, analyses);
        return document;
    }
    const Page page = {document, analyses->pdata[0], 2, TRUE};
    g_autoptr(Recommendation) recommendation = recommend(analyses);
    add_findings(&page, recommendation);
    searches_add(&page, NULL);
    method_add(&page);
    caveats_add(document, analyses, TRUE);
    return document;
}

const char *say_why_command(Document *document, const GPtrArray *analyses, const char *folder)
{
    gboolean has_loss = FALSE;
    pointers_for_each (const Analysis, analysis, analyses)
        has_loss |= analysis->regressions->len && analysis->workload->searches->len == 0;
    g_autofree char *quoted = word_quote(folder);
    const char *all = analyses->len > 1 ? " --all" : "";
    return has_loss ? say(document, "To find the cause: `optmatrix why %s%s`", quoted, all) : NULL;
}

Document *comment_document(const GPtrArray *analyses, const char *folder)
{
    enum { MOST_LINES = 30 };
    Document *document = document_new();
    add_short_overview(document, analyses);
    opening_add(document, analyses);
    const RunRecord *run = &analyses_results(analyses)->run;
    // What stands before it only goes to the folder where it was typed.
    const char *command = run->invocation ? strstr(run->invocation, " && optmatrix ") : NULL;
    command = command ? command + strlen(" && ") : run->invocation;
    Block *end = block_needed(document_paragraph(document, NULL), NEED_ALWAYS);
    if (command && !strpbrk(command, "\n\t"))
        block_say(end, "To repeat it, with optmatrix %s: `%s`", run->version, command);
    else
        block_add(end, "To repeat it, see the command at the end of report.md.");
    block_add(end, say_why_command(document, analyses, folder));
    document_fit(document, MOST_LINES, NULL);
    return document;
}
