// What a compiler says about its own options.
#pragma once

#include "matrix/text/gcc_options.h"

// GccOption: those in force under `command`, a compiler and its flags. None for Clang.
GArray *options_in_force(const char *command, const char *folder);
// Whether the compiler takes `flags` without a word.
gboolean options_accepted(const char *compiler, const char *flags, const char *folder);
