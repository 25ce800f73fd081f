// Choices: made by a branch, by a conditional move or by an indirect jump.
#include "matrix/diagnosis/rules/rule.h"

#include <math.h>

// After a misprediction, samples fall on this many instructions of the right path.
enum { REFILL_LENGTH = 4 };
// A misprediction costs about as much as this many instructions.
#define MISS_COST 50.0
// Of its executions: a branch that the simulation misses less often is taken for predictable.
#define LEAST_MISSED 0.05

static double refill_time(const MachineCode *code, const BasicBlock *block)
{
    double time = 0;
    for (guint i = block->first; i <= block->last && i < block->first + REFILL_LENGTH; i++)
        time += code_operation(code, i)->time;
    return time;
}

// Whether it picks a path within a loop or a function, and does not just end a loop.
static gboolean is_choice(const MachineCode *code, const Operation *operation)
{
    const BasicBlock *block = block_of(code, operation);
    gboolean stays =
        operation_is(operation, CLASS_BRANCH) && !operation_is(operation, CLASS_INVARIANT);
    for (guint i = 0; stays && i < block->successors->len; i++)
        stays = region_holds(code, block->region, index_at(block->successors, i));
    return stays;
}

static gboolean has_choice_on(const SiteSide *side, guint source_line)
{
    pointers_for_each (const Operation, operation, side->operations)
        if (operation->source_line == source_line && is_choice(side->code, operation))
            return TRUE;
    return FALSE;
}

static gboolean is_new_branch(const SiteSide *side, const SiteSide *other,
                              const Operation *operation)
{
    if (!operation_is(operation, CLASS_BRANCH) || operation_is(operation, CLASS_INVARIANT))
        return FALSE;
    return count_on_line(other, CLASS_BRANCH, operation->source_line) == 0 ||
           (is_choice(side->code, operation) && !has_choice_on(other, operation->source_line) &&
            count_on_line(other, CLASS_SELECT, operation->source_line) > 0);
}

static gboolean goes_both_ways(const MachineCode *code, const BasicBlock *block)
{
    return block->successors->len == 2 && code_block(code, index_at(block->successors, 0))->runs &&
           code_block(code, index_at(block->successors, 1))->runs;
}

static gboolean is_table_jump(const Operation *operation)
{
    return operation_is(operation, CLASS_JUMP) && operation_is(operation, CLASS_INDIRECT) &&
           !operation_is(operation, CLASS_TAIL_CALL);
}

// The selects from the same line in the same function, sampled or not.
static guint count_selects_like(const MachineCode *code, const Operation *select)
{
    guint count = 0;
    array_for_each (const Operation, operation, code->operations)
        count += operation->source_line == select->source_line &&
                 operation->row->host == select->row->host && operation_is(operation, CLASS_SELECT);
    return count;
}

// Whether one of its selects is missing from the other's whole function, and not just cold there.
static gboolean has_select_of_its_own(const SiteSide *side, const SiteSide *other)
{
    pointers_for_each (const Operation, select, side->operations)
        if (operation_is(select, CLASS_SELECT) &&
            count_selects_like(side->code, select) != count_selects_like(other->code, select))
            return TRUE;
    return FALSE;
}

// Whether `side` has selects that `other` lacks. Compilers give them different lines, so a line
// without one shows nothing unless there are fewer in all.
static gboolean has_more_selects(const SiteSide *side, const SiteSide *other)
{
    const Weight own = weigh(side, CLASS_SELECT), others = weigh(other, CLASS_SELECT);
    return (weight_is_new(own, others) ||
            (weigh_new(side, other, CLASS_SELECT).count && own.count > others.count)) &&
           has_select_of_its_own(side, other);
}

