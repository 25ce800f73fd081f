// GCC. It looks for a profile beside the object, and a static function's profile is keyed by how
// the source and the object are spelled; so both phases use the very same paths.
#include "runners/builds/family.h"

#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/binary/image.h"
#include "runners/builds/linker.h"
#include "runners/builds/program.h"
#include "runners/process/folder.h"
#include "runners/remarks/hot_remarks.h"

#include <string.h>

enum {
    FIRST_WITH_PROFILE_WARNINGS = 9,
    FIRST_WITH_PARTIAL = 10,
    FIRST_WITH_DUMPDIR = 11,
    FIRST_WITH_GCOV2 = 12,
    FIRST_WITH_GCOV3 = 16
};

static void find_parts(Toolchain *toolchain, GPtrArray *parts)
{
    for (const char *const *name = (const char *[]){"cc1", "cc1plus", "f951", "lto1", "as", NULL};
         *name; name++)
        g_ptr_array_add(parts, toolchain_program(toolchain, *name));
}

static char *lacks(const Toolchain *toolchain, const Recipe *recipe)
{
    if (recipe->lto == LTO_THIN)
        return g_strdup("GCC has no ThinLTO");
    if (recipe->pgo == PGO_CS)
        return g_strdup("GCC has no context-sensitive PGO");
    if (recipe->lto != LTO_OFF && g_strcmp0(linker_chosen(recipe), "lld") == 0)
        return g_strdup("LLD cannot run GCC's LTO");
    if (recipe->pgo != PGO_OFF && recipe->front_end)
        return g_strdup("GCC has no -fprofile-instr-use");
    if (recipe->partial && toolchain->major < FIRST_WITH_PARTIAL)
        return g_strdup_printf("-fprofile-partial-training needs GCC %d, not %d",
                               FIRST_WITH_PARTIAL, toolchain->major);
    return NULL;
}

static char *missing_tool(const Toolchain *toolchain, gboolean for_pgo, char **package)
{
    g_autofree char *path = for_pgo ? toolchain_ask(toolchain, "-print-file-name=libgcov.a")
                                    : toolchain_program(toolchain, "lto1");
    if (path && strchr(path, '/'))
        return NULL;
    *package = g_strdup_printf(for_pgo ? "libgcc-%d-dev" : "gcc-%d", toolchain->major);
    return g_strdup_printf("%s is not installed", for_pgo ? "libgcov.a" : "lto1");
}

static char *without_ending(const char *path)
{
    return g_strndup(path, (gsize)(strrchr(path, '.') - path));
}

// A user's profile for `source` is util.gcda, prog-util.gcda or #src#prog-util.gcda. Returns its
// path, and in `stem` the name of the output that it was recorded for.
static char *find_given_profile(const Build *build, int source, char **stem)
{
    const Workload *workload = build->recipe->workload;
    g_autofree char *base = g_path_get_basename(workload->sources[source]);
    g_autofree char *bare = without_ending(base);
    g_autofree char *quoted = g_regex_escape_string(bare, -1);
    g_autofree char *pattern = g_strdup_printf("[/#-]%s(\\.\\w+)?\\.gcda$", quoted);
    g_autoptr(GPtrArray) files = folder_list_files(build->recipe->profile);
    const char *found = NULL;
    pointers_for_each (const char, file, files)
        if (pattern_matches(pattern, file) && (!found || strlen(file) < strlen(found)))
            found = file;
    if (!found)
        return NULL;

    g_autofree char *name = g_strdelimit(g_path_get_basename(found), "#", '/');
    g_autofree char *here = g_build_filename(workload->root, "/", NULL);
    const char *slash = strrchr(name, '/');
    const char *last_name = slash ? slash + 1 : name;
    *stem = without_ending(g_str_has_prefix(name, here) ? name + strlen(here) : last_name);
    return g_strdup(found);
}

static void add_profile_steps(Build *build, BuildPhase *phase)
{
    const Workload *workload = build->recipe->workload;
    for (int i = 0; build->recipe->pgo == PGO_GIVEN && workload->sources[i]; i++) {
        g_autofree char *stem = NULL;
        g_autofree char *given = find_given_profile(build, i, &stem);
        if (!given)
            continue;
        g_autofree char *mangled =
            g_strdelimit(g_build_filename(workload->root, stem, NULL), "/", '#');
        g_autofree char *target = build->toolchain->major >= FIRST_WITH_DUMPDIR
                                      ? build_path(build, mangled)
                                      : without_ending(build->objects[i]);
        g_autofree char *copy = g_strconcat(target, ".gcda", NULL);
        phase_add_step(phase, (const char *[]){"cp", given, copy, NULL});
    }
}

