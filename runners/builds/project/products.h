// What a project's build left in its tree. Callers own every result but the Call.
#pragma once

#include "runners/builds/calls.h"

// The binary that `exe` stands for: itself, or the one behind libtool's script.
char *products_program(const Build *build);
// The paths of the shared libraries in the tree that the program loads.
GPtrArray *products_libraries(const Build *build);
// The last link among `calls` that wrote this very file; NULL when none did.
const Call *products_writer(const GPtrArray *calls, const char *path);
// That, or else the one that made the file of which this is a copy.
const Call *products_link(const GPtrArray *calls, const char *path);
// The program and all else that the compiler linked, sorted.
GPtrArray *products_linked(const Build *build);
// The files that the build made or changed and that a program could use, sorted.
GPtrArray *products_made(const Build *build);
// Whether it is a program or a shared library.
gboolean products_is_binary(const char *path);
double products_text_bytes(const Build *build);
