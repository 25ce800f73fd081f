// The first file of a reduction: the plainest that gives the hot code of both timed programs. It
// does without LTO by merging files, and without the profile if it can.
#pragma once

#include "runners/reduce/test_case.h"
#include "runners/search/search.h"

// Sets the note and the first size of `record`; the note is interned. NULL when there is no such
// file, which ends the search with the reason, or for its error.
TestCase *start_find(Search *search, Reduction *record);
