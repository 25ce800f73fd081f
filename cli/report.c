// `report` and `history`, which only read.
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/outputs.h"
#include "cli/terminal.h"
#include "matrix/error.h"
#include "matrix/store/store.h"
#include "matrix/words.h"
#include "reports/bug/issue.h"
#include "reports/export/export.h"
#include "reports/pages/machines.h"
#include "reports/pages/pages.h"

#include <string.h>

typedef struct {
    const char *format, *run, *workload, *cell;
} Request;

static gboolean wants(const Request *request, const char *format)
{
    return strcmp(request->format, format) == 0;
}

// It is for posting, so it names no private folder, user or host.
static void print_comment(const GPtrArray *analyses, const char *folder)
{
    const char *invocation = analyses_results(analyses)->run.invocation;
    g_auto(GStrv) words = invocation ? words_split(invocation, NULL) : NULL;
    const gboolean has_folder = words && g_strcmp0(words[0], "cd") == 0;
    const Privacy privacy = {has_folder ? words[1] : NULL, g_get_home_dir(), g_get_user_name(),
                             g_get_host_name()};
    g_autoptr(Document) document = comment_document(analyses, folder);
    privacy_scrub_document(&privacy, document);
    terminal_print_as(document, "md", NULL);
}

static gboolean print_report(Tracks *tracks, const char *folder, const Request *request, guint run,
                             GError **error)
{
    const gboolean several = tracks->machines->len > 1;
    const GPtrArray *analyses = g_array_index(tracks->machines, Machine, 0).analyses;
    const RunRecord *record = &analyses_results(analyses)->run;
    if (several && !tracks_set_side_by_side(tracks, error))
        return FALSE;
    if (wants(request, "folded"))
        return folded_write(stdout, analyses, request->workload, request->cell, error);
    if (wants(request, "csv")) {
        csv_write_readings(stdout, tracks->machines);
    } else if (wants(request, "lnt")) {
        lnt_write(stdout, analyses, run);
    } else if (wants(request, "json") && several) {
        json_write_machines(stdout, tracks);
    } else if (wants(request, "json")) {
        g_autoptr(GPtrArray) bugs = outputs_find_bugs(folder, analyses, NULL);
        json_write_report(stdout, analyses, bugs);
    } else if (wants(request, "comment")) {
        print_comment(analyses, folder);
    } else {
        g_autoptr(Document) document =
            several ? machines_document(tracks) : report_document(analyses, wants(request, "html"));
        terminal_print_as(document, request->format, record->title ? record->title : record->name);
    }
    return TRUE;
}

// `run` becomes the number of the one that was loaded.
static Store *load(const char *folder, const char *typed, guint *run, GError **error)
{
    g_autoptr(Store) store = store_open(folder, STORE_READ, error);
    if (!store)
        return NULL;
    const guint latest = store_count_runs(store);
    guint64 number = latest;
    if (typed && latest && !g_ascii_string_to_unsigned(typed, 10, 1, latest, &number, NULL)) {
        fail_input(error, "there is no run '%s': %s holds %s%u; see 'optmatrix history'", typed,
                   folder, latest > 1 ? "runs 1 to " : "only run ", latest);
        return NULL;
    }
    *run = (guint)number;
    return store_load_run(store, *run, error) ? g_steal_pointer(&store) : NULL;
}

ExitCode command_report(char **arguments, GError **error)
{
    static const char *const formats[] = {"text", "md",  "comment", "json", "html",
                                          "csv",  "lnt", "folded",  NULL};
    Request request = {0};
    const Option entries[] = {
        {"format", "F", "text (default), md, comment, json, html, csv, lnt or folded",
         .text = &request.format, .choices = formats, .letter = 'f'},
        {"run", "N", "An earlier run, from 1 (the latest)", .text = &request.run},
        {"workload", "NAME", "With folded: only this workload's stacks", .text = &request.workload},
        {"cell", "ID", "With folded: only this cell's", .text = &request.cell},
        {0},
    };
    const Usage usage = {entries, "a results folder", .least = 1, .most = G_MAXUINT};
    char **folders = options_parse(&usage, NULL, arguments);
    if (folders[1] && request.run)
        options_refuse("--run takes one results folder");
    if (folders[1] &&
        (wants(&request, "comment") || wants(&request, "lnt") || wants(&request, "folded")))
        options_refuse("--format %s takes one results folder", request.format);
    if ((request.workload || request.cell) && !wants(&request, "folded"))
        options_refuse("--workload and --cell are for --format folded");

    g_autoptr(GPtrArray) stores = g_ptr_array_new_with_free_func((GDestroyNotify)store_close);
    g_autoptr(Tracks) tracks = tracks_new();
    guint run = 0;
    for (char **folder = folders; *folder; folder++) {
        Store *store = load(*folder, request.run, &run, error);
        if (!store)
            return EXIT_ERROR;
        g_ptr_array_add(stores, store);
        tracks_add_machine(tracks, *folder, store_results(store));
    }
    return print_report(tracks, folders[0], &request, run, error) ? EXIT_DONE : EXIT_ERROR;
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
    const Usage usage = {entries, "one results folder", .least = 1, .most = 1};
    g_autoptr(Store) store = store_open(*options_parse(&usage, NULL, arguments), STORE_READ, error);
    if (!store || !store_load_latest(store, error))
        return EXIT_ERROR;
    g_autoptr(Tracks) history = tracks_new();
    for (guint run = 1; run <= store_count_runs(store); run++) {
        if (!store_load_run(store, run, error))
            return EXIT_ERROR;
        tracks_add_run(history, run, store_results(store));
    }
    if (strcmp(format, "json") == 0) {
        json_write_history(stdout, history);
    } else {
        g_autoptr(Document) document = history_document(history, strcmp(format, "html") == 0);
        terminal_print_as(document, format, "History");
    }
    return EXIT_DONE;
}
