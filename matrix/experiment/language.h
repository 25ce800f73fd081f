// The languages of source files, and the order in which Fortran's must be compiled.
#pragma once

#include <glib.h>

typedef enum { LANGUAGE_NONE, LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_FORTRAN } Language;

// LANGUAGE_NONE for what only the linker reads. Assembly goes to the C driver.
Language source_language(const char *path);
gboolean source_is_header(const char *path);
// Whether it is an object or a library.
gboolean source_is_for_linker(const char *path);
// Moves each Fortran source after those whose modules it uses, and keeps the order otherwise.
// `sources` are relative to `root`.
void fortran_order_sources(char **sources, const char *root);
