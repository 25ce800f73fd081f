// What `bisect` stores. A search is a chain of decisions, so unlike a run it keeps its verdicts;
// the readings behind them are in searches/results.db. Ratios are NAN where not measured.
#pragma once

#include "matrix/results/records.h"
#include "matrix/search/kinds.h"
#include "matrix/stats/interval.h"

typedef enum {
    SEARCH_UNFINISHED,
    SEARCH_FOUND,
    SEARCH_FOUND_WHOLE, // a level or the like, and none of the options that it implies
    SEARCH_NOT_REPRODUCED,
    SEARCH_DID_NOT_HOLD,
    SEARCH_NOT_THE_PROFILE,
    SEARCH_NOTHING,
} SearchState;

typedef enum {
    ROLE_END,
    ROLE_CHECK,
    ROLE_TRIAL,
    ROLE_CONFIRMATION,
    ROLE_SCREEN, // only compiled; its digest is of the hot function's code
    ROLE_PROOF,
} SearchRole;

// How the proof of a cure or a pass went.
typedef enum {
    RULING_NONE, // none was tried
    RULING_PROVEN,
    // It stands, but is only likely:
    RULING_UNSETTLED, // the estimates say so, and the intervals do not
    // It falls:
    RULING_UNTESTABLE,
    RULING_NO_LOSS, // between the two ends, on these rounds
    RULING_LOSS_STAYS,
    RULING_MOVES_BOTH, // it does as much to the other side
    RULING_LUCK,       // what it does goes away when the code is shifted
} Ruling;

extern const char *const search_state_names[];
extern const char *const search_role_names[];
extern const char *const ruling_names[];

// A later row of the same number replaces the earlier.
typedef struct {
    int number; // from 0, within its workload
    SearchKind kind;
    int base, cell;
    const char *fingerprint; // an unfinished search resumes only while this stays the same
    SearchState state;
    const char *detail;
    int candidates;
    Interval loss;   // between the two ends, measured again
    int is_averaged; // its figures are averages over the layout shifts
    Interval ratio;  // the answer: culprits alone, the best cure, the largest step
    Interval rest;   // all but the culprits
} SearchRecord;

typedef struct {
    int search;
    SearchRole role;
    const char *question; // a digest of what was asked
    const char *label;
    const char *reference_digest, *digest;
    Status status;
    const char *detail;
    Interval ratio;
    Verdict verdict;
    int rounds; // 0 when it was not timed
    int by_layout;
    Interval loss;   // between the two ends, where they were in the same heats
    double distance; // see Extra
    Ruling ruling;
} SearchStep;

typedef struct {
    int search;
    const char *name;
    const char *before;      // the flag that it replaces, or the compiler or commit that it follows
    const char *implied_by;  // of a flag: the level or the like that turns it on
    const char *equivalent;  // of a cure that the compiler has no flag for: how it is done
    const char *disabled_by; // of a pass: the flags that keep it from its work
    const char *file;        // of a function
    const char *versions;    // of a compiler: "gcc 12.2.0 against gcc 11.3.0"
    const char *subject;     // of a commit
    int removed;             // the flag's absence is the cause, or that of the pass's work
    int untested;            // compilers or commits since `before`
    Interval ratio;
    Ruling ruling;
    Interval gone;     // with a ruling: the share of the extra time accounted for
    const char *dumps; // of a pass: the folder, within the results, of the function around it
} Culprit;

// How a timed build was made.
typedef enum {
    VARIED_CELL_FLAGS,
    VARIED_BASE_FLAGS,
    VARIED_ASSEMBLY, // the slow cell's program, with a few instructions edited
    VARIED_OTHER_CELL,
} Variation;

typedef enum { CHANGE_IS_UNKNOWN, CHANGE_IS_THERE, CHANGE_IS_GONE } Presence;

extern const char *const presence_names[];

// What one timed build shows of one suspected cause.
typedef struct {
    int search;
    const char *kind; // of cause; see Hypothesis
    Variation variation;
    const char *label; // its flags, or the name of the cell
    int is_aimed;      // the variation is known to act on this very kind of change
    Presence presence;
    Interval loss_share; // how much of the loss the build has, on a log scale
    gint64 address;      // of the instruction that was edited, if it was only one; else 0
} Observation;

#define REDUCTION_PROFILE "test.gcda"

// The smallest test case that a search of the kind `reduce` has reached. A later row replaces it.
typedef struct {
    int search;
    const char *file;     // "test.c", "test.cc" or "test.ll"
    const char *language; // "c", "c++" or "llvm"
    const char *text;
    const char *profile; // in Base64: the REDUCTION_PROFILE that must lie beside it; or NULL
    const char *base_command, *cell_command; // each compiles the file, in its folder, to assembly
    const char *base_code, *cell_code;       // the hot instructions that they give, one to a line
    const char *functions;                   // which hold those instructions, with commas between
    const char *note; // a sentence on what it could not do without, or in which way it is less
    int lines, bytes;
    int first_lines, first_bytes; // of the preprocessed source that it began with
} Reduction;

static inline gboolean ruling_stands(Ruling ruling)
{
    return ruling >= RULING_PROVEN && ruling < RULING_UNTESTABLE;
}

static inline const SearchKindRow *search_kind(const SearchRecord *search)
{
    return &search_kinds[search->kind];
}

static inline gboolean search_has_answer(const SearchRecord *search)
{
    return search->state == SEARCH_FOUND || search->state == SEARCH_FOUND_WHOLE;
}

static inline gboolean search_same_question(const SearchRecord *a, const SearchRecord *b)
{
    return a->kind == b->kind && a->base == b->base && a->cell == b->cell;
}
