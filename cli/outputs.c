#include "cli/outputs.h"

#include "cli/terminal.h"
#include "matrix/each.h"
#include "matrix/error.h"
#include "reports/export/export.h"
#include "reports/pages/pages.h"
#include "runners/process/folder.h"

#include <string.h>

// Each bug describes itself, so the list stays right when a user deletes or renames one.
#define ENTRY_NAME ".optmatrix-bug"
#define ENTRY_FORMAT "(^aay^aydu)"
#define ENTRY_TYPE "(aayaydu)"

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
    const char *workloads[] = {analysis->workload->record.name, NULL};
    g_autofree char *path = g_build_filename(outbox->staging, ENTRY_NAME, NULL);
    return file_write_variant(path,
                              g_variant_new(ENTRY_FORMAT, workloads, analysis->results->run.started,
                                            analysis->subject->judgement.ratio, bug_state(issue)),
                              error);
}

// NULL for a folder that holds no bug. The title is as the user left it.
static BugEntry *read_bug_entry(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, ENTRY_NAME, NULL);
    g_autoptr(GVariant) stored = file_read_variant(path, ENTRY_TYPE);
    if (!stored)
        return NULL;
    g_autofree char *title_path = g_build_filename(folder, name, "title.txt", NULL);
    BugEntry *entry = g_new0(BugEntry, 1);
    entry->folder = g_utf8_make_valid(name, -1);
    entry->title = g_strstrip(file_read_text(title_path));
    g_variant_get(stored, ENTRY_FORMAT, &entry->workloads, &entry->run, &entry->ratio,
                  &entry->state);
    entry->state = MIN(entry->state, BUG_REDUCED);
    return entry;
}

GPtrArray *outputs_find_bugs(const char *folder)
{
    GPtrArray *entries = g_ptr_array_new_with_free_func((GDestroyNotify)bug_entry_free);
    entries_for_each (name, folder, "bugs") {
        BugEntry *entry = read_bug_entry(folder, name);
        if (entry)
            g_ptr_array_add(entries, entry);
    }
    g_ptr_array_sort(entries, bug_entries_compare);
    return entries;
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

static gboolean write_bug_index(const char *folder, const GPtrArray *bugs, const Results *results,
                                GError **error)
{
    g_autofree char *path = g_build_filename(folder, "bugs", NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return TRUE;
    g_autoptr(Outbox) outbox = outbox_open(path, error);
    g_autoptr(Document) index = bug_index_document(bugs, results);
    return outbox &&
           (!bugs->len || outputs_put(outbox, "README.md", render_markdown(index), error)) &&
           outputs_deliver(outbox, "", error);
}

const char *outputs_write_reports(const char *folder, const GPtrArray *analyses, GError **error)
{
    g_autoptr(GPtrArray) bugs = outputs_find_bugs(folder);
    g_autoptr(Outbox) outbox = outbox_open(folder, error);
    g_autoptr(Document) report = report_document(analyses, FALSE);
    const gboolean written =
        outbox && outputs_put(outbox, "report.md", render_markdown(report), error) &&
        put_json(outbox, analyses, bugs, error) && outbox_make_room(outbox, "report.json", error) &&
        outputs_deliver(outbox, "report.", error) &&
        write_bug_index(folder, bugs, analyses_results(analyses), error);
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
