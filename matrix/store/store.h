// results.db: every run ever made in a results folder, as raw records.
// A store has one current run, whose records it also keeps in memory.
#pragma once

#include "matrix/results/results.h"

typedef struct Store Store;
typedef enum { STORE_READ, STORE_WRITE } StoreMode;

// `folder` must exist. Writing creates the database when there is none, and migrates one of an
// older format; reading migrates a copy in memory.
Store *store_open(const char *folder, StoreMode mode, GError **error);
void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

// Makes the latest run the current one. An empty store is an input error.
gboolean store_load_latest(Store *store, GError **error);
// Runs are numbered from 1.
guint store_count_runs(const Store *store);
gboolean store_load_run(Store *store, guint run, GError **error);
// Whether the latest run is unfinished and has this fingerprint.
gboolean store_can_resume(Store *store, const char *fingerprint);
// Makes a new run the current one.
void store_start_run(Store *store, const RunRecord *run, const Grid *grid);
// Makes a copy of the current run the current one, without the workloads at `dropped`, which holds
// guint. The others are marked as carried. The caller commits.
gboolean store_copy_run(Store *store, const GArray *dropped, GError **error);
// Reads the `tried` of its results again, from that folder within its own.
#define STORE_TRIED_FOLDER "searches/tried"
void store_load_tried(Store *store);
// Borrowed; it changes with every put.
const Results *store_results(const Store *store);

// Records reach the disk together, at the next commit, which also reports any failure.
void store_put(Store *store, TableId table, Place place, const void *record);
gboolean store_commit(Store *store, GError **error);

// All that has been committed, as a database at `path`, which must not exist.
gboolean store_save_copy(const Store *store, const char *path, GError **error);

// Takes in a workload that another machine measured. The current run of `from` has only that one,
// and the cells of the current run of `store`. It replaces `workload`, which must be there and have
// no readings yet. The caller commits.
gboolean store_merge_workload(Store *store, guint workload, Store *from, const char *node,
                              GError **error);
