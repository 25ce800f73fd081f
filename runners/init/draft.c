#include "runners/init/draft.h"

#include "matrix/each.h"
#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/init/guess.h"

enum { MOST_OTHERS = 8 };

// As a string of libconfig's, which is also safe inside a comment. Interned.
static const char *quoted(const char *text)
{
    const gboolean is_utf8 = g_utf8_validate(text, -1, NULL);
    g_autoptr(GString) out = g_string_new("\"");
    for (const guchar *c = (const guchar *)text; *c; c++)
        if (g_ascii_iscntrl(*c) || (*c > 0x7f && !is_utf8))
            g_string_append_printf(out, "\\x%02x", *c);
        else
            g_string_append_printf(out, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
    return g_intern_string(g_string_append_c(out, '"')->str);
}

static void append_project(GString *out, const Guess *guess, const Program *best)
{
    g_string_append_printf(out,
                           "    # %s builds it, in a fresh copy of `dir` for each cell.\n"
                           "    dir     = \".\";\n"
                           "    build   = %s;\n",
                           guess->system, quoted(best->build ? best->build : guess->build));
    if (best->path)
        g_string_append_printf(out, "    exe     = %s;   # guessed from the build files\n",
                               quoted(best->path));
    else
        g_string_append(out,
                        "    exe     = \"PATH/TO/PROGRAM\";   # the build files do not tell\n");
}

static void append_sources(GString *out, const Guess *guess, const Program *best)
{
    if (!best->path)
        g_string_append(out, "    # No file with a main was found here or under src/.\n");
    g_string_append_printf(out, "    sources = [%s",
                           quoted(guess->sources ? *guess->sources : "*.c"));
    for (guint i = 1; guess->sources && guess->sources[i]; i++)
        g_string_append_printf(out, ",\n               %s", quoted(guess->sources[i]));
    g_string_append(out, "];\n");
    if (best->is_google_benchmark)
        g_string_append(out, "    libs    = \"-lbenchmark_main -lbenchmark -lpthread\";\n");
    else if (guess->math)
        g_string_append(out, "    libs    = \"-lm\";\n");
}

static void append_google_benchmark(GString *out, const Guess *guess)
{
    g_string_append_printf(
        out,
        "\n    # Each benchmark is judged by the time that it reports. Many short runs\n"
        "    # tell more than a few long ones. To choose, add --benchmark_filter=REGEX.\n"
        "    metrics = \"google-benchmark\";\n"
        "    run     = \"%s{exe} --benchmark_min_time=0.05\";\n",
        guess->names_own_data ? "cd {dir} && " : "");
}

static void append_run(GString *out, const Guess *guess, const Program *best)
{
    g_string_append(out,
                    "\n    # What is timed. Give it 0.1 s of work or more, with the same output\n"
                    "    # every time. {dir} is this folder, as in \"{exe} < {dir}/input.txt\".\n"
                    "    run     = \"{exe}\";\n");
    if (guess->rate_source)
        g_string_append_printf(
            out,
            "\n    # %s prints a rate. If `run` leads there, remove the #\n"
            "    # from these lines to judge that. Name each rate by a word of the\n"
            "    # functions that it times, so that it gets its own profile.\n",
            quoted(guess->rate_source));
    else if (best->path && promise_of(best->path) == PROMISE_BENCHMARK)
        g_string_append(out,
                        "    # A benchmark must do fixed work, or print figures for `metrics`.\n");
    array_for_each (const PrintedMetric, rate, guess->rates) {
        g_string_append(out, rate_index ? "    #             " : "    # metrics = ( ");
        g_string_append_printf(out,
                               "{ name = \"%s\"; unit = \"%s\"; better = \"higher\";\n"
                               "    #               pattern = %s; }%s\n",
                               rate->name, rate->unit, quoted(rate->pattern),
                               rate_index + 1 < guess->rates->len ? "," : " );");
    }
}

static void append_workload(GString *out, const Guess *guess, const Program *best)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *folder = g_path_get_basename(here);
    g_autofree char *name = word_as_file_name(folder);
    g_string_append_printf(out, "\nworkloads = (\n  {\n    name    = %s;\n", quoted(name));
    if (guess->system)
        append_project(out, guess, best);
    else
        append_sources(out, guess, best);
    pointers_for_each (const Program, other, guess->programs)
        if (other != best && other_index <= MOST_OTHERS)
            g_string_append_printf(out, "    # Another program: %s\n", quoted(other->path));
    if (best->is_google_benchmark)
        append_google_benchmark(out, guess);
    else
        append_run(out, guess, best);
    g_string_append(
        out, "    # train = \"{exe} other-input\";   # for PGO; by default `run`\n  }\n);\n\n");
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

static void append_axes(GString *out, const Guess *guess, const Toolchain *toolchain)
{
    g_string_append(
        out, "# Every combination is built, and compared with those that differ in one choice.\n"
             "axes = {\n"
             "  opt = [\"-O2\", \"-O3\"];   # any flags can be an axis\n");
    for (int for_pgo = FALSE; toolchain && for_pgo <= TRUE; for_pgo++) {
        g_autofree char *package = NULL;
        g_autofree char *problem = toolchain->family->missing_tool(toolchain, for_pgo, &package);
        const char *axis = for_pgo ? "pgo" : "lto";
        if (problem)
            g_string_append_printf(out, "  # %s = [\"off\", \"on\"];   # %s\n", axis, problem);
        else
            g_string_append_printf(out, "  %s = [\"off\", \"on\"];\n", axis);
    }
    if (guess->system)
        g_string_append_printf(out,
                               "  # A level's options take the place of {options} in `build`:\n"
                               "  # mode = ( { name = \"usual\"; options = \"\"; },\n"
                               "  #          { name = \"other\"; options = \"%s\"; } );\n",
                               guess->option);
    g_string_append(out, "};\n");
}

char *draft_experiment(DraftAdvice *advice)
{
    g_autoptr(GPtrArray) programs = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) rates = g_array_new(FALSE, FALSE, sizeof(PrintedMetric));
    Guess guess = {.programs = programs, .rates = rates};
    guess_timings(&guess);
    if (!guess_project(&guess))
        guess_sources(&guess);
    const Program *best = programs->len ? programs->pdata[0] : &(Program){0};
    g_autoptr(Toolchains) known = toolchains_new();
    const char *compiler = "cc";
    const Toolchain *toolchain = find_compiler(known, &guess, &compiler);

    GString *out = g_string_new(
        "# An optmatrix experiment. `optmatrix plan optmatrix.cfg` shows what it would run.\n");
    g_string_append_printf(out, "compiler = \"%s\";%s\n", compiler,
                           toolchain ? "" : "   # no GCC or Clang for these sources is in PATH");
    g_autofree char *flags = guess.flags ? words_join(WORDS(guess.flags)) : NULL;
    if (flags)
        g_string_append_printf(out, "flags    = \"%s\";\n", flags);
    append_workload(out, &guess, best);
    append_axes(out, &guess, toolchain);
    *advice = (DraftAdvice){toolchain ? NULL : "compiler", !best->is_google_benchmark};
    if (!best->path)
        advice->gap = guess.system ? "exe" : "sources";
    g_strfreev(guess.sources);
    g_strfreev(guess.flags);
    g_strfreev(guess.benchmarks);
    return g_string_free(out, FALSE);
}
