#include "matrix/search/edits.h"

#include "matrix/pattern.h"
#include "matrix/words.h"

// Interned: the compiler, then each flag with its operand.
static GPtrArray *split_command(const char *command)
{
    static const char *const with_operand[] = {
        "-mllvm",  "-Xclang", "-Xlinker", "-Xassembler", "--param", "-include", "-isystem",
        "-iquote", "-target", "-B",       "-D",          "-U",      "-I",       "-L",
        "-l",      "-T",      "-u",       "-x",          "-z",      NULL};
    g_auto(GStrv) words = words_split(command, NULL);
    GPtrArray *units = g_ptr_array_new();
    for (guint first = 0, end = 1; words && words[first]; first = end++) {
        while (first == 0 && words[end] && !strchr("-@", *words[end]))
            end++;
        end += words[end] && g_strv_contains(with_operand, words[first]);
        g_autofree char **own = g_new0(char *, end - first + 1);
        memcpy(own, words + first, (end - first) * sizeof *own);
        g_autofree char *unit = words_join(WORDS(own));
        g_ptr_array_add(units, (gpointer)g_intern_string(unit));
    }
    return units;
}

// What a flag decides: the same for -O2 and -O3, -fx and -fno-x, -DK=1 and -DK=2.
static gboolean decide_the_same(const char *a, const char *b)
{
    static const char pattern[] =
        "^'?(?|(-O).*|(-[fmW])no-([^=]*).*|(--param)[= ]([^=]*).*|([^=]*)=.*)";
    g_autofree char *x = pattern_replace(pattern, a, "\\1\\2");
    g_autofree char *y = pattern_replace(pattern, b, "\\1\\2");
    return strcmp(x, y) == 0;
}

static const char *take_rival(GPtrArray *units, const char *unit)
{
    for (guint i = 0; i < units->len; i++)
        if (decide_the_same(units->pdata[i], unit))
            return g_ptr_array_remove_index(units, i);
    return NULL;
}

Edits *edits_between(const char *base, const char *cell)
{
    g_autoptr(GPtrArray) old = split_command(base);
    g_autoptr(GPtrArray) new = split_command(cell);
    Edits *edits = g_new0(Edits, 1);
    *edits =
        (Edits){g_array_new(FALSE, FALSE, sizeof(Edit)), g_array_new(FALSE, FALSE, sizeof(Edit))};
    for (guint i = 0; i < new->len; i++) {
        Edit part = {.to = new->pdata[i], .is_compiler = i == 0};
        if (part.is_compiler)
            part.from = g_ptr_array_remove_index(old, 0);
        else if (g_ptr_array_remove(old, new->pdata[i]))
            part.from = part.to;
        g_array_append_val(edits->parts, part);
    }
    for (guint i = 0; i < edits->parts->len; i++) {
        Edit *part = &g_array_index(edits->parts, Edit, i);
        part->from = part->from ? part->from : take_rival(old, part->to);
    }
    for (guint i = 0; i < old->len; i++)
        g_array_append_vals(edits->parts, &(Edit){.from = old->pdata[i]}, 1);
    for (guint i = 0; i < edits->parts->len; i++) {
        const Edit *part = &g_array_index(edits->parts, Edit, i);
        if (part->from != part->to)
            g_array_append_vals(edits->edits, part, 1);
    }
    return edits;
}

void edits_free(Edits *edits)
{
    g_array_unref(edits->edits);
    g_array_unref(edits->parts);
    g_free(edits);
}

char *edits_apply(const Edits *edits, const gboolean *chosen)
{
    GString *command = g_string_new(NULL);
    for (guint i = 0; i < edits->parts->len; i++) {
        const Edit *part = &g_array_index(edits->parts, Edit, i);
        const char *unit = part->from != part->to && *chosen++ ? part->to : part->from;
        if (unit)
            g_string_append_printf(command, "%s%s", command->len ? " " : "", unit);
    }
    return g_string_free(command, FALSE);
}

char *command_flags(const char *command)
{
    g_autoptr(GPtrArray) units = split_command(command);
    g_ptr_array_add(units, NULL);
    return g_strjoinv(" ", (char **)units->pdata + 1);
}
