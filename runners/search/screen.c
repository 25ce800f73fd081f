#include "runners/search/screen.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/sort.h"
#include "runners/process/folder.h"

// A code at most this far from the other side's has come nearer to it.
#define NEARER_DISTANCE 0.9

enum { MOST_SPLIT_INTO_SINGLES = 3, LEAST_WORTH_PARSING_ONCE = 3 };

// A group is a GPtrArray of Extra, which have one rank and one part.
struct Screen {
    Parts *parts;
    Search *search;
    PartSize largest;
    guint added;
    GQueue groups;     // by rank
    GPtrArray *ready;  // Extra
    GHashTable *codes; // from each new one to the narrowest Extra that gives it
};

typedef struct {
    GPtrArray *group;
    Build *build;
} Job;

POINTER_SORT_KEY(by_order, Extra, item->order, RISING)

static Extra *first_of(const GPtrArray *group)
{
    return group->pdata[0];
}

static SearchStep step_for(const Screen *screen, const Extra *extra)
{
    g_autofree char *asked = g_strdup_printf("%u %s", extra->part, extra->label);
    return step_new(screen->search, ROLE_SCREEN,
                    step_question(ROLE_SCREEN, screen->parts->build->recipe, NULL, asked),
                    extra->label);
}

// What does not settle a single flag is stored as skipped.
static void put(const Screen *screen, const Extra *extra, gboolean settles)
{
    SearchStep step = step_for(screen, extra);
    if (step_recall(screen->search, &step))
        return;
    step.status = extra->code ? STATUS_OK : STATUS_BUILD_FAILED;
    if (!settles)
        step.status = STATUS_SKIPPED;
    step.digest = extra->code;
    step.distance = extra->distance;
    step_put(screen->search, &step);
}

Screen *screen_new(Parts *parts, PartSize largest)
{
    if (largest == PART_WHOLE || parts->search->stopped)
        return NULL;
    Screen *screen = NEW(Screen, parts, parts->search, largest, .ready = g_ptr_array_new(),
                         .codes = g_hash_table_new(NULL, NULL));
    put(screen, &(Extra){.label = "no extra flag", .code = CODE_AS_BUILT, .distance = 1}, TRUE);
    return screen;
}

void screen_free(Screen *screen)
{
    g_queue_clear_full(&screen->groups, (GDestroyNotify)g_ptr_array_unref);
    g_ptr_array_unref(screen->ready);
    g_hash_table_unref(screen->codes);
    g_free(screen);
}

// Takes `group`, which goes before all of that rank or more.
static void enqueue_before(Screen *screen, GPtrArray *group, guint rank)
{
    GList *place = screen->groups.head;
    while (place && first_of(place->data)->rank < rank)
        place = place->next;
    g_queue_insert_before(&screen->groups, place, group);
}

// It goes first within its rank, so that what was begun is finished.
static void enqueue(Screen *screen, GPtrArray *group)
{
    enqueue_before(screen, group, first_of(group)->rank);
}

static gboolean can_join(const GPtrArray *group, const Extra *extra, guint group_size)
{
    pointers_for_each (const Extra, member, group)
        if (member->option == extra->option || member->part != extra->part)
            return FALSE;
    return group->len < group_size;
}

// The groups depend on the flags alone, so that a search that is resumed meets the same.
void screen_add(Screen *screen, const GPtrArray *extras, guint group_size, guint rank,
                gboolean may_wait)
{
    guint for_ir = 0;
    pointers_for_each (const Extra, extra, extras)
        for_ir += !extra->unscreened && parts_ir_takes(screen->parts, extra);
    // To take the functions out of LTO costs less than one flag would without that.
    const guint least = parts_may_miss(screen->parts, PART_IR) ? 1 : LEAST_WORTH_PARSING_ONCE;
    const gboolean uses_ir = for_ir >= least && parts_check(screen->parts, PART_IR);
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    pointers_for_each (Extra, extra, extras) {
        extra->order = screen->added++;
        extra->rank = rank;
        extra->may_wait = may_wait;
        extra->part = uses_ir && parts_ir_takes(screen->parts, extra) ? PART_IR : screen->largest;
        guint place = 0;
        while (place < groups->len && !can_join(groups->pdata[place], extra, group_size))
            place++;
        if (place == groups->len && !extra->unscreened)
            g_ptr_array_add(groups, g_ptr_array_new());
        g_ptr_array_add(extra->unscreened ? screen->ready : groups->pdata[place], extra);
    }
    for (guint i = groups->len; i-- > 0;)
        enqueue(screen, groups->pdata[i]);
}

