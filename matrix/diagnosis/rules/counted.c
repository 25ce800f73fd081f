// More work on the same lines, which only counts can show.
#include "matrix/diagnosis/counts.h"
#include "matrix/diagnosis/rules/rule.h"

#include <math.h>

// Over the base's: fewer extra instructions than this are no change.
#define LEAST_GROWTH 1.01
// A line, or a class on it, is named when it has this share of the extra instructions.
#define MOST_OF_THEM 0.6
// Unrolling by two halves how often each instruction runs, less what the remainder takes.
#define LEAST_UNROLLING 1.7
// Up to this ratio, two counts are of the same work.
#define SAME_WORK 1.3
#define LEAST_MORE_TAKEN 0.15

static double extra_instructions(const Site *site)
{
    const gboolean has_grown =
        site->base.executed > 0 && site->cell.executed >= LEAST_GROWTH * site->base.executed;
    return has_grown ? site->cell.executed - site->base.executed : 0;
}

// What they take at the pace of the cell's other instructions there.
static double time_of_extra(const Site *site)
{
    return site_own_time(site) * extra_instructions(site) / site->cell.executed;
}

static gboolean is_whole(double number)
{
    return fabs(number - round(number)) < 0.05;
}

// Gives the two counts for one iteration, where they then come out as whole numbers.
static void set_counts(Evidence *evidence, const Site *site, CountSum sum)
{
    const MachineCode *code = site->cell.code;
    const Region *loop = region_of(code, evidence->at);
    const double iterations = region_entry(code, loop)->executed;
    evidence->before = llround(sum.base);
    evidence->after = llround(sum.cell);
    if (region_is_loop(loop) && is_whole(sum.base / iterations) &&
        is_whole(sum.cell / iterations) && sum.cell - sum.base > iterations / 2)
        evidence->iterations = iterations;
}

static void name_line(Evidence *evidence, const Site *site, const LineCount *count)
{
    pointers_for_each (const Operation, operation, site->cell.operations)
        if (operation->source_line == count->source_line &&
            count_class_of(operation) == count->class)
            evidence_name(evidence, operation);
    evidence->at = count->at;
}

static double most_executed(const SiteSide *side, const GPtrArray *loop)
{
    double most = 0;
    pointers_for_each (const Operation, operation, side->operations)
        pointers_for_each (const Operation, inside, loop)
            if (operation->source_line == inside->source_line)
                most = MAX(most, operation->executed);
    return most;
}

// Fires when the base does the same loads, stores and multiplies in far fewer iterations.
static gboolean find_less_unrolling(const Site *site, Evidence *evidence)
{
    const guint work = CLASS_LOAD | CLASS_STORE | CLASS_MULTIPLY | CLASS_DIVISION;
    const MachineCode *code = site->cell.code;
    const Region *loop = side_region(&site->cell, 0);
    g_autoptr(GPtrArray) body = region_operations(code, index_at(site->cell.regions, 0));
    const double before = most_executed(&site->base, body),
                 after = region_entry(code, loop)->executed;
    *evidence = (Evidence){time_of_extra(site), loop_end(code, region_entry(code, loop)),
                           .before = llround(before), .after = llround(after)};
    return extra_instructions(site) > 0 && region_is_loop(loop) && before > 0 &&
           after >= LEAST_UNROLLING * before &&
           weigh(&site->cell, work).executed <= SAME_WORK * weigh(&site->base, work).executed &&
           weigh(&site->cell, CLASS_BRANCH).executed - weigh(&site->base, CLASS_BRANCH).executed >=
               (after - before) / 2;
}

