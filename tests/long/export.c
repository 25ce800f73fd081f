// What `export` writes, used as a user would: in a tree elsewhere, with the results gone.
#include "tests/test.h"

// Static functions in a source and in a header, an indirect call, and a source that never runs.
static void write_project(void)
{
    expect(0, "mkdir -p app/src app/inc");
    write_file("app/inc/mix.h", "static __attribute__((noinline)) long mix(long x)\n"
                                "{ long s = 0; for (int i = 0; i < 16; i++) s += x % 97 == 1 ? x / "
                                "(i + 3) : x ^ i; return s; }\n"
                                "long work(long n);\n");
    write_file(
        "app/src/work.c",
        "#include \"mix.h\"\n"
        "static long often(long x) { return mix(x) + 1; }\n"
        "static long seldom(long x) { long s = 0; while (x) s += x % 7, x /= 3; return s; }\n"
        "static long (*volatile steps[])(long) = {often, seldom};\n"
        "static __attribute__((noinline)) long step(long i) { return steps[i % 999 == 0](i); }\n"
        "long work(long n) { long s = 0; for (long i = 0; i < n; i++) s += step(i); return s; }\n");
    write_file("app/src/main.c", "#include <stdio.h>\n#include \"mix.h\"\n"
                                 "int main(void) { printf(\"%ld\\n\", work(400000) + mix(1)); }\n");
    write_file("app/src/idle.c", "int idle(int x) { return 3 * x; }\n");
    write_file("app/Makefile",
               "CC = gcc\nCFLAGS = -O1 -MMD\n"
               "prog: src/main.o src/work.o libidle.a\n\t$(CC) $^ $(LDFLAGS) -o $@\n"
               "libidle.a: src/idle.o\n\t$(AR) rc $@ $^\n"
               "%.o: %.c\n\t$(CC) $(CFLAGS) -Iinc -c $< -o $@\n");
    write_file("app/CMakeLists.txt",
               "cmake_minimum_required(VERSION 3.13)\nproject(app C)\ninclude_directories(inc)\n"
               "add_library(idle src/idle.c)\nadd_executable(prog src/main.c src/work.c)\n"
               "target_link_libraries(prog idle)\n");
}

static const char *const
    as_sources = "sources = [\"app/src/main.c\", \"app/src/work.c\"]; flags = \"-Iapp/inc\";",
    *const as_make = "dir = \"app\"; build = \"make\"; exe = \"prog\";",
    *const as_cmake = "dir = \"app\"; exe = \"b/prog\"; build = \"cmake -B b && cmake --build b\";";

// Leaves the measured code in measured.text, the export in `to`, and the tree in "my tree".
static void measure_and_export(const char *compiler, const char *workload, const char *axes,
                               const char *to)
{
    need_program(compiler);
    write_project();
    write_file("e.cfg", text_of("compiler = \"%s\"; flags = \"-O2\"; axes = { %s };\n"
                                "workloads = ({ name = \"app\"; run = \"{exe}\"; %s });\n",
                                compiler, axes, workload));
    expect(0, "$OM run e.cfg --out out --rounds 2 --layout off");
    assert_has(expect(0, "$OM export out --to '%s'", to).out, "gave the code that was measured");
    expect(0, "objcopy -Obinary -j.text '%s' measured.text",
           text_at(workload_json(), "cells.0.exe"));
    expect(0, "rm -r out && mv app 'my tree'");
}

static void assert_builds_measured_code(const char *build, const char *program)
{
    const Ran ran =
        expect(0, "rm -rf 'a copy' && cp -r 'my tree' 'a copy' && cd 'a copy' && %s", build);
    // A workload of plain sources leaves idle.c out, and so has no profile for it.
    const gboolean lacks_idle = text_has(read_file("e.cfg"), "sources");
    const char *warning = strstr(ran.err, "warning");
    ck_assert_msg(lacks_idle ? warning && text_has(ran.err, "idle.c was not built for training") &&
                                   !strstr(warning + 1, "warning")
                             : !warning,
                  "%s", ran.err);
    expect(0, "objcopy -Obinary -j.text 'a copy/%s' built.text && cmp built.text measured.text",
           program);
}

static const struct {
    const char *compiler, *const *workload, *axes;
} cases[] = {
    {"gcc", &as_sources, "pgo = [\"on\"];"},
    {"gcc", &as_make, "pgo = [\"on\"];"},
    {"gcc", &as_cmake, "lto = [\"on\"]; pgo = [\"on\"];"},
    {"clang-19", &as_sources, "lto = [\"thin\"]; pgo = [\"on\"];"},
    {"clang-19", &as_cmake, "pgo = [\"on\"];"},
};

