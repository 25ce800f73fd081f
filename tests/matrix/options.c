#include "tests/test.h"

#include "matrix/options/price.h"
#include "matrix/words.h"

static char **split(const char *text)
{
    return words_split(text, NULL);
}

static Price price_of(const char *base, const char *cell, gboolean in_project)
{
    g_auto(GStrv) before = split(base);
    g_auto(GStrv) after = split(cell);
    return price_of_flags(WORDS(before), WORDS(after), in_project);
}

enum { FAST_MATH = COST_RESULTS, OFAST = COST_RESULTS | COST_SAFETY };

static const struct {
    const char *base, *cell;
    guint costs;
} prices[] = {
    {"-O2", "-O3 -flto=auto -fprofile-use -g -Wall -DN=1 -I inc -fuse-ld=lld -Wl,-O1 -lm",
     COST_NONE},
    {"-O2", "-O2 -mtune=native -fno-plt -funroll-loops --param max-unroll-times=2", COST_NONE},
    {"-O2", "-O2 -mllvm -inline-threshold=9 -Wl,-plugin-opt=-inline-threshold=9", COST_NONE},
    {"-O2", "-O2 -Xclang -target-feature -Xclang -fast-gather", COST_NONE},
    {"-O2", "-O2 -fwrapv -fno-strict-aliasing -fstack-protector -ffp-contract=off", COST_NONE},

    {"-O2", "-O2 -ffast-math", FAST_MATH},
    {"-O2", "-O2 -Xclang -ffinite-math-only", COST_RESULTS},
    {"-O2", "-Ofast", OFAST},
    {"-O2", "-Ofast -O3", COST_NONE},
    {"-O2", "-O2 -ffast-math -fno-fast-math", COST_NONE},
    {"-O2", "-O2 -ffast-math -fno-associative-math", FAST_MATH},
    {"-ffast-math", "-ffast-math -fno-associative-math", COST_NONE},
    {"-ffast-math", "-ffinite-math-only -fno-math-errno", COST_NONE},
    {"-Ofast", "-O3 -ffast-math", COST_NONE},
    {"-O3 -ffast-math", "-Ofast", COST_SAFETY},
    {"-ffast-math -fno-finite-math-only", "-ffast-math", COST_RESULTS},
    {"-frounding-math", "-frounding-math -fno-fast-math", COST_NONE},
    {"-ffp-contract=off", "", COST_RESULTS},
    {"-std=c11", "-std=gnu11", COST_RESULTS},
    {"-std=c11", "-std=c17", COST_NONE},
    {"-std=c++17", "-std=gnu++20", COST_NONE},
    {"", "-mrecip", COST_RESULTS},
    {"", "-mdaz-ftz", COST_RESULTS},
    {"", "-Wl,-O1,--icf=all", COST_RESULTS},

    {"-O2", "-O2 -fstrict-aliasing", COST_NONE},
    {"-fno-strict-aliasing", "-fno-strict-aliasing -fstrict-aliasing", COST_SAFETY},
    {"-fwrapv", "", COST_RESULTS},
    {"-fwrapv", "-fno-strict-overflow", COST_NONE},
    {"-fstack-protector-strong", "-fstack-protector", COST_SAFETY},
    {"-fstack-protector", "-fstack-protector-all", COST_NONE},
    {"-D_FORTIFY_SOURCE=2", "-D_FORTIFY_SOURCE=2 -U _FORTIFY_SOURCE", COST_SAFETY},
    {"-Wp,-D_FORTIFY_SOURCE=2", "-U_FORTIFY_SOURCE -D _FORTIFY_SOURCE=3", COST_NONE},
    {"-fcf-protection", "-fcf-protection=none", COST_SAFETY},
    {"-fsanitize=undefined -fsanitize=address", "-fsanitize=address", COST_SAFETY},
    {"-Wl,-z,relro,-z,now", "-z relro", COST_SAFETY},
    {"", "-DNDEBUG", COST_SAFETY},
    {"", "-fno-threadsafe-statics", COST_SAFETY},
    {"", "-fno-stack-clash-protection", COST_SAFETY},

    {"", "-mlzcnt", COST_CPUS},
    {"", "-Xclang -target-feature -Xclang +avx2", COST_CPUS},
    {"", "-march=x86-64", COST_NONE},
    {"", "-march=native -march=x86-64", COST_NONE},
    {"-march=x86-64-v3", "-march=x86-64-v3 -mlzcnt", COST_NONE},
    {"-march=x86-64-v3", "-march=x86-64-v3 -mavx512f", COST_CPUS},
    {"-march=x86-64-v3", "-march=native", COST_CPUS},
    {"-march=native", "-march=x86-64-v3 -mno-avx2", COST_NONE},
    {"-march=native -mno-avx512f", "-march=native", COST_CPUS},

    {"", "-mms-bitfields", COST_ABI},
    {"", "-fapple-pragma-pack", COST_ABI},
    {"", "-mno-sse", COST_ABI},
    {"", "-fabi-version=4", COST_ABI},
    {"", "-ftls-model=local-exec", COST_ABI},
    {"", "--param=destructive-interference-size=8", COST_ABI},
    {"-fshort-enums", "", COST_ABI},
    {"-fshort-enums", "-fshort-enums -O2", COST_NONE},

    {"", "@more.txt", COST_UNKNOWN},
    {"", "-fyet-to-be-invented", COST_UNKNOWN},
    {"", "-ftree-assume-no-cycles", COST_UNKNOWN},
    {"", "-mllvm -limit-float-precision=4", COST_UNKNOWN},
    {"", "-mllvm -enable-unsafe-globalsmodref-alias-results", COST_UNKNOWN},
    {"", "-Wl,-mllvm,-loop-flatten-assume-no-overflow", COST_UNKNOWN},
};

