// Linker names as people read them. Callers own the results that are not const.
#pragma once

#include <glib.h>

// The function that a symbol is a body of, still mangled: clone suffixes such as
// ".constprop.0.isra.0", ".cold" and ".llvm.123" are dropped.
char *name_origin(const char *symbol);
// Demangled, with any suffixes kept.
char *name_readable(const char *symbol);
// The same, interned, with `ending` after it.
const char *name_interned(const char *symbol, const char *ending);
// The last word of a symbol or declaration, which every way of spelling a function has in common:
// "push_back" for "void std::vector<T>::push_back(const T&) [with T = int]".
char *name_bare(const char *name);
// How alike two spellings are, up to 1. It is 0 when they cannot be of one function: they differ in
// that last word, in the class around it or in the number of parameters.
double name_likeness(const char *a, const char *b);
