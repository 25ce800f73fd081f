// `bisect files`, which mixes two builds. The program is judged by its page faults, so that no
// clock decides a step; it spins as well, so that its functions have samples.
#include "tests/test.h"

#define COMPARE                                                                                    \
    "$OM compare --out out --metric page-faults --threshold 5 --layout off --rounds 4 "            \
    "'gcc -O1 -DPAGES=10' 'gcc -O1 -DPAGES=400' "

static const char work[] =
    "#include <stdlib.h>\n"
    "#define WORK(pages) for (volatile int i = 0; i < 1000000; i++); \\\n"
    "    for (char *p = malloc(pages * 4096), *end = p + pages * 4096; p < end; p += 4096) \\\n"
    "        *(volatile char *)p = 1\n";

static const struct {
    const char *costly; // the function that has the loss
    const char *how, *answer;
} programs[] = {
    {"int costly(void) { WORK(PAGES); return 1; }", "-- *.c", "code of costly in b.c is enough"},
    // A static function moves with its caller, and is what the other searches must follow.
    {"static __attribute__((noinline)) void costly_part(void) { WORK(PAGES); }\n"
     "int costly(void) { costly_part(); return 1; }",
     "-- *.c", "code of costly_part in b.c is enough"},
    // With two copies of the variable, the program would print another sum.
    {"int costly(void) { WORK(PAGES); return calls; }", "-- *.c", "code of b.c is enough"},
    {"int costly(void) { WORK(PAGES); return 1; }", "--dir . --build make --exe app",
     "code of costly in b.c is enough"},
};

TEST_EACH(the_code_that_carries_a_loss_is_found_by_mixing_the_builds, programs)
{
    need_sampler();
    write_file("work.h", work);
    write_file("a.c", "#include <stdio.h>\n#include \"work.h\"\nint cheap(void), costly(void);\n"
                      "int main(void) { WORK(10); cheap(); printf(\"%d\\n\", costly()); }\n");
    write_file("b.c", text_of("#include \"work.h\"\nstatic int calls;\n"
                              "int cheap(void) { WORK(10); return ++calls; }\n%s\n",
                              programs[_i].costly));
    write_file("Makefile", "app: a.o libb.a\n\t$(CC) $^ -o $@\nlibb.a: b.o\n\t$(AR) rc $@ $^\n");
    expect(0, COMPARE "%s", programs[_i].how);
    const char *answer = expect(0, "$OM bisect files out").out;
    assert_has(answer, programs[_i].answer);
    assert_has(answer, "It is also needed");
    assert_has(expect(0, "$OM bisect cure out -v --candidate=-DPAGES=10").err,
               _i == 2 ? "following the code of c" : "following the code of costly");
}

TEST(files_that_lto_joins_are_not_mixed)
{
    expect(0, "$OM compare --out out --metric page-faults --rounds 4 'gcc -flto -DPAGES=10' "
              "'gcc -flto -DPAGES=400' -- \"$PROGRAMS\"/behave.c");
    assert_has(expect(0, "$OM bisect files out").out, "under LTO the code is made at the link");
}
