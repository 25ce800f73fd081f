// All that determines one binary. LTO and PGO are read off the flags as they are added, so a
// built-in axis, a user's own axis, a `compare` variant and a search's candidate all behave alike.
// A recipe owns all that it has but its workload, and is stored field by field.
#pragma once

#include "matrix/experiment/experiment.h"

typedef enum { LTO_OFF, LTO_FULL, LTO_THIN } Lto;
typedef enum { PGO_OFF, PGO_TRAINED, PGO_GIVEN, PGO_CS, PGO_SAMPLED } Pgo;
// What a build is to tell about itself, besides making a program.
typedef enum { INQUIRY_NONE, INQUIRY_REMARKS, INQUIRY_PASSES } Inquiry;

extern const char *const lto_names[], *const pgo_names[];

typedef struct Replacement Replacement; // see runners/builds/replay.h

struct Recipe {
    const Workload *workload;
    char *prebuilt; // when set, nothing below counts
    char **compiler;
    char *origin;      // where the user named the compiler, for errors; may be NULL
    char **flags;      // for every compile and link; without those that ask for PGO or BOLT
    char **link_flags; // for the link alone
    // The variables that reach the build (see matrix/variables.h); NULL until it is planned.
    char **environment;      // NAME=VALUE of the listed ones
    char **variable_digests; // NAME=DIGEST of the others
    char *revision;          // of the user's repository, as it was named; NULL without that axis
    char *commit;     // what that meant when it was planned; NULL until then, and for WORK_TREE
    char **level_env; // what its levels set for the program, in training and runs; or NULL
    char **options;   // what its levels give to a project's build command; NULL if none has any
    Lto lto; // by its flags or, once it has been built, by its project; see recipe_leaves_lto
    Pgo pgo;
    gboolean debug_info;   // for naming inlined code; left out when the compiler itself is timed
    gboolean partial;      // code that training missed is optimised as usual
    gboolean front_end;    // Clang's -fprofile-instr-use
    char *profile;         // absolute; for PGO_GIVEN, or samples that were taken before
    char **profile_subset; // the only functions that keep their profile; NULL for all
    gboolean bolt;         // BOLT rewrites it once it is linked
    gboolean keeps_relocations; // so that BOLT can start from this very binary
    gboolean checks_linker;     // the linker axis chose its -fuse-ld
    Inquiry inquiry;
    gboolean links, runs; // a timed compiler may need neither
    // When set, it is made from the parts of a finished build. Borrowed, and not stored.
    const Replacement *replacement;
};

// Borrows `workload`.
Recipe *recipe_new(const Experiment *experiment, const Workload *workload, guint cell);
Recipe *recipe_copy(const Recipe *recipe);
DEFINE_FREE(Recipe, recipe_free, prebuilt, compiler, origin, revision, commit, flags, link_flags,
            environment, variable_digests, level_env, options, profile, profile_subset)
// Adds a cell, called `name`, to an experiment that has one axis and no other kind of cell. It is
// built from a copy of `recipe`.
void experiment_add_recipe(Experiment *experiment, const char *name, const Recipe *recipe);

// These copy their words. Later flags win, as on a command line.
void recipe_set_compiler(Recipe *recipe, const char *const *compiler);
void recipe_add_flags(Recipe *recipe, const char *const *flags);
void recipe_add_link_flags(Recipe *recipe, const char *const *flags);
// Leaves it without flags, LTO, PGO or BOLT.
void recipe_clear_flags(Recipe *recipe);

gboolean recipe_has_flag(const Recipe *recipe, const char *flag);
// What follows `prefix` in the last flag that starts with it, or NULL.
const char *recipe_flag_value(const Recipe *recipe, const char *prefix);
// What the last flag about LTO asks for; without one, `lto`.
Lto flags_lto(const char *const *flags, Lto lto);
// What the last -fuse-ld or --ld-path among `flags` names, or NULL. Borrowed.
const char *flags_linker(const char *const *flags);
const char *recipe_linker(const Recipe *recipe);
// Whether a flag such as -march=native makes the code depend on this machine.
gboolean recipe_uses_native(const Recipe *recipe);
// All of its flags as a user would type them, those that ask for PGO or BOLT included.
char **recipe_typed_flags(const Recipe *recipe);
// Whether its project's own build decides on LTO, which one of its options may turn on.
gboolean recipe_leaves_lto(const Recipe *recipe);
// Its project's build command, with its options, as shell text for a build in $B/tree.
char *recipe_build_command(const Recipe *recipe);
// The compiler and its typed flags, with `options` and `level_env` in a comment, for people to
// read.
char *recipe_describe(const Recipe *recipe);
// Whether the two are built from different revisions of the user's source. Both are planned.
static inline gboolean recipes_differ_in_revision(const Recipe *a, const Recipe *b)
{
    return g_strcmp0(a->commit, b->commit) != 0;
}
// A setting of `level_env` that only one of them has, the second's first; or NULL. Borrowed.
const char *recipes_find_other_setting(const Recipe *a, const Recipe *b);
// The same for their `options`.
const char *recipes_find_other_option(const Recipe *a, const Recipe *b);
// Whether making it runs the workload's training.
static inline gboolean recipe_trains(const Recipe *recipe)
{
    return recipe->bolt || (recipe->pgo != PGO_OFF && recipe->pgo != PGO_GIVEN);
}
// Whether an instrumented build counts for the compiler.
static inline gboolean recipe_counts(const Recipe *recipe)
{
    return recipe->pgo == PGO_TRAINED || recipe->pgo == PGO_CS;
}
// Whether the build must know which functions its training reached.
static inline gboolean recipe_sifts_profile(const Recipe *recipe)
{
    return recipe->pgo == PGO_TRAINED &&
           (recipe->profile_subset || recipe->inquiry == INQUIRY_REMARKS);
}
