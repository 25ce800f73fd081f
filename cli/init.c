#include "cli/commands.h"
#include "cli/options.h"
#include "matrix/error.h"
#include "runners/init/draft.h"

#include <errno.h>
#include <stdio.h>

#define FILE_NAME "optmatrix.cfg"

static gboolean write_new_file(const char *text, GError **error)
{
    FILE *file = fopen(FILE_NAME, "wxe");
    if (!file)
        return errno == EEXIST
                   ? fail_input(error, FILE_NAME " already exists; edit it, or move it away")
                   : fail_errno(error, "cannot write " FILE_NAME);
    const gboolean written = fputs(text, file) >= 0;
    if (fclose(file) == 0 && written)
        return TRUE;
    fail_errno(error, "cannot write " FILE_NAME);
    (void)remove(FILE_NAME);
    return FALSE;
}

ExitCode command_init(char **arguments, GError **error)
{
    options_parse(&(Usage){0}, NULL, arguments);
    DraftAdvice advice = {0};
    g_autofree char *text = draft_experiment(&advice);
    if (!write_new_file(text, error))
        return EXIT_ERROR;
    printf("Wrote " FILE_NAME ". ");
    if (advice.gap)
        printf("It will not run until you set '%s', which could not be guessed.\n", advice.gap);
    else
        printf("It holds guesses: nothing has been built or run.\n");
    if (advice.needs_work)
        printf("Its 'run' line starts the program with no arguments; give it real work there. ");
    printf("Then:\n  optmatrix run " FILE_NAME "\n");
    return EXIT_DONE;
}
