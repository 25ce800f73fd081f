#include "runners/campaign/opening.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/options/options.h"
#include "matrix/stats/assessment.h"
#include "matrix/version.h"
#include "matrix/words.h"
#include "runners/binary/identity.h"
#include "runners/builds/builder.h"
#include "runners/builds/family.h"
#include "runners/builds/pgo/bolt.h"
#include "runners/builds/project/products.h"
#include "runners/builds/script.h"
#include "runners/campaign/differences.h"
#include "runners/campaign/fingerprint.h"
#include "runners/campaign/provenance.h"
#include "runners/campaign/run_inputs.h"
#include "runners/machine/host.h"
#include "runners/measure/pace.h"
#include "runners/process/folder.h"

#include <math.h>

static double text_bytes_of(const Build *build)
{
    double bytes = 0;
    if (build->recipe->workload->build)
        bytes = products_text_bytes(build);
    else if (build->recipe->links)
        bytes = identity_text_bytes(build->exe);
    for (char **object = build->objects; !build->recipe->links && *object; object++)
        bytes += fmax(identity_text_bytes(*object), 0);
    return bytes == 0 ? NAN : bytes;
}

static void put_outcome(Store *store, const Runner *runner, Place place)
{
    Build *build = runner->builds[place.cell];
    const gboolean built = build->status == STATUS_PENDING;
    g_autofree char *log = !built && build->phases->len ? build_path(build, BUILD_LOG_NAME) : NULL;
    g_autofree char *tail = log ? file_read_tail(log) : NULL;
    g_autofree char *digest = built ? build_digest(build) : NULL;
    g_autofree char *compiler =
        build->toolchain ? words_join(WORDS(build->recipe->compiler)) : NULL;
    g_autofree char *flags = build->toolchain ? recipe_describe(build->recipe) : NULL;
    // A replay has the commands that a project made, which may hold the value of any variable.
    g_autofree char *commands =
        build->phases->len && !build->origin ? build_script(build, SCRIPT_WHOLE) : NULL;
    g_autofree char *unrewritten = built ? bolt_skipped(build) : NULL;
    g_auto(GStrv) input_digests = run_inputs_digests(build, runner->workload);
    g_autofree char *macros =
        build->toolchain ? toolchain_ask(build->toolchain, "-dM -E -x c /dev/null") : NULL;
    g_auto(GStrv) default_flags = options_of_macros(macros);
    Outcome outcome = {
        .status = build->status,
        .detail = build->detail,
        .log = log,
        .log_tail = tail,
        .digest = digest,
        .exe = built && build->recipe->links ? build->exe : NULL,
        .compiler = compiler,
        .compiler_version = build->toolchain ? build->toolchain->version : NULL,
        .native = build->toolchain && recipe_uses_native(build->recipe)
                      ? toolchain_native(build->toolchain)
                      : NULL,
        .default_flags = default_flags,
        .unrewritten = unrewritten,
        .flags = flags,
        .commands = commands,
        .trained = recipe_counts(build->recipe) && build->phases->len,
        .compile_seconds = built ? build->compile_seconds : NAN,
        .text_bytes = built ? text_bytes_of(build) : NAN,
        .input_digests = input_digests,
    };
    if (built && build->toolchain && !build->origin)
        provenance_of_build(build, &outcome);
    store_put(store, TABLE_OUTCOMES, place, &outcome);
    g_strfreev(outcome.compile_flags);
    store_put(store, TABLE_RECIPES, place, build->recipe);
}

