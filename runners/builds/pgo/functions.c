#include "runners/builds/pgo/functions.h"

#include "matrix/each.h"
#include "matrix/words.h"
#include "runners/binary/names.h"
#include "runners/builds/family.h"
#include "runners/process/folder.h"

#define LIST_NAME "trained-functions"
// Of each: its peak, its file and its name.
#define LIST_TYPE "a(tayay)"

const char *trained_function_id(const TrainedFunction *function)
{
    if (!*function->file)
        return function->name;
    return word_intern(g_strdup_printf("%s (%s)", function->name, function->file));
}

gboolean training_keeps(const Build *build, const char *id)
{
    return !build->recipe->profile_subset ||
           g_strv_contains(WORDS(build->recipe->profile_subset), id);
}

// The same in every build of the workload, each of which has a copy of its own of a project.
static char *shown_path(const Build *build, const char *path)
{
    if (!g_path_is_absolute(path))
        return g_strdup(path);
    g_autofree char *plain = g_canonicalize_filename(path, NULL);
    g_autofree char *tree = build_tree(build);
    g_autofree char *real_tree = tree ? realpath(tree, NULL) : NULL;
    const char *const tops[] = {tree, real_tree, build_source_root(build)};
    for (gsize i = 0; i < G_N_ELEMENTS(tops); i++)
        if (tops[i] && path_within(plain, tops[i]))
            return g_strdup(path_within(plain, tops[i]));
    return g_steal_pointer(&plain);
}

gboolean training_note(const Build *build, GArray *functions, const char *symbol, const char *path,
                       guint64 peak)
{
    g_autofree char *origin = name_origin(symbol);
    const TrainedFunction function = {word_intern(name_readable(origin)),
                                      word_intern(shown_path(build, path)), peak};
    g_array_append_val(functions, function);
    return training_keeps(build, trained_function_id(&function));
}

gboolean training_sift(Build *build, GError **error)
{
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(TrainedFunction));
    if (!build->toolchain->family->sift_profile(build, functions, error))
        return FALSE;
    g_auto(GVariantBuilder) builder = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(LIST_TYPE));
    array_for_each (const TrainedFunction, function, functions)
        g_variant_builder_add(&builder, "(t^ay^ay)", function->peak, function->file,
                              function->name);
    g_autofree char *path = build_path(build, LIST_NAME);
    return file_write_variant(path, g_variant_builder_end(&builder), error);
}

GArray *training_functions(const Build *build)
{
    g_autofree char *path = build_path(build, LIST_NAME);
    g_autoptr(GVariant) list = file_read_variant(path, LIST_TYPE);
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(TrainedFunction));
    g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
    for (gsize i = 0; list && i < g_variant_n_children(list); i++) {
        TrainedFunction function = {0};
        guint64 peak = 0;
        g_variant_get_child(list, i, "(t^&ay^&ay)", &peak, &function.file, &function.name);
        function.file = g_intern_string(function.file);
        function.name = g_intern_string(function.name);
        // An inline function has a record in every file that uses it, and only one is linked.
        const guint index =
            array_enter(functions, indexes, trained_function_id(&function), &function);
        g_array_index(functions, TrainedFunction, index).peak += peak;
    }
    return functions;
}
