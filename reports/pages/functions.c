// Hot functions: what changed between two cells, and each side's own table.
#include "matrix/suffixes.h"
#include "reports/analysis/symbols.h"
#include "reports/drawings/drawings.h"
#include "reports/pages/pages.h"

#include <math.h>
#include <string.h>

enum {
    MOST_CHANGES = 12,
    MOST_CHANGES_IN_BRIEF = 6,
    MOST_SYMBOLS = 15,
    MOST_WITH_CALLS = 5,
    MOST_CALLS = 3,
    LONGEST_SYMBOL = 100
};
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

static double inlined_share(const FunctionSide *side)
{
    return (double)side->inlined_samples / (double)side->samples;
}

static const char *say_inlined(Document *document, const FunctionSide *side)
{
    const guint others = side->symbols->len - (side->inlined_samples < side->samples ? 2 : 1);
    return say(document, "%sinlined in %s%s", inlined_share(side) < MOSTLY ? "partly " : "",
               say_symbol(document, side->inlined_in),
               others && inlined_share(side) >= MOSTLY ? " and elsewhere" : "");
}

static const char *say_called(Document *document, const FunctionSide *side)
{
    return inlined_share(side) > 1 - MOSTLY
               ? say(document, "called for %.0f%% of its time", 100 * (1 - inlined_share(side)))
               : "called";
}

static const char *say_clones(Document *document, const FunctionSide *before,
                              const FunctionSide *after)
{
    if (before->clones && after->clones)
        return say(document, "%s became %u", say_number_of(document, before->clones, "clone"),
                   after->clones);
    const FunctionSide *side = before->clones ? before : after;
    return say(document, "%s %s", before->clones ? "lost" : "gained",
               side->clones == 1 ? say(document, "the clone %s", say_symbol(document, side->clone))
                                 : say_number_of(document, side->clones, "clone"));
}

// The call out of the program that holds most of the function's change in time, if one holds much.
static const char *say_callee(const Page *page, const Diagnosis *diagnosis,
                              const FunctionChange *function)
{
    Document *document = page->document;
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
    return say(document, "%s %s in %s", say_profiled(page, diagnosis, most.time),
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
        return say(document, "was %s, now %s", say_inlined(document, base),
                   say_called(document, cell));
    case FUNCTION_INLINED:
        return say(document, "was %s, now %s", say_called(document, base),
                   say_inlined(document, cell));
    case FUNCTION_CLONES:
        return say_clones(document, base, cell);
    case FUNCTION_COLD:
        return symbol_has_suffix(cell->hottest->symbol, SUFFIX_COLD)
                   ? say(document, "moved to the cold part %s",
                         say_symbol(document, cell->hottest->symbol))
                   : "moved to the cold section, for code that is not expected to run";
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

static const char *say_notes(const Page *page, const Diagnosis *diagnosis,
                             const FunctionChange *function)
{
    if (strcmp(function->name, "[kernel]") == 0)
        return "only what is counted for no function, such as starting and ending";
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint news = 1; news <= function->news; news <<= 1) {
        const char *note = function->news & news ? say_news(page->document, function, news) : NULL;
        if (note)
            g_string_append_printf(text, "; %s", note);
    }
    const char *callee = say_callee(page, diagnosis, function);
    if (callee)
        g_string_append_printf(text, "; %s", callee);
    return say(page->document, "%s", text->len ? text->str + strlen("; ") : "");
}

// Two statics of one name need their files to be told apart.
static const char *say_function(Document *document, const GPtrArray *functions,
                                const FunctionChange *function)
{
    for (guint i = 0; function->file && i < functions->len; i++) {
        const FunctionChange *other = functions->pdata[i];
        if (other != function && other->name == function->name)
            return say(document, "%s in `%s`", say_symbol(document, function->name),
                       function->file);
    }
    return say_symbol(document, function->name);
}

static const char *say_calls(const Page *page, const Diagnosis *diagnosis, const GArray *shares,
                             const FunctionSide *side)
{
    Document *document = page->document;
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < MIN(shares->len, MOST_CALLS); i++) {
        const CallShare *share = &g_array_index(shares, CallShare, i);
        if (share->time >= LEAST_CALL_SHARE * side->time)
            g_string_append_printf(text, "%s%s (%s)", i ? ", " : "",
                                   say_symbol(document, share->name),
                                   say_profiled(page, diagnosis, share->time));
    }
    return say(document, "%s", text->str);
}

static void add_calls(const Page *page, const Diagnosis *diagnosis)
{
    const GPtrArray *functions = diagnosis->functions;
    Document *document = page->document;
    Block *table = NULL;
    for (guint i = 0; i < MIN(functions->len, MOST_WITH_CALLS); i++) {
        const FunctionChange *function = functions->pdata[i];
        const char *callers = say_calls(page, diagnosis, function->cell.callers, &function->cell),
                   *callees = say_calls(page, diagnosis, function->cell.callees, &function->cell);
        if (!*callers && !*callees)
            continue;
        if (!table) {
            document_say(document,
                         "Their time in %s, split by caller, and the part of it that is spent "
                         "outside the program:",
                         say_cell(page, diagnosis->pair.cell));
            table = document_table(document, "lll");
            block_add(table, "function", "called from", "outside the program", NULL);
        }
        block_add(table, say_function(document, functions, function), callers, callees, NULL);
    }
}

