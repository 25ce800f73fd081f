#include "runners/builds/project/arrival.h"

#include "matrix/each.h"
#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/project/products.h"
#include "runners/builds/project/strays.h"
#include "runners/builds/project/tree.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"

// A library that the project built, but that the program would load from elsewhere.
static char *find_foreign_library(const Build *build)
{
    g_autofree char *program = products_program(build);
    g_autoptr(GPtrArray) all = child_libraries(program);
    g_autoptr(GPtrArray) own = products_libraries(build);
    for (guint i = 0; i < all->len; i++) {
        if (g_ptr_array_find_with_equal_func(own, all->pdata[i], g_str_equal, NULL))
            continue;
        g_autofree char *name = g_path_get_basename(all->pdata[i]);
        g_autofree char *pattern = g_strdup_printf("^/tree/(.*/)?\\Q%s\\E$", name);
        g_autoptr(GPtrArray) built = build_files(build, pattern);
        if (built->len && !tree_is_leftover(built->pdata[0]))
            return g_strdup(all->pdata[i]);
    }
    return NULL;
}

static char *explain_missing_program(const Build *build, const GPtrArray *calls)
{
    const char *exe = build->recipe->workload->exe;
    g_autofree char *name = g_path_get_basename(exe);
    g_autofree char *pattern = g_strdup_printf("^/tree/(.*/)?\\Q%s\\E$", name);
    g_autoptr(GPtrArray) namesakes = build_files(build, pattern);
    for (guint i = 0; i < namesakes->len; i++)
        if (products_link(calls, namesakes->pdata[i]))
            return g_strdup_printf(
                "the build made no program '%s'; did you mean exe = \"%s\"?", exe,
                path_within(namesakes->pdata[i], build->folder) + strlen("tree/"));
    return g_strdup_printf("the build made no program '%s'; 'exe' is a path within 'dir'", exe);
}

char *arrival_check_compilers(const Build *build)
{
    g_autoptr(GPtrArray) calls = calls_of_build(build);
    if (!g_file_test(build->exe, G_FILE_TEST_IS_REGULAR) ||
        !g_file_test(build->exe, G_FILE_TEST_IS_EXECUTABLE))
        return explain_missing_program(build, calls);
    char *stray = strays_find_linked(build, calls);
    if (stray)
        return stray;
    g_autofree char *foreign = find_foreign_library(build);
    return foreign ? g_strdup_printf("the program would load %s, not the cell's own", foreign)
                   : NULL;
}

static gboolean feeds(const Call *call, const Call *link, GPtrArray *link_inputs)
{
    g_autofree char *output = call_output(call);
    return call == link ||
           (output && g_ptr_array_find_with_equal_func(link_inputs, output, g_str_equal, NULL));
}

// Other programs, and members of archives that nothing needs, are rightly without a profile. So
// the program's own objects must have theirs, and something must.
char *arrival_check_profile(const Build *build)
{
    g_autoptr(GPtrArray) calls = calls_of_build(build);
    g_autofree char *program = products_program(build);
    const Call *link = products_link(calls, program);
    g_autoptr(GPtrArray) inputs = link ? call_inputs(link) : g_ptr_array_new();
    g_autofree char *first = NULL;
    guint clean = 0;
    for (guint i = 0; i < calls->len; i++) {
        const Call *call = calls->pdata[i];
        char *problem = build->toolchain->family->check_profile_use(build, call->messages);
        if (problem && feeds(call, link, inputs))
            return problem;
        clean += problem ? 0 : call_count_sources(call);
        if (!first)
            first = g_steal_pointer(&problem);
        g_free(problem);
    }
    g_autoptr(GPtrArray) counts = build_files(build, "^/profile/.*\\.gcda$");
    return clean < MAX(counts->len, 1) ? g_steal_pointer(&first) : NULL;
}

// The wrapper puts the project's own -fno-lto last.
static gboolean is_kept_out_of_lto(const Call *call)
{
    return g_str_equal(call->argv[g_strv_length(call->argv) - 1], "-fno-lto");
}

char *arrival_check_lto(const Build *build)
{
    g_autoptr(GPtrArray) calls = calls_of_build(build);
    g_auto(GStrv) objects = NULL;
    gboolean any_allowed = FALSE;
    pointers_for_each (const Call, call, calls) {
        if (is_kept_out_of_lto(call))
            continue;
        any_allowed = any_allowed || call_count_sources(call);
        g_autofree char *output = call_links(call) ? NULL : call_output(call);
        if (output && g_str_has_suffix(output, ".o") && g_file_test(output, G_FILE_TEST_EXISTS))
            words_append(&objects, output);
    }
    if (!any_allowed)
        return g_strdup("the project compiles every file with -fno-lto");
    // A call that compiles and links at once keeps no object to look at.
    return objects ? build->toolchain->family->check_lto(build, WORDS(objects)) : NULL;
}
