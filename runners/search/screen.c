#include "runners/search/screen.h"

#include <math.h>

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/builds/transient.h"
#include "runners/process/folder.h"
#include "runners/search/dialect.h"
#include "runners/search/preview.h"
#include "runners/search/step.h"
#include "runners/search/watch.h"

enum { MOST_SPLIT_INTO_SINGLES = 3 };

struct Screen {
    Search *search;
    Side side;
    Replay *replay;
    GPtrArray *units;
    char *product, *folder, *parsed;
    PreviewSpec spec;
    Code *goal; // the other side's
    const char *plain_code;
    double plain_distance;
    gboolean only_nearer;
    GHashTable *earlier; // from the question of each stored step to its index
};

typedef struct {
    GPtrArray *group; // Extra, borrowed
    Build *build;
} Job;

static const char *question_of(const Screen *screen, const char *label)
{
    return step_question(ROLE_SCREEN, search_side(screen->search, screen->side)->recipe, NULL,
                         label);
}

// That of the step which says that the extra flag was in a group that passed a limit. Its distance
// is the size of that group.
static const char *group_question_of(const Screen *screen, const Extra *extra)
{
    g_autofree char *label = g_strconcat("a group with ", extra->label, NULL);
    return question_of(screen, label);
}

// A group that was left whole is stored as skipped.
static void put(Screen *screen, const Extra *extra, Status status)
{
    SearchStep step =
        step_new(screen->search, ROLE_SCREEN, question_of(screen, extra->label), extra->label);
    step.status = status;
    step.digest = extra->code;
    step.distance = extra->distance;
    step_put(screen->search, &step);
}

static const SearchStep *recall(const Screen *screen, const char *question)
{
    gpointer index = NULL;
    return g_hash_table_lookup_extended(screen->earlier, question, NULL, &index)
               ? &g_array_index(search_workload(screen->search)->search_steps, SearchStep,
                                GPOINTER_TO_UINT(index))
               : NULL;
}

// NULL once the search has stopped.
static Build *preview_alone(Screen *screen, const Extra *extra, const char *folder,
                            gboolean lists_code)
{
    Search *search = screen->search;
    g_autoptr(Build) build = preview_plan(&screen->spec, extra, folder, lists_code);
    g_autoptr(GPtrArray) builds = g_ptr_array_new();
    g_ptr_array_add(builds, build);
    const Builder builder = plan_builder(search->rebuild->plan, &search->quiet);
    search->stopped =
        search->stopped || !builder_run(&builder, builds, "screening", &search->error);
    return search->stopped ? NULL : g_steal_pointer(&build);
}

// What the code is without an extra flag, and what making it needs.
static gboolean make_plain(Screen *screen)
{
    Search *search = screen->search;
    // With a flag, the files are compiled again as they will be for an extra flag.
    g_autoptr(Extra) none = extra_new((const char *[]){"-Wno-error", NULL}, NULL);
    SearchStep step =
        step_new(search, ROLE_SCREEN, question_of(screen, none->label), "no extra flag");
    g_autofree char *name = g_strconcat(build_name(screen->replay->build), ".needs", NULL);
    g_autofree char *path = transient_path(search->cache, name);
    if (!step_recall(search, &step) || !needs_load(path, &screen->spec.needs, 1)) {
        step_announce(search, "screening", "the code as it is");
        g_autoptr(Build) build = preview_alone(screen, none, screen->folder, TRUE);
        if (!build)
            return FALSE;
        g_autoptr(Code) code = preview_code(&screen->spec, build);
        if (!code || code->length == 0) {
            g_debug("screen: the function cannot be made again: %s",
                    code ? "it is not in the code" : build->detail);
            return FALSE;
        }
        step.distance = code_distance(code, screen->goal);
        step.digest = code_digest(code);
        screen->spec.needs = build->needs[WORK_TOOL];
        search->stopped = !needs_save(path, &screen->spec.needs, 1, &search->error);
        step_put(search, &step);
    }
    screen->plain_code = g_intern_string(step.digest);
    screen->plain_distance = step.distance;
    g_debug("screen: %u of %u files are compiled again", screen->units->len,
            screen->replay->units->len);
    return !search->stopped;
}

