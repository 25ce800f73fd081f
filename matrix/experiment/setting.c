#include "matrix/experiment/setting.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/words.h"

#include <string.h>

#define VALUE_START "(?:[=:\\[(]|[\\[(][^{}\\])]*,)\\s*"
#define WORD "[^\\s,;=:\"(){}\\[\\]]"

// libconfig says only "syntax error". These find the usual causes in that line, whose strings are
// emptied; \1 is the culprit.
static const struct {
    const char *pattern, *cause;
} syntax_mistakes[] = {
    {"[=:]\\s*-?\\d+,\\d", "a decimal comma; write numbers with a dot"},
    {VALUE_START "(?![-+]?(?:0x[[:xdigit:]]+|[\\d.]+(?:[eE][-+]?\\d+)?)L*(?!" WORD "))(\\d" WORD
                 "*)",
     "\\1 is not a number; leave out the unit, or put text in double quotes"},
    {VALUE_START "(?![-+]?[\\d.]|(?i:true|false)(?!" WORD "))(" WORD "++)(?!\\s*[=:])",
     "text needs double quotes: \"\\1\""},
    {"(?:^|[\\s{;,])((?:[\\d_-]|" WORD "*[+.%])" WORD "*)\\s*[=:]",
     "'\\1' cannot be a key: start with a letter, then use letters, digits, '-' and '_'"},
    {"\\[\\s*\\{", "a list of groups takes ( ), not [ ]"},
    {"[\\[(][^{}\\])]*;", "';' inside a list: separate items with commas, and close it first"},
};

// From the start of the text, since a string may open on an earlier line.
static char *line_without_strings(const char *text, int number)
{
    enum { LONGEST_LINE = 4096 };
    const char *end = strchrnul(text, '\n');
    for (int i = 1; i < number && *end; i++)
        end = strchrnul(end + 1, '\n');
    g_autofree char *head = g_strndup(text, (gsize)(end - text));
    g_autofree char *bare = pattern_replace("(?s)\"(?:[^\"\\\\]++|\\\\.)*+\"?", head, "\"\"");
    const char *newline = bare ? strrchr(bare, '\n') : NULL;
    return g_strndup(newline ? newline + 1 : bare, LONGEST_LINE);
}

static char *explain_syntax(const config_t *config, const SourceText *source)
{
    g_autofree char *bare = line_without_strings(source->text->str, config_error_line(config));
    const gboolean is_vague = strcmp(config_error_text(config), "syntax error") == 0;
    for (gsize i = 0; bare && is_vague && i < G_N_ELEMENTS(syntax_mistakes); i++) {
        g_autoptr(GRegex) regex = g_regex_new(syntax_mistakes[i].pattern, G_REGEX_RAW, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(regex, bare, 0, &match))
            return g_match_info_expand_references(match, syntax_mistakes[i].cause, NULL);
    }
    return g_strdup(config_error_text(config));
}

SettingFile *setting_file_read(const char *path, GError **error)
{
    SourceText *source = source_text_read(path, error);
    if (!source)
        return NULL;
    g_autoptr(SettingFile) file = g_new0(SettingFile, 1);
    file->source = source;
    config_init(&file->config);
    if (!config_read_string(&file->config, source->text->str)) {
        g_autofree char *cause = explain_syntax(&file->config, source);
        fail_input(error, "%s: %s",
                   source_text_origin(source, (guint)config_error_line(&file->config)), cause);
        return NULL;
    }
    config_setting_set_hook(config_root_setting(&file->config), source);
    return g_steal_pointer(&file);
}

void setting_file_free(SettingFile *file)
{
    config_destroy(&file->config);
    source_text_free(file->source);
    g_free(file);
}

const char *setting_origin(const config_setting_t *setting)
{
    const SourceText *source = config_setting_get_hook(config_root_setting(setting->config));
    return source_text_origin(source, config_setting_source_line(setting));
}

