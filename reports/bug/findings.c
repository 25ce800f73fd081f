#include "reports/bug/findings.h"

#include "matrix/diagnosis/profile.h"
#include "matrix/each.h"
#include "matrix/search/found.h"
#include "matrix/words.h"
#include "reports/pages/listing.h"
#include "reports/pages/machines.h"
#include "reports/pages/pages.h"

#include <math.h>
#include <string.h>

enum { MOST_FUNCTIONS = 3, MOST_COMPILERS = 8 };
// Of the loss, on a log scale: a smaller step between two compilers is another matter.
#define LEAST_FOR_STEP 0.25
// Of the largest change in a function's time: a smaller one only distracts from it.
#define LEAST_FOR_FUNCTION 0.25

Sides topic_sides(const Topic *topic)
{
    const MetricWords *words = &topic->page.analysis->metric->words;
    return topic_is_loss(topic) ? (Sides){words->better, words->worse} : (Sides){"second", "first"};
}

static const char *say_break(const Topic *topic, const SearchRecord *search, const Culprit *step)
{
    Document *document = topic->page.document;
    const char *size = say_ratio(document, step->ratio.value);
    if (step->untested)
        return say(document, "%s somewhere in `%s`", size, step->name);
    if (search_kind(search)->good_end)
        return say(document, "%s at commit %s (%s)", size, step->name,
                   step->subject ? step->subject : "no subject");
    if (step->versions)
        return say(document, "%s with %s", size, step->versions);
    return say(document, "%s with `%s` against `%s`", size, step->name, step->before);
}

// The compilers that worked, without their paths; NULL for fewer than `least`.
static const char *say_compilers(const Topic *topic, const SearchRecord *search, guint least)
{
    Document *document = topic->page.document;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    array_for_each (const SearchStep, step, topic->page.analysis->workload->search_steps) {
        if (step->search != search->number || step->role != ROLE_CHECK || step->status != STATUS_OK)
            continue;
        g_autofree char *name = g_path_get_basename(step->label);
        g_ptr_array_add(names, (gpointer)code(document, name));
    }
    return names->len < least ? NULL : say_list(document, names, "and", MOST_COMPILERS);
}

// Which releases have it is the first question of triage.
static const char *say_versions(const Topic *topic, const SearchRecord *search)
{
    Document *document = topic->page.document;
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    owned_for_each (const Culprit, step, search_culprits(topic->page.analysis->workload, search))
        if (fabs(log(step->ratio.value)) >= LEAST_FOR_STEP * log(topic->subject->judgement.ratio))
            g_ptr_array_add(steps, (gpointer)say_break(topic, search, step));
    const char *compilers =
        search_kind(search)->good_end ? NULL : say_compilers(topic, search, steps->len + 2);
    const char *head = say(document, "%s with the %s build's flags,",
                           tone(document, TONE_PLAIN, "Versions:"), topic_sides(topic).cell);
    if (steps->len == 0)
        return compilers ? say(document, "%s none of %s was shown to be free of the loss.", head,
                               compilers)
                         : NULL;
    return say_both(
        document, say(document, "%s %s.", head, say_list(document, steps, "and", MOST_COMPILERS)),
        compilers ? say(document, "No other change of this size was found among %s.", compilers)
                  : NULL);
}

void findings_add_cause(const Topic *topic)
{
    const Page *page = &topic->page;
    passes_of_comparison_add(page, topic->subject);
    if (!topic_is_loss(topic) || topic->subject->layout.state == LAYOUT_EXPLAINS)
        return;

    const Sides sides = topic_sides(topic);
    const Sides builds = {say(page->document, "the %s build", sides.base),
                          say(page->document, "the %s build", sides.cell)};
    Block *list = cause_add(page, topic->subject, builds);
    g_autoptr(GPtrArray) searches =
        searches_current(page->analysis->workload, &topic->subject->pair);
    pointers_for_each (const SearchRecord, search, searches) {
        if (search_kind(search)->finds == FINDS_BREAKS && !search_kind(search)->of_revisions &&
            (search->state == SEARCH_FOUND || search->state == SEARCH_NOTHING))
            block_add(list, say_versions(topic, search), NULL);
    }
}

static double change_of(const FunctionChange *function)
{
    return fabs(function->cell.time - function->base.time);
}

