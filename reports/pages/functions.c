// Hot functions: what changed between two cells, and each side's own table.
#include "reports/analysis/symbols.h"
#include "reports/drawings/drawings.h"
#include "reports/pages/figures.h"
#include "reports/pages/pages.h"

#include <math.h>
#include <string.h>

enum { MOST_CHANGES = 12, MOST_CHANGES_IN_BRIEF = 6, MOST_WITH_CALLS = 5, MOST_CALLS = 3 };
enum { MOST_SYMBOLS = 15, LONGEST_SYMBOL = 100 };
#define LEAST_SYMBOL_SHARE 0.005
#define LEAST_CALL_SHARE 0.05
#define LEAST_KERNEL_SECONDS 0.01
#define MOSTLY 0.9
#define NOTABLE_SHARE 0.15

const char *say_profiled(const Page *page, const Diagnosis *diagnosis, double time)
{
    return say_seconds(page->document,
                       time * analysis_profiled_seconds(page->analysis, diagnosis->pair.base));
}

// "inlined in f", or "called"
static const char *say_inlining(Document *document, const FunctionSide *side)
{
    const double share = (double)side->inlined_samples / (double)side->samples;
    if (share <= 1 - MOSTLY)
        return "called";
    const char *host = say_symbol(document, side->inlined_in);
    if (share < MOSTLY)
        return say(document, "inlined in %s for %.0f%% of its time", host, 100 * share);
    const guint hosts = side->symbols->len - (side->inlined_samples < side->samples);
    return say(document, "inlined in %s%s", host, hosts > 1 ? " and elsewhere" : "");
}

static const char *say_clones(Document *document, const FunctionSide *before,
                              const FunctionSide *after)
{
    if (before->clones && after->clones)
        return say(document, "%s became %u", say_number_of(document, before->clones, "clone"),
                   after->clones);
    const FunctionSide *side = before->clones ? before : after;
    return say(document, "%s %s", before->clones ? "lost" : "gained",
               say_number_of(document, side->clones, "clone"));
}

// The call out of the program that holds most of the function's change in time, if one holds much.
static const char *say_callee(Document *document, const FunctionChange *function,
                              ProfileScale scale)
{
    const double change = function_growth(function);
    const FunctionSide *slow = change > 0 ? &function->cell : &function->base;
    const FunctionSide *fast = change > 0 ? &function->base : &function->cell;
    CallShare most = {0};
    array_for_each (const CallShare, callee, slow->callees) {
        const double more = callee->time - call_time(fast->callees, callee->name);
        if (more > most.time)
            most = (CallShare){.name = callee->name, .time = more};
    }
    if (!function->beyond_noise || !most.name || most.time < NOTABLE_SHARE * fabs(change))
        return NULL;
    const char *where = strcmp(most.name, "[kernel]") == 0
                            ? "the kernel"
                            : say(document, "calls to %s", say_symbol(document, most.name));
    return say(document, "%s %s in %s", scale.say(document, most.time * scale.whole),
               change > 0 ? "more" : "less", where);
}

// False when the change is nearly all in what it calls. What became of its own instructions would
// then be taken for the reason.
static gboolean own_code_matters(const FunctionChange *function)
{
    double outside = 0;
    array_for_each (const CallShare, callee, function->cell.callees)
        outside += callee->time;
    array_for_each (const CallShare, callee, function->base.callees)
        outside -= callee->time;
    return !(outside / function_growth(function) > 1 - NOTABLE_SHARE);
}

// NULL for news that is not worth telling.
static const char *say_news(Document *document, const FunctionChange *function, FunctionNews news)
{
    const FunctionSide *base = &function->base, *cell = &function->cell;
    switch (news) {
    case FUNCTION_OUTLINED:
    case FUNCTION_INLINED:
        return say(document, "was %s, now %s", say_inlining(document, base),
                   say_inlining(document, cell));
    case FUNCTION_CLONES:
        return say_clones(document, base, cell);
    case FUNCTION_COLD:
        return "moved to a cold part, for code that is not expected to run";
    case FUNCTION_NEW:
        return "had no samples before";
    case FUNCTION_GONE:
        return "has no samples now";
    case FUNCTION_VECTORISED:
        return own_code_matters(function) ? "now vectorised" : NULL;
    case FUNCTION_UNVECTORISED:
        return own_code_matters(function) ? "no longer vectorised" : NULL;
    case FUNCTION_SPILLS:
        return own_code_matters(function) ? "more spills and reloads" : NULL;
    }
    return NULL;
}

