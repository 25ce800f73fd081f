#include "matrix/experiment/experiment.h"
#include "matrix/experiment/recipe.h"
#include "matrix/experiment/run.h"
#include "matrix/words.h"
#include "tests/test.h"

#define WORKLOAD "workloads = ( { name = \"w\"; sources = [\"*.c\"]; } );\n"
#define AXES "axes = { lto = [\"off\", \"on\"]; };\n"

static Experiment *read_text(const char *text, const char *only, GError **error)
{
    write_file("main.c", "");
    write_file("a.cfg", text);
    return experiment_read("a.cfg", (const char *[]){only, NULL}, error);
}

static const char *describe(const char *text, const char *only)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Experiment) experiment = read_text(text, only, &error);
    ck_assert_msg(experiment != NULL, "%s", error->message);
    const char *all = text_of("%s %g", experiment->title ? experiment->title : "-",
                              experiment->measure.threshold_percent);
    for (guint cell = 0; cell < experiment->grid->cells->len; cell++) {
        g_autoptr(Recipe) recipe = recipe_new(experiment, experiment->workloads->pdata[0], cell);
        g_autofree char *flags = recipe_describe(recipe);
        all = text_of("%s\n%s%s: %s", all, cell == experiment->grid->baseline ? "*" : "",
                      grid_cell(experiment->grid, cell)->id, flags);
    }
    return all;
}

