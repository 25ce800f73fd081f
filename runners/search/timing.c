#include "runners/search/timing.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/stats/layout.h"
#include "runners/campaign/campaign.h"
#include "runners/measure/failure.h"
#include "runners/measure/stages.h"

// The budget of a verdict, since one near its limit would never settle. One that is reported gets
// more than one that only decides the next step.
enum { MOST_RACES = 4 };
enum { BUDGET_ROUNDS = 30, BUDGET_SPARE_SECONDS = 3, REPORTED_BUDGETS = 4 };

typedef enum { TASK_CHECK, TASK_RACE, TASK_PROFILE } Task;

// What one step asks. With a `share` of the loss, the two cells run in the same heats.
typedef struct {
    const Candidate *reference, *candidate;
    double limit, share;
} Asked;

// What to do with variants once their output is checked.
typedef struct {
    Search *search;
    const char *label;
    Task task;
    const Questions *questions; // of a race; NULL for a verdict
} Job;

// Any flag moves code about, so one address says little of a candidate. But a loss that comes of a
// few unusual runs is the same at every address, and only shows among rounds that are alike.
static gboolean rotates_layout(const Search *search)
{
    const Assessment *stored = search->assessment;
    return stored->results->run.check_layout && !stored->metric.runs_compiler &&
           !judge_is_one_sided(stored->judge, &search->stored.unusual);
}

Rebuild *timing_build(Search *search, const Recipe *const *recipes, guint count)
{
    g_autoptr(Rebuild) variants = g_new0(Rebuild, 1);
    Experiment *experiment = variants->experiment =
        experiment_revive(search->assessment->results, search->spec.workload, &search->error);
    if (!experiment)
        return NULL;
    for (guint i = 0; i < count; i++) {
        g_autofree char *name = g_strdup_printf("%u", i + 1);
        experiment_add_recipe(experiment, name, recipes[i]);
    }
    // The run has shown which method is sound for the workload.
    experiment->measure.method = search->assessment->method;
    experiment->measure.check_layout = FALSE;
    // An edited program cannot be linked again.
    experiment->measure.rotates_layout = rotates_layout(search) && !recipes[count - 1]->prebuilt;
    variants->plan = plan_new_in(experiment, search->cache, &search->error);
    return variants->plan && plan_build_all(variants->plan, &search->quiet, &search->error)
               ? g_steal_pointer(&variants)
               : NULL;
}

// The working cell of the stored run that has the same binary, or NO_INDEX.
static int find_cell(const Search *search, const CellResults *side)
{
    const WorkloadResults *stored = search_workload(search);
    for (guint cell = 0; side->outcome.digest && cell < stored->cell_count; cell++)
        if (stored->cells[cell].outcome.status == STATUS_OK &&
            g_strcmp0(stored->cells[cell].outcome.digest, side->outcome.digest) == 0)
            return (int)cell;
    return NO_INDEX;
}

static gboolean has_timed_a_step(const Search *search)
{
    array_for_each (const SearchStep, step, search_workload(search)->search_steps)
        if (step->search == search->record.number && step->rounds > 0)
            return TRUE;
    return FALSE;
}

// A binary that has never worked in this search may only miss an input, or its machine. And a first
// run is held to the output of the first side, which may be no cell.
static gboolean is_its_own_fault(const Search *search, const WorkloadResults *sides,
                                 const CellResults *side)
{
    return side->trials->len > 0 ||
           (has_timed_a_step(search) && find_cell(search, &sides->cells[0]) != NO_INDEX);
}

