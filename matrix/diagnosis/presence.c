// Whether a third build has a suspected change: the same rule is tried again, with that build in
// place of the slow cell.
#include "matrix/diagnosis/hypotheses.h"

#include "matrix/diagnosis/rules/rule.h"
#include "matrix/search/answer.h"

// The site that has the base's hottest part of `original`.
static const Site *find_same_site(const Contrast *third, const Site *original)
{
    const Instruction *wanted = side_start(&original->base, 0);
    pointers_for_each (const Site, site, third->sites)
        for (guint i = 0; i < site->base.regions->len; i++)
            if (side_start(&site->base, i)->address == wanted->address &&
                side_start(&site->base, i)->object == wanted->object)
                return site;
    return NULL;
}

// For a site where the base spends no time at all, so that the code itself is the change.
static Presence find_code_anywhere(const Contrast *third, const Site *slow)
{
    pointers_for_each (const Site, site, third->sites)
        if (side_find_same_code(&site->cell, &slow->cell) != NO_INDEX)
            return CHANGE_IS_THERE;
    return third->sites->len ? CHANGE_IS_GONE : CHANGE_IS_UNKNOWN;
}

// How much of the rule's instructions a site has gained, in a unit that holds for any build.
static double find_extent(const Rule *rule, const Site *site)
{
    if (rule->needs_counts && !rule->is_work)
        return side_missed(&site->cell) - side_missed(&site->base);
    if (rule->needs_counts)
        return side_work(&site->cell) - side_work(&site->base);
    if (!rule->counted || rule->counted == CLASS_ANY)
        return 1;
    return weigh(&site->cell, rule->counted).density - weigh(&site->base, rule->counted).density;
}

static gboolean names_line(const Evidence *evidence, guint source_line)
{
    for (guint i = 0; i < MOST_BLAMED && evidence->named[i]; i++)
        if (evidence->named[i]->source_line == source_line)
            return TRUE;
    return FALSE;
}

static Presence try_rule(const Cause *cause, const Site *site)
{
    const Rule *rule = cause->rule;
    const Difference difference = cause_types[cause->kind]->difference;
    if (!site->contrast->is_counted && (rule->needs_counts || difference == DIFFERS_IN_FREQUENCY))
        return CHANGE_IS_UNKNOWN;
    // A count that has not come down is the same change, whichever line now has it.
    if (rule->needs_counts)
        return 2 * find_extent(rule, site) >= find_extent(rule, cause->site) ? CHANGE_IS_THERE
                                                                             : CHANGE_IS_GONE;
    Evidence evidence = {0};
    const gboolean is_same =
        rule->find(site, &evidence) && evidence.other == cause->evidence.other &&
        (!rule->edit || names_line(&evidence, cause->evidence.at->source_line)) &&
        (difference != DIFFERS_IN_PLACEMENT || evidence.after == cause->evidence.after);
    return is_same && 2 * find_extent(rule, site) >= find_extent(rule, cause->site)
               ? CHANGE_IS_THERE
               : CHANGE_IS_GONE;
}

// A third build has no remarks to say what its compiler took for cold. So that is gone only under a
// flag that is meant to undo it, and when all that followed from it has gone.
static Presence find_cold_code(const GArray *hypotheses, const Cause *cause, const Site *site,
                               const Observation *seen)
{
    if (!seen->is_aimed || side_find_same_code(&site->cell, &cause->site->cell) != NO_INDEX)
        return CHANGE_IS_UNKNOWN;
    array_for_each (const Hypothesis, effect, hypotheses)
        if (effect->cause.site == cause->site && cause_leads_to(cause, &effect->cause) &&
            effect->cause.share >= cause->share / 2 &&
            try_rule(&effect->cause, site) == CHANGE_IS_THERE)
            return CHANGE_IS_UNKNOWN;
    return CHANGE_IS_GONE;
}

Presence hypothesis_find_presence(const GArray *hypotheses, const Hypothesis *hypothesis,
                                  const Contrast *third, const Observation *seen)
{
    const Cause *cause = &hypothesis->cause;
    const Site *slow = cause->site;
    if (slow->base.regions->len == 0)
        return find_code_anywhere(third, slow);
    const Site *site = find_same_site(third, slow);
    if (!site || !site->cell.code->architecture)
        return CHANGE_IS_UNKNOWN;
    // A build may win or lose its time elsewhere, and then says nothing of this code.
    const double error = contrast_error(third, site->base.time, site->cell.time);
    const double excess = site->growth - SHARE_OF_A_LOSS * slow->growth;
    if (seen->loss_share.value < SHARE_OF_A_LOSS ? excess > 2 * error : excess < -2 * error)
        return CHANGE_IS_UNKNOWN;
    return cause_types[cause->kind]->difference == DIFFERS_IN_TRAINING
               ? find_cold_code(hypotheses, cause, site, seen)
               : try_rule(cause, site);
}
