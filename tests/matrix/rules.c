// Each rule on a pair of listings that shows its change, and on one that only looks like it.
#include "matrix/diagnosis/rules/rule.h"
#include "tests/support/listings.h"
#include "tests/test.h"

// The rows give only what they need.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

// clang-format off
#define NEXT "2 10 add $0x4,%rdi; 2 10 cmp %rdi,%rsi; 2 10 jne @0; 9 0 ret;"
#define SCALED(n) "3 10 mov (%rdi),%eax; 3 10 imul %ecx,%eax; 3 " #n " mov %eax,(%rdi);" NEXT
#define PLAIN "f:;" SCALED(300)
#define SLOW_DATA "f:; 3 10 mov (%rdi),%eax; 3 2000 imul %ecx,%eax; 3 300 mov %eax,(%rdi);" NEXT
#define OFTENER(f) f "; 3 20 mov (%rdi),%eax; 3 20 imul %ecx,%eax; 3 550 mov %eax,(%rdi);" NEXT
#define DIVIDING "3 10 mov (%rdi),%eax; 3 10 div %ecx; 3 2000 mov %eax,(%rdi);" NEXT
#define BY_TEN "f:; 3 0 mov $0xa,%ecx;" DIVIDING
#define VECTORS(r, n) "f:; 3 50 vmovdqu (%rdi),%" r "0; 3 50 vpaddd %" r "1,%" r "0,%" r "0;" \
                      "3 " #n " vmovdqu %" r "0,(%rdi);" NEXT
#define INLINED "f:; 3 50 mov (%rdi),%eax; 20/g 200 imul %ecx,%eax; 3 50 mov %eax,(%rdi);" NEXT
#define CALLING(call) "f:; 3 50 mov (%rdi),%eax; 3 300 call " call "; 3 300 mov %eax,(%rdi);" NEXT
#define CALLEE "g:; 20 300 imul %ecx,%eax; 21 300 ret;"
#define IN_LIBRARY(name, n) "f:; 3 10 mov (%rbx),%edi; 3 10+" #n " call @" name "@plt; 3 10 mov %eax,(%rbx);" \
                            "2 10 add $0x4,%rbx; 2 10 jne @0; 9 0 ret;"
#define LONG_CALLEE(body) "f:; 1 0 call @g; 9 0 ret; g:;" body
#define G_LOOP(op, n) "3/g 10 mov (%rdi),%eax; 3/g 10 " op "; 3/g " #n " mov %eax,(%rdi);" \
                      "2/g 10 add $0x4,%rdi; 2/g 10 jne @0; 9 0 ret;"
#define SELECTING(n) "f:; 3 50 cmp (%rdi),%eax; 4 50 cmovl %ecx,%eax; 5 " #n " imul %eax,%eax;" NEXT
#define BRANCHING(n) "f:; 3 50 cmp (%rdi),%eax; 3 20 jge @3; 4 " #n " mov %ecx,%eax;" \
                     "5 " #n " imul %edx,%ebx;" NEXT
#define SUMMING(n) "f:; 3 10 movsd (%rdi),%xmm1; 3 10 mulsd %xmm2,%xmm1; 3 10 addsd %xmm1,%xmm0;" \
                   "2 " #n " add $0x8,%rdi; 2 10 jne @0; 9 0 ret;"
#define COPYING(move, n) "f:; 3 10 movsd (%rdi),%xmm1; 3 10 mulsd %xmm2,%xmm1; 3 10 " move " %xmm0,%xmm3;" \
                         "3 10 movaps %xmm1,%xmm0; 3 10 addsd %xmm3,%xmm0; 2 " #n " add $0x8,%rdi; 2 10 jne @0; 9 0 ret;"
#define CONVERTING(first, n) "f:; 3 10 " first "; 3 10 cvtsi2sd (%rdi),%xmm0; 3 10 divsd %xmm2,%xmm0;" \
                             "3 " #n " movsd %xmm0,(%rdx,%rdi,2);" NEXT
#define PAIR_STORES "f:; 3 10 movsd %xmm2,(%rdi); 4 10 movsd %xmm3,0x8(%rdi);"
#define NARROW_LOADS PAIR_STORES "5 100 movsd (%rdi),%xmm0; 6 100 movsd %xmm0,(%rdx,%rdi,1);" \
                     "2 10 add $0x40,%rdi; 2 10 jne @0; 9 0 ret;"
