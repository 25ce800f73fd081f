// `reduce` with the real reducers, on losses that real compilers make. Each differs by half or
// more.
#include "tests/test.h"

#define COMPARE "$OM compare --out out --layout off --threshold 10 "

static void take_case(const char *name)
{
    need_sampler();
    need_program("cvise");
    expect(0, "cp \"$PROGRAMS\"/cases/%s/* .", name);
}

static json_t *search_json(void)
{
    return find_by(at(workload_json(), "comparisons.0.searches"), "kind", "reduce");
}

// What the stored command of that side prints, away from the sources.
static const char *assembly_of(const char *side)
{
    return expect(0, "cd out/reduced && %s",
                  text_at(search_json(), text_of("reduction.%s_command", side)))
        .out;
}

TEST(a_case_keeps_its_names_and_its_loops_and_loses_needless_flags)
{
    need_program("gcc-11");
    need_program("gcc-12");
    take_case("slp-swap");
    expect(0,
           COMPARE "--run '{exe} 8' 'gcc-11 -O2 -fno-common' 'gcc-12 -O2 -fno-common' -- main.c");
    assert_has(expect(0, "$OM reduce out --time-limit 0.01").out, "optmatrix reduce out");
    assert_has(expect(0, "$OM reduce out").out, "was not itself timed");
    ck_assert_str_eq(text_at(search_json(), "state"), "found");
    const char *text = read_file("out/reduced/test.c");
    assert_has(text, "void settle(int *s, int n)");
    assert_has(text, "s[i + 1] = a;");
    assert_lacks(text, "printf");
    assert_lacks(text, "#include");
    ck_assert_str_eq(text_at(search_json(), "reduction.cell_command"), "gcc-12 -O2 -S test.c -o -");
    assert_has(assembly_of("cell"), "pshufd");
    assert_lacks(assembly_of("base"), "pshufd");
    assert_has(read_file("out/reduced/README"), "gcc-12 -O2 -S test.c");
    expect(0, "$OM bug out && cmp out/reduced/test.c out/bug/reduced/test.c");
    assert_has(read_file("out/bug/issue.md"), "void settle(int *s, int n)");

    // An edit is kept and quoted, and is said to give the hot code only while it does.
    expect(0, "echo '/* BY HAND */' >> out/reduced/test.c && $OM reduce out --time-limit 2 && $OM "
              "bug out");
    assert_has(read_file("out/bug/issue.md"), "BY HAND");
    assert_has(read_file("out/bug/issue.md"), "gives the same hot instructions");
    assert_has(expect(0, "tar xOf out/bug/attachments.* bug/reduced/test.c").out, "BY HAND");
    expect(0, "echo 'void settle(void) {}' > out/reduced/test.c && $OM bug out");
    assert_has(read_file("out/bug/issue.md"), "was edited by hand, and is not shown to give");
}

TEST(lto_is_replaced_by_merging_the_files)
{
    take_case("alias-slow");
    write_file("other.c", "int unrelated(int x) { return x * 3; }\n");
    expect(0, COMPARE "--run '{exe} 8000' 'gcc -O3 -flto' 'gcc -O3 -flto -fno-strict-aliasing' "
                      "-- main.c other.c && $OM reduce out --time-limit 20");
    ck_assert_str_eq(text_at(search_json(), "reduction.note"), "It needs no LTO.");
    assert_lacks(read_file("out/reduced/test.c"), "unrelated");
    assert_lacks(text_at(search_json(), "reduction.cell_command"), "-flto");
    assert_has(text_at(search_json(), "reduction.cell_command"), "-fno-strict-aliasing");
    assert_has(assembly_of("base"), "mulps");
    assert_lacks(assembly_of("cell"), "mulps");
}

TEST(clangs_profile_is_carried_in_the_ir)
{
    need_program("clang-19");
    need_program("llvm-reduce-19");
    take_case("pgo-lukewarm");
    expect(0, "$OM run experiment.cfg --out out --layout off --threshold 10 && "
              "$OM reduce out --time-limit 20");
    assert_has(read_file("out/reduced/test.ll"), "!prof");
    assert_has(assembly_of("base"), "pcmpeqb");
    assert_lacks(assembly_of("cell"), "pcmpeqb");
}

TEST(the_same_code_run_more_often_is_not_reduced)
{
    take_case("slp-swap");
    write_file("a.c", "volatile long turns = TURNS;\n"
                      "int main(void) { for (long i = 0; i < turns; i++) continue; }\n");
    expect(0, COMPARE "'gcc -O1 -DTURNS=30000000' 'gcc -O1 -DTURNS=150000000' -- a.c");
    assert_has(expect(0, "$OM reduce out").out, "both sides have the same hot instructions");
    expect(1, "test -e out/reduced");
}
