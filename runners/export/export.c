#include "runners/export/export.h"

#include "matrix/each.h"
#include "matrix/embedded.h"
#include "matrix/error.h"
#include "matrix/words.h"
#include "runners/binary/identity.h"
#include "runners/builds/family.h"
#include "runners/builds/inputs/digest.h"
#include "runners/builds/pgo/bolt.h"
#include "runners/builds/project/products.h"
#include "runners/builds/project/project.h"
#include "runners/export/files.h"
#include "runners/process/folder.h"

#include <string.h>

// Only the tool writes this file, so a folder that has it may be written again.
#define EXPORT_MARK ".optmatrix-export"
// In a workload's own folder. It holds the folder's name, so a copy or a renamed one is the user's.
#define PART_MARK ".optmatrix-part"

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
    entries_for_each (name, folder, "") {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *mark = g_build_filename(path, PART_MARK, NULL);
        g_autofree char *part = file_read_text(mark);
        if (strcmp(part, name) != 0 || g_strv_contains(keep, name) ||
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
    entries_for_each (name, outbox->staging, "")
        if (!folder_holds(outbox->folder, EXPORT_MARK) && folder_holds(outbox->folder, name))
            return fail_input(error,
                              "%s is no earlier export, and has a '%s' of its own; name a new "
                              "folder with --to",
                              outbox->folder, name);
    return TRUE;
}

gboolean export_check_not_in_use(GError **error)
{
    parts_for_each (bin, g_getenv("PATH"), ":") {
        g_autofree char *folder = g_path_get_dirname(bin);
        if (g_str_has_suffix(bin, "/bin") && folder_holds(folder, EXPORT_MARK))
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

// Takes `text`. A script is made executable.
static gboolean put(const Export *export, const char *name, char *text, GError **error)
{
    g_autofree char *taken = text;
    g_autofree char *path = g_build_filename(export->outbox->staging, name, NULL);
    return g_file_set_contents_full(path, taken, -1, G_FILE_SET_CONTENTS_NONE,
                                    g_str_has_prefix(text, "#!") ? 0777 : 0666, error);
}

static gboolean put_texts(const Export *export, GError **error)
{
    const gboolean trains = export->is_trained, bolts = export->planned->recipe->bolt;
    const struct {
        const char *name;
        gboolean is_wanted;
        const char *source;
        char *(*compose)(const Export *export);
    } files[] = {
        {"compile.sh", TRUE, .source = "runners/export/compile.sh"},
        {"spell.awk", TRUE, .source = "runners/export/spell.awk"},
        {"settings.sh", TRUE, .compose = export_settings_sh},
        {"env.sh", TRUE, .compose = export_env_sh},
        {"toolchain.cmake", TRUE, .compose = export_toolchain_cmake},
        {"README.md", TRUE, .compose = export_readme},
        {"train.sh", trains, .compose = export_train_sh},
        {"borrow.sh", trains, .source = "runners/git/borrow.sh"},
        {"bolt.sh", bolts, .compose = export_bolt_sh},
        {"rewrite.sh", bolts, .source = BOLT_SCRIPT},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(files); i++)
        if (files[i].is_wanted &&
            !put(export, files[i].name,
                 files[i].source ? g_strdup(embedded(files[i].source)) : files[i].compose(export),
                 error))
            return FALSE;
    for (BuildSystem system = 0; system < SYSTEM_COUNT; system++) {
        g_autofree char *name = g_build_filename(UPSTREAM_FOLDER, upstream_names[system], NULL);
        if (!outbox_put(export->outbox, name, export->upstream->texts[system], -1, error))
            return FALSE;
    }
    return TRUE;
}

// A Makefile that names its compiler finds these on PATH, as it did when it was measured.
static gboolean link_tools(const Export *export, GError **error)
{
    // CMake ignores $AR, and looks for an archiver by the compiler's family.
    g_auto(GStrv) names = g_strsplit("cc gcc clang c++ g++ clang++ gfortran ar ranlib nm gcc-ar "
                                     "gcc-ranlib gcc-nm llvm-ar llvm-ranlib llvm-nm",
                                     " ", -1);
    g_autofree char *bin = build_path(export->build, "bin");
    g_auto(GStrv) measured = folder_entries(bin, "");
    words_extend(&names, WORDS(measured));
    for (char **name = names; *name; name++) {
        g_autofree char *link = g_build_filename("bin", *name, NULL);
        if (!outbox_put_link(export->outbox, link, "../compile.sh", error))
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
static gboolean put_stamp(const Export *export, GError **error)
{
    g_autoptr(GChecksum) all = g_checksum_new(G_CHECKSUM_MD5);
    owned_for_each (const char, file, folder_list_files(export->outbox->staging)) {
        g_autofree char *digest = digest_file(file);
        g_checksum_update(all, (const guchar *)digest, -1);
    }
    return put(export, export->build->recipe->pgo == PGO_OFF ? "stamp.h" : "profile/stamp.h",
               g_strdup_printf("#line 1 \"<optmatrix %s>\"\n", g_checksum_get_string(all)), error);
}

// A sentence on the first binary that differs, or NULL.
static char *compare_code(const Build *measured, const Build *trial)
{
    const gboolean is_project = measured->recipe->workload->build != NULL;
    g_autoptr(GPtrArray) binaries =
        is_project ? products_libraries(measured) : g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(binaries, is_project ? products_program(measured) : g_strdup(measured->exe));
    g_autofree char *real_folder = realpath(measured->folder, NULL);
    pointers_for_each (const char, binary, binaries) {
        const char *name = path_within(binary, measured->folder);
        name = name ? name : path_within(binary, real_folder);
        g_autofree char *path = name ? build_path(trial, name) : NULL;
        if (path && !identity_same_functions(binary, path))
            return g_strdup_printf("%s is not the code that was measured", path);
    }
    return NULL;
}

// Delivers what is staged, and builds with it as a user would, and so with any edits of theirs.
// `problem` stays NULL if that gives the measured code.
static gboolean deliver_and_try(const Export *export, char **problem, GError **error)
{
    const Workload *workload = export->build->recipe->workload;
    Build trial = *export->build;
    g_autofree char *folder = trial.folder =
        g_build_filename(export->build->cache->root, "export" SCRATCH_NAME, NULL);
    if (!outbox_deliver(export->outbox, "", error) || !folder_reset(folder, error) ||
        (workload->build && !project_copy(&trial, error)))
        return FALSE;
    g_autofree char *tree = build_tree(&trial);
    g_autofree char *log = build_path(&trial, BUILD_LOG_NAME);
    g_autofree char *command = export_build_command(export);
    const char *script =
        "unset MAKEFLAGS MAKELEVEL MFLAGS OPTMATRIX_ENV; B=$1; . \"$2/env.sh\"; eval \"$3\"";
    const char *argv[] = {"sh", "-ec", script, "sh", folder, export->folder, command, NULL};
    Child child = {0};
    if (!child_run(&child,
                   &(ChildSpec){.argv = argv,
                                .folder = tree ? tree : workload->root,
                                .environment = WORDS(export->build->environment),
                                .log_path = log},
                   error))
        return FALSE;
    *problem = child.wait_status ? g_strdup_printf("the build fails; see %s", log)
                                 : compare_code(export->build, &trial);
    if (!*problem)
        folder_remove(folder);
    return TRUE;
}

static gboolean write_export(Export *export, GError **error)
{
    const Workload *workload = export->build->recipe->workload;
    g_autofree char *problem = NULL;
    if (!put_texts(export, error) || !link_tools(export, error) ||
        !export_put_profile(export, error) || !put_stamp(export, error) ||
        !check_folder(export->outbox, error) ||
        !outbox_make_room(export->outbox, "profile", error) ||
        !deliver_and_try(export, &problem, error))
        return FALSE;
    // CFLAGS in the environment displace a project's own `CFLAGS ?=`. The wrappers need none.
    if (problem && workload->build) {
        g_debug("export: %s; trying again without CFLAGS", problem);
        g_clear_pointer(&problem, g_free);
        export->sets_flags = FALSE;
        if (!put_texts(export, error) || !deliver_and_try(export, &problem, error))
            return FALSE;
    }
    return !problem || fail_as(error, ERROR_SYSTEM,
                               "the export in %s must not be trusted: it was tried on %s, and %s",
                               export->outbox->folder, workload->name, problem);
}

gboolean export_build(Outbox *outbox, const Upstream *upstream, const char *cell_id,
                      const char *price, GError **error)
{
    const Build *build = upstream->build;
    Workload workload = *build->recipe->workload;
    workload.dir = "."; // the scripts train there
    Recipe *recipe = recipe_copy(build->recipe);
    recipe->workload = &workload;
    g_autoptr(Build) planned = build_plan_for_script(recipe, build->toolchain, build);
    g_autofree char *top = find_top(build_compiled(build));
    g_autofree char *folder = g_canonicalize_filename(outbox->folder, NULL);
    const Pgo pgo = recipe->pgo;
    Export export = {outbox,
                     folder,
                     cell_id,
                     price,
                     build_compiled(build),
                     planned,
                     .upstream = upstream,
                     .top = top,
                     .by_unit = build->toolchain->family->keep_profile && pgo != PGO_OFF &&
                                pgo != PGO_SAMPLED,
                     .is_trained = pgo != PGO_OFF && pgo != PGO_GIVEN,
                     .sets_flags = TRUE};
    pointers_for_each (const BuildPhase, phase, planned->phases)
        if (phase->making)
            export.final = phase->making;
    return write_export(&export, error);
}
