#include "runners/campaign/opening.h"

#include "matrix/each.h"
#include "matrix/options/options.h"
#include "matrix/version.h"
#include "matrix/words.h"
#include "runners/binary/identity.h"
#include "runners/builds/builder.h"
#include "runners/builds/chores.h"
#include "runners/builds/family.h"
#include "runners/builds/pgo/bolt.h"
#include "runners/builds/project/products.h"
#include "runners/builds/script.h"
#include "runners/campaign/differences.h"
#include "runners/campaign/provenance.h"
#include "runners/campaign/run_inputs.h"
#include "runners/machine/host.h"
#include "runners/process/folder.h"

#include <math.h>

void opening_add_experiment(GChecksum *sum, const Experiment *experiment)
{
    const Measure *measure = &experiment->measure;
    g_autofree char *settings =
        g_strdup_printf("%s %s %u %g %d %g %d", OPTMATRIX_VERSION, measure->metric.name,
                        experiment->grid->baseline, measure->threshold_percent, measure->method,
                        measure->timeout_seconds, measure->check_layout);
    checksum_add_words(sum, (const char *[]){settings, measure->cpus, NULL});
    checksum_add_words(sum, WORDS(measure->events));
    for (guint cell = 0; cell < experiment->grid->cells->len; cell++)
        checksum_add(sum, grid_cell(experiment->grid, cell)->id);
    pointers_for_each (const Workload, workload, experiment->workloads) {
        g_autofree char *check = workload_describe_check(workload);
        g_autofree char *metrics = workload_describe_metrics(workload);
        g_autofree char *surroundings = run_describe(workload, NULL);
        checksum_add(sum, check);
        checksum_add(sum, metrics);
        checksum_add_words(sum, (const char *[]){workload->name, surroundings, workload->run,
                                                 workload->check, NULL});
    }
}

static void add_builds_and_inputs(GChecksum *sum, const Plan *plan, guint index)
{
    const Workload *workload = plan->experiment->workloads->pdata[index];
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func(g_free);
    if (workload->expect)
        g_ptr_array_add(inputs, g_strdup(workload->expect));
    for (guint cell = 0; cell < plan->experiment->grid->cells->len; cell++) {
        const Build *build = plan_builds(plan, index)[cell];
        char **level_env = build->recipe->level_env;
        if (cell == 0 || level_env)
            g_ptr_array_extend_and_steal(
                inputs,
                chores_named_files(workload, level_env, (const char *[]){workload->check, NULL}));
        checksum_add_words(sum, WORDS(level_env));
        checksum_add(sum, build->key);
        checksum_add(sum, status_names[build->status]);
        // A rebuild may have changed only a library of the project's.
        g_autofree char *digest =
            workload->build && build->status == STATUS_PENDING ? build_digest(build) : NULL;
        checksum_add(sum, digest);
        if (build->status == STATUS_PENDING && build->recipe->debug_info)
            g_ptr_array_add(inputs, g_strdup(build->exe));
    }
    checksum_add_files(sum, plan->cache->digests, inputs);
}

char *opening_subject(const Plan *plan)
{
    g_autofree char *cpu = host_cpu_name("/");
    g_autofree char *kernel = host_kernel();
    g_autofree char *allowed = topology_allowed_cpus(plan->topology);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    checksum_add_words(sum, (const char *[]){g_get_host_name(), cpu, kernel, allowed, NULL});
    opening_add_experiment(sum, plan->experiment);
    for (guint i = 0; i < plan->experiment->workloads->len; i++)
        add_builds_and_inputs(sum, plan, i);
    return g_strdup(g_checksum_get_string(sum));
}

char *opening_fingerprint(const Plan *plan, const char *subject)
{
    const Measure *measure = &plan->experiment->measure;
    return g_strdup_printf("%s %u %g", subject, measure->rounds, measure->budget_seconds);
}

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

static void put_outcome(Store *store, const Plan *plan, Place place)
{
    Build *build = plan_builds(plan, place.workload)[place.cell];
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
    g_auto(GStrv) input_digests =
        run_inputs_digests(build, plan->experiment->workloads->pdata[place.workload]);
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
    g_auto(GStrv) compile_flags =
        built && build->toolchain && !build->origin ? provenance_of_build(build, &outcome) : NULL;
    store_put(store, TABLE_OUTCOMES, place, &outcome);
    store_put(store, TABLE_RECIPES, place, build->recipe);
}

static void put_workload(Store *store, const Plan *plan, const Pinning *pinning, guint index)
{
    g_autoptr(Pinning) beside = pinning_new_beside(pinning);
    const Workload *workload = plan->experiment->workloads->pdata[index];
    g_autofree char *train = workload->train ? g_strjoinv("; ", workload->train) : NULL;
    g_autofree char *check =
        plan_builds(plan, index)[0]->recipe->runs ? workload_describe_check(workload) : NULL;
    WorkloadRecord record = {.name = workload->name,
                             .root = workload->root,
                             .dir = workload->dir,
                             .run = workload->run,
                             .train = train,
                             .client_cpus = workload->serve ? beside->cpus : NULL,
                             .check = check};
    provenance_of_sources(workload, &record);
    store_put(store, TABLE_WORKLOADS, (Place){index, 0}, &record);
    store_put(store, TABLE_DEFINITIONS, (Place){index, 0}, workload);
    for (guint cell = 0; cell < plan->experiment->grid->cells->len; cell++)
        put_outcome(store, plan, (Place){index, cell});
}

static void put_build_caveats(Store *store, const Plan *plan)
{
    g_autoptr(GHashTable) said = word_table_new(NULL);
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

gboolean opening_store(Store *store, const Plan *plan, const Pinning *pinning, SamplerMode sampler,
                       const char *fingerprint, const char *invocation, GError **error)
{
    const Experiment *experiment = plan->experiment;
    g_autofree char *cpu = host_cpu_name("/");
    g_autofree char *kernel = host_kernel();
    g_autofree char *system = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    RunRecord run = opening_run_record(experiment, fingerprint, invocation);
    run.cpu = cpu;
    run.cpus = pinning->cpus;
    run.kernel = kernel;
    run.system = system;
    run.cpu_count = (int)pinning->count;
    run.memory_node = pinning_binds_memory(pinning) ? pinning->memory_node : -1;
    run.sampler = sampler_names[sampler.kind];
    run.samples_kernel = sampler.sees_kernel;
    store_start_run(store, &run, experiment->grid);
    put_machine(store, plan, pinning);
    put_build_caveats(store, plan);
    for (guint i = 0; i < experiment->workloads->len; i++)
        put_workload(store, plan, pinning, i);
    return store_commit(store, error);
}
