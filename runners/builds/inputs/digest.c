#include "runners/builds/inputs/digest.h"

#include "matrix/each.h"
#include "matrix/owner.h"
#include "matrix/words.h"
#include "runners/process/folder.h"

#include <string.h>
#include <sys/stat.h>

struct Digests {
    GHashTable *files;    // from a path to its Seen
    GHashTable *listings; // from a folder to its names
};

typedef struct {
    gint64 written_us;
    char digest[41]; // SHA-1, in hexadecimal
} Seen;

Digests *digests_new(void)
{
    return NEW(Digests, word_table_new(g_free), word_table_new((GDestroyNotify)g_strfreev));
}

void digests_free(Digests *digests)
{
    RELEASE(digests, files, listings);
    g_free(digests);
}

char *digest_file(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    if (!file)
        return g_strdup("missing");
    // This only notices edits, and SHA-1 reads large inputs about twice as fast as SHA-256.
    return g_compute_checksum_for_data(G_CHECKSUM_SHA1,
                                       (const guchar *)g_mapped_file_get_contents(file),
                                       g_mapped_file_get_length(file));
}

static gint64 microseconds(struct timespec time)
{
    return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

// The time of the last change, which unlike the time of modification nobody can set back.
static gint64 written_us(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? microseconds(status.st_ctim) : 0;
}

static const Seen *see(Digests *digests, const char *path)
{
    Seen *seen = g_hash_table_lookup(digests->files, path);
    if (!seen) {
        seen = g_new0(Seen, 1);
        seen->written_us = written_us(path);
        g_autofree char *digest = digest_file(path);
        g_strlcpy(seen->digest, digest, sizeof seen->digest);
        g_hash_table_insert(digests->files, g_strdup(path), seen);
    }
    return seen;
}

const char *digests_of(Digests *digests, const char *path)
{
    return see(digests, path)->digest;
}

gboolean digests_knows(const Digests *digests, const char *path)
{
    return g_hash_table_contains(digests->files, path);
}

// A new hard link elsewhere, as `perf record` makes to each binary that it samples, moves the time
// of change too. A link that replaces the file shows in its folder.
static gboolean was_only_linked_to(const char *path, gint64 since_us)
{
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *folder = g_path_get_dirname(path),
                    *real_folder = g_path_get_dirname(real ? real : path);
    struct stat status;
    return stat(path, &status) == 0 && status.st_nlink > 1 &&
           microseconds(status.st_mtim) < since_us && written_us(folder) < since_us &&
           written_us(real_folder) < since_us;
}

gboolean digests_changed(Digests *digests, const char *path, gint64 since_us)
{
    const Seen *seen = see(digests, path);
    const gint64 written = written_us(path);
    // A file server's clock may be ahead.
    if (written >= since_us && written <= g_get_real_time() && !was_only_linked_to(path, since_us))
        return TRUE;
    g_autofree char *digest = written == seen->written_us ? NULL : digest_file(path);
    return digest && strcmp(digest, seen->digest) != 0;
}

const char *const *digests_listing(Digests *digests, const char *folder)
{
    char **names = g_hash_table_lookup(digests->listings, folder);
    if (!names) {
        names = folder_entries(folder, "");
        g_hash_table_insert(digests->listings, g_strdup(folder), names);
    }
    return (const char *const *)names;
}

enum { KEY_BYTES = 32, DIGEST_DIGITS = 16 };

// Of commands that start together, the first to link its key into place wins. Where no key can be
// kept, each command has its own, and so takes every value for a new one.
static void load_key(guchar *key)
{
    g_autofree char *folder = g_build_filename(g_get_user_state_dir(), "optmatrix", NULL);
    g_autofree char *path = g_build_filename(folder, "key", NULL);
    g_autofree char *draft = g_strdup_printf("%s.%x", path, g_random_int());
    if (getentropy(key, KEY_BYTES) != 0)
        g_error("the system gives no random bytes");
    if (!g_file_test(path, G_FILE_TEST_EXISTS) && g_mkdir_with_parents(folder, 0700) == 0 &&
        g_file_set_contents_full(draft, (const char *)key, KEY_BYTES, G_FILE_SET_CONTENTS_DURABLE,
                                 0600, NULL) &&
        link(draft, path) == 0)
        g_debug("made %s", path);
    unlink(draft);
    g_autoptr(GString) kept = file_read_bytes(path);
    if (kept->len == KEY_BYTES)
        memcpy(key, kept->str, KEY_BYTES);
    else
        g_debug("%s cannot be used, so what depends on a variable is built again", path);
}

char *private_digest(const char *name, const char *value)
{
    static guchar key[KEY_BYTES];
    static gboolean has_key;
    if (!has_key)
        load_key(key);
    has_key = TRUE;
    g_autofree char *text = g_strconcat(name, "=", value, NULL);
    g_autofree char *digest =
        g_compute_hmac_for_string(G_CHECKSUM_SHA256, key, KEY_BYTES, text, -1);
    return g_strndup(digest, DIGEST_DIGITS);
}

void checksum_add(GChecksum *sum, const char *text)
{
    if (text)
        g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
    else
        g_checksum_update(sum, (const guchar *)"\1", 1);
}

void checksum_add_words(GChecksum *sum, const char *const *words)
{
    for (; words && *words; words++)
        checksum_add(sum, *words);
    checksum_add(sum, NULL);
}

void checksum_add_files(GChecksum *sum, Digests *digests, const GPtrArray *paths)
{
    pointers_for_each (const char, path, paths) {
        checksum_add(sum, path);
        checksum_add(sum, digests_of(digests, path));
    }
}

void checksum_add_program(GChecksum *sum, const char *path)
{
    enum { LARGEST_TO_READ = 1 << 18 };
    struct stat status;
    if (!path || stat(path, &status) != 0)
        return;
    g_autofree char *stamp =
        status.st_size <= LARGEST_TO_READ
            ? digest_file(path)
            : g_strdup_printf("%ld %ld.%ld", (long)status.st_size, (long)status.st_mtim.tv_sec,
                              status.st_mtim.tv_nsec);
    checksum_add(sum, stamp);
}
