// A build or a run cannot reach the user's files, and a difference that misses the build is
// refused.
#include "runners/process/write_guard.h"
#include "tests/test.h"

#include <unistd.h>

#define QUICK "--out out --rounds 2 --method solo --layout off "
#define GIT "git -c user.name=test -c user.email=test@example.org -c protocol.file.allow=always "
#define LIST_MINE "find mine -printf '%%p %%T@ %%s\\n' | sort"
#define MAIN "int main(void) {}\n"

TEST(no_link_leads_out_of_a_copy)
{
    expect(0,
           "mkdir -p mine/app/src mine/disk/deep; cd mine; echo 1 > file; echo 2 > disk/deep/f\n"
           "echo 3 > app/src/own; truncate -s 2G huge; mkdir big; ln -s ../huge big/all\n"
           "ln -s ../app/src disk/back; ln -s . disk/self; ln -s file hop; cd app\n"
           "ln -s ../file to-file; ln -s ../hop chain; ln -s ../disk folder; ln -s ../gone lost\n"
           "ln -s \"$PWD/src/own\" absolute; ln -s ../../app/src/own src/around; ln -s a b\n"
           "ln -s b a; ln -s folder/../file through; ln -s src/later dangling; ln -s ../big big\n"
           "ln -s ../huge huge; ln -s /dev/null null; ln -s .. up; ln -s .. src/top");
    expect(0, LIST_MINE " > before; $OM copy-project mine/app app copy");
    ck_assert_str_eq(expect(0, "cd copy/tree; cat to-file chain through folder/deep/f absolute "
                               "folder/self/back/own src/around src/top/to-file | xargs")
                         .out,
                     "1 1 1 2 3 3 3 1\n");
    expect(0, "cd copy/tree; test -d big && test -L a && test -L dangling && test ! -e huge");
    ck_assert_str_eq(
        expect(0, "find copy/tree -type l -exec realpath -qm {} + | sed '\\|/copy/tree|d'").out,
        "");
    expect(0, "cd copy/tree; for f in * folder/deep/f folder/back/own; do echo x > $f || :; done");
    expect(0, LIST_MINE " | cmp - before");
}

TEST(a_build_that_fails_without_a_huge_link_says_so)
{
    expect(0, "truncate -s 2G huge; mkdir app; ln -s ../huge app/data");
    expect(3, "$OM compare " QUICK "--dir app --build 'test -e data' --exe app gcc 'gcc -O1'");
    assert_has(text_at(workload_json(), "cells.0.detail"), "linked as data, which is too large");
}

static void make_repository(void)
{
    need_program("git");
    write_file("mine/top/app/m.c", MAIN);
    write_file("mine/lib/n.h", "old\n");
    expect(0, "cd mine/lib; git init -q; git add .; " GIT "commit -qm lib; git tag lib-1\n"
              "cd ../top; git init -q -b main; ln -s \"$PWD/app/m.c\" app/link; " GIT
              "submodule -q add ../lib lib; git add .; " GIT "commit -qm 1; git tag v1");
}

static const struct {
    const char *before, *dir, *command, *answer;
} questions[] = {
    {"", "top", "git describe --tags --dirty; git branch --show-current", "v1 main"},
    {"echo >> app/m.c", "top", "git describe --tags --dirty", "v1-dirty"},
    {"", "top/app", "git describe --tags --dirty; echo >> m.c; git describe --tags --dirty",
     "v1 v1-dirty"},
    {"echo > other; git add other; " GIT "commit -qm 2", "top/app", "git log -1 --format=%s -- m.c",
     "1"},
    {"git remote add origin https://me:word@example.invalid/r", "top", "git remote get-url origin",
     "https://example.invalid/r"},
    {"git worktree add -q -b other ../second", "second", "git branch --show-current; git tag v2",
     "other"},
    {"export GIT_DIR=$PWD/.git GIT_WORK_TREE=$PWD GIT_INDEX_FILE=$PWD/.git/index", "top",
     "git rm -qr app; git status --short app/m.c; git gc -q", "D app/m.c"},
    {"cd lib; echo new > n.h; " GIT "commit -qam mine; cd ..", "top",
     "cat lib/n.h; git submodule -q update --init; cat lib/n.h; git -C lib describe --tags",
     "new old lib-1"},
    {"mkdir loose", "top/loose", "git clean -qfdx .. || env -i git describe || echo none", "none"},
};

