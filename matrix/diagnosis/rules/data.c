// Costly instructions, work that is repeated, and waits for results.
#include "matrix/diagnosis/rules/rule.h"

#include <math.h>

// Less than this share of a loop is noise in the allocation of registers.
#define LEAST_DENSITY 0.06
// Counts are exact, so they can show less: this share of the instructions, and this ratio.
#define LEAST_COUNTED_DENSITY 0.01
#define LEAST_MORE_SPILLS 1.2
// Work that has moved into a loop takes at least this many times as long as it did.
#define LEAST_GROWTH_IN_LOOP 2.0

// Counts the samples on the instruction and on the next, since only a precise sampler has no skid.
static double time_at(Weight weight)
{
    return weight.stall + (weight.hottest ? weight.hottest->time : 0);
}

static gboolean is_costly(const Operation *operation)
{
    return operation->latency >= LEAST_SLOW_CYCLES || operation_is(operation, CLASS_CALL);
}

static guint loop_depth(const MachineCode *code, const Operation *operation)
{
    guint depth = 0;
    for (const Region *region = region_of(code, operation); region_is_loop(region); depth++)
        region = code_region(code, (guint)region->parent);
    return depth;
}

// LLVM takes the line from an instruction that it hoists, and may vectorise several into one.
static gboolean may_be_same_work(const Operation *operation, const Operation *wanted)
{
    const gboolean in_function = g_strcmp0(operation->row->function, wanted->row->function) == 0;
    if (wanted->target_name)
        return operation->target_name == wanted->target_name && in_function;
    return (operation->name == wanted->name ||
            (operation->classes & wanted->classes & CLASS_DIVISION)) &&
           (operation->row->line > 0 || !operation->row->file
                ? operation->source_line == wanted->source_line
                : in_function);
}

// Whether the base's `operation` is in as many loops as the cell's `wanted`, or in the same one.
static gboolean is_in_its_loop(const Site *site, const Operation *operation,
                               const Operation *wanted)
{
    const MachineCode *base = site->base.code, *cell = site->cell.code;
    // Inlining adds the caller's loops to the count, so depths compare only within one function.
    if (g_strcmp0(operation->row->host, wanted->row->host) != 0)
        return operation_is(operation, CLASS_INVARIANT);
    // One loop of the source can come out as two nested ones, so the same line may close both.
    const Operation *end = loop_end(base, operation);
    return loop_depth(base, operation) >= loop_depth(cell, wanted) ||
           (end != operation && end->row->line > 0 &&
            end->source_line == loop_end(cell, wanted)->source_line);
}

// The time that the base spends on that call, or on that instruction from that line. NAN unless it
// has the work only outside the loop and, as far as counts show, does it less often.
static double time_outside_loop(const Site *site, const Operation *wanted)
{
    double time = NAN, executed = 0;
    array_for_each (const Operation, operation, site->base.code->operations) {
        if (!may_be_same_work(operation, wanted))
            continue;
        if (is_in_its_loop(site, operation, wanted))
            return NAN;
        time = fmax(time, 0) + operation->stall + operation->callee_time;
        executed += operation->executed;
    }
    return wanted->executed >= LEAST_GROWTH_IN_LOOP * executed ? time : NAN;
}

// Fires when a costly instruction or a call with fixed operands has moved into a loop.
gboolean find_hoisted_call(const Site *site, Evidence *evidence)
{
    const guint symbol = side_region(&site->cell, 0)->symbol;
    Weight weight = {0};
    array_for_each (const Operation, operation, site->cell.code->operations) {
        if (!operation_is(operation, CLASS_INVARIANT) || !is_costly(operation) ||
            operation_is(operation, CLASS_INDIRECT))
            continue;
        // The time of a call to one of the program's own functions is in that function's site.
        const gboolean leads_here = operation->callee == (int)symbol;
        if (!leads_here && !g_ptr_array_find(site->cell.operations, operation, NULL))
            continue;
        const double before =
            time_outside_loop(site, operation) + (leads_here ? site->base.time : 0);
        const double after =
            operation->stall + operation->callee_time + (leads_here ? site->cell.time : 0);
        if (after >= LEAST_GROWTH_IN_LOOP * before) {
            weight_add(&weight, &site->cell, operation);
            weight.stall += leads_here ? site->growth : 0;
        }
    }
    *evidence = (Evidence){time_at(weight), weight.hottest, .after = weight.count};
    return weight.count > 0;
}

