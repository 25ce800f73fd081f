// Each record described field by field, so that one piece of code copies, writes and reads all.
// Names and meanings here are the stored format: see docs/results.md before changing one.
#include "matrix/results/results.h"

const char *const status_names[] = {"pending",      "ok",      "build-failed",
                                    "no-profile",   "crashed", "timeout",
                                    "wrong-output", "skipped", NULL};
const char *const trial_kind_names[] = {"check",   "solo",    "lockstep", "paused",
                                        "clocked", "profile", NULL};
const char *const check_gap_names[] = {"none", "no-output", "passes-nothing", NULL};
static const char *const remark_topic_names[] = {"inlining",  "cloning", "vectors", "registers",
                                                 "untrained", "seldom",  "other",   NULL};
static const char *const metric_source_names[] = {"clock", "counter", "pattern", "google-benchmark",
                                                  NULL};
static const char *const figure_kind_names[] = {"pass-seconds", "statistic", NULL};

const char *const search_state_names[] = {
    "unfinished",   "found",           "found-whole", "not-reproduced",
    "did-not-hold", "not-the-profile", "nothing",     NULL};
const char *const search_role_names[] = {"end",    "check", "trial", "confirmation",
                                         "screen", "proof", NULL};
const char *const ruling_names[] = {"none",       "proven",  "unsettled",
                                    "untestable", "no-loss", "loss-stays",
                                    "moves-both", "luck",    NULL};
static const char *const variation_names[] = {"cell-flags", "base-flags", "assembly", "other-cell",
                                              NULL};
const char *const presence_names[] = {"unknown", "there", "gone", NULL};

// NOLINTBEGIN(bugprone-macro-parentheses): a type and a member cannot have them.
// clang-format off
#define TYPE_OF(member) _Generic((member), int: FIELD_INT, gint64: FIELD_INT64, \
                                 double: FIELD_DOUBLE, const char *: FIELD_TEXT, \
                                 char *: FIELD_TEXT, char **: FIELD_WORDS)
#define FIELD(Record, member, ...) {.offset = offsetof(Record, member), __VA_ARGS__}
#define COLUMN(Record, member, column) FIELD(Record, member, .name = (column), .type = TYPE_OF((Record){0}.member))
#define PLAIN(Record, member) COLUMN(Record, member, #member)
#define NAMED(Record, member, list) FIELD(Record, member, .name = #member, .type = FIELD_NAMED, .names = (list))
#define NEEDED(Record, member) FIELD(Record, member, .name = #member, .type = TYPE_OF((Record){0}.member), .is_needed = TRUE)
// Text that may quote what a build or a run printed.
#define OUTPUT(Record, member) FIELD(Record, member, .name = #member, .type = FIELD_TEXT, .quotes_output = TRUE)
// The columns of its ends are named `prefix` and then "low" or "high".
#define INTERVAL(Record, member, prefix) COLUMN(Record, member.value, #member), \
    COLUMN(Record, member.low, prefix "low"), COLUMN(Record, member.high, prefix "high")
#define SCOPE_OF(Owner) _Generic((Owner *)NULL, Results *: SCOPE_RUN, \
                                 WorkloadResults *: SCOPE_WORKLOAD, CellResults *: SCOPE_CELL)
#define IS_SINGLE(member) _Generic((member), GArray *: FALSE, Grid *: FALSE, default: TRUE)
// A table whose rows are kept in that member of Owner.
#define TABLE(name, Owner, member, Record, fields) {name, SCOPE_OF(Owner), \
    IS_SINGLE(((Owner *)NULL)->member), offsetof(Owner, member), sizeof(Record), fields}
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

static const Field run_fields[] = {
    PLAIN(RunRecord, fingerprint),
    PLAIN(RunRecord, name),
    PLAIN(RunRecord, title),
    PLAIN(RunRecord, version),
    PLAIN(RunRecord, invocation),
    PLAIN(RunRecord, started),
    PLAIN(RunRecord, finished),
    PLAIN(RunRecord, baseline),
    NEEDED(RunRecord, metric),
    PLAIN(RunRecord, threshold_percent),
    NAMED(RunRecord, method, method_names),
    PLAIN(RunRecord, rounds),
    PLAIN(RunRecord, timeout_seconds),
    PLAIN(RunRecord, check_layout),
    PLAIN(RunRecord, rotates_layout),
    PLAIN(RunRecord, cpu),
    PLAIN(RunRecord, cpus),
    PLAIN(RunRecord, kernel),
    PLAIN(RunRecord, system),
    PLAIN(RunRecord, cpu_count),
    PLAIN(RunRecord, memory_node),
    PLAIN(RunRecord, sampler),
    PLAIN(RunRecord, samples_kernel),
    PLAIN(RunRecord, suite_size),
    PLAIN(RunRecord, adds_fixed_rounds),
    PLAIN(RunRecord, left_out),
    PLAIN(RunRecord, unbuilt),
    {0},
};

