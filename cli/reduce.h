// The part of `reduce` that `why` shares.
#pragma once

#include "cli/subject.h"

// Reduces the subject for up to `seconds`, unless that is finished, and writes its files.
// Running out of time is no error.
gboolean reduce_subject(Subject *subject, const char *folder, double seconds, GError **error);
