// A user's project as a clean checkout of it would be: without version control, results folders
// and what an earlier configuration left, which names the user's own paths.
//
// No link in a copy leads out of it. What a link reaches outside the project is copied in its
// place, and every other link is written anew, as a plain relative path within the copy.
#pragma once

#include <glib.h>

typedef enum {
    TREE_FOLDER,
    TREE_FILE,
    TREE_EXPERIMENT, // an experiment file: copied, but no input of a build
    TREE_LINK,
    TREE_TOO_LARGE, // a link to more than can be copied; if to a folder, that is copied empty
} TreeKind;

typedef struct {
    TreeKind kind;
    char *path;       // of the original, spelled from the project's folder
    const char *name; // the end of that: its path within the project
    char *link;       // for TREE_LINK, its text in a copy
} TreeEntry;

// TreeEntry: all that a copy holds, each folder before its contents. The first is `dir` itself.
GPtrArray *tree_list(const char *dir);
// Absolute paths of its files, sorted.
GPtrArray *tree_files(const char *dir);
// Replaces `to` with a copy that lacks `exe`, and in which compiled files are out of date.
gboolean tree_copy(const char *dir, const char *exe, const char *to, GError **error);
// The same, with a private repository for each of the project's own; see git_mirror.
gboolean tree_copy_with_git(const char *dir, const char *exe, const char *to, GError **error);
// A digest of what those repositories would hold.
char *tree_git_state(const GPtrArray *entries);

// Whether a compiled file of the copy is still the one that the user had.
gboolean tree_is_leftover(const char *path);
// These take a path within the copy. Whether the build has left that file as it was copied:
gboolean tree_is_copy(const char *tree, const char *dir, const char *name);
// Whether anything has read it, or may have.
gboolean tree_was_read(const char *tree, const char *name, gboolean if_absent);
// Whether the build may have asked git anything.
gboolean tree_used_git(const GPtrArray *entries, const char *tree);
