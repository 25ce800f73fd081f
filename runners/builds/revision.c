#include "runners/builds/revision.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/binary/origins.h"
#include "runners/builds/inputs/reads.h"
#include "runners/git/git.h"
#include "runners/process/folder.h"

#include <fcntl.h>
#include <sys/stat.h>

DEFINE_FREE(Checkout, checkout_free, (workload, workload_free), shared)

GHashTable *checkouts_new(void)
{
    return word_table_new((GDestroyNotify)checkout_free);
}

// Where `typed` lies below the top of the repository, or NULL. Git's paths have no links in them,
// and the path need not exist in the work tree.
static char *name_in(const char *repository, const char *typed, const char *root)
{
    g_autofree char *path = g_canonicalize_filename(typed, root);
    for (char *end = path + 1;; end++) {
        end = strchrnul(end, '/');
        g_autofree char *start = g_strndup(path, (gsize)(end - path));
        g_autofree char *real = realpath(start, NULL);
        const char *within = real ? path_within(real, repository) : NULL;
        if (within)
            return g_build_filename(".", within, end, NULL);
        if (!*end)
            return NULL;
    }
}

// The checkout's counterpart of a path that the user typed; NULL for one outside the repository.
static char *counterpart(const Checkout *checkout, const char *typed)
{
    g_autofree char *name = name_in(checkout->repository, typed, checkout->workload->root);
    return name ? g_canonicalize_filename(name, checkout->folder) : NULL;
}

// The top of the work tree that holds the workload's sources.
static char *find_repository(const Workload *workload, GError **error)
{
    g_autofree char *own = git_find(workload->dir, NULL);
    for (char **source = workload->sources; own && *source; source++) {
        g_autofree char *name = name_in(own, *source, workload->root);
        if (name)
            return g_steal_pointer(&own);
    }
    for (char **source = workload->sources; *source; source++) {
        g_autofree char *path = g_canonicalize_filename(*source, workload->root);
        g_autofree char *folder = g_path_get_dirname(path);
        char *top = git_find(folder, NULL);
        if (top)
            return top;
    }
    return git_find(workload->dir, error);
}

static gboolean is_work_tree(const Recipe *recipe)
{
    return strcmp(recipe->revision, WORK_TREE) == 0;
}

char *revision_resolve(const Recipe *recipe, GError **error)
{
    if (!recipe->revision || is_work_tree(recipe))
        return g_strdup("");
    g_autofree char *repository = find_repository(recipe->workload, error);
    return repository ? git_resolve(repository, recipe->revision, error) : NULL;
}

// With one time for all files, no makefile takes a generated one, such as configure, for stale.
static gboolean check_out_once(const Checkout *checkout, const char *commit, GError **error)
{
    g_autofree char *mark = g_strconcat(checkout->folder, ".whole", NULL);
    // For one that is whole, this only brings the tags up to date.
    if (g_file_test(mark, G_FILE_TEST_EXISTS) && g_file_test(checkout->folder, G_FILE_TEST_IS_DIR))
        return git_check_out(checkout->repository, commit, checkout->folder, error);
    folder_remove(mark);
    folder_remove(checkout->folder);
    const struct timespec now = {.tv_sec = g_get_real_time() / G_USEC_PER_SEC};
    if (!git_check_out(checkout->repository, commit, checkout->folder, error))
        return FALSE;
    owned_for_each (const char, path, folder_list_all_files(checkout->folder))
        utimensat(AT_FDCWD, path, (struct timespec[]){now, now}, AT_SYMLINK_NOFOLLOW);
    return g_file_set_contents(mark, "", 0, error);
}

