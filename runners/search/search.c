#include "runners/search/search.h"

#include <math.h>
#include <sys/times.h>
#include <unistd.h>

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/search/found.h"
#include "matrix/version.h"
#include "matrix/words.h"
#include "runners/builds/replay.h"
#include "runners/builds/transient.h"
#include "runners/machine/host.h"
#include "runners/process/folder.h"
#include "runners/search/watch.h"

// Of the tool, and of all that it has waited for.
static double process_cpu_seconds(void)
{
    struct tms used;
    times(&used);
    return (double)(used.tms_utime + used.tms_stime + used.tms_cutime + used.tms_cstime) /
           (double)sysconf(_SC_CLK_TCK);
}

static double search_cpu_seconds(const Search *search)
{
    return process_cpu_seconds() - search->began_cpu_seconds;
}

double search_seconds(const Search *search)
{
    return (double)(g_get_monotonic_time() - search->began_us) / G_USEC_PER_SEC;
}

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
    array_for_each (const SearchRecord, other, earlier)
        if (other->state == SEARCH_UNFINISHED && search_same_question(other, &search->record) &&
            g_strcmp0(other->fingerprint, search->record.fingerprint) == 0)
            search->record.number = other->number;
    if (search->record.number < (int)earlier->len && !spec->request.is_brief)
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
    search->began_cpu_seconds = process_cpu_seconds();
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

    search->cache = search->rebuild->plan->cache;
    search->own_folder = g_build_filename(search->rebuild->plan->folder, "searches", NULL);
    if (!transient_begin(search->cache, builds, run_needs(search), error))
        return NULL;
    search->own_store = store_open(search->own_folder, STORE_WRITE, error);
    take_up_record(search);
    return search->own_store && put_record(search, error) ? g_steal_pointer(&search) : NULL;
}

void search_free(Search *search)
{
    RELEASE(search, (own_store, store_close), (recipes[SIDE_BASE], recipe_free),
            (recipes[SIDE_CELL], recipe_free), (rebuild, rebuild_free), (diagnosis, diagnosis_free),
            (assessment, assessment_free), watched, (error, g_error_free), culprits, own_folder);
    g_free(search);
}

