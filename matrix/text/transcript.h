// All that one saved file holds of the outputs that `diff` reads.
#pragma once

#include "matrix/text/compile_reports.h"
#include "matrix/text/perf_report.h"
#include "matrix/text/perf_stat.h"

typedef enum {
    KIND_PERF_STAT,
    KIND_PERF_REPORT,
    KIND_TIME_REPORT,
    KIND_LLVM_STATS,
    KIND_COUNT
} TextKind;

// As users know them: "perf stat", "-ftime-report".
extern const char *const text_kind_names[KIND_COUNT];

typedef struct {
    char *name; // of the file, in UTF-8
    PerfStat stat;
    GPtrArray *profiles; // of PerfProfile
    TimeReport times;
    GArray *statistics; // of Figure
    guint statistic_blocks;
} Transcript;

// Fails on bytes that are not text, and on text that holds none of the kinds.
Transcript *transcript_read(const char *name, const char *bytes, gsize length, GError **error);
DEFINE_FREE(Transcript, transcript_free, name, stat.counts, stat.running, stat.errors, profiles,
            times.passes, times.shares, statistics)

gboolean transcript_has(const Transcript *transcript, TextKind kind);
// Fails unless both have some one kind.
gboolean transcripts_check_pair(const Transcript *before, const Transcript *after, GError **error);
