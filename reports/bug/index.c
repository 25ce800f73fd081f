#include "reports/bug/index.h"

#include "matrix/each.h"
#include "matrix/sort.h"
#include "matrix/words.h"

#include <string.h>

void bug_entry_free(BugEntry *entry)
{
    g_free(entry->folder);
    g_free(entry->title);
    g_strfreev(entry->workloads);
    g_free(entry->run);
    g_free(entry);
}

int bug_entries_compare(gconstpointer a, gconstpointer b)
{
    const BugEntry *x = *(BugEntry *const *)a, *y = *(BugEntry *const *)b;
    if (x->state != y->state)
        return ORDER(y->state, x->state);
    return x->ratio != y->ratio ? ORDER(y->ratio, x->ratio) : strcmp(x->folder, y->folder);
}

gboolean bug_entry_is_of(const BugEntry *entry, const Results *results)
{
    return g_strcmp0(entry->run, results->run.started) == 0;
}

char *bug_folder_name(const Analysis *analysis)
{
    const char *workload = analysis->workload->record.name,
               *base = analysis_cell_id(analysis, analysis->subject->pair.base),
               *cell = analysis_cell_id(analysis, analysis->subject->pair.cell);
    g_autofree char *readable = g_strconcat(workload, "-", cell, NULL);
    g_autofree char *identity = words_join((const char *[]){workload, base, cell, NULL});
    g_autofree char *name = file_name_with_digest(readable, identity);
    return g_build_filename("bugs", name, NULL);
}

BugState bug_state(const Issue *issue)
{
    const Comparison *subject = issue->analysis->subject;
    if (subject->judgement.verdict != VERDICT_SLOWER || subject->layout.state == LAYOUT_EXPLAINS ||
        issue->diagnosis->attribution.kind != DUE_TO_COMPILER)
        return BUG_NOT_THE_COMPILERS;
    if (issue->diagnosis->proof != PROOF_PROVEN)
        return BUG_UNPROVEN;
    return issue->reduction ? BUG_REDUCED : BUG_PROVEN;
}

static void add_table(Document *document, const GPtrArray *entries, const Results *results,
                      gboolean of_latest_run)
{
    static const char *const states[] = {[BUG_NOT_THE_COMPILERS] = "probably no compiler bug",
                                         [BUG_UNPROVEN] = "cause not proven",
                                         [BUG_PROVEN] = "proven",
                                         [BUG_REDUCED] = "proven and reduced"};
    Block *table = NULL;
    pointers_for_each (const BugEntry, entry, entries) {
        if (bug_entry_is_of(entry, results) != of_latest_run)
            continue;
        if (!table) {
            if (!of_latest_run)
                document_heading(document, 2, "From earlier experiment runs");
            table = document_table(document, "llll");
            block_add(table, "title", "state", "workloads", "folder", NULL);
        }
        g_autofree char *workloads = g_strjoinv(", ", entry->workloads);
        block_add(table, entry->title, states[entry->state], say(document, "%s", workloads),
                  code(document, strchr(entry->folder, '/') + 1), NULL);
    }
}

Document *bug_index_document(const GPtrArray *entries, const Results *results)
{
    Document *document = document_new();
    document_heading(document, 1, "Bugs, best first");
    add_table(document, entries, results, TRUE);
    add_table(document, entries, results, FALSE);
    return document;
}