TEST_EACH(make_and_cmake_give_the_measured_code_anywhere, cases)
{
    need_program("cmake");
    measure_and_export(cases[_i].compiler, *cases[_i].workload, cases[_i].axes, "to ship");
    assert_builds_measured_code(". '../to ship/env.sh' && make", "prog");
    expect(0, "tr -d '\\n' < 'a copy/src/work.d' | grep -q '^src/work.o:.* inc/mix.h'");
    assert_builds_measured_code(_i % 2 ? ". '../to ship/env.sh' && cmake . && make"
                                       : "cmake -B else -DCMAKE_TOOLCHAIN_FILE=\"$PWD/../to "
                                         "ship/toolchain.cmake\" && cmake --build else",
                                _i % 2 ? "prog" : "else/prog");
    if (cases[_i].workload == &as_sources) {
        expect(0, "cp -r 'my tree' app && 'to ship/train.sh'");
        assert_builds_measured_code(". '../to ship/env.sh' && make", "prog");
    }
    // Without the profile the code is another, or those would show nothing.
    expect(1,
           "cd 'a copy' && %s -O2 %s -Iinc src/main.c src/work.c && objcopy -Obinary -j.text a.out "
           "t && cmp -s t ../measured.text",
           cases[_i].compiler,
           _i == 2   ? "-flto"
           : _i == 3 ? "-flto=thin -fuse-ld=lld-19"
                     : "");
}

static const char *const compilers[] = {"gcc", "clang-19"};

TEST_EACH(a_profile_that_no_longer_fits_is_loud_until_it_is_trained_again, compilers)
{
    measure_and_export(compilers[_i], as_make, "pgo = [\"on\"];", "ship");
    assert_builds_measured_code(
        ". ../ship/env.sh && $CC $CFLAGS -Iinc src/main.c src/work.c $LDFLAGS -o p", "p");
    assert_has(expect(0, "cd 'a copy' && gcc -Iinc -c src/main.c src/work.c && touch -d yesterday "
                         "work.o && . ../ship/env.sh && $CC main.o work.o")
                   .err,
               "work.o is older than the profile");

    expect(0, "cd 'my tree' && sed -i 's/s += step(i)/if (i %% 5) s += step(i)/' src/work.c && "
              "echo 'int extra(void) { return 1; }' > src/extra.c && sed -i 's|^prog:|& "
              "src/extra.o|' Makefile");
    const char *messages = sh("cd 'my tree' && . ../ship/env.sh && make -k").err;
    assert_has(messages, "src/extra.c was not built for training");
    assert_has(messages, _i ? "hash mismatch" : "coverage-mismatch");

    expect(1, "cd 'my tree' && cp -r ../ship/profile ../before && ../ship/train.sh false prog");
    expect(1, "cd 'my tree' && TMPDIR=/nonexistent ../ship/train.sh");
    expect(0, "diff -r before ship/profile && mkdir mine && ln -s \"$PWD/mine\" 'my tree/link'");
    expect(0, "cd 'my tree' && git init -q --separate-git-dir ../repo && "
              "git -c user.name=a -c user.email=a@b commit -qm first --allow-empty && "
              "../ship/train.sh 'touch link/made && git tag made && make' prog && "
              "test ! -e ../mine/made -a -z \"$(git tag)\"");
    assert_lacks(expect(0, "cd 'my tree' && . ../ship/env.sh && make -B").err, "warning");
    expect(0, "rm -r ship/profile");
    assert_has(expect(2, "cd 'my tree' && . ../ship/env.sh && make -B").err, "the profile is gone");
}

TEST_EACH(a_renamed_function_draws_a_warning_and_a_new_comment_does_not, compilers)
{
    measure_and_export(compilers[_i], as_make, "pgo = [\"on\"];", "ship");
    const char *make = "cd 'my tree' && . ../ship/env.sh && make -B";
    // GCC's counts are tied to the lines of their functions too.
    assert_lacks(
        expect(0, "sed -i '%s // new' 'my tree/inc/mix.h' && %s", _i ? "1i" : "$a", make).err,
        "warning");
    const char *messages =
        expect(0, "sed -i s/seldom/rarely/ 'my tree/src/work.c' && %s", make).err;
    assert_has(messages, "warning");
    assert_has(messages, "rarely");
}

static const char *const cache_settings[] = {"CCACHE_DIRECT=1", "CCACHE_NODIRECT=1",
                                             "CCACHE_DEPEND=1"};

