#include "runners/search/search.h"

#include <math.h>
#include <sys/times.h>
#include <unistd.h>

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/search/found.h"
#include "matrix/version.h"
#include "matrix/words.h"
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

double search_cpu_seconds(const Search *search)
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
    g_clear_pointer(&search->own_store, store_close);
    for (gsize i = 0; i < G_N_ELEMENTS(search->recipes); i++)
        g_clear_pointer(&search->recipes[i], recipe_free);
    g_clear_pointer(&search->rebuild, rebuild_free);
    g_clear_pointer(&search->diagnosis, diagnosis_free);
    g_clear_pointer(&search->assessment, assessment_free);
    g_strfreev(search->watched);
    g_clear_error(&search->error);
    g_array_unref(search->culprits);
    g_free(search->own_folder);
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
