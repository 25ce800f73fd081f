// The kinds of PGO in a project with a shared library, and BOLT in `why` and the reproducer.
#include "tests/test.h"

#define QUICK "--out 'o t' --rounds 2 --method solo --layout off --threshold 90"

static const char library[] =
    "#include <stdio.h>\n"
    "__attribute__((noinline)) static unsigned mix(unsigned x, long n) {\n"
    "    while (n--) {\n"
    "        x = x * 2654435761u + (x >> 7);\n"
    "        if (n == 1L << 40) printf(\"rare %u %ld\\n\", x, n);\n"
    "    }\n"
    "    return x;\n"
    "}\n"
    "unsigned churn(unsigned x, long n) { return mix(x, n) + mix(x, n / 9); }\n";
static const char program[] =
    "#include <stdio.h>\nunsigned churn(unsigned, long);\n"
    "int main(int count, char **words) { printf(\"%u\\n\", churn(count, 40000000)); }\n";

static void need_bolt(void)
{
    if (!text_has(sh("$OM doctor").out, "The bolt axis can use"))
        skip("BOLT is not installed");
}

TEST(a_function_that_bolt_cannot_rewrite_is_left_alone_and_named)
{
    need_program("clang");
    need_bolt();
    write_file("vm.c", "#include <stdio.h>\n"
                       "__attribute__((noinline)) long run(const unsigned char *code, long x) {\n"
                       "    static void *const ops[] = {&&add, &&mul, &&shift, &&end};\n"
                       "    goto *ops[*code++];\n"
                       "    add: x += 3; goto *ops[*code++];\n"
                       "    mul: x = (unsigned long)x * 5; goto *ops[*code++];\n"
                       "    shift: x >>= 1; goto *ops[*code++];\n"
                       "    end: return x;\n}\n"
                       "unsigned char code[] = {0, 1, 2, 1, 0, 3};\n"
                       "int main(void) { long x = 1; for (int i = 0; i < 999999; i++) "
                       "x = run(code, x); printf(\"%ld\\n\", x); }\n");
    const Ran ran = expect(0, "$OM compare " QUICK " 'clang -O2' 'clang -O2 --bolt' -- vm.c");
    assert_has(ran.out, "BOLT could not rewrite run, and left it");
}

static const char *const variants[] = {
    "clang -O2 -flto=thin -fcs-profile-use --bolt",
    "clang -O2 -fprofile-sample-use --bolt",
    "gcc -O2 -flto -fprofile-use --bolt",
};

// CMake names sources by absolute paths, which differ from one build's copy to the next.
TEST_EACH(a_projects_library_is_trained_and_rewritten, variants)
{
    need_program("clang");
    need_program("cmake");
    need_sampler();
    need_bolt();
    write_file("app/churn.c", library);
    write_file("app/main.c", program);
    write_file(
        "app/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.13)\nproject(app C)\n"
        "add_library(churn SHARED churn.c)\nset_target_properties(churn PROPERTIES VERSION 1)\n"
        "add_executable(app main.c)\ntarget_link_libraries(app churn)\n");
    expect(0,
           "$OM compare " QUICK
           " --dir app --build 'cmake -B b && make -C b' --exe b/app gcc '%s'; "
           "mv 'o t' out",
           variants[_i]);
    ck_assert_str_eq(text_at(workload_json(), "cells.1.detail"), "");
    ck_assert_str_eq(text_at(workload_json(), "cells.1.status"), "ok");
    assert_has(text_at(workload_json(), "cells.1.symbols.0.name"), "mix");
    expect(0, "mv out 'o t'; cd o\\ t/builds; cd $(dirname */bolt.sh); ldd program | grep -F "
              "\"$PWD/tree/b/libchurn\" && readelf -S tree/b/libchurn.so | grep bolt.org.text");
    // The static function has found its first counts under the second build's path.
    if (_i == 0)
        expect(0, "cd o\\ t/builds; cd $(dirname */first.profdata); llvm-profdata show "
                  "--all-functions first.profdata | grep -F \"$PWD/tree/churn.c\"");
    expect(0, "$OM bug 'o t' --pair gcc '%s' && cp -RL 'o t/bug' away && rm -r 'o t' app",
           variants[_i]);
    assert_has(expect(0, "ROUNDS=1 sh away/reproduce.sh").out, "ratio");
}

TEST(why_proves_a_cause_between_two_rewritten_programs)
{
    need_sampler();
    need_bolt();
    expect(0, "$OM compare --out out --layout off --rounds 6 --train '{exe} 100' --run '{exe} "
              "8000' 'gcc -O3 --bolt' "
              "'gcc -O3 -fno-strict-aliasing --bolt' -- \"$CONFIGS\"/alias-slow/main.c");
    const json_t *diagnosis = at(workload_json(), "comparisons.0.diagnosis");
    ck_assert_str_eq(text_at(diagnosis, "function"), "blend");
    expect(0, "$OM why out");
    ck_assert_str_eq(text_at(workload_json(), "comparisons.0.diagnosis.proof"), "proven");
    assert_has(read_file("out/bug/cell/blend.txt"), "of the samples: a loop");
}
