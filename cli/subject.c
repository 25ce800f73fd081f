#include "cli/subject.h"

#include "cli/outputs.h"
#include "cli/terminal.h"
#include "matrix/error.h"
#include "matrix/words.h"
#include "reports/analysis/subject.h"
#include "runners/campaign/campaign.h"
#include "runners/machine/host.h"
#include "runners/process/interrupt.h"

#include <math.h>
#include <unistd.h>

void subject_clear(Subject *subject)
{
    g_clear_pointer(&subject->analysis, analysis_free);
    g_clear_pointer(&subject->store, store_close);
    if (subject->lock > 0)
        close(subject->lock);
}

char **subject_parse(Subject *subject, const Usage *usage, char **arguments)
{
    const Option shared[] = {
        {"pair", "BASE CELL", "Two cell ids (the worst regression)", .text = &subject->base,
         .second = &subject->cell},
        {"workload", "NAME", "Choose within this workload", .text = &subject->workload},
        {0},
    };
    return options_parse(usage, shared, arguments);
}

gboolean subject_load(Subject *subject, StoreMode mode, GError **error)
{
    const char *folder = subject->folder;
    // Reading comes first, since it makes nothing where there are no results.
    subject->store = store_open(folder, STORE_READ, error);
    if (!subject->store || (subject->lock = campaign_claim_folder(folder, error)) < 0)
        return FALSE;
    if (mode == STORE_WRITE) {
        store_close(subject->store);
        subject->store = store_open(folder, mode, error);
    }
    return subject->store && store_load_latest(subject->store, error);
}

gboolean subject_pick(Subject *subject, GError **error)
{
    subject->analysis = subject_choose(store_results(subject->store), subject->workload,
                                       subject->base, subject->cell, error);
    return subject->analysis != NULL;
}

gboolean subject_take(Subject *subject, guint workload, Pair pair)
{
    g_autoptr(Analysis) analysis = analysis_new(store_results(subject->store), workload);
    analysis->subject = g_new0(Comparison, 1);
    if (!subject_compare(analysis->assessment, pair.base, pair.cell, analysis->subject))
        return FALSE;
    g_clear_pointer(&subject->analysis, analysis_free);
    subject->analysis = g_steal_pointer(&analysis);
    return TRUE;
}

gboolean subject_check_cpu(const Subject *subject, GError **error)
{
    const char *measured_on = subject->analysis->results->run.cpu;
    g_autofree char *here = host_cpu_name("/");
    return !measured_on || g_str_equal(here, measured_on) ||
           fail_input(error, "the loss was measured on %s, and this machine has %s", measured_on,
                      here);
}

gboolean subject_check(const Subject *subject, SearchKind kind, GError **error)
{
    const Analysis *analysis = subject->analysis;
    const Pair pair = analysis->subject->pair;
    const Recipe *base = &analysis->workload->cells[pair.base].recipe,
                 *cell = &analysis->workload->cells[pair.cell].recipe;
    const char *base_id = analysis_cell_id(analysis, pair.base),
               *cell_id = analysis_cell_id(analysis, pair.cell);
    if (recipes_differ_in_revision(base, cell) != search_kinds[kind].of_revisions)
        return fail_input(error, "%s and %s are built from %s", base_id, cell_id,
                          search_kinds[kind].of_revisions
                              ? "the same source; this search needs two levels of the revision axis"
                              : "different revisions of your source, so the compiler is not "
                                "what differs; 'optmatrix bisect revisions' finds the commit");
    const char *setting = recipes_find_other_setting(base, cell);
    return !setting || search_kinds[kind].sees_settings ||
           fail_input(error,
                      "only one of %s and %s runs with %s, which this search would blame on the "
                      "compiler; choose two cells with the same 'env' with --pair",
                      base_id, cell_id, setting);
}

const SearchRecord *subject_search(Subject *subject, const SearchRequest *request, GError **error)
{
    const Analysis *analysis = subject->analysis;
    const Pair pair = analysis->subject->pair;
    const double seconds =
        analysis_run_seconds(analysis, pair.base) + analysis_run_seconds(analysis, pair.cell);
    interrupt_catch_signals();
    const int number =
        searches_make(&(SearchSpec){subject->store, subject->folder, analysis->index, pair,
                                    *request, fmax(seconds, 0), terminal_progress()},
                      error);
    subject_take(subject, analysis->index, pair);
    if (number == NO_INDEX)
        return NULL;
    return &g_array_index(subject->analysis->workload->searches, SearchRecord, number);
}

gboolean subject_write_reports(const Subject *subject, GError **error)
{
    g_autoptr(GPtrArray) analyses = analyses_new(store_results(subject->store));
    return outputs_write_reports(subject->folder, analyses, error) != NULL;
}

GPtrArray *subject_find_bugs(const Subject *subject, GPtrArray **analyses)
{
    *analyses = analyses_new(store_results(subject->store));
    return outputs_find_bugs(subject->folder, *analyses, subject->analysis);
}

char *subject_command(const Subject *subject, const char *command)
{
    g_auto(GStrv) words = NULL;
    g_autofree char *path = g_strconcat(*subject->folder == '-' ? "./" : "", subject->folder, NULL);
    words_add(&words, "optmatrix", command, path, NULL);
    if (subject->base)
        words_add(&words, "--pair", subject->base, subject->cell, NULL);
    if (subject->workload)
        words_add(&words, "--workload", subject->workload, NULL);
    return words_join(WORDS(words));
}