// As the run's last.
static void put_workload(const Opening *opening, Runner *runner, const char *subject)
{
    Store *store = runner->store;
    const guint index = runner->index = store_results(store)->workloads->len;
    g_autoptr(Pinning) beside = pinning_new_beside(opening->pinning);
    const Workload *workload = runner->workload;
    g_autofree char *train = workload->train ? g_strjoinv("; ", workload->train) : NULL;
    g_autofree char *check =
        runner->builds[0]->recipe->runs ? workload_describe_check(workload) : NULL;
    WorkloadRecord record = {.name = workload->name,
                             .root = workload->root,
                             .dir = workload->dir,
                             .run = workload->run,
                             .train = train,
                             .client_cpus = workload->serve ? beside->cpus : NULL,
                             .check = check,
                             .subject = subject};
    if (!opening->is_step) // git can take seconds, and no report opens with a step
        provenance_of_sources(workload, &record);
    store_put(store, TABLE_WORKLOADS, (Place){index, 0}, &record);
    store_put(store, TABLE_DEFINITIONS, (Place){index, 0}, workload);
    for (guint cell = 0; cell < runner->grid->cells->len; cell++)
        put_outcome(store, runner, (Place){index, cell});
}

static void put_build_caveats(Store *store, const Plan *plan)
{
    g_autoptr(GHashTable) said = word_table_new(NULL);
    array_for_each (const Condition, condition, store_results(store)->conditions)
        g_hash_table_add(said, g_strdup(condition->problem));
    pointers_for_each (const Build, build, plan->builds) {
        if (!build->toolchain || build->status != STATUS_PENDING)
            continue;
        const Family *family = build->toolchain->family;
        const Condition caveats[] = {
            {"compiler", family->caveat ? family->caveat(build) : NULL, ""},
            {"build", differences_caveat(build), ""}};
        for (gsize i = 0; i < G_N_ELEMENTS(caveats); i++)
            if (caveats[i].problem && g_hash_table_add(said, (gpointer)caveats[i].problem))
                store_put(store, TABLE_CONDITIONS, (Place){0}, &caveats[i]);
    }
}

static void put_machine(Store *store, const Plan *plan, const Pinning *pinning)
{
    g_autoptr(GPtrArray) items = checkup_new();
    checkup_machine(items, "/", pinning);
    events_checkup(items);
    pointers_for_each (const CheckupItem, item, items)
        if (item->remedy)
            store_put(store, TABLE_CONDITIONS, (Place){0},
                      &(Condition){item->topic, item->finding, item->remedy});
    array_for_each (const Event, event, plan->events->events)
        store_put(store, TABLE_EVENTS, (Place){0}, &(EventRecord){event->name, event->missing});
}

RunRecord opening_run_record(const Experiment *experiment, const char *fingerprint,
                             const char *invocation)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *started = g_date_time_format(now, "%FT%TZ");
    return (RunRecord){
        .fingerprint = fingerprint,
        .invocation = invocation,
        .name = experiment->name,
        .title = experiment->title,
        .version = OPTMATRIX_VERSION,
        .started = g_intern_string(started),
        .baseline = (int)experiment->grid->baseline,
        .metric = experiment->measure.metric.name,
        .threshold_percent = experiment->measure.threshold_percent,
        .method = experiment->measure.method,
        .rounds = (int)experiment->measure.rounds,
        .timeout_seconds = experiment->measure.timeout_seconds,
        .check_layout = experiment->measure.check_layout,
        .rotates_layout = experiment->measure.rotates_layout,
        .suite_size = (int)MAX(experiment->suite_size, experiment->workloads->len),
        .memory_node = -1,
    };
}

static gboolean start_run(Opening *opening, SamplerMode sampler, const char *fingerprint,
                          GError **error)
{
    const Plan *plan = opening->plan;
    g_autoptr(GArray) load = host_sample_load();
    const Pinning *pinning = opening->pinning =
        pinning_new(plan->topology, plan->experiment->measure.cpus, load, error);
    if (!pinning)
        return FALSE;
    g_autofree char *cpu = host_cpu_name("/");
    g_autofree char *kernel = host_kernel();
    g_autofree char *system = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    RunRecord run = opening_run_record(plan->experiment, fingerprint, opening->invocation);
    run.cpu = cpu;
    run.cpus = pinning->cpus;
    run.kernel = kernel;
    run.system = system;
    run.cpu_count = (int)pinning->count;
    run.memory_node = pinning_binds_memory(pinning) ? pinning->memory_node : -1;
    run.sampler = sampler_names[sampler.kind];
    run.samples_kernel = sampler.sees_kernel;
    store_start_run(opening->store, &run, plan->experiment->grid);
    put_machine(opening->store, plan, pinning);
    return TRUE;
}

