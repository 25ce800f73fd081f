// `bisect versions --repo` on stand-ins for GCC's and LLVM's trees, which have their layout and
// build a script that calls gcc. Commit 5 of 8 costs pages, and the tag is on a branch.
#include "tests/test.h"

#define COUNTED "$OM compare --out out --metric page-faults --threshold 5 --layout off --rounds 4 "
#define BISECT "$OM bisect versions out --good release --bad main --repo "

static const char history[] =
    "git() { command git -c user.name=test -c user.email=test@example.org \"$@\"; }\n"
    "change() {\n"
    "  printf '#!/bin/sh\\nexec gcc \"$@\" -UPAGES -DPAGES=%d # %s\\n' \"$1\" \"$2\" > cc\n"
    "  git add .; git commit -qm \"$2\"\n"
    "}\n"
    "cd tree; git init -q -b main; git config uploadpack.allowFilter true\n"
    "change 1 Begin; git checkout -qb branch; change 1 Backport; git tag release\n"
    "git checkout -q main\n"
    "for i in $(seq 8); do change $((1 + (i >= 5) * 400)) \"Change $i\"; done\n";

static void store_regression(const char *source, const char *flags)
{
    need_program("git");
    write_file("history.sh", history);
    expect(0, "sh -e history.sh; cp \"$PROGRAMS\"/behave.c %s", source);
    expect(0, COUNTED "'gcc -O1 -w -DSPINS=1 %s' 'gcc -O1 -w -DSPINS=1 -DPAGES=400 %s' -- %s",
           flags, flags, source);
}

// Stand-ins for what only the real tree would use.
#define WITH_TOOLS "PATH=$PWD/tools:$PATH CPLUS_INCLUDE_PATH=$PWD/tools "

static void make_gcc_tree(void)
{
    write_file("tree/configure",
               "#!/bin/sh\necho \"$@\" >> \"$LOG\"\n"
               "printf 'all-%%:\\n\\techo $@ >> $(LOG)\\ninstall-%%:\\n\\tinstall -D ../source/cc "
               "%s/bin/gcc\\n' \"${1#--prefix=}\" > Makefile\n");
    expect(
        0,
        "mkdir tools tree/gcc tree/contrib; chmod +x tree/configure; ln -s /bin/true tools/flex; "
        "ln -s /bin/true tools/bison; touch tools/gmp.h tools/mpfr.h tools/mpc.h; cd tree; "
        "touch gcc/BASE-VER gcc/config.gcc gcc/configure contrib/gcc_update");
}

TEST(gccs_tree_is_configured_once_and_a_partial_clone_is_only_read)
{
    make_gcc_tree();
    store_regression("behave.c", "");
    expect(0, "git clone -q --filter=blob:none \"file://$PWD/tree\" clone; ls -lRA clone > before");
    assert_has(expect(0, WITH_TOOLS "LOG=$PWD/log " BISECT "clone --disk 1e-9").out, "(Change 5)");
    expect(0, "ls -lRA clone | cmp - before");
    expect(0, "[ $(grep -c -e '--enable-languages=c --disable-lto' log) = 1 ]");
    assert_lacks(read_file("log"), "libstdc++");
    expect(0, "[ $(ls out/compilers/*/bin/gcc | wc -l) = 2 ]");
}

TEST(a_cxx_cell_gets_the_library_of_each_commit)
{
    make_gcc_tree();
    write_file("main.cc", "#include <stdlib.h>\n#ifndef PAGES\n#define PAGES 1\n#endif\n"
                          "int main() { volatile char *p = (char *)malloc(PAGES * 4096);\n"
                          "for (int i = 0; i < PAGES; i++) p[i * 4096] = 1; }\n");
    expect(0, "mkdir tree/libatomic; echo libatomic_asneeded.so > tree/libatomic/Makefile.in");
    store_regression("unused.c", "");
    expect(0, COUNTED "'gcc -flto' 'gcc -flto -DPAGES=400' -- main.cc");
    const Ran ran = expect(0, WITH_TOOLS "LOG=$PWD/log " BISECT "tree -v");
    assert_has(ran.out, "(Change 5)");
    assert_has(read_file("log"), "--enable-languages=c,c++ --enable-lto");
    assert_has(read_file("log"), "all-target-libatomic all-target-libstdc++-v3");
    ck_assert(g_regex_match_simple("-rpath,\\S*/out/compilers/\\w+-\\w{12}/lib64", ran.err, 0, 0));
}

TEST(what_a_tree_needs_is_checked_before_anything_is_built)
{
    make_gcc_tree();
    store_regression("behave.c", "");
    write_file("tools/mpc.h", "#error\n");
    assert_has(expect(2, WITH_TOOLS BISECT "tree").err, "apt-get install libmpc-dev");
    expect(1, "test -e out/compilers");
    expect(0,
           "cd tree; git rm -q gcc/BASE-VER; git -c user.name=test -c user.email=test@example.org "
           "commit -qm Other");
    assert_has(expect(2, BISECT "tree").err, "neither GCC's tree nor LLVM's");
}

TEST(llvms_tree_gets_lld_and_the_profile_tools_where_the_cell_needs_them)
{
    write_file("tree/clang/CMakeLists.txt", "");
    write_file("tools/cmake", "#!/bin/sh\necho \"$@\" >> \"$LOG\"\n");
    write_file("tools/ninja", "#!/bin/sh\necho \"$@\" >> \"$LOG\"\n"
                              "install -D ../source/cc \"$WORK/installed/bin/clang\"\n");
    expect(0, "chmod +x tools/*; ln -s /bin/true tools/python3");
    store_regression("behave.c", "-flto -fprofile-use");
    assert_has(expect(0, WITH_TOOLS "LOG=$PWD/log " BISECT "tree").out, "(Change 5)");
    assert_has(read_file("log"),
               "-DLLVM_ENABLE_PROJECTS=clang;lld -DLLVM_ENABLE_RUNTIMES=compiler-rt");
    assert_has(read_file("log"), "install-llvm-profdata");
}