static const Field level_fields[] = {
    PLAIN(LevelRecord, axis),
    NEEDED(LevelRecord, axis_name),
    NEEDED(LevelRecord, name),
    {0},
};

static const Field cell_fields[] = {PLAIN(CellRecord, id), PLAIN(CellRecord, levels), {0}};

static const Field condition_fields[] = {
    PLAIN(Condition, topic),
    PLAIN(Condition, problem),
    PLAIN(Condition, remedy),
    {0},
};

static const Field event_fields[] = {NEEDED(EventRecord, name), PLAIN(EventRecord, missing), {0}};

static const Field workload_fields[] = {
    NEEDED(WorkloadRecord, name),
    PLAIN(WorkloadRecord, root),
    PLAIN(WorkloadRecord, dir),
    COLUMN(WorkloadRecord, run, "run_command"),
    PLAIN(WorkloadRecord, train),
    PLAIN(WorkloadRecord, check),
    OUTPUT(WorkloadRecord, solo_reason),
    PLAIN(WorkloadRecord, client_cpus),
    NAMED(WorkloadRecord, check_gap, check_gap_names),
    PLAIN(WorkloadRecord, budget_seconds),
    PLAIN(WorkloadRecord, spent_seconds),
    PLAIN(WorkloadRecord, node),
    PLAIN(WorkloadRecord, cpu),
    PLAIN(WorkloadRecord, cpus),
    PLAIN(WorkloadRecord, kernel),
    PLAIN(WorkloadRecord, system),
    PLAIN(WorkloadRecord, sampler),
    PLAIN(WorkloadRecord, cpu_count),
    PLAIN(WorkloadRecord, memory_node),
    PLAIN(WorkloadRecord, samples_kernel),
    OUTPUT(WorkloadRecord, lost),
    PLAIN(WorkloadRecord, least_rounds),
    PLAIN(WorkloadRecord, project),
    COLUMN(WorkloadRecord, commit, "head_commit"),
    PLAIN(WorkloadRecord, is_edited),
    PLAIN(WorkloadRecord, subject),
    PLAIN(WorkloadRecord, carried),
    {0},
};

static const Field definition_fields[] = {
    NEEDED(Workload, name),     NEEDED(Workload, root),
    NEEDED(Workload, dir),      NEEDED(Workload, sources),
    PLAIN(Workload, flags),     NEEDED(Workload, libs),
    PLAIN(Workload, build),     PLAIN(Workload, exe),
    PLAIN(Workload, train),     COLUMN(Workload, run, "run_command"),
    PLAIN(Workload, env),       PLAIN(Workload, setup),
    PLAIN(Workload, prepare),   PLAIN(Workload, serve),
    PLAIN(Workload, ready),     PLAIN(Workload, expect),
    PLAIN(Workload, check),     PLAIN(Workload, tolerance),
    PLAIN(Workload, unchecked), PLAIN(Workload, run_given),
    PLAIN(Workload, patterns),  {0},
};

static const Field metric_fields[] = {
    NAMED(PrintedMetric, source, metric_source_names),
    NEEDED(PrintedMetric, name),
    PLAIN(PrintedMetric, pattern),
    PLAIN(PrintedMetric, unit),
    PLAIN(PrintedMetric, function),
    PLAIN(PrintedMetric, higher_is_better),
    PLAIN(PrintedMetric, by_cpu_clock),
    PLAIN(PrintedMetric, shares_run),
    {0},
};

