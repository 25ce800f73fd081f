// Languages, compilers and ways of running that real benchmarks bring.
#include "tests/test.h"

#define QUICK "--out out --rounds 2 --method solo --layout off"

TEST(fortran_modules_are_compiled_before_their_users_beside_c_and_cxx)
{
    need_program("gfortran");
    need_program("g++");
    write_file("a.f90", "program p\nuse sums\ninterface\ninteger function n() bind(c)\nend\n"
                        "end interface\nprint *, total(n())\nend\n");
    write_file("b.f90", "MODULE Sums\r\nuse :: kinds\r\ncontains\r\nreal(wp) function total(n)\r\n"
                        "total = 0\r\ndo i = 1, n\r\ntotal = total + 1.0_wp / i\r\nend do\r\n"
                        "end function\r\nend module\r\n");
    write_file("c.f90", "module kinds ! precision\ninteger, parameter :: wp = 8\nend module\n");
    write_file("d.cc", "#include <string>\nextern \"C\" const char *text();\n"
                       "extern \"C\" int n() { return std::stoi(text()); }\n");
    write_file("e.c", "const char *text(void) { return \"1000000\"; }\n");
    const char *variants = "'gcc -O1' 'gcc -Ofast -fprofile-use' -- *.f90 d.cc e.c";
    expect(3, "$OM compare " QUICK " %s", variants);
    ck_assert_str_eq(text_at(workload_json(), "cells.1.status"), "wrong-output");
    expect(0, "$OM compare " QUICK " --tolerance 1e-9 %s", variants);
    expect(2, "ls *.mod");
}

TEST(templates_and_lambdas_have_readable_names)
{
    need_program("g++");
    need_sampler();
    write_file("a.cc", "namespace geo { template <class T, class F> __attribute__((noinline))\n"
                       "T fold(T n, F f) { T s = 0; for (T i = 0; i < n; i++) s = f(s, i); "
                       "return s; } }\n"
                       "int main() { return geo::fold(20000000L, [](long s, long i)\n"
                       "__attribute__((noinline)) { return s * 3 ^ i; }) == 7; }\n");
    expect(0, "$OM compare " QUICK " 'g++ -O1' 'g++ -O2' -- a.cc");
    const char *report = read_file("out/report.md");
    assert_has(report, "geo::fold<long");
    assert_has(report, "lambda");
    assert_lacks(report, "_ZN");
}

TEST_ALONE(threads_get_atomic_counters_and_all_of_their_cpus)
{
    write_file("a.c", "#define _GNU_SOURCE\n#include <pthread.h>\n#include <sched.h>\n"
                      "#include <stdio.h>\n"
                      "static void *spin(void *p) { for (volatile int i = 0; i < 999999; i++); "
                      "return p; }\n"
                      "int main(void) { pthread_t t; cpu_set_t s; pthread_create(&t, 0, spin, 0);\n"
                      "spin(0); pthread_join(t, 0); sched_getaffinity(0, sizeof s, &s);\n"
                      "printf(\"%d\\n\", CPU_COUNT(&s)); }\n");
    expect(0, "nproc > expected; $OM compare --out out --rounds 2 --layout off --expect expected "
              "--cpus $(taskset -cp $$ | sed 's/.* //') 'gcc -O2' 'gcc -O2 -fprofile-use' -- a.c");
    assert_has(text_at(workload_json(), "cells.1.commands"), "-fprofile-update=atomic");
    ck_assert_str_eq(text_at(workload_json(), "comparisons.0.method"), "solo");
}

TEST(input_environment_and_result_files_reach_every_run)
{
    write_file(
        "a.c",
        "#include <stdio.h>\n#include <stdlib.h>\n"
        "int main(int c, char **v) { int a = 0, b = 0; scanf(\"%d\", &a);\n"
        "fscanf(fopen(v[1], \"r\"), \"%d\", &b);\n"
        "fprintf(fopen(\"result\", \"w\"), \"%d\\n\", a + b + atoi(getenv(\"N\")) + D); }\n");
    expect(0, "echo 1 > one; echo 20 > twenty; echo 321 > right");
    expect(3, "$OM compare " QUICK " --run 'N=300 {exe} twenty < {dir}/one' "
              "--check 'cmp result right' 'gcc -DD=0 -fprofile-use' 'gcc -DD=1' -- a.c");
    ck_assert_str_eq(text_at(workload_json(), "cells.0.status"), "ok");
    ck_assert_str_eq(text_at(workload_json(), "cells.1.status"), "wrong-output");
    expect(2, "ls result");
}

TEST(a_compiler_may_live_in_a_build_tree_or_behind_ccache)
{
    need_program("ccache");
    expect(0, "mkdir -p obj/gcc app; cp \"$CONFIGS\"/cold-func/*.[ch] app");
    write_file("obj/gcc/xgcc", "#!/bin/sh\nexec gcc \"$@\"\n");
    write_file("obj/gcc/cc1", text_of("#!/bin/sh\ntouch '%s/used'\nexec \"$(gcc "
                                      "-print-prog-name=cc1)\" \"$@\"\n",
                                      g_strchomp((char *)sh("pwd").out)));
    write_file("app/Makefile", "app:\n\tgcc *.c -o app\n");
    for (int project = 0; project < 2; project++) {
        expect(0,
               "CCACHE_DIR=$PWD/cache $OM compare " QUICK " --run '{exe} 9 1' "
               "'ccache gcc -O2 -fprofile-use' 'obj/gcc/xgcc -Bobj/gcc/ -O2 -flto' %s",
               project ? "--dir app --build make --exe app" : "-- app/*.c");
        expect(0, "rm used");
    }
}
