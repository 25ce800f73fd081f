#include "runners/init/draft.h"

#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/init/guess.h"
#include "runners/init/programs.h"

#include <string.h>

enum { LINE_WIDTH = 96 };

// As a string of libconfig's, which is also safe inside a comment.
static void append_quoted(GString *out, const char *text)
{
    const gboolean is_utf8 = g_utf8_validate(text, -1, NULL);
    g_string_append_c(out, '"');
    for (const guchar *c = (const guchar *)text; *c; c++)
        if (g_ascii_iscntrl(*c) || (*c > 0x7f && !is_utf8))
            g_string_append_printf(out, "\\x%02x", *c);
        else
            g_string_append_printf(out, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
    g_string_append_c(out, '"');
}

static void append_list(GString *out, const GPtrArray *texts, const char *new_line)
{
    for (guint i = 0; i < texts->len; i++) {
        const gsize width = strlen(strrchr(out->str, '\n')) + strlen(texts->pdata[i]);
        if (i)
            g_string_append_printf(out, ",%s", width > LINE_WIDTH ? new_line : " ");
        append_quoted(out, texts->pdata[i]);
    }
}

static void append_key(GString *out, const char *key, const char *value, const char *comment)
{
    g_string_append_printf(out, "    %-7s = ", key);
    append_quoted(out, value);
    g_string_append_printf(out, ";%s%s\n", comment ? "   # " : "", comment ? comment : "");
}

static const char *append_google_benchmark(GString *out)
{
    g_string_append(out,
                    "\n    # Each benchmark is judged by the time that it reports. Many short runs "
                    "tell more than a\n"
                    "    # few long ones. To choose benchmarks, add --benchmark_filter=REGEX.\n");
    append_key(out, "metrics", "google-benchmark", NULL);
    const gboolean moves = timings_need_own_folder();
    g_autofree char *run =
        g_strconcat(moves ? "cd {dir} && " : "", "{exe} --benchmark_min_time=0.05", NULL);
    append_key(out, "run", run, moves ? "its data is in this folder" : NULL);
    return "It runs every benchmark of a Google Benchmark program; its 'run' line can take a "
           "filter.";
}

static void append_rates(GString *out, const GArray *rates, const char *path)
{
    g_string_append(out, "\n    # ");
    append_quoted(out, path);
    g_string_append(out, " prints a rate. If `run` leads there, remove the # from these\n"
                         "    # lines to judge the rate in place of the time of the run.\n");
    if (rates->len > 1)
        g_string_append(out, "    # Name each by a word of the functions that it times, so that it "
                             "gets its own profile.\n");
    for (guint i = 0; i < rates->len; i++) {
        const PrintedMetric *rate = &g_array_index(rates, PrintedMetric, i);
        g_string_append_printf(out,
                               "    # %s { name = \"%s\"; unit = \"%s\"; better = \"higher\";\n    "
                               "#               pattern = ",
                               i ? "           " : "metrics = (", rate->name, rate->unit);
        append_quoted(out, rate->pattern);
        g_string_append(out, i + 1 < rates->len ? "; },\n" : "; } );\n");
    }
}

// `program` is its path, or that of the source with its main; it may be NULL. Returns the advice.
static const char *append_run(GString *out, const char *program)
{
    g_string_append(out,
                    "\n    # What is timed. Give it arguments for 0.1 s of work or more, with the "
                    "same output\n"
                    "    # every time. {dir} is this folder, as in \"{exe} < {dir}/input.txt\".\n"
                    "    run     = \"{exe}\";\n");
    g_autofree char *path = NULL;
    g_autoptr(GArray) rates = timings_find_rates(&path);
    if (rates) {
        append_rates(out, rates, path);
        return "Its 'run' line starts the program with no arguments; give it real work there.\nThe "
               "sources print a rate, and it suggests 'metrics' to judge that.";
    }
    if (program && promise_of(program) == PROMISE_BENCHMARK)
        g_string_append(out, "    # A benchmark must do a fixed amount of work. If it prints its "
                             "own timings, read them:\n"
                             "    # metrics = ( { name = \"kernel\"; pattern = \"took ([0-9.]+) "
                             "s\"; unit = \"s\"; } );\n");
    return "Its 'run' line starts the program with no arguments; give it real work there.";
}

static void append_project(GString *out, const Guess *guess)
{
    g_string_append_printf(out, "    # %s builds it, in a fresh copy of `dir` for each cell.\n",
                           guess->system);
    append_key(out, "dir", ".", NULL);
    append_key(out, "build", guess->build, NULL);
    append_key(out, "exe", guess->program ? guess->program : "PATH/TO/PROGRAM",
               guess->program ? "guessed from the build files" : "the build files do not tell");
    if (guess->others->len) {
        g_string_append(out, "    # Other programs, which may need another `build`:\n    # ");
        append_list(out, guess->others, "\n    # ");
        g_string_append_c(out, '\n');
    }
}

static void append_sources(GString *out, const Guess *guess)
{
    if (guess->others->len) {
        g_string_append(out, "    # Several files have a main. This takes ");
        append_quoted(out, guess->program);
        g_string_append(out, ", and leaves out\n    # ");
        append_list(out, guess->others, "\n    # ");
        g_string_append(out, ".\n");
    }
    if (!guess->program)
        g_string_append(out, "    # No file with a main was found here or under src/.\n");
    g_string_append_printf(out, "    sources = [%s", guess->sources->len ? "" : "\"*.c\"");
    append_list(out, guess->sources, "\n               ");
    g_string_append(out, "];\n");
    if (guess->is_google_benchmark || guess->math)
        append_key(out, "libs",
                   guess->is_google_benchmark ? "-lbenchmark_main -lbenchmark -lpthread" : "-lm",
                   NULL);
}

static gboolean has_driver(const Toolchain *toolchain, Language language)
{
    g_autofree char *path = toolchain->drivers[language] && toolchain->drivers[language][0]
                                ? g_find_program_in_path(toolchain->drivers[language][0])
                                : NULL;
    return path && (language != LANGUAGE_FORTRAN || toolchain->family->compiles_fortran);
}

// The first that is installed with a driver for each language; NULL when there is none.
static const Toolchain *find_compiler(Toolchains *known, const Guess *guess, const char **name)
{
    static const char *const names[] = {"gcc", "clang", "cc"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        const Toolchain *toolchain = toolchains_find(known, (const char *[]){names[i], NULL},
                                                     (const char *[]){NULL}, "/", NULL);
        if (toolchain && !(guess->cxx && !has_driver(toolchain, LANGUAGE_CXX)) &&
            !(guess->fortran && !has_driver(toolchain, LANGUAGE_FORTRAN))) {
            *name = names[i];
            return toolchain;
        }
    }
    return NULL;
}

static void append_axes(GString *out, const Toolchain *toolchain)
{
    g_string_append(
        out, "# Every combination is built, and compared with those that differ in one choice.\n"
             "axes = {\n"
             "  opt = [\"-O2\", \"-O3\"];   # any flags can be an axis\n");
    for (int for_pgo = FALSE; toolchain && for_pgo <= TRUE; for_pgo++) {
        g_autofree char *package = NULL;
        g_autofree char *problem = toolchain->family->missing_tool(toolchain, for_pgo, &package);
        g_string_append_printf(out, "  %s%s = [\"off\", \"on\"];%s%s\n", problem ? "# " : "",
                               for_pgo ? "pgo" : "lto", problem ? "   # " : "",
                               problem ? problem : "");
    }
    g_string_append(out, "};\n");
}

char *draft_experiment(DraftAdvice *advice)
{
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    g_autoptr(GString) flags = g_string_new(NULL);
    Guess guess = {.others = others, .sources = sources, .flags = flags};
    if (!guess_project(&guess))
        guess_sources(&guess);
    g_autoptr(Toolchains) known = toolchains_new();
    const char *compiler = "cc";
    const Toolchain *toolchain = find_compiler(known, &guess, &compiler);
    g_autofree char *here = g_get_current_dir();
    g_autofree char *folder = g_path_get_basename(here);
    g_autofree char *name = word_as_file_name(folder);

    GString *out = g_string_new("# An optmatrix experiment. `optmatrix plan optmatrix.cfg` shows "
                                "what it would run.\n");
    g_string_append_printf(out, "compiler = \"%s\";%s\n", compiler,
                           toolchain ? "" : "   # no GCC or Clang for these sources is in PATH");
    if (flags->len)
        g_string_append_printf(out, "flags    = \"%s\";\n", flags->str + 1);
    g_string_append(out, "\nworkloads = (\n  {\n");
    append_key(out, "name", name, NULL);
    if (guess.system)
        append_project(out, &guess);
    else
        append_sources(out, &guess);
    advice->gap = toolchain ? NULL : "compiler";
    if (!guess.program)
        advice->gap = guess.system ? "exe" : "sources";
    advice->next =
        guess.is_google_benchmark ? append_google_benchmark(out) : append_run(out, guess.program);
    g_string_append(out, "    # train = \"{exe} other-input\";   # for PGO; by default `run`\n"
                         "  }\n);\n\n");
    append_axes(out, toolchain);
    return g_string_free(out, FALSE);
}
