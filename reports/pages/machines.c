#include "reports/pages/machines.h"

#include "matrix/each.h"
#include "reports/analysis/gaps.h"
#include "reports/pages/nodes.h"
#include "reports/pages/pages.h"

#include <math.h>
#include <string.h>

enum { MOST_PAIRS = 64 };

// For words about a track: its chief point's workload.
static Page page_of(Document *document, const SideBySide *sides, const Track *track)
{
    const Machine *machine = sides->machines->pdata[track_chief(track)->column];
    return (Page){document, machine_workload(machine, track->workload), 0, TRUE};
}

// Why there is no figure; NULL when there is one. `point` may be NULL.
static const char *say_absence(const Page *page, const Point *point)
{
    if (!point || point->is_lost)
        return "not measured";
    if (point->is_compared)
        return isnan(point->comparison.judgement.ratio) ? "not measured" : NULL;
    if (point->cell_status != STATUS_OK)
        return status_names[point->cell_status];
    return point->base_status == STATUS_OK
               ? "not compared"
               : say(page->document, "base %s", status_names[point->base_status]);
}

// What follows "it is".
static const char *say_outcome(const Page *page, const Point *point)
{
    Document *document = page->document;
    const char *absence = say_absence(page, point);
    if (absence)
        return g_str_has_prefix(absence, "not ") ? absence
                                                 : say(document, "without a result (%s)", absence);
    const Comparison *comparison = &point->comparison;
    if (comparison->method == METHOD_IDENTICAL)
        return "the same binary";
    if (!verdict_is_change(comparison->judgement.verdict))
        return say(document, "%s at %s",
                   comparison->judgement.verdict == VERDICT_SAME ? "the same" : "inconclusive",
                   say_estimate(document, &comparison->judgement));
    const char *change = say_change(page, &comparison->judgement);
    if (comparison->layout.state == LAYOUT_EXPLAINS)
        return say(document, "%s by alignment luck", change);
    return comparison->layout.casts_doubt ? say(document, "%s (maybe by alignment luck)", change)
                                          : change;
}

static const char *say_finding(const Page *page, const SideBySide *sides, const Track *track)
{
    Document *document = page->document;
    g_autoptr(GPtrArray) clauses = g_ptr_array_new();
    pointers_for_each (const Machine, machine, sides->machines) {
        const Point *point = track_in_column(track, machine_index);
        const char *folder = code(document, machine->folder),
                   *cpu = point ? point->aspects[ASPECT_CPU] : NULL;
        const char *place =
            cpu ? say(document, "on %s (%s)", cpu, folder) : say(document, "in %s", folder);
        g_ptr_array_add(clauses, (gpointer)say(document, "%s %s", say_outcome(page, point), place));
    }
    const Pair *pair = &track_chief(track)->comparison.pair;
    return say(document, "in `%s`, against %s%s, %s is %s", track->workload,
               say_cell(page, pair->base), say_metric(page), say_cell(page, pair->cell),
               say_list(document, clauses, "and", G_MAXUINT));
}

// Whether any folder has a hole, or a loss, that the shared comparisons do not show.
static gboolean is_incomplete(const SideBySide *sides)
{
    pointers_for_each (const Machine, machine, sides->machines)
        pointers_for_each (const Analysis, analysis, machine->analyses) {
            const Gaps gaps = gaps_find(analysis);
            if (analysis->baseline_loss || gaps_may_hide_loss(analysis, &gaps))
                return TRUE;
        }
    return FALSE;
}

static const char *say_label(Document *document, const SideBySide *sides, const Point *chief)
{
    if (comparison_is_regression(&chief->comparison))
        return tone(document, TONE_BAD, "Regression:");
    if (comparison_showing(&chief->comparison) == SHOWS_LOSS)
        return tone(document, TONE_BAD, "A loss against the baseline:");
    if (sides->unshared_regressions)
        return say(document, "%s Of what the folders share:",
                   tone(document, TONE_BAD, "Regression in what only one folder has."));
    if (chief->may_be_loss)
        return tone(document, TONE_PLAIN, "No verdict, as a loss is not ruled out:");
    const char *example =
        comparison_showing(&chief->comparison) == SHOWS_GAIN ? "The largest gain:" : "For example:";
    return say(document, "%s %s",
               is_incomplete(sides) ? tone(document, TONE_PLAIN,
                                           "Incomplete: no loss in what could be compared, but see "
                                           "each folder's own report.")
                                    : tone(document, TONE_GOOD, "No regression on any machine."),
               example);
}

