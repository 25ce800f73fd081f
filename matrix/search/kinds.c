#include "matrix/search/kinds.h"

const char *const search_kind_names[] = {
    [SEARCH_COUNTS] = "counts",   [SEARCH_CAUSE] = "cause",
    [SEARCH_FILES] = "files",     [SEARCH_CURE] = "cure",
    [SEARCH_PASS] = "pass",       [SEARCH_FLAGS] = "flags",
    [SEARCH_PROFILE] = "profile", [SEARCH_COMPILERS] = "compilers",
    [SEARCH_COMMITS] = "commits", [SEARCH_REVISIONS] = "revisions",
    [SEARCH_REDUCE] = "reduce",   [SEARCH_KIND_COUNT] = NULL,
};

const SearchKindRow search_kinds[SEARCH_KIND_COUNT] = {
    [SEARCH_COUNTS] = {"counts", "the instructions that each build executes",
                       .finds = FINDS_EVIDENCE, .sees_settings = TRUE},
    [SEARCH_CAUSE] = {"cause", "which of the changes in the code holds the loss",
                      .finds = FINDS_EVIDENCE},
    [SEARCH_FILES] = {"files", "the files or functions whose code carries the loss",
                      .finds = FINDS_SET, .prefix = "the slow cell's code of ",
                      .rest = "the rest of its code gives", .names_functions = TRUE},
    [SEARCH_CURE] = {"cure", "a flag that removes the loss", .finds = FINDS_CURES},
    [SEARCH_PASS] = {"pass", "the compiler's pass that makes the loss, or whose work was lost",
                     .finds = FINDS_PASS, .is_for_bug = TRUE},
    [SEARCH_FLAGS] = {"flags", "the fewest of the differing flags that cause the loss",
                      .finds = FINDS_SET, .sees_settings = TRUE, .prefix = "",
                      .rest = "the other differences give"},
    [SEARCH_PROFILE] = {"profile", "the functions whose PGO profile causes the loss",
                        .finds = FINDS_SET, .is_for_bug = TRUE, .prefix = "the profile of ",
                        .rest = "the rest of the profile gives", .names_functions = TRUE},
    [SEARCH_COMPILERS] = {"versions", "the compilers, or commits of one, at which the time changes",
                          .finds = FINDS_BREAKS, .is_for_bug = TRUE},
    [SEARCH_COMMITS] = {"versions", NULL, .finds = FINDS_BREAKS, .has_own_ends = TRUE,
                        .good_end = "good commit's branch"},
    [SEARCH_REVISIONS] = {"revisions", "the commits of your program at which the time changes",
                          .finds = FINDS_BREAKS, .has_own_ends = TRUE, .of_revisions = TRUE,
                          .good_end = "base"},
    [SEARCH_REDUCE] = {"reduce", NULL, .finds = FINDS_CASE, .is_for_bug = TRUE},
};
