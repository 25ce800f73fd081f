// Calls that the base does not make.
#include "matrix/diagnosis/rules/rule.h"

#include "matrix/pattern.h"
#include "matrix/suffixes.h"

#include <math.h>
#include <string.h>

#define FAR_MORE 3.0

// How far the share of a function's time that is in its own body must rise.
#define LEAST_MOVE 0.3
// Above this share of the new calls' time in calls that are gone, one function has replaced
// another.
#define MOST_REPLACED 0.4
#define ABOUT_CALLS "-f*ipa-* -*inlin* -*speciali* --param=ipa* -mllvm -flto* -fwhole-program"

static gboolean calls_too(const SiteSide *side, const Operation *call, guint classes)
{
    pointers_for_each (const Operation, operation, side->operations)
        if (operation->target_name == call->target_name && operation_is(operation, classes))
            return TRUE;
    return FALSE;
}

static Weight weigh_new_calls(const SiteSide *side, const SiteSide *other, guint classes)
{
    Weight weight = {0};
    pointers_for_each (const Operation, operation, side->operations)
        if (operation_is(operation, classes) && !calls_too(other, operation, classes))
            weight_add(&weight, side, operation);
    return weight;
}

// Whether the base has that function's code inside others, where the cell has it apart.
static gboolean was_inlined(const Site *site, const Instruction *entry, const Operation *call)
{
    const double before = function_called_share(site->base.code->records, entry->host),
                 after = function_called_share(site->cell.code->records, entry->host);
    if (!isnan(before))
        return after - before >= LEAST_MOVE && entry->file;
    // The base has no samples under that name, or spells it another way. Go by the calling line.
    return call && site->base.regions->len &&
           count_on_line(&site->base, CLASS_ANY_CALL, call->source_line) <
               count_on_line(&site->cell, CLASS_ANY_CALL, call->source_line) &&
           !calls_too(&site->base, call, CLASS_ANY_CALL) &&
           !builds_find_other_source(site->contrast->base, site->contrast->cell);
}

static const Operation *find_hottest_call(const MachineCode *code, guint symbol)
{
    const Operation *hottest = NULL;
    array_for_each (const Operation, call, code->operations)
        if (call->callee == (int)symbol && region_of(code, call)->symbol != symbol &&
            (!hottest || block_of(code, call)->time > block_of(code, hottest)->time))
            hottest = call;
    return hottest;
}

// Whether the base has code of that function inside others, and never calls it.
static gboolean is_only_inlined(const MachineCode *base, const Instruction *entry,
                                const Operation *call)
{
    gboolean inlined = FALSE;
    array_for_each (const Operation, operation, base->operations) {
        if (operation->target_name == call->target_name || operation->row->host == entry->host)
            return FALSE;
        inlined |= operation->row->function == entry->host;
    }
    return inlined;
}

// Places the evidence in the function that starts with `entry`.
static void name_function(Evidence *evidence, const Instruction *entry)
{
    evidence->function = entry->host;
    evidence->file = entry->function == entry->host ? entry->file : NULL;
}

// Of the code from that function's source, inlined or not.
static double growth_of_function(const Site *site, const char *function)
{
    double growth = 0;
    pointers_for_each (const Operation, operation, site->cell.operations)
        growth += operation->row->function == function ? operation->time : 0;
    pointers_for_each (const Operation, operation, site->base.operations)
        growth -= operation->row->function == function ? operation->time : 0;
    return growth;
}

// Of several such functions, it names the hottest, unless another has lost far more.
static void add_lost_inlining(const Site *site, guint symbol, const Operation *call, double time,
                              Evidence *evidence)
{
    const MachineCode *code = site->cell.code;
    const Region *body = code_region(code, symbol);
    const Instruction *entry = region_start(code, body);
    if (!was_inlined(site, entry, call))
        return;
    evidence->time += time + (call ? block_of(code, call)->time : 0);
    if (evidence->at && growth_of_function(site, entry->host) <=
                            FAR_MORE * fabs(growth_of_function(site, evidence->other)))
        return;
    evidence->function = evidence->file = NULL;
    evidence->at = call ? call : region_entry(code, body);
    evidence->other = entry->host;
    if (!file_is_system_header(entry->file) || !call)
        name_function(evidence, entry);
}

