// Carries out builds, several steps at once. A build that fails gets a status and a log, and the
// others go on.
#pragma once

#include "runners/builds/build.h"
#include "runners/progress.h"

typedef struct {
    BuildCache *cache;
    guint jobs;
    double training_timeout_seconds;
    const Progress *progress;
    gboolean afresh; // reuse nothing
    // Called a few times a second, and may end a build by build_fail(); may be NULL.
    gboolean (*watch)(void *data, GError **error);
    void *watch_data;
} Builder;

// `builds` holds each Build once. All are finished afterwards.
gboolean builder_run(const Builder *builder, const GPtrArray *builds, const char *activity,
                     GError **error);

// The builds under way, for a caller that learns from one build which to make next.
typedef struct Pool Pool;

// Borrows `builder`.
Pool *pool_new(const Builder *builder);
// Stops whatever still runs.
void pool_free(Pool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pool, pool_free)
// Borrows `build`, which is a replay.
void pool_add(Pool *pool, Build *build);
// Starts the steps that it has jobs for, and waits a moment for those that run.
gboolean pool_advance(Pool *pool, GError **error);
// Gives a build back, whether or not it is finished.
void pool_remove(Pool *pool, const Build *build);

// Fails when one was made while its inputs changed, since then none can be compared.
gboolean builds_check_undisturbed(const GPtrArray *builds, GError **error);
