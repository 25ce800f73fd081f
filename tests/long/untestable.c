// Candidates that misbehave. The loss is in page faults, which a flag can set exactly.
#include "tests/test.h"

// GCC, but for flags that make it misbehave. It logs each of those that it meets.
static const char moody_gcc[] = "#!/bin/sh\n"
                                "case \" $* \" in\n"
                                "*' -DHANG '*) echo hang >> \"$0.log\"; exec sleep 600 ;;\n"
                                "*' -DHUGE '*) exec truncate -s 600M \"$TMPDIR/huge\" ;;\n"
                                "*' -DICE '*) kill -SEGV $$ ;;\n"
                                "esac\n"
                                "exec gcc \"$@\"\n";

static void store_regression(void)
{
    write_file("cc", moody_gcc);
    expect(0, "chmod +x cc; cp \"$PROGRAMS\"/behave.c . && $OM compare --out out --metric "
              "page-faults --threshold 5 --layout off --rounds 4 './cc -O1 -DSPINS=1' "
              "'./cc -O1 -DSPINS=1 -DPAGES=4000' -- behave.c && { test -e cells || ls out/builds > "
              "cells; }");
}

static const json_t *cure_search(void)
{
    return find_by(at(workload_json(), "comparisons.0.searches"), "kind", "cure");
}

static void assert_only_the_cells_are_left(void)
{
    ck_assert_str_eq(sh("ls out/builds").out, read_file("cells"));
    expect(1, "test -e out/searches/.optmatrix-candidates");
}

static const struct {
    const char *flag, *reason;
} failures[] = {{"-DICE", "killed by signal 11"},
                {"-DHUGE", "wrote a file of more than"},
                {"-lno-such-library", "linking failed"},
                {"-DCRASH", "killed by signal 11"}};

// The first six are raced together, so nothing in that race works.
TEST_EACH(candidates_that_all_fail_do_not_end_the_search, failures)
{
    store_regression();
    const char *candidates = "";
    for (int i = 0; i < 6; i++)
        candidates = text_of("%s --candidate='%s -DN=%d'", candidates, failures[_i].flag, i);
    const Ran ran = expect(0, "$OM bisect cure out -v %s --candidate=-UPAGES", candidates);
    assert_has(ran.err, "untestable");
    assert_has(ran.err, failures[_i].reason);
    ck_assert_str_eq(text_at(cure_search(), "culprits.0"), "-UPAGES");
    assert_only_the_cells_are_left();
}

TEST(a_candidate_that_hangs_in_its_run_is_stopped_long_before_the_timeout)
{
    store_regression();
    const Ran ran =
        expect(0, "$OM bisect cure out -v --candidate=-DSLEEP_US=900000000 --candidate=-UPAGES");
    assert_has(ran.err, "untestable, timeout");
    ck_assert_str_eq(text_at(cure_search(), "culprits.0"), "-UPAGES");
}

TEST(a_compile_that_hung_is_not_started_again_after_a_kill)
{
    store_regression();
    const char *search = "$OM bisect cure out --candidate=-DHANG --candidate=-UPAGES";
    expect(
        137,
        "%s 2> log & until ls out/searches/.optmatrix-candidates/*.failure 2> /dev/null; do sleep "
        "0.01; done; "
        "kill -9 $!; wait $!",
        search);
    expect(0, "%s", search);
    ck_assert_str_eq(read_file("cc.log"), "hang\n");
    ck_assert_str_eq(text_at(cure_search(), "culprits.0"), "-UPAGES");
    assert_only_the_cells_are_left();
}

TEST(a_run_removes_what_a_killed_search_left)
{
    store_regression();
    expect(137, "$OM bisect cure out --candidate=-DHANG 2> log & until test -s cc.log; do "
                "sleep 0.01; done; kill -9 $!; wait $!");
    store_regression();
    assert_only_the_cells_are_left();
}
