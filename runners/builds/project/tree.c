#include "runners/builds/project/tree.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/builds/revision.h"
#include "runners/git/git.h"
#include "runners/process/folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

enum { LONG_AGO_SECONDS = 1 };
// The most that one link may bring in from outside the project.
enum { MOST_LINKED_BYTES = 1 << 30, MOST_LINKED_ENTRIES = 100000 };

static gboolean is_build_folder(const char *path)
{
    return folder_holds(path, "results.db") || folder_holds(path, "builds/" CHECKOUTS_NAME) ||
           folder_holds(path, "meson-private") ||
           (folder_holds(path, "CMakeCache.txt") && !folder_holds(path, "CMakeLists.txt")) ||
           (folder_holds(path, "config.status") && !folder_holds(path, "configure"));
}

// Such as the log of `optmatrix run > log`, which differs every time.
static gboolean is_own_output(const char *path)
{
    struct stat file, output;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fstat(descriptor, &output) == 0 && S_ISREG(output.st_mode) && stat(path, &file) == 0 &&
            file.st_dev == output.st_dev && file.st_ino == output.st_ino)
            return TRUE;
    return FALSE;
}

static gboolean is_left_out(const char *path, const char *name)
{
    return globs_match(".git .hg .svn optmatrix-out CMakeFiles CMakeCache.txt config.cache *.gcda",
                       name) ||
           is_own_output(path) ||
           (strcmp(name, "Makefile") == 0 && file_starts_with(path, "# CMAKE generated")) ||
           (g_file_test(path, G_FILE_TEST_IS_DIR) && is_build_folder(path));
}

static gboolean is_experiment_file(const char *path)
{
    g_autofree char *text = g_str_has_suffix(path, ".cfg") ? file_read_text(path) : NULL;
    return text && strstr(text, "workloads") && strstr(text, "axes");
}

typedef struct {
    const char *dir;
    GPtrArray *entries;
    GPtrArray *places;      // the user's folders that are copied
    GPtrArray *place_names; // and their names in the copy
    gboolean is_outside;
    gint64 bytes_left, entries_left; // while it is outside
} Walk;

DEFINE_FREE(TreeEntry, entry_free, path, link)

static TreeEntry *add_entry(Walk *walk, TreeKind kind, const char *name)
{
    TreeEntry *entry = g_new0(TreeEntry, 1);
    entry->kind = kind;
    entry->path = g_build_filename(walk->dir, name, NULL);
    entry->name = entry->path + strlen(entry->path) - strlen(name);
    g_ptr_array_add(walk->entries, entry);
    return entry;
}

// The way from the folder that holds `name` to `target`. Both are paths within the copy.
static char *way_between(const char *name, const char *target)
{
    for (const char *slash; (slash = strchr(name, '/'));) {
        const gsize length = (gsize)(slash + 1 - name);
        if (strncmp(name, target, length) != 0)
            break;
        name += length;
        target += length;
    }
    GString *way = g_string_new(NULL);
    for (; *name; name++)
        g_string_append(way, *name == '/' ? "../" : "");
    return g_string_free(g_string_append(way, *target ? target : "."), FALSE);
}

// Makes `name` a link to the copy of `original`. FALSE if that is not copied.
static gboolean add_link(Walk *walk, const char *name, const char *original)
{
    pointers_for_each (const char, place, walk->places) {
        const char *rest = original ? path_within(original, place) : NULL;
        if (!rest)
            continue;
        g_autofree char *target =
            g_build_filename(walk->place_names->pdata[place_index], rest, NULL);
        add_entry(walk, TREE_LINK, name)->link = way_between(name, target);
        return TRUE;
    }
    return FALSE;
}

// What the link at `path` names, which may be another link, or missing. NULL if it is no link.
static char *follow_once(const char *path)
{
    g_autofree char *text = g_file_read_link(path, NULL);
    if (!text)
        return NULL;
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *whole = g_build_filename(g_path_is_absolute(text) ? "" : parent, text, NULL);
    g_autofree char *folder = g_path_get_dirname(whole);
    g_autofree char *real_folder = realpath(folder, NULL);
    g_autofree char *last =
        g_str_has_suffix(whole, "/") ? g_strdup(".") : g_path_get_basename(whole);
    return g_canonicalize_filename(last, real_folder ? real_folder : folder);
}

static gboolean is_spent(const Walk *walk)
{
    return walk->is_outside && (walk->bytes_left < 0 || walk->entries_left < 0);
}

