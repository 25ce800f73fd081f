// The kinds of search, as the store, the commands and the reports know them.
#pragma once

#include <glib.h>

// `why` makes them in this order: the cure first, lest time run out, and the dearest last.
typedef enum {
    SEARCH_COUNTS,
    SEARCH_FILES, // only where the others would not know which code to follow
    SEARCH_CURE,
    SEARCH_COMPILERS,
    SEARCH_PASS,
    SEARCH_CAUSE,
    SEARCH_FLAGS,
    SEARCH_PROFILE,
    SEARCH_COMMITS,   // of a compiler
    SEARCH_REVISIONS, // of the user's program
    SEARCH_REDUCE,
    SEARCH_KIND_COUNT,
} SearchKind;

// What a search's culprits are, which decides how they are worded.
typedef enum {
    FINDS_SET,   // things that together are enough to cause the loss
    FINDS_CURES, // flags that each remove it
    FINDS_PASS,
    FINDS_BREAKS,   // the places in a sequence at which the time changes
    FINDS_CASE,     // none, but a Reduction
    FINDS_EVIDENCE, // none, but records that the Diagnosis reads and tells of
} Finds;

typedef struct {
    const char *name; // as users type it; two kinds may share one
    const char *aim;  // what it looks for; NULL for one that `bisect` and `why` do not list
    // For FINDS_SET: what stands before the culprits' names, and all else, with its verb.
    const char *prefix, *rest;
    // For FINDS_BREAKS over commits: what alone has a commit that the slow end lacks.
    const char *good_end;
    Finds finds;
    gboolean is_for_bug;      // it only helps to report a compiler's bug
    gboolean has_own_ends;    // it times two other binaries than the pair's
    gboolean of_revisions;    // the two cells must be of different revisions; otherwise of the same
    gboolean sees_settings;   // they may run with different `env`, or only one be rewritten by BOLT
    gboolean names_functions; // for FINDS_SET
} SearchKindRow;

extern const SearchKindRow search_kinds[SEARCH_KIND_COUNT];
extern const char *const search_kind_names[]; // as they are stored
