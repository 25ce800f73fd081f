#include "runners/builds/transient.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/sort.h"
#include "runners/process/folder.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MARK_ENDING ".candidate"
#define SPARED_ENDING ".spared"
#define FAILURE_ENDING ".failure"
#define FAILURE_TYPE "(iay)"
#define FAILURE_FORMAT "(i^ay)"

enum { JUDGED_BUILDS_KEPT = 4 };
// Another compiler, or another revision of the program, may honestly take this much longer.
static const double other_version_factor = 4;

char *transient_path(const BuildCache *cache, const char *name)
{
    g_autofree char *results = g_path_get_dirname(cache->root);
    // Not SCRATCH_NAME, which each experiment run of a search removes.
    return g_build_filename(results, "searches", ".optmatrix-candidates", name, NULL);
}

static char *note_path(const Build *build, const char *ending)
{
    g_autofree char *name = g_strconcat(build_name(build), ending, NULL);
    return transient_path(build->cache, name);
}

gboolean transient_begin(BuildCache *cache, Build *const *ends, Needs run, GError **error)
{
    cache->ends = ends;
    cache->needs[WORK_RUN] = run;
    for (int side = 0; side < 2; side++)
        for (Work work = 0; work < WORK_RUN; work++)
            needs_include(&cache->needs[work], ends[side]->needs[work]);
    g_autofree char *folder = transient_path(cache, NULL);
    return g_mkdir_with_parents(folder, 0777) == 0 ||
           fail_errno(error, "cannot make the folder %s", folder);
}

static void recall_failure(Build *build)
{
    g_autofree char *path = note_path(build, FAILURE_ENDING);
    g_autoptr(GVariant) failure = file_read_variant(path, FAILURE_TYPE);
    if (!failure)
        return;
    int status = 0;
    char *detail = NULL;
    g_variant_get(failure, FAILURE_FORMAT, &status, &detail);
    build_fail(build, (Status)status, detail);
}

gboolean transient_take(Build *build, GError **error)
{
    g_autofree char *mark = note_path(build, MARK_ENDING);
    if (!build->cache->ends) { // it is a cell's from now on
        unlink(mark);
        return TRUE;
    }
    const gboolean is_marked = g_file_test(mark, G_FILE_TEST_EXISTS);
    build->is_candidate = is_marked || !build->reused;
    if (!build->reused)
        recall_failure(build);
    // A folder without a mark is a cell's, even if its build failed.
    if (!is_marked && g_file_test(build->folder, G_FILE_TEST_EXISTS))
        return TRUE;
    build->cache->unjudged++;
    return file_touch(mark, error) &&
           (utimensat(AT_FDCWD, mark, NULL, 0) == 0 || fail_errno(error, "cannot write %s", mark));
}

gboolean transient_note_failure(const Build *build, GError **error)
{
    if (!build->is_candidate || !build->key || build->disturbed ||
        !status_is_failure(build->status))
        return TRUE;
    g_autofree char *path = note_path(build, FAILURE_ENDING);
    return file_write_variant(path, g_variant_new(FAILURE_FORMAT, build->status, build->detail),
                              error);
}

void transient_note_files(const Build *build, const char *const *paths, double written_bytes)
{
    Needs *needs = &build->cache->needs[WORK_RUN];
    if (!build->cache->ends || build->is_candidate)
        return;
    needs_include(needs, (Needs){.file_bytes = written_bytes});
    // Where the compiler is timed, a run writes what the build did.
    needs_include(needs, (Needs){.file_bytes = build->needs[WORK_TOOL].file_bytes});
    for (; *paths; paths++)
        needs_include_files(needs, *paths);
}

static gboolean has_version_of(const Build *build, const Build *end)
{
    return build->toolchain == end->toolchain &&
           g_strcmp0(build->recipe->commit, end->recipe->commit) == 0;
}

Needs transient_needs(const Build *build, Work work)
{
    const BuildCache *cache = build->cache;
    if (!build->is_candidate)
        return (Needs){0};
    Needs needs = build->step_needs ? *build->step_needs : cache->needs[work];
    if (!has_version_of(build, cache->ends[0]) && !has_version_of(build, cache->ends[1]))
        needs.seconds *= other_version_factor;
    return needs;
}

static gint64 modified_ns(const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    return status.st_mtim.tv_sec * G_GINT64_CONSTANT(1000000000) + status.st_mtim.tv_nsec;
}

POINTER_SORT_KEY(latest_first, char, modified_ns(item), FALLING)

gboolean transient_spare(const Build *build, GError **error)
{
    g_autofree char *path = note_path(build, MARK_ENDING SPARED_ENDING);
    return file_touch(path, error);
}

static void keep_latest(const BuildCache *cache, guint count, gboolean spares)
{
    g_autofree char *folder = transient_path(cache, NULL);
    g_autoptr(GPtrArray) marks = paths_new();
    entries_for_each (name, folder, "") {
        g_autofree char *note = g_strconcat(name, SPARED_ENDING, NULL);
        if (g_str_has_suffix(name, MARK_ENDING) && !(spares && folder_holds(folder, note)))
            g_ptr_array_add(marks, transient_path(cache, name));
    }
    g_ptr_array_sort(marks, latest_first);
    g_ptr_array_remove_range(marks, 0, MIN(count, marks->len));
    pointers_for_each (const char, mark, marks) {
        g_autofree char *name = g_path_get_basename(mark);
        name[strlen(name) - strlen(MARK_ENDING)] = '\0';
        g_autofree char *build = g_build_filename(cache->root, name, NULL);
        g_autofree char *needs = g_build_filename(build, BUILD_NEEDS_NAME, NULL);
        unlink(needs); // first, so that a build that is half removed is not reused
        folder_remove(build);
        unlink(mark);
    }
}

void transient_drop_judged(BuildCache *cache)
{
    if (cache->unjudged)
        keep_latest(cache, JUDGED_BUILDS_KEPT, TRUE);
    cache->unjudged = 0;
}

void transient_pause(const BuildCache *cache)
{
    keep_latest(cache, cache->unjudged, TRUE);
}

void transient_end(const BuildCache *cache)
{
    keep_latest(cache, 0, FALSE);
    g_autofree char *folder = transient_path(cache, NULL);
    folder_remove(folder);
}
