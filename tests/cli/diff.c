#include "tests/test.h"

static const char old_profile[] = "# Overhead  Samples  Command  Symbol\n"
                                  "    50.00%    50000  app      [.] walk.constprop.0\n"
                                  "    30.00%    30000  app      [.] main\n"
                                  "    20.00%    20000  app      [.] walk.constprop.1\n";

static json_t *diff_json(const char *files)
{
    expect(0, "$OM diff %s --format json > diff.json", files);
    return read_json("diff.json");
}

TEST(samples_are_compared_and_not_shares)
{
    write_file("old", old_profile);
    write_file("new", "# Overhead  Samples  Command  Symbol\n"
                      "    56.00%    70000  app      [.] walk.constprop.1\n"
                      "    28.00%    35000  app      [.] main\n"
                      "    16.00%    20000  app      [.] less\n");
    const char *report = expect(0, "$OM diff old new").out;
    assert_has(report, "less 0 20,000 +20,000 had no samples before");
    assert_has(report, "main 30,000 35,000 +5,000");
    assert_has(report, "walk 70,000 70,000 unclear 2 clones became 1");
    const json_t *symbols = at(diff_json("old new"), "profiles.0.symbols");
    ck_assert_str_eq(text_at(find_by(symbols, "name", "less"), "state"), "new");
    ck_assert_double_eq(number_at(find_by(symbols, "base_name", "walk.constprop.0"), "change"),
                        20000);
    assert_has(report, "no interval");
    assert_has(report, "no inline frames");
}

TEST(swapped_clone_numbers_are_no_change)
{
    write_file("old", old_profile);
    expect(0, "sed 's/p\\.0/p.x/; s/p\\.1/p.0/; s/p\\.x/p.1/' old > new");
    assert_has(expect(0, "$OM diff old new").out, "do not show which function changed");
}

TEST(what_an_excerpt_lacks_is_not_called_gone)
{
    write_file("old", text_of("%s combiner   :   3.00 ( 30%%)\n expand   :   1.00 ( 10%%)\n",
                              old_profile));
    write_file("new", "    50.00%  app  [.] walk.constprop.0\n expand   :   1.00 ( 10%)\n");
    const char *report = expect(0, "$OM diff old new").out;
    assert_lacks(report, "no samples now");
    assert_has(report, "shares only");
    assert_has(report, "not compared: combiner (3.00 s)");
    assert_has(expect(0, "$OM diff old").out, "combiner 3.00 s 30%");
}

TEST(different_sampling_rates_are_compared_by_time)
{
    const char *heading =
        "# Samples: 1K of event 'cpu-clock'\n# Event count (approx.): 2000000000\n";
    write_file("old", text_of("%s  100.00%%  2000  [.] main\n", heading));
    write_file("new", text_of("%s  100.00%%  8000  [.] main\n", heading));
    const json_t *json = diff_json("old new");
    ck_assert_str_eq(text_at(json, "profiles.0.unit"), "seconds");
    ck_assert_double_eq(number_at(json, "profiles.0.symbols.0.change"), 0);
}

TEST(equal_shares_are_not_called_an_equal_time)
{
    write_file("old", "  100.00%  [.] main\n");
    assert_has(expect(0, "$OM diff old old").out, "The whole may still have become slower");
    write_file("old", "  10.00%  [.] a\n");
    write_file("new", "  10.00%  [.] b\n");
    assert_has(expect(0, "$OM diff old new").out,
               "not compared, since the other may have cut them: a and b");
}

TEST(a_hybrid_cpu_is_read_on_the_cores_that_did_the_work)
{
    write_file("new", "  1,200      cpu_atom/cycles/u   (15.00%)\n"
                      "  1,000      cpu_core/cycles/u   (85.00%)\n"
                      "  1,200      cpu_atom/instructions/u   (15.00%)\n"
                      "  3,000      cpu_core/instructions/u   (85.00%)\n");
    const char *report = expect(0, "$OM diff new").out;
    assert_has(report, "On cpu_core, IPC is 3.00");
    assert_has(report, "they cannot be added");
    ck_assert_double_eq(number_at(diff_json("new new"), "ipc"), 3);
}

TEST(one_event_under_two_spellings_is_one_row)
{
    write_file("old", "  100      cycles:u  (50.00%)\n  10      branch-instructions:uk\n"
                      "  7      instructions:u\n");
    write_file("new", "  150      cpu-cycles:uP\n  20      branches:ku\n  9      instructions\n");
    const json_t *json = diff_json("old new");
    ck_assert_double_eq(number_at(json, "counters.0.ratio"), 1.5);
    ck_assert_double_eq(number_at(json, "counters.0.base_running"), 0.5);
    ck_assert_double_eq(number_at(json, "counters.1.ratio"), 2);
    // With and without the kernel are two events.
    ck_assert_uint_eq(json_array_size(at(json, "counters")), 4);
}

