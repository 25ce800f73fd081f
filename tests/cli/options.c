// Options as people type them.
#include "tests/test.h"

static void write_experiment(void)
{
    write_file("main.c", "");
    write_file("a.cfg",
               "workloads = ({ sources = \"main.c\"; }); axes = { o = [\"-O1\", \"-O2\"]; };");
}

TEST(a_short_option_may_touch_its_value)
{
    write_experiment();
    const char *apart = expect(0, "$OM plan a.cfg -j 4 -o there").out;
    assert_has(apart, "there");
    ck_assert_str_eq(expect(0, "$OM plan a.cfg -j4 -othere").out, apart);
    ck_assert_str_eq(expect(0, "$OM plan -vj4 -o=there a.cfg").out, apart);
    assert_has(expect(2, "$OM plan a.cfg -j0").err, "--jobs must be a whole number");
}

TEST(what_only_looks_like_a_short_option_is_left_whole)
{
    write_experiment();
    assert_has(expect(0, "$OM plan a.cfg --out -j4").out, "/-j4");
    assert_has(expect(2, "$OM plan -- -j4").err, "-j4");
    assert_has(expect(2, "$OM plan a.cfg -out x").err, "unknown option -out; did you mean --out?");
}

static const struct {
    const char *arguments, *message;
} mistakes[] = {
    {"why out --pair a", "--pair takes two values: --pair BASE CELL"},
    {"why out --pair a --workload w", "--pair takes two values"},
    {"why one two", "give one results folder; see 'optmatrix why --help'"},
    {"doctor now", "doctor takes no operand, so not 'now'"},
    {"run a.cfg --more=yes", "unknown option --more=yes"},
    {"run a.cfg -vx", "unknown option -vx"},
    {"run a.cfg -o", "Missing argument for --out"},
    {"run --slurm --more a.cfg", "--more cannot be used with --slurm"},
    {"export out", "and --to FOLDER"},
};

TEST_EACH(a_mistake_is_named, mistakes)
{
    assert_has(expect(2, "$OM %s", mistakes[_i].arguments).err, mistakes[_i].message);
}

TEST(cpus_outside_the_mask_are_traced_to_taskset)
{
    assert_has(expect(2, "$OM doctor --cpus 9999").err, "this machine has no such CPU online");
    if (strcmp(sh("taskset -c 0 true && taskset -c 1 true && echo both").out, "both\n") != 0)
        skip("it needs CPUs 0 and 1");
    assert_has(expect(2, "taskset -c 0 $OM doctor --cpus 1").err, "under a wider taskset");
}
