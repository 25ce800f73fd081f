// Making the program with a profile, and proving that the compiler took it.
#include "runners/builds/pgo/pgo.h"

#include "matrix/pattern.h"
#include "runners/builds/family.h"
#include "runners/builds/project/arrival.h"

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

// Silence proves that every function had its profile only if the alarm works.
static gboolean prove_alarm(Build *build, const BuildPhase *phase G_GNUC_UNUSED,
                            const char *messages, GError **error G_GNUC_UNUSED)
{
    if (!pattern_matches(build->toolchain->family->canary_warning, messages))
        build_fail(build, STATUS_NO_PROFILE,
                   g_strdup("the compiler is not reading the profile: with these flags it does not "
                            "warn even of a function that has none"));
    return TRUE;
}

// Compiles a function that no profile can know, which must draw a warning.
static void add_canary(Build *build, const ProgramPlan *plan)
{
    const Language language = program_language(build->recipe->workload);
    g_autofree char *source =
        language == LANGUAGE_FORTRAN
            ? build_add_file(build, "=canary.f90",
                             "subroutine optmatrix_canary(x)\ninteger x\nx = 3 * x\nend\n")
            : build_add_file(
                  build, language == LANGUAGE_CXX ? "=canary.cc" : "=canary.c",
                  "int optmatrix_canary(int x);\nint optmatrix_canary(int x) { return 3 * x; }\n");
    g_autofree char *object = build_path(build, "=canary.o");
    BuildPhase *phase = build_add_phase(build, (BuildPhase){.kind = PHASE_COMPILE,
                                                            .only_proves = TRUE,
                                                            .prove = prove_alarm,
                                                            .proves_failure = TRUE});
    program_add_compile(build, phase, plan, FOR_CANARY, source, object);
}

void pgo_add_profile_use(Build *build, AddFlags add_flags)
{
    const Family *family = build->toolchain->family;
    const ProgramPlan plan = {
        .final = TRUE, .add_flags = add_flags, .dropped = pgo_dropped_flags, .prove = prove_use};
    family->add_profile_steps(
        build, build_add_phase(build, (BuildPhase){.kind = PHASE_PROFILE, .uses_runtime = TRUE}));
    program_add(build, &plan);
    add_canary(build, &plan);
}

void pgo_plan_given(Build *build)
{
    pgo_add_profile_use(build, build->toolchain->family->add_profile_flags);
}
