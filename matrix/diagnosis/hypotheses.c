#include "matrix/diagnosis/hypotheses.h"

#include "matrix/diagnosis/rules/rule.h"
#include "matrix/search/answer.h"

// Shares of the loss. A change is kept in mind with the first, and competes with the second. The
// extra instructions must account for the third to be the cause without an experiment of its own.
#define LEAST_TO_SUSPECT 0.2
#define LEAST_TO_COMPETE 0.3
#define LEAST_COUNTED 0.5
// A build that has more of the loss than this is slow in some other way too.
#define MOST_LOSS 1.5
// One that is this far ahead of the base has gained in some other way, which may hide the loss.
#define LEAST_LOSS (-1.0)
// An edit that leaves less of the loss than this has helped.
#define LEFT_BY_IDLE_EDIT 0.9
// A change that is only described by its counts competes when it accounts for this much more.
#define MARGIN 1.4

// What the cause may account for at its place. A decision costs what follows from it.
static double find_share(const LossPlace *place, const Cause *cause)
{
    double share = cause->share;
    array_for_each (const Cause, effect, place->found)
        if (cause->rule->is_decision && cause_leads_to(cause, effect))
            share = MAX(share, effect->share);
    return share;
}

static const char *name_of(const Cause *cause)
{
    g_autofree char *name =
        g_strconcat(cause_types[cause->kind]->name, cause->rule->edit ? ", by edit" : "", NULL);
    return g_intern_string(name);
}

// That of the kind's rules which accounts for most, and the first of equals; or NULL.
static const Cause *find_of_kind(const LossPlace *place, CauseKind kind, gboolean by_edit)
{
    const Cause *best = NULL;
    array_for_each (const Cause, cause, place->found)
        if (cause->kind == kind && (cause->rule->edit != EDIT_NONE) == by_edit &&
            (!best || find_share(place, cause) > MARGIN * find_share(place, best)))
            best = cause;
    return best;
}

// One edit is to take the change out wherever it is.
static void name_alike(Evidence *chief, const GArray *places, const Rule *rule)
{
    guint count = 0;
    while (count < MOST_BLAMED && chief->named[count])
        count++;
    array_for_each (const LossPlace, place, places)
        array_for_each (const Cause, cause, place->found) {
            const Evidence *other = &cause->evidence;
            if (cause->rule != rule || other->at == chief->at ||
                (chief->partner &&
                 (other->partner->bytes != chief->partner->bytes ||
                  (rule->edit == EDIT_AS_PARTNER && other->partner->name != chief->partner->name))))
                continue;
            for (guint i = 0; count < MOST_BLAMED && other->named[i]; i++)
                chief->named[count++] = other->named[i];
        }
}

static void add_hypothesis(GArray *hypotheses, const GArray *places, CauseKind kind,
                           gboolean by_edit)
{
    Hypothesis hypothesis = {0};
    double share = 0, sampled_share = 0, most = -1, editable = 0;
    array_for_each (const LossPlace, place, places) {
        const Cause *cause = find_of_kind(place, kind, by_edit);
        if (!cause)
            continue;
        const double weight = find_share(place, cause) + cause->sampled_share / MARGIN;
        if (weight > most)
            hypothesis.cause = *cause;
        most = MAX(most, weight);
        share += find_share(place, cause);
        sampled_share += cause->sampled_share;
        editable += by_edit ? place->share : 0;
        // Extra instructions in one function can hold up its caller too, so they may account for
        // more than their own site has lost.
        if (cause->rule->is_work)
            hypothesis.counted_share +=
                cause->share * place->site->counted_growth / place->site->growth;
    }
    hypothesis.cause.share = MIN(share, 1);
    hypothesis.cause.sampled_share = MIN(sampled_share, 1);
    hypothesis.cause.is_against_counts &= share < LEAST_TO_SUSPECT;
    if (!hypothesis.cause.rule ||
        (share < LEAST_TO_SUSPECT && MAX(sampled_share, editable) < LEAST_TO_COMPETE))
        return;
    if (by_edit)
        name_alike(&hypothesis.cause.evidence, places, hypothesis.cause.rule);
    hypothesis.name = name_of(&hypothesis.cause);
    g_array_append_val(hypotheses, hypothesis);
}