const config_setting_t *setting_place(const config_setting_t *group, const char *key)
{
    const config_setting_t *member = config_setting_get_member(group, key);
    return member ? member : group;
}

guint setting_count(const config_setting_t *setting)
{
    return (guint)config_setting_length(setting);
}

static gboolean is_sequence(const config_setting_t *setting)
{
    return config_setting_is_array(setting) || config_setting_is_list(setting);
}

GPtrArray *setting_items(const config_setting_t *setting)
{
    GPtrArray *items = g_ptr_array_new();
    if (!is_sequence(setting))
        g_ptr_array_add(items, (gpointer)setting);
    for (guint i = 0; is_sequence(setting) && i < setting_count(setting); i++)
        g_ptr_array_add(items, config_setting_get_elem(setting, i));
    return items;
}

gboolean setting_check_group(const config_setting_t *setting, const char *what,
                             const char *const *known, GError **error)
{
    if (!config_setting_is_group(setting))
        return setting_error(error, setting, "%s must be a group: { key = value; ... }", what);
    for (guint i = 0; known && i < setting_count(setting); i++) {
        const config_setting_t *member = config_setting_get_elem(setting, i);
        const char *key = config_setting_name(member);
        if (!g_strv_contains(known, key)) {
            g_autofree char *advice = word_suggest(key, known);
            return setting_error(error, member, "unknown key '%s' in %s; %s", key, what, advice);
        }
    }
    return TRUE;
}

gboolean setting_string(const config_setting_t *group, const char *key, char **text, GError **error)
{
    const config_setting_t *member = config_setting_get_member(group, key);
    if (!member)
        return TRUE;
    if (config_setting_type(member) != CONFIG_TYPE_STRING)
        return setting_error(error, member, "'%s' must be one string in double quotes", key);
    g_free(*text);
    *text = g_strdup(config_setting_get_string(member));
    return TRUE;
}

gboolean setting_strings(const config_setting_t *group, const char *key, char ***texts,
                         GError **error)
{
    const config_setting_t *member = config_setting_get_member(group, key);
    if (!member)
        return TRUE;
    g_auto(GStrv) found = g_new0(char *, 1);
    owned_for_each (const config_setting_t, item, setting_items(member)) {
        if (config_setting_type(item) != CONFIG_TYPE_STRING)
            return setting_error(error, member, "'%s' must be a string or a list of strings", key);
        words_append(&found, config_setting_get_string(item));
    }
    g_strfreev(*texts);
    *texts = g_steal_pointer(&found);
    return TRUE;
}

gboolean setting_words(const config_setting_t *group, const char *key, char ***words,
                       GError **error)
{
    g_auto(GStrv) texts = NULL;
    if (!setting_strings(group, key, &texts, error))
        return FALSE;
    if (!texts)
        return TRUE;
    g_autofree char *joined = g_strjoinv(" ", texts);
    g_strfreev(*words);
    *words = words_split(joined, error);
    return *words || fail_at(error, setting_origin(setting_place(group, key)));
}

// NULL for what is neither a number nor a string.
static char *scalar_as_text(const config_setting_t *setting)
{
    if (config_setting_type(setting) == CONFIG_TYPE_FLOAT)
        return g_strdup_printf("%.15g", config_setting_get_float(setting));
    if (config_setting_is_number(setting))
        return g_strdup_printf("%lld", config_setting_get_int64(setting));
    return g_strdup(config_setting_get_string(setting));
}

char *setting_as_text(const config_setting_t *setting, GError **error)
{
    g_auto(GStrv) texts = g_new0(char *, 1);
    owned_for_each (const config_setting_t, item, setting_items(setting)) {
        g_autofree char *text = scalar_as_text(item);
        if (!text) {
            setting_error(error, setting, "'%s' must be a number or a string",
                          config_setting_name(setting));
            return NULL;
        }
        words_append(&texts, text);
    }
    return g_strjoinv(",", texts);
}
