// One binary to be made: its recipe, its folder in the cache, the phases that make it, and how that
// went. Planning a build compiles nothing, and writes only the checkout of a revision.
#pragma once

#include "matrix/experiment/recipe.h"
#include "matrix/owner.h"
#include "matrix/results/records.h"
#include "runners/builds/inputs/digest.h"
#include "runners/builds/toolchain.h"
#include "runners/process/limits.h"

#define BUILD_LOG_NAME "build.log"
#define BUILD_NEEDS_NAME "needs"
#define SAMPLE_PROFILE_NAME "sample.prof"
// The folder of a build that is only printed, where it reads $B.
#define SCRIPT_BUILD_FOLDER "/the script's $B"

typedef struct Build Build;
typedef struct BuildPhase BuildPhase;
typedef struct Checkout Checkout;

// One command. What only serves to track or prove the build is kept apart, and out of scripts.
typedef struct {
    char **argv, **tracking_argv;
    char **environment, **tracking_environment; // see ChildSpec
    char *typed;                                // for training, the user's command
    char *script;                               // what scripts have for it, if not `argv`
    char *served_result;                        // for a server's training; see served_run.h
    char *folder;                               // where it runs; NULL for the workload's root
    char *report;            // the file in which the compiler or linker lists what it read, or NULL
    gboolean needs_subshell; // its script changes the shell that it runs in
    gboolean may_fail;       // it is cut short on purpose
    gboolean parallel;       // may run beside the others of its phase
    double cpu_seconds;
} BuildStep;

typedef enum {
    PHASE_COMPILE,
    PHASE_LINK,
    PHASE_PROJECT, // a project's own build, in a fresh copy: compiles and links
    PHASE_TRAIN,
    PHASE_PROFILE, // merges or fetches it
    PHASE_REWRITE, // changes the linked program
} PhaseKind;

// Sets the build's status when something is wrong. `messages` are what the phase printed.
typedef gboolean (*PhaseProof)(Build *build, const BuildPhase *phase, const char *messages,
                               GError **error);

// The flags with which a build system other than ours would make the program.
typedef struct {
    char **compile, **link; // for every call, and more for a link
    char **dropped;         // patterns of its own flags to leave out
} Making;

struct BuildPhase {
    PhaseKind kind;
    gboolean final;          // it makes the program that is measured
    gboolean only_proves;    // the program could be made without it
    gboolean borrowed;       // the build's base does it instead; scripts have it all the same
    gboolean uses_runtime;   // it needs the compiler's profiling tools
    PhaseProof prove;        // once its steps have ended; may be NULL
    gboolean proves_failure; // `prove` also knows why a step failed
    GPtrArray *steps;        // BuildStep
    Making *making;          // in a build for a script, of the phase that compiles the program
};

// The kinds of work whose needs are kept apart.
typedef enum { WORK_TOOL, WORK_TRAINING, WORK_RUN, WORK_COUNT } Work;

typedef struct {
    char *root;
    Toolchains *toolchains;
    Digests *digests;
    GHashTable *workloads;           // see inputs/sources.h
    GHashTable *commits, *checkouts; // see revision.h
    GHashTable *data_folders;        // see chores.h

    // During a search; see transient.h.
    Build *const *ends; // NULL at other times
    Needs needs[WORK_COUNT];
    guint unjudged;
} BuildCache;

struct Build {
    Recipe *recipe;
    BuildCache *cache;        // borrowed
    Toolchain *toolchain;     // likewise; NULL for a program built elsewhere
    const Checkout *checkout; // likewise; NULL without a revision
    char *key;                // the digest of all that is known before compiling
    char *folder, *exe;
    Build *base;         // made first, and once for all that start from it; may be NULL
    char **objects;      // one for each source; NULL for none
    char **environment;  // makes the tool's own into the recipe's; see ChildSpec
    GPtrArray *phases;   // BuildPhase
    GPtrArray *files;    // name and content by turns: written into the folder before the first step
    const Build *origin; // for a replay, the finished build that it is made from
    const Needs *step_needs; // what limits a candidate's steps, if not the cells' needs
    gboolean is_candidate;   // see transient.h
    gboolean has_main;       // only looked for when nothing is to run
    gboolean threaded;       // only looked for when it is to be trained
    gboolean for_script;     // for a reproducer, which brings its own compilers and project