// Of the flags with one code, only the narrowest is tried.
static void offer(Screen *screen, Extra *extra)
{
    Extra *other = g_hash_table_lookup(screen->codes, extra->code);
    if (other && extra->is_riskier >= other->is_riskier) {
        const int breadth = ORDER(extra->breadth, other->breadth);
        const gboolean is_narrower = breadth ? breadth < 0 : extra->order < other->order;
        if (!is_narrower || extra->is_riskier > other->is_riskier ||
            !g_ptr_array_remove(screen->ready, other))
            return;
    }
    g_debug("screen: %s changes the code, to a distance of %.2f", extra->label, extra->distance);
    g_hash_table_insert(screen->codes, (gpointer)extra->code, extra);
    g_ptr_array_add(screen->ready, extra);
}

static void enqueue_halves(Screen *screen, const GPtrArray *group)
{
    const guint size = group->len <= MOST_SPLIT_INTO_SINGLES ? 1 : (group->len + 1) / 2;
    for (guint end = group->len; end > 0; end -= MIN(size, end)) {
        GPtrArray *half = g_ptr_array_new();
        for (guint i = end - MIN(size, end); i < end; i++)
            g_ptr_array_add(half, group->pdata[i]);
        enqueue(screen, half);
    }
}

// `all` is the group's flags together, with the code that they gave.
static void conclude(Screen *screen, GPtrArray *group, const Extra *all)
{
    const gboolean is_same = all->code == CODE_AS_BUILT;
    const gboolean moves_on =
        is_same && all->part < screen->largest && parts_may_miss(screen->parts, all->part);
    put(screen, all, group->len == 1 && !moves_on);
    pointers_for_each (Extra, extra, group) {
        if (moves_on) {
            extra->part = screen->largest;
            extra->rank++;
        } else if (is_same || group->len == 1) {
            extra->code = all->code;
            extra->distance = all->distance;
            screen->search->record.candidates++;
        }
        if (!is_same && extra->may_wait && all->distance > NEARER_DISTANCE) {
            extra->may_wait = FALSE;
            extra->rank += RANKS_OF_WAITING;
        }
    }
    if (moves_on)
        enqueue_before(screen, g_ptr_array_ref(group), first_of(group)->rank + 1);
    else if (!is_same && group->len > 1)
        enqueue_halves(screen, group);
    else if (!is_same && all->code)
        offer(screen, first_of(group));
}

// A compiler that refuses a flag mostly quotes it. Those leave the group, and the rest go again.
static gboolean drop_refused(Screen *screen, GPtrArray *group, const char *messages)
{
    const guint count = group->len;
    for (guint i = count; count > 1 && i-- > 0;) {
        const Extra *extra = group->pdata[i];
        const guint words = g_strv_length(extra->flags);
        g_autofree char *pattern = g_strdup_printf("(error|Unknown).*('|\u2018)\\Q%s\\E('|\u2019)",
                                                   words ? extra->flags[words - 1] : extra->label);
        if (pattern_matches(pattern, messages))
            put(screen, g_ptr_array_remove_index(group, i), TRUE);
    }
    if (group->len && group->len < count)
        enqueue(screen, g_ptr_array_ref(group));
    return group->len < count;
}

static Extra *join(const GPtrArray *group)
{
    Extra *all = extras_join((Extra **)group->pdata, group->len);
    all->part = first_of(group)->part;
    return all;
}

DEFINE_CLEAR(Job, job_clear, (build, build_free), group)

