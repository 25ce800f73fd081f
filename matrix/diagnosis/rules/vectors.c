// The same lines with vectors on one side, and without or with narrower ones on the other.
#include "matrix/diagnosis/rules/rule.h"

#include <math.h>

// With less than this share of vector instructions, a block merely copies or clears something.
#define LEAST_DENSITY 0.2
// Matches what GCC and Clang say of code that they have vectorised.
#define SAYS_VECTORISED "(?<!not )vectorized"

// 0 for a scalar block.
static guint block_bits(const MachineCode *code, const BasicBlock *block)
{
    guint count = 0, computing = 0, bits = 0;
    for (guint i = block->first; i <= block->last; i++) {
        const Operation *operation = code_operation(code, i);
        count += operation->vector_bits > 0;
        computing += operation->vector_bits && !operation_is(operation, CLASS_MOVE);
        bits = MAX(bits, operation->vector_bits);
    }
    return count >= LEAST_DENSITY * block_length(block) ||
                   computing * 2 >= LEAST_DENSITY * block_length(block)
               ? bits
               : 0;
}

// The time of the side's blocks by the width of their vectors.
typedef struct {
    double time[512 / 128 + 1], total;
    guint bits; // the width with most of the time that is not scalar
    const BasicBlock *hottest;
} Widths;

static gboolean has_line_among(const MachineCode *code, const BasicBlock *block, GHashTable *lines)
{
    for (guint i = block->first; i <= block->last; i++)
        if (g_hash_table_contains(lines, GUINT_TO_POINTER(code_operation(code, i)->source_line)))
            return TRUE;
    return FALSE;
}

// Only blocks with one of those source lines count.
static Widths find_widths(const SiteSide *side, GHashTable *lines)
{
    Widths widths = {0};
    const BasicBlock *block = NULL;
    pointers_for_each (const Operation, operation, side->operations) {
        if (block == block_of(side->code, operation))
            continue;
        block = block_of(side->code, operation);
        if (!has_line_among(side->code, block, lines))
            continue;
        widths.time[block_bits(side->code, block) / 128] += block->time;
        widths.total += block->time;
        if (!widths.hottest || block->time > widths.hottest->time)
            widths.hottest = block;
    }
    for (guint i = 1; i < G_N_ELEMENTS(widths.time); i++)
        if (widths.time[i] > (widths.bits ? widths.time[widths.bits / 128] : 0))
            widths.bits = 128 * i;
    return widths;
}

static GHashTable *find_vector_lines(const SiteSide *side)
{
    GHashTable *lines = g_hash_table_new(NULL, NULL);
    pointers_for_each (const Operation, operation, side->operations)
        if (block_bits(side->code, block_of(side->code, operation)))
            g_hash_table_add(lines, GUINT_TO_POINTER(operation->source_line));
    return lines;
}

static double vector_share(const Widths *widths)
{
    return widths->total > 0 ? 1 - widths->time[0] / widths->total : 0;
}

static const Operation *end_of_hottest(const SiteSide *side, const Widths *widths)
{
    return loop_end(side->code, code_operation(side->code, widths->hottest->first));
}

// Whether the base's vectors only copied or cleared, and a call or string instruction now does so.
static gboolean copies_another_way(const Site *site)
{
    pointers_for_each (const Operation, operation, site->base.operations)
        if (operation->vector_bits && !operation_is(operation, CLASS_MOVE))
            return FALSE;
    return weigh_new(&site->cell, &site->base, CLASS_STRING | CLASS_LIBRARY_CALL).count > 0;
}

// Vector moves alone may be a struct's copy, which is no work of the vectoriser's.
static gboolean is_vectorised(const SiteSide *side)
{
    pointers_for_each (const Operation, operation, side->operations) {
        const Region *region = region_of(side->code, operation);
        const gboolean is_copy_loop = region_is_loop(region) &&
                                      region->header == operation->block &&
                                      loop_end(side->code, operation)->block == operation->block;
        if (operation->vector_bits && (!operation_is(operation, CLASS_MOVE) || is_copy_loop))
            return TRUE;
    }
    return FALSE;
}

