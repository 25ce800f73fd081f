// What a report says of the machines that measured it: one, or the nodes of a Slurm cluster.
#pragma once

#include "reports/pages/phrases.h"

// The sentence for a workload whose job never reported; NULL for any other.
const char *nodes_say_lost(const Page *page);
// "CPU 3", or "CPU 3 of node n1 (AMD EPYC 7763)".
const char *nodes_say_place(const Page *page);
// Adds the compilers, CPU, pinning and system of each machine, and the command.
void setup_add_machines(Document *document, const GPtrArray *analyses, Block *list);
// Adds each caveat about a machine once, with the nodes of which it is true.
void nodes_add_caveats(Document *document, const GPtrArray *analyses, gboolean brief, Block *list);

// Lines about the machine that measured a page's workload.
typedef void (*NodeLines)(const Page *page, Block *lines);
// Adds each line once. On a cluster it starts with the nodes that gave it.
void nodes_add_lines(Document *document, const GPtrArray *analyses, gboolean brief,
                     NodeLines add_lines, Block *list);