static const char *say_functions(const Topic *topic)
{
    const GPtrArray *functions = topic->diagnosis->functions;
    Document *document = topic->page.document;
    const char *text = NULL;
    double most = 0;
    pointers_for_each (const FunctionChange, function, functions) {
        // Unless the blamed code took longer itself, samples only moved among inlined functions.
        if (function->name == topic->diagnosis->function &&
            (!function->beyond_noise || function->cell.time < function->base.time))
            return NULL;
        most = fmax(most, change_of(function));
    }
    for (guint i = 0, count = 0; i < functions->len && count < MOST_FUNCTIONS; i++) {
        const FunctionChange *function = functions->pdata[i];
        if (!function->beyond_noise || change_of(function) < LEAST_FOR_FUNCTION * most)
            continue;
        text = say(document, "%s%s went from %s to %s", count++ ? say(document, "%s; ", text) : "",
                   say_symbol(document, function->name),
                   say_profiled(&topic->page, topic->diagnosis, function->base.time),
                   say_profiled(&topic->page, topic->diagnosis, function->cell.time));
    }
    return text ? say(document, "By samples, %s.", text) : NULL;
}

static const char *say_loop(const Topic *topic, const HotCode *hot, guint most_lines)
{
    if (!hot)
        return "(no samples)";
    return say_chief_loops(topic->page.document, hot, topic->diagnosis->causes,
                           topic->diagnosis->function, most_lines);
}

// A listing's percentages are of its own samples, which may be few of the program's.
static const char *say_caption(Document *document, const char *side, const HotCode *hot)
{
    const gint64 all = hot ? profile_samples(hot->code->records->profile) : 0;
    return all ? say(document, "The %s build, in the code with %.0f%% of its samples", side,
                     100 * fmin((double)hot->samples / (double)all, 1))
               : say(document, "The %s build", side);
}

void findings_add_loops(const Topic *topic, guint most_lines)
{
    Document *document = topic->page.document;
    const Contrast *contrast = topic->diagnosis->contrast;
    const Site *site = diagnosis_site_to_show(topic->diagnosis);
    const char *function = diagnosis_function_to_show(topic->diagnosis);
    g_autoptr(HotCode) before =
        site ? hot_code_of_site(&site->base) : hot_code_new(contrast->base_code, function, NULL);
    g_autoptr(HotCode) after =
        site ? hot_code_of_site(&site->cell) : hot_code_new(contrast->cell_code, function, NULL);
    if (!most_lines || (!before && !after))
        return;
    const Sides sides = topic_sides(topic);
    document_heading(document, topic->page.heading_level, "Hot code");
    document_paragraph(document, say_functions(topic));
    document_listings(document, say_caption(document, sides.base, before),
                      say_loop(topic, before, most_lines), say_caption(document, sides.cell, after),
                      say_loop(topic, after, most_lines));
}

// A search that did not end, or named nothing, tells a maintainer little; but it does tell that no
// flag helps, or that the loss did not show again.
static gboolean is_news(const Topic *topic, const SearchRecord *search)
{
    if (search->state == SEARCH_NOT_REPRODUCED)
        return TRUE;

    const Finds finds = search_kind(search)->finds;
    if (!search_has_answer(search))
        return finds == FINDS_CURES && search->state == SEARCH_NOTHING && !search->detail;
    // That the compiler is the culprit is where the report starts.
    if (search->state == SEARCH_FOUND_WHOLE &&
        topic->base->outcome.compiler_version != topic->cell->outcome.compiler_version &&
        g_strv_equal(WORDS(topic->base->recipe.flags), WORDS(topic->cell->recipe.flags)))
        return FALSE;
    // Nor is it news that the slow function's own profile matters.
    g_autoptr(GPtrArray) culprits = search_culprits(topic->page.analysis->workload, search);
    if (search_kind(search)->names_functions && culprits->len == 1 &&
        g_strcmp0(((const Culprit *)culprits->pdata[0])->name, topic->diagnosis->function) == 0)
        return FALSE;
    return finds == FINDS_SET || (!diagnosis_is_of_loss(topic->diagnosis) &&
                                  (finds == FINDS_CURES || finds == FINDS_PASS));
}

void findings_add_others(const Topic *topic, const GPtrArray *other_results)
{
    const Page *page = &topic->page;
    g_autoptr(GPtrArray) searches =
        searches_current(page->analysis->workload, &topic->subject->pair);
    for (guint i = searches->len; i-- > 0;)
        if (!is_news(topic, searches->pdata[i]))
            g_ptr_array_remove_index(searches, i);
    // The first sentence has the average over the layouts, and a second one would only differ.
    const gboolean is_told = topic->subject->layout.state == LAYOUT_SURVIVES &&
                             !comparison_is_mostly_layout(topic->subject);
    const char *text = say_both(
        page->document,
        say_both(page->document, say_controls(page, topic->subject),
                 is_told ? NULL : say_layout(page, topic->subject)),
        say_on_other_machines(page->document, page->analysis, topic->subject, other_results));
    if (text || searches->len)
        document_heading(page->document, page->heading_level, "What else was tried");
    document_paragraph(page->document, text);
    pointers_for_each (const SearchRecord, search, searches)
        search_add(page, search);
}