static gboolean is_invariant_work(const Operation *operation)
{
    return operation_is(operation, CLASS_INVARIANT) && !operation_is(operation, CLASS_CALL);
}

// Many cheap instructions cost by their number, or by the chain that they lengthen.
static gboolean find_many(const Site *site, guint classes, Weight before, Weight after,
                          Evidence *evidence)
{
    *evidence = (Evidence){MAX(MAX(after.stall - before.stall, after.spread - before.spread),
                               chain_time_through(site, classes)),
                           after.hottest, .before = before.count, .after = after.count};
    return site->base.regions->len && weight_is_new(after, before) &&
           after.density - before.density >= LEAST_DENSITY;
}

static gboolean has_loop(const SiteSide *side)
{
    for (guint i = 0; i < side->regions->len; i++)
        if (region_is_loop(side_region(side, i)))
            return TRUE;
    return FALSE;
}

// The base must have a loop too: code shared by two paths can look like one in the cell alone.
static gboolean find_lost_hoisting(const Site *site, Evidence *evidence)
{
    return has_loop(&site->base) &&
           find_many(site, CLASS_INVARIANT, weigh_if(&site->base, is_invariant_work),
                     weigh_if(&site->cell, is_invariant_work), evidence);
}

gboolean find_spills(const Site *site, Evidence *evidence)
{
    const Weight before = weigh(&site->base, CLASS_STACK), after = weigh(&site->cell, CLASS_STACK);
    const gboolean are_denser = find_many(site, CLASS_STACK, before, after, evidence);
    const double saves =
        weigh(&site->cell, CLASS_SAVE).spread - weigh(&site->base, CLASS_SAVE).spread;
    const gboolean are_saves = 2 * saves > after.spread - before.spread;
    const guint classes = are_saves ? CLASS_SAVE : CLASS_SPILL | CLASS_RELOAD;
    const Weight had = weigh(&site->base, classes), has = weigh(&site->cell, classes);
    *evidence = (Evidence){evidence->time, has.hottest,
                           .word = are_saves ? "pushes and pops" : "spills and reloads",
                           .before = had.count, .after = has.count};
    if (!site->contrast->is_counted)
        return are_denser && has.count > had.count;
    const double extra = after.executed - before.executed;
    evidence->before = llround(had.executed);
    evidence->after = llround(has.executed);
    evidence->time = MAX(evidence->time, site_own_time(site) * extra / site->cell.executed);
    return site->base.regions->len && evidence->after > evidence->before &&
           after.executed > LEAST_MORE_SPILLS * before.executed &&
           extra > LEAST_COUNTED_DENSITY * site->cell.executed;
}

static gboolean find_new(const Site *site, guint classes, Evidence *evidence)
{
    const Weight added = weigh_new(&site->cell, &site->base, classes);
    // The same instruction may only have been given another line.
    const Weight dropped = weigh_new(&site->base, &site->cell, classes);
    *evidence = (Evidence){MAX(time_at(added), chain_time_through(site, classes)), added.hottest,
                           .after = added.count};
    return site->base.regions->len && weight_is_new(added, dropped);
}

gboolean find_string_instruction(const Site *site, Evidence *evidence)
{
    return find_new(site, CLASS_STRING, evidence);
}

gboolean find_division(const Site *site, Evidence *evidence)
{
    return find_new(site, CLASS_DIVISION, evidence);
}

// Fires when several divisions replace one, such as one that gave both quotient and remainder.
static gboolean find_more_divisions(const Site *site, Evidence *evidence)
{
    // Unrolling multiplies all the other instructions too.
    const double most_for_the_rest = 1.4;
    const Weight before = weigh(&site->base, CLASS_DIVISION),
                 after = weigh(&site->cell, CLASS_DIVISION);
    if (before.count == 0 || after.count < 2 * before.count ||
        weigh(&site->base, CLASS_VECTOR).count > weigh(&site->cell, CLASS_VECTOR).count)
        return FALSE;
    *evidence = (Evidence){after.stall - before.stall, after.hottest, .before = before.count,
                           .after = after.count};
    return site->cell.operations->len <= most_for_the_rest * site->base.operations->len;
}

