#include "matrix/stats/gate.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/words.h"

#include <string.h>

const char *const gate_condition_names[] = {"regression", "slower", "inconclusive", NULL};

static gboolean add_condition(Gate *gate, const char *name, GError **error)
{
    for (int condition = 0; condition < GATE_COUNT; condition++)
        if (strcmp(name, gate_condition_names[condition]) == 0) {
            gate->fails_on[condition] = TRUE;
            return TRUE;
        }
    g_autofree char *advice = word_suggest(name, gate_condition_names);
    return fail_input(error, "unknown condition '%s'; %s", name, advice);
}

gboolean gate_add(Gate *gate, const char *list, GError **error)
{
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    gboolean has_gap = !*names;
    for (char **name = names; *name; name++)
        has_gap |= !*g_strstrip(*name);
    if (has_gap)
        return fail_input(error,
                          "give regression, slower or inconclusive, or several with commas "
                          "between them, not '%s'",
                          list);
    for (char **name = names; *name; name++)
        if (!add_condition(gate, *name, error))
            return FALSE;
    return TRUE;
}

static gboolean meets(const Assessment *assessment, const Comparison *comparison,
                      GateCondition condition)
{
    const Verdict verdict = comparison->judgement.verdict;
    if (condition == GATE_REGRESSION)
        return comparison_is_regression(comparison);
    if (condition == GATE_SLOWER)
        return (int)comparison->pair.base == assessment->baseline && comparison_is_loss(comparison);
    return comparison_is_open_loss(assessment, comparison) ||
           (verdict == VERDICT_SLOWER && comparison->layout.state == LAYOUT_UNDECIDED);
}

const Comparison *gate_find(const Assessment *assessment, GateCondition condition)
{
    const Comparison *worst = NULL;
    array_for_each (const Comparison, comparison, assessment->comparisons)
        if (meets(assessment, comparison, condition) &&
            (!worst || comparison->judgement.ratio > worst->judgement.ratio))
            worst = comparison;
    return worst;
}
