// Takes a workload that another machine measured into a run. It goes by matrix/results/tables.c,
// so a new table needs nothing here.
#pragma once

#include "matrix/store/store.h"

// The current run of `from` has one workload, and the cells of the current run of `store`. It
// replaces `workload`, which must be there and have no readings yet. The caller commits.
gboolean store_merge_workload(Store *store, guint workload, Store *from, const char *node,
                              GError **error);