static const struct {
    const char *text, *message;
} mistakes[] = {
    {WORKLOAD "axes = {\n opt = [\"-O2\" \"-O3\"]; };",
     "a.cfg:3: missing comma before this string"},
    {WORKLOAD "/* open\n" AXES, "a.cfg:2: the comment that opens here is not closed"},
    {"title = \"open;\n" WORKLOAD AXES, "a.cfg:1: the string that opens here is not closed"},
    {WORKLOAD AXES "title = \"open;", "a.cfg:3: the string that opens here is not closed"},
    {WORKLOAD "axes = {\n lto = [\"off\"];\n", "a.cfg:2: the '{' that opens here is not closed"},
    {WORKLOAD AXES "title = \u201chi\u201d;",
     "a.cfg:3: a curly quote; strings take plain \" quotes"},
    {WORKLOAD AXES "title = 'hi';", "a.cfg:3: a single quote; strings take plain \" quotes"},
    {WORKLOAD AXES "title\u00a0= \"hi\";", "a.cfg:3: a no-break space; type a plain space"},
    {WORKLOAD AXES "title = \"caf\xe9\";",
     "a.cfg:3: this text is not UTF-8; save the file as UTF-8"},
    {WORKLOAD AXES "flags = \"\u2013O2\";",
     "a.cfg:3: '\u2013O2' has an en dash for '-'; retype it"},
    {WORKLOAD AXES "measure = { rounds = 4294967297; };",
     "a.cfg:3: the number 4294967297 is too large"},
    {WORKLOAD AXES "measure = { threshold = 1,5; };",
     "a.cfg:3: a decimal comma; write numbers with a dot"},
    {WORKLOAD AXES "measure = { rounds = 0x1E00000002; };",
     "a.cfg:3: the number 0x1E00000002 is too large"},
    {WORKLOAD AXES "measure = { threshold = .; };", "a.cfg:3: text needs double quotes: \".\""},
    {WORKLOAD AXES "measure = { rounds = 5; budget = 10s; };",
     "a.cfg:3: 10s is not a number; leave out the unit, or put text in double quotes"},
    {WORKLOAD AXES "title = \"a = b\"; flags = -O2;", "a.cfg:3: text needs double quotes: \"-O2\""},
    {WORKLOAD AXES "title = \"a\nb = c\"; flags \"-DA=b\";", "a.cfg:4: syntax error"},
    {WORKLOAD "axes = { c++ = [\"-O2\"]; };",
     "a.cfg:2: 'c++' cannot be a key: start with a letter, then use letters, digits, '-' and '_'"},
    {AXES "workloads = [ { name = \"w\"; } ];", "a.cfg:2: a list of groups takes ( ), not [ ]"},
    {AXES "workloads = ( { name = \"w\"; }\n{ name = \"v\"; } );",
     "a.cfg:3: missing comma or closing bracket before this"},
    {WORKLOAD "axes = { o = [\"-O2\"; \"-O3\"]; };",
     "a.cfg:2: ';' inside a list: separate items with commas, and close it first"},
    {WORKLOAD AXES "measure = { rounds = 2.5; };",
     "a.cfg:3: rounds must be a whole number from 2 to 100000, not '2.5'"},
    {WORKLOAD AXES "measure = { method = \"lockstp\"; };",
     "a.cfg:3: unknown method 'lockstp'; did you mean 'lockstep'?"},
    {WORKLOAD AXES "measure = { treshold = 1; };",
     "a.cfg:3: unknown key 'treshold' in 'measure'; did you mean 'threshold'?"},
    {WORKLOAD AXES "flgas = \"\";",
     "a.cfg:3: unknown key 'flgas' in the experiment; did you mean 'flags'?"},
    {WORKLOAD AXES "@include \".\"", "a.cfg:3: cannot include '.': it is a folder"},
    {WORKLOAD AXES "@include \"a.cfg\"", "a.cfg:3: @include goes round in a circle"},
    {WORKLOAD AXES AXES, "a.cfg:3: duplicate setting name"},
    {WORKLOAD AXES "flags = \"-flto\";",
     "a.cfg:2: 'flags' has -flto, which leaves axis 'lto' nothing to decide"},
    {WORKLOAD AXES "flags = \"-o x\";",
     "a.cfg:3: leave out -o: optmatrix compiles and links by itself"},
    {WORKLOAD AXES "exclude = [\"lot=on\"];",
     "a.cfg:3: there is no axis 'lot'; did you mean 'lto'?"},
    {WORKLOAD AXES "exclude = [\"lto=on\", \"lto=off\"];",
     "a.cfg:3: no cell is left after 'exclude'"},
    {WORKLOAD AXES "exclude = [\"lto=on\"];\nbaseline = \"lto=on\";",
     "a.cfg:4: the baseline lto=on is removed by 'exclude'"},
    {WORKLOAD "axes = { lto = [off, on]; };", "a.cfg:2: text needs double quotes: \"off\""},
    {WORKLOAD "axes = { lto = [\"off\", \"thni\"]; };",
     "a.cfg:2: axis 'lto' has no level 'thni'; did you mean 'thin'?"},
    {WORKLOAD "axes = { lot = [\"off\", \"on\"]; };",
     "a.cfg:2: unknown axis 'lot'; did you mean 'lto'?"},
    {WORKLOAD "axes = { opt = [\"-O2\", \" -O2\"]; };",
     "a.cfg:2: ' -O2' has the same flags as '-O2'"},
    {WORKLOAD "axes = { opt = []; };", "a.cfg:2: axis 'opt' has no levels"},
    {AXES "workloads = ( { name = \"w\";\n sources = [\"*.c\"];\n run = \"{exec}\"; } );",
     "a.cfg:4: unknown placeholder {exec}; did you mean {exe}?"},
    {AXES "workloads = ( { name = \"w\"; sources = [\"*.c\"]; run = \"./a.out\"; } );",
     "a.cfg:2: './a.out' never runs the cell's binary; write {exe} where it goes"},
    {AXES "workloads = ( { name = \"w\"; } );",
     "a.cfg:2: a workload needs 'sources', or 'build' and 'exe'"},
    {WORKLOAD AXES "title = ((((((((((((((((((((((((((((((((((",
     "a.cfg:3: brackets nest more than 32 deep"},
    {AXES "workloads = ( { name = \"w\"; sources = \"*.c\"; },\n { name = \"w\"; sources = "
          "\"*.c\"; } );",
     "a.cfg:3: two workloads are called 'w'"},
};

TEST_EACH(a_mistake_is_refused_with_file_line_and_cause, mistakes)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Experiment) experiment = read_text(mistakes[_i].text, NULL, &error);
    ck_assert_ptr_null(experiment);
    ck_assert_str_eq(error->message, mistakes[_i].message);
}

