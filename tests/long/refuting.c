// Counts, edits and other builds, held against the cause that the samples suggest.
#include "tests/test.h"

#define COMPARE "$OM compare --out out --layout off --rounds 5 "

static void need_x86_64(void)
{
    need_sampler();
    need_program("clang-19");
    if (strcmp(sh("uname -m").out, "x86_64\n") != 0)
        skip("these programs are slow in this way on x86-64");
}

static void take_case(const char *name)
{
    need_x86_64();
    expect(0, "mkdir app && cp \"$PROGRAMS\"/cases/%s/* app", name);
}

static const json_t *diagnosis_json(void)
{
    return at(workload_json(), "comparisons.0.diagnosis");
}

// Valgrind cannot read Clang's debug information, and the hot code is in the project's library.
TEST(calls_are_counted_in_a_projects_own_library)
{
    need_program("valgrind");
    take_case("interposition");
    expect(0, COMPARE
           "--dir app --build make --exe app --run '{exe} 200 | cksum' 'clang-19 -O2' 'gcc -O2'");
    ck_assert(json_is_null(at(diagnosis_json(), "counts")));

    write_file("broken/valgrind", "#!/bin/sh\nexit 1\n");
    assert_has(expect(0, "chmod +x broken/*; PATH=$PWD/broken:$PATH $OM bisect counts out").out,
               "Instructions were not counted: the program fails under Valgrind");
    ck_assert(json_is_null(at(diagnosis_json(), "counts")));

    assert_has(expect(0, "$OM bisect counts out").out,
               "Instructions executed in and around that code by");
    const json_t *calls = find_by(at(diagnosis_json(), "counts"), "class", "call");
    ck_assert_str_eq(text_at(calls, "file"), "grid.c");
    ck_assert_double_eq(number_at(calls, "base"), 0);
    // The same calls are made in each of the 200 passes.
    ck_assert_double_gt(number_at(calls, "cell"), 0);
    ck_assert_double_eq(fmod(number_at(calls, "cell"), 200), 0);
}

// The two differ in the dependency alone, and its chain is long, so the edit gains on any load.
TEST(an_edit_proves_a_false_dependency_without_any_cure)
{
    need_x86_64();
    write_file("app/main.c", "#include <stdio.h>\n"
                             "#ifdef CLEARS\n"
                             "#define CLEAR \"xor %0,%0;\"\n"
                             "#else\n"
                             "#define CLEAR \"\"\n"
                             "#endif\n"
                             "int main(void)\n"
                             "{\n"
                             "    unsigned sum = 0, x;\n"
                             "    for (unsigned i = 1; i < 8000000; i++) {\n"
                             "        __asm__(CLEAR \"bsr %1,%0; .rept 9; imul %0,%0; .endr\"\n"
                             "                : \"=&a\"(x) : \"r\"(i));\n"
                             "        sum += x;\n"
                             "    }\n"
                             "    printf(\"%u\\n\", sum);\n"
                             "}\n");
    write_file("app/Makefile", "app: main.o\n\t$(CC) main.o -o app\n");
    expect(0, COMPARE "--dir app --build make --exe app 'gcc -O2 -DCLEARS' 'gcc -O2'");
    ck_assert_str_eq(text_at(diagnosis_json(), "proof"), "likely");
    assert_has(expect(0, "$OM bisect cause out").out, "with only those instructions edited");
    ck_assert_str_eq(text_at(diagnosis_json(), "kinds.0"), "dependency");
    ck_assert_str_eq(text_at(diagnosis_json(), "proof"), "proven");
    ck_assert_str_eq(text_at(diagnosis_json(), "cure_proof"), "none");
}

// The cure also takes the new vectors away, and those are harmless.
TEST(a_cure_does_not_prove_a_bystander)
{
    take_case("vector-sra");
    expect(0, COMPARE "--run '{exe} 6000' 'clang++-19 -O2' 'g++ -O2' -- app/*.cpp");
    expect(0, "$OM bisect cure out --candidate=--param=max-inline-insns-auto=200");
    ck_assert_str_eq(text_at(diagnosis_json(), "cure_proof"), "proven");
    ck_assert_str_eq(text_at(diagnosis_json(), "kinds.0"), "lost-inlining");
    g_autofree char *refuted = json_dumps(at(diagnosis_json(), "refuted"), 0);
    assert_has(refuted, "new-vectors");
}

TEST(a_loss_that_is_work_which_the_base_deleted_is_said_to_be)
{
    need_sampler();
    need_program("valgrind");
    write_file(
        "a.c",
        "#include <stdio.h>\nvolatile int seed = 3;\n"
        "static unsigned fill(unsigned *out, unsigned x) {\n"
        "for (int i = 0; i < 4096; i++) {\n"
        "x += x >> 31 | i;\n"
        "out[i] = (x * x * x * x * x >> 3) * (x ^ 77) * (x + 9) * (x | 6) * (x - 5) / 7 / 11; }\n"
        "return x; }\n"
        "int main(void) { unsigned unread[4096], x = seed;\n"
        "for (int k = 0; k < 6000; k++) x = fill(unread, x);\n"
        "printf(\"%u\\n\", x); }\n");
    expect(0, COMPARE "'gcc -O2 -fno-ipa-sra' "
                      "'gcc -O2 -fno-ipa-sra -fno-inline' -- a.c");
    assert_has(expect(0, "$OM bisect counts out").out, "next to no loads or stores");
}
