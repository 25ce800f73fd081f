// Files and folders as they were when first looked at, each read once.
#pragma once

#include <glib.h>

typedef struct Digests Digests;

Digests *digests_new(void);
void digests_free(Digests *digests);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Digests, digests_free)

// Of the content; "missing" when it cannot be read. Borrowed.
const char *digests_of(Digests *digests, const char *path);
// The same, read afresh. The caller frees it.
char *digest_file(const char *path);
gboolean digests_knows(const Digests *digests, const char *path);
// Whether it is no longer what it first was, or was written since `since_us` by the calendar, even
// if only to be put back.
gboolean digests_changed(Digests *digests, const char *path, gint64 since_us);
// The names in a folder; none if it is not there. Borrowed.
const char *const *digests_listing(Digests *digests, const char *folder);

// Of a `value` that may be secret, under that `name`. A plain digest of a short password gives it
// away to anyone who tries them all, so this depends on a random key, which is kept in the user's
// home and in no results folder. The caller frees it.
char *private_digest(const char *name, const char *value);

// These keep each part apart from the next. NULL is allowed.
void checksum_add(GChecksum *sum, const char *text);
void checksum_add_words(GChecksum *sum, const char *const *words);
void checksum_add_files(GChecksum *sum, Digests *digests, const GPtrArray *paths);
// A large one counts by its size and time, and one that is NULL or missing not at all.
void checksum_add_program(GChecksum *sum, const char *path);
