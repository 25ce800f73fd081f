// How right the ratios and verdicts are, on programs whose true ratio is known.
#include "tests/bench/bench.h"

#include <math.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ERROR_TRIALS = 24, VERDICT_TRIALS = 40, SOLO_ROUNDS = 60 };
#define RUN_SECONDS 0.07

int bench_work_for(double run_seconds)
{
    must(sh("gcc -O2 -DWORK=400 \"$PROGRAMS\"/sort.c -o a && gcc -O2 -DWORK=401 "
            "\"$PROGRAMS\"/sort.c -o b"));
    compare("--prebuilt --rounds 10 --method solo a b");
    const double seconds = number_at(read_json("out/report.json"), "workloads.0.cells.0.seconds");
    return 50 * (int)fmax(1, round(400 * run_seconds / seconds / 50));
}

// Busy for 0.2 to 1.5 s, then idle for as long, at random.
static pid_t start_neighbour(int cpu)
{
    const pid_t pid = fork();
    if (pid != 0)
        return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    sched_setaffinity(0, sizeof only, &only);
    g_random_set_seed((guint32)getpid());
    for (;;) {
        const gint64 until_us = g_get_monotonic_time() + g_random_int_range(200000, 1500000);
        while (g_get_monotonic_time() < until_us)
            continue;
        g_usleep((gulong)g_random_int_range(200000, 1500000));
    }
}

static void stop_neighbour(pid_t neighbour)
{
    if (neighbour > 0) {
        kill(neighbour, SIGKILL);
        waitpid(neighbour, NULL, 0);
    }
}

static void measure_error(int work, gboolean with_neighbour)
{
    const pid_t neighbour = with_neighbour ? start_neighbour(bench_cpu()) : 0;
    double ours = 0, theirs = 0, runs = 0, seconds = 0;
    for (int trial = 0; trial < ERROR_TRIALS; trial++) {
        // New files each time: where a file's pages lie is part of the error.
        const int more = trial % 2 ? work / 50 : 0;
        const double truth = (double)(work + more) / work;
        must(sh("rm a b; gcc -O2 -DWORK=%d \"$PROGRAMS\"/sort.c -o a && gcc -O2 -DTAG=2 -DWORK=%d "
                "\"$PROGRAMS\"/sort.c -o b",
                work, work + more));
        ours += pow(number_at(compare("--prebuilt --rounds 10 a b"), "ratio") / truth - 1, 2);
        const double run_seconds = query("SELECT avg(user_ns + system_ns) / 1e9 FROM trials");
        // Profiling runs are not stored one by one, but their samples tell how many there were.
        const double each =
            ceil(query("SELECT count(*) FROM trials") / 2 +
                 query("SELECT sum(samples) FROM profiles") / 3989 / run_seconds / 2);
        must(sh("taskset -c %d hyperfine -N -r %.0f --export-json h.json ./a ./b", bench_cpu(),
                each));
        const json_t *rival = read_json("h.json");
        theirs += pow(
            number_at(rival, "results.1.mean") / number_at(rival, "results.0.mean") / truth - 1, 2);
        runs += each / ERROR_TRIALS;
        seconds += run_seconds / ERROR_TRIALS;
    }
    stop_neighbour(neighbour);
    const double most = with_neighbour ? 0.3 : 0.15;
    ours = 100 * sqrt(ours / ERROR_TRIALS);
    theirs = 100 * sqrt(theirs / ERROR_TRIALS);
    print_result(text_of("Error of the ratio, %.0f ms program, %s", 1000 * seconds,
                         with_neighbour ? "bursty neighbour" : "as the machine is"),
                 text_of("%.2f%% RMS; hyperfine %.1f%% with %.0f runs a side", ours, theirs, runs),
                 text_of("at most %g%%", most), ours <= most);
    if (with_neighbour)
        print_result("That error, against hyperfine's", text_of("%.0fx lower", theirs / ours),
                     "at least 20x", theirs >= 20 * ours);
}

void bench_error(void)
{
    const int work = bench_work_for(RUN_SECONDS);
    measure_error(work, FALSE);
    measure_error(work, TRUE);
}

void bench_verdicts(void)
{
    const int work = bench_work_for(RUN_SECONDS);
    int alarms = 0, found = 0, same = 0, survived = 0;
    g_autoptr(GArray) rounds = values_new();
    for (int trial = 0; trial < VERDICT_TRIALS; trial++) {
        const char *base = text_of("'gcc -O2 -DWORK=%d -DTAG=%d'", work, trial + 2);
        const char *verdict = text_at(
            compare("%s 'gcc -O2 -DWORK=%d' -- \"$PROGRAMS\"/sort.c; rm -r out/builds", base, work),
            "verdict");
        alarms += strcmp(verdict, "slower") == 0 || strcmp(verdict, "faster") == 0;
        const json_t *more =
            compare("%s 'gcc -O2 -DWORK=%d' -- \"$PROGRAMS\"/sort.c; rm -r out/builds", base,
                    work + work / 50);
        found += json_is_true(at(more, "regression"));
        same += strcmp(verdict, "same") == 0;
        survived += json_is_false(at(more, "layout.explains"));
        add_value(rounds, number_at(more, "rounds"));
    }
    print_result("Equal programs, 40 trials",
                 text_of("%d called slower or faster, %d the same", alarms, same),
                 "at most 2 called different", alarms <= 2);
    const double median = values_median(rounds);
    print_result("A true +2%, 40 trials",
                 text_of("%d found, in a median of %g rounds; %d survived the layout check", found,
                         median, survived),
                 "at least 39, in at most 15", found >= 39 && median <= 15);
}

