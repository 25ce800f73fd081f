// "What should we ship?", on the report's first screen.
#include "matrix/each.h"
#include "matrix/stats/layout.h"
#include "matrix/stats/tried.h"
#include "matrix/words.h"
#include "reports/drawings/drawings.h"
#include "reports/pages/pages.h"

#include <math.h>

enum { MOST_RISKIER = 3 };

const char *recommendation_say_problem(ChoiceProblem problem)
{
    static const char *const reasons[] = {
        [PROBLEM_NO_CHOICE] = "there is only one cell",
        [PROBLEM_NO_RATIOS] = "no workload gave a figure to rank the cells by",
        [PROBLEM_UNFINISHED] = "the run stopped before every cell was checked",
        [PROBLEM_NONE_WORKS] = "no cell works in every workload",
        [PROBLEM_CPUS_DIFFER] = ("the workloads ran on different models of CPU, so there is no "
                                 "mean over them"),
    };
    return reasons[problem];
}

static const char *say_reference(const Page *page, const Recommendation *self)
{
    return (int)self->baseline == self->results->run.baseline ? "the baseline"
                                                              : say_cell(page, self->baseline);
}

// " on average over the 3 workloads"
static const char *say_scope(const Page *page, const Recommendation *self)
{
    const guint counted = self->overall.assessments->len, all = self->results->workloads->len;
    if (counted == 1)
        return all == 1 ? "" : say(page->document, " in `%s`", self->worst->workload->record.name);
    return counted == all
               ? say(page->document, " on average over the %u workloads", all)
               : say(page->document, " on average over %u of the %u workloads", counted, all);
}

// The workloads of a suite may each have a metric of their own.
static const char *say_gain(const Page *page, const Recommendation *self, const Judgement *gain)
{
    gboolean one_metric = TRUE;
    pointers_for_each (const Assessment, assessment, self->overall.assessments)
        one_metric &= assessment->metric.name == page->analysis->metric->name;
    Analysis neutral = {.metric = &(Metric){.words = {.worse = "worse", .better = "better"}}};
    const Page worded = {page->document, one_metric ? page->analysis : &neutral, 0, TRUE};
    return say(page->document, "%s%s", say_change(&worded, gain), say_metric(&worded));
}

static const char *say_offer(const Page *page, const Recommendation *self, const Judgement *gain)
{
    return say(page->document, "%s than %s%s", say_gain(page, self, gain),
               say_reference(page, self), say_scope(page, self));
}

static const char *say_choice(const Page *page, const Recommendation *self)
{
    Document *document = page->document;
    const char *cell = say_cell(page, self->cell);
    if (self->cell == self->baseline) {
        const char *label = self->unsettled->len ? "Recommended for now:" : "Recommended:";
        const char *stay =
            (int)self->cell == self->results->run.baseline ? "stay with the baseline, " : "";
        return say(document, STRONG("%s") " %s%s. No cell that works%s is shown to be better%s.",
                   label, stay, cell, self->priced->len ? " and gives up nothing" : "",
                   say_scope(page, self));
    }
    if (self->gain.verdict != VERDICT_FASTER)
        return say(
            document,
            STRONG("Recommended, but not confirmed:") " %s. It leads in the table, but fresh "
                                                      "rounds put it at %s against %s%s.",
            cell, say_estimate(document, &self->gain), say_reference(page, self),
            say_scope(page, self));
    return say(document, "%s %s, which is %s.",
               self->results->run.finished ? GOOD("Recommended:")
                                           : STRONG("Recommended so far, in an unfinished run:"),
               cell, say_offer(page, self, &self->gain));
}

static const char *say_worst(const Page *page, const Recommendation *self)
{
    Document *document = page->document;
    if (self->overall.assessments->len == 1 || self->cell == self->baseline)
        return NULL;
    const char *name = code(document, self->worst->workload->record.name);
    const Judgement *gain = &self->worst_gain;
    if (gain->verdict == VERDICT_SLOWER)
        return say(document, BAD("It loses") " in %s, its worst workload: %s.", name,
                   say_estimate(document, gain));
    const char *change = gain->low == gain->high ? "no change" : say_estimate(document, gain);
    return say(document, "Its worst workload is %s: %s%s.", name, change,
               gain->verdict == VERDICT_INCONCLUSIVE ? ", not settled" : "");
}

