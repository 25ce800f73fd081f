// The ready experiments that are small, and need only the system's GCC.
#include "tests/support/reading.h"
#include "tests/test.h"

static Ran run_config(int status, const char *name, const char *options)
{
    return expect(status, "$OM run \"$CONFIGS\"/%s/%s.cfg --out out --layout off %s", name, name,
                  options);
}

static const struct {
    const char *name, *needs[3], *sources;
} configs[] = {
    {"mcf", {NULL}, NULL},
    {"alias-bug", {NULL}, NULL},
    {"alias-slow", {NULL}, NULL},
    {"cold-func", {NULL}, NULL},
    {"printed", {NULL}, NULL},
    {"google-benchmark", {"g++"}, "/usr/include/benchmark"},
    {"gcc-11-12", {"gcc-11", "gcc-12"}, NULL},
    {"spill", {"clang-19"}, NULL},
    {"duktape", {"gcc-12", "clang-19"}, "/usr/share/duktape"},
    {"ladder", {"clang-19"}, "/usr/share/duktape"},
    {"googletest", {"gcc-12", "clang-19"}, "/usr/src/googletest"},
};

TEST_EACH(every_config_plans, configs)
{
    ck_assert_int_eq(strtol(expect(0, "ls \"$CONFIGS\" | wc -l").out, NULL, 10),
                     G_N_ELEMENTS(configs));
    for (const char *const *program = configs[_i].needs; *program; program++)
        need_program(*program);
    if (configs[_i].sources && !g_file_test(configs[_i].sources, G_FILE_TEST_EXISTS))
        skip(text_of("%s is not installed", configs[_i].sources));
    assert_has(expect(0, "$OM plan \"$CONFIGS\"/%s/*.cfg", configs[_i].name).out, "(baseline)");
}

TEST(mcf_loses_a_clone_and_its_inlined_comparator)
{
    need_sampler();
    const long major = strtol(sh("gcc -dumpversion").out, NULL, 10);
    if (major < 11 || major > 15)
        skip("only GCC 11 to 15 have this regression");
    run_config(0, "mcf", "--rounds 5");
    ck_assert_uint_eq(json_array_size(at(workload_json(), "cells")), 8);
    ck_assert_str_eq(text_at(find_comparison(workload_json(), "lto=off,pgo=off,aliasing=strict",
                                             "lto=on,pgo=off,aliasing=strict"),
                             "verdict"),
                     "faster");
    const json_t *functions = at(find_comparison(workload_json(), "lto=on,pgo=off,aliasing=strict",
                                                 "lto=on,pgo=on,aliasing=strict"),
                                 "functions");
    const json_t *comparator = find_by(functions, "name", "arc_compare");
    ck_assert_str_eq(text_at(comparator, "file"), "compare.c");
    ck_assert_str_eq(text_at(comparator, "changes.0"), "outlined");
    assert_has(text_at(comparator, "base_symbols.0"), "spec_qsort.constprop.");
    ck_assert_str_eq(text_at(find_by(functions, "name", "spec_qsort"), "changes.0"), "clones");
}

TEST(the_aliasing_bug_is_wrong_output_in_one_cell)
{
    const Ran ran = run_config(3, "alias-bug", "--rounds 2");
    ck_assert_msg(g_str_has_prefix(after_opening(ran.out),
                                   "Wrong output in lto=on,aliasing=strict: line 1 is \""),
                  "%s", ran.out);
    assert_has(ran.out, "aliasing=relaxed cures it");
    for (int i = 0; i < 4; i++)
        ck_assert_str_eq(text_at(workload_json(), text_of("cells.%d.status", i)),
                         i == 2 ? "wrong-output" : "ok");
}

TEST(relaxed_aliasing_is_a_regression_in_blend)
{
    need_program("cmark-gfm");
    need_sampler();
    run_config(1, "alias-slow", "--fail-on-regression");
    ck_assert_str_eq(text_at(workload_json(), "comparisons.0.functions.0.name"), "blend");
    const char *html = expect(0, "cmark-gfm -e table out/report.md").out;
    ck_assert_msg(
        g_str_has_prefix(strstr(html, "<p>"),
                         "<p><strong>Regression:</strong> <code>aliasing=relaxed</code> is"),
        "%s", html);
    assert_lacks(html, "<p>|");
    assert_lacks(html, "---|");
    for (const char *const *heading =
             (const char *[]){"Cells", "Hot functions", "Counters", "Commands", "Method", "Setup",
                              "Caveats", NULL};
         *heading; heading++)
        assert_has(html, text_of("<h2>%s</h2>", *heading));
    expect(0, "cd \"$CONFIGS\"/alias-slow; sed -n '/^```sh/,/^```$/p' \"$OLDPWD\"/out/report.md | "
              "grep -v '^```' | TMPDIR=$OLDPWD sh -e");
}

TEST(the_untrained_function_is_named_and_partial_cures_it)
{
    need_sampler();
    run_config(0, "cold-func", "--budget 8");
    const json_t *loss = find_comparison(workload_json(), "pgo=off", "pgo=on");
    ck_assert_str_eq(text_at(loss, "verdict"), "slower");
    ck_assert_str_eq(text_at(loss, "functions.0.name"), "scale_block");
    ck_assert_str_eq(text_at(find_comparison(workload_json(), "pgo=on", "pgo=partial"), "verdict"),
                     "faster");
}