#define WIDE_LOAD(from) PAIR_STORES "5 10 movupd " from ",%xmm0; 6 1500 movups %xmm0,(%rdx,%rdi,1);" \
                        "2 10 add $0x40,%rdi; 2 10 jne @0; 9 0 ret;"
#define TABLE(n) "f:; 3 50 movzbl (%rdi),%eax; 3 50 inc %rdi; 3 " #n " jmp *(%rdx,%rax,8);" \
                 "4 " #n " inc %ebx; 4 10 jmp @0; 5 " #n " dec %ebx; 5 10 jmp @0; 6 " #n " not %ebx; 6 10 jmp @0;"
#define THREADED "f:; 3 5 jmp *(%rdi); 4 90 inc %ebx; 3 9 jmp *(%rdi); 5 90 dec %ebx; 3 9 jmp *(%rdi);" \
                 "6 90 not %ebx; 3 9 jmp *(%rdi);"
#define COMPARING "f:; 3 100 cmpb $0x1,(%rdi); 3 50 jne @3; 4 100 inc %ebx; 5 50 inc %rdi; 6 50 jmp @0;"
#define CHECKING(body) "f:; 2 400 cmp $0x10,%rsi; 2 300 jb @5;" body \
                       "3 300 imul (%rdi),%eax; 2 100 add $0x4,%rdi; 2 50 jne @0; 9 0 ret;"
// Counted: a loop of N iterations.
#define GOES(n, taken) "2 10x" #n " add $0x4,%rdi; 2 10x" #n "/" #taken " jne @0; 9 0x1 ret;"
#define WORK(line, samples, n) #line " " #samples "x" #n " imul (%rdi),%eax;"
#define COUNTED(body) "f:;" WORK(3, 200, 1000) body GOES(1000, 999)
#define HOPPING(taken, n) "f:; 3 " #n "x1000 cmp (%rdi),%eax; 3 10x1000/" #taken " jge @3; 4 10x500 inc %eax;" GOES(1000, 999)
#define STEPPING(bytes, n) "f:; 3 10 movsd (%rdi),%xmm1; 3 " #n " movsd %xmm1,(%rdi); 2 10 add $" bytes ",%rdi; 2 10 jne @0; 9 0 ret;"
#define LOADING(load, n) "f:; 3 10 " load "; 3 " #n " mov %eax,(%rdi);" NEXT
#define GROWING(argument) "f:; 3 10 mov 0x8(%rsp),%eax; 3 900 inc %eax; 3 10 mov %eax,0x8(%rsp); 3 900 jne @7;" \
                          "4 0 " argument "; 4 0 call @g; 4 0 jmp @7; 2 10 dec %rbx; 2 10 jne @0; 9 0 ret;"
#define GUESSING(missed, n) "f:; 3 100x1000 cmp (%rdi),%eax; 3 10x1000/500!" #missed " jge @3; 4 10x500 inc %eax;" \
                            "5 " #n "x1000 not %ebx;" GOES(1000, 999)
#define MULTIPLYING(second, n) "f:; 3 100x1000 mulpd %xmm1,%xmm2;" second "5 " #n "x1000 addpd %xmm2,%xmm3;" GOES(1000, 999)
#define SAYS(topic, text) .remark = {topic, "f", "a.c", text}

