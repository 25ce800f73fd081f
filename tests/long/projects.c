// Workloads with a build system of their own.
#include "tests/test.h"

#define QUICK "--out out --rounds 2 --method solo --layout off"
#define COLD_RUNS "--train '{exe} 3 0' --run '{exe} 1500 1' "

static void copy_sources(void)
{
    expect(0, "mkdir app && cp \"$CONFIGS\"/cold-func/*.[ch] app");
}

static const struct {
    const char *tool, *file, *text, *build, *exe, *compiler;
} systems[] = {
    {"make", "Makefile",
     "CC = gcc\nCFLAGS = -O0 -w -Werror\napp: main.o libk.a\n\t$(CC) -s -o $@ main.o -L. -lk\n"
     "libk.a: kernels.o util.o\n\tar rcs $@ $^\n\tranlib $@\n",
     "make", "app", "clang"},
    {"cmake", "CMakeLists.txt",
     "cmake_minimum_required(VERSION 3.13)\nproject(app C)\n"
     "add_library(k STATIC kernels.c util.c)\nadd_executable(app main.c)\n"
     "add_executable(other main.c)\ntarget_link_libraries(app k)\ntarget_link_libraries(other k)\n",
     "cmake -S {dir} -B out && cmake --build out", "out/app", "gcc"},
    {"meson", "meson.build",
     "project('app', 'c', default_options: ['werror=true', 'warning_level=0'])\n"
     "executable('app', 'main.c', link_with: shared_library('k', 'kernels.c', 'util.c'))\n",
     "meson setup out && ninja -C out", "out/app", "gcc"},
    {"libtoolize", "Makefile.am",
     "bin_PROGRAMS = app\nlib_LTLIBRARIES = libk.la\nlibk_la_SOURCES = kernels.c util.c\n"
     "app_SOURCES = main.c\napp_LDADD = libk.la\n",
     "./configure --disable-static && make", "app", "gcc"},
};

TEST_EACH(each_build_system_gets_the_cells_flags_and_profile, systems)
{
    need_program(systems[_i].tool);
    need_program(systems[_i].compiler);
    copy_sources();
    write_file(text_of("app/%s", systems[_i].file), systems[_i].text);
    if (strstr(systems[_i].build, "configure")) {
        write_file("app/configure.ac", "AC_INIT([app], [1])\nAM_INIT_AUTOMAKE([foreign "
                                       "no-dependencies])\nAC_PROG_CC\nLT_INIT\n"
                                       "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n");
        expect(0, "cd app && autoreconf -i");
    }
    const char *plain = text_of("%s -O3", systems[_i].compiler);
    const char *trained = text_of("%s -flto -fprofile-use", plain);
    expect(0, "ls -lR app > before");
    expect(0,
           "$OM compare --out out --rounds 12 --layout off " COLD_RUNS
           "--dir app --build '%s' --exe %s '%s' '%s'",
           systems[_i].build, systems[_i].exe, plain, trained);
    expect(0, "ls -lR app | cmp - before");
    // The project's own flags would have left both at one speed and in one shape.
    need_sampler();
    const json_t *comparison = at(workload_json(), "comparisons.0");
    ck_assert_str_ne(text_at(comparison, "method"), "identical");
    const json_t *function = find_by(at(comparison, "functions"), "name", "scale_block");
    assert_has(text_at(function, "file"), "kernels.c");
    ck_assert_double_gt(number_at(function, "base_code.vector_bits"), 0);
    ck_assert_double_eq(number_at(function, "code.vector_bits"), 0);
}

static const struct {
    const char *makefile, *message;
} bypasses[] = {
    {"app:\n\t/usr/bin/gcc *.c -o app\n", "did not reach app"},
    {"app:\n\t/usr/bin/gcc -c kernels.c\n\t$(CC) main.c util.c kernels.o -o app\n",
     "did not reach kernels.o"},
    {"other:\n\t$(CC) *.c -o other\n", "the build made no program 'app'"},
    {"all:\n\tmkdir bin; $(CC) *.c -o bin/app\n", "did you mean exe = \"bin/app\"?"},
    {"app:\n\t$(CC) missing.c -o app\n", "missing.c: No such file"},
};

