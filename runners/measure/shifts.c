#include "runners/measure/shifts.h"

#include "matrix/each.h"
#include "runners/binary/identity.h"
#include "runners/builds/program.h"
#include "runners/builds/project/products.h"

#include <math.h>

enum { MOST_PADDING_BYTES = 512 };

typedef struct {
    guint cell;
    int shift;
} Relink;

Shifts *shifts_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)build_free);
}

static gpointer key_of(guint cell, int shift)
{
    return GUINT_TO_POINTER(cell * SHIFT_COUNT + (guint)shift);
}

static gboolean can_shift(const Runner *runner, guint cell)
{
    array_for_each (const ShiftRecord, record, runner_results(runner)->cells[cell].shifts)
        if (record->problem)
            return FALSE;
    return TRUE;
}

const Build *shifts_build(Shifts *shifts, const Runner *runner, guint cell, int shift)
{
    return shift > 0 && can_shift(runner, cell) ? g_hash_table_lookup(shifts, key_of(cell, shift))
                                                : runner->builds[cell];
}

static void put_problem(Runner *runner, guint cell, int shift, const char *detail)
{
    g_autofree char *problem =
        g_strdup_printf("%s cannot be relinked with a shift of %d bytes: %s",
                        runner_cell_id(runner, cell), shift * SHIFT_STEP_BYTES, detail);
    g_debug("%s: %s", runner->workload->name, problem);
    runner_put(runner, TABLE_SHIFTS, cell, &(ShiftRecord){shift, 0, problem});
}

gboolean shifts_take_blame(Runner *runner, const Entry *entries, guint count)
{
    for (const Entry *entry = entries; entry < entries + count; entry++)
        if (entry->status != STATUS_OK &&
            (!runner->workload->build || entry->build == runner->builds[entry->cell]))
            return FALSE;
    for (const Entry *entry = entries; entry < entries + count; entry++)
        if (entry->status != STATUS_OK)
            put_problem(runner, entry->cell, entry->shift, entry->detail);
    return TRUE;
}

static char *program_of(const Build *build)
{
    return build->recipe->workload->build && !build->origin ? products_program(build)
                                                            : g_strdup(build->exe);
}

// A link of LTO's kept objects may fail, or take in other code, where the command is unusual.
static gboolean is_faithful(const Build *original, const Build *relink)
{
    g_autofree char *program = program_of(original);
    return relink->status == STATUS_PENDING &&
           fabs(identity_text_bytes(relink->exe) - identity_text_bytes(program)) <=
               MOST_PADDING_BYTES;
}

// Plain links for all that are `wanted`; otherwise whole ones, in place of those that went wrong.
static gboolean link_all(Shifts *shifts, Runner *runner, const GArray *wanted, gboolean plain,
                         GError **error)
{
    g_autoptr(GPtrArray) builds = g_ptr_array_new();
    array_for_each (const Relink, relink, wanted) {
        const Build *original = runner->builds[relink->cell];
        gpointer key = key_of(relink->cell, relink->shift);
        if (!plain && (!program_keeping_flag(original) ||
                       is_faithful(original, g_hash_table_lookup(shifts, key))))
            continue;
        g_debug("%s: relinking %s for the layout check, at shift %d%s", runner->workload->name,
                runner_cell_id(runner, relink->cell), relink->shift,
                plain ? "" : ", repeating LTO since its kept objects did not give the program");
        Build *build = build_plan_shift(original, (guint)relink->shift * SHIFT_STEP_BYTES, plain);
        // It lies in the original's folder, so one from an earlier race is of the same code.
        build->finished |= plain && build_load_needs(build);
        g_hash_table_insert(shifts, key, build);
        g_ptr_array_add(builds, build);
    }
    return builder_run(runner->builder, builds, "relinking at other addresses", error);
}

static void put_relink(Runner *runner, const Relink *relink, const Build *build)
{
    if (build->status != STATUS_PENDING) {
        put_problem(runner, relink->cell, relink->shift, build->detail);
        return;
    }
    array_for_each (const ShiftRecord, record, runner_results(runner)->cells[relink->cell].shifts)
        if (record->shift == relink->shift) // the race is resumed
            return;
    g_autofree char *program = program_of(runner->builds[relink->cell]);
    runner_put(runner, TABLE_SHIFTS, relink->cell,
               &(ShiftRecord){relink->shift, identity_moved_bytes(program, build->exe), NULL});
}

gboolean shifts_prepare(Shifts *shifts, Runner *runner, const Round *round, gboolean *added,
                        GError **error)
{
    if (round->last_shift <= 0)
        return TRUE;
    g_autoptr(GArray) cells = cell_list_new();
    pointers_for_each (const GArray, heat, round->heats)
        array_for_each (const guint, cell, heat)
            cell_list_add(cells, *cell);
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(Relink));
    array_for_each (const guint, cell, cells)
        for (int shift = round->first_shift; shift <= round->last_shift; shift++)
            if (!shifts_build(shifts, runner, *cell, shift))
                g_array_append_vals(wanted, &(Relink){*cell, shift}, 1);
    *added = wanted->len > 0;
    if (!link_all(shifts, runner, wanted, TRUE, error) ||
        !link_all(shifts, runner, wanted, FALSE, error))
        return FALSE;
    array_for_each (const Relink, relink, wanted)
        put_relink(runner, relink,
                   g_hash_table_lookup(shifts, key_of(relink->cell, relink->shift)));
    return store_commit(runner->store, error);
}
