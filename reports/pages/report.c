#include "reports/pages/nodes.h"
#include "reports/pages/pages.h"
#include "reports/pages/suite.h"

typedef struct {
    double gravity;
    const char *line;
} Headline;

static int compare_gravity(gconstpointer a, gconstpointer b)
{
    const double x = ((const Headline *)a)->gravity, y = ((const Headline *)b)->gravity;
    return (x < y) - (x > y);
}

static void add_overview(Document *document, const GPtrArray *analyses)
{
    g_autoptr(GArray) headlines = g_array_new(FALSE, FALSE, sizeof(Headline));
    for (guint i = 0; i < analyses->len; i++) {
        const Page page = {document, analyses->pdata[i], 0, TRUE};
        Headline headline = {0};
        headline.line = nodes_say_lost(&page);
        headline.gravity = headline.line ? 1 : findings_headline(&page, &headline.line);
        headline.line = say(document, "%s: %s",
                            code(document, page.analysis->workload->record.name), headline.line);
        g_array_append_val(headlines, headline);
    }
    g_array_sort(headlines, compare_gravity);
    suite_add(document, analyses);
    Block *list = document_list(document);
    for (guint i = 0; i < headlines->len; i++)
        block_add(list, g_array_index(headlines, Headline, i).line, NULL);
}

static void add_workload(const Page *page)
{
    if (page->analysis->workload->record.lost) {
        document_paragraph(page->document, nodes_say_lost(page));
        return;
    }
    findings_add(page);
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

static void add_caveats(Document *document, const GPtrArray *analyses, gboolean brief)
{
    if (!brief)
        document_heading(document, 2, "Caveats");
    Block *list = document_list(document);
    for (guint i = 0; i < analyses->len; i++) {
        const Page page = {document, analyses->pdata[i], 0, brief};
        const guint first = list->texts->len;
        caveats_add(&page, list);
        for (guint line = first; analyses->len > 1 && line < list->texts->len; line++)
            list->texts->pdata[line] = (gpointer)say(
                document, "%s: %s", code(document, page.analysis->workload->record.name),
                (const char *)list->texts->pdata[line]);
    }
    nodes_add_caveats(document, analyses, brief, list);
    if (!brief && block_is_empty(list))
        document_paragraph(document, "None.");
}

static Document *fill(Document *document, const GPtrArray *analyses, gboolean brief)
{
    const gboolean several = analyses->len > 1;
    if (several)
        add_overview(document, analyses);
    for (guint i = 0; i < analyses->len; i++) {
        const Page page = {document, analyses->pdata[i], several ? 3 : 2, brief};
        if (several)
            document_heading(document, 2, code(document, page.analysis->workload->record.name));
        add_workload(&page);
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