// Leaves out hidden folders and results.
static char **list_untracked_code(const char *top)
{
    g_autofree char *said =
        git_ask(top, "-c", "core.quotePath=false", "ls-files", "--others", NULL);
    g_autoptr(GHashTable) code = word_table_new(NULL);
    parts_for_each (name, said, "\n")
        if (source_language(name) != LANGUAGE_NONE || source_is_header(name) ||
            g_str_has_suffix(name, ".def"))
            g_hash_table_add(code, g_build_filename(top, name, NULL));
    char **names = g_new0(char *, 1);
    owned_for_each (const char, path, folder_list_files(top))
        if (g_hash_table_contains(code, path))
            words_append(&names, path_within(path, top));
    return names;
}

// Code that git does not track, such as a benchmark's driver or a generated header, is the same for
// every revision. It must lie in the checkout, to find that revision's headers beside it.
static gboolean share_untracked_code(Checkout *checkout, GError **error)
{
    g_auto(GStrv) wanted = list_untracked_code(checkout->repository);
    g_auto(GStrv) shared = list_untracked_code(checkout->folder);
    owned_words_for_each (name, words_concat(WORDS(shared), WORDS(wanted))) {
        g_autofree char *copy = g_build_filename(checkout->folder, name, NULL);
        g_autofree char *original = g_build_filename(checkout->repository, name, NULL);
        g_autofree char *was = digest_file(copy), *is = digest_file(original);
        const gboolean is_wanted = g_strv_contains(WORDS(wanted), name);
        if (g_strv_contains(WORDS(shared), name) && (!is_wanted || strcmp(was, is) != 0))
            folder_remove(copy);
        if (is_wanted && !g_file_test(copy, G_FILE_TEST_EXISTS) &&
            folder_contains(checkout->folder, name) && !file_copy(original, copy, error))
            return FALSE;
    }
    checkout->shared = list_untracked_code(checkout->folder);
    return TRUE;
}

// A glob may match other files at each revision, or none.
static const char *find_sources(const Checkout *checkout)
{
    Workload *workload = checkout->workload;
    g_auto(GStrv) found = g_new0(char *, 1);
    owned_words_for_each (pattern, g_steal_pointer(&workload->patterns)) {
        g_autofree char *name = name_in(checkout->repository, pattern, workload->root);
        g_autoptr(Workload) part = workload_new("", name ? checkout->folder : workload->root);
        const char *wanted = name ? name : pattern;
        g_autofree char *plain = g_canonicalize_filename(wanted, part->root);
        if (!strpbrk(pattern, "*?[{") && !g_file_test(plain, G_FILE_TEST_EXISTS))
            return word_intern(g_strconcat("this revision has no ", pattern, NULL));
        workload_set_sources(part, (const char *[]){wanted, NULL}, NULL);
        for (char **source = part->sources; *source; source++) {
            g_autofree char *path = g_canonicalize_filename(*source, part->root);
            words_append(&found, name ? path : *source);
        }
    }
    g_strfreev(workload->sources);
    workload->sources = g_new0(char *, 1);
    return workload_set_sources(workload, WORDS(found), NULL)
               ? NULL
               : "this revision has none of the sources";
}

// Checks out the commit, and finds the workload there.
static gboolean check_out(Checkout *checkout, const char *commit, const char *cache, GError **error)
{
    const Workload *workload = checkout->workload;
    // A project gets the commit and nothing else.
    checkout->folder = word_intern(g_strdup_printf("%s/" CHECKOUTS_NAME "/%.12s%s", cache, commit,
                                                   workload->build ? "" : "-sources"));
    if (!check_out_once(checkout, commit, error) ||
        (!workload->build && !share_untracked_code(checkout, error)))
        return FALSE;
    checkout->project = workload->build ? word_intern(counterpart(checkout, workload->dir)) : NULL;
    if (!workload->build)
        checkout->problem = find_sources(checkout);
    else if (!checkout->project || !g_file_test(checkout->project, G_FILE_TEST_IS_DIR))
        checkout->problem =
            word_intern(g_strconcat("this revision has no folder ", workload->dir, NULL));
    return TRUE;
}

