// What ends a finding: its cause, the pass and the cure, or that none was found.
#include "matrix/diagnosis/counts.h"
#include "matrix/diagnosis/rules/rule.h"
#include "matrix/diagnosis/wording.h"
#include "matrix/search/found.h"
#include "reports/analysis/passes.h"
#include "reports/analysis/symbols.h"
#include "reports/pages/figures.h"
#include "reports/pages/pages.h"

#include <string.h>

// Of the loss: a refuted change that never seemed to hold this much is no news.
#define LEAST_TO_TELL 0.2
#define NEXT_TO_NONE 0.02 // of the slow cell's loads and stores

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
    g_autoptr(GArray) changes = passes_of_pair(page->analysis, &comparison->pair);
    if (changes->len == 0)
        return "No cause was found: there are no pass times of both sides.";
    const char *cause = say_pass_cause(page->document, changes);
    return cause ? say(page->document, "%s %s", say_label(page->document, PROOF_LIKELY), cause)
                 : "No cause was found: no pass stands out.";
}

static const char *say_remark(Document *document, const Cause *cause, Sides sides)
{
    if (!cause->is_root || !cause->remark)
        return NULL;
    if (cause_types[cause->kind]->difference == DIFFERS_IN_TRAINING)
        return say(document, "Profile: %s.", cause->remark);
    return say(document, "From the compiler, for %s: %s",
               cause->remark_is_of_base ? sides.base : sides.cell, cause->remark);
}

// What the pass at fault said of the slow function on that side alone, unless a cause has a remark.
static const char *say_remarks_of_pass(Document *document, const Diagnosis *diagnosis, Sides sides)
{
    enum { MOST_REMARKS = 3 };
    const Culprit *pass = diagnosis->found_pass;
    const Cause *root = diagnosis_root(diagnosis);
    if (!pass || !root || root->remark)
        return NULL;
    const Contrast *contrast = diagnosis->contrast;
    const CellResults *own = pass->removed ? contrast->base : contrast->cell;
    const CellResults *other = pass->removed ? contrast->cell : contrast->base;
    g_autofree char *mark = g_strdup_printf("[%s]", pass->name);
    Block *said = document_draft(document);
    array_for_each (const Remark, remark, own->remarks)
        if (remark->function == diagnosis->function && g_str_has_suffix(remark->text, mark) &&
            !cell_has_remark(other, remark))
            block_say(said, "%s", remark->text);
    if (block_is_empty(said))
        return NULL;
    return say(document, "From the compiler, for %s: %s", pass->removed ? sides.base : sides.cell,
               block_join(said, "and", MOST_REMARKS));
}

static const char *say_cause(const Page *page, const Comparison *comparison)
{
    Document *document = page->document;
    if (page->analysis->metric->runs_compiler)
        return say_compile_cause(page, comparison);
    const Diagnosis *diagnosis = analysis_diagnosis(page->analysis, comparison);
    const char *text = say_worded(document, diagnosis, diagnosis_word);
    return diagnosis->proof == PROOF_NONE
               ? text
               : say(document, "%s %s", say_label(document, diagnosis->proof), text);
}

const char *say_attribution(Document *document, const Diagnosis *diagnosis)
{
    const char *text = say_worded(document, diagnosis, diagnosis_word_attribution);
    return text ? say(document, "%s %s", diagnosis_attribution_label(diagnosis), text) : NULL;
}

static const char *say_brief(Document *document, const Cause *cause)
{
    g_autofree char *text = cause_word_briefly(cause, &(Quoting){quote, document});
    return say(document, "%s", text);
}

static const char *say_sum(Document *document, CountSum sum)
{
    g_autofree char *after = count_in_words(sum.cell), *before = count_in_words(sum.base);
    return g_str_equal(after, before) ? say(document, "%s on both sides", after)
                                      : say(document, "%s instead of %s", after, before);
}

static const char *say_counts(const Page *page, const Diagnosis *diagnosis, Sides sides)
{
    Document *document = page->document;
    const SearchRecord *search =
        searches_find(page->analysis->workload, &diagnosis->pair, SEARCH_COUNTS);
    if (!diagnosis->contrast->is_counted)
        return search && search->detail
                   ? say(document, "Instructions were not counted: %s.", search->detail)
                   : NULL;
    const Site *site = diagnosis->function ? diagnosis->site : NULL;
    g_autoptr(GArray) counts = counts_by_line(diagnosis->contrast, site);
    const CountSum all = counts_add_up(counts, NULL, 0);
    const LineCount *most = counts_most_grown(counts);
    const char *text = say(document, "Instructions executed in %s by %s: %s",
                           site ? "and around that code" : "the program's own code", sides.cell,
                           say_sum(document, all));
    if (!most || all.cell <= all.base)
        return say(document, "%s.", text);
    return say(document, "%s; %s grew most, %s.", text, most->class->plural,
               say_sum(document, counts_add_up(counts, most->class, 0)));
}

static double count_accesses(const SiteSide *side)
{
    return weigh(side, CLASS_LOAD | CLASS_STORE).executed - weigh(side, CLASS_STACK).executed;
}