TEST_EACH(flags_that_do_not_arrive_fail_the_cell, bypasses)
{
    copy_sources();
    write_file("app/Makefile", bypasses[_i].makefile);
    expect(3, "$OM compare " QUICK " --dir app --build make --exe app 'gcc -O1' 'gcc -O2'");
    ck_assert_str_eq(text_at(workload_json(), "cells.1.status"), "build-failed");
    assert_has(text_at(workload_json(), "cells.1.detail"), bypasses[_i].message);
}

TEST(a_project_that_was_built_by_hand_is_built_again_and_cached)
{
    copy_sources();
    write_file("app/Makefile", "app: main.o kernels.o util.o\n\t$(CC) $^ -o $@\n");
    const char *command = "cd app && $OM compare --rounds 2 --layout off --run '{exe} 9 1' --build "
                          "make --exe app 'gcc -O0' 'gcc -O3' 'gcc -O3 -Wall'";
    expect(0, "cd app && make && cp app ../mine");
    expect(0, "%s", command);
    expect(0, "cmp mine app/app && cp -r app/optmatrix-out/compare out");
    ck_assert_str_ne(text_at(workload_json(), "comparisons.0.method"), "identical");
    ck_assert_str_eq(
        text_at(find_comparison(workload_json(), "variant=gcc -O3", "variant=gcc -O3 -Wall"),
                "method"),
        "identical");
    assert_has(expect(0, "%s", command).err, "reused 3 of 3");
    expect(0, "echo >> app/k.h");
    assert_lacks(expect(0, "%s", command).err, "reused");
}

TEST(a_handwritten_configure_does_not_trip_the_profile_checks)
{
    copy_sources();
    write_file("app/build.sh", "#!/bin/sh -e\necho 'int main(void) { return 0; }' > try.c\n"
                               "test -z \"$($CC -Werror try.c -o try 2>&1)\"\n./try\nrm try try.c\n"
                               "$CC main.c kernels.c util.c\nmv a.out app\n");
    expect(0, "$OM compare " QUICK " --run '{exe} 9 1' --dir app --build ./build.sh --exe app "
              "'gcc -O2' 'gcc -O2 -fprofile-use'");
    expect(3, "$OM compare " QUICK " --run '{exe} 9 1' --train true --dir app --build ./build.sh "
              "--exe app 'gcc -O2' 'gcc -O2 -fprofile-use'");
    ck_assert_str_eq(text_at(workload_json(), "cells.1.status"), "no-profile");
}

TEST(a_projects_library_is_the_cells_own_and_moves_in_the_layout_check)
{
    write_file("app/main.c", "#include <stdio.h>\nlong work(void);\n"
                             "int main(void) { printf(\"%d\\n\", work() > 0); }\n");
    write_file("app/work.c", "long work(void) { volatile long n = 0;\n"
                             "for (long i = 0; i < N; i++) n += i; return n; }\n");
    write_file("app/Makefile", "app:\n\t$(CC) -shared -fPIC work.c -o libwork.so\n"
                               "\t$(CC) main.c -L. -lwork -o app\n");
    expect(0, "mkdir installed; gcc -DN=0 -shared -fPIC app/work.c -o installed/libwork.so");
    write_file("expected", "1\n");
    // Counting instructions would be steadier, but this needs only the direction of a gain.
    expect(0, "LD_LIBRARY_PATH=$PWD/installed $OM compare --out out --rounds 30 --expect expected "
              "--dir app --build make --exe app 'gcc -O2 -DN=10000000' 'gcc -O2 -DN=11500000'");
    if (!json_is_object(at(workload_json(), "comparisons.0.layout")))
        skip("noise hid the difference, so there was no layout check");
    expect(0, "for d in out/builds/*/shift-32; do ldd $d/program | grep shift-32/libwork.so || "
              "exit; done");
    ck_assert_str_eq(expect(0,
                            "for f in out/builds/*/shift-*/libwork.so; do nm $f | grep ' work$'; "
                            "done | sort -u | wc -l")
                         .out,
                     "3\n");
}

