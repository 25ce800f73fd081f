// What differs between families of compilers: one value of this type, in one file, for each.
// A returned string is a problem in words, which the caller frees; NULL means that all is well.
#pragma once

#include "runners/builds/calls.h"

// Of context-sensitive PGO: the counts of its first training.
#define FIRST_PROFILE "first.profdata"

struct Dialect;
struct HotRemarks;
struct PassFamily;
struct SuiteForm;

struct Family {
    gboolean compiles_fortran;
    gboolean has_llvm_ir;
    const char *quiet_flag; // lets a compile take the flags of a link in silence; may be NULL

    // Fills in the family's tools, and adds the files that make up the compiler.
    void (*find_parts)(Toolchain *toolchain, GPtrArray *parts);
    // Why this compiler does not have what the recipe asks for.
    char *(*lacks)(const Toolchain *toolchain, const Recipe *recipe);
    // Why PGO, or else LTO, would fail here, and in `package` what to install.
    char *(*missing_tool)(const Toolchain *toolchain, gboolean for_pgo, char **package);
    // What a reader should know of a build that works. May be NULL.
    char *(*caveat)(const Build *build);

    // For every compile and link; `target` is as in program.h.
    void (*add_flags)(const Build *build, gboolean final, int target, BuildStep *step);
    char *(*check_lto)(const Build *build, const char *const *objects);
    // A flag that makes an LTO link keep the objects that it generates, or NULL. They are kept in
    // TMPDIR, or under a path that is added to the flag if it ends in '='.
    const char *(*keep_lto_flag)(const Build *build);

    // The parts from which pgo/ makes its plans.
    void (*add_counting_flags)(const Build *build, int target, BuildStep *step);
    void (*set_up_training)(const Build *build, BuildStep *step);
    char *(*check_training)(const Build *build);
    // Adds a TrainedFunction for each record, and drops those outside the recipe's subset.
    gboolean (*sift_profile)(const Build *build, GArray *functions, GError **error);
    // Brings the counts, or the user's profile, to where the compiler will read them.
    void (*add_profile_steps)(Build *build, BuildPhase *phase);
    void (*add_profile_flags)(const Build *build, int target, BuildStep *step);
    // `messages` are what compiling printed.
    char *(*check_profile_use)(const Build *build, const char *messages);
    const char *untrained_warning; // a regular expression
    // Adds what `call` needs to find the profile of `source` when its output goes elsewhere; FALSE
    // when nothing can. NULL where the output does not matter.
    gboolean (*keep_profile)(const Build *build, const Call *call, const char *source,
                             char ***argv);

    // Sample PGO. The format is one of pgo/sample_formats.c.
    const char *(*sample_format)(const Toolchain *toolchain);
    // `profile` is NULL for the build that is to be sampled.
    void (*add_sample_flags)(const Build *build, const char *profile, int target, BuildStep *step);
    gboolean (*applied_samples)(const Build *build, const char *messages);

    // For a build that was asked about itself.
    void (*read_remarks)(const Build *build, struct HotRemarks *hot);
    const char *time_traces; // a regular expression for their files; NULL for none

    // For the searches and the bug, each in its own folder.
    const struct Dialect *dialect; // its options
    const struct PassFamily *passes;
    const struct SuiteForm *suite_form; // of a test in its own suite; may be NULL
};

// Probes a compiler for its family and its parts.
// Borrowed from `known`. A compiler that is missing, or neither GCC nor Clang, is an input error.
Toolchain *toolchains_find(Toolchains *known, const char *const *compiler, const char *const *flags,
                           const char *folder, GError **error);

extern const Family gcc_family, clang_family;
extern const struct Dialect gcc_dialect, clang_dialect;
extern const struct PassFamily gcc_passes, clang_passes;
extern const struct SuiteForm dejagnu_form, filecheck_form;

// Adds the records of the file at `path` to those of others, so that one source can use them all.
void gcc_join_profile(GByteArray *joined, const char *path, int major);
// A static function is numbered after its file. Returns the profile with the numbers that the
// functions have in another file, whose .gcno is at `notes_path`.
GBytes *gcc_fit_profile(GBytes *profile, const char *notes_path, int major);
gboolean gcc_sift_profile(const Build *build, GArray *functions, GError **error);
gboolean clang_sift_profile(const Build *build, GArray *functions, GError **error);
// The part of that which reads the text. Returns what is kept.
char *clang_sift_text(const Build *build, const char *text, GArray *functions);
