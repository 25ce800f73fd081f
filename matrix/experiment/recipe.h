// What a cell asks of the compiler for one workload. LTO and PGO are read off the flags, so a
// built-in axis, a user's own axis and a `compare` variant all behave alike.
#pragma once

#include "matrix/experiment/experiment.h"

typedef enum { LTO_OFF, LTO_FULL, LTO_THIN } Lto;
typedef enum { PGO_OFF, PGO_TRAINED, PGO_GIVEN } Pgo;
// What a build is to tell about itself, besides making a program.
typedef enum { INQUIRY_NONE, INQUIRY_REMARKS, INQUIRY_PASSES } Inquiry;

typedef struct {
    const Workload *workload;
    const char *prebuilt; // when set, nothing below is
    const Level *compiler;
    char **flags; // without those that ask for PGO
    Lto lto;
    Pgo pgo;
    gboolean debug_info;   // for naming inlined code; left out when the compiler itself is timed
    gboolean partial;      // code that training missed is optimised as usual
    gboolean front_end;    // Clang's -fprofile-instr-use
    char *profile;         // absolute; for PGO_GIVEN
    char **profile_subset; // the only functions that keep their profile; NULL for all
    Inquiry inquiry;
    gboolean links, runs; // a timed compiler may need neither
} Recipe;

// Borrows from `experiment`.
Recipe *recipe_new(const Experiment *experiment, const Workload *workload, guint cell);
Recipe *recipe_copy(const Recipe *recipe);
void recipe_free(Recipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recipe, recipe_free)

gboolean recipe_has_flag(const Recipe *recipe, const char *flag);
// What follows `prefix` in the last flag that starts with it, or NULL.
const char *recipe_flag_value(const Recipe *recipe, const char *prefix);
// Whether a flag such as -march=native makes the code depend on this machine.
gboolean recipe_uses_native(const Recipe *recipe);
// The compiler and flags as a `compare` variant would spell them.
char *recipe_describe(const Recipe *recipe);
// Whether the build must know which functions its training reached.
static inline gboolean recipe_sifts_profile(const Recipe *recipe)
{
    return recipe->pgo == PGO_TRAINED &&
           (recipe->profile_subset || recipe->inquiry == INQUIRY_REMARKS);
}