// The place of the workload's first entry, or NO_INDEX.
static int find_subject(const Results *results, const char *subject)
{
    pointers_for_each (const WorkloadResults, workload, results->workloads)
        if (g_strcmp0(workload->record.subject, subject) == 0)
            return (int)workload_index;
    return NO_INDEX;
}

// Each of these workloads gets another budget and, with --more, at least as many rounds again.
static void reopen_workloads(const Opening *opening, const Fingerprint *fingerprint)
{
    const Measure *measure = &opening->plan->experiment->measure;
    const Results *results = store_results(opening->store);
    pointers_for_each (const WorkloadResults, workload, results->workloads) {
        WorkloadRecord record = workload->record;
        if (!g_strv_contains(WORDS(fingerprint->subjects), record.subject))
            continue;
        g_autoptr(Assessment) assessment = assessment_new(results, workload_index);
        const double budget = pace_budget_seconds(measure, assessment_round_seconds(assessment));
        record.budget_seconds = budget > 0 ? ceil(record.spent_seconds + budget) : 0;
        record.carried = FALSE;
        const guint done = schedule_fewest_rounds(assessment);
        if (opening->more)
            record.least_rounds =
                (int)(done + (measure->rounds ? measure->rounds : MAX(done, FEWEST_ROUNDS)));
        store_put(opening->store, TABLE_WORKLOADS, (Place){workload_index, 0}, &record);
    }
}

// guint: the entries of these workloads whose readings are of other binaries, inputs or commands.
static GArray *list_outdated(const Opening *opening, const Fingerprint *fingerprint)
{
    GArray *places = g_array_new(FALSE, FALSE, sizeof(guint));
    pointers_for_each (const WorkloadResults, held, store_results(opening->store)->workloads)
        pointers_for_each (const Workload, workload, opening->plan->experiment->workloads)
            if (g_str_equal(held->definition.name, workload->name) &&
                !g_str_equal(held->record.subject, fingerprint->subjects[workload_index]))
                g_array_append_val(places, held_index);
    return places;
}

// Readings are never removed, so a run that has outdated ones goes on as a copy without them.
static gboolean continue_run(Opening *opening, const Fingerprint *fingerprint, GError **error)
{
    const Experiment *experiment = opening->plan->experiment;
    RunRecord run = store_results(opening->store)->run;
    opening->pinning = pinning_new(opening->plan->topology, run.cpus, NULL, error);
    g_autoptr(GArray) outdated = list_outdated(opening, fingerprint);
    if (!opening->pinning || (outdated->len && !store_copy_run(opening->store, outdated, error)))
        return FALSE;
    opening->stays_unfinished = experiment->is_part && !run.finished &&
                                !g_str_has_prefix(run.fingerprint, fingerprint->scope);
    const char *doing = opening->more ? "adding rounds to" : "adding to";
    if (!run.finished && !opening->stays_unfinished)
        doing = "resuming";
    progress_note(opening->progress, "%s the %srun of %s", doing, run.finished ? "" : "unfinished ",
                  run.started);

    const RunRecord now = opening_run_record(experiment, fingerprint->whole, opening->invocation);
    run.suite_size = MAX(run.suite_size, now.suite_size);
    if (outdated->len)
        run.started = now.started;
    if (experiment->is_part && !opening->stays_unfinished) {
        run.fingerprint = now.fingerprint;
        run.unbuilt = 0;
    }
    if (run.finished) {
        reopen_workloads(opening, fingerprint);
        run.finished = FALSE;
        run.adds_fixed_rounds = opening->more && now.rounds > 0;
        // Its one look has been taken, so from now on it is judged as any number are.
        run.rounds = opening->more ? 0 : run.rounds;
    }
    store_put(opening->store, TABLE_RUNS, (Place){0}, &run);
    return TRUE;
}

