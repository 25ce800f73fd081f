// The raw facts of a run, one struct for each table of the store. There are no verdicts here, so
// a better analysis applies to old results. A string may be NULL, and is never owned by a record.
#pragma once

#include "matrix/experiment/measure.h"

typedef enum {
    STATUS_PENDING, // built, but the run stopped before its output was checked
    STATUS_OK,
    STATUS_BUILD_FAILED,
    STATUS_NO_PROFILE,
    STATUS_CRASHED,
    STATUS_TIMEOUT,
    STATUS_WRONG_OUTPUT,
    STATUS_SKIPPED,
} Status;

typedef enum {
    TRIAL_CHECK,
    TRIAL_SOLO,
    TRIAL_LOCKSTEP,
    TRIAL_PAUSED,  // alone, and stopped for most of the time: shows whether it runs by the clock
    TRIAL_CLOCKED, // alone, under the preloaded clock: what a paused run of a printed figure must
                   // match
    TRIAL_PROFILE, // leaves no Trial; only a FailedRun has this kind
} TrialKind;

// Why passing the output check shows nothing.
typedef enum { CHECK_GAP_NONE, CHECK_GAP_NO_OUTPUT, CHECK_GAP_PASSES_NOTHING } CheckGap;

// The layout check races each cell with its code moved by 0, 16, 32 and 48 bytes.
// The fresh rounds that confirm a recommendation are as built too, but are a series of their own.
enum { FRESH = -2, AS_BUILT = -1, SHIFT_COUNT = 4, SHIFT_STEP_BYTES = 16 };

extern const char *const status_names[];
extern const char *const trial_kind_names[];
extern const char *const check_gap_names[];

typedef struct {
    const char *fingerprint; // an unfinished run resumes only while this stays the same
    const char *name, *title, *version, *invocation, *started;
    int finished;
    int baseline;
    const char *metric;
    double threshold_percent;
    Method method;
    int rounds;
    double timeout_seconds;
    int check_layout, rotates_layout;
    const char *cpu, *cpus, *kernel, *system;
    int cpu_count;
    int memory_node;     // -1 when memory was not bound
    const char *sampler; // "cycles", "cpu-clock" or "none"
    int samples_kernel;
    int suite_size; // the workloads that share the risk of error, if more than are in this folder
    int adds_fixed_rounds; // --more with --rounds: it stops at each workload's `least_rounds`
    const char *left_out;  // what the time limit cut off, in words
    int unbuilt;           // how many builds that includes
} RunRecord;

typedef struct {
    int axis;
    const char *axis_name, *name;
} LevelRecord;

typedef struct {
    const char *id;
    const char *levels; // indexes, such as "1 0"
} CellRecord;

// Something about the machine that can spoil a measurement.
typedef struct {
    const char *topic, *problem, *remedy;
} Condition;

typedef struct {
    const char *name;
    const char *missing; // why it could not be counted
} EventRecord;

typedef struct {
    const char *name, *root, *dir, *run;
    const char *train;       // NULL when PGO trains on `run`
    const char *check;       // what the output had to do; NULL when unchecked
    const char *solo_reason; // set when lockstep was tried and went wrong
    const char *client_cpus; // where a server's client ran
    CheckGap check_gap;
    double budget_seconds; // 0 for none
    double spent_seconds;
    int least_rounds;                       // as --more raised it; else 0
    const char *node, *cpu, *cpus, *kernel; // set when another machine measured it
    const char *system, *sampler;           // likewise; these five are as in a RunRecord
    int cpu_count, memory_node, samples_kernel;
    const char *project, *commit; // the name of its repository or folder, and the work tree's HEAD
    int is_edited;                // the work tree differs from that commit
    const char *lost;             // why that machine's results never came
    const char *subject;          // digests all that its readings depend on
    int carried; // copied from the run before, where --workload measured others anew
} WorkloadRecord;

// How one cell of one workload was built, and whether it works.
typedef struct {
    Status status;
    const char *detail;
    const char *log, *log_tail;
    const char *digest; // of the loaded code, data and libraries; NULL when unknown
    const char *exe;
    const char *compiler, *compiler_version; // NULL for a program built elsewhere
    const char *native;                      // what -march=native meant
    char **default_flags;    // that the compiler, which may be a script, acts on unasked
    const char *unrewritten; // the symbols that BOLT had to leave alone
    const char *flags, *commands;
    char **compile_flags;         // of the commonest real compile, and the link; see provenance.h
    int compiles, compiles_alike; // source files: all, and those with these flags. 0 if unknown
    int trained;
    const char *architecture; // of its instructions, as objdump names it
    const char *diagnosis;    // NULL until remarks are sought; then "" or what went wrong
    double compile_seconds;   // NAN when unknown
    double text_bytes;        // likewise
    char **input_digests;     // of the files that its runs may read; see campaign/run_inputs.h
} Outcome;

