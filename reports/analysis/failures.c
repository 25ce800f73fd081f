#include "reports/analysis/failures.h"

#include "matrix/pattern.h"

#include <string.h>

DEFINE_FREE(Failure, failure_free, cells)

GPtrArray *failures_find(const Analysis *analysis)
{
    static const Status by_gravity[] = {STATUS_WRONG_OUTPUT, STATUS_CRASHED,    STATUS_TIMEOUT,
                                        STATUS_BUILD_FAILED, STATUS_NO_PROFILE, STATUS_SKIPPED};
    GPtrArray *failures = g_ptr_array_new_with_free_func((GDestroyNotify)failure_free);
    for (gsize i = 0; i < G_N_ELEMENTS(by_gravity); i++) {
        g_autoptr(GHashTable) by_detail = g_hash_table_new(NULL, NULL);
        for (guint cell = 0; cell < analysis->workload->cell_count; cell++) {
            const Outcome *outcome = analysis_outcome(analysis, cell);
            if (outcome->status != by_gravity[i])
                continue;
            Failure *failure = g_hash_table_lookup(by_detail, outcome->detail);
            if (!failure) {
                failure = NEW(Failure, outcome->status, outcome->detail ? outcome->detail : "",
                              g_array_new(FALSE, FALSE, sizeof(guint)));
                g_hash_table_insert(by_detail, (gpointer)outcome->detail, failure);
                g_ptr_array_add(failures, failure);
            }
            g_array_append_val(failure->cells, cell);
        }
    }
    return failures;
}

gboolean status_is_of_run(Status status)
{
    return status == STATUS_WRONG_OUTPUT || status == STATUS_CRASHED || status == STATUS_TIMEOUT;
}

guint failure_count_good_runs(const Analysis *analysis, guint cell)
{
    return assessment_readings(analysis->assessment, cell)->trials->len;
}

// The recipe's command, but for any flag about aliasing.
static char *describe_rest(const Recipe *recipe)
{
    g_autofree char *command = recipe_describe(recipe);
    return pattern_replace(" -f(no-)?strict-aliasing(?!\\S)", command, "");
}

static gboolean only_relaxes(const Recipe *failed, const Recipe *working)
{
    if (!failed->flags || !working->flags || !failed->compiler || !working->compiler)
        return FALSE;
    g_autofree char *before = describe_rest(failed);
    g_autofree char *after = describe_rest(working);
    return recipe_has_flag(working, "-fno-strict-aliasing") &&
           !recipe_has_flag(failed, "-fno-strict-aliasing") && strcmp(before, after) == 0;
}

GArray *failure_cures(const Analysis *analysis, guint cell)
{
    enum { MOST_CURES = 16 };
    const Grid *grid = analysis->results->grid;
    const CellResults *cells = analysis->workload->cells;
    GArray *cures = g_array_new(FALSE, FALSE, sizeof(Cure));
    // Where the cell itself has had good runs, those of its neighbours show nothing.
    if (!status_is_of_run(cells[cell].outcome.status) || failure_count_good_runs(analysis, cell))
        return cures;
    for (guint axis = 0; axis < grid->axes->len; axis++)
        for (int level = 0; level < (int)MIN(grid_axis(grid, axis)->levels->len, MOST_CURES);
             level++) {
            const int other = grid_find_with(grid, cell, axis, level);
            if (other == NO_INDEX || analysis_outcome(analysis, (guint)other)->status != STATUS_OK)
                continue;
            const Cure cure = {axis, level,
                               only_relaxes(&cells[cell].recipe, &cells[other].recipe)};
            g_array_insert_vals(cures, cure.relaxes_aliasing ? 0 : cures->len, &cure, 1);
        }
    return cures;
}

gboolean failure_outvotes_baseline(const Analysis *analysis, const Failure *failure)
{
    guint working = 0;
    for (guint cell = 0; cell < analysis->workload->cell_count; cell++)
        working += analysis_outcome(analysis, cell)->status == STATUS_OK;
    const Workload *workload = &analysis->workload->definition;
    return failure->status == STATUS_WRONG_OUTPUT && working > 0 && failure->cells->len > working &&
           !workload->check && !workload->expect &&
           !failure_count_good_runs(analysis, g_array_index(failure->cells, guint, 0));
}
