// The instructions of the program's hot symbols, with their samples and source lines. The adapter
// for objdump, which knows every instruction that the installed assembler does.
#pragma once

#include "runners/binary/object.h"
#include "runners/perf/sampler.h"

// Instruction, with interned strings; none when objdump is missing. Sets `architecture` to an
// interned name such as "elf64-x86-64".
GArray *disassemble_hits(const GArray *hits, const Program *program, const char **architecture);
