#include "reports/analysis/traits.h"
#include "matrix/text/figures.h"
#include "matrix/text/time_trace.h"
#include "runners/binary/names.h"
#include "tests/test.h"

enum { SPILL = 1 << TRAIT_SPILL, RELOAD = 1 << TRAIT_RELOAD, VECTOR = 1 << TRAIT_VECTOR };

static const struct {
    const char *text;
    guint mask, vector_bits;
} instructions[] = {
    {"mov    %rax,0x8(%rsp)", SPILL, 0},
    {"add    0x8(%rsp),%rax", RELOAD, 0},
    {"add    %rax,-0x10(%rsp)", SPILL | RELOAD, 0},
    {"cmp    %rax,0x8(%rsp)", RELOAD, 0},
    {"mov    %rax,0x8(%rsp,%rcx,8)", 0, 0},
    {"mov    %rax,0x8(%rbp)", 0, 0},
    {"lea    0x20(%rsp),%rdi", 0, 0},
    {"mov    %rax,0x20(%rsp)", 0, 0},
    {"notrack call *%rax", 1 << TRAIT_INDIRECT_CALL, 0},
    {"call   1030 <f>", 1 << TRAIT_CALL, 0},
    {"idiv   %ecx", 1 << TRAIT_DIVISION, 0},
    {"addsd  %xmm1,%xmm0", 0, 0},
    {"pxor   %xmm0,%xmm0", 0, 0},
    {"paddd  %xmm1,%xmm0", VECTOR, 128},
    {"vmulps %ymm1,%ymm2,%ymm0", VECTOR, 256},
};

TEST(x86_instructions_are_told_apart)
{
    const char *texts[G_N_ELEMENTS(instructions)];
    Traits traits[G_N_ELEMENTS(instructions)];
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        texts[i] = instructions[i].text;
    x86_64_architecture.read(texts, G_N_ELEMENTS(texts), traits);
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        ck_assert_msg(traits[i].mask == instructions[i].mask &&
                          traits[i].vector_bits == instructions[i].vector_bits,
                      "%s", texts[i]);
}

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
