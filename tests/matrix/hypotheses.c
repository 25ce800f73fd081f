// What timed builds and counts make of a suspected cause.
#include "matrix/diagnosis/counts.h"
#include "matrix/text/callgrind.h"
#include "tests/support/listings.h"
#include "tests/test.h"

// The rows give only what they need.
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

// clang-format off
#define NEXT "2 10 add $0x4,%rdi; 2 10 jne @0; 9 0 ret;"
#define PLAIN "f:; 3 10 mov (%rdi),%eax; 3 10 imul %ecx,%eax; 3 300 mov %eax,(%rdi);" NEXT
#define DIVIDING "f:; 3 10 mov (%rdi),%eax; 3 1 xor %edx,%edx; 3 10 div %ecx; 3 2000 mov %eax,(%rdi);" NEXT
// A division and a string instruction, neither of which follows from the other.
#define TWO_CHANGES "f:; 3 10 div %ecx; 4 1000 inc %eax; 5 10 rep stos %rax,%es:(%rdi); 6 900 inc %eax;" NEXT
#define NARROW "f:; 3 10 movsd %xmm2,(%rdi); 4 10 movsd %xmm3,0x8(%rdi); 5 100 movsd (%rdi),%xmm0;" \
               "6 100 addsd %xmm1,%xmm0; 2 10 add $0x40,%rdi; 2 10 jne @0; 9 0 ret;"
#define WIDE "f:; 3 10 movsd %xmm2,(%rdi); 4 10 movsd %xmm3,0x8(%rdi); 5 10 movupd (%rdi),%xmm0;" \
             "6 1500 addpd %xmm1,%xmm0; 2 10 add $0x40,%rdi; 2 10 jne @0; 9 0 ret;"
#define COUNTED(body) "f:; 3 200x1000 imul (%rdi),%eax;" body "2 10x1000 add $0x4,%rdi; 2 10x1000/999 jne @0; 9 0x1 ret;"
#define HAS(share) .loss_share = {share, (share) - 0.1, (share) + 0.1}
#define ON_CELL(kind, flags, aimed, presence) 0, kind, VARIED_CELL_FLAGS, flags, aimed, CHANGE_IS_##presence
#define ON_BASE(kind, presence) 0, kind, VARIED_BASE_FLAGS, "-fmake", TRUE, CHANGE_IS_##presence
#define EDITED(kind, aimed, presence) 0, kind, VARIED_ASSEMBLY, "edit", aimed, CHANGE_IS_##presence

