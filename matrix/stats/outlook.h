// What a noisy race can still settle, and what would work better.
#pragma once

#include "matrix/stats/comparison.h"

// Two sentences, if the noise is such that all the rounds that fit are unlikely to settle any open
// comparison; else NULL. It takes a few rounds to tell.
char *outlook_describe(const Assessment *assessment);