static const Field recipe_fields[] = {
    PLAIN(Recipe, prebuilt),
    NEEDED(Recipe, compiler),
    NEEDED(Recipe, flags),
    NEEDED(Recipe, link_flags),
    PLAIN(Recipe, environment),
    PLAIN(Recipe, variable_digests),
    PLAIN(Recipe, level_env),
    PLAIN(Recipe, options),
    NAMED(Recipe, lto, lto_names),
    NAMED(Recipe, pgo, pgo_names),
    PLAIN(Recipe, debug_info),
    PLAIN(Recipe, partial),
    PLAIN(Recipe, front_end),
    PLAIN(Recipe, profile),
    PLAIN(Recipe, profile_subset),
    PLAIN(Recipe, links),
    PLAIN(Recipe, runs),
    PLAIN(Recipe, bolt),
    PLAIN(Recipe, keeps_relocations),
    PLAIN(Recipe, checks_linker),
    PLAIN(Recipe, revision),
    COLUMN(Recipe, commit, "commit_hash"),
    {0},
};

static const Field outcome_fields[] = {
    NAMED(Outcome, status, status_names),
    OUTPUT(Outcome, detail),
    PLAIN(Outcome, log),
    OUTPUT(Outcome, log_tail),
    PLAIN(Outcome, digest),
    PLAIN(Outcome, exe),
    PLAIN(Outcome, compiler),
    PLAIN(Outcome, compiler_version),
    PLAIN(Outcome, native),
    PLAIN(Outcome, default_flags),
    PLAIN(Outcome, unrewritten),
    PLAIN(Outcome, flags),
    PLAIN(Outcome, commands),
    PLAIN(Outcome, trained),
    PLAIN(Outcome, architecture),
    OUTPUT(Outcome, diagnosis),
    PLAIN(Outcome, compile_seconds),
    PLAIN(Outcome, text_bytes),
    PLAIN(Outcome, input_digests),
    PLAIN(Outcome, compile_flags),
    PLAIN(Outcome, compiles),
    PLAIN(Outcome, compiles_alike),
    {0},
};

static const Field trial_fields[] = {
    NAMED(Trial, kind, trial_kind_names),
    PLAIN(Trial, shift),
    PLAIN(Trial, round),
    PLAIN(Trial, heat),
    PLAIN(Trial, wall_ns),
    PLAIN(Trial, user_ns),
    PLAIN(Trial, system_ns),
    PLAIN(Trial, waiting_ns),
    PLAIN(Trial, aside_ns),
    PLAIN(Trial, max_rss_bytes),
    PLAIN(Trial, page_faults),
    PLAIN(Trial, metric_count),
    PLAIN(Trial, metric_step),
    PLAIN(Trial, threads),
    PLAIN(Trial, escaped),
    PLAIN(Trial, left_behind),
    PLAIN(Trial, crowded),
    {0},
};

static const Field failed_run_fields[] = {
    PLAIN(FailedRun, number),
    NAMED(FailedRun, status, status_names),
    OUTPUT(FailedRun, detail),
    PLAIN(FailedRun, log),
    NAMED(FailedRun, kind, trial_kind_names),
    PLAIN(FailedRun, round),
    PLAIN(FailedRun, shift_bytes),
    PLAIN(FailedRun, step),
    PLAIN(FailedRun, repeats),
    PLAIN(FailedRun, failed_again),
    PLAIN(FailedRun, failed_alone),
    PLAIN(FailedRun, excused),
    {0},
};

static const Field count_fields[] = {
    PLAIN(Count, heat),       PLAIN(Count, event),      PLAIN(Count, value),
    PLAIN(Count, enabled_ns), PLAIN(Count, running_ns), {0},
};

static const Field profile_fields[] = {
    NEEDED(ProfileRow, object),    NEEDED(ProfileRow, symbol),     NEEDED(ProfileRow, host),
    PLAIN(ProfileRow, host_file),  NEEDED(ProfileRow, function),   PLAIN(ProfileRow, file),
    PLAIN(ProfileRow, in_program), PLAIN(ProfileRow, inlined),     PLAIN(ProfileRow, cold),
    PLAIN(ProfileRow, samples),    PLAIN(ProfileRow, callee),      PLAIN(ProfileRow, callee_object),
    PLAIN(ProfileRow, leaf),       PLAIN(ProfileRow, leaf_object), {0},
};

static const Field sampling_fields[] = {
    PLAIN(Sampling, sampler),    PLAIN(Sampling, samples_kernel),
    PLAIN(Sampling, precision),  PLAIN(Sampling, stack_bytes),
    PLAIN(Sampling, problem),    PLAIN(Sampling, part),
    PLAIN(Sampling, part_share), {0},
};