void hypotheses_add(GArray *hypotheses, const GArray *places)
{
    for (CauseKind kind = 0; kind < CAUSE_OTHER; kind++) {
        add_hypothesis(hypotheses, places, kind, TRUE);
        add_hypothesis(hypotheses, places, kind, FALSE);
    }
}

// Whether the build of `seen` was also found to have that presence of `other`.
static gboolean also_shows(const GArray *observations, const Observation *seen,
                           const Hypothesis *other, Presence presence)
{
    array_for_each (const Observation, also, observations)
        if (also->search == seen->search && also->variation == seen->variation &&
            also->label == seen->label && also->kind == other->name && also->presence == presence)
            return TRUE;
    return FALSE;
}

// A cure may act between a change and its harm, and leave the change.
static gboolean may_be_disarmed(const GArray *hypotheses, const Hypothesis *hypothesis,
                                const GArray *observations, const Observation *seen)
{
    array_for_each (const Hypothesis, effect, hypotheses)
        if (cause_leads_to(&hypothesis->cause, &effect->cause) &&
            also_shows(observations, seen, effect, CHANGE_IS_GONE))
            return TRUE;
    return hypothesis->cause.rule->is_decision;
}

static Standing weigh_absence(const Hypothesis *hypothesis, const Observation *seen)
{
    const Interval has = seen->loss_share;
    const gboolean is_edit = seen->variation == VARIED_ASSEMBLY;
    const double claim =
        is_edit ? MAX(hypothesis->cause.share, LEAST_COUNTED) : hypothesis_most_share(hypothesis);
    // Only what was made from the slow cell can have had the change taken out.
    if (!is_edit && seen->variation != VARIED_CELL_FLAGS)
        return STANDING_OPEN;
    // What an edit gains varies with the machine's load, so one that helps at all refutes nothing.
    const gboolean helps = is_edit && has.value < LEFT_BY_IDLE_EDIT;
    if (!helps && has.low > 1 - claim / 3 && (seen->is_aimed || has.value < MOST_LOSS))
        return cause_types[hypothesis->cause.kind]->difference == DIFFERS_IN_TRAINING
                   ? STANDING_OPEN
                   : STANDING_REFUTED;
    if (!(has.high < SHARE_OF_A_LOSS))
        return STANDING_OPEN;
    if (seen->is_aimed && claim >= LEAST_TO_COMPETE && (is_edit || has.value > LEAST_LOSS))
        return STANDING_SHOWN;
    return hypothesis->counted_share >= LEAST_COUNTED && hypothesis->cause.share >= LEAST_TO_COMPETE
               ? STANDING_COUNTED
               : STANDING_OPEN;
}

static Standing weigh_presence(const Hypothesis *hypothesis, const Observation *seen,
                               gboolean is_disarmed)
{
    const Interval has = seen->loss_share;
    if (has.value < hypothesis->cause.share / 3 && has.high < hypothesis->cause.share / 2 &&
        !is_disarmed)
        return STANDING_REFUTED;
    return seen->variation == VARIED_BASE_FLAGS && seen->is_aimed && has.low > SHARE_OF_A_LOSS &&
                   has.value < MOST_LOSS && hypothesis_most_share(hypothesis) >= LEAST_TO_COMPETE
               ? STANDING_SHOWN
               : STANDING_OPEN;
}

