#include "runners/campaign/differences.h"

#include "matrix/each.h"
#include "matrix/experiment/run.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/inputs/reads.h"
#include "runners/builds/inputs/sources.h"
#include "runners/builds/project/products.h"
#include "runners/builds/project/project.h"
#include "runners/builds/project/tree.h"
#include "runners/builds/revision.h"
#include "runners/process/folder.h"

#define VARY_OPTION "For the project's build, give a level 'options', and put {options} in 'build'"
#define COMMENT_OR_STRING "/\\*(?s:.*?)\\*/|//.*|\"(?:[^\"\\\\\\n]|\\\\.)*+\""

// Whether `text` has `name` as a whole word, after what the pattern `before` matches.
static gboolean has_word(const char *text, const char *before, const char *name)
{
    g_autofree char *pattern = g_strdup_printf("%s(?<!\\w)\\Q%s\\E(?!\\w)", before, name);
    g_auto(GStrv) match = strstr(text, name) ? pattern_first(pattern, text) : NULL;
    return match != NULL;
}

// The project's build script that names a variable, or NULL. Borrowed.
static const char *find_script_naming(const Build *build, const char *name)
{
    pointers_for_each (const char, path, sources_files(build)) {
        const gboolean is_script =
            globs_match("*/[Mm]akefile* */GNUmakefile *.mk */CMakeLists.txt *.cmake */meson* "
                        "*/configure* */build.sh",
                        path) &&
            source_language(path) == LANGUAGE_NONE;
        g_autofree char *text = is_script ? file_read_text(path) : NULL;
        if (text && has_word(text, "", name))
            return path_within(path, build_project(build));
    }
    return NULL;
}

static char *check_macro(const Build *build, const char *name)
{
    // These belong to the compiler and its libraries, which know when they matter.
    if (*name == '_' || g_str_equal(name, "NDEBUG"))
        return NULL;
    const gboolean is_project = build->recipe->workload->build != NULL;
    const char *script = is_project ? find_script_naming(build, name) : NULL;
    if (script)
        return g_strdup_printf("it went to the compiler as a macro, and not to %s. " VARY_OPTION,
                               script);
    g_autoptr(Reads) reads = reads_of_build(build);
    gboolean is_named = FALSE;
    pointers_for_each (const char, path, reads->files) {
        if (paths_have(reads->linked, path))
            continue;
        g_autofree char *whole = file_read_text(path);
        g_autofree char *text =
            pattern_replace(COMMENT_OR_STRING, strstr(whole, name) ? whole : "", " ");
        is_named = is_named || has_word(text, "", name);
        if (has_word(text, "^\\s*#\\s*(define|undef)\\s+", name) &&
            !has_word(text, "(ifndef|!\\s*defined)[\\s(]*", name))
            return g_strdup_printf("%s sets the macro itself", strrchr(path, '/') + 1);
    }
    if (is_named)
        return NULL;
    return g_strconcat("no source names the macro ", name, is_project ? ". " VARY_OPTION : "",
                       NULL);
}

static char *check_search_folder(const Build *build, const char *typed)
{
    g_autoptr(Reads) reads = reads_of_build(build);
    owned_for_each (const Call, call, calls_of_build(build)) {
        g_autofree char *spelled = g_canonicalize_filename(typed, call->folder);
        g_autofree char *folder = realpath(spelled, NULL);
        pointers_for_each (const char, path, reads->files) {
            g_autofree char *plain = g_canonicalize_filename(path, NULL);
            if (folder && (path_within(plain, folder) || path_within(plain, spelled)))
                return NULL;
        }
    }
    return g_strdup("the build read nothing from that folder");
}

// GStrv: each flag that means nothing unless the sources take it up, as its option and operand.
static GPtrArray *list_passive_flags(const Recipe *recipe)
{
    g_autofree char *lines = g_strjoinv("\n", recipe->flags);
    return pattern_all("^(?:-Wp,)?(-[DUIL]|-isystem|-iquote)\n?(.+)", lines);
}

// A folder is the same folder under any option.
static gboolean is_same_flag(gconstpointer first, gconstpointer second)
{
    const char *const *a = first, *const *b = second;
    return g_str_equal(a[2], b[2]) && g_str_equal(a[1], "-U") == g_str_equal(b[1], "-U");
}

