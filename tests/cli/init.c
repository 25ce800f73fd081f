// `init` on folders as users have them.
#include "tests/test.h"

#define MAIN "int main(void) { return 0; }\n"
#define RUN "$OM run optmatrix.cfg --out out --rounds 2 --layout off --only lto=off,pgo=off"

static const char *init(void)
{
    assert_has(expect(0, "$OM init").out, "optmatrix run optmatrix.cfg");
    return read_file("optmatrix.cfg");
}

TEST(loose_sources_run_as_init_leaves_them)
{
    write_file("src/main.c",
               "#include <area.h>\nint main(int n, char **v) { return area(n) < 0; }");
    write_file("src/geo/area.c", "#include <math.h>\n/* int main() { */\n#include \"table.c\"\n"
                                 "double area(double r) { return pow(r, half); }\n");
    write_file("src/geo/table.c", "double half = 0.7;\n");
    write_file("include/area.h", "double area(double r);\n");
    write_file("a \"test\".c", MAIN);
    const char *text = init();
    assert_has(text, "This takes \"src/main.c\", and leaves out # \"a \\\"test\\\".c\".");
    assert_has(text, "sources = [\"src/geo/area.c\", \"src/*.c\"]");
    assert_lacks(text, "-pthread");
    expect(0, RUN);
    ck_assert_str_eq(text_at(cell_json("opt=-O3,lto=off,pgo=off"), "status"), "ok");
}

TEST(fortran_modules_come_before_their_users)
{
    need_program("gfortran");
    write_file("a.f90", "program p\n  use middle\nend program\n");
    write_file("b.f90", "module middle\n  use :: bottom\nend module\n");
    write_file("c.f90", "MODULE Bottom\nend module\n");
    assert_has(init(), "sources = [\"c.f90\", \"b.f90\", \"a.f90\"]");
    expect(0, RUN ",opt=-O2");
}

TEST(threads_are_linked_and_an_axis_without_its_tools_is_left_out)
{
    write_file("a.c", "#include <pthread.h>\n" MAIN);
    write_file("bin/gcc", "#!/bin/sh\ncase $* in *libgcov.a*) echo libgcov.a ;; "
                          "*) PATH=${PATH#*:} exec gcc \"$@\" ;; esac\n");
    const char *plan = expect(0, "PATH=$PWD/bin:$PATH $OM init; $OM plan optmatrix.cfg").out;
    assert_has(plan, "-pthread");
    assert_has(plan, "lto=on");
    assert_lacks(plan, "pgo=on");
    assert_has(read_file("optmatrix.cfg"), "libgcov.a is not installed");
}

static const struct {
    const char *file, *text, *inner_file, *inner_text, *build, *exe;
} projects[] = {
    {"Makefile", "OUT := bin\nAPP = $(OUT)/fly\n.PHONY: world\nworld: libx.a \\\n $(APP)\n", NULL,
     NULL, "make -B", "bin/fly"},
    {"Makefile", "%.o: %.c\n\tcc -c $< -o $@\nfly: a.o\n\t$(CC) -o $@ $^\n", NULL, NULL, "make",
     "fly"},
    {"makefile", "all:\n\tcc a.c -o fly\n", NULL, NULL, "make", "fly"},
    {"Makefile", "all:\n\t$(MAKE) -C src\n", NULL, NULL, "make", "PATH/TO/PROGRAM"},
    {"CMakeLists.txt", "project(fly C)\n# add_executable(old)\nadd_executable(${PROJECT_NAME} a.c)",
     "Makefile", "other:\n", "cmake -B om-build", "om-build/fly"},
    {"CMakeLists.txt", "add_subdirectory(src)", "src/CMakeLists.txt", "ADD_EXECUTABLE( fly a.c)",
     "cmake", "om-build/src/fly"},
    {"meson.build", "project('p', 'c')\nexecutable('fly', 'a.c')", NULL, NULL, "meson setup",
     "om-build/fly"},
    {"configure.ac", "AC_INIT", "src/Makefile.am", "bin_PROGRAMS = fly walk\n", "autoreconf",
     "src/fly"},
};

TEST_EACH(a_build_system_gives_its_command_and_program, projects)
{
    write_file("a.c", MAIN);
    write_file(projects[_i].file, projects[_i].text);
    if (projects[_i].inner_file)
        write_file(projects[_i].inner_file, projects[_i].inner_text);
    const char *text = init();
    assert_has(text, text_of("dir = \".\"; build = \"%s", projects[_i].build));
    assert_has(text, text_of("exe = \"%s\";", projects[_i].exe));
    assert_lacks(text, "sources");
}

TEST(init_says_what_it_could_not_guess_and_never_overwrites)
{
    assert_has(expect(0, "$OM init").out, "Set 'sources'");
    expect(0, "printf mine > optmatrix.cfg");
    assert_has(expect(2, "$OM init").err, "optmatrix.cfg already exists");
    ck_assert_str_eq(read_file("optmatrix.cfg"), "mine");
}
