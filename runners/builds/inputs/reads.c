#include "runners/builds/inputs/reads.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/process/folder.h"

#include <string.h>

enum { MOST_RESPONSE_FILES = 100, LONGEST_SOURCE_BYTES = 16 << 20 };

static char *path_from(const char *name, const char *folder)
{
    return g_build_filename(g_path_is_absolute(name) ? "" : folder, name, NULL);
}

static gboolean add_if_file(GPtrArray *files, const char *name, const char *folder)
{
    g_autofree char *path = path_from(name, folder);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return FALSE;
    g_ptr_array_add(files, g_steal_pointer(&path));
    return TRUE;
}

// With the words of each response file after its name.
static char **expand_words(const char *const *words, const char *folder)
{
    char **all = words_concat(words, NULL);
    for (guint i = 0, opened = 0; all[i] && opened < MOST_RESPONSE_FILES; i++) {
        g_autofree char *path = *all[i] == '@' ? path_from(all[i] + 1, folder) : NULL;
        g_autofree char *text = path ? file_read_text(path) : NULL;
        g_auto(GStrv) more = NULL;
        if (text && g_shell_parse_argv(text, NULL, &more, NULL) && ++opened)
            words_extend(&all, WORDS(more));
    }
    return all;
}

GPtrArray *reads_named_files(const char *const *words, const char *folder)
{
    GPtrArray *files = paths_new();
    owned_words_for_each (word, expand_words(words, folder)) {
        if (g_str_has_prefix(word, "-D") || (*word == '-' && !strpbrk(word, "./,=")))
            continue;
        parts_for_each (part, word, "=,@")
            if (*part && *part != '-')
                add_if_file(files, part, folder);
    }
    return files;
}

// "-Wl,-L,x" and "-L x" are both "-L" and then "x".
static void read_search_flags(Reads *reads, const Call *call)
{
    g_auto(GStrv) words = expand_words(WORDS(call->argv), call->folder);
    g_autofree char *lines = g_strdelimit(g_strjoinv("\n", words), ",", '\n');
    matches_for_each (
        flag,
        "^(-[ILBJl]|-isystem|-iquote|-idirafter|--library(?:-path)?=)(?:\n(?:-Xlinker\n)?)?(.+)",
        lines) {
        if (strcmp(flag[1], "-l") != 0 && strcmp(flag[1], "--library=") != 0)
            g_ptr_array_add(reads->folders, path_from(flag[2], call->folder));
        else if (*flag[2] == ':')
            g_ptr_array_add(reads->sought, g_strdup(flag[2] + 1));
        else
            g_ptr_array_add(reads->sought, g_strconcat("lib", flag[2], ".a", NULL));
    }
    for (char **setting = call->environment; *setting; setting++) {
        const char *list = strstr(*setting, "PATH=");
        parts_for_each (folder, list ? list + strlen("PATH=") : "", ":")
            g_ptr_array_add(reads->folders, path_from(folder, call->folder));
    }
}

// The prerequisites of a make rule.
static void read_rule(Reads *reads, const char *rule, const char *folder)
{
    g_autofree char *lines = pattern_replace("(?<!\\\\)\\s+", strstr(rule, ": ") + 1, "\n");
    g_autofree char *unescaped = pattern_replace("\\\\(?=[ #])|\\$(\\$)", lines, "\\1");
    parts_for_each (name, unescaped, "\n")
        add_if_file(reads->files, name, folder);
}

// A thin archive only names its members, and linkers differ in how they tell of those.
static void add_linked(Reads *reads, const char *name, const char *folder)
{
    g_autofree char *path = path_from(name, folder);
    if (paths_have(reads->linked, path) || !add_if_file(reads->linked, name, folder) ||
        !file_starts_with(path, "!<thin>"))
        return;
    g_autofree char *listing = child_query((const char *[]){"ar", "t", path, NULL}, folder);
    parts_for_each (member, listing, "\n")
        add_if_file(reads->linked, member, folder);
}