static const char *const spellings[] = {
    "title = \"a\\nb\"; measure = { threshold = 2; };\n" WORKLOAD AXES,
    "\ufefftitle = \"a\\nb\"; measure = { threshold = 2.0; };\n" WORKLOAD AXES "# no newline",
    "title = \"a\r\nb\";\r\nmeasure = { threshold = \"2%\"; };\r\n" WORKLOAD AXES,
    "title = \"a\\n\" \"b\"; measure = { threshold = 2; }; # caf\xe9\n" WORKLOAD
    "axes = { lto = [\"off\", \"on\", /* */ ], };",
    "title = \"a\\nb\";\n@include \"parts/rest.cfg\"\n" WORKLOAD,
    "title = \"a\\nb\"; measure = { threshold = 2; };\n" WORKLOAD
    "axes = { lto = [false, TRUE]; };",
    "title = \"a\\nb\"; measure = { threshold = 2; };\n" WORKLOAD
    "axes = { lto = [\"Off\", \"ON\"]; };",
};

TEST_EACH(a_file_as_people_save_it_reads_like_a_clean_one, spellings)
{
    write_file("parts/rest.cfg", "measure = { threshold = 2; };\n@include \"axes.cfg\"");
    write_file("parts/axes.cfg", AXES);
    ck_assert_str_eq(describe(spellings[_i], NULL), "a\nb 2\n*lto=off: cc\nlto=on: cc -flto");
}

TEST(a_mistake_in_an_included_file_names_that_file)
{
    write_file("parts/axes.cfg", "\naxes = { pgo = [\"onn\"]; };");
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(read_text(WORKLOAD "@include \"parts/axes.cfg\"", NULL, &error));
    ck_assert_str_eq(error->message,
                     "parts/axes.cfg:2: axis 'pgo' has no level 'onn'; did you mean 'on'?");
}

#define MATRIX                                                                                     \
    WORKLOAD "flags = \"-O2\"; axes = { compiler = [\"gcc\", \"clang -m64\"]; pgo = [\"off\", "    \
             "\"partial\"];"                                                                       \
             "link = ( \"-Wl,-z,now\", { name = \"plain\"; flags = \"\"; } ); };"                  \
             "exclude = [\"compiler=gcc, pgo=partial\", \"link=-Wl\\\\,-z\\\\,now,pgo=off\"];"     \
             "baseline = \"compiler=clang -m64,link=plain\";"

TEST(cells_follow_the_file_less_what_is_excluded)
{
    ck_assert_str_eq(describe(MATRIX, NULL),
                     "- 1\n"
                     "compiler=gcc,pgo=off,link=plain: gcc -O2\n"
                     "*compiler=clang -m64,pgo=off,link=plain: clang -O2 -m64\n"
                     "compiler=clang -m64,pgo=partial,link=-Wl\\,-z\\,now: clang -O2 -m64 "
                     "-Wl,-z,now -fprofile-use -fprofile-partial-training\n"
                     "compiler=clang -m64,pgo=partial,link=plain: clang -O2 -m64 -fprofile-use "
                     "-fprofile-partial-training");
}

TEST(only_moves_the_baseline_to_the_nearest_cell)
{
    const char *cells = describe(MATRIX, "pgo=partial");
    assert_has(cells, "*compiler=clang -m64,pgo=partial,link=plain");
    assert_lacks(cells, "pgo=off");
}

TEST(a_cell_meets_the_baseline_the_first_level_and_the_one_before)
{
    g_autoptr(Experiment) experiment = read_text(
        WORKLOAD "axes = { o = [\"-O0\", \"-O1\", \"-O2\", \"-O3\"]; lto = [\"off\", \"on\"]; };",
        NULL, NULL);
    g_autoptr(GArray) pairs = grid_pairs(experiment->grid, 0);
    const char *bases = "";
    for (guint i = 0; i < pairs->len; i++) {
        const Pair *pair = &g_array_index(pairs, Pair, i);
        if (pair->cell == 7)
            bases = text_of("%s%s %d %d; ", bases, grid_cell(experiment->grid, pair->base)->id,
                            pair->axis, pair->neighbours);
    }
    ck_assert_str_eq(bases,
                     "o=-O0,lto=off -1 0; o=-O0,lto=on 0 1; o=-O2,lto=on 0 1; o=-O3,lto=off 1 1; ");
}

