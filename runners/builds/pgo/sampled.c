// PGO from samples: an ordinary build is trained under the sampler, and made again with the lines
// that the samples fell on. No two trainings give the same samples, so a recipe may name the
// profile of an earlier one.
#include "matrix/each.h"
#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/pgo/pgo.h"
#include "runners/builds/script.h"
#include "runners/builds/training_steps.h"

// The command line of the tool's own that does `action`.
static char **own_command(const Build *build, const char *action)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *samples = build_path(build, "samples");
    return words_concat(
        (const char *[]){self ? self : "optmatrix", "sample-profile", action, samples, NULL}, NULL);
}

static void add_sampling_flags(const Build *build, int target, BuildStep *step)
{
    words_append(&step->argv, "-g");
    build->toolchain->family->add_sample_flags(build, NULL, target, step);
}

static void run_under_sampler(const Build *build, BuildStep *step)
{
    g_auto(GStrv) argv = step->argv;
    g_autofree char *script = step->script;
    g_autofree char *quoted = word_quote(script);
    step->argv = own_command(build, "record");
    g_autofree char *sampler = script_words(build, WORDS(step->argv));
    words_extend(&step->argv, WORDS(argv));
    step->script = g_strdup_printf("B=\"$B\" %s sh -ec %s", sampler, quoted);
}

static void add_sampling(Build *build, const char *profile)
{
    pgo_add_program(build, &(ProgramPlan){.add_flags = add_sampling_flags});
    BuildPhase *training = build_add_phase(build, (BuildPhase){.kind = PHASE_TRAIN});
    training_steps_add(build, training);
    pointers_for_each (BuildStep, step, training->steps)
        run_under_sampler(build, step);
    g_auto(GStrv) write =
        own_command(build, build->toolchain->family->sample_format(build->toolchain));
    words_add(&write, build->folder, profile, NULL);
    phase_add_step(build_add_phase(build, (BuildPhase){.kind = PHASE_PROFILE}), WORDS(write));
}

static void add_profile_flags(const Build *build, int target, BuildStep *step)
{
    g_autofree char *profile = build_path(build, SAMPLE_PROFILE_NAME);
    build->toolchain->family->add_sample_flags(build, profile, target, step);
}

static gboolean prove_use(Build *build, const BuildPhase *phase G_GNUC_UNUSED, const char *messages,
                          GError **error G_GNUC_UNUSED)
{
    if (!build->toolchain->family->applied_samples(build, messages))
        build_fail(build, STATUS_NO_PROFILE,
                   g_strdup("the compiler applied no part of the sample profile"));
    return TRUE;
}

void pgo_plan_sampled(Build *build)
{
    g_autofree char *profile = build_path(build, SAMPLE_PROFILE_NAME);
    if (build->recipe->profile)
        phase_add_step(build_add_phase(build, (BuildPhase){.kind = PHASE_PROFILE}),
                       (const char *[]){"cp", build->recipe->profile, profile, NULL});
    else
        add_sampling(build, profile);
    pgo_add_program(build, &(ProgramPlan){.final = TRUE,
                                          .add_flags = add_profile_flags,
                                          .dropped = pgo_dropped_flags});
    build_add_proof(build, prove_use);
}
