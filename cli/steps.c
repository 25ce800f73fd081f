// The commands that are steps of a build, which the printed scripts use too.
#include "cli/commands.h"
#include "cli/options.h"
#include "matrix/words.h"
#include "runners/builds/pgo/samples.h"
#include "runners/builds/project/project.h"
#include "runners/builds/project/tree.h"
#include "runners/builds/served_run.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

// It ends as the command did, so that a crash in training is seen as one.
static ExitCode record(const char *samples, char **command, GError **error)
{
    int status = 0;
    if (!samples_record(samples, WORDS(command), &status, error))
        return EXIT_ERROR;
    if (!WIFSIGNALED(status))
        return (ExitCode)WEXITSTATUS(status);
    (void)fflush(NULL);
    (void)signal(WTERMSIG(status), SIG_DFL);
    (void)raise(WTERMSIG(status));
    return EXIT_CANNOT_GO_ON;
}

ExitCode command_sample_profile(char **arguments, GError **error)
{
    if (g_strv_length(arguments) > 3 && strcmp(arguments[1], "record") == 0)
        return record(arguments[2], arguments + 3, error);
    const Usage usage = {NULL, "'record', a file and a command, or a format and three paths",
                         .least = 4, .most = 4};
    char **operands = options_parse(&usage, NULL, arguments);
    return samples_write_profile(operands[1], operands[0], operands[2], operands[3], error)
               ? EXIT_DONE
               : EXIT_ERROR;
}

ExitCode command_copy_project(char **arguments, GError **error)
{
    const Usage usage = {NULL, "a project's folder, its program and a folder to fill", .least = 3,
                         .most = 3};
    char **operands = options_parse(&usage, NULL, arguments);
    g_autofree char *dir = g_canonicalize_filename(operands[0], NULL);
    g_autofree char *folder = g_canonicalize_filename(operands[2], NULL);
    g_autofree char *tree = g_build_filename(folder, "tree", NULL);
    g_autofree char *foreign = project_find_foreign(folder);
    if (!g_file_test(dir, G_FILE_TEST_IS_DIR))
        options_refuse("there is no folder %s", operands[0]);
    if (foreign)
        options_refuse("%s is no copy of optmatrix's, and would be overwritten", foreign);
    return tree_copy_with_git(dir, operands[1], tree, error) &&
                   project_write_wrappers(folder, error)
               ? EXIT_DONE
               : EXIT_ERROR;
}

ExitCode command_with_server(char **arguments, GError **error)
{
    gboolean succeeded = FALSE;
    if (!served_run(arguments + 1, &succeeded, error))
        return EXIT_ERROR;
    return succeeded ? EXIT_DONE : EXIT_CELL_FAILED;
}