// Static functions match only if the output is named as it was when the user trained.
static void add_given_profile_flags(const Build *build, int source, BuildStep *step)
{
    g_autofree char *stem = NULL;
    g_autofree char *given = find_given_profile(build, source, &stem);
    words_take(&step->argv, g_strconcat("-fprofile-use=", build->folder, NULL));
    if (given)
        words_add(&step->argv, "-dumpdir", "", "-dumpbase", stem, NULL);
}

static void add_flags(const Build *build, gboolean final, int target, BuildStep *step)
{
    const Inquiry inquiry =
        final && target != FOR_UNTRAINED ? build->recipe->inquiry : INQUIRY_NONE;
    if (inquiry == INQUIRY_PASSES)
        words_append(&step->argv, "-ftime-report");
    if (inquiry == INQUIRY_REMARKS)
        words_add(&step->argv, "-fopt-info-optall-optimized", "-fdump-ipa-cp-details",
                  "-fdump-rtl-ira-slim", "-fira-verbose=1", NULL);
    // What a compile under LTO has left undone, the link may yet do.
    if (inquiry == INQUIRY_REMARKS && (target == FOR_LINK || build->recipe->lto == LTO_OFF))
        words_append(&step->argv, "-fopt-info-vec-inline-missed");
}

// A project's tree is replaced between the phases, so its counts are kept outside.
static void add_flag_with_place(const Build *build, const char *name, BuildStep *step)
{
    const Recipe *recipe = build->recipe;
    g_autofree char *own = build_path(build, "profile");
    const char *place = recipe->profile ? recipe->profile : own;
    words_take(&step->argv, g_strconcat(name, recipe->workload->build ? "=" : NULL, place, NULL));
}

static void add_counting_flags(const Build *build, int target G_GNUC_UNUSED, BuildStep *step)
{
    add_flag_with_place(build, "-fprofile-generate", step);
    if (!recipe_sifts_profile(build->recipe))
        return;
    words_append(&step->argv, "-ftest-coverage");
    // Up to GCC 10 the notes stay empty under LTO, unless the object has plain code too.
    if (build->recipe->lto != LTO_OFF && build->toolchain->major < FIRST_WITH_DUMPDIR)
        words_append(&step->argv, "-ffat-lto-objects");
}

static void add_profile_flags(const Build *build, int target, BuildStep *step)
{
    const Recipe *recipe = build->recipe;
    const int major = build->toolchain->major;
    if (recipe->pgo == PGO_GIVEN && target >= 0 && major >= FIRST_WITH_DUMPDIR)
        add_given_profile_flags(build, target, step);
    else
        add_flag_with_place(build, "-fprofile-use", step);
    if (recipe->workload->build && major >= FIRST_WITH_PROFILE_WARNINGS)
        words_append(&step->argv, "-Wno-error=missing-profile");
    if (recipe->partial)
        words_append(&step->argv, "-fprofile-partial-training");
    if (recipe->profile_subset)
        words_append(&step->argv, "-Wno-error");
    if (target != FOR_LINK && major < FIRST_WITH_PROFILE_WARNINGS &&
        (target == FOR_UNTRAINED || recipe->inquiry != INQUIRY_REMARKS))
        words_append(&step->tracking_argv, "-fopt-info-optimized");
}

// These would send the counts elsewhere.
static void set_up_training(const Build *build G_GNUC_UNUSED, BuildStep *step)
{
    words_add(&step->tracking_environment, "GCOV_PREFIX", "GCOV_PREFIX_STRIP", NULL);
}

static char *check_training(const Build *build)
{
    g_autoptr(GPtrArray) counts = build_files(build, "\\.gcda$");
    return counts->len ? NULL : g_strdup("training wrote no .gcda file");
}

#define PROFILE_NOT_FOUND "profile count data file not found|not found, execution counts"

static char *check_profile_use(const Build *build G_GNUC_UNUSED, const char *messages)
{
    return pattern_line(PROFILE_NOT_FOUND "|not found in profile data|-W(error=)?coverage-mismatch"
                                          "|is version .*, expected version|is not a gcov data file"
                                          "|\\.gcda.* (is corrupted|has overflowed)",
                        messages);
}

