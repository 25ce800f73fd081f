#include "cli/commands.h"
#include "cli/terminal.h"
#include "matrix/embedded.h"
#include "matrix/error.h"
#include "matrix/version.h"
#include "matrix/words.h"
#include "runners/process/interrupt.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name;
    ExitCode (*run)(char **arguments, GError **error);
} commands[] = {
    {"run", command_run},       {"compare", command_compare},
    {"plan", command_plan},     {"report", command_report},
    {"diff", command_diff},     {"bug", command_bug},
    {"bisect", command_bisect}, {"init", command_init},
    {"doctor", command_doctor}, {"copy-project", command_copy_project},
    {"why", command_why},       {"history", command_history},
    {"reduce", command_reduce}, {"sample-profile", command_sample_profile},
    {"export", command_export},
};

static ExitCode dispatch(char **arguments, GError **error)
{
    char *as_option[] = {arguments[1], "--help", NULL};
    if (strcmp(arguments[0], "help") == 0 && arguments[1])
        arguments = as_option;
    const char *name = arguments[0];
    if (strcmp(name, "with-server") == 0) // a step of a build, and not for people
        return command_with_server(arguments, error);
    const char *names[G_N_ELEMENTS(commands) + 1] = {NULL};
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (strcmp(name, commands[i].name) == 0)
            return commands[i].run(arguments, error);
        names[i] = commands[i].name;
    }
    if (strcmp(name, "--version") == 0) {
        (void)puts("optmatrix " OPTMATRIX_VERSION);
    } else if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, name)) {
        (void)fputs(embedded("cli/help.txt"), stdout);
    } else {
        g_autofree char *advice = word_suggest(name, names);
        fail_input(error, "unknown command '%s'; %s", name, advice);
    }
    return EXIT_DONE;
}

static int exit_code_of(const GError *error)
{
    if (g_error_matches(error, OPTMATRIX_ERROR, ERROR_INTERRUPTED))
        return EXIT_SIGNAL_BASE + interrupt_signal();
    if (g_error_matches(error, OPTMATRIX_ERROR, ERROR_CELL_FAILED))
        return EXIT_CELL_FAILED;
    return g_error_matches(error, OPTMATRIX_ERROR, ERROR_INPUT) ? EXIT_BAD_INPUT
                                                                : EXIT_CANNOT_GO_ON;
}

// Called from a signal handler.
static void end_at_once(int signal_number)
{
    const char *message =
        signal_number ? "\noptmatrix: stopped by a signal; repeat the command to resume\n"
                      : "\noptmatrix: the time limit ran out; repeat the command to resume\n";
    G_GNUC_UNUSED const gssize written = write(STDERR_FILENO, message, strlen(message));
    _exit(signal_number ? EXIT_SIGNAL_BASE + signal_number : EXIT_CANNOT_GO_ON);
}

int main(int argc, char **argv)
{
    // Only the character set: numbers keep their dot.
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    if (argc < 2) {
        (void)fputs(embedded("cli/help.txt"), stderr);
        return EXIT_BAD_INPUT;
    }
    interrupt_set_last_resort(end_at_once);
    g_autoptr(GError) error = NULL;
    const ExitCode code = dispatch(argv + 1, &error);
    terminal_end_progress();
    if ((fflush(stdout) != 0 || ferror(stdout)) && !error)
        fail_errno(&error, "cannot write the output");
    if (!error)
        return (int)code;
    terminal_print_line("optmatrix: ", error->message);
    return exit_code_of(error);
}
