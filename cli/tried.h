// The last step of `why`: each cure that could be recommended is raced as one more cell.
#pragma once

#include "cli/subject.h"

// Writes the reports again, and prints what came of it. A race that cannot be had is no error.
gboolean tried_race(const Subject *subject, GError **error);
