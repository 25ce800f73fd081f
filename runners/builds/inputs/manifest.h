// When a build is reused. What is known of its inputs before anything is compiled makes its key.
// The rest is in its manifest, a note in its folder: what it read and what it made, by content.
// While they all still match, and no new file would be found first, the manifest holds.
#pragma once

#include "runners/builds/build.h"

// The digest that the cache knows it by.
char *key_of_build(const Build *build);
// Absolute paths of the files that its flags and libraries name, and of a profile that is given.
GPtrArray *key_named_files(const Recipe *recipe);

// When it holds, this also restores the build's compile time.
gboolean manifest_holds(Build *build);
// After the last step. Fails the build if an input changed since `began_us`, by the calendar, and
// writes the manifest of one that has not failed.
gboolean manifest_conclude(Build *build, gint64 began_us, GError **error);
