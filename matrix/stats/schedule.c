#include "matrix/stats/schedule.h"

#include "matrix/each.h"
#include "matrix/stats/interest.h"
#include "matrix/stats/layout.h"
#include "matrix/stats/soundness.h"

#include <math.h>

// Of an interval, as a share of the change: for any, and for a headline of at least LARGE_CHANGE.
#define QUOTABLE_MARGIN 0.2
#define HEADLINE_MARGIN 0.1
#define LARGE_CHANGE 0.1
// Of an interval, as a share of the time: a machine so noisy earns a second allowance of rounds.
#define WILD_MARGIN 0.15
// A pair of runs so short gets its solo rounds without any sign that it needs them.
#define CHEAP_PAIR_SECONDS 0.5
// Rounds are cheap while they take this long in all, with all the cells in each.
#define CHEAP_ROUNDS_SECONDS 20.0

enum {
    ROUNDS_TO_SEE_RARE_RUN = 44, // one run in ten is then missed once in a hundred races
    CHEAP_ROUNDS_FOR_LOSS = 10,
    PART_FOR_LOSS = 4, // of the cheap rounds
    MOST_ROUNDS_FOR_SIZE = 10,
    MOST_ROUNDS_FOR_HEADLINE = 60,
    PATIENCE_ON_THRESHOLD = 4, // times the fewest rounds
    SLIGHT_LOSS = 3,           // times the threshold
    LOOKS_FOR_SLIGHT_LOSS = 6,
    LEAST_SOLO_ROUNDS = 3,
    MOST_SUSPECT_SOLO_ROUNDS = 12,
    LOCKSTEP_ROUNDS_PER_SOLO = 8,
    LEAST_FIXED_LAYOUT_ROUNDS = 5,
    // A round of a large matrix takes this many cells, or this part of them.
    CELLS_IN_FOCUS = 32,
    PART_IN_FOCUS = 8,
};

typedef struct {
    const Assessment *assessment;
    const Terms *terms;
    guint cheap_rounds; // how many fit in CHEAP_ROUNDS_SECONDS
} Rule;

typedef gboolean (*Wants)(const Rule *rule, const Comparison *comparison);

// The rounds that were asked for, or 0.
static guint fixed_rounds(const Assessment *assessment)
{
    const RunRecord *run = &assessment->results->run;
    return (guint)(run->adds_fixed_rounds ? assessment->workload->record.least_rounds
                                          : run->rounds);
}

// "44% slower (2 to 103)" is a verdict, but not one to file.
static gboolean is_too_vague(const Rule *rule, const Judgement *judgement)
{
    const double margin = log(judgement->high / judgement->low) / 2;
    guint most = margin > WILD_MARGIN ? 2 * MOST_ROUNDS_FOR_SIZE : MOST_ROUNDS_FOR_SIZE;
    if (fabs(unusual_effect(&judgement->unusual)) > margin / 2)
        most = MAX(most, rule->cheap_rounds);
    return verdict_is_change(judgement->verdict) && judgement->estimate.count < most &&
           margin > QUOTABLE_MARGIN * fabs(judgement->estimate.mean);
}

// A rare run could overturn any answer. Most is at stake in one that lets a build be shipped.
static gboolean may_hide_rare_runs(const Rule *rule, const Comparison *comparison)
{
    guint wanted = comparison->may_sleep ? ROUND_LIMIT : ROUNDS_TO_SEE_RARE_RUN;
    if (comparison_is_loss(comparison))
        wanted = MIN(CHEAP_ROUNDS_FOR_LOSS, rule->cheap_rounds / PART_FOR_LOSS);
    return !rule->terms->is_step &&
           comparison->judgement.estimate.count < MIN(wanted, rule->cheap_rounds);
}

static guint least_rounds(const Assessment *assessment)
{
    return MAX(FEWEST_ROUNDS, (guint)assessment->workload->record.least_rounds);
}

