// One object with some functions from each of two compiles of a source.
//
// Only a global function that reaches no static variable can be moved. It keeps to the ABI, and
// brings its own copies of the static functions that it calls, which then hold no state.
#pragma once

#include "runners/builds/replay.h"

// Compiles `unit` to `output` so that its functions can be told apart, and so that none relies on
// how another was compiled. FALSE when it fails.
gboolean splice_compile(const Replay *replay, const Unit *unit, const char *output);
// The global functions of such an object, by their names for the linker.
char **splice_list_functions(const char *object);
// Adds to `callees` the static functions that would move with it.
gboolean splice_can_move(const char *object, const char *function, char ***callees);
// Writes `host` to `output`, with the `moved` functions of `donor` in place of its own.
gboolean splice_join(const char *host, const char *donor, const char *const *moved,
                     const char *output);
