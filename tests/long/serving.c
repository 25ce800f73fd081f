#include "tests/support/serving.h"
#include "tests/test.h"

#define QUICK "--out out --rounds 2 --layout off "

TEST(only_the_servers_work_for_the_client_is_timed_and_profiled)
{
    need_sampler();
    serving_copy_programs();
    // Both start-up and the client's own work take far longer than the server's answers.
    const Ran ran =
        expect(0, "$OM compare " QUICK "--serve '{exe} {port} warms ignores' --run './client "
                  "{port} 4 6000000 40000000' 'gcc -O1' 'gcc -O1 -g' -- server.c");
    ck_assert_str_eq(text_at(workload_json(), "cells.0.symbols.0.name"), "answer");
    ck_assert_double_gt(number_at(workload_json(), "cells.0.max_rss_bytes"), 1e5);
    assert_lacks(read_file("out/report.json"), "think");
    assert_lacks(read_file("out/report.json"), "warm_up");
    ck_assert_str_ne(text_at(workload_json(), "client_cpus"), "");
    assert_has(ran.out, "A time is how long the client took");
    assert_has(ran.out, "No other CPU was there for the client");
    ck_assert_int_eq(serving_count_processes(), 0);
}

TEST_ALONE(the_client_keeps_off_the_servers_cpu_and_waiting_for_ready_is_off_the_clock)
{
    if (g_get_num_processors() < 2)
        skip("it takes two CPUs");
    need_program("sqlite3");
    serving_copy_programs();
#define NOTE_CPUS(file) "grep Cpus_allowed_list /proc/self/status | cut -f2 > $HERE/" file "; "
    const Ran ran = expect(0, "HERE=$PWD $OM compare --out out --rounds 2 --serve "
                              "'" NOTE_CPUS("served") "sleep 0.4; {exe} {port}' --run '" NOTE_CPUS(
                                  "asked") "./client {port} 8 9000000' "
                                           "'gcc -O1' 'gcc -O1 -g' -- server.c");
    ck_assert_str_ne(read_file("served"), read_file("asked"));
    ck_assert_str_eq(read_file("asked"), text_of("%s\n", text_at(workload_json(), "client_cpus")));
    assert_lacks(ran.out, "No other CPU");
    ck_assert_int_eq(
        sh("sqlite3 out/results.db 'SELECT min(aside_ns) >= 4e8 FROM trials' | grep -x 1").status,
        0);
}

TEST(a_figure_that_the_client_prints_is_a_metric)
{
    serving_copy_programs();
    write_file("e.cfg", "flags = \"-O1\"; axes = { extra = [\"\", \"-DEXTRA=1\"]; };\n"
                        "workloads = { sources = \"server.c\"; serve = \"{exe} $PORT lies\"; env = "
                        "\"PORT={port}\";\n"
                        "    run = \"./client $PORT 100 0\"; metrics = ( { name = \"sum\"; pattern "
                        "= \"gave ([0-9]+)\"; } ); };\n");
    expect(0, "$OM run e.cfg --out out --rounds 3 --layout off");
    ck_assert_double_eq_tol(number_at(workload_json(), "cells.0.value"), 100, 1e-6);
    ck_assert_double_eq_tol(number_at(workload_json(), "comparisons.0.ratio"), 2, 1e-6);
}

static const struct {
    const char *compiler, *how;
} trainings[] = {{"gcc", "handles"}, {"gcc -flto", "forks"}, {"clang", "daemon forks"}};

TEST_EACH(a_server_writes_its_counts_with_or_without_a_handler, trainings)
{
    need_program("clang");
    serving_copy_programs();
    expect(0,
           "$OM compare " QUICK "--metric compile-time " SERVED "--serve '{exe} {port} %s' --train "
           "'./client {port} 7 1000' --train './client {port} 1 777' gcc '%s -O1 -fprofile-use' -- "
           "server.c",
           trainings[_i].how, trainings[_i].compiler);
    ck_assert_int_eq(serving_count_processes(), 0);
    // The turns of the loop in `answer`. A slower compile is made again, with its own training.
    assert_has(*trainings[_i].compiler == 'g'
                   ? expect(0, "find out/builds -name '*.gcda' | xargs gcov-dump -l").out
                   : expect(0, "$(clang -print-prog-name=llvm-profdata) merge --text -o - "
                               "$(ls out/builds/*/raw/*.profraw | head -n 1)")
                         .out,
               "7777");
}

static const struct {
    const char *how, *flags, *status, *detail, *log;
} faults[] = {
    {"dies", "", "crashed", "the server was killed by signal 6", "cannot go on"},
    {"dies daemon", "", "crashed", "the server was killed by signal 6", "cannot go on"},
    {"refuses", "", "crashed", "the server exited with status 7 before it was ready",
     "bad configuration"},
    {"stalls", "", "timeout",
     "not ready after 2 s; 'ready' (./client {port} 1 0) exited with status 1: no answer",
     "waiting for a lock"},
    {"lies", "", "wrong-output", "gave", "gave"},
    {"refuses", "-fprofile-use", "crashed", "in training, the server exited with status 7",
     "bad configuration"},
    {"ignores", "-fprofile-use", "no-profile", "still running 2 s after SIGTERM", "$ "},
};

TEST_EACH(a_server_that_fails_is_its_cells_result, faults)
{
    serving_copy_programs();
    expect(3,
           "$OM compare " QUICK "--timeout 2 --metric compile-time " SERVED
           "--serve '{exe} {port} %s' 'gcc -O1' 'gcc -O1 -DEXTRA=1 %s' -- server.c",
           faults[_i].how, faults[_i].flags);
    ck_assert_str_eq(text_at(workload_json(), "cells.0.status"), "ok");
    ck_assert_str_eq(text_at(workload_json(), "cells.1.status"), faults[_i].status);
    assert_has(text_at(workload_json(), "cells.1.detail"), faults[_i].detail);
    assert_has(read_file(text_at(workload_json(), "cells.1.log")), faults[_i].log);
    ck_assert_int_eq(serving_count_processes(), 0);
}

TEST(a_client_that_would_wait_for_ever_ends_with_its_server)
{
    serving_copy_programs();
    expect(3, "timeout 60 $OM compare " QUICK
              "--serve '{exe} {port} dies' --run './client {port} 1 1 || "
              "sleep 600' 'gcc -DEXTRA=1' 'gcc -DEXTRA=2' -- server.c");
    assert_has(text_at(workload_json(), "cells.0.detail"), "signal 6 (Aborted) during the run");
}

static const struct {
    const char *options, *problem;
} mistakes[] = {
    {"--serve '{exe} {port}'", "'serve' needs 'run'"},
    {"--serve 'server {port}' --run client", "never runs the cell's binary"},
    {"--serve {exe} --run client", "needs 'ready'"},
    {"--serve '{exe} {prot}' --run client", "did you mean {port}?"},
    {"--ready true", "'ready' needs 'serve'"},
    {"--run '{exe} {port}'", "{port} needs 'serve'"},
    {"--setup '{exe} > {data}/x'", "'setup' runs once for all cells"},
    {"--env LEVEL", "NAME=VALUE"},
};

TEST_EACH(keys_that_lack_each_other_are_refused, mistakes)
{
    write_file("m.c", "int main(void) {}\n");
    assert_has(expect(2, "$OM compare %s gcc 'gcc -O1' -- m.c", mistakes[_i].options).err,
               mistakes[_i].problem);
}