TEST_EACH(git_in_a_build_answers_for_the_copy, questions)
{
    make_repository();
    write_file("ask", questions[_i].command);
    const Ran ran = expect(
        0,
        "H=$PWD; cd mine/top\n%s\nB=$PWD/results; cd $H; " LIST_MINE
        " | grep -v '^mine/top ' > before\n"
        "$OM copy-project mine/%s app $B; OPTMATRIX_EXE=app sh $B/enter.sh \". $H/ask\" | xargs\n"
        "rm -rf $B; " LIST_MINE " | grep -v '^mine/top ' | diff - before",
        questions[_i].before, questions[_i].dir);
    ck_assert_str_eq(ran.out, text_of("%s\n", questions[_i].answer));
}

TEST(a_new_tag_matters_only_to_a_build_that_asks_git)
{
    make_repository();
    expect(0, "git -C mine/top config core.fsyncObjectFiles true");
    write_file(
        "mine/e.cfg",
        "defaults = { dir = \"top/app\"; exe = \"app\"; prepare = \"! git rev-parse\"; };\n"
        "workloads = ({ name = \"asks\"; build = \"git describe --tags > v; cc m.c -o app\"; },\n"
        "             { name = \"plain\"; build = \"cc m.c -o app\"; });\n"
        "axes = { revision = [\"HEAD\", \"worktree\"]; };");
    const char *run =
        "GIT_DIR=$PWD/mine/top/.git $OM run mine/e.cfg --rounds 2 --layout off --out mine/top/out";
    expect(0, "%s", run);
    assert_has(expect(0, "git -C mine/top tag -d v1; git -C mine/top tag v2; %s", run).err,
               "reused 2 of 4");
    ck_assert_str_eq(expect(0, "cat mine/top/out/builds/*/tree/v").out, "v2\nv2\n");
}

TEST(results_cannot_go_into_the_projects_own_folder)
{
    write_file("m.c", MAIN);
    assert_has(
        expect(2, "ln -s . here; $OM compare -o here --build 'cc m.c' --exe a.out gcc 'gcc -O1'")
            .err,
        "the project's own folder");
    assert_has(expect(2, "mkdir -p mine/bin; $OM copy-project . a.out mine").err,
               "mine/bin is no copy");
}

static const struct {
    const char *options;
    int idle;
} leftovers[] = {
    {"--run '{exe} && cksum result' gcc 'gcc -DIDLE'", 1},
    {"--run '{exe} && cksum res*' 'gcc -DIDLE' gcc", 0},
    {"--check 'grep -q 42 result' 'gcc -DIDLE' gcc", 0},
};

TEST_EACH(an_old_result_does_not_pass_for_a_new_one, leftovers)
{
    write_file("m.c", "#include <stdio.h>\nint main(void) {\n#ifndef IDLE\n"
                      "fputs(\"42\", fopen(\"result\", \"w\"));\n#endif\n}\n");
    write_file("result", "42");
    expect(3, "$OM compare " QUICK "%s -- m.c", leftovers[_i].options);
    const int idle = leftovers[_i].idle;
    assert_has(text_at(workload_json(), text_of("cells.%d.detail", idle)), "did not write result");
    ck_assert_str_eq(text_at(workload_json(), text_of("cells.%d.status", !idle)), "ok");
}

static const struct {
    const char *levels, *problem;
} differences[] = {
    {"[\"-DSHARED=OFF\", \"-DSHARED=ON\"]",
     "no source names the macro SHARED. For the project's build"},
    {"[\"-DFAST=OFF\", \"-DFAST=ON\"]", "as a macro, and not to Makefile"},
    {"[\"\", \"-DSIZE=2\"]", "n.h sets the macro itself"},
    {"[\"-Iother\", \"\"]", "-Iother changed nothing"},
    {"({ name = \"a\"; env = []; }, { name = \"b\"; env = [\"FAST=1\"]; })", "does not read FAST"},
    {"[\"-DLEVEL=1\", \"-DLEVEL=2 -DNDEBUG\"]", NULL},
};

TEST_EACH(a_difference_that_misses_the_build_is_refused, differences)
{
    write_file("app/m.c", "#include <n.h> // SHARED\n#if defined FAST || LEVEL\n#endif\n" MAIN);
    write_file("app/own/n.h", "#define SIZE 1\n");
    write_file("app/other/n.h", "#define SIZE 2\n");
    write_file("app/Makefile", "app:\n\t$(CC) -Iown $(FAST) m.c -o app\n");
    write_file("app/e.cfg", text_of("workloads = ({ build = \"make\"; exe = \"app\"; });\n"
                                    "axes = { way = %s; };",
                                    differences[_i].levels));
    expect(differences[_i].problem ? 3 : 0, "$OM run app/e.cfg " QUICK);
    if (differences[_i].problem)
        assert_has(text_at(workload_json(), "cells.1.detail"), differences[_i].problem);
    else
        ck_assert_str_eq(text_at(workload_json(), "comparisons.0.method"), "identical");
}

