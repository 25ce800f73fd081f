#include "matrix/experiment/run_script.h"

#include "matrix/embedded.h"
#include "matrix/words.h"

#include <string.h>

#define SERVER_SCRIPT "matrix/experiment/server.sh"

char *run_script_exports(const RunContext *context, RunPart part)
{
    g_auto(GStrv) settings = words_concat(WORDS(context->workload->env),
                                          part == RUN_PROGRAM ? WORDS(context->level_env) : NULL);
    return command_exports(WORDS(settings), &context->paths);
}

char *run_script_command(const RunContext *context, const char *command, RunPart part)
{
    g_autofree char *exports = run_script_exports(context, part);
    g_autofree char *text = command_expand(command, &context->paths);
    return g_strconcat(exports, text, NULL);
}

// A command may end in a comment.
static char *in_subshell(const char *text)
{
    const char *opening = *text == '(' ? "( " : "(";
    return g_strconcat(opening, text, strchr(text, '#') ? "\n)" : ")", NULL);
}

static char *helper_in_subshell(const RunContext *context, const char *command)
{
    g_autofree char *text = run_script_command(context, command, RUN_HELPER);
    return in_subshell(text);
}

static gboolean is_one_program(const char *command)
{
    return g_str_has_prefix(command, "{exe}") && !strpbrk(command, "|&;(\n");
}

// As one program, which `pin` starts: taskset pins nothing else.
static char *pinned(const RunContext *context, const char *command, const char *pin)
{
    g_autofree char *text = command_expand(command, &context->paths);
    if (is_one_program(command))
        return g_strconcat(pin, text, NULL);
    g_autofree char *quoted = g_shell_quote(text);
    return g_strconcat(strstr(text, "$B") ? "env B=\"$B\" " : "", pin, "sh -c ", quoted, NULL);
}

char *run_script_setup(const RunContext *context, const char *parent)
{
    const Workload *workload = context->workload;
    GString *script = g_string_new(NULL);
    g_autofree char *making = g_strjoin(" -p ", "mktemp -d", parent, NULL);
    if (run_uses_data(workload))
        g_string_append_printf(script, "export OM_DATA=\"$(%s)\"\n", making);
    if (workload->setup) {
        g_autofree char *command = g_strconcat("cd {dir} || exit; ", workload->setup, NULL);
        g_autofree char *text = helper_in_subshell(context, command);
        g_string_append_printf(script, "%s\n", text);
    }
    return g_string_free(script, FALSE);
}

static void append_server(GString *script, const RunContext *context, const char *pin)
{
    const char *typed = context->workload->serve;
    g_autofree char *direct =
        is_one_program(typed) ? g_strdup(typed) : command_replace_shell(typed);
    g_autofree char *program = pinned(context, direct, pin);
    g_autofree char *exports = run_script_exports(context, RUN_PROGRAM);
    g_autofree char *serve = g_strconcat(exports, "exec ", program, NULL);
    const char *exe = g_str_has_prefix(context->paths.exe, "$B/") ? context->paths.exe : "";
    g_autofree char *started = in_subshell(serve);
    g_autofree char *ready = helper_in_subshell(context, run_ready_command(context->workload));
    g_string_append_printf(script,
                           "%s </dev/null >&2 &\nserver=$! served=\"%s\"\nis_ready() { %s; }\n%s",
                           started, exe, ready, embedded_part(SERVER_SCRIPT, "wait"));
}

char *run_script_opening(const RunContext *context, const char *pin)
{
    const Workload *workload = context->workload;
    GString *script = g_string_new(workload->serve ? embedded_part(SERVER_SCRIPT, "port") : "");
    if (workload->prepare) {
        g_autofree char *text = helper_in_subshell(context, workload->prepare);
        g_string_append_printf(script, "%s >&2 || exit\n", text);
    }
    if (workload->serve)
        append_server(script, context, pin);
    return g_string_free(script, FALSE);
}

char *run_script(const RunContext *context, const char *const *commands, const char *pin,
                 const char *client_pin)
{
    g_autofree char *opening = run_script_opening(context, pin);
    g_autoptr(GString) script = g_string_new(opening);
    const RunPart part = run_part(context->workload);
    const char *before = part == RUN_PROGRAM ? pin : client_pin;
    g_autofree char *exports = run_script_exports(context, part);
    for (; *commands; commands++) {
        g_autofree char *bare = *before ? pinned(context, *commands, before)
                                        : command_expand(*commands, &context->paths);
        g_autofree char *text = g_strconcat(exports, bare, NULL);
        const gboolean is_bare = !*opening && !*exports;
        g_autofree char *apart = is_bare ? g_strdup(text) : in_subshell(text);
        const char *separator = commands[1] ? "\n" : "";
        g_string_append_printf(script, "%s%s", apart, *opening ? " || exit\n" : separator);
    }
    return *opening ? g_strdup_printf("(\n%s)", script->str) : g_strdup(script->str);
}
