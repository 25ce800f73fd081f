#include "tests/support/reading.h"

#include "reports/document/render.h"
#include "reports/pages/pages.h"
#include "tests/support/shell.h"

#include <string.h>

Results *measured(const char *axes, Truth truth)
{
    Results *results = synthetic_results(axes, METHOD_SOLO);
    synthetic_rounds(results, TRIAL_SOLO, 12, truth);
    return results;
}

const char *after_opening(const char *report)
{
    const char *flags = report;
    for (const char *next; (next = strstr(flags, "- Project: ")); flags = next + 1)
        report = strstr(next, "\n\n") + 2;
    return report;
}

const char *report_of(const Results *results)
{
    g_autoptr(GPtrArray) analyses = analyses_new(results);
    g_autoptr(Document) document = report_document(analyses, FALSE);
    g_autofree char *text = render_text(document, (TextStyle){.width = 100, .colour = FALSE});
    return after_opening(text_of("%s", text));
}

const char *html_of(const Results *results)
{
    g_autoptr(GPtrArray) analyses = analyses_new(results);
    g_autoptr(Document) document = report_document(analyses, TRUE);
    g_autofree char *text = render_html(document, "test");
    return text_of("%s", text);
}

int count_of(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}
