#include "runners/builds/project/products.h"

#include "matrix/each.h"
#include "matrix/words.h"
#include "runners/binary/identity.h"
#include "runners/binary/image.h"
#include "runners/builds/project/tree.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"

#include <math.h>

char *products_program(const Build *build)
{
    g_autofree char *folder = g_path_get_dirname(build->exe);
    g_autofree char *name = g_path_get_basename(build->exe);
    g_autofree char *hidden = g_build_filename(folder, ".libs", name, NULL);
    return g_strdup(g_file_test(hidden, G_FILE_TEST_IS_EXECUTABLE) ? hidden : build->exe);
}

GPtrArray *products_libraries(const Build *build)
{
    g_autofree char *program = products_program(build);
    g_autofree char *top = realpath(build->folder, NULL);
    GPtrArray *libraries = build->recipe->workload->build ? child_libraries(program) : paths_new();
    pointers_for_each_back (const char, path, libraries) {
        g_autofree char *real = realpath(path, NULL);
        if (!real || !top || !path_within(real, top))
            g_ptr_array_remove_index(libraries, path_index);
    }
    return libraries;
}

// Probes leave neither their inputs nor their outputs behind; a program that was renamed leaves
// its inputs.
static gboolean output_was_moved(const Call *call, const char *output)
{
    g_autoptr(GPtrArray) inputs = call_inputs(call);
    return !g_file_test(output, G_FILE_TEST_EXISTS) && inputs->len &&
           g_file_test(inputs->pdata[0], G_FILE_TEST_EXISTS);
}

const Call *products_writer(const GPtrArray *calls, const char *path)
{
    pointers_for_each_back (const Call, call, calls)
        if (call_links(call) && call_wrote(call, path))
            return call;
    return NULL;
}

const Call *products_link(const GPtrArray *calls, const char *path)
{
    const Call *writer = products_writer(calls, path), *moved = NULL;
    g_autofree char *digest = writer ? NULL : identity_digest(path, NULL);
    if (!digest)
        return writer;
    pointers_for_each_back (const Call, call, calls) {
        g_autofree char *output = call_links(call) ? call_output(call) : NULL;
        g_autofree char *other = output ? identity_digest(output, NULL) : NULL;
        if (g_strcmp0(digest, other) == 0)
            return call;
        if (output && !moved && output_was_moved(call, output))
            moved = call;
    }
    return moved;
}

GPtrArray *products_linked(const Build *build)
{
    GPtrArray *paths = paths_new();
    g_ptr_array_add(paths, products_program(build));
    owned_for_each (const Call, call, calls_of_build(build))
        if (call_links(call))
            g_ptr_array_add(paths, call_output(call));
    paths_sort(paths);
    return paths;
}

GPtrArray *products_made(const Build *build)
{
    // What compilers and build systems keep for themselves.
    static const char wanted[] =
        "^/tree/(?!(.*/)?(\\.git|CMakeFiles|meson-\\w+|\\.deps|autom4te\\.cache)/)"
        "(?!.*\\.(o|a|d|lo|la|lai|mod|gch|pch|dwo|gcno|log|cmake|ninja|pc)$)"
        "(?!(.*/)?(Makefile|CMakeCache\\.txt|compile_commands\\.json|config\\.status|libtool|"
        "\\.ninja_\\w+)$)";
    g_autofree char *tree = build_tree(build);
    GPtrArray *paths = tree ? build_files(build, wanted) : g_ptr_array_new();
    pointers_for_each_back (const char, path, paths)
        if (tree_is_copy(tree, build_project(build), path_within(path, tree)))
            g_ptr_array_remove_index(paths, path_index);
    return paths;
}

gboolean products_is_binary(const char *path)
{
    g_autoptr(Image) image = file_starts_with(path, "\177ELF") ? image_open(path) : NULL;
    return image && !image->is_object;
}

double products_text_bytes(const Build *build)
{
    g_autoptr(GPtrArray) paths = products_libraries(build);
    g_ptr_array_add(paths, products_program(build));
    double bytes = 0;
    pointers_for_each (const char, path, paths)
        bytes += fmax(identity_text_bytes(path), 0);
    return bytes;
}