static const struct {
    CauseKind kind;
    int rule; // which of that kind's
    MadeCell base, cell;
    MadeCell alike, alike_base; // the latter only where it is not `base`
} pairs[] = {
    {CAUSE_UNTRAINED, 0, {PLAIN}, {"f:;" DIVIDING, .trained = TRUE, SAYS(REMARK_UNTRAINED, "zero")},
     {SLOW_DATA, .trained = TRUE, SAYS(REMARK_UNTRAINED, "zero")}},
    {CAUSE_COLD, 0, {PLAIN}, {"f.cold:;" DIVIDING}, {"f.cold:;" DIVIDING}, {"f.cold:;" SCALED(300)}},
    {CAUSE_COLD, 1, {PLAIN}, {"f:;" DIVIDING, .trained = TRUE, SAYS(REMARK_SELDOM, "3 of 900")},
     {BRANCHING(900), .trained = TRUE, SAYS(REMARK_SELDOM, "3 of 900")}, {SELECTING(200)}},
    {CAUSE_COLD, 2, {PLAIN}, {BY_TEN, .trained = TRUE}, {"f:;" DIVIDING, .trained = TRUE}},
    {CAUSE_LOST_CLONE, 0, {"f.constprop.0:;" SCALED(300)}, {"f:;" DIVIDING},
     {"f:;" SCALED(2000), "-O2 -fno-strict-aliasing"},
     {"f.constprop.0:; 3 100 movups (%rdi),%xmm0; 3 100 paddd %xmm1,%xmm0;" NEXT}},
    {CAUSE_INTERPOSITION, 0, {INLINED}, {CALLING("@g@plt") CALLEE}, {CALLING("@g") CALLEE}},
    {CAUSE_INDIRECT_CALL, 0, {INLINED}, {CALLING("*%rdx") CALLEE},
     {CALLING("*%rdx") "g:; 20 3000 imul %ecx,%eax; 21 300 ret;"}, {CALLING("*%rdx") CALLEE}},
    {CAUSE_LOST_INLINING, 0, {INLINED}, {CALLING("@g") CALLEE},
     {LONG_CALLEE("3 10 mov (%rdi),%eax; 3 2000 xor %ecx,%eax;" NEXT)}, {"f:;" G_LOOP("imul %ecx,%eax", 300)}},
    {CAUSE_LOST_INLINING, 1, {"f:;" G_LOOP("imul %ecx,%eax", 300)}, {LONG_CALLEE(DIVIDING)},
     {LONG_CALLEE(DIVIDING)}, {LONG_CALLEE(SCALED(300))}},
    {CAUSE_LOST_HOISTING, 0, {"f:; 3 0 div %ecx; 3 300 add %eax,(%rdi); 2 10 add $0x4,%rdi; 2 10 jne @1; 9 0 ret;"},
     {"f:; 3 5 mov %r8d,%eax; 3 5 xor %edx,%edx; 3 5 div %ecx; 3 2000 add %eax,(%rdi);" NEXT},
     {"f:; 3 5 xor %edx,%edx;" DIVIDING}},
    {CAUSE_LIBRARY_CALL, 0, {PLAIN}, {IN_LIBRARY("floor", 2000)},
     {IN_LIBRARY("memmove", 2000)}, {IN_LIBRARY("memcpy", 1200)}},
    {CAUSE_STRING_INSTRUCTION, 0, {VECTORS("xmm", 200)},
     {"f:; 3 5 rep stos %rax,%es:(%rdi); 4 2000 mov %rax,(%rdx);" NEXT},
     {"f:; 3 5 rep stos %rax,%es:(%rdi); 4 5 mov (%rdx),%rdx; 4 2000 inc %rdx;" NEXT}},
    {CAUSE_DIVISION, 0, {PLAIN}, {"f:;" DIVIDING},
     {"f:; 3 1 mov (%rdi),%eax; 3 1 cltd; 3 9 div %ecx; 3 20 mov (%rdi),%ebx; 3 2000 inc %ebx;" NEXT}},
    {CAUSE_DIVISION, 1, {"f:;" DIVIDING}, {"f:; 3 10 div %ecx; 3 2000 add %edx,%ebx;" DIVIDING},
     {"f:; 3 10 mov (%rdi),%eax; 3 10 div %ecx; 3 2000 mov %eax,(%rdi); 2 10 add $0x4,%rdi;" DIVIDING}},
    {CAUSE_LOST_VECTORS, 0, {VECTORS("xmm", 200)}, {"f:;" SCALED(2000)}, {VECTORS("xmm", 2000)}},
    {CAUSE_LOST_VECTORS, 1, {VECTORS("ymm", 200)}, {VECTORS("xmm", 600)}, {VECTORS("ymm", 600)}},
    {CAUSE_NEW_VECTORS, 0, {PLAIN}, {VECTORS("xmm", 900)},
     {"f:; 3 500 movups (%rdi),%xmm0; 3 500 movups %xmm0,(%rdx,%rdi,1);" NEXT}},
    {CAUSE_STORE_FORWARDING, 0, {NARROW_LOADS}, {WIDE_LOAD("(%rdi)")}, {WIDE_LOAD("0x10(%rdi)")}},
    {CAUSE_INDIRECT_JUMP, 0, {COMPARING}, {TABLE(400)}, {TABLE(400)}, {TABLE(100)}},
    {CAUSE_INDIRECT_JUMP, 1, {THREADED}, {TABLE(400)}, {TABLE(400)}, {TABLE(100)}},
    {CAUSE_BRANCH, 0, {SELECTING(200)}, {BRANCHING(900)}, {BRANCHING(900)}, {BRANCHING(200)}},
    {CAUSE_BRANCH, 1, {PLAIN}, {BRANCHING(900)},
     {"f:; 3 50 cmp (%rdi),%eax; 3 20 jge @7; 4 900 mov %ecx,%eax;" NEXT "8 0 ud2;"}},
    {CAUSE_SELECT, 0, {BRANCHING(100)}, {SELECTING(1500)}, {SELECTING(1500)}, {PLAIN}},
    {CAUSE_LOST_HOISTING, 1, {PLAIN}, {"f:; 3 300 mov 0x8(%rdx),%ecx; 3 300 add 0x10(%rdx),%ecx;" SCALED(300)},
     {"f:; 3 300 mov 0x8(%rdi),%ecx; 3 300 add 0x10(%rdi),%ecx;" SCALED(300)}},
    {CAUSE_SPILLS, 0, {PLAIN}, {"f:; 3 300 mov 0x8(%rsp),%ecx; 3 300 mov %eax,0x8(%rsp);" SCALED(300)},
     {"f:; 3 300 mov 0x8(%rsp,%rdi,4),%ecx; 3 300 mov %eax,0x8(%rsp,%rdi,4);" SCALED(300)}},
    {CAUSE_DEPENDENCY, 0, {CONVERTING("pxor %xmm0,%xmm0", 300)}, {CONVERTING("inc %ebx", 1500)},
     {CONVERTING("xorps %xmm0,%xmm0", 1500)}},
    {CAUSE_DEPENDENCY, 1, {SUMMING(600)}, {COPYING("movq", 850)}, {COPYING("movaps", 850)}},
    {CAUSE_DEPENDENCY, 2, {SUMMING(600)},
     {"f:; 3 10 movsd (%rdi),%xmm1; 3 10 vfmadd231sd %xmm2,%xmm1,%xmm0; 2 850 add $0x8,%rdi; 2 10 jne @0; 9 0 ret;"},
     {"f:; 3 10 movsd (%rdi),%xmm1; 3 10 mulsd %xmm2,%xmm1; 3 10 addsd %xmm1,%xmm0; 3 500 movsd 0x8(%rdi),%xmm1;"
      "3 10 mulsd %xmm2,%xmm1; 3 10 addsd %xmm1,%xmm0; 2 500 add $0x10,%rdi; 2 10 jne @0; 9 0 ret;"}},
    {CAUSE_NEW_VECTORS, 1, {PLAIN},
     {CHECKING("3 0 paddd (%rdi),%xmm0; 2 0 add $0x10,%rdi; 2 0 jne @2;")},
     {CHECKING("3 0 add (%rdi),%ebx; 2 0 add $0x10,%rdi; 2 0 jne @2;")}},
    {CAUSE_ALIGNMENT, 0, {PLAIN}, {OFTENER("f+56:")}, {OFTENER("f+4:")}},
    {CAUSE_MORE_WORK, 0, {PLAIN}, {OFTENER("f:"), "-O2 -DN=2"}, {SLOW_DATA, "-O2 -DN=2"}},
    {CAUSE_LOST_INLINING, 2, {PLAIN}, {GROWING("lea 0x8(%rsp),%rdi")}, {GROWING("mov %rbx,%rdi")}},
    {CAUSE_BRANCH, 2, {GUESSING(0, 100)}, {GUESSING(400, 900)}, {GUESSING(10, 900)}},
    {CAUSE_LIBRARY_CALL, 1, {IN_LIBRARY("stpcpy", 1200)}, {IN_LIBRARY("strcat", 2000)}, {IN_LIBRARY("stpcpy", 2000)}},
    {CAUSE_LOST_VECTORS, 2, {MULTIPLYING("4 100x1000 mulpd %xmm1,%xmm4;", 100)},
     {MULTIPLYING("4 100x1000 mulsd %xmm1,%xmm4; 4 100x1000 mulsd %xmm1,%xmm5;", 100)},
     {MULTIPLYING("4 100x1000 mulpd %xmm1,%xmm4; 4 100x1000 mulsd %xmm1,%xmm5;", 100)}},
    {CAUSE_ALLOCATION, 0, {PLAIN}, {IN_LIBRARY("malloc", 2000)}, {IN_LIBRARY("floor", 2000)}},
    {CAUSE_CACHE_MISSES, 0, {STEPPING("0x8", 200)}, {STEPPING("0x800", 2000)}, {STEPPING("0x40", 2000)}},
    {CAUSE_COSTLY_INSTRUCTION, 0, {VECTORS("ymm", 200)},
     {"f:; 3 10 vpgatherdd %ymm2,(%rdi,%ymm1,4),%ymm0; 3 2000 vmovdqu %ymm0,(%rdi);" NEXT},
     {"f:; 3 10 vpsubd (%rdi),%ymm1,%ymm0; 3 2000 vmovdqu %ymm0,(%rdi);" NEXT}},
    {CAUSE_BLOCK_ORDER, 0, {HOPPING(0, 300)}, {HOPPING(1000, 500)}, {HOPPING(20, 500)}},
    {CAUSE_MORE_INSTRUCTIONS, 0, {"f:;" WORK(3, 100, 500) WORK(3, 100, 500) GOES(500, 499)},
     {"f:;" WORK(3, 310, 1000) GOES(1000, 999)}, {"f:;" WORK(3, 100, 500) WORK(3, 300, 500) GOES(500, 499)}},
    {CAUSE_MORE_INSTRUCTIONS, 1, {COUNTED("")}, {COUNTED("3 120x1000 imul %ecx,%ebx;")},
     {COUNTED("3 2000x1000 imul %ecx,%ebx;")}},
    {CAUSE_MORE_INSTRUCTIONS, 2, {COUNTED("")}, {COUNTED("4 70x1000 not %ebx; 5 70x1000 not %ecx; 6 70x1000 mov %ecx,%edx;")},
     {COUNTED("4 900x1000 not %ebx; 5 900x1000 not %ecx; 6 9000x1000 mov %ecx,%edx;")}},
};

