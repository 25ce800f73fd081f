#include "matrix/diagnosis/profile.h"

#include "matrix/each.h"
#include "matrix/sort.h"
#include "matrix/suffixes.h"

#include <math.h>
#include <string.h>

#define LOST "[lost]"

static gint64 count_samples(const GArray *profile, const char *symbol_prefix)
{
    gint64 samples = 0;
    array_for_each (const ProfileRow, row, profile)
        samples += g_str_has_prefix(row->symbol, symbol_prefix) ? row->samples : 0;
    return samples;
}

gint64 profile_samples(const GArray *profile)
{
    return count_samples(profile, "");
}

gint64 profile_kept_samples(const GArray *profile)
{
    return profile_samples(profile) - count_samples(profile, LOST);
}

POINTER_SORT_KEY(hottest_first, ProfileRow, item->samples, FALLING)

GPtrArray *profile_hottest_first(const GArray *profile)
{
    GPtrArray *rows = g_ptr_array_sized_new(profile->len);
    array_for_each (ProfileRow, row, profile)
        if (strcmp(row->symbol, LOST) != 0)
            g_ptr_array_add(rows, row);
    g_ptr_array_sort(rows, hottest_first);
    return rows;
}

gboolean profile_has_debug_info(const GArray *profile)
{
    gboolean sampled = FALSE;
    array_for_each (const ProfileRow, row, profile) {
        if (row->in_program && row->file)
            return TRUE;
        sampled |= row->in_program;
    }
    return !sampled;
}

double profile_unnamed_share(const GArray *profile)
{
    return (double)count_samples(profile, "[un") / (double)MAX(profile_samples(profile), 1);
}

gboolean function_is_untrained(const CellResults *cell, const char *name, const char *file)
{
    array_for_each (const Remark, remark, cell->remarks)
        if (remark->topic == REMARK_UNTRAINED && g_strcmp0(remark->function, name) == 0 &&
            (!file || g_strcmp0(remark->file, file) == 0))
            return TRUE;
    return FALSE;
}

double function_called_share(const CellResults *cell, const char *name)
{
    double called = 0, inlined = 0;
    array_for_each (const ProfileRow, row, cell->profile) {
        if (strcmp(row->host, name) == 0)
            called += (double)row->samples;
        else if (strcmp(row->function, name) == 0)
            inlined += (double)row->samples;
    }
    return called + inlined > 0 ? called / (called + inlined) : NAN;
}

guint function_count_specialised(const CellResults *cell, const char *name)
{
    g_autoptr(GHashTable) clones = g_hash_table_new(NULL, NULL);
    array_for_each (const ProfileRow, row, cell->profile)
        if (strcmp(row->host, name) == 0 && symbol_has_suffix(row->symbol, SUFFIX_SPECIALISED) &&
            !symbol_has_suffix(row->symbol, SUFFIX_COLD))
            g_hash_table_add(clones, (gpointer)row->symbol);
    return g_hash_table_size(clones);
}
