// The report, and the sections that it is made of.
#pragma once

#include "reports/pages/recommendation.h"

// `analyses` has one Analysis for each workload. The document borrows from their results.
Document *report_document(const GPtrArray *analyses, gboolean brief);
Document *report_document_with_drawings(const GPtrArray *analyses);

// `recommendation`, unless NULL, follows the gravest of them.
void findings_add(const Page *page, const Recommendation *recommendation);
// Wrong answers and crashes, or else the cells that were never built.
void failures_add(const Page *page, gboolean of_runs);
// The sentence for the gravest of those; NULL when there is none.
const char *failures_headline(const Page *page, gboolean of_runs);
// These two are NULL when there is nothing to say. The controls are each other axis changed alone.
const char *say_layout(const Page *page, const Comparison *comparison);
const char *say_controls(const Page *page, const Comparison *loss);
void function_changes_add(const Page *page, const Comparison *comparison);
// A time of the diagnosis, which is a share of the base's profile, in seconds.
const char *say_profiled(const Page *page, const Diagnosis *diagnosis, double time);
void passes_of_comparison_add(const Page *page, const Comparison *comparison);
// The cause of a loss with its pass and cure, or that none was found.
void why_add(const Page *page, const Comparison *comparison);
// The same, given the names of the two builds, but without the attribution. Returns the list.
Block *cause_add(const Page *page, const Comparison *comparison, Sides sides);
// NULL when there is nothing to say.
const char *say_attribution(Document *document, const Diagnosis *diagnosis);
// What a search found, given the names of the two builds; NULL for NULL. A flag that gives
// something up is told with its price, and not as a cure.
const char *say_pass(const Page *page, const Culprit *pass, Sides sides);
const char *say_cure(const Page *page, const Culprit *cure, Sides sides);
#define BASE_AND_CELL ((Sides){"the base", "the slow cell"})

// "+4.1% (+3.8% to +4.4%)"
const char *say_timing(Document *document, Interval ratio);
// "in `pass`", for a loss of compile time; NULL when no pass stands out.
const char *say_slow_pass(const Page *page, const Comparison *comparison);
// A caveat; NULL when training reached all hot code.
const char *say_untrained(const Page *page);
// Without `listing_lines` it leaves the listings out.
void evidence_add(const Page *page, const Comparison *comparison, guint most_functions,
                  guint listing_lines);
void evidence_of_findings_add(const Page *page);
void search_add(const Page *page, const SearchRecord *search);
// Those about one pair, or with NULL all, under headings.
void searches_add(const Page *page, const Pair *pair);
void profiles_add(const Page *page);
void effects_add(const Page *page);
void cells_add(const Page *page);
void comparisons_add(const Page *page);
void counters_add(const Page *page);
void commands_add(const Page *page);
void method_add(const Page *page);
void caveats_add(const Page *page, Block *list);
// These are about the run as a whole.
void setup_add(Document *document, const GPtrArray *analyses);
void caveats_add_machine(Document *document, const Results *results, gboolean brief, Block *list);
