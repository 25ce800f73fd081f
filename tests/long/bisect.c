// Most of these count page faults, which a flag can set exactly.
#include "tests/test.h"

#define COUNTED "$OM compare --out out --metric page-faults --threshold 5 --layout off --rounds 4 "
#define CC "gcc -O1 -DSPINS=1"

static void store_regression(const char *base, const char *cell)
{
    expect(0, "cp \"$PROGRAMS\"/behave.c . && " COUNTED "'" CC " %s' '" CC " %s' -- behave.c", base,
           cell);
}

static json_t *search_json(const char *kind)
{
    json_t *search = find_by(at(workload_json(), "comparisons.0.searches"), "kind", kind);
    ck_assert_ptr_nonnull(search);
    return search;
}

static const char *culprits(const char *kind)
{
    const json_t *names = at(search_json(kind), "culprits");
    const char *all = "";
    for (size_t i = 0; i < json_array_size(names); i++)
        all = text_of("%s%s%s", all, i ? " | " : "", json_string_value(json_array_get(names, i)));
    return all;
}

static long count_of(const char *command)
{
    return strtol(expect(0, "%s", command).out, NULL, 10);
}

TEST(one_flag_among_200_takes_few_builds_and_is_in_every_report)
{
    const char *flags = "";
    for (int i = 0; i < 200; i++)
        flags = i == 137 ? text_of("%s -DPAGES=400", flags) : text_of("%s -DIDLE%d", flags, i);
    store_regression("", flags);
    const long before = count_of("ls out/builds | wc -l");
    assert_has(expect(0, "$OM bisect flags out").out, "Culprit: -DPAGES=400 is enough");
    ck_assert_str_eq(culprits("flags"), "-DPAGES=400");
    ck_assert(json_is_true(at(search_json("flags"), "needed")));
    ck_assert_int_le(count_of("ls out/builds | wc -l") - before, 12);
    // The idle flags change no binary, so only the ends and the answer were timed.
    need_program("sqlite3");
    ck_assert_int_eq(count_of("sqlite3 out/searches/results.db 'SELECT count(*) FROM runs'"), 2);
    expect(
        0,
        "for f in text md html; do $OM report out --format $f | grep -q 'Culprit:' || exit; done");
    assert_has(expect(0, "$OM report out --format csv").out, "flags: -DPAGES=400");
    assert_has(expect(0, "$OM bug out > /dev/null; cat out/bug/bugzilla.txt").out,
               "Culprit: -DPAGES=400");
}

TEST(flags_that_act_only_together_and_a_missing_flag_are_named)
{
    write_file("both.h", "#if defined A && !defined B\n#define PAGES 400\n#endif\n");
    store_regression("-include both.h -DB -DX", "-include both.h -DY -DA");
    assert_has(expect(0, "$OM bisect flags out").out,
               "-DA and leaving out -DB together are enough");
}

TEST(a_level_is_expanded_into_its_options_or_said_to_matter_itself)
{
    write_file("math.h", "#ifdef __NO_MATH_ERRNO__\n#define PAGES 400\n#endif\n");
    store_regression("-include math.h -O2", "-include math.h -Ofast");
    assert_has(expect(0, "$OM bisect flags out").out, "-fno-math-errno (which comes with -Ofast)");
    write_file("size.h", "#ifdef __OPTIMIZE_SIZE__\n#define PAGES 400\n#endif\n");
    store_regression("-include size.h -O2", "-include size.h -Os");
    assert_has(expect(0, "$OM bisect flags out").out, "The level itself matters, and no flag");
    ck_assert_str_eq(culprits("flags"), "-Os");
}

TEST(a_cure_has_the_right_output_and_the_best_comes_first)
{
    store_regression("", "-DPAGES=4000");
    const Ran ran =
        expect(0, "$OM bisect cure out -v --candidate='-UPAGES -DANSWER=\\\"7\\\"' "
                  "--candidate='-UPAGES -DPAGES=60' --candidate=-fno-such --candidate=-UPAGES");
    assert_has(ran.err, "wrong-output");
    assert_has(ran.out, "with -UPAGES, 100% of the loss is gone");
    ck_assert_str_eq(culprits("cure"), "-UPAGES | -UPAGES -DPAGES=60");
}