// The best cell on average can be one that a finding calls worse. NULL when it is not.
static const char *say_own_loss(const Page *page, const Recommendation *self)
{
    const Comparison *worst = NULL;
    const char *name = NULL;
    pointers_for_each (const Assessment, assessment, self->overall.assessments)
        array_for_each (const Comparison, comparison, assessment->comparisons)
            if (comparison->pair.cell == self->cell && comparison->pair.base != self->baseline &&
                comparison_is_regression(comparison) &&
                (!worst || comparison->judgement.ratio > worst->judgement.ratio)) {
                worst = comparison;
                name = assessment->workload->record.name;
            }
    return worst
               ? say(page->document, "It is not the best everywhere: in `%s` it is %s against %s.",
                     name, say_ratio(page->document, worst->judgement.ratio),
                     say_cell(page, worst->pair.base))
               : NULL;
}

static const char *say_confirmation(const Page *page, const Recommendation *self)
{
    Document *document = page->document;
    if (self->confirmation == CONFIRMATION_NOT_NEEDED)
        return NULL;
    if (self->confirmation == CONFIRMATION_MISSING)
        return "It was not confirmed on fresh rounds, so chance may flatter its figure: it is the "
               "best of several that are close.";
    if (self->cell != self->leader)
        return say(document,
                   "%s led in the rounds that the tables show, but fresh rounds overturned that.",
                   say_cell(page, self->leader));
    return say(document,
               "The figure is from %s%s, run after it was chosen, since chance flatters a winner.",
               self->results->workloads->len > 1 ? "at least " : "",
               say_number_of(document, self->gain.estimate.count, "fresh round"));
}

// A gain is in doubt while most of it comes from changes that alignment could give.
static const char *say_luck_doubt(const Recommendation *self)
{
    double doubtful = 0;
    pointers_for_each (const Assessment, assessment, self->overall.assessments) {
        const Comparison *gain = assessment_find(assessment, self->baseline, self->cell);
        if (gain && layout_could_explain(assessment, gain) &&
            gain->layout.state != LAYOUT_SURVIVES && gain->layout.state != LAYOUT_EXPLAINS)
            doubtful += log(gain->judgement.ratio) / self->overall.assessments->len;
    }
    return doubtful < log(self->gain.ratio) / 2 && self->gain.ratio < 1
               ? "Alignment luck is not ruled out."
               : NULL;
}

static const char *say_barred(const Page *page, const Recommendation *self)
{
    g_autoptr(GArray) failed = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint cell = 0; cell < self->results->grid->cells->len; cell++) {
        gboolean fails = FALSE;
        pointers_for_each (const WorkloadResults, workload, self->results->workloads)
            fails |= status_is_failure(workload->cells[cell].outcome.status);
        if (fails)
            g_array_append_val(failed, cell);
    }
    return failed->len && self->results->workloads->len > 1
               ? say(page->document, "Ruled out by a failure in some workload: %s.",
                     say_cells(page, failed))
               : NULL;
}

// What limits the advice comes first, since a short report keeps only the first few.
static void add_notes(const Page *page, const Recommendation *self, Block *list)
{
    block_add(list, cell_price(self->results, self->cell).sentence);
    const Recipe *recipe = &self->worst->workload->cells[self->cell].recipe;
    g_autofree char *options =
        recipe->options && *recipe->options ? words_join(WORDS(recipe->options)) : NULL;
    if (options)
        block_say(list, "The project's build must be given `%s`.", options);
    g_autofree char *settings =
        recipe->level_env && *recipe->level_env ? words_join(WORDS(recipe->level_env)) : NULL;
    if (settings)
        block_say(list, "It must be run with `%s`.", settings);
    block_add(list, say_worst(page, self), say_own_loss(page, self));
    block_add(list, say_barred(page, self), say_confirmation(page, self), say_luck_doubt(self));
    if (choice_is_trained_on_measured(self))
        block_add(
            list,
            "It was trained on input that it was measured on, so expect less on other input.");
    if (self->simplest.cell != self->cell)
        block_say(list, "Simpler, with nearly all of the gain: %s, %s.",
                  say_cell(page, self->simplest.cell),
                  say_gain(page, self, &self->simplest.change));
    if (self->same->len)
        block_say(
            list, "Shown to be as good, within %g%%%s: %s.", self->results->run.threshold_percent,
            self->overall.assessments->len > 1 ? " on average" : "", say_cells(page, self->same));
    if (self->unsettled->len)
        block_say(list, "Not settled against it, so the order may change: %s.",
                  say_cells(page, self->unsettled));
    g_autofree char *command = self->cell == self->baseline ? NULL : choice_command(self);
    if (command)
        block_say(list,
                  "Its compiler and added flags are `%s`; `optmatrix export` writes its build for "
                  "your own tree.",
                  command);
    array_for_each (const Rung, offer, self->riskier)
        if (offer_index < MOST_RISKIER)
            block_say(list, STRONG("At a price:") " %s is %s. %s", say_cell(page, offer->cell),
                      say_offer(page, self, &offer->change),
                      cell_price(self->results, offer->cell).sentence);
}

