#include "matrix/diagnosis/contrast.h"

#include <math.h>

// How much of one region must come from lines that the other has. Less is a shared accessor.
#define LEAST_OVERLAP 0.3
#define STANDARD_ERRORS 3.0
// Within this many, the samples agree with the counts, which are then the better estimate.
#define ERRORS_TO_AGREE 2.0
// Only so many of those that grew most are kept.
enum { MOST_SITES = 200 };

// A region that runs, on either side.
typedef struct RegionNode {
    const MachineCode *code;
    guint region;
    double time;
    GPtrArray *running;        // Operation
    GHashTable *weights;       // of each line, in millionths of the whole
    struct RegionNode *leader; // another of the same site; NULL for the one that has `site`
    Site *site;
} RegionNode;

#define WHOLE_WEIGHT 1e6

static void add_node(const MachineCode *code, guint region, GArray *nodes)
{
    g_autoptr(GPtrArray) running = g_ptr_array_new();
    g_autoptr(GHashTable) weights = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) operations = region_operations(code, region);
    const double time = code_region(code, region)->time;
    pointers_for_each (Operation, operation, operations) {
        const BasicBlock *block = block_of(code, operation);
        if (!block->runs)
            continue;
        g_ptr_array_add(running, operation);
        gpointer line = GUINT_TO_POINTER(operation->source_line);
        const guint so_far = GPOINTER_TO_UINT(g_hash_table_lookup(weights, line));
        const double share = time > 0
                                 ? (block->time + block->callee_time) / block_length(block) / time
                                 : operation->executed / code_region(code, region)->executed;
        g_hash_table_insert(weights, line,
                            GUINT_TO_POINTER(so_far + 1 + (guint)(share * WHOLE_WEIGHT)));
    }
    if (running->len == 0)
        return;
    const RegionNode node = {code, region, time, g_steal_pointer(&running),
                             .weights = g_steal_pointer(&weights)};
    g_array_append_val(nodes, node);
}

// The share of `node` that is from lines that `other` has too.
static double overlap(const RegionNode *node, const RegionNode *other)
{
    double shared = 0;
    table_for_each (line, weight, node->weights)
        shared += g_hash_table_contains(other->weights, line) ? GPOINTER_TO_UINT(weight) : 0;
    return shared / WHOLE_WEIGHT;
}

static RegionNode *leader_of(RegionNode *node)
{
    while (node->leader)
        node = node->leader;
    return node;
}

static void join(RegionNode *a, RegionNode *b)
{
    if (leader_of(a) != leader_of(b))
        leader_of(a)->leader = leader_of(b);
}

// Whether `outer` is the loop around the node, or calls it: directly, or else through a pointer.
static gboolean runs_node(const RegionNode *outer, const RegionNode *node, gboolean directly)
{
    const Region *region = code_region(node->code, node->region);
    if (outer->code != node->code || (outer == node && !directly))
        return FALSE;
    if (region_is_loop(region))
        return region->parent == (int)outer->region;
    pointers_for_each (const Operation, call, outer->running)
        if (directly ? call->callee == (int)node->region : operation_is_indirect_call(call))
            return TRUE;
    return FALSE;
}

// Joins it to the other side's regions that have its lines or, failing that, to the hottest that
// runs it.
static void link_node(RegionNode *node, GArray *nodes)
{
    RegionNode *best = NULL;
    double most = 0;
    array_for_each (RegionNode, other, nodes) {
        const double shared = other->code == node->code ? 0 : overlap(node, other);
        if (shared >= LEAST_OVERLAP)
            join(node, other);
        if (shared > most) {
            most = shared;
            best = other;
        }
    }
    for (int directly = TRUE; directly >= FALSE; directly--)
        array_for_each (RegionNode, outer, nodes)
            if (!best && runs_node(outer, node, directly))
                best = outer;
    if (best)
        join(node, best);
}

static SiteSide side_new(const MachineCode *code)
{
    return (SiteSide){.code = code, .regions = indexes_new(), .operations = g_ptr_array_new()};
}

DEFINE_FREE(Site, site_free, base.regions, base.operations, (base.iteration, iteration_free),
            cell.regions, cell.operations, (cell.iteration, iteration_free))

// Takes the node's operations and weights.
static void add_to_site(Contrast *contrast, RegionNode *node)
{
    RegionNode *leader = leader_of(node);
    if (!leader->site) {
        leader->site = NEW(Site, contrast, .base = side_new(contrast->base_code),
                           .cell = side_new(contrast->cell_code));
        g_ptr_array_add(contrast->sites, leader->site);
    }
    Site *site = leader->site;
    SiteSide *side = node->code == contrast->base_code ? &site->base : &site->cell;
    g_array_append_val(side->regions, node->region);
    g_ptr_array_extend_and_steal(side->operations, node->running);
    g_hash_table_unref(node->weights);
    side->time += node->time;
    g_autoptr(GPtrArray) all = region_operations(node->code, node->region);
    pointers_for_each (const Operation, operation, all) {
        side->executed += operation->executed;
        side->taken += operation->taken;
    }
}

