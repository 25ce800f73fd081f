#include "matrix/diagnosis/contrast.h"

#include <math.h>

// How much of one region must come from lines that the other has. Less is a shared accessor.
#define LEAST_OVERLAP 0.3
#define STANDARD_ERRORS 3.0
// Only so many of those that grew most are kept.
enum { MOST_SITES = 200 };

// A region that runs, on either side.
typedef struct RegionNode {
    const MachineCode *code;
    guint region;
    double time;
    GHashTable *weights;       // of each line, in millionths of the whole
    struct RegionNode *leader; // another of the same site; NULL for the one that has `site`
    Site *site;
} RegionNode;

#define WHOLE_WEIGHT 1e6

static void add_running(const MachineCode *code, guint region, GPtrArray *running)
{
    g_autoptr(GPtrArray) operations = region_operations(code, region);
    for (guint i = 0; i < operations->len; i++)
        if (code_block(code, ((const Operation *)operations->pdata[i])->block)->runs)
            g_ptr_array_add(running, operations->pdata[i]);
}

static void add_nodes(const MachineCode *code, GArray *nodes)
{
    for (guint region = 0; region < code->regions->len; region++) {
        g_autoptr(GPtrArray) running = g_ptr_array_new();
        if (code_region(code, region)->time > 0)
            add_running(code, region, running);
        if (running->len == 0)
            continue;
        const RegionNode node = {.code = code,
                                 .region = region,
                                 .time = code_region(code, region)->time,
                                 .weights = g_hash_table_new(NULL, NULL)};
        for (guint i = 0; i < running->len; i++) {
            const Operation *operation = running->pdata[i];
            const BasicBlock *block = code_block(code, operation->block);
            gpointer line = GUINT_TO_POINTER(operation->source_line);
            const double share =
                (block->time + block->callee_time) / block_length(block) / node.time;
            g_hash_table_insert(
                node.weights, line,
                GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(node.weights, line)) + 1 +
                                 (guint)(share * WHOLE_WEIGHT)));
        }
        g_array_append_val(nodes, node);
    }
}

