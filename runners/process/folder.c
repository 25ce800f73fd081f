#include "runners/process/folder.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/experiment/command.h"
#include "matrix/variables.h"
#include "matrix/words.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

enum {
    OPEN_FOLDERS = 16,
    TAIL_LINES = 12,
    TAIL_BYTES = 2000,
    MASKED_TAIL_BYTES = 1 << 16,
    LONGEST_LOG_BYTES = 16 << 20,
    LEAST_FREE_BYTES = 1 << 20
};

gboolean folder_make(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0777) == 0 ||
           fail_errno(error, "cannot make the folder %s", path);
}

gboolean folder_make_for(const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    return folder_make(parent, error);
}

static int remove_below(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *position)
{
    return position->level ? remove(path) : 0;
}

gboolean folder_reset(const char *path, GError **error)
{
    if (nftw(path, remove_below, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0)
        return TRUE;
    return (errno == ENOENT && g_mkdir_with_parents(path, 0777) == 0) ||
           fail_errno(error, "cannot make the empty folder %s", path);
}

void folder_remove(const char *path)
{
    nftw(path, remove_below, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    (void)remove(path);
}

char **folder_entries(const char *top, const char *below)
{
    g_autofree char *path = g_build_filename(top, below, NULL);
    g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
    GPtrArray *names = paths_new();
    for (const char *entry; dir && (entry = g_dir_read_name(dir));)
        g_ptr_array_add(names, g_build_filename(below, entry, NULL));
    return paths_to_words(names);
}

gboolean folder_holds(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

gboolean folder_contains(const char *top, const char *name)
{
    g_autoptr(GString) way = g_string_new(top);
    parts_for_each (part, name, "/")
        if (g_str_equal(part, "..") ||
            g_file_test(g_string_append(g_string_append_c(way, '/'), part)->str,
                        G_FILE_TEST_IS_SYMLINK))
            return FALSE;
    return *name != '/';
}

gboolean file_touch(const char *path, GError **error)
{
    return g_file_test(path, G_FILE_TEST_EXISTS) || g_file_set_contents(path, "", 0, error);
}

gboolean file_copy(const char *from, const char *to, GError **error)
{
    if (!folder_make_for(to, error))
        return FALSE;
    g_auto(Descriptor) source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0)
        return fail_errno(error, "cannot read %s", from);
    unlink(to);
    const mode_t mode = g_file_test(from, G_FILE_TEST_IS_EXECUTABLE) ? 0777 : 0666;
    g_auto(Descriptor) target = open(to, O_WRONLY | O_CREAT | O_CLOEXEC, mode);
    gssize sent = target < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(target, source, NULL, G_MAXINT);
    return sent == 0 || fail_errno(error, "cannot write %s", to);
}

gboolean file_keep(const char *from, const char *to, GError **error)
{
    const off_t size = (off_t)MIN(file_size(from), LONGEST_LOG_BYTES);
    return (folder_make_for(to, NULL) && rename(from, to) == 0 && truncate(to, size) == 0) ||
           fail_errno(error, "cannot keep %s", to);
}

guint64 folder_free_bytes(const char *path)
{
    struct statvfs disk;
    return statvfs(path, &disk) == 0 && disk.f_blocks ? (guint64)disk.f_bavail * disk.f_frsize
                                                      : G_MAXUINT64;
}

gboolean folder_check_space(const char *path, GError **error)
{
    if (folder_free_bytes(path) >= LEAST_FREE_BYTES)
        return TRUE;
    errno = ENOSPC;
    return fail_errno(error, "cannot go on in %s", path);
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void paths_sort(GPtrArray *paths)
{
    g_ptr_array_sort(paths, compare_paths);
}

void paths_sort_unique(GPtrArray *paths)
{
    paths_sort(paths);
    guint kept = 0;
    for (guint i = 0; i < paths->len; i++) {
        char *path = g_steal_pointer(&paths->pdata[i]);
        if (kept && g_str_equal(paths->pdata[kept - 1], path))
            g_free(path);
        else
            paths->pdata[kept++] = path;
    }
    g_ptr_array_set_size(paths, (int)kept);
}

char **paths_to_words(GPtrArray *paths)
{
    paths_sort_unique(paths);
    g_ptr_array_add(paths, NULL);
    return (char **)g_ptr_array_free(paths, FALSE);
}

void paths_extend(GPtrArray *paths, const GPtrArray *more)
{
    pointers_for_each (const char, path, more)
        g_ptr_array_add(paths, g_strdup(path));
}

// Links to folders are not followed, unless `top` is one.
static GPtrArray *list_sorted(const char *top, gboolean hidden_too)
{
    GPtrArray *files = paths_new();
    g_autoptr(GPtrArray) found = paths_new();
    g_ptr_array_add(found, g_strdup(top));
    pointers_for_each (const char, path, found)
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(files, g_strdup(path));
        else if ((path_index == 0 || !g_file_test(path, G_FILE_TEST_IS_SYMLINK)) &&
                 !folder_holds(path, "results.db"))
            entries_for_each (name, path, "")
                if (hidden_too || *name != '.')
                    g_ptr_array_add(found, g_build_filename(path, name, NULL));
    paths_sort(files);
    return files;
}

GPtrArray *folder_list_files(const char *path)
{
    return list_sorted(path, FALSE);
}

GPtrArray *folder_list_all_files(const char *path)
{
    return list_sorted(path, TRUE);
}

static void add_operand(GPtrArray *files, const char *operand, const char *dir)
{
    g_autofree char *path = g_canonicalize_filename(operand, dir);
    // A folder counts only when it is the workload's or is named as a path into it: "/" and "."
    // are more often a divisor or the run's own folder than input.
    const gboolean is_input_folder = g_str_has_prefix(path, dir) && strcmp(operand, ".") != 0;
    if (g_str_has_prefix(path, "/proc/") || g_str_has_prefix(path, "/sys/"))
        return;
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        if (is_input_folder || g_file_test(path, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_extend_and_steal(files, folder_list_files(path));
        return;
    }
    glob_t found = {0};
    if (strpbrk(operand, "*?[") && strcmp(operand, "*") != 0 && glob(path, 0, NULL, &found) == 0)
        for (gsize i = 0; i < found.gl_pathc; i++)
            g_ptr_array_extend_and_steal(files, folder_list_files(found.gl_pathv[i]));
    globfree(&found);
}

static GPtrArray *named_files(const char *const *commands, const char *dir, gboolean only_relative)
{
    GPtrArray *files = paths_new();
    for (; *commands; commands++)
        owned_words_for_each (operand, command_operands(*commands, dir))
            if (!only_relative || !g_path_is_absolute(operand))
                add_operand(files, operand, dir);
    return files;
}

GPtrArray *folder_command_inputs(const char *const *commands, const char *dir)
{
    return named_files(commands, dir, FALSE);
}

gboolean folder_prepare(const char *path, const char *const *commands, const char *dir,
                        GError **error)
{
    if (!folder_reset(path, error))
        return FALSE;
    owned_for_each (const char, file, named_files(commands, dir, TRUE)) {
        if (!path_within(file, dir))
            continue;
        g_autofree char *copy = g_build_filename(path, path_within(file, dir), NULL);
        struct stat status;
        if (!file_copy(file, copy, error))
            return FALSE;
        if (stat(file, &status) == 0)
            utimensat(AT_FDCWD, copy, (struct timespec[]){status.st_atim, status.st_mtim}, 0);
    }
    return TRUE;
}

GString *file_read_bytes(const char *path)
{
    g_autofree char *bytes = NULL;
    gsize size = 0;
    g_file_get_contents(path, &bytes, &size, NULL);
    return g_string_new_len(bytes, (gssize)size);
}

char *file_read_text(const char *path)
{
    g_autoptr(GString) bytes = file_read_bytes(path);
    return g_utf8_make_valid(bytes->str, (gssize)bytes->len);
}

char *file_read_tail(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    const gsize size = file ? g_mapped_file_get_length(file) : 0;
    if (size == 0)
        return NULL;
    // More is masked than is kept, since a value that was cut in two would not be recognised.
    const gsize read = MIN(size, (gsize)MASKED_TAIL_BYTES);
    g_autofree char *end =
        g_utf8_make_valid(g_mapped_file_get_contents(file) + size - read, (gssize)read);
    g_autofree char *masked = variables_mask(end, NULL);
    const gsize length = strlen(masked);
    gsize start = length - 1;
    for (int lines = 0; start > 0 && length - start < TAIL_BYTES; start--)
        if (masked[start - 1] == '\n' && ++lines == TAIL_LINES)
            break;
    return g_strchomp(g_utf8_make_valid(masked + start, -1));
}

gboolean file_starts_with(const char *path, const char *magic)
{
    char start[32] = {0};
    g_auto(Descriptor) file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    return read(file, start, sizeof start - 1) > 0 && g_str_has_prefix(start, magic);
}

gboolean file_contains(const char *path, const char *text)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    return file && g_mapped_file_get_length(file) &&
           memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), text,
                  strlen(text));
}

gsize file_size(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? (gsize)status.st_size : 0;
}

GVariant *file_read_variant(const char *path, const char *type)
{
    char *bytes = NULL;
    gsize size = 0;
    return g_file_get_contents(path, &bytes, &size, NULL)
               ? g_variant_ref_sink(g_variant_new_from_data(G_VARIANT_TYPE(type), bytes, size,
                                                            FALSE, g_free, bytes))
               : NULL;
}

gboolean file_write_variant(const char *path, GVariant *value, GError **error)
{
    g_autoptr(GVariant) own = g_variant_ref_sink(value);
    const gsize size = g_variant_get_size(own);
    return g_file_set_contents(path, size ? g_variant_get_data(own) : "", (gssize)size, error);
}
