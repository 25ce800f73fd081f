// Why one cell is slower than another: a pure function of the stored records, so that the pages,
// the title of a bug, the JSON and the searches all read the same answer.
#pragma once

#include "matrix/diagnosis/builds.h"
#include "matrix/stats/assessment.h"

typedef enum { PROOF_NONE, PROOF_LIKELY, PROOF_PROVEN } ProofLevel;

extern const char *const proof_level_names[];

// What stands in the way of naming a cause.
typedef enum {
    OBSTACLE_NONE,
    OBSTACLE_WAITING, // the time is not spent running
    OBSTACLE_SPREAD,  // no function holds much of it
    OBSTACLE_MIXED,   // the profiles hold the work of other metrics too
    OBSTACLE_NO_LISTING,
    OBSTACLE_ARCHITECTURE, // its instructions are only listed
    OBSTACLE_SAME_CODE,
    OBSTACLE_NO_RULE,
} Obstacle;

// It borrows its strings from the results, but for `text`.
typedef struct {
    const char *function, *file; // the user's function that holds the loss; NULL when none does
    const char *line_file;       // of the root cause; NULL when unknown
    int line;
    const char *host, *host_file; // the function whose body holds that code in the slow cell
    GPtrArray *symbols;           // of the slow cell: those that hold the loss, the chief first
    GPtrArray *base_symbols;      // where the base has the same code
    GArray *causes;               // Cause, the root first; empty when nothing accounts for the loss
    char *text;                   // one plain sentence
    ProofLevel proof;
    const char *pass, *cure;                // NULL until a search finds them
    const Culprit *found_pass, *found_cure; // their records
    const Culprit *found_riskier; // a flag that removes the loss too, but gives something up
    Obstacle obstacle;            // when no rule gave a cause
    Excuse excuse;                // why it is no compiler bug, if it is none
    struct Contrast *contrast;
    const struct Spot *spot; // of `contrast`: where the root is, or else most of the growth
} Diagnosis;

// NULL unless the comparison is slower and both cells were profiled. Borrows `assessment`.
Diagnosis *diagnosis_new(const Assessment *assessment, const Comparison *comparison);
void diagnosis_free(Diagnosis *diagnosis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diagnosis, diagnosis_free)

gboolean diagnosis_has(const Diagnosis *diagnosis, CauseKind kind);

typedef enum { CHANGE_IS_UNKNOWN, CHANGE_IS_THERE, CHANGE_IS_GONE } ChangePresence;

// Whether a third build, such as the slow one with a cure, still has the change that the root
// cause names; with no cause named, whether it has the slow cell's hot code. It reads `profile`,
// `instructions` with their samples and `outcome.architecture`, which may be of other results.
ChangePresence diagnosis_find_change(const Diagnosis *diagnosis, const CellResults *build);
