// How soon the answers come.
#include "tests/bench/bench.h"

#include <math.h>
#include <string.h>

enum { MARGIN_TRIALS = 5 };

// sort.c, adding a line to the file `runs` whenever it starts.
static void write_counting_program(void)
{
    g_autofree char *log = g_canonicalize_filename("runs", NULL);
    write_file("counted.c",
               text_of("#include \"%s/sort.c\"\n"
                       "__attribute__((constructor)) static void count(void) {\n"
                       "FILE *log = fopen(\"%s\", \"a\"); fputs(\"\\n\", log); fclose(log); }\n",
                       g_getenv("PROGRAMS"), log));
}

void bench_runs(void)
{
    static const struct {
        int percent, most_runs;
    } cases[] = {{7, 30}, {30, 14}};
    const int work = bench_work_for(1);
    write_counting_program();
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {

        must(sh("rm -rf runs out"));
        // Apart, since json_is_true evaluates its argument twice.
        const json_t *loss = compare("'gcc -O2 -DWORK=%d' 'gcc -O2 -DWORK=%d' -- counted.c", work,
                                     work + work * cases[i].percent / 100);
        const gboolean found = json_is_true(at(loss, "regression"));
        const int runs = (int)strlen(read_file("runs"));
        print_result(text_of("Runs of a 1 s program, two cells, true +%d%%", cases[i].percent),
                     text_of("%d%s", runs, found ? "" : ", and not found"),
                     text_of("at most %d", cases[i].most_runs),
                     found && runs <= cases[i].most_runs);
    }
}

void bench_margin(void)
{
    const int work = bench_work_for(0.07);
    must(sh("gcc -O2 -DWORK=%d \"$PROGRAMS\"/sort.c -o a && gcc -O2 -DWORK=%d \"$PROGRAMS\"/sort.c "
            "-o b",
            work, work + work * 14 / 100));
    double widest = 0;
    for (int trial = 0; trial < MARGIN_TRIALS; trial++) {
        const json_t *loss = compare("--prebuilt a b");
        const double ratio = number_at(loss, "ratio");
        widest =
            fmax(widest, fmax(number_at(loss, "high") - ratio, ratio - number_at(loss, "low")) /
                             fabs(ratio - 1));
    }
    print_result("The headline's margin over its size, true +14%, widest of 5",
                 text_of("%.3f", widest), "at most 0.1", widest <= 0.1);
}

void bench_many(void)
{
    const int tens = bench_work_for(1) / 2000, work = 10 * MAX(1, tens);
    const char *axes = "";
    for (int axis = 0; axis < 3; axis++) {
        axes = text_of("%s %c = [", axes, 'a' + axis);
        for (int level = 0; level < (axis < 2 ? 10 : 2); level++)
            axes = text_of("%s%s{ name = \"%d\"; flags = \"-D%c=%d\"; }", axes, level ? ", " : "",
                           level, 'A' + axis, level);
        axes = text_of("%s];", axes);
    }
    g_autofree char *lists = g_strdelimit(g_strdelimit(g_strdup(axes), "[", '('), "]", ')');
    write_file("many.c", text_of("#define TAG (100 * A + 10 * B + C)\n"
                                 "#define WORK (TAG == 731 ? %d : %d)\n#include \"%s/sort.c\"\n",
                                 work + work / 10, work, g_getenv("PROGRAMS")));
    write_file("many.cfg", text_of("flags = \"-O2\"; workloads = ({ name = \"w\"; sources = "
                                   "[\"many.c\"]; }); axes = {%s };",
                                   lists));
    int right = 0, wrong = 0;
    must(sh("rm -rf out; $OM run many.cfg --out out --cpus %d --budget 20", bench_cpu()));
    const json_t *comparisons = at(read_json("out/report.json"), "workloads.0.comparisons");
    for (gsize i = 0; i < json_array_size(comparisons); i++) {
        const json_t *one = json_array_get(comparisons, i);
        if (!json_is_true(at(one, "regression")))
            continue;
        if (strcmp(text_at(one, "cell"), "a=7,b=3,c=1") == 0)
            right++;
        else
            wrong++;
    }
    print_result("200 cells of 5 ms, one of them 10% slower, 20 s",
                 text_of("%d regressions name it and %d another", right, wrong), "that one found",
                 right > 0 && wrong == 0);
}

// Ends a pipeline: writes `log`, with the time before each line. It fails without a report.
#define STAMP_LINES                                                                                \
    "while read -r line; do echo \"$(date +%%s.%%N) $line\"; done > log; grep -q Report: log"

