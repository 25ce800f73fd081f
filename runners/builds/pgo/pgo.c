#include "runners/builds/pgo/pgo.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/linker.h"
#include "runners/builds/pgo/bolt.h"
#include "runners/builds/pgo/functions.h"
#include "runners/builds/project/project.h"
#include "runners/builds/training_steps.h"

void pgo_add_program(Build *build, const ProgramPlan *plan)
{
    const guint first = build->phases->len;
    if (build->recipe->workload->build)
        project_add_phase(build, plan);
    else
        program_add_sources(build, plan);
    if (!build->for_script)
        return;
    g_autoptr(BuildStep) compile = g_new0(BuildStep, 1);
    g_autoptr(BuildStep) link = g_new0(BuildStep, 1);
    program_add_flags(build, plan, FOR_ANY_SOURCE, compile);
    program_add_flags(build, plan, FOR_LINK, link);
    ((BuildPhase *)build->phases->pdata[first])->making =
        NEW(Making, words_concat(WORDS(compile->argv), NULL),
            program_link_only(link->argv, compile->argv), words_concat(plan->dropped, NULL));
}

// Warnings change no code, and these would hide the ones that tell of a missing profile. The last
// would look for it elsewhere.
const char *const pgo_dropped_flags[] = {"-w",
                                         "-Wp,-w",
                                         "--no-warnings",
                                         "-Wno-missing-profile",
                                         "-Wno-coverage-mismatch",
                                         "-Wno-backend-plugin",
                                         "-Wno-everything",
                                         "-Wno-profile-instr-*",
                                         "-fprofile-dir=*",
                                         NULL};

static gboolean prove_use(Build *build, const BuildPhase *phase, const char *messages,
                          GError **error G_GNUC_UNUSED)
{
    if (!build->recipe->profile_subset)
        build_fail_if(build, STATUS_NO_PROFILE, "the profile was not used in full: ",
                      phase->kind == PHASE_PROJECT
                          ? arrival_check_profile(build)
                          : build->toolchain->family->check_profile_use(build, messages));
    return TRUE;
}

// Silence proves that every function had its profile only if the warning works.
static gboolean prove_warning_works(Build *build, const BuildPhase *phase G_GNUC_UNUSED,
                                    const char *messages, GError **error G_GNUC_UNUSED)
{
    if (!pattern_matches(build->toolchain->family->untrained_warning, messages))
        build_fail(build, STATUS_NO_PROFILE,
                   g_strdup("the compiler is not reading the profile: with these flags it does not "
                            "warn even of a function that has none"));
    return TRUE;
}

#define UNTRAINED_C                                                                                \
    "int optmatrix_untrained(int x);\nint optmatrix_untrained(int x) { return 3 * x; }\n"
#define UNTRAINED_FORTRAN "subroutine optmatrix_untrained(x)\ninteger x\nx = 3 * x\nend\n"

// Compiles a function that no profile can know, which must draw a warning.
static void add_untrained_function(Build *build, const ProgramPlan *plan)
{
    const Language language = program_language(build->recipe->workload);
    const char *name = language == LANGUAGE_CXX ? "=untrained.cc" : "=untrained.c";
    g_autofree char *source = language == LANGUAGE_FORTRAN
                                  ? build_add_file(build, "=untrained.f90", UNTRAINED_FORTRAN)
                                  : build_add_file(build, name, UNTRAINED_C);
    g_autofree char *object = build_path(build, "=untrained.o");
    BuildPhase *phase = build_add_phase(build, (BuildPhase){.kind = PHASE_COMPILE,
                                                            .only_proves = TRUE,
                                                            .prove = prove_warning_works,
                                                            .proves_failure = TRUE});
    program_add_compile(build, phase, plan, FOR_UNTRAINED, source, object);
}

void pgo_add_profile_use(Build *build, AddFlags add_flags)
{
    const Family *family = build->toolchain->family;
    const ProgramPlan plan = {
        .final = TRUE, .add_flags = add_flags, .dropped = pgo_dropped_flags, .prove = prove_use};
    family->add_profile_steps(
        build, build_add_phase(build, (BuildPhase){.kind = PHASE_PROFILE, .uses_runtime = TRUE}));
    pgo_add_program(build, &plan);
    add_untrained_function(build, &plan);
}

static gboolean uses_threads(const Recipe *recipe)
{
    static const char *const flags[] = {"-pthread", "-lpthread", "-fopenmp", NULL};
    for (const char *const *flag = flags; *flag; flag++)
        if (recipe_flag_value(recipe, *flag) ||
            g_strv_contains(WORDS(recipe->workload->libs), *flag))
            return TRUE;
    return FALSE;
}

