// A compiler's git repository. Each commit is checked out and built in a folder of its own, which
// is kept: a compiler seldom works from anywhere but where it was built.
#pragma once

#include "runners/progress.h"

typedef struct {
    const char *path, *good, *bad;
    const char *build;    // shell text, run in the checkout
    const char *compiler; // what that makes; paths are relative to the checkout
} RepositorySpec;

typedef struct {
    RepositorySpec spec;
    char *path, *cache; // absolute
    GPtrArray *commits; // GStrv: a line, its hash and its subject; from good to bad
} Repository;

// Borrows the strings of `spec`, and changes nothing in the user's repository.
Repository *repository_open(const RepositorySpec *spec, const char *results_folder, GError **error);
void repository_free(Repository *repository);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Repository, repository_free)

const char *repository_hash(const Repository *repository, guint commit);
const char *repository_subject(const Repository *repository, guint commit);
// The command of that commit's compiler, whether or not it is built yet.
char *repository_compiler(const Repository *repository, guint commit);
// Sets `problem` when the commit does not build. FALSE without an error: out of time.
gboolean repository_build(const Repository *repository, guint commit, double seconds_left,
                          const Progress *progress, char **problem, GError **error);
