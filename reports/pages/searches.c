// What `bisect` found, or why it names no culprit.
#include <math.h>
#include <string.h>

#include "matrix/each.h"
#include "matrix/search/answer.h"
#include "matrix/search/found.h"
#include "matrix/words.h"
#include "reports/pages/pages.h"
#include "reports/pages/reduction.h"

enum { MOST_NAMED = 8, MOST_FALSE_CURES = 3, LONGEST_FUNCTION = 80 };

static const char *say_culprit(Document *document, const SearchRecord *search,
                               const Culprit *culprit)
{
    const gboolean is_symbol = search_kind(search)->names_functions;
    const char *name =
        code(document,
             is_symbol ? say_shortened(document, culprit->name, LONGEST_FUNCTION) : culprit->name);
    if (culprit->file)
        return say(document, "%s in `%s`", name, culprit->file);
    if (culprit->removed)
        return say(document, "leaving out %s", name);
    if (culprit->implied_by)
        return say(document, "%s (which comes with `%s`)", name, culprit->implied_by);
    return culprit->before ? say(document, "%s in place of `%s`", name, culprit->before) : name;
}

// Enough to cause the loss is one thing, and needed for it another.
static const char *say_need(Document *document, const SearchRecord *search, gboolean several)
{
    const gboolean is_needed = search_culprits_are_needed(search);
    if (!is_needed && !(search->rest.low > 1))
        return NULL;
    const char *subject = several ? "They are" : "It is";
    const char *object = several ? "them" : "it";
    return say(document, "%s %s: without %s, %s %s.", subject,
               is_needed ? "also needed" : "not the only cause", object, search_kind(search)->rest,
               say_timing(document, search->rest));
}

static const char *say_whole(Document *document, const Culprit *culprit)
{
    const char *noun = *culprit->name == '-' ? "level" : "compiler";
    return say(document,
               "The %s itself matters, and no flag that it implies does: the loss stays with all "
               "of those set back.",
               g_str_equal(culprit->name, "-fprofile-use") ? "profile" : noun);
}

static void add_set(const Page *page, const SearchRecord *search, const GPtrArray *culprits)
{
    Document *document = page->document;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    pointers_for_each (const Culprit, culprit, culprits)
        g_ptr_array_add(names, (gpointer)say_culprit(document, search, culprit));
    const gboolean several = culprits->len > 1;
    const char *prefix = search_kind(search)->prefix, *verb = several && !*prefix ? "are" : "is";
    // The profile itself stays when the options that come with it are set back.
    const Culprit *last = culprits->pdata[culprits->len - 1];
    const gboolean has_profile = last->implied_by && strstr(last->implied_by, "-fprofile-");
    Block *paragraph =
        document_say(document, "%s %s%s %s%s enough%s, at %s against the base.",
                     tone(document, TONE_PLAIN, "Culprit:"), prefix,
                     say_list(document, names, "and", MOST_NAMED), several ? "together " : "", verb,
                     has_profile ? " beside the profile" : "", say_timing(document, search->ratio));
    block_add(paragraph, say_need(document, search, several), NULL);
    if (search->state == SEARCH_FOUND_WHOLE)
        block_add(paragraph, say_whole(document, culprits->pdata[0]), NULL);
}

static void add_cures(const Page *page, const GPtrArray *cures)
{
    pointers_for_each (const Culprit, cure, cures)
        document_paragraph(page->document, say_cure(page, cure, BASE_AND_CELL));
}

static void add_pass(const Page *page, const Culprit *pass)
{
    Document *document = page->document;
    Block *paragraph = document_paragraph(document, say_pass(page, pass, BASE_AND_CELL));
    if (pass->dumps)
        block_say(paragraph,
                  "The function just before and after it is in `%s/` of the results folder, and "
                  "among a bug's attachments.",
                  pass->dumps);
}

// A list of compilers need not be in the order of time, so only a commit has a "since".
static const char *say_break(Document *document, const SearchRecord *search, const Culprit *step)
{
    const char *name = code(document, step->name);
    if (step->untested)
        return say(document, "somewhere in %s; %d in between could not be tested", name,
                   step->untested);
    const char *about = step->subject ? step->subject : step->versions;
    const char *detail = about ? say(document, " (`%s`)", about) : "";
    if (step->removed)
        return say(document, "without %s%s, which only the %s has", name, detail,
                   search_kind(search)->good_end);
    return search_kind(search)->good_end
               ? say(document, "since %s%s", name, detail)
               : say(document, "with %s than with `%s`%s", name, step->before, detail);
}