static gboolean must_settle(const Rule *rule, const Comparison *comparison)
{
    return rule->terms->insists && comparison_is_open_loss(rule->assessment, comparison);
}

// Whether it has had the rounds that the suite gives it for now.
static gboolean has_had_look(const Rule *rule, const Comparison *comparison)
{
    const Assessment *assessment = rule->assessment;
    const guint asked =
        MAX(fixed_rounds(assessment), (guint)assessment->workload->record.least_rounds);
    const guint done = comparison->judgement.estimate.count;
    return rule->terms->look && done >= rule->terms->look &&
           (rule->terms->is_quick_look || done >= asked);
}

// A real suite has many losses near the threshold, and each could use up a whole budget. `rounds`
// are those that `judged` has cost.
static gboolean is_slight_and_costly(const Rule *rule, const Judgement *judged, guint rounds)
{
    const double threshold = rule->assessment->results->run.threshold_percent / 100;
    const double error = hypot(judged->estimate.error, judged->unusual.error);
    return rule->terms->look && rounds >= LOOKS_FOR_SLIGHT_LOSS * rule->terms->look &&
           judged->estimate.mean + 2 * error < SLIGHT_LOSS * threshold;
}

static gboolean must_wait(const Rule *rule, const Comparison *comparison)
{
    const Judgement *judged = &comparison->judgement;
    return has_had_look(rule, comparison) &&
           (rule->terms->is_quick_look || !comparison_may_have_lost(rule->assessment, comparison) ||
            is_slight_and_costly(rule, judged, judged->estimate.count));
}

// An open loss shares its runs equally between the shifts and the cells as built.
static gboolean wants_layout(const Rule *rule, const Comparison *comparison)
{
    const guint fixed = fixed_rounds(rule->assessment);
    const guint as_built = comparison->judgement.estimate.count,
                shifted = comparison->layout.average.estimate.count;
    if (shifted >= (fixed ? MAX(fixed, LEAST_FIXED_LAYOUT_ROUNDS) : ROUND_LIMIT) ||
        (rule->terms->look && comparison->judgement.verdict == VERDICT_FASTER) ||
        is_slight_and_costly(rule, &comparison->layout.average, SHIFT_COUNT * shifted))
        return FALSE;
    if (!comparison->layout.could_settle)
        return !layout_is_settled(comparison);
    return must_settle(rule, comparison) &&
           (fixed || (as_built >= PATIENCE_ON_THRESHOLD * least_rounds(rule->assessment) &&
                      shifted * SHIFT_COUNT < as_built));
}

static gboolean wants_round(const Rule *rule, const Comparison *comparison)
{
    const Assessment *assessment = rule->assessment;
    const guint done = comparison->judgement.estimate.count;
    if (must_wait(rule, comparison))
        return FALSE;
    if (fixed_rounds(assessment))
        return done < fixed_rounds(assessment);
    if (done < least_rounds(assessment) || may_hide_rare_runs(rule, comparison))
        return TRUE;
    if (comparison->judgement.verdict != VERDICT_INCONCLUSIVE)
        return is_too_vague(rule, &comparison->judgement);
    if (must_settle(rule, comparison))
        return done < ROUND_LIMIT && !wants_layout(rule, comparison);
    if (comparison_is_on_threshold(assessment, comparison))
        return done < PATIENCE_ON_THRESHOLD * least_rounds(assessment);
    return done < ROUND_LIMIT;
}

static gboolean wants_size(const Rule *rule, const Comparison *comparison)
{
    const Judgement *judged = &comparison->judgement;
    const double change = fabs(judged->ratio - 1);
    return !fixed_rounds(rule->assessment) && !has_had_look(rule, comparison) &&
           verdict_is_change(judged->verdict) && change > LARGE_CHANGE &&
           judged->estimate.count < MOST_ROUNDS_FOR_HEADLINE &&
           fmax(judged->high - judged->ratio, judged->ratio - judged->low) >
               HEADLINE_MARGIN * change;
}