// These claim no time from samples, and are named only once an experiment has shown them.
static const struct {
    CauseKind kind;
    int rule;
    const char *base, *cell, *alike;
} suspects[] = {
    {CAUSE_COSTLY_INSTRUCTION, 1, LOADING("mov (%rdi),%eax", 200), LOADING("movslq (%rdi),%rax", 900),
     LOADING("movzwl (%rdi),%eax", 900)},
    {CAUSE_DEPENDENCY, 0, LOADING("mov (%rdi),%eax; 3 10 imul $0x7,%ax,%ax", 200),
     LOADING("mov (%rdi),%eax; 3 10 imul $0x7,%ax,%dx; 4 1 mov (%rdi),%edx", 900),
     LOADING("mov (%rdi),%eax; 4 1 xor %edx,%edx; 3 10 imul $0x7,%ax,%dx", 900)},
};
// clang-format on

static const Rule *rule_of(gsize pair)
{
    return &cause_types[pairs[pair].kind]->rules[pairs[pair].rule];
}

static const CellResults *cell_of(const MadePair *pair, guint cell)
{
    return &pair->assessment->workload->cells[cell];
}

TEST_EACH(a_rule_names_its_change_and_sees_it_go, pairs)
{
    g_auto(MadePair) pair = made_pair_new("elf64-x86-64", pairs[_i].base, pairs[_i].cell);
    const Diagnosis *diagnosis = pair.diagnosis;
    ck_assert_msg(diagnosis->causes->len &&
                      g_array_index(diagnosis->causes, Cause, 0).rule == rule_of(_i),
                  "%s", pair.text);
    ck_assert_int_eq(diagnosis->proof, PROOF_LIKELY);
    ck_assert_int_gt(diagnosis_root(diagnosis)->line, 0);
    assert_lacks(pair.text, "{");
    const CauseKind kind = pairs[_i].kind;
    const Difference difference = cause_types[kind]->difference;
    const Presence in_base = made_pair_presence(&pair, kind, cell_of(&pair, 0), 0),
                   in_cell = made_pair_presence(&pair, kind, cell_of(&pair, 1), 1);
    // Samples do not show how often code runs, nor a listing what the compiler took for cold.
    ck_assert_int_eq(in_base,
                     difference == DIFFERS_IN_FREQUENCY ? CHANGE_IS_UNKNOWN : CHANGE_IS_GONE);
    ck_assert_int_eq(in_cell,
                     difference == DIFFERS_IN_FREQUENCY || difference == DIFFERS_IN_TRAINING
                         ? CHANGE_IS_UNKNOWN
                         : CHANGE_IS_THERE);
}

