#include "reports/pages/recommendation.h"

#include "matrix/each.h"
#include "matrix/stats/layout.h"
#include "matrix/words.h"
#include "reports/analysis/choice.h"
#include "reports/drawings/drawings.h"

#include <math.h>

enum { MOST_NAMED = 4, MOST_RISKIER = 3 };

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

static gboolean is_suite(const Recommendation *self)
{
    return self->results->workloads->len > 1;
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

// Narrows "the cells that work" to those that were open to the choice.
static const char *say_field(const Recommendation *self)
{
    return self->priced->len ? " and gives up nothing" : "";
}

static const char *say_choice(const Page *page, const Recommendation *self)
{
    Document *document = page->document;
    const char *cell = say_cell(page, self->cell), *scope = say_scope(page, self);
    if (self->ranking->len == 1 && self->priced->len == 0)
        return say(document, "%s %s, the only cell that works%s.",
                   tone(document, TONE_PLAIN, "Recommended:"), cell,
                   is_suite(self) ? " in every workload" : "");
    if (self->cell == self->baseline)
        return say(document, "%s %s%s. No cell that works%s is shown to be better%s.",
                   tone(document, TONE_PLAIN,
                        self->unsettled->len ? "Recommended for now:" : "Recommended:"),
                   (int)self->cell == self->results->run.baseline ? "stay with the baseline, " : "",
                   cell, say_field(self), scope);
    if (self->gain.verdict != VERDICT_FASTER)
        return say(document, "%s %s, which is at %s against %s%s.",
                   tone(document, TONE_PLAIN, "Recommended, but not confirmed:"), cell,
                   say_estimate(document, &self->gain), say_reference(page, self), scope);
    return say(document, "%s %s, which is %s than %s%s.",
               self->results->run.finished
                   ? tone(document, TONE_GOOD, "Recommended:")
                   : tone(document, TONE_PLAIN, "Recommended so far, in an unfinished run:"),
               cell, say_gain(page, self, &self->gain), say_reference(page, self), scope);
}

static const char *say_worst(const Page *page, const Recommendation *self)
{
    Document *document = page->document;
    if (self->overall.assessments->len == 1 || self->cell == self->baseline)
        return NULL;
    const char *name = code(document, self->worst->workload->record.name);
    const Judgement *gain = &self->worst_gain;
    if (gain->verdict == VERDICT_SLOWER)
        return say(document, "%s in %s, its worst workload: %s.",
                   tone(document, TONE_BAD, "It loses"), name, say_estimate(document, gain));
    return say(document, "Its worst workload is %s: %s%s.", name,
               gain->low == gain->high ? "no change" : say_estimate(document, gain),
               gain->verdict == VERDICT_INCONCLUSIVE ? ", not settled" : "");
}

static const char *say_rivals(const Page *page, const Recommendation *self)
{
    Document *document = page->document;
    const char *average = self->overall.assessments->len > 1 ? " on average" : "";
    return say_both(document,
                    self->same->len ? say(document, "Shown to be as good, within %g%%%s: %s.",
                                          self->results->run.threshold_percent, average,
                                          say_cells(page, self->same))
                                    : NULL,
                    self->unsettled->len
                        ? say(document, "Not settled against it, so the order may change: %s.",
                              say_cells(page, self->unsettled))
                        : NULL);
}

static const char *say_confirmation(const Page *page, const Recommendation *self)
{
    Document *document = page->document;
    if (self->confirmation == CONFIRMATION_NOT_NEEDED)
        return self->cell == self->baseline || self->ranking->len < 3
                   ? NULL
                   : say(document,
                         "Every other binary%s%s is shown to be behind it%s, so no fresh rounds "
                         "were "
                         "run to confirm it.",
                         self->ranking->len < self->results->grid->cells->len ? " that works" : "",
                         say_field(self), self->overall.assessments->len > 1 ? " on average" : "");
    if (self->confirmation == CONFIRMATION_MISSING)
        return "It was not confirmed on fresh rounds, so chance may flatter its figure: it is the "
               "best of several that are close.";
    if (self->cell != self->leader)
        return say(document,
                   "%s led in the rounds that the tables show, but fresh rounds overturned that.",
                   say_cell(page, self->leader));
    return say(document,
               "The figure is from %s%s, run after it was chosen, since chance flatters a winner.",
               is_suite(self) ? "at least " : "",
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

static const char *say_flattery(const Page *page, const Recommendation *self)
{
    Document *document = page->document;
    g_autoptr(GPtrArray) names = choice_trained_on_measured(self);
    if (names->len == 0)
        return NULL;
    for (guint i = 0; i < names->len; i++)
        names->pdata[i] = (gpointer)code(document, names->pdata[i]);
    return say(document,
               "It was trained on the very input that it was measured on%s, so expect less on "
               "other input.",
               names->len == self->overall.assessments->len
                   ? ""
                   : say(document, " in %s", say_list(document, names, "and", MOST_NAMED)));
}

static const char *say_barred(const Page *page, const Recommendation *self)
{
    g_autoptr(GArray) failed = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint cell = 0; is_suite(self) && cell < self->results->grid->cells->len; cell++) {
        gboolean fails = FALSE;
        pointers_for_each (const WorkloadResults, workload, self->results->workloads)
            fails |= status_is_failure(workload->cells[cell].outcome.status);
        if (fails)
            g_array_append_val(failed, cell);
    }
    return failed->len ? say(page->document, "Ruled out by a failure in some workload: %s.",
                             say_cells(page, failed))
                       : NULL;
}

static gboolean has_one_program(const Recommendation *self)
{
    const char *exe = self->worst->workload->cells[self->cell].outcome.exe;
    pointers_for_each (const Assessment, assessment, self->overall.assessments)
        if (g_strcmp0(exe, assessment->workload->cells[self->cell].outcome.exe) != 0)
            return FALSE;
    return TRUE;
}

static const char *say_export(const Page *page, const Recommendation *self)
{
    Document *document = page->document;
    static const char *const kinds[] = {
        [PGO_CS] = " with context-sensitive PGO", [PGO_SAMPLED] = " with sample PGO"};
    g_autofree char *command = self->cell == self->baseline ? NULL : choice_command(self, FALSE);
    if (!command)
        return NULL;
    const Recipe *recipe = &self->worst->workload->cells[self->cell].recipe;
    return say(
        document, "It is `%s`%s%s. To build it in your own tree%s, see `optmatrix export --help`.",
        command, recipe->pgo == PGO_CS || recipe->pgo == PGO_SAMPLED ? kinds[recipe->pgo] : "",
        recipe->bolt ? ", then BOLT" : "",
        recommendation_trainings(self, self->cell) == 0 ? ""
        : has_one_program(self)                         ? " with its profile"
                                                        : " with each workload's own profile");
}

static const char *say_environment(const Page *page, const Recommendation *self)
{
    char **settings = self->worst->workload->cells[self->cell].recipe.level_env;
    g_autofree char *text = settings && *settings ? words_join(WORDS(settings)) : NULL;
    return text ? say(page->document, "It must be run with `%s`.", text) : NULL;
}

static const char *say_simplest(const Page *page, const Recommendation *self)
{
    if (self->simplest.cell == self->cell)
        return NULL;
    return say(page->document, "Simpler, with nearly all of the gain: %s, %s.",
               say_cell(page, self->simplest.cell), say_gain(page, self, &self->simplest.change));
}

static void add_riskier(const Page *page, const Recommendation *self, Block *list)
{
    Document *document = page->document;
    for (guint i = 0; i < MIN(self->riskier->len, MOST_RISKIER); i++) {
        const Rung *offer = &g_array_index(self->riskier, Rung, i);
        block_say(list, "%s %s is %s than %s%s. %s", tone(document, TONE_PLAIN, "At a price:"),
                  say_cell(page, offer->cell), say_gain(page, self, &offer->change),
                  say_reference(page, self), say_scope(page, self),
                  cell_price(self->results, offer->cell).sentence);
    }
}

static const char *say_rung(const Page *page, guint from, guint to)
{
    const Grid *grid = page->analysis->results->grid;
    g_autoptr(GPtrArray) levels = g_ptr_array_new();
    for (guint axis = 0; axis < grid->axes->len; axis++)
        if (grid_cell(grid, from)->levels[axis] != grid_cell(grid, to)->levels[axis])
            g_ptr_array_add(levels,
                            (gpointer)say_level(page, axis, grid_cell(grid, to)->levels[axis]));
    return say_list(page->document, levels, "and", G_MAXUINT);
}

static const char *say_build_cost(Document *document, const Recommendation *self, guint from,
                                  guint to)
{
    const double ratio = cost_compile_seconds(self, to) / cost_compile_seconds(self, from);
    const int trainings =
        (int)recommendation_trainings(self, to) - (int)recommendation_trainings(self, from);
    return say(document, "%s%s",
               !isfinite(ratio)                         ? "-"
               : fabs(log(ratio)) < log(CLEARLY_DEARER) ? "about the same"
                                                        : say(document, "about %.2gx", ratio),
               trainings > 0 ? ", plus training" : "");
}

static void add_ladder(const Page *page, const Recommendation *self)
{
    Document *document = page->document;
    if (self->ladder->len == 0)
        return;
    Block *table = document_table(document, "lrlrl");
    block_add(table, "step by step", "change", "", "code", "compile time", NULL);
    for (guint i = 0, from = self->baseline; i < self->ladder->len; i++) {
        const Rung *rung = &g_array_index(self->ladder, Rung, i);
        const Judgement *change = &rung->change;
        block_add(
            table, say(document, "%s%s", i ? "then " : "", say_rung(page, from, rung->cell)),
            change->low == change->high ? "none" : say_estimate(document, change),
            change->verdict == VERDICT_INCONCLUSIVE ? "not settled" : "",
            say_ratio(document, cost_text_bytes(self, rung->cell) / cost_text_bytes(self, from)),
            say_build_cost(document, self, from, rung->cell), NULL);
        from = rung->cell;
    }
}

void recommendation_add(const Page *page, const Recommendation *recommendation)
{
    Document *document = page->document;
    if (recommendation->problem) {
        // With one workload, the findings have said why.
        if (is_suite(recommendation))
            document_say(document, "%s %s.", tone(document, TONE_PLAIN, "No recommendation:"),
                         recommendation_say_problem(recommendation->problem));
        return;
    }
    document_paragraph(document, say_choice(page, recommendation));
    const char *const lines[] = {
        cell_price(recommendation->results, recommendation->cell).sentence,
        say_both(document, say_export(page, recommendation), say_environment(page, recommendation)),
        say_worst(page, recommendation),
        say_simplest(page, recommendation),
        say_rivals(page, recommendation),
        say_barred(page, recommendation),
        say_both(document, say_confirmation(page, recommendation), say_luck_doubt(recommendation)),
        say_flattery(page, recommendation),
    };
    Block *list = document_list(document);
    for (gsize i = 0; i < G_N_ELEMENTS(lines); i++)
        block_add(list, lines[i], NULL);
    add_riskier(page, recommendation, list);
    add_ladder(page, recommendation);
    draw_costs(page, recommendation);
}