Screen *screen_open(Search *search, Side side)
{
    if (search->stopped || search->assessment->metric.runs_compiler)
        return NULL;
    const Build *build = search_build(search, side);
    const char *const *names = WORDS(search->watched);
    g_autoptr(Screen) screen = g_new0(Screen, 1);
    *screen = (Screen){
        .search = search,
        .side = side,
        .replay = replay_new(build),
        .product = watch_product(build, names),
        .folder = transient_path(search->cache, "screen"),
        .goal = watch_code(search_build(search, side_other(side)), names, search->diagnosed),
        .earlier = g_hash_table_new(NULL, NULL)};
    screen->units = watch_units(screen->replay, search->assessment, search->spec.pair,
                                search->diagnosis, names);
    screen->spec = (PreviewSpec){
        screen->replay,          screen->units, screen->product, names, search->diagnosed,
        build->needs[WORK_TOOL], NULL};
    return make_plain(screen) ? g_steal_pointer(&screen) : NULL;
}

void screen_free(Screen *screen)
{
    folder_remove(screen->folder);
    g_hash_table_unref(screen->earlier);
    code_free(screen->goal);
    g_ptr_array_unref(screen->units);
    replay_free(screen->replay);
    g_free(screen->product);
    g_free(screen->parsed);
    g_free(screen->folder);
    g_free(screen);
}

const char *screen_plain_code(const Screen *screen)
{
    return screen->plain_code;
}

void screen_parse_once(Screen *screen)
{
    const Build *build = screen->replay->build;
    const char *const *flags = dialect_of(build->toolchain)->parse_only;
    if (!flags || screen->parsed || build->recipe->lto != LTO_OFF)
        return;
    screen->parsed = g_build_filename(screen->folder, "parsed", NULL);
    g_autoptr(Extra) parse = extra_new(flags, NULL);
    G_GNUC_UNUSED g_autoptr(Build) parsed = preview_alone(screen, parse, screen->parsed, FALSE);
    screen->spec.parsed = screen->parsed;
    g_autoptr(Extra) none = extra_new(NULL, NULL);
    g_autofree char *folder = g_build_filename(screen->folder, "check", NULL);
    g_autoptr(Build) check = preview_alone(screen, none, folder, TRUE);
    g_autoptr(Code) code = check ? preview_code(&screen->spec, check) : NULL;
    if (code && code_digest(code) == screen->plain_code)
        return;
    g_debug("screen: the parsed files give other code, so each extra flag starts from the sources");
    screen->spec.parsed = NULL;
}

static gboolean has_option(const GPtrArray *group, const char *option)
{
    pointers_for_each (Extra, extra, group)
        if (extra->option == option)
            return TRUE;
    return FALSE;
}

// The parts go first, so that a search that is stopped has settled something.
static void queue_parts(GQueue *queue, const GPtrArray *group, guint part_size)
{
    for (guint first = 0, place = 0; first < group->len; first += part_size) {
        GPtrArray *part = g_ptr_array_new();
        for (guint i = first; i < MIN(first + part_size, group->len); i++)
            g_ptr_array_add(part, group->pdata[i]);
        g_queue_push_nth(queue, part, (gint)place++);
    }
}

static void queue_halves(GQueue *queue, const GPtrArray *group)
{
    queue_parts(queue, group, group->len <= MOST_SPLIT_INTO_SINGLES ? 1 : (group->len + 1) / 2);
}

// They depend on the extra flags alone, so that a later pass meets the same groups.
static void queue_groups(GQueue *queue, const GPtrArray *extras, guint group_size)
{
    pointers_for_each (Extra, extra, extras) {
        GList *place = queue->head;
        while (place && (((GPtrArray *)place->data)->len >= group_size ||
                         has_option(place->data, extra->option)))
            place = place->next;
        if (!place)
            g_queue_push_tail(queue, g_ptr_array_new());
        g_ptr_array_add(place ? place->data : queue->tail->data, extra);
    }
}

