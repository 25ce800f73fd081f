#include "matrix/search/tweak.h"

#include <math.h>

#include "matrix/words.h"

static char **copy_words(const char *const *words)
{
    return words ? g_strdupv((char **)words) : g_new0(char *, 1);
}

Tweak *tweak_new(const char *const *flags, const char *const *link_flags)
{
    Tweak *tweak = g_new0(Tweak, 1);
    *tweak = (Tweak){.flags = copy_words(flags),
                     .link_flags = copy_words(link_flags),
                     .distance = NAN,
                     .share = NAN};
    g_autofree char *first = words_join(WORDS(tweak->flags));
    g_autofree char *second = words_join(WORDS(tweak->link_flags));
    g_autofree char *label = g_strstrip(g_strconcat(first, " ", second, NULL));
    tweak->label = tweak->option = g_intern_string(label);
    return tweak;
}

Tweak *tweak_from_text(const char *text)
{
    g_auto(GStrv) words = words_split(text, NULL);
    return words ? tweak_new(WORDS(words), NULL) : NULL;
}

void tweak_free(Tweak *tweak)
{
    g_strfreev(tweak->flags);
    g_strfreev(tweak->link_flags);
    g_free(tweak);
}

Recipe *tweak_apply(const Tweak *tweak, const Recipe *recipe)
{
    Recipe *copy = recipe_copy(recipe);
    recipe_add_flags(copy, WORDS(tweak->flags));
    recipe_add_link_flags(copy, WORDS(tweak->link_flags));
    return copy;
}

GPtrArray *tweaks_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)tweak_free);
}

Tweak *tweaks_join(Tweak *const *tweaks, guint count)
{
    g_auto(GStrv) first = g_new0(char *, 1);
    g_auto(GStrv) second = g_new0(char *, 1);
    for (guint i = 0; i < count; i++) {
        words_extend(&first, WORDS(tweaks[i]->flags));
        words_extend(&second, WORDS(tweaks[i]->link_flags));
    }
    return tweak_new(WORDS(first), WORDS(second));
}
