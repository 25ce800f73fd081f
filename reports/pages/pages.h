// The reports, and the sections that they are made of.
#pragma once

#include "reports/analysis/choice.h"
#include "reports/analysis/diff.h"
#include "reports/analysis/tracks.h"
#include "reports/pages/phrases.h"

// `analyses` has one Analysis for each workload. These documents borrow from their results.
Document *report_document(const GPtrArray *analyses, gboolean with_drawings);
// For the end of a run.
Document *summary_document(const GPtrArray *analyses);
// At most 30 lines of Markdown. `folder` is the results folder as the user typed it.
Document *comment_document(const GPtrArray *analyses, const char *folder);
// The command that explains the losses; NULL when there are none.
const char *say_why_command(Document *document, const GPtrArray *analyses, const char *folder);
Document *history_document(const Tracks *history, gboolean with_drawings);
// It borrows from the transcripts.
Document *diff_document(const Diff *diff);

// "What should we ship?" `page` may be that of any workload.
void recommendation_add(const Page *page, const Recommendation *recommendation);
// Why there is none, as a clause.
const char *recommendation_say_problem(ChoiceProblem problem);
// For several workloads, in the order of suite_sorted(): their news in a few sentences, and their
// table, which is returned. `recommendation` may be NULL.
const char *say_suite(Document *document, const GPtrArray *sorted);
Block *suite_add(Document *document, const GPtrArray *sorted, const Recommendation *recommendation);
// Each cell's mean, best first.
void suite_add_means(Document *document, const GPtrArray *analyses);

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
// A cure for a title or a table: without the copies of LLVM's options that take them to the link.
const char *say_flags_briefly(Document *document, const char *flags);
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
// Returns the table. `recommendation` may be NULL.
Block *cells_add(const Page *page, const Recommendation *recommendation);
void counters_add(const Page *page);
void commands_add(const Page *page);
void method_add(const Page *page);

// The project, its commit, the compilers, the CPU and the flags.
void opening_add(Document *document, const GPtrArray *analyses);
// The compilers, CPU, pinning and system of each machine, and the command.
void setup_add(Document *document, const GPtrArray *analyses);
// A list of the caveats of all the workloads, and of the machines that measured them.
Block *caveats_add(Document *document, const GPtrArray *analyses, gboolean brief);
// Only the pressing ones about the run and its machine.
void caveats_add_machine(const Results *results, Block *list);

typedef enum { BY_WORKLOAD, BY_NODE } Grouping;
// Gathers lines from each workload, and lists each once. Where there are several workloads, or
// Slurm nodes, a line starts with those that gave it.
void grouped_lines_add(Block *list, const GPtrArray *analyses, gboolean brief, Grouping grouping,
                       void (*add_lines)(const Page *page, Block *lines));
