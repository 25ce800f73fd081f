// Page faults stand in for time here, so that small differences can be tested without a clock.
#include "tests/support/reading.h"
#include "tests/test.h"

#define COMPARE "$OM compare --out out --metric page-faults --fail-on-regression "
#define BEHAVE " -- \"$PROGRAMS\"/behave.c"

static const struct {
    const char *compiler, *flags;
} builds[] = {{"gcc", "-O2"},
              {"gcc", "-O2 -flto -ffunction-sections -Wl,--gc-sections"},
              {"clang", "-O2 -flto=thin -fprofile-use"}};

TEST_EACH(alignment_luck_is_said_first_and_is_no_regression, builds)
{
    need_program(builds[_i].compiler);
    const char *variant = text_of("%s %s -DSPINS=1 -DPAGES=1000 -DUNLUCKY_AT=", builds[_i].compiler,
                                  builds[_i].flags);
    // Each build is unlucky at one alignment in four; find the one that it has as built.
    sh(COMPARE "--layout off --rounds 2 '%s0' '%s1'" BEHAVE, variant, variant);
    const Ran symbols =
        expect(0, "nm '%s' | grep ' spin'", text_at(workload_json(), "cells.0.exe"));
    const int unlucky = (int)(strtoul(symbols.out, NULL, 16) / 16 % 4);

    const Ran ran =
        expect(0, COMPARE "'%s%d' '%s%d'" BEHAVE, variant, (unlucky + 1) % 4, variant, unlucky);
    ck_assert_msg(g_str_has_prefix(after_opening(ran.out), "Alignment luck, not a regression"),
                  "%s", ran.out);
    const json_t *comparison = at(workload_json(), "comparisons.0");
    ck_assert_str_eq(text_at(comparison, "verdict"), "slower");
    ck_assert(json_is_true(at(comparison, "layout.explains")));
    ck_assert_double_lt(number_at(comparison, "layout.min"), 0.92);
    ck_assert_double_gt(number_at(comparison, "layout.max"), 1.08);
}

TEST(a_real_two_percent_survives)
{
    const Ran ran = expect(1, COMPARE "'gcc -O2 -DPAGES=5000' 'gcc -O2 -DPAGES=5100'" BEHAVE);
    assert_has(ran.out, "It survives the layout check");
    const json_t *layout = at(workload_json(), "comparisons.0.layout");
    ck_assert(json_is_false(at(layout, "explains")));
    ck_assert_double_eq_tol(number_at(layout, "ratio"), 1.02, 0.002);
}

TEST(code_that_will_not_move_is_not_called_checked)
{
    const Ran ran = expect(1, COMPARE "'gcc -O2 -falign-functions=64 -DPAGES=1000' 'gcc -O2 "
                                      "-falign-functions=64 -DPAGES=1100'" BEHAVE);
    assert_has(ran.out, "relinking does not move either cell's code");
    ck_assert(json_is_null(at(workload_json(), "comparisons.0.layout")));
}

TEST(a_search_blames_what_is_slower_at_every_address)
{
    const char *command = COMPARE "%s 'gcc -O2 -DSPINS=1 -DPAGES=1000 -DUNLUCKY_AT=%d' "
                                  "'gcc -O2 -DSPINS=1 -DPAGES=1050 -DUNLUCKY_AT=%d'" BEHAVE;
    sh(command, "--layout off --rounds 2", 0, 1);
    const Ran symbols =
        expect(0, "nm '%s' | grep ' spin$'", text_at(workload_json(), "cells.1.exe"));
    const int unlucky = (int)(strtoul(symbols.out, NULL, 16) / 16 % 4);
    // As built, three quarters of the loss come with the second macro.
    expect(1, command, "", (unlucky + 1) % 4, unlucky);
    assert_has(expect(0, "$OM bisect flags out").out, "Culprit: -DPAGES=1050 in place of");
    assert_has(expect(0, "$OM bug out").out, "as built, mostly by code alignment");
}
