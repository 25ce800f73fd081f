#include "reports/analysis/findings.h"

#include "matrix/diagnosis/diagnosis.h"
#include "matrix/each.h"
#include "matrix/words.h"

#include <math.h>
#include <string.h>

enum { MOST_FINDINGS_IN_A_STEP = 6 };
#define SAME_FINDING_FRACTION (1.0 / 3)
// One end of an interval over the other.
#define VAGUE_FROM 4.0
// Each finding that others may be merged into takes a pass over all comparisons, and no report
// tells of nearly so many.
enum { MOST_LEADERS = 32 };
// Of the loss: how far apart two cells may be, and still count as equally fast.
#define LEVEL_FRACTION 0.2

Showing comparison_showing(const Comparison *comparison)
{
    const gboolean luck = comparison->layout.state == LAYOUT_EXPLAINS;
    if (comparison->layout.casts_doubt)
        return SHOWS_DOUBT;
    switch (comparison->judgement.verdict) {
    case VERDICT_SLOWER:
        return luck ? SHOWS_LUCKY_LOSS : SHOWS_LOSS;
    case VERDICT_FASTER:
        return luck ? SHOWS_NOTHING : SHOWS_GAIN;
    case VERDICT_SAME:
        return SHOWS_NOTHING;
    default:
        return SHOWS_DOUBT;
    }
}

gboolean judgement_is_vague(const Judgement *judgement)
{
    return judgement->verdict == VERDICT_INCONCLUSIVE &&
           !(judgement->high < VAGUE_FROM * judgement->low);
}

gboolean comparison_is_much_smaller(const Comparison *strongest, const Comparison *other)
{
    const double least = exp(strongest->judgement.estimate.mean * SAME_FINDING_FRACTION);
    return least > 1 ? other->judgement.high < least : other->judgement.low > least;
}

gboolean comparison_shares_finding(const Comparison *strongest, const Comparison *other)
{
    return comparison_showing(other) == comparison_showing(strongest) &&
           !comparison_is_much_smaller(strongest, other);
}

DEFINE_FREE(Step, step_free, comparisons)

static int compare_steps(gconstpointer a, gconstpointer b)
{
    const Step *x = *(Step *const *)a, *y = *(Step *const *)b;
    if (x->axis != y->axis)
        return ORDER(x->axis, y->axis);
    return x->to != y->to ? x->to - y->to : x->from - y->from;
}

GPtrArray *steps_find(const Assessment *assessment)
{
    const Grid *grid = assessment->results->grid;
    GPtrArray *steps = g_ptr_array_new_with_free_func((GDestroyNotify)step_free);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    array_for_each (Comparison, comparison, assessment->comparisons) {
        const Pair *pair = &comparison->pair;
        if (!pair->neighbours)
            continue;
        const int from = grid_cell(grid, pair->base)->levels[pair->axis];
        const int to = grid_cell(grid, pair->cell)->levels[pair->axis];
        gpointer key =
            GSIZE_TO_POINTER(((gsize)to * grid->axes->len + (gsize)pair->axis) * 2 + (from > 0));
        Step *step = g_hash_table_lookup(known, key);
        if (!step) {
            step = NEW(Step, (guint)pair->axis, from, to, g_ptr_array_new());
            g_ptr_array_add(steps, step);
            g_hash_table_insert(known, key, step);
        }
        g_ptr_array_add(step->comparisons, comparison);
    }
    g_ptr_array_sort(steps, compare_steps);
    return steps;
}

DEFINE_FREE(Finding, finding_free, levels, overlaps)

static gboolean lies_within(const Grid *grid, const Finding *finding, const Comparison *comparison,
                            int but_for_axis)
{
    const int *levels = grid_cell(grid, comparison->pair.cell)->levels;
    for (guint axis = 0; axis < grid->axes->len; axis++) {
        const gboolean *allowed = finding->levels->pdata[axis];
        if (allowed && (int)axis != but_for_axis && !allowed[levels[axis]])
            return FALSE;
    }
    return TRUE;
}

gboolean finding_is_seen_with(const Grid *grid, const Finding *finding, guint axis, int level)
{
    pointers_for_each (const Comparison, other, finding->step->comparisons)
        if (grid_cell(grid, other->pair.cell)->levels[axis] == level &&
            lies_within(grid, finding, other, NO_INDEX) &&
            comparison_showing(other) == comparison_showing(finding->strongest))
            return TRUE;
    return FALSE;
}

