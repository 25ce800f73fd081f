// Where two runs of a compiler's passes part.
#include "matrix/search/trace.h"
#include "tests/test.h"

// "a=1 b c=2": pass a leaves the text 1, b changes nothing, and c leaves 2.
static Trace *trace_of(const char *runs)
{
    Trace *trace = trace_new();
    g_auto(GStrv) words = g_strsplit(runs, " ", -1);
    for (char **word = words; *word; word++) {
        g_auto(GStrv) halves = g_strsplit(*word, "=", 2);
        trace_add(trace, halves[0], "f", halves[1], halves[1]);
    }
    return trace;
}

static const struct {
    const char *plain, *changed, *pass;
} pairs[] = {
    {"a=1 b=2 c=3", "a=1 b=2 c=3", ""},   {"a=1 b=2 c=3", "a=1 b=4 c=5", "b"},
    {"a=1 b=2 c=3", "a=1 b c=5", "b"},    // it no longer acts
    {"a=1 b=2 c=3", "a=1 b=1 c=5", "b"},  // the same, where every pass dumps
    {"a=1 b=2 c=3", "a=1 c=5", "b"},      // it no longer runs
    {"a=1 b c=3 d=4", "a=1 d=5", "c"},    // of two that are gone, one had done nothing
    {"a=1 b=2 c", "a=1 b c=5 b=6", "b"},  // a later pass makes up for it
    {"a=1 c=3", "a=1 c=3 z=4", "z"},      // the last
    {"a=x!1#2 b=2", "a=x!7#31 b=3", "b"}, // numbers that other functions shift
    {"a=1 b=2 d=4", "a=1 c=3 d=5", ""},   // each has a pass of its own
};

TEST_EACH(the_first_pass_that_differs_is_found_from_either_side, pairs)
{
    g_autoptr(Trace) plain = trace_of(pairs[_i].plain), changed = trace_of(pairs[_i].changed);
    const PassRun *forth = trace_find_difference(plain, changed),
                  *back = trace_find_difference(changed, plain);
    ck_assert_str_eq(forth ? forth->pass : "", pairs[_i].pass);
    ck_assert_str_eq(back ? back->pass : "", pairs[_i].pass);
}

TEST(a_trace_that_could_not_be_made_differs_nowhere)
{
    g_autoptr(Trace) plain = trace_of("a=1"), none = trace_new();
    ck_assert_ptr_null(trace_find_difference(plain, none));
}

TEST(llvms_dumps_are_read_under_the_names_that_its_options_take)
{
    g_autoptr(Trace) trace = trace_new();
    trace_add_llvm(trace, "*** IR Dump At Start ***\nmodule\n"
                          "*** IR Dump After SROAPass on g filtered out ***\n"
                          "*** IR Dump After SROAPass on f omitted because no change ***\n"
                          "*** IR Pass PassManager<Function> on f ignored ***\n"
                          "*** IR Dump Before SimplifyCFGPass on f ***\nbranch\n"
                          "*** IR Dump After SimplifyCFGPass on f ***\nselect\n"
                          "; *** IR Dump After CodeGen Prepare (codegenprepare) ***\nsunk\n"
                          "*** IR Dump After X86 cmov Conversion (x86-cmov-conversion) on f ***\n"
                          "jump\n");
    ck_assert_uint_eq(trace->runs->len, 4);
    ck_assert_ptr_null(trace_find_change(trace, "sroa", 0));
    ck_assert_str_eq(trace_find_change(trace, "simplifycfg", 0)->before, "branch");
    ck_assert_str_eq(trace_find_change(trace, "simplifycfg", 0)->after, "select");
    ck_assert_ptr_null(trace_find_change(trace, "simplifycfg", 1));
    ck_assert_str_eq(trace_find_change(trace, "x86-cmov-conversion", 0)->before, "sunk");
}

TEST(the_runs_of_one_of_gccs_passes_are_the_same_pass)
{
    ck_assert(passes_are_same("tree-slp1", "tree-slp2"));
    ck_assert(passes_are_same("tree-dse", "tree-dse3"));
    ck_assert(!passes_are_same("tree-cunroll", "tree-cunrolli"));
    ck_assert(!passes_are_same("tree-cunrolli", "tree-cunroll"));
}

// As Clang 22 prints them. To disable the wrapper would disable most of the optimiser.
TEST(the_wrapper_of_the_inliner_is_no_pass)
{
    g_autoptr(GPtrArray) passes =
        llvm_list_passes("BISECT: running pass (17) inliner-ml-advisor-release on [module]\n"
                         "BISECT: running pass (18) InvalidateAnalysisPass<llvm::AAManager> on f\n"
                         "BISECT: running pass (19) inline on (f)\n"
                         "BISECT: running pass (91) instcombine on f\n"
                         "BISECT: running pass (95) instcombine on f\n"
                         "BISECT: running pass (122) partially-inline-libcalls on function (f)\n");
    g_ptr_array_add(passes, NULL);
    g_autofree char *names = g_strjoinv(" ", (char **)passes->pdata);
    ck_assert_str_eq(names, "inline instcombine partially-inline-libcalls");
}

// f parts at b, and g at c. h is a clone that only one side has, and k never differs.
TEST(each_other_function_names_the_pass_at_which_it_first_differs)
{
    static const char *const runs[][4] = {
        {"a", "f", "1", "1"}, {"a", "g", "1", "1"},  {"a", "k", "1", "1"}, {"b", "f", "2", "3"},
        {"b", "g", "2", "2"}, {"c", "f", "4", "4"},  {"c", "g", "5", "6"}, {"d", "f", "7", "8"},
        {"d", "k", "2", "2"}, {"d", "h", "1", NULL}, {"e", "h", "2", NULL}};
    g_autoptr(Trace) plain = trace_new(), changed = trace_new();
    for (gsize i = 0; i < G_N_ELEMENTS(runs); i++) {
        trace_add_other(plain, runs[i][0], runs[i][1], runs[i][2]);
        if (runs[i][3])
            trace_add_other(changed, runs[i][0], runs[i][1], runs[i][3]);
    }
    g_autoptr(GPtrArray) passes = trace_list_other_differences(plain, changed);
    g_ptr_array_add(passes, NULL);
    g_autofree char *names = g_strjoinv(" ", (char **)passes->pdata);
    ck_assert_str_eq(names, "b c");
}
