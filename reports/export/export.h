// The formats for other programs. Callers check `out` for errors.
#pragma once

#include "reports/analysis/diff.h"
#include "reports/analysis/tracks.h"

#include <stdio.h>

enum { JSON_SCHEMA = 1 };

// report.json, as docs/json.md describes it. `analyses` has one Analysis for each workload. `bugs`
// are those of the results folder, or NULL where those are not known.
void json_write_report(FILE *out, const GPtrArray *analyses, const GPtrArray *bugs);
void json_write_history(FILE *out, const Tracks *history);
void json_write_machines(FILE *out, const Tracks *sides);
void json_write_diff(FILE *out, const Diff *diff);
// Every reading of each Machine as a row, as docs/suites.md describes it.
void csv_write_readings(FILE *out, const GArray *machines);
// For LNT's `nts` suite, as docs/history.md describes it. LNT orders runs by `run`.
void lnt_write(FILE *out, const GPtrArray *analyses, guint run);
// Call stacks for flame graphs. `workload` and `cell` pick one, and may be NULL. It is an input
// error when nothing is left.
gboolean folded_write(FILE *out, const GPtrArray *analyses, const char *workload, const char *cell,
                      GError **error);
