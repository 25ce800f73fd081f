#include "reports/pages/history.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "matrix/store/store.h"
#include "reports/export/tracks.h"

#include <string.h>

static History *load(const char *folder, GError **error)
{
    g_autoptr(Store) store = store_open(folder, STORE_READ, error);
    g_autoptr(History) history = history_new();
    if (!store || !store_load_latest(store, error))
        return NULL;
    for (guint run = 1; run <= store_count_runs(store); run++) {
        if (!store_load_run(store, run, error))
            return NULL;
        history_add(history, run, store_results(store));
    }
    return g_steal_pointer(&history);
}

ExitCode command_history(char **arguments, GError **error)
{
    static const char *const formats[] = {"text", "md", "json", "html", NULL};
    const char *format = NULL;
    const Option entries[] = {
        {"format", "F", "text (default), md, json or html", .text = &format, .choices = formats,
         .letter = 'f'},
        {0},
    };
    const Usage usage = {
        "DIR",
        "Shows each comparison's ratio in every run that a results folder holds, and the\n"
        "run at which it changed.",
        "  optmatrix history optmatrix-out/nightly\n"
        "  optmatrix history optmatrix-out/nightly --format html >history.html\n",
        entries,
        "one results folder",
        .least = 1,
        .most = 1};
    g_autoptr(History) history = load(*options_parse(&usage, NULL, arguments), error);
    if (!history)
        return EXIT_ERROR;
    if (strcmp(format, "json") == 0) {
        json_write_history(stdout, history);
    } else {
        g_autoptr(Document) document = history_document(history, strcmp(format, "html") == 0);
        terminal_print_as(document, format, "History");
    }
    return EXIT_DONE;
}
