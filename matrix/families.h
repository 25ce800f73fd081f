// The families of compilers: the one list of them, and how a banner tells them apart. What running
// one takes is its `Family` (runners/builds/family.h).
#pragma once

#include <glib.h>

// A banner is tried against them in this order: another compiler may also name GCC's version.
typedef enum { FAMILY_UNKNOWN, FAMILY_CLANG, FAMILY_GCC, FAMILY_COUNT } FamilyId;

// Its strings are interned, and NULL for FAMILY_UNKNOWN.
typedef struct {
    FamilyId family;
    const char *name, *title; // "gcc", as in a banner, and "GCC"
    const char *line;         // "gcc version 12.2.0 (Debian 12.2.0-14)"
    const char *number;       // "12.2.0"
    int major;
} Release;

// From what `cc -v` printed, or a cell's stored version. NULL is a program built elsewhere.
Release release_of(const char *banner);