// A binary of the stored run that fails here is no less broken, so that becomes its cell's status.
static gboolean charge_failed_cells(Search *search, const char *label)
{
    const WorkloadResults *sides = store_results(search->own_store)->workloads->pdata[0];
    for (const CellResults *side = sides->cells; side < sides->cells + sides->cell_count; side++) {
        const GArray *runs = side->failed_runs;
        const int cell =
            runs->len && side->outcome.status != STATUS_OK ? find_cell(search, side) : NO_INDEX;
        if (cell == NO_INDEX || !is_its_own_fault(search, sides, side))
            continue;
        for (guint i = 0; i < runs->len; i++) {
            FailedRun run = g_array_index(runs, FailedRun, i);
            run.step = label;
            failure_put(search->spec.store, (Place){search->spec.workload, (guint)cell}, run,
                        side->outcome.log_tail);
        }
        if (store_commit(search->spec.store, &search->error))
            g_set_error(&search->error, OPTMATRIX_ERROR, ERROR_CELL_FAILED,
                        "%s failed during the search, and its status is now %s: %s",
                        grid_cell(search->assessment->results->grid, (guint)cell)->id,
                        status_names[side->outcome.status], side->outcome.detail);
        return FALSE;
    }
    return TRUE;
}

// FALSE without an error when time is up, which leaves the race to be resumed.
static gboolean do_job(Runner *runner, void *data, GError **error)
{
    const Job *job = data;
    if (job->task != TASK_RACE)
        return job->task == TASK_CHECK || profile_cells(runner, error);
    runner->allowance.seconds = step_seconds_left(job->search);
    job->search->advanced = TRUE;
    return race_for_step(runner, job->questions, error) && !runner->allowance.ran_out;
}

// NULL once the search has stopped.
static Assessment *run_variants(const Rebuild *variants, Job job)
{
    Search *search = job.search;
    const Campaign campaign = {.plan = variants->plan,
                               .store = search->own_store,
                               .progress = &search->quiet,
                               .invocation = job.label,
                               .work_folder = search->own_folder,
                               .step = do_job,
                               .data = &job};
    search->stopped =
        !campaign_run(&campaign, &search->error) || !charge_failed_cells(search, job.label);
    if (search->stopped)
        return NULL;
    Assessment *assessment = assessment_new(store_results(search->own_store), 0);
    if (job.task == TASK_RACE && assessment_judge(assessment, 0, 1).estimate.count >= SHIFT_COUNT)
        search->record.is_averaged =
            rotates_layout(search) && !layout_find_problem(assessment, &(Pair){.cell = 1});
    return assessment;
}

static Assessment *build_and_run(const Recipe *const *recipes, guint count, Job job)
{
    Search *search = job.search;
    search->stopped |= step_seconds_left(search) <= 0;
    g_autoptr(Rebuild) variants = search->stopped ? NULL : timing_build(search, recipes, count);
    search->stopped = !variants;
    return variants ? run_variants(variants, job) : NULL;
}

// Some losses vanish while the core's other thread is busy. Once fresh rounds have shown the loss,
// a race with less than a quarter of it is run again.
static gboolean is_worth_repeating(const Search *search, const Assessment *raced)
{
    const double seen = fmax(search->spec.request.loss.value, search->record.loss.value);
    return raced && seen > loss_limit(search->stored.ratio) && assessment_works(raced, END_BASE) &&
           assessment_works(raced, END_CELL) &&
           assessment_judge(raced, END_BASE, END_CELL).ratio < cure_limit(seen);
}

Assessment *timing_ask(Search *search, const char *label, const GPtrArray *recipes,
                       Questions questions)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_ptr_array_add(all, (gpointer)search->base.recipe);
    g_ptr_array_add(all, (gpointer)search->cell.recipe);
    g_ptr_array_extend(all, (GPtrArray *)recipes, NULL, NULL);
    questions.known_loss = search->stored;
    const Comparison *stored =
        assessment_find(search->assessment, search->spec.pair.base, search->spec.pair.cell);
    if (stored && stored->layout.state >= LAYOUT_UNDECIDED) {
        questions.known_loss.ratio = stored->layout.average.ratio;
        questions.layout_spread = log(stored->layout.max / stored->layout.min);
    }
    step_announce(search, "searching", label);
    g_autoptr(Assessment) assessment = NULL;
    for (guint races = 0;
         races == 0 || (races < MOST_RACES && is_worth_repeating(search, assessment)); races++) {
        if (assessment)
            g_debug("the loss did not show, so the race is run again");
        g_clear_pointer(&assessment, assessment_free);
        assessment = build_and_run((const Recipe *const *)all->pdata, all->len,
                                   (Job){search, label, TASK_RACE, &questions});
    }
    // Without the two ends nothing can be judged, and that is no candidate's fault.
    for (guint end = 0; assessment && end < END_COUNT; end++)
        if (!assessment_works(assessment, end)) {
            search_end(search, SEARCH_NOT_REPRODUCED,
                       assessment->workload->cells[end].outcome.detail);
            search->stopped = TRUE;
            return NULL;
        }
    return g_steal_pointer(&assessment);
}

