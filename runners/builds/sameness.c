// When two builds are the same program. Cells with one digest are never raced, so it must cover all
// that a cell can run; where that cannot be shown, it makes them differ.
//
// A digest is up to three parts with '+' between: what the compiler linked, other binaries, and
// other files that the build made. Before them comes that of a level's `env`, if there is one.
#include "matrix/each.h"
#include "matrix/experiment/run.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/binary/identity.h"
#include "runners/builds/build.h"
#include "runners/builds/project/products.h"
#include "runners/process/folder.h"

#include <string.h>

// Any other use, such as $(dirname {exe}) or a script's argument, can lead to files beside it.
static gboolean only_starts_exe(const char *command)
{
    g_autofree char *rest = pattern_replace(
        "(?:^|[;&|])\\s*(?:\\w+=[\\w./:,+-]*\\s+)*(?:exec\\s+)?\\{exe\\}(?=[\\s;&|<>]|$)", command,
        "");
    return !strstr(rest, "{exe}");
}

// What lies beside a program that was built elsewhere is unknown.
static char *prebuilt_digest(const Build *build)
{
    g_autofree char *code = identity_digest(build->exe, NULL);
    const Reach reach = only_starts_exe(run_program_command(build->recipe->workload))
                            ? identity_reach(build->exe)
                            : REACHES_CODE;
    if (!code || reach == REACHES_NOTHING)
        return g_steal_pointer(&code);
    g_autofree char *real = realpath(build->exe, NULL);
    g_autofree char *folder = g_path_get_dirname(build->exe);
    g_autofree char *real_folder = g_path_get_dirname(real ? real : "");
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    checksum_add_words(sum, (const char *[]){code, reach == REACHES_CODE ? build->exe : folder,
                                             real_folder, NULL});
    return g_strdup(g_checksum_get_string(sum));
}

static void add_binary(GChecksum *sum, const char *path, const char *own_name)
{
    g_autofree char *digest = identity_digest(path, own_name);
    if (digest)
        checksum_add(sum, digest);
}

static void add_file(GChecksum *sum, const Build *build, const char *path, const char *own_name)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    checksum_add(sum, path + strlen(build->folder));
    if (file && g_mapped_file_get_length(file))
        identity_add_without(sum, g_mapped_file_get_contents(file), g_mapped_file_get_length(file),
                             own_name);
}

static char *project_digest(const Build *build)
{
    // A program may know the folder that it was built in.
    const char *own_name = build_name(build);
    g_autoptr(GChecksum) linked = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GChecksum) binaries = g_checksum_new(G_CHECKSUM_SHA1);
    g_autoptr(GChecksum) others = g_checksum_new(G_CHECKSUM_SHA1);
    g_autoptr(GPtrArray) outputs = products_linked(build);
    if (build->origin) // its links are not recorded
        g_ptr_array_extend_and_steal(outputs, products_libraries(build));
    pointers_for_each (const char, path, outputs)
        add_binary(linked, path, own_name);
    owned_for_each (const char, path, products_made(build))
        if (!products_is_binary(path))
            add_file(others, build, path, own_name);
        else if (!paths_have(outputs, path))
            add_binary(binaries, path, own_name);
    return g_strjoin("+", g_checksum_get_string(linked), g_checksum_get_string(binaries),
                     g_checksum_get_string(others), NULL);
}

static char *files_digest(const Build *build)
{
    // When the compiler is what is timed, equal output is no reason to skip a race.
    if (!build->recipe->debug_info)
        return g_strdup(build->key);
    if (build->recipe->prebuilt)
        return prebuilt_digest(build);
    return build->recipe->workload->build ? project_digest(build)
                                          : identity_digest(build->exe, NULL);
}

char *build_digest(const Build *build)
{
    g_autofree char *files = files_digest(build);
    if (!files || !build->recipe->level_env)
        return g_steal_pointer(&files);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    checksum_add_words(sum, WORDS(build->recipe->level_env));
    return g_strconcat(g_checksum_get_string(sum), "-", files, NULL);
}

// Without the part for other files.
static char *code_part(const char *digest)
{
    const char *last_part = digest ? strrchr(digest, '+') : NULL;
    return last_part ? g_strndup(digest, (gsize)(last_part - digest)) : g_strdup(digest);
}

char *build_code_digest(const Build *build)
{
    g_autofree char *digest = build_digest(build);
    return code_part(digest);
}

gboolean build_has_code(const Build *build, const char *digest)
{
    g_autofree char *own = build_code_digest(build), *other = code_part(digest);
    // A stored digest may have fewer parts.
    return own && other ? g_str_has_prefix(own, other) : own == other;
}
