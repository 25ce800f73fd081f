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
    assert_has(text, "# Another program: \"a \\\"test\\\".c\"");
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
    assert_has(init(), "sources = [\"*.f90\"]");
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
    // Every .PHONY line counts, and a target is a program only if something links it.
    {"Makefile",
     ".PHONY: default\ndefault: release\n.PHONY: release\nrelease: lib fly\n"
     "lib: x.a\nEXT = .exe\nfly: a.o\n\t$(CC) $^ -o $@$(EXT)\n",
     NULL, NULL, "make -B {options}\"", "fly"},
    {"Makefile", "V = 2.1\nall: linux\nlinux bsd:\n\tcd src && $(MAKE) $@ V=$V\n", "src/Makefile",
     "bsd:\nlinux:\n\t$(MAKE) all FLAGS=\"-a b\"\nall: fly$V\nfly$V: a.o\n\t$(CC) -o $@ a.o\n",
     "make -B {options}\"", "src/fly2.1"},
    {"Makefile",
     "N := $(shell echo `sed 's/[[:blank:]]\\(.\\)//' a.h`)\nall: x.so.$(N) docs fly\n"
     "fly: fly.o\n",
     NULL, NULL, "make -B {options}\"", "fly"},
    {"Makefile", "include rules.mk\n", "rules.mk", "all: a\na: b.o\n", "make -B {options}\"", "a"},
    {"Makefile", "all: unit_test\nunit_test speed:\n\t$(CC) -o $@ $@.c\n", NULL, NULL,
     "make -B {options} speed\"", "speed"},
    {"CMakeLists.txt", "add_executable(fly_unittest a.c)\nadd_executable(fly_benchmark a.c)", NULL,
     NULL,
     "cmake -B om-build -DCMAKE_BUILD_TYPE=Release {options} && cmake --build om-build --target "
     "fly_benchmark\"",
     "om-build/fly_benchmark"},
    {"meson.build", "executable('tests', 'a.c')\nexecutable('bench', 'a.c')", NULL, NULL,
     "meson setup", "om-build/bench"},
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
    assert_has(expect(0, "$OM init").out, "until you set 'sources'");
    expect(0, "printf mine > optmatrix.cfg");
    assert_has(expect(2, "$OM init").err, "optmatrix.cfg already exists");
    ck_assert_str_eq(read_file("optmatrix.cfg"), "mine");
}

// The program is in src/. CMake itself shows that it lands where init says.
static const struct {
    const char *top, *inner, *exe;
} cmake_layouts[] = {
    {"", "set_target_properties(fly PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)",
     "om-build/bin/fly"},
    {"set(CMAKE_RUNTIME_OUTPUT_DIRECTORY \"${PROJECT_SOURCE_DIR}/out\")",
     "set_target_properties(fly PROPERTIES OUTPUT_NAME flew)", "out/flew"},
    {"add_executable(a_test a.c)\n"
     "set_target_properties(a_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/t)\n"
     "option(WITH_FLY \"Build it (slow)\" OFF)",
     "", "om-build/src/fly"},
};

TEST_EACH(cmake_puts_the_program_where_init_says, cmake_layouts)
{
    need_program("cmake");
    write_file("a.c", "#ifndef NDEBUG\n#error no release\n#endif\n" MAIN);
    write_file("CMakeLists.txt",
               text_of("cmake_minimum_required(VERSION 3.10)\nset(CMAKE_C_COMPILER_FORCED ON)\n"
                       "project(p C)\n%s\noption(WITH_FLY \"\" ON)\n"
                       "if(WITH_FLY)\n  add_subdirectory(src)\nendif()\n",
                       cmake_layouts[_i].top));
    write_file("src/CMakeLists.txt",
               text_of("add_executable(fly ../a.c)\n%s\n", cmake_layouts[_i].inner));
    assert_has(init(), text_of("exe = \"%s\";", cmake_layouts[_i].exe));
    expect(0,
           "sed -n 's/^ *build *= \"\\(.*\\)\";/\\1/p' optmatrix.cfg | sed s/{options}// | sh -e "
           "&& ./%s",
           cmake_layouts[_i].exe);
}