gboolean revision_settle(Build *build, GError **error)
{
    Recipe *recipe = build->recipe;
    if (!recipe->revision)
        return TRUE;
    // A name is looked up once, so that all its cells have one commit though the branch moves.
    GHashTable *commits = build->cache->commits, *checkouts = build->cache->checkouts;
    g_autofree char *name = g_strconcat(recipe->workload->name, "\n", recipe->revision, NULL);
    if (!recipe->commit && !is_work_tree(recipe)) {
        if (!g_hash_table_lookup(commits, name))
            g_hash_table_insert(commits, g_strdup(name), revision_resolve(recipe, error));
        recipe->commit = g_strdup(g_hash_table_lookup(commits, name));
        if (!recipe->commit)
            return fail_at(error, "the revision axis");
        g_debug("revision %s is the commit %s", recipe->revision, recipe->commit);
    }
    g_autofree char *key = g_strconcat(recipe->workload->name, "\n", recipe->commit, NULL);
    Checkout *checkout = g_hash_table_lookup(checkouts, key);
    if (!checkout) {
        g_autoptr(Checkout) fresh = g_new0(Checkout, 1);
        fresh->workload = workload_copy(recipe->workload);
        fresh->folder = fresh->repository = word_intern(find_repository(recipe->workload, error));
        if (!fresh->repository ||
            (!is_work_tree(recipe) && !check_out(fresh, recipe->commit, build->cache->root, error)))
            return fail_at(error, "the revision axis");
        checkout = g_steal_pointer(&fresh);
        g_hash_table_insert(checkouts, g_steal_pointer(&key), checkout);
    }
    build->checkout = checkout;
    recipe->workload = checkout->workload;
    return TRUE;
}

// Gives __FILE__ the value that it has in the work tree. Else every revision's code would differ,
// and perhaps its output. Of two maps that fit, the later wins in GCC, and the longer in Clang.
static void keep_file_names(const Checkout *checkout, BuildStep *step)
{
    g_autoptr(GString) way = g_string_new(NULL);
    g_autofree char *above = realpath(checkout->workload->root, NULL);
    for (; above && *above && !path_within(checkout->repository, above);
         *strrchr(above, '/') = '\0')
        g_string_append(way, "../");
    const char *rest =
        above && *above ? path_within(checkout->repository, above) : checkout->repository + 1;
    g_autofree char *top = g_strconcat("-fmacro-prefix-map=", checkout->folder, "/=", way->str,
                                       rest, *rest ? "/" : "", NULL);
    g_autofree char *root = way->len ? counterpart(checkout, ".") : NULL;
    g_autofree char *below_root =
        root ? g_strconcat("-fmacro-prefix-map=", root, "/=", NULL) : NULL;
    words_add(&step->argv, top, below_root, NULL);
}

void revision_redirect(const Build *build, Language language, BuildStep *step)
{
    const Checkout *checkout = build->checkout;
    if (!checkout || !build->recipe->commit)
        return;
    for (char **word = step->argv; *word; word++) {
        g_auto(GStrv) parts = pattern_first(
            "^(-I|-isystem|-iquote|-idirafter|-imacros|-include(?!-pch))(.*)$", *word);
        if (!parts || (!*parts[2] && !word[1]))
            continue;
        word += !*parts[2];
        g_autofree char *path = counterpart(checkout, *parts[2] ? parts[2] : *word);
        // -include also searches for a name, and a folder that is not there may be untracked.
        if (!path || !g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        g_free(*word);
        *word = g_strconcat(*parts[2] ? parts[1] : "", path, NULL);
    }
    if (language == LANGUAGE_C || language == LANGUAGE_CXX)
        keep_file_names(checkout, step);
}

char *revision_check_reads(const Build *build, const char *const *read)
{
    const Checkout *checkout = build->checkout;
    for (; checkout && build->recipe->commit && *read; read++) {
        g_autofree char *path = counterpart(checkout, *read);
        Digests *digests = build->cache->digests;
        if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            strcmp(digests_of(digests, path), digests_of(digests, *read)) != 0)
            return g_strdup_printf("the build read %s from your work tree, and this revision has "
                                   "another; let it be found through -I, or by a relative path "
                                   "from a source in the repository",
                                   *read);
    }
    return NULL;
}