// The compiler writes make rules. The linker writes "FILE", "ARCHIVE(MEMBER)" or, if it is mold,
// "trace: " before those.
static void read_report(Reads *reads, const Call *call)
{
    g_autofree char *bytes = NULL;
    if (!call->report || !g_file_get_contents(call->report, &bytes, NULL, NULL))
        return;
    g_autofree char *joined = pattern_replace("\\\\\n", bytes, " ");
    g_autofree char *plain = pattern_replace("^trace: |(?<=\\.a)\\(.*\\)$", joined, "");
    parts_for_each (line, plain, "\n") {
        add_linked(reads, line, call->folder);
        if (strstr(line, ": "))
            read_rule(reads, line, call->folder);
    }
}

static void add_found(Reads *reads, const char *name, const char *beside, const char *folder)
{
    g_autoptr(GPtrArray) found = paths_new();
    g_autofree char *own_folder = g_path_get_dirname(beside);
    add_if_file(found, name, own_folder);
    add_if_file(found, name, folder);
    pointers_for_each (const char, searched, reads->folders)
        add_if_file(found, name, searched);
    pointers_for_each (const char, path, found) {
        g_autofree char *real = realpath(path, NULL);
        if (real && !paths_have(reads->files, real))
            g_ptr_array_add(reads->files, g_steal_pointer(&real));
    }
    g_ptr_array_add(reads->sought, g_path_get_basename(name));
}

// NULL for the system's headers, and for a file that is too long to be a source.
static char *read_source(const char *path)
{
    return g_str_has_prefix(path, "/usr/") || file_size(path) > LONGEST_SOURCE_BYTES
               ? NULL
               : file_read_text(path);
}

// What the assembler and Fortran include, and what the preprocessor only asks after, is in no
// report. A macro may put the name there, so every string that could be one counts.
static void read_unreported(Reads *reads, const Call *call)
{
    const gboolean is_fortran = call_has_language(call, LANGUAGE_FORTRAN);
    const char *names = is_fortran
                            ? "(?i)(?|include\\s*['\"<](.+?)['\">]|^\\s*use\\b[\\s,:]*(\\w+)())"
                            : "(?|\"([\\w./+ -]+)\\\\?\"|__has_include\\w*\\s*\\(\\s*<(.+?)>)";
    gboolean includes = is_fortran;
    pointers_for_each (const char, path, reads->files) {
        g_autofree char *text = includes ? NULL : read_source(path);
        includes |= text && (strstr(text, ".incbin") || strstr(text, ".include") ||
                             strstr(text, "__has_include"));
    }
    pointers_for_each (const char, path, reads->files) {
        g_autofree char *text = includes ? read_source(path) : NULL;
        matches_for_each (match, names, text) {
            g_autofree char *lower = g_ascii_strdown(match[1], -1);
            g_autofree char *module = g_strconcat(lower, ".mod", NULL);
            const gboolean is_use = is_fortran && !strpbrk(match[0], "'\"<");
            add_found(reads, is_use ? module : match[1], path, call->folder);
        }
    }
}

static Reads *reads_new(void)
{
    return NEW(Reads, paths_new(), paths_new(), paths_new(), paths_new());
}

Reads *reads_of_call(const Call *call)
{
    Reads *reads = reads_new();
    read_search_flags(reads, call);
    read_report(reads, call);
    for (char **word = call->argv; *word; word++)
        if (call_is_source(call, word))
            add_if_file(reads->files, *word, call->folder);
    read_unreported(reads, call);
    g_auto(GStrv) words = call_variation(call, NULL);
    g_ptr_array_extend_and_steal(reads->files, reads_named_files(WORDS(words + 1), call->folder));
    paths_extend(reads->files, reads->linked);
    return reads;
}

Reads *reads_of_build(const Build *build)
{
    Reads *all = reads_new();
    owned_for_each (const Call, call, calls_of_build(build)) {
        g_autoptr(Reads) reads = reads_of_call(call);
        paths_extend(all->files, reads->files);
        paths_extend(all->linked, reads->linked);
        paths_extend(all->folders, reads->folders);
        paths_extend(all->sought, reads->sought);
    }
    paths_sort_unique(all->files);
    paths_sort_unique(all->linked);
    paths_sort_unique(all->folders);
    paths_sort_unique(all->sought);
    return all;
}