static const Field call_fields[] = {
    PLAIN(CallNode, caller),     NEEDED(CallNode, function),
    PLAIN(CallNode, file),       NEEDED(CallNode, object),
    PLAIN(CallNode, in_program), PLAIN(CallNode, inlined),
    PLAIN(CallNode, samples),    {0},
};

static const Field shift_fields[] = {
    PLAIN(ShiftRecord, shift),
    PLAIN(ShiftRecord, moved_bytes),
    OUTPUT(ShiftRecord, problem),
    {0},
};

static const Field instruction_fields[] = {
    NEEDED(Instruction, symbol),      PLAIN(Instruction, symbol_start),
    PLAIN(Instruction, symbol_bytes), PLAIN(Instruction, host),
    NEEDED(Instruction, function),    PLAIN(Instruction, file),
    PLAIN(Instruction, line_file),    PLAIN(Instruction, source),
    PLAIN(Instruction, line),         PLAIN(Instruction, address),
    PLAIN(Instruction, bytes),        NEEDED(Instruction, text),
    PLAIN(Instruction, samples),      PLAIN(Instruction, callee_samples),
    PLAIN(Instruction, object),       PLAIN(Instruction, target),
    PLAIN(Instruction, executed),     PLAIN(Instruction, taken),
    PLAIN(Instruction, missed),       {0},
};

static const Field remark_fields[] = {
    NAMED(Remark, topic, remark_topic_names),
    NEEDED(Remark, function),
    PLAIN(Remark, file),
    NEEDED(Remark, text),
    {0},
};

static const Field figure_fields[] = {
    NAMED(FigureRecord, kind, figure_kind_names),
    NEEDED(FigureRecord, name),
    PLAIN(FigureRecord, value),
    {0},
};

static const Field search_fields[] = {
    PLAIN(SearchRecord, number),
    NAMED(SearchRecord, kind, search_kind_names),
    PLAIN(SearchRecord, base),
    PLAIN(SearchRecord, cell),
    PLAIN(SearchRecord, fingerprint),
    NAMED(SearchRecord, state, search_state_names),
    OUTPUT(SearchRecord, detail),
    PLAIN(SearchRecord, candidates),
    INTERVAL(SearchRecord, loss, "loss_"),
    PLAIN(SearchRecord, is_averaged),
    INTERVAL(SearchRecord, ratio, ""),
    INTERVAL(SearchRecord, rest, "rest_"),
    {0},
};

static const Field search_step_fields[] = {
    PLAIN(SearchStep, search),
    NAMED(SearchStep, role, search_role_names),
    NEEDED(SearchStep, question),
    NEEDED(SearchStep, label),
    PLAIN(SearchStep, reference_digest),
    PLAIN(SearchStep, digest),
    NAMED(SearchStep, status, status_names),
    OUTPUT(SearchStep, detail),
    INTERVAL(SearchStep, ratio, ""),
    NAMED(SearchStep, verdict, verdict_names),
    PLAIN(SearchStep, rounds),
    PLAIN(SearchStep, by_layout),
    INTERVAL(SearchStep, loss, "loss_"),
    PLAIN(SearchStep, distance),
    NAMED(SearchStep, ruling, ruling_names),
    {0},
};

static const Field culprit_fields[] = {
    PLAIN(Culprit, search),
    NEEDED(Culprit, name),
    PLAIN(Culprit, before),
    COLUMN(Culprit, subject, "detail"),
    PLAIN(Culprit, implied_by),
    PLAIN(Culprit, equivalent),
    PLAIN(Culprit, disabled_by),
    PLAIN(Culprit, file),
    PLAIN(Culprit, versions),
    PLAIN(Culprit, removed),
    PLAIN(Culprit, untested),
    INTERVAL(Culprit, ratio, ""),
    PLAIN(Culprit, dumps),
    NAMED(Culprit, ruling, ruling_names),
    INTERVAL(Culprit, gone, "gone_"),
    {0},
};

static const Field observation_fields[] = {
    PLAIN(Observation, search),
    NEEDED(Observation, kind),
    NAMED(Observation, variation, variation_names),
    NEEDED(Observation, label),
    PLAIN(Observation, is_aimed),
    NAMED(Observation, presence, presence_names),
    INTERVAL(Observation, loss_share, ""),
    PLAIN(Observation, address),
    {0},
};

