// The evidence behind a finding: for each function that changed, what differs in its hot code, what
// the compiler said, and the listings.
#include "matrix/each.h"
#include "reports/analysis/passes.h"
#include "reports/pages/figures.h"
#include "reports/pages/listing.h"
#include "reports/pages/pages.h"

#include <string.h>

enum { MOST_REMARKS = 7 };

static const struct {
    const char *name;
    guint classes, but;
} table_rows[] = {
    {"spills", CLASS_SPILL, 0},
    {"reloads", CLASS_RELOAD, 0},
    {"calls", CLASS_CALL, 0},
    {"indirect calls and jumps", CLASS_INDIRECT, 0},
    {"branches", CLASS_BRANCH, 0},
    {"selects", CLASS_SELECT, 0},
    {"divisions", CLASS_DIVISION, 0},
    {"string instructions", CLASS_STRING, 0},
    {"loop invariants", CLASS_INVARIANT, CLASS_CALL},
    {"vector instructions", CLASS_VECTOR, 0},
};

static const char *say_class(Document *document, ClassCount found)
{
    return found.count ? say(document, "%u (%.0f%%)", found.count, 100 * found.weight) : "0";
}

static void add_code_table(Document *document, const Sides *labels, const HotCode *before,
                           const HotCode *after)
{
    const HotCode *const sides[] = {before, after};
    Block *table = document_table(document, "lrr");
    block_add(table, "hot code", labels->base, labels->cell, "instructions",
              say(document, "%u", before->instructions), say(document, "%u", after->instructions),
              NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(table_rows); i++) {
        const ClassCount was = hot_code_count(before, table_rows[i].classes, table_rows[i].but),
                         is = hot_code_count(after, table_rows[i].classes, table_rows[i].but);
        if (was.count || is.count)
            block_add(table, table_rows[i].name, say_class(document, was), say_class(document, is),
                      NULL);
    }
    block_add(table, "vector width", NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(sides); i++)
        block_add(table,
                  sides[i]->vector_bits ? say(document, "%u bits", sides[i]->vector_bits)
                                        : "scalar",
                  NULL);
    block_add(table, "size (whole symbol)", NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(sides); i++)
        block_say(table, "%s (%s)", say_bytes(document, sides[i]->bytes),
                  say_bytes(document, (double)sides[i]->symbol_bytes));
    block_add(table, "hottest loop starts at", NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(sides); i++)
        block_add(table,
                  sides[i]->loop_offset < 0
                      ? "no loop"
                      : say(document, "%dn + %d", CACHE_LINE_BYTES, sides[i]->loop_offset),
                  NULL);
}

static gboolean concerns(const Remark *remark, const FunctionChange *function)
{
    return remark->function == function->name &&
           (!function->file || remark->file == function->file);
}

// Where neither side has vectors, the many ways of saying so are no news.
static gboolean tells_of_vectors(const GArray *remarks, const FunctionChange *function)
{
    array_for_each (const Remark, remark, remarks)
        if (remark->topic == REMARK_VECTORS && concerns(remark, function) &&
            strstr(remark->text, "ectorized") && !strstr(remark->text, "not "))
            return TRUE;
    return FALSE;
}

// Appends those about the function that the other side did not make.
static void append_own_remarks(GString *text, char mark, const GArray *own, const GArray *other,
                               const FunctionChange *function)
{
    guint count = 0;
    const gboolean has_vectors =
        tells_of_vectors(own, function) || tells_of_vectors(other, function);
    for (RemarkTopic topic = 0; topic <= REMARK_OTHER; topic++)
        for (guint i = 0, on_topic = 0; i < own->len; i++) {
            const Remark *remark = &g_array_index(own, Remark, i);
            gboolean shown = remark->topic == topic && concerns(remark, function) &&
                             (topic != REMARK_VECTORS || has_vectors);
            for (guint j = 0; shown && j < other->len; j++)
                shown = g_array_index(other, Remark, j).text != remark->text;
            if (shown && ++on_topic <= MOST_REMARKS)
                g_string_append_printf(text, "%c %s\n", mark, remark->text);
            else
                count += (guint)shown;
        }
    if (count)
        g_string_append_printf(text, "%c (and %u more)\n", mark, count);
}

static void add_remarks(const Page *page, const Comparison *comparison, const Sides *labels,
                        const FunctionChange *function)
{
    Document *document = page->document;
    const CellResults *base =
        assessment_readings(page->analysis->assessment, comparison->pair.base);
    const CellResults *cell =
        assessment_readings(page->analysis->assessment, comparison->pair.cell);
    // GCC and Clang say the same thing in different words.
    if (!base->outcome.diagnosis || !cell->outcome.diagnosis || !builds_share_family(base, cell))
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    append_own_remarks(text, '-', base->remarks, cell->remarks, function);
    append_own_remarks(text, '+', cell->remarks, base->remarks, function);
    if (text->len == 0)
        return;
    document_say(document,
                 "What the compiler said only for %s (-) or only for %s (+):", labels->base,
                 labels->cell);
    document_code(document, "diff", say(document, "%s", text->str));
}

