#include "cli/tried.h"

#include "cli/outputs.h"
#include "cli/terminal.h"
#include "matrix/error.h"
#include "reports/pages/pages.h"
#include "runners/campaign/side_race.h"
#include "runners/machine/host.h"
#include "runners/process/interrupt.h"

#include <stdio.h>

static gboolean race(const Subject *subject, const Recommendation *own, const GArray *proposals,
                     GError **error)
{
    if (interrupt_seconds_left() <= 0)
        return fail_as(error, ERROR_OUT_OF_TIME, "the time limit ran out");
    terminal_begin_stage(g_strdup("racing the cure as one more cell"));
    g_autoptr(Experiment) experiment = side_race_of_cures(own, proposals, error);
    g_autofree char *folder = g_build_filename(subject->folder, STORE_TRIED_FOLDER, NULL);
    g_autoptr(Store) store =
        experiment ? side_race_run(experiment, subject->folder, folder, terminal_progress(), error)
                   : NULL;
    return store != NULL;
}

gboolean tried_race(const Subject *subject, GError **error)
{
    const Results *results = store_results(subject->store);
    g_autoptr(Recommendation) own = recommendation_new(results, NULL);
    g_autoptr(GArray) proposals = tried_proposals(own);
    g_autofree char *cpu = host_cpu_name("/");
    const WorkloadResults *first = results->workloads->pdata[0];
    if (proposals->len == 0 || first->record.node || g_strcmp0(cpu, results->run.cpu) != 0)
        return TRUE;
    g_autoptr(GError) problem = NULL;
    race(subject, own, proposals, &problem);
    if (g_error_matches(problem, OPTMATRIX_ERROR, ERROR_INTERRUPTED)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return FALSE;
    }
    store_load_tried(subject->store);
    g_autoptr(Tried) tried = problem ? NULL : tried_new(own);
    g_autoptr(GPtrArray) analyses = analyses_new(results);
    g_autoptr(Document) document = document_new();
    if (tried)
        recommendation_add(&(Page){document, analyses->pdata[0], 0, TRUE}, own);
    else if (g_error_matches(problem, OPTMATRIX_ERROR, ERROR_OUT_OF_TIME))
        document_say(document, "The time limit ran out before the cure had been raced as one more "
                               "cell. Repeat the command to go on.");
    else
        document_say(document, "The cure could not be raced as one more cell: %s.",
                     problem ? problem->message
                             : "the run's own cells no longer build or work as they did");
    if (!outputs_write_reports(subject->folder, analyses, error))
        return FALSE;
    (void)putchar('\n');
    terminal_print_document(document);
    return TRUE;
}
