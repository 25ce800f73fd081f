// The losses of a run, grouped into bugs. Two are one bug only if the same flag was proven to cure
// each, and each has the same kind of cause from the same pass, between the same two compilers.
#pragma once

#include "reports/analysis/analysis.h"

// In the order in which they are listed. All but the first are set apart.
typedef enum {
    BUG_OPEN,
    BUG_GONE, // in a newer release
    BUG_NOT_THE_COMPILERS,
    BUG_ALIGNMENT,
    BUG_NO_LOSS, // in the run, or when it was timed again
    BUG_EARLIER, // a folder about results that are no longer the latest
} BugStanding;

typedef enum {
    LACKS_CURE = 1 << 0,
    LACKS_PROOF = 1 << 1, // of the cause
    LACKS_PASS = 1 << 2,
    LACKS_CASE = 1 << 3, // that is short, or as short as it gets
    LACKS_REPRODUCER = 1 << 4,
    LACKS_ALL = (1 << 5) - 1,
} Lack;

// What a bug's folder says of itself. The strings are interned.
typedef struct {
    const char *folder; // "bugs/NAME"
    const char *title;
    const char *run; // when the experiment run that found it was started
    const char *workload;
    guint base, cell;
    guint lacks; // when it was written
} BugEntry;

typedef struct {
    const Analysis *analysis;
    Comparison comparison;
    double ratio; // as a bug quotes it
    BugStanding standing;
    const char *gone_in;        // interned, such as "clang 22.1.0"; or NULL
    const Reduction *reduction; // may be NULL
    guint lacks;
} Loss;

typedef struct {
    GArray *losses;   // Loss: the one to report first, the readiest with the smallest case
    GArray *entries;  // BugEntry: the folders that are about any of them, in the same order
    const char *cure; // proven on each, if there are several
    BugStanding standing;
    guint lacks;  // the first loss, or the first folder
    double ratio; // the largest
} Bug;

// Bug, best first: for each regression, each loss by alignment luck, each of `entries`, and the
// subject of `also`, which may be NULL. They borrow from `analyses`, until the next search.
GPtrArray *bugs_find(const GPtrArray *analyses, const GArray *entries, const Analysis *also);
// The names of its workloads, each once.
char **bug_workloads(const Bug *bug);
// Whether it is the analysis's subject.
gboolean loss_is_subject(const Loss *loss, const Analysis *analysis);
Loss loss_of(const Analysis *analysis, const Comparison *comparison);
// "bugs/NAME": the same whenever it is that loss, and another for any other.
char *loss_folder_name(const Analysis *analysis, Pair pair);
