// One file that a run had in memory, and what each address in it is called.
#pragma once

#include "matrix/results/records.h"
#include "runners/binary/frames.h"

// What counts as the cell's own code.
typedef struct {
    const char *exe;
    const char *link_map; // what its linker wrote about it, or NULL
    const char *tree;     // a project's copy, all of whose binaries are the cell's; or NULL
    const char *root;     // source files are named relative to this; may be NULL
} Program;

typedef struct {
    const char *name; // interned
    gboolean is_program;
    Image *image;   // NULL for the kernel and the like
    Frames *frames; // NULL without debug information
    GArray *cold;   // Span
} Object;

// `path` is as the kernel gives it, without links.
gboolean program_owns(const Program *program, const char *path);

Object *object_open(const char *path, const Program *program);
void object_close(Object *object);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Object, object_close)

// Where an offset in the file lies. `symbol` is borrowed, and NULL when none covers it.
guint64 object_locate(Object *object, guint64 offset, const Symbol **symbol);
// A row without samples, whose strings are interned.
ProfileRow object_describe(Object *object, const Symbol *symbol, guint64 address);
