#include "reports/pages/reduction.h"

#include "matrix/search/found.h"
#include "reports/pages/pages.h"

enum { MOST_PRINTED_LINES = 60 };

// `prefix` stands before the name of the file.
static void add_summary(const Page *page, const SearchRecord *search, const char *prefix)
{
    Document *document = page->document;
    const Reduction *own = workload_results_reduction(page->analysis->workload, search->number);
    const char *why = search->detail ? search->detail : "it was stopped";
    if (!own) {
        document_say(document, "%s %s.", tone(document, TONE_PLAIN, "No reduced test case:"),
                     search->detail ? why : "it was stopped before it had one");
        return;
    }
    Block *paragraph =
        document_say(document,
                     "%s `%s%s`, of %s and %d bytes (from %s). It compiles to the hot instructions "
                     "of both timed programs, and was not itself timed.%s",
                     tone(document, TONE_PLAIN, "Reduced test case:"), prefix, own->file,
                     say_number_of(document, (guint)own->lines, "line"), own->bytes,
                     say_number_of(document, (guint)own->first_lines, "line"),
                     own->note ? say(document, " %s", own->note) : "");
    if (search->state != SEARCH_FOUND)
        block_say(paragraph, "The reduction is unfinished: %s.", why);
}

void reduction_add(const Page *page, const SearchRecord *search)
{
    add_summary(page, search, "");
}

void reduction_add_outcome(const Page *page, const char *folder, const char *resume)
{
    Document *document = page->document;
    const SearchRecord *search =
        searches_reduction(page->analysis->workload, &page->analysis->subject->pair);
    g_autofree char *path = g_build_filename(folder, "reduced/", NULL);
    g_autofree char *shown = g_utf8_make_valid(path, -1);
    if (search)
        add_summary(page, search, shown);
    if (search && search->state == SEARCH_UNFINISHED) {
        document_paragraph(document, "To go on with the reduction:");
        document_code(document, "sh", resume);
    }
}

static void add_commands(Document *document, const Reduction *reduction)
{
    document_code(
        document, "sh",
        say(document, "# fast\n%s\n# slow\n%s", reduction->base_command, reduction->cell_command));
}

Document *reduction_answer(const Analysis *analysis, const char *folder, const char *resume)
{
    Document *document = document_new();
    const SearchRecord *search = searches_reduction(analysis->workload, &analysis->subject->pair);
    const Reduction *own =
        search ? workload_results_reduction(analysis->workload, search->number) : NULL;
    if (own && own->lines <= MOST_PRINTED_LINES)
        document_code(document, own->language, own->text);
    if (own)
        add_commands(document, own);
    if (!search)
        document_paragraph(document, "The time limit ran out before the reduction began.");
    reduction_add_outcome(&(Page){document, analysis, 2, TRUE}, folder, resume);
    return document;
}

Document *reduction_readme(const Analysis *analysis, const Reduction *reduction)
{
    Document *document = document_new();
    const Page page = {document, analysis, 2, TRUE};
    const Comparison *subject = analysis->subject;
    document_heading(document, 1, "Reduced test case");
    document_say(document, "In `%s`, %s.", analysis->workload->record.name,
                 say_pair(&page, subject->pair, &subject->judgement));
    why_add(&page, subject);
    reduction_add(&page,
                  &g_array_index(analysis->workload->searches, SearchRecord, reduction->search));
    document_heading(document, 2, "How to see the loss");
    document_say(document,
                 "In this folder, compare what these print for `%s`:", reduction->functions);
    add_commands(document, reduction);
    document_paragraph(document,
                       "These are the instructions that drew the samples in the timed programs, as "
                       "this file gives them. Registers, addresses and the order of the blocks may "
                       "differ from those programs', and so may all other code.");
    const char *fast = analysis_outcome(analysis, subject->pair.base)->compiler_version,
               *slow = analysis_outcome(analysis, subject->pair.cell)->compiler_version;
    document_listings(document, say(document, "Fast: %s", fast), reduction->base_code,
                      say(document, "Slow: %s", slow), reduction->cell_code);
    return document;
}
