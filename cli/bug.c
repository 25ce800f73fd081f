#include "cli/bug.h"

#include "cli/bundle.h"
#include "cli/commands.h"
#include "cli/outputs.h"
#include "cli/subject.h"
#include "cli/terminal.h"
#include "matrix/error.h"
#include "matrix/reduce/source.h"
#include "matrix/search/found.h"
#include "matrix/words.h"
#include "reports/bug/issue.h"
#include "reports/pages/reduction.h"
#include "runners/process/folder.h"
#include "runners/process/interrupt.h"
#include "runners/reduce/reducers.h"
#include "runners/reproducer/attachments.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { README_WIDTH = 100 };

static const Reduction *stored_reduction(const Analysis *analysis)
{
    const SearchRecord *search = searches_reduction(analysis->workload, &analysis->subject->pair);
    return search ? workload_results_reduction(analysis->workload, search->number) : NULL;
}

static gboolean put_reduction(const Outbox *outbox, const Analysis *analysis,
                              const Reduction *reduction, GError **error)
{
    g_autofree char *name = g_build_filename("reduced", reduction->file, NULL);
    g_autoptr(Document) document = reduction_readme(analysis, reduction);
    gsize size = 0;
    g_autofree guchar *profile =
        reduction->profile ? g_base64_decode(reduction->profile, &size) : NULL;
    return outbox_put(outbox, name, reduction->text, -1, error) &&
           outputs_put(outbox, "reduced/README",
                       render_text(document, (TextStyle){.width = README_WIDTH}), error) &&
           (!profile ||
            outbox_put(outbox, "reduced/" REDUCTION_PROFILE, profile, (gssize)size, error));
}

// Opens the bug's folder, and brings its reduced case up to date.
static Outbox *open_with_reduction(const Analysis *analysis, const char *results_folder,
                                   GError **error)
{
    const Reduction *reduction = stored_reduction(analysis);
    g_autofree char *name = loss_folder_name(analysis, analysis->subject->pair);
    g_autofree char *folder = g_build_filename(results_folder, name, NULL);
    g_autofree char *reduced = g_build_filename(name, "reduced", NULL);
    g_autoptr(Outbox) outbox = outbox_open(folder, error);
    return outbox && (!reduction || put_reduction(outbox, analysis, reduction, error)) &&
                   outputs_deliver(outbox, "reduced/", error) &&
                   outputs_link(results_folder, "reduced", reduced, error)
               ? g_steal_pointer(&outbox)
               : NULL;
}

gboolean bug_reduce(Subject *subject, double seconds, gboolean is_brief, GError **error)
{
    const SearchRecord *earlier =
        searches_reduction(subject->analysis->workload, &subject->analysis->subject->pair);
    if (!earlier || earlier->state != SEARCH_FOUND) {
        const double left = interrupt_seconds_left();
        const gint64 began_us = g_get_monotonic_time();
        interrupt_after(fmin(seconds, left));
        subject_search(subject, &(SearchRequest){.kind = SEARCH_REDUCE, .is_brief = is_brief},
                       error);
        interrupt_after(left - (double)(g_get_monotonic_time() - began_us) / G_USEC_PER_SEC);
    }
    if (g_error_matches(*error, OPTMATRIX_ERROR, ERROR_OUT_OF_TIME))
        g_clear_error(error);
    g_autoptr(Outbox) outbox =
        open_with_reduction(subject->analysis, subject->folder, *error ? NULL : error);
    return outbox && !*error;
}

// Gives the issue its reduced case as the folder has it, which the user may have edited.
static void take_reduction(Bundle *bundle, const char *results_folder)
{
    Issue *issue = &bundle->issue;
    const Reduction *stored = issue->reduction = stored_reduction(issue->analysis);
    if (!stored)
        return;
    g_autofree char *path = g_build_filename(bundle->outbox->folder, "reduced", stored->file, NULL);
    g_autofree char *text = NULL;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &text, NULL, NULL) || strcmp(text, stored->text) == 0)
        return;
    bundle->edited = *stored;
    bundle->edited.text = g_utf8_make_valid(text, -1);
    bundle->edited.lines = text_count_lines(text);
    issue->reduction = &bundle->edited;
    issue->reduction_may_differ =
        !reduction_check(results_folder, issue->analysis->index, stored, text);
}

// Adds `attached` and all that was written below it. Whatever else lies there, such as NAME.new or
// an editor's backup, may hold what the user has taken out.
static void add_members(GPtrArray *members, const GList *written, const char *attached)
{
    for (const GList *name = written; name; name = name->next)
        if (path_within(name->data, attached))
            g_ptr_array_add(members, name->data);
}

// `folder` is the delivered one, so that the archive has the user's edits. Returns its size, or 0
// when there is none.
static gsize pack(Bundle *bundle, const char *folder)
{
    Issue *issue = &bundle->issue;
    const CellResults *cells = issue->analysis->workload->cells;
    const Pair *pair = &issue->analysis->subject->pair;
    const Tracker *tracker = tracker_of(&cells[pair->base], &cells[pair->cell]);
    g_autofree char *path = g_build_filename(bundle->outbox->staging, tracker->archive, NULL);
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    g_autoptr(GList) written =
        g_list_sort(g_hash_table_get_keys(bundle->outbox->places), (GCompareFunc)strcmp);
    for (issue->packed = ATTACHMENT_KIND_COUNT; issue->packed > 0; issue->packed--) {
        if (!issue->attached[issue->packed - 1])
            continue;
        g_autoptr(GPtrArray) members = g_ptr_array_new();
        for (AttachmentKind kind = 0; kind < issue->packed; kind++)
            for (char **name = issue->attached[kind]; name && *name; name++)
                add_members(members, written, *name);
        g_ptr_array_add(members, NULL);
        if (archive_write(path, absolute, WORDS(members->pdata), tracker->most_bytes) !=
            ARCHIVE_TOO_LARGE)
            break;
        g_debug("%s is too large with %s", tracker->archive, issue->attached[issue->packed - 1][0]);
    }
    return file_size(path);
}