// Of the flags that `build` has and `other` lacks.
static char *find_unreached_flag(const Build *build, const Build *other)
{
    g_autoptr(GPtrArray) others = list_passive_flags(other->recipe);
    owned_for_each (char *const, flag, list_passive_flags(build->recipe)) {
        if (g_ptr_array_find_with_equal_func(others, flag, is_same_flag, NULL))
            continue;
        g_autofree char *name = g_strndup(flag[2], strcspn(flag[2], "=(:"));
        g_autofree char *reason = NULL;
        if (strchr("DU", flag[1][1]))
            reason = check_macro(build, name);
        else if (!build->checkout)
            reason = check_search_folder(build, flag[2]);
        if (reason)
            return g_strdup_printf("%s%s changed nothing: %s", flag[1], flag[2], reason);
    }
    return NULL;
}

// Of the options that `build` has and `other` lacks. Make takes a misspelt one in silence, and
// CMake and configure only warn. Their own options are named by no script, and Meson knows its own.
static char *find_unknown_option(const Build *build, const Build *other)
{
    for (char **option = build->recipe->options; option && *option; option++) {
        g_autofree char *name = pattern_capture(
            "^(?|(?:-D)?([A-Z]\\w*)(?::\\w+)?=|--(?:enable|disable|with|without)-([\\w-]+))",
            *option);
        if (name &&
            !(other->recipe->options && g_strv_contains(WORDS(other->recipe->options), *option)) &&
            !globs_match("CMAKE_* BUILD_SHARED_LIBS CC CXX FC *FLAGS LDLIBS LIBS", name) &&
            !find_script_naming(build, name))
            return g_strdup_printf("%s changed nothing: no build file names %s", *option, name);
    }
    return NULL;
}

static char *find_unreached(const Build *build, const Build *other)
{
    char *problem = find_unreached_flag(build, other);
    return problem ? problem : find_unknown_option(build, other);
}

static gboolean is_made(const Build *build)
{
    return build->status == STATUS_PENDING && build->toolchain;
}

// The first problem of the two cells' flags. In a suite, a flag need reach only one workload.
static char *check_flags(const Plan *plan, GHashTable *code, guint base, guint cell)
{
    g_autofree char *first = NULL;
    for (guint i = 0; i < plan->experiment->workloads->len; i++) {
        const Build *a = plan_builds(plan, i)[base], *b = plan_builds(plan, i)[cell];
        if (!is_made(a) || !is_made(b))
            continue;
        if (g_hash_table_lookup(code, a) != g_hash_table_lookup(code, b))
            return NULL;
        g_autofree char *problem = find_unreached(b, a);
        problem = problem ? problem : find_unreached(a, b);
        if (!problem)
            return NULL;
        if (!first)
            first = g_steal_pointer(&problem);
    }
    return g_steal_pointer(&first);
}

static gboolean program_could_read(const Build *build, const char *name)
{
    const Workload *workload = build->recipe->workload;
    g_auto(GStrv) texts = run_texts(workload, NULL, (const char *[]){workload->run, NULL});
    g_autofree char *commands = g_strjoinv("\n", texts);
    g_autofree char *program = products_program(build);
    g_autoptr(GPtrArray) files = child_libraries(program);
    g_ptr_array_add(files, g_steal_pointer(&program));
    g_ptr_array_extend_and_steal(files, folder_command_inputs(WORDS(texts), workload->dir));
    gboolean could = strstr(commands, name) != NULL;
    pointers_for_each (const char, path, files) {
        g_autofree char *bytes = could ? NULL : file_read_text(path);
        could = could || has_word(bytes, "", name);
    }
    return could;
}

// A level's `env` reaches only the program.
static char *check_env(const Build *build)
{
    const char *command = build->recipe->workload->build;
    for (char **setting = build->recipe->level_env; setting && *setting; setting++) {
        g_autofree char *name = g_strndup(*setting, strcspn(*setting, "="));
        const gboolean is_for_builds =
            globs_match("CC CXX FC *FLAGS LDLIBS CPATH LIBRARY_PATH CMAKE_*", name) ||
            (command && !globs_match("LD_* PATH", name) &&
             (has_word(command, "", name) || find_script_naming(build, name)));
        if (is_for_builds && !program_could_read(build, name))
            return g_strdup_printf("a level's 'env' reaches the program and not its build, and the "
                                   "program does not read %s. Give the compiler and its flags as "
                                   "levels%s",
                                   name, command ? ". " VARY_OPTION : "");
    }
    return NULL;
}