static const struct {
    const char *base, *cell;
    Observation seen[4];
    ProofLevel proof;
    guint refuted;
    const char *says;
} stories[] = {
    // A flag that undoes it by accident proves nothing; its own flag does.
    {PLAIN, DIVIDING, {{ON_CELL("division", "-fx", FALSE, GONE), HAS(0)}}, PROOF_LIKELY, 0, "division"},
    {PLAIN, DIVIDING, {{ON_CELL("division", "-fdiv", TRUE, GONE), HAS(0)}}, PROOF_PROVEN, 0, "division"},
    {PLAIN, DIVIDING, {{ON_CELL("division", "-fdiv", TRUE, GONE), .loss_share = {0.1, -0.5, 0.7}}}, PROOF_LIKELY, 0, "division"},
    {PLAIN, DIVIDING, {{ON_CELL("division", "-fdiv", TRUE, UNKNOWN), HAS(0)}}, PROOF_LIKELY, 0, "division"},
    // One that gains far more than the loss has done something else too.
    {PLAIN, DIVIDING, {{ON_CELL("division", "-fdiv", TRUE, GONE), HAS(-0.5)}}, PROOF_PROVEN, 0, "division"},
    {PLAIN, DIVIDING, {{ON_CELL("division", "-fdiv", TRUE, GONE), HAS(-3)}}, PROOF_LIKELY, 0, "division"},
    // A fast build with it, and a slow one without it.
    {PLAIN, DIVIDING, {{ON_CELL("division", "-fx", FALSE, THERE), HAS(0)}}, PROOF_NONE, CAUSES(DIVISION), "No cause"},
    {PLAIN, DIVIDING, {{ON_CELL("division", "-fx", FALSE, GONE), HAS(1)}}, PROOF_NONE, CAUSES(DIVISION), "No cause"},
    // Any flag can ruin a build; only the change's own says anything by that.
    {PLAIN, DIVIDING, {{ON_CELL("division", "-fx", FALSE, GONE), HAS(3)}}, PROOF_LIKELY, 0, "division"},
    {PLAIN, DIVIDING, {{ON_CELL("division", "-fdiv", TRUE, GONE), HAS(3)}}, PROOF_NONE, CAUSES(DIVISION), "No cause"},
    // The same change, made to the base.
    {PLAIN, DIVIDING, {{ON_BASE("division", THERE), HAS(1)}}, PROOF_PROVEN, 0, "division"},
    {PLAIN, DIVIDING, {{ON_BASE("division", THERE), HAS(0.2)}}, PROOF_NONE, CAUSES(DIVISION), "No cause"},
    {PLAIN, DIVIDING, {{ON_BASE("division", THERE), HAS(3)}}, PROOF_LIKELY, 0, "division"},
    {PLAIN, DIVIDING, {{ON_BASE("division", GONE), HAS(1)}}, PROOF_LIKELY, 0, "division"},
    // Builds that contradict each other.
    {PLAIN, DIVIDING, {{ON_CELL("division", "-fdiv", TRUE, GONE), HAS(0)}, {ON_BASE("division", THERE), HAS(0.1)}},
     PROOF_LIKELY, 0, "division"},
    // A competitor must fall first.
    {PLAIN, TWO_CHANGES, {{ON_CELL("division", "-fdiv", TRUE, GONE), HAS(0)}, {ON_CELL("string-instruction", "-fdiv", FALSE, GONE), HAS(0)}},
     PROOF_LIKELY, 0, "string instruction"},
    {PLAIN, TWO_CHANGES, {{ON_CELL("division", "-fdiv", TRUE, GONE), HAS(0)}, {ON_CELL("string-instruction", "-fdiv", FALSE, THERE), HAS(0)}},
     PROOF_PROVEN, CAUSES(STRING_INSTRUCTION), "division"},
    // "So" needs the build in which the one went with the other.
    {NARROW, WIDE, {{0}}, PROOF_LIKELY, 0, "vectorised, and a load"},
    {NARROW, WIDE, {{ON_CELL("new-vectors", "-fno-slp", TRUE, GONE), HAS(0)}, {ON_CELL("store-forwarding, by edit", "-fno-slp", FALSE, GONE), HAS(0)}},
     PROOF_PROVEN, 0, "vectorised, so a load"},
    // An edit that disarms a change does not refute it, but proves only itself.
    {NARROW, WIDE, {{EDITED("new-vectors", FALSE, THERE), HAS(0)}, {EDITED("store-forwarding, by edit", TRUE, GONE), HAS(0)}},
     PROOF_PROVEN, 0, "in f, a load of 16 bytes at a.c:5"},
    {NARROW, WIDE, {{EDITED("store-forwarding, by edit", TRUE, GONE), HAS(1)}}, PROOF_LIKELY, CAUSES(STORE_FORWARDING), "vectorised."},
    // One that helps a little neither proves nor refutes.
    {NARROW, WIDE, {{EDITED("store-forwarding, by edit", TRUE, GONE), HAS(0.85)}}, PROOF_LIKELY, 0, "cannot be forwarded"},
    // Any cure will do where the extra instructions account for the time, and only there.
    {COUNTED(""), COUNTED("3 100x1000 imul %ecx,%ebx; 3 60x1000 imul %ecx,%edx;"), {{ON_CELL("more-instructions", "-fx", FALSE, GONE), HAS(0)}},
     PROOF_LIKELY, 0, "executes 3 multiplies an iteration, where it had 1"},
    {COUNTED(""), COUNTED("3 30x1000 imul %ecx,%ebx; 3 30x1000 imul %ecx,%edx;"), {{ON_CELL("more-instructions", "-fx", FALSE, GONE), HAS(0)}},
     PROOF_PROVEN, 0, "executes 3 multiplies an iteration, where it had 1"},
    // Counts alone refute a change that executes no more.
    {"f:; 3 200x1000 paddd (%rdi),%xmm0; 2 10x1000 add $0x4,%rdi; 2 10x1000/999 jne @0; 9 0x1 ret;",
     "f:; 3 2000x1000 add (%rdi),%eax; 2 10x1000 add $0x4,%rdi; 2 10x1000/999 jne @0; 9 0x1 ret;", {{0}},
     PROOF_NONE, CAUSES(LOST_VECTORS), "No cause"},
};
// clang-format on

