// Where to split a range, when some points cannot be tested.
#pragma once

#include "matrix/search/answer.h"

typedef Answer (*PointTest)(void *data, guint point);

// Tries the points strictly between `low` and `high`, from the middle outwards, until one answers.
// ANSWER_UNTESTABLE when none does, or there is none.
Answer middle_ask(guint low, guint high, PointTest test, void *data, guint *point);