static char **command_argv(const char *command, const CommandPaths *paths)
{
    return run_argv(&(RunContext){&(Workload){0}, NULL, *paths}, command, RUN_PROGRAM, NULL);
}

static const char *const commands[] = {"printf %s: {exe} {dir}/f", "printf %s: \"{exe}\" '{dir}/f'",
                                       "printf %s: {exe} \"{dir}/f\" | cat"};

TEST_EACH(awkward_paths_reach_the_program_whole, commands)
{
    g_auto(GStrv) argv =
        command_argv(commands[_i], &(CommandPaths){.exe = "/a b/it's", .dir = "/$x\"`y`"});
    ck_assert_int_eq(strcmp(argv[0], "/bin/sh") == 0, strchr(commands[_i], '|') != NULL);
    g_autofree char *line = words_join(WORDS(argv));
    ck_assert_str_eq(sh("%s", line).out, "/a b/it's:/$x\"`y`/f:");
}

static const struct {
    const char *command, *script;
} scripts[] = {
    {"{exe} < in > out 2>&1", "exec p < in > out 2>&1"},
    {"cd /tmp && N=1 {exe} $N", "cd /tmp && N=1 exec p $N"},
    {"ulimit -s 99; {exe}", "ulimit -s 99; exec p"},
    {"{exe} a; {exe} b", "p a; exec p b"},
    {"{exe} && cat out", "p && cat out"},
    {"cat in | {exe}", "cat in | p"},
    {"trap 'rm x' EXIT; {exe}", "trap 'rm x' EXIT; p"},
    {"for i in 1 2; do :; {exe}; done", "for i in 1 2; do :; p; done"},
};

TEST_EACH(the_program_replaces_a_shell_that_has_nothing_left_to_do, scripts)
{
    g_auto(GStrv) argv = command_argv(scripts[_i].command, &(CommandPaths){.exe = "p", .dir = "."});
    ck_assert_str_eq(argv[2], scripts[_i].script);
}

TEST(what_is_far_too_large_is_refused_at_once)
{
    const char *axes = "";
    for (int i = 0; i < 40; i++)
        axes = text_of("%s a%d = [\"\", \"-DA%d\"];", axes, i, i);
    write_file("main.c", "");
    write_file("a.cfg", text_of(WORKLOAD "axes = {%s };", axes));
    assert_has(expect(2, "timeout 1 $OM plan a.cfg").err,
               "1099511627776 combinations; the limit is");
    expect(0, "echo '#' > 0; for i in 1 2 3 4 5 6 7 8; do for j in $(seq 30); do echo \"@include "
              "\\\"$((i - 1))\\\" # $(seq -s ' ' 999)\"; done > $i; done");
    assert_has(expect(2, "timeout 20 $OM plan 8").err, "may have up to 4 MB");
}

TEST(a_locale_with_decimal_commas_changes_nothing)
{
    if (sh("localedef -f UTF-8 -i de_DE ./de").status != 0)
        skip("the package locales is not installed");
    write_file("main.c", "int main(void) { return 0; }\n");
    write_file("a.cfg", WORKLOAD AXES "measure = { threshold = 2.5; rounds = 2; };");
    expect(0, "export LOCPATH=$PWD LC_ALL=de; env printf %%.1f 1 | grep -x 1,0 && $OM run a.cfg "
              "--out out && "
              "$OM report out --format csv > theirs && LC_ALL=C $OM report out --format csv | cmp "
              "- theirs");
    ck_assert_double_eq(number_at(read_json("out/report.json"), "threshold"), 2.5);
}

TEST(a_selector_may_hold_any_bytes_and_any_case)
{
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(read_text(WORKLOAD AXES, "lto=\xff", &error));
    assert_has(error->message, "axis 'lto' has no level");
    ck_assert_str_eq(describe(WORKLOAD AXES, "lto=True"), "- 1\n*lto=on: cc -flto");
}
