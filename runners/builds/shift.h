// What a replay needs to move a build's code for the layout check: padding, and the objects that
// LTO generated, with which a link need not repeat it.
#pragma once

#include "runners/builds/calls.h"

// Puts the kept objects into the words of a link, in place of what went into LTO, if there are any.
void shift_use_kept_objects(const Call *link, char ***result);
// Has `build` compile `bytes` of padding. Returns the words that put it before the code of `link`.
char **shift_add_padding(Build *build, const Call *link, guint bytes);
