// Clang. Its raw profiles and its bitcode are read only by the llvm-profdata and the linker of the
// same version, which are often not the ones called by those plain names.
#include "runners/builds/family.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/binary/image.h"
#include "runners/builds/linker.h"
#include "runners/builds/program.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"
#include "runners/remarks/hot_remarks.h"

#include <string.h>

#define MISSING_FUNCTION "no profile data available for function"

static gboolean has_version(const char *program, int major)
{
    g_autofree char *banner =
        program ? child_query((const char *[]){program, "--version", NULL}, NULL) : NULL;
    g_autofree char *pattern = g_strdup_printf("(version|LLD) %d\\.", major);
    return banner && pattern_matches(pattern, banner);
}

// Whether it was installed with the compiler, and so has the same optimiser.
static gboolean is_own(const Toolchain *toolchain, const char *program)
{
    g_autofree char *real = program ? realpath(program, NULL) : NULL;
    return real && toolchain->home && path_within(real, toolchain->home);
}

// What lets a linker other than LLD read bitcode.
static char *plugin_path(const Toolchain *toolchain)
{
    return toolchain->home ? g_build_filename(toolchain->home, "../lib/LLVMgold.so", NULL) : NULL;
}

// Under LTO the linker does the optimising. Without an LLD of its own, the compiler's own plugin is
// better than another LLD of the same version.
static void find_lld(Toolchain *toolchain, GPtrArray *parts)
{
    g_autofree char *plugin = plugin_path(toolchain);
    const gboolean has_plugin = plugin && g_file_test(plugin, G_FILE_TEST_EXISTS);
    g_autofree char *versioned = g_strdup_printf("lld-%d", toolchain->major);
    for (const char *const *name = (const char *[]){"lld", versioned, NULL};
         *name && !toolchain->lld_flag; name++) {
        g_autofree char *program = g_strconcat("ld.", *name, NULL);
        g_autofree char *lld = toolchain_program(toolchain, program);
        if (!has_version(lld, toolchain->major) || (has_plugin && !is_own(toolchain, lld)))
            continue;
        toolchain->lld_flag = g_strconcat("-fuse-ld=", *name, NULL);
        g_ptr_array_add(parts, g_steal_pointer(&lld));
    }
    g_ptr_array_add(parts, g_steal_pointer(&plugin));
}

static void find_parts(Toolchain *toolchain, GPtrArray *parts)
{
    g_autofree char *clang = toolchain_program(toolchain, "clang");
    if (clang)
        g_ptr_array_extend_and_steal(parts, child_libraries(clang));

    // Old ones have no --version, but the one in the compiler's own folder is its own.
    g_autofree char *profdata_name = g_strdup_printf("llvm-profdata-%d", toolchain->major);
    g_autofree char *profdata = toolchain_program(toolchain, "llvm-profdata");
    g_autofree char *real_clang = clang ? realpath(clang, NULL) : NULL;
    toolchain->home = real_clang ? g_path_get_dirname(real_clang) : NULL;
    toolchain->profdata =
        (is_own(toolchain, profdata) && has_version(real_clang, toolchain->major)) ||
                has_version(profdata, toolchain->major)
            ? g_steal_pointer(&profdata)
            : g_find_program_in_path(profdata_name);
    find_lld(toolchain, parts);
    g_ptr_array_add(parts, g_steal_pointer(&clang));
}

static gboolean has_profile_runtime(const Toolchain *toolchain)
{
    g_autofree char *link = toolchain_ask(toolchain, "-fprofile-generate -### -x c /dev/null");
    const char *name = link ? strstr(link, "libclang_rt.profile") : NULL;
    if (!name)
        return FALSE;
    const char *start = memrchr(link, '"', (gsize)(name - link));
    g_autofree char *path = start ? g_strndup(start + 1, strcspn(start + 1, "\"")) : NULL;
    return path && g_file_test(path, G_FILE_TEST_EXISTS);
}