static void refuse_pair(const Plan *plan, GHashTable *code, guint base, guint cell)
{
    g_autofree char *of_flags = check_flags(plan, code, base, cell);
    for (guint i = 0; i < plan->experiment->workloads->len; i++) {
        Build *a = plan_builds(plan, i)[base], *b = plan_builds(plan, i)[cell];
        if (a != b && is_made(a) && is_made(b) &&
            g_hash_table_lookup(code, a) == g_hash_table_lookup(code, b))
            build_fail_if(b, STATUS_BUILD_FAILED, "",
                          of_flags ? g_strdup(of_flags) : revision_check_alike(a, b));
    }
}

// From each build to an interned name for its code, which equal builds share.
static GHashTable *name_code(const Plan *plan)
{
    GHashTable *code = g_hash_table_new(NULL, NULL);
    pointers_for_each (Build, build, plan->builds) {
        g_autofree char *digest = is_made(build) ? build_code_digest(build) : NULL;
        g_hash_table_insert(code, build, (gpointer)g_intern_string(digest ? digest : build->key));
    }
    return code;
}

static char *describe_links_left_out(const Build *build)
{
    g_auto(GStrv) names = NULL;
    pointers_for_each (const TreeEntry, entry, sources_entries(build))
        if (entry->kind == TREE_TOO_LARGE)
            words_append(&names, entry->name);
    g_autofree char *list = names ? words_join(WORDS(names)) : NULL;
    return list ? g_strdup_printf(
                      "The project's copy lacks what is linked as %s, which is too large "
                      "to copy. A build that needs it must name its real path.",
                      list)
                : NULL;
}

static char *describe_untracked(const Build *build)
{
    g_auto(GStrv) names = revision_list_untracked(build);
    g_autofree char *list = words_join(WORDS(names));
    return *names
               ? g_strdup_printf(
                     "Every revision was built with your own %s, which git does not track.", list)
               : NULL;
}

char *differences_caveat(const Build *build)
{
    const Recipe *recipe = build->recipe;
    g_autofree char *options = recipe->options ? words_join(WORDS(recipe->options)) : NULL;
    if (options && recipe->lto != LTO_OFF && recipe_leaves_lto(recipe))
        return g_strdup_printf("With %s the project turns on LTO itself, even at lto=off; only "
                               "-fno-lto among the flags overrules that.",
                               *options ? options : "its default options");
    return build->recipe->workload->build ? describe_links_left_out(build)
                                          : describe_untracked(build);
}

// What is missing from the copy may be why its build failed.
static void explain_failure(Build *build)
{
    g_autofree char *links =
        build->status == STATUS_BUILD_FAILED ? describe_links_left_out(build) : NULL;
    if (links)
        build_fail(build, build->status, g_strconcat(build->detail, ". ", links, NULL));
}

void differences_refuse_unreached(const Plan *plan)
{
    const Grid *grid = plan->experiment->grid;
    g_autoptr(GHashTable) code = name_code(plan);
    pointers_for_each (Build, build, plan->builds) {
        explain_failure(build);
        if (is_made(build) && recipe_leaves_lto(build->recipe))
            project_note_lto(build);
    }
    // The baseline goes first, so that it is the other cell that fails.
    for (guint cell = 0; cell < grid->cells->len; cell++)
        if (cell != grid->baseline)
            refuse_pair(plan, code, grid->baseline, cell);
    for (guint cell = 0; cell < grid->cells->len; cell++)
        for (guint base = 0; cell != grid->baseline && base < cell; base++)
            refuse_pair(plan, code, base, cell);
    pointers_for_each (Build, build, plan->builds)
        if (is_made(build) && build->recipe->links)
            build_fail_if(build, STATUS_BUILD_FAILED, "", check_env(build));
}