TEST(a_cure_is_found_among_all_that_the_compiler_has_enabled)
{
    write_file("inline.h", "#ifndef __NO_INLINE__\n#define PAGES SLOW\n#endif\n");
    store_regression("-include inline.h -DSLOW=1", "-include inline.h -DSLOW=400");
    expect(0, "$OM bisect cure out");
    ck_assert_str_eq(culprits("cure"), "-fno-inline");
}

TEST(a_regression_that_does_not_reproduce_has_no_culprit)
{
    write_file(
        "a.c",
        "#include <stdlib.h>\n#include <string.h>\nchar *volatile memory;\n"
        "int main(void) { memory = malloc(N); if (getenv(\"SLOW\")) memset(memory, 1, N); }\n");
    expect(0, "SLOW=1 " COUNTED "'gcc -DN=1' 'gcc -DN=1500000' -- a.c");
    assert_has(expect(0, "$OM bisect flags out").out, "the regression did not reproduce");
    ck_assert_str_eq(culprits("flags"), "");
    expect(0, "echo 'int changed = 1;' >> a.c");
    assert_has(expect(2, "$OM bisect flags out").err, "no longer builds into what was measured");
}

// Once the control is built, the slow cell is fast until the search says that it races again.
TEST(a_race_in_which_a_known_loss_does_not_show_is_run_again)
{
    write_file("a.c", "#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n"
                      "char *volatile memory;\nint main(void) {\n"
                      "if (access(getenv(\"FAST\"), F_OK) == 0) return 0;\n"
                      "#ifdef SLOW\nmemset(memory = malloc(1500000), 1, 1500000);\n#endif\n}\n");
    write_file("cc",
               "#!/bin/sh\ncase $* in *-DSLOW*) ;; *-USLOW*'-c a.c'*) echo >\"$FAST\" ;; esac\n"
               "exec gcc \"$@\"\n");
    const Ran ran =
        expect(0, "export FAST=$PWD/fast; " COUNTED "'./cc -O1' './cc -O1 -DSLOW' -- a.c "
                  "&& $OM bisect cure out -v --candidate=-USLOW 2>&1 | while read -r line; "
                  "do case $line in *'run again') rm -f fast; echo \"$line\" ;; esac; done");
    assert_has(ran.out, "so the race is run again");
    ck_assert_str_eq(culprits("cure"), "-USLOW");
}

static const char *const profilers[] = {"gcc -O2", "gcc -O2 -flto", "clang -O2", "clang -O2 -flto"};

// Code that training missed goes to a section that lies before main, which the program can see.
TEST_EACH(the_function_whose_profile_hurts_is_found_though_it_is_static, profilers)
{
    need_program(_i < 2 ? "gcc" : "clang");
    const char *text =
        "#include <stdlib.h>\n#include <string.h>\nchar *volatile memory; volatile int sink;\n";
    const char *calls = "";
    for (int i = 0; i < 12; i++) {
        text = text_of("%s__attribute__((noinline)) static void f%d(int n) { for (int i = 0; i < "
                       "n; i++) sink += i * %d; }\n",
                       text, i, i + 2);
        calls = text_of("%s%s f%d(999);", calls, i == 7 ? "if (c > 1)" : "", i);
    }
    write_file("a.c", text_of("%sextern void _start(void);\nint main(int c, char **v) { %s\nmemory "
                              "= malloc(1500000);\n"
                              "if ((char *)f7 < (char *)%s) memset(memory, 1, 1500000); }\n",
                              text, calls, "_start"));
    const char *order = _i == 3 ? "-fuse-ld=bfd" : "";
    expect(0, COUNTED "--train '{exe}' --run '{exe} 1' '%s %s' '%s %s -fprofile-use' -- a.c",
           profilers[_i], order, profilers[_i], order);
    expect(0, "$OM bisect profile out");
    ck_assert_str_eq(culprits("profile"), "f7");
    ck_assert(json_is_true(at(search_json("profile"), "needed")));
}

TEST(a_list_of_compilers_shows_each_loss_and_recovery)
{
    store_regression("", "-DPAGES=400");
    const int pages[] = {1, 1, 300, -1, 600, 600, 1};
    for (gsize i = 0; i < G_N_ELEMENTS(pages); i++)
        write_file(text_of("cc%zu", i), text_of("#!/bin/sh\nexec gcc \"$@\" -UPAGES -DPAGES=%d%s\n",
                                                ABS(pages[i]), pages[i] < 0 ? " -DCRASH" : ""));
    const Ran ran = expect(0, "$OM bisect versions out -- ./cc?");
    const char *here = g_strchomp((char *)sh("pwd").out);
    ck_assert_str_eq(culprits("versions"), text_of("%s/cc2 | %s/cc2..%s/cc4", here, here, here));
    ck_assert_str_eq(text_at(search_json("versions"), "recoveries.0"), text_of("%s/cc6", here));
    assert_has(ran.out, "1 in between could not be tested");
}