// Adds up the time outside loops of the functions that are no longer inlined, and of the blocks
// that call them: a call costs little where the callee loops for long.
static gboolean find_lost_inlining(const Site *site, Evidence *evidence)
{
    const MachineCode *code = site->cell.code;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < site->cell.regions->len; i++) {
        const guint symbol = side_region(&site->cell, i)->symbol;
        if (!g_hash_table_add(seen, (gpointer)code_region(code, symbol)))
            continue;
        const Operation *call = find_hottest_call(code, symbol);
        add_lost_inlining(site, symbol,
                          call ? call : weigh_if(&site->cell, operation_is_indirect_call).hottest,
                          code_region(code, symbol)->own_time, evidence);
    }
    // A function that several loops call belongs to the site of only one of them.
    pointers_for_each (const Operation, call, site->cell.operations) {
        if (!operation_is(call, CLASS_ANY_CALL) || call->callee == NO_INDEX)
            continue;
        const Region *body = code_region(code, (guint)call->callee);
        if (call == find_hottest_call(code, (guint)call->callee) &&
            g_hash_table_add(seen, (gpointer)body) &&
            is_only_inlined(site->base.code, region_start(code, body), call))
            add_lost_inlining(site, (guint)call->callee, call, 0, evidence);
    }
    return evidence->at != NULL;
}

static gboolean is_ever_called(const MachineCode *code, const char *name)
{
    g_autofree char *wanted = symbol_without_suffixes(name);
    array_for_each (const Operation, call, code->operations) {
        g_autofree char *called =
            call->target_name ? symbol_without_suffixes(call->target_name) : NULL;
        if (g_strcmp0(called, wanted) == 0)
            return TRUE;
    }
    return FALSE;
}

static gboolean is_passed_stack_address(const MachineCode *code, const Operation *call)
{
    const Architecture *architecture = code->architecture;
    for (const Operation *before = code_operation(code, block_of(code, call)->first); before < call;
         before++)
        if (operation_is(before, CLASS_SUM) && before->result.base == architecture->stack_pointer &&
            (before->writes & architecture->arguments))
            return TRUE;
    return FALSE;
}

static Weight weigh_stack_objects(const SiteSide *side)
{
    Weight weight = {0};
    pointers_for_each (const Operation, operation, side->operations)
        if (operation_is(operation, CLASS_LOAD | CLASS_STORE) &&
            !operation_is(operation, CLASS_SAVE) &&
            operation->address.base == side->code->architecture->stack_pointer)
            weight_add(&weight, side, operation);
    return weight;
}

// Fires when a call that is seldom made, and that the base does not have, takes the address of
// local objects. They must then stay in memory on the usual path too.
static gboolean find_escaped_object(const Site *site, Evidence *evidence)
{
    const MachineCode *code = site->cell.code;
    const Weight after = weigh_stack_objects(&site->cell),
                 before = weigh_stack_objects(&site->base);
    g_autoptr(GPtrArray) loop = region_operations(code, index_at(site->cell.regions, 0));
    if (site->base.regions->len == 0 || !weight_is_new(after, before))
        return FALSE;
    pointers_for_each (const Operation, call, loop)
        if (operation_is(call, CLASS_CALL) && !operation_is(call, CLASS_LIBRARY_CALL) &&
            call->target_name && !block_of(code, call)->runs &&
            is_passed_stack_address(code, call) &&
            !is_ever_called(site->base.code, call->target_name))
            *evidence = (Evidence){MAX(after.stall - before.stall, after.spread - before.spread),
                                   after.hottest, .other = call->target_name,
                                   .named = {after.hottest, call}};
    return evidence->at != NULL;
}

static gboolean has_new(const Site *site, guint classes)
{
    return weight_is_new(weigh(&site->cell, classes), weigh(&site->base, classes));
}