static gboolean suspects_rule(const char *base, const char *cell, const Rule *rule)
{
    g_auto(MadePair) pair =
        made_pair_new("elf64-x86-64", (MadeCell){.listing = base}, (MadeCell){.listing = cell});
    ck_assert_msg(pair.diagnosis->causes->len == 0, "%s", pair.text);
    array_for_each (const Hypothesis, hypothesis, pair.diagnosis->hypotheses)
        if (hypothesis->cause.rule == rule)
            return TRUE;
    return FALSE;
}

TEST_EACH(a_change_that_samples_cannot_weigh_is_suspected_and_not_named, suspects)
{
    const Rule *rule = &cause_types[suspects[_i].kind]->rules[suspects[_i].rule];
    ck_assert(suspects_rule(suspects[_i].base, suspects[_i].cell, rule));
    ck_assert(!suspects_rule(suspects[_i].base, suspects[_i].alike, rule));
}

TEST(a_loss_that_shifting_removes_is_alignment_whatever_else_changed)
{
    g_auto(MadePair) pair = made_pair_new("elf64-x86-64", (MadeCell){.listing = PLAIN},
                                          (MadeCell){.listing = "f:;" DIVIDING});
    assessment_comparison(pair.assessment, 0)->layout.state = LAYOUT_EXPLAINS;
    made_pair_diagnose(&pair);
    ck_assert_ptr_eq(diagnosis_root(pair.diagnosis)->rule, &alignment_cause.rules[1]);
    ck_assert_uint_eq(diagnosis_kinds(pair.diagnosis), CAUSES(ALIGNMENT));
}