static gboolean find_lost_vectors(const Site *site, Evidence *evidence)
{
    g_autoptr(GHashTable) lines = find_vector_lines(&site->base);
    const Widths before = find_widths(&site->base, lines), after = find_widths(&site->cell, lines);
    if (!after.hottest || vector_share(&before) < 1.0 / 3 ||
        vector_share(&after) > vector_share(&before) / 2 || !is_vectorised(&site->base) ||
        copies_another_way(site))
        return FALSE;
    *evidence = (Evidence){after.total - before.total, end_of_hottest(&site->cell, &after),
                           .before = before.bits};
    return TRUE;
}

static gboolean find_narrower_vectors(const Site *site, Evidence *evidence)
{
    g_autoptr(GHashTable) lines = find_vector_lines(&site->base);
    const Widths before = find_widths(&site->base, lines), after = find_widths(&site->cell, lines);
    if (vector_share(&before) < 0.5 || vector_share(&after) < 0.5 || after.bits >= before.bits)
        return FALSE;
    const double narrow = after.time[after.bits / 128];
    *evidence =
        (Evidence){narrow - narrow * after.bits / before.bits, end_of_hottest(&site->cell, &after),
                   .before = before.bits, .after = after.bits};
    return TRUE;
}

static gboolean computes_vector(const Operation *operation)
{
    return operation->vector_bits &&
           operation_is(operation, CLASS_MULTIPLY | CLASS_FLOAT_ADD | CLASS_DIVISION);
}

static gboolean computes_scalar(const Operation *operation)
{
    return !operation->vector_bits &&
           operation_is(operation, CLASS_MULTIPLY | CLASS_FLOAT_ADD | CLASS_DIVISION);
}

// Fires when scalar arithmetic has taken the place of some of the vector arithmetic.
static gboolean find_fewer_vectors(const Site *site, Evidence *evidence)
{
    const double before = weigh_if(&site->base, computes_vector).executed,
                 after = weigh_if(&site->cell, computes_vector).executed;
    const Weight scalars = weigh_if(&site->cell, computes_scalar);
    const double added = scalars.executed - weigh_if(&site->base, computes_scalar).executed;
    *evidence = (Evidence){site_own_time(site) * added / site->cell.executed, scalars.hottest,
                           .before = llround(before), .after = llround(after)};
    return after > 0 && after < (1 - LEAST_DENSITY) * before && added >= before - after;
}

static gboolean says_vectorised(const CellResults *cell, const Operation *operation)
{
    return find_remark(cell, REMARK_VECTORS, operation->row->function, SAYS_VECTORISED, NULL) !=
           NULL;
}

static gboolean find_new_vectors(const Site *site, Evidence *evidence)
{
    const Contrast *contrast = site->contrast;
    Weight vectors = {0};
    pointers_for_each (const Operation, operation, site->cell.operations) {
        // Vector moves alone may be a struct's copy, which is no work of the vectoriser's.
        if (operation->vector_bits &&
            (!operation_is(operation, CLASS_MOVE) || says_vectorised(contrast->cell, operation)))
            weight_add(&vectors, &site->cell, operation);
    }
    const gboolean are_new =
        site->base.regions->len && weight_is_new(vectors, weigh(&site->base, CLASS_VECTOR));
    // Moves between scalar and vector registers come with them.
    *evidence = (Evidence){.time = are_new ? 2 * MAX(vectors.stall, vectors.spread) : 0,
                           .at = vectors.hottest};
    Evidence load = {0};
    if (!find_blocked_load(site, &load) || load.time <= evidence->time ||
        !(are_new ||
          (says_vectorised(contrast->cell, load.at) && !says_vectorised(contrast->base, load.at))))
        return are_new;
    *evidence = load;
    return TRUE;
}

static gboolean has_vector_loop_on(const MachineCode *code, guint source_line)
{
    array_for_each (const Operation, operation, code->operations)
        if (operation->source_line == source_line && operation->vector_bits &&
            region_is_loop(region_of(code, operation)))
            return TRUE;
    return FALSE;
}

