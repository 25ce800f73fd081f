#include "runners/search/search.h"

#include <math.h>

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/version.h"
#include "matrix/words.h"
#include "runners/builds/transient.h"
#include "runners/machine/host.h"
#include "runners/process/folder.h"
#include "runners/search/charge.h"
#include "runners/search/contest.h"
#include "runners/search/step.h"
#include "runners/search/watch.h"

// A step near its limit would never settle. One that decides only the next step gets less time
// than one that is reported.
enum { TRIAL_ROUNDS = 30, TRIAL_SPARE_SECONDS = 3, LEAST_ROUNDS = 6 };
enum { LEAST_TRIAL_ROUNDS = 3, SURE_TRIAL_ROUNDS = 8 };

static Place place_of(const Search *search)
{
    return (Place){search->spec.workload, 0};
}

static void ignore_update(void *data G_GNUC_UNUSED, const ProgressEvent *event G_GNUC_UNUSED)
{
}

static void ignore_note(void *data G_GNUC_UNUSED, const char *line G_GNUC_UNUSED)
{
}

// Of all that decides the steps besides the pair, so that only the same search resumes.
static const char *fingerprint_of(const Search *search)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *cpu = host_cpu_name("/");
    checksum_add_words(sum, (const char *[]){OPTMATRIX_VERSION, g_get_host_name(), cpu, NULL});
    const SearchRequest *request = &search->spec.request;
    const Repository *repository = request->repository;
    checksum_add_words(sum, request->candidates);
    checksum_add_words(sum, request->compilers);
    if (repository)
        checksum_add_words(
            sum, (const char *[]){
                     g_array_index(repository->route, Commit, 0).hash,
                     g_array_index(repository->route, Commit, repository->route->len - 1).hash,
                     repository->build, repository->compiler, NULL});
    return g_intern_string(g_checksum_get_string(sum));
}

static void take_up_record(Search *search)
{
    const SearchSpec *spec = &search->spec;
    const GArray *earlier = search_workload(search)->searches;
    search->record = (SearchRecord){.number = (int)earlier->len,
                                    .kind = spec->request.kind,
                                    .base = (int)spec->pair.base,
                                    .cell = (int)spec->pair.cell,
                                    .fingerprint = fingerprint_of(search),
                                    .loss = NOT_MEASURED,
                                    .ratio = NOT_MEASURED,
                                    .rest = NOT_MEASURED};
    for (guint i = 0; i < earlier->len; i++) {
        const SearchRecord *other = &g_array_index(earlier, SearchRecord, i);
        if (other->state == SEARCH_UNFINISHED && search_same_question(other, &search->record) &&
            g_strcmp0(other->fingerprint, search->record.fingerprint) == 0)
            search->record.number = other->number;
    }
    if (search->record.number < (int)earlier->len)
        progress_note(spec->progress, "resuming the unfinished search");
}

static gboolean put_record(Search *search, GError **error)
{
    store_put(search->spec.store, TABLE_SEARCHES, place_of(search), &search->record);
    return store_commit(search->spec.store, error);
}

static void study_pair(Search *search, const Results *results)
{
    const Pair pair = search->spec.pair;
    search->assessment = assessment_new(results, search->spec.workload);
    search->stored = assessment_judge(search->assessment, pair.base, pair.cell);
    const Comparison *listed = assessment_find(search->assessment, pair.base, pair.cell);
    const Comparison own = {
        .pair = pair, .method = search->assessment->method, .judgement = search->stored};
    search->diagnosis = diagnosis_new(search->assessment, listed ? listed : &own);
    search->watched = watch_names(search->assessment, pair, search->diagnosis,
                                  plan_builds(search->rebuild->plan, 0), &search->diagnosed);
    g_autofree char *names = search->watched ? g_strjoinv(", ", search->watched) : NULL;
    g_debug("search: following the code of %s", names ? names : "the whole program");
}

// The most that a stored run of either cell took. Its files are measured when it runs again.
static Needs run_needs(const Search *search)
{
    Needs needs = {.file_bytes = NAN};
    const guint cells[] = {search->spec.pair.base, search->spec.pair.cell};
    for (gsize i = 0; i < G_N_ELEMENTS(cells); i++)
        array_for_each (const Trial, trial, search_workload(search)->cells[cells[i]].trials)
            needs_include(&needs, (Needs){(double)(trial->wall_ns + trial->aside_ns) / 1e9,
                                          (double)trial->max_rss_bytes, NAN});
    return needs;
}

