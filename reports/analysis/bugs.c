#include "reports/analysis/bugs.h"

#include "matrix/each.h"
#include "matrix/owner.h"
#include "matrix/pattern.h"
#include "matrix/search/answer.h"
#include "matrix/search/found.h"
#include "matrix/search/trace.h"
#include "matrix/sort.h"
#include "matrix/stats/retiming.h"
#include "matrix/words.h"
#include "reports/analysis/subject.h"

enum { SHORT_CASE_LINES = 60 };

static const Culprit *answer_of(const Loss *loss, SearchKind kind)
{
    return searches_answer(loss->analysis->workload, &loss->comparison.pair, kind);
}

static const Diagnosis *diagnosis_of(const Loss *loss)
{
    return analysis_diagnosis(loss->analysis, &loss->comparison);
}

// The release from which on all that were timed with the slow cell's flags have the time back.
static const char *find_mending_release(const Loss *loss)
{
    const WorkloadResults *workload = loss->analysis->workload;
    const Pair *pair = &loss->comparison.pair;
    const SearchRecord *search = searches_find(workload, pair, SEARCH_COMPILERS);
    const int own = release_of(workload->cells[pair->cell].outcome.compiler_version).major;
    const char *release = NULL;
    double left = loss->ratio;
    owned_for_each (const Culprit, step, search_culprits(workload, search)) {
        g_auto(GStrv) ends = pattern_first("^(.*) against \\S+ (\\d+)", step->versions);
        if (!ends || strtol(ends[2], NULL, 10) < own)
            continue;
        left *= step->ratio.value;
        if (!(left <= cure_limit(loss->ratio)))
            release = NULL;
        else if (!release)
            release = g_intern_string(ends[1]);
    }
    return release;
}

static BugStanding find_standing(const Loss *loss)
{
    const Comparison *comparison = &loss->comparison;
    gboolean was_missed = FALSE, was_seen_again = answer_of(loss, SEARCH_CURE) != NULL;
    owned_for_each (const SearchRecord, search,
                    searches_current(loss->analysis->workload, &comparison->pair)) {
        was_missed |= search->state == SEARCH_NOT_REPRODUCED;
        was_seen_again |= search->state != SEARCH_NOT_REPRODUCED && search->loss.low > 1;
    }
    if (comparison->judgement.verdict != VERDICT_SLOWER || (was_missed && !was_seen_again))
        return BUG_NO_LOSS;
    const Cause *root = diagnosis_root(diagnosis_of(loss));
    if (comparison_is_mostly_layout(comparison) || (root && root->kind == CAUSE_ALIGNMENT))
        return BUG_ALIGNMENT;
    if (diagnosis_of(loss)->attribution.kind != DUE_TO_COMPILER)
        return BUG_NOT_THE_COMPILERS;
    return loss->gone_in ? BUG_GONE : BUG_OPEN;
}

static gboolean is_proven(const Culprit *culprit)
{
    return culprit && culprit->ruling == RULING_PROVEN;
}

Loss loss_of(const Analysis *analysis, const Comparison *comparison)
{
    const SearchRecord *reducing = searches_reduction(analysis->workload, &comparison->pair);
    Loss loss = {analysis, *comparison,
                 .ratio = retiming_to_quote(analysis->assessment, comparison).loss.ratio};
    loss.gone_in = find_mending_release(&loss);
    loss.standing = find_standing(&loss);
    if (reducing)
        loss.reduction = workload_results_reduction(analysis->workload, reducing->number);
    if (!is_proven(answer_of(&loss, SEARCH_CURE)))
        loss.lacks |= LACKS_CURE;
    if (!answer_of(&loss, SEARCH_PASS))
        loss.lacks |= LACKS_PASS;
    // Neither a cause nor a case is sought in a compiler's own time.
    if (analysis->metric->runs_compiler)
        return loss;
    if (diagnosis_of(&loss)->proof != PROOF_PROVEN)
        loss.lacks |= LACKS_PROOF;
    if (!loss.reduction ||
        (reducing->state != SEARCH_FOUND && loss.reduction->lines > SHORT_CASE_LINES))
        loss.lacks |= LACKS_CASE;
    return loss;
}