static char *missing_tool(const Toolchain *toolchain, gboolean for_pgo, char **package)
{
    const int major = toolchain->major;
    if (for_pgo && !toolchain->profdata) {
        *package = g_strdup_printf("llvm-%d", major);
        return g_strdup_printf("there is no llvm-profdata of version %d", major);
    }
    if (for_pgo && !has_profile_runtime(toolchain)) {
        *package = g_strdup_printf("libclang-rt-%d-dev", major);
        return g_strdup("the profiling runtime is not installed");
    }
    if (!for_pgo && !toolchain->lld_flag) {
        *package = g_strdup_printf("lld-%d", major);
        return g_strdup_printf("there is no LLD %d, so the system's linker needs LLVMgold.so",
                               major);
    }
    return NULL;
}

static char *lacks_for_lto(const Toolchain *toolchain, const char *linker)
{
    g_autofree char *plugin = plugin_path(toolchain);
    const int major = toolchain->major;
    if (strcmp(linker, "lld") == 0)
        return toolchain->lld_flag
                   ? NULL
                   : g_strdup_printf("LTO needs the LLD of this Clang (apt install lld-%d)", major);
    return !plugin || g_file_test(plugin, G_FILE_TEST_EXISTS)
               ? NULL
               : g_strdup_printf("LTO with %s needs LLVMgold.so (apt install llvm-%d-linker-tools)",
                                 linker, major);
}

static char *lacks(const Toolchain *toolchain, const Recipe *recipe)
{
    for (char **source = recipe->workload->sources; *source; source++)
        if (source_language(*source) == LANGUAGE_FORTRAN &&
            g_strv_equal((const char **)toolchain->drivers[LANGUAGE_FORTRAN],
                         (const char **)toolchain->drivers[LANGUAGE_C]))
            return g_strdup("this Clang has no Fortran driver beside it");
    g_autofree char *package = NULL;
    g_autofree char *problem =
        recipe->pgo == PGO_CS ? missing_tool(toolchain, TRUE, &package) : NULL;
    if (problem)
        return g_strdup_printf("%s (apt install %s)", problem, package);
    return recipe->lto != LTO_OFF && linker_chosen(recipe)
               ? lacks_for_lto(toolchain, linker_chosen(recipe))
               : NULL;
}

static char *profile_path(const Build *build)
{
    const Recipe *recipe = build->recipe;
    if (recipe_counts(recipe) || recipe->partial)
        return build_path(build, "merged.profdata");
    return g_file_test(recipe->profile, G_FILE_TEST_IS_DIR)
               ? g_build_filename(recipe->profile, "default.profdata", NULL)
               : g_strdup(recipe->profile);
}

// What the link is told to use: "lld-19", a path, or NULL for the default.
static const char *linker_of(const Build *build)
{
    const char *chosen = recipe_linker(build->recipe);
    const gboolean asks_for_lto =
        build->recipe->lto != LTO_OFF && !recipe_leaves_lto(build->recipe);
    const char *own = asks_for_lto ? build->toolchain->lld_flag : NULL;
    return own && (!chosen || strcmp(chosen, "lld") == 0) ? strchr(own, '=') + 1 : chosen;
}

static gboolean lld_optimises(const Build *build)
{
    return build->recipe->lto != LTO_OFF && linker_of(build) && strstr(linker_of(build), "lld");
}

static char *caveat(const Build *build)
{
    if (!lld_optimises(build))
        return NULL;
    const char *linker = linker_of(build);
    g_autofree char *name = g_strconcat(strchr(linker, '/') ? "" : "ld.", linker, NULL);
    g_autofree char *path =
        strchr(name, '/') ? g_strdup(name) : toolchain_program(build->toolchain, name);
    if (!path || is_own(build->toolchain, path))
        return NULL;
    g_autofree char *compiler = words_join(WORDS(build->recipe->compiler));
    return g_strdup_printf(
        "The LTO cells of %s were optimised by %s, which is no part of that compiler, so "
        "they do not measure its optimiser: build or install LLD beside it.",
        compiler, path);
}

