// The kinds of PGO. Each has one function, which plans all of a build's phases from
// the parts that the compiler's family offers. PGO fails in silence, so each plan also proves that
// it applied.
#pragma once

#include "runners/builds/program.h"

// By the recipe's kind, with BOLT on top if it asks for that.
void pgo_plan(Build *build);
// That of the build whose first phases are the same as this one's, or NULL.
Recipe *pgo_base_recipe(const Build *build);

void pgo_plan_cs(Build *build);
void pgo_plan_sampled(Build *build);

// The parts that plans share.

// The program is made, from its sources or by its own build.
void pgo_add_program(Build *build, const ProgramPlan *plan);
// The program is made to count, and trained. `add_flags` ends in pgo_add_counting_flags.
void pgo_add_counting(Build *build, AddFlags add_flags);
// What any program that counts needs, besides the flag that makes it count.
void pgo_add_counting_flags(const Build *build, int target, BuildStep *step);
// Plain PGO's training, or a copy of the counts if its base has done that.
void pgo_add_first_counting(Build *build);
// The profile is put in place, and the program is made with it.
void pgo_add_profile_use(Build *build, AddFlags add_flags);
// Patterns of the flags that would hide whether a profile was used.
extern const char *const pgo_dropped_flags[];

// The phase that compiles the code which notes how each process of a training ends.
void exits_add(Build *build);
void exits_add_to_link(const Build *build, BuildStep *step);
// `index` is the command's.
void exits_add_to_training(const Build *build, BuildStep *step, guint index);
// Why a part of that command's work is missing from the counts; NULL when none is.
char *exits_check(const Build *build, const BuildStep *step, guint index);
