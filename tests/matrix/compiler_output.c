#include "matrix/text/compile_reports.h"
#include "matrix/text/figures.h"
#include "runners/binary/names.h"
#include "tests/test.h"

TEST(a_traced_pass_is_charged_only_its_own_time)
{
    g_autoptr(GArray) figures = figures_new();
    time_trace_add(
        figures,
        "[{\"pid\":1,\"tid\":1,\"ph\":\"X\",\"ts\":100000,\"dur\":300000,\"name\":\"GVNPass\"},"
        "{\"pid\":1,\"tid\":1,\"ph\":\"X\",\"ts\":0,\"dur\":1000000,\"name\":\"Optimizer\"},"
        "{\"pid\":1,\"tid\":2,\"ph\":\"X\",\"ts\":0,\"dur\":300000,\"name\":\"Total GVNPass\"}]");
    ck_assert_uint_eq(figures->len, 2);
    ck_assert_double_eq_tol(figures_find(figures, "GVNPass"), 0.3, 1e-9);
    ck_assert_double_eq_tol(figures_find(figures, "Optimizer"), 0.7, 1e-9);
}

TEST(every_spelling_of_a_function_has_one_bare_name)
{
    const char *const spellings[] = {"void std::vector<T>::push_back(const T&) [with T = int]",
                                     "_ZNSt6vectorIiSaIiEE9push_backERKi", "push_back.constprop"};
    for (gsize i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autofree char *bare = name_bare(spellings[i]);
        ck_assert_str_eq(bare, "push_back");
    }
}