static gboolean is_about(const Loss *loss, const char *workload, guint base, guint cell)
{
    return g_str_equal(analysis_name(loss->analysis), workload) &&
           loss->comparison.pair.base == base && loss->comparison.pair.cell == cell;
}

gboolean loss_is_subject(const Loss *loss, const Analysis *analysis)
{
    const Pair pair = analysis->subject->pair;
    return is_about(loss, analysis_name(analysis), pair.base, pair.cell);
}

char *loss_folder_name(const Analysis *analysis, Pair pair)
{
    const char *workload = analysis_name(analysis), *base = analysis_cell_id(analysis, pair.base),
               *cell = analysis_cell_id(analysis, pair.cell);
    g_autofree char *readable = g_strconcat(workload, "-", cell, NULL);
    g_autofree char *identity = words_join((const char *[]){workload, base, cell, NULL});
    g_autofree char *name = file_name_with_digest(readable, identity);
    return g_build_filename("bugs", name, NULL);
}

static const char *compiler_of(const Loss *loss, guint cell)
{
    return analysis_outcome(loss->analysis, cell)->compiler_version;
}

// What is unknown is not shared.
static gboolean share_mechanism(const Loss *a, const Loss *b)
{
    const Cause *root = diagnosis_root(diagnosis_of(a)),
                *other_root = diagnosis_root(diagnosis_of(b));
    const Culprit *pass = answer_of(a, SEARCH_PASS), *other_pass = answer_of(b, SEARCH_PASS);
    return a->standing == b->standing && root && other_root && root->kind == other_root->kind &&
           root->kind != CAUSE_OTHER && pass && other_pass &&
           passes_are_same(pass->name, other_pass->name) && pass->removed == other_pass->removed &&
           compiler_of(a, a->comparison.pair.base) == compiler_of(b, b->comparison.pair.base) &&
           compiler_of(a, a->comparison.pair.cell) == compiler_of(b, b->comparison.pair.cell);
}

static GPtrArray *list_cures(const Loss *loss)
{
    const WorkloadResults *workload = loss->analysis->workload;
    return search_culprits(workload, searches_find(workload, &loss->comparison.pair, SEARCH_CURE));
}

static gboolean is_cured_by(const Loss *loss, const char *flag)
{
    gboolean is_cured = FALSE;
    owned_for_each (const Culprit, cure, list_cures(loss))
        is_cured |= is_proven(cure) && cure->name == flag;
    return is_cured;
}

// Adds the loss if it belongs to the bug.
static gboolean bug_take(Bug *bug, const Loss *loss)
{
    if (!share_mechanism(loss, &g_array_index(bug->losses, Loss, 0)))
        return FALSE;
    owned_for_each (const Culprit, cure, list_cures(loss)) {
        gboolean cures_all = is_proven(cure);
        array_for_each (const Loss, member, bug->losses)
            cures_all &= is_cured_by(member, cure->name);
        if (cures_all) {
            bug->cure = cure->name;
            g_array_append_vals(bug->losses, loss, 1);
            return TRUE;
        }
    }
    return FALSE;
}

DEFINE_FREE(Bug, bug_free, losses, entries)

static Bug *add_bug(GPtrArray *bugs, BugStanding standing, double ratio)
{
    Bug *bug =
        NEW(Bug, g_array_new(FALSE, FALSE, sizeof(Loss)),
            g_array_new(FALSE, FALSE, sizeof(BugEntry)), .standing = standing, .ratio = ratio);
    g_ptr_array_add(bugs, bug);
    return bug;
}

// Adds it, unless it is there. FALSE if the results have no such comparison.
static gboolean add_loss(GArray *losses, const GPtrArray *analyses, const char *workload,
                         guint base, guint cell)
{
    array_for_each (const Loss, loss, losses)
        if (is_about(loss, workload, base, cell))
            return TRUE;
    pointers_for_each (const Analysis, analysis, analyses) {
        Comparison comparison;
        if (g_str_equal(analysis_name(analysis), workload) &&
            subject_compare(analysis->assessment, base, cell, &comparison)) {
            const Loss loss = loss_of(analysis, &comparison);
            g_array_append_val(losses, loss);
            return TRUE;
        }
    }
    return FALSE;
}