TEST(bug_and_bisect_work_on_a_project)
{
    need_sampler();
    copy_sources();
    write_file("app/Makefile", systems[0].text);
    expect(0, "$OM compare --out out --layout off " COLD_RUNS
              "--dir app --build make --exe app 'gcc -O3' 'gcc -O3 -fprofile-use'");
    assert_has(expect(0, "$OM bisect profile out").out, "profile of scale_block");
    expect(0, "$OM bug out && cp -rpH out/bug elsewhere && rm -r app out");
    assert_has(read_file("elsewhere/cell/commands.txt"),
               "gcc -O0 -Werror -c -o main.o main.c -g -O3");
    assert_has(read_file("elsewhere/issue.md"), "Build: `make`, which makes `app`.");
    assert_has(expect(0, "tar tf elsewhere/attachments.tar.*").out, "bug/project/Makefile");
    assert_has(read_file("elsewhere/cell/kernels.i"), "scale_block");
    expect(0, "ROUNDS=3 sh elsewhere/reproduce.sh | awk '$1 == \"ratio\" && $2 > 1' | grep ratio");
}

TEST(a_bug_has_the_ir_of_a_function_in_a_projects_library)
{
    need_sampler();
    need_program("clang++");
    write_file("app/main.cc", "long work(long);\nint main() { return work(1) < 0; }\n");
    write_file("app/work.cc", "long work(long step) { volatile long n = 0;\n"
                              "for (long i = 0; i < N; i++) n = n + step; return n; }\n");
    write_file("app/Makefile", "app:\n\t$(CXX) -shared -fPIC work.cc -o libwork.so\n"
                               "\t$(CXX) main.cc -L. -lwork -o app\n");
    expect(0, "$OM compare --out out --layout off --dir app --build make --exe app "
              "'clang -O2 -DN=10000000' 'clang -O2 -DN=40000000' && $OM bug out");
    assert_has(expect(0, "cat out/bug/cell/*.ll").out, "@_Z4workl");
}

TEST(a_projects_build_can_be_what_is_timed)
{
    copy_sources();
    write_file("app/Makefile", "app: main.o kernels.o util.o\n\t$(CC) $^ -o $@\n");
    expect(0, "$OM compare " QUICK " --metric compile-time --dir app --build make --exe app "
              "'gcc -O0' 'gcc -O3'");
    // With nothing left to make, it would take a few milliseconds.
    ck_assert_double_gt(number_at(workload_json(), "cells.1.seconds"), 0.03);
}

TEST(the_environment_goes_with_a_project_into_its_searches_and_its_bug)
{
    write_file(
        "app/main.c",
        "int main(void) { for (volatile long i = 0; i < 9000000L * (1 + K * MORE); i++); }\n");
    write_file("app/Makefile", "app: main.c\n\t$(CC) $(CFLAGS) $(EXTRA) main.c -o app\n");
    expect(0,
           "CFLAGS=-DMORE=3 $OM compare --out out --rounds 6 --layout off --dir app --build make "
           "--exe app 'gcc -DK=0' 'gcc -DK=1'");
    assert_has(read_file("out/report.md"), "export CFLAGS=-DMORE=3");
    expect(0, "rm -r out/builds; export EXTRA=-DMORE=0 CFLAGS=-DMORE=0; $OM bug out");
    assert_has(read_file("out/bug/issue.md"), "CFLAGS=-DMORE=3");
    expect(0, "CPPFLAGS=-wrong ROUNDS=3 sh out/bug/reproduce.sh | awk '$1 == \"ratio\" && $2 > 1' "
              "| grep ratio");
}

// The library is static, shared, or static under the project's own LTO.
static void write_project_with_options(const char *levels)
{
    write_file("app/main.c",
               "#include <stdio.h>\nlong step(long);\nint main(void) { long s = 0;\n"
               "for (long i = 0; i < 20000000; i++) s += step(i); printf(\"%ld\\n\", s); }\n");
    write_file("app/step.c", "long step(long i) { return i & 1; }\n");
    write_file("app/Makefile", "KIND = a\napp: main.o libstep.$(KIND)\n\t$(CC) $(LTO) $^ -o $@\n"
                               "libstep.a: step.o\n\t$(AR) rc $@ $^\n"
                               "libstep.so: step.o\n\t$(CC) -shared $^ -o $@\n"
                               "%.o: %.c\n\t$(CC) $(LTO) -fPIC -c $<\n");
    write_file(
        "a.cfg",
        text_of("compiler = \"gcc\"; flags = \"-O2\"; axes = { %s };\n"
                "workloads = ({ dir = \"app\"; build = \"make {options}\"; exe = \"app\"; });\n",
                levels));
}

