#include "cli/commands.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "matrix/each.h"
#include "runners/builds/checkup.h"
#include "runners/machine/host.h"
#include "runners/perf/events.h"
#include "runners/reduce/reducers.h"

static void print_items(const GPtrArray *items)
{
    g_autoptr(Document) document = document_new();
    g_autofree char *cpu = host_cpu_name("/");
    g_autofree char *kernel = host_kernel();
    document_say(document, "%s, %s", cpu, kernel);
    Block *table = document_table(document, "lll");
    block_add(table, "", "check", "finding", NULL);
    // Outside the table, so that no command is wrapped.
    g_autoptr(GString) commands = g_string_new(NULL);
    pointers_for_each (const CheckupItem, item, items) {
        const char *state = item->unseen ? "?" : tone(document, TONE_GOOD, "ok");
        block_add(table, item->remedy ? tone(document, TONE_BAD, "warn") : state, item->topic,
                  item->finding, NULL);
        if (item->remedy && *item->remedy)
            g_string_append_printf(commands, "%s\n", item->remedy);
    }
    document_paragraph(document,
                       "A warning about the machine means more noise or less detail, and "
                       "stops no run. One about a tool concerns only the builds that use it.");
    if (commands->len) {
        document_paragraph(document, "optmatrix changes no setting itself. These commands help "
                                     "with the warnings, in their order:");
        document_code(document, "sh", commands->str);
    }
    terminal_print_document(document);
}

ExitCode command_doctor(char **arguments, GError **error)
{
    const char *cpus = NULL;
    const Option entries[] = {
        {"cpus", "LIST", "CPUs to look at (the one that a run would choose)", .text = &cpus},
        {0},
    };
    const Usage usage = {.options = entries};
    options_parse(&usage, NULL, arguments);
    g_autoptr(Topology) topology = topology_load(error);
    g_autoptr(GArray) load = host_sample_load();
    g_autoptr(Pinning) pinning = topology ? pinning_new(topology, cpus, load, error) : NULL;
    if (!pinning)
        return EXIT_ERROR;

    g_autoptr(GPtrArray) items = checkup_new();
    checkup_machine(items, "/", pinning);
    events_checkup(items);
    compilers_checkup(items);
    reducers_checkup(items);
    print_items(items);
    return EXIT_DONE;
}
