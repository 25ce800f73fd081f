// The files of a results folder that are about all of it: the reports, and the list of its bugs.
#pragma once

#include "reports/bug/issue.h"
#include "runners/process/outbox.h"

// Stages a file. Takes `text`.
gboolean outputs_put(const Outbox *outbox, const char *name, char *text, GError **error);
// Tells the user what was kept or renamed.
void outputs_tell(const Outbox *outbox);
// Delivers, and tells that.
gboolean outputs_deliver(Outbox *outbox, const char *prefix, GError **error);
// report.md, report.json and, where there are bugs, bugs/README.md. Returns the interned path
// under which report.md was written, or NULL.
const char *outputs_write_reports(const char *folder, const GPtrArray *analyses, GError **error);
// Makes the link `name` in the results folder lead to `target` within it, or removes the link if
// there is no such target.
gboolean outputs_link(const char *folder, const char *name, const char *target, GError **error);

// Stages in a bug's own folder what lists it among the bugs.
gboolean outputs_put_bug_entry(const Outbox *outbox, const Issue *issue, GError **error);
// As bugs_find(), with the folders that are in the results folder.
GPtrArray *outputs_find_bugs(const char *folder, const GPtrArray *analyses, const Analysis *also);
