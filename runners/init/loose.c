// Sources without a build system: which of them make one program, and with which flags.
#include "matrix/each.h"
#include "matrix/owner.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/init/guess.h"
#include "runners/process/folder.h"

#include <string.h>

typedef struct {
    const char *path; // interned
    char *text;       // without C's comments
    Language language;
} File;

DEFINE_FREE(File, file_free, text)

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
    GPtrArray *files = g_ptr_array_new_with_free_func((GDestroyNotify)file_free);
    owned_for_each (const char, listed, folder_list_files(".")) {
        const char *path = listed + strlen("./");
        const Language language = source_language(path);
        const gboolean is_source =
            language != LANGUAGE_NONE && pattern_matches("^(?!.*\\.(s|i|ii)$)(src/|[^/]*$)", path);
        if (!is_source && !pattern_matches("^(src/.*|include/.*|[^/]*)\\.(h|hh|hpp|hxx)$", path))
            continue;
        g_autofree char *text = file_read_text(path);
        char *bare = language == LANGUAGE_FORTRAN
                         ? NULL
                         : pattern_replace("(\"(?:[^\"\\\\\\n]++|\\\\.)*+\")|//.*|/\\*(?s:.*?)\\*/",
                                           text, "\\1 ");
        File *file =
            NEW(File, g_intern_string(path), bare ? bare : g_steal_pointer(&text), language);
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

// Interned.
static const char *glob_for(const char *path)
{
    return word_intern(pattern_replace("[^/]*(\\.[^./]*)\\z", path, "*\\1"));
}

static void guess_flags(Guess *guess, const GPtrArray *files)
{
    static const char *const places[][2] = {
        {"^include/", "-Iinclude"}, {"^src/", "-Isrc"}, {"^[^/]*$", "-I."}};
    gboolean nested = FALSE;
    pointers_for_each (const File, file, files)
        nested |= strchr(file->path, '/') != NULL;
    for (gsize i = 0; nested && i < G_N_ELEMENTS(places); i++)
        pointers_for_each (const File, file, files)
            if (file->language == LANGUAGE_NONE && pattern_matches(places[i][0], file->path)) {
                words_append(&guess->flags, places[i][1]);
                break;
            }
    if (any_matches(files, "include\\s*<(pthread\\.h|threads\\.h|thread|future)>"))
        words_append(&guess->flags, "-pthread");
    if (any_matches(files, "include\\s*<omp\\.h>|(?i)^\\s*use\\s+omp_lib"))
        words_append(&guess->flags, "-fopenmp");
    guess->math = any_matches(files, "include\\s*<(math|tgmath|complex|fenv)\\.h>");
}

// Google Benchmark has a main for sources that lack one.
static void find_programs(Guess *guess, const GPtrArray *files)
{
    pointers_for_each (const File, file, files) {
        const Program program = {file->path, NULL, has_main(file),
                                 source_uses_benchmark(file->text)};
        if (file->language != LANGUAGE_NONE &&
            (program.by_default || program.is_google_benchmark) && !is_included(files, file))
            g_ptr_array_add(guess->programs, g_memdup2(&program, sizeof program));
    }
    programs_sort(guess->programs);
    // Without a main, it is only a part of the first.
    for (guint i = guess->programs->len; i-- > 1;)
        if (!((const Program *)guess->programs->pdata[i])->by_default)
            g_ptr_array_remove_index(guess->programs, i);
}

// A glob stands for the files of one folder and ending, unless it would catch one left out.
static void list_sources(Guess *guess, const GPtrArray *files)
{
    const Program *chosen = guess->programs->len ? guess->programs->pdata[0] : &(Program){0};
    g_autoptr(GHashTable) unsafe_globs = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    pointers_for_each (File, file, files) {
        if (file->language == LANGUAGE_NONE)
            continue;
        if (is_included(files, file) || (has_main(file) && file->path != chosen->path))
            g_hash_table_add(unsafe_globs, (gpointer)glob_for(file->path));
        else
            g_ptr_array_add(sources, file);
    }
    pointers_for_each (const File, file, sources) {
        const char *glob = glob_for(file->path);
        if (g_hash_table_contains(unsafe_globs, glob) || strpbrk(file->path, "*?[{\\"))
            glob = file->path;
        if (!guess->sources || !g_strv_contains(WORDS(guess->sources), glob))
            words_append(&guess->sources, glob);
        guess->cxx |= file->language == LANGUAGE_CXX;
        guess->fortran |= file->language == LANGUAGE_FORTRAN;
    }
}

void guess_sources(Guess *guess)
{
    g_autoptr(GPtrArray) files = read_files();
    find_programs(guess, files);
    list_sources(guess, files);
    guess_flags(guess, files);
}
