// From the rules' findings to one answer: what adds up, what is proven, and what is advised.
#include "matrix/diagnosis/hot_code.h"
#include "matrix/diagnosis/wording.h"
#include "matrix/suffixes.h"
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
    ck_assert_ptr_null(pair.diagnosis->function);
    assert_has(pair.text, "in b, there is a division at a.c:21");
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

// The edit gives `a`, which has always divided, the line numbers that `b` had.
TEST(between_revisions_code_is_not_paired_by_line_number)
{
    g_auto(MadePair) pair = made_pair_new(
        X86, (MadeCell){.listing = DIVIDES("a", 1, 2000) FAST("b", 2)},
        (MadeCell){.listing = DIVIDES("a", 1, 2000) DIFFERS("b", 2, 2000), .moved = 10});
    assert_has(pair.text, "No cause was found. The time goes to b,");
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
    ProofLevel proof, cure_proof;
    CauseKind root; // CAUSE_KIND_COUNT for none
} answers[] = {
    {DIVIDES("a", 1, 2000), SEARCH_CURE, RULING_PROVEN, PROOF_LIKELY, PROOF_PROVEN, CAUSE_DIVISION},
    {DIVIDES("a", 1, 2000), SEARCH_CURE, RULING_NONE, PROOF_LIKELY, PROOF_LIKELY, CAUSE_DIVISION},
    {DIFFERS("a", 1, 2000), SEARCH_PASS, RULING_PROVEN, PROOF_LIKELY, PROOF_NONE, CAUSE_OTHER},
    {DIFFERS("a", 1, 2000), SEARCH_CURE, RULING_UNSETTLED, PROOF_NONE, PROOF_LIKELY,
     CAUSE_KIND_COUNT},
};

TEST_EACH(a_proven_flag_does_not_prove_the_cause, answers)
{
    g_auto(MadePair) pair = pair_of(FAST("a", 1), answers[_i].cell);
    results_add(pair.results, TABLE_SEARCHES, (Place){0},
                &(SearchRecord){.kind = answers[_i].kind, .cell = 1, .state = SEARCH_FOUND});
    results_add(pair.results, TABLE_CULPRITS, (Place){0},
                &(Culprit){.name = "answer", .ruling = answers[_i].ruling});
    made_pair_diagnose(&pair);
    const Diagnosis *diagnosis = pair.diagnosis;
    ck_assert_int_eq(diagnosis->proof, answers[_i].proof);
    ck_assert_int_eq(diagnosis->cure_proof, answers[_i].cure_proof);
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
} attributions[] = {
    {"-O2", "-Os", REMARK_INLINING, "-Os does not ask for the fastest code"},
    {"-O2 -ffast-math", "-O2", REMARK_INLINING, "needs -ffast-math"},
    {"-O2 -DA", "-O2", REMARK_INLINING, "-DA may give the two builds different source"},
    {"-O2", "-O2", REMARK_UNTRAINED, "Train on input that reaches"},
    {"-O2", "-O2", REMARK_SELDOM, "as much as the measured run does."},
    {"-O3", "-O2", REMARK_INLINING, "-O2 does not ask for the fastest code"},
    {"-O2", "-O3", REMARK_INLINING, NULL},
    {"-O2", "-O2 -fno-tree-vectorize", REMARK_INLINING, NULL},
};

TEST_EACH(a_loss_that_was_asked_for_is_called_no_bug, attributions)
{
    const RemarkTopic topic = attributions[_i].training;
    g_auto(MadePair) pair = made_pair_new(
        X86, (MadeCell){.listing = FAST("a", 1), .flags = attributions[_i].base_flags},
        (MadeCell){DIVIDES("a", 1, 2000), attributions[_i].flags, topic != REMARK_INLINING,
                   .remark = {topic, "a", "a.c", "counts"}});
    g_autofree char *advice = diagnosis_word_attribution(pair.diagnosis, NULL);
    ck_assert_int_eq(advice != NULL, attributions[_i].advice != NULL);
    if (advice)
        assert_has(advice, attributions[_i].advice);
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
    g_autoptr(GArray) causes = g_array_new(FALSE, FALSE, sizeof(Cause));
    g_array_append_vals(causes, &(Cause){.evidence = {.at = cold, .named = {cold}}}, 1);
    assert_has(say_chief_loops(document, hot, causes, NULL, 12),
               text_of("%" G_GINT64_MODIFIER "x:  inc", cold->row->address));
}

