#include "matrix/each.h"
#include "matrix/experiment/workload.h"
#include "matrix/pattern.h"
#include "runners/init/guess.h"
#include "runners/init/programs.h"
#include "runners/process/folder.h"

#include <string.h>

typedef struct {
    const char *path; // interned
    char *text;       // without C's comments
    Language language;
} File;

static void file_free(gpointer data)
{
    File *file = data;
    g_free(file->text);
    g_free(file);
}

static gboolean any_matches(const GPtrArray *files, const char *pattern)
{
    pointers_for_each (const File, file, files)
        if (pattern_matches(pattern, file->text))
            return TRUE;
    return FALSE;
}

// Sources and headers. What -S and -E leave behind would define everything twice.
static GPtrArray *read_files(void)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(file_free);
    g_autoptr(GPtrArray) paths = folder_list_files(".");
    for (guint i = 0; i < paths->len; i++) {
        const char *path = (const char *)paths->pdata[i] + strlen("./");
        const Language language = source_language(path);
        const gboolean is_near = !strchr(path, '/') || g_str_has_prefix(path, "src/");
        if (language == LANGUAGE_NONE ? !pattern_matches("\\.(h|hh|hpp|hxx)$", path) ||
                                            !(is_near || pattern_matches("^include/", path))
                                      : !is_near || pattern_matches("\\.(s|i|ii)$", path))
            continue;
        g_autofree char *text = file_read_text(path);
        char *bare = language == LANGUAGE_FORTRAN
                         ? NULL
                         : pattern_replace("(\"(?:[^\"\\\\\\n]++|\\\\.)*+\")|//.*|/\\*(?s:.*?)\\*/",
                                           text, "\\1 ");
        File *file = g_new0(File, 1);
        *file = (File){g_intern_string(path), bare ? bare : g_steal_pointer(&text), language};
        g_ptr_array_add(files, file);
    }
    return files;
}

static gboolean has_main(const File *file)
{
    return pattern_matches("^\\s*BENCHMARK_MAIN\\b", file->text) ||
           pattern_matches(file->language == LANGUAGE_FORTRAN
                               ? "(?i)^[ \\t]*program[ \\t]+\\w"
                               : "(^|\\b(int|void|auto)\\s+)main\\s*\\([^)]*\\)\\s*[^;\\s]",
                           file->text);
}

static gboolean is_included(const GPtrArray *files, const File *file)
{
    g_autofree char *name = g_path_get_basename(file->path);
    g_autofree char *quoted = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf("(?i:include)\\s*[\"'](\\S*/)?%s[\"']", quoted);
    return any_matches(files, pattern);
}

static const File *choose_main(const GPtrArray *sources)
{
    const File *best = NULL;
    int best_rank = G_MININT;
    pointers_for_each (const File, file, sources) {
        // Google Benchmark has a main for sources that lack one.
        int rank = has_main(file) ? promise_of(file->path) : G_MININT;
        if (timings_use_benchmark(file->text))
            rank = PROMISE_BENCHMARK + 1 + has_main(file);
        best = rank > best_rank ? file : best;
        best_rank = MAX(rank, best_rank);
    }
    return best;
}

static gboolean uses_a_module_of(const File *user, const File *other)
{
    if (user == other || user->language != LANGUAGE_FORTRAN || other->language != LANGUAGE_FORTRAN)
        return FALSE;
    g_autoptr(GPtrArray) modules =
        pattern_all("(?i)^[ \\t]*module[ \\t]+(\\w+)\\s*(!|$)", other->text);
    pointers_for_each (char *const, module, modules) {
        const char *name = module[1];
        g_autofree char *use = g_strdup_printf("(?i)^[ \\t]*use[ \\t:]+%s\\b", name);
        if (pattern_matches(use, user->text))
            return TRUE;
    }
    return FALSE;
}