static void add_function(const Page *page, const Comparison *comparison,
                         const FunctionChange *function, guint listing_lines)
{
    Document *document = page->document;
    const Sides labels = say_sides(page, comparison);
    const HotCode *before = function->base.code, *after = function->cell.code;
    document_heading(document, page->heading_level + 1, say_symbol(document, function->name));
    if (hot_code_has_classes(before) && hot_code_has_classes(after))
        add_code_table(document, &labels, before, after);
    add_remarks(page, comparison, &labels, function);
    if (!listing_lines)
        return;
    const char *left = before ? say_listing(document, before, listing_lines) : "(no hot code)";
    const char *right = after ? say_listing(document, after, listing_lines) : "(no hot code)";
    document_listings(document, labels.base, left, labels.cell, right);
}

static void add_notes(const Page *page, const Comparison *comparison)
{
    Document *document = page->document;
    Block *notes = document_say(document, "%s against %s.", say_cell(page, comparison->pair.cell),
                                say_cell(page, comparison->pair.base));
    if (page->analysis->metric->profiles_program)
        block_add(
            notes,
            "A function's hot code is the basic blocks with 90% of its samples. A percentage in a "
            "table is the share of the instructions, "
            "with blocks weighed by samples. Spills and reloads are accesses to fixed stack slots.",
            NULL);
    const guint sides[] = {comparison->pair.base, comparison->pair.cell};
    for (gsize i = 0; i < G_N_ELEMENTS(sides); i++) {
        const char *problem =
            assessment_readings(page->analysis->assessment, sides[i])->outcome.diagnosis;
        if (problem && *problem)
            block_say(notes, "Mind the compiler's account of %s: %s.", say_cell(page, sides[i]),
                      problem);
    }
}

// The loops that hold the loss, whatever functions their lines are from. Returns the name that they
// stand under.
static const char *add_site(const Page *page, const Comparison *comparison, const Site *site,
                            guint listing_lines)
{
    const Diagnosis *diagnosis = analysis_diagnosis(page->analysis, comparison);
    g_autoptr(HotCode) before = hot_code_of_site(&site->base);
    g_autoptr(HotCode) after = hot_code_of_site(&site->cell);
    FunctionChange function = {
        .name = side_start(&site->cell, 0)->host, .base.code = before, .cell.code = after};
    if (site == diagnosis->site && diagnosis->function) {
        function.name = diagnosis->function;
        function.file = diagnosis->file;
    }
    add_function(page, comparison, &function, listing_lines);
    return function.name;
}

void evidence_add(const Page *page, const Comparison *comparison, guint most_functions,
                  guint listing_lines)
{
    const Diagnosis *diagnosis = analysis_diagnosis(page->analysis, comparison);
    const GPtrArray *functions = diagnosis->functions;
    const Site *site = most_functions ? diagnosis_site_to_show(diagnosis) : NULL;
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    pointers_for_each (FunctionChange, function, functions)
        if (function->base.code || function->cell.code)
            g_ptr_array_add(listed, function);
    g_autoptr(GArray) before =
        figures_of_cell(page->analysis, comparison->pair.base, FIGURE_STATISTIC);
    g_autoptr(GArray) after =
        figures_of_cell(page->analysis, comparison->pair.cell, FIGURE_STATISTIC);
    if (!site && listed->len == 0 && after->len == 0)
        return;

    document_heading(page->document, page->heading_level, "What changed in the code");
    add_notes(page, comparison);
    const char *first = site ? add_site(page, comparison, site, listing_lines) : NULL;
    for (guint i = 0, shown = site != NULL; i < listed->len && shown < most_functions; i++) {
        const FunctionChange *function = listed->pdata[i];
        if (function->name != first) {
            add_function(page, comparison, function, listing_lines);
            shown++;
        }
    }
    if (after->len) {
        document_heading(page->document, page->heading_level + 1, "The compiler's statistics");
        statistics_add(page->document, before->len ? before : NULL, after);
    }
}

void evidence_of_findings_add(const Page *page)
{
    enum { MOST_FINDINGS = 3, FUNCTIONS_OF_FIRST = 3, FUNCTIONS_OF_OTHERS = 1, LISTING_LINES = 36 };
    const GPtrArray *regressions = page->analysis->regressions;
    const Comparison *lead = analysis_lead(page->analysis);
    if (lead)
        evidence_add(page, lead, FUNCTIONS_OF_FIRST, LISTING_LINES);
    for (guint i = 1; i < MIN(regressions->len, MOST_FINDINGS); i++)
        evidence_add(page, ((const Finding *)regressions->pdata[i])->strongest, FUNCTIONS_OF_OTHERS,
                     LISTING_LINES);
}

void passes_of_comparison_add(const Page *page, const Comparison *comparison)
{
    g_autoptr(GArray) changes = passes_of_pair(page->analysis, &comparison->pair);
    if (changes->len)
        passes_add(page->document, changes);
}
