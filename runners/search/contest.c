#include "runners/search/contest.h"

#include "matrix/results/revive.h"
#include "runners/machine/host.h"
#include "runners/measure/failure.h"
#include "runners/measure/pace.h"
#include "runners/measure/profile.h"
#include "runners/search/charge.h"
#include "runners/search/step.h"

typedef struct {
    Search *search;
    const Contest *contest;
} Running;

guint contest_room(const Search *search)
{
    const guint size = pace_heat_size(search->assessment, host_free_memory("/"));
    return MAX(size, CONTEST_ENDS) - CONTEST_ENDS;
}

gboolean contest_works(const Assessment *assessment, guint cell)
{
    return assessment->workload->cells[cell].outcome.status == STATUS_OK;
}

void contest_describe(const Assessment *assessment, guint cell, SearchStep *step)
{
    const Outcome *outcome = &assessment->workload->cells[cell].outcome;
    step->status = outcome->status;
    step->detail = g_intern_string(outcome->detail);
    if (step->status != STATUS_OK)
        return;
    step->loss = judgement_interval(assessment_judge(assessment, CONTEST_BASE, CONTEST_CELL));
}

// In a random order, each binary once; none when the contest is over.
static GArray *choose_entries(const Running *running, const Runner *runner,
                              const Assessment *assessment, guint rounds)
{
    const Contest *contest = running->contest;
    const guint count = assessment->workload->cell_count;
    GArray *entries = entries_new();
    if (rounds >= contest->most_rounds || !contest_works(assessment, CONTEST_BASE) ||
        !contest_works(assessment, CONTEST_CELL))
        return entries;
    g_autofree gboolean *runs = g_new0(gboolean, count);
    for (guint cell = CONTEST_ENDS; cell < count; cell++)
        if (contest_works(assessment, cell) &&
            contest->wants_round(assessment, cell, rounds, contest->data))
            runs[assessment->twins[cell]] = runs[CONTEST_BASE] = runs[CONTEST_CELL] = TRUE;
    for (guint cell = 0; cell < count; cell++)
        if (runs[cell])
            g_array_insert_vals(
                entries, (guint)g_random_int_range(0, (gint32)entries->len + 1),
                &(Entry){.cell = cell, .build = runner->builds[cell], .round = (int)rounds + 1}, 1);
    return entries;
}

static gboolean run_heat(Runner *runner, const Assessment *assessment, GArray *entries, int number,
                         GError **error)
{
    const TrialKind kind = assessment->method == METHOD_LOCKSTEP ? TRIAL_LOCKSTEP : TRIAL_SOLO;
    const guint together = kind == TRIAL_LOCKSTEP ? entries->len : 1;
    Entry *first = &g_array_index(entries, Entry, 0);
    if (kind == TRIAL_LOCKSTEP)
        pace_slices(assessment, first, entries->len);
    for (guint i = 0; i < entries->len; i += together)
        if (!runner_run(runner, first + i, together, (RunMode){kind, NULL}, error))
            return FALSE;
    for (guint i = 0; kind == TRIAL_LOCKSTEP && i < entries->len; i++)
        if (first[i].status != STATUS_OK) // which makes the readings of all void
            return failure_retry(runner, first, entries->len, kind, error);
    for (guint i = 0; i < entries->len; i++)
        if (first[i].status == STATUS_OK)
            runner_put_trial(
                runner, &first[i],
                (Trial){.kind = kind, .shift = AS_BUILT, .round = number, .heat = number});
        else if (!runner_put_status(runner, &first[i], error))
            return FALSE;
    return store_commit(runner->store, error);
}

// FALSE without an error when time is up, which leaves the run to be resumed.
static gboolean run_rounds(Runner *runner, void *data, GError **error)
{
    const Running *running = data;
    Search *search = running->search;
    const GArray *earlier = runner_results(runner)->cells[CONTEST_BASE].trials;
    for (int done = earlier->len ? g_array_index(earlier, Trial, earlier->len - 1).round : 0;;
         done++) {
        g_autoptr(Assessment) assessment = assessment_new(store_results(runner->store), 0);
        g_autoptr(GArray) entries = choose_entries(running, runner, assessment, (guint)done);
        if (entries->len == 0)
            return TRUE;
        if (search->advanced &&
            step_seconds_left(search) < search->spec.round_seconds * entries->len / 2)
            return FALSE;
        g_autofree char *state = g_strdup_printf("%s, round %d", running->contest->label, done + 1);
        step_announce(search, "searching", state);
        if (!run_heat(runner, assessment, entries, done + 1, error))
            return FALSE;
        search->advanced = TRUE;
    }
}

static gboolean run_profile(Runner *runner, void *data G_GNUC_UNUSED, GError **error)
{
    return profile_cells(runner, error);
}

static gboolean carry_out(Search *search, const GPtrArray *recipes, const Contest *contest)
{
    const SearchContext *context = &search->context;
    if (search->stopped || step_seconds_left(search) <= 0)
        return FALSE;
    g_autoptr(Experiment) experiment =
        experiment_revive(context->results, context->workload, &search->error);
    if (!experiment)
        return FALSE;
    for (guint i = 0; i < recipes->len; i++) {
        g_autofree char *name = g_strdup_printf("%u", i + 1);
        experiment_add_recipe(experiment, name, recipes->pdata[i]);
    }
    Measure *measure = &experiment->measure;
    measure->check_layout = FALSE;
    measure->method = recipes->len <= CONTEST_ENDS + contest_room(search)
                          ? search->assessment->method
                          : METHOD_SOLO;
    g_autoptr(Plan) plan = plan_new_in(experiment, context->cache, &search->error);
    if (!plan || !plan_build_all(plan, context->progress, &search->error))
        return FALSE;
    Running running = {search, contest};
    const Campaign campaign = {.plan = plan,
                               .store = context->store,
                               .progress = context->progress,
                               .invocation = contest ? contest->label : "a profile",
                               .depth = DEPTH_CHECK,
                               .work_folder = context->own_folder,
                               .after_check = contest ? run_rounds : run_profile,
                               .data = &running};
    return campaign_run(&campaign, &search->error) &&
           charge_failed_cells(search, campaign.invocation);
}

Assessment *contest_run(Search *search, const Contest *contest)
{
    g_autoptr(GPtrArray) recipes = g_ptr_array_new();
    g_ptr_array_add(recipes, (gpointer)search->base.recipe);
    g_ptr_array_add(recipes, (gpointer)search->cell.recipe);
    g_ptr_array_extend(recipes, (GPtrArray *)contest->recipes, NULL, NULL);
    step_announce(search, "searching", contest->label);
    search->stopped = !carry_out(search, recipes, contest);
    if (search->stopped)
        return NULL;
    g_autoptr(Assessment) assessment = assessment_new(store_results(search->context.store), 0);
    // Without the two ends nothing can be judged, and that is no candidate's fault.
    for (guint end = 0; end < CONTEST_ENDS; end++)
        if (!contest_works(assessment, end)) {
            search_end(search, SEARCH_NOT_REPRODUCED,
                       assessment->workload->cells[end].outcome.detail);
            search->stopped = TRUE;
            return NULL;
        }
    return g_steal_pointer(&assessment);
}

const CellResults *contest_profile(Search *search, const Recipe *recipe)
{
    g_autoptr(GPtrArray) recipes = g_ptr_array_new();
    g_ptr_array_add(recipes, (gpointer)recipe);
    search->stopped = !carry_out(search, recipes, NULL);
    if (search->stopped)
        return NULL;
    const WorkloadResults *workload = store_results(search->context.store)->workloads->pdata[0];
    return &workload->cells[0];
}
