#include "runners/search/options.h"

#include "matrix/words.h"
#include "runners/process/child.h"

static char *ask(const char *command, const char *more, const char *folder)
{
    g_autofree char *text = g_strconcat(command, " ", more, NULL);
    g_auto(GStrv) argv = words_split(text, NULL);
    return argv ? child_query(WORDS(argv), folder) : NULL;
}

GArray *options_in_force(const char *command, const char *folder)
{
    g_autofree char *text = ask(command, "-Q --help=optimizers --help=params", folder);
    GArray *options = gcc_options_parse(text);
    // Without these there would be no profile, and no PGO cell to speak of.
    for (guint i = options->len; i-- > 0;)
        if (g_strv_contains((const char *[]){"-fbranch-probabilities", "-fprofile-use", NULL},
                            g_array_index(options, GccOption, i).name))
            g_array_remove_index(options, i);
    return options;
}

gboolean options_accepted(const char *compiler, const char *flags, const char *folder)
{
    g_autofree char *more = g_strconcat(flags, " -S -x c /dev/null -o /dev/null", NULL);
    g_autofree char *said = ask(compiler, more, folder);
    return said && !*said;
}
