// Which files of a project and of its inputs a reproducer needs. Only those are published.
//
// A trial of the script shows which files are read. A build may also need a file that it never
// opens, as make does a prerequisite. So the script is tried again without the others, and if it
// then fails or builds other code, more and more of them are put back, as empty files.
#pragma once

#include "runners/builds/build.h"

// Where a base of another revision has its own project.
#define BASE_PROJECT "base/project"

// Adds to input/ and project/ in `folder` the user's files that `trial` needs. That is a script
// which takes `folder` and a folder to work in. If it fails, so does this, as bad input.
gboolean needed_files_add(const char *folder, const char *trial, const Build *base,
                          const Build *cell, GError **error);
// The user's files whose contents are in `folder`, whole or preprocessed, and that git does not
// track. NULL if there are none, or no repository.
char **needed_files_untracked(const char *folder, const Build *build);