TEST_EACH(a_rule_is_quiet_on_a_look_alike, pairs)
{
    g_auto(MadePair) pair = made_pair_new(
        "elf64-x86-64", pairs[_i].alike_base.listing ? pairs[_i].alike_base : pairs[_i].base,
        pairs[_i].alike);
    ck_assert_ptr_nonnull(pair.diagnosis->function);
    for (guint i = 0; i < pair.diagnosis->causes->len; i++)
        ck_assert_msg(g_array_index(pair.diagnosis->causes, Cause, i).rule != rule_of(_i), "%s",
                      pair.text);
}

TEST(a_select_that_the_base_has_too_is_not_new_for_having_more_samples)
{
    g_auto(MadePair) pair = made_pair_new(
        "elf64-x86-64", (MadeCell){.listing = BRANCHING(100) "4 0 cmovl %ecx,%eax; 9 0 ret;"},
        (MadeCell){.listing = SELECTING(1500)});
    ck_assert(!diagnosis_has(pair.diagnosis, CAUSE_SELECT));
}

#define CALLED_IN_A_LOOP(first, n)                                                                 \
    "f:; 3 0 call @g;"                                                                             \
    "2 0 add $0x4,%rdi; 2 0 jne @0; 9 0 ret; g:; 20 10 " first "; 20 10 cvtsi2sd (%rdi),%xmm0;"    \
    "20 10 divsd %xmm2,%xmm0; 20 " #n " movsd %xmm0,(%rdx,%rdi,2); 21 0 ret;"

TEST(a_chain_is_followed_through_a_loop_that_drew_no_sample)
{
    g_auto(MadePair) pair = made_pair_new(
        "elf64-x86-64", (MadeCell){.listing = CALLED_IN_A_LOOP("pxor %xmm0,%xmm0", 300)},
        (MadeCell){.listing = CALLED_IN_A_LOOP("inc %ebx", 1500)});
    ck_assert(diagnosis_has(pair.diagnosis, CAUSE_DEPENDENCY));
}

TEST(every_rule_has_its_pair_and_every_kind_a_rule)
{
    for (CauseKind kind = 0; kind < CAUSE_OTHER; kind++) {
        ck_assert(cause_types[kind] && cause_types[kind]->rules[0].find);
        for (const Rule *rule = cause_types[kind]->rules; rule->find; rule++) {
            gboolean has_pair = rule == &alignment_cause.rules[1];
            for (gsize i = 0; i < G_N_ELEMENTS(suspects); i++)
                has_pair |= &cause_types[suspects[i].kind]->rules[suspects[i].rule] == rule;
            for (gsize i = 0; i < G_N_ELEMENTS(pairs); i++)
                has_pair |= rule_of(i) == rule;
            ck_assert_msg(has_pair, "no pair of listings for: %s", rule->sentence);
        }
    }
}
