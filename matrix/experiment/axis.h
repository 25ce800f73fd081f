// One question an experiment asks ("lto?") and the answers to try.
// A cell picks exactly one level from every axis.
#pragma once

#include "matrix/owner.h"

// The revision that is the user's files as they are, committed or not.
#define WORK_TREE "worktree"

typedef struct {
    char *name;             // as reports print it: "thin"
    char **flags;           // already split into words; may be empty
    char **compiler;        // replaces the experiment's, or NULL
    char **env;             // NAME=VALUE for the program, or NULL
    char **options;         // for {options} in a project's build command, or NULL
    char *prebuilt;         // a program built elsewhere, or NULL
    char *revision;         // of the user's repository, or NULL
    char *origin;           // "file:line" for errors, or NULL
    gboolean checks_linker; // it is a named level of the linker axis
} Level;

typedef struct {
    char *name;
    GPtrArray *levels; // Level
} Axis;

Level *level_new(const char *name);
DEFINE_FREE(Level, level_free, name, flags, compiler, env, options, prebuilt, revision, origin)

Axis *axis_new(const char *name);
DEFINE_FREE(Axis, axis_free, name, levels)

// The level belongs to the axis, and has no flags yet.
Level *axis_add_level(Axis *axis, const char *name);
const Level *axis_level(const Axis *axis, guint index);
// Refuses two levels of one name or one meaning.
gboolean axis_check_twins(const Axis *axis, GError **error);

// Takes the compiler from the leading words of `command`, and the flags from the rest.
gboolean level_set_command(Level *level, const char *command, GError **error);
// Refuses flags that would fight with the tool's own, such as -o.
gboolean flags_check(const char *const *flags, GError **error);
// "on" for "ON" or "true", and so on for the levels of the built-in axes; else `name` itself.
const char *axis_plain_level(const char *name);
