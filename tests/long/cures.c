#include "tests/test.h"

#define COMPARE "$OM compare --out out --layout off --rounds 6 "

static json_t *cure_json(void)
{
    json_t *search = find_by(at(workload_json(), "comparisons.0.searches"), "kind", "cure");
    ck_assert_ptr_nonnull(search);
    return search;
}

// The slow compiler leaves in a loop that it could have summed up, by a setting of its own that no
// hint knows. The base is of the other family, so only the compiler's lists can give the cure.
static void store_hidden_loss(const char *base, const char *compiler, const char *flags)
{
    write_file("sum.c", "__attribute__((noinline)) long sum(long n)\n"
                        "{ long s = 0; for (long i = 0; i < n; i++) s += n; return s; }\n");
    write_file("main.c", "#include <stdio.h>\nlong sum(long n); volatile long n = 60000000, sink;\n"
                         "int main(void) { for (int i = 0; i < 3000000; i++) sink += i;\n"
                         "printf(\"%ld\\n\", sum(n)); }\n");
    write_file("cc", text_of("#!/bin/sh\nexec %s \"$@\"\n", compiler));
    expect(0, COMPARE "'%s -O2' './cc -O2 %s' -- main.c sum.c", base, flags);
}

static const char *const links[] = {"", "-flto -flto-partition=1to1"};

TEST_EACH(a_cure_comes_from_gccs_own_list_and_is_proven, links)
{
    need_program("clang");
    store_hidden_loss("clang", "gcc -fno-tree-scev-cprop", links[_i]);
    assert_has(expect(0, "$OM bisect cure out").out, "with -ftree-scev-cprop, ");
    ck_assert_str_eq(text_at(cure_json(), "details.0.ruling"), "proven");
    ck_assert_double_gt(number_at(cure_json(), "details.0.gone_low"), 0.5);
    ck_assert_str_eq(expect(0, "echo *").out, "cc main.c out sum.c\n");
}

TEST(a_cure_comes_from_llvms_hidden_options_however_short_each_sitting_is)
{
    need_program("clang-19");
    need_program("sqlite3");
    store_hidden_loss("gcc", "clang-19 -mllvm -replexitval=never", "");
    assert_has(expect(0, "$OM bisect cure out --budget 0.1").out, "The cure search is unfinished");
    expect(
        0,
        "steps() { sqlite3 out/results.db 'SELECT count(*) FROM search_steps'; }; before=$(steps);"
        "$OM bisect cure out --budget 0.1 && [ $(steps) -gt $before ]");
    assert_has(expect(0, "$OM bisect cure out").out, "with -mllvm -replexitval=");
    expect(0, "sqlite3 out/results.db 'SELECT count(*) - count(DISTINCT question) FROM "
              "search_steps' | grep -x 0");
}

TEST(a_flag_that_speeds_up_both_sides_is_no_cure)
{
    write_file("a.c", "#include <stdio.h>\nvolatile long sink;\n"
                      "static void __attribute__((noipa)) spin(long n) { while (n--) sink++; }\n"
                      "static void __attribute__((noipa)) other(long n) { while (n--) sink--; }\n"
                      "int main(void) {\n#ifndef QUICK\nother(24000000);\n#endif\n"
                      "spin(SPINS); puts(\"ok\"); }\n");
    expect(0, COMPARE "'gcc -O1 -DSPINS=2000000' 'gcc -O1 -DSPINS=24000000' -- a.c");
    const Ran ran = expect(0, "$OM bisect cure out --candidate=-DQUICK --budget 6");
    assert_has(ran.out, "No cure: -DQUICK speeds up the base too");
    assert_lacks(ran.out, "Cure (");
}

TEST(a_loss_of_compile_time_is_cured_without_any_code_to_follow)
{
    const char *text = "";
    for (int i = 0; i < 8; i++)
        text = text_of(
            "%svoid f%d(int *a) { for (int i = 0; i < 40; i++) a[i] = a[i + %d] / 7 + (a[i] "
            "> i); }\n",
            text, i, i + 1);
    write_file("a.c", text);
    expect(0,
           COMPARE "--metric compile-time 'gcc -O1 --param=max-completely-peel-times=99 "
                   "--param=max-completely-peeled-insns=9999' 'gcc -O1 "
                   "--param=max-completely-peel-times=99 --param=max-completely-peeled-insns=9999 "
                   "-fpeel-loops' -- a.c");
    assert_has(expect(0, "$OM bisect cure out").out, "Cure (proven): with -fno-peel-loops, ");
}

// The slow cell parses thousands of declarations more, and compiles the same code.
TEST(for_a_loss_in_the_parser_the_optimisers_options_are_left_out)
{
    expect(0, "(echo '#ifdef MORE'; seq -f 'struct s%%g { int a, b; };' 20000; echo '#endif'; "
              "echo 'int f(int a) { return a; }') > a.c && " COMPARE
              "--metric compile-time 'gcc -O2' 'gcc -O2 -DMORE' -- a.c");
    const Ran ran = expect(0, "$OM bisect cure out -v");
    assert_has(ran.err, "the loss is in the parser");
    assert_lacks(ran.err, "the compiler lists");
}

static void store_loss_to_errno(const char *options)
{
    write_file(
        "a.c",
        "#include <math.h>\n#include <stdio.h>\nvolatile double x = 2; double out[512];\n"
        "__attribute__((noinline)) void fill(double a)\n"
        "{ for (int i = 0; i < 512; i++) out[i] = i * exp(a); }\n"
        "int main(void) { for (int i = 0; i < 15000; i++) fill(x); printf(\"%f\\n\", out[9]); }\n");
    expect(0, COMPARE "%s --libs -lm 'gcc -O2 -fno-math-errno' 'gcc -O2' -- a.c", options);
}

TEST(a_flag_that_gives_something_up_is_no_cure)
{
    store_loss_to_errno("");
    const Ran ran = expect(
        0, "$OM bisect cure out --candidate=-fshort-enums --candidate=-fno-math-errno --budget 8");
    assert_has(ran.err, "not trying -fshort-enums");
    assert_has(ran.out, "-fno-math-errno gives up errno");
    assert_lacks(ran.out, "Cure (");
    ck_assert_uint_eq(json_array_size(at(cure_json(), "culprits")), 0);
    ck_assert_str_eq(text_at(cure_json(), "riskier.0.name"), "-fno-math-errno");
}

TEST(such_a_flag_is_not_tried_unless_the_output_is_checked)
{
    store_loss_to_errno("--check true");
    const Ran ran = expect(0, "$OM bisect cure out --candidate=-fno-math-errno --budget 1");
    assert_has(ran.err, "not trying -fno-math-errno");
    assert_lacks(ran.out, "loss is gone");
}
