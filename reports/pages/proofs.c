// The pass and the cure in words, for `why`, `bisect`, the reports and the bug alike.
#include "matrix/search/answer.h"
#include "matrix/search/extra.h"
#include "matrix/search/found.h"
#include "reports/pages/pages.h"

// A share of the loss is only rough when its interval reaches this far below it.
#define VAGUE_SHARE 0.15

const char *say_timing(Document *document, Interval ratio)
{
    if (ratio.low == 1 && ratio.high == 1)
        return "identical code";
    return say(document, "%s (%s)", say_ratio(document, ratio.value),
               say_range(document, ratio.low, ratio.high));
}

const char *say_flags_briefly(Document *document, const char *flags)
{
    g_autoptr(Extra) extra = extra_from_label(flags);
    return say(document, "%s", extra ? extra->label : flags);
}

static const char *say_head(Document *document, const char *noun, const Culprit *culprit)
{
    return tone(
        document, TONE_PLAIN,
        say(document, "%s (%s):", noun, culprit->ruling == RULING_PROVEN ? "proven" : "likely"));
}

const char *say_pass(const Page *page, const Culprit *pass, Sides sides)
{
    if (!pass)
        return NULL;
    Document *document = page->document;
    const char *head = say_head(document, "Pass", pass), *name = code(document, pass->name);
    if (!pass->disabled_by)
        return say(
            document, "%s %s. %s.", head, name,
            g_array_index(page->analysis->workload->searches, SearchRecord, pass->search).detail);
    const char *flags = code(document, pass->disabled_by),
               *share = say_share(document, pass->gone.value);
    if (pass->removed)
        return say(document,
                   "%s %s lacks the work that %s does in %s. With %s, %s has %s of the loss.", head,
                   sides.cell, name, sides.base, flags, sides.base, share);
    return say(document, "%s %s makes the loss. With %s, %s of it is gone.", head, name, flags,
               share);
}

// Why a flag that removes the loss is not proven to; NULL when it is.
static const char *say_doubt(Ruling ruling)
{
    switch (ruling) {
    case RULING_PROVEN:
        return NULL;
    case RULING_UNSETTLED:
        return "The rounds were too noisy to prove it.";
    default:
        return "It was not tried on both builds, so it may speed up something else.";
    }
}

// "with `-fx`, 96% of the loss is gone; what is left is ..."
static const char *say_effect(const Page *page, const Culprit *cure, Sides sides)
{
    Document *document = page->document;
    const SearchRecord *search =
        &g_array_index(page->analysis->workload->searches, SearchRecord, cure->search);
    const char *flags = cure->equivalent ? say(document, "`%s` (`pgo=partial`)", cure->equivalent)
                                         : code(document, cure->name);
    const char *lead = cure->ratio.value < 1 ? "the result is then" : "what is left is";
    const char *left = cure->ratio.low == 1 && cure->ratio.high == 1
                           ? say(document, "the program is then identical to %s", sides.base)
                           : say(document, "%s %s against %s", lead,
                                 say_timing(document, cure->ratio), sides.base);
    const double gone =
        cure->ruling ? cure->gone.value : share_gone(search->loss.value, cure->ratio.value);
    return say(document, "with %s, %s%s of the loss is gone; %s.", flags,
               cure->gone.value - cure->gone.low > VAGUE_SHARE ? "about " : "",
               say_share(document, gone), left);
}

const char *say_cure(const Page *page, const Culprit *cure, Sides sides)
{
    if (!cure)
        return NULL;
    Document *document = page->document;
    const WorkloadResults *workload = page->analysis->workload;
    const Price price = culprit_price(workload, cure);
    const char *effect = say_both(document, say_effect(page, cure, sides), say_doubt(cure->ruling));
    if (!price.costs)
        return say(document, "%s %s", say_head(document, "Cure", cure), effect);
    const char *checked = workload_record_is_checked(&workload->record)
                              ? "The output was checked on this input alone."
                              : "The output was not checked, so it may be wrong.";
    return say(document, "%s %s %s%s %s", tone(document, TONE_PLAIN, "Faster at a price:"), effect,
               price.sentence,
               price.costs & COST_UNKNOWN
                   ? ""
                   : " The compiler was not allowed this faster code under the original flags.",
               checked);
}
