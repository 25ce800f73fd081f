// Code that the compiler did not expect to run, and so optimised for size.
#include "matrix/diagnosis/rules/rule.h"

#include "matrix/pattern.h"
#include "matrix/suffixes.h"

#include <string.h>

// A caller that is cold loses its inlining, though most of the time may then be in its callees.
#define LEAST_SHARE_OF_SITE 0.1

typedef gboolean (*Test)(const CellResults *cell, const Instruction *row);

static gboolean is_set_aside(const CellResults *cell, const Instruction *row)
{
    array_for_each (const ProfileRow, other, cell->profile)
        if (other->cold && other->samples && strcmp(other->symbol, row->symbol) == 0)
            return TRUE;
    return FALSE;
}

// Only a body of its own proves anything: a function that was inlined before instrumenting has
// zeros in its profile however often its code ran. GCC sets aside only what has no counts.
static gboolean is_untrained(const CellResults *cell, const Instruction *row)
{
    const gboolean is_seldom = find_remark(cell, REMARK_SELDOM, row->host, "", NULL) &&
                               !symbol_has_suffix(row->symbol, SUFFIX_COLD);
    return cell->outcome.trained && !cell->recipe.partial &&
           (function_is_untrained(cell, row->host, row->host == row->function ? row->file : NULL) ||
            (cell_family(cell) == FAMILY_GCC && is_set_aside(cell, row) && !is_seldom));
}

static gboolean is_seldom_trained(const CellResults *cell, const Instruction *row)
{
    return find_remark(cell, REMARK_SELDOM, row->host, "", NULL) != NULL;
}

static const Region *find_region(const SiteSide *side, const CellResults *cell, Test test)
{
    for (guint i = 0; i < side->regions->len; i++)
        if (side_region(side, i)->time >= LEAST_SHARE_OF_SITE * side->time &&
            test(cell, side_start(side, i)))
            return side_region(side, i);
    return NULL;
}

static gboolean find_newly(const Site *site, Test test, Evidence *evidence)
{
    const MachineCode *code = site->cell.code;
    const Region *region = find_region(&site->cell, site->contrast->cell, test);
    if (!region || find_region(&site->base, site->contrast->base, test) || site_has_same_code(site))
        return FALSE;
    const Operation *start = region_entry(code, region);
    const Instruction *entry = region_start(code, code_region(code, region->symbol));
    *evidence = (Evidence){site->growth, loop_end(code, start), .function = entry->host,
                           .file = entry->host == entry->function ? entry->file : NULL};
    // The rest of a function with a cold part was trained, so it is what was inlined there that was
    // not.
    evidence->function = symbol_has_suffix(entry->symbol, SUFFIX_COLD) ? NULL : evidence->function;
    return TRUE;
}

static gboolean find_untrained(const Site *site, Evidence *evidence)
{
    return find_newly(site, is_untrained, evidence);
}

static gboolean find_cold_section(const Site *site, Evidence *evidence)
{
    return find_newly(site, is_set_aside, evidence);
}

// Where cold begins differs by compiler and by LTO, so low counts need what they bring to show too.
static gboolean find_seldom_trained(const Site *site, Evidence *evidence)
{
    const gboolean found = find_newly(site, is_seldom_trained, evidence);
    evidence->time = 0;
    return found && !site->contrast->is_trained_on_run;
}

static gboolean divides_by_constant(const Site *site, Evidence *evidence)
{
    if (!find_division(site, evidence))
        return FALSE;
    const Operation *first = code_operation(
        site->cell.code,
        code_block(site->cell.code, region_of(site->cell.code, evidence->at)->first_block)->first);
    for (const Operation *operation = first; operation < evidence->at; operation++)
        if ((operation->writes & evidence->at->reads) && operation_is(operation, CLASS_SUM) &&
            !sum_registers(operation->result) && operation->result.offset > 2)
            return TRUE;
    return FALSE;
}

static gboolean copies_by_bytes(const Site *site, Evidence *evidence)
{
    return find_string_instruction(site, evidence) &&
           pattern_matches("movsb|stos +%al", evidence->at->row->text);
}

// A function that training used well can have a cold loop. Compilers divide by a constant, or copy
// a byte at a time, only to save space.
static gboolean find_sized_by_profile(const Site *site, Evidence *evidence)
{
    const CellResults *base = site->contrast->base, *cell = site->contrast->cell;
    const gboolean found = cell->outcome.trained && !base->outcome.trained &&
                           builds_differ_only_in(base, cell, "") &&
                           base->outcome.compiler_version == cell->outcome.compiler_version &&
                           (divides_by_constant(site, evidence) || copies_by_bytes(site, evidence));
    evidence->time = 0;
    return found;
}

// What may follow from optimising for size, and from taking code for cold.
#define EFFECTS_OF_SIZE                                                                            \
    (CAUSES(LOST_CLONE) | CAUSES(LOST_INLINING) | CAUSES(LIBRARY_CALL) |                           \
     CAUSES(STRING_INSTRUCTION) | CAUSES(DIVISION) | CAUSES(LOST_VECTORS))
#define EFFECTS_OF_COLD                                                                            \
    (EFFECTS_OF_SIZE | EFFECTS_OF_CALL | CAUSES(BRANCH) | CAUSES(SELECT) | CAUSES(INDIRECT_JUMP) | \
     CAUSES(INDIRECT_CALL))
#define COLD_FLAGS "partial-training|cold|hot-|pgso|and-partition"
#define AS_COLD "{function} optimised as cold"

// clang-format off
const CauseType untrained_cause = {
    "untrained", DIFFERS_IN_TRAINING,
    RULES({find_untrained, "training never reached {function}, so PGO treated it as cold",
           .title = AS_COLD, .leads_to = EFFECTS_OF_COLD, .is_decision = TRUE,
           .topic = REMARK_UNTRAINED, .slow_says = ""}),
    .aimed = COLD_FLAGS, .options = "cold|hot-|pgso|profile", .typical_pass = "pgo-instr-use"};

const CauseType cold_cause = {
    "cold", DIFFERS_IN_TRAINING,
    RULES({find_cold_section, "the compiler took the hot code of {function} for cold",
           .title = AS_COLD, .leads_to = EFFECTS_OF_COLD, .is_decision = TRUE,
           .topic = REMARK_SELDOM, .slow_says = ""},
          {find_seldom_trained, "training seldom reached {function}, so PGO treated it as cold",
           .title = AS_COLD, .leads_to = EFFECTS_OF_SIZE, .is_decision = TRUE,
           .topic = REMARK_SELDOM, .slow_says = ""},
          {find_sized_by_profile, "PGO treated the code of {function}{at} as cold",
           .title = AS_COLD, .leads_to = CAUSES(DIVISION) | CAUSES(STRING_INSTRUCTION),
           .is_decision = TRUE}),
    .aimed = COLD_FLAGS, .options = "cold|hot-|pgso|profile", .typical_pass = "pgo-instr-use"};
// clang-format on
