#include "matrix/version.h"
#include "tests/test.h"

static const char *const commands[] = {"",    "run",    "compare", "plan", "report",
                                       "bug", "bisect", "diff",    "init", "doctor"};

TEST_EACH(help_shows_examples, commands)
{
    assert_has(expect(0, "$OM %s --help", commands[_i]).out,
               text_of("Examples: optmatrix %s", commands[_i]));
}

TEST(version_is_printed)
{
    ck_assert_str_eq(expect(0, "$OM --version").out, "optmatrix " OPTMATRIX_VERSION "\n");
}

static const struct {
    const char *arguments, *message;
} mistakes[] = {
    {"rnu a.cfg", "unknown command 'rnu'; did you mean 'run'?"},
    {"run a.cfg --budgte 3", "unknown option --budgte; did you mean --budget?"},
    {"run a.cfg --budget", "Missing argument for --budget"},
    {"run a.cfg --budget soon",
     "--budget: budget must be a positive number of seconds, not 'soon'"},
    {"run a.cfg --jobs 0", "--jobs must be a whole number"},
    {"run a.cfg --only lto=of", "--only: axis 'lto' has no level 'of'; did you mean 'off'?"},
    {"run a.cfg --cpus 9999", "--cpus: cpus 9999 is outside those that this process may use"},
    {"run a.cfg --events cycels:u", "--events: unknown event 'cycels:u'; did you mean 'cycles:u'?"},
    {"run a.cfg --metric tiem", "--metric: unknown metric 'tiem'; did you mean 'time'?"},
    {"run a.cfg --out .", "its 'report.md' would be overwritten"},
    {"run missing.cfg", "No such file or directory"},
    {"run utf16.cfg", "utf16.cfg:1: the file is UTF-16 or binary; save it as UTF-8"},
    {"run no-compiler.cfg", "no-compiler.cfg:3: the compiler 'gcc-999' is not installed"},
    {"compare 'gcc -O1' 'gcc -O2'", "name the sources after --"},
    {"compare gcc -O1 gcc -O2 -- main.c", "unknown option -O1; a variant goes in quotes"},
    {"compare 'gcc -O1' 'gcc -O2' -- nothing.c", "no file matches 'nothing.c'"},
    {"compare 'gcc -O1' 'true -O2' -- main.c", "'true' is neither GCC nor Clang"},
    {"compare --prebuilt /bin/true main.c", "'main.c' is not an executable file"},
    {"report .", "'.' is not a results folder"},
    {"report . --format jsno", "unknown format 'jsno'; did you mean 'json'?"},
};

TEST_EACH(bad_usage_exits_with_2_before_anything_is_made, mistakes)
{
    write_file("main.c", "");
    write_file("report.md", "mine");
    write_file("a.cfg", "workloads = ({ name = \"w\"; sources = [\"main.c\"]; });\naxes = { lto = "
                        "[\"off\", \"on\"]; };\n");
    expect(0, "iconv -t UTF-16 a.cfg > utf16.cfg; (cat a.cfg; echo 'compiler = \"gcc-999\";') > "
              "no-compiler.cfg");
    const Ran ran = expect(2, "$OM %s", mistakes[_i].arguments);
    assert_has(ran.err, mistakes[_i].message);
    ck_assert_str_eq(ran.out, "");
    ck_assert(!g_file_test("optmatrix-out", G_FILE_TEST_EXISTS));
    ck_assert_str_eq(read_file("report.md"), "mine");
}

TEST(a_plan_builds_nothing_and_its_commands_work)
{
    expect(0, "cp -r \"$CONFIGS\"/mcf 'a b'");
    expect(0, "$OM plan 'a b/mcf.cfg' --only lto=on,pgo=on,aliasing=strict --out 'o ut' > plan.sh");
    ck_assert(!g_file_test("o ut", G_FILE_TEST_EXISTS));
    const Ran ran = expect(0, "sh -e plan.sh");
    ck_assert_str_eq(ran.err, "");
    ck_assert_uint_eq(strlen(ran.out), 2 * strlen("0123456789abcdef\n"));
}

TEST(only_a_terminal_gets_colour_and_a_live_line)
{
    need_program("script");
    compile("a", "behave.c", "-DSPINS=1");
    compile("b", "behave.c", "-DSPINS=1 -DCRASH");
    const char *command = "$OM compare --prebuilt --out out ./a ./b";
    const Ran piped = expect(3, "%s", command);
    assert_lacks(piped.out, "\033");
    ck_assert_ptr_null(strpbrk(piped.err, "\033\r"));
    const char *seen = expect(3, "TERM=xterm script -qec '%s' /dev/null", command).out;
    assert_has(seen, "\033[1;31mCrash");
    assert_has(seen, " s left\033[K");
    assert_lacks(expect(3, "NO_COLOR=1 TERM=xterm script -qec '%s' /dev/null", command).out,
                 "\033[1");
}

TEST(a_log_gets_one_line_for_each_activity_of_a_suite)
{
    write_file("s.cfg",
               text_of("flags = \"-DSPINS=1\"; defaults = { sources = [\"%s/behave.c\"]; }; axes = "
                       "{ o = [\"-O1\"]; };\n"
                       "workloads = ({ name = \"a\"; }, { name = \"b\"; }, { name = \"c\"; });\n",
                       g_getenv("PROGRAMS")));
    ck_assert_str_eq(
        expect(0, "$OM run s.cfg --rounds 2 2>&1 >/dev/null | grep -c ': measuring'").out, "1\n");
}

TEST(doctor_checks_the_machine_and_the_compilers)
{
    const char *report = expect(0, "$OM doctor").out;
    for (const char *const *topic =
             (const char *[]){"governor", "boost", "sibling", "virtualisation",
                              "perf_event_paranoid", "ok gcc", NULL};
         *topic; topic++)
        assert_has(report, *topic);
}

TEST(doctor_names_the_package_for_a_missing_tool)
{
    write_file("bin/clang-99", "#!/bin/sh\necho 'clang version 99.0.0'");
    const char *report = expect(0, "PATH=$PWD/bin $OM doctor").out;
    assert_has(report, "For PGO, there is no llvm-profdata of version 99.");
    assert_has(report, "in their order:");
    assert_has(report, "sudo apt install llvm-99");
    assert_has(report, "sudo apt install lld-99");
}
