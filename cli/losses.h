// The searches and reductions of `why`, over a list of losses. Without --all, the list has one.
#pragma once

#include "cli/subject.h"
#include "matrix/error.h"
#include "reports/analysis/bugs.h"
#include "runners/slurm/slurm_run.h"

// The work on one loss.
typedef struct {
    guint workload;
    Pair pair;
    double ratio;
    Rebuild *rebuild; // NULL unless it is searched here
    Regression regression;
    Interval seen;              // the loss, as a search has just shown it; all 0 until then
    SearchKind next;            // SEARCH_REDUCE once no search is left to try
    guint delays;               // how often it was put off
    guint left_out;             // a bit for each SearchKind for which time ran out
    gboolean has_new_evidence;  // counts, a cure or a pass, which can test the cause
    GError *problem;            // why its searches cannot go on; ERROR_SYSTEM for a lost Slurm task
    gboolean is_small;          // it waits until the others have their bugs
    gboolean had_more_reducing; // than the brief reduction, in this command
} LossWork;
DEFINE_CLEAR(LossWork, loss_work_clear, (rebuild, rebuild_free), regression.compilers,
             (problem, g_error_free))

typedef struct {
    Subject subject; // about the loss whose turn it is
    gboolean is_for_all;
    GArray *losses;  // LossWork, the largest first
    gboolean is_cut; // time ran out before a case, or in the queue
    SlurmRun slurm;  // without `sbatch_options`, the searches are made here
} Why;

// Searches them all, and reduces one loss of each bug. It leaves time to write the bugs.
gboolean losses_search(Why *why, GError **error);
// Makes it the subject, with all that has been found so far. FALSE if one of its cells has failed.
gboolean losses_turn_to(Why *why, LossWork *work);
// NULL for a loss that was not asked about.
LossWork *losses_find(const Why *why, const Loss *loss);

static inline gboolean has_error(const GError *error, ErrorKind kind)
{
    return g_error_matches(error, OPTMATRIX_ERROR, (int)kind);
}
