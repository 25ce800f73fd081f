#include "tests/test.h"

#define BRIEFLY "--out out --layout off --rounds 6 "

static const char *const builds[] = {"gcc -O3", "clang -O3", "clang -O3 -flto"};

TEST_EACH(a_bug_is_ready_to_file_and_reproduces_without_the_sources, builds)
{
    need_program(_i ? "clang" : "gcc");
    need_sampler();
    expect(
        0,
        "mkdir -p home/src && cp \"$CONFIGS\"/alias-slow/*.c home/src && echo 6000 > home/src/n");
    expect(0,
           "$OM compare " BRIEFLY "--run '{exe} $(cat home/src/n)' \"%s -I$PWD/home/src\" "
           "\"%s -I$PWD/home/src -fno-strict-aliasing\" -- \"$PWD\"/home/src/*.c",
           builds[_i], builds[_i]);
    const char *advice = expect(0, "HOME=$PWD/home $OM bug out").out;
    assert_has(advice, _i ? "out/bug/attachments.tar.gz" : "out/bug/attachments.tar.xz");
    assert_has(advice, "no compiler bug");
    expect(
        0,
        "tar xf out/bug/attachments.tar.* && mv bug elsewhere && "
        "cp out/bug/title.txt out/bug/issue.md out/bug/bugzilla.txt elsewhere && rm -r home out");
    expect(1, "grep -Ei 'no compiler bug|budget|ps -eo|PGO|\\{exe' elsewhere/issue.md");
    expect(0, "test $(wc -l < elsewhere/bugzilla.txt) -le 150");
    assert_has(read_file("elsewhere/issue.md"), _i ? "labels: missed-optimization" : "component: ");
    assert_has(read_file("elsewhere/title.txt"), "with -fno-strict-aliasing, likely cause: ");
    assert_lacks(read_file("elsewhere/title.txt"), "home/src");
    assert_has(read_file("elsewhere/issue.md"), "-I./home/src");
    assert_has(read_file("elsewhere/issue.md"), "**Cause (likely):** in `blend`");
    assert_has(read_file("elsewhere/cell/blend.txt"), "of the samples: a loop");
    assert_has(read_file("elsewhere/cell/compiler-v.txt"), " version ");
    assert_has(read_file("elsewhere/cell/main.i"), "blend");
    if (_i)
        assert_has(read_file("elsewhere/base/blend.ll"), "define ");
    expect(1, "grep '.\\{80\\}' elsewhere/bugzilla.txt");
    expect(1, "grep -Fw -e \"$PWD\" -e \"$(uname -n)\" elsewhere/bugzilla.txt elsewhere/issue.md");
    expect(0, "cd /; ROUNDS=3 sh \"$OLDPWD\"/elsewhere/reproduce.sh | awk '$1 == \"ratio\" && $2 > "
              "1' | grep ratio");
}

static const struct {
    const char *flags, *title;
} releases[] = {{" -w -g", "[59 Regression] "}, {" -DOTHER", ""}};

TEST_EACH(a_later_compiler_at_a_relative_path_regresses_only_with_equal_flags, releases)
{
    write_file("new/gcc", "#!/bin/sh\n[ \"$1\" != -v ] || exec echo gcc version 59.1.0\n"
                          "exec gcc -DSLOW \"$@\"\n");
    write_file("old/gcc", "#!/bin/sh\n[ \"$1\" != -v ] || exec echo gcc version 58.1.0\n"
                          "exec gcc \"$@\"\n");
    write_file(
        "main.c",
        "int main(void) {\n#ifdef SLOW\nfor (volatile int i = 0; i < 30000000; i++);\n#endif\n}\n");
    expect(0,
           "chmod +x */gcc; $OM compare " BRIEFLY
           "'old/gcc -O1 -DSMALL' 'new/gcc -O1 -DSMALL%s' -- main.c",
           releases[_i].flags);
    const char *title = expect(0, "$OM bug out").out;
    ck_assert_int_eq(text_has(title, "Regression"), *releases[_i].title != '\0');
    ck_assert(g_str_has_prefix(title, releases[_i].title));
    assert_has(read_file("out/bug/title.txt"),
               _i ? " at -O1 with GCC 59 -DOTHER against GCC " : " at -O1");
    expect(1, "grep -e ' -w' -e SMALL out/bug/title.txt");
    ck_assert_str_eq(expect(0, "grep -o new/gcc out/bug/issue.md").out, "new/gcc\n");
    assert_has(expect(0, "ROUNDS=1 sh out/bug/reproduce.sh").out, "ratio");
    assert_has(expect(2, "ROUNDS=0 sh out/bug/reproduce.sh").err, "1 or more");
    assert_has(expect(2, "$OM bug out --pair 'old/gcc -O1 -DSMALL' 'gcc -O2 -DSMALL'").err,
               "did you mean 'old/gcc -O1 -DSMALL'");
}

