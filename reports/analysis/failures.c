#include "reports/analysis/failures.h"

#include <string.h>

static void failure_free(gpointer data)
{
    g_array_unref(((Failure *)data)->cells);
    g_free(data);
}

GPtrArray *failures_find(const Analysis *analysis)
{
    static const Status by_gravity[] = {STATUS_WRONG_OUTPUT, STATUS_CRASHED,    STATUS_TIMEOUT,
                                        STATUS_BUILD_FAILED, STATUS_NO_PROFILE, STATUS_SKIPPED};
    GPtrArray *failures = g_ptr_array_new_with_free_func(failure_free);
    for (gsize i = 0; i < G_N_ELEMENTS(by_gravity); i++) {
        g_autoptr(GHashTable) by_detail = g_hash_table_new(NULL, NULL);
        for (guint cell = 0; cell < analysis->workload->cell_count; cell++) {
            const Outcome *outcome = analysis_outcome(analysis, cell);
            if (outcome->status != by_gravity[i])
                continue;
            Failure *failure = g_hash_table_lookup(by_detail, outcome->detail);
            if (!failure) {
                failure = g_new0(Failure, 1);
                *failure = (Failure){outcome->status, outcome->detail ? outcome->detail : "",
                                     g_array_new(FALSE, FALSE, sizeof(guint))};
                g_hash_table_insert(by_detail, (gpointer)outcome->detail, failure);
                g_ptr_array_add(failures, failure);
            }
            g_array_append_val(failure->cells, cell);
        }
    }
    return failures;
}

static gboolean is_relaxed(const Outcome *outcome)
{
    return outcome->flags && strstr(outcome->flags, " -fno-strict-aliasing");
}

// The flags, but for any about aliasing.
static char *other_flags(const Outcome *outcome)
{
    GString *flags = g_string_new(outcome->flags);
    g_string_replace(flags, " -fno-strict-aliasing", "", 0);
    g_string_replace(flags, " -fstrict-aliasing", "", 0);
    return g_string_free(flags, FALSE);
}

static gboolean only_relaxes(const Outcome *failed, const Outcome *working)
{
    g_autofree char *before = other_flags(failed);
    g_autofree char *after = other_flags(working);
    return is_relaxed(working) && !is_relaxed(failed) && strcmp(before, after) == 0;
}

GArray *failure_cures(const Analysis *analysis, guint cell)
{
    enum { MOST_CURES = 16 };
    const Grid *grid = analysis->results->grid;
    const Outcome *failed = analysis_outcome(analysis, cell);
    GArray *cures = g_array_new(FALSE, FALSE, sizeof(Cure));
    if (failed->status != STATUS_WRONG_OUTPUT && failed->status != STATUS_CRASHED &&
        failed->status != STATUS_TIMEOUT)
        return cures;
    for (guint axis = 0; axis < grid->axes->len; axis++)
        for (int level = 0; level < (int)MIN(grid_axis(grid, axis)->levels->len, MOST_CURES);
             level++) {
            const int other = grid_find_with(grid, cell, axis, level);
            if (other == NO_INDEX || analysis_outcome(analysis, (guint)other)->status != STATUS_OK)
                continue;
            const Cure cure = {axis, level,
                               only_relaxes(failed, analysis_outcome(analysis, (guint)other))};
            g_array_insert_vals(cures, cure.relaxes_aliasing ? 0 : cures->len, &cure, 1);
        }
    return cures;
}

gboolean failure_outvotes_baseline(const Analysis *analysis, const Failure *failure)
{
    guint working = 0;
    for (guint cell = 0; cell < analysis->workload->cell_count; cell++)
        working += analysis_outcome(analysis, cell)->status == STATUS_OK;
    const char *check = analysis->workload->record.check;
    return failure->status == STATUS_WRONG_OUTPUT && working > 0 && failure->cells->len > working &&
           check && strstr(check, "the baseline's");
}
