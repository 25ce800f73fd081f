#include "runners/measure/slot.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/builds/chores.h"
#include "runners/builds/project/project.h"
#include "runners/builds/project/tree.h"
#include "runners/builds/script.h"
#include "runners/builds/transient.h"
#include "runners/measure/printed.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"
#include "runners/process/server.h"

#include <elf.h>
#include <string.h>
#include <unistd.h>

static char **compile_argv(const Build *build)
{
    g_autofree char *steps = build_script(build, SCRIPT_FINAL);
    g_autofree char *script =
        g_strconcat("cd \"$1\"; B=$2; export CCACHE_DISABLE=1\n", steps, NULL);
    return g_strdupv((char *[]){"/bin/sh", "-ec", script, "sh", build->recipe->workload->root,
                                build->folder, NULL});
}

// The LD_PRELOAD that the program's settings end up with; borrowed, and NULL for none.
static const char *find_preload(char **settings)
{
    const char *wanted = NULL;
    for (char **setting = settings; *setting; setting++)
        if (g_str_has_prefix(*setting, "LD_PRELOAD="))
            wanted = strchr(*setting, '=') + 1;
    return wanted;
}

// Why the LD_PRELOAD of `env` would not reach the program; else NULL. The loader goes on without a
// library that it cannot preload, and two allocators would then quietly measure the same.
static char *find_preload_problem(const RunContext *context, const char *folder)
{
    g_auto(GStrv) settings = run_settings(context, RUN_PROGRAM);
    const char *wanted = find_preload(settings);
    if (!wanted || !*wanted)
        return NULL;
    const gboolean is_binary = file_starts_with(context->paths.exe, ELFMAG);
    const char *program = is_binary ? context->paths.exe : "/bin/sh";
    g_autofree char *plain = child_query((const char *[]){"ldd", program, NULL}, folder);
    if (!plain || strstr(plain, "statically linked"))
        return g_strdup("LD_PRELOAD would have no effect, since the program is linked statically");
    // The loader itself lists what it would load, and runs none of it.
    words_add(&settings, "LD_TRACE_LOADED_OBJECTS=1", "LC_ALL=C", NULL);
    Child child;
    g_autofree char *said =
        child_capture(&child, (ChildSpec){.argv = (const char *[]){program, NULL},
                                          .folder = folder,
                                          .environment = WORDS(settings)});
    g_auto(GStrv) refusal =
        pattern_first("object '(.*)' from LD_PRELOAD cannot be preloaded \\((.*)\\)", said);
    if (!refusal)
        return NULL;
    return g_strdup_printf("LD_PRELOAD cannot load '%s': %s%s", refusal[1], refusal[2],
                           strchr(wanted, ' ') ? "; the loader splits its value at spaces" : "");
}

// Only lockstep, and the runs that test it, get the preloaded clock, and only if a figure needs it.
// A paused run for the model is there to show what the real clock changes.
static gboolean takes_clock(const Runner *runner, const Entry *entry)
{
    const TrialKind kind = entry->kind;
    if (entry->is_for_model ||
        (kind != TRIAL_LOCKSTEP && kind != TRIAL_PAUSED && kind != TRIAL_CLOCKED))
        return FALSE;
    g_autoptr(GArray) places = printed_places_by_clock(runner);
    return places->len > 0;
}

// The clock comes after the user's own libraries, whose calls then reach it too.
static gboolean set_command(const Runner *runner, Slot *slot, const Entry *entry, GError **error)
{
    RunContext context = slot->context;
    g_auto(GStrv) level_env = words_concat(WORDS(context.level_env), NULL);
    if (takes_clock(runner, entry)) {
        const char *clock = launcher_clock_path(error);
        if (!clock)
            return FALSE;
        g_auto(GStrv) settings = run_settings(&context, RUN_PROGRAM);
        const char *own = find_preload(settings) ? find_preload(settings) : g_getenv("LD_PRELOAD");
        words_take(&level_env, g_strdup_printf("LD_PRELOAD=%s:%s", own ? own : "", clock));
        if (entry->kind == TRIAL_CLOCKED)
            words_append(&level_env, CLOCK_SHOWS_WAITS "=1");
        context.level_env = level_env;
    }
    slot->argv = printed_argv(runner, entry, &context, &slot->settings);
    return TRUE;
}

static gboolean prepare_program(const Runner *runner, Slot *slot, Entry *entry, RunMode mode,
                                GError **error)
{
    const Workload *workload = runner->workload;
    const double timeout = runner->measure->timeout_seconds;
    slot->context.paths.port = slot->port = workload->serve ? server_choose_port(error) : NULL;
    if ((workload->serve && !slot->port) ||
        !chores_set_up(entry->build->cache, workload, timeout, error) ||
        !set_command(runner, slot, entry, error))
        return FALSE;
    const gint64 began_us = g_get_monotonic_time();
    if (!chores_prepare(&slot->context, slot->folder, slot->stderr_path, timeout, &entry->detail,
                        error))
        return FALSE;
    entry->aside_ns = 1000 * (g_get_monotonic_time() - began_us);
    if (!entry->detail) {
        unlink(slot->stderr_path);
        if (mode.kind == TRIAL_CHECK)
            entry->detail = find_preload_problem(&slot->context, slot->folder);
    }
    return !entry->detail ||
           (file_touch(slot->stdout_path, error) && file_touch(slot->stderr_path, error));
}

gboolean slot_prepare(const Runner *runner, Slot *slot, Entry *entry, RunMode mode, GError **error)
{
    const Workload *workload = runner->workload;
    *slot =
        (Slot){.folder = runner_slot_path(runner, entry->slot, ""),
               .stdout_path = runner_slot_path(runner, entry->slot, ".stdout"),
               .stderr_path = runner_slot_path(runner, entry->slot, ".stderr"),
               .context = chores_context(entry->build, workload),
               .needs = transient_needs(entry->build, WORK_RUN),
               .times_compiler = mode.kind != TRIAL_CHECK && runner->measure->metric.runs_compiler};
    g_clear_pointer(&entry->detail, g_free);
    entry->status = STATUS_CRASHED;
    // Truncating a file that has data makes ext4 flush it, during the run.
    unlink(slot->stdout_path);
    unlink(slot->stderr_path);
    g_auto(GStrv) texts = run_texts(workload, slot->context.level_env,
                                    (const char *[]){workload->run, workload->check, NULL});
    // It stops a git that has lost the environment of git_confine.
    g_autofree char *fence = g_canonicalize_filename("../.git", slot->folder);
    if (!folder_prepare(slot->folder, WORDS(texts), workload->dir, error) ||
        !file_touch(fence, error))
        return FALSE;
    slot->copied = folder_list_all_files(slot->folder);
    if (!slot->times_compiler)
        return prepare_program(runner, slot, entry, mode, error);
    slot->argv = compile_argv(entry->build);
    return !workload->build || project_copy(entry->build, error);
}

char *slot_find_unwritten(Runner *runner, const Slot *slot, TrialKind kind)
{
    pointers_for_each (const char, path, slot->copied) {
        const char *name = path_within(path, slot->folder);
        const gboolean is_result = runner->written && g_strv_contains(WORDS(runner->written), name);
        const gboolean is_untouched = tree_is_copy(slot->folder, runner->workload->dir, name);
        if (is_result && is_untouched)
            return g_strdup_printf(
                "it did not write %s, as other runs do; the file in its folder was "
                "only a copy of yours. If that is an old result or log, delete it",
                name);
        if (!is_result && !is_untouched && kind == TRIAL_CHECK)
            words_append(&runner->written, name);
    }
    return NULL;
}
