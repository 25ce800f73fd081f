#include "tests/test.h"

#define QUICK "--out out --rounds 2 --method solo --layout off"

static const char *const compilers[] = {"gcc", "clang", "clang-19"};

static void copy_kernels(void)
{
    expect(0, "cp \"$CONFIGS\"/cold-func/*.[ch] .");
}

TEST_EACH(every_level_of_lto_and_pgo_builds, compilers)
{
    need_program(compilers[_i]);
    expect(0, "mkdir 'my src' && cp \"$CONFIGS\"/cold-func/*.[ch] 'my src'");
    write_file(
        "my src/a.cfg",
        text_of(
            "compiler = \"%s\"; flags = \"-O2 -w -Werror -Wl,-O1\";"
            "workloads = ({ name = \"k\"; sources = [\"*.[ch]\"]; train = [\"{exe} 3 0\", \"{exe} "
            "2 0\"]; run = \"{exe} 500 1\"; });"
            "axes = { lto = [\"off\", \"on\", \"thin\"]; pgo = [\"off\", \"on\", \"partial\"]; };"
            "exclude = [\"lto=on,pgo=partial\", \"lto=thin,pgo=partial\", \"lto=thin,pgo=off\", "
            "\"lto=on,pgo=off\"];",
            compilers[_i]));
    expect(0, "ls -lR 'my src' > before");
    expect(0, "$OM run 'my src/a.cfg' " QUICK);
    expect(0, "ls -lR 'my src' | cmp - before");
    ck_assert_str_eq(text_at(cell_json("lto=on,pgo=on"), "status"), "ok");
    ck_assert_str_eq(text_at(cell_json("lto=off,pgo=partial"), "status"), "ok");
    ck_assert_str_eq(text_at(cell_json("lto=thin,pgo=on"), _i ? "status" : "detail"),
                     _i ? "ok" : "GCC has no ThinLTO");
    ck_assert_str_eq(text_at(cell_json("lto=thin,pgo=on"), "status"), _i ? "ok" : "skipped");
    // The profile shows in the code: what training missed is set aside, unless it is partial.
    need_sampler();
    const json_t *functions =
        at(find_comparison(workload_json(), "lto=off,pgo=off", "lto=off,pgo=on"), "functions");
    ck_assert_str_eq(text_at(find_by(functions, "name", "scale_block"), "changes.0"), "cold");
    functions =
        at(find_comparison(workload_json(), "lto=off,pgo=off", "lto=off,pgo=partial"), "functions");
    ck_assert_str_ne(text_at(find_by(functions, "name", "scale_block"), "changes.0"), "cold");
}

TEST_EACH(pgo_without_a_profile_is_never_an_ordinary_build, compilers)
{
    need_program(compilers[_i]);
    write_file("deaf", text_of("#!/bin/sh\nfor a; do shift; case $a in -fprofile-use*) ;; *) set "
                               "-- \"$@\" \"$a\";; esac; done\nexec %s \"$@\"",
                               compilers[_i]));
    const char *variants[] = {text_of("%s -w -DABRUPT -fprofile-use", compilers[_i]),
                              "./deaf -fprofile-use",
                              text_of("%s -fprofile-use=nowhere", compilers[_i])};
    const char *details[] = {"training wrote no", "the compiler is not reading the profile",
                             "there is no profile at"};
    expect(3, "$OM compare " QUICK " %s '%s' '%s' '%s' -- \"$PROGRAMS\"/behave.c", compilers[_i],
           variants[0], variants[1], variants[2]);
    for (int i = 0; i < 3; i++) {
        const json_t *cell = cell_json(text_of("variant=%s", variants[i]));
        ck_assert_str_eq(text_at(cell, "status"), "no-profile");
        assert_has(text_at(cell, "detail"), details[i]);
    }
}

TEST_EACH(a_users_profile_is_used_and_a_lost_static_is_noticed, compilers)
{
    const char *cc = compilers[_i];
    need_program(cc);
    copy_kernels();
    const char *merge =
        _i ? text_of("$(%s -print-prog-name=llvm-profdata) merge $p/* -o $p/default.profdata", cc)
           : "true";
    expect(0, "p=good; %s -O2 -fprofile-generate=$p *.c -o app && ./app 5 1 && %s", cc, merge);
    expect(0,
           "p=moved; %s -O2 -fprofile-generate=$p kernels.c main.c $PWD/util.c -o app && ./app 5 1 "
           "&& %s",
           cc, merge);
    expect(3,
           "$OM compare " QUICK
           " --run '{exe} 5 1' '%s -O2 -fprofile-use=good' '%s -O2 -w -fprofile-use=moved' -- *.c",
           cc, cc);
    ck_assert_str_eq(text_at(workload_json(), "cells.0.status"), "ok");
    ck_assert_str_eq(text_at(workload_json(), "cells.1.status"), "no-profile");
    assert_has(text_at(workload_json(), "cells.1.detail"),
               _i ? "the static function seed_of" : "util.c");
}

