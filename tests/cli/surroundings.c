// What surrounds a run: setup, prepare, env, and a workload's own flags and defaults.
#include "tests/test.h"

#define QUICK "--out out --rounds 2 --layout off "

// It uses up its input, so a run without `prepare` fails.
static const char eater[] =
    "#include <stdio.h>\n#include <stdlib.h>\n"
    "int main(void) { int n; FILE *in = fopen(\"input\", \"r\");\n"
    "    if (!in || fscanf(in, \"%d\", &n) != 1 || remove(\"input\")) return 1;\n"
    "    printf(\"%d %s %d\\n\", n, getenv(\"WORD\"), OWN); }\n";

static const char eating[] =
    "defaults = { sources = \"eater.c\"; flags = \"-DOWN=1\"; env = [\"WORD=it's $a b\"];\n"
    "    setup = \"echo >> $HERE/setups; cat seed > {data}/input\";\n"
    "    prepare = \"cp {data}/input .\"; expect = \"first\"; };\n"
    "workloads = ( { name = \"a\"; }, { name = \"b\"; flags = \"-DOWN=2\"; check = \"grep -q 'b "
    "2$'\"; } );\n"
    "axes = { pgo = [\"off\", \"on\"]; };\n";

TEST(setup_runs_once_and_prepare_before_each_run)
{
    write_file("a b/eater.c", eater);
    write_file("a b/e.cfg", eating);
    write_file("a b/seed", "5\n");
    write_file("a b/first", "5 it's $a b 1\n");
#define RUN "HERE=$PWD $OM run 'a b/e.cfg' " QUICK "--metric compile-time"
    expect(0, RUN);
    ck_assert_str_eq(read_file("setups"), "\n");
    const Ran pasted = expect(0, "export HERE=$PWD; $OM plan 'a b/e.cfg' --out planned | sh -e");
    assert_has(pasted.out, "5 it's $a b 1 5 it's $a b 1 5 it's $a b 1 5 it's $a b 2");
    write_file("a b/seed", "6\n");
    assert_has(expect(3, RUN).out, "6 it's");
}

TEST(a_setup_or_prepare_that_fails_says_so)
{
    write_file("m.c", "int main(void) {}\n");
    assert_has(
        expect(2, "$OM compare " QUICK "--setup 'echo no input; false' gcc 'gcc -O1' -- m.c").err,
        "(echo no input; false) exited with status 1: no input");
    expect(3, "$OM compare " QUICK "--prepare 'echo no room; false' gcc 'gcc -O1' -- m.c");
    assert_has(text_at(workload_json(), "cells.0.detail"),
               "'prepare' (echo no room; false) exited");
    assert_has(read_file(text_at(workload_json(), "cells.0.log")), "no room");
}

// The library slows each call, and notes the programs that load it.
static void write_allocators(const char *run, const char *preload, const char *flags)
{
    write_file("m.c", "#include <stdlib.h>\nvoid *volatile p;\n"
                      "int main(void) { for (int i = 0; i < 200000; i++) free(p = malloc(9)); }\n");
    write_file("slow.c",
               "#define _GNU_SOURCE\n#include <errno.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
               "void *__libc_malloc(size_t);\n"
               "void *malloc(size_t n) { for (volatile int i = 0; i < 200; i++); return "
               "__libc_malloc(n); }\n"
               "__attribute__((constructor)) static void note(void) {\n"
               "    FILE *out = fopen(getenv(\"LOADERS\"), \"a\");\n"
               "    fprintf(out, \"%s\\n\", program_invocation_short_name); fclose(out); }\n");
    write_file("e.cfg", text_of("flags = \"-O1 %s\"; workloads = { sources = \"m.c\"; run = "
                                "\"%s\"; prepare = \"/bin/true\"; };\n"
                                "axes = { malloc = ( { name = \"libc\"; env = []; },\n"
                                "    { name = \"slow\"; env = \"LD_PRELOAD=%s\"; } ); };\n",
                                flags, run, preload));
    expect(0, "gcc -O1 -shared -fPIC slow.c -o slow.so");
}

static const char *const runs[] = {"{exe}", "{exe} < /dev/null"};

TEST_EACH(an_allocator_is_an_axis_with_one_build, runs)
{
    write_allocators(runs[_i], "{dir}/slow.so", "");
    const Ran ran =
        expect(0, "LOADERS=$PWD/loaders $OM run e.cfg --out out --rounds 6 --layout off");
    ck_assert_str_eq(text_at(workload_json(), "cells.0.exe"),
                     text_at(workload_json(), "cells.1.exe"));
    ck_assert_str_eq(text_at(workload_json(), "comparisons.0.verdict"), "slower");
    ck_assert_str_eq(text_at(workload_json(), "cells.1.env.0"), "LD_PRELOAD={dir}/slow.so");
    ck_assert_str_eq(expect(0, "sort -u loaders").out, "program\n");
    if (_i)
        return;
    assert_has(expect(2, "$OM bisect cure out").err, "runs with LD_PRELOAD={dir}/slow.so");
    need_sampler();
    assert_has(ran.out, "The environment differs");
    expect(0,
           "export LOADERS=$PWD/loaders; $OM why out && cp -rL out/bug bug && rm -r out slow.so && "
           "ROUNDS=3 "
           "sh bug/reproduce.sh | awk '$1 == \"ratio\" && $2 > 1' | grep ratio");
}

static const struct {
    const char *preload, *flags, *detail;
} idle_preloads[] = {{"{dir}/absent.so", "", "LD_PRELOAD cannot load"},
                     {"{dir}/slow.so", "-static", "linked statically"}};

TEST_EACH(a_preload_that_would_do_nothing_fails_its_cell, idle_preloads)
{
    write_allocators("{exe}", idle_preloads[_i].preload, idle_preloads[_i].flags);
    expect(3, "$OM run e.cfg " QUICK "--metric compile-time");
    ck_assert_str_eq(text_at(workload_json(), "cells.0.status"), "ok");
    assert_has(text_at(workload_json(), "cells.1.detail"), idle_preloads[_i].detail);
}

TEST(a_levels_env_reaches_its_training)
{
    write_file("m.c", "#include <stdlib.h>\nint main(void) { for (volatile int i = "
                      "atoi(getenv(\"N\")); i; i--); }\n");
    write_file("e.cfg", "flags = \"-O1 -fprofile-use\"; workloads = { sources = \"m.c\"; env = "
                        "\"N=1\"; run = \"{exe}\"; };\n"
                        "axes = { n = ( { name = \"a\"; env = \"N=4321\"; }, { name = \"b\"; env = "
                        "\"N=8765\"; } ); };\n");
    expect(0, "$OM run e.cfg " QUICK "--metric compile-time");
    for (int cell = 0; cell < 2; cell++)
        assert_has(expect(0, "find \"$(dirname '%s')\" -name '*.gcda' | xargs gcov-dump -l",
                          text_at(workload_json(), text_of("cells.%d.exe", cell)))
                       .out,
                   cell ? "8765" : "4321");
}
