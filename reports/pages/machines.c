#include "reports/pages/machines.h"

#include "matrix/each.h"
#include "reports/pages/pages.h"

#include <math.h>
#include <string.h>

enum { MOST_PAIRS = 64 };

// Another CPU and other code are to be expected, and go unsaid.
static const char *const aspect_nouns[ASPECT_COUNT] = {[ASPECT_COMPILER] = "compiler versions",
                                                       [ASPECT_FLAGS] = "compiler commands",
                                                       [ASPECT_COMMAND] =
                                                           "run or training commands",
                                                       [ASPECT_THRESHOLD] = "thresholds"};

// "+7.0% (+6.1% to +7.9%) slower", or why there is no such figure. `point` may be NULL.
static const char *say_point(const Page *page, const Point *point)
{
    if (point && status_is_failure(point->status))
        return say_status(page->document, point->status);
    if (!point || !point->is_compared || isnan(point->comparison.judgement.ratio))
        return "not measured";
    const char *verdict = say_verdict(page, &point->comparison);
    return point->comparison.method == METHOD_IDENTICAL
               ? verdict
               : say_both(page->document,
                          say_estimate(page->document, &point->comparison.judgement), verdict);
}

// Whether any folder has a hole, or a loss, that the shared comparisons do not show.
static gboolean is_incomplete(const Tracks *sides)
{
    array_for_each (const Machine, machine, sides->machines)
        pointers_for_each (const Analysis, analysis, machine->analyses)
            if (analysis->baseline_loss || analysis->unknowns.may_hide_loss)
                return TRUE;
    return FALSE;
}

static const char *say_label(const Page *page, const Tracks *sides, const Point *chief)
{
    if (!chief->is_compared)
        return STRONG("Nothing to compare:");
    if (comparison_is_regression(&chief->comparison))
        return say_loss_label(page->analysis, &chief->comparison);
    if (comparison_showing(&chief->comparison) == SHOWS_LOSS)
        return BAD("A loss against the baseline:");
    if (sides->unshared_regressions)
        return BAD("A loss in what only one folder has.") " Of what the folders share:";
    if (chief->may_be_loss)
        return STRONG("No verdict, as a loss is not ruled out:");
    if (is_incomplete(sides))
        return STRONG("Incomplete: no loss in what could be compared, but see each folder's own "
                      "report.") " For example:";
    return GOOD("No regression on any machine.") " For example:";
}

static void add_headline(const Page *page, const Tracks *sides)
{
    Document *document = page->document;
    const Track *lead = sides->all->pdata[0];
    const Point *chief = track_chief(lead);
    Block *paragraph = document_say(
        document, "%s in `%s`, `%s` against `%s`%s is %s in `%s`.", say_label(page, sides, chief),
        lead->workload, lead->cell_name, lead->base_name, lead->noun ? say_metric(page) : "",
        say_point(page, chief), g_array_index(sides->machines, Machine, chief->column).folder);
    guint differences = 0;
    pointers_for_each (const Track, track, sides->all)
        array_for_each (const Point, point, track->points)
            differences |= points_differences(track_chief(track), point);
    const char *unlike = say_set(document, differences, aspect_nouns);
    if (*unlike)
        block_say(
            paragraph,
            "The %s differ between the folders, so a difference need not come from the machine.",
            unlike);
    if (sides->unshared_regressions)
        block_say(paragraph, "This leaves out %s that lost, which only one folder has.",
                  say_number_of(document, sides->unshared_regressions, "comparison"));
    array_for_each (const Machine, machine, sides->machines)
        if (results_have_failure(analyses_results(machine->analyses)))
            block_say(paragraph, "Some cells failed in `%s`; its own report says why.",
                      machine->folder);
}

static void add_table(const Page *page, const Tracks *sides)
{
    Document *document = page->document;
    g_autofree char *each = g_strnfill(sides->machines->len, 'r');
    Block *table = document_table(document, say(document, "lll%s", each));
    block_add(table, "workload", "cell", "against");
    array_for_each (const Machine, machine, sides->machines)
        block_add(table, code(document, machine->folder));
    pointers_for_each (const Track, track, sides->all) {
        block_add(table, code(document, track->workload), code(document, track->cell_name),
                  code(document, track->base_name));
        for (guint machine = 0; machine < sides->machines->len; machine++)
            block_add(table, say_point(page, track_in_column(track, machine)));
    }
    block_keep(table, MOST_PAIRS);
    document_paragraph(
        document, "Each figure comes from one machine's own rounds; timings are never pooled.");
}

Document *machines_document(const Tracks *sides)
{
    Document *document = document_new();
    const Machine *first = &g_array_index(sides->machines, Machine, 0);
    const Page page = {document, first->analyses->pdata[0], 0, TRUE};
    array_for_each (const Machine, machine, sides->machines) {
        document_say(document, "In `%s`:", machine->folder);
        opening_add(document, machine->analyses);
    }
    add_headline(&page, sides);
    add_table(&page, sides);
    array_for_each (const Machine, machine, sides->machines) {
        document_heading(document, 2, code(document, machine->folder));
        setup_add(document, machine->analyses);
        caveats_add(document, machine->analyses, FALSE);
    }
    return document;
}

// Adds how the pair came out in `there`, if that is the same workload on another machine.
static void add_elsewhere(Block *clauses, const Page *page, Pair pair, const Analysis *there)
{
    const Analysis *here = page->analysis;
    if (there->workload == here->workload ||
        strcmp(analysis_name(there), analysis_name(here)) != 0 ||
        strcmp(there->results->run.metric, here->results->run.metric) != 0)
        return;
    array_for_each (const Comparison, comparison, there->assessment->comparisons) {
        if (isnan(comparison->judgement.ratio) ||
            strcmp(analysis_cell_id(there, comparison->pair.base),
                   analysis_cell_id(here, pair.base)) != 0 ||
            strcmp(analysis_cell_id(there, comparison->pair.cell),
                   analysis_cell_id(here, pair.cell)) != 0)
            continue;
        const Point own = point_of(0, here, pair), other = point_of(1, there, comparison->pair);
        const char *unlike =
            say_set(page->document, points_differences(&own, &other), aspect_nouns);
        block_say(clauses, "%s on %s%s", say_point(page, &other), other.aspects[ASPECT_CPU],
                  *unlike ? say(page->document, " (where the %s differ)", unlike) : "");
    }
}

const char *say_on_other_machines(Document *document, const Analysis *own,
                                  const Comparison *comparison, const GPtrArray *other_results)
{
    Block *clauses = document_draft(document);
    for (guint i = 0; other_results && i < other_results->len; i++) {
        owned_for_each (const Analysis, there, analyses_new(other_results->pdata[i]))
            add_elsewhere(clauses, &(Page){document, own, 0, TRUE}, comparison->pair, there);
    }
    if (block_is_empty(clauses))
        return NULL;
    return say(document, "Measured separately, it is %s.", block_join(clauses, "and", G_MAXUINT));
}
