// How a suite shares its time: which workload is raced next, and for how many rounds.
//
// Every workload gets a quick look. A comparison that may have lost then goes on as it would alone
// or, if the loss is slight, for a while. Then all go deeper together, on one budget between them.
// This decides only when a race pauses. The judge's intervals hold however a race is stopped, so it
// adds nothing to the risk of error.
#pragma once

#include "matrix/results/results.h"

// With three, no single wild round can hide a loss.
enum { QUICK_LOOK_ROUNDS = 3 };

// Unless it is the first, each queue starts with the largest loss that may be.
typedef enum {
    QUEUE_QUICK_LOOK,
    QUEUE_ALL,
    QUEUE_DEEPER, // all that want more rounds, over and over, while there is time to spare
    QUEUE_LOSSES,
} QueueKind;

typedef struct {
    const Results *results;
    const GArray *places; // guint: of the workloads that are being measured
    QueueKind kind;
    gboolean has_own_budgets; // so that no workload waits for time to spare

    guint look;        // the rounds for a comparison that shows no loss; 0 for no limit
    GArray *waiting;   // guint: indexes into `places`
    gboolean is_spent; // the time to spare
} Queue;

// One workload has nobody to share with, and one cell nothing to lose against. Such a run has no
// quick or deeper look, and its other queues hold every workload.
gboolean queue_is_needed(const Queue *queue);
// Sets `index`, into `places`, and the queue's `look`. FALSE at the end.
gboolean queue_next(Queue *queue, guint *index);
DEFINE_CLEAR(Queue, queue_clear, waiting)
