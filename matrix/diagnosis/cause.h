// The kinds of change that can account for a loss. All that is known of a kind is in its CauseType,
// which stands beside its finders in rules/. docs/architecture.md says how to add one.
#pragma once

#include "matrix/diagnosis/contrast.h"

// Where two account for about as much, the earlier is preferred.
typedef enum {
    CAUSE_UNTRAINED,
    CAUSE_COLD,
    CAUSE_LOST_CLONE,
    CAUSE_INTERPOSITION,
    CAUSE_INDIRECT_CALL,
    CAUSE_LOST_INLINING,
    CAUSE_ALLOCATION,
    CAUSE_LIBRARY_CALL,
    CAUSE_STRING_INSTRUCTION,
    CAUSE_DIVISION,
    CAUSE_CACHE_MISSES,
    CAUSE_COSTLY_INSTRUCTION,
    CAUSE_LOST_VECTORS,
    CAUSE_NEW_VECTORS,
    CAUSE_STORE_FORWARDING,
    CAUSE_INDIRECT_JUMP,
    CAUSE_BRANCH,
    CAUSE_SELECT,
    CAUSE_LOST_HOISTING,
    CAUSE_SPILLS,
    CAUSE_DEPENDENCY,
    CAUSE_ALIGNMENT,
    CAUSE_MORE_WORK,
    CAUSE_BLOCK_ORDER,
    CAUSE_MORE_INSTRUCTIONS,
    CAUSE_OTHER, // no rule found it, but a search proved a cure or a pass
    CAUSE_KIND_COUNT,
} CauseKind;

// A set of kinds, such as CAUSES(BRANCH) | CAUSES(SELECT).
#define CAUSES(name) (1U << CAUSE_##name)

// What differs between the two builds.
typedef enum {
    DIFFERS_IN_CODE,
    DIFFERS_IN_TRAINING,  // the profile, which no flag alters
    DIFFERS_IN_PLACEMENT, // the same instructions lie elsewhere
    DIFFERS_IN_FREQUENCY, // the same instructions run more often
} Difference;

typedef struct Rule Rule;

// Only the name and the rules are required.
typedef struct {
    const char *name; // as the JSON has it
    Difference difference;
    const Rule *rules; // the ways to recognise it; the last has no finder

    // Globs for the flags that are documented to cause it, and to prevent it.
    const char *caused_by, *prevented_by;
    // Regular expressions for parts of options' names, and for whole names of passes, that are
    // known to bear on it. The searches try those first.
    const char *options, *passes;
    // A regular expression for the flags that act on this very change, and on little else.
    const char *aimed;
    const char *typical_pass; // until a search finds the pass, a bug is filed as for this one
} CauseType;

extern const CauseType untrained_cause, cold_cause, lost_clone_cause, interposition_cause,
    indirect_call_cause, lost_inlining_cause, library_call_cause, string_instruction_cause,
    division_cause, lost_vectors_cause, new_vectors_cause, store_forwarding_cause,
    indirect_jump_cause, branch_cause, select_cause, lost_hoisting_cause, spills_cause,
    dependency_cause, alignment_cause, more_work_cause, allocation_cause, cache_misses_cause,
    costly_instruction_cause, block_order_cause, more_instructions_cause;

extern const CauseType *const cause_types[CAUSE_KIND_COUNT];

enum { MOST_BLAMED = 8 };

// What a rule saw. It borrows from the Contrast.
typedef struct {
    double time; // that it accounts for; anything beyond the site's growth is ignored
    // The cell's instruction that shows it. Evidence that is only a count has none, and is placed
    // at the site's hottest loop.
    const Operation *at;
    const char *function, *file; // where that is not the function of `at`
    const char *other;           // the callee, the cloned function or the like
    const char *word;            // the name of the kind of instruction, where that varies
    gint64 before, after;        // counts, widths or cycles, as its rule words them
    double iterations;           // if those two are to be given for one iteration; else 0
    // All the instructions that show it, where there are several; the rest are NULL.
    const Operation *named[MOST_BLAMED];
    const Operation *partner; // of `at`: the store that it waits for, or the base's instruction
} Evidence;

// One change that accounts for time.
typedef struct {
    CauseKind kind;
    const Rule *rule; // that found it; NULL for CAUSE_OTHER
    const Site *site;
    Evidence evidence;
    const char *function, *file; // the user's function; `file` may be NULL
    const char *line_file;       // NULL without debug information
    int line;
    double share;               // of the loss
    double sampled_share;       // the same, before the counts had their say
    gboolean is_against_counts; // it executes no more of what the change would add
    const char *remark;         // what a compiler said that explains it, or NULL
    gboolean remark_is_of_base;

    // In a diagnosis:
    gboolean is_root; // else it goes with the root before it
    gboolean follows; // an experiment has shown that it follows from that root
    guint functions;  // for a root: how many have this kind of change
} Cause;