    Status status; // pending until it fails or its output is checked
    char *detail;
    Overrun overrun; // of the step that failed
    char *printed;   // by the steps of a candidate's replay, which has no log
    gboolean finished, reused;
    gboolean disturbed;     // it failed because an input changed meanwhile
    double compile_seconds; // CPU time of the final phases
    Needs needs[WORK_RUN];  // the most that one step took, here or in its base
};

BuildCache *build_cache_new(const char *results_folder);
void build_cache_release(BuildCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BuildCache, build_cache_release)

// Takes `recipe`. A build that cannot be made comes back finished, with its status.
Build *build_plan(BuildCache *cache, Recipe *recipe, GError **error);
// One without phases, for replay.h to plan.
Build *build_new_replay(const Build *origin, const char *folder);
// Links `original` again with its code moved on by `bytes`. A plain link does not repeat LTO.
Build *build_plan_shift(const Build *original, guint bytes, gboolean plain);
// Takes `recipe`. Its steps are only for printing.
Build *build_plan_for_script(Recipe *recipe, Toolchain *toolchain, const Build *original);
// NOLINTNEXTLINE(misc-no-recursion): bases are two deep at most.
DEFINE_FREE(Build, build_free, (base, build_free), (recipe, recipe_free), key, folder, exe, objects,
            environment, phases, files, detail, printed)

// The one whose compiles and links made it: itself, or its base if BOLT rewrote that.
const Build *build_compiled(const Build *build);
// For another build that is to differ only as the caller changes it: it keeps the same samples.
Recipe *build_recipe_to_vary(const Build *build);
// Of its folder. Borrowed.
const char *build_name(const Build *build);
char *build_path(const Build *build, const char *name);
// The copy that a project builds in; NULL for any other workload.
char *build_tree(const Build *build);
// The folder that this is a copy of. Borrowed, like the next.
const char *build_project(const Build *build);
// The folder that its plain sources are named from in reports.
const char *build_source_root(const Build *build);
// The paths in its folder that match a regular expression, sorted.
GPtrArray *build_files(const Build *build, const char *pattern);
// Once it has been made, adds its files to its needs and keeps them in its folder.
gboolean build_save_needs(Build *build, GError **error);
// FALSE unless it was made in full.
gboolean build_load_needs(Build *build);
// All that its steps printed.
char *build_messages(const Build *build);
// Equal for two builds only when all that they can run is the same; NULL when that is unknown.
char *build_digest(const Build *build);
// The same for its binaries alone.
char *build_code_digest(const Build *build);
// Whether it has the code of a build with that digest, whatever else the two left behind.
gboolean build_has_code(const Build *build, const char *digest);
// Takes `detail`.
void build_fail(Build *build, Status status, char *detail);
// The same if there is a `problem`, which it takes and sets after `before`.
void build_fail_if(Build *build, Status status, const char *before, char *problem);

// For planning. This takes `recipe`; each later result belongs to the build.
Build *build_new(BuildCache *cache, Recipe *recipe);
BuildPhase *build_add_phase(Build *build, BuildPhase phase);
// A proof that reads all that the phases before it printed.
void build_add_proof(Build *build, PhaseProof prove);
// Leaves the phases so far to its base, and returns whether it has one.
gboolean build_borrow_phases(Build *build);
// `argv` is how the command starts.
BuildStep *phase_add_step(BuildPhase *phase, const char *const *argv);
// Returns the file's path, which the caller frees.
char *build_add_file(Build *build, const char *name, const char *content);
DEFINE_FREE(BuildStep, step_free, argv, tracking_argv, environment, tracking_environment, typed,
            script, served_result, folder, report)
