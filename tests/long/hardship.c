// Kills, a full disk, and workloads that misbehave.
#include <math.h>
#include <sys/resource.h>

#include "tests/test.h"

#define QUICK "--out out --rounds 2 --method solo --layout off "

static double query(const char *sql)
{
    return g_ascii_strtod(expect(0, "sqlite3 out/results.db \"%s\"", sql).out, NULL);
}

static const char *stored_readings(void)
{
    return sh("sqlite3 -readonly out/results.db 'SELECT run, cell, heat, wall_ns FROM trials ORDER "
              "BY rowid' 2> /dev/null")
        .out;
}

TEST(fifty_kills_at_random_points_lose_nothing)
{
    need_program("sqlite3");
    const char *command = "$OM compare --out out --rounds 25 --layout off 'gcc -O1 -DSPINS=900000' "
                          "'gcc -O1 -DSPINS=2000000 -fprofile-use' 'gcc -O1 -DSPINS=500000 -flto' "
                          "-- behave.c > /dev/null 2>&1";
    expect(0, "cp \"$PROGRAMS\"/behave.c .");
    const double whole_seconds = expect(0, "%s", command).seconds;
    const char *signals[] = {"KILL", "KILL", "TERM", "INT"};
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    const char *readings = "", *manifests = "";
    for (int kills = 0, finished = TRUE; kills < 50 || !finished;) {
        if (finished) {
            expect(0, "rm -r out");
            readings = manifests = "";
        }
        const double delay =
            kills >= 50 ? 999 : whole_seconds * pow(g_rand_double(random), 2) * 0.4 + 0.005;
        const int status = sh("timeout --foreground --preserve-status -s %s %.3f %s",
                              signals[g_rand_int_range(random, 0, 4)], delay, command)
                               .status;
        ck_assert_msg(status == 0 || status > 128, "exit %d", status);
        kills += status != 0;

        const Ran report = sh("$OM report out --format json");
        finished = strstr(report.out, "\"finished\": true") != NULL;
        const char *now = stored_readings();
        ck_assert_msg(report.status == 0 || !*readings, "%s", report.err);
        ck_assert(g_str_has_prefix(now, readings));
        ck_assert(finished || status != 0);
        readings = now;
        expect(
            0,
            "for m in %s; do [ $(stat -c %%i:%%y ${m%%%%=*} | tr -d ' ') = ${m#*=} ] || exit; done",
            manifests);
        manifests = sh("for m in out/builds/*/manifest; do [ ! -e $m ] || printf '%%s=%%s ' $m "
                       "$(stat -c %%i:%%y $m | tr -d ' '); done")
                        .out;
        if (!finished)
            continue;
        ck_assert_double_eq(query("SELECT count(*) FROM runs"), 1);
        ck_assert_double_eq(query("SELECT count(*) FROM outcomes WHERE status != 'ok'"), 0);
        assert_has(report.out, "\"rounds\": 25");
    }
}

TEST(a_full_disk_fails_no_cell_and_the_run_resumes)
{
    if (sh("mkdir disk; unshare -rm mount -t tmpfs none disk").status != 0)
        skip("a small disk cannot be mounted here");
    write_file("fill.sh", "#!/bin/sh\necho >> \"$HERE/runs\"\n[ $(wc -l < \"$HERE/runs\") != 7 ] "
                          "|| cat /dev/zero > \"$HERE/disk/junk\"\necho 42\n");
    write_file(
        "steps.sh",
        "mount -t tmpfs -o size=8m none disk; cp \"$PROGRAMS\"/behave.c .; export HERE=$PWD\n"
        "go() { $OM compare --out disk/out --rounds 5 --method solo --layout off --run '{exe} > "
        "/dev/null; ./fill.sh' "
        "'gcc -DSPINS=1' 'gcc -DSPINS=2' -- behave.c; }\n"
        "head -c 7900k /dev/zero > disk/junk; go; echo \"building $?\"; rm disk/junk\n"
        "go; echo \"measuring $?\"; $OM report disk/out; rm disk/junk\n"
        "go; echo \"again $?\"\n"
        "echo 'char big[9 << 20] = {1}; int main(void) {}' > big.c\n"
        "$OM compare --out disk/big gcc 'gcc -O1' -- big.c; echo \"too big $?\"\n");
    const Ran ran = expect(0, "unshare -rm sh steps.sh");
    assert_has(ran.out, "building 4");
    assert_has(ran.out, "measuring 4");
    assert_has(ran.out, "The run is unfinished");
    assert_has(ran.out, "again 0");
    assert_has(ran.out, "too big 4");
    assert_has(ran.err, "No space left on device");
    assert_has(ran.err, "resuming");
}