#define OVER_COMMITS                                                                               \
    "$OM bisect versions out --repo 'my cc' --good good --bad HEAD --compiler bin/cc --build "     \
    "\"cat number >> $PWD/built; make\""

// Commit 11 costs 200 pages and commit 29 another 100; 18 to 21 do not build.
static void make_repository(void)
{
    need_program("git");
    write_file("my cc/Makefile",
               "bin/cc:\n\ttest ! -s broken\n\tmkdir bin\n\tinstall cc.sh bin/cc\n");
    write_file(
        "history.sh",
        "cd 'my cc'; git init -q; for i in $(seq 0 40); do echo $i > number; : > broken\n"
        "[ $i -lt 18 ] || [ $i -gt 21 ] || echo yes > broken\n"
        "printf '#!/bin/sh\\nexec gcc \"$@\" -UPAGES -DPAGES=%d\\n' $((1 + (i >= 11) * 200 + (i >= "
        "29) * 100)) > cc.sh\n"
        "git add .; git -c user.name=test -c user.email=test@example.org commit -qm \"Change $i\"\n"
        "[ $i != 0 ] || git tag good; done");
    expect(0, "sh -e history.sh; ls -lRA 'my cc' > before");
    store_regression("", "-DPAGES=400");
}

static const char *both_commits(void)
{
    return expect(0, "cd 'my cc'; printf '%%s | %%s' $(git rev-parse HEAD~29 HEAD~11)").out;
}

TEST(every_commit_that_slows_is_found_and_compilers_are_built_once)
{
    make_repository();
    assert_has(expect(0, OVER_COMMITS).out, "(Change 29)");
    ck_assert_str_eq(culprits("versions"), both_commits());
    ck_assert_double_gt(number_at(search_json("versions"), "details.0.ratio"), 2);
    ck_assert_double_lt(number_at(search_json("versions"), "details.1.ratio"), 1.5);
    ck_assert_int_le(count_of("wc -l < built"), 18);
    expect(0, "ls -lRA 'my cc' | cmp - before; rm built");
    expect(0, OVER_COMMITS);
    expect(1, "grep -vx '18\\|19\\|20\\|21' built");
}

TEST(a_search_keeps_to_its_budget_and_resumes_after_a_kill)
{
    need_program("sqlite3");
    make_repository();
    const Ran short_of_time = expect(0, OVER_COMMITS " --budget 0.5");
    assert_has(short_of_time.out, "repeat the command to go on");
    ck_assert_double_lt(short_of_time.seconds, 5);
    ck_assert_str_eq(text_at(search_json("versions"), "state"), "unfinished");
    expect(137, OVER_COMMITS
           " -v 2> log & until grep -q '^+ step 12' log; do sleep 0.02; done; kill -9 $!; wait $!");
    assert_lacks(expect(0, OVER_COMMITS " -v").err, "step 12:");
    ck_assert_str_eq(culprits("versions"), both_commits());
    expect(0, "sqlite3 out/results.db 'SELECT count(*) - count(DISTINCT question) FROM "
              "search_steps' | grep -x 0");
}

static const struct {
    const char *arguments, *message;
} mistakes[] = {
    {"flag out", "did you mean 'flags'?"},
    {"profile out", "has no profile that optmatrix trained"},
    {"versions out -- gcc", "two or more compilers"},
    {"versions out -- gcc no-such-cc", "'no-such-cc' is not installed"},
    {"versions out --repo . --good a", "takes all of --repo"},
    {"versions out --repo / --good a --bad b --build make --compiler cc", "is no git repository"},
    {"flags out --candidate=-O2", "--candidate gives 'bisect cure'"},
    {"flags out --budget soon", "positive number of seconds"},
    {"flags out --workload none", "there is no workload 'none'"},
};

TEST(a_search_that_makes_no_sense_is_refused)
{
    store_regression("", "-DPAGES=400");
    for (gsize i = 0; i < G_N_ELEMENTS(mistakes); i++)
        assert_has(expect(2, "$OM bisect %s", mistakes[i].arguments).err, mistakes[i].message);
}
