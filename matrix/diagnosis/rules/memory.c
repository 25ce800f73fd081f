// Waits for memory.
#include "matrix/diagnosis/rules/rule.h"

#include "matrix/pattern.h"

// Store forwarding is told from a cache miss by the code alone, so the samples must agree closely.
enum { LONGEST_SKID = 3 };
// Unrolled vector code steps on by less than the first. Nothing is laid out as far apart as the
// second, so that is a step which a register holds.
enum { LEAST_LONG_STRIDE = 256, LEAST_UNKNOWN_STRIDE = 1 << 30 };

// The wait shows on the first instruction that is not done by then, a little after the load.
static double wait_after(const MachineCode *code, const Operation *load)
{
    const Operation *last = code_operation(code, block_of(code, load)->last);
    double time = load->time;
    for (const Operation *next = load; next <= last && next < load + LONGEST_SKID; next++)
        time += next->stall;
    return time;
}

// Takes `iteration`. In one that is `in_order`, only a store before the load counts.
static void add_blocked(GHashTable *stores, Iteration *iteration, gboolean in_order)
{
    pointers_for_each (Operation, load, iteration->path) {
        Operation *store = g_hash_table_lookup(iteration->blocked, load);
        if (store && (!in_order || store < load))
            g_hash_table_insert(stores, load, store);
    }
    iteration_free(iteration);
}

// From each load that cannot be forwarded to its store. That may be in the loop around the one that
// loads, or on no usual path at all.
static GHashTable *find_blocking_stores(const SiteSide *side)
{
    enum { MOST_REGIONS = 3 };
    GHashTable *stores = g_hash_table_new(NULL, NULL);
    for (guint i = 0; side->iteration && i < MIN(side->regions->len, MOST_REGIONS); i++) {
        const int regions[] = {(int)index_at(side->regions, i), side_region(side, i)->parent};
        for (gsize j = 0; j < G_N_ELEMENTS(regions) && regions[j] != NO_INDEX; j++)
            for (Arms arms = ARMS_SAMPLED; arms <= ARMS_LONGEST; arms++)
                add_blocked(stores, iteration_new(side->code, (guint)regions[j], arms), FALSE);
    }
    pointers_for_each (const Operation, operation, side->operations) {
        const BasicBlock *block = block_of(side->code, operation);
        if (side->iteration && operation == code_operation(side->code, block->last))
            add_blocked(stores, iteration_of_block(side->code, block), TRUE);
    }
    return stores;
}

static gboolean is_blocked_alike(const SiteSide *side, GHashTable *stores, const Operation *load,
                                 const Operation *store)
{
    pointers_for_each (const Operation, other, side->operations) {
        const Operation *its_store = g_hash_table_lookup(stores, other);
        if (its_store && other->source_line == load->source_line &&
            its_store->source_line == store->source_line)
            return TRUE;
    }
    return FALSE;
}

// The blocked loads that the other side has nothing like.
static Evidence find_own_blocked(const SiteSide *side, GHashTable *stores, const SiteSide *other,
                                 GHashTable *other_stores)
{
    Evidence evidence = {0};
    pointers_for_each (const Operation, load, side->operations) {
        const Operation *store = g_hash_table_lookup(stores, load);
        if (!store || is_blocked_alike(other, other_stores, load, store))
            continue;
        evidence.time += wait_after(side->code, load);
        evidence_name(&evidence, load);
    }
    return evidence;
}

gboolean find_blocked_load(const Site *site, Evidence *evidence)
{
    g_autoptr(GHashTable) before = find_blocking_stores(&site->base);
    g_autoptr(GHashTable) after = find_blocking_stores(&site->cell);
    const double gone = find_own_blocked(&site->base, before, &site->cell, after).time;
    *evidence = find_own_blocked(&site->cell, after, &site->base, before);
    if (!evidence->at || site->base.regions->len == 0 || gone > evidence->time / 2)
        return FALSE;
    evidence->time -= gone;
    evidence->partner = g_hash_table_lookup(after, evidence->at);
    evidence->other = users_row(site->cell.code, evidence->partner)->function;
    evidence->before = evidence->partner->bytes;
    evidence->after = evidence->at->bytes;
    return TRUE;
}

// The longest step of the loads and stores from that line; 0 when none is known to step.
static guint64 stride_on_line(const Iteration *iteration, guint source_line)
{
    guint64 longest = 0;
    for (guint i = 0; i < iteration->path->len; i++)
        if (((const Operation *)iteration->path->pdata[i])->source_line == source_line)
            longest = MAX(longest, iteration->strides[i]);
    return longest;
}

