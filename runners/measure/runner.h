// What the runs of one workload share: its builds, its machine and its place in the results.
#pragma once

#include "matrix/store/store.h"
#include "runners/builds/builder.h"
#include "runners/machine/pinning.h"
#include "runners/measure/output.h"
#include "runners/perf/events.h"
#include "runners/perf/sampler.h"

// What one stage of measuring may take.
typedef struct {
    double seconds;   // of a time limit
    guint look;       // of a suite's time, as in a Queue
    gboolean ran_out; // so the stage left work undone
} Allowance;

// What every run is held to. It comes from the first run that works, unless `expect` gives it.
typedef struct {
    const Build *source; // NULL until there is such a run
    guint cell;
    GBytes *output;      // the right output, where all of it is compared
    SteadyLines steady;  // or the lines that are, for a workload with metrics
    GArray *figures;     // PrintedFigure, of those that patterns find
    gboolean was_slowed; // a paused run has shown which lines depend on the speed
} Model;

typedef struct {
    Store *store; // has no run yet while a baseline is tried during the builds
    guint index;  // of the workload
    const Workload *workload;
    const Grid *grid;
    const Measure *measure;
    Build *const *builds; // one for each cell
    const Builder *builder;
    Launcher *launcher;
    const Pinning *pinning; // the launcher's
    const EventSet *events;
    SamplerMode sampler;
    const Progress *progress;
    const char *results_folder;
    Allowance allowance;

    Model model;
    char **written;         // the copied files that some cell writes; may be NULL
    GHashTable *logged;     // the commands that -v has shown
    gboolean has_announced; // its verdicts
    gboolean has_told_of_noise;
    GHashTable *figures; // from a cell to the PrintedFigures of its last run
    GArray *served;      // guint: the entries that runs are for; NULL for all
    gboolean counting;   // whether the launcher's counters are open
} Runner;

// One run to make, and afterwards how it went.
typedef struct {
    guint cell;
    const Build *build; // the cell's own, or a shifted relink of it
    int shift, round;   // where in a race it is; 0 outside one
    gint64 slice_ns;
    Pauses pauses; // none unless the run is paused
    TrialKind kind;
    Reading reading;
    gint64 aside_ns; // see Trial
    Status status;
    char *detail;
    guint slot;            // which folder it runs in; lockstep deals them out
    gboolean is_disputed;  // it differs from the model in a way that the model's own build might
    gboolean is_for_model; // it is run only to find that out
} Entry;

typedef struct {
    TrialKind kind;   // lockstep runs all the entries together; the other kinds take just one
    Sampler *sampler; // may be NULL
} RunMode;

// Entry; it frees their details.
GArray *entries_new(void);
void model_clear(Model *model);
void runner_clear(Runner *runner);

const WorkloadResults *runner_results(const Runner *runner);
const WorkloadResults *runner_results_at(const Runner *runner, guint place);
const char *runner_cell_id(const Runner *runner, guint cell);
// The folder in which a slot runs or, with an ending such as ".stdout", a file beside it.
char *runner_slot_path(const Runner *runner, guint slot, const char *ending);

// Each of a workload's metrics has an entry in the results. These are their places, as guint.
GArray *runner_places(const Runner *runner);
// Into each entry.
void runner_put(Runner *runner, TableId table, guint cell, const void *record);
// Gives each entry what they have in common: the time spent, the budget and what checking found.
void runner_put_record(Runner *runner, const WorkloadRecord *record);
