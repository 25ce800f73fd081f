// `run --slurm` on the two-node cluster of .ci/with-slurm, whose arrays hold two tasks.
#include "tests/test.h"

#define RUN "$OM run suite.cfg --out out --rounds 2 --layout off --method solo --slurm"
// A workload called "held" says that it has started, and then waits while the file `hold` exists.
#define WHEN_HELD "until [ -e started ]; do kill -0 $! || exit 99; sleep 0.05; done; "
#define JOBS "squeue -h -r -t all -o %%i | wc -l"

static void write_suite(const char *names, const char *levels)
{
    if (!g_getenv("OM_TEST_CLUSTER"))
        skip("it needs the private cluster of 'make check-slurm'");
    write_file("a.c", "#include <stdio.h>\n"
                      "int main(void) { for (volatile long i = 0; i < N; i++); puts(\"hi\"); }\n");
    g_autoptr(GString) text = g_string_new("workloads = (");
    g_auto(GStrv) each = g_strsplit(names, " ", -1);
    // Through a variable, or the two files would count as the workload's input.
    g_autofree char *here = g_get_current_dir();
    g_setenv("HERE", here, TRUE);
    const char *hold = "touch $HERE/started; while [ -e $HERE/hold ]; do sleep 0.05; done; ";
    for (char **name = each; *name; name++)
        g_string_append_printf(text, "{ name = \"%s\"; sources = \"a.c\"; run = \"%s{exe}\"; },",
                               *name, strcmp(*name, "held") == 0 ? hold : "");
    g_string_append_printf(text, "); axes = { n = [%s]; };",
                           levels ? levels : "\"-DN=1000\", \"-DN=2000\"");
    expect(0, "rm -f suite.cfg");
    write_file("suite.cfg", text->str);
    write_file("hold", "");
}

static long count_jobs(void)
{
    return strtol(expect(0, JOBS).out, NULL, 10);
}

static void expect_empty_queue(void)
{
    expect(0, "for i in $(seq 600); do [ -z \"$(squeue -h)\" ] && exit; sleep 0.1; done; exit 1");
}

TEST(workloads_come_back_from_exclusive_nodes_in_several_arrays)
{
    // Only a workload that may have changed has a row in the table.
    write_suite("a b c", "\"-DN=1000\", \"-DN=20000000\"");
    const Ran ran = expect(0, "SQUEUE_PARTITION=none " RUN);
    assert_has(ran.err, "submitted 2 workloads");
    assert_has(ran.err, "submitted 1 workload ");
    assert_has(ran.err, "of 3 workloads done");
    assert_has(ran.out, "workload baseline n=-DN=20000000");
    assert_has(expect(0, "scontrol show job $(cat out/slurm/2/job)").out, "NumCPUs=2 ");

    const json_t *json = read_json("out/report.json");
    ck_assert(json_is_true(at(json, "finished")));
    for (int i = 0; i < 3; i++) {
        const json_t *workload = at(json, text_of("workloads.%d", i));
        expect(0, "$OM report out/slurm/%d --format json > task.json", i);
        const json_t *task = read_json("task.json");
        ck_assert_str_eq(text_at(workload, "name"), text_of("%c", 'a' + i));
        ck_assert_str_eq(text_of("%s\n", text_at(workload, "node")),
                         expect(0, "squeue -h -t all -o %%N -j $(cat out/slurm/%d/job)", i).out);
        ck_assert(json_equal(at(workload, "host"), at(task, "host")));
        ck_assert(json_equal(at(workload, "cells"), at(task, "workloads.0.cells")));
        ck_assert(json_equal(at(workload, "comparisons"), at(task, "workloads.0.comparisons")));
    }
    ck_assert_str_eq(expect(0, "$OM report out --format md").out, read_file("out/report.md"));
    assert_lacks(read_file("out/report.md"), "(null)");
}