// Whether the base may be faster because it knows the function's arguments. A new division or
// indirect call shows that; any other change does only if no unrelated flag differs.
static gboolean may_need_arguments(const Site *site)
{
    const Contrast *contrast = site->contrast;
    return builds_share_family(contrast->base, contrast->cell) &&
           (has_new(site, CLASS_DIVISION) || has_new(site, CLASS_INDIRECT) ||
            builds_differ_only_in(contrast->base, contrast->cell, ABOUT_CALLS));
}

// Fires when a function is no longer inlined, and so no longer knows its arguments. That matters
// however seldom it is called.
static gboolean find_lost_context(const Site *site, Evidence *evidence)
{
    const Contrast *contrast = site->contrast;
    const gboolean found =
        contrast->base->outcome.compiler_version == contrast->cell->outcome.compiler_version &&
        may_need_arguments(site) && find_lost_inlining(site, evidence);
    evidence->time = 0;
    return found;
}

static gboolean find_lost_clone(const Site *site, Evidence *evidence)
{
    if (!may_need_arguments(site))
        return FALSE;
    for (guint i = 0; i < site->base.regions->len; i++) {
        const Instruction *start = side_start(&site->base, i);
        const guint before = function_count_specialised(site->base.code->records, start->host),
                    after = function_count_specialised(site->cell.code->records, start->host);
        for (guint j = 0; after < before && j < site->cell.operations->len; j++) {
            const Operation *operation = side_operation(&site->cell, j);
            if (strcmp(operation->row->host, start->host) != 0)
                continue;
            // The loss is then in what the clone had inlined, if anything.
            if (!find_lost_inlining(site, evidence))
                *evidence = (Evidence){.at = operation, .function = operation->row->host};
            evidence->time = 0;
            evidence->other = start->host;
            evidence->before = before;
            evidence->after = after;
            return TRUE;
        }
    }
    return FALSE;
}

static gboolean find_interposition(const Site *site, Evidence *evidence)
{
    const Weight calls = weigh_new_calls(&site->cell, &site->base, CLASS_INTERPOSED);
    if (calls.count == 0)
        return FALSE;
    *evidence = (Evidence){calls.stall, calls.hottest, .other = calls.hottest->target_name};
    if (calls.hottest->callee != NO_INDEX) {
        const Instruction *entry = region_start(
            site->cell.code, code_region(site->cell.code, (guint)calls.hottest->callee));
        if (!file_is_system_header(entry->file))
            name_function(evidence, entry);
    }
    // A call that may be bound elsewhere cannot be inlined.
    Evidence inlining = {0};
    if (find_lost_inlining(site, &inlining) && operation_is(inlining.at, CLASS_INTERPOSED))
        evidence->time += inlining.time;
    return TRUE;
}

static gboolean find_indirect_call(const Site *site, Evidence *evidence)
{
    const MachineCode *code = site->cell.code;
    const Weight calls = weigh_if(&site->cell, operation_is_indirect_call);
    // Where PGO guessed the target, the base keeps the call for the few times that it is wrong.
    const double most_left = 0.25;
    if (calls.count == 0 || site->base.regions->len == 0 ||
        weigh_if(&site->base, operation_is_indirect_call).density > most_left * calls.density)
        return FALSE;
    *evidence =
        (Evidence){block_of(code, calls.hottest)->time, calls.hottest, .after = calls.count};
    // Add the functions that no direct call reaches: they are the targets.
    for (guint i = 0; i < site->cell.regions->len; i++) {
        const Region *body = side_region(&site->cell, i);
        const Operation *direct = find_hottest_call(code, body->symbol);
        if (!region_is_loop(body) && (!direct || !block_of(code, direct)->runs))
            evidence->time += body->time;
    }
    return TRUE;
}

// The time of the spills around a call, which can be more than that of the call itself.
static double forced_spill_time(const Site *site, const Operation *call)
{
    const double least_share = 0.25;
    const MachineCode *code = site->cell.code;
    Evidence spills = {0};
    return find_spills(site, &spills) && region_of(code, spills.at) == region_of(code, call) &&
                   block_of(code, call)->time + call->callee_time >=
                       least_share * block_of(code, spills.at)->time
               ? spills.time
               : 0;
}

