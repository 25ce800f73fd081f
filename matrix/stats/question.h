// What a search asks of a race: how much of a loss is left between two builds. The loss drifts with
// the machine's load, so its two ends run in the same heats, as the first two cells.
#pragma once

#include "matrix/stats/comparison.h"

enum { END_BASE, END_CELL, END_COUNT };

// Whether `cell` is behind `base` by more than this share of the loss, on a log scale.
typedef struct {
    guint base, cell;
    double share;
} Question;

// What rests on the answers, which says how sure they must be.
typedef enum {
    STAKES_NOMINATE, // many at once; one under its share is proven later, and the others dropped
    STAKES_STEER,    // the next step of a bisection, whose end is confirmed later
    STAKES_PROVE,    // that all are under their shares; it is reported
} Stakes;

typedef struct {
    Stakes stakes;
    const Question *each;
    guint count;
    Judgement known_loss; // from the run that found it
    double layout_spread; // how far that run's shifts lay apart, on a log scale
} Questions;

// Pair: those that need another round, the ends first. `cheap_rounds` is how many cost little.
GArray *questions_open_pairs(const Questions *questions, const Assessment *assessment,
                             guint cheap_rounds);
