// What must stay out of results, bugs and exports. Every secret here contains "madeup".
#include "tests/test.h"

#define COMPARE "$OM compare --out out --layout off --rounds 2 "
#define PROJECT "--dir app --build make --exe app "
#define SIDES "'gcc -O0' 'gcc -O1'"
#define COMMIT                                                                                     \
    "git init -q . && git add -A && git -c user.name=a -c user.email=a@b.invalid commit -qm 1"
#define PAIR "--pair 'gcc -O0' 'gcc -O1'"

static void write_project(const char *makefile)
{
    write_file("app/main.c", "#include <stdio.h>\n#ifndef X\n#define X \"\"\n#endif\n"
                             "const char *volatile x = X;\nint main(void) { puts(\"ok\"); }\n");
    write_file("app/Makefile", makefile);
}

// Below `paths`, archives included.
static void assert_no_secret(const char *paths)
{
    expect(0, "for archive in out/bugs/*/attachments.*; do [ ! -e $archive ] || tar xOf $archive; "
              "done >unpacked");
    ck_assert_str_eq(expect(1, "grep -rla madeup unpacked %s", paths).out, "");
}

TEST(a_variable_that_makes_no_difference_is_neither_valued_nor_named)
{
    write_project("app: main.c\n\t$(CC) main.c -o app\ndeploy:\n\techo $(DB_PASS)\n");
    const char *set = "export DB_PASS=madeup1 LIBRARY_PATH=/nowhere CXXFLAGS=-O3";
    expect(0,
           "%s; " COMPARE PROJECT SIDES " -v 2>said; $OM bug out " PAIR
           "; $OM export out --cell 'gcc -O1' --to ship",
           set);
    assert_no_secret("out ship said");
    expect(1, "grep -E 'DB_PASS|nowhere|CXXFLAGS=.?-O3' out/bug/*.txt out/bug/*.md out/bug/*.sh "
              "ship/*.sh");

    assert_has(expect(0, "%s; " COMPARE PROJECT SIDES " -v", set).err, "reusing gcc -O0");
    assert_lacks(expect(0, "%s DB_PASS=madeup2; " COMPARE PROJECT SIDES " -v", set).err,
                 "reusing gcc -O0");
    assert_lacks(expect(0, "$OM bug out " PAIR).err, "no reproducer");
}

TEST(a_digest_cannot_be_checked_without_the_users_key)
{
    write_project("app: main.c\n\t$(CC) main.c -o app # $(PIN)\n");
    for (int user = 1; user <= 2; user++)
        expect(0, "PIN=12 XDG_STATE_HOME=$PWD/state%d " COMPARE PROJECT SIDES, user);
    ck_assert_str_eq(
        expect(0, "sqlite3 out/results.db 'SELECT count(DISTINCT variable_digests) FROM recipes'")
            .out,
        "2\n");
    ck_assert_str_eq(expect(0, "stat -c %%a state1/optmatrix/key").out, "600\n");
}

TEST(a_variable_that_is_compiled_in_is_named_and_never_valued)
{
    write_project("app: main.c\n\t$(CC) -DX='\"$(DB_PASS)\"' $(CPPFLAGS) main.c -o app\n");
    expect(0, "export DB_PASS=madeup1 CPPFLAGS=-DY; " COMPARE PROJECT SIDES
              " -v 2>said; $OM bug -v out " PAIR " 2>>said; "
              "$OM export out --cell 'gcc -O1' --to ship");
    assert_no_secret("out/re* out/bugs out/builds/*/build.log ship said");
    assert_has(read_file("out/bug/bugzilla.txt"), "Environment of the build: CPPFLAGS=-DY");
    assert_has(read_file("out/bug/bugzilla.txt"), "withheld: DB_PASS");
    assert_has(read_file("out/bug/cell/commands.txt"), "${DB_PASS}");
    expect(0, "gcc -c out/bug/cell/main.i");
    assert_has(expect(0, "ROUNDS=1 sh out/bug/reproduce.sh").err, "DB_PASS, which is not set");
    assert_has(expect(0, ". ship/env.sh").err, "DB_PASS, which is not set");

    assert_has(expect(0, "DB_PASS=madeup2 $OM bug out " PAIR).err, "has changed in DB_PASS");
    assert_no_secret("out/re* out/bugs");
}