static gboolean find_busier_line(const Site *site, Evidence *evidence)
{
    g_autoptr(GArray) counts = counts_by_line(site->contrast, site);
    const LineCount *count = counts_most_grown(counts);
    if (extra_instructions(site) == 0 || !count || count->row->line <= 0)
        return FALSE;
    const CountSum line = counts_add_up(counts, NULL, count->source_line),
                   class = counts_add_up(counts, count->class, 0);
    const double least = MOST_OF_THEM * extra_instructions(site);
    const gboolean is_one_class =
        count->cell - count->base >= least && class.cell - class.base >= least;
    evidence->time = time_of_extra(site);
    name_line(evidence, site, count);
    set_counts(evidence, site, is_one_class ? (CountSum){count->base, count->cell} : line);
    const CountClass *words = is_one_class ? count->class : &(CountClass)
    {
        NULL, "instruction", "instructions", CLASS_ANY
    };
    const gboolean is_one =
        evidence->iterations && lround((double)evidence->after / evidence->iterations) == 1;
    evidence->word = is_one ? words->singular : words->plural;
    return is_one_class || line.cell - line.base >= least;
}

static gboolean find_busier_site(const Site *site, Evidence *evidence)
{
    g_autoptr(GArray) counts = counts_by_line(site->contrast, site);
    const LineCount *count = counts_most_grown(counts);
    if (extra_instructions(site) == 0 || !count)
        return FALSE;
    *evidence = (Evidence){time_of_extra(site), count->at, .word = count->class->plural};
    set_counts(evidence, site, (CountSum){site->base.executed, site->cell.executed});
    return TRUE;
}

static gboolean is_local_jump(const Operation *operation)
{
    return operation_is(operation, CLASS_BRANCH | CLASS_JUMP) &&
           !operation_is(operation, CLASS_TAIL_CALL | CLASS_INDIRECT);
}

static double count_taken(const SiteSide *side)
{
    double taken = 0;
    pointers_for_each (const Operation, operation, side->operations)
        taken += is_local_jump(operation) ? operation->taken : 0;
    return taken;
}

// Jumps that come with more tests, as in a loop that is no longer unrolled, are not from the order.
static gboolean find_block_order(const Site *site, Evidence *evidence)
{
    const CountSum taken = {count_taken(&site->base), count_taken(&site->cell)};
    const double more_tests =
        weigh(&site->cell, CLASS_BRANCH).executed - weigh(&site->base, CLASS_BRANCH).executed;
    const double extra = taken.cell - taken.base - MAX(more_tests, 0);
    pointers_for_each (const Operation, operation, site->cell.operations)
        if (is_local_jump(operation) && operation->taken > extra / (2 * MOST_BLAMED) &&
            operation != loop_end(site->cell.code, operation))
            evidence_name(evidence, operation);
    if (!evidence->at || site->base.executed == 0 || extra < LEAST_MORE_TAKEN * taken.base)
        return FALSE;
    evidence->time = site_own_time(site) * JUMP_COST * extra / side_work(&site->cell);
    set_counts(evidence, site, taken);
    return TRUE;
}

#define COUNTED .needs_counts = TRUE, .is_work = TRUE

// clang-format off
const CauseType block_order_cause = {
    "block-order", DIFFERS_IN_CODE,
    RULES({find_block_order, "the hot code{at} takes {after} jumps{unit}, where it took {before}",
           .title = "more taken jumps in {function}", COUNTED}),
    .caused_by = "-fno-reorder-blocks* -fno-guess-branch-probability",
    .options = "reorder|placement|tail-?dup|rotat|tracer|tree-ch\\b",
    .passes = "rtl-bbro|tree-(ch|tracer)|block-placement|loop-rotate",
    .aimed = "reorder-blocks|bbro|block-placement|ext-tsp", .typical_pass = "block-placement"};

const CauseType more_instructions_cause = {
    "more-instructions", DIFFERS_IN_CODE,
    RULES({find_less_unrolling,
           "the loop{at} is unrolled less, and makes {after} iterations where it made {before}",
           .title = "loop in {function} unrolled less", .aimed = "unroll|interleave",
           .passes = "loop-unroll|tree-cunroll|rtl-loop2_unroll", COUNTED},
          {find_busier_line, "the code{at} executes {after} {word}{unit}, where it had {before}",
           .title = "more instructions{at} in {function}", COUNTED},
          {find_busier_site, "the hot code executes {after} instructions{unit}, where it had "
                             "{before}; {word} grew most, chiefly{at}",
           .title = "more instructions in {function}", COUNTED}),
    .options = "unroll|peel|pre\\b|gvn|fre\\b|lsr|ivopts|reassoc|sink"};
// clang-format on
