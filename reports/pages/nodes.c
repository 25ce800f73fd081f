#include "reports/pages/nodes.h"

#include "matrix/each.h"
#include "reports/pages/pages.h"

enum { MOST_NODES_NAMED = 8 };

const char *nodes_say_lost(const Page *page)
{
    const char *reason = page->analysis->workload->record.lost;
    return reason ? say(page->document, "%s %s.", tone(page->document, TONE_BAD, "Not measured:"),
                        reason)
                  : NULL;
}

const char *nodes_say_place(const Page *page)
{
    const RunRecord *run = &page->analysis->results->run;
    const char *node = page->analysis->workload->record.node;
    return node ? say(page->document, "CPU %s of node `%s` (%s)", run->cpus, node, run->cpu)
                : say(page->document, "CPU %s", run->cpus);
}

static void note_line(GPtrArray *order, GHashTable *nodes_by_line, char *line, const char *node)
{
    GPtrArray *nodes = g_hash_table_lookup(nodes_by_line, line);
    if (!nodes) {
        g_hash_table_insert(nodes_by_line, line, nodes = g_ptr_array_new());
        g_ptr_array_add(order, line);
    }
    if (node && !g_ptr_array_find_with_equal_func(nodes, node, g_str_equal, NULL))
        g_ptr_array_add(nodes, (gpointer)node);
}

void nodes_add_lines(Document *document, const GPtrArray *analyses, gboolean brief,
                     NodeLines add_lines, Block *list)
{
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    g_autoptr(GHashTable) nodes_by_line =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < analyses->len; i++) {
        const Page page = {document, analyses->pdata[i], 0, brief};
        const WorkloadRecord *record = &page.analysis->workload->record;
        g_autoptr(GPtrArray) lines = g_ptr_array_new();
        if (!record->lost)
            add_lines(&page, &(Block){.document = document, .kind = BLOCK_LIST, .texts = lines});
        for (guint j = 0; j < lines->len; j++)
            note_line(order, nodes_by_line, lines->pdata[j],
                      record->node ? code(document, record->node) : NULL);
    }
    pointers_for_each (const char, line, order) {
        const GPtrArray *nodes = g_hash_table_lookup(nodes_by_line, line);
        block_add(list,
                  nodes->len ? say(document, "On %s: %s",
                                   say_list(document, nodes, "and", MOST_NODES_NAMED), line)
                             : line,
                  NULL);
    }
}

static void add_conditions(const Page *page, Block *lines)
{
    // Being unfinished is no fault of a node, and is said once for the run.
    Results machine = *page->analysis->results;
    machine.run.finished = TRUE;
    caveats_add_machine(page->document, &machine, page->brief, lines);
}

void nodes_add_caveats(Document *document, const GPtrArray *analyses, gboolean brief, Block *list)
{
    g_autoptr(GArray) none = g_array_new(FALSE, FALSE, sizeof(Condition));
    Results run = *((const Analysis *)analyses->pdata[0])->results;
    run.conditions = none;
    caveats_add_machine(document, &run, brief, list);
    nodes_add_lines(document, analyses, brief, add_conditions, list);
}
