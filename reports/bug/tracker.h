// Where a bug goes, and that tracker's conventions.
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
    // These two are NULL for a tracker that is not known. What starts a title, with its space. The
    // two sides may differ in their compilers alone.
    const char *(*say_tag)(const Topic *topic, gboolean same_flags);
    // "Suggested component: ...".
    const char *(*say_filing)(const Topic *topic, gboolean same_flags);
} Tracker;

const Tracker *tracker_of(const CellResults *base, const CellResults *cell);
// "GCC 12" or, in full, "GCC 12.2.0"; NULL for a program built elsewhere.
const char *say_release(Document *document, const CellResults *cell, gboolean in_full);

static inline gboolean topic_is_loss(const Topic *topic)
{
    return topic->subject->judgement.verdict == VERDICT_SLOWER;
}