TEST(the_remainder_of_a_vector_loop_does_not_make_a_scalar_loop_the_same_code)
{
    const char *base = "a:; 11 200 paddd (%rdi),%xmm0; 12 10 add $0x10,%rdi; 12 10 jne @0;"
                       "11 5 add (%rdi),%eax; 12 5 add $0x4,%rdi; 12 0 jne @3;";
    g_auto(MadePair) pair =
        made_pair_new(X86, (MadeCell){.listing = base},
                      (MadeCell){"a:; 11 900 add (%rdi),%eax; 12 10 add $0x4,%rdi; 12 10 jne @0;",
                                 NULL, TRUE, .remark = {REMARK_SELDOM, "a", "a.c", "3 of 900"}});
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
    g_auto(MadePair) pair = pair_of(FAST("a", 1), FAST("a", 1) DIVIDES("b.cold", 2, 3000));
    const CellResults *cells = pair.assessment->workload->cells;
    ck_assert_int_eq(made_pair_presence(&pair, CAUSE_COLD, &cells[0], 0), CHANGE_IS_GONE);
    ck_assert_int_eq(made_pair_presence(&pair, CAUSE_COLD, &cells[1], 1), CHANGE_IS_THERE);
}

#define CALLS_G(loops, samples)                                                                    \
    "f:; 3 5 mov $0x1,%edi; 3 5 call @g;" loops "9 0 ret; g:; 20 " #samples                        \
    " imul %ecx,%eax; 21 10 ret;"
#define ONE_LOOP "2 5 dec %rbx; 2 5 jne @0;"

static const struct {
    const char *base, *cell;
    gboolean has_moved;
} invariant_calls[] = {
    {CALLS_G("2 5 dec %rbx; 2 5 jne @2;", 10), CALLS_G(ONE_LOOP, 2000), TRUE},
    // The callee takes only a little longer, so it cannot be called on each iteration instead of
    // once.
    {CALLS_G("2 5 dec %rbx; 2 5 jne @2;", 1500), CALLS_G(ONE_LOOP, 2000), FALSE},
    // The same loop, inside one more.
    {CALLS_G(ONE_LOOP, 500),
     "f:; 1 0 inc %r12; 3 5 mov $0x1,%edi; 3 5 call @g; 2 5 dec %rbx; 2 5 jne @1; 1 0 jne @0; 9 0 "
     "ret;"
     "g:; 20 2000 imul %ecx,%eax; 21 10 ret;",
     FALSE},
};

TEST_EACH(a_call_has_moved_into_a_loop_only_if_it_was_outside_and_seldom_made, invariant_calls)
{
    g_auto(MadePair) pair = pair_of(invariant_calls[_i].base, invariant_calls[_i].cell);
    ck_assert_msg(text_has(pair.text, "has moved into a loop") == invariant_calls[_i].has_moved,
                  "%s", pair.text);
}

TEST(a_call_through_the_plt_is_not_why_another_function_is_called)
{
    g_auto(MadePair) pair = pair_of(
        "f:; 3 50 mov (%rdi),%eax; 20/g 100 imul %ecx,%eax; 30/h 100 add %ecx,%eax; 2 10 jne @0;",
        "f:; 3 50 call @h; 4 50 call @g@plt; 5 900 mov %eax,(%rdi); 2 10 jne @0;"
        "g:; 20 50 imul %ecx,%eax; 21 50 ret; h:; 30 600 add %ecx,%eax; 31 300 ret;");
    ck_assert_uint_gt(pair.diagnosis->causes->len, 0);
    assert_lacks(pair.text, "so h is no longer inlined");
}

TEST(a_new_branch_is_no_cause_of_time_that_falls_elsewhere)
{
#define THEN_A_MISS(samples)                                                                       \
    "5 5 inc %ebx; 5 5 inc %ebx; 5 5 inc %ebx; 5 5 inc %ebx; 6 5 mov (%rsi),%rsi; 6 " #samples     \
    " add %rsi,%rdx; 2 5 jne @0;"
    g_auto(MadePair) pair =
        pair_of("f:; 3 20 cmp (%rdi),%eax; 4 20 cmovl %ecx,%eax;" THEN_A_MISS(200),
                "f:; 3 20 cmp (%rdi),%eax; 3 20 jge @3; 4 20 mov %ecx,%eax;" THEN_A_MISS(2000));
    ck_assert_str_eq(pair.diagnosis->function, "f");
    ck_assert_msg(!diagnosis_has(pair.diagnosis, CAUSE_BRANCH), "%s", pair.text);
}