static gboolean is_cheap(const Assessment *assessment, Pair pair)
{
    return series_typical(assessment_readings(assessment, pair.base), QUANTITY_CPU) +
               series_typical(assessment_readings(assessment, pair.cell), QUANTITY_CPU) <
           CHEAP_PAIR_SECONDS;
}

// The check run is the first solo round. The others are spread among the lockstep rounds, so that
// both kinds meet the same machine.
static gboolean wants_cross_check(const Rule *rule, const Comparison *comparison)
{
    const Assessment *assessment = rule->assessment;
    const guint done = comparison->judgement.estimate.count;
    if (done == 0)
        return soundness_needs_solo_run(assessment, assessment->twins[comparison->pair.base]) ||
               soundness_needs_solo_run(assessment, assessment->twins[comparison->pair.cell]);
    const gboolean is_waiting = must_wait(rule, comparison);
    const gboolean goes_on = is_waiting || wants_round(rule, comparison);
    guint wanted = done / LOCKSTEP_ROUNDS_PER_SOLO;
    if (comparison->agreement == CROSS_SUSPECT && assessment->results->run.method == METHOD_AUTO)
        wanted = MAX(wanted, MIN(goes_on ? done / 2 : G_MAXUINT, MOST_SUSPECT_SOLO_ROUNDS));
    else if (wanted < LEAST_SOLO_ROUNDS && !is_waiting && is_cheap(assessment, comparison->pair))
        wanted = MIN(goes_on ? done / 4 : G_MAXUINT, LEAST_SOLO_ROUNDS);
    return comparison->solo_rounds < wanted;
}

// Losses go first, but one that will not settle must not use up the time of the gains.
static gboolean wants_layout_first(const Rule *rule, const Comparison *comparison)
{
    return comparison->judgement.verdict == VERDICT_SLOWER && wants_layout(rule, comparison) &&
           comparison->layout.average.estimate.count < FEWEST_ROUNDS;
}

// Comparison, borrowed.
static GPtrArray *select_wanting(const Rule *rule, Wants wants)
{
    GPtrArray *wanting = g_ptr_array_new();
    array_for_each (Comparison, comparison, rule->assessment->comparisons)
        if (comparison->method != METHOD_IDENTICAL && wants(rule, comparison))
            g_ptr_array_add(wanting, comparison);
    return wanting;
}

// Rounds go to a pair as the square of its gap, so chiefly to what may be the worst loss or the
// fastest cell. The fitted gap draws on all of a cell's pairs, and so is the less noisy.
static double worth_of_round(const Assessment *assessment, const Comparison *comparison)
{
    const double gap = fabs(log(assessment->relative[comparison->pair.cell] /
                                assessment->relative[comparison->pair.base]));
    const guint done = comparison->judgement.estimate.count;
    return done && !isnan(gap)
               ? pow(gap + assessment->results->run.threshold_percent / 100, 2) / done
               : INFINITY;
}

static int compare_worth(gconstpointer a, gconstpointer b, gpointer assessment)
{
    const double x = worth_of_round(assessment, *(Comparison *const *)a),
                 y = worth_of_round(assessment, *(Comparison *const *)b);
    return (x < y) - (x > y);
}

// In a large matrix, keeps only the pairs that are worth most, and those that have had no round.
static void focus(const Assessment *assessment, GPtrArray *wanting)
{
    const guint cell_count = assessment->workload->cell_count;
    if (cell_count <= CELLS_IN_FOCUS || fixed_rounds(assessment))
        return;
    g_ptr_array_sort_with_data(wanting, compare_worth, (gpointer)assessment);
    g_autofree gboolean *taken = g_new0(gboolean, cell_count);
    guint cells = 0, kept = 0;
    pointers_for_each (Comparison, comparison, wanting) {
        gboolean *base = &taken[assessment->twins[comparison->pair.base]],
                 *cell = &taken[assessment->twins[comparison->pair.cell]];
        const guint with_it = cells + !*base + !*cell;
        if (comparison->judgement.estimate.count &&
            with_it > MAX(CELLS_IN_FOCUS, cell_count / PART_IN_FOCUS))
            continue;
        cells = with_it;
        *base = *cell = TRUE;
        wanting->pdata[kept++] = comparison;
    }
    g_ptr_array_set_size(wanting, (int)kept);
}