const CellResults *timing_profile(Search *search, const Recipe *recipe)
{
    g_autoptr(Assessment) assessment =
        build_and_run(&recipe, 1, (Job){search, "a profile", TASK_PROFILE, NULL});
    return assessment ? &assessment->workload->cells[0] : NULL;
}

// The first failure is kept.
static void note_status(SearchStep *step, Status status, const char *detail)
{
    if (status == STATUS_PENDING || status == STATUS_OK || step->status != STATUS_OK)
        return;
    step->status = status;
    step->detail = g_intern_string(detail);
}

static void note_judgement(SearchStep *step, Judgement judgement)
{
    step->ratio = judgement_interval(judgement);
    step->verdict = judgement.verdict;
    step->rounds = (int)judgement.estimate.count;
}

static void note_outcomes(SearchStep *step, const Assessment *assessment, guint base, guint cell)
{
    const CellResults *cells = assessment->workload->cells;
    note_status(step, cells[base].outcome.status, cells[base].outcome.detail);
    note_status(step, cells[cell].outcome.status, cells[cell].outcome.detail);
}

void timing_describe(const Assessment *assessment, const Question *question, SearchStep *step)
{
    note_outcomes(step, assessment, question->base, question->cell);
    if (step->status != STATUS_OK)
        return;
    step->loss = judgement_interval(assessment_judge(assessment, END_BASE, END_CELL));
    note_judgement(step, assessment_judge(assessment, question->base, question->cell));
}

static gboolean ask_for_share(Search *search, const Asked *asked, SearchStep *step)
{
    const Question question = {END_COUNT, END_COUNT + 1, asked->share};
    const Stakes stakes = step->role == ROLE_TRIAL ? STAKES_STEER : STAKES_PROVE;
    g_autoptr(GPtrArray) recipes = g_ptr_array_new();
    g_ptr_array_add(recipes, (gpointer)asked->reference->recipe);
    g_ptr_array_add(recipes, (gpointer)asked->candidate->recipe);
    g_autoptr(Assessment) assessment =
        timing_ask(search, step->label, recipes, (Questions){stakes, &question, .count = 1});
    if (assessment)
        timing_describe(assessment, &question, step);
    return assessment != NULL;
}

// Checks the output of two variants and, unless that is the step's whole role, races them.
static gboolean ask_for_verdict(Search *search, const Rebuild *variants, double limit,
                                SearchStep *step)
{
    Measure *measure = &variants->experiment->measure;
    if (limit > 0)
        measure->threshold_percent = 100 * (limit - 1);
    measure->budget_seconds = (BUDGET_ROUNDS * search->spec.round_seconds + BUDGET_SPARE_SECONDS) *
                              (step->role == ROLE_TRIAL ? 1 : REPORTED_BUDGETS);
    const Task task = step->role == ROLE_CHECK ? TASK_CHECK : TASK_RACE;
    g_autoptr(Assessment) assessment =
        run_variants(variants, (Job){search, step->label, task, NULL});
    if (!assessment)
        return FALSE;
    note_outcomes(step, assessment, 0, 1);
    const Comparison *comparison = assessment_find(assessment, 0, 1);
    if (comparison && task == TASK_RACE)
        note_judgement(step, comparison->judgement);
    return TRUE;
}

