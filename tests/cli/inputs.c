// A build is reused, and two are called the same, only on evidence.
#include "tests/test.h"

#define QUICK "--out ../out --rounds 2 --method solo --layout off --events task-clock"
#define PLAIN "gcc 'gcc -D_X' -- m.c"
#define PROJECT "--build make --exe app gcc 'gcc -D_X'"

// Shell functions that make m.c print a number from a header or a library.
static const char tools[] =
    "mkdir -p p/sub i/sub lib early; cd p; exec 2>&1\n"
    "printf 'app: m.c\\n\\t$(CC) $(CFLAGS) $(MINE) -o app m.c $(LDLIBS)\\n' > Makefile\n"
    "prints() { printf '#include <stdio.h>\\n%s\\nint main(void) { printf(\"%%d\\\\n\", %s); }\\n' "
    "\"$1\" \"$2\" > m.c; }\n"
    "header() { echo \"#define V $2\" > $1; }\n"
    "object() { echo \"int v(void) { return $1; }\" | gcc -x c -fPIC -c - -o ../lib/v.o; }\n"
    "archive() { object $2; rm -f $1; ar rc$3 $1 ../lib/v.o; }\n"
    "calls() { prints 'int v(void);' 'v()'; }\n";

static const struct {
    const char *before, *change, *arguments;
} changes[] = {
    {"calls; archive ../lib/libv.a 1", "archive ../lib/libv.a 2",
     "--libs '-L ../lib -l:libv.a' " PLAIN},
    {"calls; archive ../lib/libv.a 1; export LIBRARY_PATH=$PWD/../lib", "archive ../lib/libv.a 2",
     "--libs -Wl,-lv " PLAIN},
    {"calls; archive ../lib/libv.a 1 T", "object 2", "--libs '-fuse-ld=gold -L../lib -lv' " PLAIN},
    {"calls; archive ../lib/libv.a 1", "archive ../early/libv.a 2",
     "--libs '-L../early -L../lib -lv' " PLAIN},
    {"prints '#include \"sub/v.h\"' V; header ../i/sub/v.h 1", "header sub/v.h 2",
     "'gcc -I../i' 'gcc -isystem ../i -MMD' -- m.c"},
    {"prints '#if __has_include(<v.h>)\n#define V 2\n#else\n#define V 1\n#endif' V",
     "touch ../i/v.h", "'gcc -I../i' 'gcc -I ../i -D_X' -- m.c"},
    {"prints 'extern char v; __asm__(\".data; v: .incbin \\\"v.bin\\\"; .text\");' 'v - 48'; echo "
     "1 > v.bin",
     "echo 2 > v.bin", PLAIN},
    {"prints 'extern int v;' v; printf '.include \"k.inc\"\\n.data\\n.globl v\\nv: .long K\\n' > "
     "v.s; "
     "echo '.set K,1' > k.inc",
     "echo '.set K,2' > k.inc", PLAIN " v.s"},
    {"prints '' V; echo -DV=1 > inner; echo @inner > outer", "echo -DV=2 > inner",
     "'gcc @outer' 'gcc @outer -D_X' -- m.c"},
    {"prints '' V; export CFLAGS=-DV=1", "CFLAGS=-DV=2", PROJECT},
    {"prints '' V; export MINE=-DV=1", "MINE=-DV=2", PROJECT},
    {"prints '#include <v.h>' V; header ../early/v.h 1; ln -s ../early inc; echo 'MINE = -MMD "
     "-isystem "
     "inc' >> Makefile",
     "header ../early/v.h 2", PROJECT},
    {"prints '#include <v.h>' V; header ../i/v.h 1; echo \"MINE = -I$PWD/../early -I$PWD/../i\" >> "
     "Makefile",
     "header ../early/v.h 2", PROJECT},
    {"calls; archive ../lib/libv.a 1; echo \"LDLIBS = -L$PWD/../lib -lv\" >> Makefile",
     "archive ../lib/libv.a 2", PROJECT},
};

TEST_EACH(a_change_to_whatever_a_build_read_rebuilds_it_and_nothing_else_does, changes)
{
    const char *run = text_of("$OM compare " QUICK " %s", changes[_i].arguments);
    const Ran ran =
        expect(0,
               "%s%s; %s > log; touch ../i/other.h ../lib/libother.a; export UNRELATED=1; "
               "%s > log; %s; %s",
               tools, changes[_i].before, run, text_of("%s 2>../again", run), changes[_i].change,
               text_of("%s > log && cat ../again", run));
    assert_has(ran.out, "reused 2 of 2");
    for (int cell = 0; cell < 2; cell++)
        ck_assert_str_eq(
            expect(0, "%s", text_at(workload_json(), text_of("cells.%d.exe", cell))).out, "2\n");
}

static const struct {
    const char *edited, *arguments;
} edits[] = {{"m.c", "./cc './cc -D_X' -- m.c"},
             {"v.h", "./cc './cc -D_X' -- m.c"},
             {"Makefile", "--build make --exe app ./cc './cc -D_X'"}};