static MadePair pair_of(const char *base, const char *cell)
{
    return made_pair_new("elf64-x86-64", (MadeCell){.listing = base}, (MadeCell){.listing = cell});
}

TEST_EACH(a_cause_is_proven_only_when_it_survives_and_no_competitor_does, stories)
{
    g_auto(MadePair) pair = pair_of(stories[_i].base, stories[_i].cell);
    results_add(pair.results, TABLE_SEARCHES, (Place){0},
                &(SearchRecord){.kind = SEARCH_CAUSE, .cell = 1});
    for (const Observation *seen = stories[_i].seen; seen->kind; seen++)
        ck_assert(results_add(pair.results, TABLE_OBSERVATIONS, (Place){0}, seen));
    made_pair_diagnose(&pair);
    assert_has(pair.text, stories[_i].says);
    ck_assert_msg(pair.diagnosis->proof == stories[_i].proof, "%s: %s",
                  proof_level_names[pair.diagnosis->proof], pair.text);
    ck_assert_uint_eq(hypotheses_refuted(pair.diagnosis->hypotheses), stories[_i].refuted);
}

// Forty functions, each with one more load an iteration. No sample count shows it in any.
TEST(counts_pool_a_loss_that_is_spread_over_dozens_of_functions)
{
    g_autoptr(GString) base = g_string_new(NULL);
    g_autoptr(GString) cell = g_string_new(NULL);
    for (int i = 1; i <= 40; i++)
        for (GString *side = base; side; side = side == base ? cell : NULL) {
            g_string_append_printf(side, "f%d:;", i);
            for (int j = 0; j < 12; j++)
                g_string_append_printf(side, "%d1 4x1000 not %%eax;", i);
            if (side == cell)
                g_string_append_printf(side, "%d2 3x1000 mov (%%rdi),%%ecx;", i);
            g_string_append_printf(side, "%d3 4x1000 inc %%rdi; %d3 4x1000/999 jne @0;", i, i);
        }
    g_auto(MadePair) pair = pair_of(base->str, cell->str);
    ck_assert_ptr_null(pair.diagnosis->function);
    ck_assert_uint_eq(diagnosis_kinds(pair.diagnosis), CAUSES(MORE_INSTRUCTIONS));
    assert_has(pair.text, "executes 1 load an iteration, where it had 0");
    assert_has(pair.text, "in 39 more functions");
    ck_assert_uint_eq(pair.diagnosis->symbols->len, 40);
}

TEST(callgrinds_file_gives_each_instruction_its_own_count)
{
    g_autoptr(GHashTable) counts = address_counts_new();
    callgrind_add(counts,
                  "ob=/lib/libc.so.6\n0x10 7\n\nob=/x/code/program\nfn=main\n0x10 5\n0x14 5 5 2\n"
                  "jcnd=4/5 0x10 \n0x14 \n0x18 1\ncob=/lib/libc.so.6\ncalls=1 0x99 \n0x18 868\n"
                  "fn=main'2\n0x10 2\n",
                  "/code/program");
    ck_assert_uint_eq(g_hash_table_size(counts), 3);
    ck_assert_int_eq(address_counts_at(counts, 0x10)->executed, 7);
    ck_assert_int_eq(address_counts_at(counts, 0x14)->executed, 5);
    ck_assert_int_eq(address_counts_at(counts, 0x14)->taken, 4);
    ck_assert_int_eq(address_counts_at(counts, 0x14)->missed, 2);
    ck_assert_int_eq(address_counts_at(counts, 0x18)->executed, 1);
}
