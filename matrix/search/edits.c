#include "matrix/search/edits.h"

#include "matrix/each.h"
#include "matrix/options/options.h"
#include "matrix/pattern.h"
#include "matrix/words.h"

static void add_unit(GPtrArray *units, GHashTable *known, char *const *first, guint count)
{
    char **words = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++)
        words[i] = g_strdup(first[i]);
    g_autofree char *text = words_join(WORDS(words));
    g_ptr_array_add(units, (gpointer)g_intern_string(text));
    g_hash_table_insert(known, units->pdata[units->len - 1], words);
}

// Interned: the compiler, then each flag with its operand, "env A=1" for each setting, and
// "option A=1" for each of the project's options.
static GPtrArray *list_units(const Recipe *recipe, GHashTable *known)
{
    g_auto(GStrv) flags = recipe_typed_flags(recipe);
    GPtrArray *units = g_ptr_array_new();
    add_unit(units, known, recipe->compiler, g_strv_length(recipe->compiler));
    options_for_each (flag, flags)
        add_unit(units, known, flag, option_length(flag));
    for (char **setting = recipe->level_env; setting && *setting; setting++)
        add_unit(units, known, (char *[]){"env", *setting}, 2);
    for (char **option = recipe->options; option && *option; option++)
        add_unit(units, known, (char *[]){"option", *option}, 2);
    return units;
}

// What a flag decides: the same for -O2 and -O3, -fx and -fno-x, -DK=1 and -DK=2.
static gboolean decide_the_same(const char *a, const char *b)
{
    static const char pattern[] = "^'?(?|(-O).*|(-f)(?:cs-)?(profile)(?:-sample)?-use$|(-[fmW])no-("
                                  "[^=]*).*|(--param)[= ]([^=]*).*|([^=]*)=.*)";
    g_autofree char *x = pattern_replace(pattern, a, "\\1\\2");
    g_autofree char *y = pattern_replace(pattern, b, "\\1\\2");
    return strcmp(x, y) == 0;
}

static const char *take_counterpart(GPtrArray *units, const char *unit)
{
    for (guint i = 0; i < units->len; i++)
        if (decide_the_same(units->pdata[i], unit))
            return g_ptr_array_remove_index(units, i);
    return NULL;
}

Edits *edits_between(const Recipe *base, const Recipe *cell)
{
    Edits *edits =
        NEW(Edits, g_array_new(FALSE, FALSE, sizeof(Edit)), g_array_new(FALSE, FALSE, sizeof(Edit)),
            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_strfreev), cell);
    g_autoptr(GPtrArray) old = list_units(base, edits->words);
    g_autoptr(GPtrArray) new = list_units(cell, edits->words);
    for (guint i = 0; i < new->len; i++) {
        Edit part = {.to = new->pdata[i], .is_compiler = i == 0};
        if (part.is_compiler)
            part.from = g_ptr_array_remove_index(old, 0);
        else if (g_ptr_array_remove(old, new->pdata[i]))
            part.from = part.to;
        g_array_append_val(edits->parts, part);
    }
    array_for_each (Edit, part, edits->parts)
        part->from = part->from ? part->from : take_counterpart(old, part->to);
    for (guint i = 0; i < old->len; i++)
        g_array_append_vals(edits->parts, &(Edit){.from = old->pdata[i]}, 1);
    array_for_each (const Edit, part, edits->parts)
        if (part->from != part->to)
            g_array_append_vals(edits->edits, part, 1);
    return edits;
}

Recipe *edits_apply(const Edits *edits, const gboolean *chosen)
{
    Recipe *recipe = recipe_copy(edits->cell);
    recipe_clear_flags(recipe);
    g_clear_pointer(&recipe->level_env, g_strfreev);
    g_strfreev(recipe->options);
    recipe->options = edits->cell->options ? g_new0(char *, 1) : NULL;
    array_for_each (const Edit, part, edits->parts) {
        const char *unit = part->from != part->to && *chosen++ ? part->to : part->from;
        const char *const *words = g_hash_table_lookup(edits->words, unit);
        if (unit && !part->is_compiler && g_str_has_prefix(unit, "env "))
            words_append(&recipe->level_env, words[1]);
        else if (unit && !part->is_compiler && g_str_has_prefix(unit, "option "))
            words_append(&recipe->options, words[1]);
        else if (unit)
            (part->is_compiler ? recipe_set_compiler : recipe_add_flags)(recipe, words);
    }
    return recipe;
}

gboolean edit_implies_options(const Edit *edit)
{
    const char *flag = edit->to ? edit->to : edit->from;
    return edit->is_compiler || g_str_has_prefix(flag, "-O") ||
           globs_match("-fprofile-use* -fprofile-sample-use", flag) ||
           strcmp(flag, "-ffast-math") == 0;
}
