// Finds what a compiler said of a cause.
#include "matrix/diagnosis/rules/rule.h"

#include "matrix/pattern.h"

// A pattern for the function that the call was written in or inlined into, however a compiler
// spells its scope and its parameters. NULL where the call is not known.
static char *name_caller(const Evidence *evidence)
{
    const Instruction *call = evidence->at ? evidence->at->row : NULL;
    if (!call || call->host == evidence->other)
        return NULL;
    g_autofree char *written = pattern_capture("(\\w+)(?:[<(]|$)", call->function);
    g_autofree char *host = pattern_capture("(\\w+)(?:[<(]|$)", call->host);
    return written && host ? g_strdup_printf("\\b(?:%s|%s)\\b", written, host) : NULL;
}

// A pattern for the start of a remark on the cause's line or, with `whole_loop`, on any line of
// the loop around it.
static char *name_lines(const Cause *cause, gboolean whole_loop)
{
    const MachineCode *code = cause->site->cell.code;
    const Operation *at = cause->evidence.at;
    g_autofree char *file = g_path_get_basename(cause->line_file ? cause->line_file : "");
    GString *pattern = g_string_new(NULL);
    g_string_printf(pattern, "^\\Q%s\\E:(%d", file, cause->line);
    g_autoptr(GPtrArray) loop =
        whole_loop && at ? region_operations(code, block_of(code, at)->region) : g_ptr_array_new();
    pointers_for_each (const Operation, operation, loop)
        if (operation->row->line_file == cause->line_file)
            g_string_append_printf(pattern, "|%d", operation->row->line);
    return g_string_free(g_string_append(pattern, "): "), FALSE);
}

gboolean cell_has_remark(const CellResults *side, const Remark *wanted)
{
    array_for_each (const Remark, remark, side->remarks)
        if (remark->text == wanted->text)
            return TRUE;
    return FALSE;
}

// What only this side's compiler said on the rule's topic that matches `pattern`, or NULL.
static const char *find_on_topic(const CellResults *side, const CellResults *other,
                                 const char *pattern, const Cause *cause)
{
    if (!pattern)
        return NULL;
    const RemarkTopic topic = cause->rule->topic;
    g_autofree char *place = NULL;
    // A function has a remark on inlining for each of its callers, and on vectors for each loop.
    if (topic == REMARK_INLINING)
        place = name_caller(&cause->evidence);
    else if (topic == REMARK_VECTORS)
        place = name_lines(cause, TRUE);
    const Remark *remark = find_remark(side, topic, cause->function, pattern, place);
    if (!remark && cause->evidence.other)
        remark = find_remark(side, topic, cause->evidence.other, pattern, place);
    return remark && !cell_has_remark(other, remark) ? remark->text : NULL;
}

// What any pass said of the cause's own line, on this side alone.
static const char *find_on_line(const CellResults *side, const CellResults *other,
                                const Cause *cause)
{
    // No remark tells which instruction was chosen, so one on that line would be a false lead.
    if (!side->outcome.diagnosis || !other->outcome.diagnosis ||
        !builds_share_family(side, other) || rule_blames_selection(cause->rule))
        return NULL;
    g_autofree char *place = name_lines(cause, FALSE);
    array_for_each (const Remark, remark, side->remarks)
        if (remark->topic == REMARK_OTHER && pattern_matches(place, remark->text) &&
            !cell_has_remark(other, remark))
            return remark->text;
    return NULL;
}

void cause_find_remark(Cause *cause)
{
    const CellResults *base = cause->site->contrast->base, *cell = cause->site->contrast->cell;
    const char *const said[] = {find_on_topic(cell, base, cause->rule->slow_says, cause),
                                find_on_topic(base, cell, cause->rule->fast_says, cause),
                                find_on_line(cell, base, cause), find_on_line(base, cell, cause)};
    for (gsize i = 0; i < G_N_ELEMENTS(said) && !cause->remark; i++) {
        cause->remark = said[i];
        cause->remark_is_of_base = i % 2 == 1;
    }
}
