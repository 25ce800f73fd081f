#include "matrix/stats/tried.h"

#include "matrix/each.h"
#include "matrix/search/edits.h"
#include "matrix/search/found.h"
#include "matrix/sort.h"
#include "matrix/words.h"

#include <math.h>

#define PARTIAL_TRAINING "-fprofile-partial-training"

enum { MOST_ADDED = 3 };

static gboolean has_cell(const GArray *cells, guint cell)
{
    array_for_each (const guint, other, cells)
        if (*other == cell)
            return TRUE;
    return FALSE;
}

const char *tried_flags(const Grid *grid, guint cell)
{
    const guint axis = grid->axes->len - 1;
    const int level = grid_cell(grid, cell)->levels[axis];
    return level ? grid_level_name(grid, axis, level) : NULL;
}

// The cell of the run that one of the race is, or comes from; or NO_INDEX.
static int find_origin(const Results *results, guint cell)
{
    g_autofree int *levels = g_memdup2(grid_cell(results->tried->grid, cell)->levels,
                                       results->tried->grid->axes->len * sizeof *levels);
    levels[results->tried->grid->axes->len - 1] = 0;
    g_autofree char *id = grid_format(results->tried->grid, levels);
    return GPOINTER_TO_INT(g_hash_table_lookup(results->grid->index_by_id, id)) - 1;
}

// Equal text is at one address.
static gboolean is_same_program(const WorkloadResults *own, int cell, const WorkloadResults *raced,
                                guint raced_cell)
{
    if (cell == NO_INDEX)
        return FALSE;
    const Outcome *a = &own->cells[cell].outcome, *b = &raced->cells[raced_cell].outcome;
    return own->record.name == raced->record.name && own->record.run == raced->record.run &&
           a->digest == b->digest && a->status == b->status &&
           (!a->input_digests ||
            (b->input_digests && g_strv_equal(WORDS(a->input_digests), WORDS(b->input_digests))));
}

static gboolean race_fits(const Results *results)
{
    const Results *raced = results->tried;
    if (!raced || !raced->run.finished || raced->run.cpu != results->run.cpu ||
        raced->run.metric != results->run.metric ||
        raced->workloads->len != results->workloads->len)
        return FALSE;
    pointers_for_each (const WorkloadResults, workload, results->workloads)
        for (guint cell = 0; cell < raced->grid->cells->len; cell++)
            if (!tried_flags(raced->grid, cell) &&
                !is_same_program(workload, find_origin(results, cell),
                                 raced->workloads->pdata[workload_index], cell))
                return FALSE;
    return TRUE;
}

Tried *tried_new(const Recommendation *own)
{
    if (own->problem || !race_fits(own->results))
        return NULL;
    g_autoptr(Tried) tried = NEW(Tried, .choice = recommendation_new(own->results->tried, NULL));
    const Recommendation *choice = tried->choice;
    if (choice->problem || find_origin(own->results, choice->baseline) != (int)own->baseline)
        return NULL;
    const Grid *grid = choice->results->grid;
    gboolean has_incumbent = FALSE;
    tried->is_adopted = tried_flags(grid, choice->cell) != NULL;
    array_for_each (const guint, cell, choice->ranking) {
        if (tried_flags(grid, *cell))
            continue;
        const guint origin = (guint)find_origin(own->results, *cell);
        // A later run of the same programs may put another of several close cells first.
        if (origin == own->cell ||
            (!has_incumbent && (has_cell(own->same, origin) || has_cell(own->unsettled, origin)))) {
            tried->incumbent = *cell;
            has_incumbent = TRUE;
        }
        tried->is_adopted &=
            recommendation_judge(choice, *cell, choice->cell).verdict == VERDICT_FASTER;
    }
    return has_incumbent ? g_steal_pointer(&tried) : NULL;
}

const Recommendation *tried_outcome(const Tried *tried, const Recommendation *own)
{
    return tried && tried->is_adopted ? tried->choice : own;
}

const WorkloadResults *tried_find_failure(const Tried *tried, guint cell)
{
    pointers_for_each (const WorkloadResults, workload, tried->choice->results->workloads)
        if (workload->cells[cell].outcome.status != STATUS_OK)
            return workload;
    return NULL;
}

static Proposal *find_proposal(const GArray *proposals, guint origin, const char *flags)
{
    array_for_each (Proposal, proposal, proposals)
        if (proposal->origin == origin && proposal->flags == g_intern_string(flags))
            return proposal;
    return NULL;
}

