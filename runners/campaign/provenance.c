#include "runners/campaign/provenance.h"

#include "matrix/each.h"
#include "matrix/options/options.h"
#include "matrix/words.h"
#include "runners/builds/calls.h"
#include "runners/builds/inputs/environment.h"
#include "runners/git/git.h"

void provenance_of_sources(const Workload *workload, WorkloadRecord *record)
{
    if (!workload->build && !*workload->sources)
        return;
    g_autofree char *path = g_canonicalize_filename(
        workload->build ? workload->dir : workload->sources[0], workload->root);
    g_autofree char *folder = workload->build ? g_strdup(path) : g_path_get_dirname(path);
    g_autofree char *name = workload->build ? g_strdup(".") : g_path_get_basename(path);
    // A repository that merely lies above the sources says nothing about them.
    g_autofree char *tracked = git_ask(folder, "ls-files", "--", name, NULL);
    g_autofree char *top = tracked && *tracked ? git_find(folder, NULL) : NULL;
    record->project = word_intern(g_path_get_basename(top ? top : folder));
    if (!top)
        return;
    record->commit = word_intern(git_resolve(top, "HEAD", NULL));
    g_autofree char *changes = git_ask(top, "status", "--porcelain", "--untracked-files=no", NULL);
    record->is_edited = changes && *changes;
}

// One on each line.
static char *flags_of(const Call *call, const Recipe *recipe)
{
    g_auto(GStrv) flags = options_to_show(WORDS(call->argv + 1), WORDS(recipe->flags));
    return g_strjoinv("\n", flags);
}

void provenance_of_build(const Build *build, Outcome *outcome)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    const char *commonest = "", *link = "";
    owned_for_each (const Call, call, calls_of_build(build)) {
        const char *flags = word_intern(flags_of(call, build->recipe));
        const int sources = (int)call_count_sources(call);
        const int alike = GPOINTER_TO_INT(g_hash_table_lookup(counts, flags)) + sources;
        g_hash_table_insert(counts, (gpointer)flags, GINT_TO_POINTER(alike));
        outcome->compiles += sources;
        if (alike > outcome->compiles_alike) {
            outcome->compiles_alike = alike;
            commonest = flags;
        }
        if (call_links(call) && call_wrote(call, build_compiled(build)->exe))
            link = flags;
    }
    g_auto(GStrv) flags = g_strsplit(commonest, "\n", -1);
    parts_for_each (flag, link, "\n")
        if (option_phase(flag) == OPTION_LINK && !g_strv_contains(WORDS(flags), flag))
            words_append(&flags, flag);
    g_autofree char *text = g_strjoinv("\n", flags);
    g_autofree char *masked = environment_mask(build->recipe, text);
    outcome->compile_flags = g_strsplit(masked, "\n", -1);
}
