// The page of `optmatrix history`.
#include "matrix/each.h"
#include "matrix/sort.h"
#include "reports/drawings/drawings.h"
#include "reports/pages/pages.h"

#include <math.h>

enum { MOST_IN_FULL = 12 };

static gboolean is_luck(const Point *point)
{
    return point->comparison.layout.state == LAYOUT_EXPLAINS;
}

static const char *say_track(Document *document, const Track *track)
{
    const char *pair = say(document, "`%s`: `%s` against `%s`", track->workload, track->cell_name,
                           track->base_name);
    return track->noun ? say(document, "%s, in %s", pair, track->noun) : pair;
}

static const char *say_differences(Document *document, const Track *track, const Point *before,
                                   const Point *after)
{
    const char *const nouns[ASPECT_COUNT] = {
        [ASPECT_BASE_CODE] = say(document, "the code of `%s`", track->base_name),
        [ASPECT_CELL_CODE] = say(document, "the code of `%s`", track->cell_name),
        [ASPECT_COMPILER] = "the compiler's version",
        [ASPECT_FLAGS] = "the flags",
        [ASPECT_COMMAND] = "the command",
        [ASPECT_CPU] = "the CPU"};
    const char *differing = say_set(document, points_differences(before, after), nouns);
    if (*differing)
        return say(document, "The two runs differ in %s.", differing);
    const gboolean code_is_known =
        before->aspects[ASPECT_BASE_CODE] && before->aspects[ASPECT_CELL_CODE] &&
        after->aspects[ASPECT_BASE_CODE] && after->aspects[ASPECT_CELL_CODE];
    return code_is_known ? "Both runs timed the same code with the same command, so look to the "
                           "machine's load or to the input."
                         : NULL;
}

static const char *say_point(Document *document, const Point *point)
{
    return point->comparison.judgement.estimate.count || point->comparison.judgement.ratio != 1
               ? say_estimate(document, &point->comparison.judgement)
               : "identical code";
}

static const char *say_change_at(Document *document, const Track *track, const Point *after)
{
    const Point *before = track_point(track, (guint)after->changed_from);
    // The runs in between could not tell, or saw only part of it.
    const char *when = before->column + 1 == after->column
                           ? say(document, "at run %u", after->column)
                           : say(document, "between runs %u and %u", before->column, after->column);
    const char *way = after->comparison.judgement.ratio > before->comparison.judgement.ratio
                          ? BAD("got worse")
                          : GOOD("got better");
    const char *change =
        say(document, "%s %s %s, from %s to %s.%s", say_track(document, track), way, when,
            say_point(document, before), say_point(document, after),
            is_luck(before) || is_luck(after) ? " One of the two is alignment luck." : "");
    return say_both(document, change, say_differences(document, track, before, after));
}

// The log of the latest change; 0 for none.
static double latest_change(const Track *track)
{
    double ratio = 1;
    array_for_each (const Point, point, track->points)
        if (point->changed_from != NO_INDEX)
            ratio = point->comparison.judgement.ratio /
                    track_point(track, (guint)point->changed_from)->comparison.judgement.ratio;
    return log(ratio);
}

POINTER_SORT_KEY(compare_news, Track, fabs(latest_change(item)), FALLING)

static void add_changes(Document *document, const Tracks *history, const GPtrArray *tracks)
{
    guint changed = 0, repeated = 0;
    pointers_for_each (const Track, track, tracks) {
        changed += track->changes > 0;
        repeated += track->points->len > 1;
    }
    const char *runs = say_number_of(document, history->runs->len, "run");
    if (changed)
        document_say(document, "%u of %s changed over %s.", changed,
                     say_number_of(document, repeated, "comparison"), runs);
    else if (repeated)
        document_say(document, "No ratio is shown to have changed over %s.", runs);
    else
        document_say(document, "There is no history yet: no comparison was made twice in %s.",
                     runs);
    Block *list = document_list(document);
    pointers_for_each (const Track, track, tracks)
        array_for_each (const Point, point, track->points)
            if (point->changed_from != NO_INDEX)
                block_add(list, say_change_at(document, track, point));
}

static void add_track(Document *document, const Track *track)
{
    document_heading(document, 2, say_track(document, track));
    draw_track(document, track);
    Block *table = document_table(document, "rrll");
    block_add(table, "run", "ratio", "verdict", "");
    array_for_each (const Point, point, track->points) {
        block_add(table, say(document, "%u", point->column), say_point(document, point));
        block_say(table, "%s%s", verdict_names[point->comparison.judgement.verdict],
                  is_luck(point) ? ", by alignment luck" : "");
        block_add(table, point->changed_from == NO_INDEX ? "" : STRONG("changed"));
    }
}

static void add_runs(Document *document, const Tracks *history)
{
    document_heading(document, 2, "Runs");
    Block *table = document_table(document, "rlrrl");
    block_add(table, "run", "started", "losses", "failed cells", "CPU");
    array_for_each (const PastRun, run, history->runs) {
        block_say(table, "%u", run->run);
        block_say(table, "%s%s", run->started, run->finished ? "" : " (unfinished)");
        block_add(table, say_count(document, run->regressions), say_count(document, run->failures));
        block_add(table, run->cpu ? run->cpu : "");
    }
}

Document *history_document(const Tracks *history, gboolean with_drawings)
{
    Document *document = document_new();
    document->wants_drawings = with_drawings;
    g_autoptr(GPtrArray) tracks = g_ptr_array_new();
    g_ptr_array_extend(tracks, history->all, NULL, NULL);
    g_ptr_array_sort(tracks, compare_news);
    add_changes(document, history, tracks);
    for (guint i = 0; i < MIN(tracks->len, MOST_IN_FULL); i++)
        add_track(document, tracks->pdata[i]);
    if (tracks->len > MOST_IN_FULL)
        document_say(document, "For the other %u, use `--format json`.",
                     tracks->len - MOST_IN_FULL);
    add_runs(document, history);
    return document;
}
