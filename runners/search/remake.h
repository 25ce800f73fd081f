// Makes the watched functions of a finished build again, with a tweak and as little else as can be.
#pragma once

#include "matrix/search/code.h"
#include "matrix/search/tweak.h"
#include "runners/builds/replay.h"

typedef struct {
    const Replay *replay;
    const GPtrArray *units;   // Unit
    const char *product;      // the program or library to link under LTO
    const char *const *names; // NULL for all functions
    guint diagnosed;          // see watch_names
    Needs needs;              // of one command without a tweak
    const char *parsed;       // the folder of a remake that only parsed the units; or NULL
} RemakeSpec;

// One of them under way. Several may be, each in a folder of its own.
typedef struct {
    const RemakeSpec *spec;
    char *folder;
    GPtrArray *calls; // Call
    guint next;
    gboolean reads_code, is_listing;
    Child child; // wait for it, and then call remake_advance
    GString *messages;
    gboolean ended, failed;
    Needs needed; // by its largest command
    Code *code;   // once it has ended well, if it reads the code
} Remake;

// Empties `folder` and starts. One that reads the code has no debug information.
Remake *remake_start(const RemakeSpec *spec, const Tweak *tweak, const char *folder,
                     gboolean reads_code, GError **error);
// Goes on to the next command if the last has ended.
gboolean remake_advance(Remake *remake, GError **error);
// Waits until it has ended.
gboolean remake_finish(Remake *remake, GError **error);
void remake_free(Remake *remake);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Remake, remake_free)
