// What ends a finding: its cause, the pass and the cure, or that none was found.
#include "matrix/diagnosis/profile.h"
#include "matrix/diagnosis/wording.h"
#include "reports/analysis/passes.h"
#include "reports/analysis/symbols.h"
#include "reports/pages/figures.h"
#include "reports/pages/pages.h"

static const char *quote(void *document, const char *text)
{
    return *text == '-' ? code(document, text) : say_symbol(document, text);
}

static const char *say_worded(Document *document, const Diagnosis *diagnosis,
                              char *(*word)(const Diagnosis *, const Quoting *))
{
    g_autofree char *text = word(diagnosis, &(Quoting){quote, document});
    return text ? say(document, "%s", text) : NULL;
}

static const char *say_label(Document *document, ProofLevel proof)
{
    return tone(document, TONE_PLAIN, say(document, "Cause (%s):", proof_level_names[proof]));
}

static const char *say_compile_cause(const Page *page, const Comparison *comparison)
{
    g_autoptr(GArray) before =
        figures_of_cell(page->analysis, comparison->pair.base, FIGURE_PASS_SECONDS);
    g_autoptr(GArray) after =
        figures_of_cell(page->analysis, comparison->pair.cell, FIGURE_PASS_SECONDS);
    if (before->len == 0 || after->len == 0)
        return "No cause was found: there are no pass times of both sides.";
    const char *cause = say_pass_cause(page->document, before, after);
    return cause ? say(page->document, "%s %s", say_label(page->document, PROOF_LIKELY), cause)
                 : "No cause was found: no pass stands out.";
}

static const char *say_remark(const Page *page, const Comparison *comparison, const Cause *cause)
{
    if (!cause->remark)
        return NULL;
    if (cause->kind == CAUSE_UNTRAINED || cause->kind == CAUSE_COLD)
        return say(page->document, "Profile: %s.", cause->remark);
    return say(
        page->document, "From the compiler, for %s: %s",
        say_cell(page, cause->remark_is_of_base ? comparison->pair.base : comparison->pair.cell),
        cause->remark);
}

const char *say_cause(const Page *page, const Comparison *comparison, const Diagnosis *diagnosis)
{
    Document *document = page->document;
    if (page->analysis->metric->runs_compiler)
        return say_compile_cause(page, comparison);
    if (!diagnosis)
        return "No cause was found: there are no profiles to look in.";
    const char *text = say_worded(document, diagnosis, diagnosis_word);
    return diagnosis->proof == PROOF_NONE
               ? text
               : say(document, "%s %s", say_label(document, diagnosis->proof), text);
}

const char *say_excuse(Document *document, const Diagnosis *diagnosis)
{
    const char *excuse = say_worded(document, diagnosis, diagnosis_word_excuse);
    const char *label = diagnosis->excuse.kind == EXCUSE_OTHER_SOURCE ? "Perhaps no compiler bug:"
                        : diagnosis->excuse.kind == EXCUSE_OTHER_ENV  ? "The environment differs:"
                        : diagnosis->excuse.kind == EXCUSE_OTHER_REVISION
                            ? "The source differs:"
                            : "Probably no compiler bug:";
    return excuse ? say(document, "%s %s", label, excuse) : NULL;
}

void why_add(const Page *page, const Comparison *comparison)
{
    Document *document = page->document;
    g_autoptr(Diagnosis) diagnosis = diagnosis_new(page->analysis->assessment, comparison);
    document_paragraph(document, say_cause(page, comparison, diagnosis));
    if (!diagnosis)
        return;
    Block *list = document_list(document);
    block_add(list, say_pass(page, diagnosis->found_pass, BASE_AND_CELL), NULL);
    block_add(list, say_cure(page, diagnosis->found_cure, BASE_AND_CELL), NULL);
    block_add(list, say_cure(page, diagnosis->found_riskier, BASE_AND_CELL), NULL);
    for (guint i = 0; i < diagnosis->causes->len; i++)
        if (g_array_index(diagnosis->causes, Cause, i).is_root)
            block_add(list,
                      say_remark(page, comparison, &g_array_index(diagnosis->causes, Cause, i)),
                      NULL);
    block_add(list, say_excuse(document, diagnosis), NULL);
}

const char *say_slow_pass(const Page *page, const Comparison *comparison)
{
    g_autoptr(GArray) before =
        figures_of_cell(page->analysis, comparison->pair.base, FIGURE_PASS_SECONDS);
    g_autoptr(GArray) after =
        figures_of_cell(page->analysis, comparison->pair.cell, FIGURE_PASS_SECONDS);
    g_autoptr(GArray) passes = passes_compare(before, after);
    for (guint i = 0;
         i < passes->len && before->len && say_pass_cause(page->document, before, after); i++)
        if (g_array_index(passes, PassChange, i).seconds >
            g_array_index(passes, PassChange, i).base_seconds)
            return say(page->document, "in %s",
                       code(page->document, g_array_index(passes, PassChange, i).name));
    return NULL;
}

// Hot functions that training missed matter even where they cost nothing that could be seen.
const char *say_untrained(const Page *page)
{
    const Analysis *analysis = page->analysis;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GHashTable) told = g_hash_table_new(NULL, NULL);
    for (guint cell = 0; cell < analysis->workload->cell_count; cell++) {
        const GArray *profile =
            analysis->workload->cells[cell].remarks->len ? profile_of_cell(analysis, cell) : NULL;
        const gint64 least = profile ? profile_samples(profile) / 100 : 0;
        for (guint i = 0; profile && i < profile->len; i++) {
            const ProfileRow *row = &g_array_index(profile, ProfileRow, i);
            if (row->samples > least && !analysis->workload->cells[cell].recipe.partial &&
                function_is_untrained(&analysis->workload->cells[cell], row->host,
                                      row->host_file) &&
                g_hash_table_add(told, (gpointer)row->host))
                g_ptr_array_add(names, (gpointer)say_symbol(page->document, row->host));
        }
    }
    return names->len ? say(page->document,
                            "Training never reached %s, which the measured run spends time in; %s "
                            "optimises such code as usual.",
                            say_list(page->document, names, "or", 4),
                            code(page->document, "pgo = \"partial\""))
                      : NULL;
}
