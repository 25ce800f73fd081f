// The executables of a CMake project, and where its build puts them.
#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/init/guess.h"

#include <string.h>

enum { MOST_FILES = 256 };
// Stands for a variable that only CMake can work out. No program has it in its name.
#define UNKNOWN "?"
// Marks a path as relative to the project.
#define TOP "@"

typedef struct {
    GPtrArray *programs;
    GHashTable *options_off;
    GPtrArray *conditions; // for each open if(), the " -DOPTION=ON" that it needs, or ""
    guint files_read;
} Walk;

static char **arguments_of(const char *text, GHashTable *variables)
{
    g_autofree char *expanded = build_file_expand(text, variables, UNKNOWN);
    g_autoptr(GPtrArray) found = pattern_all("(?|\"([^\"]*)\"|([^\\s\"()]+))", expanded);
    char **arguments = g_new0(char *, found->len + 2);
    for (guint i = 0; i < found->len; i++)
        arguments[i] = g_strdup(((char **)found->pdata[i])[1]);
    return arguments;
}

// `target` is as the text spells it.
static char *property_of(const char *target, const char *property, const char *text,
                         GHashTable *variables)
{
    g_autofree char *pattern = g_strdup_printf(
        "(?i:set_(?:target_properties|property))\\s*\\((?:[^)]*\\s)?\"?\\Q%s\\E\"?\\s[^)]*\\b%s"
        "\\s+\"?([^\\s\")]+)",
        target, property);
    g_autofree char *value = pattern_capture(pattern, text);
    return value ? build_file_expand(value, variables, UNKNOWN) : NULL;
}

static void add_executable(const Walk *walk, const char *arguments, const char *text,
                           GHashTable *variables)
{
    g_autofree char *spelled = pattern_capture("^\\s*\"?([\\w${}.+-]+)", arguments);
    g_auto(GStrv) words = arguments_of(arguments, variables);
    if (!spelled || !words[0] || !pattern_matches("\\A[\\w.+-]+\\z", words[0]) ||
        g_strcmp0(words[1], "IMPORTED") == 0 || g_strcmp0(words[1], "ALIAS") == 0)
        return;
    g_autofree char *renamed = property_of(spelled, "OUTPUT_NAME", text, variables);
    g_autofree char *own = property_of(spelled, "RUNTIME_OUTPUT_DIRECTORY", text, variables);
    const char *moved =
        own ? own : g_hash_table_lookup(variables, "CMAKE_RUNTIME_OUTPUT_DIRECTORY");
    moved = moved ? moved : g_hash_table_lookup(variables, "EXECUTABLE_OUTPUT_PATH");
    moved = moved && !strstr(moved, UNKNOWN) ? moved : ".";
    const char *start =
        *moved == *TOP ? "" : g_hash_table_lookup(variables, "CMAKE_CURRENT_BINARY_DIR");
    g_autofree char *exe = g_build_filename(start, moved, renamed ? renamed : words[0], NULL);

    g_autoptr(GString) options = g_string_new(NULL);
    pointers_for_each (const char, condition, walk->conditions)
        g_string_append(options, condition);
    g_autofree char *build =
        g_strdup_printf(CMAKE_CONFIGURE "%s {options} && cmake --build om-build --target %s",
                        options->str, words[0]);
    Program *program =
        programs_add(walk->programs, exe + strspn(exe, TOP "/"), build, options->len == 0);
    g_autofree char *links =
        g_strdup_printf("(?i:target_link_libraries)\\s*\\(\\s*\"?\\Q%s\\E\"?(?=\\s)[^)]*[\\s\"]("
                        "benchmark::|-l)?benchmark(_main)?[\\s\")]",
                        spelled);
    if (program)
        program->is_google_benchmark = pattern_matches(links, text);
}

static char *options_needed(const Walk *walk, char **condition)
{
    GString *options = g_string_new(NULL);
    for (char **word = condition; *word; word++)
        if (g_hash_table_contains(walk->options_off, *word) &&
            (word == condition || strcmp(word[-1], "AND") == 0))
            g_string_append_printf(options, " -D%s=ON", *word);
    return g_string_free(options, FALSE);
}

