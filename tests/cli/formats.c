// Databases that released commits wrote. Beside each is a part of what that commit reported of it.
#include "tests/test.h"

#define WRITE "$OM compare --out out --rounds 2 --prebuilt --no-check /bin/true /bin/echo"

static const char *const stored[] = {"format-1-suite", "format-2"};

static void restore(const char *name, const char *folder)
{
    need_program("sqlite3");
    expect(0, "mkdir -p %s; sqlite3 %s/results.db < \"$ROOT\"/tests/data/%s.sql", folder, folder,
           name);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the JSON.
static void assert_contains(const json_t *whole, json_t *part, const char *path)
{
    if (json_is_object(part)) {
        for (void *member = json_object_iter(part); member;
             member = json_object_iter_next(part, member)) {
            const char *key = json_object_iter_key(member);
            assert_contains(json_object_get(whole, key), json_object_iter_value(member),
                            text_of("%s.%s", path, key));
        }
    } else if (json_is_array(part)) {
        ck_assert_msg(json_array_size(whole) == json_array_size(part), "%s has another length",
                      path);
        for (size_t i = 0; i < json_array_size(part); i++)
            assert_contains(json_array_get(whole, i), json_array_get(part, i),
                            text_of("%s.%zu", path, i));
    } else {
        ck_assert_msg(json_equal(whole, part), "%s differs", path);
    }
}

TEST_EACH(a_released_folder_opens_whole_and_is_the_same_once_converted, stored)
{
    restore(stored[_i], "out");
    expect(0, "cp out/results.db old.db; $OM report out --format json > read.json; cmp old.db "
              "out/results.db");
    assert_contains(read_json("read.json"),
                    read_json(text_of("%s/tests/data/%s.json", g_getenv("ROOT"), stored[_i])), "");
    ck_assert_str_eq(expect(0, "$OM report out --format csv | sed 1d | wc -l").out,
                     expect(0, "sqlite3 old.db 'SELECT count(*) FROM trials'").out);
    expect(0, WRITE "; $OM report out --run 1 --format json > converted.json; $OM history out");
    ck_assert(json_equal(read_json("read.json"), read_json("converted.json")));
}

TEST(values_in_a_folder_of_format_2_are_never_printed_and_leave_the_file)
{
    restore("format-2", "out");
    restore("format-2", "out/searches");
    // As a replaced row does, this leaves a value in a free page.
    expect(0, "sqlite3 out/results.db \"PRAGMA secure_delete = OFF; CREATE TABLE t AS SELECT "
              "commands FROM outcomes; DROP TABLE t\"");
    const char *printed =
        expect(0, "for f in text md json html csv; do $OM report out --format $f; done; "
                  "$OM bug out --workload swap; cat out/bug/*.txt out/report.*")
            .out;
    assert_has(printed, "export CFLAGS=-g\n");
    assert_has(printed, "${DB_PASS}");
    assert_lacks(printed, "madeup");
    expect(0, "grep -qa madeup out/results.db && " WRITE);
    expect(1, "grep -rla madeup out");
}

TEST(what_an_old_culprit_says_is_told_by_its_kind_of_search)
{
    restore("format-2", "out");
    const char *text = expect(0, "$OM report out").out;
    assert_has(text, "With -fdisable-tree-slp1,");
    assert_has(text, "-ftree-slp-vectorize (which comes with gcc-12)");
}

TEST(a_column_that_the_present_format_has_gained_reads_as_empty)
{
    restore("format-2", "out");
    expect(0, WRITE "; $OM report out --run 1 --format json > whole.json");
    expect(0, "sqlite3 out/results.db 'ALTER TABLE recipes DROP COLUMN options'");
    expect(0, "$OM report out --run 1 --format json | cmp - whole.json && " WRITE);
}
