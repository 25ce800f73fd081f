#include "matrix/experiment/command.h"

#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/words.h"

#include <string.h>

enum { PLACEHOLDER_LENGTH = 5 };

gboolean command_check(const char *command, CommandRole role, GError **error)
{
    g_auto(GStrv) words = words_split(command, error);
    if (!words)
        return FALSE;
    if (!words[0])
        return fail_input(error, "the command is empty");

    // Other braces belong to the shell or to awk, so only a near miss is a mistake.
    const char *const known[] = {"exe", "dir", role == COMMAND_CHECKS_OUTPUT ? "out" : NULL, NULL};
    g_autoptr(GRegex) braces = g_regex_new("(?<!\\$)\\{(\\w+)\\}", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(braces, command, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        const char *nearest = word_nearest(name, known);
        if (nearest && strcmp(nearest, name) != 0)
            return fail_input(error, "unknown placeholder {%s}; did you mean {%s}?", name, nearest);
    }
    if (role == COMMAND_RUNS_EXE && !strstr(command, "{exe}"))
        return fail_input(error, "'%s' never runs the cell's binary; write {exe} where it goes",
                          command);
    return TRUE;
}

static const char *path_for(const char *text, const CommandPaths *paths)
{
    if (g_str_has_prefix(text, "{exe}"))
        return paths->exe;
    if (g_str_has_prefix(text, "{dir}"))
        return paths->dir;
    return g_str_has_prefix(text, "{out}") ? paths->out : NULL;
}

// In a script, a path that starts with $B is left for the shell to expand.
static char *expand(const char *command, const CommandPaths *paths, gboolean for_script)
{
    GString *text = g_string_new(NULL);
    char open_quote = '\0';
    for (const char *c = command; *c; c++) {
        const char *path = c > command && c[-1] == '$' ? NULL : path_for(c, paths);
        if (path) {
            // Step out of the user's quotes for as long as ours are needed.
            g_autofree char *quoted = for_script && g_str_has_prefix(path, "$B/")
                                          ? g_strdup_printf("\"%s\"", path)
                                          : word_quote(path);
            const char quote[] = {strcmp(quoted, path) == 0 ? (char)0 : open_quote, '\0'};
            g_string_append_printf(text, "%s%s%s", quote, quoted, quote);
            c += PLACEHOLDER_LENGTH - 1;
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

char *command_expand(const char *command, const CommandPaths *paths)
{
    return expand(command, paths, FALSE);
}

char *command_for_script(const char *command, const char *dir)
{
    return expand(command, &(CommandPaths){.exe = "$B/program", .dir = dir}, TRUE);
}

// A shell that stayed as the program's parent would hide its signal, and its waits for the CPU.
static char *replace_shell(const char *command)
{
    g_auto(GStrv) parts =
        pattern_first("\\A((?:[^'\"#(`|\\\\\n]*(?:&&|;))? *(?:\\w+=[\\w./:,+-]* +)*)"
                      "(\\{exe\\}(?:>&\\d|[^|&;()`\n])*)\\z",
                      command);
    return parts ? g_strconcat(parts[1], "exec ", parts[2], NULL) : g_strdup(command);
}

char **command_argv(const char *command, const CommandPaths *paths)
{
    g_autofree char *text = command_expand(command, paths);
    g_auto(GStrv) words = NULL;
    if (!strpbrk(command, "|&;<>()$`*?[~#!\n") && g_shell_parse_argv(text, NULL, &words, NULL)) {
        // A first word that is no program is an assignment or a built-in, or the shell's to refuse.
        char *program = g_path_is_absolute(words[0]) || !strchr(words[0], '/')
                            ? g_find_program_in_path(words[0])
                            : NULL;
        if (program) {
            g_free(words[0]);
            words[0] = program;
            return g_steal_pointer(&words);
        }
    }
    g_autofree char *direct = replace_shell(command);
    g_autofree char *script = command_expand(direct, paths);
    return g_strdupv((char *[]){"/bin/sh", "-c", script, NULL});
}

char **command_operands(const char *command, const char *dir)
{
    g_autofree char *spaced = g_strdelimit(g_strdup(command), "|&;<>()=`", ' ');
    g_auto(GStrv) words = NULL;
    g_autoptr(GStrvBuilder) operands = g_strv_builder_new();
    if (!g_shell_parse_argv(spaced, NULL, &words, NULL))
        return g_strv_builder_end(operands);
    for (char **word = words; *word; word++) {
        const char *from_dir = strstr(*word, "{dir}");
        g_autofree char *operand =
            from_dir ? g_strconcat(dir, from_dir + PLACEHOLDER_LENGTH, NULL) : g_strdup(*word);
        if (*operand && *operand != '-' && !strstr(operand, "{exe}"))
            g_strv_builder_add(operands, operand);
    }
    return g_strv_builder_end(operands);
}