// Admits every level of one axis against which nothing in the region so far speaks.
static void widen(const Grid *grid, Finding *finding, guint axis)
{
    const guint count = grid_axis(grid, axis)->levels->len;
    gboolean *allowed = finding->levels->pdata[axis];
    g_autofree gboolean *opposed = g_new0(gboolean, count);
    gboolean any_opposed = FALSE;
    pointers_for_each (const Comparison, other, finding->step->comparisons) {
        if (!lies_within(grid, finding, other, (int)axis))
            continue;
        const int level = grid_cell(grid, other->pair.cell)->levels[axis];
        // A level counts as needed only when the effect is shown to be missing without it.
        // A much larger one is a finding of its own.
        const gboolean fits = (comparison_shares_finding(finding->strongest, other) &&
                               !comparison_is_much_smaller(other, finding->strongest)) ||
                              (comparison_showing(other) == SHOWS_DOUBT &&
                               !comparison_is_much_smaller(finding->strongest, other));
        opposed[level] |= !fits;
        any_opposed |= !fits;
        allowed[level] = !opposed[level];
    }
    if (!any_opposed)
        g_clear_pointer(&finding->levels->pdata[axis], g_free);
}

static Finding *grow_finding(const Grid *grid, const Step *step, const Comparison *seed)
{
    Finding *finding =
        NEW(Finding, .step = step, .strongest = seed, .smallest = seed,
            .levels = g_ptr_array_new_with_free_func(g_free),
            .overlaps = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free));
    for (guint axis = 0; axis < grid->axes->len; axis++) {
        gboolean *allowed =
            axis == step->axis ? NULL : g_new0(gboolean, grid_axis(grid, axis)->levels->len);
        if (allowed)
            allowed[grid_cell(grid, seed->pair.cell)->levels[axis]] = TRUE;
        g_ptr_array_add(finding->levels, allowed);
    }
    for (guint axis = 0; axis < grid->axes->len; axis++)
        if (axis != step->axis)
            widen(grid, finding, axis);
    return finding;
}

POINTER_SORT_KEY(compare_strengths, Comparison, comparison_strength(item), FALLING)

// Adds findings, the strongest first, until they cover all of the step that shows it.
static void cover_step(const Grid *grid, const Step *step, Showing showing, GPtrArray *findings)
{
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    pointers_for_each (Comparison, comparison, step->comparisons)
        if (comparison_showing(comparison) == showing)
            g_ptr_array_add(left, comparison);
    g_ptr_array_sort(left, compare_strengths);
    for (int most = MOST_FINDINGS_IN_A_STEP; left->len && most > 0; most--) {
        Finding *finding = grow_finding(grid, step, left->pdata[0]);
        g_ptr_array_add(findings, finding);
        guint kept = 0;
        pointers_for_each (const Comparison, other, left) {
            if (!lies_within(grid, finding, other, NO_INDEX))
                left->pdata[kept++] = (gpointer)other;
            else if (fabs(other->judgement.estimate.mean) <
                     fabs(finding->smallest->judgement.estimate.mean))
                finding->smallest = other;
        }
        finding->members = left->len - kept;
        g_ptr_array_set_size(left, (int)kept);
    }
}

// The cells that have the effect, as text. `level` stands for the step's own.
static char *describe_cells(const Grid *grid, const Finding *finding, int level)
{
    GString *text = g_string_new(NULL);
    for (guint axis = 0; axis < grid->axes->len; axis++) {
        const gboolean *allowed = finding->levels->pdata[axis];
        if (axis == finding->step->axis)
            g_string_append_printf(text, "%d ", level);
        for (guint i = 0; allowed && i < grid_axis(grid, axis)->levels->len; i++)
            if (allowed[i])
                g_string_append_printf(text, "%u ", i);
        g_string_append_c(text, ';');
    }
    return g_string_free(text, FALSE);
}

// A loss that came in with one compiler version is still there in the next. Returns the first
// level of the unbroken run that has it.
static int level_of_onset(const Assessment *assessment, const Finding *finding)
{
    const Grid *grid = assessment->results->grid;
    const Pair *pair = &finding->strongest->pair;
    int level = finding->step->to;
    for (guint cell = pair->cell; finding->step->from == 0 && level > 1; level--) {
        const int before = grid_find_with(grid, cell, finding->step->axis, level - 1);
        const Comparison *last_step =
            before == NO_INDEX ? NULL : assessment_find(assessment, (guint)before, cell);
        const Comparison *earlier =
            last_step ? assessment_find(assessment, pair->base, (guint)before) : NULL;
        if (!earlier || !comparison_shares_finding(finding->strongest, earlier) ||
            comparison_shares_finding(finding->strongest, last_step))
            break;
        cell = (guint)before;
    }
    return level;
}

