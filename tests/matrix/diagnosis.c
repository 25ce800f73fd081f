// From the rules' findings to one answer: what adds up, what is proven, and what is advised.
#include "matrix/diagnosis/hot_code.h"
#include "matrix/diagnosis/wording.h"
#include "reports/pages/listing.h"
#include "tests/support/listings.h"
#include "tests/test.h"

#define X86 "elf64-x86-64"
// A loop at lines N1 and N2.
#define LOOP(name, n, operation, samples)                                                          \
    name ":;" #n "1 10 mov (%rdi),%eax;" #n "1 10 " operation ";" #n "1 " #samples                 \
         " mov %eax,(%rdi);" #n "2 10 add $0x4,%rdi;" #n "2 10 jne @0;"
#define FAST(name, n) LOOP(name, n, "imul %ecx,%eax", 200)
#define DIVIDES(name, n, samples) LOOP(name, n, "div %ecx", samples)
#define DIFFERS(name, n, samples) LOOP(name, n, "xor %ecx,%eax", samples)

static MadePair pair_of(const char *base, const char *cell)
{
    return made_pair_new(X86, (MadeCell){.listing = base}, (MadeCell){.listing = cell});
}

TEST(a_change_in_several_functions_adds_up)
{
    g_auto(MadePair) pair =
        pair_of(FAST("a", 1) FAST("b", 2) FAST("c", 3) FAST("d", 4) FAST("e", 5),
                DIVIDES("a", 1, 700) DIVIDES("b", 2, 750) DIVIDES("c", 3, 700) DIVIDES("d", 4, 700)
                    DIVIDES("e", 5, 700));
    ck_assert_str_eq(pair.diagnosis->function, "b");
    assert_has(pair.text, "division at a.c:21");
    assert_has(pair.text, "The same kind of change is in 4 more functions.");
    ck_assert_uint_eq(pair.diagnosis->symbols->len, 5);
}

TEST(a_change_that_holds_little_of_the_loss_is_no_cause)
{
    g_auto(MadePair) pair =
        pair_of(FAST("a", 1) FAST("b", 2), DIVIDES("a", 1, 600) DIFFERS("b", 2, 3000));
    ck_assert_int_eq(pair.diagnosis->proof, PROOF_NONE);
    ck_assert_uint_eq(pair.diagnosis->causes->len, 0);
    assert_has(pair.text, "No cause was found. The time goes to b, whose hot code differs");
}

TEST(a_cause_of_part_of_the_loss_says_how_much)
{
    g_auto(MadePair) pair =
        pair_of(FAST("a", 1) FAST("b", 2), DIVIDES("a", 1, 1200) DIFFERS("b", 2, 1200));
    assert_has(pair.text, "about 50% of the loss");
}

// In the hot loop the base's copy of `load` left no line of its own, so `load` is paired with `b`.
TEST(spills_around_a_call_that_was_inlined_follow_from_it)
{
    const char *const base = "a:;11 200 mov (%rdi),%eax;12 200 add %eax,%ecx;13 10 jne @0;"
                             "b:;21 10 add $0x1,%esi;31/load 0 mov (%rdi),%eax;22 10 jne @0;",
                      *const cell = "a:;11 500 mov %rcx,0x8(%rsp);11 400 mov %rsi,0x10(%rsp);"
                                    "11 100 call @load;12 600 mov 0x8(%rsp),%rcx;"
                                    "12 400 mov 0x10(%rsp),%rsi;12 200 add %eax,%ecx;13 10 jne @0;"
                                    "b:;21 10 add $0x1,%esi;21 0 call @load;22 10 jne @0;"
                                    "load:;31 60 mov (%rdi),%eax;32 60 ret;";
    g_auto(MadePair) pair = pair_of(base, cell);
    assert_has(pair.text, "load is no longer inlined at a.c:11");
}

TEST(an_unknown_architecture_gets_a_function_and_no_cause)
{
    g_auto(MadePair) pair = made_pair_new("elf64-littleriscv", (MadeCell){.listing = FAST("a", 1)},
                                          (MadeCell){.listing = DIVIDES("a", 1, 2000)});
    assert_has(pair.text, "goes to a, whose instructions are listed but not analysed");
}

