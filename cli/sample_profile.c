#include "cli/commands.h"

#include "cli/options.h"
#include "matrix/error.h"
#include "matrix/words.h"
#include "runners/builds/pgo/samples.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

// It ends as the command did, so that a crash in training is seen as one.
static ExitCode record(const char *samples, char **command, GError **error)
{
    int status = 0;
    if (!samples_record(samples, WORDS(command), &status, error))
        return EXIT_CANNOT_GO_ON;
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
    const Usage usage = {
        "record SAMPLES COMMAND... | FORMAT SAMPLES TOP PROFILE",
        "The steps of pgo = \"sample\", to repeat by hand. 'record' runs COMMAND and adds its\n"
        "samples to the file SAMPLES. The other form writes those that fell in the program TOP,\n"
        "or in the binaries below the folder TOP, to PROFILE. FORMAT is llvm, gcov1 (up to\n"
        "GCC 11), gcov2 (up to 15) or gcov3. The binaries need debug information.",
        "Examples:\n"
        "  optmatrix sample-profile record samples ./app input\n"
        "  optmatrix sample-profile llvm samples ./app app.prof\n",
        NULL, NULL};
    g_auto(GStrv) operands = options_parse(&usage, arguments, error);
    if (!operands ||
        (g_strv_length(operands) != 4 &&
         !fail_input(error, "give 'record', a file and a command, or a format and three paths; see "
                            "'optmatrix sample-profile --help'")))
        return EXIT_BAD_INPUT;
    return samples_write_profile(operands[1], operands[0], operands[2], operands[3], error)
               ? EXIT_DONE
               : EXIT_BAD_INPUT;
}