// Whether its block has just written the register that it merges with, from no other register.
static gboolean merges_with_fresh_value(const MachineCode *code, const Operation *operation)
{
    const Operation *first = code_operation(code, block_of(code, operation)->first);
    for (const Operation *earlier = operation; earlier-- > first;)
        if (earlier->writes & operation->merges)
            return !earlier->reads && !operation_is(earlier, CLASS_LOAD);
    return FALSE;
}

static gboolean merges_in_vain(const MachineCode *code, const Operation *operation)
{
    return operation->merges && !merges_with_fresh_value(code, operation);
}

static gboolean merges_on_line(const SiteSide *side, guint source_line)
{
    pointers_for_each (const Operation, operation, side->operations)
        if (operation->source_line == source_line && merges_in_vain(side->code, operation))
            return TRUE;
    return FALSE;
}

// A new one that is not on the loop's longest chain claims no time until an edit has been timed.
static gboolean find_false_dependency(const Site *site, Evidence *evidence)
{
    const double time = chain_time(site, evidence);
    if (time > 0 && site->cell.iteration->false_link && !site->base.iteration->false_link) {
        evidence->time = time;
        evidence_name(evidence, site->cell.iteration->false_link);
        return TRUE;
    }
    pointers_for_each (const Operation, operation, site->cell.operations)
        if (merges_in_vain(site->cell.code, operation) &&
            !merges_on_line(&site->base, operation->source_line))
            evidence_name(evidence, operation);
    return evidence->at && site->base.regions->len;
}

// A copy between registers takes time only if it clears or fills the rest of its destination.
static gboolean is_extension(const Operation *operation)
{
    return operation_is(operation, CLASS_MOVE) && operation->latency > 0 && operation->reads &&
           !operation_is(operation, CLASS_LOAD | CLASS_STORE);
}

// Fires when the chain has grown, and has an extension of a sort that the base's loop lacks. It
// names all of that sort.
static gboolean find_extensions(const Site *site, Evidence *evidence)
{
    const Iteration *cell = site->cell.iteration;
    const Operation *link = NULL;
    evidence->time = chain_time(site, evidence);
    if (evidence->time <= 0)
        return FALSE;
    pointers_for_each (const Operation, operation, cell->path)
        if (is_extension(operation) && g_hash_table_contains(cell->chain, operation))
            link = operation;
    pointers_for_each (const Operation, operation, site->base.iteration->path)
        if (link && is_extension(operation) && operation->name == link->name)
            return FALSE;
    pointers_for_each (const Operation, operation, cell->path)
        if (link && is_extension(operation) && operation->name == link->name)
            evidence_name(evidence, operation);
    return link != NULL;
}

static gboolean find_longer_chain(const Site *site, Evidence *evidence)
{
    evidence->time = chain_time(site, evidence);
    if (evidence->time <= 0)
        return FALSE;
    Weight chain = {0};
    pointers_for_each (const Operation, operation, site->cell.operations)
        if (g_hash_table_contains(site->cell.iteration->chain, operation))
            weight_add(&chain, &site->cell, operation);
    evidence->at = chain.hottest;
    return chain.count > 0;
}

#define MOVING_PASSES "tree-(lim|pre)|instcombine|licm|gvn|early-machinelicm|machine-sink"

// clang-format off
const CauseType lost_hoisting_cause = {
    "lost-hoisting", DIFFERS_IN_CODE,
    RULES({find_hoisted_call,
           "{instruction}{at} has moved into a loop, where its operands never change",
           .title = "invariant work in a loop of {function}",
           .leads_to = CAUSES(DIVISION) | CAUSES(MORE_WORK) | CAUSES(LOST_VECTORS) | CAUSES(SPILLS),
           .tried_before = CAUSE_LIBRARY_CALL},
          {find_lost_hoisting,
           "each iteration now does more work on values or addresses that never change, such as "
           "the {instruction}{at}", "each iteration repeats invariant work",
           .title = "invariant work in a loop of {function}", .leads_to = CAUSES(DEPENDENCY),
           .counted = CLASS_INVARIANT, .is_work = TRUE}),
    .aimed = "licm|loop-im|invariant|strict-alias|unswitch|errno",
    .caused_by = "-fno-strict-aliasing -fno-tree-loop-im -fno-move-loop-* -fno-unswitch-loops "
                 "-fno-tree-pre " STRICT_MATH,
    .prevented_by = LOOSE_MATH,
    .options = "licm|hoist|loop-im|invariant|alias|sink|pre\\b|unswitch",
    .passes = MOVING_PASSES "|tree-unswitch|rtl-loop2_invariant|simple-loop-unswitch",
    .typical_pass = "tree-lim"};