TEST(what_a_failed_build_or_run_prints_is_masked)
{
    write_project("app: main.c\n\tenv | grep madeup; $(CC) main.c -o app\n");
    write_file("run.sh", "\"$1\"; printenv UNNAMED; exit 3\n");
    expect(0, "sed -i 's/grep madeup/grep UNN/' app/Makefile; mv run.sh app");
    sh("UNNAMED=madeup1 " COMPARE PROJECT
       "--run 'sh run.sh {exe} >&2' 'gcc -O0' 'gcc -include absent.h' >said 2>&1");
    assert_has(read_file("out/report.md"), "${UNNAMED}");
    assert_no_secret("out said");
}

TEST(an_archive_has_only_the_files_that_are_needed)
{
    write_project("app: main.c NOTES | obj\n\t$(CC) -include local.h main.c -o app\n");
    expect(
        0,
        "cd app; mkdir obj private; echo madeup | tee .env private/customers.csv NOTES deploy.sh; "
        "echo '' > local.h; printf '.env\\nprivate\\nlocal.h\\n' > .gitignore; " COMMIT);
    expect(0, COMPARE PROJECT SIDES);
    assert_has(expect(0, "$OM bug out " PAIR).out, "the attachments have it: local.h.");
    assert_no_secret("out/bugs");
    ck_assert_str_eq(
        expect(0, "tar tf out/bug/attachments.* | sed -n 's|bug/project/\\(.\\)|\\1|p'").out,
        "Makefile\nNOTES\nlocal.h\nmain.c\nobj/\n");
    expect(0, "rm -r app; tar xf out/bug/attachments.*; ROUNDS=1 sh bug/reproduce.sh");
}

static const char *const runs[] = {"cd {dir} && {exe}", "{exe} data", "{exe} data/*"};

static void measure_reader(const char *run)
{
    write_file("app/main.c", "#include <stdio.h>\nint main(void) { return "
                             "putchar(getc(fopen(\"data/in\", \"r\"))) < 0; }\n");
    expect(0, "cd app; mkdir data; echo 1 > data/in; echo madeup | tee notes data/customers");
    expect(0,
           "cd app; $OM compare --out ../out --layout off --rounds 2 --run '%s' " SIDES
           " -- main.c",
           run);
}

TEST_EACH(of_a_folder_that_a_command_names_only_what_is_read_is_attached, runs)
{
    measure_reader(runs[_i]);
    expect(0, "$OM bug out " PAIR);
    ck_assert_str_eq(expect(0, "cd out/bug; find input -type f").out, "input/data/in\n");
    expect(0, "rm -r app; ROUNDS=1 sh out/bug/reproduce.sh");
}

TEST_EACH(an_input_that_was_edited_is_named, runs)
{
    measure_reader(runs[_i]);
    expect(0, "echo 2 > app/notes; touch app/data/in; $OM export out --cell 'gcc -O1' --to ship; "
              "echo 2 > app/data/in");
    assert_has(expect(2, "$OM export out --cell 'gcc -O1' --to ship").err, "data/in has changed");
    assert_has(expect(0, "$OM bug out " PAIR).err, "data/in has changed");
    expect(1, "test -e out/bug/input");
}

// A quotation of output is shortened, and a program may print only a URL's password.
static const char *const quoted_secrets[] = {
    "printf(\"%40s %s\\n\", \"key\", getenv(\"KEY\"))",
    "fprintf(stderr, \"x%285s %s\\n\", \"key\", getenv(\"KEY\")), exit(1)",
    "fprintf(stderr, \"password %.7s\\n\", getenv(\"DB_URL\") + 8), exit(1)",
};

TEST_EACH(a_part_of_a_value_is_not_quoted, quoted_secrets)
{
    write_file("main.c", text_of("#include <stdio.h>\n#include <stdlib.h>\n"
                                 "int main(void) {\n#ifdef BAD\n%s;\n#endif\nputs(\"ok\"); }\n",
                                 quoted_secrets[_i]));
    expect(3,
           "KEY=madeup%050d DB_URL=db://me:madeup1@db.invalid " COMPARE
           "gcc 'gcc -DBAD' -- main.c >said 2>&1",
           1);
    assert_has(read_file("said"), _i == 2 ? "${DB_URL}" : "${KEY}");
    assert_no_secret("out said");
}
