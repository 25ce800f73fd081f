#include "runners/slurm/client.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/process/child.h"
#include "runners/process/interrupt.h"

#include <unistd.h>

// A busy controller makes its clients try again for minutes.
enum { DEFAULT_ARRAY_LIMIT = 1001, ANSWER_SECONDS = 300 };

// Returns what it printed. Ctrl-C does not cut it short, or sbatch could queue a job after the
// others were cancelled.
static char *ask(const char *const *argv, ErrorKind kind, const char *failure, GError **error)
{
    // A user's defaults, such as SQUEUE_PARTITION, would hide jobs or hold sbatch until they end.
    // And sbatch hands its environment to the jobs, which are no orphans of this process.
    g_auto(GStrv) command = words_concat((const char *[]){"env", "-u", CHILD_MARK, NULL}, NULL);
    owned_words_for_each (name, g_listenv())
        if (globs_match("SQUEUE_* SCANCEL_* SBATCH_WAIT SBATCH_ARRAY_INX", name))
            words_add(&command, "-u", name, NULL);
    words_extend(&command, argv);
    Child child;
    interrupt_set_patience(ANSWER_SECONDS);
    g_autofree char *output = child_capture(
        &child, (ChildSpec){.argv = WORDS(command), .timeout_seconds = ANSWER_SECONDS});
    g_autofree char *ending = wait_status_describe(child.wait_status);
    if (!ending)
        return g_steal_pointer(&output);
    g_debug("%s %s: %s", argv[0], ending, output);
    if (child.overrun.limit == LIMIT_TIME)
        fail_as(error, ERROR_SYSTEM, "%s gave no answer in %d seconds", argv[0], ANSWER_SECONDS);
    else if (*g_strstrip(output))
        fail_as(error, kind, "%s: %s", failure, output);
    else
        fail_as(error, kind, "%s: %s %s", failure, argv[0], ending);
    return NULL;
}

static gboolean check_options(char *const *words, GError **error)
{
    if (words[0] && words[0][0] != '-')
        return fail_input(error, "--slurm takes options of sbatch, as in --slurm='-p %s'",
                          words[0]);
    for (; *words; words++) {
        g_autofree char *name = pattern_capture("^(--[^=]*|.?.?)", *words);
        if (globs_match("--clusters --cluster -M", name))
            return fail_input(
                error, "--slurm: in place of %s, set SLURM_CLUSTERS, which squeue obeys too", name);
        if (globs_match("--array -a --job-name -J --wait -W --test-only --wrap --quiet -Q", name))
            return fail_input(
                error, "--slurm: leave out %s, since optmatrix submits and follows the jobs", name);
    }
    parts_for_each (name, "sbatch squeue scancel", " ") {
        g_autofree char *path = g_find_program_in_path(name);
        if (!path)
            return fail_input(
                error, "--slurm needs %s, which is not in PATH; use a cluster's login node", name);
    }
    return TRUE;
}

char **slurm_read_options(const char *text, GError **error)
{
    g_auto(GStrv) words = words_split(text, error);
    if (!words)
        fail_at(error, "--slurm");
    return words && check_options(words, error) ? g_steal_pointer(&words) : NULL;
}

static guint number_after(const char *text, const char *pattern, guint otherwise)
{
    g_autofree char *digits = pattern_capture(pattern, text);
    return digits ? (guint)strtoul(digits, NULL, 10) : otherwise;
}

guint slurm_array_limit(void)
{
    g_autofree char *config =
        ask((const char *[]){"scontrol", "show", "config", NULL}, ERROR_SYSTEM, "scontrol", NULL);
    const guint size = number_after(config, "MaxArraySize *= *(\\d+)", DEFAULT_ARRAY_LIMIT);
    const guint tasks = number_after(config, "max_array_tasks=(\\d+)", size);
    return MIN(size, tasks);
}

guint slurm_submit(const char *name, const char *const *arguments, guint array_size, GError **error)
{
    g_autofree char *naming = g_strconcat("--job-name=", name, NULL);
    g_autofree char *array = array_size ? g_strdup_printf("--array=0-%u", array_size - 1) : NULL;
    // Each task keeps its own log: in --output, a '%' or '\' of the path would be a pattern.
    g_auto(GStrv) argv =
        words_concat((const char *[]){"sbatch", "--parsable", "--exclusive", "--nodes=1",
                                      "--output=/dev/null", naming, array, NULL},
                     arguments);
    g_autofree char *output = ask(WORDS(argv), ERROR_INPUT, "Slurm refused the jobs", error);
    // A site's wrapper may print lines of its own.
    const guint id = number_after(output, "^(\\d+)(;.*)?$", 0);
    if (output && !id)
        fail_input(error, "sbatch gave no job id, but printed '%.200s'", g_strstrip(output));
    return id;
}

GHashTable *slurm_list(const char *name, GError **error)
{
    g_autofree char *user = g_strdup_printf("%u", getuid());
    g_autofree char *output =
        ask((const char *[]){"squeue", "--noheader", "--all", "--array", "--states=all",
                             "--format=%i %T", "--user", user, "--name", name, NULL},
            ERROR_SYSTEM, "cannot list the Slurm jobs", error);
    if (!output)
        return NULL;
    GHashTable *states = word_table_new(g_free);
    matches_for_each (line, "^(\\d\\S*) (.*)", output)
        g_hash_table_insert(states, g_strdup(line[1]), g_strdup(line[2]));
    return states;
}

gboolean slurm_has_ended(const char *state)
{
    return !state || globs_match("BOOT_FAIL CANCELLED COMPLETED DEADLINE FAILED NODE_FAIL "
                                 "OUT_OF_MEMORY PREEMPTED REVOKED TIMEOUT",
                                 state);
}

gboolean slurm_cancel(const char *name, GError **error)
{
    g_autofree char *user = g_strdup_printf("%u", getuid());
    g_autofree char *failure = g_strdup_printf("'scancel --name %s' failed", name);
    g_autofree char *output =
        ask((const char *[]){"scancel", "--quiet", "--user", user, "--name", name, NULL},
            ERROR_SYSTEM, failure, error);
    return output != NULL;
}