// The first two that this process may use.
static gboolean find_two_cpus(int *cpus)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    int count = 0;
    for (int cpu = 0; cpu < CPU_SETSIZE && count < 2; cpu++)
        if (CPU_ISSET(cpu, &allowed))
            cpus[count++] = cpu;
    return count == 2;
}

typedef struct {
    double squares, seconds;
    int found, in_lockstep;
} Tally;

// One trial on each CPU, at once. Returns how long the longer took.
static double try_lz4(const int *cpus, const char *options, Tally *tally)
{
    const Ran ran = must(sh(
        "for cpu in %d %d; do rm -f $cpu/results.db $cpu/report.*; taskset -c $cpu $OM run e.cfg "
        "--out $cpu --layout off %s & done; wait",
        cpus[0], cpus[1], options));
    for (int i = 0; i < 2; i++) {
        const json_t *comparison =
            at(read_json(text_of("%d/report.json", cpus[i])), "workloads.0.comparisons.0");
        tally->squares += pow(number_at(comparison, "ratio") / 1.03 - 1, 2);
        tally->found += strcmp(text_at(comparison, "verdict"), "slower") == 0;
        tally->in_lockstep += strcmp(text_at(comparison, "method"), "lockstep") == 0;
        tally->seconds += ran.seconds;
    }
    return ran.seconds;
}

static void write_lz4_experiment(void)
{
    // Where it may, lz4 raises its own priority, which would keep the neighbour out.
    write_file("start.c",
               "#include <linux/capability.h>\n#include <sys/prctl.h>\n#include <unistd.h>\n"
               "int main(int argc, char **argv)\n"
               "{ prctl(PR_CAPBSET_DROP, CAP_SYS_NICE); return execvp(argv[1], argv + 1); }\n");
    write_file(
        "e.cfg",
        "workloads = ( { name = \"lz4\"; sources = \"start.c\"; run = \"{exe} lz4 -b1 -i0 "
        "{dir}/input\";\n"
        "  metrics = ( { name = \"decompress\"; pattern = \"MB/s.*?([0-9.]+) *MB/s\"; unit = "
        "\"MB/s\"; better = \"higher\"; } ); } );\n"
        "axes = { slower = (\n"
        "  { name = \"no\"; env = [\"LD_PRELOAD={dir}/slower.so\", \"SLOWER_PERCENT=0\"]; },\n"
        "  { name = \"yes\"; env = [\"LD_PRELOAD={dir}/slower.so\", \"SLOWER_PERCENT=3\"]; } ); "
        "};\n");
    must(sh("gcc -O2 -shared -fPIC \"$PROGRAMS\"/metrics/slower.c -ldl -o slower.so && "
            "cat \"$ROOT\"/*/*/*.c | head -c 1200000 >input"));
}

void bench_printed(void)
{
    enum { TRIALS = 20 };
    int cpus[2];
    if (!have_program("lz4") || !find_two_cpus(cpus)) {
        print_unscored("lz4 -b", "it needs lz4 and two CPUs");
        return;
    }
    write_lz4_experiment();
    const pid_t neighbours[] = {start_neighbour(cpus[0]), start_neighbour(cpus[1])};
    Tally ours = {0}, solo = {0};
    for (int trial = 0; trial < TRIALS; trial += 2) {
        // Solo's rounds alone get the time of the whole command, with its checks and profiles.
        const double seconds = try_lz4(cpus, "--budget 8", &ours);
        try_lz4(cpus, text_of("--method solo --rounds 1000 --budget %.1f", seconds), &solo);
    }
    stop_neighbour(neighbours[0]);
    stop_neighbour(neighbours[1]);
    const double gain = sqrt(solo.squares / ours.squares);
    print_result("Error of the ratio, lz4 -b, bursty neighbour",
                 text_of("%.2f%% RMS in %.1f s, %d of %d in lockstep; solo %.1f%%, which is %.1fx",
                         100 * sqrt(ours.squares / TRIALS), ours.seconds / TRIALS, ours.in_lockstep,
                         TRIALS, 100 * sqrt(solo.squares / TRIALS), gain),
                 "at least 5x", gain >= 5);
    print_result("A true +3% there, 20 trials",
                 text_of("%d found; solo %d", ours.found, solo.found), "at least 18",
                 ours.found >= 18);
}