// Fires when a line that walked along memory now leaps through it.
static gboolean find_long_stride(const Site *site, Evidence *evidence)
{
    const Iteration *base = site->base.iteration, *cell = site->cell.iteration;
    for (guint i = 0; base && cell && i < cell->path->len; i++) {
        const Operation *access = cell->path->pdata[i];
        const guint64 before = stride_on_line(base, access->source_line), after = cell->strides[i];
        if (before == 0 || before >= LEAST_LONG_STRIDE || after < LEAST_LONG_STRIDE)
            continue;
        g_autofree char *bytes = g_strdup_printf("%" G_GUINT64_FORMAT " bytes", after);
        evidence_name(evidence, access);
        if (evidence->at != access)
            continue;
        evidence->word = after < LEAST_UNKNOWN_STRIDE ? g_intern_string(bytes)
                                                      : "a stride that a register holds";
        evidence->before = (gint64)before;
    }
    // The misses fall on whichever instruction finds the core full.
    evidence->time =
        side_region(&site->cell, 0)->time - site->base.time - MAX(site->counted_growth, 0);
    return evidence->at != NULL;
}

// The base's load of the same size on the same line, if it has only loads of another mnemonic.
static const Operation *find_other_load(const SiteSide *base, const Operation *load)
{
    const Operation *found = NULL;
    pointers_for_each (const Operation, other, base->operations) {
        if (other->source_line != load->source_line || other->bytes != load->bytes ||
            other->classes != load->classes)
            continue;
        if (other->name == load->name)
            return NULL;
        found = other;
    }
    return found;
}

// Some cores pass a stored value on at once to one form of load, and not to another. Samples do not
// show that, so this claims no time until an edit has been timed.
static gboolean find_changed_loads(const Site *site, Evidence *evidence)
{
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    pointers_for_each (Operation, load, site->cell.operations)
        if (operation_is(load, CLASS_MOVE) && operation_is(load, CLASS_LOAD) &&
            !pattern_matches("%[xyz]mm", load->row->text) && find_other_load(&site->base, load)) {
            g_ptr_array_add(changed, load);
            evidence_name(evidence, load);
        }
    const Operation *chief = evidence->at;
    if (!chief)
        return FALSE;
    *evidence = (Evidence){.partner = find_other_load(&site->base, chief)};
    pointers_for_each (const Operation, load, changed)
        if (load->name == chief->name &&
            find_other_load(&site->base, load)->name == evidence->partner->name)
            evidence_name(evidence, load);
    return TRUE;
}

static gboolean is_slow(const Operation *operation)
{
    return operation->latency >= LEAST_SLOW_CYCLES &&
           !operation_is(operation, CLASS_DIVISION | CLASS_STRING);
}

static gboolean has_mnemonic(const SiteSide *side, const Operation *wanted)
{
    pointers_for_each (const Operation, operation, side->operations)
        if (operation->name == wanted->name)
            return TRUE;
    return FALSE;
}

// Fires when the base has no instruction of that mnemonic here, and hardly any as slow.
static gboolean find_slow_instruction(const Site *site, Evidence *evidence)
{
    Weight added = {0};
    pointers_for_each (const Operation, operation, site->cell.operations)
        if (is_slow(operation) && !has_mnemonic(&site->base, operation)) {
            weight_add(&added, &site->cell, operation);
            evidence_name(evidence, operation);
        }
    evidence->time = added.stall;
    return site->base.regions->len && weight_is_new(added, weigh_if(&site->base, is_slow));
}

#define NOT_FORWARDED "cannot be forwarded from a store in {other}, which covers only part of it"

// clang-format off
const CauseType store_forwarding_cause = {
    "store-forwarding", DIFFERS_IN_CODE,
    RULES({find_blocked_load, "a load of {after} bytes{at} " NOT_FORWARDED,
           "a load of {after} bytes " NOT_FORWARDED,
           .title = "store forwarding stall in {function}",
           .leads_to = CAUSES(DEPENDENCY) | CAUSES(SPILLS) | CAUSES(LOST_HOISTING),
           .edit = EDIT_SPLIT_LOAD}),
    .options = "slp|sra|SFB|store-merg",
    .passes = VECTORISERS "|tree-(store-merging|e?sra)|vector-combine|x86-avoid-SFB",
    .aimed = "SFB|avoid-store-forwarding"};

const CauseType cache_misses_cause = {
    "cache-misses", DIFFERS_IN_CODE,
    RULES({find_long_stride, "each iteration{at} steps through memory by {word}, where it stepped "
                             "by {before} bytes",
           .title = "{function} walks memory in another order",
           .leads_to = CAUSES(LOST_VECTORS) | CAUSES(DEPENDENCY)}),
    .caused_by = "-fno-loop-interchange", .prevented_by = "-floop-interchange -floop-nest-optimize",
    .options = "interchange|jam|nest", .passes = "tree-linterchange|loop-interchange",
    .aimed = "interchange", .typical_pass = "tree-linterchange"};

const CauseType costly_instruction_cause = {
    "costly-instruction", DIFFERS_IN_CODE,
    RULES({find_slow_instruction, "the slow instruction {instruction}{at} stands where cheap ones stood",
           .title = "{instruction} in {function}", .leads_to = CAUSES(DEPENDENCY)},
          {find_changed_loads, "the load{at} is a {instruction}, where it was a {partner}",
           .title = "{instruction} for {partner} in {function}", .leads_to = CAUSES(DEPENDENCY),
           .edit = EDIT_AS_PARTNER}),
    .options = "gather|scatter|mask", .aimed = "gather|scatter", .typical_pass = "rtl-expand"};
// clang-format on
