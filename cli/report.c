#include "cli/commands.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "matrix/error.h"
#include "matrix/store/store.h"
#include "matrix/words.h"
#include "reports/export/json.h"
#include "reports/pages/pages.h"

#include <string.h>

static void print_report(const Results *results, const char *format)
{
    g_autoptr(GPtrArray) analyses = analyses_new(results);
    if (strcmp(format, "json") == 0) {
        json_write_report(stdout, analyses);
        return;
    }
    g_autoptr(Document) document = report_document(analyses, FALSE);
    g_autofree char *markdown = strcmp(format, "md") == 0 ? render_markdown(document) : NULL;
    if (markdown)
        (void)fputs(markdown, stdout);
    else
        terminal_print_document(document);
}

static gboolean check_usage(const char *format, char **folders, GError **error)
{
    static const char *const formats[] = {"text", "md", "json", NULL};
    g_autofree char *advice = word_suggest(format, formats);
    if (!g_strv_contains(formats, format))
        return fail_input(error, "unknown format '%s'; %s", format, advice);
    if (!folders[0])
        return fail_input(error, "give a results folder; see 'optmatrix report --help'");
    return !folders[1] || strcmp(format, "json") != 0 ||
           fail_input(error, "JSON holds one run; give one results folder");
}

static Store *load(const char *folder, GError **error)
{
    g_autoptr(Store) store = store_open(folder, STORE_READ, error);
    return store && store_load_latest(store, error) ? g_steal_pointer(&store) : NULL;
}

ExitCode command_report(char **arguments, GError **error)
{
    g_autofree char *chosen = NULL;
    const GOptionEntry entries[] = {
        {"format", 'f', 0, G_OPTION_ARG_FILENAME, &chosen, "text (default), md or json", "F"},
        {0},
    };
    const Usage usage = {
        "DIR...",
        "Prints the report of the latest run in each results folder, from results.db alone.",
        "Examples:\n"
        "  optmatrix report optmatrix-out/mcf\n"
        "  optmatrix report optmatrix-out/mcf --format json | jq '.workloads[].findings'\n",
        entries, NULL};
    g_auto(GStrv) folders = options_parse(&usage, arguments, error);
    const char *format = chosen ? chosen : "text";
    if (!folders || !check_usage(format, folders, error))
        return EXIT_BAD_INPUT;

    g_autoptr(GPtrArray) stores = g_ptr_array_new_with_free_func((GDestroyNotify)store_close);
    for (char **folder = folders; *folder; folder++) {
        Store *store = load(*folder, error);
        if (!store)
            return EXIT_BAD_INPUT;
        g_ptr_array_add(stores, store);
    }
    for (guint i = 0; i < stores->len; i++) {
        (void)fputs(i ? "\n---\n\n" : "", stdout);
        print_report(store_results(stores->pdata[i]), format);
    }
    return EXIT_DONE;
}