static void index_steps(Screen *screen)
{
    const GArray *steps = search_workload(screen->search)->search_steps;
    for (guint i = 0; i < steps->len; i++) {
        const SearchStep *step = &g_array_index(steps, SearchStep, i);
        if (step->search == screen->search->record.number && step->role == ROLE_SCREEN)
            g_hash_table_insert(screen->earlier, (gpointer)g_intern_string(step->question),
                                GUINT_TO_POINTER(i));
    }
}

// Whether one of them was in a group no larger than this, which passed a limit.
static gboolean may_pass_limit(const Screen *screen, const GPtrArray *group)
{
    pointers_for_each (const Extra, extra, group) {
        const SearchStep *step = recall(screen, group_question_of(screen, extra));
        if (step && group->len > 1 && step->distance <= group->len)
            return TRUE;
    }
    return FALSE;
}

static void put_passed_limit(Screen *screen, const GPtrArray *group)
{
    pointers_for_each (const Extra, extra, group) {
        SearchStep step =
            step_new(screen->search, ROLE_SCREEN, group_question_of(screen, extra), extra->label);
        step.status = STATUS_SKIPPED;
        step.distance = group->len;
        step_put(screen->search, &step);
    }
}

// The next group that the stored steps do not answer for; NULL when there is none.
static GPtrArray *next_group(Screen *screen, GQueue *queue)
{
    while (queue->length) {
        g_autoptr(GPtrArray) group = g_queue_pop_head(queue);
        for (guint i = group->len; i-- > 0;) {
            const SearchStep *step =
                recall(screen, question_of(screen, ((Extra *)group->pdata[i])->label));
            Extra *extra = step ? g_ptr_array_remove_index(group, i) : NULL;
            if (extra) {
                extra->code = g_intern_string(step->digest);
                extra->distance = step->distance;
            }
        }
        g_autoptr(Extra) all = extras_join((Extra **)group->pdata, group->len);
        const gboolean left_whole = recall(screen, question_of(screen, all->label)) != NULL;
        if (group->len && !left_whole && !may_pass_limit(screen, group))
            return g_steal_pointer(&group);
        if (group->len && !(left_whole && screen->only_nearer))
            queue_halves(queue, group);
    }
    return NULL;
}

static void settle(Screen *screen, Extra *extra, const char *code, double distance)
{
    extra->code = code;
    extra->distance = distance;
    if (!code)
        g_debug("screen: %s does not compile", extra->label);
    else if (code != screen->plain_code)
        g_debug("screen: %s changes the code, to a distance of %.2f", extra->label, distance);
    put(screen, extra, code ? STATUS_OK : STATUS_BUILD_FAILED);
}

// A compiler that refuses a flag mostly quotes it. Those leave the group.
static gboolean settle_refused(Screen *screen, GPtrArray *group, const char *messages)
{
    const guint count = group->len;
    for (guint i = count; i-- > 0;) {
        const Extra *extra = group->pdata[i];
        const guint words = g_strv_length(extra->flags);
        g_autofree char *pattern = g_strdup_printf("(error|Unknown).*('|\u2018)\\Q%s\\E('|\u2019)",
                                                   words ? extra->flags[words - 1] : extra->label);
        if (pattern_matches(pattern, messages))
            settle(screen, g_ptr_array_remove_index(group, i), NULL, NAN);
    }
    return group->len < count;
}

