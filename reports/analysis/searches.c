#include "reports/analysis/searches.h"

#include "matrix/search/answer.h"
#include "matrix/search/ruling.h"

static gboolean is_superseded(const GArray *all, const SearchRecord *search)
{
    const gboolean ended = search->state != SEARCH_UNFINISHED;
    for (guint i = 0; i < all->len; i++) {
        const SearchRecord *other = &g_array_index(all, SearchRecord, i);
        const gboolean other_ended = other->state != SEARCH_UNFINISHED;
        if (search_same_question(search, other) &&
            (ended == other_ended ? other->number > search->number : other_ended))
            return TRUE;
    }
    return FALSE;
}

GPtrArray *searches_current(const WorkloadResults *workload, const Pair *pair)
{
    GPtrArray *current = g_ptr_array_new();
    for (guint i = 0; i < workload->searches->len; i++) {
        SearchRecord *search = &g_array_index(workload->searches, SearchRecord, i);
        if ((!pair || (search->base == (int)pair->base && search->cell == (int)pair->cell)) &&
            !is_superseded(workload->searches, search))
            g_ptr_array_add(current, search);
    }
    return current;
}

const SearchRecord *searches_reduction(const WorkloadResults *workload, const Pair *pair)
{
    g_autoptr(GPtrArray) searches = searches_current(workload, pair);
    for (guint i = 0; i < searches->len; i++)
        if (((const SearchRecord *)searches->pdata[i])->kind == SEARCH_REDUCE)
            return searches->pdata[i];
    return NULL;
}

GPtrArray *search_culprits(const WorkloadResults *workload, const SearchRecord *search)
{
    GPtrArray *culprits = g_ptr_array_new();
    for (guint i = 0; i < workload->culprits->len; i++)
        if (g_array_index(workload->culprits, Culprit, i).search == search->number)
            g_ptr_array_add(culprits, &g_array_index(workload->culprits, Culprit, i));
    return culprits;
}

gboolean search_culprits_are_needed(const SearchRecord *search)
{
    return answer_is_cure(search->rest, search->loss.value) == ANSWER_YES;
}

double culprit_share_gone(const SearchRecord *search, const Culprit *cure)
{
    return cure->ruling == RULING_NONE ? share_gone(search->loss.value, cure->ratio.value)
                                       : cure->gone.value;
}

CureTally search_tally(const WorkloadResults *workload, const SearchRecord *search)
{
    CureTally tally = {0};
    const char *plain = NULL; // the first code that is screened has no flag added
    for (guint i = 0; i < workload->search_steps->len; i++) {
        const SearchStep *step = &g_array_index(workload->search_steps, SearchStep, i);
        if (step->search != search->number || step->status != STATUS_OK)
            continue;
        tally.timed += step->role == ROLE_TRIAL;
        if (step->role != ROLE_SCREEN)
            continue;
        tally.screened += plain != NULL;
        plain = plain ? plain : step->digest;
        tally.changing += strcmp(plain, step->digest) != 0;
    }
    return tally;
}