// A benchmark that never reads its result measures whether the compiler notices.
static const char *say_deleted_work(Document *document, const Diagnosis *diagnosis, Sides sides)
{
    const Site *site = diagnosis->site;
    if (!site || !diagnosis->contrast->is_counted ||
        !diagnosis_has(diagnosis, CAUSE_LOST_INLINING) ||
        !(count_accesses(&site->base) < NEXT_TO_NONE * count_accesses(&site->cell)))
        return NULL;
    return say(document,
               "There %s executes next to no loads or stores. So with the call inlined, the "
               "compiler may have deleted work whose result is never used; the loss is then "
               "that work, and not the call.",
               sides.base);
}

// "the base with `-fx` has this change, and shows 20% of the loss"
static const char *say_observation(Document *document, const Diagnosis *diagnosis,
                                   const Hypothesis *hypothesis, Sides sides)
{
    const Observation *seen = &hypothesis->ground;
    // A count is taken to be gone once it is down by half.
    const char *lacks = hypothesis->cause.rule->needs_counts ? "lacks most or all of" : "lacks";
    enum { LONGEST_REPEATED = 40 };
    const gboolean is_long_cure =
        g_strcmp0(seen->label, diagnosis->cure) == 0 && strlen(seen->label) > LONGEST_REPEATED;
    const char *build = is_long_cure ? "the cure below" : code(document, seen->label);
    if (seen->variation == VARIED_ASSEMBLY)
        build = say(document, "%s with %s instructions edited", sides.cell,
                    seen->is_aimed ? "only those" : "other");
    else if (seen->variation != VARIED_OTHER_CELL)
        build = say(document, "%s with %s",
                    seen->variation == VARIED_BASE_FLAGS ? sides.base : sides.cell, build);
    const double share = seen->loss_share.value;
    return say(document, "%s %s this change, and %s %s of the loss", build,
               seen->presence == CHANGE_IS_THERE ? "has" : lacks,
               seen->variation == VARIED_BASE_FLAGS || seen->variation == VARIED_OTHER_CELL
                   ? "shows"
                   : "is left with",
               share < 0.01 ? "none" : say_share(document, MIN(share, 1)));
}

static void add_tests(const Page *page, const Diagnosis *diagnosis, Sides sides, Block *list)
{
    Document *document = page->document;
    const SearchRecord *search =
        searches_find(page->analysis->workload, &diagnosis->pair, SEARCH_CAUSE);
    const Hypothesis *proven = diagnosis->proven;
    if (proven)
        block_say(list, "Proof: %s.%s", say_observation(document, diagnosis, proven, sides),
                  proven->standing == STANDING_COUNTED
                      ? " The extra instructions are enough to account for it."
                      : "");
    array_for_each (const Hypothesis, other, diagnosis->hypotheses)
        if (other->standing == STANDING_REFUTED && hypothesis_most_share(other) >= LEAST_TO_TELL)
            block_say(list, "Not the cause: %s, since %s.", say_brief(document, &other->cause),
                      other->ground.label ? say_observation(document, diagnosis, other, sides)
                                          : "no more such instructions are executed");
    if (!proven && search && search->detail)
        block_say(list, "What the cure undoes, by a comparison of the two builds: %s",
                  search->detail);
}

Block *cause_add(const Page *page, const Comparison *comparison, Sides sides)
{
    const Diagnosis *diagnosis = analysis_diagnosis(page->analysis, comparison);
    document_paragraph(page->document, say_cause(page, comparison));
    Block *list = document_list(page->document);
    add_tests(page, diagnosis, sides, list);
    block_add(list, say_counts(page, diagnosis, sides), NULL);
    block_add(list, say_deleted_work(page->document, diagnosis, sides), NULL);
    block_add(list, say_pass(page, diagnosis->found_pass, sides), NULL);
    block_add(list, say_cure(page, diagnosis->found_cure, sides), NULL);
    block_add(list, say_cure(page, diagnosis->found_riskier, sides), NULL);
    array_for_each (const Cause, cause, diagnosis->causes)
        block_add(list, say_remark(page->document, cause, sides), NULL);
    block_add(list, say_remarks_of_pass(page->document, diagnosis, sides), NULL);
    return list;
}

void why_add(const Page *page, const Comparison *comparison)
{
    const Sides cells = {say_cell(page, comparison->pair.base),
                         say_cell(page, comparison->pair.cell)};
    block_add(cause_add(page, comparison, cells),
              say_attribution(page->document, analysis_diagnosis(page->analysis, comparison)),
              NULL);
}

const char *say_slow_pass(const Page *page, const Comparison *comparison)
{
    g_autoptr(GArray) changes = passes_of_pair(page->analysis, &comparison->pair);
    g_autoptr(GArray) blamed = passes_to_blame(changes);
    const PassChange *first = blamed->len ? &g_array_index(blamed, PassChange, 0) : NULL;
    if (!first || first->seconds < first->base_seconds)
        return NULL;
    return say(page->document, "in `%s`", first->name);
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
    const char *advice =
        analysis->results->tried ? "" : "; `pgo = \"partial\"` optimises such code as usual";
    return names->len ? say(page->document,
                            "Training never reached %s, which the measured run spends time in%s.",
                            say_list(page->document, names, "or", 4), advice)
                      : NULL;
}