char **revision_list_untracked(const Build *build)
{
    const Checkout *checkout = build->checkout;
    char **names = g_new0(char *, 1);
    if (!checkout || !checkout->shared)
        return names;
    g_autoptr(Reads) reads = reads_of_build(build);
    pointers_for_each (const char, read, reads->files) {
        g_autofree char *path = g_canonicalize_filename(read, NULL);
        g_autofree char *copy =
            path_within(path, build->cache->root) ? g_strdup(path) : counterpart(checkout, path);
        const char *name = copy ? path_within(copy, checkout->folder) : NULL;
        if (name && (g_strv_contains(WORDS(checkout->shared), name) ||
                     !g_file_test(copy, G_FILE_TEST_EXISTS)))
            words_append(&names, name);
    }
    return names;
}

#define NOT_PROSE ":!*.md", ":!*.rst"

// Whether a tracked file that matches the glob differs.
static gboolean revisions_differ_in(const Build *committed, const Build *other, const char *glob)
{
    const char *repository = committed->checkout->repository, *commit = committed->recipe->commit;
    const char *second = other->recipe->commit;
    g_autofree char *said =
        second ? git_ask(repository, "diff-tree", "-r", "--quiet", commit, second, "--", glob,
                         NOT_PROSE, NULL)
               : git_ask(repository, "diff-index", "--quiet", commit, "--", glob, NOT_PROSE, NULL);
    return said == NULL;
}

// A benchmark's driver is written by hand, and so is no product of the tracked files.
static gboolean is_driver(const Checkout *checkout, const char *name)
{
    g_autofree char *path = g_build_filename(checkout->repository, name, NULL);
    g_autofree char *text = source_language(name) == LANGUAGE_NONE ? NULL : file_read_text(path);
    g_autofree char *ignored = git_ask(checkout->repository, "check-ignore", "--", name, NULL);
    return !ignored && pattern_matches("(?i)main\\s*\\(|^\\s*program\\s", text);
}

// An installed copy of the project's own library, say.
static char *find_library_of_changed_source(const Build *build, const Build *other)
{
    g_autoptr(Reads) reads = reads_of_build(build);
    pointers_for_each (const char, path, reads->linked) {
        if (path_within(path, build->cache->root) ||
            globs_match("/lib* /usr/lib* /usr/bin/../*", path))
            continue;
        owned_for_each (const Origin, origin, origins_of(path)) {
            g_autofree char *glob = g_strdup_printf(
                ":(glob)**/%.*s.*", (int)strcspn(origin->source, "."), origin->source);
            if (revisions_differ_in(build, other, glob))
                return g_strdup(path);
        }
    }
    return NULL;
}

char *revision_check_alike(const Build *base, const Build *cell)
{
    const Build *committed = base->recipe->commit ? base : cell;
    const Build *other = committed == base ? cell : base;
    if (!recipes_differ_in_revision(base->recipe, cell->recipe) || base->recipe->workload->build ||
        !revisions_differ_in(committed, other, "*"))
        return NULL;
    g_autofree char *file = find_library_of_changed_source(committed, other);
    g_auto(GStrv) untracked = revision_list_untracked(committed);
    for (char **name = untracked; *name && !file; name++)
        file = is_driver(committed->checkout, *name) ? NULL : g_strdup(*name);
    return file ? g_strdup_printf(
                      "the revisions differ but gave the same code, and both got your own "
                      "%s, which git does not track. If it is made from tracked files, "
                      "give a 'build' that makes it; if not, commit it or move it out "
                      "of the repository",
                      file)
                : NULL;
}

const char *build_project(const Build *build)
{
    return build->checkout && build->checkout->project ? build->checkout->project
                                                       : build->recipe->workload->dir;
}

const char *build_source_root(const Build *build)
{
    return build->checkout ? build->checkout->folder : build->recipe->workload->root;
}