static void end_job(Screen *screen, Job *job)
{
    g_autoptr(Extra) all = join(job->group);
    parts_read(screen->parts, job->build, all);
    // Each half of a group that hangs may cost as much again, so they wait.
    if (job->build->overrun.limit)
        all->distance = 1;
    if (job->group->len > 1 || !all->code || all->code == CODE_AS_BUILT)
        folder_remove(job->build->folder);
    if (all->code || !drop_refused(screen, job->group, job->build->printed))
        conclude(screen, job->group, all);
}

// Whether the flags that are ready should be tried before any more are screened.
static gboolean has_enough(const Screen *screen, guint most, guint last_rank)
{
    const GList *next = screen->groups.head;
    if (!next || first_of(next->data)->rank > last_rank || !step_has_patience(screen->search))
        return TRUE;
    const guint rank = first_of(next->data)->rank;
    guint due = 0;
    pointers_for_each (const Extra, extra, screen->ready) {
        if (extra->rank < rank || (extra->rank == rank && extra_gives_other_code(extra)))
            return TRUE;
        due += extra->rank == rank;
    }
    return due >= most;
}

// The next group that the stored steps do not answer for; none once there is enough.
static Job start_job(Screen *screen, Pool *pool, guint most, guint last_rank)
{
    while (!has_enough(screen, most, last_rank)) {
        g_autoptr(GPtrArray) group = g_queue_pop_head(&screen->groups);
        g_autoptr(Extra) all = join(group);
        SearchStep step = step_for(screen, all);
        if (!step_recall(screen->search, &step)) {
            step_announce(screen->search, "screening", first_of(group)->label);
            Build *build = parts_plan(screen->parts, all);
            pool_add(pool, build);
            return (Job){g_steal_pointer(&group), build};
        }
        all->code = g_intern_string(step.digest);
        all->distance = step.distance;
        conclude(screen, group, all);
    }
    return (Job){0};
}

// `jobs` has room for as many as the builder has. FALSE when the search must stop.
static gboolean run_jobs(Screen *screen, const Builder *builder, Job *jobs, guint most,
                         guint last_rank)
{
    Search *search = screen->search;
    g_autoptr(Pool) pool = pool_new(builder);
    for (;;) {
        gboolean any = FALSE;
        for (Job *job = jobs; job < jobs + builder->jobs; job++) {
            if (job->build && job->build->finished) {
                pool_remove(pool, job->build);
                end_job(screen, job);
                job_clear(job);
            }
            if (!job->build)
                *job = start_job(screen, pool, most, last_rank);
            any |= job->build != NULL;
        }
        if (!store_commit(search->spec.store, &search->error))
            return FALSE;
        if (!any)
            return TRUE;
        if (step_seconds_left(search) <= 0 || !pool_advance(pool, &search->error))
            return FALSE;
    }
}

static int most_promising_first(gconstpointer a, gconstpointer b)
{
    const Extra *x = *(Extra *const *)a, *y = *(Extra *const *)b;
    if (x->rank != y->rank)
        return ORDER(x->rank, y->rank);
    return ORDER(x->code ? x->distance : 1, y->code ? y->distance : 1);
}

GPtrArray *screen_next(Screen *screen, guint most, guint last_rank)
{
    Search *search = screen->search;
    if (search->stopped || !step_has_patience(search))
        return NULL;
    const Builder builder = plan_builder(search->rebuild->plan, &search->quiet);
    g_autofree Job *jobs = g_new0(Job, builder.jobs);
    search->stopped = !run_jobs(screen, &builder, jobs, most, last_rank);
    for (guint i = 0; i < builder.jobs; i++)
        job_clear(&jobs[i]);
    g_ptr_array_sort(screen->ready, most_promising_first);
    g_autoptr(GPtrArray) batch = g_ptr_array_new();
    while (screen->ready->len && batch->len < most && first_of(screen->ready)->rank <= last_rank) {
        g_ptr_array_add(batch, g_ptr_array_remove_index(screen->ready, 0));
        if (batch->len == 1 && extra_gives_other_code(first_of(batch)))
            return search->stopped ? NULL : g_steal_pointer(&batch);
    }
    g_ptr_array_sort(batch, by_order);
    pointers_for_each (Extra, extra, batch)
        parts_link(screen->parts, extra);
    return batch->len && !search->stopped ? g_steal_pointer(&batch) : NULL;
}
