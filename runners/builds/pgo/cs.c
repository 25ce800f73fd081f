// Clang's context-sensitive PGO. After plain PGO's training the program is made to count again,
// this time after inlining, so that each inlined copy of a function gets counts of its own.
#include "runners/builds/pgo/pgo.h"

#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/builds/family.h"

// Set in the hash of a function's context-sensitive record.
enum { CS_HASH_BIT = 60 };

static void add_first_merge(Build *build)
{
    g_autofree char *raw = build_path(build, "raw");
    g_autofree char *first = build_path(build, FIRST_PROFILE);
    BuildPhase *phase = build_add_phase(build, (BuildPhase){.kind = PHASE_PROFILE});
    phase_add_step(phase,
                   (const char *[]){build->toolchain->profdata, "merge", raw, "-o", first, NULL});
    phase_add_step(phase, (const char *[]){"rm", "-r", raw, NULL});
}

static void add_counting_flags(const Build *build, int target, BuildStep *step)
{
    g_autofree char *use = g_strconcat("-fprofile-use=", build->folder, "/" FIRST_PROFILE, NULL);
    words_add(&step->argv, use, "-fcs-profile-generate", "-Wno-error=backend-plugin", NULL);
    pgo_add_counting_flags(build, target, step);
}

// Each of the two passes that read the profile then prints the record that it found for main.
// Under LTO the second runs in the linker.
static void add_profile_flags(const Build *build, int target, BuildStep *step)
{
    build->toolchain->family->add_profile_flags(build, target, step);
    if (target != FOR_LINK)
        words_add(&step->tracking_argv, "-mllvm", "-view-bfi-func-name=main", "-mllvm",
                  "-pgo-view-raw-counts=text", NULL);
    else if (build->recipe->lto != LTO_OFF)
        words_append(&step->tracking_argv, "-Wl,-plugin-opt=-view-bfi-func-name=main,"
                                           "-plugin-opt=-pgo-view-raw-counts=text");
}

static gboolean prove_cs_use(Build *build, const BuildPhase *phase G_GNUC_UNUSED,
                             const char *messages, GError **error G_GNUC_UNUSED)
{
    matches_for_each (record, "Dump Function main Hash: (\\d+)", messages)
        if (g_ascii_strtoull(record[1], NULL, 10) >> CS_HASH_BIT & 1)
            return TRUE;
    build_fail(build, STATUS_NO_PROFILE,
               g_strdup("the compiler did not apply the context-sensitive counts to main"));
    return TRUE;
}

void pgo_plan_cs(Build *build)
{
    pgo_add_first_counting(build);
    add_first_merge(build);
    pgo_add_counting(build, add_counting_flags);
    pgo_add_profile_use(build, add_profile_flags);
    build_add_proof(build, prove_cs_use);
}
