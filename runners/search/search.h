// A search under way. It stores every step, and answers a repeated question from the store; so a
// search that was stopped is simply run again from the top.
#pragma once

#include "matrix/diagnosis/diagnosis.h"
#include "matrix/search/answer.h"
#include "matrix/search/extra.h"
#include "matrix/store/store.h"
#include "runners/campaign/rebuild.h"
#include "runners/search/repository.h"

typedef struct {
    SearchKind kind;
    double budget_seconds;         // 0 for none
    const char *const *candidates; // the user's own cures to try; may be NULL
    const char *const *compilers;  // to search among; or
    const Repository *repository;  // of a compiler
    // It gives up on what is unlikely to pay, and on small steps of a version. It leaves what it
    // has compiled to the next search, so searches_tidy must follow the last.
    gboolean is_brief;
    Interval loss; // as a search has just seen it beyond doubt; all 0 to time the two cells again
} SearchRequest;

typedef struct {
    Store *store;
    const char *folder;
    guint workload;
    Pair pair;
    SearchRequest request;
    double round_seconds; // of one run of each cell
    const Progress *progress;
} SearchSpec;

typedef struct Candidate {
    const char *label;
    const Recipe *recipe;
    // Makes the compiler, if it must be made first. Sets `problem` when it cannot be.
    gboolean (*prepare)(const struct Candidate *candidate, double seconds_left, char **problem,
                        GError **error);
    void *data;
} Candidate;

typedef struct {
    SearchSpec spec;
    SearchRecord record;
    Candidate base, cell;
    Recipe *recipes[2];                    // theirs
    Toolchain *base_toolchain, *toolchain; // the cell's
    Assessment *assessment;                // of the stored run
    Diagnosis *diagnosis;                  // likewise; may be NULL
    char **watched;                        // see watch_names
    guint diagnosed;                       // likewise
    Judgement stored;                      // the pair in that run
    GArray *culprits;                      // Culprit, stored when it ends

    Rebuild *rebuild;
    BuildCache *cache; // of the results folder, and shared by all steps
    char *own_folder;  // for the runs of its steps
    Store *own_store;  // and for their readings
    Progress quiet;
    gint64 began_us;
    double began_cpu_seconds;
    GError *error; // why it stopped, unless that was the budget
    gboolean stopped, advanced;
} Search;

// Fails as bad input unless both cells still build into what was measured.
Search *search_open(const SearchSpec *spec, GError **error);
void search_free(Search *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)

// Removes what brief searches have left in the results folder, unless one is to be resumed.
void searches_tidy(const Results *results, const char *folder);

// Since it was opened.
double search_seconds(const Search *search);
// Records the loss between two ends that were timed again. FALSE when the search ends here.
gboolean search_note_loss(Search *search, const SearchStep *ends);
// Records the loss as it was in the heats of `step`, unless it is known better already.
void search_note_ends(Search *search, const SearchStep *step);
// Stores how it ended. FALSE for an error on the way.
gboolean search_close(Search *search, GError **error);
// Copies `detail`, which may be NULL. Without effect once it has stopped.
void search_end(Search *search, SearchState state, const char *detail);

// A digest of what a step asks. `candidate` and `extra` may each be NULL. Interned.
const char *step_question(SearchRole role, const Recipe *reference, const Recipe *candidate,
                          const char *extra);
// One that works, and has no figures yet.
SearchStep step_new(const Search *search, SearchRole role, const char *question, const char *label);
// Replaces `step` with the stored answer to its question, if there is one.
gboolean step_recall(const Search *search, SearchStep *step);
// The same with the answer for its two binaries, whatever their flags were.
gboolean step_recall_twin(const Search *search, SearchStep *step);
// Stores it and tells the user; a screen's steps are left for it to commit. FALSE once the search
// has stopped.
gboolean step_put(Search *search, const SearchStep *step);

// Time does not run out before the search has advanced, or a short budget would never end it.
double step_seconds_left(const Search *search);
// FALSE once a brief search has spent what a long shot is worth.
gboolean step_has_patience(const Search *search);
void step_announce(const Search *search, const char *activity, const char *state);

static inline const WorkloadResults *search_workload(const Search *search)
{
    return store_results(search->spec.store)->workloads->pdata[search->spec.workload];
}

// Other macros or headers, too, may have led the compiler astray.
static inline gboolean search_may_be_bug(const Diagnosis *diagnosis)
{
    const AttributionKind kind = diagnosis->attribution.kind;
    return kind == DUE_TO_COMPILER || kind == DUE_TO_OTHER_SOURCE;
}

static inline const Candidate *search_side(const Search *search, Side side)
{
    return side == SIDE_BASE ? &search->base : &search->cell;
}

// As the compiler made it, before any BOLT.
static inline const Build *search_build(const Search *search, Side side)
{
    return build_compiled(plan_builds(search->rebuild->plan, 0)[side]);
}