// The compiler itself saves the file and puts it back, as the user might at that moment.
TEST_EACH(a_file_that_is_saved_during_a_build_is_noticed, edits)
{
    // Were its path written in the project, the build could not change it.
    g_autofree char *here = g_get_current_dir();
    g_setenv("HERE", here, TRUE);
    write_file(
        "p/cc",
        text_of("#!/bin/sh\nfile=$HERE/p/%s\n"
                "case \"$*\" in *-D_X*m.c* | *m.c*-D_X*) [ ! -e $HERE/once ] || { rm $HERE/once; "
                "cp -p $file $HERE/kept; echo >> $file; cp -p $HERE/kept $file; };; esac\n"
                "exec gcc \"$@\"\n",
                edits[_i].edited));
    expect(0, "touch once; %s prints '#include \"v.h\"' V; header v.h 1", tools);
    const char *run = text_of("cd p; $OM compare " QUICK " %s", edits[_i].arguments);
    assert_has(expect(4, "%s", run).err, text_of("%s changed during the build", edits[_i].edited));
    expect(0, "%s", run);
    ck_assert_str_eq(text_at(workload_json(), "comparisons.0.method"), "identical");
}

// As `perf record` does, for its cache, to each binary that it samples.
TEST(a_hard_link_to_an_input_disturbs_nothing)
{
    write_file("p/cc", "#!/bin/sh\ncase \"$*\" in *m.c*) ln -f include/v.h ../links/$$;; esac\n"
                       "exec gcc \"$@\"\n");
    expect(0, "mkdir p/include; %s prints '#include \"include/v.h\"' V; header include/v.h 1",
           tools);
    expect(0, "mkdir links; cd p; $OM compare " QUICK " ./cc './cc -D_X' -- m.c; ls ../links/*");
}

TEST(a_log_that_grows_in_a_project_disturbs_nothing)
{
    expect(0, "%s prints '' 1; touch log", tools);
    expect(0, "cd p; $OM compare " QUICK
              " --build \"echo >> $PWD/log; make\" --exe app gcc 'gcc -D_X'");
}

static const struct {
    const char *host, *run, *method;
} neighbours[] = {
    {"puts(\"ok\");", "{exe}", "identical"},
    {"puts(\"ok\");", "LD_LIBRARY_PATH=$(dirname {exe}) {exe}", "solo"},
    {"puts(\"ok\");", "nice {exe}", "solo"},
    {"dlopen(v[0], 1);", "{exe}", "solo"},
    {"fopen(v[0], \"r\");", "{exe}", "solo"},
};

TEST_EACH(a_program_that_may_use_what_lies_beside_it_is_raced, neighbours)
{
    write_file("p/m.c",
               text_of("#include <dlfcn.h>\n#include <stdio.h>\nint main(int c, char **v) { %s }",
                       neighbours[_i].host));
    expect(0,
           "cd p; mkdir old new; gcc m.c -o old/app; cp old/app new; $OM compare " QUICK
           " --prebuilt --run '%s' old/app new/app",
           neighbours[_i].run);
    ck_assert_str_eq(text_at(workload_json(), "comparisons.0.method"), neighbours[_i].method);
}

static const struct {
    const char *rule, *own_build, *problem;
} plugins[] = {
    {"$(CC) -fPIC -shared work.c -o tmp && mv tmp work.so", "true", NULL},
    {"$(CC) -fPIC -c work.c && ld -shared work.o -o work.so", "true", NULL},
    {"$(CC) -fPIC -shared work.c -o work.so", "make", NULL},
    {"/usr/bin/gcc -s -fPIC -shared work.c -o work.so", "true",
     "did not reach work.so, whose source is work.c"},
    {"test -e work.so", "gcc -fPIC -shared work.c -o work.so", "your own build left it"},
};

TEST_EACH(a_projects_plugin_is_the_cells_own_or_is_refused, plugins)
{
    write_file("p/work.c", "#ifndef _X\n#define _X 0\n#endif\nint work(void) { return _X; }\n");
    write_file(
        "p/m.c",
        "#include <dlfcn.h>\n#include <string.h>\nint main(int c, char **v) { char path[4096];\n"
        "strcpy(path, v[0]); strcpy(strrchr(path, '/'), \"/work.so\"); return !dlopen(path, 2); }");
    write_file("p/Makefile", text_of("app:\n\t%s\n\t$(CC) m.c -o app\n", plugins[_i].rule));
    expect(plugins[_i].problem ? 3 : 0, "cd p; %s; $OM compare " QUICK " " PROJECT,
           plugins[_i].own_build);
    if (plugins[_i].problem)
        assert_has(text_at(workload_json(), "cells.1.detail"), plugins[_i].problem);
    else
        ck_assert_str_eq(text_at(workload_json(), "comparisons.0.method"), "solo");
}

static const struct {
    const char *stamp, *source, *problem;
} leftovers[] = {
    {"touch", "sub/work.c", NULL},
    {"date >", "sub/work.c", "did not reach sub/libwork.a, whose source is sub/work.c"},
    {"date >", "../i/work.c", NULL}, // another's library, whose source is not the project's
};

TEST_EACH(a_library_of_the_users_own_build_is_made_again_or_refused, leftovers)
{
    const char *source = leftovers[_i].source;
    expect(0, "%s calls; echo 'int v(void) { return 0; }' > %s; echo 'int other;' > work.c", tools,
           source);
    write_file("p/Makefile",
               text_of("app: sub/.built\n\t$(CC) m.c -Lsub -lwork -o app\nsub/.built: %s\n"
                       "\t$(CC) -c %s -o sub/w.o && ar rcs sub/libwork.a sub/w.o && %s $@\n",
                       *source == '.' ? "" : source, source, leftovers[_i].stamp));
    expect(leftovers[_i].problem ? 3 : 0,
           "cd p; make; $OM compare " QUICK " --build make --exe app gcc 'gcc -O2'");
    if (leftovers[_i].problem)
        assert_has(text_at(workload_json(), "cells.1.detail"), leftovers[_i].problem);
    ck_assert_int_eq(sh("grep -qa work.c out/builds/*/calls/[0-9]*").status, _i == 0 ? 0 : 1);
}
