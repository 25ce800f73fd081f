// A process writes its counts only as it exits. One that ends in _exit() or is killed leaves no
// trace, and its code then looks as if training had never reached it. So a few uninstrumented lines
// are linked into the program that trains, to note how each of its processes ends.
#pragma once

#include "runners/builds/build.h"

// The phase that compiles those lines.
void exits_add(Build *build);
void exits_add_to_link(const Build *build, BuildStep *step);
// `index` is the command's.
void exits_add_to_training(const Build *build, BuildStep *step, guint index);
// Why a part of that command's work is missing from the counts; NULL when none is.
char *exits_check(const Build *build, const BuildStep *step, guint index);
