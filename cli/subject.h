// The comparison in a results folder that `why`, `bug`, `bisect` and `reduce` are about.
#pragma once

#include "cli/options.h"
#include "matrix/store/store.h"
#include "reports/analysis/analysis.h"
#include "runners/search/kinds.h"

typedef struct {
    const char *folder;
    const char *base, *cell, *workload; // as typed; each may be NULL
    int lock;                           // 0 until the folder is opened
    Store *store;
    Analysis *analysis;
} Subject;

void subject_clear(Subject *subject);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Subject, subject_clear)

// As options_parse, with --pair and --workload added to the command's own.
char **subject_parse(Subject *subject, const Usage *usage, char **arguments);
// Locks the folder and loads its latest run.
gboolean subject_load(Subject *subject, StoreMode mode, GError **error);
// Sets `analysis`.
gboolean subject_pick(Subject *subject, GError **error);
// Sets `analysis` afresh, to be about that pair. Where a cell has failed, it stays as it is.
gboolean subject_take(Subject *subject, guint workload, Pair pair);
// Fails on another CPU model than the one that measured it.
gboolean subject_check_cpu(const Subject *subject, GError **error);
// Fails where that kind of search would blame the compiler for another difference between the
// cells.
gboolean subject_check(const Subject *subject, SearchKind kind, GError **error);
// Makes one search, and takes what it found into `analysis`. Returns its record, or NULL.
const SearchRecord *subject_search(Subject *subject, const SearchRequest *request, GError **error);
gboolean subject_write_reports(const Subject *subject, GError **error);
// All the folder's bugs, its own included. They borrow from the new `analyses`.
GPtrArray *subject_find_bugs(const Subject *subject, GPtrArray **analyses);
// The line to type for that command of the tool to be about the same subject.
char *subject_command(const Subject *subject, const char *command);
