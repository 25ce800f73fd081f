// The fresh rounds of a real run. The program prints its score, so that no timing is relied on.
#include "tests/test.h"

static json_t *recommendation_of(const char *levels)
{
    write_file("p.c", "#include <stdio.h>\nint main(void) { printf(\"cost %.3f\\n\", COST); }\n");
    write_file("e.cfg",
               text_of("compiler = \"gcc\"; axes = { cost = [%s]; };\n"
                       "workloads = ({ name = \"p\"; sources = [\"p.c\"];\n"
                       "  metrics = ({ name = \"cost\"; pattern = \"cost ([0-9.]+)\"; }); });\n",
                       levels));
    expect(0, "rm -rf out && $OM run e.cfg --out out --layout off --budget 20");
    return at(read_json("out/report.json"), "recommendation");
}

static const char *cells_with_fresh_rounds(void)
{
    return expect(0, "$OM report out --format csv | grep ,fresh, | grep -o 'DCOST=[0-9.]*' | sort "
                     "-u | xargs")
        .out;
}

TEST(only_close_finalists_run_fresh_rounds)
{
    const json_t *json =
        recommendation_of("\"-DCOST=100.\", \"-DCOST=80.\", \"-DCOST=50.\", \"-DCOST=50.1\"");
    ck_assert_str_eq(text_at(json, "cell"), "cost=-DCOST=50.");
    ck_assert_str_eq(text_at(json, "command"), "gcc -DCOST=50.");
    ck_assert_str_eq(text_at(json, "confirmation"), "fresh");
    ck_assert_str_eq(text_at(json, "same.0"), "cost=-DCOST=50.1");
    ck_assert_double_eq_tol(number_at(json, "ratio"), 0.5, 1e-6);
    ck_assert_str_eq(cells_with_fresh_rounds(), "DCOST=100. DCOST=50. DCOST=50.1\n");

    json = recommendation_of("\"-DCOST=100.\", \"-DCOST=80.\", \"-DCOST=50.\"");
    ck_assert_str_eq(text_at(json, "confirmation"), "not-needed");
    ck_assert_str_eq(cells_with_fresh_rounds(), "\n");
}

TEST(a_cell_that_gives_something_up_is_only_offered)
{
    const json_t *json =
        recommendation_of("\"-DCOST=100.\", \"-DCOST=80.\", \"-DCOST=50. -ffast-math\", "
                          "\"-DCOST=90. -DNDEBUG\"");
    ck_assert_str_eq(text_at(json, "cell"), "cost=-DCOST=80.");
    ck_assert_uint_eq(json_array_size(at(json, "riskier")), 1);
    ck_assert_double_eq_tol(number_at(json, "riskier.0.ratio"), 0.5, 1e-6);
    assert_has(text_at(json, "riskier.0.gives_up"), "-ffast-math gives up NaNs");
    assert_has(read_file("out/report.md"), "-ffast-math gives up NaNs");

    json = recommendation_of("\"-DCOST=100. -Ofast\", \"-DCOST=80.\", \"-DCOST=50. -ffast-math\"");
    assert_has(text_at(json, "cell"), "-ffast-math");
    ck_assert_uint_eq(json_array_size(at(json, "riskier")), 0);
}

TEST(what_a_wrapper_of_the_compiler_adds_has_its_price_too)
{
    write_file("p.c", "#include <stdio.h>\nint main(void) { printf(\"cost %d\\n\", 9 - 4 * "
                      "__FINITE_MATH_ONLY__); }\n");
    write_file("fast", "#!/bin/sh\nexec gcc -ffast-math \"$@\"\n");
    write_file("e.cfg", "axes = { compiler = [\"gcc\", \"./fast\"]; };\n"
                        "workloads = ({ sources = [\"p.c\"]; metrics = ({ name = \"cost\"; pattern "
                        "= \"cost ([0-9]+)\"; }); });\n");
    expect(0, "chmod +x fast; $OM run e.cfg --out out --layout off --budget 20");
    const json_t *json = at(read_json("out/report.json"), "recommendation");
    ck_assert_str_eq(text_at(json, "cell"), "compiler=gcc");
    assert_has(text_at(json, "riskier.0.gives_up"), "NaNs");
}