static const char *sample_format(const Toolchain *toolchain)
{
    if (toolchain->major >= FIRST_WITH_GCOV3)
        return "gcov3";
    return toolchain->major >= FIRST_WITH_GCOV2 ? "gcov2" : "gcov1";
}

static void add_sample_flags(const Build *build G_GNUC_UNUSED, const char *profile, int target,
                             BuildStep *step)
{
    g_autofree char *use = g_strconcat("-fauto-profile=", profile, NULL);
    if (profile)
        words_append(&step->argv, use);
    if (profile && target != FOR_LINK)
        words_append(&step->tracking_argv, "-fdump-ipa-afdo");
}

// Only the pass's dump tells: it gives a count to the blocks of a function that had samples. The
// dumps are large, and would pass for something that a project made.
static gboolean applied_samples(const Build *build, const char *messages G_GNUC_UNUSED)
{
    gboolean applied = FALSE;
    owned_for_each (const char, path, build_files(build, "\\.\\d+i\\.afdo$")) {
        g_autofree char *dump = applied ? NULL : file_read_text(path);
        applied = applied || pattern_matches("\\[count: [1-9]", dump);
        folder_remove(path);
    }
    return applied;
}

static char *check_lto(const Build *build, const char *const *objects)
{
    gboolean any_slim = FALSE, any_ir = FALSE;
    for (const char *const *object = objects; *object; object++) {
        g_autoptr(Image) image = image_open(*object);
        any_ir |= image && image_has_section(image, ".gnu.lto_");
        any_slim |= file_contains(*object, "__gnu_lto_slim");
    }
    if (!any_ir)
        return g_strdup("no object holds LTO bytecode");
    // Slim objects have no code to link without LTO. Fat ones do, and LLD takes it in silence.
    if (any_slim || file_contains(build->exe, "GNU GIMPLE") ||
        file_contains(build->exe, "<artificial>"))
        return NULL;
    return g_strdup("the linker used the objects' plain code; it lacks GCC's plugin");
}

// The plugin's own option, since the driver's would write beside the user's objects. A parallel
// link puts the objects' paths in a makefile, unquoted.
static const char *keep_lto_flag(const Build *build)
{
    const char *linker = recipe_linker(build->recipe);
    return build->toolchain->major >= FIRST_WITH_DUMPDIR && !(linker && strstr(linker, "lld")) &&
                   !recipe_has_flag(build->recipe, "-fno-use-linker-plugin") &&
                   pattern_matches("\\A[\\w/.+-]*\\z", build->folder)
               ? "-Wl,-plugin-opt=-save-temps"
               : NULL;
}

// The driver names a unit's profile after its object or, in a call that links, after both the
// program and the source.
static gboolean keep_profile(const Build *build, const Call *call, const char *source, char ***argv)
{
    if (g_strv_contains(WORDS(call->argv), "-dumpbase"))
        return TRUE;
    const char *output = call_typed_output(call);
    g_autofree char *file = g_path_get_basename(source);
    g_autofree char *stem = without_ending(file);
    g_autofree char *program = g_path_get_basename(output ? output : "a.out");
    g_autofree char *name = NULL;
    if (!call_links(call))
        name = pattern_replace("\\.[^./]*$", output ? output : file, "");
    else if (call_count_sources(call) == 1 && strcmp(program, stem) == 0)
        name = g_strdup(output);
    else
        name = g_strconcat(output ? output : "a", "-", stem, NULL);
    words_add(argv, "-dumpdir", "", "-dumpbase", name, NULL);
    return build->toolchain->major >= FIRST_WITH_DUMPDIR;
}

const Family gcc_family = {
    .compiles_fortran = TRUE,
    .find_parts = find_parts,
    .lacks = lacks,
    .missing_tool = missing_tool,
    .add_flags = add_flags,
    .check_lto = check_lto,
    .keep_lto_flag = keep_lto_flag,
    .add_counting_flags = add_counting_flags,
    .set_up_training = set_up_training,
    .check_training = check_training,
    .sift_profile = gcc_sift_profile,
    .add_profile_steps = add_profile_steps,
    .add_profile_flags = add_profile_flags,
    .check_profile_use = check_profile_use,
    .untrained_warning = PROFILE_NOT_FOUND,
    .keep_profile = keep_profile,
    .sample_format = sample_format,
    .add_sample_flags = add_sample_flags,
    .applied_samples = applied_samples,
    .read_remarks = gcc_read_remarks,
    .dialect = &gcc_dialect,
    .passes = &gcc_passes,
    .suite_form = &dejagnu_form,
};
