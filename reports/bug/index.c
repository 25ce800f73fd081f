#include "reports/bug/index.h"

#include "matrix/each.h"
#include "matrix/search/found.h"
#include "reports/pages/pages.h"

enum { MOST_IN_TABLE = 3, MOST_IN_TEXT = 20 };

static const struct {
    const char *heading, *state;
} standings[] = {
    [BUG_GONE] = {"Gone in a newer release", NULL},
    [BUG_NOT_THE_COMPILERS] = {"Probably no compiler bug", "no compiler bug"},
    [BUG_ALIGNMENT] = {"Code alignment", "alignment"},
    [BUG_NO_LOSS] = {"No loss, or none when timed again", "no loss shown"},
    [BUG_EARLIER] = {"From earlier experiment runs", ""},
};

const char *say_loss_name(Document *document, const Analysis *analysis, Pair pair)
{
    const char *name = code(document, analysis_name(analysis));
    return analysis->workload->cell_count > 2
               ? say(document, "%s with `%s`", name, analysis_cell_id(analysis, pair.cell))
               : name;
}

// Each with its size, but for the subject of `except`, which may be NULL.
static const char *say_losses(Document *document, const Bug *bug, const Analysis *except,
                              guint most)
{
    Block *names = document_draft(document);
    array_for_each (const Loss, loss, bug->losses)
        if (!except || !loss_is_subject(loss, except))
            block_say(names, "%s (%s)",
                      say_loss_name(document, loss->analysis, loss->comparison.pair),
                      say_ratio(document, loss->ratio));
    return block_join(names, "and", most);
}

const char *say_other_losses(Document *document, const Bug *bug, const Analysis *analysis)
{
    if (!bug || bug->losses->len < 2)
        return NULL;
    return say(document,
               "Also affected: %s. Each has this kind of change from the same pass, and `%s` was "
               "timed on each and removes the loss. Their sources are not attached.",
               say_losses(document, bug, analysis, MOST_IN_TEXT),
               say_flags_briefly(document, bug->cure));
}

// What it lacks, or why it is set apart.
static const char *say_state(Document *document, const Bug *bug, gboolean briefly)
{
    static const char *const nouns[][6] = {
        {"a proven cure", "a proof of the cause", "the pass", "a short case", "a reproducer"},
        {"cure", "proof", "pass", "case", "reproducer"}};
    if (bug->standing == BUG_GONE)
        return say(document, "gone in %s", g_array_index(bug->losses, Loss, 0).gone_in);
    if (bug->standing != BUG_OPEN)
        return standings[bug->standing].state;
    if (bug->lacks)
        return say(document, "lacks %s", say_set(document, bug->lacks, nouns[briefly]));
    return bug->entries->len ? "ready" : "not yet written";
}

static const char *say_found_cure(Document *document, const Loss *loss)
{
    const Culprit *cure =
        searches_answer(loss->analysis->workload, &loss->comparison.pair, SEARCH_CURE);
    return cure ? code(document, say_flags_briefly(document, cure->name)) : "";
}

Document *bug_index_document(const GPtrArray *bugs)
{
    Document *document = document_new();
    document_heading(document, 1, "Bugs, best first");
    Block *table = NULL;
    BugStanding standing = BUG_OPEN;
    pointers_for_each (const Bug, bug, bugs) {
        if (!table || bug->standing != standing) {
            standing = bug->standing;
            if (standing != BUG_OPEN)
                document_heading(document, 2, standings[standing].heading);
            table = document_table(document, "lllll");
            block_add(table, "title", "affects", "cure", "state", "folder");
        }
        const char *title =
            bug->entries->len ? g_array_index(bug->entries, BugEntry, 0).title : "(no report)";
        Block *folders = document_draft(document);
        array_for_each (const BugEntry, entry, bug->entries)
            block_add(folders, code(document, entry->folder + strlen("bugs/")));
        const char *affected =
            bug->losses->len ? say_losses(document, bug, NULL, G_MAXUINT)
                             : code(document, g_array_index(bug->entries, BugEntry, 0).workload);
        block_add(table, say(document, "%s", title), affected,
                  bug->losses->len ? say_found_cure(document, &g_array_index(bug->losses, Loss, 0))
                                   : "",
                  say_state(document, bug, FALSE),
                  bug->entries->len ? block_join(folders, "and", G_MAXUINT) : "none");
    }
    return document;
}

static const char *say_kind(Document *document, const Loss *loss)
{
    const Diagnosis *diagnosis = analysis_diagnosis(loss->analysis, &loss->comparison);
    const Cause *root = diagnosis_root(diagnosis);
    if (!root || root->kind == CAUSE_OTHER)
        return "";
    return say(document, "%s%s", diagnosis->proven ? "" : "likely ", cause_types[root->kind]->name);
}

void bug_table_add(Document *document, const GPtrArray *bugs)
{
    Block *table = document_table(document, "lrlll");
    block_add(table, "workload", "loss", "cause", "cure", "state");
    pointers_for_each (const Bug, bug, bugs)
        array_for_each (const Loss, loss, bug->losses) {
            const char *name = say_loss_name(document, loss->analysis, loss->comparison.pair),
                       *size = say_ratio(document, loss->ratio);
            if (loss_index == 0)
                block_add(table, name, size, say_kind(document, loss),
                          say_found_cure(document, loss), say_state(document, bug, TRUE));
            else if (loss_index < MOST_IN_TABLE || bug->losses->len == MOST_IN_TABLE + 1)
                block_add(table, say(document, "+ %s", name), size, "", "", "");
            else if (loss_index == MOST_IN_TABLE)
                block_add(table, say(document, "+ %u more", bug->losses->len - loss_index), "", "",
                          "", "");
        }
}