TEST_EACH(a_compiler_cache_does_not_hide_a_new_profile, cache_settings)
{
    need_program("ccache");
    measure_and_export("gcc", as_sources, "pgo = [\"on\"];", "ship");
    const char *setup = text_of("export %s CCACHE_COMPILERCHECK=content CCACHE_DIR=$PWD/cache "
                                "CCACHE_SLOPPINESS=include_file_mtime,include_file_ctime; cd app",
                                cache_settings[_i]),
               *compile = "../ship/bin/gcc -MD -Iinc -c src/work.c -o";
    expect(0, "mv 'my tree' app; %s && ccache %s w.o && mv w.o old.o && ccache %s w.o", setup,
           compile, compile);
    assert_has(expect(0, "%s && ccache --print-stats | grep _cache_hit", setup).out, "hit 1");
    expect(0,
           "sed -i s/400000/4/ app/src/main.c && echo mine > ship/profile/notes && ship/train.sh");
    expect(
        0,
        "%s && ccache %s w.o && mv w.o cached.o && %s w.o && cmp w.o cached.o && ! cmp w.o old.o",
        setup, compile, compile);
    expect(0, "test -s ship/profile/notes -a ! -e ship/profile/1");
}

TEST(a_file_that_the_project_keeps_out_of_lto_stays_out)
{
    measure_and_export(
        "gcc",
        "dir = \"app\"; exe = \"prog\"; build = \"make src/work.o CFLAGS=-fno-lto && make\";",
        "lto = [\"on\"];", "ship");
    assert_builds_measured_code(". ../ship/env.sh && make src/work.o CFLAGS=-fno-lto && make",
                                "prog");
}

TEST(a_second_export_keeps_what_the_user_made)
{
    write_project();
    write_file("e.cfg", text_of("compiler = \"gcc\"; flags = \"-O2\"; axes = { pgo = [\"on\"]; }; "
                                "workloads = ({ name = \"a\"; %s });\n",
                                as_sources));
    expect(0, "$OM run e.cfg --out out --rounds 2 && $OM export out --to ship && $OM export out "
              "--to ship/v1");
    expect(0, "echo '# mine' | tee -a ship/train.sh ship/bin/app ship/profile/notes");
    assert_has(expect(0, "$OM export out --to ship").err, "ship/train.sh is kept");
    expect(0, "grep -l mine ship/train.sh ship/bin/app ship/profile/notes | wc -l | grep 3 && test "
              "-x ship/v1/train.sh");
    // A profile that the user has trained is not mixed with the measured one.
    expect(0, "ship/train.sh && cp -r ship/profile trained && $OM export out --to ship");
    expect(0, "diff -r trained ship/profile.1 && diff -r -x stamp.h ship/profile ship/v1/profile");
}

TEST(a_projects_default_flags_are_not_displaced)
{
    write_project();
    expect(0, "sed -i 's/^CFLAGS = .*/CFLAGS ?= -funroll-all-loops/' app/Makefile");
    write_file("e.cfg", text_of("compiler = \"gcc\"; axes = { opt = [\"-O2\"]; }; workloads = ({ "
                                "name = \"app\"; %s });\n",
                                as_make));
    expect(0, "$OM run e.cfg --out out --rounds 2 && $OM export out --to ship");
    expect(0, "objcopy -Obinary -j.text '%s' measured.text && mv app 'my tree'",
           text_at(workload_json(), "cells.0.exe"));
    assert_builds_measured_code(". ../ship/env.sh && make", "prog");
}

TEST(a_suite_has_an_export_for_each_profile_and_no_file_of_the_users_is_lost)
{
    write_project();
    write_file("e.cfg",
               text_of("compiler = \"gcc\"; flags = \"-O2\"; axes = { pgo = [\"off\", "
                       "\"on\"]; }; defaults = { %s };\n"
                       "workloads = ({ name = \"a\"; run = \"{exe} a\"; }, { name = "
                       "\"b\"; run = \"{exe} b\"; }, { name = \"B\"; run = \"{exe} c\"; });\n",
                       as_sources));
    expect(0, "$OM run e.cfg --out out --rounds 2 --layout off");
    assert_has(expect(0, "$OM export out --to ship --cell pgo=on").out, "so each has a folder");
    expect(0, "test -s ship/a/profile/units -a -s ship/b/profile/units && echo mine > ship/notes");
    expect(0, "test -s ship/B@*/profile/units && cp -r ship/a ship/copy");
    expect(0, "$OM export out --to ship --cell pgo=off && test -e ship/env.sh -a -e ship/notes -a "
              "! -e ship/a -a -e ship/copy/env.sh");
    expect(0, "$OM export out --to ship --cell pgo=on --workload b && test -s ship/profile/units");
    assert_has(expect(2, "echo mine > app/README.md && $OM export out --to app --cell pgo=off").err,
               "has a 'README.md' of its own");
    assert_has(expect(2, ". ship/env.sh && $OM run e.cfg --out out").err, "use another shell");
    assert_has(expect(2, "$OM export out --to ship --workload c").err, "there is no workload 'c'");
    assert_has(expect(2, "sed -i s/400000/500000/ app/src/main.c && $OM export out --to ship").err,
               "no longer builds into what was measured");
}