static void conclude(Screen *screen, GQueue *queue, const Job *job)
{
    GPtrArray *group = job->group;
    const char *messages = job->build->printed ? job->build->printed : "";
    g_autoptr(Extra) all = extras_join((Extra **)group->pdata, group->len);
    g_autoptr(Code) made = preview_code(&screen->spec, job->build);
    double distance =
        made ? code_distance(made, screen->goal) / fmax(screen->plain_distance, 1e-3) : NAN;
    const char *code = made ? code_digest(made) : NULL;
    // Only a build that is trained again can show what such an extra flag does: it is a code of its
    // own.
    if (code != screen->plain_code &&
        strstr(messages, dialect_of(screen->replay->build->toolchain)->stale_profile)) {
        code = all->label;
        distance = group->len == 1 ? 1 : NAN;
    }
    if (group->len == 1 || code == screen->plain_code) {
        for (guint i = 0; i < group->len; i++)
            settle(screen, group->pdata[i], code, distance);
    } else if (job->build->overrun.limit) {
        put_passed_limit(screen, group);
        queue_halves(queue, group);
    } else if (!code && settle_refused(screen, group, messages)) {
        queue_parts(queue, group, group->len);
    } else if (screen->only_nearer && distance > NEARER_DISTANCE) {
        g_debug("screen: %u flags from %s on come no nearer (%.2f)", group->len,
                ((Extra *)group->pdata[0])->label, distance);
        put(screen, all, STATUS_SKIPPED);
    } else {
        queue_halves(queue, group);
    }
}

static void job_clear(Job *job)
{
    g_clear_pointer(&job->build, build_free);
    g_clear_pointer(&job->group, g_ptr_array_unref);
}

static Job job_start(Screen *screen, Pool *pool, guint slot, GPtrArray *group)
{
    step_announce(screen->search, "screening", ((Extra *)group->pdata[0])->label);
    g_autofree char *folder = g_strdup_printf("%s/%u", screen->folder, slot);
    g_autoptr(Extra) all = extras_join((Extra **)group->pdata, group->len);
    const Job job = {group, preview_plan(&screen->spec, all, folder, TRUE)};
    pool_add(pool, job.build);
    return job;
}

// `jobs` has room for as many as the builder has.
static gboolean run_jobs(Screen *screen, GQueue *queue, const Builder *builder, Job *jobs)
{
    Search *search = screen->search;
    g_autoptr(Pool) pool = pool_new(builder);
    for (;;) {
        gboolean any = FALSE;
        for (guint i = 0; i < builder->jobs; i++) {
            GPtrArray *group = jobs[i].build ? NULL : next_group(screen, queue);
            if (group)
                jobs[i] = job_start(screen, pool, i, group);
            any |= jobs[i].build != NULL;
        }
        if (!any)
            return TRUE;
        if (step_seconds_left(search) <= 0 || !pool_advance(pool, &search->error))
            return FALSE;
        for (Job *job = jobs; job < jobs + builder->jobs; job++) {
            if (!job->build || !job->build->finished)
                continue;
            conclude(screen, queue, job);
            pool_remove(pool, job->build);
            job_clear(job);
            if (!store_commit(search->spec.store, &search->error))
                return FALSE;
        }
    }
}

static gboolean run(Screen *screen, const GPtrArray *extras, guint group_size, gboolean only_nearer)
{
    Search *search = screen->search;
    if (search->stopped)
        return FALSE;
    screen->only_nearer = only_nearer;
    index_steps(screen);
    GQueue queue = G_QUEUE_INIT;
    queue_groups(&queue, extras, MAX(group_size, 1));
    const Builder builder = plan_builder(search->rebuild->plan, &search->quiet);
    g_autofree Job *jobs = g_new0(Job, builder.jobs);
    search->stopped = !run_jobs(screen, &queue, &builder, jobs);
    for (guint i = 0; i < builder.jobs; i++)
        job_clear(&jobs[i]);
    g_queue_clear_full(&queue, (GDestroyNotify)g_ptr_array_unref);
    return !search->stopped;
}

gboolean screen_extras(Screen *screen, const GPtrArray *extras, guint group_size)
{
    return run(screen, extras, group_size, FALSE);
}

gboolean screen_nearer(Screen *screen, const GPtrArray *extras, guint group_size)
{
    return run(screen, extras, group_size, TRUE);
}

char *screen_replay(Screen *screen, const Extra *extra, const char *folder)
{
    g_autoptr(Build) build = preview_alone(screen, extra, folder, FALSE);
    return build && build->status == STATUS_PENDING ? g_steal_pointer(&build->printed) : NULL;
}
