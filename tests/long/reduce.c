// `reduce` with the real reducers, on losses that real compilers make. Each differs by half or
// more.
#include "matrix/pattern.h"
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

// GCC numbers a static function after its file, so under another name it would have no counts.
TEST(gccs_profile_of_a_static_function_is_carried_over)
{
    take_case("cold-func");
    write_file("one.c",
               "#include <stdio.h>\nint a[2048], b[2048];\n"
               "__attribute__((noinline)) static void missed(int k)\n"
               "{ for (int i = 0; i < 2048; i++) a[i] += b[i] ^ k; }\n"
               "int main(int argc, char **argv)\n"
               "{ for (int k = 0; k < 60000; k++) if (argc > 1) missed(k); else b[k & 7] += k;\n"
               "printf(\"%d\\n\", a[5]); }\n");
    expect(0, COMPARE "--train {exe} --run '{exe} 1' 'gcc -O3' 'gcc -O3 -fprofile-use' -- one.c && "
                      "$OM reduce out --time-limit 4");
    assert_has(text_at(search_json(), "reduction.note"), "It needs the profile");
    expect(0, "sed -i '1i /* which moves every line */' out/reduced/test.c");
    assert_has(assembly_of("base"), "paddd");
    assert_lacks(assembly_of("cell"), "paddd");
    expect(0, "$OM bug out && cd out/reduced && sed -n '/^ *# slower/,/^$/p' ../bugzilla.txt "
              ">commands && grep -q gcc commands && sh -e commands");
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

static void assert_no_longer_than(const char *sources)
{
    const double lines = strtod(expect(0, "cat %s | grep -c '[^ ]'", sources).out, NULL);
    ck_assert_double_eq(number_at(search_json(), "reduction.first_lines"), lines);
    ck_assert_double_le(number_at(search_json(), "reduction.lines"), lines);
}

TEST(a_case_keeps_the_store_that_its_cause_names)
{
    need_program("gcc-11");
    need_program("gcc-12");
    take_case("store-forward");
    expect(0, COMPARE "--run '{exe} 100000' 'gcc-11 -O2' 'gcc-12 -O2' -- *.c && "
                      "$OM reduce out --time-limit 5");
    assert_has(read_file("out/reduced/README"), "cannot be forwarded from a store in steer");
    assert_has(read_file("out/reduced/test.c"), "b->speed.y = dy");
    assert_no_longer_than("body.c body.h");
}

// The program divides where its divisor is not known.
static const char divider[] = "#include <stdio.h>\n"
                              "unsigned divisor = 8, table[64];\n"
                              "__attribute__((noinline)) unsigned step(unsigned x) {\n"
                              "    return x / DIVISOR / DIVISOR + table[x & 63] + 123456789;\n"
                              "}\n"
                              "int main(int argc, char **argv) {\n"
                              "    unsigned x = table[argc] = 1;\n"
                              "    for (int i = 0; i < 10000000; i++) x = step(x);\n"
                              "    printf(\"%u\\n\", x);\n"
                              "}\n";

static const struct {
    const char *cells;
    gboolean is_linked;
} alone[] = {
    // The linker changes how the address of a common variable is taken.
    {"'clang -O2 -fcommon -DDIVISOR=8' 'clang -O2 -fcommon -DDIVISOR=divisor'", FALSE},
    // Only LTO sees that the variable never changes.
    {"'clang -O2 -flto -DDIVISOR=divisor' 'clang -O2 -DDIVISOR=divisor'", TRUE},
};

TEST_EACH(any_program_of_one_file_is_reduced, alone)
{
    need_sampler();
    need_program("cvise");
    need_program("clang");
    write_file("main.c", divider);
    expect(0, COMPARE "%s -- main.c && $OM reduce out --time-limit 5", alone[_i].cells);
    ck_assert_int_eq(text_has(text_at(search_json(), "reduction.base_command"), "objdump"),
                     alone[_i].is_linked);
    ck_assert(pattern_matches("\tdivl?\\s", assembly_of("cell")));
    ck_assert(!pattern_matches("\tdivl?\\s", assembly_of("base")));
    assert_no_longer_than("main.c");
}
