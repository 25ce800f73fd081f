#include "cli/subject.h"

#include "matrix/error.h"
#include "matrix/words.h"
#include "reports/analysis/subject.h"
#include "runners/campaign/campaign.h"

#include <string.h>
#include <unistd.h>

void subject_clear(Subject *subject)
{
    g_clear_pointer(&subject->analysis, analysis_free);
    g_clear_pointer(&subject->store, store_close);
    if (subject->lock > 0)
        close(subject->lock);
    g_free(subject->base);
    g_free(subject->cell);
    g_free(subject->workload);
}

char **subject_parse(Subject *subject, const Usage *usage, char **arguments, GError **error)
{
    // GLib's options take one value, so the second is taken out here.
    g_auto(GStrv) rest = g_new0(char *, 1);
    for (char **word = arguments; *word; word++) {
        if (word - arguments > 2 && strcmp(word[-2], "--pair") == 0 && **word != '-' &&
            !subject->cell)
            subject->cell = g_strdup(*word);
        else
            words_append(&rest, *word);
    }
    g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    const GOptionEntry own[] = {
        {"pair", 0, 0, G_OPTION_ARG_FILENAME, &subject->base, "Two cell ids (the worst regression)",
         "BASE CELL"},
        {"workload", 0, 0, G_OPTION_ARG_FILENAME, &subject->workload, "Choose within this workload",
         "NAME"},
    };
    g_array_append_vals(entries, own, G_N_ELEMENTS(own));
    for (const GOptionEntry *entry = usage->entries; entry && entry->long_name; entry++)
        g_array_append_vals(entries, entry, 1);

    Usage extended = *usage;
    extended.entries = (const GOptionEntry *)(void *)entries->data;
    g_auto(GStrv) operands = options_parse(&extended, rest, error);
    if (operands && subject->base && !subject->cell &&
        !fail_input(error, "--pair takes two cells: --pair BASE CELL"))
        return NULL;
    return g_steal_pointer(&operands);
}

gboolean subject_load(Subject *subject, const char *folder, StoreMode mode, GError **error)
{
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
    g_clear_pointer(&subject->analysis, analysis_free);
    subject->analysis = subject_choose(store_results(subject->store), subject->workload,
                                       subject->base, subject->cell, error);
    return subject->analysis != NULL;
}

gboolean subject_open(Subject *subject, const char *folder, StoreMode mode, GError **error)
{
    return subject_load(subject, folder, mode, error) && subject_pick(subject, error);
}

gboolean subject_check_revisions(const Subject *subject, gboolean should_differ, GError **error)
{
    const Analysis *analysis = subject->analysis;
    const Pair pair = analysis->subject->pair;
    const CellResults *cells = analysis->workload->cells;
    return recipes_differ_in_revision(&cells[pair.base].recipe, &cells[pair.cell].recipe) ==
               should_differ ||
           fail_input(error, "%s and %s are built from %s", analysis_cell_id(analysis, pair.base),
                      analysis_cell_id(analysis, pair.cell),
                      should_differ
                          ? "the same source; this search needs two levels of the revision axis"
                          : "different revisions of your source, so the compiler is not "
                            "what differs; 'optmatrix bisect revisions' finds the commit");
}

char *subject_command(const Subject *subject, const char *command, const char *folder)
{
    g_auto(GStrv) words = g_new0(char *, 1);
    g_autofree char *path = g_strconcat(*folder == '-' ? "./" : "", folder, NULL);
    words_add(&words, "optmatrix", command, path, NULL);
    if (subject->base)
        words_add(&words, "--pair", subject->base, subject->cell, NULL);
    if (subject->workload)
        words_add(&words, "--workload", subject->workload, NULL);
    return words_join(WORDS(words));
}

gboolean subject_check_same_env(const Subject *subject, GError **error)
{
    const Analysis *analysis = subject->analysis;
    const Pair pair = analysis->subject->pair;
    const CellResults *cells = analysis->workload->cells;
    const char *setting =
        recipes_find_other_setting(&cells[pair.base].recipe, &cells[pair.cell].recipe);
    return !setting ||
           fail_input(error,
                      "only one of %s and %s runs with %s, which this search would blame on the "
                      "compiler; choose two cells with the same 'env' with --pair",
                      analysis_cell_id(analysis, pair.base), analysis_cell_id(analysis, pair.cell),
                      setting);
}
