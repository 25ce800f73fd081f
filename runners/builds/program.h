// The phases that compile and link a workload once, be it plain sources or a project. Compilers
// run in the workload's root, so that relative flags work, and write only into the build's folder.
#pragma once

#include "runners/builds/build.h"

// What flags are asked for: the index of one of the workload's sources, or one of these.
enum { FOR_ANY_SOURCE = -1, FOR_LINK = -2, FOR_UNTRAINED = -3 };

typedef void (*AddFlags)(const Build *build, int target, BuildStep *step);

// How this making of the program differs from a plain one. Any member may be left out.
typedef struct {
    gboolean final;        // it is the one that is measured
    gboolean instrumented; // it counts as it runs
    AddFlags add_flags;
    const char *const *dropped; // patterns of the cell's and the project's flags to leave out
    PhaseProof prove;           // once all is compiled
} ProgramPlan;

// For plain sources; see project.h for a project.
void program_add_sources(Build *build, const ProgramPlan *plan);
// Adds the cell's flags, the family's and the plan's to `step`.
void program_add_flags(const Build *build, const ProgramPlan *plan, int target, BuildStep *step);
// One more compile, as those of `plan` are.
void program_add_compile(Build *build, BuildPhase *phase, const ProgramPlan *plan, int target,
                         const char *source, const char *object);
// A phase that compiles C text of the tool's own for the cell's target, and with none of its other
// flags. Returns the path of the object, NAME.o.
char *program_add_helper(Build *build, const char *name, const char *text);
// The flags of `link` that are not those of `compile`: a link is given those too, since it may be
// both.
char **program_link_only(char *const *link, char *const *compile);
// The language whose driver links.
Language program_language(const Workload *workload);
// The flag with which links keep the objects that LTO generates, for shift.h; NULL for none.
const char *program_keeping_flag(const Build *build);
#define KEPT_ENDING ".lto"