// One run of one cell. Trials are paired when they share a heat.
typedef struct {
    TrialKind kind;
    int shift; // an index, or AS_BUILT
    int round, heat;
    gint64 wall_ns, user_ns, system_ns;
    gint64 waiting_ns; // asleep or blocked, as opposed to preempted
    gint64 aside_ns;   // off the clock: `prepare`, and starting and stopping a server
    gint64 max_rss_bytes, page_faults;
    double metric_count; // NAN unless the metric is an event or is printed
    double metric_step;  // of a printed figure's last digit
    int threads;         // the most in one process; only a check run looks
    int escaped;         // a process left its process group; likewise
    int left_behind;     // a process outlived the program; likewise
    int crowded;         // `waiting_ns` may as well be preemption, of children or further threads
} Trial;

// A run that gave a wrong answer, crashed or ran out of time.
typedef struct {
    int number; // within the cell; a later row of the same number replaces this one
    Status status;
    const char *detail, *log;
    TrialKind kind;
    int round; // 0 outside the race
    int shift_bytes;
    const char *step; // the label of a search's step, when it failed there
    // A run that had to take turns is repeated, both as it was and alone.
    int repeats, failed_again, failed_alone;
    int excused; // the repeats showed that taking turns was the cause
} FailedRun;

typedef struct {
    int heat, event;
    gint64 value, enabled_ns, running_ns;
} Count;

// How one cell was sampled, which may fall short of what the machine offered when the run began.
typedef struct {
    const char *sampler; // as in a RunRecord; NULL where it was not recorded
    int samples_kernel;
    int precision;       // perf's precise_ip: at 2, samples do not skid
    int stack_bytes;     // copied with each sample; 0 for no call stacks
    const char *problem; // why the run's own sampler did not start
    const char *part;    // if only the samples under some functions were kept: their globs or word
    double part_share;   // of all the samples
} Sampling;

// The samples that fell in one source function within one symbol. A row without samples records
// another body of a function that has some. Time outside the program counts for the function of
// the program that called out, where the call stack shows one: such a row has a `callee`.
typedef struct {
    const char *object, *symbol;
    const char *host, *host_file; // the source function whose body the symbol is
    const char *function, *file;  // the innermost one; no file means no debug information
    int in_program;               // as opposed to a library, another program or the kernel
    int inlined, cold;
    gint64 samples;
    // What it called: "memcpy", "grid_at@plt" for the stub itself, or "[kernel]" for a page fault
    // or an interrupt. NULL for the function's own time.
    const char *callee, *callee_object;
    const char *leaf, *leaf_object; // with a callee, the symbol that the samples really fell in
} ProfileRow;

// One node of a cell's call tree, whose frames are source functions, inlined ones included.
typedef struct {
    int caller; // the index of an earlier node, or -1
    const char *function, *file, *object;
    int in_program, inlined;
    gint64 samples; // those whose stacks end here
} CallNode;

// One machine instruction of a hot symbol. Of a very long one, only those near samples are kept.
typedef struct {
    const char *symbol;
    gint64 symbol_start, symbol_bytes;
    const char *host, *function, *file; // as in a ProfileRow
    const char *line_file, *source;     // `source` is the text of that line
    int line;
    gint64 address;
    int bytes;
    const char *text;
    gint64 samples;
    gint64 callee_samples; // those of ProfileRows with a callee that were charged here
    const char *object;    // symbols of two objects may share addresses
    const char *target;    // the symbol that it calls or jumps out to, such as "memcpy@plt"
    // In a counted listing: how often it ran, jumped, and was mispredicted by a simple predictor.
    gint64 executed, taken, missed;
} Instruction;

typedef enum {
    REMARK_INLINING,
    REMARK_CLONING,
    REMARK_VECTORS,
    REMARK_REGISTERS,
    REMARK_UNTRAINED,
    REMARK_SELDOM, // training reached it, but far less often than the hottest code
    REMARK_OTHER,  // what any other pass did on a hot line
} RemarkTopic;

// What the compiler said about one hot function.
typedef struct {
    RemarkTopic topic;
    const char *function, *file;
    const char *text;
} Remark;

typedef enum { FIGURE_PASS_SECONDS, FIGURE_STATISTIC } FigureKind;

// A number that the compiler gave about its own work.
typedef struct {
    FigureKind kind;
    const char *name;
    double value;
} FigureRecord;

typedef struct {
    int shift;
    int moved_bytes;
    const char *problem;
} ShiftRecord;

// What an earlier run of the same binaries found for this cell against another.
typedef struct {
    int base;
    double ratio, low, high;
} EarlierRatio;

static inline gint64 trial_cpu_ns(const Trial *trial)
{
    return trial->user_ns + trial->system_ns;
}

static inline gboolean status_is_failure(Status status)
{
    return status != STATUS_OK && status != STATUS_SKIPPED && status != STATUS_PENDING;
}

// An event that shared its counter ran only part of the time.
static inline double count_scaled(const Count *count)
{
    return (double)count->value * (double)count->enabled_ns / (double)MAX(count->running_ns, 1);
}
