// How each kind of search is made, and which of them can say something about a regression.
#pragma once

#include "runners/search/search.h"

typedef struct {
    const Build *base, *cell;
    const Diagnosis *diagnosis;
    guint other_compilers; // installed versions that neither side has
} Regression;

typedef struct {
    void (*run)(Search *search); // leaves its answer in the Search
    gboolean needs_loss;         // which is confirmed first; other kinds time the ends themselves
    // Why `why` should not make it, or NULL. Itself NULL for one that always applies.
    const char *(*objection)(const Regression *regression);
} Searcher;

// It times nothing.
void search_reduce(Search *search);

// Makes a search, or goes on with it. Returns its number, or NO_INDEX.
int searches_make(const SearchSpec *spec, GError **error);

// What `why` has still to do.
typedef struct {
    GArray *kinds;    // SearchKind, in order
    char **compilers; // the installed versions of the slow cell's, oldest first
    gboolean reduces; // after them all
} SearchList;

SearchList *search_list_new(const Build *base, const Build *cell, const Diagnosis *diagnosis);
void search_list_free(SearchList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SearchList, search_list_free)

static inline gboolean regression_lacks_training(const Regression *regression)
{
    return diagnosis_differs_in(regression->diagnosis, DIFFERS_IN_TRAINING);
}

static inline gboolean regression_has_same_code(const Regression *regression)
{
    return diagnosis_differs_in(regression->diagnosis, DIFFERS_IN_FREQUENCY) ||
           diagnosis_differs_in(regression->diagnosis, DIFFERS_IN_PLACEMENT);
}
