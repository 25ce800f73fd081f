#include "runners/git/git.h"

#include "matrix/each.h"
#include "matrix/embedded.h"
#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"

#include <math.h>

// Settings for every git that the tool or its children start; see ChildSpec.
static const char *const settings[] = {
    // A hook has these set, and they would win over the folder.
    "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_SHALLOW_FILE", "GIT_PREFIX",
    "GIT_CONFIG",
    // Nobody is there to type a password, for git, its credential manager or ssh.
    "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GCM_INTERACTIVE=never", "SSH_ASKPASS=false",
    "SSH_ASKPASS_REQUIRE=force", NULL};

void git_confine(const char *folder)
{
    for (const char *const *setting = settings; *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        if (parts[1])
            g_setenv(parts[0], parts[1], TRUE);
        else
            g_unsetenv(parts[0]);
    }
    const char *known = g_getenv("GIT_CEILING_DIRECTORIES");
    g_auto(GStrv) ceilings = g_strsplit(known ? known : "", ":", -1);
    if (!g_strv_contains(WORDS(ceilings), folder))
        words_append(&ceilings, folder);
    g_autofree char *all = g_strjoinv(":", ceilings);
    g_setenv("GIT_CEILING_DIRECTORIES", all, TRUE);
}

// For the tool's own commands, which read the user's repository and take no lock there.
static char **own_environment(void)
{
    return words_concat(settings, (const char *[]){"GIT_CEILING_DIRECTORIES",
                                                   "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C", NULL});
}

// What a script printed, also when it failed, without the last newline.
static char *capture(const char *script, const char *const *arguments, gboolean *worked)
{
    g_auto(GStrv) argv =
        words_concat((const char *[]){"/bin/sh", "-c", script, "sh", NULL}, arguments);
    g_auto(GStrv) environment = own_environment();
    Child child;
    char *said =
        child_capture(&child, (ChildSpec){.argv = WORDS(argv), .environment = WORDS(environment)});
    *worked = child.wait_status == 0;
    if (g_str_has_suffix(said, "\n"))
        said[strlen(said) - 1] = '\0';
    return said;
}

// Its first argument is the repository.
#define QUERY "GIT_NO_LAZY_FETCH=1 exec git -C \"$@\""

char *git_ask(const char *repository, ...)
{
    g_auto(GStrv) arguments = words_concat((const char *[]){repository, NULL}, NULL);
    va_list more;
    va_start(more, repository);
    for (const char *word; (word = va_arg(more, const char *));)
        words_append(&arguments, word);
    va_end(more);
    gboolean worked;
    g_autofree char *said = capture(QUERY " 2>/dev/null", WORDS(arguments), &worked);
    return worked ? g_steal_pointer(&said) : NULL;
}

char *git_find(const char *folder, GError **error)
{
    char *top = git_ask(folder, "rev-parse", "--show-toplevel", NULL);
    top = top ? top : git_ask(folder, "rev-parse", "--absolute-git-dir", NULL);
    gboolean worked;
    g_autofree char *said =
        top ? NULL : capture(QUERY, (const char *[]){folder, "rev-parse", NULL}, &worked);
    if (!top)
        fail_input(error, "%s is no git repository, and is not in one (%s)", folder, said);
    return top;
}

// What to add to an error that a shallow clone may have caused.
static const char *advise_fetching(const char *repository)
{
    g_autofree char *said = git_ask(repository, "rev-parse", "--is-shallow-repository", NULL);
    return g_strcmp0(said, "true") == 0
               ? ", which is a shallow clone; to get the rest: git fetch --unshallow origin "
                 "'+refs/heads/*:refs/remotes/origin/*'"
               : "";
}

static char *find_commit(const char *repository, const char *prefix, const char *name)
{
    g_autofree char *wanted = g_strconcat(prefix, name, "^{commit}", NULL);
    g_autofree char *said =
        git_ask(repository, "rev-parse", "--verify", "-q", "--end-of-options", wanted, NULL);
    return pattern_capture("^([0-9a-f]{40,})$", said);
}

char *git_resolve(const char *repository, const char *name, GError **error)
{
    char *hash = find_commit(repository, "", name);
    if (hash)
        return hash;
    g_autofree char *remote = find_commit(repository, "origin/", name);
    g_autofree char *suggestion = g_strdup_printf("; did you mean 'origin/%s'?", name);
    fail_input(error, "there is no commit '%s' in %s%s", name, repository,
               remote ? suggestion : advise_fetching(repository));
    return NULL;
}