static const json_t *compare_on_two(const int *cpus, const char *cell)
{
    return compare("--cpus %d,%d --prebuilt --rounds 10 ./base ./%s", cpus[0], cpus[1], cell);
}

void bench_threads(void)
{
    enum { TRIALS = 12, LOCK_TRIALS = 4 };
    int cpus[2];
    if (!find_two_cpus(cpus)) {
        print_unscored("Two threads", "it needs two CPUs");
        return;
    }
    must(sh("cc='gcc -O2 -pthread'; cp \"$PROGRAMS\"/threads.c .; $cc threads.c -o base && "
            "$cc -DITEMS=1030 threads.c -o more && $cc -DHELD=70 threads.c -o locked"));
    for (int with_neighbour = 0; with_neighbour < 2; with_neighbour++) {
        const pid_t neighbour = with_neighbour ? start_neighbour(cpus[1]) : 0;
        double squares = 0;
        int covered = 0, found = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            const json_t *more = compare_on_two(cpus, "more");
            squares += pow(number_at(more, "ratio") / 1.03 - 1, 2);
            covered += number_at(more, "low") <= 1.03 && number_at(more, "high") >= 1.03;
        }
        for (int trial = 0; trial < LOCK_TRIALS; trial++)
            found += strcmp(text_at(compare_on_two(cpus, "locked"), "verdict"), "slower") == 0;
        stop_neighbour(neighbour);
        print_unscored(
            text_of("Two threads, 10 rounds, %s",
                    with_neighbour ? "bursty neighbour" : "as the machine is"),
            text_of(
                "%.1f%% RMS; %d of %d intervals hold the truth; lock contention found in %d of %d",
                100 * sqrt(squares / TRIALS), covered, TRIALS, found, LOCK_TRIALS));
    }
}

static const char *say_interval(const json_t *comparison)
{
    return text_of("%.3f (%.3f to %.3f)", number_at(comparison, "ratio"),
                   number_at(comparison, "low"), number_at(comparison, "high"));
}

void bench_agreement(void)
{
    static const struct {
        const char *name, *options, *base, *cell, *sources;
    } cases[] = {
        {"mcf", "--train '{exe} 300 200' --run '{exe} 600 400'", "gcc -O3 -flto",
         "gcc -O3 -flto -fprofile-use", "\"$CONFIGS\"/mcf/*.c"},
        {"cold-func", "--train '{exe} 1000 0' --run '{exe} 4000 1'", "gcc -O3",
         "gcc -O3 -fprofile-use", "\"$CONFIGS\"/cold-func/*.c"},
        {"alias-slow", "--run '{exe} 40000'", "gcc -O3", "gcc -O3 -fno-strict-aliasing",
         "\"$CONFIGS\"/alias-slow/*.c"},
        {"alias-bug", "--run '{exe} 10000000'", "gcc -O2", "gcc -O2 -flto -fno-strict-aliasing",
         "\"$CONFIGS\"/alias-bug/*.c"},
        {"gcc-11-12", "--run '{exe} 20'", "gcc-11 -O2", "gcc-12 -O2", "\"$CONFIGS\"/gcc-11-12/*.c"},
        {"spill", "--run '{exe} 40000'", "clang-19 -O2 -DK=12", "clang-19 -O2 -DK=24",
         "\"$CONFIGS\"/spill/*.c"},
        {"4 MB chase, more steps", "", "gcc -O2 -DKB=4096 -DSTEPS=2000000",
         "gcc -O2 -DKB=4096 -DSTEPS=2400000", "\"$PROGRAMS\"/chase.c"},
        {"64 MB chase, more steps", "", "gcc -O2 -DKB=65536 -DSTEPS=1000000",
         "gcc -O2 -DKB=65536 -DSTEPS=1400000", "\"$PROGRAMS\"/chase.c"},
        {"4 MB against 64 MB chase", "", "gcc -O2 -DKB=4096 -DSTEPS=2000000",
         "gcc -O2 -DKB=65536 -DSTEPS=1400000", "\"$PROGRAMS\"/chase.c"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *rest = text_of("--layout off %s '%s' '%s' -- %s", cases[i].options,
                                   cases[i].base, cases[i].cell, cases[i].sources);
        const char *what = text_of("Lockstep against solo: %s", cases[i].name),
                   *target = "intervals overlap, or solo";
        const json_t *automatic = compare("%s", rest);
        if (strcmp(text_at(automatic, "method"), "solo") == 0) {
            print_result(what, "auto chose solo", target, TRUE);
            continue;
        }
        const json_t *solo = compare("--method solo --rounds %d %s", SOLO_ROUNDS, rest);
        print_result(what, text_of("%s; solo %s", say_interval(automatic), say_interval(solo)),
                     target,
                     number_at(automatic, "low") <= number_at(solo, "high") &&
                         number_at(solo, "low") <= number_at(automatic, "high"));
    }
}
