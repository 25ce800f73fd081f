// The bugs of a results folder, side by side. `bugs` are as bugs_find() gives them.
#pragma once

#include "reports/analysis/bugs.h"
#include "reports/document/document.h"

// bugs/README.md. It borrows from the bugs.
Document *bug_index_document(const GPtrArray *bugs);
// The same in one short table, with which `why --all` ends.
void bug_table_add(Document *document, const GPtrArray *bugs);
// "`a`", or "`a` with `pgo=on`" where a workload has several pairs of cells.
const char *say_loss_name(Document *document, const Analysis *analysis, Pair pair);
// For a bug's text: its losses other than the analysis's subject. NULL when there are none.
const char *say_other_losses(Document *document, const Bug *bug, const Analysis *analysis);
