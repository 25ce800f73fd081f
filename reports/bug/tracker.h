// Where a bug goes, and that tracker's conventions: for its title too (title.c).
#pragma once

#include "matrix/diagnosis/diagnosis.h"
#include "reports/pages/phrases.h"

// What a bug is about: an analysis's subject.
typedef struct {
    Page page;
    const Comparison *subject;
    const CellResults *base, *cell;
    const Diagnosis *diagnosis;
} Topic;

typedef struct {
    const char *address;             // NULL for the tracker of anything but a compiler
    const char *text_file, *archive; // which text to paste, and what to attach
    gsize most_bytes;                // of an attachment
    // These two are NULL for a tracker that is not known. `regresses` is whether a later release
    // does worse with the same flags. What starts a title, with its space:
    const char *(*say_tag)(const Topic *topic, gboolean regresses);
    // "Suggested component: ...".
    const char *(*say_filing)(const Topic *topic, gboolean regresses);
} Tracker;

const Tracker *tracker_of(const CellResults *base, const CellResults *cell);
// "GCC 12" or, in full, "GCC 12.2.0"; NULL for a program built elsewhere.
const char *say_release(Document *document, const CellResults *cell, gboolean in_full);
// Without any markup. It aims at 100 bytes, and never passes 255.
const char *say_title(const Topic *topic);
// A function's name without its parameters, and short.
const char *say_bare_name(Document *document, const char *name);
// The component or labels to suggest; NULL for a program built elsewhere.
const char *say_filing(const Topic *topic);

static inline gboolean topic_is_loss(const Topic *topic)
{
    return topic->subject->judgement.verdict == VERDICT_SLOWER;
}
