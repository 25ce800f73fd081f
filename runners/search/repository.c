#include "runners/search/repository.h"

#include <math.h>

#include "matrix/error.h"
#include "matrix/experiment/command.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"

static char *resolve(const Repository *repository, const char *name, const char *option,
                     GError **error)
{
    g_autofree char *wanted = g_strconcat(name, "^{commit}", NULL);
    g_autofree char *said = child_query(
        (const char *[]){"git", "rev-parse", "--verify", "-q", "--end-of-options", wanted, NULL},
        repository->path);
    char *hash = pattern_capture("^([0-9a-f]{40,})$", said);
    if (!hash)
        fail_input(error, "%s: there is no commit '%s' in %s", option, name, repository->path);
    return hash;
}

static GPtrArray *list_commits(const Repository *repository, const char *option, const char *range)
{
    g_autofree char *log =
        child_query((const char *[]){"git", "log", "--no-show-signature", "--first-parent",
                                     "--reverse", "--format=%H %s", option, range, "--", NULL},
                    repository->path);
    return pattern_all("^([0-9a-f]{40,}) (.*)$", log);
}

static gboolean read_history(Repository *repository, GError **error)
{
    g_autofree char *top = child_query(
        (const char *[]){"git", "rev-parse", "--absolute-git-dir", NULL}, repository->path);
    if (!top)
        return fail_input(error, "--repo: %s is no git repository, or git is not installed",
                          repository->path);
    g_free(repository->path);
    repository->path = g_strdup(g_strchomp(top));
    g_autofree char *good = resolve(repository, repository->spec.good, "--good", error);
    g_autofree char *bad = good ? resolve(repository, repository->spec.bad, "--bad", error) : NULL;
    if (!bad)
        return FALSE;
    g_autofree char *range = g_strconcat(good, "..", bad, NULL);
    repository->commits = list_commits(repository, "-1", good);
    g_ptr_array_extend_and_steal(repository->commits,
                                 list_commits(repository, "--ancestry-path", range));
    return repository->commits->len > 1 ||
           fail_input(error, "--good must be an ancestor of --bad, on its line of first parents");
}

Repository *repository_open(const RepositorySpec *spec, const char *results_folder, GError **error)
{
    g_autoptr(Repository) repository = g_new0(Repository, 1);
    g_autofree char *folder = g_canonicalize_filename(results_folder, NULL);
    g_autofree char *recipe = g_compute_checksum_for_string(G_CHECKSUM_SHA1, spec->build, -1);
    repository->spec = *spec;
    repository->path = g_canonicalize_filename(spec->path, NULL);
    repository->cache = g_strdup_printf("%s/compilers/%.8s", folder, recipe);
    if (!command_check(spec->compiler, COMMAND_TRAINS, error) && !fail_at(error, "--compiler"))
        return NULL;
    if (!command_check(spec->build, COMMAND_TRAINS, error) && !fail_at(error, "--build"))
        return NULL;
    if (*spec->compiler == '/' && !strstr(spec->compiler, "{dir}") &&
        !fail_input(error,
                    "--compiler must be a path within the checkout, such as install/bin/gcc"))
        return NULL;
    return read_history(repository, error) ? g_steal_pointer(&repository) : NULL;
}

void repository_free(Repository *repository)
{
    g_clear_pointer(&repository->commits, g_ptr_array_unref);
    g_free(repository->path);
    g_free(repository->cache);
    g_free(repository);
}

const char *repository_hash(const Repository *repository, guint commit)
{
    return ((char **)repository->commits->pdata[commit])[1];
}

const char *repository_subject(const Repository *repository, guint commit)
{
    return ((char **)repository->commits->pdata[commit])[2];
}

static char *checkout_of(const Repository *repository, guint commit)
{
    return g_strdup_printf("%s-%.12s", repository->cache, repository_hash(repository, commit));
}

char *repository_compiler(const Repository *repository, guint commit)
{
    g_autofree char *checkout = checkout_of(repository, commit);
    const char *typed = repository->spec.compiler;
    g_autofree char *anchored =
        strstr(typed, "{dir}") ? g_strdup(typed)
                               : pattern_replace("(^\\s*|\\s-B ?)(?=[^/\\s])", typed, "\\1{dir}/");
    return command_expand(anchored, &(CommandPaths){.dir = checkout});
}

gboolean repository_build(const Repository *repository, guint commit, double seconds_left,
                          const Progress *progress, char **problem, GError **error)
{
    static const char script[] = "git clone -q --shared --no-checkout \"$1\" . && "
                                 "git checkout -q --detach \"$2\" && sh -ec \"$3\"";
    g_autofree char *checkout = checkout_of(repository, commit);
    g_autofree char *mark = g_strconcat(checkout, ".built", NULL);
    g_autofree char *log = g_strconcat(checkout, ".log", NULL);
    if (g_file_test(mark, G_FILE_TEST_EXISTS) && g_file_test(checkout, G_FILE_TEST_IS_DIR))
        return TRUE;
    progress_note(progress, "building the compiler of %.12s", repository_hash(repository, commit));
    g_autofree char *build =
        command_expand(repository->spec.build, &(CommandPaths){.dir = checkout});
    const ChildSpec spec = {.argv =
                                (const char *[]){"/bin/sh", "-c", script, "sh", repository->path,
                                                 repository_hash(repository, commit), build, NULL},
                            .folder = checkout,
                            .log_path = log,
                            .timeout_seconds = isfinite(seconds_left) ? seconds_left : 0};
    Child child;
    folder_remove(mark);
    if (!folder_reset(checkout, error) || !child_run(&child, &spec, error) || child.timed_out)
        return FALSE;
    g_autofree char *ending = wait_status_describe(child.wait_status);
    if (!ending)
        return g_file_set_contents(mark, "", 0, error);
    *problem = g_strdup_printf("the compiler's build %s; see %s", ending, log);
    folder_remove(checkout);
    return TRUE;
}
