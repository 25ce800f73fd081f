// Every place along an ordered list where the time changes.
#pragma once

#include "matrix/search/middle.h"

typedef struct {
    PointTest works; // never ANSWER_NO
    Answer (*differ)(void *data, guint earlier, guint later);
    void *data;
} Timeline;

// Whatever lies between the two could not be tested.
typedef struct {
    guint before, after;
} Break;

// Break, in order; NULL when told to stop. It starts from up to `anchors` evenly spaced points, the
// ends among them, and so misses a loss and its recovery that both fall between two of those.
GArray *breaks_find(const Timeline *timeline, guint count, guint anchors);