TEST(hostile_names_stay_text_in_every_output)
{
    need_sampler();
    need_program("cmark-gfm");
    const char *folder = "é 'a\" $(touch pwned) <b>|`";
    write_file(text_of("%s/it's $(touch pwned).c", folder),
               read_file(text_of("%s/behave.c", g_getenv("PROGRAMS"))));
    write_file(
        text_of("%s/a.cfg", folder),
        "title = \"<script>alert(1)</script>\"; flags = \"-O1 '-DX=$(touch pwned)'\";\n"
        "workloads = ({ name = \"=1+1|<img src=x>```\\x1b[2J'); DROP TABLE runs;--\"; sources = "
        "\"*.c\";\n"
        "  run = \"{exe} <<'END'\\n```\\nEND\"; });\n"
        "axes = { n = ({ name = \"<i>|\"; flags = \"-DSPINS=3000000\"; },\n"
        "              { name = \"@x`*\"; flags = \"-DSPINS=9000000 -fprofile-use\"; }); };");
    expect(0, "$OM run */a.cfg " BRIEFLY
              "> text 2>&1; $OM bug out >> text && ROUNDS=1 sh out/bug/reproduce.sh");
    expect(1, "find . | grep '/pwned$'");
    expect(1, "$OM report out | cat - text out/bug/*.txt | grep \"$(printf '\\033')\"");
    const char *pages[] = {"$OM report out --format html",
                           "cmark-gfm --unsafe -e table out/report.md",
                           "cmark-gfm --unsafe -e table out/bug/issue.md"};
    for (gsize i = 0; i < G_N_ELEMENTS(pages); i++) {
        const char *html = expect(0, "%s", pages[i]).out;
        assert_has(html, i < 2 ? "&lt;i&gt;|" : "|&lt;img src=x&gt;");
        assert_lacks(html, "<script");
        assert_lacks(html, "<img");
    }
    assert_has(expect(0, "$OM report out --format csv").out, "'=1+1");
}

TEST(the_html_page_draws_and_needs_nothing_else)
{
    need_program("sqlite3");
    expect(0, "mkdir out; sqlite3 out/results.db < \"$ROOT\"/tests/data/format-1.sql");
    const char *html = expect(0, "$OM report out --format html").out;
    assert_has(html, "<svg");
    assert_has(html, "prefers-color-scheme");
    assert_has(html, "▼");
    assert_has(html, "compare.c:5");
    ck_assert(!g_regex_match_simple("\\b(src|href)=|url\\(|@import", html, 0, 0));
}

TEST(without_its_sources_a_bug_says_that_it_has_no_reproducer)
{
    need_program("sqlite3");
    expect(0, "mkdir out; sqlite3 out/results.db < \"$ROOT\"/tests/data/format-1.sql");
    assert_has(expect(0, "$OM bug out").err, "there is no reproducer");
    assert_has(read_file("out/bug/bugzilla.txt"), "with --param=ipa-cp-eval-threshold=1, ");
    assert_has(expect(0, "$OM bug out --pair lto=off lto=on").out, "change of mcf");
    assert_has(expect(2, "$OM bug out --pair lto=on lto=on").err, "one cell twice");
}

static const struct {
    const char *make, *libs;
} libraries[] = {
    {"gcc -c v.c && ar rc libv.a v.o", "../lib/libv.a"},
    {"gcc -shared -fPIC v.c -Wl,-soname,libv.so.1 -o libv.so.1 && ln -s libv.so.1 libv.so",
     "-L$PWD/../lib -lv -Wl,-rpath,$PWD/../lib"}};

TEST_EACH(the_reproducer_brings_libraries_counts_the_metric_and_trains_quietly, libraries)
{
    need_program("perf");
    need_sampler();
    write_file("lib/v.c", "int pages(void) { return 2000; }\n");
    write_file("app/main.c",
               "#include <stdio.h>\nint pages(void);\nvolatile char m[1 << 25];\n"
               "int main(void) { for (int i = 0; i < N * pages(); i++) m[i << 12] = 1;\n"
               "puts(\"chatter\"); }\n");
    expect(0, "cd lib && %s", libraries[_i].make);
    expect(0,
           "cd app && $OM compare " BRIEFLY "--metric page-faults:u --libs \"%s\" 'gcc -O1 -DN=0' "
           "'gcc -O1 -DN=1 -fprofile-use' -- main.c && $OM bug out",
           libraries[_i].libs);
    const char *said =
        expect(0, "cp -rH app/out/bug . && rm -r app lib && ROUNDS=1 sh bug/reproduce.sh 2>&1").out;
    assert_has(said, " page-faults:u\nratio ");
    assert_lacks(said, "ratio 0");
    assert_lacks(said, "chatter");
    // The profile fits the preprocessed source.
    expect(0, "cd bug/cell && gcc -O1 -fprofile-use -Werror=missing-profile -c main.i");
}