static void add_findings(GArray *losses, const Analysis *analysis, const GPtrArray *findings)
{
    pointers_for_each (const Finding, finding, findings) {
        const Loss loss = loss_of(analysis, finding->strongest);
        g_array_append_val(losses, loss);
    }
}

SORT_KEY(largest_first, Loss, item->ratio, FALLING)
SORT_KEY(smallest_program_first, Loss,
         analysis_outcome(item->analysis, item->comparison.pair.cell)->text_bytes, RISING)
SORT_KEY(smallest_case_first, Loss, item->reduction ? item->reduction->bytes : G_MAXINT, RISING)
SORT_KEY(readiest_first, Loss, __builtin_popcount(item->lacks), RISING)

// Orders its losses, and gives it their folders. GLib's sort is stable, so the last key counts
// most.
static void complete(Bug *bug, const GArray *entries)
{
    g_array_sort(bug->losses, smallest_program_first);
    g_array_sort(bug->losses, smallest_case_first);
    g_array_sort(bug->losses, readiest_first);
    array_for_each (const Loss, loss, bug->losses) {
        bug->lacks |= loss_index == 0 ? loss->lacks : 0;
        array_for_each (const BugEntry, entry, entries)
            if (entry->run == loss->analysis->results->run.started &&
                is_about(loss, entry->workload, entry->base, entry->cell))
                g_array_append_vals(bug->entries, entry, 1);
    }
    if (bug->entries->len)
        bug->lacks |= g_array_index(bug->entries, BugEntry, 0).lacks;
}

static int best_first(gconstpointer a, gconstpointer b)
{
    const Bug *x = *(Bug *const *)a, *y = *(Bug *const *)b;
    if (x->standing != y->standing)
        return ORDER(x->standing, y->standing);
    const int lacks = ORDER(__builtin_popcount(x->lacks), __builtin_popcount(y->lacks));
    return lacks ? lacks : ORDER(y->ratio, x->ratio);
}

GPtrArray *bugs_find(const GPtrArray *analyses, const GArray *entries, const Analysis *also)
{
    GPtrArray *bugs = g_ptr_array_new_with_free_func((GDestroyNotify)bug_free);
    g_autoptr(GArray) losses = g_array_new(FALSE, FALSE, sizeof(Loss));
    pointers_for_each (const Analysis, analysis, analyses) {
        add_findings(losses, analysis, analysis->regressions);
        add_findings(losses, analysis, analysis->lucky_losses);
    }
    if (also)
        add_loss(losses, analyses, analysis_name(also), also->subject->pair.base,
                 also->subject->pair.cell);
    g_autoptr(GPtrArray) earlier = g_ptr_array_new();
    array_for_each (const BugEntry, entry, entries)
        if (entry->run != analyses_results(analyses)->run.started ||
            !add_loss(losses, analyses, entry->workload, entry->base, entry->cell))
            g_array_append_vals(add_bug(earlier, BUG_EARLIER, 0)->entries, entry, 1);
    g_array_sort(losses, largest_first);
    array_for_each (const Loss, loss, losses) {
        gboolean is_taken = FALSE;
        pointers_for_each (Bug, bug, bugs)
            is_taken = is_taken || bug_take(bug, loss);
        if (!is_taken)
            g_array_append_vals(add_bug(bugs, loss->standing, loss->ratio)->losses, loss, 1);
    }
    pointers_for_each (Bug, bug, bugs)
        complete(bug, entries);
    g_ptr_array_sort(bugs, best_first);
    g_ptr_array_extend(bugs, earlier, NULL, NULL);
    return bugs;
}

char **bug_workloads(const Bug *bug)
{
    char **names = g_new0(char *, 1);
    array_for_each (const Loss, loss, bug->losses)
        if (!g_strv_contains(WORDS(names), analysis_name(loss->analysis)))
            words_append(&names, analysis_name(loss->analysis));
    return names;
}
