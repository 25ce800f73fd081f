#include "runners/reproducer/needed_files.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/words.h"
#include "runners/binary/identity.h"
#include "runners/builds/chores.h"
#include "runners/builds/inputs/manifest.h"
#include "runners/builds/inputs/reads.h"
#include "runners/builds/project/tree.h"
#include "runners/git/git.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"
#include "runners/process/read_watch.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_BUILD_FILE_BYTES = 4 << 20 };

// Why an entry may be needed, the best reason first.
typedef enum { NEED_READ, NEED_MENTIONED, NEED_TRACKED, NEED_UNKNOWN } Need;

typedef struct {
    const char *name; // its path within the reproducer; interned
    struct stat status;
    Need need;
} Item;

typedef struct {
    const char *folder;
    const Build *build;
    const char *trial;
    const char *scratch, *whole; // the second has all that could be needed
    GArray *items;               // Item, each folder before its contents
} Selection;

static const char *const copies[] = {"input", "project", BASE_PROJECT, NULL};

static void add_item(GArray *items, const char *top, const char *name)
{
    g_autofree char *path = g_build_filename(top, name, NULL);
    struct stat status;
    if (lstat(path, &status) == 0)
        g_array_append_vals(items, &(Item){g_intern_string(name), status, NEED_UNKNOWN}, 1);
}

static GArray *list_items(const char *top)
{
    GArray *items = g_array_new(FALSE, FALSE, sizeof(Item));
    for (const char *const *copy = copies; *copy; copy++)
        add_item(items, top, *copy);
    array_for_each (const Item, item, items) {
        g_auto(GStrv) names =
            S_ISDIR(item->status.st_mode) ? folder_entries(top, item->name) : NULL;
        for (char **name = names; name && *name; name++)
            add_item(items, top, *name);
    }
    return items;
}

// Paths from `folder`; NULL outside a repository.
static GHashTable *tracked_below(const char *folder)
{
    g_autofree char *text =
        git_ask(folder, "-c", "core.quotePath=false", "ls-files", "--recurse-submodules", NULL);
    if (!text)
        return NULL;
    GHashTable *tracked = word_table_new(NULL);
    parts_for_each (name, text, "\n")
        g_hash_table_add(tracked, g_strdup(name));
    return tracked;
}

// The path that it has in the workload's folder.
static const char *own_name(const Item *item)
{
    const char *name = NULL;
    for (const char *const *copy = copies; *copy && !name; copy++)
        name = path_within(item->name, *copy);
    return name;
}

// Runs a script on the files in `from`.
static gboolean run_trial(const Selection *self, const char *text, const char *from,
                          const char *work_name, gboolean *failed, GError **error)
{
    g_autofree char *work = g_build_filename(self->scratch, work_name, NULL);
    g_autofree char *script = g_build_filename(self->scratch, "trial.sh", NULL);
    g_autofree char *log = g_build_filename(self->scratch, "log", NULL);
    Child child;
    if (!folder_reset(work, error) || !g_file_set_contents(script, text, -1, error) ||
        !child_run(&child,
                   &(ChildSpec){.argv = (const char *[]){"sh", script, from, work, NULL},
                                .folder = work,
                                .environment = WORDS(self->build->environment),
                                .log_path = log},
                   error))
        return FALSE;
    *failed = child.wait_status != 0;
    g_autofree char *tail = *failed ? file_read_tail(log) : NULL;
    if (tail)
        g_debug("reproduce.sh failed:\n%s", tail);
    return TRUE;
}

static gboolean copy_folder(const char *from, const char *to, GError **error)
{
    g_autofree char *said = child_query((const char *[]){"cp", "-Rp", from, to, NULL}, NULL);
    return said || fail_input(error, "its files cannot be copied to %s", to);
}

// The script's own copying must not count as reading, so here it makes hard links. A build may
// change a file through one, so they lead to a copy.
static gboolean find_read(const Selection *self, GError **error)
{
    g_autofree char *copy = g_build_filename(self->scratch, "watched", NULL);
    g_autoptr(GString) linking = g_string_new(self->trial);
    g_string_replace(linking, "cp -Rp ", "cp -Rplf ", 0);
    if (!copy_folder(self->whole, copy, error))
        return FALSE;
    g_autoptr(GPtrArray) files = paths_new();
    array_for_each (const Item, item, self->items)
        if (S_ISREG(item->status.st_mode))
            g_ptr_array_add(files, g_build_filename(copy, item->name, NULL));
    g_autoptr(ReadWatch) watch = read_watch_start(files, error);
    gboolean failed = FALSE;
    if (!watch || !run_trial(self, linking->str, copy, "first", &failed, error))
        return FALSE;
    if (failed)
        return fail_input(error, "the script does not work on a copy of the files (-v shows why)");
    guint index = 0;
    array_for_each (Item, item, self->items)
        if (S_ISREG(item->status.st_mode) && read_watch_take(watch, index++))
            item->need = NEED_READ;
    return TRUE;
}

static void add_words(GHashTable *words, const char *text)
{
    parts_for_each (part, text, " \t\r\n/\\\"'`()[]{}<>,;:=|&")
        g_hash_table_add(words, g_strdup(part));
}

