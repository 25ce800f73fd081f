// The ready experiments that are large, or need particular compilers.
#include "tests/test.h"

TEST(gcc_12_vectorises_the_swap)
{
    need_program("gcc-11");
    need_program("gcc-12");
    need_sampler();
    expect(0, "$OM run \"$CONFIGS\"/gcc-11-12/*.cfg --out out");
    const json_t *loss = find_comparison(workload_json(), "compiler=gcc-11,slp=default",
                                         "compiler=gcc-12,slp=default");
    ck_assert_str_eq(text_at(loss, "verdict"), "slower");
    ck_assert_str_eq(text_at(loss, "functions.0.name"), "settle");
    ck_assert_str_eq(text_at(find_comparison(workload_json(), "compiler=gcc-12,slp=default",
                                             "compiler=gcc-12,slp=off"),
                             "verdict"),
                     "faster");
}

TEST(the_spilling_loop_is_the_hot_one)
{
    need_program("clang-19");
    need_sampler();
    expect(0, "$OM run \"$CONFIGS\"/spill/*.cfg --out out");
    ck_assert_str_eq(text_at(cell_json("live=-DK=24"), "symbols.0.name"), "absorb");
}

TEST(duktape_goes_through_lto_and_pgo_with_both_compilers)
{
    need_program("gcc-12");
    need_program("clang-19");
    need_sampler();
    if (!g_file_test("/usr/share/duktape/duktape.c", G_FILE_TEST_EXISTS))
        skip("duktape-dev is not installed");
    expect(0, "$OM run \"$CONFIGS\"/duktape/*.cfg --out out --rounds 5 --layout off");
    for (int i = 0; i < 8; i++) {
        const json_t *cell = at(workload_json(), text_of("cells.%d", i));
        ck_assert_str_eq(text_at(cell, "status"), "ok");
        assert_has(text_at(cell, "symbols.0.name"), "duk_");
    }
}

TEST(googletest_goes_through_lto_and_pgo_with_both_compilers)
{
    need_program("g++-12");
    need_program("clang-19");
    need_program("cmake");
    need_sampler();
    if (!g_file_test("/usr/src/googletest/CMakeLists.txt", G_FILE_TEST_EXISTS))
        skip("googletest is not installed");
    expect(0, "$OM run \"$CONFIGS\"/googletest/*.cfg --out out --rounds 5 --layout off");
    for (int i = 0; i < 8; i++)
        ck_assert_str_eq(text_at(workload_json(), text_of("cells.%d.status", i)), "ok");
    assert_has(read_file("out/report.md"), "testing::");
}

TEST(duktape_climbs_the_whole_ladder)
{
    need_program("clang-19");
    need_program("llvm-bolt-19");
    need_sampler();
    if (!g_file_test("/usr/share/duktape/duktape.c", G_FILE_TEST_EXISTS))
        skip("duktape-dev is not installed");
    // A suite profiles a workload that has not lost only when it is named.
    const char *run = "$OM run \"$CONFIGS\"/ladder/*.cfg --out out --rounds 5 --layout off";
    expect(0, "%s && %s --workload numbers", run, run);
    for (int i = 0; i < 9; i++) {
        const json_t *cell = at(workload_json(), text_of("cells.%d", i));
        ck_assert_str_eq(text_at(cell, "status"), "ok");
        assert_has(text_at(cell, "symbols.0.name"), "duk_");
    }
}
