// A folder of files for a person, who may edit them and add others: reports, a bug, an export.
// Writing it again replaces or deletes only what an earlier writing made and nobody has changed.
//
// Files are first written under `staging`, and then delivered. Anything else that stands in a
// file's place is kept there, and the file goes beside it as NAME.new. Where nothing was ever
// recorded, as in a folder of an earlier release, what stands in the way is renamed to NAME.1.
#pragma once

#include <glib.h>

#define OUTBOX_RECORD ".optmatrix-written"

typedef struct {
    char *folder;         // as the user would type it
    char *staging;        // absolute
    GPtrArray *notices;   // for the user: a sentence on each thing that was kept or renamed
    GHashTable *recorded; // "CHECKSUM NAME" of each file that was written, to whether it is current
    GHashTable *places;   // where each file and folder went that was staged since opening
    GPtrArray *earlier;   // the names that were recorded before opening
    gboolean made_folder;
} Outbox;

// Makes the folder if need be.
Outbox *outbox_open(const char *folder, GError **error);
// Removes the folder if it is left empty, unless the user made it.
void outbox_free(Outbox *outbox);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outbox, outbox_free)

// Before anything is staged: whether the folder has all that was written, unchanged, and no more.
gboolean outbox_is_untouched(const Outbox *outbox);

// Stages a file. `size` is -1 for a string.
gboolean outbox_put(const Outbox *outbox, const char *name, const void *bytes, gssize size,
                    GError **error);
gboolean outbox_put_link(const Outbox *outbox, const char *name, const char *target,
                         GError **error);
// For a staged file or folder that programs read, and so must not stay stale: if any of it would
// become NAME.new, the one in its place is renamed to NAME.1 instead.
gboolean outbox_make_room(Outbox *outbox, const char *name, GError **error);
// Unstages each file that the user has deleted since it was written, then or ever after, until the
// folder is emptied.
void outbox_keep_deletions(Outbox *outbox);
// Moves all that is staged into the folder. It is about the files whose names start with `prefix`,
// and deletes those of them that only an earlier opening wrote.
gboolean outbox_deliver(Outbox *outbox, const char *prefix, GError **error);
