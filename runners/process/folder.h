// Folders that programs work in, and the files that their commands name.
#pragma once

#include "matrix/each.h"

#include <unistd.h>

// In a results folder, for what runs need and leave. Nobody else would choose this name.
#define SCRATCH_NAME ".optmatrix-scratch"

// A file descriptor, or -1. With g_auto it is closed at the end of its block.
typedef int Descriptor;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Descriptor, close, -1)

// Makes it and those above it, unless they are there.
gboolean folder_make(const char *path, GError **error);
// The same for the folder that is to hold the file at `path`.
gboolean folder_make_for(const char *path, GError **error);
// Leaves `path` as an empty folder.
gboolean folder_reset(const char *path, GError **error);
// Removes a file or a folder, if it is there.
void folder_remove(const char *path);
// Every run starts in an empty folder. This resets it and copies in the files of `dir` that
// `commands` name by a relative path, so that they work as typed and cannot harm the originals.
// The copies keep their times.
gboolean folder_prepare(const char *path, const char *const *commands, const char *dir,
                        GError **error);
// Paths, sorted, of all files at or below `path`, apart from hidden ones and results folders.
GPtrArray *folder_list_files(const char *path);
// The same with the hidden ones, for a folder of the tool's own.
GPtrArray *folder_list_all_files(const char *path);
// What is directly in the folder `below` of `top`, sorted, as paths from `top`.
char **folder_entries(const char *top, const char *below);
#define entries_for_each(name, top, below) owned_words_for_each (name, folder_entries(top, below))
gboolean folder_holds(const char *folder, const char *name);
// Whether the relative path `name` surely stays below `top`: it has no ".." and passes no link.
gboolean folder_contains(const char *top, const char *name);
// An empty list, which frees its paths.
static inline GPtrArray *paths_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}
static inline gboolean paths_have(const GPtrArray *paths, const char *path)
{
    return g_ptr_array_find_with_equal_func((GPtrArray *)paths, path, g_str_equal, NULL);
}
void paths_sort(GPtrArray *paths);
// The same, and drops repeats.
void paths_sort_unique(GPtrArray *paths);
// Takes them, and returns them sorted and without repeats.
char **paths_to_words(GPtrArray *paths);
// Adds copies.
void paths_extend(GPtrArray *paths, const GPtrArray *more);
// Absolute paths of the existing files that `commands` name, globs and folders expanded.
GPtrArray *folder_command_inputs(const char *const *commands, const char *dir);

// Empty when it cannot be read.
GString *file_read_bytes(const char *path);
// The same as valid UTF-8.
char *file_read_text(const char *path);
// Its last few lines, to be quoted, with the values of unlisted variables masked; NULL when it is
// empty.
char *file_read_tail(const char *path);
gboolean file_starts_with(const char *path, const char *magic);
gboolean file_contains(const char *path, const char *text);
// 0 when it is not there.
gsize file_size(const char *path);
// For notes of the tool's own. NULL when there is no such file; writing takes a floating `value`.
GVariant *file_read_variant(const char *path, const char *type);
gboolean file_write_variant(const char *path, GVariant *value, GError **error);
// Makes it, empty, unless it is there.
gboolean file_touch(const char *path, GError **error);
gboolean file_copy(const char *from, const char *to, GError **error);
// Moves a log, less all but its first megabytes.
gboolean file_keep(const char *from, const char *to, GError **error);
// The most there is when the disk does not say.
guint64 folder_free_bytes(const char *path);
// Fails when the disk is as good as full, since then no program's failure is its own.
gboolean folder_check_space(const char *path, GError **error);
