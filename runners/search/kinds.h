// How each kind of search is made, and which of them can say something about a regression.
#pragma once

#include "runners/search/search.h"

typedef struct {
    const Build *base, *cell;
    const Diagnosis *diagnosis;
    char **compilers;      // the installed versions of the slow cell's, oldest first
    guint other_compilers; // those of them that neither side has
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

// Sets `compilers`, which the caller frees.
void regression_find_compilers(Regression *regression);
// Why `why` should not make that search; NULL when it should.
const char *regression_objection(const Regression *regression, SearchKind kind);
// About how long it takes if it soon finds what it seeks.
double regression_search_seconds(const Regression *regression, SearchKind kind,
                                 double round_seconds);

static inline gboolean regression_lacks_training(const Regression *regression)
{
    return diagnosis_differs_in(regression->diagnosis, DIFFERS_IN_TRAINING);
}

static inline gboolean regression_has_same_code(const Regression *regression)
{
    return diagnosis_differs_in(regression->diagnosis, DIFFERS_IN_FREQUENCY) ||
           diagnosis_differs_in(regression->diagnosis, DIFFERS_IN_PLACEMENT);
}
