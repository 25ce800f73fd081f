#include "cli/commands.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "matrix/words.h"
#include "reports/export/export.h"
#include "reports/pages/pages.h"

#include <errno.h>
#include <string.h>

enum { MOST_MEGABYTES = 32 };

// Not g_file_get_contents: a pipe has no size to check beforehand, and may have no end.
static Transcript *load(const char *path, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    const gsize limit = (gsize)MOST_MEGABYTES * 1000 * 1000;
    FILE *file = fopen(path, "rb");
    char block[BUFSIZ];
    while (file && bytes->len <= limit && !feof(file) && !ferror(file))
        g_string_append_len(bytes, block, (gssize)fread(block, 1, sizeof block, file));
    const int failure = !file || ferror(file) ? errno : 0;
    if (file)
        (void)fclose(file);
    g_autofree char *report = words_join((const char *[]){"optmatrix", "report", path, NULL});
    if (failure == EISDIR)
        options_refuse("'%s' is a folder; give a text file, or for a results folder run: %s", path,
                       report);
    if (failure)
        options_refuse("cannot read '%s': %s", path, g_strerror(failure));
    if (bytes->len > limit)
        options_refuse(
            "'%s' is over the limit of %d MB; for a profile, save 'perf report --stdio -n -g none'",
            path, MOST_MEGABYTES);
    return transcript_read(path, bytes->str, bytes->len, error);
}

ExitCode command_diff(char **arguments, GError **error)
{
    static const char *const formats[] = {"text", "md", "json", NULL};
    const char *format = NULL;
    const Option entries[] = {
        {"format", "F", "text (default), md or json", .text = &format, .choices = formats,
         .letter = 'f'},
        {0},
    };
    const Usage usage = {entries, "two files to compare, or one to summarise", .least = 1,
                         .most = 2};
    char **files = options_parse(&usage, NULL, arguments);
    g_autoptr(Transcript) first = load(files[0], error);
    g_autoptr(Transcript) second = first && files[1] ? load(files[1], error) : NULL;
    if (!first || (files[1] && !(second && transcripts_check_pair(first, second, error))))
        return EXIT_ERROR;
    g_autoptr(Diff) diff = second ? diff_new(first, second) : diff_new(NULL, first);
    if (strcmp(format, "json") == 0) {
        json_write_diff(stdout, diff);
    } else {
        g_autoptr(Document) document = diff_document(diff);
        terminal_print_as(document, format, NULL);
    }
    return EXIT_DONE;
}
