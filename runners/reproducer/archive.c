#include "runners/reproducer/archive.h"

#include "matrix/words.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"

ArchiveOutcome archive_write(const char *path, const char *folder, const char *const *names,
                             gsize most_bytes)
{
    g_autofree char *parent = g_path_get_dirname(folder);
    g_autofree char *top = g_path_get_basename(folder);
    // The limit stops the compressor, so a huge project costs no more time than one that fits.
    g_autofree char *limit = g_strdup_printf("--fsize=%zu", most_bytes);
    g_auto(GStrv) argv = NULL;
    words_add(&argv, "prlimit", limit, "--core=0", "tar", "--create", "--auto-compress",
              "--force-local", "--no-unquote", "--sort=name", "--numeric-owner", "--owner=0",
              "--group=0", "--file", path, NULL);
    for (const char *const *name = names; *name; name++) {
        words_take(&argv, g_build_filename(top, *name, NULL));
    }
    g_autofree char *said = child_query(WORDS(argv), parent);
    if (said)
        return ARCHIVE_MADE;
    const gboolean is_full = file_size(path) >= most_bytes;
    folder_remove(path);
    return is_full ? ARCHIVE_TOO_LARGE : ARCHIVE_FAILED;
}
