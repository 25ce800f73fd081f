// Instructions with their source lines and inline frames, as Instruction with interned strings, by
// object and address. There are none when objdump is missing. `architecture` is set, if any was
// read, to an interned name such as "elf64-x86-64".
#pragma once

#include "matrix/text/callgrind.h"
#include "runners/binary/symbolizer.h"

// Of the profile's hot symbols, with their samples, and of the SourceFunctions `also`, however cold
// they are and wherever they were inlined.
GArray *disassemble_profile(const Profile *profile, const Program *program, const GArray *also,
                            const char **architecture);
// Adds to `rows` those of one binary that are in `sampled`, an earlier listing, and all others that
// run much, each with its `counts`.
void disassemble_counted(GArray *rows, const char *path, const Program *program,
                         const GArray *sampled, GHashTable *counts);
// Of every symbol that holds code of these functions, inlined or not, whole. `path` is a program, a
// shared library or an object file, for this machine or for x86-64 or AArch64. `names` are as a
// profile has them, or symbols, and end with NULL. Files are named relative to `root`, if not NULL.
GArray *disassemble_functions(const char *path, const char *root, const char *const *names,
                              const char **architecture);
