// LLVM's -stats, as Figures named "pass - description". Repeated blocks are summed, except for
// statistics that are maxima.
#pragma once

#include "matrix/text/figures.h"

// `blocks` gets the number of blocks that were summed.
GArray *llvm_stats_read(const char *const *lines, guint *blocks);
// Takes any bytes.
GArray *llvm_stats_parse(const char *text);
