// How to repeat it: the exact commands, the compilers and the machine.
#include "matrix/each.h"
#include "matrix/experiment/run_script.h"
#include "matrix/words.h"
#include "reports/analysis/failures.h"
#include "reports/pages/pages.h"

#include <string.h>

enum { MOST_FLAG_ROWS = 64, MOST_FAILED_SHOWN = 2, MOST_NAMED = 4 };

static void append_cd(GString *script, const char *folder)
{
    g_autofree char *quoted = word_quote(folder);
    g_string_append_printf(script, "cd %s\n", quoted);
}

static void add_script(const Page *page, guint cell)
{
    Document *document = page->document;
    const WorkloadResults *workload = page->analysis->workload;
    const WorkloadRecord *record = &workload->record;
    const Outcome *outcome = analysis_outcome(page->analysis, cell);
    if (!outcome->commands && !outcome->exe)
        return;
    RunContext context = {&workload->definition, workload->cells[cell].recipe.level_env,
                          command_script_paths(record->dir)};
    context.paths.exe = outcome->commands ? context.paths.exe : outcome->exe;
    g_autofree char *setup = run_script_setup(&context, NULL);
    g_autoptr(GString) script = g_string_new(setup);
    if (outcome->commands) {
        append_cd(script, record->root);
        g_string_append_printf(script, "B=$(mktemp -d)\n%s", outcome->commands);
    }
    if (!outcome->commands || g_strcmp0(record->dir, record->root) != 0)
        append_cd(script, record->dir);
    const char *pin = say(document, "taskset -c %s ", page->analysis->results->run.cpus);
    const char *client_pin =
        record->client_cpus ? say(document, "taskset -c %s ", record->client_cpus) : pin;
    g_autofree char *run =
        run_script(&context, (const char *[]){record->run, NULL}, pin, client_pin);
    document_say(document, "%s%s:", say_cell(page, cell),
                 status_is_failure(outcome->status) ? ", which failed" : "");
    document_code(document, "sh", say(document, "%s%s", script->str, run));
}

void commands_add(const Page *page)
{
    Document *document = page->document;
    const Analysis *analysis = page->analysis;
    document_heading(document, page->heading_level, "Commands");
    Block *table = document_table(document, "ll");
    block_add(table, "cell", "compiler and flags");
    for (guint cell = 0; cell < MIN(analysis->workload->cell_count, MOST_FLAG_ROWS); cell++) {
        const char *flags = analysis_outcome(analysis, cell)->flags;
        if (flags && strcmp(code(document, flags), say_cell(page, cell)) != 0)
            block_add(table, say_cell(page, cell), code(document, flags));
    }
    document_paragraph(
        document, "Each script below can be pasted into a shell. It runs the program in the "
                  "workload's own folder, where a measured run had an empty one with copies of "
                  "its inputs. report.json has every cell's build commands.");

    g_autoptr(GPtrArray) failures = failures_find(analysis);
    for (guint i = 0; i < MIN(failures->len, MOST_FAILED_SHOWN); i++)
        add_script(page, g_array_index(((const Failure *)failures->pdata[i])->cells, guint, 0));
    g_autoptr(GArray) cells = analysis_focus(analysis);
    array_for_each (const guint, cell, cells)
        add_script(page, *cell);
}

void grouped_lines_add(Block *list, const GPtrArray *analyses, gboolean brief, Grouping grouping,
                       void (*add_lines)(const Page *page, Block *lines))
{
    Document *document = list->document;
    Block *pairs = document_draft(document);
    pointers_for_each (const Analysis, analysis, analyses) {
        const WorkloadRecord *record = &analysis->workload->record;
        const char *owner = grouping == BY_NODE ? record->node : NULL;
        if (grouping == BY_WORKLOAD && analyses->len > 1)
            owner = record->name;
        Block *lines = document_draft(document);
        if (!record->lost)
            add_lines(&(Page){document, analysis, 0, brief}, lines);
        pointers_for_each (const char, line, lines->texts)
            block_add(pairs, owner ? code(document, owner) : "", line);
    }
    block_add_grouped(list, pairs, MOST_NAMED);
}

static void add_machine(const Page *page, Block *lines)
{
    const RunRecord *run = &page->analysis->results->run;
    for (guint cell = 0; cell < page->analysis->workload->cell_count; cell++) {
        const Outcome *outcome = analysis_outcome(page->analysis, cell);
        if (outcome->compiler && outcome->compiler_version)
            block_say(lines, "Compiler `%s`: %s", outcome->compiler, outcome->compiler_version);
        if (outcome->compiler && outcome->native)
            block_say(lines, "To `%s`, `native` means `%s`", outcome->compiler, outcome->native);
    }
    block_say(lines, "CPU: %s", run->cpu);
    block_say(lines, "Pinned to CPU %s, with memory %s", run->cpus,
              run->memory_node < 0 ? "unbound, since the system refused" : "bound to its node");
    block_say(lines, "System: %s, %s", run->system ? run->system : "unknown", run->kernel);
}

void setup_add(Document *document, const GPtrArray *analyses)
{
    const RunRecord *run = &analyses_results(analyses)->run;
    Block *list = document_list(document);
    grouped_lines_add(list, analyses, FALSE, BY_NODE, add_machine);
    block_say(list,
              "A ratio is a trimmed mean over the rounds. All intervals hold together with 95%% "
              "confidence, and a difference under %g%% does not count.",
              run->threshold_percent);
    block_add(list, "A cell's compile time was taken once, and can be out by half. Its code is the "
                    "size of .text, and its memory the peak resident set.");
    const char *command = run->invocation ? run->invocation : "";
    // Inline code cannot hold these.
    const gboolean apart = strpbrk(command, "\n\t") != NULL;
    block_say(list, "Measured on %s by optmatrix %s: %s", run->started, run->version,
              apart ? "the command is below." : code(document, command));
    if (apart)
        document_code(document, "sh", command);
}
