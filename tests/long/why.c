// `bisect pass` and `why` on losses that real compilers make. Each differs by half or more.
#include "tests/test.h"

#define COMPARE "$OM compare --out out --layout off --threshold 10 "

static void take_case(const char *name)
{
    need_sampler();
    expect(0, "cp \"$PROGRAMS\"/cases/%s/* .", name);
}

static json_t *search_json(const char *kind)
{
    json_t *search = find_by(at(workload_json(), "comparisons.0.searches"), "kind", kind);
    ck_assert_ptr_nonnull(search);
    return search;
}

// A project, with its own build.
TEST(why_ends_with_a_bug_that_has_the_cause_the_pass_and_the_cure)
{
    need_program("gcc-11");
    need_program("gcc-12");
    take_case("slp-swap");
    write_file("app/Makefile", "app: main.o\n\t$(CC) main.o -o app\n");
    // GCC 16 lists a pass that has no name.
    write_file("cc",
               "#!/bin/sh\ncase $* in *-fdump-passes*) echo '   (null)   :  OFF' >&2 ;; esac\n"
               "exec gcc-12 \"$@\"\n");
    const Ran ran =
        expect(1, "mv main.c app && " COMPARE "--why --fail-on-regression --dir app "
                  "--build make --exe app --run '{exe} 5' 'gcc-11 -O2' \"$PWD/cc -O2\"");
    assert_has(ran.out, "Cause (proven)");
    const json_t *diagnosis = at(workload_json(), "comparisons.0.diagnosis");
    ck_assert_str_eq(text_at(diagnosis, "pass"), "tree-slp1");
    ck_assert_str_ne(text_at(diagnosis, "cure"), "");
    assert_has(read_file("out/bug/title.txt"), "tree-slp1");
    assert_has(read_file("out/bug/issue.md"), text_at(diagnosis, "cure"));
    assert_has(read_file("out/bug/pass/cell-after-tree-slp1.txt"), "vector(2)");
    assert_lacks(expect(0, "cat out/bug/pass/cell-before-tree-slp1.txt").out, "vector(2)");
    assert_has(read_file("out/bug/issue.md"), "component: tree-optimization");
    assert_has(expect(0, "cat out/bug/testsuite/*.c").out, "{ dg-final { scan-assembler-not {\\tp");
    assert_lacks(expect(0, "$OM why out -v").err, "step 1:");
}

TEST(why_reports_when_time_runs_out_and_prints_how_to_go_on)
{
    take_case("alias-slow");
    expect(0, COMPARE "--run '{exe} 4000' 'gcc -O3' 'gcc -O3 -fno-strict-aliasing' -- main.c");
    const Ran ran = expect(0, "$OM why out --time-limit 0.01");
    assert_has(ran.out, "The time limit ran out");
    assert_has(ran.out, "optmatrix why out");
    assert_has(read_file("out/bug/issue.md"), "blend");
}

// The profile shows that the divisor is always 8, but training never reaches `missed`.
TEST(a_cure_is_raced_as_one_more_cell_and_can_be_recommended_and_exported)
{
    need_sampler();
    write_file("a.c",
               "#include <stdio.h>\nunsigned long divisor = 8; char a[4096], b[4096];\n"
               "__attribute__((noinline)) void missed(char k)\n"
               "{ for (int i = 0; i < 4096; i++) a[i] += b[i] ^ k; }\n"
               "int main(int argc, char **argv) { unsigned long x = 1;\n"
               "for (int i = 0; i < 2000000; i++) x = x / divisor / divisor + (1UL << 62) + i;\n"
               "for (int k = 0; argc > 1 && k < 24000; k++) missed(k);\n"
               "printf(\"%lu %d\\n\", x, a[5]); }\n");
    write_file("a.cfg",
               "workloads = ({ name = \"w\"; sources = \"a.c\"; train = \"{exe}\"; "
               "run = \"{exe} 1\"; });\n"
               "compiler = \"gcc\"; flags = \"-O3\"; axes = { pgo = [\"off\", \"on\"]; };");
    expect(0, "$OM run a.cfg --out out --layout off --threshold 10 && $OM why out");
    assert_has(text_at(read_json("out/report.json"), "recommendation.command"),
               "-fprofile-partial-training");
    expect(0,
           "$OM export out --to ship && grep -e -fprofile-partial-training ship/upstream/pgo.mk");
}

// Much else ruins the base: without inlining or copying loop headers it is slow too.
TEST(lost_work_is_found_in_the_fast_cell_under_lto_and_pgo)
{
    need_program("gcc-12");
    need_sampler();
    expect(0, "cp \"$CONFIGS\"/mcf/*.[ch] . && " COMPARE
              "--train '{exe} 300 200' --run '{exe} 400 300' 'gcc-12 -O3 -flto' "
              "'gcc-12 -O3 -flto -fprofile-use' -- *.c");
    assert_has(expect(0, "$OM bisect pass out").out, "lacks the work that ipa-cp does in the base");
    assert_has(expect(0, "cat out/searches/pass-*/cell-after-ipa-cp.txt").out, "spec_qsort");
}

