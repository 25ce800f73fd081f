// Which stored search counts, and which of its flags are cures.
#include "matrix/search/found.h"
#include "tests/support/synthetic.h"
#include "tests/test.h"

static const Pair pair = {.base = 0, .cell = 1};

static WorkloadResults *workload_of(const Results *results)
{
    return results->workloads->pdata[0];
}

static void add_search(Results *results, SearchKind kind, SearchState state,
                       const char *const *names)
{
    const int number = (int)workload_of(results)->searches->len;
    ck_assert(
        results_add(results, TABLE_SEARCHES, (Place){0},
                    &(SearchRecord){.number = number, .kind = kind, .cell = 1, .state = state}));
    for (; *names; names++)
        results_add(results, TABLE_CULPRITS, (Place){0},
                    &(Culprit){.search = number, .name = *names});
}

TEST(the_latest_search_that_ended_counts)
{
    g_autoptr(Results) results = synthetic_results("a=x,y", METHOD_SOLO);
    const WorkloadResults *workload = workload_of(results);
    add_search(results, SEARCH_CURE, SEARCH_FOUND, (const char *[]){"-fno-ivopts", NULL});
    add_search(results, SEARCH_CURE, SEARCH_UNFINISHED, (const char *[]){NULL});
    ck_assert_str_eq(searches_answer(workload, &pair, SEARCH_CURE)->name, "-fno-ivopts");
    ck_assert_ptr_null(searches_answer(workload, &pair, SEARCH_PASS));
    ck_assert_ptr_null(searches_answer(workload, &(Pair){.base = 1, .cell = 0}, SEARCH_CURE));
    add_search(results, SEARCH_CURE, SEARCH_NOT_REPRODUCED, (const char *[]){NULL});
    ck_assert_ptr_null(searches_answer(workload, &pair, SEARCH_CURE));
}

TEST(a_stored_flag_is_a_cure_only_if_it_costs_the_slow_cell_nothing)
{
    g_autoptr(Results) results = synthetic_results("a=x,y", METHOD_SOLO);
    WorkloadResults *workload = workload_of(results);
    add_search(results, SEARCH_CURE, SEARCH_FOUND,
               (const char *[]){"-ffinite-math-only", "-fno-ivopts", NULL});
    ck_assert_str_eq(searches_answer(workload, &pair, SEARCH_CURE)->name, "-fno-ivopts");
    ck_assert_str_eq(searches_riskier(workload, &pair)->name, "-ffinite-math-only");

    workload->cells[1].recipe.flags = (char *[]){"-Ofast", "-fno-finite-math-only", NULL};
    ck_assert_ptr_nonnull(searches_riskier(workload, &pair));
    workload->cells[1].recipe.flags = (char *[]){"-Ofast", NULL};
    ck_assert_ptr_null(searches_riskier(workload, &pair));
}

TEST(a_flag_that_causes_a_loss_is_named_whatever_it_gives_up)
{
    g_autoptr(Results) results = synthetic_results("a=x,y", METHOD_SOLO);
    add_search(results, SEARCH_FLAGS, SEARCH_FOUND, (const char *[]){"-ffast-math", NULL});
    ck_assert_str_eq(searches_answer(workload_of(results), &pair, SEARCH_FLAGS)->name,
                     "-ffast-math");
}

TEST(every_kind_of_search_has_its_row)
{
    for (SearchKind kind = 0; kind < SEARCH_KIND_COUNT; kind++) {
        ck_assert(search_kind_names[kind] && search_kinds[kind].name);
        ck_assert(search_kinds[kind].finds != FINDS_SET ||
                  (search_kinds[kind].prefix && search_kinds[kind].rest));
    }
}
