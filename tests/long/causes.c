// The sentence of cause, and the evidence behind it.
#include "tests/test.h"

#define BRIEFLY "$OM compare --out out --layout off --rounds 6 "

static void assert_spills_are_counted(void)
{
    const json_t *function = at(workload_json(), "comparisons.0.functions.0");
    ck_assert_double_eq(number_at(function, "base_code.spills"), 0);
    ck_assert_double_ge(number_at(function, "code.spills"), 8);
    ck_assert_double_ge(number_at(function, "code.reloads"), 8);
}

static const struct {
    const char *compiler, *folder, *arguments, *kind, *cause, *evidence;
    void (*check)(void);
} cases[] = {
    {"gcc", "alias-slow", "--run '{exe} 6000' 'gcc -O3' 'gcc -O3 -fno-strict-aliasing'",
     "lost-vectors", "in blend, the code at main.c:15 is no longer vectorised", "loop vectorized",
     NULL},
    {"gcc", "cold-func",
     "--train '{exe} 9 0' --run '{exe} 2000 1' 'gcc -O3' 'gcc -O3 -fprofile-use'", "untrained",
     "training never reached scale_block", "Train on input that reaches", NULL},
    {"clang", "spill",
     "--no-check --run '{exe} 15000' 'clang -O2 -fno-slp-vectorize -DK=8' 'clang -O2 "
     "-fno-slp-vectorize -DK=24'",
     "spills", "spills and reloads where it had 0",
     "`-DK=24` may give the two builds different source", assert_spills_are_counted},
    {"gcc-12", "slp-swap", "--run '{exe} 8' 'gcc-12 -O2 -fno-tree-slp-vectorize' 'gcc-12 -O2'",
     "new-vectors", "a load of 8 bytes cannot be forwarded from a store in settle",
     "basic block part vectorized", NULL},
};

static void need_x86_64(void)
{
    need_sampler();
    if (strcmp(sh("uname -m").out, "x86_64\n") != 0)
        skip("these programs are slow in this way on x86-64");
}

static const char *root_kind(void)
{
    return json_string_value(at(workload_json(), "comparisons.0.diagnosis.kinds.0"));
}

TEST_EACH(a_loss_ends_in_its_cause, cases)
{
    need_program(cases[_i].compiler);
    need_x86_64();
    const char *said = expect(0, "cp \"$PROGRAMS\"/cases/%s/*.[ch] .; " BRIEFLY "%s -- *.c",
                              cases[_i].folder, cases[_i].arguments)
                           .out;
    ck_assert_msg(strstr(said, "Cause (likely):"), "%s", said);
    assert_has(strstr(said, "Cause (likely):"), cases[_i].cause);
    ck_assert_str_eq(root_kind(), cases[_i].kind);
    assert_has(said, json_string_value(at(workload_json(), "comparisons.0.diagnosis.text")));
    assert_has(read_file("out/report.md"), cases[_i].evidence);
    if (cases[_i].check)
        cases[_i].check();
    expect(1, "ls | grep -v '\\.[ch]$\\|^out$'");
}

TEST(more_work_for_the_same_code_is_put_down_to_the_source)
{
    need_x86_64();
    expect(0, "cp \"$PROGRAMS\"/sort.c .");
    assert_has(expect(0, BRIEFLY "--no-check 'gcc -O2' 'gcc -O2 -DWORK=90' -- sort.c").out,
               "Perhaps no compiler bug: -DWORK=90 may give the two builds different source");
    ck_assert_str_eq(root_kind(), "more-work");
}

TEST(inlining_lost_to_position_independent_code_is_no_compiler_bug)
{
    need_x86_64();
    expect(0, "cp \"$PROGRAMS\"/unseen/samples/*.[ch] .");
    assert_has(expect(0, BRIEFLY "--run '{exe} 3000' 'gcc -O2' 'gcc -O2 -fPIC' -- *.c").out,
               "no compiler bug: ELF lets another object replace");
}

static const char *const compilers[] = {"gcc", "clang"};

TEST_EACH(a_slow_compile_is_split_by_pass_without_a_main, compilers)
{
    need_program(compilers[_i]);
    write_file("a.c", "#define T(x) x x x x x x x x x x\nvoid g(int);\n"
                      "void f(int *p) { T(T(T(if (*p++ > 3) g(*p);))) }\n");
    expect(0, "$OM compare --out out --rounds 5 --metric compile-time '%s -O0' '%s -O2' -- a.c",
           compilers[_i], compilers[_i]);
    const json_t *comparison = at(workload_json(), "comparisons.0");
    ck_assert_double_gt(number_at(comparison, "ratio"), 1);
    ck_assert_double_gt(number_at(comparison, "passes.0.seconds"),
                        number_at(comparison, "passes.0.base_seconds"));
    ck_assert_double_gt(number_at(workload_json(), "cells.1.max_rss_bytes"), 10e6);
}

// No packaged Clang has assertions, so a wrapper prints what one would.
TEST(statistics_of_a_compiler_that_prints_them_are_ranked)
{
    need_program("clang");
    need_sampler();
    write_file(
        "cc",
        "#!/bin/sh\ncase $* in *-DWORK*) n=90 ;; *) n=10 ;; esac\n"
        "case $* in *' -stats'*) printf '%s\\n' '===---===' '... Statistics Collected ...' "
        "'===---===' '' "
        "\"${n}000 asm-printer - Number of machine instrs printed\" \"${n}00 dagcombine - Number "
        "of dag nodes combined\" "
        "\"$((n * n)) regalloc - Number of spills inserted\" >&2 ;; esac\nexec clang \"$@\"\n");
    expect(0, "cp \"$PROGRAMS\"/sort.c .; " BRIEFLY
              "--no-check './cc -O2' './cc -O2 -DWORK=90' -- sort.c");
    assert_has(read_file("out/report.md"), "spills inserted");
}