static const struct {
    const char *compiler, *axes, *tool;
} kinds[] = {
    {"clang-19", "lto = [\"thin\"]; pgo = [\"cs\"];", "llvm-profdata-19"},
    {"clang-19", "pgo = [\"sample\"]; linker = [\"gold\"];", "ld.gold"},
    {"gcc", "pgo = [\"on\"]; bolt = [\"on\"];", "llvm-bolt-19"},
};

TEST_EACH(every_kind_of_training_can_be_done_again, kinds)
{
    need_program(kinds[_i].tool);
    need_sampler();
    // Sampling needs a longer run.
    const char *train =
        strstr(kinds[_i].axes, "sample") ? "train = \"for i in $(seq 20); do {exe}; done\";" : "";
    measure_and_export(kinds[_i].compiler, text_of("%s %s", as_make, train), kinds[_i].axes,
                       "to ship");
    const gboolean bolt = strstr(kinds[_i].axes, "bolt") != NULL;
    if (!bolt)
        assert_builds_measured_code(". '../to ship/env.sh' && make", "prog");
    expect(
        0,
        "cd 'my tree' && '../to ship/train.sh' && . '../to ship/env.sh' && make && ./prog > right");
    if (bolt)
        expect(0, "cd 'my tree' && '../to ship/bolt.sh' prog && grep -q note.bolt_info prog && "
                  "./prog | cmp - right");
}

static const struct {
    const char *compiler, *workload, *axes, *file;
} upstreams[] = {
    {"gcc", "build = \"make {options}\"; exe = \"prog\";",
     "pgo = [\"partial\"]; v = ({ name = \"v\"; options = \"V=1\"; });", "pgo.mk"},
    {"clang-19", "build = \"cmake -S {dir} -B b && cmake --build b\"; exe = \"b/prog\";",
     "lto = [\"thin\"]; pgo = [\"on\"];", "pgo.cmake"},
};

TEST_EACH(the_files_for_upstream_build_the_measured_program_by_themselves, upstreams)
{
    need_program(upstreams[_i].compiler);
    need_program("cmake");
    write_project();
    write_file("outside/input", "1");
    write_file(
        "e.cfg",
        text_of(
            "compiler = \"%s\"; flags = \"-O2\"; axes = { %s };\n"
            "workloads = ({ dir = \"app\"; %s setup = \"cat {dir}/../outside/input >{data}/a\";\n"
            "train = \"test -s {data}/a &&\\n {exe} \\\"$0\\\"\"; });\n",
            upstreams[_i].compiler, upstreams[_i].axes, upstreams[_i].workload));
    const char *said =
        expect(0, "$OM run e.cfg --out out --rounds 2 && $OM export out --to ship").out;
    assert_has(said, text_of("%s fits this project. A build with it gives the very program",
                             upstreams[_i].file));
    assert_has(said, "Put input into pgo-input/");
    expect(1, "grep -i -e \"$PWD\" -e optmatrix -e /usr ship/upstream/*");
    expect(0, "for f in ship/upstream/*; do test $(wc -l <$f) -le 50 || exit; done");
}

// The wrappers reach a Makefile that has no use for CFLAGS, and pgo.mk does not.
TEST(export_says_when_the_files_for_upstream_lose_the_gain)
{
    write_project();
    write_file("app/Makefile", "prog:\n\t$(CC) -Iinc src/*.c -o prog\n");
    write_file("e.cfg", text_of("compiler = \"gcc\"; axes = { opt = [\"-O0\", \"-O2\"]; };\n"
                                "workloads = ({ %s });\n",
                                as_make));
    expect(
        0,
        "sed -i 's/^static __attr.* long mix/static long mix/; s/x %% 97 == 1/0/' app/inc/mix.h");
    assert_has(
        expect(0, "$OM run e.cfg --out out --rounds 8 --layout off && $OM export out --to ship")
            .out,
        "A build with it falls short of the measured gain");
}
