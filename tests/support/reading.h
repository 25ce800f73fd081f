// Reports of made-up results, as a reader sees them. The texts live until the process ends.
#pragma once

#include "tests/support/synthetic.h"

// Twelve solo rounds of every cell.
Results *measured(const char *axes, Truth truth);
// What follows the list of the project, compiler, CPU and flags.
const char *after_opening(const char *report);
// As text, from there on.
const char *report_of(const Results *results);
const char *html_of(const Results *results);
int count_of(const char *text, const char *part);