static void read_folder(Walk *walk, const char *folder, GHashTable *inherited);

// NOLINTNEXTLINE(misc-no-recursion): folders nest, up to a number of files.
static void obey(Walk *walk, const char *command, char **words, const char *folder,
                 GHashTable *variables)
{
    GPtrArray *conditions = walk->conditions;
    if (pattern_matches("\\A(else|elseif|endif)\\z", command) && conditions->len)
        g_ptr_array_remove_index(conditions, conditions->len - 1);
    if (pattern_matches("\\A(if|else|elseif)\\z", command))
        g_ptr_array_add(conditions,
                        strcmp(command, "else") == 0 ? g_strdup("") : options_needed(walk, words));
    if (!words[0])
        return;
    if (strcmp(command, "set") == 0 && words[1]) {
        build_variables_set(variables, words[0], words[1]);
    } else if (strcmp(command, "project") == 0) {
        build_variables_set(variables, "PROJECT_NAME", words[0]);
        if (!g_hash_table_contains(variables, "CMAKE_PROJECT_NAME"))
            build_variables_set(variables, "CMAKE_PROJECT_NAME", words[0]);
        build_variables_set(variables, "PROJECT_BINARY_DIR",
                            g_hash_table_lookup(variables, "CMAKE_CURRENT_BINARY_DIR"));
        build_variables_set(variables, "PROJECT_SOURCE_DIR",
                            g_hash_table_lookup(variables, "CMAKE_CURRENT_SOURCE_DIR"));
    } else if (strcmp(command, "option") == 0 && words[1]) {
        if (pattern_matches("\\A\\w+\\z", words[0]) &&
            (!words[2] || pattern_matches("(?i)^(off|no|false|0)$", words[2])))
            g_hash_table_add(walk->options_off, g_strdup(words[0]));
    } else if (strcmp(command, "add_subdirectory") == 0) {
        g_autofree char *inner = *words[0] == *TOP ? g_build_filename(".", words[0] + 1, NULL)
                                                   : g_build_filename(folder, words[0], NULL);
        read_folder(walk, inner, variables);
    }
}

// NOLINTNEXTLINE(misc-no-recursion)
static void read_folder(Walk *walk, const char *folder, GHashTable *inherited)
{
    g_autofree char *path = g_build_filename(folder, "CMakeLists.txt", NULL);
    if (walk->files_read++ >= MOST_FILES)
        return;
    g_autoptr(GHashTable) variables = build_variables_new(inherited);
    g_hash_table_insert(variables, g_strdup("CMAKE_CURRENT_BINARY_DIR"),
                        g_build_filename(TOP "/om-build", folder, NULL));
    g_hash_table_insert(variables, g_strdup("CMAKE_CURRENT_SOURCE_DIR"),
                        g_build_filename(TOP, folder, NULL));
    g_autofree char *text = build_file_read(path);
    matches_for_each (call, "^[ \\t]*(\\w+)\\s*\\(((?:\"[^\"\\n]*+\"|[^)])*+)", text) {
        g_autofree char *command = g_ascii_strdown(call[1], -1);
        g_auto(GStrv) words = arguments_of(call[2], variables);
        if (strcmp(command, "add_executable") == 0)
            add_executable(walk, call[2], text, variables);
        else
            obey(walk, command, words, folder, variables);
    }
}

void programs_of_cmake(GPtrArray *programs, const char *file_name G_GNUC_UNUSED)
{
    g_autoptr(GHashTable) off = word_table_new(NULL);
    g_autoptr(GPtrArray) conditions = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) variables = build_variables_new(NULL);
    build_variables_set(variables, "CMAKE_BINARY_DIR", TOP "/om-build");
    build_variables_set(variables, "CMAKE_SOURCE_DIR", TOP);
    read_folder(&(Walk){programs, off, conditions, 0}, ".", variables);
}