static const Field reduction_fields[] = {
    PLAIN(Reduction, search),        NEEDED(Reduction, file),
    NEEDED(Reduction, language),     NEEDED(Reduction, text),
    PLAIN(Reduction, profile),       NEEDED(Reduction, base_command),
    NEEDED(Reduction, cell_command), NEEDED(Reduction, base_code),
    NEEDED(Reduction, cell_code),    NEEDED(Reduction, functions),
    OUTPUT(Reduction, note),         PLAIN(Reduction, lines),
    PLAIN(Reduction, bytes),         PLAIN(Reduction, first_lines),
    PLAIN(Reduction, first_bytes),   {0},
};

static const Field earlier_fields[] = {
    PLAIN(EarlierRatio, base),
    PLAIN(EarlierRatio, ratio),
    PLAIN(EarlierRatio, low),
    PLAIN(EarlierRatio, high),
    {0},
};

const Table tables[TABLE_COUNT] = {
    [TABLE_RUNS] = TABLE("runs", Results, run, RunRecord, run_fields),
    [TABLE_LEVELS] = TABLE("levels", Results, grid, LevelRecord, level_fields),
    [TABLE_CELLS] = TABLE("cells", Results, grid, CellRecord, cell_fields),
    [TABLE_CONDITIONS] = TABLE("conditions", Results, conditions, Condition, condition_fields),
    [TABLE_EVENTS] = TABLE("events", Results, events, EventRecord, event_fields),
    [TABLE_WORKLOADS] =
        TABLE("workloads", WorkloadResults, record, WorkloadRecord, workload_fields),
    [TABLE_DEFINITIONS] =
        TABLE("definitions", WorkloadResults, definition, Workload, definition_fields),
    [TABLE_METRICS] = TABLE("metrics", WorkloadResults, printed, PrintedMetric, metric_fields),
    [TABLE_NODE_CONDITIONS] =
        TABLE("node_conditions", WorkloadResults, node_conditions, Condition, condition_fields),
    [TABLE_NODE_EVENTS] =
        TABLE("node_events", WorkloadResults, node_events, EventRecord, event_fields),
    [TABLE_OUTCOMES] = TABLE("outcomes", CellResults, outcome, Outcome, outcome_fields),
    [TABLE_RECIPES] = TABLE("recipes", CellResults, recipe, Recipe, recipe_fields),
    [TABLE_TRIALS] = TABLE("trials", CellResults, trials, Trial, trial_fields),
    [TABLE_FAILED_RUNS] =
        TABLE("failed_runs", CellResults, failed_runs, FailedRun, failed_run_fields),
    [TABLE_COUNTS] = TABLE("counts", CellResults, counts, Count, count_fields),
    [TABLE_PROFILES] = TABLE("profiles", CellResults, profile, ProfileRow, profile_fields),
    [TABLE_SAMPLINGS] = TABLE("samplings", CellResults, sampling, Sampling, sampling_fields),
    [TABLE_CALLS] = TABLE("calls", CellResults, calls, CallNode, call_fields),
    [TABLE_SHIFTS] = TABLE("shifts", CellResults, shifts, ShiftRecord, shift_fields),
    [TABLE_EARLIER] = TABLE("earlier_ratios", CellResults, earlier, EarlierRatio, earlier_fields),
    [TABLE_INSTRUCTIONS] =
        TABLE("instructions", CellResults, instructions, Instruction, instruction_fields),
    [TABLE_COUNTED] =
        TABLE("counted_instructions", CellResults, counted, Instruction, instruction_fields),
    [TABLE_REMARKS] = TABLE("remarks", CellResults, remarks, Remark, remark_fields),
    [TABLE_FIGURES] = TABLE("figures", CellResults, figures, FigureRecord, figure_fields),
    [TABLE_SEARCHES] = TABLE("searches", WorkloadResults, searches, SearchRecord, search_fields),
    [TABLE_SEARCH_STEPS] =
        TABLE("search_steps", WorkloadResults, search_steps, SearchStep, search_step_fields),
    [TABLE_CULPRITS] = TABLE("culprits", WorkloadResults, culprits, Culprit, culprit_fields),
    [TABLE_OBSERVATIONS] =
        TABLE("observations", WorkloadResults, observations, Observation, observation_fields),
    [TABLE_REDUCTIONS] =
        TABLE("reductions", WorkloadResults, reductions, Reduction, reduction_fields),
};
