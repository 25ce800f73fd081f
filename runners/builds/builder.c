#include "runners/builds/builder.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "runners/builds/active.h"
#include "runners/builds/inputs/manifest.h"
#include "runners/builds/transient.h"

struct Pool {
    const Builder *builder;
    GPtrArray *due;   // ActiveBuild, each after its base
    GPtrArray *tasks; // Task
    gboolean is_idle; // it last found nothing to run
};

Pool *pool_new(const Builder *builder)
{
    return NEW(Pool, builder, g_ptr_array_new_with_free_func((GDestroyNotify)active_free),
               g_ptr_array_new_with_free_func(task_free), FALSE);
}

void pool_free(Pool *pool)
{
    g_ptr_array_unref(pool->tasks);
    g_ptr_array_unref(pool->due);
    g_free(pool);
}

void pool_add(Pool *pool, Build *build)
{
    g_ptr_array_add(pool->due, active_new(build, NULL));
}

static void stop_steps(Pool *pool, const Build *build)
{
    for (guint i = pool->tasks->len; i-- > 0;)
        if (((const Task *)pool->tasks->pdata[i])->active->build == build)
            g_ptr_array_remove_index(pool->tasks, i);
}

void pool_remove(Pool *pool, const Build *build)
{
    stop_steps(pool, build);
    for (guint i = pool->due->len; i-- > 0;)
        if (((const ActiveBuild *)pool->due->pdata[i])->build == build)
            g_ptr_array_remove_index(pool->due, i);
}

// One that was asked for stands in for a base with its folder.
static Build *find_base(const GPtrArray *asked, const Build *build)
{
    pointers_for_each (Build, other, asked)
        if (build->base && g_strcmp0(other->folder, build->base->folder) == 0)
            return other;
    return build->base;
}

// NOLINTNEXTLINE(misc-no-recursion): bases are two deep at most.
static gboolean enqueue(Pool *pool, const GPtrArray *asked, Build *build, gboolean afresh,
                        GError **error)
{
    if (build->finished)
        return TRUE;
    pointers_for_each (const ActiveBuild, first, pool->due)
        if (g_str_equal(first->build->folder, build->folder)) {
            g_ptr_array_add(first->sharers, build);
            return TRUE;
        }
    Build *base = find_base(asked, build);
    if (base && !enqueue(pool, asked, base, FALSE, error))
        return FALSE;
    if (build->key) {
        build->finished = build->reused = !afresh && (!base || base->finished) &&
                                          (build->origin || manifest_holds(build)) &&
                                          build_load_needs(build);
        if (!transient_take(build, error))
            return FALSE;
    }
    if (!build->finished)
        g_ptr_array_add(pool->due, active_new(build, base));
    return TRUE;
}

static gboolean reap_tasks(GPtrArray *tasks, GError **error)
{
    if (!child_wait_any((Child *const *)tasks->pdata, tasks->len, error))
        return FALSE;
    for (guint i = tasks->len; i-- > 0;) {
        const Task *task = tasks->pdata[i];
        if (task->child.pid)
            continue;
        if (!task_end(task, error))
            return FALSE;
        g_ptr_array_remove_index(tasks, i);
    }
    return TRUE;
}

gboolean pool_advance(Pool *pool, GError **error)
{
    const Builder *builder = pool->builder;
    pointers_for_each (const ActiveBuild, active, pool->due)
        if (active->build->status == STATUS_SKIPPED)
            stop_steps(pool, active->build);
    pointers_for_each (ActiveBuild, active, pool->due) {
        if (!active_follow_others(active, error))
            return FALSE;
        while (pool->tasks->len < builder->jobs && active_can_start(active))
            if (!active_start_step(active, builder->training_timeout_seconds, pool->tasks, error))
                return FALSE;
    }
    builder->progress->tick(builder->progress->data);
    pool->is_idle = pool->tasks->len == 0;
    return pool->is_idle || reap_tasks(pool->tasks, error);
}

static gboolean run_due(Pool *pool, const char *activity, GError **error)
{
    const Builder *builder = pool->builder;
    const gint64 began_us = g_get_monotonic_time();
    for (guint reported = G_MAXUINT; pool->due->len && !pool->is_idle;) {
        if (builder->watch && !builder->watch(builder->watch_data, error))
            return FALSE;
        guint done = 0, dropped = 0;
        pointers_for_each (const ActiveBuild, active, pool->due) {
            dropped += active->build->status == STATUS_SKIPPED;
            done += active->build->finished && active->build->status != STATUS_SKIPPED;
        }
        if (done != reported)
            progress_count(builder->progress, NULL, activity, done, pool->due->len - dropped,
                           began_us);
        reported = done;
        if (!pool_advance(pool, error))
            return FALSE;
    }
    return TRUE;
}

gboolean builder_run(const Builder *builder, const GPtrArray *builds, const char *activity,
                     GError **error)
{
    g_autoptr(Pool) pool = pool_new(builder);
    pointers_for_each (Build, build, builds)
        if (!enqueue(pool, builds, build, builder->afresh, error))
            return FALSE;
    const gboolean ok = run_due(pool, activity, error);
    if (pool->due->len)
        child_kill_orphans();
    return ok;
}

gboolean builds_check_undisturbed(const GPtrArray *builds, GError **error)
{
    pointers_for_each (const Build, build, builds)
        if (build->disturbed) {
            g_set_error(error, OPTMATRIX_ERROR, ERROR_SYSTEM,
                        "%s, so the builds may not be of one program; repeat the command",
                        build->detail);
            return FALSE;
        }
    return TRUE;
}