static double time_on_line(const SiteSide *side, guint source_line)
{
    double time = 0;
    pointers_for_each (const Operation, operation, side->operations)
        time +=
            operation->source_line == source_line ? operation->time + operation->callee_time : 0;
    return time;
}

static gboolean find_new_call(const Site *site, Evidence *evidence)
{
    const Weight calls = weigh_new_calls(&site->cell, &site->base, CLASS_LIBRARY_CALL),
                 replaced = weigh_new_calls(&site->base, &site->cell, CLASS_LIBRARY_CALL);
    Evidence hoisted = {0};
    if (calls.count == 0 || site->base.regions->len == 0 ||
        replaced.stall > MOST_REPLACED * calls.stall ||
        (find_hoisted_call(site, &hoisted) &&
         hoisted.at->target_name == calls.hottest->target_name))
        return FALSE;
    // The instructions that it replaced may have taken as long.
    const guint source_line = calls.hottest->source_line;
    const double others = calls.stall - calls.hottest->callee_time,
                 growth = time_on_line(&site->cell, source_line) + others -
                          time_on_line(&site->base, source_line);
    *evidence = (Evidence){CLAMP(growth, 0, calls.stall - replaced.stall) +
                               forced_spill_time(site, calls.hottest),
                           calls.hottest, .other = calls.hottest->target_name};
    return TRUE;
}

// Fires when the code calls other library functions than it did, and those take longer.
static gboolean find_other_call(const Site *site, Evidence *evidence)
{
    const Weight calls = weigh_new_calls(&site->cell, &site->base, CLASS_LIBRARY_CALL),
                 replaced = weigh_new_calls(&site->base, &site->cell, CLASS_LIBRARY_CALL);
    if (calls.count == 0 || replaced.count == 0)
        return FALSE;
    *evidence = (Evidence){
        weigh(&site->cell, CLASS_LIBRARY_CALL).stall - weigh(&site->base, CLASS_LIBRARY_CALL).stall,
        calls.hottest, .other = calls.hottest->target_name, .word = replaced.hottest->target_name};
    return TRUE;
}

static gboolean allocates(const char *function)
{
    return pattern_matches("^((m|c|re|aligned_)alloc|posix_memalign|free|operator (new|delete).*)$",
                           function);
}

static gboolean find_allocation(const Site *site, Evidence *evidence)
{
    return find_new_call(site, evidence) && allocates(evidence->other);
}

static gboolean find_library_call(const Site *site, Evidence *evidence)
{
    return find_new_call(site, evidence) && !allocates(evidence->other);
}

#define NOT_INLINED                                                                                \
    "{other} is no longer inlined{at}", "{other} is no longer inlined",                            \
        .title = "{other} no longer inlined", .topic = REMARK_INLINING,                            \
        .slow_says = "did not inline|not inlined|not be inlined", .gains = CLASS_CALL

// clang-format off
const CauseType lost_clone_cause = {
    "lost-clone", DIFFERS_IN_CODE,
    RULES({find_lost_clone, "{other} lost a clone ({before} became {after})",
           .title = "{other} lost a clone",
           .leads_to = EFFECTS_OF_ARGUMENTS | CAUSES(LOST_INLINING), .is_decision = TRUE,
           .topic = REMARK_CLONING, .slow_says = "under the threshold", .fast_says = ""}),
    .caused_by = "-fno-ipa-cp*", .prevented_by = "-flto* -fwhole-program -fipa-cp-clone",
    .aimed = "ipa-?cp|clone|specializ|funcspec", .options = "ipa-?cp|clone|specializ|funcspec",
    .passes = "ipa-(cp|sra)|ipsccp",
    .typical_pass = "ipa-cp"};

const CauseType interposition_cause = {
    "interposition", DIFFERS_IN_CODE,
    RULES({find_interposition, "{other} is called through the PLT{at}, from within its own library",
           .title = "{other} called through the PLT",
           .leads_to = EFFECTS_OF_ARGUMENTS | EFFECTS_OF_SAVING | CAUSES(LOST_INLINING),
           .topic = REMARK_INLINING, .slow_says = "overwritten|interpos", .gains = CLASS_CALL}),
    .aimed = "interpos|symbolic|visibility", .options = "interpos|plt|pic|visibility",
    .typical_pass = "ipa-visibility"};

