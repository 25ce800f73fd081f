#include "matrix/stats/recommendation.h"

#include "matrix/each.h"
#include "matrix/sort.h"
#include "matrix/words.h"

#include <math.h>

// Of the best cell's gain, on a log scale.
#define NEARLY_ALL 0.9
// An interval is narrow enough to quote at this share of the gain.
#define QUOTABLE_MARGIN 0.25

enum {
    MOST_RUNNERS_UP = 3,
    USABLE_FRESH_ROUNDS = 4, // fewer give no interval worth the name
    LEAST_FRESH_ROUNDS = 5,
    MOST_FRESH_ROUNDS = 16,
};

#define CELL(array, index) g_array_index(array, guint, index)

static gboolean has_ratios(const Assessment *assessment)
{
    if (assessment->workload->record.lost || assessment->fixed_time != NO_INDEX ||
        assessment->baseline == NO_INDEX)
        return FALSE;
    // A ratio to a count of nothing is only nominal.
    return assessment->metric.source == SOURCE_CLOCK ||
           series_typical(assessment_readings(assessment, (guint)assessment->baseline),
                          QUANTITY_COUNT) != 0;
}

static gboolean has_status_anywhere(const Results *results, guint cell, gboolean pending)
{
    pointers_for_each (const WorkloadResults, workload, results->workloads) {
        const Status status = workload->cells[cell].outcome.status;
        if (!workload->record.lost && (pending ? status == STATUS_PENDING : status != STATUS_OK))
            return TRUE;
    }
    return FALSE;
}

static ChoiceProblem find_candidates(Recommendation *self, const GPtrArray *assessments)
{
    const guint cell_count = self->results->grid->cells->len;
    GPtrArray *counted = self->overall.assessments;
    pointers_for_each (Assessment, assessment, assessments)
        if (has_ratios(assessment))
            g_ptr_array_add(counted, assessment);
    for (guint cell = 0; cell < cell_count; cell++) {
        if (has_status_anywhere(self->results, cell, TRUE))
            return PROBLEM_UNFINISHED;
        if (!has_status_anywhere(self->results, cell, FALSE))
            g_array_append_val(self->ranking, cell);
    }
    pointers_for_each (const Assessment, assessment, counted)
        if (g_strcmp0(assessment->workload->record.cpu,
                      ((const Assessment *)counted->pdata[0])->workload->record.cpu) != 0)
            return PROBLEM_CPUS_DIFFER;
    if (cell_count < 2)
        return PROBLEM_NO_CHOICE;
    if (self->ranking->len == 0)
        return PROBLEM_NONE_WORKS;
    return counted->len ? PROBLEM_NONE : PROBLEM_NO_RATIOS;
}

static const CellResults *built_as(const Recommendation *self, guint cell)
{
    return &((const Assessment *)self->overall.assessments->pdata[0])->workload->cells[cell];
}

guint recommendation_trainings(const Recommendation *recommendation, guint cell)
{
    const Recipe *recipe = &built_as(recommendation, cell)->recipe;
    return (guint)(recipe->pgo != PGO_OFF && recipe->pgo != PGO_GIVEN) +
           (guint)(recipe->pgo == PGO_CS) + (guint)(recipe->bolt != 0);
}

static guint count_differences(const Grid *grid, guint a, guint b)
{
    guint count = 0;
    for (guint axis = 0; axis < grid->axes->len; axis++)
        count += grid_cell(grid, a)->levels[axis] != grid_cell(grid, b)->levels[axis];
    return count;
}

// What a user must change and keep up: levels and trainings, and between equals the flags.
static double effort_of(const Recommendation *self, guint cell)
{
    char **flags = built_as(self, cell)->recipe.flags;
    if (cell == self->baseline)
        return 0;
    return count_differences(self->results->grid, self->baseline, cell) +
           recommendation_trainings(self, cell) + (flags ? g_strv_length(flags) : 0) / 1e3;
}

// Of identical binaries, the simplest comes first.
static int compare_ranks(gconstpointer a, gconstpointer b, gpointer data)
{
    const Recommendation *self = data;
    const guint first = *(const guint *)a, second = *(const guint *)b;
    if (self->scores[first] != self->scores[second])
        return ORDER(self->scores[first], self->scores[second]);
    return ORDER(effort_of(self, first), effort_of(self, second));
}

