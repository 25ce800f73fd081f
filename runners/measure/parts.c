#include "runners/measure/parts.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/sort.h"
#include "matrix/stats/assessment.h"
#include "runners/binary/charge.h"

#include <math.h>
#include <string.h>

// Each benchmark takes runs of its own. So many are profiled in any case, and so many for a loss.
enum { FEWEST_BENCHMARKS = 3, MOST_BENCHMARKS = 8 };
// Metrics' names are trusted to pick functions only if they divide the run between them.
#define LEAST_SHARE 0.02
#define LEAST_COVERED 0.8
#define MOST_COVERED 1.02

typedef struct {
    guint place;
    double loss, change;
} Rank;

// The samples that were taken while certain functions ran, their callees included.
typedef gboolean (*NameTest)(const char *wanted, const char *function);

static gboolean is_under(Objects *objects, const Hit *hit, NameTest test, const char *wanted)
{
    for (guint i = 0; i < hit->depth; i++) {
        const CodePlace place = objects_locate(objects, hit->frames[i]);
        const GArray *chain = object_chain(place.object, place.address);
        array_for_each (const InlineFrame, frame, chain)
            if (test(wanted, frame->name))
                return TRUE;
    }
    return FALSE;
}

// Borrowed Hit: those with a function on their stack, inlined or not, that passes the test, and
// those without samples. `share` is set to their part of all samples.
static GPtrArray *part_of_hits(Objects *objects, const GPtrArray *hits, NameTest test,
                               const char *wanted, double *share)
{
    GPtrArray *part = g_ptr_array_new();
    double kept = 0, all = 0;
    pointers_for_each (const Hit, hit, hits) {
        all += hit->samples;
        if (hit->samples && !is_under(objects, hit, test, wanted))
            continue;
        kept += hit->samples;
        g_ptr_array_add(part, (gpointer)hit);
    }
    *share = kept / MAX(all, 1);
    return part;
}

// Whether `word` is in a name as "pack" is in lz_pack_block and LzPackBlock, but not in unpack.
static gboolean part_has_word(const char *word, const char *function)
{
    const gsize length = strlen(word);
    for (const char *at = function; *at; at++) {
        const gboolean starts = at == function || !g_ascii_isalpha(at[-1]) ||
                                (g_ascii_islower(at[-1]) && g_ascii_isupper(*at));
        if (starts && g_ascii_strncasecmp(at, word, length) == 0 && !g_ascii_islower(at[length]))
            return TRUE;
    }
    return FALSE;
}

static Rank rank_of(const Results *results, guint place)
{
    g_autoptr(Assessment) assessment = assessment_new(results, place);
    Rank rank = {place, 0, 0};
    array_for_each (const Comparison, comparison, assessment->comparisons) {
        if (comparison_is_loss(comparison))
            rank.loss = fmax(rank.loss, comparison_strength(comparison));
        if (verdict_is_change(comparison->judgement.verdict))
            rank.change = fmax(rank.change, comparison_strength(comparison));
    }
    return rank;
}

SORT_KEY(most_changed_first, Rank, item->change, FALLING)
SORT_KEY(worst_first, Rank, item->loss, FALLING)

GPtrArray *parts_to_profile(const Runner *runner)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) places = runner_places(runner);
    if (runner_results(runner)->printed.source != SOURCE_BENCHMARK) {
        g_ptr_array_add(groups, g_steal_pointer(&places));
        return groups;
    }
    g_autoptr(GArray) ranks = g_array_new(FALSE, FALSE, sizeof(Rank));
    array_for_each (const guint, place, places) {
        const Rank rank = rank_of(store_results(runner->store), *place);
        g_array_append_val(ranks, rank);
    }
    g_array_sort(ranks, most_changed_first);
    g_array_sort(ranks, worst_first);
    array_for_each (const Rank, rank, ranks)
        if (rank_index < (rank->loss > 0 ? MOST_BENCHMARKS : FEWEST_BENCHMARKS))
            g_ptr_array_add(groups, g_array_append_val(cell_list_new(), rank->place));
    return groups;
}

DEFINE_CLEAR(Part, part_clear, hits)

static const PrintedMetric *metric_at(const Runner *runner, guint place)
{
    return &runner_results_at(runner, place)->printed;
}

GArray *parts_of_run(const Runner *runner, const GPtrArray *hits, const Program *program)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(Part));
    g_array_set_clear_func(parts, (GDestroyNotify)part_clear);
    const GArray *served = runner->served;
    g_autoptr(Objects) objects = NULL;
    double covered = 0, least = 1;
    array_for_each (const guint, place, served) {
        Part part = {.place = *place};
        const PrintedMetric *metric = metric_at(runner, part.place);
        part.name = served->len > 1 ? metric->name : NULL;
        part.name = metric->function ? metric->function : part.name;
        objects = objects || !part.name ? objects : objects_open(hits, program);
        if (part.name)
            part.hits = part_of_hits(objects, hits, metric->function ? globs_match : part_has_word,
                                     part.name, &part.share);
        else
            part.hits = g_ptr_array_ref((GPtrArray *)hits);
        covered += part.share;
        least = fmin(least, part.share);
        g_array_append_val(parts, part);
    }
    const gboolean names_fit =
        least >= LEAST_SHARE && covered >= LEAST_COVERED && covered <= MOST_COVERED;
    array_for_each (Part, part, parts) {
        const PrintedMetric *metric = metric_at(runner, part->place);
        if (!part->name)
            continue;
        const gboolean kept = metric->function ? part->share > 0 : names_fit;
        g_debug("%s/%s: %.0f%% of the samples are under '%s', and the profile is of %s",
                runner->workload->name, metric->name, 100 * part->share, part->name,
                kept ? "those" : "the whole run");
        if (kept)
            continue;
        if (metric->function)
            progress_note(runner->progress,
                          "%s/%s: no sample is under a function that matches '%s'",
                          runner->workload->name, metric->name, metric->function);
        part_clear(part);
        *part = (Part){part->place, g_ptr_array_ref((GPtrArray *)hits), NULL, 0};
    }
    return parts;
}
