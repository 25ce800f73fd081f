#include "tests/test.h"

#define COMPARE "$OM compare --out out --rounds 2 --method solo --layout off "
#define BEHAVE " -- \"$PROGRAMS\"/behave.c"

TEST(each_failure_is_its_cells_result_and_the_rest_go_on)
{
    const Ran ran = expect(3, COMPARE "--timeout 1 --fail-on-regression 'gcc -DCRASH' gcc 'gcc "
                                      "-DSPINS=x' 'gcc -DSLEEP_US=9000000' "
                                      "'gcc -DANSWER=\\\"41\\\"' 'gcc -DSPINS=9000000'" BEHAVE);
    static const char *const statuses[] = {"crashed", "ok",           "build-failed",
                                           "timeout", "wrong-output", "ok"};
    static const char *const details[] = {"killed by signal 11",
                                          "",
                                          "undeclared",
                                          "still running after 1 s",
                                          "line 2 is \"41\", expected \"42\"",
                                          ""};
    for (int i = 0; i < 6; i++) {
        const json_t *cell = at(workload_json(), text_of("cells.%d", i));
        ck_assert_str_eq(text_at(cell, "status"), statuses[i]);
        if (*details[i])
            assert_has(text_at(cell, "detail"), details[i]);
        else
            ck_assert(json_is_null(at(cell, "detail")));
        ck_assert_int_eq(json_is_null(at(cell, "seconds")), *details[i] != '\0');
    }
    assert_has(read_file(text_at(workload_json(), "cells.0.log")), "about to crash");
    assert_has(read_file(text_at(workload_json(), "cells.2.log")), "error:");
    assert_has(read_file(text_at(workload_json(), "cells.4.log")), "41");
    assert_has(ran.out, "The baseline gcc -DCRASH has no result, so the first working cell, gcc, "
                        "stands in for it.");
    ck_assert_uint_eq(json_array_size(at(workload_json(), "comparisons")), 1);
}

TEST(output_that_differs_from_itself_is_not_blamed_on_other_cells)
{
    // With all of them built already, there is nothing to save by stopping.
    expect(0, COMPARE "--no-check 'gcc -DCLOCK' 'gcc -O1' 'gcc -O2'" BEHAVE);
    expect(3, COMPARE "'gcc -DCLOCK' 'gcc -O1' 'gcc -O2'" BEHAVE);
    assert_has(text_at(workload_json(), "cells.0.detail"), "its output changes from run to run");
    ck_assert_str_eq(text_at(workload_json(), "cells.1.status"), "ok");
    ck_assert_str_eq(text_at(workload_json(), "cells.2.status"), "ok");
}

static const struct {
    const char *options, *first, *second;
} checks[] = {
    {"", "ok", "wrong-output"},
    {"--no-check", "ok", "ok"},
    {"--tolerance 1e-3", "ok", "ok"},
    {"--tolerance 1e-6", "ok", "wrong-output"},
    {"--expect right.txt", "wrong-output", "ok"},
    {"--check 'grep -q 1.0001'", "wrong-output", "ok"},
    {"--check './judge {out}'", "ok", "wrong-output"},
};

TEST_EACH(output_is_checked_as_asked, checks)
{
    write_file("a", "#!/bin/sh\necho pi 1.0");
    write_file("b", "#!/bin/sh\necho pi 1.0001");
    write_file("right.txt", "\ufeffpi 1.0001\r\n");
    write_file("judge", "#!/bin/sh\ngrep -q '0$' \"$1\"");
    expect(strcmp(checks[_i].first, checks[_i].second) ? 3 : 0, COMPARE "--prebuilt %s a b",
           checks[_i].options);
    ck_assert_str_eq(text_at(workload_json(), "cells.0.status"), checks[_i].first);
    ck_assert_str_eq(text_at(workload_json(), "cells.1.status"), checks[_i].second);
}

TEST(a_wrong_answer_in_a_timed_round_fails_the_cell)
{
    write_file("a", "#!/bin/sh\necho right");
    write_file(
        "b", "#!/bin/sh\necho >> \"$1\"; [ $(wc -l < \"$1\") -lt 4 ] && echo right || echo wrong");
    expect(3, "$OM compare --out out --prebuilt --run '{exe} {dir}/count' a b");
    ck_assert_str_eq(text_at(workload_json(), "cells.1.status"), "wrong-output");
    ck_assert_uint_eq(json_array_size(at(workload_json(), "comparisons")), 0);
}

TEST(a_relative_input_works_and_cannot_be_harmed)
{
    write_file("a", "#!/bin/sh\ncat \"$1\" && echo spoiled > \"$1\" && touch litter");
    write_file("data/input.txt", "fresh\n");
    expect(0, "cp a b; " COMPARE
              "--prebuilt --expect data/input.txt --run '{exe} data/input.txt' a b");
    ck_assert_str_eq(read_file("data/input.txt"), "fresh\n");
    ck_assert(!g_file_test("litter", G_FILE_TEST_EXISTS));
}

TEST(when_nothing_builds_nothing_is_said_of_the_rest_or_of_training)
{
    write_file("bad.c", "int main(void) { return missing; }\n");
    const Ran ran = expect(3, "$OM compare --out out 'gcc -O2' 'gcc -O2 -fprofile-use' -- bad.c");
    assert_has(ran.out, "Build failure in every cell");
    assert_lacks(ran.out, "was trained");
    assert_lacks(ran.err, "the rest");
}

static const char *const reasons[][2] = {
    {"printf 'CMake Error at a.txt:2 (message):\\n  libfoo is\\n  needed\\n\\n-- incomplete\\n'; "
     "false",
     "CMake Error at a.txt:2 (message): libfoo is needed"},
    {"printf 'a:\\n\\t@echo need libfoo; false\\n' | make -f -", "after printing: need libfoo"},
};

TEST_EACH(a_failed_build_gives_its_own_reason, reasons)
{
    write_file("build.sh", reasons[_i][0]);
    expect(3, COMPARE "--build 'sh build.sh' --exe app 'gcc -O1' 'gcc -O2'");
    assert_has(text_at(workload_json(), "cells.0.detail"), reasons[_i][1]);
}

TEST(standard_input_is_blamed_only_on_a_run_that_reads_it)
{
    write_file("a.c",
               "#include <stdio.h>\nint main(void) { volatile int reads = READS;\n"
               "if (reads) getc(stdin);\n"
               "fputs(\"a.lua:1: boom\\ntraceback:\\n\\tin main\\n\", stderr); return 1; }\n");
    const Ran ran = expect(3, COMPARE "'gcc -DREADS=0' 'gcc -DREADS=1' -- a.c");
    ck_assert_str_eq(text_at(workload_json(), "cells.0.detail"), "it exited with status 1");
    assert_has(text_at(workload_json(), "cells.1.detail"), "it reads standard input");
    assert_has(ran.err, "status 1, after printing: a.lua:1: boom");
}
