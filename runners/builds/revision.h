// A workload as it is at one revision of the user's repository. Only what is compiled comes from
// the revision's checkout. Compilers still run in the workload's root, and training and runs read
// the user's own {dir}, so that every revision gets the same input.
#pragma once

#include "runners/builds/build.h"

// Below the cache's root.
#define CHECKOUTS_NAME "revisions"

// Its strings are interned.
struct Checkout {
    const char *repository; // the top of the user's work tree
    const char *folder;     // of the checkout; for the work tree itself, `repository` again
    const char *project;    // what a project is copied from; NULL for its own `dir`
    Workload *workload;     // with the revision's sources
    char **shared;          // the untracked code that was copied into `folder`; may be NULL
    const char *problem;    // why the revision cannot be built, or NULL
};

// The commit that a recipe's revision means now; "" for none, or for the work tree.
char *revision_resolve(const Recipe *recipe, GError **error);

// For the cache.
GHashTable *checkouts_new(void);
// If the recipe has a revision: settles its commit, checks that out, and points the build there.
gboolean revision_settle(Build *build, GError **error);
// Points the flags that lead to headers to the checkout. `language` is LANGUAGE_NONE for a link.
void revision_redirect(const Build *build, Language language, BuildStep *step);
// What is wrong if one of `read`, which are absolute, is the work tree's and not the revision's.
char *revision_check_reads(const Build *build, const char *const *read);
// Names of the files of the repository that a build of plain sources read, though its revision
// lacks them. Every revision gets those as they are in the work tree.
char **revision_list_untracked(const Build *build);
// For two builds with the same code: what is wrong if such a file may be the reason.
char *revision_check_alike(const Build *base, const Build *cell);
