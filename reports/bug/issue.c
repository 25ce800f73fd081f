#include "reports/bug/issue.h"

#include "matrix/each.h"
#include "matrix/experiment/command.h"
#include "matrix/pattern.h"
#include "matrix/search/found.h"
#include "matrix/stats/retiming.h"
#include "matrix/words.h"
#include "reports/bug/findings.h"
#include "reports/bug/index.h"
#include "reports/document/render.h"
#include "reports/pages/answer.h"
#include "reports/pages/pages.h"

#include <string.h>

// Bugzilla's limit on a comment, and the width at which its mail wraps.
enum { MOST_BYTES = 65535 - 1, COLUMNS = 79, MOST_LINES = 150, DETAILS_COLUMNS = 100 };

// How many lines the reduced case may have to be shown, and how many instructions a loop gets.
typedef struct {
    int case_lines;
    guint loop_lines;
} Room;

// These tell nothing about anyone, and are words that a report needs.
static const char *const common_names[] = {
    "root", "user", "gcc", "clang", "llvm",   "cc",     "build", "test",      "main", "base",
    "cell", "host", "run", "ci",    "debian", "ubuntu", "linux", "localhost", NULL};

static void replace(char **text, const char *before, const char *literal, const char *after,
                    const char *replacement)
{
    if (!literal || strlen(literal) < 2)
        return;
    g_autofree char *escaped = g_regex_escape_string(literal, -1);
    g_autofree char *pattern = g_strconcat(before, escaped, after, NULL);
    g_autofree char *old = *text;
    *text = pattern_replace(pattern, old, replacement);
}

char *privacy_scrub(const Privacy *privacy, const char *original)
{
    char *text = g_strdup(original);
    replace(&text, "", privacy->work_folder, "(?![\\w.-])", ".");
    replace(&text, "", privacy->home, "(?![\\w.-])", "~");
    // The run may have been another user's.
    replace(&text, "(?<![.~])", "/home/", "[\\w.@-]+", "~");
    g_autofree char *short_host = g_strndup(privacy->host, strcspn(privacy->host, "."));
    const char *const names[][2] = {
        {privacy->host, "host"}, {short_host, "host"}, {privacy->user, "user"}};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (!g_strv_contains(common_names, names[i][0]))
            replace(&text, "(?:(?<![A-Za-z0-9])|(?<=-[DIL]))", names[i][0], "(?![A-Za-z0-9])",
                    names[i][1]);
    return text;
}

void privacy_scrub_document(const Privacy *privacy, Document *document)
{
    pointers_for_each (const Block, block, document->blocks)
        for (guint i = 0; i < block->texts->len; i++) {
            g_autofree char *clean = privacy_scrub(privacy, block->texts->pdata[i]);
            block->texts->pdata[i] = (gpointer)say(document, "%s", clean);
        }
}

Topic issue_topic(const Issue *issue, Document *document)
{
    const Analysis *analysis = issue->analysis;
    const Pair *pair = &analysis->subject->pair;
    return (Topic){{document, analysis, 2, TRUE},
                   analysis->subject,
                   &analysis->workload->cells[pair->base],
                   &analysis->workload->cells[pair->cell],
                   issue->diagnosis};
}

const char *say_attached(Document *document, const Issue *issue, AttachmentKind first,
                         AttachmentKind end)
{
    static const char *const names[] = {[ATTACHED_REDUCED] = "the reduced case",
                                        [ATTACHED_TEST] = "the test",
                                        [ATTACHED_LISTING] = "annotated listings",
                                        [ATTACHED_DETAILS] = "sampled profiles, remarks and method",
                                        [ATTACHED_COMMANDS] = "the real command lines and -v",
                                        [ATTACHED_PASS] = "dumps at the pass",
                                        [ATTACHED_IR] = "optimised IR",
                                        [ATTACHED_HOT_SOURCE] = "preprocessed source",
                                        [ATTACHED_PROFILE] = "the PGO profile",
                                        [ATTACHED_REPRODUCER] = "the reproducer",
                                        [ATTACHED_OTHER_SOURCE] = "other preprocessed sources"};
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    for (AttachmentKind kind = first; kind < end; kind++)
        if (issue->attached[kind])
            g_ptr_array_add(
                items, (gpointer)say(document, "%s (`%s`)", names[kind], issue->attached[kind][0]));
    return items->len ? say_list(document, items, "and", items->len) : NULL;
}