static const char *say_headline(Document *document, const SideBySide *sides)
{
    const Track *lead = sides->shared->pdata[0];
    const Page page = page_of(document, sides, lead);
    if (!track_chief(lead)->is_compared)
        return say(document, "%s no machine has a result for two cells that the folders share.",
                   tone(document, TONE_PLAIN, "Nothing to compare:"));
    return say(document, "%s %s.", say_label(document, sides, track_chief(lead)),
               say_finding(&page, sides, lead));
}

// A bit for each Aspect.
static guint find_differences(const Point *a, const Point *b)
{
    guint differences = 0;
    for (Aspect aspect = 0; aspect < ASPECT_COUNT; aspect++)
        differences |= points_differ_in(a, b, aspect) ? 1U << aspect : 0;
    return differences;
}

// "compiler versions and thresholds"; NULL for none. Another CPU and other code are to be expected.
static const char *say_differences(Document *document, guint differences)
{
    static const char *const nouns[ASPECT_COUNT] = {[ASPECT_COMPILER] = "compiler versions",
                                                    [ASPECT_FLAGS] = "compiler commands",
                                                    [ASPECT_COMMAND] = "run or training commands",
                                                    [ASPECT_THRESHOLD] = "thresholds"};
    g_autoptr(GPtrArray) differing = g_ptr_array_new();
    for (Aspect aspect = 0; aspect < ASPECT_COUNT; aspect++)
        if (nouns[aspect] && differences & 1U << aspect)
            g_ptr_array_add(differing, (gpointer)nouns[aspect]);
    return differing->len ? say_list(document, differing, "and", G_MAXUINT) : NULL;
}

static void add_warnings(Document *document, const SideBySide *sides, Block *paragraph)
{
    guint differences = 0;
    pointers_for_each (const Track, track, sides->shared)
        array_for_each (const Point, point, track->points)
            differences |= find_differences(track_chief(track), point);
    const char *unlike = say_differences(document, differences);
    if (unlike)
        block_say(
            paragraph,
            "The %s differ between the folders, so a difference need not come from the machine.",
            unlike);
    if (sides->unshared_regressions)
        block_say(paragraph, "This leaves out %s in comparisons that only one folder has.",
                  say_number_of(document, sides->unshared_regressions, "regression"));
    pointers_for_each (const Machine, machine, sides->machines) {
        if (results_have_failure(((const Analysis *)machine->analyses->pdata[0])->results))
            block_say(paragraph, "Some cells failed in `%s`; its own report says why.",
                      machine->folder);
    }
}

static const char *say_entry(const Page *page, const Point *point)
{
    const char *absence = say_absence(page, point);
    if (absence)
        return absence;
    const char *verdict = say_verdict(page, &point->comparison);
    return point->comparison.method == METHOD_IDENTICAL
               ? verdict
               : say(page->document, "%s %s",
                     say_estimate(page->document, &point->comparison.judgement), verdict);
}