// The time of one instruction. For code with few samples it is nearer to the whole program's.
static double find_pace(const SiteSide *side)
{
    double time = side->code->sample_time;
    const double work = side_work(side) + side->code->executed / side->code->samples;
    pointers_for_each (const Operation, operation, side->operations)
        time += operation->time;
    return time / work;
}

static void estimate_growth(const Contrast *contrast)
{
    double unplaced = (contrast->cell_code->time - contrast->base_code->time) / 2;
    pointers_for_each (Site, site, contrast->sites) {
        site->growth = site->cell.time - site->base.time;
        site->beyond_noise =
            site->growth >
            STANDARD_ERRORS * contrast_error(contrast, site->base.time, site->cell.time);
        unplaced -= site->beyond_noise ? site->growth : 0;
    }
    pointers_for_each (Site, site, contrast->sites) {
        if (!contrast->is_counted)
            break;
        const double error = contrast_error(contrast, site->base.time, site->cell.time);
        site->pace = find_pace(&site->base);
        site->counted_growth = (side_work(&site->cell) - side_work(&site->base)) * site->pace;
        // Extra instructions may cost nothing. So they stand for time only while the samples have
        // not placed half of the loss.
        if (unplaced > 0 && fabs(site->growth - site->counted_growth) < ERRORS_TO_AGREE * error) {
            site->growth = site->counted_growth;
            site->beyond_noise = site->growth > 0;
        }
    }
}

SORT_KEY(hottest_first, RegionNode, item->time, FALLING)
POINTER_SORT_KEY(most_grown_first, Site, item->growth, FALLING)

static Iteration *find_iteration(const SiteSide *side)
{
    if (side->regions->len == 0 || !side->code->architecture)
        return NULL;
    return iteration_new(side->code, index_at(side->regions, 0), ARMS_SAMPLED);
}

Contrast *contrast_new(const CellResults *base, const CellResults *cell, double ratio,
                       LayoutState layout)
{
    const gboolean is_counted = base->counted->len && cell->counted->len;
    MachineCode *(*read)(const CellResults *, double) =
        is_counted ? machine_code_new_counted : machine_code_new;
    Contrast *contrast = NEW(Contrast, base, cell, layout, is_counted, .base_code = read(base, 1),
                             .cell_code = read(cell, ratio),
                             .sites = g_ptr_array_new_with_free_func((GDestroyNotify)site_free));
    // An edit renumbers all the lines below it.
    if (recipes_differ_in_revision(&base->recipe, &cell->recipe)) {
        machine_code_know_lines_by_text(contrast->base_code);
        machine_code_know_lines_by_text(contrast->cell_code);
    }
    return contrast;
}

void contrast_pair_sites(Contrast *contrast)
{
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(RegionNode));
    const MachineCode *codes[] = {contrast->base_code, contrast->cell_code};
    for (gsize side = 0; side < G_N_ELEMENTS(codes); side++)
        array_for_each (const Region, region, codes[side]->regions)
            if (region->time + region->executed > 0)
                add_node(codes[side], region_index, nodes);
    g_array_sort(nodes, hottest_first);
    array_for_each (RegionNode, node, nodes)
        link_node(node, nodes);
    array_for_each (RegionNode, node, nodes)
        add_to_site(contrast, node);
    estimate_growth(contrast);
    g_ptr_array_sort(contrast->sites, most_grown_first);
    pointers_for_each_back (const Site, site, contrast->sites)
        if (site_index >= MOST_SITES || site->cell.regions->len == 0)
            g_ptr_array_remove_index(contrast->sites, site_index);
    pointers_for_each (Site, site, contrast->sites) {
        site->base.iteration = find_iteration(&site->base);
        site->cell.iteration = find_iteration(&site->cell);
    }
}

static double standard_error(const MachineCode *code, double time)
{
    return sqrt(code->sample_time * (time * MAX(1 - time / code->time, 0) + code->sample_time));
}

double contrast_error(const Contrast *contrast, double base_time, double time)
{
    return hypot(standard_error(contrast->base_code, base_time),
                 standard_error(contrast->cell_code, time));
}

// Registers and offsets aside.
static gboolean is_same_instruction(const Operation *a, const Operation *b)
{
    return a->name == b->name && !((a->classes ^ b->classes) & (CLASS_LOAD | CLASS_STORE)) &&
           (a->address.index == NO_REGISTER) == (b->address.index == NO_REGISTER);
}

int side_find_same_code(const SiteSide *side, const SiteSide *model)
{
    g_autoptr(GPtrArray) wanted = region_operations(model->code, index_at(model->regions, 0));
    for (guint i = 0; i < side->regions->len; i++) {
        // A vector loop's scalar remainder, which is cooler, equals many a scalar loop.
        if (2 * side_region(side, i)->time < side_region(side, 0)->time)
            break;
        g_autoptr(GPtrArray) found = region_operations(side->code, index_at(side->regions, i));
        guint same = 0;
        while (found->len == wanted->len && same < found->len &&
               is_same_instruction(found->pdata[same], wanted->pdata[same]))
            same++;
        if (same == wanted->len)
            return (int)index_at(side->regions, i);
    }
    return NO_INDEX;
}

gboolean site_has_same_code(const Site *site)
{
    return side_find_same_code(&site->base, &site->cell) != NO_INDEX;
}
