// A user's command with placeholders: "{exe} < {dir}/input.txt". Callers own every result.
#pragma once

#include <glib.h>

typedef struct {
    const char *exe; // the cell's binary
    const char *dir; // the workload's folder
    const char *out; // a run's standard output; only a check has it
} CommandPaths;

// A training command need not run {exe}: it may prepare input for the next.
typedef enum { COMMAND_RUNS_EXE, COMMAND_TRAINS, COMMAND_CHECKS_OUTPUT } CommandRole;

gboolean command_check(const char *command, CommandRole role, GError **error);
// Shell text, each path quoted to suit the place where it stands.
char *command_expand(const char *command, const CommandPaths *paths);
// The same for a script that has the build's folder in $B.
char *command_for_script(const char *command, const char *dir);
// What to execute: the command's own words, or `sh -c` when it has shell syntax.
char **command_argv(const char *command, const CommandPaths *paths);
// The words that could name a file which the command reads; {dir} is filled in, globs are not.
char **command_operands(const char *command, const char *dir);