static void add_breaks(const Page *page, const SearchRecord *search, const GPtrArray *breaks)
{
    Document *document = page->document;
    const gboolean of_commits = search_kind(search)->good_end != NULL;
    const char *noun = of_commits ? "commit" : "compiler";
    document_say(document, "%s with the slow cell's flags, the time changes here among %s.",
                 tone(document, TONE_PLAIN, of_commits ? "History:" : "Versions:"),
                 say_number_of(document, (guint)search->candidates, noun));
    Block *list = document_list(document);
    pointers_for_each (const Culprit, step, breaks)
        block_say(list, "%s %s: %s", step->ratio.value > 1 ? "Slower" : "Faster",
                  say_break(document, search, step), say_timing(document, step->ratio));
}

static const char *say_no_cure(const Page *page, const SearchRecord *search)
{
    Document *document = page->document;
    const CureTally tally = search_tally(page->analysis->workload, search);
    const char *timed = say_number_of(document, tally.timed, "build");
    if (!tally.has_screened)
        return say(document, "no flag was shown to remove the loss (%s timed)", timed);
    return say(document,
               "no single flag was shown to remove the loss. Of %s screened, %u changed the hot "
               "code (%s timed)",
               say_number_of(document, (guint)search->candidates, "setting"), tally.changing,
               timed);
}

static const char *say_nothing(const Page *page, const SearchRecord *search)
{
    if (search_kind(search)->finds == FINDS_CURES && search->detail)
        return say(page->document, "%s; %s", say_no_cure(page, search), search->detail);
    if (search_kind(search)->finds == FINDS_CURES)
        return say_no_cure(page, search);
    if (search->detail)
        return search->detail;
    return say(page->document, "no change of time was shown between the %s that could be tested",
               search_kind(search)->good_end ? "commits" : "compilers");
}

// ": +1.2% (+0.3% to +2.0%)", or the reason why there is no figure.
static const char *say_shortfall(Document *document, const SearchRecord *search, Interval ratio)
{
    if (search->detail)
        return say(document, ": %s", search->detail);
    if (isnan(ratio.value))
        return "";
    return say(document, ": %s",
               isnan(ratio.low) ? say_ratio(document, ratio.value) : say_timing(document, ratio));
}

static const char *say_why_not(const Page *page, const SearchRecord *search)
{
    Document *document = page->document;
    switch (search->state) {
    case SEARCH_UNFINISHED:
        return "it was stopped before it could tell";
    case SEARCH_NOT_REPRODUCED:
        return say(document, "the regression did not reproduce when both sides were run again%s",
                   say_shortfall(document, search, search->loss));
    case SEARCH_DID_NOT_HOLD:
        return say(document, "the answer did not hold on fresh rounds%s",
                   say_shortfall(document, search, search->ratio));
    case SEARCH_NOT_THE_PROFILE:
        return say(
            document,
            "even with an empty profile it is %s against the base, so the cause is among the flags",
            say_timing(document, search->ratio));
    default:
        return say_nothing(page, search);
    }
}

static const char *say_aside(Document *document, const SearchRecord *search, const SearchStep *step)
{
    const char *label = code(document, step->label), *size = say_timing(document, step->ratio);
    if (step->by_layout)
        return say(document, "By alignment luck alone, %s: %s", label, size);
    if (step->role == ROLE_CONFIRMATION && !verdict_is_change(step->verdict))
        return say(document, "Seen once, but not on fresh rounds, %s: %s", label, size);
    const gboolean untested =
        step->role == ROLE_CHECK && step->status != STATUS_OK && !search_kind(search)->good_end;
    return untested ? say(document, "Not tested, %s: %s", label, status_names[step->status]) : NULL;
}

