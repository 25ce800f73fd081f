#include "runners/measure/shifts.h"

#include "matrix/each.h"
#include "matrix/stats/comparison.h"
#include "runners/binary/identity.h"
#include "runners/builds/program.h"
#include "runners/builds/project/products.h"
#include "runners/builds/shift.h"

#include <math.h>

Shifts *shifts_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)build_free);
}

static gpointer key_of(guint cell, int shift)
{
    return GUINT_TO_POINTER(cell * SHIFT_COUNT + (guint)shift);
}

const Build *shifts_build(Shifts *shifts, const Runner *runner, guint cell, int shift)
{
    return shift > 0 ? g_hash_table_lookup(shifts, key_of(cell, shift)) : runner->builds[cell];
}

// Rules the cell out of the layout check.
static void put_problem(Runner *runner, guint cell, int shift, const char *detail)
{
    g_autofree char *problem =
        g_strdup_printf("%s cannot be relinked with a shift of %d bytes: %s",
                        runner_cell_id(runner, cell), shift * SHIFT_STEP_BYTES, detail);
    runner_put(runner, TABLE_SHIFTS, cell, &(ShiftRecord){shift, 0, problem});
}

static char *program_of(const Build *build)
{
    return build->recipe->workload->build ? products_program(build) : g_strdup(build->exe);
}

// A link of LTO's kept objects may fail, or take in other code, where the command is unusual.
static gboolean is_faithful(const Build *original, const Build *relink)
{
    enum { MOST_PADDING_BYTES = 512 };
    g_autofree char *program = program_of(original);
    return relink->status == STATUS_PENDING &&
           fabs(identity_text_bytes(relink->exe) - identity_text_bytes(program)) <=
               MOST_PADDING_BYTES;
}

static int moved_bytes(const Build *original, const Build *relink)
{
    g_autofree char *program = program_of(original);
    return identity_moved_bytes(program, relink->exe);
}

static void put_relink(Runner *runner, guint cell, int shift, const Build *relink)
{
    if (relink->status != STATUS_PENDING)
        put_problem(runner, cell, shift, relink->detail);
    else if (runner_results(runner)->cells[cell].shifts->len < SHIFT_COUNT - 1) // else it resumes
        runner_put(runner, TABLE_SHIFTS, cell,
                   &(ShiftRecord){shift, moved_bytes(runner->builds[cell], relink), NULL});
}

// Plain links for all of `cells`; otherwise whole ones, in place of those that went wrong.
static gboolean relink_cells(Shifts *shifts, Runner *runner, const GArray *cells, gboolean plain,
                             GError **error)
{
    g_autoptr(GPtrArray) relinks = g_ptr_array_new();
    for (guint i = 0; i < cells->len; i++)
        for (int shift = 1; shift < SHIFT_COUNT; shift++) {
            const guint cell = g_array_index(cells, guint, i);
            const Build *original = runner->builds[cell];
            if (!plain && (!program_keeping_flag(original) ||
                           is_faithful(original, shifts_build(shifts, runner, cell, shift))))
                continue;
            if (!plain)
                g_debug("%s: repeating LTO for %s, since its kept objects did not give the program",
                        runner->workload->name, runner_cell_id(runner, cell));
            Build *relink = build_plan_shift(original, (guint)shift * SHIFT_STEP_BYTES, plain);
            g_hash_table_insert(shifts, key_of(cell, shift), relink);
            g_ptr_array_add(relinks, relink);
        }
    return builder_run(runner->builder, relinks, "relinking at other addresses", error);
}

gboolean shifts_prepare(Shifts *shifts, Runner *runner, const GPtrArray *heats, gboolean *added,
                        GError **error)
{
    g_autoptr(GArray) fresh = cell_list_new();
    pointers_for_each (const GArray, heat, heats)
        array_for_each (const guint, cell, heat)
            if (!shifts_build(shifts, runner, *cell, 1) && cell_list_add(fresh, *cell))
                g_debug("%s: relinking %s for the layout check, since alignment could give its "
                        "difference",
                        runner->workload->name, runner_cell_id(runner, *cell));
    *added = fresh->len > 0;
    if (!relink_cells(shifts, runner, fresh, TRUE, error) ||
        !relink_cells(shifts, runner, fresh, FALSE, error))
        return FALSE;
    for (guint i = 0; i < fresh->len; i++)
        for (int shift = 1; shift < SHIFT_COUNT; shift++) {
            const guint cell = g_array_index(fresh, guint, i);
            put_relink(runner, cell, shift, shifts_build(shifts, runner, cell, shift));
        }
    return store_commit(runner->store, error);
}