static gboolean find_idle_vectors(const Site *site, Evidence *evidence)
{
    const MachineCode *code = site->cell.code;
    g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
    array_for_each (const Operation, operation, code->operations) {
        if (!operation->vector_bits || block_of(code, operation)->runs ||
            !region_is_loop(region_of(code, operation)) ||
            !count_on_line(&site->base, CLASS_ANY, operation->source_line) ||
            has_vector_loop_on(site->base.code, operation->source_line))
            continue;
        g_hash_table_add(lines, GUINT_TO_POINTER(operation->source_line));
        g_hash_table_add(lines, GUINT_TO_POINTER(loop_end(code, operation)->source_line));
        evidence->at = evidence->at ? evidence->at : loop_end(code, operation);
    }
    const Widths before = find_widths(&site->base, lines), after = find_widths(&site->cell, lines);
    evidence->time = after.total - before.total;
    return after.hottest && vector_share(&after) < LEAST_DENSITY;
}

// clang-format off
const CauseType lost_vectors_cause = {
    "lost-vectors", DIFFERS_IN_CODE,
    RULES({find_lost_vectors, "the code{at} is no longer vectorised (it had {before}-bit vectors)",
           .title = "{function} no longer vectorized",
           .leads_to = CAUSES(BRANCH) | CAUSES(DEPENDENCY) | CAUSES(LOST_HOISTING),
           .counted = CLASS_ANY, .is_work = TRUE,
           .topic = REMARK_VECTORS, .slow_says = "not vectorized:", .fast_says = SAYS_VECTORISED,
           .loses = CLASS_VECTOR},
          {find_narrower_vectors,
           "the code{at} has {after}-bit vectors where it had {before}-bit ones",
           .title = "{function} has narrower vectors", .leads_to = CAUSES(DEPENDENCY),
           .counted = CLASS_ANY, .is_work = TRUE,
           .topic = REMARK_VECTORS, .slow_says = SAYS_VECTORISED},
          {find_fewer_vectors, "part of the code{at} is no longer vectorised: it executes {after} "
                               "vector operations where it had {before}, and scalar ones for the rest",
           .title = "{function} partly no longer vectorized", .is_work = TRUE, .needs_counts = TRUE}),
    .caused_by = "-fno-*vectorize -mno-sse* -mno-avx* -mprefer-vector-width=* "
                 "-fno-strict-aliasing " STRICT_MATH,
    .prevented_by = "-f[tsv]*vectorize -fopenmp* " MORE_INSTRUCTIONS " " LOOSE_MATH,
    .aimed = VECTOR_FLAGS "|memory-check", .options = "vect|slp|alias|unroll|peel",
    .passes = VECTORISERS "|tree-(cunrolli|pre|sink|thread|threadfull)|loop-unroll-full|gvn",
    .typical_pass = "loop-vectorize"};

const CauseType new_vectors_cause = {
    "new-vectors", DIFFERS_IN_CODE,
    RULES({find_new_vectors, "the code{at} is now vectorised", .title = "{function} now vectorized",
           .leads_to = CAUSES(STORE_FORWARDING) | CAUSES(DEPENDENCY) | CAUSES(SPILLS) |
                       CAUSES(COSTLY_INSTRUCTION), .counted = CLASS_VECTOR,
           .topic = REMARK_VECTORS, .slow_says = SAYS_VECTORISED, .gains = CLASS_VECTOR},
          {find_idle_vectors,
           "the loop{at} is now vectorised, but only its checks and its scalar remainder run",
           .title = "{function} vectorized in vain",
           .leads_to = CAUSES(SPILLS) | CAUSES(LOST_HOISTING) | CAUSES(DEPENDENCY),
           .counted = CLASS_ANY, .is_work = TRUE, .tried_before = CAUSE_ALIGNMENT,
           .topic = REMARK_VECTORS, .slow_says = SAYS_VECTORISED, .gains = CLASS_VECTOR}),
    .aimed = VECTOR_FLAGS, .options = "vect|slp",
    .passes = VECTORISERS, .typical_pass = "loop-vectorize"};
// clang-format on
