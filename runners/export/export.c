#include "runners/export/export.h"

#include "matrix/each.h"
#include "matrix/embedded.h"
#include "matrix/error.h"
#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/inputs/digest.h"
#include "runners/export/bundle.h"
#include "runners/process/folder.h"

#include <string.h>

// In a workload's own folder. It holds the folder's name, so a copy or a renamed one is the user's.
#define PART_MARK ".optmatrix-part"

static gboolean is_export(const char *folder)
{
    g_autofree char *mark = g_build_filename(folder, EXPORT_MARK, NULL);
    return g_file_test(mark, G_FILE_TEST_EXISTS);
}

Outbox *export_open(const char *folder, const char *part, GError **error)
{
    g_autofree char *path = g_build_filename(folder, part, NULL);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    // It is to go on PATH.
    if (strpbrk(absolute, ":\n")) {
        fail_input(error, "the path of an export cannot hold a colon or a newline: %s", absolute);
        return NULL;
    }
    g_autoptr(GError) problem = NULL;
    g_autoptr(Outbox) outbox = outbox_open(path, &problem);
    if (!outbox)
        fail_input(error, "%s", problem->message);
    return outbox && outbox_put(outbox, EXPORT_MARK, "", 0, error) &&
                   (!part || outbox_put(outbox, PART_MARK, part, -1, error))
               ? g_steal_pointer(&outbox)
               : NULL;
}

gboolean export_remove_parts(const char *folder, const char *const *keep, GError **error)
{
    g_auto(GStrv) names = folder_entries(folder, "");
    for (char **name = names; *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        g_autofree char *mark = g_build_filename(path, PART_MARK, NULL);
        g_autofree char *part = file_read_text(mark);
        if (strcmp(part, *name) != 0 || g_strv_contains(keep, *name) ||
            g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            continue;
        g_autoptr(Outbox) outbox = outbox_open(path, error);
        if (!outbox || !outbox_deliver(outbox, "", error))
            return FALSE;
    }
    return TRUE;
}

// Refuses to mix an export into a folder that has files of the same names for another purpose.
static gboolean check_folder(const Outbox *outbox, GError **error)
{
    g_auto(GStrv) names = folder_entries(outbox->staging, "");
    for (char **name = names; *name && !is_export(outbox->folder); name++) {
        g_autofree char *path = g_build_filename(outbox->folder, *name, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return fail_input(error,
                              "%s is no earlier export, and has a '%s' of its own; name a new "
                              "folder with --to",
                              outbox->folder, *name);
    }
    return TRUE;
}

gboolean export_check_not_in_use(GError **error)
{
    g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", -1);
    for (char **bin = folders; *bin; bin++) {
        g_autofree char *folder = g_path_get_dirname(*bin);
        if (g_str_has_suffix(*bin, "/bin") && is_export(folder))
            return fail_input(error,
                              "this shell has sourced %s/env.sh, whose compilers add flags of "
                              "their own; use another shell",
                              folder);
    }
    return TRUE;
}

char *export_identity(const Build *build)
{
    const Recipe *recipe = build->recipe;
    if (recipe->pgo != PGO_OFF || recipe->bolt)
        return g_strdup(build->key);
    g_autofree char *command = recipe_describe(recipe);
    g_autofree char *libs = words_join(WORDS(recipe->workload->libs));
    return g_strjoin("\n", command, libs, recipe->workload->build ? recipe->workload->dir : NULL,
                     NULL);
}

gboolean bundle_write(const Bundle *bundle, const char *name, char *text, gboolean executable,
                      GError **error)
{
    g_autofree char *taken = text;
    g_autofree char *path = g_build_filename(bundle->outbox->staging, name, NULL);
    return g_file_set_contents_full(path, taken, -1, G_FILE_SET_CONTENTS_NONE,
                                    executable ? 0777 : 0666, error);
}

const Making *bundle_final_making(const Bundle *bundle)
{
    const Making *making = NULL;
    for (guint i = 0; i < bundle->planned->phases->len; i++) {
        const BuildPhase *phase = bundle->planned->phases->pdata[i];
        making = phase->making ? phase->making : making;
    }
    return making;
}

gboolean bundle_counts_by_unit(const Bundle *bundle)
{
    const Pgo pgo = bundle->build->recipe->pgo;
    return bundle->build->toolchain->family->keep_profile && pgo != PGO_OFF && pgo != PGO_SAMPLED;
}

// A Makefile that names its compiler finds these on PATH, as it did when it was measured.
static gboolean link_tools(const Bundle *bundle, GError **error)
{
    // CMake ignores $AR, and looks for an archiver by the compiler's family.
    g_auto(GStrv) names = g_strsplit("cc gcc clang c++ g++ clang++ gfortran ar ranlib nm gcc-ar "
                                     "gcc-ranlib gcc-nm llvm-ar llvm-ranlib llvm-nm",
                                     " ", -1);
    g_autofree char *measured = build_path(bundle->build, "bin");
    g_autoptr(GDir) dir = g_dir_open(measured, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));)
        words_append(&names, name);
    for (char **name = names; *name; name++) {
        g_autofree char *link = g_build_filename("bin", *name, NULL);
        if (!outbox_put_link(bundle->outbox, link, "../compile.sh", error))
            return FALSE;
    }
    return TRUE;
}