// When the first line of `log` with this text was printed; NAN if none was.
static double seconds_until(const char *text)
{
    const char *line = sh("grep -m 1 -e '%s' log", text).out;
    return *line ? g_ascii_strtod(line, NULL) - g_ascii_strtod(read_file("log"), NULL) : NAN;
}

// Every eighth program loses, by 5% to 10%. The cells' binaries differ in the others too.
void bench_suite(void)
{
    enum { PROGRAMS = 40, LOSSES = 5, MOST_SECONDS = 120 };
    const int work = bench_work_for(0.2);
    const char *workloads = "";
    for (int i = 0; i < PROGRAMS; i++) {
        const gboolean loses = i % (PROGRAMS / LOSSES) == 3;
        const int more = loses ? work * (20 + 5 * (i * LOSSES / PROGRAMS)) / 400 : 0;
        write_file(text_of("p%d.c", i),
                   text_of("#define TAG (%d + NEW)\n#define WORK (%d + NEW * %d)\n"
                           "#include \"%s/sort.c\"\n",
                           2 * i + 2, work, more, g_getenv("PROGRAMS")));
        workloads = text_of("%s%s{ name = \"%s-%d\"; sources = [\"p%d.c\"]; }", workloads,
                            i ? ", " : "", loses ? "loses" : "same", i, i);
    }
    write_file("suite.cfg", text_of("flags = \"-O2\"; workloads = (%s); axes = { new = "
                                    "[\"-DNEW=0\", \"-DNEW=1\"]; };",
                                    workloads));
    must(sh("rm -rf out; { echo; $OM run suite.cfg --out out --cpus %d; } 2>&1 | " STAMP_LINES,
            bench_cpu()));
    int right = 0, wrong = 0;
    const json_t *all = at(read_json("out/report.json"), "workloads");
    for (gsize i = 0; i < json_array_size(all); i++) {
        const json_t *one = json_array_get(all, i);
        const char *verdict = text_at(one, "comparisons.0.verdict");
        if (g_str_has_prefix(text_at(one, "name"), "loses"))
            right += json_is_true(at(one, "comparisons.0.regression"));
        else
            wrong += strcmp(verdict, "slower") == 0 || strcmp(verdict, "faster") == 0;
    }
    const double built = seconds_until("checking output"), rest = seconds_until("Report:") - built;
    print_result(
        "40 programs of 0.2 s, five of them 5% to 10% slower",
        text_of("%d found, and %d others; %.0f s after %.0f s of builds, with runs of %.2f s",
                right, wrong, rest, built, number_at(all, "0.cells.0.seconds")),
        "all five and no other, in 120 s", right == LOSSES && !wrong && rest <= MOST_SECONDS);
}

void bench_duktape(void)
{
    if (!have_program("clang-19") ||
        !g_file_test("/usr/share/duktape/duktape.c", G_FILE_TEST_EXISTS)) {
        print_unscored("Duktape, lto x pgo", "it needs duktape-dev and clang-19");
        return;
    }
    double built[TOOL_COUNT], verdict[TOOL_COUNT], end[TOOL_COUNT];
    for (Tool tool = 0; tool < TOOL_COUNT; tool++) {
        bench_use(tool);
        must(sh("rm -rf out; { echo; $OM run \"$CONFIGS\"/duktape/duktape.cfg --out out --only "
                "compiler=clang-19; } 2>&1 | " STAMP_LINES));
        built[tool] = seconds_until("checking output");
        end[tool] = seconds_until("Report:");
        verdict[tool] = fmin(seconds_until("first verdict:\\|verdicts so far:"), end[tool]);
    }
    print_result("Duktape, lto x pgo: to the first verdict",
                 text_of("%.0f s, with %.0f s of builds; released %.0f s, with %.0f",
                         verdict[TOOL_OURS], built[TOOL_OURS], verdict[TOOL_RELEASED],
                         built[TOOL_RELEASED]),
                 "builds plus 15%", verdict[TOOL_OURS] <= 1.15 * built[TOOL_OURS]);
    const double ours = end[TOOL_OURS] - built[TOOL_OURS],
                 theirs = end[TOOL_RELEASED] - built[TOOL_RELEASED];
    print_result("The same: from the builds to the end",
                 text_of("%.0f s; released %.0f s", ours, theirs), "3 times sooner",
                 3 * ours <= theirs);
}