// The driver hands the flags for remarks on to an LTO link, but not the others.
static void add_inquiry_flags(const Build *build, gboolean linking, BuildStep *step)
{
    const Inquiry inquiry = build->recipe->inquiry;
    if (inquiry == INQUIRY_PASSES && !linking)
        words_add(&step->argv, "-ftime-trace", "-ftime-trace-granularity=50", NULL);
    if (inquiry == INQUIRY_PASSES && linking && lld_optimises(build))
        words_append(&step->argv, "-Wl,--time-trace,--time-trace-granularity=50");
    if (inquiry != INQUIRY_REMARKS)
        return;
    words_add(&step->argv, "-fsave-optimization-record", "-Qunused-arguments", NULL);
    // Only a compiler built with assertions has statistics to print.
    if (!linking)
        words_add(&step->argv, "-mllvm", "-stats", NULL);
    else if (lld_optimises(build))
        words_append(&step->argv, "-Wl,-mllvm,-stats");
}

static void add_flags(const Build *build, gboolean final, int target, BuildStep *step)
{
    const char *lld_flag = build->toolchain->lld_flag;
    if (target == FOR_LINK && lld_flag &&
        g_strcmp0(linker_of(build), strchr(lld_flag, '=') + 1) == 0 &&
        !g_strv_contains(WORDS(step->argv), lld_flag))
        words_append(&step->argv, lld_flag);
    if (final && target != FOR_UNTRAINED)
        add_inquiry_flags(build, target == FOR_LINK, step);
}

static void add_counting_flags(const Build *build, int target G_GNUC_UNUSED, BuildStep *step)
{
    words_append(&step->argv,
                 build->recipe->front_end ? "-fprofile-instr-generate" : "-fprofile-generate");
}

static void add_profile_flags(const Build *build, int target, BuildStep *step)
{
    g_autofree char *profile = profile_path(build);
    words_take(&step->argv, g_strconcat("-fprofile-use=", profile, NULL));
    if (target == FOR_LINK)
        return;
    // Unasked, Clang says nothing of a function that it finds no profile for.
    words_add(&step->tracking_argv, "-mllvm", "-pgo-warn-missing-function", NULL);
    if (recipe_has_flag(build->recipe, "-Werror") || build->recipe->workload->build)
        words_add(&step->argv, "-Wno-error=backend-plugin", "-Wno-error=profile-instr-unprofiled",
                  NULL);
}

static void add_profile_steps(Build *build, BuildPhase *phase)
{
    const Recipe *recipe = build->recipe;
    if (recipe->pgo == PGO_GIVEN && !recipe->partial)
        return;
    g_autofree char *raw =
        recipe->pgo == PGO_GIVEN ? g_strdup(recipe->profile) : build_path(build, "raw");
    g_autofree char *merged = profile_path(build);
    const char *profdata = build->toolchain->profdata;
    BuildStep *step = phase_add_step(
        phase, (const char *[]){profdata ? profdata : "llvm-profdata", "merge", NULL});
    // Without a record of zeros, a function counts as unknown instead of as never run.
    if (recipe->partial)
        words_append(&step->argv, "--sparse");
    g_autofree char *first = build_path(build, FIRST_PROFILE);
    if (recipe->pgo == PGO_CS)
        words_append(&step->argv, first);
    words_add(&step->argv, raw, "-o", merged, NULL);
}

static void set_up_training(const Build *build, BuildStep *step)
{
    // %m makes runs add to the file instead of overwriting it.
    words_take(&step->environment,
               g_strconcat("LLVM_PROFILE_FILE=", build->folder, "/raw/%m.profraw", NULL));
}

static char *check_training(const Build *build)
{
    g_autofree char *raw = build_path(build, "raw");
    g_autoptr(GPtrArray) files = folder_list_files(raw);
    pointers_for_each (const char, file, files)
        if (file_contains(file, "rforpl") || file_contains(file, "lprofr"))
            return NULL;
    return g_strdup("training wrote no .profraw file");
}

