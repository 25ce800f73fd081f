// Numbers, levels and verdicts in words. The strings live as long as the document.
#pragma once

#include "reports/analysis/analysis.h"
#include "reports/document/document.h"

// One workload being written into a document.
typedef struct {
    Document *document;
    const Analysis *analysis;
    int heading_level;
    gboolean brief; // for the end of a run, as opposed to a whole report
} Page;

// Each of these is "-" for NAN.
const char *say_seconds(Document *document, double seconds);
const char *say_bytes(Document *document, double bytes);
const char *say_count(Document *document, double count);
// "+4.1%", "-55%", "10.2x"
const char *say_ratio(Document *document, double ratio);
// "+3.8% to +4.4%", or "too few rounds" for an interval that tells nothing.
const char *say_bounds(Document *document, const Judgement *judgement);
// "+4.1% (+3.8% to +4.4%)"; empty when there is no ratio.
const char *say_estimate(Document *document, const Judgement *judgement);
// Like the bounds, or one figure if both round to it.
const char *say_range(Document *document, double low, double high);
// Rounded down, so that "100%" means all.
const char *say_share(Document *document, double share);
// The same, but "all" for a part that is the whole or more.
const char *say_part(Document *document, double part);
// "1 round", "9 rounds"
const char *say_number_of(Document *document, guint count, const char *noun);
// Two sentences, of which either or both may be NULL.
const char *say_both(Document *document, const char *first, const char *second);
const char *say_capitalised(Document *document, const char *text);
// "a and b": those of `nouns` whose bits are in `set`, and that are not NULL. Empty for none.
const char *say_set(Document *document, guint set, const char *const *nouns);

// "57% slower (54 to 60)", or "57% higher (54 to 60)" for a count.
const char *say_change(const Page *page, const Judgement *judgement);
// " in compile time", " in instructions:u"; nothing for run time.
const char *say_metric(const Page *page);
// For the head of a column.
const char *say_metric_name(const Page *page);
// "pgo=on"; a variant is its own name.
const char *say_level(const Page *page, guint axis, int level);
// The base of two neighbours, by the level in which it differs.
const char *say_base_level(const Page *page, Pair pair);
// The same for the other of the two.
const char *say_cell_level(const Page *page, Pair pair);
const char *say_cell(const Page *page, guint cell);
const char *say_cells(const Page *page, const GArray *cells);
// "b is 57% slower (54 to 60) than a"
const char *say_pair(const Page *page, Pair pair, const Judgement *judgement);
// "with LTO, ": the levels at which it was seen. Empty when that is all of them.
const char *say_conditions(const Page *page, const Finding *finding);
// "with LTO, pgo=on is 57% slower (54 to 60)". That it is against "off" goes without saying.
const char *say_step_when(const Page *page, const Finding *finding);
// "Regression:", unless the layout check has yet to rule out luck.
const char *say_loss_label(const Analysis *analysis, const Comparison *loss);
// "the baseline", or "the stand-in baseline"
const char *say_baseline(const Page *page);
// A failure stands out.
const char *say_status(Document *document, Status status);
// The verdict, and what the layout check made of it.
const char *say_verdict(const Page *page, const Comparison *comparison);

// A function's name, without its parameters if it is too long with them.
const char *say_shortened(Document *document, const char *name, glong longest);
// The same, as code.
const char *say_symbol(Document *document, const char *name);

typedef struct {
    const char *base, *cell;
} Sides;

// Short labels for columns: the two levels, or "before" and "after".
Sides say_sides(const Page *page, const Comparison *comparison);
// A time or a count, as the metric is.
const char *say_metric_value(const Page *page, double value);
