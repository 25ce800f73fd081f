#include "reports/pages/answer.h"

#include "matrix/each.h"
#include "matrix/search/found.h"
#include "matrix/stats/retiming.h"
#include "reports/pages/headline.h"
#include "reports/pages/pages.h"
#include "reports/pages/reduction.h"

static const char *say_workload(const Page *page)
{
    return page->analysis->results->workloads->len > 1
               ? say(page->document, "in %s, ",
                     code(page->document, page->analysis->workload->record.name))
               : "";
}

const char *say_quoted_loss(const Page *page, const Comparison *comparison, const char *against)
{
    Document *document = page->document;
    const Quote quote = retiming_to_quote(page->analysis->assessment, comparison);
    const char *loss =
        say(document, "%s%s %s%s", say_change(page, &quote.loss), say_metric(page), against,
            quote.is_averaged ? ", on average over several code alignments" : "");
    if (quote.loss.ratio >= comparison->judgement.low &&
        quote.loss.ratio <= comparison->judgement.high && !comparison_is_mostly_layout(comparison))
        return loss;
    if (comparison->layout.state == LAYOUT_EXPLAINS)
        return say(document, "%s, by alignment luck alone", loss);
    const char *lead = quote.is_averaged ? "As built, the first measurement found"
                                         : "The first measurement had found";
    return say(document, "%s. %s it %s%s", loss, lead, say_change(page, &comparison->judgement),
               comparison_is_mostly_layout(comparison) ? ", and most of that is alignment" : "");
}

static const char *say_loss(const Page *page)
{
    const Comparison *subject = page->analysis->subject;
    const char *against = say(page->document, "than %s", say_cell(page, subject->pair.base));
    return say(page->document, "%s%s is %s", say_workload(page), say_cell(page, subject->pair.cell),
               say_quoted_loss(page, subject, against));
}

// The cause's own lines name a pass and a cure that were found.
static void add_other_searches(const Page *page)
{
    g_autoptr(GPtrArray) searches =
        searches_current(page->analysis->workload, &page->analysis->subject->pair);
    const Diagnosis *diagnosis = analysis_diagnosis(page->analysis, page->analysis->subject);
    pointers_for_each (const SearchRecord, search, searches) {
        const Finds finds = search_kind(search)->finds;
        const gboolean is_told = diagnosis_is_of_loss(diagnosis) && search_has_answer(search) &&
                                 (finds == FINDS_CURES || finds == FINDS_PASS);
        if (!is_told && search->state != SEARCH_UNFINISHED && finds != FINDS_CASE)
            search_add(page, search);
    }
}

static const char *say_time_ran_out(Document *document, const AnswerNotes *notes)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (SearchKind kind = 0; kind < SEARCH_KIND_COUNT; kind++)
        if (notes->left_out >> kind & 1)
            g_ptr_array_add(names, (gpointer)search_kinds[kind].name);
    return say(document,
               "%s %s. To go on from there:", tone(document, TONE_PLAIN, "The time limit ran out"),
               names->len ? say(document, "with these searches still to do: %s",
                                say_list(document, names, "and", names->len))
                          : "before any search");
}

Document *answer_document(const Analysis *analysis, const AnswerNotes *notes)
{
    Document *document = document_new();
    const Page page = {document, analysis, 2, TRUE};
    // The searches make a layout check of their own.
    const Quote quote = retiming_to_quote(analysis->assessment, analysis->subject);
    const gboolean survives = quote.is_averaged && quote.loss.low > 1;
    document_say(document, "%s %s.",
                 survives ? BAD("Regression:") : say_loss_label(analysis, analysis->subject),
                 say_loss(&page));
    why_add(&page, analysis->subject);
    add_other_searches(&page);
    reduction_add_outcome(&page, notes->folder, notes->reduce);
    if (notes->no_search)
        document_paragraph(document,
                           say(document, "Nothing could be tested, because %s.", notes->no_search));
    if (!analysis->results->run.finished)
        document_paragraph(document, "The run is unfinished, and may lack the profiles that show a "
                                     "cause. Repeat its command to finish it.");
    if (notes->resume) {
        document_paragraph(document, say_time_ran_out(document, notes));
        document_code(document, "sh", notes->resume);
    }
    return document;
}

Document *answer_for_no_loss(const Analysis *analysis)
{
    Document *document = document_new();
    const Page page = {document, analysis, 2, TRUE};
    const Comparison *subject = analysis->subject;
    document_paragraph(
        document, say(document, "%s %sthe verdict on %s against %s is \"%s\", at %s.",
                      tone(document, TONE_PLAIN, "No regression to explain:"), say_workload(&page),
                      say_cell(&page, subject->pair.cell), say_cell(&page, subject->pair.base),
                      say_verdict(&page, subject), say_estimate(document, &subject->judgement)));
    return document;
}

Document *answer_for_no_regression(const GPtrArray *analyses)
{
    Document *document = document_new();
    Block *headlines = document_paragraph(document, NULL);
    for (guint i = 0; i < analyses->len; i++) {
        const Page page = {document, analyses->pdata[i], 2, TRUE};
        const char *headline = say_headline(&page);
        block_add(headlines,
                  analyses->len > 1
                      ? say(document, "%s: %s",
                            code(document, page.analysis->workload->record.name), headline)
                      : headline);
    }
    document_paragraph(document,
                       say(document,
                           "The results show no regression to explain. To ask about any two cells, "
                           "name them with %s.",
                           code(document, "--pair BASE CELL")));
    return document;
}