TEST(lto_that_did_not_run_is_a_failed_build)
{
    need_program("ld.lld");
    expect(3, "$OM compare " QUICK " 'gcc -flto -ffat-lto-objects' 'gcc -flto -ffat-lto-objects "
              "-fuse-ld=lld' -- \"$PROGRAMS\"/behave.c");
    ck_assert_str_eq(text_at(workload_json(), "cells.0.status"), "ok");
    ck_assert_str_eq(text_at(workload_json(), "cells.1.status"), "build-failed");
    assert_has(text_at(workload_json(), "cells.1.detail"), "LTO did not run");
}

static const struct {
    const char *change;
    int links; // one for a plain build, two for one with PGO
} changes[] = {
    {"touch *.c 'in c'/*.h input cc; echo '# note' >> a.cfg; echo > other.h; sed -i 's/exe} 1/exe} "
     "2/' a.cfg",
     0},
    {"echo '#define MORE' >> 'in c/answer.h'", 3},
    {"echo >> main.c", 3},
    {"sed -i s/-O1/-O2/ a.cfg", 3},
    {"echo '# newer' >> cc", 3},
    {"gcc -O2 -c extra.c && ar rc libextra.a extra.o", 3},
    {"echo more >> input", 2},
    {"rm $(grep -l 'fprofile-use' out/builds/*/build.log | sed s/build.log/program/)", 2},
};

TEST_EACH(only_a_changed_ingredient_rebuilds, changes)
{
    write_file("cc",
               "#!/bin/sh\ncase \"$*\" in */program\\ *) echo >> links;; esac\nexec gcc \"$@\"\n");
    write_file("in c/answer.h", "int extra(void);\n");
    write_file("extra.c", "int extra(void) { return 0; }\n");
    write_file("main.c", "#include <answer.h>\nint main(void) { return extra(); }\n");
    write_file("input", "data\n");
    write_file("a.cfg",
               "compiler = \"./cc\"; flags = \"-O1 -I'in c'\"; axes = { pgo = [\"off\", \"on\"]; };"
               "workloads = ({ name = \"w\"; sources = [\"main.c\"]; libs = \"-L. -lextra\"; train "
               "= \"{exe} < {dir}/input\"; run = \"{exe} 1\"; });\n");
    expect(0, "gcc -c extra.c && ar rc libextra.a extra.o && $OM run a.cfg " QUICK " && : > links");
    expect(0, "%s; $OM run a.cfg " QUICK, changes[_i].change);
    ck_assert_int_eq((int)strlen(read_file("links")), changes[_i].links);
}

TEST(cxx_and_fortran_find_their_drivers)
{
    need_program("g++");
    need_program("gfortran");
    write_file("a/util.cc", "#include <string>\nnamespace ns { int size(int n) { return "
                            "std::string(n, 'x').size(); } }");
    write_file("b/util.cc",
               "namespace ns { int size(int); }\nint main() { return ns::size(40) - 40; }");
    write_file("shape.f90", "module shape\ninteger :: sides = 4\nend module\n");
    write_file("main.f90", "use shape\nprint *, sides\nend\n");
    write_file("a.cfg", "compiler = \"gcc\"; axes = { pgo = [\"off\", \"on\"]; }; workloads = ("
                        "{ name = \"cxx\"; sources = [\"*/util.cc\"]; }, { name = \"fortran\"; "
                        "sources = [\"shape.f90\", \"main.f90\"]; });");
    const Ran ran = expect(0, "$OM run a.cfg " QUICK " >/dev/null && $OM report out");
    assert_has(ran.out, "fortran: pgo=on: PGO was trained on the measured run itself");
    ck_assert_str_eq(text_at(read_json("out/report.json"), "workloads.1.cells.1.status"), "ok");
    ck_assert(!g_file_test("shape.mod", G_FILE_TEST_EXISTS));
}