// The levels that it takes to get from one cell to the other.
static const char *say_rung(const Page *page, guint from, guint to)
{
    const Grid *grid = page->analysis->results->grid;
    Block *levels = document_draft(page->document);
    for (guint axis = 0; axis < grid->axes->len; axis++)
        if (grid_cell(grid, from)->levels[axis] != grid_cell(grid, to)->levels[axis])
            block_add(levels, say_level(page, axis, grid_cell(grid, to)->levels[axis]));
    return block_join(levels, "and", G_MAXUINT);
}

static const char *say_compile_ratio(Document *document, double ratio)
{
    if (!isfinite(ratio))
        return "-";
    return fabs(log(ratio)) < log(CLEARLY_DEARER) ? "about the same"
                                                  : say(document, "about %.2gx", ratio);
}

static void add_ladder(const Page *page, const Recommendation *self)
{
    Document *document = page->document;
    Block *table = document_table(document, "lrlrl");
    block_add(table, "step by step", "change", "", "code", "compile time");
    guint from = self->baseline;
    array_for_each (const Rung, rung, self->ladder) {
        const Judgement *change = &rung->change;
        const BuildCost before = choice_cost(self, from), after = choice_cost(self, rung->cell);
        const gboolean trains =
            recommendation_trainings(self, rung->cell) > recommendation_trainings(self, from);
        block_say(table, "%s%s", rung_index ? "then " : "", say_rung(page, from, rung->cell));
        block_add(table, change->low == change->high ? "none" : say_estimate(document, change));
        block_add(table, change->verdict == VERDICT_INCONCLUSIVE ? "not settled" : "");
        block_add(table, say_ratio(document, after.text_bytes / before.text_bytes));
        block_say(table, "%s%s",
                  say_compile_ratio(document, after.compile_seconds / before.compile_seconds),
                  trains ? ", plus training" : "");
        from = rung->cell;
    }
}

// `page` is about the race of those cells.
static void add_tried(const Page *page, const Tried *tried, Block *list)
{
    const Recommendation *choice = tried->choice;
    for (guint cell = 0; cell < choice->results->grid->cells->len; cell++) {
        if (!tried_flags(choice->results->grid, cell))
            continue;
        const char *opening = say(page->document, "`why` added %s, which is not in the tables.",
                                  say_cell(page, cell));
        const WorkloadResults *failed = tried_find_failure(tried, cell);
        if (failed) {
            block_say(list, "%s In `%s` it is %s: %s.", opening, failed->record.name,
                      status_names[failed->cells[cell].outcome.status],
                      failed->cells[cell].outcome.detail);
            continue;
        }
        if (tried->is_adopted && cell == choice->cell && tried->incumbent == choice->baseline) {
            block_say(list, "%s These figures are from rounds of its own.", opening);
            continue;
        }
        const Judgement change = recommendation_judge(choice, tried->incumbent, cell);
        block_say(list, "%s On rounds of its own it is at %s against %s%s%s.", opening,
                  say_estimate(page->document, &change), say_cell(page, tried->incumbent),
                  say_scope(page, choice),
                  change.verdict == VERDICT_FASTER ? "" : ", and so not shown to be better");
    }
}

void recommendation_add(const Page *page, const Recommendation *recommendation)
{
    Document *document = page->document;
    if (recommendation->problem) {
        // With one workload, the findings have said why.
        if (recommendation->results->workloads->len > 1)
            document_say(document, STRONG("No recommendation:") " %s.",
                         recommendation_say_problem(recommendation->problem));
        return;
    }
    g_autoptr(Tried) tried = tried_new(recommendation);
    Analysis of_tried = *page->analysis;
    of_tried.results = recommendation->results->tried;
    const Page tried_page = {document, &of_tried, page->heading_level, page->brief};
    recommendation = tried_outcome(tried, recommendation);
    page = tried && tried->is_adopted ? &tried_page : page;
    block_needed(document_paragraph(document, say_choice(page, recommendation)), NEED_ALWAYS);
    Block *notes = block_needed(document_list(document), NEED_MUCH);
    if (tried)
        add_tried(&tried_page, tried, notes);
    add_notes(page, recommendation, notes);
    if (!document->wants_one_table)
        add_ladder(page, recommendation);
    draw_costs(page, recommendation);
}