// Whether the run has that build already: pgo=partial beside pgo=on, or -fx beside -fno-x.
static gboolean has_build(const WorkloadResults *workload, guint origin, const char *flags)
{
    const Recipe *slow = &workload->cells[origin].recipe;
    for (guint cell = 0; cell < workload->cell_count; cell++) {
        const Recipe *other = &workload->cells[cell].recipe;
        if (!other->compiler || recipes_differ_in_revision(slow, other))
            continue;
        g_autoptr(Edits) edits = edits_between(slow, other);
        if (edits->edits->len == 1 && !g_strcmp0(g_array_index(edits->edits, Edit, 0).to, flags))
            return TRUE;
    }
    return FALSE;
}

// The like losses that no search has looked at: those of the same program or, for partial
// training, of any. On a log scale, and summed.
static double sum_like_losses(const Recommendation *own, const WorkloadResults *cured, Pair pair,
                              gboolean is_partial)
{
    double sum = 0;
    pointers_for_each (const Assessment, assessment, own->overall.assessments) {
        const WorkloadResults *other = assessment->workload;
        const Judgement loss = assessment_judge(assessment, pair.base, pair.cell);
        const gboolean is_alike = is_partial || other->cells[pair.base].outcome.digest ==
                                                    cured->cells[pair.base].outcome.digest;
        if (is_alike && loss.verdict == VERDICT_SLOWER && !searches_find(other, &pair, SEARCH_CURE))
            sum += log(loss.ratio);
    }
    return sum;
}

// Between two cells a cure is of use only if it leaves both behind. Among more, and for partial
// training, it gets the benefit of the doubt.
static gboolean must_lead(const Recommendation *own, const char *flags)
{
    return own->results->grid->cells->len == 2 && !g_str_equal(flags, PARTIAL_TRAINING);
}

// A cure is expected to do what it did where it was found, and to remove the like losses.
static void add_cures(GArray *proposals, const Recommendation *own, const Assessment *assessment)
{
    const WorkloadResults *workload = assessment->workload;
    g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
    owned_for_each (const SearchRecord, search, searches_current(workload, NULL)) {
        const Pair pair = {.base = (guint)search->base, .cell = (guint)search->cell};
        const Culprit *cure =
            search->kind == SEARCH_CURE ? searches_answer(workload, &pair, SEARCH_CURE) : NULL;
        const gboolean is_partial = cure && g_str_equal(cure->name, PARTIAL_TRAINING);
        if (!cure || !(cure->ruling == RULING_PROVEN || is_partial) ||
            !has_cell(own->ranking, pair.cell) || has_build(workload, pair.cell, cure->name) ||
            !g_hash_table_add(counted, GUINT_TO_POINTER(pair.cell + 1)))
            continue;
        const double left = must_lead(own, cure->name) ? cure->ratio.high : cure->ratio.low;
        const guint count = own->overall.assessments->len;
        if (!find_proposal(proposals, pair.cell, cure->name)) {
            const double like = sum_like_losses(own, workload, pair, is_partial);
            const Proposal first = {pair.cell, cure->name, own->scores[pair.cell] - like / count};
            g_array_append_val(proposals, first);
        }
        // That takes the place of the loss that is in the score, which the search's may not equal.
        const Judgement loss = overall_judge_in(&own->overall, assessment, pair.base, pair.cell);
        find_proposal(proposals, pair.cell, cure->name)->score += log(left / loss.ratio) / count;
    }
}

SORT_KEY(best_first, Proposal, item->score, RISING)

GArray *tried_proposals(const Recommendation *own)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Proposal));
    GArray *proposals = g_array_new(FALSE, FALSE, sizeof(Proposal));
    if (own->problem)
        return proposals;
    pointers_for_each (const Assessment, assessment, own->overall.assessments)
        add_cures(all, own, assessment);
    g_array_sort(all, best_first);
    // It must matter to the mean, which one loss among many workloads seldom does.
    const double threshold = own->overall.threshold;
    array_for_each (const Proposal, proposal, all) {
        const double margin = must_lead(own, proposal->flags) ? -threshold : threshold;
        if (proposal->score < own->scores[proposal->origin] - threshold &&
            proposal->score < own->scores[own->cell] + margin && proposals->len < MOST_ADDED)
            g_array_append_val(proposals, *proposal);
    }

    g_autoptr(Tried) tried = tried_new(own);
    const Grid *grid = tried ? tried->choice->results->grid : NULL;
    guint unraced = proposals->len;
    for (guint cell = 0; tried && cell < grid->cells->len; cell++) {
        const Proposal raced = {.origin = (guint)find_origin(own->results, cell),
                                .flags = g_intern_string(tried_flags(grid, cell))};
        if (find_proposal(proposals, raced.origin, raced.flags))
            unraced--;
        else if (tried->is_adopted && cell == tried->choice->cell)
            g_array_append_val(proposals, raced); // a new race replaces the last
    }
    return g_array_set_size(proposals, unraced ? proposals->len : 0);
}
