#include "cli/commands.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "matrix/error.h"
#include "matrix/store/store.h"
#include "matrix/words.h"
#include "reports/export/csv.h"
#include "reports/export/json.h"
#include "reports/export/suite.h"
#include "reports/pages/machines.h"
#include "reports/pages/pages.h"

#include <string.h>

static void print_document(const Document *document, const char *format, const RunRecord *run)
{
    g_autofree char *text = strcmp(format, "md") == 0 ? render_markdown(document)
                            : strcmp(format, "html") == 0
                                ? render_html(document, run->title ? run->title : run->name)
                                : NULL;
    if (text)
        (void)fputs(text, stdout);
    else
        terminal_print_document(document);
}

// `sides` is NULL for one folder.
static void print_report(const GPtrArray *machines, const SideBySide *sides, const char *format)
{
    const GPtrArray *analyses = ((const Machine *)machines->pdata[0])->analyses;
    if (strcmp(format, "csv") == 0) {
        csv_write_readings(stdout, machines);
    } else if (strcmp(format, "json") != 0) {
        g_autoptr(Document) document = sides ? machines_document(sides)
                                       : strcmp(format, "html") == 0
                                           ? report_document_with_drawings(analyses)
                                           : report_document(analyses, FALSE);
        print_document(document, format, &((const Analysis *)analyses->pdata[0])->results->run);
    } else if (sides) {
        json_write_machines(stdout, sides);
    } else {
        json_write_report(stdout, analyses);
    }
}

static gboolean check_usage(const char *format, char **folders, GError **error)
{
    static const char *const formats[] = {"text", "md", "json", "html", "csv", NULL};
    g_autofree char *advice = word_suggest(format, formats);
    if (!g_strv_contains(formats, format))
        return fail_input(error, "unknown format '%s'; %s", format, advice);
    return folders[0] || fail_input(error, "give a results folder; see 'optmatrix report --help'");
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
        {"format", 'f', 0, G_OPTION_ARG_FILENAME, &chosen, "text (default), md, json, html or csv",
         "F"},
        {0},
    };
    const Usage usage = {
        "DIR...",
        "Prints the report of the latest run in a results folder, from results.db alone.\n"
        "Several folders, of one experiment on several machines, are set side by side.",
        "Examples:\n"
        "  optmatrix report optmatrix-out/mcf\n"
        "  optmatrix report optmatrix-out/mcf --format html >mcf.html\n"
        "  optmatrix report mcf-zen4 mcf-icelake --format md\n"
        "  optmatrix report optmatrix-out/mcf --format json | jq '.workloads[].findings'\n",
        entries, NULL};
    g_auto(GStrv) folders = options_parse(&usage, arguments, error);
    const char *format = chosen ? chosen : "text";
    if (!folders || !check_usage(format, folders, error))
        return EXIT_BAD_INPUT;

    g_autoptr(GPtrArray) stores = g_ptr_array_new_with_free_func((GDestroyNotify)store_close);
    g_autoptr(GPtrArray) machines = g_ptr_array_new_with_free_func((GDestroyNotify)machine_free);
    for (char **folder = folders; *folder; folder++) {
        Store *store = load(*folder, error);
        if (!store)
            return EXIT_BAD_INPUT;
        g_ptr_array_add(stores, store);
        g_ptr_array_add(machines, machine_new(*folder, store_results(store)));
    }
    g_autoptr(SideBySide) sides = folders[1] ? side_by_side_new(machines, error) : NULL;
    if (folders[1] && !sides)
        return EXIT_BAD_INPUT;
    print_report(machines, sides, format);
    return EXIT_DONE;
}