enum { LINE_HASH = 1, LINE_PARENTS, LINE_SUBJECT };

static GPtrArray *read_log(const char *repository, const char *option, const char *range)
{
    g_autofree char *log = git_ask(repository, "log", "--no-show-signature", "--encoding=UTF-8",
                                   "--format=%H %P:%s", option, range, "--", NULL);
    return pattern_all("^([0-9a-f]{40,}) ([0-9a-f ]*):(.*)$", log);
}

static Commit commit_of(char *const *line, gboolean undone)
{
    g_autofree char *subject = g_utf8_make_valid(line[LINE_SUBJECT], -1);
    return (Commit){g_intern_string(line[LINE_HASH]), g_intern_string(subject), undone};
}

// From `tip` back to just after its ancestor `fork`, by the first parent that leads there.
static GArray *walk_back(const char *repository, const char *tip, const char *fork, gboolean undone)
{
    g_autofree char *range = g_strconcat(fork, "..", tip, NULL);
    g_autoptr(GPtrArray) lines = read_log(repository, "--ancestry-path", range);
    g_autoptr(GHashTable) by_hash = g_hash_table_new(g_str_hash, g_str_equal);
    pointers_for_each (char *, match, lines)
        g_hash_table_insert(by_hash, match[LINE_HASH], match);
    GArray *commits = g_array_new(FALSE, FALSE, sizeof(Commit));
    for (char *const *line = g_hash_table_lookup(by_hash, tip); line;) {
        const Commit commit = commit_of(line, undone);
        g_array_append_val(commits, commit);
        g_auto(GStrv) parents = g_strsplit(line[LINE_PARENTS], " ", -1);
        line = NULL;
        for (char **parent = parents; *parent && !line; parent++)
            line = g_hash_table_lookup(by_hash, *parent);
    }
    return commits;
}

GArray *git_route(const char *repository, const char *good, const char *bad, GError **error)
{
    g_autofree char *fork = git_ask(repository, "merge-base", good, bad, NULL);
    g_autoptr(GPtrArray) lines = fork ? read_log(repository, "-1", fork) : NULL;
    if (!lines || !lines->len) {
        fail_input(error, "%.12s and %.12s have no history in common in %s%s", good, bad,
                   repository, advise_fetching(repository));
        return NULL;
    }
    GArray *route = walk_back(repository, good, fork, TRUE);
    const Commit parting = commit_of(lines->pdata[0], FALSE);
    g_array_append_val(route, parting);
    g_autoptr(GArray) onward = walk_back(repository, bad, fork, FALSE);
    for (guint i = onward->len; i-- > 0;)
        g_array_append_val(route, g_array_index(onward, Commit, i));
    return route;
}

// Runs borrow.sh in `folder`. `task` is for the error: what could not be done.
static gboolean borrow(const char *const *arguments, const char *folder, const char *task,
                       GError **error)
{
    g_auto(GStrv) argv = words_concat(
        (const char *[]){"/bin/sh", "-c", embedded("runners/git/borrow.sh"), "sh", NULL},
        arguments);
    g_auto(GStrv) environment = own_environment();
    g_autofree char *log = g_strconcat(folder, ".checkout.log", NULL);
    const ChildSpec spec = {
        .argv = WORDS(argv), .folder = folder, .environment = WORDS(environment), .log_path = log};
    Child child;
    if (!folder_make(folder, error) || !child_run(&child, &spec, error) ||
        (child.wait_status && !folder_check_space(folder, error)))
        return FALSE;
    g_autofree char *said = file_read_tail(log);
    folder_remove(log);
    return child.wait_status == 0 ||
           fail_input(error, "cannot %s: %s", task, said ? said : "git failed");
}

gboolean git_check_out(const char *repository, const char *commit, const char *folder,
                       GError **error)
{
    g_autofree char *task = g_strdup_printf("check out %.12s", commit);
    return borrow((const char *[]){"check_out", repository, commit, NULL}, folder, task, error);
}

gboolean git_mirror(const char *original, const char *copy, GError **error)
{
    g_autofree char *task = g_strconcat("copy the repository of ", original, NULL);
    return borrow((const char *[]){"mirror", original, NULL}, copy, task, error);
}

char *git_mirrored_state(const char *original)
{
    gboolean worked;
    return capture(embedded("runners/git/borrow.sh"),
                   (const char *[]){"print_state", original, NULL}, &worked);
}
