#include "matrix/options/price.h"

#include "matrix/each.h"
#include "matrix/words.h"

#include <string.h>

// Where a command line leaves one thing that can be given up.
typedef struct {
    const char *key;       // interned
    CompilerOption option; // the last to set it
    int kept;              // see OptionRow.on
} Setting;

static const char *key_of(const CompilerOption *option)
{
    const guint traits = option->row->traits;
    if (traits & EACH_VALUE)
        return option->plain;
    g_autofree char *name = g_strndup(option->plain, strcspn(option->plain, "="));
    return g_intern_string(traits & EACH_NAME ? name : option->row->what);
}

static Setting *find(const GArray *settings, const char *key)
{
    array_for_each (Setting, setting, settings)
        if (setting->key == key)
            return setting;
    return NULL;
}

static void apply(GArray *settings, const CompilerOption *option);

// The negative form takes back what the positive one gives up, and no more.
// NOLINTNEXTLINE(misc-no-recursion): no option of the table implies itself.
static void apply_implied(GArray *settings, const CompilerOption *option)
{
    g_auto(GStrv) words = g_strsplit(option->row->implies, " ", -1);
    g_autoptr(GArray) implied = options_read(WORDS(words));
    array_for_each (CompilerOption, part, implied) {
        Setting *setting = part->row->implies ? NULL : find(settings, key_of(part));
        part->typed = option->typed;
        if (!option->is_negative || part->row->implies) {
            part->is_negative |= option->is_negative;
            apply(settings, part);
        } else if (setting && setting->kept < 0) {
            g_array_remove_index(settings, (guint)(setting - (Setting *)settings->data));
        }
    }
}

// NOLINTNEXTLINE(misc-no-recursion): likewise.
static void apply(GArray *settings, const CompilerOption *option)
{
    const OptionRow *row = option->row;
    if (row->implies)
        apply_implied(settings, option);
    if (!row->cost)
        return;
    const Setting setting = {key_of(option), *option, option->is_negative ? row->off : row->on};
    Setting *earlier = find(settings, setting.key);
    if (earlier)
        *earlier = setting;
    else
        g_array_append_val(settings, setting);
}

// Setting. A later option overrides an earlier, and only the last -O counts at all.
static GArray *settings_of(const char *const *flags)
{
    g_autoptr(GArray) options = options_read(flags);
    const CompilerOption *level = NULL;
    array_for_each (const CompilerOption, option, options)
        if (g_str_has_prefix(option->plain, "-O"))
            level = option;
    GArray *settings = g_array_new(FALSE, FALSE, sizeof(Setting));
    array_for_each (const CompilerOption, option, options)
        if (option == level || !g_str_has_prefix(option->plain, "-O"))
            apply(settings, option);
    return settings;
}

typedef struct {
    GArray *before, *after; // Setting
    gboolean in_project;
} Change;

// The newest level of CPU whose instructions may all be used.
static int cpu_level(const GArray *settings)
{
    int level = 0;
    array_for_each (const Setting, setting, settings)
        if (setting->kept < 0)
            level = MAX(level, setting->option.row->has);
    return level;
}

static gboolean needs_newer_cpu(const Change *change, const Setting *before, const Setting *after)
{
    if (after && after->kept > 0)
        return FALSE;
    if (before && before->kept > 0)
        return after || cpu_level(change->after) >= before->option.row->needs;
    return after && cpu_level(change->before) < after->option.row->needs;
}

// One of the two may be NULL.
static gboolean is_given_up(const Change *change, const Setting *before, const Setting *after)
{
    const OptionRow *row = (after ? after : before)->option.row;
    if (before && after && before->option.plain == after->option.plain &&
        before->option.is_negative == after->option.is_negative)
        return FALSE;
    if (row->traits & ANY_CHANGE)
        return TRUE;
    if (row->cost == COST_CPUS)
        return needs_newer_cpu(change, before, after);
    const int had = before ? before->kept : 0;
    const int has = after ? after->kept : 0;
    // To ask for the default has a point only where the project's own flags ask for more.
    if (change->in_project && !before && has == 0)
        return MAX(row->on, row->off) > 0;
    return has < had || (has == had && has > 0 && (row->traits & EACH_NAME));
}

typedef struct {
    const char *subject; // interned: "-ffast-math", "Leaving out -fwrapv"
    const OptionRow *row;
} Loss;

static GArray *list_losses(const Change *change)
{
    GArray *losses = g_array_new(FALSE, FALSE, sizeof(Loss));
    array_for_each (const Setting, after, change->after)
        if (is_given_up(change, find(change->before, after->key), after))
            g_array_append_vals(losses, &(Loss){after->option.typed, after->option.row}, 1);
    array_for_each (const Setting, before, change->before) {
        g_autofree char *subject = g_strconcat("Leaving out ", before->option.typed, NULL);
        if (!find(change->after, before->key) && is_given_up(change, before, NULL))
            g_array_append_vals(losses, &(Loss){g_intern_string(subject), before->option.row}, 1);
    }
    return losses;
}

// Takes the losses that have the first one's subject out of `losses`.
static void append_sentence(GString *text, GArray *losses)
{
    const Loss first = g_array_index(losses, Loss, 0);
    g_autoptr(GPtrArray) whats = g_ptr_array_new();
    for (guint i = losses->len; i-- > 0;) {
        const Loss *loss = &g_array_index(losses, Loss, i);
        if (loss->subject != first.subject)
            continue;
        if (!g_ptr_array_find_with_equal_func(whats, loss->row->what, g_str_equal, NULL))
            g_ptr_array_insert(whats, 0, (gpointer)loss->row->what);
        g_array_remove_index(losses, i);
    }
    const char *verb = first.row->cost == COST_UNKNOWN ? "is not known to keep" : "gives up";
    g_string_append_printf(text, "%s %s %s", first.subject, verb, (const char *)whats->pdata[0]);
    for (guint i = 1; i < whats->len; i++)
        g_string_append_printf(text, "%s %s", i + 1 < whats->len ? "," : " and",
                               (const char *)whats->pdata[i]);
    g_string_append(text, ". ");
}

Price price_of_flags(const char *const *base, const char *const *flags, gboolean in_project)
{
    g_autoptr(GArray) before = settings_of(base);
    g_autoptr(GArray) after = settings_of(flags);
    g_autoptr(GArray) losses = list_losses(&(Change){before, after, in_project});
    guint costs = COST_NONE;
    array_for_each (const Loss, loss, losses)
        costs |= loss->row->cost;
    g_autoptr(GString) text = g_string_new(NULL);
    while (losses->len)
        append_sentence(text, losses);
    g_autofree char *valid = g_utf8_make_valid(text->str, -1);
    return (Price){costs, costs ? g_intern_string(g_strchomp(valid)) : NULL};
}

Price price_of_adding(const char *const *base, const char *const *more, gboolean in_project)
{
    g_auto(GStrv) flags = words_concat(base, more);
    return price_of_flags(base, WORDS(flags), in_project);
}