static const char *say_finding(const Topic *topic)
{
    const Page *page = &topic->page;
    Document *document = page->document;
    const Comparison *subject = topic->subject;
    const char *name = code(document, page->analysis->workload->record.name);
    const double before = analysis_metric(page->analysis, subject->pair.base);
    if (!verdict_is_change(subject->judgement.verdict))
        return say(
            document,
            "No difference is shown for %s between these builds: the verdict is %s, at %s (%s).",
            name, say_verdict(page, subject), say_ratio(document, subject->judgement.ratio),
            say_bounds(document, &subject->judgement));
    const double ratio = subject->judgement.ratio;
    const double after = page->analysis->metric->higher_is_better ? before / ratio : before * ratio;
    const gboolean is_quoted =
        retiming_to_quote(page->analysis->assessment, subject).loss.ratio == ratio;
    return say(
        document, "%s is %s%s %s against %s.", name,
        say_quoted_loss(page, subject, "with the first of these builds than with the second"),
        is_quoted ? ":" : ". The two binaries gave", say_metric_value(page, after),
        say_metric_value(page, before));
}

// The only place that has a compiler's path.
static const char *say_build(const Topic *topic, gboolean is_base)
{
    Document *document = topic->page.document;
    const Sides sides = topic_sides(topic);
    const Outcome *own = is_base ? &topic->base->outcome : &topic->cell->outcome;
    const Outcome *other = is_base ? &topic->cell->outcome : &topic->base->outcome;
    const char *cell =
        say_cell(&topic->page, is_base ? topic->subject->pair.base : topic->subject->pair.cell);
    const char *side = is_base ? say(document, "%s (the base)", sides.base) : sides.cell;
    // The attachments have the whole commands.
    g_autofree char *flags =
        own->flags ? pattern_replace(" -(w|W[\\w+=-]+)(?= |$)", own->flags, "") : NULL;
    const char *text = say(document, "%s: %s", say_capitalised(document, side),
                           flags ? code(document, flags) : cell);
    if (own->flags && (own->flags == other->flags ||
                       recipes_differ_in_revision(&topic->base->recipe, &topic->cell->recipe)))
        text = say(document, "%s with %s", text, cell);
    if (own->native)
        text = say(document, "%s (native means `%s`)", text, own->native);
    return own->compiler_version && (!is_base || own->compiler_version != other->compiler_version)
               ? say(document, "%s using %s", text, own->compiler_version)
               : text;
}

static void add_summary(const Topic *topic, const Issue *issue)
{
    Document *document = topic->page.document;
    const RunRecord *run = &topic->page.analysis->results->run;
    document_paragraph(document, say_finding(topic));
    Block *list = document_list(document);
    block_add(list, say_build(topic, FALSE), say_build(topic, TRUE),
              issue->target ? say(document, "Target: %s, on %s", issue->target, run->cpu)
                            : say(document, "Machine: %s, %s", run->cpu, run->kernel),
              say_filing(topic), NULL);
}

