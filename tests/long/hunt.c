// `why --all` on a suite in which two programs have one loss.
#include "tests/test.h"

#define LARGE "'la rge;$(id)'"

TEST(two_losses_of_one_cause_are_one_bug_and_no_edit_is_lost)
{
    need_program("gcc-11");
    need_program("gcc-12");
    need_sampler();
    write_file("more.c", "const char padding[9000] = {1};\n"
                         "int unused(int i) { return padding[i] / i + padding[i + 1] % i; }\n");
    write_file("a.cfg", "defaults = { run = \"{exe} 2\"; }; flags = \"-O2\";\n"
                        "workloads = ({ name = \"la rge;$(id)\"; sources = \"*.c\"; },\n"
                        "             { name = \"small\"; sources = \"main.c\"; });\n"
                        "axes = { compiler = [\"gcc-11\", \"gcc-12\"]; };");
    expect(0, "cp \"$PROGRAMS\"/cases/slp-swap/main.c . && "
              "$OM run a.cfg --out out --rounds 6 --layout off --threshold 10");
    assert_has(expect(0, "$OM why out --all --time-limit 0.01").out, "The time limit ran out");
    assert_has(read_file("out/bugs/README.md"), "lacks a proven cure");

    const Ran ran = expect(0, "$OM bug out --workload " LARGE " >&2 && $OM why out --all -v");
    ck_assert_ptr_null(strstr(strstr(ran.err, "the pass search took"), "the counts search took"));
    ck_assert_str_eq(expect(0, "ls out/bugs | cut -c 1-5").out, "READM\nsmall\n");
    const json_t *bugs = at(read_json("out/report.json"), "bugs");
    ck_assert_uint_eq(json_array_size(bugs), 1);
    ck_assert_str_eq(text_at(bugs, "0.workloads.0"), "small");
    ck_assert_str_eq(text_at(bugs, "0.workloads.1"), "la rge;$(id)");
    assert_has(read_file("out/bug/issue.md"), "Also affected: `la rge;$(id)`");
    assert_has(ran.out, "+ la rge;$(id)");

    const Ran again = expect(0, "$OM bug out --workload " LARGE " && echo mine >>out/bug/issue.md "
                                "&& $OM why out --all -v");
    assert_lacks(again.err, "search took");
    assert_has(again.err, "has changes of yours and is kept");
    expect(0, "grep mine out/bugs/la*/issue.md && test -s out/bugs/la*/reproduce.sh && "
              "readlink out/bug | grep small");
    ck_assert_uint_eq(json_array_size(at(read_json("out/report.json"), "bugs")), 1);
}