static const char *say_notes(Document *document, const FunctionChange *function, ProfileScale scale)
{
    if (strcmp(function->name, "[kernel]") == 0)
        return "only what is counted for no function, such as starting and ending";
    Block *notes = document_draft(document);
    for (guint news = 1; news <= function->news; news <<= 1)
        block_add(notes, function->news & news ? say_news(document, function, news) : NULL);
    block_add(notes, say_callee(document, function, scale));
    return block_join(notes, "and", G_MAXUINT);
}

// Two statics of one name need their files to be told apart.
static const char *say_function(Document *document, const GPtrArray *functions,
                                const FunctionChange *function)
{
    const char *name = say_symbol(document, function->name);
    pointers_for_each (const FunctionChange, other, functions)
        if (function->file && other != function && other->name == function->name)
            return say(document, "%s in `%s`", name, function->file);
    return name;
}

void function_table_add(Document *document, const GPtrArray *functions, Sides labels,
                        ProfileScale scale, guint most)
{
    Block *table = document_table(document, "lrrrl");
    block_add(table, "function", labels.base, labels.cell, "change", "");
    for (guint i = 0; i < MIN(functions->len, most); i++) {
        const FunctionChange *function = functions->pdata[i];
        const double growth = function_growth(function) * scale.whole;
        const char *change =
            say(document, "%c%s", growth > 0 ? '+' : '-', scale.say(document, fabs(growth)));
        block_add(table, say_function(document, functions, function),
                  scale.say(document, function->base.time * scale.whole),
                  scale.say(document, function->cell.time * scale.whole),
                  function->beyond_noise ? change : "unclear",
                  say_notes(document, function, scale));
    }
    if (functions->len > most)
        document_say(document, "This leaves out %s with smaller changes.",
                     say_number_of(document, functions->len - most, "function"));
    if (functions->len == 0)
        document_paragraph(document, "The profiles do not show which function changed: each one's "
                                     "difference is slight, or within sampling error.");
}

static const char *say_calls(const Page *page, const Diagnosis *diagnosis, const GArray *shares,
                             double own_time)
{
    Block *calls = document_draft(page->document);
    array_for_each (const CallShare, share, shares)
        if (share->time >= LEAST_CALL_SHARE * own_time)
            block_say(calls, "%s (%s)", say_symbol(page->document, share->name),
                      say_profiled(page, diagnosis, share->time));
    return block_join(calls, "and", MOST_CALLS);
}

static void add_calls(const Page *page, const Diagnosis *diagnosis)
{
    Document *document = page->document;
    Block *table = document_table(document, "lll");
    block_add(table, say(document, "in %s", say_cell(page, diagnosis->pair.cell)), "called from",
              "outside the program");
    for (guint i = 0; i < MIN(diagnosis->functions->len, MOST_WITH_CALLS); i++) {
        const FunctionChange *function = diagnosis->functions->pdata[i];
        const char *callers =
            say_calls(page, diagnosis, function->cell.callers, function->cell.time);
        const char *callees =
            say_calls(page, diagnosis, function->cell.callees, function->cell.time);
        if (*callers || *callees)
            block_add(table, say_function(document, diagnosis->functions, function), callers,
                      callees);
    }
}

static double kernel_seconds(const Analysis *analysis, guint cell)
{
    const CellResults *readings = assessment_readings(analysis->assessment, cell);
    return series_typical(readings, QUANTITY_CPU) *
           (1 - series_typical(readings, QUANTITY_USER_SHARE));
}

// Time that changed in the kernel shows in no function unless the kernel was sampled. May be NULL.
static const char *say_unsampled(const Page *page, Pair pair)
{
    const Analysis *analysis = page->analysis;
    const double growth = kernel_seconds(analysis, pair.cell) - kernel_seconds(analysis, pair.base);
    const double whole =
        analysis_cpu_seconds(analysis, pair.cell) - analysis_cpu_seconds(analysis, pair.base);
    // The kernel splits a process's time between itself and the user by ticks.
    const gboolean matters =
        growth / whole >= NOTABLE_SHARE && fabs(growth) >= LEAST_KERNEL_SECONDS;
    if (!matters || work_samples_kernel(analysis->assessment, pair.cell))
        return NULL;
    return say(page->document,
               "The kernel could not be sampled, so the functions' times leave out about %s %s "
               "that is spent there.",
               say_seconds(page->document, fabs(growth)), growth > 0 ? "more" : "less");
}