TEST(a_second_bug_keeps_what_was_edited_and_replaces_the_rest)
{
    need_program("sqlite3");
    expect(0, "mkdir -p out/bug; sqlite3 out/results.db < \"$ROOT\"/tests/data/format-1.sql");
    write_file("out/bug/issue.md", "from the first release");
    write_file("out/report.md", "of the first release");
    assert_has(expect(0, "$OM bug out").err, "out/bug.1");
    ck_assert_str_eq(read_file("out/bug.1/issue.md"), "from the first release");
    ck_assert_str_eq(read_file("out/report.md.1"), "of the first release");
    expect(
        0,
        "for f in bug/issue.md bug/cell/notes report.md report.json; do echo MINE >> out/$f; done");
    assert_has(expect(0, "$OM bug out").err, "issue.md is kept");
    expect(0, "cd out; for f in bug/issue.md bug/cell/notes report.md report.json.1; do grep MINE "
              "$f || exit; done");
    assert_has(read_file("out/bug/issue.md.new"), "slowdown");
    assert_lacks(read_file("out/report.json"), "MINE");
    assert_lacks(expect(0, "mv out/bug/issue.md.new out/bug/issue.md; $OM bug out").err,
                 "issue.md");
    expect(1, "ls -A out out/bug/ | grep -e staging -e issue.md.new -e bug.2");
}

TEST(what_the_user_takes_out_of_an_attachment_stays_out_of_the_archive)
{
    write_file("app/m.c", "int main(void) { return 0; }\n");
    write_file("app/settings.mk", "KEY = hunter2\n");
    write_file("app/Makefile", "-include settings.mk\napp: m.c\n\t$(CC) m.c -o app\n");
    expect(0, "$OM compare " BRIEFLY "--dir app --build make --exe app 'gcc -O1' 'gcc -O2'");
    const char *bug = "$OM bug out --pair 'variant=gcc -O1' 'variant=gcc -O2' > /dev/null && "
                      "tar xOf out/bug/attachments.tar.xz | grep -ac hunter2";
    expect(0, "%s", bug);
    expect(0, "sed -i~ s/hunter2/x/ out/bug/project/settings.mk");
    ck_assert_str_eq(expect(1, "%s", bug).out, "0\n");
    expect(0, "rm out/bug/project/settings.mk");
    for (int i = 0; i < 2; i++)
        assert_has(expect(1, "%s", bug).err, "settings.mk stays deleted");
    expect(0, "rm -r out/bug/* && %s", bug);
}

TEST(each_regression_has_a_folder_of_its_own)
{
    need_program("sqlite3");
    expect(0, "mkdir out; sqlite3 out/results.db < \"$ROOT\"/tests/data/format-1.sql");
    expect(0, "$OM bug out && ln -s \"out/$(readlink out/bug)\" first && $OM bug out --pair "
              "lto=off lto=on");
    assert_has(read_file("first/issue.md"), "slowdown");
    assert_has(read_file("out/bug/issue.md"), "change of mcf");
    assert_has(expect(0, "tar tf out/bug/attachments.*").out, "bug/details.txt");
    assert_has(expect(0, "grep -m1 mcf out/bugs/README.md").out, "slowdown");
    expect(0, "$OM report out --format json | cmp - out/report.json");
    json_t *report = json_load_file("out/report.json", 0, NULL);
    ck_assert_uint_eq(json_array_size(json_object_get(report, "bugs")), 2);
    ck_assert_str_eq(text_at(report, "bugs.0.workloads.0"), "mcf");
    ck_assert_str_eq(read_file(text_of("out/%s/title.txt", text_at(report, "bugs.0.folder"))),
                     text_of("%s\n", text_at(report, "bugs.0.title")));
    json_decref(report);
}

TEST(an_archive_over_the_limit_loses_the_reproducer_and_keeps_all_hot_code)
{
    need_sampler();
    write_file("main.c", "#define SPIN(name, n) __attribute__((noinline)) void name(void) \\\n"
                         "{ for (volatile int i = 0; i < n; i++); }\n"
                         "SPIN(steady, 20000000)\nSPIN(grown, N)\n"
                         "int main(void) { steady(); grown(); }\n");
    expect(0, "head -c 1200000 /dev/urandom > data; $OM compare " BRIEFLY
              "--run '{exe} < data' 'gcc -O1 -DN=1' 'gcc -O1 -DN=20000001' -- main.c");
    assert_has(expect(0, "$OM bug out | tr -s ' \\n' ' '").out, "leaves out the reproducer");
    expect(0, "test $(wc -c < out/bug/attachments.tar.xz) -le 1000000");
    const char *members = expect(0, "tar tf out/bug/attachments.tar.xz").out;
    assert_has(members, "bug/cell/grown.txt");
    assert_has(members, "bug/cell/steady.txt");
    assert_has(members, "bug/cell/main.i");
    assert_lacks(members, "reproduce.sh");
    assert_has(read_file("out/bug/issue.md"), "too large to attach");
    expect(0, "test -x out/bug/reproduce.sh -a -s out/bug/input/data");
}