const CauseType string_instruction_cause = {
    "string-instruction", DIFFERS_IN_CODE,
    RULES({find_string_instruction, "the code{at} became the string instruction {instruction}",
           .title = "{instruction} in {function}",
           .leads_to = CAUSES(DEPENDENCY) | CAUSES(STORE_FORWARDING), .counted = CLASS_STRING,
           .gains = CLASS_STRING}),
    .aimed = "stringop|mem(cpy|set)-strategy",
    .caused_by = "-mstringop-strategy=rep* -minline-all-stringops",
    .options = "stringop|mem(cpy|set)|move-max|ermsb|fsrm", .passes = "tree-ldist|rtl-expand",
    .typical_pass = "rtl-expand"};

const CauseType division_cause = {
    "division", DIFFERS_IN_CODE,
    RULES({find_division, "there is a division{at} where there was none",
           .title = "{function} now divides",
           .leads_to = CAUSES(DEPENDENCY) | CAUSES(LOST_VECTORS), .counted = CLASS_DIVISION,
           .gains = CLASS_DIVISION},
          {find_more_divisions, "the hot code{at} has {after} divisions where it had {before}",
           .title = "{function} divides more often", .leads_to = CAUSES(DEPENDENCY),
           .counted = CLASS_DIVISION}),
    .aimed = "recip|div",
    .caused_by = STRICT_MATH, .prevented_by = LOOSE_MATH, .options = "div|recip|ipa-?cp|vrp",
    .passes = "codegenprepare"};

const CauseType spills_cause = {
    "spills", DIFFERS_IN_CODE,
    RULES({find_spills, "the hot code{at} {has} {after} {word} where it had {before}",
           "it {has} {after} {word} where it had {before}",
           .title = "{function} spills", .leads_to = CAUSES(DEPENDENCY),
           .counted = CLASS_STACK, .is_work = TRUE, .topic = REMARK_REGISTERS, .slow_says = ""}),
    .aimed = "ira-|lra|regalloc|pressure|shrink-wrap|frame-pointer|fixed-|float-store",
    .caused_by = "-ffixed-* -ffloat-store -fno-omit-frame-pointer",
    .options = "ira-|lra|regalloc|pressure|sched|licm|unroll|lsr|ivopts",
    .passes = MOVING_PASSES "|tree-(cunroll|ivopts|reassoc|pcom)|rtl-(sched|ira)|"
              "loop-(unroll|unroll-full|reduce)|machine-scheduler",
    .typical_pass = "rtl-ira"};

const CauseType dependency_cause = {
    "dependency", DIFFERS_IN_CODE,
    RULES({find_false_dependency,
           "{instruction}{at} waits for the old value of its destination, which it does not need",
           .title = "false dependency in {function}", .edit = EDIT_CLEAR_FIRST},
          {find_extensions,
           "the loop now has copies that only clear or fill the upper part of a register, such as "
           "the {instruction}{at}, and one lies on the chain from each iteration to the next",
           .title = "extra {instruction} copies in {function}", .edit = EDIT_COPY_WHOLE},
          {find_longer_chain,
           "each iteration waits for a longer chain of results, through the "
           "{instruction}{at} (roughly {after} cycles against {before}, by typical latencies)",
           "each iteration waits longer for the last",
           .title = "longer dependency chain in {function}"}),
    .caused_by = STRICT_MATH, .prevented_by = LOOSE_MATH,
    .options = "false.dep|clearance|reassoc|fma|cnt|bmi|combin",
    .passes = "tree-(reassoc|widening_mul)|machine-combiner|x86-fixup-bw-insts",
    .aimed = "false.dep|reassoc|associative|fma|fp-contract|lzcnt|bmi"};
// clang-format on