TEST(a_projects_options_are_an_axis_in_the_run_the_bug_and_the_export)
{
    need_sampler();
    write_project_with_options("lib = ({ name = \"own-lto\"; options = \"'LTO=-flto -g'\"; },"
                               "{ name = \"shared\"; options = \"KIND=so\"; }); pgo = [\"on\"];");
    assert_has(expect(0, "$OM plan a.cfg").out, "make KIND=so");
    const char *said = expect(0, "$OM run a.cfg --out out --rounds 6 --layout off").out;
    const json_t *workload = workload_json();
    ck_assert_str_eq(text_at(workload, "cells.1.options.0"), "KIND=so");
    ck_assert_str_eq(text_at(workload, "comparisons.0.verdict"), "slower");
    expect(1, "nm '%s' | grep ' step$'", text_at(workload, "cells.0.exe"));
    expect(0, "ldd '%s' | grep out/builds/.*/libstep.so && find out -name '*step.gcda' | grep .",
           text_at(workload, "cells.1.exe"));
    assert_has(said, "only one of the two is built with KIND=so");
    assert_has(read_file("out/report.md"), "the project turns on LTO itself");
    assert_has(expect(0, "$OM bug out").out, "If you still mean to file it");
    assert_has(expect(0, "$OM export out --to ship").out, "gave the code that was measured");
    expect(
        0,
        "rm -r app; ROUNDS=3 sh out/bug/reproduce.sh | awk '$1 == \"ratio\" && $2 > 1' | grep .");
}

TEST(an_option_that_the_project_does_not_know_fails_its_cell)
{
    write_project_with_options("lib = ({ name = \"a\"; options = \"\"; },"
                               "{ name = \"so\"; options = \"KINT=so\"; });");
    expect(3, "$OM run a.cfg " QUICK);
    assert_has(text_at(workload_json(), "cells.1.detail"), "no build file names KINT");
    assert_has(expect(2, "sed -i 's/ {options}//' a.cfg; $OM plan a.cfg").err,
               "has no {options} in its 'build'");
}

static const char *const pasted[] = {
    "--dir 'my app' --build make --exe app 'gcc -O1' 'gcc -O2 -flto -fprofile-use'",
    ("--dir 'my app' --build 'cmake -S {dir} -B o && make -C o' --exe o/app 'clang -O1' 'clang -O2 "
     "-fprofile-use'"),
    "--dir 'my app' 'clang -O1' 'clang -O2 -flto=thin -fprofile-use' -- 'my app'/*.c",
};

TEST_EACH(the_commands_in_a_report_build_and_run_the_cell, pasted)
{
    need_program("clang");
    need_program("cmake");
    write_file("my app/main.c",
               "#include <stdio.h>\nint main(int c, char **v) { FILE *in = fopen(v[1], \"r\");\n"
               "return !in || printf(\"read %c\\n\", getc(in)) < 0; }\n");
    write_file("my app/input", "x");
    write_file("my app/Makefile", "app: main.o\n\t$(CC) $^ -o $@\n");
    write_file(
        "my app/CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.13)\nproject(app C)\nadd_executable(app main.c)\n");
    expect(0, "make -C 'my app'; $OM compare " QUICK " --run '{exe} input' %s", pasted[_i]);
    expect(0, "rm -r out/builds; awk '/^```sh/ { on = 1; next } /^```/ { on = 0 } on' "
              "out/report.md > pasted");
    ck_assert_str_eq(
        expect(0, "TMPDIR=$PWD sh -e pasted > said; grep '^read' said | tail -n 2").out,
        "read x\nread x\n");
    assert_has(read_file("pasted"), "-fprofile-use");
}

static const struct {
    const char *keys, *message;
} mistakes[] = {
    {"build = \"make\";", "'build' needs 'exe'"},
    {"exe = \"app\";", "'exe' needs 'build'"},
    {"build = \"make\"; exe = \"../app\";", "is not a file within"},
    {"build = \"make\"; exe = \"app\"; sources = \"app/*.c\";", "not both"},
    {"build = \"make\"; exe = \"app\"; dir = \"gone\";", "there is no folder"},
};

TEST_EACH(a_project_that_is_described_wrongly_is_refused, mistakes)
{
    copy_sources();
    write_file("a.cfg", text_of("workloads = ({ %s });\naxes = { o = [\"-O1\", \"-O2\"]; };",
                                mistakes[_i].keys));
    const char *said = expect(2, "$OM plan a.cfg").err;
    assert_has(said, "a.cfg:1");
    assert_has(said, mistakes[_i].message);
}