// NULL for a program that was built elsewhere.
static char **flags_in_force(const CellResults *cell)
{
    if (cell->recipe.prebuilt || !cell->recipe.compiler)
        return NULL;
    return words_concat(WORDS(cell->outcome.default_flags), WORDS(cell->recipe.flags));
}

// A project's option means what it makes of the real flags. Those that the table does not know are
// the project's own business.
static Price price_of_options(const CellResults *base, const CellResults *cell)
{
    return recipes_find_other_option(&base->recipe, &cell->recipe)
               ? price_of_flags(WORDS(base->outcome.compile_flags),
                                WORDS(cell->outcome.compile_flags), FALSE)
               : (Price){0};
}

Price cell_price(const Results *results, guint cell)
{
    pointers_for_each (const WorkloadResults, workload, results->workloads) {
        g_auto(GStrv) base = flags_in_force(&workload->cells[results->run.baseline]);
        g_auto(GStrv) own = flags_in_force(&workload->cells[cell]);
        if (!base || !own)
            continue;
        const Price price =
            price_of_flags(WORDS(base), WORDS(own), workload->definition.build != NULL);
        if (price.costs)
            return price;
        const Price of_options =
            price_of_options(&workload->cells[results->run.baseline], &workload->cells[cell]);
        if (of_options.costs & ~(guint)COST_UNKNOWN)
            return of_options;
    }
    return (Price){0};
}

// If the baseline fails and all that work give something up, the first of them must do.
static void set_priced_apart(Recommendation *self)
{
    g_autoptr(GArray) working = g_steal_pointer(&self->ranking);
    self->ranking = cell_list_new();
    array_for_each (const guint, cell, working)
        g_array_append_val(cell_price(self->results, *cell).costs ? self->priced : self->ranking,
                           *cell);
    if (self->ranking->len == 0) {
        g_array_append_val(self->ranking, CELL(self->priced, 0));
        g_array_remove_index(self->priced, 0);
    }
}

static void rank(Recommendation *self)
{
    set_priced_apart(self);
    const guint asked = (guint)self->results->run.baseline;
    self->baseline =
        has_status_anywhere(self->results, asked, FALSE) ? CELL(self->ranking, 0) : asked;
    self->scores = g_new0(double, self->results->grid->cells->len);
    GArray *lists[] = {self->ranking, self->priced};
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++) {
        array_for_each (const guint, cell, lists[i])
            self->scores[*cell] = overall_score(&self->overall, self->baseline, *cell);
        g_array_sort_with_data(lists[i], compare_ranks, self);
    }
}

Judgement recommendation_judge(const Recommendation *recommendation, guint base, guint cell)
{
    if (recommendation->confirmation == CONFIRMATION_FRESH) {
        const Judgement fresh = overall_judge(&recommendation->fresh, base, cell);
        if (fresh.estimate.count >= USABLE_FRESH_ROUNDS)
            return fresh;
    }
    return overall_judge(&recommendation->overall, base, cell);
}

static guint choose_leader(const Recommendation *self)
{
    for (guint i = 0; CELL(self->ranking, i) != self->baseline; i++)
        if (recommendation_judge(self, self->baseline, CELL(self->ranking, i)).verdict ==
            VERDICT_FASTER)
            return CELL(self->ranking, i);
    return self->baseline;
}

// Of `cell` against the recommended one. What the ordinary rounds showed stays shown.
static Verdict standing_of(const Recommendation *self, guint cell)
{
    Verdict verdict = recommendation_judge(self, self->cell, cell).verdict;
    if (verdict == VERDICT_INCONCLUSIVE)
        verdict = overall_judge(&self->overall, self->cell, cell).verdict;
    // In a large matrix the two may have shared few heats, or none, but both met the baseline.
    return verdict == VERDICT_INCONCLUSIVE && self->cell != self->baseline &&
                   overall_judge(&self->overall, self->baseline, cell).low >
                       overall_judge(&self->overall, self->baseline, self->cell).high
               ? VERDICT_SLOWER
               : verdict;
}

