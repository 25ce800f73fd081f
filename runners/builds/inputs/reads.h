// What one call of the compiler read: the files that it and the linker reported, and the few kinds
// that neither reports. Paths are absolute, but not made canonical: "link/.." is not where it says.
#pragma once

#include "runners/builds/calls.h"

typedef struct {
    GPtrArray *files;   // that exist
    GPtrArray *linked;  // those of them that the linker took
    GPtrArray *folders; // that its flags and environment say to search; they need not exist
    GPtrArray *sought;  // the names of files that it may have looked for in vain
} Reads;

Reads *reads_of_call(const Call *call);
// Of all its calls together, each list sorted.
Reads *reads_of_build(const Build *build);
DEFINE_FREE(Reads, reads_free, files, linked, folders, sought)

// The files that words name, such as plug-ins, scripts and response files, which no report lists.
GPtrArray *reads_named_files(const char *const *words, const char *folder);
