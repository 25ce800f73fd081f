// What changed between two cells and, for a loss, why. It is a pure function of the stored records,
// so the table of functions, the cause, a bug's title and the searches all read the same answer.
#pragma once

#include "matrix/diagnosis/builds.h"
#include "matrix/diagnosis/functions.h"
#include "matrix/diagnosis/hypotheses.h"
#include "matrix/stats/work.h"

// The share of the loss that a cause must hold.
#define LEAST_TO_NAME 0.3

typedef enum { PROOF_NONE, PROOF_LIKELY, PROOF_PROVEN } ProofLevel;

extern const char *const proof_level_names[];

// Why no rule gave a cause.
typedef enum {
    EXPLAINED,
    UNEXPLAINED_NOT_SOUGHT, // it is no loss, or the program's profiles are missing
    UNEXPLAINED_WAITING,    // the time is not spent running
    UNEXPLAINED_MIXED,      // the profiles hold the work of other metrics too
    UNEXPLAINED_SPREAD,     // no function holds much of it
    UNEXPLAINED_NO_LISTING,
    UNEXPLAINED_ARCHITECTURE, // its instructions are only listed
    UNEXPLAINED_SAME_CODE,
    UNEXPLAINED_NO_RULE,
} Unexplained;

// It borrows its strings from the results.
typedef struct {
    Pair pair;
    WorkScale scale;
    Contrast *contrast;
    GPtrArray *functions; // FunctionChange: those that changed, the largest change first

    // The rest is about a loss, and is empty for any other comparison.
    GArray *places;     // LossPlace: all that hold some of it, however thinly, the largest first
    GArray *causes;     // Cause: the kinds that hold much of it over all places, each root first
    GArray *hypotheses; // Hypothesis: each kind of change that could hold it, refuted or not
    const Hypothesis *proven; // that of the first root, once it is proven
    Unexplained unexplained;
    Attribution attribution;

    // Where the first root is or, without one, the function that holds much of the loss.
    const Site *site;            // NULL when there is no such code, or no listing of it
    const char *function, *file; // the user's; NULL when the loss is spread out
    const char *host_file;       // of the function whose body holds that code in the slow cell
    GPtrArray *symbols;          // of the slow cell: those that hold the causes, the chief first
    GPtrArray *base_symbols;     // where the base has the same code

    ProofLevel proof, cure_proof;           // of the cause, and of the flag
    const char *pass, *cure;                // NULL until a search finds them
    const Culprit *found_pass, *found_cure; // their records
    const Culprit *found_riskier; // a flag that removes the loss too, but gives something up
} Diagnosis;

// Never NULL. It borrows `assessment`, and does not follow later changes to its records.
Diagnosis *diagnosis_new(const Assessment *assessment, const Comparison *comparison);
DEFINE_FREE(Diagnosis, diagnosis_free, functions, places, causes, hypotheses, symbols, base_symbols,
            (contrast, contrast_free))
// Of two builds that need not be cells, and of which the second takes `ratio` times as long. It has
// causes and places, and no more.
Diagnosis *diagnosis_between(const CellResults *base, const CellResults *cell, double ratio);
// The comparison's diagnosis among `made`, to which it is added when first asked for.
const Diagnosis *diagnosis_once(GPtrArray *made, const Assessment *assessment,
                                const Comparison *comparison);

// For making one: fills in its places, hypotheses, causes and function. `tests` is the search whose
// `observations` count, or NULL.
Unexplained diagnosis_explain(Diagnosis *diagnosis, const GArray *observations,
                              const SearchRecord *tests);

// The first root; NULL when there is no cause.
const Cause *diagnosis_root(const Diagnosis *diagnosis);
// The kinds of all its causes, as a set.
guint diagnosis_kinds(const Diagnosis *diagnosis);
// With those of the hypotheses that stand.
guint diagnosis_suspected_kinds(const Diagnosis *diagnosis);
gboolean diagnosis_differs_in(const Diagnosis *diagnosis, Difference difference);
// Its own site or else the one that grew most, which still deserves a look. May be NULL.
const Site *diagnosis_site_to_show(const Diagnosis *diagnosis);
// Its own function or else the hottest, since a small loss can be within every function's sampling
// error. NULL without samples.
const char *diagnosis_function_to_show(const Diagnosis *diagnosis);

// Whether a cause was looked for.
static inline gboolean diagnosis_is_of_loss(const Diagnosis *diagnosis)
{
    return diagnosis->unexplained != UNEXPLAINED_NOT_SOUGHT;
}

static inline gboolean diagnosis_has(const Diagnosis *diagnosis, CauseKind kind)
{
    return (diagnosis_kinds(diagnosis) >> kind & 1) != 0;
}