static void choose_simplest(Recommendation *self)
{
    self->simplest = (Rung){self->cell, self->gain};
    for (guint i = 0; i < self->ranking->len && self->cell != self->baseline; i++) {
        const guint cell = CELL(self->ranking, i);
        if (effort_of(self, cell) >= effort_of(self, self->simplest.cell))
            continue;
        const Judgement gain = recommendation_judge(self, self->baseline, cell);
        // The two met in the same rounds, so their own ratio is surer than two against a third.
        const double behind = fmin(log(gain.ratio / self->gain.ratio),
                                   log(recommendation_judge(self, self->cell, cell).ratio));
        if (gain.verdict == VERDICT_FASTER && behind <= (NEARLY_ALL - 1) * log(self->gain.ratio))
            self->simplest = (Rung){cell, gain};
    }
}

// Sets all that follows from the choice of `cell`.
static void settle_on(Recommendation *self, guint cell)
{
    self->cell = cell;
    self->gain = recommendation_judge(self, self->baseline, cell);
    g_array_set_size(self->same, 0);
    g_array_set_size(self->unsettled, 0);
    for (guint i = 0; i < self->ranking->len; i++) {
        const guint other = CELL(self->ranking, i);
        const Verdict standing = standing_of(self, other);
        // That the baseline is behind was shown by the gain.
        if (other != cell && standing != VERDICT_SLOWER &&
            !(other == self->baseline && self->gain.verdict == VERDICT_FASTER))
            g_array_append_val(standing == VERDICT_SAME ? self->same : self->unsettled, other);
    }
    choose_simplest(self);
}

static void add_finalist(Recommendation *self, guint cell)
{
    array_for_each (const guint, finalist, self->finalists)
        if (overall_identical(&self->overall, *finalist, cell))
            return;
    g_array_append_val(self->finalists, cell);
}

static void choose_finalists(Recommendation *self)
{
    add_finalist(self, self->baseline);
    add_finalist(self, self->leader);
    const GArray *behind[] = {self->unsettled, self->same};
    for (gsize kind = 0; kind < G_N_ELEMENTS(behind); kind++)
        for (guint i = 0; i < behind[kind]->len && self->finalists->len < 2 + MOST_RUNNERS_UP; i++)
            add_finalist(self, CELL(behind[kind], i));
    if (self->leader == self->baseline || self->finalists->len <= 2)
        g_array_set_size(self->finalists, 0);
    else
        add_finalist(self, self->simplest.cell);
}

// The leader stays unless its gain is shown to be none, or another is shown to be faster: to take
// the best of the fresh rounds would flatter it all over again.
static guint confirm_leader(const Recommendation *self)
{
    const Verdict verdict = recommendation_judge(self, self->baseline, self->leader).verdict;
    guint best =
        verdict == VERDICT_SAME || verdict == VERDICT_SLOWER ? self->baseline : self->leader;
    array_for_each (const guint, finalist, self->finalists)
        if (recommendation_judge(self, best, *finalist).verdict == VERDICT_FASTER)
            best = *finalist;
    return best;
}

static void confirm(Recommendation *self)
{
    const RunRecord *run = &self->results->run;
    self->fresh = self->overall;
    // Each finalist meets the baseline and the leader.
    self->fresh.fresh = judge_new(run->threshold_percent, 2 * self->finalists->len - 3,
                                  run->rounds ? LOOKS_ONE : LOOKS_EVERY_ROUND);
    const Judgement gain = overall_judge(&self->fresh, self->baseline, self->leader);
    self->confirmation =
        gain.estimate.count >= USABLE_FRESH_ROUNDS ? CONFIRMATION_FRESH : CONFIRMATION_MISSING;
    if (self->confirmation == CONFIRMATION_FRESH)
        settle_on(self, confirm_leader(self));
}

// Each rung is the best of the nearest cells that lie on the way.
static void climb(Recommendation *self, guint from, guint to)
{
    const Grid *grid = self->results->grid;
    while (from != to) {
        guint next = to;
        for (guint i = 0; i < self->ranking->len; i++) {
            const guint cell = CELL(self->ranking, i), stride = count_differences(grid, from, cell);
            if (stride && stride < count_differences(grid, from, next) &&
                stride + count_differences(grid, cell, to) == count_differences(grid, from, to))
                next = cell;
        }
        g_array_append_vals(self->ladder, &(Rung){next, recommendation_judge(self, from, next)}, 1);
        from = next;
    }
}

