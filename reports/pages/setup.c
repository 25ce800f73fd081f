// How to repeat it: the exact commands, the compilers and the machine.
#include "matrix/experiment/run_script.h"
#include "matrix/words.h"
#include "reports/analysis/failures.h"
#include "reports/pages/nodes.h"
#include "reports/pages/pages.h"

#include <string.h>

enum { MOST_FLAG_ROWS = 64, MOST_FAILED_SHOWN = 2 };

static void append_cd(GString *script, const char *folder)
{
    g_autofree char *quoted = word_quote(folder);
    g_string_append_printf(script, "cd %s\n", quoted);
}

static RunContext context_of(const Page *page, guint cell)
{
    const WorkloadResults *workload = page->analysis->workload;
    const Outcome *outcome = analysis_outcome(page->analysis, cell);
    RunContext context = {&workload->definition, workload->cells[cell].recipe.level_env,
                          command_script_paths(workload->record.dir)};
    context.paths.exe = outcome->commands ? context.paths.exe : outcome->exe;
    return context;
}

static void append_run(GString *script, const Page *page, const RunContext *context)
{
    const WorkloadRecord *record = &page->analysis->workload->record;
    const char *cpus = page->analysis->results->run.cpus;
    g_autofree char *pin = g_strdup_printf("taskset -c %s ", cpus);
    g_autofree char *client_pin =
        g_strdup_printf("taskset -c %s ", record->client_cpus ? record->client_cpus : cpus);
    g_autofree char *run =
        run_script(context, (const char *[]){record->run, NULL}, pin, client_pin);
    g_string_append(script, run);
}

static void add_script(const Page *page, guint cell)
{
    Document *document = page->document;
    const WorkloadRecord *record = &page->analysis->workload->record;
    const Outcome *outcome = analysis_outcome(page->analysis, cell);
    if (!outcome->commands && !outcome->exe)
        return;
    const RunContext context = context_of(page, cell);
    g_autofree char *setup = run_script_setup(&context, NULL);
    g_autoptr(GString) script = g_string_new(setup);
    if (outcome->commands) {
        append_cd(script, record->root);
        g_string_append_printf(script, "B=$(mktemp -d)\n%s", outcome->commands);
    }
    if (!outcome->commands || g_strcmp0(record->dir, record->root) != 0)
        append_cd(script, record->dir);
    append_run(script, page, &context);
    document_say(document, "%s%s:", say_cell(page, cell),
                 status_is_failure(outcome->status)
                     ? say(document, ", which failed (%s)", status_names[outcome->status])
                     : "");
    document_code(document, "sh", say(document, "%s", script->str));
}

void commands_add(const Page *page)
{
    Document *document = page->document;
    const Analysis *analysis = page->analysis;
    document_heading(document, page->heading_level, "Commands");
    Block *table = document_table(document, "ll");
    block_add(table, "cell", "compiler and flags", NULL);
    for (guint cell = 0;
         cell < analysis->workload->cell_count && analysis->workload->cell_count <= MOST_FLAG_ROWS;
         cell++) {
        const char *flags = analysis_outcome(analysis, cell)->flags;
        if (flags && strcmp(code(document, flags), say_cell(page, cell)) != 0)
            block_add(table, say_cell(page, cell), code(document, flags), NULL);
    }
    document_paragraph(
        document, "Each script below can be pasted into a shell. It runs the program in the "
                  "workload's own folder, where a measured run had an empty one with copies of "
                  "its inputs. report.json has every cell's build commands.");

    g_autoptr(GPtrArray) failures = failures_find(analysis);
    for (guint i = 0; i < MIN(failures->len, MOST_FAILED_SHOWN); i++)
        add_script(page, g_array_index(((const Failure *)failures->pdata[i])->cells, guint, 0));
    g_autoptr(GArray) cells = analysis_focus(analysis);
    for (guint i = 0; i < cells->len; i++)
        add_script(page, g_array_index(cells, guint, i));
}

static void add_compilers(const Page *page, Block *lines)
{
    Document *document = page->document;
    for (guint cell = 0; cell < page->analysis->workload->cell_count; cell++) {
        const Outcome *outcome = analysis_outcome(page->analysis, cell);
        if (!outcome->compiler || !outcome->compiler_version)
            continue;
        block_add(lines,
                  say(document, "Compiler `%s`: %s", outcome->compiler, outcome->compiler_version),
                  outcome->native ? say(document, "To `%s`, `native` means `%s`", outcome->compiler,
                                        outcome->native)
                                  : NULL,
                  NULL);
    }
}

static void add_machine(const Page *page, Block *lines)
{
    Document *document = page->document;
    const RunRecord *run = &page->analysis->results->run;
    block_add(lines, say(document, "CPU: %s", run->cpu),
              say(document, "Pinned to CPU %s, with memory %s", run->cpus,
                  run->memory_node < 0 ? "unbound, since the system refused"
                                       : say(document, "bound to its node (%d)", run->memory_node)),
              say(document, "System: %s%s%s", run->system ? run->system : "",
                  run->system ? ", " : "", run->kernel),
              NULL);
}

void setup_add_machines(Document *document, const GPtrArray *analyses, Block *list)
{
    const RunRecord *run = &((const Analysis *)analyses->pdata[0])->results->run;
    nodes_add_lines(document, analyses, FALSE, add_compilers, list);
    nodes_add_lines(document, analyses, FALSE, add_machine, list);
    const char *command = run->invocation ? run->invocation : "";
    // Inline code cannot hold these.
    const gboolean apart = strpbrk(command, "\n\t") != NULL;
    block_say(list, "Measured on %s by optmatrix %s: %s", run->started, run->version,
              apart ? "the command is below." : code(document, command));
    if (apart)
        document_code(document, "sh", command);
}

void setup_add(Document *document, const GPtrArray *analyses)
{
    const RunRecord *run = &((const Analysis *)analyses->pdata[0])->results->run;
    document_heading(document, 2, "Setup");
    Block *list = document_list(document);
    if (run->title)
        block_say(list, "Experiment: %s", run->title);
    setup_add_machines(document, analyses, list);
}