gboolean search_close(Search *search, GError **error)
{
    g_debug("the %s search took %.1f s, and %.1f s of CPU time",
            search_kind_names[search->record.kind], search_seconds(search),
            search_cpu_seconds(search));
    if (search->error || search->record.state == SEARCH_UNFINISHED || search->spec.request.is_brief)
        transient_pause(search->cache);
    else
        transient_end(search->cache);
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

void searches_tidy(const Results *results, const char *folder)
{
    pointers_for_each (const WorkloadResults, workload, results->workloads)
        owned_for_each (const SearchRecord, record, searches_current(workload, NULL))
            if (record->state == SEARCH_UNFINISHED && record->kind != SEARCH_REDUCE)
                return;
    g_autoptr(BuildCache) cache = build_cache_new(folder);
    transient_end(cache);
}

void search_end(Search *search, SearchState state, const char *detail)
{
    if (search->stopped)
        return;
    search->record.state = state;
    search->record.detail = g_intern_string(detail);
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

// Two mixes of the builds have the same flags.
static char *identify(const Recipe *recipe)
{
    return recipe->replacement ? replacement_key(recipe->replacement) : recipe_describe(recipe);
}

const char *step_question(SearchRole role, const Recipe *reference, const Recipe *candidate,
                          const char *extra)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    g_autofree char *first = identify(reference);
    g_autofree char *second = candidate ? identify(candidate) : g_strdup(extra);
    char *const *subset = candidate ? candidate->profile_subset : NULL;
    checksum_add_words(sum, (const char *[]){search_role_names[role], first, second,
                                             subset ? "subset" : NULL, NULL});
    checksum_add_words(sum, WORDS(subset));
    if (candidate && candidate->revision)
        checksum_add_words(sum, (const char *[]){reference->commit ? reference->commit : "",
                                                 candidate->commit, NULL});
    return g_intern_string(g_checksum_get_string(sum));
}

SearchStep step_new(const Search *search, SearchRole role, const char *question, const char *label)
{
    return (SearchStep){.search = search->record.number,
                        .role = role,
                        .question = question,
                        .label = g_intern_string(label),
                        .status = STATUS_OK,
                        .ratio = NOT_MEASURED,
                        .loss = NOT_MEASURED,
                        .distance = NAN};
}

static gboolean asks_the_same(const SearchStep *stored, const SearchStep *step)
{
    return strcmp(stored->question, step->question) == 0;
}

// A confirmation takes nothing from the trials that led to it.
static gboolean judged_the_same(const SearchStep *stored, const SearchStep *step)
{
    return (stored->role == step->role || (stored->role == ROLE_END && step->role == ROLE_TRIAL)) &&
           step->digest && step->reference_digest && g_strcmp0(stored->digest, step->digest) == 0 &&
           g_strcmp0(stored->reference_digest, step->reference_digest) == 0;
}

static gboolean recall(const Search *search, SearchStep *step,
                       gboolean (*matches)(const SearchStep *, const SearchStep *))
{
    const GArray *steps = search_workload(search)->search_steps;
    array_for_each (const SearchStep, stored, steps) {
        if (stored->search == step->search && matches(stored, step)) {
            *step = *stored;
            return TRUE;
        }
    }
    return FALSE;
}

gboolean step_recall(const Search *search, SearchStep *step)
{
    return recall(search, step, asks_the_same);
}

gboolean step_recall_twin(const Search *search, SearchStep *step)
{
    const SearchStep own = *step;
    if (!recall(search, step, judged_the_same))
        return FALSE;
    step->role = own.role;
    step->question = own.question;
    step->label = own.label;
    step->rounds = 0;
    return TRUE;
}

static char *describe(const SearchStep *step)
{
    if (step->status != STATUS_OK)
        return g_strdup_printf("untestable, %s: %s", status_names[step->status], step->detail);
    if (step->role == ROLE_CHECK)
        return g_strdup("works");
    if (step->role == ROLE_PROOF)
        return g_strdup(ruling_words(step->ruling));
    const char *untimed = step->rounds             ? ""
                          : step->ratio.value == 1 ? " (the same binary)"
                                                   : " (a binary already judged)";
    return isnan(step->loss.value)
               ? g_strdup_printf("%+.1f%%%s", 100 * (step->ratio.value - 1), untimed)
               : g_strdup_printf("%+.1f%% where the loss is %+.1f%%%s",
                                 100 * (step->ratio.value - 1), 100 * (step->loss.value - 1),
                                 untimed);
}

gboolean step_put(Search *search, const SearchStep *step)
{
    store_put(search->spec.store, TABLE_SEARCH_STEPS, place_of(search), step);
    search->advanced = TRUE;
    if (step->role == ROLE_SCREEN || search->stopped)
        return !search->stopped;
    search->stopped = !store_commit(search->spec.store, &search->error);
    transient_drop_judged(search->cache);
    g_autofree char *result = describe(step);
    g_autofree char *line = g_strdup_printf(
        "step %u: %s%s: %s", workload_results_count_steps(search_workload(search), step->search),
        step->role == ROLE_CONFIRMATION ? "confirming " : "", step->label, result);
    g_debug("%s", line);
    step_announce(search, "searching", line);
    return !search->stopped;
}

double step_seconds_left(const Search *search)
{
    const double budget = search->spec.request.budget_seconds;
    if (budget <= 0)
        return INFINITY;
    return search->advanced ? budget - search_seconds(search) : budget;
}

// Time spent waiting for a busy machine's CPUs counts for little, or the answer would depend on
// load.
gboolean step_has_patience(const Search *search)
{
    enum { SECONDS = 30, BUILDS = 4, ROUNDS = 20, MOST_SLOWDOWN = 3 };
    const double passed = search_seconds(search),
                 spent = CLAMP(search_cpu_seconds(search), passed / MOST_SLOWDOWN, passed);
    return !search->spec.request.is_brief ||
           spent < SECONDS + BUILDS * search_build(search, SIDE_CELL)->compile_seconds +
                       ROUNDS * search->spec.round_seconds;
}

void step_announce(const Search *search, const char *activity, const char *state)
{
    const Progress *progress = search->spec.progress;
    const double left = step_seconds_left(search);
    const gboolean is_one_of_many = search->assessment->results->workloads->len > 1;
    progress->update(progress->data,
                     &(ProgressEvent){is_one_of_many ? search_workload(search)->record.name : NULL,
                                      activity, state, isinf(left) ? NAN : left, TRUE});
}
