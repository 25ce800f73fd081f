#include "cli/outputs.h"

#include "cli/terminal.h"
#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/words.h"
#include "reports/bug/index.h"
#include "reports/export/export.h"
#include "reports/pages/pages.h"
#include "runners/process/folder.h"

#include <string.h>

// Each bug describes itself, so the list stays right when a user deletes or renames one.
#define ENTRY_NAME ".optmatrix-bug"
#define ENTRY_FORMAT "(^ay^ayuuu)"
#define ENTRY_TYPE "(ayayuuu)"

void outputs_tell(const Outbox *outbox)
{
    pointers_for_each (const char, notice, outbox->notices)
        terminal_notice(notice);
}

gboolean outputs_deliver(Outbox *outbox, const char *prefix, GError **error)
{
    const gboolean delivered = outbox_deliver(outbox, prefix, error);
    outputs_tell(outbox);
    return delivered;
}

gboolean outputs_put(const Outbox *outbox, const char *name, char *text, GError **error)
{
    g_autofree char *taken = text;
    return outbox_put(outbox, name, taken, -1, error);
}

gboolean outputs_put_bug_entry(const Outbox *outbox, const Issue *issue, GError **error)
{
    const Analysis *analysis = issue->analysis;
    const Pair pair = analysis->subject->pair;
    const guint lacks =
        loss_of(analysis, analysis->subject).lacks | (issue->no_reproducer ? LACKS_REPRODUCER : 0);
    g_autofree char *path = g_build_filename(outbox->staging, ENTRY_NAME, NULL);
    return file_write_variant(path,
                              g_variant_new(ENTRY_FORMAT, analysis->results->run.started,
                                            analysis_name(analysis), pair.base, pair.cell, lacks),
                              error);
}

GPtrArray *outputs_find_bugs(const char *folder, const GPtrArray *analyses, const Analysis *also)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(BugEntry));
    entries_for_each (name, folder, "bugs") {
        g_autofree char *path = g_build_filename(folder, name, ENTRY_NAME, NULL);
        g_autoptr(GVariant) stored = file_read_variant(path, ENTRY_TYPE);
        if (!stored)
            continue;
        // The title is as the user left it.
        g_autofree char *title = g_build_filename(folder, name, "title.txt", NULL);
        BugEntry entry = {.folder = word_intern(g_utf8_make_valid(name, -1)),
                          .title = word_intern(g_strstrip(file_read_text(title)))};
        char *run = NULL, *workload = NULL;
        g_variant_get(stored, ENTRY_FORMAT, &run, &workload, &entry.base, &entry.cell,
                      &entry.lacks);
        entry.run = word_intern(run);
        entry.workload = word_intern(workload);
        entry.lacks &= LACKS_ALL;
        g_array_append_val(entries, entry);
    }
    return bugs_find(analyses, entries, also);
}

static gboolean put_json(const Outbox *outbox, const GPtrArray *analyses, const GPtrArray *bugs,
                         GError **error)
{
    g_autofree char *path = g_build_filename(outbox->staging, "report.json", NULL);
    FILE *file = fopen(path, "we");
    if (file)
        json_write_report(file, analyses, bugs);
    const gboolean written = file && !ferror(file);
    return (file && fclose(file) == 0 && written) ||
           fail_errno(error, "cannot write report.json in %s", outbox->folder);
}

static gboolean write_bug_index(const char *folder, const GPtrArray *bugs, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "bugs", NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return TRUE;
    g_autoptr(Outbox) outbox = outbox_open(path, error);
    g_autoptr(Document) index = bug_index_document(bugs);
    return outbox &&
           (!bugs->len || outputs_put(outbox, "README.md", render_markdown(index), error)) &&
           outputs_deliver(outbox, "", error);
}

const char *outputs_write_reports(const char *folder, const GPtrArray *analyses, GError **error)
{
    g_autoptr(GPtrArray) bugs = outputs_find_bugs(folder, analyses, NULL);
    g_autoptr(Outbox) outbox = outbox_open(folder, error);
    g_autoptr(Document) report = report_document(analyses, FALSE);
    const gboolean written =
        outbox && outputs_put(outbox, "report.md", render_markdown(report), error) &&
        put_json(outbox, analyses, bugs, error) && outbox_make_room(outbox, "report.json", error) &&
        outputs_deliver(outbox, "report.", error) && write_bug_index(folder, bugs, error);
    if (!written)
        return NULL;
    g_autofree char *path =
        g_build_filename(folder, g_hash_table_lookup(outbox->places, "report.md"), NULL);
    return g_intern_string(path);
}

gboolean outputs_link(const char *folder, const char *name, const char *target, GError **error)
{
    g_autofree char *path = g_build_filename(folder, target, NULL);
    g_autoptr(Outbox) outbox = outbox_open(folder, error);
    return outbox &&
           (!g_file_test(path, G_FILE_TEST_IS_DIR) ||
            outbox_put_link(outbox, name, target, error)) &&
           outbox_make_room(outbox, name, error) && outputs_deliver(outbox, name, error);
}