static void add_table(Document *document, const SideBySide *sides)
{
    gboolean several = FALSE;
    pointers_for_each (const Track, track, sides->shared)
        several |= track->workload != ((const Track *)sides->shared->pdata[0])->workload;
    g_autofree char *alignment = g_strnfill(sides->machines->len, 'r');
    Block *table = document_table(document, say(document, "%sll%s", several ? "l" : "", alignment));
    block_add(table, several ? "workload" : NULL, NULL);
    block_add(table, "cell", "against", NULL);
    pointers_for_each (const Machine, machine, sides->machines)
        block_add(table, code(document, machine->folder), NULL);
    for (guint i = 0; i < MIN(sides->shared->len, MOST_PAIRS); i++) {
        const Track *track = sides->shared->pdata[i];
        const Page page = page_of(document, sides, track);
        const Pair *pair = &track_chief(track)->comparison.pair;
        const int *base = grid_cell(page.analysis->results->grid, pair->base)->levels;
        block_add(table, several ? code(document, track->workload) : NULL, NULL);
        block_add(table, say_cell(&page, pair->cell),
                  pair->axis == NO_INDEX ? say_cell(&page, pair->base)
                                         : say_level(&page, (guint)pair->axis, base[pair->axis]),
                  NULL);
        for (guint machine = 0; machine < sides->machines->len; machine++)
            block_add(table, say_entry(&page, track_in_column(track, machine)), NULL);
    }
    Block *notes = document_paragraph(
        document, "Each figure comes from one machine's own rounds; timings are never pooled.");
    if (sides->shared->len > MOST_PAIRS)
        block_say(notes, "For the other %s, use `--format json`.",
                  say_number_of(document, sides->shared->len - MOST_PAIRS, "comparison"));
}

static void add_machine(Document *document, const Machine *machine)
{
    document_heading(document, 2, code(document, machine->folder));
    Block *list = document_list(document);
    setup_add_machines(document, machine->analyses, list);
    for (guint i = 0; i < machine->analyses->len; i++) {
        const Page page = {document, machine->analyses->pdata[i], 0, TRUE};
        g_autoptr(GPtrArray) lines = g_ptr_array_new();
        Block caveats = {.kind = BLOCK_LIST, .texts = lines};
        block_add(&caveats, nodes_say_lost(&page), NULL);
        caveats_add(&page, &caveats);
        for (guint j = 0; j < lines->len; j++)
            block_say(list, "`%s`: %s", page.analysis->workload->record.name,
                      (const char *)lines->pdata[j]);
    }
    nodes_add_caveats(document, machine->analyses, FALSE, list);
}

Document *machines_document(const SideBySide *sides)
{
    Document *document = document_new();
    add_warnings(document, sides, document_paragraph(document, say_headline(document, sides)));
    add_table(document, sides);
    for (guint i = 0; i < sides->machines->len; i++)
        add_machine(document, sides->machines->pdata[i]);
    return document;
}

static const char *say_elsewhere(const Page *page, Pair pair, const Results *results)
{
    const Analysis *here = page->analysis;
    if (strcmp(results->run.metric, here->results->run.metric) != 0)
        return NULL;
    g_autoptr(GPtrArray) analyses = analyses_new(results);
    const Analysis *there =
        machine_workload(&(Machine){.analyses = analyses}, here->workload->record.name);
    if (!there || there->workload == here->workload)
        return NULL;
    array_for_each (const Comparison, comparison, there->assessment->comparisons) {
        if (isnan(comparison->judgement.ratio) ||
            strcmp(analysis_cell_id(there, comparison->pair.base),
                   analysis_cell_id(here, pair.base)) != 0 ||
            strcmp(analysis_cell_id(there, comparison->pair.cell),
                   analysis_cell_id(here, pair.cell)) != 0)
            continue;
        const Point own = point_of(0, here, pair), other = point_of(1, there, comparison->pair);
        const char *unlike = say_differences(page->document, find_differences(&own, &other));
        return say(page->document, "%s on %s%s", say_outcome(page, &other),
                   other.aspects[ASPECT_CPU],
                   unlike ? say(page->document, " (where the %s differ)", unlike) : "");
    }
    return NULL;
}

const char *say_on_other_machines(Document *document, const Analysis *own,
                                  const Comparison *comparison, const GPtrArray *other_results)
{
    const Page page = {document, own, 0, TRUE};
    g_autoptr(GPtrArray) clauses = g_ptr_array_new();
    for (guint i = 0; other_results && i < other_results->len; i++) {
        const char *clause = say_elsewhere(&page, comparison->pair, other_results->pdata[i]);
        if (clause)
            g_ptr_array_add(clauses, (gpointer)clause);
    }
    return clauses->len ? say(document, "Measured separately, it is %s.",
                              say_list(document, clauses, "and", G_MAXUINT))
                        : NULL;
}
