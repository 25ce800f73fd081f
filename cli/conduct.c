#include "cli/conduct.h"

#include "cli/terminal.h"
#include "matrix/error.h"
#include "matrix/words.h"
#include "reports/export/json.h"
#include "reports/pages/pages.h"
#include "runners/campaign/campaign.h"
#include "runners/process/interrupt.h"

#include <unistd.h>

static gboolean write_json(const char *folder, const GPtrArray *analyses, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "report.json", NULL);
    g_autofree char *draft = g_strconcat(path, ".new", NULL);
    FILE *file = fopen(draft, "we");
    if (!file)
        return fail_errno(error, "cannot write %s", path);
    json_write_report(file, analyses);
    const gboolean written = !ferror(file);
    return (fclose(file) == 0 && written && rename(draft, path) == 0) ||
           fail_errno(error, "cannot write %s", path);
}

static gboolean write_reports(const char *folder, const GPtrArray *analyses, GError **error)
{
    g_autoptr(Document) document = report_document(analyses, FALSE);
    g_autofree char *markdown = render_markdown(document);
    g_autofree char *path = g_build_filename(folder, "report.md", NULL);
    return g_file_set_contents(path, markdown, -1, error) && write_json(folder, analyses, error);
}

static ExitCode summarise(const char *folder, const GPtrArray *analyses, const RunOptions *options)
{
    g_autoptr(Document) document = report_document(analyses, TRUE);
    g_autofree char *path = g_build_filename(folder, "report.md", NULL);
    g_autofree char *shown = g_utf8_make_valid(path, -1);
    document_paragraph(document, code(document, say(document, "Report: %s", shown)));
    terminal_print_document(document);

    ExitCode exit_code = EXIT_DONE;
    for (guint i = 0; i < analyses->len; i++) {
        const Analysis *analysis = analyses->pdata[i];
        if (results_have_failure(analysis->results))
            return EXIT_CELL_FAILED;
        if (options->fail_on_regression && analysis->regressions->len)
            exit_code = EXIT_REGRESSION;
    }
    return exit_code;
}

static ExitCode conduct_in(const char *folder, const Plan *plan, const RunOptions *options,
                           const char *invocation, GError **error)
{
    g_autoptr(Store) store = store_open(folder, STORE_WRITE, error);
    if (!store)
        return EXIT_CANNOT_GO_ON;
    interrupt_catch_signals();
    Progress *progress = terminal_progress_new();
    const guint jobs = options->jobs ? (guint)strtoul(options->jobs, NULL, 10) : 0;
    const gboolean finished =
        campaign_run(&(Campaign){plan, store, progress, jobs, invocation}, error);
    terminal_progress_free(progress);

    const Results *results = store_results(store);
    if (!results || results->workloads->len == 0)
        return EXIT_CANNOT_GO_ON;
    // Even a stopped run gets its reports, so that an earlier run's are not mistaken for them.
    g_autoptr(GPtrArray) analyses = analyses_new(results);
    if (!finished) {
        write_reports(folder, analyses, NULL);
        terminal_print_line(
            "optmatrix: what was measured is kept; repeat the command to resume in ", folder);
        return EXIT_CANNOT_GO_ON;
    }
    return write_reports(folder, analyses, error) ? summarise(folder, analyses, options)
                                                  : EXIT_CANNOT_GO_ON;
}

ExitCode conduct_experiment(const Experiment *experiment, const RunOptions *options,
                            char **arguments, GError **error)
{
    g_autofree char *folder = run_options_folder(options, experiment);
    g_autoptr(Plan) plan = plan_new(experiment, folder, error);
    const int lock = plan ? campaign_claim_folder(folder, error) : -1;
    if (lock < 0)
        return EXIT_BAD_INPUT;
    g_autofree char *typed = words_join(WORDS(arguments));
    g_autofree char *invocation = g_strconcat("optmatrix ", typed, NULL);
    const ExitCode exit_code = conduct_in(folder, plan, options, invocation, error);
    close(lock);
    return exit_code;
}