void pgo_add_counting_flags(const Build *build, int target, BuildStep *step)
{
    if (target == FOR_LINK)
        exits_add_to_link(build, step);
    else if ((build->threaded || uses_threads(build->recipe)) &&
             !recipe_flag_value(build->recipe, "-fprofile-update="))
        words_append(&step->argv, "-fprofile-update=atomic");
}

static gboolean prove_training(Build *build, const BuildPhase *phase,
                               const char *messages G_GNUC_UNUSED, GError **error)
{
    g_autofree char *problem = build->toolchain->family->check_training(build);
    if (problem)
        build_fail(build, STATUS_NO_PROFILE,
                   g_strconcat(problem,
                               "; it must run {exe}, which must end through exit() or main, not "
                               "_exit()",
                               NULL));
    for (guint i = 0; i < phase->steps->len && !build->finished; i++)
        build_fail_if(build, STATUS_NO_PROFILE, "", exits_check(build, phase->steps->pdata[i], i));
    return build->finished || !recipe_sifts_profile(build->recipe) || training_sift(build, error);
}

void pgo_add_counting(Build *build, AddFlags add_flags)
{
    exits_add(build);
    pgo_add_program(build, &(ProgramPlan){.instrumented = TRUE,
                                          .add_flags = add_flags,
                                          .dropped = (const char *[]){"-fprofile-dir=*", NULL}});
    BuildPhase *phase =
        build_add_phase(build, (BuildPhase){.kind = PHASE_TRAIN, .prove = prove_training});
    training_steps_add(build, phase);
    pointers_for_each (BuildStep, step, phase->steps) {
        build->toolchain->family->set_up_training(build, step);
        exits_add_to_training(build, step, step_index);
    }
}

static void add_plain_flags(const Build *build, int target, BuildStep *step)
{
    build->toolchain->family->add_counting_flags(build, target, step);
    pgo_add_counting_flags(build, target, step);
}

static gboolean sift_copy(Build *build, const BuildPhase *phase G_GNUC_UNUSED,
                          const char *messages G_GNUC_UNUSED, GError **error)
{
    return !recipe_sifts_profile(build->recipe) || training_sift(build, error);
}

// In a project, a static function may be known by a path that holds the build's folder.
static void add_copy_of_counts(Build *build)
{
    static const char copy[] =
        "mkdir raw; \"$0\" merge --text \"../$1/raw\" -o raw/base; sed -i \"s/$1/$2/g\" raw/base";
    BuildStep *step = phase_add_step(
        build_add_phase(
            build, (BuildPhase){.kind = PHASE_PROFILE, .only_proves = TRUE, .prove = sift_copy}),
        (const char *[]){"sh", "-ec", copy, build->toolchain->profdata, build_name(build->base),
                         build_name(build), NULL});
    step->folder = g_strdup(build->folder);
}

void pgo_add_first_counting(Build *build)
{
    pgo_add_counting(build, add_plain_flags);
    if (!build->recipe->bolt && build_borrow_phases(build))
        add_copy_of_counts(build);
}

// GCC knows a static function's counts by the path of its object, so they serve no other build.
Recipe *pgo_base_recipe(const Build *build)
{
    const Recipe *recipe = build->recipe;
    const gboolean trains_alike = recipe->pgo == PGO_TRAINED && build->toolchain->profdata &&
                                  (recipe->profile_subset || recipe->inquiry != INQUIRY_NONE);
    Recipe *base =
        recipe->bolt || recipe->pgo == PGO_CS || trains_alike ? recipe_copy(recipe) : NULL;
    if (recipe->bolt) {
        base->bolt = FALSE;
    } else if (base) {
        base->pgo = PGO_TRAINED;
        base->inquiry = INQUIRY_NONE;
        g_clear_pointer(&base->profile_subset, g_strfreev);
    }
    return base;
}

void pgo_plan(Build *build)
{
    switch (build->recipe->pgo) {
    case PGO_OFF:
        pgo_add_program(build, &(ProgramPlan){.final = TRUE});
        break;
    case PGO_TRAINED:
        pgo_add_first_counting(build);
        G_GNUC_FALLTHROUGH;
    case PGO_GIVEN:
        pgo_add_profile_use(build, build->toolchain->family->add_profile_flags);
        break;
    case PGO_CS:
        pgo_plan_cs(build);
        break;
    case PGO_SAMPLED:
        pgo_plan_sampled(build);
        break;
    }
    linker_add_proof(build);
    if (build->recipe->bolt)
        bolt_plan(build);
}