Search *search_open(const SearchSpec *spec, GError **error)
{
    g_autoptr(Search) search = g_new0(Search, 1);
    const Results *results = store_results(spec->store);
    search->spec = *spec;
    search->began_us = g_get_monotonic_time();
    search->culprits = g_array_new(FALSE, FALSE, sizeof(Culprit));
    search->rebuild =
        rebuild_pair(results, spec->workload, spec->pair, spec->folder, spec->progress, error);
    if (!search->rebuild)
        return NULL;
    Build *const *builds = plan_builds(search->rebuild->plan, 0);
    for (gsize i = 0; i < G_N_ELEMENTS(search->recipes); i++)
        search->recipes[i] = build_recipe_to_vary(builds[i]);
    search->base = (Candidate){.label = "the base", .recipe = search->recipes[0]};
    search->cell = (Candidate){.label = "the slow cell", .recipe = search->recipes[1]};
    search->base_toolchain = builds[0]->toolchain;
    search->toolchain = builds[1]->toolchain;
    study_pair(search, results);
    search->quiet =
        (Progress){ignore_update, spec->progress->tick, ignore_note, spec->progress->data};

    g_autofree char *own = g_build_filename(search->rebuild->plan->folder, "searches", NULL);
    if (!transient_begin(search->rebuild->plan->cache, builds, run_needs(search), error))
        return NULL;
    search->context = (SearchContext){results,
                                      spec->workload,
                                      search->rebuild->plan->cache,
                                      g_intern_string(own),
                                      store_open(own, STORE_WRITE, error),
                                      &search->quiet};
    take_up_record(search);
    return search->context.store && put_record(search, error) ? g_steal_pointer(&search) : NULL;
}

void search_free(Search *search)
{
    g_clear_pointer(&search->context.store, store_close);
    for (gsize i = 0; i < G_N_ELEMENTS(search->recipes); i++)
        g_clear_pointer(&search->recipes[i], recipe_free);
    g_clear_pointer(&search->rebuild, rebuild_free);
    g_clear_pointer(&search->diagnosis, diagnosis_free);
    g_clear_pointer(&search->assessment, assessment_free);
    g_strfreev(search->watched);
    g_clear_error(&search->error);
    g_array_unref(search->culprits);
    g_free(search);
}

gboolean search_close(Search *search, GError **error)
{
    if (search->error || search->record.state == SEARCH_UNFINISHED)
        transient_pause(search->context.cache);
    else
        transient_end(search->context.cache);
    if (search->error) {
        g_propagate_error(error, g_steal_pointer(&search->error));
        return FALSE;
    }
    for (guint i = 0; search_has_answer(&search->record) && i < search->culprits->len; i++) {
        Culprit culprit = g_array_index(search->culprits, Culprit, i);
        culprit.search = search->record.number;
        store_put(search->spec.store, TABLE_CULPRITS, place_of(search), &culprit);
    }
    return put_record(search, error);
}

void search_end(Search *search, SearchState state, const char *detail)
{
    if (search->stopped)
        return;
    search->record.state = state;
    search->record.detail = g_intern_string(detail);
}

// The loss drifts with the machine's load, so the slow cell runs in the same heats.
static gboolean wants_round(const Assessment *assessment, guint cell, guint rounds,
                            void *data G_GNUC_UNUSED)
{
    if (rounds < LEAST_TRIAL_ROUNDS)
        return TRUE;
    const Judgement loss = assessment_judge(assessment, CONTEST_BASE, CONTEST_CELL),
                    judged = assessment_judge(assessment, CONTEST_BASE, cell);
    const double limit = loss_limit(loss.ratio);
    return !(loss.low > 1 && (judged.low > limit || judged.high < limit)) &&
           !(rounds >= SURE_TRIAL_ROUNDS && loss.low > 1 &&
             answer_has_loss(judgement_interval(judged), loss.ratio) != ANSWER_UNTESTABLE);
}