// Takes pairs from the front for as long as their cells fit, then drops every pair now covered.
static GArray *take_heat(GArray *pairs, guint heat_size, guint cell_count)
{
    GArray *heat = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autofree gboolean *taken = g_new0(gboolean, cell_count);
    guint left = 0;
    for (guint i = 0; i < pairs->len; i++) {
        const Pair pair = g_array_index(pairs, Pair, i);
        const guint cells[] = {pair.base, pair.cell};
        const guint newcomers = (guint)!taken[pair.base] + (guint)!taken[pair.cell];
        if (heat->len + newcomers > heat_size) {
            g_array_index(pairs, Pair, left++) = pair;
            continue;
        }
        for (gsize side = 0; side < G_N_ELEMENTS(cells); side++) {
            if (!taken[cells[side]])
                g_array_append_val(heat, cells[side]);
            taken[cells[side]] = TRUE;
        }
    }
    g_array_set_size(pairs, left);
    return heat;
}

// Frees `pairs`.
static Round *round_for(const Rule *rule, GArray *pairs, Method method)
{
    const Assessment *assessment = rule->assessment;
    array_for_each (Pair, pair, pairs)
        *pair = assessment_holders(assessment, *pair);
    Round *round = pairs->len ? g_new0(Round, 1) : NULL;
    if (round)
        *round = (Round){method, g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref),
                         pairs->len, AS_BUILT, AS_BUILT};
    // The first two cells are in every round of a search.
    if (round && assessment->results->run.rotates_layout && assessment->races)
        round->first_shift = round->last_shift =
            (int)(assessment_judge(assessment, 0, 1).estimate.count % SHIFT_COUNT);
    const guint size = method == METHOD_LOCKSTEP ? MAX(rule->terms->heat_size, 2) : G_MAXINT;
    while (round && pairs->len)
        g_ptr_array_add(round->heats, take_heat(pairs, size, assessment->workload->cell_count));
    g_array_unref(pairs);
    return round;
}

static Round *round_of(const Rule *rule, const GPtrArray *comparisons, Method method)
{
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
    pointers_for_each (const Comparison, comparison, comparisons)
        g_array_append_val(pairs, comparison->pair);
    return round_for(rule, pairs, method);
}

// With nothing to race, the one binary is still timed.
static Round *lone_round(const Rule *rule)
{
    const Assessment *assessment = rule->assessment;
    const guint cell = assessment->twins[assessment->baseline];
    g_autoptr(GArray) times = series_values(&assessment->workload->cells[cell],
                                            (Series){TRIAL_SOLO, AS_BUILT, QUANTITY_WALL});
    GArray *pairs = g_array_new(FALSE, FALSE, sizeof(Pair));
    if (times->len < LEAST_SOLO_ROUNDS)
        g_array_append_vals(pairs, &(Pair){.base = cell, .cell = cell}, 1);
    return round_for(rule, pairs, METHOD_SOLO);
}

static Round *verdict_round(const Rule *rule)
{
    const Assessment *assessment = rule->assessment;
    if (rule->terms->questions)
        return round_for(
            rule, questions_open_pairs(rule->terms->questions, assessment, rule->cheap_rounds),
            assessment->method);
    if (assessment->races == 0)
        return lone_round(rule);
    g_autoptr(GPtrArray) unchecked = assessment->method == METHOD_LOCKSTEP && !rule->terms->is_step
                                         ? select_wanting(rule, wants_cross_check)
                                         : NULL;
    if (unchecked && unchecked->len)
        return round_of(rule, unchecked, METHOD_SOLO);
    g_autoptr(GPtrArray) wanting = select_wanting(rule, wants_round);
    const guint in_doubt = wanting->len;
    focus(assessment, wanting);
    Round *round = round_of(rule, wanting, assessment->method);
    if (round)
        round->in_doubt = in_doubt;
    return round;
}

