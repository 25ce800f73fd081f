// Servers under kills, searches and a reproducer.
#include "tests/support/serving.h"
#include "tests/test.h"

static void assert_nothing_left(void)
{
    for (int tries = 0; tries < 100 && serving_count_processes(); tries++)
        g_usleep(G_USEC_PER_SEC / 20);
    ck_assert_int_eq(serving_count_processes(), 0);
}

static const struct {
    const char *flags, *victims;
} kills[] = {{"", "-KILL $tool"},
             {"", "-INT $tool"},
             {"", "-KILL $tool $(cat /proc/$tool/task/*/children)"}, // with its launchers
             {"-fprofile-use", "-KILL $tool"},
             {"-fprofile-use", "-TERM $tool"}};

// The daemon and its workers are in a session of their own, and deaf to SIGTERM.
TEST_EACH(no_kill_leaves_a_server_or_a_client_running, kills)
{
    serving_copy_programs();
    expect(0,
           "HERE=$PWD env --default-signal=INT $OM compare --out out --serve '{exe} {port} daemon "
           "forks ignores' --run 'touch "
           "$HERE/asking; ./client {port} 1 999999999999' 'gcc %s' 'gcc -O1 %s' -- server.c > log "
           "2>&1 & "
           "tool=$!; until [ -e asking ]; do kill -0 $tool || exit; sleep 0.05; done; "
           "find /proc/[0-9]*/exe -maxdepth 0 -lname \"$(pwd -P)/*/program\" 2> /dev/null | wc -l "
           "> seen; "
           "kill %s; wait $tool; [ $(cat seen) -ge 3 ]",
           kills[_i].flags, kills[_i].flags, kills[_i].victims);
    assert_nothing_left();
}

TEST(a_servers_run_resumes_and_its_loss_is_searched_and_reproduced)
{
    need_sampler();
    serving_copy_programs();
    const char *command =
        "$OM compare --out out --rounds 8 --layout off --threshold 20 --setup 'gcc client.c -o "
        "{data}/client' "
        "--prepare 'mkdir db; echo {port} > db/port' --serve '{exe} $(cat db/port) daemon' --run "
        "'{data}/client {port} 4 3000000' 'gcc -O1 -fprofile-use' 'gcc -O1 -fprofile-use "
        "-fno-ident -DEXTRA=5' -- server.c";
    expect(
        0,
        "%s > /dev/null 2> log & tool=$!; until grep -q measuring log; do kill -0 $tool || exit; "
        "sleep 0.02; done; kill -KILL $tool; wait $tool; true",
        command);
    assert_nothing_left();
    assert_has(expect(0, "%s", command).err, "resuming");
    ck_assert_str_eq(text_at(workload_json(), "comparisons.0.verdict"), "slower");
    ck_assert_str_eq(text_at(workload_json(), "comparisons.0.functions.0.name"), "audit");
    expect(0, "$OM bisect flags out");
    ck_assert_str_eq(text_at(workload_json(), "searches.0.culprits.0"), "-DEXTRA=5");
    expect(0, "$OM bug out && cp -rL out/bug bug && rm -r out *.c client && ROUNDS=3 sh "
              "bug/reproduce.sh > shown && "
              "awk '$1 == \"ratio\" && $2 > 1' shown | grep ratio");
    assert_lacks(read_file("shown"), "different output");
    assert_nothing_left();
}

// The library's counts are its own, and so is its copy of the handler.
TEST(a_projects_server_writes_the_counts_of_its_shared_library)
{
    need_program("clang");
    serving_copy_programs();
    write_file("app/main.c",
               "int start(int, char **);\nint main(int c, char **v) { return start(c, v); }\n");
    write_file("app/Makefile", "app:\n\t$(CC) -fPIC -shared -Dmain=start server.c -o libserver.so\n"
                               "\t$(CC) main.c -L. -lserver -Wl,-rpath,'$$ORIGIN' -o app\n");
    expect(0, "mv server.c client app; $OM compare --out out --rounds 2 --layout off --dir app "
              "--build make --exe app " SERVED
              "--serve '{exe} {port}' --train './client {port} 1 7777' 'gcc -O1 -fprofile-use' "
              "'clang -O1 -fprofile-use'");
    assert_has(expect(0, "find out/builds -name '*.gcda' | xargs gcov-dump -l").out, "7777");
    assert_has(
        expect(0,
               "for raw in out/builds/*/raw/*.profraw; do $(clang -print-prog-name=llvm-profdata) "
               "show --all-functions --counts $raw; done")
            .out,
        "7777");
}
