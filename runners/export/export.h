// What it takes to build a measured cell in the user's own tree, without the tool.
#pragma once

#include "runners/export/upstream.h"
#include "runners/process/outbox.h"

// Opens the folder of an export. `part` is NULL, or a workload's own folder within it.
Outbox *export_open(const char *folder, const char *part, GError **error);
// Removes the workloads' own folders that an earlier export made there, but for those to `keep`.
gboolean export_remove_parts(const char *folder, const char *const *keep, GError **error);
// Fails in a shell that has sourced an env.sh, where no compiler is what its name says.
gboolean export_check_not_in_use(GError **error);
// Equal for two builds that one export serves. Free with g_free.
char *export_identity(const Build *build);
// Writes the export of the build that `upstream` is for, and fails unless a build with it gives the
// measured code. `price` is a sentence on what the cell gives up, or NULL.
gboolean export_build(Outbox *outbox, const Upstream *upstream, const char *cell_id,
                      const char *price, GError **error);
