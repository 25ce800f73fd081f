// The items that each work alone, found by trying many at once.
#pragma once

#include "matrix/search/answer.h"

// For several items, ANSWER_NO rules them all out; anything else is reason to look closer, since
// one item can hide what another does.
typedef Answer (*GroupTest)(void *data, guint first, guint count);

// guint: the items for which the test alone said yes, in order. NULL when told to stop.
GArray *groups_find(guint count, guint group_size, GroupTest test, void *data);