static void judge(const GArray *hypotheses, Hypothesis *hypothesis, const GArray *observations,
                  int search)
{
    const Cause *cause = &hypothesis->cause;
    gboolean is_refuted = cause->is_against_counts;
    hypothesis->standing = is_refuted ? STANDING_REFUTED : STANDING_OPEN;
    hypothesis->ground = (Observation){0};
    array_for_each (const Observation, seen, observations) {
        if (seen->search != search || seen->kind != hypothesis->name ||
            seen->presence == CHANGE_IS_UNKNOWN)
            continue;
        const Standing standing =
            seen->presence == CHANGE_IS_GONE
                ? weigh_absence(hypothesis, seen)
                : weigh_presence(hypothesis, seen,
                                 may_be_disarmed(hypotheses, hypothesis, observations, seen));
        is_refuted |= standing == STANDING_REFUTED;
        // A later edit is a narrower one.
        if (standing > hypothesis->standing ||
            (standing == STANDING_SHOWN && seen->variation == VARIED_ASSEMBLY)) {
            hypothesis->standing = standing;
            hypothesis->ground = *seen;
        }
    }
    // Where builds contradict each other, only an edit changes so little that it settles the
    // matter.
    if (is_refuted && hypothesis->standing == STANDING_SHOWN &&
        hypothesis->ground.variation != VARIED_ASSEMBLY) {
        hypothesis->standing = STANDING_OPEN;
        hypothesis->ground = (Observation){0};
    }
}

void hypotheses_judge(GArray *hypotheses, const GArray *observations, int search)
{
    array_for_each (Hypothesis, hypothesis, hypotheses)
        judge(hypotheses, hypothesis, observations, search);
}

gboolean hypotheses_refute(const GArray *hypotheses, const Cause *cause)
{
    array_for_each (const Hypothesis, hypothesis, hypotheses)
        if (hypothesis->standing == STANDING_REFUTED && hypothesis->name == name_of(cause))
            return TRUE;
    return FALSE;
}

guint hypotheses_refuted(const GArray *hypotheses)
{
    guint refuted = 0, standing = 0;
    array_for_each (const Hypothesis, hypothesis, hypotheses) {
        if (hypothesis->standing == STANDING_REFUTED)
            refuted |= 1U << hypothesis->cause.kind;
        else
            standing |= 1U << hypothesis->cause.kind;
    }
    return refuted & ~standing;
}

// Whether `other` could hold the loss instead. What may follow from a change, or lead to it, is the
// same story, and so is a mere count of its instructions.
static gboolean competes(const Hypothesis *other, const Hypothesis *hypothesis)
{
    const Cause *own = &hypothesis->cause, *cause = &other->cause;
    if (cause->kind == own->kind || other->standing == STANDING_REFUTED ||
        cause->share < LEAST_TO_COMPETE || cause_leads_to(own, cause) || cause_leads_to(cause, own))
        return FALSE;
    if (cause_types[cause->kind]->difference == DIFFERS_IN_TRAINING &&
        cause_types[own->kind]->difference == DIFFERS_IN_TRAINING)
        return FALSE;
    if (cause->kind != CAUSE_MORE_INSTRUCTIONS && cause->kind != CAUSE_BLOCK_ORDER)
        return TRUE;
    return other->standing >= hypothesis->standing && cause->share >= MARGIN * own->share;
}

// A competitor is none if it follows from something that follows from the hypothesis.
static gboolean has_competitor(const GArray *hypotheses, const Hypothesis *hypothesis)
{
    guint story = hypothesis->cause.rule->leads_to;
    array_for_each (const Hypothesis, other, hypotheses)
        if (story >> other->cause.kind & 1)
            story |= other->cause.rule->leads_to;
        else if (competes(other, hypothesis))
            return TRUE;
    return FALSE;
}

const Hypothesis *hypotheses_proven(const GArray *hypotheses)
{
    const Hypothesis *proven = NULL;
    array_for_each (const Hypothesis, hypothesis, hypotheses) {
        if (hypothesis->standing != STANDING_SHOWN && hypothesis->standing != STANDING_COUNTED)
            continue;
        // An edit leaves all other changes as they are, and the base never had them.
        const gboolean is_alone = hypothesis->ground.variation != VARIED_CELL_FLAGS;
        if ((is_alone || !has_competitor(hypotheses, hypothesis)) &&
            (!proven || hypothesis->standing > proven->standing))
            proven = hypothesis;
    }
    return proven;
}

gboolean hypothesis_goes_with(const Hypothesis *root, const Hypothesis *effect,
                              const GArray *observations)
{
    return effect->standing != STANDING_REFUTED && effect->cause.site == root->cause.site &&
           also_shows(observations, &root->ground, effect, root->ground.presence);
}
