// Tries every rule on a site, and joins those that fire into a root and its effects.
#include "matrix/diagnosis/rules/rule.h"

#include "matrix/pattern.h"

#include <string.h>

// Shares of a site's growth: what a cause must account for, and a link between it and its root.
#define LEAST_FOR_CAUSE 0.35
#define LEAST_FOR_LINK 0.2
// How much more a later rule must account for than an earlier one, to be preferred.
#define MARGIN 1.4
// Fewer extra instructions of a class than this, over the base's, are no change.
#define LEAST_COUNTED_GROWTH 1.1
// An added instruction may cost this many times the usual one.
#define MOST_COST 3.0

static double executed_on_line(const MachineCode *code, guint classes, guint source_line)
{
    double executed = 0;
    array_for_each (const Operation, operation, code->operations)
        if (operation->source_line == source_line && operation_is(operation, classes))
            executed += operation->executed;
    return executed;
}

// A call may lie in another site than the function that it leads to, so its line is looked at too.
static gboolean executes_more(const Site *site, guint classes, const Operation *at)
{
    if (weigh(&site->cell, classes).executed >
        LEAST_COUNTED_GROWTH * weigh(&site->base, classes).executed)
        return TRUE;
    return at && operation_is(at, CLASS_ANY_CALL) &&
           executed_on_line(site->cell.code, classes, at->source_line) >
               LEAST_COUNTED_GROWTH * executed_on_line(site->base.code, classes, at->source_line);
}

// What a change that costs by its instructions could take at most: by its own, or by all that the
// site has gained.
static double most_time_of_work(const Site *site, const Rule *rule, const Evidence *evidence)
{
    double added =
        weigh(&site->cell, rule->counted).executed - weigh(&site->base, rule->counted).executed;
    if (rule->counted & CLASS_CALL)
        added = (1 + 2 * JUMP_COST) * MAX(added, evidence->at->executed);
    return MOST_COST * MAX(site->counted_growth, added * site->pace);
}

// Holds its share against the counts.
static void apply_counts(Cause *cause, double loss)
{
    const Rule *rule = cause->rule;
    cause->is_against_counts =
        rule->counted && !executes_more(cause->site, rule->counted, cause->evidence.at);
    if (cause->is_against_counts)
        cause->share = 0;
    else if (rule->is_work)
        cause->share =
            CLAMP(most_time_of_work(cause->site, rule, &cause->evidence) / loss, 0, cause->share);
}

static void place_cause(Cause *cause)
{
    const Evidence *evidence = &cause->evidence;
    const SiteSide *side = &cause->site->cell;
    const Instruction *row = users_row(
        side->code, evidence->at ? evidence->at : loop_end(side->code, side_operation(side, 0)));
    const gboolean is_elsewhere = evidence->function && evidence->function != row->function;
    cause->function = is_elsewhere ? evidence->function : row->function;
    cause->file = is_elsewhere ? evidence->file : row->file;
    cause->line_file = row->line > 0 ? row->line_file : NULL;
    cause->line = row->line;
}

void cause_narrow(Cause *cause, const Operation *operation)
{
    memset(cause->evidence.named, 0, sizeof cause->evidence.named);
    evidence_name(&cause->evidence, operation);
    place_cause(cause);
}

// Tries the rules of `kind` that have that `tried_before`.
static void try_rules(const Site *site, double loss, CauseKind kind, CauseKind tried_before,
                      GArray *found)
{
    // BOLT moves the compiler's instructions about, and chooses none.
    if (cause_types[kind]->difference != DIFFERS_IN_PLACEMENT &&
        (site->contrast->layout == LAYOUT_EXPLAINS ||
         builds_differ_only_in_bolt(site->contrast->base, site->contrast->cell)))
        return;
    for (const Rule *rule = cause_types[kind]->rules; rule->find; rule++) {
        Cause cause = {kind, rule, .site = site};
        Evidence *evidence = &cause.evidence;
        if (rule->tried_before != tried_before ||
            (rule->needs_counts && !site->contrast->is_counted) || !rule->find(site, evidence))
            continue;
        evidence->time = CLAMP(evidence->time, 0, site->growth);
        if (!evidence->named[0])
            evidence->named[0] = evidence->at;
        cause.share = cause.sampled_share = evidence->time / loss;
        if (site->contrast->is_counted)
            apply_counts(&cause, loss);
        place_cause(&cause);
        g_debug("diagnosis: in %s, %s accounts for %.0f%% of the loss (%.0f%% by samples alone)",
                cause.function, cause_types[kind]->name, 100 * cause.share,
                100 * cause.sampled_share);
        g_array_append_val(found, cause);
    }
}

