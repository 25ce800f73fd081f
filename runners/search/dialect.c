#include "runners/search/dialect.h"

#include "matrix/each.h"
#include "matrix/options/options.h"
#include "matrix/pattern.h"
#include "matrix/text/option_values.h"
#include "matrix/words.h"

Extra *dialect_fit(const Build *build, const Extra *extra)
{
    const Dialect *dialect = dialect_of(build->toolchain);
    g_auto(GStrv) link_flags = build->recipe->lto != LTO_OFF && dialect->for_lto_link
                                   ? dialect->for_lto_link(WORDS(extra->flags))
                                   : NULL;
    Extra *fitted = extra_new(WORDS(extra->flags), WORDS(link_flags));
    fitted->option = extra->option;
    fitted->breadth = extra->breadth;
    fitted->unscreened = extra->unscreened;
    return fitted;
}

char *dialect_link_option(const Build *build, const char *flag)
{
    return build->toolchain->family->has_llvm_ir && build->recipe->lto != LTO_OFF
               ? pattern_capture("\\A-Wl,(?:-plugin-opt=|-mllvm[,=])(-[^,]+)\\z", flag)
               : NULL;
}

GArray *dialect_differences(const Dialect *dialect, const Recipe *from, const Recipe *to)
{
    GArray *edits = g_array_new(FALSE, FALSE, sizeof(Edit));
    if (!dialect->in_force)
        return edits;
    g_autoptr(GArray) before = dialect->in_force(from);
    g_autoptr(GArray) after = dialect->in_force(to);
    array_for_each (const GccOption, option, after)
        array_for_each (const GccOption, old, before)
            if (old->name == option->name && old->flag != option->flag)
                g_array_append_vals(edits, &(Edit){old->flag, option->flag, FALSE}, 1);
    return edits;
}

char *dialect_ask(const Build *build, const char *const *more)
{
    g_auto(GStrv) command = words_concat(WORDS(build->toolchain->query), more);
    char *text = child_query(WORDS(command), build->toolchain->folder);
    return text ? text : g_strdup("");
}

void dialect_add_values(GPtrArray *extras, const GArray *values, const char *const *before,
                        const char *unwanted)
{
    array_for_each (const OptionValue, value, values) {
        if (pattern_matches(unwanted, value->option))
            continue;
        g_auto(GStrv) flags = words_concat(before, (const char *[]){value->flag, NULL});
        if (!options_are_worth_trying(WORDS(flags)))
            continue;
        Extra *extra = extra_new(WORDS(flags), NULL);
        extra->option = value->option;
        extra->breadth = value->is_number ? BREADTH_LIMIT : BREADTH_SWITCH;
        g_ptr_array_add(extras, extra);
    }
}