static gboolean race_with_ends(Search *search, const Candidate *candidate, SearchStep *step)
{
    g_autoptr(GPtrArray) recipes = g_ptr_array_new();
    g_ptr_array_add(recipes, (gpointer)candidate->recipe);
    g_autoptr(Assessment) assessment =
        contest_run(search, &(Contest){candidate->label, recipes, TRIAL_ROUNDS, wants_round, NULL});
    if (assessment)
        contest_describe(assessment, CONTEST_ENDS, step);
    if (assessment && step->status == STATUS_OK) {
        const Judgement judged = assessment_judge(assessment, CONTEST_BASE, CONTEST_ENDS);
        step_set_judgement(step, &judged);
    }
    return assessment != NULL;
}

static gboolean race(Search *search, const Duel *duel, double limit, SearchStep *step)
{
    Measure *measure = &duel->experiment->measure;
    const double round = search->spec.round_seconds, left = step_seconds_left(search);
    if (left < LEAST_ROUNDS * round)
        return FALSE;
    if (limit > 0)
        measure->threshold_percent = 100 * (limit - 1);
    measure->check_layout &= limit == 0 && step->role == ROLE_CONFIRMATION;
    const double wanted =
        (TRIAL_ROUNDS * round + TRIAL_SPARE_SECONDS) * (step->role == ROLE_TRIAL ? 1 : 4);
    measure->budget_seconds = fmin(wanted, left - round);
    // What the budget cut short is not an answer to keep.
    return duel_run(duel, step, &search->error) && charge_failed_cells(search, step->label) &&
           (left - round >= wanted || step->status != STATUS_OK || step->role == ROLE_CHECK ||
            step->verdict != VERDICT_INCONCLUSIVE);
}

static gboolean make_step(Search *search, const Candidate *reference, const Candidate *candidate,
                          double limit, SearchStep *step)
{
    g_autofree char *problem = NULL;
    if (step_seconds_left(search) <= 0 ||
        (candidate->prepare &&
         !candidate->prepare(candidate, step_seconds_left(search), &problem, &search->error)))
        return FALSE;
    g_autoptr(Duel) duel =
        problem ? NULL : duel_build(&search->context, reference, candidate, &search->error);
    if (g_error_matches(search->error, OPTMATRIX_ERROR, ERROR_INPUT)) {
        problem = g_strdup(search->error->message);
        g_clear_error(&search->error);
    }
    if (!duel) {
        step->status = STATUS_BUILD_FAILED;
        step->detail = g_intern_string(problem);
        return problem != NULL;
    }
    duel_describe(duel, step);
    if (step->status != STATUS_OK)
        return TRUE;
    if (step_recall_twin(search, step))
        return TRUE;
    if (step->digest && step->digest == step->reference_digest) {
        step->ratio = (Interval){1, 1, 1};
        step->verdict = VERDICT_SAME;
        return TRUE;
    }
    return step->role == ROLE_TRIAL && limit > 0 && reference == &search->base
               ? race_with_ends(search, candidate, step)
               : race(search, duel, limit, step);
}

gboolean search_step(Search *search, SearchRole role, const Candidate *reference,
                     const Candidate *candidate, double limit, SearchStep *step)
{
    *step = step_new(search, role, step_question(role, reference->recipe, candidate->recipe, NULL),
                     candidate->label);
    if (step_recall(search, step) || search->stopped)
        return !search->stopped;
    step_announce(search, "searching", candidate->label);
    search->stopped = !make_step(search, reference, candidate, limit, step);
    return !search->stopped && step_put(search, step);
}

void search_note_ends(Search *search, const SearchStep *step)
{
    if (!isnan(step->loss.value) && (step->role == ROLE_PROOF || isnan(search->record.loss.value)))
        search->record.loss = step->loss;
}

gboolean search_note_loss(Search *search, const SearchStep *ends)
{
    search->record.loss = ends->ratio;
    if (ends->verdict != VERDICT_SLOWER)
        search_end(search, SEARCH_NOT_REPRODUCED, ends->detail);
    return ends->verdict == VERDICT_SLOWER;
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
    const double loss = search->record.loss.value;
    SearchStep step;
    if (!search_step(search, ROLE_TRIAL, &search->base, candidate, loss_limit(loss), &step))
        return ANSWER_STOP;
    return answer_has_loss(step.ratio, step.loss.value > 1 ? step.loss.value : loss);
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
    if (answer_loss_holds(step.verdict, step.ratio.value, record->loss.value) && !step.by_layout)
        search_end(search, state, NULL);
    else
        search_end(search, SEARCH_DID_NOT_HOLD,
                   step.by_layout ? "shifting the code removes it" : step.detail);
}
