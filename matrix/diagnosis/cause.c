#include "matrix/diagnosis/cause.h"

#include "matrix/diagnosis/rules/rule.h"
#include "matrix/pattern.h"

static const CauseType other_cause = {.name = "other"};

const CauseType *const cause_types[CAUSE_KIND_COUNT] = {
    [CAUSE_UNTRAINED] = &untrained_cause,
    [CAUSE_COLD] = &cold_cause,
    [CAUSE_LOST_CLONE] = &lost_clone_cause,
    [CAUSE_INTERPOSITION] = &interposition_cause,
    [CAUSE_INDIRECT_CALL] = &indirect_call_cause,
    [CAUSE_LOST_INLINING] = &lost_inlining_cause,
    [CAUSE_LIBRARY_CALL] = &library_call_cause,
    [CAUSE_STRING_INSTRUCTION] = &string_instruction_cause,
    [CAUSE_DIVISION] = &division_cause,
    [CAUSE_LOST_VECTORS] = &lost_vectors_cause,
    [CAUSE_NEW_VECTORS] = &new_vectors_cause,
    [CAUSE_STORE_FORWARDING] = &store_forwarding_cause,
    [CAUSE_INDIRECT_JUMP] = &indirect_jump_cause,
    [CAUSE_BRANCH] = &branch_cause,
    [CAUSE_SELECT] = &select_cause,
    [CAUSE_LOST_HOISTING] = &lost_hoisting_cause,
    [CAUSE_SPILLS] = &spills_cause,
    [CAUSE_DEPENDENCY] = &dependency_cause,
    [CAUSE_ALIGNMENT] = &alignment_cause,
    [CAUSE_MORE_WORK] = &more_work_cause,
    [CAUSE_ALLOCATION] = &allocation_cause,
    [CAUSE_CACHE_MISSES] = &cache_misses_cause,
    [CAUSE_COSTLY_INSTRUCTION] = &costly_instruction_cause,
    [CAUSE_BLOCK_ORDER] = &block_order_cause,
    [CAUSE_MORE_INSTRUCTIONS] = &more_instructions_cause,
    [CAUSE_OTHER] = &other_cause,
};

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