TEST(a_second_output_in_one_file_is_not_mixed_in)
{
    write_file("mail", "  100      cycles\n  200      instructions\nand now\n  900      cycles\n  "
                       "5      branches\n");
    const char *report = expect(0, "$OM diff mail").out;
    assert_has(report, "IPC is 2.00");
    assert_has(report, "only the first is read");
    assert_lacks(report, "branches");
}

static const char *const savings[] = {
    "sed 's/$/\\r/'",
    "iconv -t UTF-16",
    "sed '1s/^/\\xef\\xbb\\xbf/'",
    "sed 's/ /\\xc2\\xa0/g'",
    "sed 's/   */\\t/g'",
    "sed 's/\\.00/,00/'",
    "sed 's/[0-9.]*%/\\x1b[31m&\\x1b[m/'",
    "head -c -1",
    "sed 's/^/> > /'",
};

TEST_EACH(a_file_reads_the_same_however_it_was_saved, savings)
{
    write_file("clean", text_of("%s  1,500      cycles  (50.00%%)\n expand   :   1.00 ( 10%%)\n"
                                "  7 regalloc - Number of spills inserted\n",
                                old_profile));
    const char *clean = expect(0, "cp clean saved; $OM diff saved -f json").out;
    ck_assert_str_eq(expect(0, "%s < clean > saved; $OM diff saved -f json", savings[_i]).out,
                     clean);
}

static const struct {
    const char *command, *message;
} refusals[] = {
    {"$OM diff", "give two files to compare, or one"},
    {"$OM diff old -f jsno", "did you mean 'json'?"},
    {"$OM diff old missing", "cannot read 'missing': No such file"},
    {"$OM diff .", "'.' is a folder"},
    {": > new; $OM diff old new", "'new' is empty"},
    {"$OM diff /bin/sh", "is binary"},
    {"echo PERFILE2 > new; $OM diff new", "is a perf.data file"},
    {"echo Hello > new; $OM diff new", "'new' has no row of perf report"},
    {"truncate -s 33M new; $OM diff new", "over the limit of 32 MB"},
    {"printf 'CPU0   5      cycles\\n 1.0 seconds time elapsed' > new; $OM diff new",
     "for each CPU"},
    {"echo '5      cycles' > new; $OM diff old new",
     "'old' holds perf report output and 'new' holds perf stat output"},
};

TEST_EACH(a_bad_file_is_refused_with_the_cause, refusals)
{
    write_file("old", old_profile);
    const Ran ran = expect(2, "%s", refusals[_i].command);
    assert_has(ran.err, refusals[_i].message);
    ck_assert_str_eq(ran.out, "");
}

TEST(a_symbol_cannot_become_markup)
{
    write_file("new", "  100.00%  [.] <b>a|b</b>\n");
    assert_has(expect(0, "$OM diff new -f md").out, "| `<b>a\\|b</b>` | 100.00% |");
}

TEST(the_passes_of_a_real_gcc_add_up_to_its_total)
{
    need_program("gcc");
    expect(0, "gcc -O2 -flto -ftime-report \"$CONFIGS\"/mcf/*.c 2> new");
    const json_t *json = diff_json("new");
    ck_assert_double_gt(number_at(json, "file.pass_tables"), 1);
    double sum = 0;
    for (size_t i = 0; i < json_array_size(at(json, "passes")); i++)
        sum += number_at(json, text_of("passes.%zu.seconds", i));
    ck_assert_double_gt(sum, 0);
    ck_assert_double_le(sum, 1.2 * number_at(json, "file.compile_seconds") + 0.02);
}

static void need_perf(void)
{
    need_program("perf");
    if (sh("perf stat -e task-clock true").status != 0)
        skip("perf cannot count here");
}

TEST(real_perf_stat_is_read_in_both_layouts)
{
    need_perf();
    expect(0, "perf stat -r 2 -o old true && perf stat -x, -o new true");
    const json_t *json = diff_json("old new");
    ck_assert(g_str_has_prefix(text_at(json, "counters.0.name"), "task-clock") ||
              g_str_has_prefix(text_at(json, "counters.0.name"), "context-switches"));
    ck_assert(
        isfinite(number_at(json, "counters.0.base_count") + number_at(json, "counters.0.count")));
}

TEST(real_perf_report_reads_the_same_with_call_graphs_and_other_keys)
{
    need_perf();
    write_file("spin.c", "int main(void) { for (volatile int i = 0; i < 50000000; i++); }");
    compile("spin", "spin.c", "");
    if (sh("perf record -o data -N --no-bpf-event -g -e cpu-clock:u ./spin").status != 0)
        skip("perf cannot sample here");
    expect(0, "perf report -i data --stdio -n > old && perf report -i data --stdio -n "
              "--no-children -g none -s "
              "sym,dso > new");
    const json_t *symbols = at(diff_json("old new"), "profiles.0.symbols");
    ck_assert_double_gt(number_at(find_by(symbols, "name", "main"), "samples"), 0);
    for (size_t i = 0; i < json_array_size(symbols); i++)
        ck_assert_double_eq(number_at(json_array_get(symbols, i), "change"), 0);
}
