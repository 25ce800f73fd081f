#include "matrix/experiment/command.h"

#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/words.h"

#include <string.h>

// Other braces belong to the shell or to awk, so only a near miss is a mistake.
gboolean command_check_spelling(const char *command, const char *const *known, GError **error)
{
    static const char *const all[] = {"exe", "dir", "data", "port", NULL};
    matches_for_each (match, "(?<!\\$)\\{(\\w+)\\}", command) {
        const char *name = match[1];
        const char *nearest = g_strv_contains(all, name) ? NULL : word_nearest(name, known);
        if (nearest && strcmp(nearest, name) != 0)
            return fail_input(error, "unknown placeholder {%s}; did you mean {%s}?", name, nearest);
    }
    return TRUE;
}

gboolean command_check(const char *command, CommandRole role, GError **error)
{
    g_auto(GStrv) words = words_split(command, error);
    if (!words)
        return FALSE;
    if (!words[0])
        return fail_input(error, "the command is empty");
    const char *const known[] = {"exe", "dir", role == COMMAND_CHECKS_OUTPUT ? "out" : NULL, NULL};
    if (!command_check_spelling(command, known, error))
        return FALSE;
    if (role == COMMAND_RUNS_EXE && !strstr(command, "{exe}"))
        return fail_input(error, "'%s' never runs the cell's binary; write {exe} where it goes",
                          command);
    return TRUE;
}

// NULL unless `text` starts with a placeholder that has a value.
static const char *path_for(const char *text, const CommandPaths *paths)
{
    const char *const known[][2] = {{"{exe}", paths->exe},   {"{dir}", paths->dir},
                                    {"{out}", paths->out},   {"{data}", paths->data},
                                    {"{port}", paths->port}, {"{options}", paths->options}};
    for (gsize i = 0; i < G_N_ELEMENTS(known); i++)
        if (g_str_has_prefix(text, known[i][0]))
            return known[i][1];
    return NULL;
}

char *command_fill(const char *text, const CommandPaths *paths)
{
    GString *filled = g_string_new(NULL);
    for (const char *c = text; *c; c++) {
        const char *path = path_for(c, paths);
        if (path) {
            g_string_append(filled, path);
            c = strchr(c, '}');
        } else {
            g_string_append_c(filled, *c);
        }
    }
    return g_string_free(filled, FALSE);
}

static char *quote_path(const char *path)
{
    return *path == '$' ? g_strdup_printf("\"%s\"", path) : word_quote(path);
}

char *command_expand(const char *command, const CommandPaths *paths)
{
    GString *text = g_string_new(NULL);
    char open_quote = '\0';
    for (const char *c = command; *c; c++) {
        const char *path = c > command && c[-1] == '$' ? NULL : path_for(c, paths);
        if (path) {
            // Step out of the user's quotes for as long as ours are needed.
            g_autofree char *quoted =
                path == paths->options && !open_quote ? g_strdup(path) : quote_path(path);
            const char quote[] = {strcmp(quoted, path) == 0 ? (char)0 : open_quote, '\0'};
            g_string_append_printf(text, "%s%s%s", quote, quoted, quote);
            c = strchr(c, '}');
            continue;
        }
        if (*c == '\\' && open_quote != '\'' && c[1])
            g_string_append_c(text, *c++);
        else if (*c == open_quote)
            open_quote = '\0';
        else if (!open_quote && (*c == '\'' || *c == '"'))
            open_quote = *c;
        g_string_append_c(text, *c);
    }
    return g_string_free(text, FALSE);
}

CommandPaths command_script_paths(const char *dir)
{
    return (CommandPaths){.exe = "$B/program", .dir = dir, .data = "$OM_DATA", .port = "$OM_PORT"};
}

char *command_for_script(const char *command, const char *dir)
{
    const CommandPaths paths = command_script_paths(dir);
    return command_expand(command, &paths);
}

char *command_exports(const char *const *settings, const CommandPaths *paths)
{
    if (!settings || !*settings)
        return g_strdup("");
    GString *text = g_string_new("export");
    for (; *settings; settings++) {
        const char *value = strchr(*settings, '=') + 1;
        g_autofree char *quoted = pattern_matches("\\A(\\{\\w+\\}|[\\w./:,+=-])*\\z", value)
                                      ? g_strdup(value)
                                      : g_shell_quote(value);
        g_autofree char *expanded = command_expand(quoted, paths);
        g_string_append_printf(text, " %.*s%s", (int)(value - *settings), *settings, expanded);
    }
    return g_string_free(g_string_append(text, "; "), FALSE);
}

// A shell that stayed as the program's parent would hide its signal, and its waits for the CPU.
char *command_replace_shell(const char *command)
{
    g_auto(GStrv) parts =
        pattern_first("\\A((?:[^'\"#(`|\\\\\n]*(?:&&|;))? *(?:\\w+=[\\w./:,+-]* +)*)"
                      "(\\{exe\\}(?:>&\\d|[^|&;()`\n])*)\\z",
                      command);
    return parts ? g_strconcat(parts[1], "exec ", parts[2], NULL) : g_strdup(command);
}

char *command_with_arguments(const char *command, const char *arguments)
{
    // Quotes, substitutions and redirections such as 2>&1 do not end a command.
    g_auto(GStrv) parts =
        pattern_first("(?s)\\A((?:(?=.*\\{exe\\})(?:\\\\.|'[^']*'|\"(?:\\\\.|[^\"\\\\])*\"|.))*+"
                      "(?:\\\\.|'[^']*'|\"(?:\\\\.|[^\"\\\\])*\"|`[^`]*`|\\$(\\((?:[^()]|(?2))*\\))"
                      "|[<>][&|]|(?<=\\S)#|[^|&;)#\n])*+)(.*)\\z",
                      command);
    return g_strconcat(g_strchomp(parts[1]), " ", arguments, *parts[3] ? " " : "", parts[3], NULL);
}

char **command_operands(const char *command, const char *dir)
{
    g_autofree char *spaced = g_strdelimit(g_strdup(command), "|&;<>()=`", ' ');
    g_auto(GStrv) words = NULL;
    g_auto(GStrv) operands = g_new0(char *, 1);
    if (!g_shell_parse_argv(spaced, NULL, &words, NULL))
        return g_steal_pointer(&operands);
    for (char **word = words; *word; word++) {
        const char *from_dir = strstr(*word, "{dir}");
        g_autofree char *operand =
            from_dir ? g_strconcat(dir, from_dir + strlen("{dir}"), NULL) : g_strdup(*word);
        if (*operand && *operand != '-' && !strstr(operand, "{exe}"))
            words_append(&operands, operand);
    }
    return g_steal_pointer(&operands);
}
