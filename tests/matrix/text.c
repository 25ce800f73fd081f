#include "matrix/text/compile_reports.h"
#include "matrix/text/transcript.h"
#include "tests/test.h"

static Transcript *read_text(const char *text)
{
    g_autoptr(GError) error = NULL;
    Transcript *transcript = transcript_read("t", text, strlen(text), &error);
    ck_assert_msg(transcript, "%s", error ? error->message : "");
    return transcript;
}

static const char *const pass_rows[] = {
    " tree PRE                :   1.00 (10%) usr   0.20 ( 5%) sys   1.25 (12%) wall    1189 kB "
    "(86%) ggc",
    " tree PRE                           :   1.00 ( 10%)   0.20 (  5%)   1.25 ( 12%)    9585 kB (  "
    "8%)",
    " tree PRE                           :   1.00 ( 10%)   0.20 (  5%)   1.25 ( 12%)    14M (  8%)",
    " tree PRE                           :   1.25 ( 12%)  1656  (  0%)",
    "> >  tree PRE                           :   1.00 ( 10%)   0.20 (  5%)   1.25 (\r\n> > 12%)  "
    "88k (  8%)\r\n",
    "tree PRE : 1,00 ( 10%) 0,20 ( 5%) 1,25 ( 12%)",
    "Before: 7.00 (23%)\n\033[1m tree\u00a0PRE\t:\t1.25 ( 12%)\033[0m\n",
};

TEST_EACH(every_layout_of_a_pass_row_gives_its_wall_time, pass_rows)
{
    g_autoptr(GArray) passes = time_report_parse(pass_rows[_i]);
    ck_assert_uint_eq(passes->len, 1);
    ck_assert_double_eq(figures_find(passes, "tree PRE"), 1.25);
}

TEST(pass_tables_are_summed_without_the_rows_that_overlap)
{
    const char *table = "Time variable                                  wall           GGC\n"
                        " phase opt and generate             :   2.00 (100%)  10k (100%)\n"
                        " |name lookup                       :   0.50 ( 25%)   1k ( 10%)\n"
                        " callgraph functions expansion      :   1.50 ( 75%)   9k ( 90%)\n"
                        " callgraph ipa passes               :   0.50 ( 25%)   1k ( 10%)\n"
                        " callgraph construction             :   0.50 ( 25%)   1k ( 10%)\n"
                        " combiner                           :   1.50 ( 75%)   9k ( 90%)\n"
                        " `- df live regs                    :   0.50 ( 25%)   1k ( 10%)\n"
                        " TOTAL                              :   2.00         10k\n";
    g_autoptr(Transcript) text = read_text(text_of("%s\n%s", table, table));
    ck_assert_uint_eq(text->times.tables, 2);
    ck_assert_double_eq(figures_sum(text->times.passes), 4);
    ck_assert_double_eq(text->times.total_seconds, 4);
    ck_assert_double_eq(figures_find(text->times.shares, "combiner"), 0.75);
    ck_assert(text->times.whole && !text->times.unknown_clock);
}

TEST(statistics_are_unwrapped_and_summed)
{
    const char *block = "> 12 licm - Number of instructions that were hoisted out of\n> loops\n"
                        ">  7 sroa - Maximum number of partitions per alloca\nThanks.\n";
    g_autoptr(GArray) figures =
        llvm_stats_parse(text_of("3 files - all fine\n\n%s%s", block, block));
    ck_assert_uint_eq(figures->len, 2);
    ck_assert_double_eq(
        figures_find(figures, "licm - Number of instructions that were hoisted out of loops"), 24);
    ck_assert_double_eq(figures_find(figures, "sroa - Maximum number of partitions per alloca"), 7);
}

static const struct {
    const char *text, *event;
    double count, running;
} counters[] = {
    {"  1,234,567      cycles:u   #  3.1 GHz  (50.00%)", "cycles:u", 1234567, 0.5},
    {"  1.234.567      cycles:u   #  3,1 GHz\n   (50,00%)", "cycles:u", 1234567, 0.5},
    {"  1\u202f234\u202f567      cycles   ( +-  0.10% )  (50.00%)", "cycles", 1234567, 0.5},
    {"  1\240234\240567      cycles", "cycles", 1234567, 0},
    {"  1\u2019234\u2019567      cycles", "cycles", 1234567, 0},
    {"  12,34,567      cpu_core/cycles/u", "cpu_core/cycles/u", 1234567, 0},
    {"  4.354      page-faults\n  9      cycles  (50.00%)", "page-faults", 4354, 0},
    {"  1.234,50 msec task-clock  #  1,0 CPUs utilized", "task-clock", 1234.5e6, 0},
    {"  1234.500000      task-clock (msec)  #  1.0 CPUs utilized", "task-clock", 1234.5e6, 0},
    {"  1,234,500      task-clock  #  1.0 CPUs utilized", "task-clock", 1234500, 0},
    {"  1.250 +- 0.005 seconds time elapsed  ( +-  0.40% )", TIME_ELAPSED, 1.25e9, 0},
    {"77,,cpu/event=0x3c,umask=0/u,0.50%,1000,25.00,,", "cpu/event=0x3c,umask=0/u", 77, 0.25},
    {"51,25,msec,task-clock,51250000,100,00,0,497,CPUs utilized", "task-clock", 51.25e6, 1},
    {"77;;cycles;1000;25.00;;", "cycles", 77, 0.25},
};

