#include "reports/analysis/tracks.h"

#include "matrix/each.h"
#include "reports/analysis/gaps.h"

static void track_free(gpointer track)
{
    g_array_unref(((Track *)track)->points);
    g_free(track);
}

Tracks tracks_new(void)
{
    return (Tracks){g_ptr_array_new_with_free_func(track_free),
                    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void tracks_clear(Tracks *tracks)
{
    g_ptr_array_unref(tracks->all);
    g_hash_table_unref(tracks->by_name);
}

static const char *intern_both(const char *first, const char *second)
{
    g_autofree char *both = first && second ? g_strjoin("\n", first, second, NULL) : NULL;
    return g_intern_string(both);
}

Point point_of(guint column, const Analysis *analysis, Pair pair)
{
    const Outcome *base = analysis_outcome(analysis, pair.base),
                  *cell = analysis_outcome(analysis, pair.cell);
    const WorkloadRecord *record = &analysis->workload->record;
    const Comparison *found = assessment_find(analysis->assessment, pair.base, pair.cell);
    g_autofree char *threshold = g_strdup_printf("%g", analysis->results->run.threshold_percent);
    return (Point){
        .column = column,
        .comparison = found ? *found : (Comparison){.pair = pair},
        .is_compared = found != NULL,
        .is_lost = record->lost != NULL,
        .may_be_loss = found && comparison_may_be_loss(analysis, found),
        .base_status = base->status,
        .cell_status = cell->status,
        .aspects = {[ASPECT_BASE_CODE] = g_intern_string(base->digest),
                    [ASPECT_CELL_CODE] = g_intern_string(cell->digest),
                    [ASPECT_COMPILER] = intern_both(base->compiler_version, cell->compiler_version),
                    [ASPECT_FLAGS] = intern_both(base->flags, cell->flags),
                    [ASPECT_COMMAND] = intern_both(record->lost ? NULL : record->run,
                                                   record->train ? record->train : ""),
                    [ASPECT_CPU] = g_intern_string(analysis->results->run.cpu),
                    [ASPECT_THRESHOLD] = g_intern_string(threshold)},
        .changed_from = NO_INDEX};
}

Track *tracks_add(Tracks *tracks, guint column, const Analysis *analysis, Pair pair)
{
    Track wanted = {.workload = g_intern_string(analysis->workload->record.name),
                    .metric = analysis->metric->name,
                    .base = g_intern_string(analysis_cell_id(analysis, pair.base)),
                    .cell = g_intern_string(analysis_cell_id(analysis, pair.cell))};
    g_autofree char *name =
        g_strjoin("\n", wanted.workload, wanted.metric, wanted.base, wanted.cell, NULL);
    Track *track = g_hash_table_lookup(tracks->by_name, name);
    if (!track) {
        wanted.base_name = g_intern_string(grid_cell_name(analysis->results->grid, pair.base));
        wanted.cell_name = g_intern_string(grid_cell_name(analysis->results->grid, pair.cell));
        wanted.noun = metric_is_printed(analysis->metric) ? NULL : analysis->metric->words.noun;
        wanted.points = g_array_new(FALSE, FALSE, sizeof(Point));
        track = g_memdup2(&wanted, sizeof wanted);
        g_ptr_array_add(tracks->all, track);
        g_hash_table_insert(tracks->by_name, g_steal_pointer(&name), track);
    }
    const Point point = point_of(column, analysis, pair);
    g_array_append_val(track->points, point);
    return track;
}

gboolean points_differ_in(const Point *a, const Point *b, Aspect aspect)
{
    return a->aspects[aspect] && b->aspects[aspect] && a->aspects[aspect] != b->aspects[aspect];
}

const Point *track_in_column(const Track *track, guint column)
{
    array_for_each (const Point, point, track->points)
        if (point->column == column)
            return point;
    return NULL;
}
