// The commands. Each gets the arguments from its own name on, and returns the exit code.
#pragma once

#include <glib.h>

typedef enum {
    EXIT_DONE = 0,
    EXIT_REGRESSION = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_CELL_FAILED = 3,
    EXIT_CANNOT_GO_ON = 4,
    EXIT_SIGNAL_BASE = 128,
    EXIT_ERROR = EXIT_CANNOT_GO_ON, // with `error` set, from which main picks the code
} ExitCode;

ExitCode command_run(char **arguments, GError **error);
ExitCode command_compare(char **arguments, GError **error);
ExitCode command_plan(char **arguments, GError **error);
ExitCode command_report(char **arguments, GError **error);
ExitCode command_history(char **arguments, GError **error);
ExitCode command_diff(char **arguments, GError **error);
ExitCode command_why(char **arguments, GError **error);
ExitCode command_reduce(char **arguments, GError **error);
ExitCode command_bug(char **arguments, GError **error);
ExitCode command_bisect(char **arguments, GError **error);
ExitCode command_init(char **arguments, GError **error);
ExitCode command_copy_project(char **arguments, GError **error);
ExitCode command_with_server(char **arguments, GError **error);
ExitCode command_sample_profile(char **arguments, GError **error);
ExitCode command_export(char **arguments, GError **error);
ExitCode command_doctor(char **arguments, GError **error);

// How --why ends a run. The folder must not be locked. Running out of time is no failure.
gboolean why_follow_run(const char *folder, GError **error);
