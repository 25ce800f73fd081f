// What a test case must keep: the hot blocks of the timed programs, registers aside.
#pragma once

#include "matrix/diagnosis/code/machine_code.h"
#include "matrix/diagnosis/diagnosis.h"
#include "matrix/search/extra.h"

// Each block's function, whether it is in a loop, and its instructions with what they call.
#define BLOCKS_TYPE "a(sba(ss))"

// guint: the blocks of one side of the diagnosis's site that must stay, hottest first.
GArray *blocks_choose(const Diagnosis *diagnosis, Side which);
// Whether any instruction of them comes from that source function, which is the results' string.
gboolean blocks_hold(const MachineCode *code, const GArray *blocks, const char *function);
// Of BLOCKS_TYPE, and not floating.
GVariant *blocks_describe(const MachineCode *code, const GArray *blocks);
// Adds to `names` the bare names of their functions, each once.
void blocks_add_functions(GVariant *blocks, char ***names);
// The instructions by which `code` has every one of them, one to a line; NULL when it lacks any.
char *blocks_find(GVariant *blocks, const MachineCode *code);
