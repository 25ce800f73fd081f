#include "tests/test.h"

#include <math.h>

#include "matrix/search/answer.h"
#include "matrix/search/code.h"
#include "matrix/search/hints.h"
#include "matrix/text/option_values.h"

// Takes `values`.
static const char *flags_of(GArray *values)
{
    const char *all = "";
    for (guint i = 0; i < values->len; i++)
        all = text_of("%s%s%s", all, i ? " " : "", g_array_index(values, OptionValue, i).flag);
    g_array_unref(values);
    return all;
}

TEST(gccs_lists_give_each_switch_choice_and_number_another_value)
{
    ck_assert_str_eq(
        flags_of(gcc_options_alternatives(
            "  -O<number>   \t\t\n  -ftree-pre   \t\t[enabled]\n  -mlzcnt  \t\t[disabled]\n"
            "  -mno-red-zone  \t\t[disabled]\n  -ftree-loop-if-convert \t\t\n"
            "  -fira-region=[one|all] \tone\n  -mstringop-strategy=  \t\t[default]\n"
            "  -mmove-max=  \t\t128\n  --param=unroll=<1,64> \t8\n  --param=zero= \t0\n"
            "  --param=either=<0,1> \t1\n\n  Valid arguments to -mstringop-strategy=:\n"
            "    libcall\n    loop\n\n  Known widths (for the -mstore-max=/-mmove-max= options):\n"
            "    128 256\n")),
        "-fno-tree-pre -mlzcnt -mno-red-zone -fno-tree-loop-if-convert -ftree-loop-if-convert "
        "-fira-region=all -mstringop-strategy=libcall -mstringop-strategy=loop -mmove-max=256 "
        "--param=unroll=1 --param=unroll=64 --param=zero=1 --param=zero=4 --param=either=0");
}

TEST(clangs_lists_give_each_switch_choice_and_number_another_value)
{
    ck_assert_str_eq(
        flags_of(clang_options_switches("-fno-plt\tNo PLT\n-fplt\t\n-fsyntax-only\t\n-march=\t\n")),
        "-fno-plt -fplt");
    ck_assert_str_eq(
        flags_of(clang_options_hidden(
            "  --pgso   - Size\n  --unset   - Either\n  --limit=<uint>  - Most\n  --file=<string>  "
            "- "
            "Path\n  --mode=<value>  - How\n    =fast  -   Fast\n    =good  -   Good\n",
            "  --pgso   = 1   (default: 1)\n  --unset   = 0   (default: *no default*)\n"
            "  --limit   = 4   (default: 4)\n  --file   =    (default: )\n"
            "    --mode   = good  (default: good)\n")),
        "-pgso=false -unset=false -unset=true -limit=0 -limit=40 -mode=fast");
    ck_assert_str_eq(
        flags_of(clang_options_features("  k8  - Select it.\nAvailable features for this "
                                        "target:\n\n  slow-lea  - LEA is slow.\n")),
        "+slow-lea -slow-lea");
}

static Code *code_of(const char *listing)
{
    Code *code = code_new();
    code_add_listing(code, listing, (const char *[]){"f", NULL}, 1);
    return code;
}

TEST(code_is_the_same_wherever_it_lies_and_differs_by_its_instructions_and_callees)
{
    static const char *const listings[] = {
        "0000 <f>:\n   0:\tcmovl  %eax,%ebx\n   3:\tjne    0 <f>\n   5:\tcall   a <f+0xa>\n"
        "\t\t\t6: R_X86_64_PLT32\tg-0x4\n0010 <other>:\n  10:\tret\n",
        "0040 <f.part.0>:\n  40:\tcmovl  %eax,%ebx\n  43:\tnopl   (%rax)\n  46:\tjne    40 <f>\n"
        "  48:\tcall   4d <f+0xd>\n\t\t\t49: R_X86_64_PLT32\tg-0x4\n0050 <ff>:\n  50:\thlt\n",
        "0000 <f>:\n   0:\tcmovl  %eax,%ebx\n   3:\tjne    0 <f>\n   5:\tcall   a <f+0xa>\n"
        "\t\t\t6: R_X86_64_PLT32\th-0x4\n",
        "0000 <f>:\n   0:\tmov    %eax,%ebx\n   3:\tje     0 <f>\n   5:\tcall   a <f+0xa>\n"};
    g_autoptr(Code) plain = code_of(listings[0]);
    g_autoptr(Code) moved = code_of(listings[1]);
    g_autoptr(Code) calls_another = code_of(listings[2]);
    g_autoptr(Code) without_select = code_of(listings[3]);
    ck_assert_str_eq(code_digest(plain), code_digest(moved));
    ck_assert_str_ne(code_digest(plain), code_digest(calls_another));
    ck_assert_str_ne(code_digest(plain), code_digest(without_select));
    ck_assert_double_eq(code_distance(plain, moved), 0);
    ck_assert_double_eq(code_distance(plain, without_select), 2);
}

// The loss is 2x, so a cure may leave 19%, and 41% with the flag on both sides.
static const struct {
    double left, left_margin, control;
    Ruling ruling;
} proofs[] = {
    {1.02, 1.05, 1.02, RULING_PROVEN},     {1.02, 1.05, NAN, RULING_PROVEN},
    {1.02, 1.30, 1.02, RULING_UNSETTLED},  {1.02, 2.50, 1.02, RULING_UNTESTABLE},
    {1.02, 1.05, 1.38, RULING_UNSETTLED},  {0.90, 1.05, 2.10, RULING_MOVES_BOTH},
    {1.50, 1.05, 1.50, RULING_LOSS_STAYS}, {1.21, 1.05, 1.21, RULING_LOSS_STAYS},
};

static Judgement around(double ratio, double margin)
{
    return (Judgement){
        .ratio = ratio, .low = ratio / margin, .high = ratio * margin, .verdict = VERDICT_SLOWER};
}

TEST_EACH(a_proof_rests_on_the_interval_and_on_the_same_flag_for_the_base, proofs)
{
    Gaps gaps = {around(2, 1.05), around(proofs[_i].left, proofs[_i].left_margin),
                 around(proofs[_i].control, 1.05), !isnan(proofs[_i].control)};
    ck_assert_int_eq(ruling_of_gaps(&gaps), proofs[_i].ruling);
    gaps.loss = around(2, 2.1);
    ck_assert_int_eq(ruling_of_gaps(&gaps), RULING_NO_LOSS);
}

TEST(the_share_that_is_gone_is_of_the_extra_time)
{
    ck_assert_double_eq_tol(share_gone(3, 1.5), 0.75, 1e-9);
    ck_assert_double_eq(share_gone(3, 0.8), 1);
    ck_assert_double_eq(share_gone(3, 4), 0);
}

TEST(options_are_related_to_a_pass_by_the_words_of_its_name)
{
    ck_assert_ptr_null(hints_name_pattern(0, NULL));
    g_autofree char *pattern = hints_name_pattern(CAUSES(LOST_INLINING), "X86CmovConverterPass");
    ck_assert(g_regex_match_simple(pattern, "-x86-cmov-converter=", 0, 0));
    ck_assert(g_regex_match_simple(pattern, "-inline-threshold=", 0, 0));
    ck_assert(!g_regex_match_simple(pattern, "-pass-remarks=", 0, 0));
}