static gboolean find_new_branches(const Site *site, gboolean lost_select, Evidence *evidence)
{
    const SiteSide *cell = &site->cell;
    g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
    double most = -1;
    pointers_for_each (const Operation, branch, cell->operations) {
        const BasicBlock *block = block_of(cell->code, branch);
        if (!goes_both_ways(cell->code, block) || !is_new_branch(cell, &site->base, branch) ||
            (!lost_select && (!is_choice(cell->code, branch) ||
                              !count_on_line(&site->base, CLASS_ANY, branch->source_line))))
            continue;
        double time = 0;
        for (guint j = 0; j < block->successors->len; j++) {
            BasicBlock *next = code_block(cell->code, index_at(block->successors, j));
            time += g_hash_table_add(counted, next) ? refill_time(cell->code, next) : 0;
        }
        evidence->time += time;
        evidence->at = time > most ? branch : evidence->at;
        most = MAX(most, time);
    }
    return evidence->at != NULL;
}

static double missed_on_line(const SiteSide *side, guint source_line)
{
    double missed = 0;
    pointers_for_each (const Operation, operation, side->operations)
        missed += operation->source_line == source_line ? (double)operation->row->missed : 0;
    return missed;
}

// Fires when a line has far more simulated mispredictions, and so has the site as a whole. The end
// of a loop is left out: a real predictor learns its count.
static gboolean find_mispredictions(const Site *site, Evidence *evidence)
{
    const SiteSide *cell = &site->cell;
    const double extra = side_missed(cell) - side_missed(&site->base);
    double most = 0, in_choices = 0;
    pointers_for_each (const Operation, branch, cell->operations) {
        const double missed = (double)branch->row->missed;
        if (missed < LEAST_MISSED * branch->executed || !is_choice(cell->code, branch))
            continue;
        const double before = missed_on_line(&site->base, branch->source_line),
                     after = missed_on_line(cell, branch->source_line);
        if (after <= 2 * before)
            continue;
        in_choices += missed;
        evidence_name(evidence, branch);
        if (after - before > most) {
            most = after - before;
            evidence->partner = branch;
            evidence->before = llround(before);
            evidence->after = llround(after);
        }
    }
    evidence->at = g_steal_pointer(&evidence->partner);
    evidence->time = MIN(extra, in_choices) * MISS_COST * site->pace;
    return evidence->at && extra > 0 && site->base.regions->len;
}

static const char *name_selects(const SiteSide *side)
{
    return weigh(side, CLASS_CONDITIONAL_MOVE).count ? "conditional move" : "branch-free select";
}

static gboolean find_branch(const Site *site, Evidence *evidence)
{
    const gboolean found =
        has_more_selects(&site->base, &site->cell) && find_new_branches(site, TRUE, evidence);
    // Simulated mispredictions tell which of several new branches it is, and what they cost.
    Evidence missed = {0};
    if (found && site->contrast->is_counted && find_mispredictions(site, &missed) &&
        is_new_branch(&site->cell, &site->base, missed.at)) {
        missed.time = MAX(missed.time, evidence->time);
        *evidence = missed;
    }
    evidence->word = name_selects(&site->base);
    return found;
}

// Fires when the base had no branch or call here, and the slow build branches.
static gboolean find_first_branch(const Site *site, Evidence *evidence)
{
    pointers_for_each (const Operation, operation, site->base.operations)
        if (is_choice(site->base.code, operation) ||
            operation_is(operation, CLASS_INDIRECT | CLASS_CALL))
            return FALSE;
    return find_new_branches(site, FALSE, evidence);
}

// A select costs time by lengthening the loop's chain, or by waiting for both of its values.
static gboolean find_select(const Site *site, Evidence *evidence)
{
    gboolean lost_branch = FALSE;
    pointers_for_each (const Operation, operation, site->base.operations)
        lost_branch |= is_new_branch(&site->base, &site->cell, operation);
    if (!lost_branch || !has_more_selects(&site->cell, &site->base))
        return FALSE;
    const Weight added = weigh_new(&site->cell, &site->base, CLASS_SELECT),
                 selects = added.count ? added : weigh(&site->cell, CLASS_SELECT);
    *evidence = (Evidence){MAX(chain_time_through(site, CLASS_SELECT), selects.stall),
                           selects.hottest, .word = name_selects(&site->cell)};
    return TRUE;
}