// A project's tree, or else the deepest folder that holds all the sources.
static char *find_top(const Build *build)
{
    const Workload *workload = build->recipe->workload;
    char *top = build_tree(build);
    for (char **source = workload->sources; !workload->build && *source; source++) {
        g_autofree char *path = g_canonicalize_filename(*source, workload->root);
        for (top = top ? top : g_path_get_dirname(path); !path_within(path, top);) {
            g_autofree char *below = top;
            top = g_path_get_dirname(below);
        }
    }
    return top;
}

// A header that changes whenever the rest does; see compile.sh. It lies with the profile, if any.
static gboolean write_stamp(const Bundle *bundle, GError **error)
{
    g_autoptr(GPtrArray) files = folder_list_files(bundle->outbox->staging);
    g_autoptr(GChecksum) all = g_checksum_new(G_CHECKSUM_MD5);
    pointers_for_each (const char, file, files) {
        g_autofree char *digest = digest_file(file);
        g_checksum_update(all, (const guchar *)digest, -1);
    }
    return bundle_write(
        bundle, bundle->build->recipe->pgo == PGO_OFF ? "stamp.h" : "profile/stamp.h",
        g_strdup_printf("#line 1 \"<optmatrix %s>\"\n", g_checksum_get_string(all)), FALSE, error);
}

// It is tried where it lies, and so with any edits that the user has made.
static gboolean write_and_try(Bundle *bundle, char **problem, GError **error)
{
    Outbox *outbox = bundle->outbox;
    if (!bundle_write(bundle, "compile.sh", g_strdup(embedded("runners/export/compile.sh")), TRUE,
                      error) ||
        !bundle_write(bundle, "spell.awk", g_strdup(embedded("runners/export/spell.awk")), FALSE,
                      error) ||
        !link_tools(bundle, error) || !units_write(bundle, error) ||
        !settings_write(bundle, error) || !scripts_write(bundle, error) ||
        !write_stamp(bundle, error) || !check_folder(outbox, error) ||
        !outbox_make_room(outbox, "profile", error) || !outbox_deliver(outbox, "", error) ||
        !rehearse(bundle, problem, error))
        return FALSE;
    if (!*problem || !bundle->build->recipe->workload->build)
        return TRUE;
    // CFLAGS in the environment displace a project's own `CFLAGS ?=`. The wrappers need none.
    g_debug("export: %s; trying again without CFLAGS", *problem);
    g_clear_pointer(problem, g_free);
    bundle->sets_flags = FALSE;
    return settings_write(bundle, error) && outbox_deliver(outbox, "", error) &&
           rehearse(bundle, problem, error);
}

gboolean export_build(Outbox *outbox, const Build *build, const char *cell_id, const char *price,
                      char **problem, GError **error)
{
    Workload workload = *build->recipe->workload;
    workload.dir = "."; // the scripts train there
    Recipe *recipe = recipe_copy(build->recipe);
    recipe->workload = &workload;
    g_autoptr(Build) planned = build_plan_for_script(recipe, build->toolchain, build);
    g_autofree char *top = find_top(build_compiled(build));
    g_autofree char *folder = g_canonicalize_filename(outbox->folder, NULL);
    Bundle bundle = {outbox, folder, cell_id, price, build_compiled(build), planned, top, TRUE};
    return write_and_try(&bundle, problem, error);
}