static Round *layout_round(const Rule *rule)
{
    const Assessment *assessment = rule->assessment;
    g_autoptr(GPtrArray) losses = select_wanting(rule, wants_layout_first);
    g_autoptr(GPtrArray) wanting =
        losses->len ? g_ptr_array_ref(losses) : select_wanting(rule, wants_layout);
    Round *round = round_of(rule, wanting, assessment->method);
    if (!round)
        return NULL;
    round->first_shift = 1;
    round->last_shift = SHIFT_COUNT - 1;
    pointers_for_each (const Comparison, comparison, wanting)
        if (comparison->layout.average.estimate.count >=
            MIN(comparison->judgement.estimate.count, LAYOUT_ROUNDS_AS_BUILT))
            round->first_shift = 0;
    return round;
}

// A report opens with the worst loss or, without one, with the best gain and the fastest cell.
static Round *size_round(const Rule *rule)
{
    const Assessment *assessment = rule->assessment;
    const Comparison *headline = interest_headline(assessment);
    const Comparison *quoted[] = {
        headline,
        headline && headline->judgement.verdict == VERDICT_FASTER
            ? assessment_find(assessment, (guint)assessment->baseline, (guint)assessment->fastest)
            : NULL};
    g_autoptr(GPtrArray) wanting = g_ptr_array_new();
    for (gsize i = 0; i < G_N_ELEMENTS(quoted); i++)
        if (quoted[i] && wants_size(rule, quoted[i]))
            g_ptr_array_add(wanting, (gpointer)quoted[i]);
    return round_of(rule, wanting, assessment->method);
}

static Round *fresh_round(const Rule *rule)
{
    const Assessment *assessment = rule->assessment;
    Round *round =
        round_for(rule, recommendation_open_pairs(rule->terms->recommendation, assessment->place),
                  assessment->method);
    if (round)
        round->first_shift = round->last_shift = FRESH;
    return round;
}

Round *schedule_round(const Assessment *assessment, Phase phase, const Terms *terms)
{
    static Round *(*const rounds[])(const Rule *) = {[PHASE_VERDICTS] = verdict_round,
                                                     [PHASE_LAYOUT] = layout_round,
                                                     [PHASE_SIZE] = size_round,
                                                     [PHASE_FRESH] = fresh_round};
    const double cheap_rounds = CHEAP_ROUNDS_SECONDS / assessment_round_seconds(assessment);
    const Rule rule = {assessment, terms, (guint)fmin(cheap_rounds, ROUND_LIMIT)};
    return assessment->baseline == NO_INDEX ? NULL : rounds[phase](&rule);
}

gboolean round_join(Round *round, const Round *other, guint heat_size)
{
    if (round->method != other->method || round->first_shift != other->first_shift ||
        round->last_shift != other->last_shift)
        return FALSE;
    round->in_doubt += other->in_doubt;
    GArray *heat = round->heats->pdata[0];
    const GArray *wanted = other->heats->pdata[0];
    array_for_each (const guint, cell, wanted)
        if (round->heats->len == 1 && (round->method == METHOD_SOLO || heat->len < heat_size))
            cell_list_add(heat, *cell);
    return TRUE;
}

guint schedule_fewest_rounds(const Assessment *assessment)
{
    guint fewest = G_MAXUINT;
    array_for_each (const Comparison, comparison, assessment->comparisons)
        if (comparison->method != METHOD_IDENTICAL)
            fewest = MIN(fewest, comparison->judgement.estimate.count);
    return fewest == G_MAXUINT ? 0 : fewest;
}

gboolean schedule_needs_layout(const Assessment *assessment, const Terms *terms)
{
    g_autoptr(GPtrArray) wanting = select_wanting(&(Rule){assessment, terms, 0}, wants_layout);
    return wanting->len > 0;
}
