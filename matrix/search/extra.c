#include "matrix/search/extra.h"

#include <math.h>

#include "matrix/pattern.h"
#include "matrix/words.h"

static char **copy_words(const char *const *words)
{
    return words ? g_strdupv((char **)words) : g_new0(char *, 1);
}

Extra *extra_new(const char *const *flags, const char *const *link_flags)
{
    Extra *extra = NEW(Extra, .flags = copy_words(flags), .link_flags = copy_words(link_flags),
                       .distance = NAN, .share = NAN);
    g_autofree char *first = words_join(WORDS(extra->flags));
    g_autofree char *second = words_join(WORDS(extra->link_flags));
    g_autofree char *label = g_strstrip(g_strconcat(first, " ", second, NULL));
    extra->label = extra->option = g_intern_string(label);
    return extra;
}

Extra *extra_from_text(const char *text)
{
    g_auto(GStrv) words = words_split(text, NULL);
    return words ? extra_new(WORDS(words), NULL) : NULL;
}

Extra *extra_from_label(const char *label)
{
    g_autofree char *text = pattern_replace(" -Wl,-plugin-opt=\\S+", label, "");
    return extra_from_text(text);
}

Recipe *extra_apply(const Extra *extra, const Recipe *recipe)
{
    Recipe *copy = recipe_copy(recipe);
    recipe_add_flags(copy, WORDS(extra->flags));
    recipe_add_link_flags(copy, WORDS(extra->link_flags));
    return copy;
}

Recipe *extra_apply_for_trial(const Extra *extra, const Recipe *recipe)
{
    Recipe *copy = extra_apply(extra, recipe);
    copy->replacement = extra->replacement;
    return copy;
}

GPtrArray *extras_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)extra_free);
}

Extra *extras_join(Extra *const *extras, guint count)
{
    g_auto(GStrv) first = g_new0(char *, 1);
    g_auto(GStrv) second = g_new0(char *, 1);
    for (guint i = 0; i < count; i++) {
        words_extend(&first, WORDS(extras[i]->flags));
        words_extend(&second, WORDS(extras[i]->link_flags));
    }
    return extra_new(WORDS(first), WORDS(second));
}