static void add_test_case(const Topic *topic, const Issue *issue, int most_lines)
{
    Document *document = topic->page.document;
    const Reduction *reduction = issue->reduction;
    char *const *test = issue->attached[ATTACHED_TEST];
    const SearchRecord *search =
        searches_reduction(issue->analysis->workload, &topic->subject->pair);
    const char *problem =
        !reduction && search && search->state == SEARCH_NOTHING ? search->detail : NULL;
    if (reduction || test || problem)
        document_heading(document, topic->page.heading_level, "Test case");
    if (problem)
        document_say(document, "It could not be reduced: %s.", problem);
    if (reduction) {
        const Sides sides = topic_sides(topic);
        if (reduction->lines <= most_lines)
            document_code(document, reduction->language, reduction->text);
        // A long line is continued with a backslash, which does not work in a comment.
        document_code(document, "sh",
                      say(document, "# %s\n%s\n# %s\n%s\n", sides.cell, reduction->cell_command,
                          sides.base, reduction->base_command));
        const char *name = code(document, reduction->file);
        const char *claim =
            issue->reduction_may_differ
                ? "was edited by hand, and is not shown to give the timed program's hot "
                  "instructions."
                : "gives the same hot instructions as the timed program, on both sides.";
        block_add(
            document_say(document, "%s %s It was not itself timed.",
                         reduction->lines <= most_lines
                             ? say(document, "As %s, this", name)
                             : say(document, "%s (attached, %d lines)", name, reduction->lines),
                         claim),
            reduction->note, NULL);
    }
    if (test)
        document_say(document, "`%s` is a %s test for it. It fails now, and passes with `%s`.",
                     *test, issue->test_form, issue->test_cure);
}

static void add_command(Block *list, const Workload *workload, const char *label,
                        const char *command)
{
    g_autofree char *exe = g_strconcat("./", workload->exe ? workload->exe : "program", NULL);
    const CommandPaths paths = {.exe = exe, .dir = ".", .data = "data", .port = "$PORT"};
    g_autofree char *text = command ? command_expand(command, &paths) : NULL;
    if (text)
        block_say(list, "%s: `%s`", label, text);
}

static void add_settings(Block *list, const char *label, char *const *settings)
{
    g_autofree char *text = settings && *settings ? words_join(WORDS(settings)) : NULL;
    if (text)
        block_say(list, "%s: `%s`", label, text);
}

static void add_commands(const Topic *topic, const Issue *issue, Block *list)
{
    const Analysis *analysis = topic->page.analysis;
    const WorkloadRecord *record = &analysis->workload->record;
    const Workload *workload = &analysis->workload->definition;
    if (workload->build && workload->exe) {
        // Where a side has options, they stand beside its flags.
        g_autofree char *plain = pattern_replace(" ?(?<!\\$)\\{options\\}", workload->build, "");
        const gboolean has_options = topic->base->recipe.options || topic->cell->recipe.options;
        block_say(
            list,
            "Build: `%s`, which makes `%s`. The flags above go last in every compile and link.",
            has_options ? workload->build : plain, workload->exe);
    }
    add_settings(list, "Environment of the build", issue->environment);
    add_settings(list, "Variables that the build depends on, whose values are withheld",
                 issue->unlisted_variables);
    add_settings(list, "Environment of the program", workload->env);
    add_command(list, workload, "Once, first", workload->setup);
    add_command(list, workload, "Before each run", workload->prepare);
    add_command(list, workload, "Server, which the commands below load", workload->serve);
    if (topic->base->outcome.trained || topic->cell->outcome.trained)
        add_command(list, workload, "Training", record->train ? record->train : record->run);
    if (!analysis->metric->runs_compiler)
        add_command(list, workload, "Run", record->run);
}

static const char *say_measuring(const Topic *topic)
{
    const Analysis *analysis = topic->page.analysis;
    const WorkloadRecord *record = &analysis->workload->record;
    if (topic->subject->method == METHOD_IDENTICAL)
        return NULL;
    const char *check = workload_record_is_checked(record) ? " Both passed a check of their output."
                                                           : " Their output was not checked.";
    const char *how = topic->subject->method == METHOD_LOCKSTEP ? "the two taking turns on one core"
                                                                : "each alone and pinned";
    return say(
        topic->page.document,
        "First measured by optmatrix %s in %s, %s; ranges are 95%% confidence intervals.%s",
        analysis->results->run.version,
        say_number_of(topic->page.document, topic->subject->judgement.estimate.count, "round"), how,
        analysis->metric->runs_compiler ? "" : check);
}