// The share of `node` that is from lines that `other` has too.
static double overlap(const RegionNode *node, const RegionNode *other)
{
    GHashTableIter each;
    double shared = 0;
    g_hash_table_iter_init(&each, node->weights);
    for (gpointer line, weight; g_hash_table_iter_next(&each, &line, &weight);)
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

// Whether `whole` is the loop around the node, or calls it.
static gboolean is_part_of(const RegionNode *node, const RegionNode *whole)
{
    const MachineCode *code = node->code;
    if (whole->code != code)
        return FALSE;
    if (region_is_loop(code_region(code, node->region)))
        return code_region(code, node->region)->parent == (int)whole->region;
    g_autoptr(GPtrArray) running = g_ptr_array_new();
    add_running(code, whole->region, running);
    for (guint i = 0; i < running->len; i++)
        if (((const Operation *)running->pdata[i])->callee == (int)node->region)
            return TRUE;
    return FALSE;
}

static gboolean may_call_indirectly(const RegionNode *caller, const RegionNode *node)
{
    if (caller == node || caller->code != node->code ||
        region_is_loop(code_region(node->code, node->region)))
        return FALSE;
    g_autoptr(GPtrArray) running = g_ptr_array_new();
    add_running(caller->code, caller->region, running);
    for (guint i = 0; i < running->len; i++)
        if (operation_is(running->pdata[i], CLASS_CALL | CLASS_TAIL_CALL) &&
            operation_is(running->pdata[i], CLASS_INDIRECT))
            return TRUE;
    return FALSE;
}

// Joins it to the other side's regions that have its lines or, failing that, to what runs it.
static void link_node(RegionNode *node, GArray *nodes)
{
    RegionNode *best = NULL;
    double most = 0;
    for (guint i = 0; i < nodes->len; i++) {
        RegionNode *other = &g_array_index(nodes, RegionNode, i);
        const double shared = other->code == node->code ? 0 : overlap(node, other);
        if (shared >= LEAST_OVERLAP)
            join(node, other);
        if (shared > most) {
            most = shared;
            best = other;
        }
    }
    for (guint i = 0; !best && i < nodes->len; i++)
        if (is_part_of(node, &g_array_index(nodes, RegionNode, i)))
            best = &g_array_index(nodes, RegionNode, i);
    // What no direct call reaches, an indirect one does; the hottest is the likeliest.
    for (guint i = 0; !best && i < nodes->len; i++)
        if (may_call_indirectly(&g_array_index(nodes, RegionNode, i), node))
            best = &g_array_index(nodes, RegionNode, i);
    if (best)
        join(node, best);
}

static SiteSide side_new(const MachineCode *code)
{
    return (SiteSide){.code = code, .regions = indexes_new(), .operations = g_ptr_array_new()};
}

static void site_free(gpointer data)
{
    Site *site = data;
    SiteSide *const sides[] = {&site->base, &site->cell};
    for (gsize i = 0; i < G_N_ELEMENTS(sides); i++) {
        g_array_unref(sides[i]->regions);
        g_ptr_array_unref(sides[i]->operations);
        g_clear_pointer(&sides[i]->iteration, iteration_free);
    }
    g_free(site);
}

static void add_to_site(Contrast *contrast, RegionNode *node)
{
    RegionNode *leader = leader_of(node);
    if (!leader->site) {
        const Site site = {contrast, side_new(contrast->base_code), side_new(contrast->cell_code),
                           0, FALSE};
        g_ptr_array_add(contrast->sites, leader->site = g_memdup2(&site, sizeof site));
    }
    Site *site = leader->site;
    SiteSide *side = node->code == contrast->base_code ? &site->base : &site->cell;
    g_array_append_val(side->regions, node->region);
    add_running(node->code, node->region, side->operations);
    side->time += node->time;
    site->growth = site->cell.time - site->base.time;
    site->beyond_noise =
        site->growth > STANDARD_ERRORS * contrast_error(contrast, site->base.time, site->cell.time);
}

SORT_KEY(hottest_first, RegionNode, item->time, FALLING)
POINTER_SORT_KEY(most_grown_first, Site, item->growth, FALLING)

static void add_iteration(SiteSide *side)
{
    if (side->regions->len && side->code->architecture)
        side->iteration = iteration_new(side->code, index_at(side->regions, 0), ARMS_SAMPLED);
}

Contrast *contrast_new(const CellResults *base, const CellResults *cell, double ratio,
                       LayoutState layout)
{
    Contrast *contrast = g_new0(Contrast, 1);
    *contrast = (Contrast){base,
                           cell,
                           layout,
                           machine_code_new(base, 1),
                           machine_code_new(cell, ratio),
                           g_ptr_array_new_with_free_func(site_free)};
    return contrast;
}

void contrast_pair_sites(Contrast *contrast)
{
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(RegionNode));
    add_nodes(contrast->base_code, nodes);
    add_nodes(contrast->cell_code, nodes);
    g_array_sort(nodes, hottest_first);
    for (guint i = 0; i < nodes->len; i++)
        link_node(&g_array_index(nodes, RegionNode, i), nodes);
    for (guint i = 0; i < nodes->len; i++) {
        add_to_site(contrast, &g_array_index(nodes, RegionNode, i));
        g_hash_table_unref(g_array_index(nodes, RegionNode, i).weights);
    }
    g_ptr_array_sort(contrast->sites, most_grown_first);
    for (guint i = contrast->sites->len; i-- > 0;) {
        Site *site = contrast->sites->pdata[i];
        if (i >= MOST_SITES || site->cell.regions->len == 0) {
            g_ptr_array_remove_index(contrast->sites, i);
            continue;
        }
        add_iteration(&site->base);
        add_iteration(&site->cell);
    }
}

void contrast_free(Contrast *contrast)
{
    g_ptr_array_unref(contrast->sites);
    machine_code_free(contrast->base_code);
    machine_code_free(contrast->cell_code);
    g_free(contrast);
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
               ((const Operation *)found->pdata[same])->name ==
                   ((const Operation *)wanted->pdata[same])->name)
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
