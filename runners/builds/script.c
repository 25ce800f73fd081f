#include "runners/builds/script.h"

#include "matrix/each.h"
#include "matrix/words.h"

#include <string.h>

static void append_word(GString *text, const char *word, const char *folder)
{
    const char *found = strstr(word, folder);
    if (!found) {
        g_autofree char *quoted = word_quote(word);
        g_string_append(text, quoted);
        return;
    }
    // What stands before the folder is an option of ours, and what follows is a name of ours.
    g_string_append_printf(text, "%.*s\"$B", (int)(found - word), word);
    for (const char *c = found + strlen(folder); *c; c++) {
        if (strchr("\"$`\\", *c))
            g_string_append_c(text, '\\');
        g_string_append_c(text, *c);
    }
    g_string_append_c(text, '"');
}

char *script_words(const Build *build, const char *const *words)
{
    GString *text = g_string_new(NULL);
    for (const char *const *word = words; *word; word++)
        append_word(word == words ? text : g_string_append_c(text, ' '), *word, build->folder);
    return g_string_free(text, FALSE);
}

// As a command of its own, or else as what stands before one.
static void append_settings(GString *text, const Build *build, char *const *settings,
                            gboolean alone)
{
    for (; settings && *settings; settings++) {
        const char *value = strchr(*settings, '=');
        if (!value) {
            g_string_append_printf(text, "unset %s; ", *settings);
            continue;
        }
        g_string_append_printf(text, "%s%.*s", alone ? "export " : "", (int)(++value - *settings),
                               *settings);
        append_word(text, value, build->folder);
        g_string_append(text, alone ? "; " : " ");
    }
}

// In a subshell, so that it leaves nothing behind in the shell that it is pasted into.
static char *training_line(const Build *build, const BuildStep *step)
{
    const Workload *workload = build->recipe->workload;
    const gboolean moves = !build->for_script && strcmp(workload->dir, workload->root) != 0;
    if (!moves && !step->environment && !step->needs_subshell)
        return g_strdup(step->script);
    GString *text = g_string_new("(");
    g_autofree char *dir = word_quote(workload->dir);
    if (moves)
        g_string_append_printf(text, "cd %s; ", dir);
    append_settings(text, build, step->environment, TRUE);
    g_string_append_printf(text, "%s%s)", step->script, strchr(step->script, '#') ? "\n" : "");
    return g_string_free(text, FALSE);
}

char *script_step(const Build *build, const BuildStep *step, gboolean tracked)
{
    if (step->script)
        return step->typed ? training_line(build, step) : g_strdup(step->script);
    GString *text = g_string_new(NULL);
    g_auto(GStrv) argv =
        words_concat(WORDS(step->argv), tracked ? WORDS(step->tracking_argv) : NULL);
    g_autofree char *words = script_words(build, WORDS(argv));
    append_settings(text, build, step->environment, FALSE);
    append_settings(text, build, tracked ? step->tracking_environment : NULL, FALSE);
    return g_string_free(g_string_append(text, words), FALSE);
}

static void append_copy(GString *script, const Build *build)
{
    const Workload *workload = build->recipe->workload;
    g_autofree char *words =
        script_words(build, (const char *[]){"copy-project", build_project(build), workload->exe,
                                             build->folder, NULL});
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *tool = word_quote(self ? self : "optmatrix");
    if (build->for_script)
        g_string_append(script, "rm -rf \"$B/tree\"; cp -Rp \"$PROJECT\" \"$B/tree\"\n");
    else
        g_string_append_printf(script, "%s %s\n", tool, words);
}

char *build_script(const Build *build, ScriptPart part)
{
    GString *script = g_string_new(NULL);
    append_settings(script, build, build->environment, TRUE);
    if (script->len)
        g_string_append_c(g_string_truncate(script, script->len - strlen("; ")), '\n');
    pointers_for_each (const BuildPhase, phase, build->phases) {
        if (phase->only_proves || (part == SCRIPT_FINAL && !phase->final))
            continue;
        if (phase->kind == PHASE_PROJECT && (part == SCRIPT_WHOLE || build->for_script))
            append_copy(script, build);
        pointers_for_each (const BuildStep, step, phase->steps) {
            g_autofree char *line = script_step(build, step, FALSE);
            g_string_append_c(g_string_append(script, line), '\n');
        }
    }
    return g_string_free(script, FALSE);
}
