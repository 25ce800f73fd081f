#include "matrix/search/found.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/search/answer.h"
#include "matrix/words.h"

static gboolean is_superseded(const GArray *all, const SearchRecord *search)
{
    const gboolean ended = search->state != SEARCH_UNFINISHED;
    array_for_each (const SearchRecord, other, all) {
        const gboolean other_ended = other->state != SEARCH_UNFINISHED;
        if (search_same_question(search, other) &&
            (ended == other_ended ? other->number > search->number : other_ended))
            return TRUE;
    }
    return FALSE;
}

static gboolean is_current(const WorkloadResults *workload, const Pair *pair,
                           const SearchRecord *search)
{
    return (!pair || (search->base == (int)pair->base && search->cell == (int)pair->cell)) &&
           !is_superseded(workload->searches, search);
}

GPtrArray *searches_current(const WorkloadResults *workload, const Pair *pair)
{
    GPtrArray *current = g_ptr_array_new();
    array_for_each (SearchRecord, search, workload->searches)
        if (search_kind(search)->finds != FINDS_EVIDENCE && is_current(workload, pair, search))
            g_ptr_array_add(current, search);
    return current;
}

const SearchRecord *searches_find(const WorkloadResults *workload, const Pair *pair,
                                  SearchKind kind)
{
    array_for_each (const SearchRecord, search, workload->searches)
        if (search->kind == kind && is_current(workload, pair, search))
            return search;
    return NULL;
}

Price cell_price_of_adding(const WorkloadResults *workload, guint cell, const char *const *flags)
{
    return price_of_adding(WORDS(workload->cells[cell].recipe.flags), flags,
                           workload->definition.build != NULL);
}

gboolean base_allows(const WorkloadResults *workload, const Pair *pair, const char *flags)
{
    g_auto(GStrv) words = words_split(flags, NULL);
    return words && !cell_price_of_adding(workload, pair->base, WORDS(words)).costs;
}

Price culprit_price(const WorkloadResults *workload, const Culprit *culprit)
{
    const SearchRecord *search = &g_array_index(workload->searches, SearchRecord, culprit->search);
    g_auto(GStrv) flags =
        search_kind(search)->finds == FINDS_CURES ? words_split(culprit->name, NULL) : NULL;
    return flags ? cell_price_of_adding(workload, (guint)search->cell, WORDS(flags)) : (Price){0};
}

static GPtrArray *list_culprits(const WorkloadResults *workload, const SearchRecord *search,
                                gboolean priced)
{
    GPtrArray *culprits = g_ptr_array_new();
    array_for_each (Culprit, culprit, workload->culprits)
        if (search && culprit->search == search->number &&
            (culprit_price(workload, culprit).costs != COST_NONE) == priced)
            // A cure that a later search found to be better names the one that it replaces.
            g_ptr_array_insert(culprits, search->kind == SEARCH_CURE && culprit->before ? 0 : -1,
                               culprit);
    return culprits;
}

GPtrArray *search_culprits(const WorkloadResults *workload, const SearchRecord *search)
{
    return list_culprits(workload, search, FALSE);
}

GPtrArray *search_riskier(const WorkloadResults *workload, const SearchRecord *search)
{
    return list_culprits(workload, search, TRUE);
}

const Culprit *searches_answer(const WorkloadResults *workload, const Pair *pair, SearchKind kind)
{
    g_autoptr(GPtrArray) culprits = search_culprits(workload, searches_find(workload, pair, kind));
    return culprits->len ? culprits->pdata[0] : NULL;
}

const Culprit *searches_riskier(const WorkloadResults *workload, const Pair *pair)
{
    g_autoptr(GPtrArray) flags =
        search_riskier(workload, searches_find(workload, pair, SEARCH_CURE));
    return flags->len ? flags->pdata[0] : NULL;
}

gboolean search_culprits_are_needed(const SearchRecord *search)
{
    return answer_is_cure(search->rest, search->loss.value) == ANSWER_YES;
}

CureTally search_tally(const WorkloadResults *workload, const SearchRecord *search)
{
    CureTally tally = {0};
    const char *plain = NULL; // the first code that is screened has no flag added
    array_for_each (const SearchStep, step, workload->search_steps) {
        if (step->search != search->number || step->status != STATUS_OK)
            continue;
        tally.timed += step->role == ROLE_TRIAL;
        if (step->role != ROLE_SCREEN || !step->digest)
            continue;
        tally.has_screened = TRUE;
        plain = plain ? plain : step->digest;
        tally.changing += strcmp(plain, step->digest) != 0;
    }
    return tally;
}

Majors culprit_majors(const Culprit *step)
{
    g_auto(GStrv) numbers = pattern_first("^(\\S+) (\\d+)\\S* against \\1 (\\d+)", step->versions);
    if (!numbers)
        return (Majors){0, 0};
    return (Majors){(int)strtol(numbers[3], NULL, 10), (int)strtol(numbers[2], NULL, 10)};
}