static void add_reproduction(const Topic *topic, const Issue *issue)
{
    Document *document = topic->page.document;
    document_heading(document, topic->page.heading_level, "To reproduce");
    Block *list = document_list(document);
    if (issue->no_reproducer)
        block_say(list, "There is no reproducer, because %s.", issue->no_reproducer);
    else if (issue->packed > ATTACHED_REPRODUCER)
        block_say(list, "`sh reproduce.sh` builds and measures both sides; its head says how to "
                        "use other compilers.");
    else
        block_say(
            list,
            "The whole program, with a script that measures both sides, is too large to attach.");
    add_commands(topic, issue, list);
    block_add(list, say_measuring(topic), NULL);
    const char *attached = say_attached(document, issue, ATTACHED_LISTING, issue->packed);
    const Sides sides = topic_sides(topic);
    if (attached)
        document_say(
            document,
            "In the attached archive, `cell/` is the %s build and `base/` the %s. It has %s.",
            sides.cell, sides.base, attached);
}

static Document *issue_document(const Issue *issue, Room room)
{
    Document *document = document_new();
    const Topic topic = issue_topic(issue, document);
    document_heading(document, 1, say_title(&topic));
    add_summary(&topic, issue);
    findings_add_cause(&topic);
    document_paragraph(document, say_other_losses(document, issue->bug, issue->analysis));
    add_test_case(&topic, issue, room.case_lines);
    findings_add_loops(&topic, room.loop_lines);
    findings_add_others(&topic, issue->other_results);
    add_reproduction(&topic, issue);
    privacy_scrub_document(&issue->privacy, document);
    return document;
}

static char *render_bugzilla(const Document *document)
{
    return render_text(document, (TextStyle){.width = COLUMNS, .strict = TRUE});
}

static gboolean fits(const char *text)
{
    guint lines = 0;
    for (const char *c = text; *c; c++)
        lines += *c == '\n';
    return lines <= MOST_LINES && strlen(text) <= MOST_BYTES;
}

// The attachments have all that is left out.
static char *render_to_fit(const Issue *issue, char *(*render)(const Document *))
{
    static const Room rooms[] = {{60, 48}, {60, 32}, {60, 24}, {60, 16}, {60, 12},
                                 {60, 8},  {0, 16},  {0, 8},   {0, 0}};
    char *text = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(rooms) && (!text || !fits(text)); i++) {
        g_autoptr(Document) document = issue_document(issue, rooms[i]);
        g_free(text);
        text = render(document);
    }
    if (strlen(text) > MOST_BYTES)
        *g_utf8_find_prev_char(text, text + MOST_BYTES) = '\0';
    return text;
}

char *issue_title(const Issue *issue)
{
    g_autoptr(Document) document = document_new();
    const Topic topic = issue_topic(issue, document);
    return privacy_scrub(&issue->privacy, say_title(&topic));
}

char *issue_markdown(const Issue *issue)
{
    return render_to_fit(issue, render_markdown);
}

char *issue_bugzilla(const Issue *issue)
{
    return render_to_fit(issue, render_bugzilla);
}

char *issue_details(const Issue *issue)
{
    enum { MOST_FUNCTIONS = 5, LISTING_LINES = 60 };
    g_autoptr(Document) document = document_new();
    const Page page = {document, issue->analysis, 2, FALSE};
    const Comparison *subject = issue->analysis->subject;
    document_say(document, "A cell is one build. Here %s is cell/, and %s is base/. System: %s.",
                 say_cell(&page, subject->pair.cell), say_cell(&page, subject->pair.base),
                 issue->analysis->results->run.kernel);
    function_changes_add(&page, subject);
    searches_add(&page, &subject->pair);
    evidence_add(&page, subject, MOST_FUNCTIONS, LISTING_LINES);
    profiles_add(&page);
    counters_add(&page);
    method_add(&page);
    privacy_scrub_document(&issue->privacy, document);
    return render_text(document, (TextStyle){.width = DETAILS_COLUMNS});
}