GArray *rules_find(const Site *site, double loss)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(Cause));
    if (!site->base.code->architecture || !site->cell.code->architecture || site->growth <= 0)
        return found;
    for (CauseKind kind = 0; kind < CAUSE_OTHER; kind++) {
        for (CauseKind other = 0; kind > 0 && other < CAUSE_OTHER; other++)
            try_rules(site, loss, other, kind, found);
        try_rules(site, loss, kind, 0, found);
    }
    return found;
}

const char *cause_passes(const Cause *cause)
{
    return cause->rule && cause->rule->passes ? cause->rule->passes
                                              : cause_types[cause->kind]->passes;
}

gboolean cause_suspects_pass(const Cause *cause, const char *pass)
{
    const char *passes = cause_passes(cause);
    g_autofree char *pattern = passes ? g_strdup_printf("^(?:%s)\\d*$", passes) : NULL;
    return pattern && g_regex_match_simple(pattern, pass, G_REGEX_CASELESS, 0);
}

gboolean cause_is_aimed_at(const Cause *cause, const char *flags)
{
    const char *aimed = cause->rule->aimed ? cause->rule->aimed : cause_types[cause->kind]->aimed;
    return aimed && pattern_matches(aimed, flags);
}

static gboolean is_at_call(const Cause *cause)
{
    return cause->evidence.at && operation_is(cause->evidence.at, CLASS_ANY_CALL);
}

gboolean cause_leads_to(const Cause *cause, const Cause *effect)
{
    // How one function is called says nothing of why another is.
    if (!cause->rule->is_decision && is_at_call(cause) && is_at_call(effect) &&
        cause->evidence.at->target_name != effect->evidence.at->target_name)
        return FALSE;
    return (cause->rule->leads_to >> effect->kind & 1) != 0;
}

// The one that accounts for most; NULL when none accounts for enough.
static const Cause *find_best(const GPtrArray *standing, double share)
{
    const Cause *best = NULL;
    pointers_for_each (const Cause, cause, standing)
        if (cause->share >= (best ? MARGIN * best->share : LEAST_FOR_CAUSE * share))
            best = cause;
    return best;
}

// Of two that may each lead to the other, the earlier is the cause.
static const Cause *find_cause_of(const GPtrArray *standing, GPtrArray *chain, double share)
{
    const Cause *effect = chain->pdata[0];
    pointers_for_each (const Cause, cause, standing)
        if ((cause->rule->is_decision || cause->share >= LEAST_FOR_LINK * share) &&
            !g_ptr_array_find(chain, cause, NULL) && cause_leads_to(cause, effect) &&
            (cause < effect || !cause_leads_to(effect, cause)))
            return cause;
    return NULL;
}

// A kind is told once, by the first of its rules.
static void add_cause(GArray *causes, Cause cause)
{
    array_for_each (const Cause, told, causes)
        if (told->kind == cause.kind)
            return;
    cause.is_root = causes->len == 0;
    g_array_append_val(causes, cause);
}

GArray *rules_explain(const GPtrArray *standing, double share)
{
    GArray *causes = g_array_new(FALSE, FALSE, sizeof(Cause));
    const Cause *best = find_best(standing, share);
    if (!best)
        return causes;
    // From the root, which follows from nothing, to the best.
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    for (const Cause *link = best; link; link = find_cause_of(standing, chain, share))
        g_ptr_array_insert(chain, 0, (gpointer)link);
    Cause root = *(const Cause *)chain->pdata[0];
    root.share = MAX(root.share, best->share);
    add_cause(causes, root);
    pointers_for_each (const Cause, cause, standing)
        if (g_ptr_array_find(chain, cause, NULL) ||
            (cause->share >= LEAST_FOR_CAUSE * share &&
             (cause_leads_to(&root, cause) || cause_leads_to(best, cause))))
            add_cause(causes, *cause);
    return causes;
}