static void offer_riskier(Recommendation *self)
{
    array_for_each (const guint, cell, self->priced) {
        const Rung offer = {*cell, overall_judge(&self->overall, self->baseline, *cell)};
        const Verdict standing = standing_of(self, *cell);
        if (offer.change.verdict == VERDICT_FASTER &&
            self->scores[*cell] < self->scores[self->cell] && standing != VERDICT_SAME &&
            standing != VERDICT_SLOWER)
            g_array_append_val(self->riskier, offer);
    }
}

static void find_worst(Recommendation *self)
{
    const Overall *rounds =
        self->confirmation == CONFIRMATION_FRESH ? &self->fresh : &self->overall;
    pointers_for_each (const Assessment, assessment, rounds->assessments) {
        const Judgement gain = overall_judge_in(rounds, assessment, self->baseline, self->cell);
        if (!self->worst || gain.ratio > self->worst_gain.ratio) {
            self->worst = assessment;
            self->worst_gain = gain;
        }
    }
}

static GPtrArray *assess_all(const Results *results)
{
    GPtrArray *assessments = g_ptr_array_new_with_free_func((GDestroyNotify)assessment_free);
    for (guint i = 0; i < results->workloads->len; i++)
        g_ptr_array_add(assessments, assessment_new(results, i));
    return assessments;
}

Recommendation *recommendation_new(const Results *results, GPtrArray *assessments)
{
    Recommendation *self =
        NEW(Recommendation, .results = results,
            .overall = {.assessments = g_ptr_array_new(),
                        .threshold = results->run.threshold_percent / 100},
            .ranking = cell_list_new(), .priced = cell_list_new(),
            .riskier = g_array_new(FALSE, FALSE, sizeof(Rung)), .same = cell_list_new(),
            .unsettled = cell_list_new(), .finalists = cell_list_new(),
            .ladder = g_array_new(FALSE, FALSE, sizeof(Rung)));
    self->assessments = assessments ? g_ptr_array_ref(assessments) : assess_all(results);
    self->problem = find_candidates(self, self->assessments);
    if (self->problem)
        return self;
    rank(self);
    self->leader = choose_leader(self);
    settle_on(self, self->leader);
    choose_finalists(self);
    if (self->finalists->len)
        confirm(self);
    find_worst(self);
    offer_riskier(self);
    climb(self, self->baseline, self->simplest.cell);
    climb(self, self->simplest.cell, self->cell);
    return self;
}

static gboolean wants_fresh_round(const Recommendation *self, const Assessment *assessment,
                                  guint other)
{
    const guint fixed = (guint)self->results->run.rounds;
    const Judgement judged = overall_judge_in(&self->fresh, assessment, self->leader, other);
    const guint done = judged.estimate.count;
    if (fixed || done < LEAST_FRESH_ROUNDS)
        return done < (fixed ? fixed : LEAST_FRESH_ROUNDS);
    const double whole_gain = fabs(self->scores[self->leader]);
    if (other != self->baseline)
        return done < MOST_FRESH_ROUNDS && judged.verdict == VERDICT_INCONCLUSIVE;
    // A gain that took many rounds to show may take as many to show again.
    const guint ordinary =
        overall_judge_in(&self->overall, assessment, self->leader, other).estimate.count;
    return done < MAX(MOST_FRESH_ROUNDS, ordinary) &&
           log(judged.high / judged.ratio) > QUOTABLE_MARGIN * whole_gain;
}

GArray *recommendation_open_pairs(const Recommendation *recommendation, guint workload)
{
    const Assessment *assessment = recommendation->assessments->pdata[workload];
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
    const int fixed = recommendation->results->run.rounds;
    if ((fixed && fixed < USABLE_FRESH_ROUNDS) || !has_ratios(assessment))
        return pairs;
    array_for_each (const guint, other, recommendation->finalists) {
        const Pair pair =
            assessment_holders(assessment, (Pair){.base = recommendation->leader, .cell = *other});
        if (pair.base != pair.cell && wants_fresh_round(recommendation, assessment, *other))
            g_array_append_val(pairs, pair);
    }
    return pairs;
}