const CauseType indirect_call_cause = {
    "indirect-call", DIFFERS_IN_CODE,
    RULES({find_indirect_call, "the call{at} is indirect, where it was direct or inlined",
           "the call{at} is indirect", .title = "indirect call in {function}",
           .leads_to = EFFECTS_OF_CALL | CAUSES(LOST_INLINING), .counted = CLASS_INDIRECT,
           .gains = CLASS_INDIRECT}),
    .aimed = "devirt|indirect|icp",
    .caused_by = "-fno-devirtualize* -fno-indirect-inlining",
    .prevented_by = "-flto* -fwhole-program*", .options = "devirt|indirect|icp|ipa-cp",
    .passes = "ipa-(cp|devirt|inline)|pgo-icall-prom|inline", .typical_pass = "ipa-devirt"};

const CauseType lost_inlining_cause = {
    "lost-inlining", DIFFERS_IN_CODE,
    RULES({find_lost_inlining, NOT_INLINED, .leads_to = EFFECTS_OF_CALL | CAUSES(DIVISION),
           .counted = CLASS_ANY_CALL, .is_work = TRUE},
          {find_lost_context, NOT_INLINED,
           .leads_to = EFFECTS_OF_ARGUMENTS | CAUSES(SPILLS) | CAUSES(MORE_INSTRUCTIONS),
           .is_decision = TRUE},
          {find_escaped_object, "in {function}, the seldom made call to {other} is not inlined, "
                                "and takes the address of objects that the loop{at} now keeps in memory",
           .title = "objects of {function} stay in memory", .leads_to = EFFECTS_OF_CALL,
           .counted = CLASS_LOAD | CLASS_STORE, .topic = REMARK_INLINING,
           .slow_says = "did not inline|not inlined|not be inlined", .gains = CLASS_CALL}),
    .caused_by = "-fno-*inlin*", .prevented_by = "-flto* -fwhole-program", .options = "inlin",
    .aimed = "inlin|hot-callsite|import-instr",
    .passes = "ipa-(inline|cp)|tree-(einline|fnsplit)|inline", .typical_pass = "ipa-inline"};

const CauseType allocation_cause = {
    "allocation", DIFFERS_IN_CODE,
    RULES({find_allocation, "the code{at} calls {other}, where it did not use the heap",
           .title = "{function} now uses the heap", .leads_to = EFFECTS_OF_CALL,
           .counted = CLASS_LIBRARY_CALL, .gains = CLASS_CALL}),
    .caused_by = "-fno-builtin* -fno-allocation-dce -fno-malloc-dce",
    .options = "alloc|builtin|inlin|sra", .passes = "tree-(cd)?dce|instcombine|inline",
    .aimed = "allocation-dce|malloc|builtin"};

const CauseType library_call_cause = {
    "library-call", DIFFERS_IN_CODE,
    RULES({find_library_call, "a call to {other}{at} stands where there were instructions",
           .title = "{function} now calls {other}", .leads_to = EFFECTS_OF_CALL,
           .counted = CLASS_LIBRARY_CALL, .gains = CLASS_CALL},
          {find_other_call, "the code{at} calls {other} where it called {replaced}, and spends longer in the library",
           .title = "{function} calls {other} for {replaced}", .gains = CLASS_CALL}),
    .aimed = "strlen|idiom|builtin|distribute-patterns|ldist|stringop|errno|finite-math|trapping-math",
    .caused_by = "-fno-builtin* -ffreestanding -mstringop-strategy=libcall " STRICT_MATH,
    .prevented_by = MORE_INSTRUCTIONS " " LOOSE_MATH,
    .options = "idiom|builtin|pattern|stringop|mem(cpy|set|cmp)|errno",
    .passes = "tree-ldist|rtl-expand|loop-idiom|partially-inline-libcalls"};
// clang-format on
