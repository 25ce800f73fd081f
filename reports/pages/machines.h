// One experiment from several machines, side by side.
#pragma once

#include "reports/analysis/tracks.h"
#include "reports/document/document.h"

// The document borrows from the machines' results.
Document *machines_document(const Tracks *sides);

// One sentence on how `comparison` came out in each of `other_results` (const Results *); NULL
// when none of them has it.
const char *say_on_other_machines(Document *document, const Analysis *own,
                                  const Comparison *comparison, const GPtrArray *other_results);
