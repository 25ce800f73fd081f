#include "matrix/diagnosis/cause.h"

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
