// The sentences that open a report. Those that find no loss also say what they could not see.
#pragma once

#include "reports/pages/phrases.h"

// Without its label.
const char *say_loss_of(const Page *page, const Finding *finding);
const char *say_regression(const Page *page, const Finding *finding);
const char *say_luck(const Page *page, const Finding *finding);
// NULL when there is no `baseline_loss`.
const char *say_baseline_loss(const Page *page);
// For a workload that has none of those three.
const char *say_no_loss(const Page *page);
// Why a loss may have gone unseen; NULL when none can have.
const char *say_unknowns(const Page *page);
// The comparison that say_no_loss() is about; NULL when there is none.
const Comparison *headline_change(const Analysis *analysis);

// Adds any doubt about the comparison, which may be NULL, to a line that has no room for the
// figures of the layout check.
const char *say_with_luck(const Page *page, const char *line, const Comparison *comparison);
// The gravest news in a line or two.
const char *say_headline(const Page *page);