// The blocks that look the target up and jump, and the start of those that they reach.
static double dispatch_time(const SiteSide *side)
{
    double time = 0;
    pointers_for_each (const Operation, operation, side->operations) {
        const BasicBlock *block = block_of(side->code, operation);
        if (operation_is(operation, CLASS_JUMP) && operation_is(operation, CLASS_INDIRECT))
            time += block->time;
        else if (block->is_landing && operation == code_operation(side->code, block->first))
            time += refill_time(side->code, block);
    }
    return time;
}

static gboolean find_jump_table(const Site *site, Evidence *evidence)
{
    const Weight jumps = weigh_if(&site->cell, is_table_jump);
    *evidence = (Evidence){dispatch_time(&site->cell), jumps.hottest, .after = jumps.count};
    return jumps.count && site->base.regions->len &&
           weigh_if(&site->base, is_table_jump).count == 0;
}

static gboolean find_merged_jumps(const Site *site, Evidence *evidence)
{
    enum { FEWEST_TO_MERGE = 3 };
    const Weight before = weigh_if(&site->base, is_table_jump),
                 after = weigh_if(&site->cell, is_table_jump);
    *evidence = (Evidence){dispatch_time(&site->cell), after.hottest, .before = before.count,
                           .after = after.count};
    return after.count && before.count >= FEWEST_TO_MERGE &&
           after.count * FEWEST_TO_MERGE <= before.count + 1;
}

#define SELECTING_FLAGS "cmov|select|if-?conv|phi-?opt|phi-node-folding|branch-cost|split-paths"
#define SELECTING_PASSES                                                                           \
    "tree-(phiopt|cselim)|rtl-ce|simplifycfg|codegenprepare|early-ifcvt|x86-cmov-conversion"

// clang-format off
const CauseType indirect_jump_cause = {
    "indirect-jump", DIFFERS_IN_CODE,
    RULES({find_jump_table, "there is a jump through a table{at} where there was none",
           .title = "jump table in {function}", .counted = CLASS_INDIRECT, .gains = CLASS_INDIRECT},
          {find_merged_jumps, "{before} indirect jumps were merged into {after}{at}",
           .title = "dispatch jumps merged in {function}"}),
    .aimed = "jump-table|switch|tail-?dup|goto|crossjump",
    .options = "jump|switch|tail-(dup|merge)|goto|gcse",
    .passes = "tree-(switchlower|iftoswitch)|rtl-(jump|compgotos)|simplifycfg|branch-folder|"
              "(early-)?tailduplication"};

const CauseType branch_cause = {
    "branch", DIFFERS_IN_CODE,
    RULES({find_branch, "the {word}{at} became a branch", .title = "{function} now branches",
           .loses = CLASS_SELECT},
          {find_first_branch, "there is a branch{at} where the code had none",
           .title = "{function} now branches"},
          {find_mispredictions, "the branch{at} is mispredicted {after} times in a simulation, against "
                                "{before} for that line before",
           .title = "unpredictable branch in {function}", .needs_counts = TRUE}),
    .caused_by = "-fno-if-conversion*", .aimed = SELECTING_FLAGS "|tracer",
    .options = "cmov|select|if-?conv|phi|branch-cost|split-paths|thread|sink",
    .passes = SELECTING_PASSES "|tree-(split-paths|tracer|thread|threadfull|sink)|jump-threading|"
              "chr|select-optimize"};

const CauseType select_cause = {
    "select", DIFFERS_IN_CODE,
    RULES({find_select, "the branch{at} became a {word}",
           .title = "branch in {function} became a select", .leads_to = CAUSES(DEPENDENCY),
           .counted = CLASS_SELECT, .gains = CLASS_SELECT}),
    .aimed = SELECTING_FLAGS,
    .options = "cmov|select|if-?conv|phi|branch-cost|specul|hoist", .passes = SELECTING_PASSES};
// clang-format on