// A ratio that one run hands on to the next of the same binaries, for matrix/stats/retiming.h.
typedef struct {
    const char *workload; // interned
    guint cell;
    EarlierRatio ratio;
} Earlier;

static void keep_earlier(Opening *opening, const Results *results, const Fingerprint *fingerprint)
{
    pointers_for_each (const WorkloadResults, workload, results->workloads) {
        if (!g_strv_contains(WORDS(fingerprint->subjects), workload->record.subject))
            continue;
        g_autoptr(Assessment) assessment = assessment_new(results, workload_index);
        array_for_each (const Comparison, comparison, assessment->comparisons) {
            const Judgement *judged = &comparison->judgement;
            const Earlier row = {
                workload->record.name,
                comparison->pair.cell,
                {(int)comparison->pair.base, judged->ratio, judged->low, judged->high}};
            if (comparison->method != METHOD_IDENTICAL && judged->verdict != VERDICT_INCONCLUSIVE)
                g_array_append_val(opening->earlier, row);
        }
    }
}

void opening_put_earlier(const Opening *opening)
{
    Store *store = opening->store;
    pointers_for_each (const WorkloadResults, workload, store_results(store)->workloads)
        array_for_each (const Earlier, row, opening->earlier)
            if (g_str_equal(row->workload, workload->record.name))
                store_put(store, TABLE_EARLIER, (Place){workload_index, row->cell}, &row->ratio);
}

static gboolean choose_run(Opening *opening, SamplerMode sampler, const Fingerprint *fingerprint,
                           GError **error)
{
    const Experiment *experiment = opening->plan->experiment;
    if (!opening->more && store_can_resume(opening->store, fingerprint->whole))
        return store_load_latest(opening->store, error) &&
               continue_run(opening, fingerprint, error);
    if (opening->is_step || !store_load_latest(opening->store, NULL))
        return start_run(opening, sampler, fingerprint->whole, error);
    const Results *latest = store_results(opening->store);
    const gboolean is_alike = g_str_has_prefix(latest->run.fingerprint, fingerprint->setting);
    for (guint i = 0; opening->more && i < experiment->workloads->len; i++)
        if (!is_alike || find_subject(latest, fingerprint->subjects[i]) == NO_INDEX)
            return fail_input(
                error,
                "--more cannot add to the run of %s, since a workload, a binary, an input, a "
                "setting, the machine or optmatrix itself has changed; leave it out to measure "
                "afresh",
                latest->run.started);
    if (opening->more ||
        (experiment->is_part && is_alike && latest->run.rounds == (int)experiment->measure.rounds))
        return continue_run(opening, fingerprint, error);
    if (experiment->is_part)
        progress_note(
            opening->progress,
            "starting a new run, since that of %s had other settings, cells or compilers, "
            "or another machine; 'optmatrix history' still shows it",
            latest->run.started);
    if (is_alike)
        keep_earlier(opening, latest, fingerprint);
    return start_run(opening, sampler, fingerprint->whole, error);
}

gboolean opening_begin(Opening *opening, Runner *runners, GError **error)
{
    opening->earlier = g_array_new(FALSE, FALSE, sizeof(Earlier));
    g_auto(Fingerprint) fingerprint = fingerprint_of(opening->plan);
    if (!choose_run(opening, runners->sampler, &fingerprint, error))
        return FALSE;
    put_build_caveats(opening->store, opening->plan);
    for (guint i = 0; i < opening->plan->experiment->workloads->len; i++) {
        const int held = find_subject(store_results(opening->store), fingerprint.subjects[i]);
        if (held == NO_INDEX)
            put_workload(opening, &runners[i], fingerprint.subjects[i]);
        else
            runners[i].index = (guint)held;
    }
    return store_commit(opening->store, error);
}