static const struct {
    const char *cell;
    SearchKind kind;
    Ruling ruling;
    ProofLevel proof;
    CauseKind root; // CAUSE_KIND_COUNT for none
} answers[] = {
    {DIVIDES("a", 1, 2000), SEARCH_CURE, RULING_PROVEN, PROOF_PROVEN, CAUSE_DIVISION},
    {DIVIDES("a", 1, 2000), SEARCH_CURE, RULING_CHANGE_STAYS, PROOF_LIKELY, CAUSE_DIVISION},
    {DIVIDES("a", 1, 2000), SEARCH_CURE, RULING_NONE, PROOF_LIKELY, CAUSE_DIVISION},
    {DIFFERS("a", 1, 2000), SEARCH_PASS, RULING_PROVEN, PROOF_PROVEN, CAUSE_OTHER},
    {DIFFERS("a", 1, 2000), SEARCH_CURE, RULING_UNSETTLED, PROOF_NONE, CAUSE_KIND_COUNT},
};

TEST_EACH(only_a_stored_proof_makes_a_cause_proven, answers)
{
    g_auto(MadePair) pair = pair_of(FAST("a", 1), answers[_i].cell);
    results_add(pair.results, TABLE_SEARCHES, (Place){0},
                &(SearchRecord){.kind = answers[_i].kind, .cell = 1, .state = SEARCH_FOUND});
    results_add(pair.results, TABLE_CULPRITS, (Place){0},
                &(Culprit){.name = "answer", .ruling = answers[_i].ruling});
    made_pair_diagnose(&pair);
    const Diagnosis *diagnosis = pair.diagnosis;
    ck_assert_int_eq(diagnosis->proof, answers[_i].proof);
    ck_assert_int_eq(diagnosis->causes->len ? g_array_index(diagnosis->causes, Cause, 0).kind
                                            : CAUSE_KIND_COUNT,
                     answers[_i].root);
    ck_assert_pstr_eq(diagnosis->cure, answers[_i].kind == SEARCH_CURE ? "answer" : NULL);
    ck_assert_pstr_eq(diagnosis->pass, answers[_i].kind == SEARCH_PASS ? "answer" : NULL);
}

static const struct {
    const char *base_flags, *flags;
    RemarkTopic training;
    const char *advice;
} excuses[] = {
    {"-O2", "-Os", REMARK_INLINING, "-Os does not ask for the fastest code"},
    {"-O2 -ffast-math", "-O2", REMARK_INLINING, "needs -ffast-math"},
    {"-O2 -DA", "-O2", REMARK_INLINING, "-DA may give the two builds different source"},
    {"-O2", "-O2", REMARK_UNTRAINED, "or try pgo = \"partial\""},
    {"-O2", "-O2", REMARK_SELDOM, "as much as the measured run does."},
    {"-O2", "-O3", REMARK_INLINING, NULL},
    {"-O2", "-O2 -fno-tree-vectorize", REMARK_INLINING, NULL},
};

TEST_EACH(a_loss_that_was_asked_for_is_called_no_bug, excuses)
{
    const RemarkTopic topic = excuses[_i].training;
    g_auto(MadePair) pair =
        made_pair_new(X86, (MadeCell){.listing = FAST("a", 1), .flags = excuses[_i].base_flags},
                      (MadeCell){DIVIDES("a", 1, 2000),
                                 excuses[_i].flags,
                                 topic != REMARK_INLINING,
                                 {topic, "a", "a.c", "counts"}});
    g_autofree char *advice = diagnosis_word_attribution(pair.diagnosis, NULL);
    ck_assert_int_eq(advice != NULL, excuses[_i].advice != NULL);
    if (advice)
        assert_has(advice, excuses[_i].advice);
    // Partial training changes nothing in code that training did reach.
    if (topic == REMARK_SELDOM)
        assert_lacks(advice, "partial");
}