// A flag that looked like a cure, and was none.
static const char *say_false_cure(const Page *page, const SearchRecord *search,
                                  const SearchStep *step)
{
    Document *document = page->document;
    const char *label = code(document, step->label);
    g_auto(GStrv) flags = step->role == ROLE_PROOF ? words_split(step->label, NULL) : NULL;
    if (!flags ||
        cell_price_of_adding(page->analysis->workload, (guint)search->cell, WORDS(flags)).costs)
        return NULL;
    if (step->ruling == RULING_MOVES_BOTH)
        return say(document, "No cure: %s speeds up the base too, and most of the gap stays",
                   label);
    if (step->ruling == RULING_LUCK)
        return say(document, "No cure: %s helps by alignment luck alone", label);
    return step->ruling == RULING_LOSS_STAYS && step->ratio.high < loss_limit(step->loss.value)
               ? say(document, "Part of a cure: with %s, %s of the loss is gone, but %s is left",
                     label, say_share(document, share_gone(step->loss.value, step->ratio.value)),
                     say_timing(document, step->ratio))
               : NULL;
}

// What a search met, but does not name.
static void add_asides(const Page *page, const SearchRecord *search)
{
    const Finds finds = search_kind(search)->finds;
    Block *list = document_list(page->document);
    array_for_each (const SearchStep, step, page->analysis->workload->search_steps) {
        if (step->search != search->number)
            continue;
        if (finds == FINDS_BREAKS)
            block_add(list, say_aside(page->document, search, step), NULL);
        else if (finds == FINDS_CURES && !search_has_answer(search) &&
                 list->texts->len < MOST_FALSE_CURES)
            block_add(list, say_false_cure(page, search, step), NULL);
    }
}

// An unfinished search must not read as one that found nothing.
static const char *say_no_answer(Document *document, const SearchRecord *search)
{
    const char *kind = search_kind(search)->name;
    if (search->state == SEARCH_UNFINISHED)
        return say(document, "The %s search is unfinished:", kind);
    return search_kind(search)->finds == FINDS_CURES
               ? "No cure found:"
               : say(document, "No culprit from bisect %s:", kind);
}

void search_add(const Page *page, const SearchRecord *search)
{
    Document *document = page->document;
    g_autoptr(GPtrArray) culprits = search_culprits(page->analysis->workload, search);
    g_autoptr(GPtrArray) riskier = search_riskier(page->analysis->workload, search);
    const Finds finds = search_kind(search)->finds;
    if (finds == FINDS_CASE)
        reduction_add(page, search);
    else if (culprits->len + riskier->len == 0)
        document_say(document, "%s %s.",
                     tone(document, TONE_PLAIN, say_no_answer(document, search)),
                     say_why_not(page, search));
    else if (finds == FINDS_CURES)
        add_cures(page, culprits);
    else if (finds == FINDS_PASS)
        add_pass(page, culprits->pdata[0]);
    else if (finds == FINDS_BREAKS)
        add_breaks(page, search, culprits);
    else
        add_set(page, search, culprits);
    add_cures(page, riskier);
    add_asides(page, search);
}

// Whether the first finding has said all that this search has to say.
static gboolean is_told(const Analysis *analysis, const SearchRecord *search)
{
    const Pair *pair = analysis->regressions->len ? &analysis_lead(analysis)->pair : NULL;
    g_autoptr(GPtrArray) culprits = search_culprits(analysis->workload, search);
    g_autoptr(GPtrArray) riskier = search_riskier(analysis->workload, search);
    return pair && search->base == (int)pair->base && search->cell == (int)pair->cell &&
           search_kind(search)->finds == FINDS_CURES && culprits->len == 1 && riskier->len <= 1 &&
           analysis_diagnosis(analysis, analysis_lead(analysis))->found_cure;
}

void searches_add(const Page *page, const Pair *pair)
{
    const SearchRecord *previous = NULL;
    owned_for_each (const SearchRecord, search, searches_current(page->analysis->workload, pair)) {
        if (!pair && is_told(page->analysis, search))
            continue;
        if (!pair &&
            (!previous || previous->base != search->base || previous->cell != search->cell))
            document_heading(page->document, page->heading_level,
                             say(page->document, "Bisecting %s against %s",
                                 say_cell(page, (guint)search->cell),
                                 say_cell(page, (guint)search->base)));
        search_add(page, search);
        previous = search;
    }
}