char *bug_write(const Subject *subject, const Bug *bug, const GPtrArray *others, Document *advice,
                GError **error)
{
    const Analysis *analysis = subject->analysis;
    const char *results_folder = subject->folder;
    interrupt_catch_signals();
    g_autoptr(Outbox) outbox = open_with_reduction(analysis, results_folder, error);
    if (!outbox)
        return NULL;
    g_autoptr(GPtrArray) no_others = g_ptr_array_new();
    g_auto(Bundle) bundle = {
        .outbox = outbox,
        .issue = {.analysis = analysis,
                  .diagnosis = analysis_diagnosis(analysis, analysis->subject),
                  .bug = bug,
                  .other_results = others ? others : no_others,
                  .privacy = {analysis->workload->record.root, g_get_home_dir(), g_get_user_name(),
                              g_get_host_name()}}};
    const Issue *issue = &bundle.issue;
    take_reduction(&bundle, results_folder);
    if (!bundle_gather(&bundle, results_folder, error))
        return NULL;
    if (issue->no_reproducer && advice)
        terminal_print_line("optmatrix: there is no reproducer, because ", issue->no_reproducer);
    g_autofree char *name = loss_folder_name(analysis, analysis->subject->pair);
    if (!outputs_deliver(outbox, "", error) || !outputs_link(results_folder, "bug", name, error))
        return NULL;

    // The archive is packed through the link, whose name it then unpacks under. The texts come
    // after it, since they say what it has.
    g_autofree char *link = g_build_filename(results_folder, "bug", NULL);
    const gsize archive_bytes = pack(&bundle, link);
    g_autofree char *title = issue_title(issue);
    if (!outputs_put(outbox, "title.txt", g_strconcat(title, "\n", NULL), error) ||
        !outputs_put(outbox, "issue.md", issue_markdown(issue), error) ||
        !outputs_put(outbox, "bugzilla.txt", issue_bugzilla(issue), error) ||
        !outputs_put_bug_entry(outbox, issue, error) || !outputs_deliver(outbox, "", error))
        return NULL;
    if (advice)
        advice_add(advice, issue,
                   &(Delivery){.folder = link,
                               .archive_bytes = archive_bytes,
                               .lacks_checker = bundle.test.lacks_checker,
                               .follows_why = others == NULL});
    return g_steal_pointer(&title);
}

gboolean bug_remove_other_folders(const Subject *subject, const Bug *bug, GError **error)
{
    array_for_each (const Loss, loss, bug->losses) {
        g_autofree char *name = loss_folder_name(loss->analysis, loss->comparison.pair);
        g_autofree char *folder = g_build_filename(subject->folder, name, NULL);
        if (loss_is_subject(loss, subject->analysis) || !g_file_test(folder, G_FILE_TEST_IS_DIR))
            continue;
        g_autoptr(Outbox) outbox = outbox_open(folder, error);
        if (!outbox)
            return FALSE;
        if (!outbox_is_untouched(outbox))
            progress_note(terminal_progress(),
                          "optmatrix: %s has changes of yours and is kept, though another folder "
                          "now has that bug",
                          folder);
        else if (!outbox_deliver(outbox, "", error))
            return FALSE;
    }
    return TRUE;
}

ExitCode command_bug(char **arguments, GError **error)
{
    g_auto(Subject) subject = {0};
    const Usage usage = {NULL, "a results folder", .least = 1, .most = G_MAXUINT};
    char **folders = subject_parse(&subject, &usage, arguments);
    subject.folder = folders[0];
    g_autoptr(GPtrArray) stores = g_ptr_array_new_with_free_func((GDestroyNotify)store_close);
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (char **folder = folders + 1; *folder; folder++) {
        Store *store = store_open(*folder, STORE_READ, error);
        if (store)
            g_ptr_array_add(stores, store);
        if (!store || !store_load_latest(store, error))
            return EXIT_ERROR;
        g_ptr_array_add(others, (gpointer)store_results(store));
    }
    if (!subject_load(&subject, STORE_READ, error) || !subject_pick(&subject, error))
        return EXIT_ERROR;

    g_autoptr(Document) advice = document_new();
    g_autoptr(GPtrArray) analyses = NULL, bugs = subject_find_bugs(&subject, &analyses);
    const Bug *own = NULL;
    pointers_for_each (const Bug, bug, bugs)
        array_for_each (const Loss, loss, bug->losses)
            own = loss_is_subject(loss, subject.analysis) ? bug : own;
    g_autofree char *title = bug_write(&subject, own, others, advice, error);
    if (!title || !outputs_write_reports(subject.folder, analyses, error))
        return EXIT_ERROR;
    terminal_end_progress();
    printf("%s\n\n", title);
    terminal_print_document(advice);
    return EXIT_DONE;
}
