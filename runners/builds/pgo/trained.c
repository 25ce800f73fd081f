// PGO from counts: the program is made to count, trained, and made again with the counts.
#include "runners/builds/pgo/pgo.h"

#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/pgo/exits.h"
#include "runners/builds/pgo/functions.h"
#include "runners/builds/training_steps.h"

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

static void add_training(Build *build)
{
    BuildPhase *phase =
        build_add_phase(build, (BuildPhase){.kind = PHASE_TRAIN, .prove = prove_training});
    training_steps_add(build, phase, build->exe);
    for (guint i = 0; i < phase->steps->len; i++) {
        BuildStep *step = phase->steps->pdata[i];
        build->toolchain->family->set_up_training(build, step);
        exits_add_to_training(build, step, i);
    }
}

void pgo_add_counting(Build *build, AddFlags add_flags)
{
    exits_add(build);
    program_add(build, &(ProgramPlan){.instrumented = TRUE,
                                      .add_flags = add_flags,
                                      .dropped = (const char *[]){"-fprofile-dir=*", NULL}});
    add_training(build);
}

static void add_plain_flags(const Build *build, int target, BuildStep *step)
{
    build->toolchain->family->add_counting_flags(build, target, step);
    pgo_add_counting_flags(build, target, step);
}

void pgo_add_first_counting(Build *build)
{
    pgo_add_counting(build, add_plain_flags);
}

void pgo_plan_trained(Build *build)
{
    pgo_add_first_counting(build);
    pgo_add_profile_use(build, build->toolchain->family->add_profile_flags);
}