static const struct {
    const char *make, *keys, *problem;
} untracked[] = {
    {"echo > n.h", "flags = \"-include n.h\";", "your own n.h"},
    {"cc -c work.c; ar rc ../libwork.a work.o", "libs = \"-L.. -lwork -u work\";", "libwork.a"},
    {"echo > n.h; git reset -q --hard HEAD~; mkdir docs; echo > docs/a.md; git add docs; " GIT
     "commit -qm 3",
     "flags = \"-include n.h\";", NULL},
    {"", "", NULL},
};

TEST_EACH(revisions_are_not_alike_by_a_file_that_git_lacks, untracked)
{
    need_program("git");
    write_file("app/work.c", "int work(void) { return 1; }\n");
    expect(0,
           "cd app; git init -q; git add .; " GIT "commit -qm 1; echo >> work.c; " GIT
           "commit -qam 2\n%s",
           untracked[_i].make);
    write_file("app/driver.c", MAIN);
    write_file("app/e.cfg", text_of("workloads = ({ sources = \"driver.c\"; %s });\n"
                                    "axes = { revision = [\"HEAD~\", \"HEAD\"]; };",
                                    untracked[_i].keys));
    expect(untracked[_i].problem ? 3 : 0, "$OM run app/e.cfg " QUICK);
    if (untracked[_i].problem)
        assert_has(text_at(workload_json(), "cells.1.detail"), untracked[_i].problem);
    assert_has(read_file("out/report.md"), "driver.c");
}

TEST(a_file_that_the_project_keeps_out_of_lto_stays_out)
{
    write_file("app/m.c", "int f(void);\nint main(void) { return f(); }\n");
    write_file("app/f.c", "int f(void) { return 0; }\n");
    const char *compare = "$OM compare " QUICK "--dir app --exe a.out 'gcc -O2' 'gcc -O2 -flto'";
    expect(0, "%s --build 'cc -fno-lto -c f.c; cc -c m.c; cc m.o f.o'", compare);
    expect(0, "nm '%s' | grep ' f$'", text_at(workload_json(), "cells.1.exe"));
    assert_has(expect(3, "%s --build 'cc -fno-lto m.c f.c'", compare).out, "LTO did not run");
}

TEST(a_probe_that_wants_silence_gets_it)
{
    need_program("clang");
    write_file("app/conftest.c", MAIN);
    write_file("app/try.c", MAIN);
    write_file("app/build.sh", "for f in *.c; do said=$(cc $f 2>&1); test -z \"$said\"; done\n");
    expect(0, "$OM compare " QUICK "--dir app --exe a.out --build '. ./build.sh' "
              "'gcc -O2 -fdisable-tree-pre' 'clang -O2 -mllvm -opt-bisect-limit=5'");
}

static const char *const absolute_writes[] = {"rm -rf $(HERE)/build", "echo x > $(HERE)/build/keep",
                                              "mv $(HERE)/build/keep .", "touch $(HERE)/new"};

static void write_configured_project(const char *step)
{
    const int guard = write_guard_new(".", ".");
    if (guard < 0)
        skip("this kernel has no Landlock");
    close(guard);
    write_file("p/build/keep", "mine\n");
    write_file("p/m.c", "int main(void) { return 0; }\n");
    write_file("p/Makefile", text_of("include config.mk\napp:\n\t%s\n\t$(CC) m.c -o app\n", step));
    expect(0, "echo \"HERE = $PWD/p\" > p/config.mk; ln -s p link");
}

#define COMPARE_IN_PLACE                                                                           \
    "cd p; $OM compare --rounds 2 --layout off --build make --exe app 'gcc -O1' 'gcc -O0'"

TEST_EACH(a_build_cannot_write_to_the_project_by_its_absolute_path, absolute_writes)
{
    write_configured_project(absolute_writes[_i]);
    assert_has(expect(3, COMPARE_IN_PLACE).out, "which config.mk names by its absolute path");
    ck_assert_str_eq(expect(0, "cat p/build/keep; test ! -e p/new").out, "mine\n");
}

TEST(a_build_may_read_the_project_by_its_absolute_path_and_write_elsewhere)
{
    write_configured_project(
        "mkdir a b; cp $(HERE)/build/keep a; ln a/keep b; mv a/keep $(HERE)/../cache");
    expect(0, "mkdir cache; " COMPARE_IN_PLACE);
    ck_assert_str_eq(read_file("cache/keep"), "mine\n");
}