TEST_EACH(counters_are_read_in_every_locale_and_layout, counters)
{
    g_autoptr(Transcript) text = read_text(counters[_i].text);
    ck_assert_double_eq(figures_find(text->stat.counts, counters[_i].event), counters[_i].count);
    ck_assert_double_eq(fmax(figures_find(text->stat.running, counters[_i].event), 0),
                        counters[_i].running);
}

static const struct {
    const char *text, *name;
    double samples; // 0 for none
} profiles[] = {
    {"    25.00%   500  app  app  [.] solve\nThat is all", "solve", 500},
    {"> >     25.00%   500  app  app  [.]\n> > solve\n", "solve", 500},
    {"    25.00%   500  app  app  [.] voil\u00e0", "voil\u00e0", 500},
    {"25,00% 500 app app [.] solve", "solve", 500},
    {"    25.00%  app  [kernel.kallsyms]  [k] copy", "copy [kernel]", 0},
    {"    20.00%  app  [.] 0x0000000000001234\n     5.00%  app  [.] 0x0000000000001238",
     "[unnamed]", 0},
    {"    25.00%   500  application      application-with-a-long-name  [.] sort<int,\nlong>",
     "sort<int, long>", 500},
    {"    25.00%   500  application      application-with-a-very-long-name.so\nsolve", "solve",
     500},
    {"# Children  Self  Samples  Symbol  Shared Object\n  99.00%  0.00%  0  [.] main  app\n"
     "   |--25.00%--solve\n\n  80.00%  25.00%  500  [.] solve   app\n25.00% main;solve",
     "solve", 500},
    {"  99.00%  0.00%  [.] main\n  80.00%  25.00%  [.] solve", "solve", 0},
    {"# Samples: 2K of events 'anon group { cycles, branches }'\n# Overhead  Samples  Symbol\n"
     "  25.00%  10.00%   500   70  [.] solve",
     "solve", 500},
    {"# Overhead  CPU  Shared Object\n  25.00%  001  libm.so.6", "001 libm.so.6", 0},
    {"  25.00%  [.] solve\n\nand afterwards:\n\n  60.00%  [.] solve", "solve", 0},
};

TEST_EACH(a_profile_row_gives_its_own_cost, profiles)
{
    g_autoptr(Transcript) text = read_text(profiles[_i].text);
    const GArray *entries = ((const PerfProfile *)text->profiles->pdata[0])->entries;
    ck_assert_uint_eq(entries->len, 1);
    const PerfEntry *entry = &g_array_index(entries, PerfEntry, 0);
    ck_assert_str_eq(entry->name, profiles[_i].name);
    ck_assert_double_eq_tol(entry->share, 0.25, 1e-9);
    ck_assert_double_eq(fmax(entry->samples, 0), profiles[_i].samples);
}

TEST(prose_is_not_taken_for_output)
{
    const char *prose =
        "It is\n12.50% slower over\n3 runs\nwith\n6000 instructions\nOverhead is high\n";
    g_autoptr(Transcript) text = transcript_read("t", prose, strlen(prose), NULL);
    ck_assert_ptr_null(text);
}

TEST(a_time_trace_is_read_whatever_its_layout)
{
    g_autoptr(GArray) figures = figures_new();
    time_trace_add(figures,
                   "{\"traceEvents\": [\n"
                   " {\"name\": \"RunPass\", \"args\": {\"detail\": \"a \\\"{b}\\\"\"},\n"
                   "  \"dur\": 2.5e5, \"ts\": 0, \"ph\": \"X\", \"tid\": 1},\n"
                   " {\"name\": \"process_name\", \"ph\": \"M\", \"ts\": 0, \"tid\": 1}]}");
    time_trace_add(figures, "{\"traceEvents\": [{\"name\": \"cut");
    ck_assert_uint_eq(figures->len, 1);
    ck_assert_double_eq_tol(figures_find(figures, "a \"{b}\""), 0.25, 1e-9);
}
