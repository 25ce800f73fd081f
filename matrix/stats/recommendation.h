// Which cell to ship, for one workload or a suite. Like a verdict it is a pure function of the
// records, so the race, the pages, the JSON and `export` all have the same one.
//
// It gives up nothing that the baseline keeps; a faster cell that does is only offered beside it.
//
// The ordinary rounds choose a leader. If another cell was close, chance had a part in that choice
// and flatters the leader's figure; so the finalists run fresh rounds, which give the figure.
#pragma once

#include "matrix/options/price.h"
#include "matrix/stats/overall.h"

typedef enum {
    PROBLEM_NONE,
    PROBLEM_NO_CHOICE,   // there is one cell
    PROBLEM_NO_RATIOS,   // every workload is lost, runs for a fixed time or counts nothing
    PROBLEM_UNFINISHED,  // some cell was never checked
    PROBLEM_NONE_WORKS,  // in all the workloads
    PROBLEM_CPUS_DIFFER, // so there is no mean
} ChoiceProblem;

typedef enum {
    CONFIRMATION_NOT_NEEDED, // no other cell was close, or the baseline leads
    CONFIRMATION_MISSING,    // needed, but there are too few fresh rounds
    CONFIRMATION_FRESH,
} Confirmation;

typedef struct {
    guint cell;
    Judgement change;
} Rung;

typedef struct {
    ChoiceProblem problem; // unless there is none, only the next two are set
    const Results *results;
    Overall overall;

    guint baseline; // or, if that fails in some workload, the first cell that fails in none
    guint leader;   // what the ordinary rounds chose
    guint cell;     // the same, unless the fresh rounds overturned it
    Judgement gain; // against `baseline`
    Confirmation confirmation;
    const Assessment *worst; // the workload in which it does worst
    Judgement worst_gain;
    GArray *ranking; // guint: those that work everywhere and give up nothing, best first
    GArray *priced;  // guint: the others that work, likewise
    GArray *riskier; // Rung: those of them that are faster than `cell`, each against `baseline`
    GArray *same, *unsettled; // guint: those not shown to be behind `cell`, in that order
    GArray *finalists;        // guint: the baseline, the leader and others; empty if not needed
    Rung simplest;            // with nearly all of the gain; `cell` itself when none is simpler
    GArray *ladder;           // Rung: from the baseline through `simplest`, each against the last

    // For the functions below.
    double *scores;
    Overall fresh;
    GPtrArray *assessments; // of every workload
} Recommendation;

// Borrows `results`, and their Assessments, one for each workload; for NULL it makes its own.
Recommendation *recommendation_new(const Results *results, GPtrArray *assessments);
DEFINE_FREE(Recommendation, recommendation_free, ranking, same, unsettled, finalists, ladder,
            priced, riskier, overall.assessments, assessments, (fresh.fresh, judge_free),
            (scores, g_free))

// Any two cells of the ranking: on the fresh rounds if both ran enough, else on the ordinary ones.
Judgement recommendation_judge(const Recommendation *recommendation, guint base, guint cell);
// What a cell gives up that the experiment's baseline keeps, in the first workload where it does.
Price cell_price(const Results *results, guint cell);
// How many times a build of the cell is trained.
guint recommendation_trainings(const Recommendation *recommendation, guint cell);
// Pair: the finalists that still need a fresh round in this workload.
GArray *recommendation_open_pairs(const Recommendation *recommendation, guint workload);
