// The first screen of real runs. tests/reports/screen.c has the sizes that would take too long.
#include "tests/support/reading.h"
#include "tests/test.h"

#define GIT "git -c user.name=a -c user.email=a@b.invalid "

TEST(a_suite_whose_workloads_all_fail_says_so_at_once_and_fits_the_screen)
{
    const char *workloads = "";
    for (int i = 0; i < 40; i++)
        workloads = text_of("%s%s{ name = \"w%d\"; run = \"echo boom%d >&2; false {exe}\"; }",
                            workloads, i ? "," : "", i, i);
    write_file("a.c", "int main(void) { return 0; }\n");
    write_file("s.cfg", text_of("defaults = { sources = [\"a.c\"]; }; axes = { o = [\"-O1\"]; };\n"
                                "workloads = (%s);",
                                workloads));
    const Ran ran = expect(3, "$OM run s.cfg --out out");
    assert_has(ran.err, "boom0");
    assert_has(ran.err, "boom19");
    assert_has(ran.err, "more workloads have failed");
    assert_has(ran.out, "Failed cells in w0, w1, w2, w3 and 36 more.");
    ck_assert_int_le(count_of(ran.err, "\n") + count_of(ran.out, "\n"), 70);
}

TEST(a_report_opens_with_the_commit_and_the_projects_own_flags)
{
    write_file("app/main.c", "int main(void) { return 0; }\n");
    write_file("app/Makefile", "app: main.c\n\t$(CC) -O3 -Wall -fno-common -I$(CURDIR) "
                               "-DKEY='\"$(DB_PASS)\"' -c main.c\n\t$(CC) main.o -no-pie -o app\n");
    expect(0, "cd app; git init -q . && git add -A && " GIT "commit -qm 1 && echo >>main.c");
    const char *commit = expect(0, "git -C app rev-parse HEAD").out;
    const Ran ran = expect(0, "DB_PASS=madeup1 $OM compare --out out --layout off --rounds 2 "
                              "--dir $PWD/app --build make --exe app 'gcc -O1' 'gcc -O1 -fwrapv'");
    ck_assert_msg(g_str_has_prefix(ran.out, text_of("- Project: app at %.12s with local changes\n"
                                                    "- Compiler: gcc version ",
                                                    commit)),
                  "%s", ran.out);
    assert_has(ran.out,
               "Flags as compiled: -O3 -fno-common -DKEY=.. -O1 -fno-lto -no-pie; gcc -O1 -fwrapv "
               "adds -fwrapv");
    assert_has(expect(0, "$OM report out --format html").out, "</h1> <ul><li>Project: <code>app");
    const char *comment = expect(0, "$OM report out --format comment").out;
    assert_has(comment, "--dir ./app");
    assert_lacks(comment, expect(0, "printf %%s \"$PWD\"").out);
}