// A Fortran module must be compiled before its users.
// NOLINTNEXTLINE(misc-no-recursion): each call takes a file from `waiting`, so it ends.
static void list_in_order(GPtrArray *paths, GPtrArray *waiting, guint index)
{
    const File *file = g_ptr_array_remove_index(waiting, index);
    for (guint i = 0; i < waiting->len;) {
        const gboolean needed = uses_a_module_of(file, waiting->pdata[i]);
        if (needed)
            list_in_order(paths, waiting, i);
        i = needed ? 0 : i + 1;
    }
    g_ptr_array_add(paths, (gpointer)file->path);
}

// Interned.
static const char *glob_for(const char *path)
{
    g_autofree char *glob = pattern_replace("[^/]*(\\.[^./]*)\\z", path, "*\\1");
    return g_intern_string(glob);
}

// A glob stands for the files of one folder and ending, unless it would catch one left out.
static void list_as_globs(GPtrArray *globs, const GPtrArray *chosen, GHashTable *unsafe_globs)
{
    pointers_for_each (const File, file, chosen) {
        const char *glob = glob_for(file->path);
        if (g_hash_table_contains(unsafe_globs, glob) || strpbrk(file->path, "*?[{\\"))
            glob = file->path;
        if (!g_ptr_array_find(globs, glob, NULL))
            g_ptr_array_add(globs, (gpointer)glob);
    }
}

static void guess_flags(Guess *guess, const GPtrArray *files)
{
    static const char *const places[] = {"include", "src", "."};
    gboolean nested = FALSE, has_headers[G_N_ELEMENTS(places)] = {FALSE};
    pointers_for_each (const File, file, files) {
        nested |= strchr(file->path, '/') != NULL;
        if (file->language == LANGUAGE_NONE)
            has_headers[!strchr(file->path, '/') ? 2 : g_str_has_prefix(file->path, "src/")] = TRUE;
    }
    for (gsize i = 0; nested && i < G_N_ELEMENTS(places); i++)
        if (has_headers[i])
            g_string_append_printf(guess->flags, " -I%s", places[i]);
    if (any_matches(files, "include\\s*<(pthread\\.h|threads\\.h|thread|future)>"))
        g_string_append(guess->flags, " -pthread");
    if (any_matches(files, "include\\s*<omp\\.h>|(?i)^\\s*use\\s+omp_lib"))
        g_string_append(guess->flags, " -fopenmp");
    guess->math = any_matches(files, "include\\s*<(math|tgmath|complex|fenv)\\.h>");
}

static void choose_sources(Guess *guess, const GPtrArray *files)
{
    g_autoptr(GHashTable) unsafe = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    pointers_for_each (File, file, files) {
        if (file->language != LANGUAGE_NONE && is_included(files, file))
            g_hash_table_add(unsafe, (gpointer)glob_for(file->path));
        else if (file->language != LANGUAGE_NONE)
            g_ptr_array_add(chosen, file);
    }
    const File *main_file = choose_main(chosen);
    guess->program = main_file ? main_file->path : NULL;
    guess->is_google_benchmark = main_file && timings_use_benchmark(main_file->text);
    for (guint i = 0; i < chosen->len;) {
        const File *file = chosen->pdata[i];
        if (main_file && file != main_file && has_main(file)) {
            g_ptr_array_add(guess->others, (gpointer)file->path);
            g_hash_table_add(unsafe, (gpointer)glob_for(file->path));
            g_ptr_array_remove_index(chosen, i);
            continue;
        }
        guess->cxx |= file->language == LANGUAGE_CXX;
        guess->fortran |= file->language == LANGUAGE_FORTRAN;
        i++;
    }
    while (guess->fortran && chosen->len)
        list_in_order(guess->sources, chosen, 0);
    list_as_globs(guess->sources, chosen, unsafe);
}

void guess_sources(Guess *guess)
{
    g_autoptr(GPtrArray) files = read_files();
    choose_sources(guess, files);
    guess_flags(guess, files);
}
