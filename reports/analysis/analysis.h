// All that the pages and the JSON say about one workload, worked out once.
#pragma once

#include "matrix/diagnosis/diagnosis.h"
#include "matrix/owner.h"
#include "matrix/text/perf_stat.h"
#include "reports/analysis/findings.h"

// What the results leave unknown. Finding no loss means little while any of it is there.
typedef struct {
    guint failed;               // cells
    guint unmeasured;           // cells that were skipped, or not reached
    guint isolated;             // working cells, other than the baseline, with no working neighbour
    guint open;                 // comparisons that are not settled
    const Comparison *riskiest; // of those, the likeliest to hide a loss; NULL when none can
    gboolean has_gaps;          // more is missing than rounds
    gboolean may_hide_loss;     // for any of these reasons
} Unknowns;

typedef struct {
    const Results *results; // its machine is the one that measured this workload
    Results on_node;        // what `results` points to when that was a Slurm node
    const WorkloadResults *workload;
    guint index; // of the workload
    Assessment *assessment;
    const Metric *metric; // the assessment's
    GPtrArray *steps;
    GPtrArray *regressions, *lucky_losses, *gains; // Finding
    // The worst loss against the baseline that is no regression, if it goes beyond them all.
    const Comparison *baseline_loss;
    Unknowns unknowns;
    Quantity time;         // what times are given as: wall time, or a cell's own part of it
    double baseline_value; // of the metric, from solo runs
    Comparison *subject;   // when set, the lead whatever the findings are
    GPtrArray *diagnoses;  // those that were asked for so far
} Analysis;

// Borrows `results`.
Analysis *analysis_new(const Results *results, guint workload);
DEFINE_FREE(Analysis, analysis_free, diagnoses, gains, lucky_losses, regressions, steps,
            (assessment, assessment_free), (subject, g_free))
// Analysis, one for each workload.
GPtrArray *analyses_new(const Results *results);
// What all of them share, such as the grid and the run.
const Results *analyses_results(const GPtrArray *analyses);

// Borrowed. It is made when first asked for, so a search that ends later calls for a new analysis.
const Diagnosis *analysis_diagnosis(const Analysis *analysis, const Comparison *comparison);

// A cell's figures, NAN where unknown. The one that is the metric is the baseline's times the
// judged ratio, so that no figure contradicts a verdict. When the compiler is what is timed, they
// are all the compiler's.
double analysis_metric(const Analysis *analysis, guint cell);
double analysis_seconds(const Analysis *analysis, guint cell);
// How long it takes to measure this metric once.
double analysis_run_seconds(const Analysis *analysis, guint cell);
double analysis_cpu_seconds(const Analysis *analysis, guint cell);
double analysis_compile_seconds(const Analysis *analysis, guint cell);
double analysis_rss_bytes(const Analysis *analysis, guint cell);
double analysis_of_baseline(const Analysis *analysis, Quantity quantity);
// The time that the cell's profile accounts for: not sleep, nor the kernel if it was not sampled.
double analysis_profiled_seconds(const Analysis *analysis, guint cell);

// For each event, the median of the solo runs, scaled up if it ran only part of the time.
PerfStat analysis_counters(const Analysis *analysis, guint cell);

// NULL for the baseline itself, and for a cell that does not work.
const Comparison *analysis_against_baseline(const Analysis *analysis, guint cell);
// Whether it is not settled, with room for a loss beyond the threshold.
gboolean comparison_may_be_loss(const Analysis *analysis, const Comparison *comparison);
// Whether it is a change small enough to come from alignment, and not shown to be more.
gboolean comparison_may_be_luck(const Analysis *analysis, const Comparison *comparison);
// The largest regression that ends in the cell; NULL when none does.
const Comparison *analysis_regression_of(const Analysis *analysis, guint cell);
// A cell's figure draws on all comparisons, and so can stray from its own ratio to the baseline.
// The two are shown side by side only where they agree.
gboolean analysis_ratio_fits(const Analysis *analysis, const Comparison *comparison);

// guint: the cells that are not shown to be slower than the fastest, or only those of them that are
// not shown to be as fast either.
GArray *analysis_ties(const Analysis *analysis, gboolean only_unsettled);
// The comparison that the report is chiefly about; NULL when nothing differs.
const Comparison *analysis_lead(const Analysis *analysis);
// The lower bound of its ratio, if that is a loss; else 0.
double analysis_worst_loss(const Analysis *analysis);
// guint: at most two working cells, which get tables and commands of their own. They are those of
// the lead or, failing that, the first that differ.
GArray *analysis_focus(const Analysis *analysis);
const char *analysis_name(const Analysis *analysis);
const char *analysis_cell_id(const Analysis *analysis, guint cell);
const Outcome *analysis_outcome(const Analysis *analysis, guint cell);
