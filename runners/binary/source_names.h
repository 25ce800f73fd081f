// Names for the functions in debug information that tell apart all that a source file can hold, and
// that are the same whether or not a function was inlined, and from GCC as from Clang.
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>

// Over the children of a DIE. `die` is a Dwarf_Die that the loop declares.
// NOLINTBEGIN(bugprone-macro-parentheses): a declared name cannot have them.
#define children_for_each(die, parent)                                                             \
    for (Dwarf_Die die, *die##_more = dwarf_child(parent, &die) ? NULL : &die; die##_more;         \
         die##_more = dwarf_siblingof(&die, &die) ? NULL : &die)
// NOLINTEND(bugprone-macro-parentheses)

typedef struct SourceNames SourceNames;

SourceNames *source_names_new(void);
void source_names_free(SourceNames *names);

// Interned; NULL when it has none. `die` is a function, or a place where one was inlined.
const char *source_name(SourceNames *names, Dwarf_Die *die);
// A text attribute of the DIE or of what it is an instance of, borrowed; or NULL.
const char *die_string(Dwarf_Die *die, unsigned attribute);