TEST(exit_codes_are_those_of_a_local_run)
{
    write_suite("a", "\"-DN=1000\", \"-DN=30000000\"");
    expect(1, RUN " --rounds 12 --fail-on-regression");
    write_suite("a", "\"-DN=1000\", \"-DN=+\"");
    assert_has(expect(3, RUN " --fail-on-regression").out, "build-failed");
    expect(0, "echo 'compiler = \"no-such-cc\";' >> suite.cfg");
    assert_has(expect(2, RUN).err, "the compiler 'no-such-cc' is not installed");
}

TEST(a_cancelled_task_is_named_and_alone_submitted_again)
{
    write_suite("quick held", NULL);
    const Ran ran = expect(4, RUN " & " WHEN_HELD "scancel $(cat out/slurm/1/job); wait $!");
    assert_has(ran.err, "no results for 'held'");
    assert_has(ran.out, "No results in held: job");
    assert_has(ran.out, "was cancelled");
    assert_lacks(read_file("out/report.md"), "(null)");
    const double seconds = number_at(workload_json(), "cells.0.seconds");
    ck_assert_double_gt(seconds, 0);

    const long jobs = count_jobs();
    expect(0, "rm hold; " RUN);
    ck_assert_int_eq(count_jobs(), jobs + 1);
    assert_lacks(read_file("out/slurm/1/task.log"), "resuming");
    ck_assert_double_eq(number_at(workload_json(), "cells.0.seconds"), seconds);
    ck_assert_double_gt(number_at(read_json("out/report.json"), "workloads.1.cells.0.seconds"), 0);
}

TEST(a_job_cancelled_in_the_queue_is_lost_too)
{
    write_suite("a b", NULL);
    const Ran ran = expect(
        4, RUN "=--hold & until [ -e out/slurm/1/job ]; do kill -0 $! || exit 99; sleep 0.05; "
               "done; scancel $(cat out/slurm/?/job | cut -d _ -f 1); wait $!");
    assert_has(ran.err, "no results for 'a', 'b'");
    assert_lacks(read_file("out/report.md"), "(null)");
}

TEST(ctrl_c_cancels_the_jobs)
{
    write_suite("held", NULL);
    assert_has(expect(130, RUN " & " WHEN_HELD "kill -INT $!; wait $!").err, "cancelled the jobs");
    expect_empty_queue();
    assert_has(read_file("out/report.md"), "the run was stopped");
}

TEST(the_jobs_of_a_killed_command_are_taken_up_again)
{
    write_suite("held", NULL);
    expect(137, RUN " 2> log & " WHEN_HELD
                    "until grep -q submitted log; do sleep 0.05; done; kill -KILL $!; wait $!");
    const long jobs = count_jobs();
    expect(0,
           RUN " 2> log & until grep -q running log; do kill -0 $! || exit 99; sleep 0.05; done; "
               "rm hold; wait $!");
    ck_assert_int_eq(count_jobs(), jobs);
}

TEST(an_edit_while_the_jobs_are_queued_is_noticed)
{
    write_suite("a", NULL);
    const Ran ran =
        expect(2, RUN "=--hold & until [ -e out/slurm/0/job ]; do kill -0 $! || exit 99; "
                      "sleep 0.05; done; echo 'flags = \"-O1\";' >> suite.cfg; "
                      "scontrol release $(cat out/slurm/0/job); wait $!");
    assert_has(ran.err, "the experiment has changed since this job was submitted");
}

TEST(hostile_names_stay_names_and_a_refusal_keeps_the_results)
{
    write_suite("it's;$(id)", NULL);
    const char *folder = "x 'y' \"z\" $(touch pwned) `touch pwned` %j\n#SBATCH --hold";
    g_setenv("FOLDER", folder, TRUE);
    const char *run =
        "cd \"$FOLDER\" && $OM run suite.cfg --rounds 2 --layout off --out \"$FOLDER\"";
    expect(0,
           "mkdir \"$FOLDER\"; mv a.c suite.cfg \"$FOLDER\"; %s "
           "--slurm=\"--comment='a b; touch pwned'\"",
           run);
    ck_assert_str_eq(expect(0, "find . -name pwned").out, "");
    assert_has(expect(0, "squeue -h -t all -o %%k").out, "a b; touch pwned");

    const Ran refused = expect(2, "%s --slurm='-p nowhere'", run);
    assert_has(refused.err, "Slurm refused the jobs");
    assert_has(refused.err, "nowhere");
    expect(0, "cd \"$FOLDER/$FOLDER\" && $OM report . --format md | cmp - report.md");
}

