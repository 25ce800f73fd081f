// The smallest set of items that still causes a loss, in about log2(count) tests for each member.
#pragma once

#include "matrix/search/answer.h"

// `chosen` has a place for each item.
typedef Answer (*SubsetTest)(void *data, const gboolean *chosen);

// All items together must have the loss, and none must not. Returns a place for each item, or NULL
// when told to stop. Items that no test could tell apart are all kept.
gboolean *subset_narrow(guint count, SubsetTest test, void *data);