TEST(what_a_build_gives_up_depends_on_what_the_other_keeps)
{
    for (gsize i = 0; i < G_N_ELEMENTS(prices); i++) {
        const Price price = price_of(prices[i].base, prices[i].cell, FALSE);
        ck_assert_msg(price.costs == prices[i].costs, "'%s' to '%s' costs %u: %s", prices[i].base,
                      prices[i].cell, price.costs, price.sentence);
    }
}

TEST(a_price_names_each_flag_and_what_it_gives_up)
{
    ck_assert_str_eq(price_of("-fwrapv", "-ffinite-math-only", FALSE).sentence,
                     "-ffinite-math-only gives up NaNs and infinities. "
                     "Leaving out -fwrapv gives up the wrapping of signed overflow.");
}

TEST(a_default_may_undo_the_flags_of_a_project)
{
    ck_assert_uint_eq(price_of("", "-fstrict-aliasing", TRUE).costs, COST_SAFETY);
    ck_assert_uint_eq(price_of("", "-ffp-contract=on", TRUE).costs, COST_RESULTS);
    ck_assert_uint_eq(price_of("", "-fno-associative-math -O3", TRUE).costs, COST_NONE);
}

TEST(only_known_kinds_of_option_are_worth_trying)
{
    static const char *const tried[] = {"-fno-tree-future-pass",
                                        "--param=future-limit=1",
                                        "-mllvm -future-unroll-threshold=0",
                                        "-mllvm -disable-future=true",
                                        "-fno-guess-branch-probability",
                                        "-fno-math-errno"};
    static const char *const left_out[] = {"-ffuture",
                                           "-mfuture",
                                           "-mllvm -future=true",
                                           "-mno-sse2",
                                           "-fno-exceptions",
                                           "-fstack-protector",
                                           "-mllvm -vec-extabi=true",
                                           "-mllvm -licm-force-thread-model-single=true",
                                           "-mllvm -disable-ppc-peephole=true",
                                           "--param=asan-stack=0",
                                           "-Xclang -target-feature -Xclang +soft-float"};
    for (gsize i = 0; i < G_N_ELEMENTS(tried); i++) {
        g_auto(GStrv) flags = split(tried[i]);
        ck_assert_msg(options_are_worth_trying(WORDS(flags)), "%s", tried[i]);
    }
    for (gsize i = 0; i < G_N_ELEMENTS(left_out); i++) {
        g_auto(GStrv) flags = split(left_out[i]);
        ck_assert_msg(!options_are_worth_trying(WORDS(flags)), "%s", left_out[i]);
    }
}

TEST(an_operand_is_never_read_as_an_option)
{
    g_auto(GStrv) words = split("-imacros a.c -Xlinker -o -mllvm -I b.c -lm -o");
    g_autoptr(GString) seen = g_string_new(NULL);
    options_for_each (word, words)
        g_string_append_printf(seen, "%s ", *word);
    ck_assert_str_eq(seen->str, "-imacros -Xlinker -mllvm b.c -lm -o ");
    ck_assert(option_is_operand(words, words + 1));
    ck_assert(!option_is_operand(words, words + 6));
    ck_assert_int_eq(option_phase("-lm"), OPTION_LINK);
    ck_assert_int_eq(option_phase("-Wlogical-op"), OPTION_MESSAGES);
    ck_assert_int_eq(option_phase("-fno-lto"), OPTION_PROFILE);
    ck_assert_uint_eq(price_of("", "-o -ffast-math", FALSE).costs, COST_NONE);
}
