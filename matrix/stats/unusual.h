// Runs that take far longer, or far less, than their cell usually does: an unlucky hash seed, say.
// A trimmed mean would drop them, though users wait for them too. So they are told from the
// machine's noise, set apart from the other rounds, and counted at their full length.
#pragma once

#include "matrix/stats/judge.h"
#include "matrix/stats/series.h"

// Takes the rounds with an unusual run out of `rounds`, which are PairedRuns of that series.
// `resolution` is that of series_resolution().
Unusual unusual_take(GArray *rounds, Series series, double resolution);
