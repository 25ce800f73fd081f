// A user's command with placeholders: "{exe} < {dir}/input.txt". Callers own every result.
#pragma once

#include <glib.h>

typedef struct {
    const char *exe;     // the cell's binary
    const char *dir;     // the workload's folder
    const char *out;     // a run's standard output; only a check has it
    const char *data;    // the folder that `setup` fills
    const char *port;    // a server's
    const char *options; // shell text; only a build command has it
} CommandPaths;

// For a script, which has the build's folder in $B and sets the other two as run_script.h does.
CommandPaths command_script_paths(const char *dir);

// One that helps need not run {exe}: a client, say, or a training command that makes input.
typedef enum { COMMAND_RUNS_EXE, COMMAND_HELPS, COMMAND_CHECKS_OUTPUT } CommandRole;

gboolean command_check(const char *command, CommandRole role, GError **error);
// Refuses a placeholder that is nearly one of `known`.
gboolean command_check_spelling(const char *command, const char *const *known, GError **error);
// Shell text, each path quoted to suit the place where it stands. One that starts with $ is left
// for the shell to expand.
char *command_expand(const char *command, const CommandPaths *paths);
// The same with command_script_paths.
char *command_for_script(const char *command, const char *dir);
// With `exec` before a plain final {exe}.
char *command_replace_shell(const char *command);
// "export A=1 B=2; " as shell text; empty without settings.
char *command_exports(const char *const *settings, const CommandPaths *paths);
// For text that no shell will read.
char *command_fill(const char *text, const CommandPaths *paths);
// The words that could name a file which the command reads; {dir} is filled in, globs are not.
char **command_operands(const char *command, const char *dir);
// With shell text added to the arguments of the last command in it that names {exe}.
char *command_with_arguments(const char *command, const char *arguments);
