// Which part of Clang 19 is blamed for a fault that is planted in it.
#include "tests/test.h"

// `script` may add to $F. It has the text of the IR that the compiler is given in $ir, if any.
static Ran search_with_wrapper(const char *script)
{
    need_program("clang-14");
    need_program("clang-19");
    need_sampler();
    write_file("a.c", "#include <stdio.h>\nvolatile int n = 30000000, sink;\n"
                      "__attribute__((noinline)) long sum(int n)\n"
                      "{ long s = 0;\n#pragma clang loop vectorize(disable) interleave(disable)\n"
                      "for (int i = 0; i < n; i++) s += n; return s; }\n"
                      "int main(void) { for (int i = 0; i < 300000; i++) sink += i;\n"
                      "printf(\"%ld\\n\", sum(n)); }\n");
    write_file("cc",
               text_of("#!/bin/sh\nSLOW='-mllvm -replexitval=never -mllvm -unroll-runtime=0'\n"
                       "F= ir= last=\n"
                       "for word; do [ \"$last\" != ir ] || "
                       "ir=$(clang-19 -S -emit-llvm -w -x ir \"$word\" -o -); last=$word; done\n"
                       "%s\nexec clang-19 -Qunused-arguments $F \"$@\"\n",
                       script));
    expect(0, "$OM compare --out out --layout off --threshold 10 --rounds 6 'clang-14 -O2' "
              "'./cc -O2' -- a.c");
    return expect(0, "$OM bisect pass out -v");
}

TEST(a_fault_of_the_front_end_is_confirmed_on_fresh_rounds)
{
    const Ran ran = search_with_wrapper("[ \"$ir\" ] || F=$SLOW");
    assert_has(ran.err, "confirming the slow compiler's IR, against the IR after 0 steps");
    assert_has(ran.out, "comes from the front end");
}

// Only IR that has been optimised, and so has no alloca, gets its loop summed up.
TEST(no_step_of_the_base_is_thanked_for_what_a_second_round_does)
{
    const Ran ran = search_with_wrapper("case $ir in '' | *alloca*) F=$SLOW ;; esac");
    assert_has(ran.err, "optimised twice");
    assert_has(ran.err, "confirming the IR after 0 steps of the base, then all of the slow "
                        "compiler, against the IR after all steps of the base, then 0");
    assert_lacks(ran.out, "Given the base's IR");
}

// The switch loses its jump table. Only the link is told, which a replay must be too.
TEST(an_option_of_the_link_is_set_back_to_its_default_and_gives_the_pass)
{
    need_program("clang-19");
    need_program("ld.lld-19");
    need_sampler();
    const char *cases = "";
    for (int i = 0; i < 500; i++)
        cases = text_of("%scase %d: sums[%d] = i; break;\n", cases, i, i);
    write_file("a.c", text_of("volatile int sums[500], op = 333;\n"
                              "__attribute__((noinline)) void run(void)\n"
                              "{ for (int i = 0; i < 6000000; i++) switch (op) { %s } }\n"
                              "int main(void) { run(); return __builtin_printf(\"done\") < 0; }\n",
                              cases));
    expect(0, "C='clang-19 -O2 -flto'; $OM compare --out out --layout off --rounds 5 \"$C\" "
              "\"$C -Wl,-plugin-opt=-min-jump-table-entries=1000\" -- a.c");
    assert_has(expect(0, "$OM bisect cure out").out, "with -mllvm -min-jump-table-entries=4 ");
    const Ran ran = expect(0, "$OM bisect pass out -v");
    assert_has(ran.err, "the replay of the IR gives the measured code");
    assert_has(ran.out, "x86-isel");
}
