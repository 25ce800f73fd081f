// What `why` prints at the end.
#pragma once

#include "reports/pages/phrases.h"

typedef struct {
    const char *folder;
    const char *reduce;    // the command that goes on with the reduction
    const char *no_search; // why none could be made, or NULL
    const char *resume;    // the command that goes on, when time ran out; else NULL
    guint left_out;        // a bit for each SearchKind that it would make; 0 when that is not known
} AnswerNotes;

// About the analysis's subject. These documents borrow from what they are given.
Document *answer_document(const Analysis *analysis, const AnswerNotes *notes);
// For a subject that is not slower.
Document *answer_for_no_loss(const Analysis *analysis);
// It opens with the headline of each Analysis.
Document *answer_for_no_regression(const GPtrArray *analyses);

// "5% slower (4 to 6) `against`", as retiming_to_quote() has it; and the run's own figure, where
// that differs. It lacks the last full stop.
const char *say_quoted_loss(const Page *page, const Comparison *comparison, const char *against);