static const struct {
    const char *code, *options;
    int status;
    const char *message;
} workloads[] = {
    {"if (!fork()) setsid(); for (;;) pause();", "--timeout 0.3", 3, "still running after 0.3 s"},
    {"if (!fork()) { setsid(); if (!fork()) pause(); }", "", 0, "left processes behind"},
    {"int n; return scanf(\"%d\", &n) != 1;", "", 3, "it reads standard input"},
    {"static char block[1 << 20]; for (;;) write(1, block, sizeof block);", "", 3,
     "printed more than 1 GB"},
    {"static char block[1 << 20]; for (int i = 0; i < 100; i++) write(1, block, sizeof block); "
     "printf(\"%d\", N);",
     "", 3, "the binary output differs after"},
    {"printf(\"\\xff%c\\033[2J%d\", 0, N);", "", 3, "byte 7 of the binary output is 0x32"},
    {"printf(\"%d\", getpid());", "", 3, "its output changes from run to run"},
};

TEST_EACH(a_bad_workload_is_named_and_leaves_nothing_behind, workloads)
{
    need_program("pgrep");
    write_file(
        "a.c",
        text_of("#include <stdio.h>\n#include <unistd.h>\nint n = N;\nint main(void) { %s }\n",
                workloads[_i].code));
    // The second is trained, which is a run of another kind.
    const Ran ran =
        expect(workloads[_i].status,
               "$OM compare " QUICK "%s 'gcc -w -DN=1' 'gcc -w -DN=2 -fprofile-use' -- a.c",
               workloads[_i].options);
    assert_has(ran.out, workloads[_i].message);
    expect(0, "for i in $(seq 100); do pgrep -r RSDT -f \"^$PWD/out\" || exit 0; sleep 0.05; done; "
              "exit 1");
    expect(0, "[ $(du -sm out | cut -f 1) -lt 50 ]");
#ifndef __SANITIZE_ADDRESS__
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    ck_assert_int_lt(usage.ru_maxrss, 256 << 10);
#endif
}

TEST(a_killed_tool_takes_its_builds_along)
{
    need_program("pgrep");
    write_file("app/build.sh", "#!/bin/sh\nsh -c 'sleep 99; :' \"$PWD/stuck\"\n");
    expect(137,
           "$OM compare " QUICK "--dir app --build ./build.sh --exe app gcc 'gcc -O2' & "
           "until pgrep -f \"^sh.*$PWD/out.*stuc[k]$\"; do sleep 0.02; done; kill -9 $!; wait $!");
    expect(0, "for i in $(seq 100); do pgrep -r RSDT -f \"^sh.*$PWD/out.*stuc[k]$\" || exit 0; "
              "sleep 0.05; done; exit 1");
}

TEST_ALONE(a_loss_of_parallelism_is_slower)
{
    // In a run of 20 ms the scheduler may never move the second thread to the other CPU.
    compile("a", "behave.c", "-DCHAINED -DTHREADS=2 -DSPINS=150000000");
    compile("b", "behave.c", "-DCHAINED -DTHREADS=1 -DSPINS=150000000");
    const Ran ran = expect(0, "$OM compare --out out --prebuilt --rounds 20 --cpus %d,%d a b",
                           allowed_cpu(0), allowed_cpu(1));
    ck_assert_msg(g_str_equal(text_at(workload_json(), "comparisons.0.verdict"), "slower"), "%s",
                  ran.out);
    assert_has(ran.out, "the runs have several CPUs");
}
