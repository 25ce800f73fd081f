#include "runners/builds/pgo/bolt.h"

#include "matrix/embedded.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/binary/image.h"
#include "runners/builds/project/products.h"
#include "runners/builds/training_steps.h"

// The first with the order of functions that the script asks for.
enum { OLDEST_VERSION = 18, NEWEST_SOUGHT = 40 };

#define SKIPPED_NAME "bolt-skipped"

// Through a link such as Debian's, it would look for its runtime in the wrong place.
char *bolt_program(void)
{
    for (int version = NEWEST_SOUGHT; version >= OLDEST_VERSION - 1; version--) {
        g_autofree char *name = g_strdup_printf("llvm-bolt-%d", version);
        g_autofree char *found =
            g_find_program_in_path(version >= OLDEST_VERSION ? name : "llvm-bolt");
        g_autofree char *real = found ? realpath(found, NULL) : NULL;
        g_autofree char *runtime =
            real ? g_canonicalize_filename("../../lib/libbolt_rt_instr.a", real) : NULL;
        if (runtime && g_file_test(runtime, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&real);
    }
    return NULL;
}

char *bolt_lacks(const Recipe *recipe)
{
    g_autofree char *program = bolt_program();
    if (!recipe->debug_info)
        return g_strdup("it is the compiler that is measured, and BOLT runs after it");
    if (recipe_has_flag(recipe, "-s"))
        return g_strdup("BOLT needs the symbols that -s strips");
    if (recipe_has_flag(recipe, "-static") || recipe_has_flag(recipe, "-static-pie"))
        return g_strdup("BOLT cannot instrument a static program");
    if (!program)
        return g_strdup("there is no llvm-bolt with its runtime (apt install " BOLT_PACKAGES ")");
    return NULL;
}

// The names of two builds' folders are equally long, so one can replace the other even in a binary.
// A project's program then loads the libraries of its own copy.
static void add_copy_of_base(Build *build)
{
    const char *script = embedded_part("runners/builds/pgo/copy_base.sh",
                                       build->recipe->workload->build ? "project" : "program");
    BuildStep *step = phase_add_step(
        build_add_phase(build, (BuildPhase){.kind = PHASE_REWRITE, .only_proves = TRUE}),
        (const char *[]){"sh", "-ec", script, "sh", build_name(build->base), build_name(build),
                         NULL});
    step->folder = g_strdup(build->folder);
}

static void add_rewrite(Build *build, const char *action, BuildPhase phase)
{
    g_autofree char *program = bolt_program();
    g_autofree char *setting = g_strconcat("BOLT=", program, NULL);
    g_autofree char *skipped = build_path(build, SKIPPED_NAME);
    g_autofree char *listing = g_strconcat("BOLT_SKIPPED=", skipped, NULL);
    g_autofree char *script = build_path(build, "bolt.sh");
    BuildStep *step =
        phase_add_step(build_add_phase(build, phase),
                       (const char *[]){"sh", script, action, build->exe, build->folder, NULL});
    // A reproducer sets it for itself.
    if (!build->for_script)
        words_add(&step->environment, setting, listing, NULL);
}

static void add_script(Build *build)
{
    g_free(build_add_file(build, "bolt.sh", embedded(BOLT_SCRIPT)));
    BuildStep *step = phase_add_step(build_add_phase(build, (BuildPhase){.kind = PHASE_REWRITE}),
                                     (const char *[]){"true", NULL});
    step->script = g_strdup_printf("cat >\"$B/bolt.sh\" <<'EOF'\n%sEOF", embedded(BOLT_SCRIPT));
}

static gboolean is_rewritten(const char *path)
{
    g_autoptr(Image) image = image_open(path);
    return image && image_has_section(image, ".note.bolt_info");
}

static gboolean prove_rewrite(Build *build, const BuildPhase *phase G_GNUC_UNUSED,
                              const char *messages, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) loaded = products_libraries(build);
    g_autoptr(GPtrArray) linked = products_libraries(build_compiled(build));
    g_autofree char *program = products_program(build);
    g_autofree char *profiled = pattern_capture(
        "([1-9]\\d* out of \\d+ functions) .* have non-empty execution profile", messages);
    if (!profiled || !is_rewritten(program))
        build_fail(build, STATUS_NO_PROFILE,
                   g_strdup("training left BOLT no counts; it must run {exe}, which must end "
                            "through exit() or main, not _exit() or a signal"));
    else if (loaded->len != linked->len)
        build_fail(build, STATUS_BUILD_FAILED,
                   g_strdup("the program would load libraries that BOLT has not rewritten"));
    else
        g_debug("BOLT had counts for %s of %s", profiled, program);
    return TRUE;
}

void bolt_plan(Build *build)
{
    if (build_borrow_phases(build))
        add_copy_of_base(build);
    add_script(build);
    add_rewrite(build, "instrument", (BuildPhase){.kind = PHASE_REWRITE});
    training_steps_add(build, build_add_phase(build, (BuildPhase){.kind = PHASE_TRAIN}));
    add_rewrite(build, "optimise",
                (BuildPhase){.kind = PHASE_REWRITE, .final = TRUE, .prove = prove_rewrite});
}

char *bolt_skipped(const Build *build)
{
    g_autofree char *path = build_path(build, SKIPPED_NAME);
    char *names = NULL;
    return build->recipe->bolt && g_file_get_contents(path, &names, NULL, NULL)
               ? g_strdelimit(g_strchomp(names), "\n", ' ')
               : NULL;
}