TEST(a_loss_that_is_spread_thinly_keeps_all_its_places)
{
    g_auto(MadePair) pair =
        pair_of(FAST("a", 1) FAST("b", 2) FAST("c", 3) FAST("d", 4) FAST("e", 5) FAST("f", 6),
                DIFFERS("a", 1, 230) DIFFERS("b", 2, 240) DIFFERS("c", 3, 230) DIFFERS("d", 4, 230)
                    DIFFERS("e", 5, 230) FAST("f", 6));
    ck_assert_int_eq(pair.diagnosis->unexplained, UNEXPLAINED_SPREAD);
    const GArray *places = pair.diagnosis->places;
    ck_assert_uint_eq(places->len, 5);
    double total = 0;
    array_for_each (const LossPlace, place, places)
        total += place->share;
    ck_assert_double_eq_tol(total, 1, 0.01);
    ck_assert_str_eq(side_start(&g_array_index(places, LossPlace, 0).site->cell, 0)->host, "b");
}

TEST(the_function_without_a_cause_is_the_first_of_the_table)
{
    g_auto(MadePair) pair =
        pair_of(FAST("a", 1) FAST("b", 2), DIFFERS("a", 1, 600) DIFFERS("b", 2, 3000));
    ck_assert_uint_eq(pair.diagnosis->functions->len, 2);
    const FunctionChange *first = pair.diagnosis->functions->pdata[0];
    ck_assert_str_eq(first->name, "b");
    ck_assert_ptr_eq(first->name, pair.diagnosis->function);
    ck_assert_double_eq_tol(function_growth(first), 2800.0 / 480, 0.02);
}

static const struct {
    const char *symbol, *origin;
    guint kinds;
} symbols[] = {
    {"sort.constprop.0.isra.0", "sort", SUFFIX_SPECIALISED | SUFFIX_RESHAPED},
    {"f(int) [clone .specialized.2] [clone .cold]", "f(int)", SUFFIX_SPECIALISED | SUFFIX_COLD},
    {"walk.llvm.123 [kernel]", "walk [kernel]", SUFFIX_UNIQUE},
    {"main.partition", "main.partition", 0},
    {"log(char const*, ...)", "log(char const*, ...)", 0},
};

TEST_EACH(a_symbol_is_known_by_its_suffixes, symbols)
{
    g_autofree char *origin = symbol_without_suffixes(symbols[_i].symbol);
    ck_assert_str_eq(origin, symbols[_i].origin);
    for (guint kind = 1; kind <= SUFFIX_UNIQUE; kind <<= 1)
        ck_assert_int_eq(symbol_has_suffix(symbols[_i].symbol, kind),
                         (symbols[_i].kinds & kind) != 0);
}

static const RemarkTopic trainings[] = {REMARK_UNTRAINED, REMARK_SELDOM};

TEST_EACH(training_on_the_measured_run_is_not_blamed, trainings)
{
    g_auto(MadePair) pair =
        made_pair_new(X86, (MadeCell){.listing = FAST("a", 1)},
                      (MadeCell){DIVIDES("a", 1, 2000), NULL, TRUE,
                                 .remark = {trainings[_i], "a", "a.c", "counts"}});
    WorkloadResults *workload = pair.results->workloads->pdata[0];
    workload->cells[1].recipe.pgo = PGO_TRAINED;
    made_pair_diagnose(&pair);
    // Code that the run is hot in cannot have been seldom reached by it.
    assert_has(pair.text, trainings[_i] == REMARK_SELDOM
                              ? "there is a division"
                              : "as cold, although it was trained on this very run");
    assert_lacks(pair.text, "reached");
    ck_assert_int_eq(pair.diagnosis->attribution.kind, DUE_TO_COMPILER);

    workload->record.train = "{exe} small";
    made_pair_diagnose(&pair);
    assert_has(pair.text, "reached a");
    ck_assert_int_ne(pair.diagnosis->attribution.kind, DUE_TO_COMPILER);
}

TEST(waiting_explains_only_a_loss_that_was_measured_alone)
{
    g_auto(MadePair) pair = pair_of(FAST("a", 1), DIVIDES("a", 1, 2000));
    array_for_each (Trial, trial, pair.assessment->workload->cells[1].trials)
        trial->waiting_ns = trial->wall_ns * 3 / 4;
    made_pair_diagnose(&pair);
    assert_has(pair.text, "most of the extra time is spent asleep or waiting");

    pair.assessment->method = assessment_comparison(pair.assessment, 0)->method = METHOD_LOCKSTEP;
    made_pair_diagnose(&pair);
    ck_assert_msg(diagnosis_has(pair.diagnosis, CAUSE_DIVISION), "%s", pair.text);
}
