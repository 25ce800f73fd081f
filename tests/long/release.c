// Results folders that the first release really wrote, with that release built from history.
#include "tests/test.h"

#define RELEASED "\"$ROOT\"/build/released/build/optmatrix"
#define RUNS "--out out --rounds 6 --layout off --train '{exe} 3 0' --run '{exe} 900 1' "
// Every row that the release stored of its first run, in the columns that it had.
#define DUMP                                                                                       \
    "for t in $(sqlite3 old.db .tables); do sqlite3 %s \"SELECT $(sqlite3 old.db \"SELECT "        \
    "group_concat('[' || name || ']') FROM pragma_table_info('$t')\") FROM $t WHERE run = 1\"; "   \
    "done"

static void store_with_release(const char *arguments)
{
    need_program("sqlite3");
    if (sh("test -x " RELEASED).status != 0)
        skip("this is no clone, so the first release cannot be built");
    write_file("my app/Makefile", "app: main.o kernels.o util.o\n\t$(CC) $^ -o $@\n");
    expect(0, "cp \"$CONFIGS\"/cold-func/*.[ch] 'my app'; " RELEASED " compare " RUNS "%s",
           arguments);
}

static const char *const experiments[] = {
    "\"gcc -O3 '-DS=a b'\" 'gcc -O0 -flto -fprofile-use' -- 'my app'/*.c",
    "--dir 'my app' --build make --exe app 'gcc -O3' 'gcc -O0'",
};

TEST_EACH(every_command_works_on_a_folder_of_the_release, experiments)
{
    store_with_release(experiments[_i]);
    expect(0, RELEASED " bisect versions out gcc cc");
    expect(0, "cp out/results.db old.db; " RELEASED " report out --format json > old.json");
    const char *rows = expect(0, DUMP, "old.db").out;

    expect(0, "$OM report out --format json > new.json && cmp old.db out/results.db");
    const json_t *old = at(read_json("old.json"), "workloads.0"),
                 *new = at(read_json("new.json"), "workloads.0");
    for (const char *const *path =
             (const char *[]){"comparisons.0.ratio", "comparisons.0.verdict",
                              "comparisons.0.rounds", "cells.1.commands", "searches.0.kind", NULL};
         *path; path++)
        ck_assert_msg(json_equal(at(old, *path), at(new, *path)), "%s differs", *path);

    assert_lacks(expect(0, "$OM bug out").err, "no reproducer");
    expect(0, "ROUNDS=3 sh out/bug/reproduce.sh | awk '$1 == \"ratio\" && $2 > 1' | grep ratio");
    expect(0, "$OM compare " RUNS "%s", experiments[_i]);
    ck_assert_str_eq(expect(0, "sqlite3 out/results.db 'PRAGMA user_version'").out, "3\n");
    ck_assert_str_eq(expect(0, DUMP, "out/results.db").out, rows);

    assert_has(expect(0, "cp old.db out/results.db; $OM bisect versions -v out cc gcc").err,
               "migrating");
    expect(0, "$OM report out --format json > out/report.json");
    ck_assert_uint_ge(json_array_size(at(workload_json(), "searches")), 1);
    ck_assert_str_eq(
        expect(0, "sqlite3 out/results.db 'SELECT count(DISTINCT number) FROM searches'").out,
        "2\n");
}

TEST(a_folder_of_the_release_is_reported_from_a_read_only_disk)
{
    if (sh("mkdir disk; unshare -rm mount --bind -o ro disk disk").status != 0)
        skip("a folder cannot be mounted read-only here");
    store_with_release(experiments[0]);
    assert_has(
        expect(
            0,
            "unshare -rm sh -c 'mount --bind -o ro out disk && ! touch disk/x && $OM report disk'")
            .out,
        "Regression");
}

TEST(a_kill_at_any_write_of_a_migration_loses_nothing)
{
    store_with_release(experiments[0]);
    write_file(
        "kill.c",
        "#include <signal.h>\n#include <stdlib.h>\n#include <sys/syscall.h>\n#include <unistd.h>\n"
        "ssize_t pwrite64(int file, const void *bytes, size_t size, long at) {\n"
        "static int count; if (++count == atoi(getenv(\"AT\"))) raise(SIGKILL);\n"
        "return syscall(SYS_pwrite64, file, bytes, size, at); }\n");
    expect(
        0,
        "gcc -shared -fPIC kill.c -o kill.so; cp out/results.db old.db; $OM report out > before");
    const char *rows = expect(0, DUMP, "old.db").out;
    guint interrupted = 0;
    for (guint at = 1;; at += 16, interrupted++) {
        expect(137,
               "rm -rf o; mkdir o; cp old.db o/results.db; AT=%u LD_PRELOAD=$PWD/kill.so "
               "ASAN_OPTIONS=verify_asan_link_order=0 $OM compare --out o --rounds 2 --prebuilt "
               "--no-check /bin/true /bin/echo",
               at);
        expect(0, "mv out kept; mv o out; $OM report out > after; mv out o; mv kept out; cmp "
                  "before after");
        ck_assert_str_eq(expect(0, DUMP, "o/results.db").out, rows);
        if (strcmp(expect(0, "sqlite3 o/results.db 'PRAGMA user_version'").out, "3\n") == 0)
            break;
    }
    ck_assert_uint_gt(interrupted, 2);
}
