// The compilers of the commits of a git repository, built when they are needed and kept within a
// bound on disk. A known tree is built in one folder, and only what it installs is kept for each
// commit. Any other is kept whole, since it may work only where it was built.
#pragma once

#include "matrix/experiment/recipe.h"
#include "runners/git/git.h"
#include "runners/progress.h"

typedef struct {
    const char *path, *good, *bad;
    const char *build;    // shell text, run in the checkout; NULL for a known tree
    const char *compiler; // what that makes; paths are relative to the checkout
    double most_bytes;    // of the compilers that are kept
} RepositorySpec;

typedef struct {
    char *path, *cache;              // absolute; the second is how the names of its folders start
    GArray *route;                   // Commit, from good to bad
    const struct CompilerTree *tree; // NULL with the user's own build
    char *build, *compiler;          // the user's, or the tree's
    double most_bytes;
} Repository;

// The compilers are to build `recipe`. Fails if this machine lacks what it takes to build them.
Repository *repository_open(const RepositorySpec *spec, const Recipe *recipe,
                            const Workload *workload, const char *results_folder, GError **error);
DEFINE_FREE(Repository, repository_free, route, path, cache, build, compiler)

// The command of that commit's compiler, whether or not it is built yet.
char *repository_compiler(const Repository *repository, const char *commit);
// Sets `problem` when the commit does not build. FALSE without an error: out of time.
// The compiler that was asked for last before it stays, whatever the bound.
gboolean repository_build(const Repository *repository, const char *commit, double seconds_left,
                          const Progress *progress, char **problem, GError **error);