// Time that grew in the kernel shows in no function unless the kernel was sampled.
static double unsampled_growth(const Page *page, const Pair *pair)
{
    const Analysis *analysis = page->analysis;
    if (work_samples_kernel(analysis->assessment, pair->cell))
        return 0;
    double kernel[2];
    const guint sides[] = {pair->base, pair->cell};
    for (gsize i = 0; i < G_N_ELEMENTS(sides); i++) {
        const CellResults *readings = assessment_readings(analysis->assessment, sides[i]);
        kernel[i] = series_typical(readings, QUANTITY_CPU) *
                    (1 - series_typical(readings, QUANTITY_USER_SHARE));
    }
    const double whole =
        analysis_cpu_seconds(analysis, pair->cell) - analysis_cpu_seconds(analysis, pair->base);
    // The kernel splits a process's time between itself and the user by ticks.
    return (kernel[1] - kernel[0]) / whole >= NOTABLE_SHARE &&
                   fabs(kernel[1] - kernel[0]) >= LEAST_KERNEL_SECONDS
               ? kernel[1] - kernel[0]
               : 0;
}

static void add_omissions(const Page *page, const Comparison *comparison, guint functions)
{
    Document *document = page->document;
    if (functions)
        document_say(document, "%s with smaller changes %s left out.",
                     say_number_of(document, functions, "function"), functions == 1 ? "is" : "are");
    const double growth = unsampled_growth(page, &comparison->pair);
    if (growth != 0)
        document_say(document,
                     "The kernel could not be sampled, so the functions' times leave out about %s "
                     "%s that is spent there.",
                     say_seconds(document, fabs(growth)), growth > 0 ? "more" : "less");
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
    Document *document = page->document;
    const Pair *pair = &comparison->pair;
    const Diagnosis *diagnosis = analysis_diagnosis(page->analysis, comparison);
    const GPtrArray *functions = diagnosis->functions;
    if (!work_scale_gives_times(diagnosis->scale))
        return;
    if (functions->len == 0) {
        if (profile_of_cell(page->analysis, pair->base)->len &&
            profile_of_cell(page->analysis, pair->cell)->len)
            document_paragraph(document, "The profiles do not show which function changed: each "
                                         "one's difference is within sampling error.");
        if (profile_of_cell(page->analysis, pair->cell)->len)
            add_omissions(page, comparison, 0);
        return;
    }
    draw_function_bars(page, comparison, functions);
    const Sides labels = say_sides(page, comparison);
    Block *table = document_table(document, "lrrrl");
    block_add(table, "function", labels.base, labels.cell, "change", "", NULL);
    const guint shown = MIN(functions->len, page->brief ? MOST_CHANGES_IN_BRIEF : MOST_CHANGES);
    for (guint i = 0; i < shown; i++) {
        const FunctionChange *function = functions->pdata[i];
        const double change = function_growth(function);
        block_add(table, say_function(document, functions, function),
                  say_profiled(page, diagnosis, function->base.time),
                  say_profiled(page, diagnosis, function->cell.time),
                  function->beyond_noise ? say(document, "%s%s", change > 0 ? "+" : "",
                                               say_profiled(page, diagnosis, change))
                                         : "unclear",
                  say_notes(page, diagnosis, function), NULL);
    }
    if (metric_is_printed(page->analysis->metric))
        document_paragraph(document, say_scale(page, comparison, diagnosis->scale));
    add_omissions(page, comparison, functions->len - shown);
    if (page->brief)
        return;
    const gboolean has_stacks =
        assessment_readings(page->analysis->assessment, pair->cell)->sampling.stack_bytes > 0;
    document_say(document,
                 "That is %s against %s, estimated from samples. Inlined code counts for the "
                 "function that it was written in%s.",
                 say_cell(page, pair->cell), say_cell(page, pair->base),
                 has_stacks ? ", and time in system libraries for the function that called "
                              "them; calls to the program's own functions are not included"
                            : "");
    add_calls(page, diagnosis);
}

static void add_profile(const Page *page, guint cell)
{
    Document *document = page->document;
    g_autoptr(GArray) symbols = symbols_of_cell(page->analysis, cell);
    if (symbols->len == 0)
        return;
    g_autoptr(GString) text = g_string_new("Overhead   Samples  Shared Object     Symbol\n");
    for (guint i = 0; i < MIN(symbols->len, MOST_SYMBOLS); i++) {
        const SymbolShare *symbol = &g_array_index(symbols, SymbolShare, i);
        if (i == 0 || symbol->share >= LEAST_SYMBOL_SHARE)
            g_string_append_printf(text, "%7.2f%% %9" G_GINT64_FORMAT "  %-16s  %s\n",
                                   100 * symbol->share, symbol->samples, symbol->object,
                                   say_shortened(document, symbol->name, LONGEST_SYMBOL));
    }
    const char *sampler = assessment_readings(page->analysis->assessment, cell)->sampling.sampler;
    document_say(
        document,
        "%s, %s samples taken by `%s`, by the symbol that they fell in:", say_cell(page, cell),
        say_count(document, (double)profile_samples(profile_of_cell(page->analysis, cell))),
        sampler ? sampler : page->analysis->results->run.sampler);
    document_code(document, "", say(document, "%s", text->str));
}

void profiles_add(const Page *page)
{
    g_autoptr(GArray) cells = analysis_focus(page->analysis);
    if (cells->len == 0)
        return;
    document_heading(page->document, page->heading_level, "Hot functions");
    if (profile_of_cell(page->analysis, g_array_index(cells, guint, 0))->len == 0)
        document_paragraph(page->document,
                           page->analysis->metric->runs_alone
                               ? "Not available: no samples were taken. Of many benchmarks, only "
                                 "those with the largest losses are profiled."
                               : "Not available: no samples were taken.");
    for (guint i = 0; i < cells->len; i++)
        add_profile(page, g_array_index(cells, guint, i));
}