POINTER_SORT_KEY(strongest_first, Finding, comparison_strength(item->strongest), FALLING)

GPtrArray *findings_find(const Assessment *assessment, const GPtrArray *steps, Showing showing)
{
    const Grid *grid = assessment->results->grid;
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    pointers_for_each (const Step, step, steps)
        cover_step(grid, step, showing, all);
    g_ptr_array_sort(all, strongest_first);

    GPtrArray *findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free);
    g_autoptr(GHashTable) by_region = word_table_new(NULL);
    pointers_for_each (Finding, finding, all) {
        g_autofree char *region =
            describe_cells(grid, finding, level_of_onset(assessment, finding));
        Finding *known = g_hash_table_lookup(by_region, region);
        if (known) {
            g_ptr_array_add(known->overlaps, finding);
            known->members += finding->members;
        } else {
            g_ptr_array_add(findings, finding);
            g_hash_table_insert(by_region, g_steal_pointer(&region), finding);
        }
    }
    return findings;
}

gboolean finding_varies(const Finding *finding)
{
    const Judgement *strongest = &finding->strongest->judgement;
    const Estimate *smallest = &finding->smallest->judgement.estimate;
    return fabs(smallest->mean) < comparison_strength(finding->strongest) &&
           fabs(smallest->mean) < 0.8 * fabs(strongest->estimate.mean);
}

static guint group_of(guint *groups, guint cell)
{
    while (groups[cell] != cell)
        cell = groups[cell] = groups[groups[cell]];
    return cell;
}

static gboolean is_level_with(const Assessment *assessment, const Comparison *loss, guint cell,
                              guint end)
{
    return fabs(log(assessment->relative[cell] / assessment->relative[end])) <
           LEVEL_FRACTION * loss->judgement.estimate.mean;
}

// Whether a comparison joins two cells that are both level with one end of the loss.
static gboolean is_flat(const Assessment *assessment, const Comparison *loss,
                        const Comparison *other)
{
    const double third = exp(loss->judgement.estimate.mean / 3);
    if (!other->pair.neighbours ||
        !(other->judgement.high < third && other->judgement.low > 1 / third))
        return FALSE;
    const guint ends[] = {loss->pair.base, loss->pair.cell};
    for (gsize i = 0; i < G_N_ELEMENTS(ends); i++)
        if (is_level_with(assessment, loss, other->pair.base, ends[i]) &&
            is_level_with(assessment, loss, other->pair.cell, ends[i]))
            return TRUE;
    return FALSE;
}

// A forest for group_of(). Equal times alone join nothing: two unrelated losses can be of one size.
static guint *group_cells(const Assessment *assessment, const Comparison *loss)
{
    guint *groups = g_memdup2(assessment->twins, assessment->workload->cell_count * sizeof(guint));
    array_for_each (const Comparison, other, assessment->comparisons) {
        if (is_flat(assessment, loss, other)) {
            const guint joined = group_of(groups, other->pair.base);
            groups[group_of(groups, other->pair.cell)] = joined;
        }
    }
    return groups;
}

// Two losses between the same two groups are one, unless they slow different functions.
static gboolean is_same_loss(const Assessment *assessment, GPtrArray *diagnoses, guint *groups,
                             const Comparison *loss, const Comparison *other)
{
    if (group_of(groups, other->pair.base) != group_of(groups, loss->pair.base) ||
        group_of(groups, other->pair.cell) != group_of(groups, loss->pair.cell))
        return FALSE;
    const FunctionChange *here =
        functions_most_slowed(diagnosis_once(diagnoses, assessment, loss)->functions);
    const FunctionChange *there =
        functions_most_slowed(diagnosis_once(diagnoses, assessment, other)->functions);
    return !here || !there || here->name == there->name;
}

void findings_merge_overlaps(GPtrArray *findings, const Assessment *assessment,
                             GPtrArray *diagnoses)
{
    for (guint i = 0; i + 1 < findings->len && i < MOST_LEADERS; i++) {
        Finding *leader = findings->pdata[i];
        g_autofree guint *groups = group_cells(assessment, leader->strongest);
        for (guint j = i + 1; j < findings->len;) {
            const Finding *other = findings->pdata[j];
            if (!is_same_loss(assessment, diagnoses, groups, leader->strongest, other->strongest)) {
                j++;
                continue;
            }
            leader->members += other->members;
            g_ptr_array_add(leader->overlaps, g_ptr_array_steal_index(findings, j));
        }
    }
}