// Ranks the items that were not read.
static void find_other_needs(const Selection *self)
{
    g_autoptr(GHashTable) words = word_table_new(NULL);
    add_words(words, self->trial);
    array_for_each (const Item, item, self->items) {
        if (item->need != NEED_READ || item->status.st_size > LONGEST_BUILD_FILE_BYTES ||
            source_language(item->name) != LANGUAGE_NONE)
            continue;
        g_autofree char *path = g_build_filename(self->whole, item->name, NULL);
        g_autofree char *text = file_read_text(path);
        add_words(words, text);
    }
    g_autoptr(GHashTable) tracked = tracked_below(self->build->recipe->workload->dir);
    array_for_each (Item, item, self->items) {
        g_autofree char *last = g_path_get_basename(item->name);
        if (!*own_name(item))
            item->need = NEED_READ;
        else if (g_hash_table_contains(words, last))
            item->need = MIN(item->need, NEED_MENTIONED);
        else if (tracked && g_hash_table_contains(tracked, own_name(item)))
            item->need = MIN(item->need, NEED_TRACKED);
    }
}

// Each folder is as needed as the best of its contents, and each link as what it leads to.
static void spread_needs(const Selection *self)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree char *top = realpath(self->whole, NULL);
    array_for_each (Item, item, self->items)
        g_hash_table_insert(by_name, (gpointer)item->name, item);
    for (gboolean changed = TRUE; changed;) {
        changed = FALSE;
        array_for_each (Item, item, self->items) {
            g_autofree char *path = g_build_filename(top, item->name, NULL);
            g_autofree char *real = S_ISLNK(item->status.st_mode) ? realpath(path, NULL) : NULL;
            const char *leads_to = real ? path_within(real, top) : NULL;
            const Item *target = leads_to ? g_hash_table_lookup(by_name, leads_to) : NULL;
            if (target)
                item->need = MIN(item->need, target->need);
            g_autofree char *above = g_path_get_dirname(item->name);
            Item *parent = g_hash_table_lookup(by_name, above);
            if (parent && item->need < parent->need) {
                parent->need = item->need;
                changed = TRUE;
            }
        }
    }
}

static gboolean put_item(const Selection *self, const Item *item, GError **error)
{
    g_autofree char *from = g_build_filename(self->whole, item->name, NULL);
    g_autofree char *to = g_build_filename(self->folder, item->name, NULL);
    if (S_ISDIR(item->status.st_mode))
        return mkdir(to, 0777) == 0 || fail_errno(error, "cannot make the folder %s", to);
    g_autofree char *target = g_file_read_link(from, NULL);
    if (target)
        return symlink(target, to) == 0 || fail_errno(error, "cannot make the link %s", to);
    const struct timespec times[] = {item->status.st_atim, item->status.st_mtim};
    if (item->need == NEED_READ ? !file_copy(from, to, error) : !file_touch(to, error))
        return FALSE;
    return (chmod(to, item->status.st_mode & 0777) == 0 &&
            utimensat(AT_FDCWD, to, times, 0) == 0) ||
           fail_errno(error, "cannot set the mode and time of %s", to);
}

static void remove_items(const char *folder)
{
    for (const char *const *copy = copies; *copy; copy++) {
        g_autofree char *path = g_build_filename(folder, *copy, NULL);
        folder_remove(path);
    }
}

static gboolean put_items(const Selection *self, Need most, GError **error)
{
    remove_items(self->folder);
    array_for_each (const Item, item, self->items)
        if (item->need <= most && !put_item(self, item, error))
            return FALSE;
    return TRUE;
}

static char *trial_path(const Selection *self, const char *work_name, const char *name)
{
    return g_build_filename(self->scratch, work_name, name, NULL);
}

static gboolean same_content(const char *path, const char *other)
{
    g_autofree char *digest = digest_file(path);
    g_autofree char *other_digest = digest_file(other);
    return g_str_equal(digest, other_digest);
}

// Output counts only if both sides printed the same, and code only if no training can vary it.
static gboolean trials_agree(const Selection *self)
{
    g_autofree char *base_output = trial_path(self, "first", "base.out");
    g_autofree char *output = trial_path(self, "first", "cell.out");
    g_autofree char *later_output = trial_path(self, "later", "cell.out");
    g_autofree char *program = trial_path(self, "first", "cell.build/program");
    g_autofree char *later_program = trial_path(self, "later", "cell.build/program");
    const gboolean compares_code =
        !recipe_trains(self->build->recipe) && file_starts_with(program, "\177ELF");
    return (!same_content(base_output, output) || same_content(output, later_output)) &&
           (!compares_code || identity_same_functions(program, later_program));
}

static gboolean has_need(const Selection *self, Need least, Need most)
{
    array_for_each (const Item, item, self->items)
        if (item->need >= least && item->need <= most)
            return TRUE;
    return FALSE;
}