// SimplifyCFG runs many times, and a later run changes the function more.
TEST(the_dumps_are_of_the_run_of_the_pass_that_made_the_change)
{
    need_program("clang-19");
    need_sampler();
    expect(0, "cp \"$PROGRAMS\"/unseen/tariff/main.c . && " COMPARE
              "--run '{exe} 3000' 'gcc -O2' 'clang-19 -O2' -- main.c");
    assert_has(expect(0, "$OM bisect pass out").out, "simplifycfg");
    const char *selects =
        "sed -n '/^define.*@bill(/,/^}/p' out/searches/pass-*/cell-%s-* | grep -c ' = select '";
    ck_assert_str_eq(sh(selects, "before").out, "0\n");
    ck_assert_str_ne(sh(selects, "after").out, "0\n");
}

// Without inlining it skips the work, which looks like a cure but for the output.
TEST(a_pass_whose_removal_changes_the_output_is_no_culprit)
{
    need_sampler();
    write_file("main.c", "#include <stdio.h>\n"
                         "static int is_known(int x) { return __builtin_constant_p(x); }\n"
                         "int main(void) {\n"
                         "    if (!is_known(1)) return puts(\"skipped\") < 0;\n"
                         "    for (volatile long i = 0; i < TURNS; i++) continue;\n"
                         "    return puts(\"done\") < 0;\n"
                         "}\n");
    expect(0, "G='gcc -O1 -fno-early-inlining'; " COMPARE
              "\"$G -DTURNS=1000000\" \"$G -DTURNS=20000000\" -- main.c");
    const Ran ran = expect(0, "$OM bisect pass out -v");
    assert_has(ran.err, "wrong-output");
    assert_has(ran.out, "could not be tested");
    ck_assert_int_eq(json_array_size(at(search_json("pass"), "culprits")), 0);
}

TEST(why_seeks_no_pass_where_the_compiler_did_as_it_was_asked)
{
    take_case("alias-slow");
    expect(0, COMPARE
           "--rounds 4 --run '{exe} 2000' 'gcc -O3' 'gcc -O3 -fno-strict-aliasing' -- main.c");
    const Ran ran = expect(0, "$OM why out -v");
    assert_has(ran.err, "the searches should take about");
    assert_has(ran.err, "no pass search: the compiler does as it was asked");
    assert_has(ran.out, "-fstrict-aliasing");
}

TEST(the_cure_gives_the_pass_from_one_function_out_of_full_lto)
{
    need_program("clang++-19");
    need_program("ld.lld-19");
    take_case("cmov-converter");
    expect(0, COMPARE "--rounds 6 --run '{exe} 100000' 'g++ -O2' 'clang++-19 -O2 -flto' -- *.cc && "
                      "$OM bisect cure out");
    const Ran ran = expect(0, "$OM bisect pass out -v");
    assert_has(ran.err, "the replay of the IR gives the measured code");
    assert_has(ran.out, "x86-cmov-conversion makes the loss");
    assert_lacks(ran.err, "proof of");
}

// The newer compiler leaves in a loop that it could have summed up.
TEST(without_a_cure_the_ir_is_handed_from_one_clang_to_the_other)
{
    need_program("clang-14");
    need_program("clang-19");
    need_sampler();
    write_file("a.c", "#include <stdio.h>\nvolatile long n = 40000000, sink;\n"
                      "__attribute__((noinline)) long sum(long n)\n"
                      "{ long s = 0; for (long i = 0; i < n; i++) s += n; return s; }\n"
                      "int main(void) { for (int i = 0; i < 2000000; i++) sink += i;\n"
                      "printf(\"%ld\\n\", sum(n)); }\n");
    write_file("cc",
               "#!/bin/sh\nexec clang-19 -Qunused-arguments -mllvm -replexitval=never \"$@\"\n");
    expect(0, COMPARE "--rounds 6 'clang-14 -O2' './cc -O2' -- a.c");
    const Ran ran = expect(0, "$OM bisect pass out -v");
    assert_has(ran.err, "confirming the IR after");
    ck_assert_str_eq(text_at(search_json("pass"), "culprits.0"), "indvars");
    ck_assert(json_is_true(at(search_json("pass"), "details.0.removed")));
    assert_has(expect(0, "cat out/searches/pass-*/base-before-indvars.ll").out, "target triple");
}

TEST(a_wide_cure_gives_way_to_the_flag_of_the_pass)
{
    need_program("gcc-11");
    need_program("gcc-12");
    take_case("slp-swap");
    expect(0, COMPARE "--rounds 6 --run '{exe} 3' 'gcc-11 -O2' 'gcc-12 -O2' -- main.c && "
                      "$OM bisect cure out --candidate=-fno-tree-vectorize && $OM bisect pass out");
    assert_has(text_at(workload_json(), "comparisons.0.diagnosis.cure"), "-fdisable-tree-slp1");
    ck_assert_str_eq(text_at(search_json("cure"), "details.0.before"), "-fno-tree-vectorize");
}
