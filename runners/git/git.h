// A user's git repository, which is only ever read. A repository is named by a folder in it.
// Callers own every result.
#pragma once

#include <glib.h>

// From now on, git that a child runs below `folder`, which is absolute, finds no repository there
// or above, nor one that the environment names. And it never asks for a password.
void git_confine(const char *folder);

// The top of the work tree that holds `folder`, or a bare repository's own folder.
char *git_find(const char *folder, GError **error);
// The hash of the commit that `name` means now.
char *git_resolve(const char *repository, const char *name, GError **error);
// What git prints, without the last newline; NULL when it fails.
char *git_ask(const char *repository, ...) G_GNUC_NULL_TERMINATED;

typedef struct {
    const char *hash, *subject; // interned
    gboolean undone;            // the next on the route is its parent
} Commit;

// Commit: from `good` to `bad`, both hashes, by single steps. Where `good` is no ancestor of `bad`,
// as with a tag on a release branch, the route first goes back to where the two parted.
GArray *git_route(const char *repository, const char *good, const char *bad, GError **error);

// Makes `folder` a checkout of `commit`, rewriting only the files that differ if it is one already.
gboolean git_check_out(const char *repository, const char *commit, const char *folder,
                       GError **error);
// Makes `copy`, which has the files of the folder `original`, the top of a private repository with
// the same commit, branches, tags and index. Does nothing if git tracks nothing in `original`.
gboolean git_mirror(const char *original, const char *copy, GError **error);
// Text that changes whenever such a repository would.
char *git_mirrored_state(const char *original);
