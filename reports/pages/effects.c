// Each axis's effect, with its interactions.
#include "reports/analysis/effects.h"
#include "matrix/each.h"
#include "reports/pages/pages.h"

#include <math.h>

enum { MOST_STEPS = 24, MOST_STEPS_IN_BRIEF = 10 };

// Those that were excluded or that failed count too.
static double count_combinations(const Page *page, const Step *step)
{
    const Grid *grid = page->analysis->results->grid;
    double count = 1;
    for (guint axis = 0; axis < grid->axes->len; axis++)
        count *= axis == step->axis ? 1 : grid_axis(grid, axis)->levels->len;
    return count;
}

static const char *say_where(const Page *page, const Step *step, const Effect *effect,
                             Showing showing)
{
    Document *document = page->document;
    const guint count = effect->by_showing[showing].count;
    if (count == step->comparisons->len && count < count_combinations(page, step))
        return say(document, " in the %s measured",
                   count > 1 ? say_number_of(document, count, "combination") : "one combination");
    if (count == step->comparisons->len)
        return count > 1 ? " in every combination" : "";
    g_autoptr(GPtrArray) outline = findings_outline(page->analysis->assessment, step, showing);
    if (!outline)
        return say(document, " in %u of %u combinations", count, step->comparisons->len);
    return say(document, " when %s%s%s", say_conditions(page, outline->pdata[0]),
               outline->len > 1 ? ", or when " : "",
               outline->len > 1 ? say_conditions(page, outline->pdata[1]) : "");
}

static const char *say_size(const Page *page, const Effect *effect, Showing showing)
{
    const Spread *spread = &effect->by_showing[showing];
    const char *range = say_range(page->document, spread->least, spread->most);
    if (isnan(spread->least_shifted))
        return range;
    return say(page->document, "%s; %s over the layout shifts%s", range,
               say_range(page->document, spread->least_shifted, spread->most_shifted),
               spread->shifted < spread->count
                   ? say(page->document, " of %u of these", spread->shifted)
                   : "");
}

static const char *say_verb(const Effect *effect, Showing showing)
{
    const gboolean sure = effect->by_showing[showing].unchecked < effect->by_showing[showing].count;
    if (showing == SHOWS_GAIN)
        return sure ? "helps" : "seems to help";
    return sure ? "hurts" : "seems to hurt";
}

static const char *say_rest(const Page *page, const Effect *effect)
{
    const guint open = effect->by_showing[SHOWS_DOUBT].count;
    const guint nothing =
        effect->by_showing[SHOWS_NOTHING].count + effect->by_showing[SHOWS_LUCKY_LOSS].count;
    if (open == 0)
        return "it makes no real difference";
    return nothing
               ? say(page->document, "it makes no real difference in %s and is not settled in %u",
                     say_number_of(page->document, nothing, "combination"), open)
               : "it is not settled";
}

static const char *say_effect(const Page *page, const Step *step, const Effect *effect)
{
    Document *document = page->document;
    const guint gains = effect->by_showing[SHOWS_GAIN].count,
                losses = effect->by_showing[SHOWS_LOSS].count;
    const gboolean has_rest = gains + losses < step->comparisons->len;
    if (gains + losses == 0)
        return say(document, ": %s%s",
                   effect->identical == step->comparisons->len ? "it changes no binary"
                                                               : say_rest(page, effect),
                   effect->by_showing[SHOWS_DOUBT].count == 0 &&
                           step->comparisons->len < count_combinations(page, step)
                       ? ", where it was measured"
                       : "");
    const char *helps =
        gains ? say(document, " %s%s (%s)", say_verb(effect, SHOWS_GAIN),
                    say_where(page, step, effect, SHOWS_GAIN), say_size(page, effect, SHOWS_GAIN))
              : "";
    const char *hurts =
        losses ? say(document, " %s%s (%s)", say_verb(effect, SHOWS_LOSS),
                     say_where(page, step, effect, SHOWS_LOSS), say_size(page, effect, SHOWS_LOSS))
               : "";
    return say(document, "%s%s%s%s%s", helps, gains && losses ? ", but" : "", hurts,
               has_rest ? "; elsewhere " : "", has_rest ? say_rest(page, effect) : "");
}

// That it is against "off" goes without saying.
static const char *say_subject(const Page *page, const Step *step)
{
    const char *level = say_level(page, step->axis, step->to);
    if (g_str_equal(grid_level_name(page->analysis->results->grid, step->axis, step->from), "off"))
        return level;
    return say(page->document, "%s (against %s)", level, say_level(page, step->axis, step->from));
}

// Unless the compiler is what is timed, each build was timed once.
static const char *say_compile_effect(const Page *page, double ratio)
{
    return page->analysis->metric->runs_compiler || isnan(ratio)
               ? say_ratio(page->document, ratio)
               : say(page->document, "~%gx",
                     ratio < 1 ? round(10 * ratio) / 10 : round(2 * ratio) / 2);
}

void effects_add(const Page *page)
{
    Document *document = page->document;
    const GPtrArray *steps = page->analysis->steps;
    // With one axis, the table of cells already says all this.
    if (page->analysis->results->grid->axes->len < 2 || steps->len == 0)
        return;
    if (!page->brief)
        document_heading(document, page->heading_level, "Effect of each axis");
    Block *list = document_list(document);
    Block *table = document_table(document, "llrrrr");
    block_add(table, "on average", "against", say_metric_name(page), "compile", "code", "memory",
              NULL);
    guint left_out = 0;
    pointers_for_each (const Step, step, steps) {
        if (step->from != 0)
            continue;
        if (list->texts->len == (page->brief ? MOST_STEPS_IN_BRIEF : MOST_STEPS)) {
            left_out++;
            continue;
        }
        const Effect effect = effect_of(page->analysis, step);
        const char *level = say_level(page, step->axis, step->to);
        const guint unchecked =
            effect.by_showing[SHOWS_GAIN].unchecked + effect.by_showing[SHOWS_LOSS].unchecked;
        block_say(list, "%s%s.%s", say_subject(page, step), say_effect(page, step, &effect),
                  unchecked ? say(document, " Alignment luck is not ruled out in %s.",
                                  say_number_of(document, unchecked, "combination"))
                            : "");
        if (!page->brief)
            block_add(table, level, say_level(page, step->axis, 0),
                      say_ratio(document, effect.metric), say_compile_effect(page, effect.compile),
                      say_ratio(document, effect.text), say_ratio(document, effect.memory), NULL);
    }
    if (!block_is_empty(table))
        document_paragraph(document,
                           "These averages have no interval and are no verdicts: a gain in one "
                           "combination can hide a loss in another.");
    if (left_out)
        block_say(list, "For %s, see report.json.",
                  say_number_of(document, left_out, "more level"));
}
