#include "reports/bug/issue.h"

#include "matrix/search/found.h"
#include "reports/analysis/bugs.h"
#include "reports/pages/pages.h"

static const char *say_path(Document *document, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *shown = g_utf8_make_valid(path, -1);
    return say(document, "`%s`", shown);
}

static void add_files(const Topic *topic, const Issue *issue, const Delivery *delivery)
{
    Document *document = topic->page.document;
    const Tracker *tracker = tracker_of(topic->base, topic->cell);
    const char *archive = say_path(document, delivery->folder, tracker->archive),
               *left_out = say_attached(document, issue, issue->packed, ATTACHMENT_KIND_COUNT);
    document_say(document, "%s %s", tone(document, TONE_PLAIN, "Bug report:"),
                 say_path(document, delivery->folder, tracker->text_file));
    Block *list = document_list(document);
    const char *where = tracker->address ? say(document, " at %s", tracker->address) : "";
    if (delivery->archive_bytes)
        block_say(list, "Paste it%s, and attach %s (%s).", where, archive,
                  say_bytes(document, (double)delivery->archive_bytes));
    else
        block_say(list, "%s could not be made; it takes tar, xz, gzip and prlimit.", archive);
    if (left_out && delivery->archive_bytes)
        block_say(
            list,
            "To fit the tracker's limit of %s, the archive leaves out %s. The folder has all.",
            say_bytes(document, (double)tracker->most_bytes), left_out);
}

static const char *say_no_bug(const Topic *topic, const Delivery *delivery)
{
    if (!topic_is_loss(topic))
        return "This pair shows no loss, so there may be nothing to report.";
    if (topic->subject->layout.state == LAYOUT_EXPLAINS)
        return "Probably no compiler bug: the loss comes from where the code happens to lie.";
    return delivery->follows_why ? NULL : say_attribution(topic->page.document, topic->diagnosis);
}

// What a maintainer would ask for next.
static const char *say_next_step(const Topic *topic, const Issue *issue, const Delivery *delivery)
{
    Document *document = topic->page.document;
    const WorkloadResults *workload = topic->page.analysis->workload;
    g_autoptr(GPtrArray) searches = searches_current(workload, &topic->subject->pair);
    if (issue->no_reproducer || !topic_is_loss(topic))
        return NULL;
    if (!delivery->follows_why && searches->len == 0)
        return say(
            document,
            "Nothing has tested the cause yet. `optmatrix why` does, and writes the bug again.");
    return topic->diagnosis->function && !searches_reduction(workload, &topic->subject->pair)
               ? say(document, "There is no reduced test case yet. `optmatrix reduce` makes one, "
                               "and `optmatrix bug` then adds it.")
               : NULL;
}

static const char *say_newer_release(const Topic *topic)
{
    const char *gone_in = loss_of(topic->page.analysis, topic->subject).gone_in;
    if (gone_in)
        return say(topic->page.document,
                   "The loss is gone in %s, so it is worth filing only for a backport.", gone_in);
    return "Search the tracker for the same bug, and try the newest release if it was not timed "
           "here.";
}

static const char *say_untracked(Document *document, const Issue *issue)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (char **name = issue->untracked; name && *name; name++)
        g_ptr_array_add(names, (gpointer)say_path(document, "", *name));
    return names->len ? say(document,
                            "The build or the run reads what git does not track, so the "
                            "attachments have it: %s.",
                            say_list(document, names, "and", G_MAXUINT))
                      : NULL;
}

void advice_add(Document *document, const Issue *issue, const Delivery *delivery)
{
    const Topic topic = issue_topic(issue, document);
    add_files(&topic, issue, delivery);
    const gboolean is_own = recipes_differ_in_revision(&topic.base->recipe, &topic.cell->recipe),
                   is_compilers = !is_own && issue->diagnosis->attribution.kind == DUE_TO_COMPILER;
    if (is_own)
        document_paragraph(document, "It is for your program's own tracker. Before you file it:");
    else
        document_paragraph(document,
                           is_compilers ? "Before you file it:" : "If you still mean to file it:");
    Block *list = document_list(document);
    block_add(list, say_no_bug(&topic, delivery));
    block_add(list, is_compilers ? say_next_step(&topic, issue, delivery) : NULL);
    if (issue->reduction_may_differ)
        block_add(list,
                  "See that your edit of the reduced case still has the loss: it is not shown to "
                  "give the hot instructions of both sides without a new warning.");
    if (delivery->lacks_checker)
        block_add(list,
                  "No test for LLVM's suite was made, because FileCheck is not installed; Debian "
                  "has it in llvm-N-tools.");
    block_add(list, is_compilers ? say_newer_release(&topic) : NULL);
    caveats_add_machine(issue->analysis->results, list);
    block_add(list, say_untracked(document, issue));
    block_add(list, "Look through the attachments, which hold your code and its paths.");
}
