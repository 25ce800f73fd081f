// Which extra flags change the hot function's code. Nothing is timed; see preview.h.
#pragma once

#include "matrix/search/extra.h"
#include "runners/search/search.h"

// A code at most this far from the other side's has come nearer to it.
#define NEARER_DISTANCE 0.9

typedef struct Screen Screen;

// NULL when the function's code cannot be made again, or the search has stopped.
Screen *screen_open(Search *search, Side side);
void screen_free(Screen *screen);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Screen, screen_free)

// The digest of the code without any extra flag. Interned.
const char *screen_plain_code(const Screen *screen);
// Parses the files once, where the compiler can, for a screen with many extra flags ahead of it.
void screen_parse_once(Screen *screen);
// Sets the code and distance of each Extra, on all CPUs. Up to `group_size` are compiled at once,
// and taken apart only if together they change the code. FALSE once the search has stopped.
gboolean screen_extras(Screen *screen, const GPtrArray *extras, guint group_size);
// The same, but a group is taken apart only if it brings the code nearer to the other side's. The
// extra flags of the other groups are left without a code.
gboolean screen_nearer(Screen *screen, const GPtrArray *extras, guint group_size);
// Replays with one extra flag in `folder`, which it empties first and leaves with whatever the
// compiler dumped. Returns what was printed; NULL when it failed.
char *screen_replay(Screen *screen, const Extra *extra, const char *folder);
