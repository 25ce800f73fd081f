// Trials that replace a part of the slow cell's build. The compiler logs its calls.
#include "tests/test.h"

static void write_project(const char *rules, const char *prologue)
{
    write_file("app/sum.c", "long sum(long n)\n"
                            "{ long s = 0; for (long i = 0; i < n; i++) s += n; return s; }\n");
    write_file("app/cold.c", "int cold(void) { return 0; }\n");
    write_file("app/main.c",
               text_of("#include <stdio.h>\n#include <string.h>\n"
                       "long sum(long n); int cold(void); volatile long n = 60000000, sink;\n"
                       "int main(int argc, char **argv) { %s\n"
                       "for (int i = 0; i < 3000000; i++) sink += i;\n"
                       "printf(\"%%ld\\n\", sum(n)); return cold(); }\n",
                       prologue));
    write_file("app/Makefile", rules);
    write_file("cc", "#!/bin/sh\necho \"$*\" >> \"$0.log\"\nexec gcc \"$@\"\n");
    expect(0, "chmod +x cc && $OM compare --out out --layout off --rounds 6 --dir app --build make "
              "--exe app --train {exe} 'gcc -O2' "
              "\"$PWD/cc -O2 -fno-tree-scev-cprop -fprofile-use\" && : > cc.log");
}

static const char *const projects[] = {
    "app:\n\t$(CC) -c main.c cold.c sum.c\n\tar rc libsum.a sum.o\n"
    "\t$(CC) main.o cold.o libsum.a -o app\n",
    "app:\n\t$(CC) -c cold.c\n\t$(CC) -shared -fPIC sum.c -o libsum.so\n"
    "\t$(CC) main.c cold.o -L. -lsum -o app\n"};

TEST(a_flag_for_the_link_neither_compiles_nor_trains)
{
    write_project(projects[0], "");
    const Ran ran =
        expect(0, "$OM bisect cure out -v --candidate=-Wl,-z,now --candidate=-ftree-scev-cprop");
    assert_has(ran.err, "-Wl,-z,now: +");
    expect(0, "grep -e -Wl,-z,now cc.log");
    expect(1, "grep -e -Wl,-z,now cc.log | grep -e ' -c '");
}

TEST_EACH(a_trial_compiles_only_the_hot_files_and_the_proof_is_a_whole_build, projects)
{
    need_sampler();
    write_project(projects[_i], "");
    assert_has(expect(0, "$OM bisect cure out").out, "with -ftree-scev-cprop, ");
    // Only the proof's two phases compile the cold file.
    ck_assert_str_eq(sh("grep -e -ftree-scev-cprop cc.log | grep -c cold.c").out, "2\n");
}

TEST(a_program_that_needs_the_files_beside_it_gets_whole_builds)
{
    write_project(projects[0], "char path[4096]; strcpy(path, argv[0]);\n"
                               "strcpy(strrchr(path, '/'), \"/Makefile\");\n"
                               "if (!fopen(path, \"r\")) return 1;");
    assert_has(
        expect(0, "$OM bisect cure out -v --candidate=-Wl,-z,now --candidate=-ftree-scev-cprop")
            .err,
        "-Wl,-z,now: +");
    expect(0, "grep -e -Wl,-z,now cc.log | grep -e -fprofile-generate");
}

TEST(a_trial_stores_no_value_that_the_project_put_in_its_commands)
{
    g_setenv("DB_PASS", "madeup1", TRUE);
    write_project("app:\n\t$(CC) -DP=$(DB_PASS) -c main.c cold.c sum.c\n"
                  "\t$(CC) -DP=$(DB_PASS) main.o cold.o sum.o -o app\n",
                  "");
    assert_has(
        expect(0, "$OM bisect cure out -v --candidate=-Wl,-z,now --candidate=-ftree-scev-cprop")
            .err,
        "-Wl,-z,now: +");
    expect(1, "grep -rla madeup out/searches out/results.db");
}
