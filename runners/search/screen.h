// Which extra flags change the watched code. Nothing is timed.
//
// Flags are compiled in groups, on all CPUs, and a group is halved only if it changes the code. A
// cure mostly brings the code back towards the other side's, so whatever comes no nearer waits.
#pragma once

#include "runners/search/part.h"

// How many ranks a flag falls back when it has to wait.
enum { RANKS_OF_WAITING = 5 };

typedef struct Screen Screen;

// Borrows `parts`. `largest` has passed its check, and takes every flag. NULL for PART_WHOLE.
Screen *screen_new(Parts *parts, PartSize largest);
void screen_free(Screen *screen);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Screen, screen_free)

// Borrows each Extra. The lowest rank goes first. Unless they `may_wait`, all are followed at once.
void screen_add(Screen *screen, const GPtrArray *extras, guint group_size, guint rank,
                gboolean may_wait);
// Extra: up to `most` flags, each with a code of its own and ready for its trial, in the order in
// which they were added; or one alone that gives the other side's code. NULL when there are no more
// up to `last_rank`, or no more time for them.
GPtrArray *screen_next(Screen *screen, guint most, guint last_rank);
