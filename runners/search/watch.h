// The functions whose code a search follows, and the files of a build that make them.
#pragma once

#include "matrix/diagnosis/diagnosis.h"
#include "matrix/search/code.h"
#include "runners/builds/replay.h"

// Their names for the linker, without the suffixes of clones. First come those that hold the loss:
// the ones that mixing the builds has blamed, or else the diagnosis's largest places. `diagnosed`
// is set to how many those are. Then come the other hot ones, which a cure may inline them into.
// NULL when nothing shows where the loss is. `builds` are the pair's.
char **watch_names(const Assessment *assessment, Pair pair, const Diagnosis *diagnosis,
                   Build *const *builds, guint *diagnosed);
// Unit pointers: those to compile again to see the functions. All of them without `names`.
GPtrArray *watch_units(const Replay *replay, const Assessment *assessment, Pair pair,
                       const Diagnosis *diagnosis, const char *const *names);
// The program, or that one of its own libraries which has the first of `names`.
char *watch_product(const Build *build, const char *const *names);
// The code that a finished build has for the first `count` of `names`, or all of it for NULL.
Code *watch_code(const Build *build, const char *const *names, guint count);
