#include "runners/builds/inputs/private_digest.h"

#include <glib.h>
#include <string.h>
#include <unistd.h>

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
    g_autofree char *kept = NULL;
    gsize size = 0;
    if (g_file_get_contents(path, &kept, &size, NULL) && size == KEY_BYTES)
        memcpy(key, kept, KEY_BYTES);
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
