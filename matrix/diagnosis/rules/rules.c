// Tries every rule on a site, and joins those that fire into a root and its effects.
#include "matrix/diagnosis/rules/rule.h"
#include "matrix/pattern.h"

// Shares of a site's growth: what a cause must account for, and a link between it and its root.
#define LEAST_FOR_CAUSE 0.35
#define LEAST_FOR_LINK 0.2
// How much more a later rule must account for than an earlier one, to be preferred.
#define MARGIN 1.4

// A rule that fired.
typedef struct {
    CauseKind kind;
    const Rule *rule;
    Evidence evidence;
    gboolean is_linked; // it is the root, the best match, or between the two
} RuleMatch;

// A pattern for the function that the call was written in or inlined into, however a compiler
// spells its scope and its parameters. NULL where the call is not known.
static char *name_caller(const Cause *cause)
{
    const Instruction *call = cause->instruction;
    if (!call || call->host == cause->other)
        return NULL;
    g_autofree char *written = pattern_capture("(\\w+)(?:[<(]|$)", call->function);
    g_autofree char *host = pattern_capture("(\\w+)(?:[<(]|$)", call->host);
    return written && host ? g_strdup_printf("\\b(?:%s|%s)\\b", written, host) : NULL;
}

// What one side's compiler said that matches `pattern`, or NULL.
static const char *find_explanation(const CellResults *side, const char *pattern,
                                    const Cause *cause)
{
    if (!pattern)
        return NULL;
    const RemarkTopic topic = cause->rule->topic;
    // A function has a remark on inlining for each of its callers.
    g_autofree char *caller = topic == REMARK_INLINING ? name_caller(cause) : NULL;
    const Remark *remark = find_remark(side, topic, cause->function, pattern, caller);
    if (!remark && cause->other)
        remark = find_remark(side, topic, cause->other, pattern, caller);
    return remark ? remark->text : NULL;
}

// A kind is told once, by the first of its rules.
static void add_cause(GArray *causes, const Site *site, const RuleMatch *match, double loss)
{
    array_for_each (const Cause, told, causes)
        if (told->kind == match->kind)
            return;
    const Evidence *evidence = &match->evidence;
    const MachineCode *code = site->cell.code;
    const Instruction *row = users_row(
        code, evidence->at ? evidence->at : loop_end(code, side_operation(&site->cell, 0)));
    const gboolean is_elsewhere = evidence->function && evidence->function != row->function;
    Cause cause = {.kind = match->kind,
                   .rule = match->rule,
                   .is_root = causes->len == 0,
                   .function = is_elsewhere ? evidence->function : row->function,
                   .file = is_elsewhere ? evidence->file : row->file,
                   .line_file = row->line > 0 ? row->line_file : NULL,
                   .line = row->line,
                   .instruction = evidence->at ? evidence->at->row : NULL,
                   .share = evidence->time / loss,
                   .other = evidence->other,
                   .word = evidence->word,
                   .before = evidence->before,
                   .after = evidence->after};
    cause.remark = find_explanation(site->contrast->cell, match->rule->slow_says, &cause);
    cause.remark_is_of_base = !cause.remark;
    if (!cause.remark)
        cause.remark = find_explanation(site->contrast->base, match->rule->fast_says, &cause);
    g_array_append_val(causes, cause);
}

// Tries the rules of `kind` that have that `tried_before`.
static void try_rules(const Site *site, CauseKind kind, CauseKind tried_before, GArray *matches)
{
    // BOLT moves the compiler's instructions about, and chooses none.
    if (cause_types[kind]->difference != DIFFERS_IN_PLACEMENT &&
        builds_differ_only_in_bolt(site->contrast->base, site->contrast->cell))
        return;
    for (const Rule *rule = cause_types[kind]->rules; rule->find; rule++) {
        RuleMatch match = {.kind = kind, .rule = rule};
        if (rule->tried_before != tried_before || !rule->find(site, &match.evidence))
            continue;
        match.evidence.time = MIN(match.evidence.time, site->growth);
        g_debug("diagnosis: in %s, %s accounts for %.0f%% of a growth of %.3f",
                side_operation(&site->cell, 0)->row->function, cause_types[kind]->name,
                100 * match.evidence.time / site->growth, site->growth);
        g_array_append_val(matches, match);
    }
}

// RuleMatch, in the order of preference.
static GArray *find_matches(const Site *site)
{
    GArray *matches = g_array_new(FALSE, FALSE, sizeof(RuleMatch));
    if (!site->base.code->architecture || !site->cell.code->architecture || site->growth <= 0)
        return matches;
    for (CauseKind kind = 0; kind < CAUSE_OTHER; kind++) {
        for (CauseKind other = 0; kind > 0 && other < CAUSE_OTHER; other++)
            try_rules(site, other, kind, matches);
        try_rules(site, kind, 0, matches);
    }
    return matches;
}

// The one that accounts for most; NULL when none accounts for enough.
static RuleMatch *find_best(const Site *site, const GArray *matches)
{
    RuleMatch *best = NULL;
    array_for_each (RuleMatch, match, matches)
        if (match->evidence.time >=
            (best ? MARGIN * best->evidence.time : LEAST_FOR_CAUSE * site->growth))
            best = match;
    return best;
}

static gboolean is_at_call(const RuleMatch *match)
{
    return match->evidence.at && operation_is(match->evidence.at, CLASS_ANY_CALL);
}

static gboolean leads_to(const RuleMatch *cause, const RuleMatch *effect)
{
    // How one function is called says nothing of why another is.
    if (!cause->rule->is_decision && is_at_call(cause) && is_at_call(effect) &&
        cause->evidence.at->target_name != effect->evidence.at->target_name)
        return FALSE;
    return (cause->rule->leads_to >> effect->kind & 1) != 0;
}

// Of two that may each lead to the other, the earlier is the cause.
static RuleMatch *find_cause_of(const Site *site, const GArray *matches, const RuleMatch *effect)
{
    array_for_each (RuleMatch, match, matches) {
        const double least = match->rule->is_decision ? 0 : LEAST_FOR_LINK * site->growth;
        if (match->evidence.time >= least && !match->is_linked && leads_to(match, effect) &&
            (match < effect || !leads_to(effect, match)))
            return match;
    }
    return NULL;
}

GArray *rules_explain(const Site *site, double loss)
{
    GArray *causes = g_array_new(FALSE, FALSE, sizeof(Cause));
    g_autoptr(GArray) matches = find_matches(site);
    RuleMatch *best = find_best(site, matches), *root = best;
    if (!best)
        return causes;
    // The root leads to the best match, and follows from nothing.
    for (RuleMatch *link = best; link; link = find_cause_of(site, matches, link)) {
        link->is_linked = TRUE;
        root = link;
    }
    root->evidence.time = MAX(root->evidence.time, best->evidence.time);
    add_cause(causes, site, root, loss);
    array_for_each (const RuleMatch, match, matches)
        if (match->is_linked || (match->evidence.time >= LEAST_FOR_CAUSE * site->growth &&
                                 (leads_to(root, match) || leads_to(best, match))))
            add_cause(causes, site, match, loss);
    return causes;
}
