// What a reproducer must carry besides the sources.
#pragma once

#include "runners/builds/build.h"

// Where a base of another revision has its own project.
#define BASE_PROJECT "base/project"

// Copies into `folder` all that it could need: into input/ the files that the builds' commands and
// flags name, and into project/ a project's whole tree.
gboolean inputs_copy(const char *folder, const Build *base, const Build *cell, GError **error);
// Copies into `folder`/`copies` the libraries that the user pointed the linker to.
// `recipe` and `libs`, a script's own, are made to link the copies.
gboolean inputs_carry_libraries(const char *folder, const char *copies, const Build *build,
                                Recipe *recipe, char **libs, GError **error);
