// The report of `optmatrix diff`. The document borrows from the Diff's transcripts.
#pragma once

#include "reports/analysis/diff.h"
#include "reports/document/document.h"

Document *diff_document(const Diff *diff);

// Its sections, each with what its kind of text cannot show.
void saved_counters_add(Document *document, const Diff *diff);
void saved_profile_add(Document *document, const Diff *diff, const ProfileChange *profile);
void saved_passes_add(Document *document, const Diff *diff);