// A function may be missing because the linker dropped it or the profile is sparse. But if the
// profile has it under another path to the same file, then it is a static function that was lost.
static char *find_lost_static(const Build *build, const char *messages)
{
    g_autofree char *profile = profile_path(build);
    g_autofree char *listing = NULL;
    matches_for_each (match, "([^/ \n]+): " MISSING_FUNCTION " (\\S+)",
                      build->toolchain->profdata ? messages : "") {
        if (!listing)
            listing = child_query((const char *[]){build->toolchain->profdata, "show",
                                                   "--all-functions", profile, NULL},
                                  NULL);
        const char *file = match[1], *function = match[2];
        g_autofree char *entry = g_strdup_printf("[ /]\\Q%s\\E[:;]\\Q%s\\E:$", file, function);
        g_autofree char *recorded = listing ? pattern_line(entry, listing) : NULL;
        if (recorded)
            return g_strdup_printf(
                "the static function %s lost its profile, which knows it as %.*s; "
                "spell the source's path as it was when training",
                function, (int)strlen(g_strstrip(recorded)) - 1, recorded);
    }
    return NULL;
}

static char *check_profile_use(const Build *build, const char *messages)
{
    char *problem = pattern_line(
        MISSING_FUNCTION " main |hash mismatch|profile data may be out of date|(?i:could not "
                         "read profile|error in reading profile)",
        messages);
    if (!problem && build->recipe->pgo == PGO_GIVEN)
        problem = pattern_line("no profile data available for file", messages);
    return problem || build->recipe->pgo != PGO_GIVEN ? problem : find_lost_static(build, messages);
}

static const char *sample_format(const Toolchain *toolchain G_GNUC_UNUSED)
{
    return "llvm";
}

static void add_sample_flags(const Build *build G_GNUC_UNUSED, const char *profile, int target,
                             BuildStep *step)
{
    g_autofree char *use = profile ? g_strconcat("-fprofile-sample-use=", profile, NULL) : NULL;
    words_add(&step->argv, "-fdebug-info-for-profiling", use, NULL);
    // It warns of each function of whose records it applied less than this percentage.
    if (profile && target != FOR_LINK)
        words_add(&step->tracking_argv, "-mllvm", "-sample-profile-check-record-coverage=101",
                  "-Wno-error=backend-plugin", NULL);
}

static gboolean applied_samples(const Build *build G_GNUC_UNUSED, const char *messages)
{
    return pattern_matches("\\b[1-9]\\d* of \\d+ available profile records", messages);
}

static char *check_lto(const Build *build G_GNUC_UNUSED, const char *const *objects)
{
    for (const char *const *object = objects; *object; object++) {
        // Bitcode, which is not ELF, can be linked in no other way.
        g_autoptr(Image) image = image_open(*object);
        if (g_file_test(*object, G_FILE_TEST_EXISTS) &&
            (!image || image_has_section(image, ".llvm.lto")))
            return NULL;
    }
    return g_strdup("no object holds bitcode");
}

// -Wl would split a path at a comma.
static const char *keep_lto_flag(const Build *build)
{
    return strchr(build->folder, ',') ? NULL : "-Wl,-plugin-opt=obj-path=";
}

const Family clang_family = {
    .has_llvm_ir = TRUE,
    .quiet_flag = "-Qunused-arguments",
    .find_parts = find_parts,
    .lacks = lacks,
    .missing_tool = missing_tool,
    .caveat = caveat,
    .add_flags = add_flags,
    .check_lto = check_lto,
    .keep_lto_flag = keep_lto_flag,
    .add_counting_flags = add_counting_flags,
    .set_up_training = set_up_training,
    .check_training = check_training,
    .sift_profile = clang_sift_profile,
    .add_profile_steps = add_profile_steps,
    .add_profile_flags = add_profile_flags,
    .check_profile_use = check_profile_use,
    .untrained_warning = "no profile data available for",
    .sample_format = sample_format,
    .add_sample_flags = add_sample_flags,
    .applied_samples = applied_samples,
    .read_remarks = clang_read_remarks,
    .time_traces = "\\.(json|time-trace)$",
    .dialect = &clang_dialect,
    .passes = &clang_passes,
    .suite_form = &filecheck_form,
};