static void add_any(Walk *walk, const char *name, const char *path);

// Lists the file or folder at `real` as `name`. Devices, and what cannot be read, are left out.
// NOLINTNEXTLINE(misc-no-recursion): no folder is entered twice.
static void add_contents(Walk *walk, const char *name, const char *real)
{
    struct stat status;
    if (stat(real, &status) != 0)
        return;
    walk->entries_left--;
    walk->bytes_left -= status.st_size;
    if (S_ISREG(status.st_mode) && access(real, R_OK) == 0)
        add_entry(walk, is_experiment_file(real) ? TREE_EXPERIMENT : TREE_FILE, name);
    if (!S_ISDIR(status.st_mode))
        return;
    add_entry(walk, TREE_FOLDER, name);
    entries_for_each (child, real, "") {
        g_autofree char *child_name = g_build_filename(name, child, NULL);
        g_autofree char *child_path = g_build_filename(real, child, NULL);
        if (!is_spent(walk) && !is_left_out(child_path, child))
            add_any(walk, child_name, child_path);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): see add_contents.
static void add_outside(Walk *walk, const char *name, const char *real)
{
    const guint entries = walk->entries->len, places = walk->places->len;
    Walk outside = {walk->dir, walk->entries,     walk->places,       walk->place_names,
                    TRUE,      MOST_LINKED_BYTES, MOST_LINKED_ENTRIES};
    g_ptr_array_add(walk->places, g_strdup(real));
    g_ptr_array_add(walk->place_names, g_strdup(name));
    add_contents(walk->is_outside ? walk : &outside, name, real);
    if (!is_spent(&outside))
        return;
    g_ptr_array_set_size(walk->entries, (int)entries);
    g_ptr_array_set_size(walk->places, (int)places);
    g_ptr_array_set_size(walk->place_names, (int)places);
    add_entry(walk, TREE_TOO_LARGE, name);
}

// `path` has no link in it, unless it is one. A link that leaves and leads nowhere is left out.
// NOLINTNEXTLINE(misc-no-recursion): see add_contents.
static void add_any(Walk *walk, const char *name, const char *path)
{
    g_autofree char *next = follow_once(path);
    g_autofree char *last = next ? realpath(path, NULL) : NULL;
    if (!next && walk->is_outside && paths_have(walk->places, path))
        add_link(walk, name, path);
    else if (!next)
        add_contents(walk, name, path);
    else if (!add_link(walk, name, next) && !add_link(walk, name, last) && last)
        add_outside(walk, name, last);
}

GPtrArray *tree_list(const char *dir)
{
    g_autoptr(GPtrArray) places = paths_new(), names = paths_new();
    Walk walk = {dir, g_ptr_array_new_with_free_func((GDestroyNotify)entry_free), places,
                 .place_names = names};
    g_ptr_array_add(places, realpath(dir, NULL));
    g_ptr_array_add(names, g_strdup(""));
    if (places->pdata[0])
        add_contents(&walk, "", places->pdata[0]);
    return walk.entries;
}

GPtrArray *tree_files(const char *dir)
{
    GPtrArray *files = paths_new();
    owned_for_each (const TreeEntry, entry, tree_list(dir))
        if (entry->kind == TREE_FILE)
            g_ptr_array_add(files, g_strdup(entry->path));
    paths_sort(files);
    return files;
}

static gboolean is_compiled(const char *path)
{
    return pattern_matches("\\.(o|lo|la|a|mod|gch|pch)$", path) ||
           file_starts_with(path, "\177ELF");
}

// Times are kept, or make would regenerate configure and the like. But what the user's own build
// left is made old, and so is an empty file, by which a makefile may know a step to be done.
static gboolean copy_file(const char *path, gboolean was_built, const char *copy, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return TRUE;
    const struct timespec long_ago = {.tv_sec = LONG_AGO_SECONDS};
    const gboolean is_stamp = was_built && status.st_size == 0 && !g_str_has_suffix(path, ".in");
    const struct timespec times[] = {long_ago,
                                     is_stamp || is_compiled(path) ? long_ago : status.st_mtim};
    return file_copy(path, copy, error) && (utimensat(AT_FDCWD, copy, times, 0) == 0 ||
                                            fail_errno(error, "cannot set the time of %s", copy));
}

static gboolean copy_entry(const TreeEntry *entry, gboolean was_built, const char *to,
                           GError **error)
{
    g_autofree char *copy = g_build_filename(to, entry->name, NULL);
    if (entry->kind == TREE_LINK)
        return symlink(entry->link, copy) == 0 ||
               fail_errno(error, "cannot make the link %s", copy);
    if (g_file_test(entry->path, G_FILE_TEST_IS_DIR))
        return folder_make(copy, error);
    return entry->kind == TREE_TOO_LARGE || copy_file(entry->path, was_built, copy, error);
}

static gboolean copy_entries(const GPtrArray *entries, const char *exe, const char *to,
                             GError **error)
{
    gboolean ok = folder_reset(to, error), was_built = FALSE;
    pointers_for_each (const TreeEntry, entry, entries)
        was_built = was_built || is_compiled(entry->path);
    pointers_for_each (const TreeEntry, entry, entries)
        if (strcmp(entry->name, exe) != 0 || !is_compiled(entry->path))
            ok = ok && copy_entry(entry, was_built, to, error);
    return ok;
}

gboolean tree_copy(const char *dir, const char *exe, const char *to, GError **error)
{
    g_autoptr(GPtrArray) entries = tree_list(dir);
    return copy_entries(entries, exe, to, error);
}

// The project may lie anywhere in a repository. Below it are submodules and other clones.
static gboolean may_have_git(const TreeEntry *entry)
{
    return entry->kind == TREE_FOLDER && (!*entry->name || folder_holds(entry->path, ".git"));
}

gboolean tree_copy_with_git(const char *dir, const char *exe, const char *to, GError **error)
{
    g_autoptr(GPtrArray) entries = tree_list(dir);
    gboolean ok = copy_entries(entries, exe, to, error);
    // A submodule comes before the repository that holds it, which looks at its commit.
    pointers_for_each_back (const TreeEntry, entry, entries) {
        g_autofree char *copy = g_build_filename(to, entry->name, NULL);
        ok = ok && (!may_have_git(entry) || git_mirror(entry->path, copy, error));
    }
    // All starts out as unread; see tree_was_read.
    const struct timespec times[] = {{.tv_sec = LONG_AGO_SECONDS}, {.tv_nsec = UTIME_OMIT}};
    pointers_for_each (const TreeEntry, entry, entries) {
        g_autofree char *copy = g_build_filename(
            to, entry->name, entry->kind == TREE_FOLDER ? ".git/HEAD" : NULL, NULL);
        utimensat(AT_FDCWD, copy, times, AT_SYMLINK_NOFOLLOW);
    }
    return ok;
}

char *tree_git_state(const GPtrArray *entries)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    pointers_for_each (const TreeEntry, entry, entries) {
        g_autofree char *state = may_have_git(entry) ? git_mirrored_state(entry->path) : NULL;
        if (state)
            checksum_add_words(sum, (const char *[]){entry->name, state, NULL});
    }
    return g_strdup(g_checksum_get_string(sum));
}

