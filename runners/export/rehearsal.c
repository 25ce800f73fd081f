// Trying an export: the workload is built with it as a user would, and its code is compared.
#include "matrix/words.h"
#include "runners/binary/identity.h"
#include "runners/builds/project/products.h"
#include "runners/builds/project/project.h"
#include "runners/export/bundle.h"
#include "runners/process/folder.h"

#include <string.h>

static char *compare_code(const Build *measured, const Build *rehearsal)
{
    const gboolean is_project = measured->recipe->workload->build != NULL;
    g_autoptr(GPtrArray) binaries =
        is_project ? products_libraries(measured) : g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(binaries, is_project ? products_program(measured) : g_strdup(measured->exe));
    g_autofree char *real_folder = realpath(measured->folder, NULL);
    for (guint i = 0; i < binaries->len; i++) {
        const char *name = path_within(binaries->pdata[i], measured->folder);
        name = name ? name : path_within(binaries->pdata[i], real_folder);
        g_autofree char *path = name ? build_path(rehearsal, name) : NULL;
        if (path && !identity_same_functions(binaries->pdata[i], path))
            return g_strdup_printf("%s is not the code that was measured", path);
    }
    return NULL;
}

gboolean rehearse(const Bundle *bundle, char **problem, GError **error)
{
    const Workload *workload = bundle->build->recipe->workload;
    Build elsewhere = *bundle->build;
    g_autofree char *folder = elsewhere.folder =
        g_build_filename(bundle->build->cache->root, "export" SCRATCH_NAME, NULL);
    if (!folder_reset(folder, error) || (workload->build && !project_copy(&elsewhere, error)))
        return FALSE;
    g_autofree char *tree = build_tree(&elsewhere);
    g_autofree char *log = build_path(&elsewhere, BUILD_LOG_NAME);
    g_autofree char *command = settings_build_command(bundle);
    const char *script =
        "unset MAKEFLAGS MAKELEVEL MFLAGS OPTMATRIX_ENV; B=$1; . \"$2/env.sh\"; eval \"$3\"";
    Child child = {0};
    if (!child_run(&child,
                   &(ChildSpec){.argv = (const char *[]){"sh", "-ec", script, "sh", folder,
                                                         bundle->folder, command, NULL},
                                .folder = tree ? tree : workload->root,
                                .environment = WORDS(bundle->build->environment),
                                .log_path = log},
                   error))
        return FALSE;
    *problem = child.wait_status ? g_strdup_printf("the build fails; see %s", log)
                                 : compare_code(bundle->build, &elsewhere);
    if (!*problem)
        folder_remove(folder);
    return TRUE;
}
