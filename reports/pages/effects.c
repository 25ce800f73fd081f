// What the levels do besides the losses, which the findings have told: which gain, and which do
// nothing.
#include "matrix/each.h"
#include "reports/drawings/drawings.h"
#include "reports/pages/headline.h"
#include "reports/pages/pages.h"

enum { MOST_LINES = 24, MOST_LINES_IN_BRIEF = 10 };

static void add_gain(const Page *page, const Finding *gain, Block *lines)
{
    const char *line =
        say(page->document, "%s.", say_capitalised(page->document, say_step_when(page, gain)));
    block_add(lines, say_with_luck(page, line, gain->strongest));
}

static void add_no_effect(const Page *page, const Step *step, Block *lines)
{
    gboolean identical = TRUE;
    pointers_for_each (const Comparison, comparison, step->comparisons) {
        if (comparison->judgement.verdict != VERDICT_SAME)
            return;
        identical &= comparison->method == METHOD_IDENTICAL;
    }
    block_say(lines, "Against %s, %s %s in the %s measured.",
              say_level(page, step->axis, step->from), say_level(page, step->axis, step->to),
              identical ? "changes no binary" : "makes no real difference",
              say_number_of(page->document, step->comparisons->len, "combination"));
}

void effects_add(const Page *page)
{
    const Analysis *analysis = page->analysis;
    if (analysis->steps->len == 0)
        return;
    // With one axis, the table of cells says all this.
    if (analysis->results->grid->axes->len > 1) {
        Block *lines = document_list(page->document);
        pointers_for_each (const Finding, gain, analysis->gains) {
            add_gain(page, gain, lines);
            pointers_for_each (const Finding, other, gain->overlaps)
                add_gain(page, other, lines);
        }
        pointers_for_each (const Step, step, analysis->steps)
            add_no_effect(page, step, lines);
        block_keep(lines, page->brief ? MOST_LINES_IN_BRIEF : MOST_LINES);
    }
    draw_intervals(page);
    const Comparison *lead = analysis_lead(analysis);
    draw_rounds(page, lead ? lead : assessment_comparison(analysis->assessment, 0));
}
