// The recommendation as reports use it, and which losses are only between two compiler families.
#pragma once

#include "matrix/stats/recommendation.h"
#include "reports/analysis/analysis.h"

// Borrows from `analyses`.
Recommendation *choice_recommend(const GPtrArray *analyses);
// The compiler and the flags that the cell has in every workload; NULL if it was built elsewhere.
char *choice_command(const Recommendation *recommendation);
// Whether some workload trained the cell on the very run that is measured.
gboolean choice_is_trained_on_measured(const Recommendation *recommendation);

// Whether the pages give the recommendation. Of two cells in one workload, their verdict says all.
gboolean choice_is_offered(const Results *results);
// Whether it only says that GCC beats Clang, or the reverse, where there is a choice to be made.
gboolean comparison_spans_families(const Analysis *analysis, const Comparison *comparison);
gboolean finding_spans_families(const Analysis *analysis, const Finding *finding);
// The first regression within one family; NULL when there is none.
const Finding *choice_real_regression(const Analysis *analysis);

// What each cell of a recommendation's ranking costs to build, and which are worth their cost.

// Compile time is taken once, so two that are closer than this factor count as equal.
#define CLEARLY_DEARER 1.25

// Geometric means over the workloads; NAN when unknown.
typedef struct {
    double compile_seconds, text_bytes;
} BuildCost;

BuildCost choice_cost(const Recommendation *recommendation, guint cell);

typedef struct {
    guint cell, trainings;
    Judgement gain; // against the baseline, in the ordinary rounds
    double compile_seconds;
    gboolean unbeaten;
} Offer;

// Offer, best first, for each cell whose figures are known. A cell is beaten by one that needs no
// more training, and is either faster and no dearer, or as fast and cheaper.
GArray *costs_offers(const Recommendation *recommendation);
gboolean cell_list_has(const GArray *cells, guint cell);