static gboolean keep_fewest(const Selection *self, GError **error)
{
    find_other_needs(self);
    spread_needs(self);
    if (!has_need(self, NEED_MENTIONED, NEED_UNKNOWN))
        return put_items(self, NEED_READ, error);
    for (Need most = NEED_READ; most <= NEED_UNKNOWN; most++) {
        gboolean failed = FALSE;
        if (!has_need(self, most, most))
            continue;
        if (!put_items(self, most, error) ||
            !run_trial(self, self->trial, self->folder, "later", &failed, error))
            return FALSE;
        // With every name in place, a difference is the program's own.
        if (!failed && (trials_agree(self) || !has_need(self, most + 1, NEED_UNKNOWN)))
            return TRUE;
        g_debug("reproduce.sh needs more of the files that it does not read");
    }
    return fail_input(error, "the script does not work with only the files that it reads");
}

static gboolean copy_below(const GPtrArray *files, const char *top, const char *folder,
                           GError **error)
{
    pointers_for_each (const char, file, files) {
        const char *name = path_within(file, top);
        g_autofree char *copy = name ? g_build_filename(folder, "input", name, NULL) : NULL;
        if (copy && !file_copy(file, copy, error))
            return FALSE;
    }
    return TRUE;
}

// All that a build and its runs could need: into input/ the files that its commands and flags name,
// and into `project`, unless that is NULL, a project's whole tree.
static gboolean copy_candidates(const char *folder, const char *project, const Build *build,
                                GError **error)
{
    const Workload *workload = build->recipe->workload;
    g_autoptr(GPtrArray) inputs =
        chores_named_files(workload, build->recipe->level_env, WORDS(workload->train));
    g_autoptr(GPtrArray) linked = key_named_files(build->recipe);
    g_autoptr(GPtrArray) calls = workload->build ? NULL : calls_of_build(build);
    g_autoptr(Reads) reads = calls ? reads_of_call(calls->pdata[calls->len - 1]) : NULL;
    for (guint i = 0; reads && i < reads->linked->len; i++)
        if (!path_within(reads->linked->pdata[i], build_compiled(build)->folder))
            g_ptr_array_add(linked, g_canonicalize_filename(reads->linked->pdata[i], NULL));
    g_autofree char *tree =
        project && workload->build ? g_build_filename(folder, project, NULL) : NULL;
    return copy_below(inputs, workload->dir, folder, error) &&
           copy_below(linked, workload->root, folder, error) &&
           (!tree || tree_copy(build_project(build), workload->exe, tree, error));
}

gboolean needed_files_add(const char *folder, const char *trial, const Build *base,
                          const Build *cell, GError **error)
{
    g_autofree char *scratch = g_strdup_printf("%s/reproducer-%d", cell->cache->root, getpid());
    g_autofree char *whole = g_build_filename(scratch, "whole", NULL);
    const char *base_project =
        recipes_differ_in_revision(base->recipe, cell->recipe) ? BASE_PROJECT : NULL;
    gboolean ok = folder_reset(scratch, error) && copy_folder(folder, whole, error) &&
                  copy_candidates(whole, base_project, base, error) &&
                  copy_candidates(whole, "project", cell, error);
    g_autoptr(GArray) items = list_items(whole);
    const Selection self = {folder, cell, trial, scratch, whole, items};
    ok = ok && (items->len == 0 || (find_read(&self, error) && keep_fewest(&self, error)));
    if (!ok)
        remove_items(folder);
    if (error && g_error_matches(*error, OPTMATRIX_ERROR, ERROR_OUT_OF_TIME))
        g_prefix_error(error, "only 'optmatrix bug' can now make it: ");
    folder_remove(scratch);
    return ok;
}

char **needed_files_untracked(const char *folder, const Build *build)
{
    const Workload *workload = build->recipe->workload;
    g_autoptr(GPtrArray) paths = paths_new();
    g_autoptr(GArray) items = list_items(folder);
    array_for_each (const Item, item, items) {
        const gboolean is_of_commit = !path_within(item->name, "input") && build->recipe->commit;
        if (S_ISREG(item->status.st_mode) && item->status.st_size && !is_of_commit)
            g_ptr_array_add(paths, g_build_filename(workload->dir, own_name(item), NULL));
    }
    owned_for_each (const Call, call, calls_of_build(build)) {
        g_autoptr(Reads) reads = reads_of_call(call);
        pointers_for_each (const char, file, reads->files)
            g_ptr_array_add(paths, g_canonicalize_filename(file, NULL));
    }
    paths_sort_unique(paths);

    g_autofree char *top = git_find(workload->dir, NULL);
    g_autofree char *cache = realpath(build->cache->root, NULL);
    g_autoptr(GHashTable) tracked = top ? tracked_below(top) : NULL;
    char **untracked = NULL;
    for (guint i = 0; tracked && i < paths->len; i++) {
        g_autofree char *real = realpath(paths->pdata[i], NULL);
        const char *name = real && !path_within(real, cache) ? path_within(real, top) : NULL;
        const gboolean is_outside =
            real && !path_within(real, top) && path_within(paths->pdata[i], workload->dir);
        if (is_outside || (name && !g_hash_table_contains(tracked, name)))
            words_append(&untracked, name ? name : real);
    }
    return untracked;
}
