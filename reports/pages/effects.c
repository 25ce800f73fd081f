// Each level's effect, with the other levels that it depends on.
#include "matrix/each.h"
#include "reports/drawings/drawings.h"
#include "reports/pages/pages.h"

#include <math.h>

enum { MOST_STEPS = 24, MOST_STEPS_IN_BRIEF = 10 };

// Where the step shows that, which it does in `count` combinations of the other axes.
static const char *say_where(const Page *page, const Step *step, Showing showing, guint count)
{
    Document *document = page->document;
    if (page->analysis->results->grid->axes->len == 1)
        return "";
    if (count == step->comparisons->len)
        return say(document, " in the %s measured", say_number_of(document, count, "combination"));
    g_autoptr(GPtrArray) outline = findings_outline(page->analysis->assessment, step, showing);
    if (!outline || (showing != SHOWS_LOSS && showing != SHOWS_GAIN))
        return say(document, " in %u of %u combinations", count, step->comparisons->len);
    const char *where = say(document, " when %s", say_conditions(page, outline->pdata[0]));
    return outline->len == 1
               ? where
               : say(document, "%s, or when %s", where, say_conditions(page, outline->pdata[1]));
}

// "helps when lto=off (-30%)"; NULL if the step shows that nowhere.
static const char *say_effect(const Page *page, const Step *step, Showing showing)
{
    static const char *const verbs[SHOWING_COUNT] = {[SHOWS_LOSS] = "hurts",
                                                     [SHOWS_LUCKY_LOSS] = "loses by alignment luck",
                                                     [SHOWS_GAIN] = "helps",
                                                     [SHOWS_NOTHING] = "makes no real difference",
                                                     [SHOWS_DOUBT] = "is not settled"};
    guint count = 0, identical = 0;
    double least = NAN, most = NAN;
    gboolean may_be_luck = FALSE;
    pointers_for_each (const Comparison, comparison, step->comparisons) {
        if (comparison_showing(comparison) != showing)
            continue;
        count++;
        identical += comparison->method == METHOD_IDENTICAL;
        least = fmin(least, comparison->judgement.ratio);
        most = fmax(most, comparison->judgement.ratio);
        may_be_luck |= comparison_may_be_luck(page->analysis, comparison);
    }
    if (count == 0)
        return NULL;
    const char *effect =
        say(page->document, "%s%s", identical == count ? "changes no binary" : verbs[showing],
            say_where(page, step, showing, count));
    if (showing != SHOWS_LOSS && showing != SHOWS_GAIN)
        return effect;
    return say(page->document, "%s (%s%s)", effect, say_range(page->document, least, most),
               may_be_luck ? "; alignment luck is not ruled out" : "");
}

static void add_steps(const Page *page)
{
    Document *document = page->document;
    const Analysis *analysis = page->analysis;
    if (!page->brief)
        document_heading(document, page->heading_level, "Effect of each level");
    Block *list = document_list(document);
    const guint most = page->brief ? MOST_STEPS_IN_BRIEF : MOST_STEPS;
    for (guint i = 0; i < MIN(analysis->steps->len, most); i++) {
        const Step *step = analysis->steps->pdata[i];
        Block *effects = document_draft(document);
        for (Showing showing = 0; showing < SHOWING_COUNT; showing++)
            block_add(effects, say_effect(page, step, showing));
        block_say(list, "Against %s, %s %s.", say_level(page, step->axis, step->from),
                  say_level(page, step->axis, step->to), block_join(effects, "and", SHOWING_COUNT));
    }
    if (analysis->steps->len > most)
        block_say(list, "For the other %u, see report.json.", analysis->steps->len - most);
}

void effects_add(const Page *page)
{
    const Analysis *analysis = page->analysis;
    if (analysis->steps->len == 0)
        return;
    // With one axis, the table of cells says most of this, and with one step all.
    if (analysis->results->grid->axes->len > 1 || (!page->brief && analysis->steps->len > 1))
        add_steps(page);
    draw_intervals(page);
    const Comparison *lead = analysis_lead(analysis);
    draw_rounds(page, lead ? lead : assessment_comparison(analysis->assessment, 0));
}
