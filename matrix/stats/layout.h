// Layout luck: unchanged code can run 10% faster or slower at another address. A small difference
// counts only if it is still there on average once both cells are shifted.
#pragma once

#include "matrix/stats/comparison.h"

// Alignment seldom does more than this, so a run checks no larger change. A search always does.
#define LARGEST_LUCK 0.25

// So many of the rounds that gave the verdict count again, as those of the unshifted code.
enum { LAYOUT_ROUNDS_AS_BUILT = 5 };

// Whether it shows a change of a size and a kind that luck could give.
gboolean layout_could_explain(const Assessment *assessment, const Comparison *comparison);
// Why the pair's code cannot be shifted; NULL when it can.
const char *layout_find_problem(const Assessment *assessment, const Pair *pair);
// Sets every comparison's `layout`.
void layout_assess(Assessment *assessment);
// Whether more rounds are unlikely to change the answer.
gboolean layout_is_settled(const Comparison *comparison);
