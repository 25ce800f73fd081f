// The files that a compiler's maintainer asks for, made from a finished build, and their archive.
#pragma once

#include "runners/builds/build.h"

// Writes the sources, preprocessed, into `folder`. Returns their names, in the order of the
// sources; a file that is only linked, or needs no preprocessing, is copied. Of a large project it
// takes those whose names, without folders, are among `hot_files`, and a few that include them.
char **attach_sources(const Build *build, const char *const *hot_files, const char *folder,
                      GError **error);
// Copies its PGO profile there too, named so that a compile of one of those `sources` finds it.
// Returns the names of the files.
char **attach_profile(const Build *build, const char *const *sources, const char *folder,
                      GError **error);
// The compiler's real command lines, one a line, with $B for the build's folder.
char *attach_commands(const Build *build);
// What `compiler -v` prints.
char *attach_compiler_banner(const Build *build);
// Clang only: the optimised IR of the symbol of that readable name, after LTO if there was any.
// NULL when it cannot be had. `scratch` is a folder to empty and work in.
char *attach_ir(const Build *build, const char *symbol, const char *scratch);

typedef enum { ARCHIVE_MADE, ARCHIVE_TOO_LARGE, ARCHIVE_FAILED } ArchiveOutcome;

// Packs exactly the `names` of `folder`, under that folder's own name, compressed as the
// ending of `path` says. Both paths are absolute. Nothing is left unless it is made.
ArchiveOutcome archive_write(const char *path, const char *folder, const char *const *names,
                             gsize most_bytes);