gboolean tree_is_leftover(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_mtim.tv_sec == LONG_AGO_SECONDS;
}

gboolean tree_is_copy(const char *tree, const char *dir, const char *name)
{
    g_autofree char *copy = g_build_filename(tree, name, NULL);
    g_autofree char *original = g_build_filename(dir, name, NULL);
    struct stat now, then;
    return tree_is_leftover(copy) || (stat(copy, &now) == 0 && stat(original, &then) == 0 &&
                                      now.st_mtim.tv_sec == then.st_mtim.tv_sec &&
                                      now.st_mtim.tv_nsec == then.st_mtim.tv_nsec);
}

// A copy starts with an old time of access, which its first reading renews.
gboolean tree_was_read(const char *tree, const char *name, gboolean if_absent)
{
    g_autofree char *copy = g_build_filename(tree, name, NULL);
    struct stat status;
    struct statvfs disk;
    if (stat(copy, &status) != 0)
        return if_absent;
    return status.st_atim.tv_sec != LONG_AGO_SECONDS ||
           (statvfs(tree, &disk) == 0 && (disk.f_flag & ST_NOATIME));
}

// Git reads HEAD before it does anything else.
gboolean tree_used_git(const GPtrArray *entries, const char *tree)
{
    gboolean used = FALSE;
    pointers_for_each (const TreeEntry, entry, entries) {
        g_autofree char *head = g_build_filename(entry->name, ".git/HEAD", NULL);
        used = used || (may_have_git(entry) && tree_was_read(tree, head, TRUE));
    }
    return used;
}