TEST(a_short_listing_keeps_the_hot_instructions_of_a_long_loop)
{
    g_autoptr(GString) listing = g_string_new("a:; 11 5 mov (%rdi),%eax; 11 900 add %eax,%ebx;");
    for (int i = 0; i < 60; i++)
        g_string_append(listing, "11 0 inc %ecx;");
    g_string_append(listing, "12 800 sub %eax,%edx; 12 5 jne @0;");
    g_auto(MadePair) pair = pair_of(FAST("a", 1), listing->str);
    g_autoptr(HotCode) hot = hot_code_of_site(&pair.diagnosis->site->cell);
    g_autoptr(Document) document = document_new();
    const char *text = say_listing(document, hot, 12);
    assert_has(text, "add %eax,%ebx");
    assert_has(text, "sub %eax,%edx");
    assert_has(text, "...");
    // However cold the instruction to blame is.
    const Operation *cold = code_operation(hot->code, 30);
    assert_has(say_chief_loops(document, hot, cold->row, NULL, 12),
               text_of("%" G_GINT64_MODIFIER "x:  inc", cold->row->address));
}

TEST(the_remainder_of_a_vector_loop_does_not_make_a_scalar_loop_the_same_code)
{
    const char *base = "a:; 11 200 paddd (%rdi),%xmm0; 12 10 add $0x10,%rdi; 12 10 jne @0;"
                       "11 5 add (%rdi),%eax; 12 5 add $0x4,%rdi; 12 0 jne @3;";
    g_auto(MadePair) pair =
        made_pair_new(X86, (MadeCell){.listing = base},
                      (MadeCell){"a:; 11 900 add (%rdi),%eax; 12 10 add $0x4,%rdi; 12 10 jne @0;",
                                 NULL,
                                 TRUE,
                                 {REMARK_SELDOM, "a", "a.c", "3 of 900"}});
    assert_has(pair.text, "training seldom reached a");
}

// As when all of the loss is in a kernel that was not sampled.
TEST(a_loss_that_the_profiles_do_not_show_has_no_cause)
{
    g_auto(MadePair) pair = pair_of(FAST("a", 1), FAST("a", 1));
    Comparison *comparison = assessment_comparison(pair.assessment, 0);
    comparison->judgement = (Judgement){.ratio = 1, .verdict = VERDICT_SLOWER};
    made_pair_diagnose(&pair);
    ck_assert_ptr_null(pair.diagnosis->function);
    ck_assert_int_eq(pair.diagnosis->proof, PROOF_NONE);
}

TEST(a_hoisted_division_is_known_without_its_line)
{
    g_auto(MadePair) pair = pair_of(
        "f:; 0 0 divsd %xmm1,%xmm0; 3 200 mulsd (%rdi),%xmm2; 2 10 add $0x8,%rdi; 2 10 jne @1;",
        "f:; 3 5 movapd %xmm0,%xmm4; 3 5 divsd %xmm1,%xmm4; 3 2000 mulsd (%rdi),%xmm4;"
        "2 10 add $0x8,%rdi; 2 10 jne @0;");
    assert_has(pair.text, "has moved into a loop");
}

TEST(the_target_of_an_indirect_call_counts_for_that_call)
{
    g_auto(MadePair) pair =
        pair_of("f:; 3 300 add (%rdi),%eax; 2 10 add $0x4,%rdi; 2 10 jne @0;",
                "f:; 3 5 call *%rdx; 3 300 add %eax,%ebx; 2 10 add $0x4,%rdi; 2 10 jne @0;"
                "g:; 20 700 mov %esi,%eax; 21 300 ret;");
    ck_assert_str_eq(pair.diagnosis->function, "f");
    assert_has(pair.text, "is indirect");
}

TEST(code_that_the_base_never_runs_is_itself_the_change)
{
    g_auto(MadePair) pair = pair_of(FAST("a", 1), FAST("a", 1) DIVIDES("b", 2, 3000));
    const CellResults *cells = pair.assessment->workload->cells;
    ck_assert_int_eq(diagnosis_find_change(pair.diagnosis, &cells[0]), CHANGE_IS_GONE);
    ck_assert_int_eq(diagnosis_find_change(pair.diagnosis, &cells[1]), CHANGE_IS_THERE);
}
