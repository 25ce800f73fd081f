// Whose fault it is when a step fails or runs out of time.
#include "runners/builds/active.h"

#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/text/lines.h"
#include "matrix/variables.h"
#include "runners/builds/family.h"
#include "runners/builds/inputs/sources.h"
#include "runners/builds/served_run.h"
#include "runners/process/folder.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>

enum { LOW_DISK_MEGABYTES = 256 };

// A tool removes what it could not finish, so by now there may be room again; and the assembler
// then even reports another error. So on a low disk a failure must show that it is the code's.
static gboolean check_disk(const char *folder, const char *messages, GError **error)
{
    for (const int *cause = (const int[]){ENOSPC, EDQUOT, 0}; *cause; cause++)
        if (strstr(messages, g_strerror(*cause))) {
            errno = *cause;
            return fail_errno(error, "cannot build in %s", folder);
        }
    const gboolean own_fault = pattern_matches(
        ":\\d+: (fatal )?[Ee]rror|undefined (reference|symbol)|multiple definition|"
        "duplicate symbol|cannot find|unrecognized|unknown argument|: not found|No rule",
        messages);
    for (const char *const *disk = (const char *[]){folder, g_get_tmp_dir(), NULL}; *disk; disk++) {
        const guint64 megabytes = folder_free_bytes(*disk) >> 20;
        errno = ENOSPC;
        if (!own_fault && megabytes < LOW_DISK_MEGABYTES)
            return fail_errno(error, "a build failed with only %u MB free in %s; the likely cause",
                              (guint)megabytes, *disk);
    }
    return TRUE;
}

static void blame_training(Build *build, const BuildStep *step, const Child *child)
{
    const ServedResult served = served_run_result(step->served_result);
    if (served.detail) {
        build_fail_if(build, served.status, "in training, ", g_strdup(served.detail));
        return;
    }
    const gboolean flooded = child->overrun.limit == LIMIT_OUTPUT;
    Status status = STATUS_NO_PROFILE;
    if (child->overrun.limit == LIMIT_TIME)
        status = STATUS_TIMEOUT;
    else if (WIFSIGNALED(child->wait_status) && !flooded)
        status = STATUS_CRASHED;
    g_autofree char *ending = child_ending(child);
    build_fail(build, status,
               g_strdup_printf("the training run (%s) %s%s", step->typed, ending,
                               flooded ? "; send its output to /dev/null" : ""));
}

// What a package would mend, and which; or NULL.
static char *find_missing_tool(const Build *build, gboolean for_pgo)
{
    g_autofree char *package = NULL;
    g_autofree char *problem =
        build->toolchain->family->missing_tool(build->toolchain, for_pgo, &package);
    return problem ? g_strdup_printf("%s (apt install %s)", problem, package) : NULL;
}

// The first line that reports an error. One that ends with a colon, as CMake's does, has its reason
// in the indented lines below. Make's note that a command failed gives none.
static char *find_error(const char *messages)
{
    enum { LONGEST_REASON = 400 };
    g_auto(GStrv) found = pattern_first(
        "^(.*(?:undefined reference|multiple definition|cannot find|[Ee]rror:|ERROR:|CMake Error|"
        ": not found|\\*\\*\\* (?!\\[|Waiting)).*)((?<=:)(?:\\n+[ \\t].*){0,8})?",
        messages);
    if (!found)
        return NULL;
    g_autofree char *reason = variables_mask_start(found[2], LONGEST_REASON);
    g_autofree char *whole = g_strconcat(found[1], reason, NULL);
    return name_tidy(whole);
}

// What is wrong if a project's build tried to write into the user's own folder; or NULL.
static char *find_denial(const Build *build, const char *messages)
{
    const char *mention = sources_absolute_mention(build);
    g_autofree char *denial = mention ? pattern_line(g_strerror(EACCES), messages) : NULL;
    return denial
               ? g_strdup_printf("the build failed: %s. It runs in a copy and may only read your "
                                 "own folder, which %s names by its absolute path",
                                 denial, mention)
               : NULL;
}

static void blame_tool(Build *build, const BuildPhase *phase, const BuildStep *step,
                       const Child *child, const char *messages)
{
    static const char *const activities[] = {[PHASE_COMPILE] = "compiling",
                                             [PHASE_LINK] = "linking",
                                             [PHASE_PROJECT] = "the build",
                                             [PHASE_PROFILE] = "merging the profile",
                                             [PHASE_REWRITE] = "BOLT"};
    const gboolean links = phase->kind == PHASE_LINK || phase->kind == PHASE_PROJECT;
    if (phase->uses_runtime)
        build_fail_if(build, STATUS_NO_PROFILE, "", find_missing_tool(build, TRUE));
    if (!build->finished && links && build->recipe->lto != LTO_OFF && strstr(messages, "plugin"))
        build_fail_if(build, STATUS_BUILD_FAILED, "", find_missing_tool(build, FALSE));
    if (!build->finished && phase->kind == PHASE_PROJECT)
        build_fail_if(build, STATUS_BUILD_FAILED, "", find_denial(build, messages));
    if (!build->finished && phase->kind == PHASE_PROFILE)
        build_fail_if(build, STATUS_NO_PROFILE, "", pattern_capture("^optmatrix: (.*)", messages));
    if (build->finished)
        return;
    g_autofree char *cause = child->overrun.limit ? NULL : find_error(messages);
    if (!cause) {
        g_autofree char *ending = child_ending(child);
        g_autofree char *how =
            g_strjoin(" ", phase->kind == PHASE_PROJECT ? "it" : step->argv[0], ending, NULL);
        g_autofree char *said = child->overrun.limit ? NULL : lines_last_message(messages);
        cause = g_strjoin(", after printing: ", how, said, NULL);
    }
    build_fail(build, phase->kind == PHASE_PROFILE ? STATUS_NO_PROFILE : STATUS_BUILD_FAILED,
               g_strdup_printf("%s failed: %s", activities[phase->kind], cause));
}

gboolean blame_step(Build *build, const BuildPhase *phase, const BuildStep *step,
                    const Child *child, const char *messages, GError **error)
{
    if (phase->kind == PHASE_TRAIN) {
        blame_training(build, step, child);
        return !strstr(messages, g_strerror(ENOSPC)) || check_disk(build->folder, messages, error);
    }
    if (!check_disk(build->folder, messages, error) ||
        (phase->prove && phase->proves_failure && !phase->prove(build, phase, messages, error)))
        return FALSE;
    if (!build->finished)
        blame_tool(build, phase, step, child, messages);
    return TRUE;
}
