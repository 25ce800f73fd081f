// The part of the environment that reaches a build: the variables that compilers, linkers and build
// systems are known to read, and any other that the build's own scripts refer to.
#pragma once

#include "runners/builds/build.h"

// Gives a new recipe the tool's variables. A stored one keeps its listed values, and its build is
// denied any variable that it did not have. Unlisted values were never stored, so they are today's.
void environment_settle(Build *build);
// NAME=VALUE of the unlisted variables that reach a planned recipe's build, for masking them.
char **environment_unlisted_settings(const Recipe *recipe);
// What its build printed or ran, with the values of all unlisted variables masked, unless the
// experiment has them too, as its compiler or a flag.
char *environment_mask(const Recipe *recipe, const char *text);
// Lines of shell that name each of its unlisted variables that is not set.
char *environment_reminder(const Recipe *recipe);
// The listed ones, as a line of shell that unsets them.
char *environment_clearing_command(void);