// What the times of functions stand for, where that is not simply one run. NULL otherwise.
static const char *say_scale(const Page *page, const Comparison *comparison, WorkScale scale)
{
    Document *document = page->document;
    const char *part =
        assessment_readings(page->analysis->assessment, comparison->pair.base)->sampling.part;
    if (page->analysis->metric->runs_alone)
        return "The times are for one iteration, from profiles of this benchmark alone.";
    if (scale.is_mixed)
        return "The times are of the whole run, the work of its other metrics included.";
    if (part)
        return say(document,
                   "The times are of the samples under functions %s `%s`, scaled to the same work.",
                   page->analysis->metric->printed.function ? "that match"
                                                            : "whose names have the word",
                   part);
    return scale.by_figure ? "The length of a run does not follow the metric, so the times are "
                             "scaled to the same work."
                           : NULL;
}

void function_changes_add(const Page *page, const Comparison *comparison)
{
    const Analysis *analysis = page->analysis;
    const Pair pair = comparison->pair;
    const Diagnosis *diagnosis = analysis_diagnosis(analysis, comparison);
    if (!work_scale_gives_times(diagnosis->scale) ||
        profile_of_cell(analysis, pair.base)->len == 0 ||
        profile_of_cell(analysis, pair.cell)->len == 0)
        return;
    draw_function_bars(page, comparison, diagnosis->functions);
    const ProfileScale scale = {analysis_profiled_seconds(analysis, pair.base), say_seconds};
    function_table_add(page->document, diagnosis->functions, say_sides(page, comparison), scale,
                       page->brief ? MOST_CHANGES_IN_BRIEF : MOST_CHANGES);
    Block *notes = document_paragraph(page->document, say_unsampled(page, pair));
    if (metric_is_printed(analysis->metric))
        block_add(notes, say_scale(page, comparison, diagnosis->scale));
    // With two cells there is no doubt which they are.
    if (!page->brief && diagnosis->functions->len && analysis->workload->cell_count > 2)
        block_say(notes, "That is %s against %s.", say_cell(page, pair.cell),
                  say_cell(page, pair.base));
}

static void add_profile(const Page *page, guint cell)
{
    Document *document = page->document;
    g_autoptr(GArray) symbols = symbols_of_cell(page->analysis, cell);
    g_autoptr(GString) text = g_string_new("Overhead   Samples  Shared Object     Symbol\n");
    array_for_each (const SymbolShare, symbol, symbols)
        if (symbol_index == 0 ||
            (symbol_index < MOST_SYMBOLS && symbol->share >= LEAST_SYMBOL_SHARE))
            g_string_append_printf(text, "%7.2f%% %9" G_GINT64_FORMAT "  %-16s  %s\n",
                                   100 * symbol->share, symbol->samples, symbol->object,
                                   say_shortened(document, symbol->name, LONGEST_SYMBOL));
    const char *sampler = assessment_readings(page->analysis->assessment, cell)->sampling.sampler;
    document_say(document, "%s, sampled by `%s`:", say_cell(page, cell),
                 sampler ? sampler : page->analysis->results->run.sampler);
    document_code(document, "", say(document, "%s", text->str));
}

void profiles_add(const Page *page)
{
    const Analysis *analysis = page->analysis;
    g_autoptr(GArray) cells = analysis_focus(analysis);
    guint profiled = 0;
    array_for_each (const guint, cell, cells) {
        if (profile_of_cell(analysis, *cell)->len == 0)
            continue;
        if (profiled++ == 0)
            document_heading(page->document, page->heading_level, "Hot functions");
        add_profile(page, *cell);
    }
    const Comparison *lead = analysis_lead(analysis);
    if (lead && profiled == 2 && work_scale_gives_times(analysis_diagnosis(analysis, lead)->scale))
        add_calls(page, analysis_diagnosis(analysis, lead));
}