TEST(each_printed_metric_comes_back_as_an_entry)
{
    write_suite("a b", NULL);
    expect(0,
           "sed -i 's|puts(\"hi\")|printf(\"x %%d y 7.00\", N)|' a.c; cat >>suite.cfg <<'END'\n"
           "defaults = { metrics = ({ name = \"x\"; pattern = \"x ([0-9]+)\"; },\n"
           "                        { name = \"y\"; pattern = \"y ([0-9.]+)\"; }); };\nEND\n" RUN);
    const json_t *json = read_json("out/report.json");
    for (int i = 0; i < 4; i++) {
        const json_t *entry = at(json, text_of("workloads.%d", i));
        ck_assert_str_eq(text_at(entry, "name"), text_of("%c/%c", 'a' + i / 2, 'x' + i % 2));
        ck_assert_double_eq_tol(number_at(entry, "cells.1.value"), i % 2 ? 7 : 2000, 1e-3);
        ck_assert_str_ne(text_at(entry, "node"), "");
    }
}

// Both have one loss. The task of "b" fails for want of its source, and that of "a" is requeued.
TEST(why_gives_each_regression_a_node_and_groups_the_answers)
{
    write_suite("a b", NULL);
    need_program("gcc-11");
    need_program("gcc-12");
    need_program("sqlite3");
    need_sampler();
    write_file("why.cfg", "defaults = { run = \"{exe} 2\"; }; flags = \"-O2\";\n"
                          "workloads = ({ name = \"a\"; sources = \"a.c\"; },\n"
                          "             { name = \"b\"; sources = \"b.c\"; });\n"
                          "axes = { compiler = [\"gcc-11\", \"gcc-12\"]; };");
    expect(0, "cp \"$PROGRAMS\"/cases/slp-swap/main.c a.c; cp a.c b.c; "
              "$OM run why.cfg --out out --rounds 6 --layout off --threshold 10");
    assert_has(expect(2, "mkdir far; cp out/results.db far; sqlite3 far/results.db "
                         "\"UPDATE runs SET cpu = 'Z80'\"; $OM why far --all --slurm")
                   .err,
               "measured on Z80");

    const Ran ran = expect(
        4, "mv b.c away; $OM why out --all --slurm & task=out/slurm/why-1-0-0-1; "
           "until grep -qs searching $task/task.log; do kill -0 $! || exit 99; sleep 0.05; done; "
           "scontrol requeue $(cat $task/job); "
           "until scontrol update job=$(cat $task/job) StartTime=now && "
           "scontrol show job $(cat $task/job) | grep -q 'JobState=[RP][UE][NN]'; do "
           "kill -0 $! || exit 99; sleep 0.2; done; wait $!");
    assert_has(expect(0, "scontrol show job $(cat out/slurm/why-1-0-0-1/job)").out, "Restarts=1");
    assert_has(ran.err, "submitted 2 regressions");
    assert_has(ran.out, "b: Not searched: job");
    ck_assert_str_eq(text_at(workload_json(), "comparisons.0.diagnosis.pass"), "tree-slp1");

    assert_has(expect(0, "mv away b.c; $OM why out --all --slurm").err, "submitted 1 regression ");
    const json_t *bugs = at(read_json("out/report.json"), "bugs");
    ck_assert_uint_eq(json_array_size(bugs), 1);
    ck_assert_uint_eq(json_array_size(at(bugs, "0.workloads")), 2);
    assert_has(read_file("out/bug/pass/cell-after-tree-slp1.txt"), "vector(2)");
    ck_assert_str_eq(expect(0, "ls out/bugs | wc -l; find out/slurm -name start.db").out, "2\n");
}