// Interned; NULL for a build that failed, which becomes the step's status.
static const char *take_digest(const Build *build, SearchStep *step)
{
    note_status(step, build->status, build->detail);
    g_autofree char *digest = build->status == STATUS_PENDING ? build_digest(build) : NULL;
    return g_intern_string(digest);
}

static gboolean make_step(Search *search, const Asked *asked, SearchStep *step)
{
    const Candidate *candidate = asked->candidate;
    g_autofree char *problem = NULL;
    if (step_seconds_left(search) <= 0 ||
        (candidate->prepare &&
         !candidate->prepare(candidate, step_seconds_left(search), &problem, &search->error)))
        return FALSE;
    const Recipe *const recipes[] = {asked->reference->recipe, candidate->recipe};
    g_autoptr(Rebuild) variants = problem ? NULL : timing_build(search, recipes, 2);
    if (g_error_matches(search->error, OPTMATRIX_ERROR, ERROR_INPUT)) {
        problem = g_strdup(search->error->message);
        g_clear_error(&search->error);
    }
    if (!variants) {
        note_status(step, STATUS_BUILD_FAILED, problem);
        return problem != NULL;
    }
    step->reference_digest = take_digest(plan_builds(variants->plan, 0)[0], step);
    step->digest = take_digest(plan_builds(variants->plan, 0)[1], step);
    if (step->status != STATUS_OK || step_recall_twin(search, step))
        return TRUE;
    if (step->digest && step->digest == step->reference_digest) {
        step->ratio = (Interval){1, 1, 1};
        step->verdict = VERDICT_SAME;
        return TRUE;
    }
    return asked->share > 0 ? ask_for_share(search, asked, step)
                            : ask_for_verdict(search, variants, asked->limit, step);
}

static gboolean ask(Search *search, SearchRole role, Asked asked, SearchStep *step)
{
    *step = step_new(search, role,
                     step_question(role, asked.reference->recipe, asked.candidate->recipe, NULL),
                     asked.candidate->label);
    if (step_recall(search, step) || search->stopped)
        return !search->stopped;
    step_announce(search, "searching", step->label);
    search->stopped = !make_step(search, &asked, step);
    return !search->stopped && step_put(search, step);
}

gboolean search_step(Search *search, SearchRole role, const Candidate *reference,
                     const Candidate *candidate, double limit, SearchStep *step)
{
    return ask(search, role, (Asked){reference, candidate, .limit = limit}, step);
}

Answer search_is_behind(Search *search, SearchRole role, const Candidate *reference,
                        const Candidate *candidate, double share, SearchStep *step)
{
    if (!ask(search, role, (Asked){reference, candidate, .share = share}, step))
        return ANSWER_STOP;
    const double loss = step->loss.value > 1 ? step->loss.value : search->record.loss.value;
    return answer_has_loss(step->ratio, pow(loss, share / SHARE_OF_A_LOSS));
}

gboolean search_confirm_loss(Search *search)
{
    if (search->spec.request.loss.low > 1) {
        search->record.loss = search->spec.request.loss;
        return TRUE;
    }
    SearchStep step;
    return search_step(search, ROLE_END, &search->base, &search->cell, 0, &step) &&
           search_note_loss(search, &step);
}

Answer search_has_loss(Search *search, const Candidate *candidate)
{
    SearchStep step;
    return search_is_behind(search, ROLE_TRIAL, &search->base, candidate, SHARE_OF_A_LOSS, &step);
}

void search_conclude(Search *search, SearchState state, const Candidate *alone,
                     const Candidate *rest)
{
    SearchRecord *record = &search->record;
    SearchStep step;
    if (rest && search_step(search, ROLE_CONFIRMATION, &search->base, rest,
                            cure_limit(record->loss.value), &step))
        record->rest = step.ratio;
    if (!search_step(search, ROLE_CONFIRMATION, &search->base, alone, 0, &step))
        return;
    record->ratio = step.ratio;
    if (answer_loss_holds(step.verdict, step.ratio.value, record->loss.value))
        search_end(search, state, NULL);
    else
        search_end(search, SEARCH_DID_NOT_HOLD, step.detail);
}
