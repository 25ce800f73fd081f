// Layout luck: unchanged code can run 10% faster or slower at another address. A small difference
// counts only if it is still there on average once both cells are shifted.
#pragma once

#include "matrix/stats/comparison.h"

// Alignment has not been seen to do more than this.
#define LARGEST_LUCK 0.25

// So many of the rounds that gave the verdict count again, as those of the unshifted code.
enum { LAYOUT_ROUNDS_AS_BUILT = 5 };

// Whether it shows a change of a size and a kind that luck could give.
gboolean layout_could_explain(const Assessment *assessment, const Comparison *comparison);
// Sets every comparison's `layout`.
void layout_assess(Assessment *assessment);
// Whether more rounds are unlikely to change the answer.
gboolean layout_is_settled(const Comparison *comparison);
