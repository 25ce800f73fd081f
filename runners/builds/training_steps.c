#include "runners/builds/training_steps.h"

#include "matrix/experiment/run_script.h"
#include "matrix/words.h"
#include "runners/builds/chores.h"
#include "runners/builds/served_run.h"
#include "runners/process/folder.h"

static char **list_commands(const Workload *workload)
{
    return g_strdupv(workload->train ? workload->train : (char *[]){workload->run, NULL});
}

char **training_texts(const Workload *workload, char *const *level_env)
{
    g_auto(GStrv) commands = list_commands(workload);
    return run_texts(workload, level_env, WORDS(commands));
}

// Takes `argv` and `script`.
static BuildStep *add_step(const Build *build, BuildPhase *phase, const char *typed, char **argv,
                           char *script)
{
    const Workload *workload = build->recipe->workload;
    BuildStep *step = phase_add_step(phase, WORDS(argv));
    g_strfreev(argv);
    step->typed = g_strdup(typed);
    step->folder = build_path(build, "training");
    // In a reproducer too, `prepare` and a server must find a folder that nothing has run in.
    const gboolean moves = build->for_script && run_needs_fresh_folder(workload);
    const char *move = phase->steps->len == 1 ? RUN_SCRIPT_FRESH_FOLDER : RUN_SCRIPT_SAME_FOLDER;
    step->script = g_strconcat(moves ? move : "", script, NULL);
    step->needs_subshell = moves || g_str_has_prefix(script, "export ");
    g_free(script);
    return step;
}

void training_steps_add(const Build *build, BuildPhase *phase)
{
    const Workload *workload = build->recipe->workload;
    RunContext context = chores_context(build, workload), printed = context;
    printed.paths = command_script_paths(workload->dir);
    g_auto(GStrv) commands = list_commands(workload);
    if (workload->serve) {
        char *result = build_path(build, "=served");
        add_step(build, phase, workload->serve, served_run_argv(&context, WORDS(commands), result),
                 run_script(&printed, WORDS(commands), "", ""))
            ->served_result = result;
        return;
    }
    if (workload->prepare)
        add_step(build, phase, workload->prepare,
                 run_argv(&context, workload->prepare, RUN_HELPER, NULL),
                 run_script_command(&printed, workload->prepare, RUN_HELPER));
    for (char **command = commands; *command; command++)
        add_step(build, phase, *command, run_argv(&context, *command, RUN_PROGRAM, NULL),
                 run_script_command(&printed, *command, RUN_PROGRAM));
}

gboolean training_begin(const Build *build, const BuildPhase *phase, double timeout_seconds,
                        GError **error)
{
    const Workload *workload = build->recipe->workload;
    g_auto(GStrv) texts = training_texts(workload, build->recipe->level_env);
    return chores_set_up(build->cache, workload, timeout_seconds, error) &&
           folder_prepare(((const BuildStep *)phase->steps->pdata[0])->folder, WORDS(texts),
                          workload->dir, error);
}
