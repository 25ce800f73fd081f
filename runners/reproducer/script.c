#include "runners/reproducer/script.h"

#include "matrix/error.h"
#include "matrix/experiment/run_script.h"
#include "matrix/text/google_benchmark.h"
#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/inputs/environment.h"
#include "runners/builds/pgo/bolt.h"
#include "runners/builds/project/project.h"
#include "runners/builds/script.h"
#include "runners/process/folder.h"
#include "runners/reproducer/inputs.h"
#include "runners/reproducer/needed_files.h"

#include <string.h>

static const char opening[] =
    "#!/bin/sh\n"
    "# Builds both sides and measures them by turns. It writes only into a temporary folder.\n"
    "# Set BASE_CC and CELL_CC (or _CXX, _FC, _PROFDATA, _BOLT) for other tools; also ROUNDS, "
    "CPUS.\n"
    "set -eu\n"
    "[ \"${ROUNDS:=7}\" -gt 0 ] || { echo 'ROUNDS must be 1 or more.' >&2; exit 2; }\n"
    "here=$(cd \"$(dirname \"$0\")\" && pwd)\n"
    "work=$(mktemp -d)\n"
    "trap 'rm -rf \"$work\"' EXIT\n"
    "trap 'exit 1' INT TERM\n";

// For needed_files.h.
static const char trial_opening[] = "set -eu\nROUNDS=1 here=$1 work=$2\n";

static const char copying[] = "cd \"$work\"\n"
                              "[ ! -d \"$here/input\" ] || cp -Rp \"$here/input/.\" .\n"
                              "cp -Rp \"$here/base\" \"$here/cell\" .\n";

static const char measure_clock[] = "\nshow='%.3f s'\n"
                                    "measure() {\n"
                                    "    start=$(date +%s%N)\n"
                                    "    run\n"
                                    "    echo $(($(date +%s%N) - start))e-9\n"
                                    "}\n";

// A hybrid CPU gives a line for each kind of core.
static const char measure_counter[] =
    "\nshow=\"%.6g $event\"\n"
    "command -v perf >/dev/null || { echo \"It takes perf to count $event.\" >&2; exit 2; }\n"
    "measure() {\n"
    "    run perf stat ${counted-} -x ';' -o count -e \"$event\"\n"
    "    tr , . <count | LC_ALL=C awk -F ';' '/^[0-9]/ { sum += $1; counted = 1 }\n"
    "        END { printf \"%f\\n\", sum; exit !counted }' || { cat count >&2; exit 2; }\n"
    "}\n";

// The pattern is Perl's, and goes to it as data. Of the marks in a number, a comma is the decimal
// one only where it cannot separate thousands.
static const char measure_pattern[] =
    "\nexport pattern\n"
    "measure() {\n"
    "    run 2>$side.err || { cat $side.err >&2; exit 1; }\n"
    "    perl -0777 -ne 's/([\\w.]{40})[\\w.]{121,}([\\w.]{40})/$1$2/g; s/\\r\\n?/\\n/g;\n"
    "        my $n; $n = length $1 ? $1 : $n while /$ENV{pattern}/gm;\n"
    "        next unless defined $n; $_ = $n; s/[^-+.,0-9eE]//g; s/[.,]$//;\n"
    "        /^\\+?[1-9]\\d{0,2}(,\\d{3})+(\\.|$)/ ? tr/,//d : /,|\\..*\\./ && tr/,./\\./d;\n"
    "        print \"$_\\n\"; $found = 1; last; END { $? = !$found }' $side.out $side.err ||\n"
    "        { echo 'The pattern matches nothing in this output:'; cat $side.out $side.err; exit "
    "1; } >&2\n"
    "}\n";

// What follows "time_unit" in a row is the program's own. `serial` counts benchmarks of one name.
static const char measure_benchmark[] =
    "\nexport field\n"
    "measure() {\n"
    "    rm -f \"$B/report.json\"\n"
    "    run 2>$side.err || { cat $side.err >&2; exit 1; }\n"
    "    LC_ALL=C awk -F '[\":, ]+' '/^    [{]/ { wanted = 1; rank = 0 } !wanted { next }\n"
    "        $2 ~ /family_(instance_)?index/ { rank = rank * 1e5 + $3 }\n"
    "        $2 == \"aggregate_name\" { wanted = $3 == \"median\" }\n"
    "        $2 == ENVIRON[\"field\"] { time = $3 }\n"
    "        $2 == \"time_unit\" { unit = $3 == \"s\" ? 1e9 : $3 == \"ms\" ? 1e6 : $3 == \"us\" ? "
    "1e3 : 1\n"
    "            times[rank] = time * unit; wanted = 0 }\n"
    "        END { for (rank in times) printf \"%s %f\\n\", rank, times[rank] }' "
    "\"$B/report.json\" |\n"
    "        sort -g | sed -n \"${serial}s/.* //p\" | grep '[1-9]' ||\n"
    "        { echo 'The benchmark gave no time:'; cat $side.out $side.err; exit 1; } >&2\n"
    "}\n";

static const char pinning[] = "\npin=\n"
                              "if command -v taskset >/dev/null; then\n"
                              "    allowed=$(taskset -cp $$ | sed 's/.* //')\n"
                              "    pin=\"taskset -c ${CPUS:-%s}\"\n"
                              "fi\n";

static const char client_pinning[] =
    "client_pin=\n"
    "if [ \"$pin\" ]; then\n"
    "    client_pin=\"taskset -c ${CLIENT_CPUS:-${allowed%%[,-]*}}\"\n"
    "    [ \"$pin\" != \"$client_pin\" ] || echo 'The client shares a CPU with the server.' >&2\n"
    "fi\n";

// The port is no part of the output.
static const char measure_served[] = "(opening_$side; cd \"$work\"; measure; sed -i "
                                     "\"s/\\(:\\|port.\\|port: \\)$OM_PORT/\\1/g\" $side.out)";

static const char building[] =
    "for side in base cell; do\n"
    "    echo \"building $side\" >&2\n"
    "    export B=\"$work/$side.build\"\n"
    "    mkdir \"$B\"\n"
    "    sh -e $side.sh </dev/null >$side.log 2>&1 || { tail -n 30 $side.log >&2; exit 1; }\n"
    "done\n";

static const char rounds[] = "for _ in $(seq \"$ROUNDS\"); do\n"
                             "    for side in base cell; do\n"
                             "        B=$work/$side.build\n"
                             "        %s >>$side.figures\n"
                             "    done\n"
                             "done\n";

static const char comparing[] =
    "cmp -s base.out cell.out || echo 'The two print different output.'\n";

static const char summary[] =
    "median() { LC_ALL=C sort -g \"$1\" | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] "
    "}'; }\n"
    "echo \"$(median base.figures) $(median cell.figures)\" | LC_ALL=C awk -v show=\"$show\" '{\n"
    "    printf \"base \" show \"\\ncell \" show \"\\nratio %%.3f\\n\", $1, $2, %s }'\n";

// The quotes keep the shell out of the text, and no line of it can be the end mark.
static void append_file(GString *script, const char *name, const char *text)
{
    g_autoptr(GString) mark = g_string_new("END");
    while (strstr(text, mark->str))
        g_string_append_c(mark, '_');
    g_string_append_printf(script, "\ncat >%s <<'%s'\n%s%s%s\n", name, mark->str, text,
                           g_str_has_suffix(text, "\n") ? "" : "\n", mark->str);
}

// The steps call each tool by a name that the user can point elsewhere.
static void append_tool(GString *text, const char *steps, const char *side, const char *tool,
                        const char *const *usual)
{
    g_autofree char *use = g_strdup_printf("\\b%s\\b", tool);
    if (!usual[0] || !g_regex_match_simple(use, steps, G_REGEX_RAW, 0))
        return;
    g_autofree char *variable = g_ascii_strup(side, -1);
    g_autofree char *command = words_join(usual);
    g_string_append_printf(
        text, "%s() { if [ \"${%s_%s-}\" ]; then $%s_%s \"$@\"; else %s \"$@\"; fi; }\n", tool,
        variable, tool, variable, tool, command);
}

// Headers are in the sources by now, and a warning on a macro's expansion must not stop the build.
static char **portable_flags(char *const *flags, const char *root)
{
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    g_auto(GStrv) anchored = words_anchor(WORDS(flags), root);
    for (char *const *flag = flags; *flag; flag++) {
        if (g_strv_contains((const char *[]){"-I", "-include", "-imacros", "-isystem", "-iquote",
                                             "-idirafter", NULL},
                            *flag) &&
            flag[1])
            flag++;
        else if (g_str_has_prefix(*flag, "-B") || (flag > flags && strcmp(flag[-1], "-B") == 0))
            g_strv_builder_add(kept, anchored[flag - flags]);
        else if (!g_str_has_prefix(*flag, "-I") && !g_str_has_prefix(*flag, "-Werror"))
            g_strv_builder_add(kept, *flag);
    }
    return g_strv_builder_end(kept);
}

static void append_bolt_setup(GString *text, const ScriptSide *side)
{
    g_autofree char *variable = g_ascii_strup(side->name, -1);
    g_autofree char *program = bolt_program();
    g_autofree char *quoted = word_quote(program ? program : "llvm-bolt");
    g_string_append_printf(text, "BOLT=${%s_BOLT:-%s}; export BOLT\n", variable, quoted);
}

static void append_project_setup(GString *text, const ScriptSide *side)
{
    g_autofree char *variable = g_ascii_strup(side->name, -1);
    g_string_append(text, "cp \"$PROJECT.wrappers\"/* \"$B\"\n");
    if (side->build->checkout && strcmp(side->name, "base") == 0)
        g_string_append(text, "[ ! -d " BASE_PROJECT " ] || PROJECT=$PWD/" BASE_PROJECT "\n");
    for (Language language = LANGUAGE_C; language <= LANGUAGE_FORTRAN; language++) {
        const char *name = project_compiler_variable(language);
        g_autofree char *compiler = project_compiler(side->build->toolchain, language);
        g_autofree char *quoted = word_quote(compiler);
        g_string_append_printf(text, "OPTMATRIX_%s=${%s_%s:-%s}; export OPTMATRIX_%s\n", name,
                               variable, name, quoted, name);
    }
}

static gboolean append_side(GString *script, const char *folder, const ScriptSide *side,
                            GError **error)
{
    const Build *original = side->build;
    Workload workload = *original->recipe->workload;
    g_auto(GStrv) sources = g_strdupv(workload.build ? workload.sources : side->sources);
    for (guint i = 0; sources[i]; i++) {
        g_free(sources[i]);
        sources[i] = g_build_filename(side->name, side->sources[i], NULL);
    }
    workload.sources = sources;
    g_auto(GStrv) libs = workload.libs = g_strdupv(workload.libs);
    workload.dir = ".";
    Toolchain toolchain = *original->toolchain;
    toolchain.drivers[LANGUAGE_NONE] = toolchain.drivers[LANGUAGE_C] = (char *[]){"CC", NULL};
    toolchain.drivers[LANGUAGE_CXX] = (char *[]){"CXX", NULL};
    toolchain.drivers[LANGUAGE_FORTRAN] = (char *[]){"FC", NULL};
    toolchain.profdata = "PROFDATA";
    g_autoptr(Recipe) recipe = build_recipe_to_vary(original);
    recipe->workload = &workload;
    g_strfreev(recipe->flags);
    recipe->flags = workload.build ? g_strdupv(original->recipe->flags)
                                   : portable_flags(original->recipe->flags, workload.root);
    g_autofree char *copies = g_build_filename(side->name, "libraries", NULL);
    if (!inputs_carry_libraries(folder, copies, original, recipe, libs, error))
        return FALSE;
    // Samples differ with every training, so those that were measured go along.
    if (recipe->pgo == PGO_SAMPLED) {
        g_autofree char *samples = g_steal_pointer(&recipe->profile);
        recipe->profile = g_build_filename(side->name, SAMPLE_PROFILE_NAME, NULL);
        g_autofree char *copy = g_build_filename(folder, recipe->profile, NULL);
        if (!file_copy(samples, copy, error))
            return FALSE;
    }
    g_autoptr(Build) build = build_plan_for_script(recipe_copy(recipe), &toolchain, original);

    g_autofree char *steps = build_script(build, SCRIPT_WHOLE);
    g_autoptr(GString) tools = g_string_new(NULL);
    if (workload.build)
        append_project_setup(tools, side);
    if (recipe->bolt)
        append_bolt_setup(tools, side);
    for (Language language = LANGUAGE_C; language <= LANGUAGE_FORTRAN && !workload.build;
         language++) {
        g_auto(GStrv) driver = words_anchor(WORDS(original->toolchain->drivers[language]),
                                            original->toolchain->folder);
        append_tool(tools, steps, side->name, toolchain.drivers[language][0], WORDS(driver));
    }
    append_tool(tools, steps, side->name, "PROFDATA",
                (const char *[]){original->toolchain->profdata, NULL});

    for (ScriptPart part = SCRIPT_WHOLE; part <= (recipe->debug_info ? SCRIPT_WHOLE : SCRIPT_FINAL);
         part++) {
        g_autofree char *name =
            g_strconcat(side->name, part == SCRIPT_FINAL ? ".timed.sh" : ".sh", NULL);
        g_autofree char *some = build_script(build, part);
        g_autofree char *text = g_strconcat(tools->str, some, NULL);
        append_file(script, name, text);
    }
    return TRUE;
}

static void append_printed(GString *script, const Metric *metric, const char *variable,
                           const char *value, const char *measure)
{
    g_autoptr(GString) show = g_string_new(metric->printed.unit);
    g_string_replace(show, "%", "%%", 0);
    g_string_replace(show, "\\", "\\\\", 0);
    g_autofree char *format = g_shell_quote(g_string_prepend(show, "%.6g ")->str);
    g_autofree char *quoted = word_quote(value);
    g_string_append_printf(script, "\nshow=%s\n%s=%s%s", format, variable, quoted, measure);
}

// Google Benchmark is told to run just the one, and to leave its report in the build's folder.
static char *command_to_measure(const RunContext *context, const Metric *metric)
{
    const Workload *workload = context->workload;
    if (metric->source != SOURCE_BENCHMARK)
        return run_script_command(context, workload->run, run_part(workload));
    g_auto(GStrv) arguments = google_benchmark_arguments("", (const char *[]){metric->name, NULL});
    g_autofree char *words = words_join(WORDS(arguments + 1));
    g_autofree char *open = command_with_arguments(workload->run, "\"$@\"");
    g_autofree char *run = run_script_command(context, open, run_part(workload));
    return g_strdup_printf("set -- %s\"$B/report.json\" %s\n%s", arguments[0], words, run);
}

// Defines `measure`, which runs $side's program once and prints the figure, and `show`, awk's
// format for that figure. The program's output is left in $side.out.
static void append_measure(GString *script, const Metric *metric)
{
    g_autofree char *name = word_quote(metric->name);
    switch (metric->source) {
    case SOURCE_CLOCK:
        g_string_append(script, measure_clock);
        break;
    case SOURCE_COUNTER:
        g_string_append_printf(script, "\nevent=%s%s", name, measure_counter);
        break;
    case SOURCE_PATTERN:
        append_printed(script, metric, "pattern", metric->printed.pattern, measure_pattern);
        break;
    case SOURCE_BENCHMARK:
        g_string_append_printf(script, "\nserial=%u", google_benchmark_serial(&metric->printed));
        append_printed(script, metric, "field", google_benchmark_field(&metric->printed),
                       measure_benchmark);
        break;
    }
}

// Defines opening_$side, which does what comes before a run and off its clock.
static void append_opening(GString *script, const char *side, const RunContext *context)
{
    g_autofree char *before = run_script_opening(context, "$pin ");
    g_string_append_printf(
        script, "\nopening_%s() {\n" RUN_SCRIPT_FRESH_FOLDER "\n%s%s}\n", side, before,
        context->workload->serve ? "counted=\"-p $(servers | sort -u | paste -sd,)\"\n" : "");
}

// Defines `run`, which runs $side's program once, under the command in its arguments if any.
static void append_run(GString *script, const ScriptSide *const sides[2], const Metric *metric,
                       gboolean has_opening)
{
    const Workload *workload = sides[1]->build->recipe->workload;
    for (int i = 0; i < 2 && !metric->runs_compiler; i++) {
        const RunContext context = {workload, sides[i]->build->recipe->level_env,
                                    command_script_paths(".")};
        g_autofree char *command = command_to_measure(&context, metric);
        g_autofree char *text =
            g_strconcat(has_opening ? RUN_SCRIPT_SAME_FOLDER : "", command, NULL);
        g_autofree char *name = g_strconcat(sides[i]->name, ".timed.sh", NULL);
        append_file(script, name, text);
        if (has_opening)
            append_opening(script, sides[i]->name, &context);
    }
    g_string_append_printf(script,
                           "\nrun() { %s \"$@\" sh -e $side.timed.sh </dev/null >$side.out; }\n",
                           has_opening && workload->serve ? "$client_pin" : "$pin");
}

static void append_setup(GString *script, const Workload *workload)
{
    if (run_needs_fresh_folder(workload))
        g_string_append(script,
                        "export OM_INPUT=\"$work/.input\"; mkdir \"$OM_INPUT\"\n"
                        "[ ! -d \"$here/input\" ] || cp -Rp \"$here/input/.\" \"$OM_INPUT\"\n");
    g_autofree char *setup =
        run_script_setup(&(RunContext){workload, NULL, command_script_paths(".")}, "\"$work\"");
    g_string_append(script, setup);
}

// All that follows the definition of `measure`.
static void append_rounds(GString *script, const Workload *workload, gboolean has_opening,
                          guint cpu_count)
{
    const char *measure = has_opening ? "(opening_$side; cd \"$work\"; measure)" : "measure";
    g_string_append_printf(script, pinning, cpu_count > 1 ? "$allowed" : "${allowed##*[,-]}");
    if (workload->serve && has_opening) {
        g_string_append(script, client_pinning);
        measure = measure_served;
    }
    append_setup(script, workload);
    g_string_append(script, building);
    g_string_append_printf(script, rounds, measure);
}

gboolean script_write(const char *folder, const ScriptSide *base, const ScriptSide *cell,
                      const Metric *metric, guint cpu_count, GError **error)
{
    const Recipe *recipe = cell->build->recipe;
    const Workload *workload = recipe->workload;
    if (recipe->pgo == PGO_GIVEN || base->build->recipe->pgo == PGO_GIVEN)
        return fail_input(error, "a profile of your own is tied to the paths of its sources");
    g_autofree char *wrappers = g_build_filename(folder, "project.wrappers", NULL);
    if (workload->build &&
        (!folder_reset(wrappers, error) || !project_write_wrappers(wrappers, error)))
        return FALSE;
    g_autofree char *clearing = environment_clearing_command();
    g_autofree char *reminder = environment_reminder(recipe);
    g_autoptr(GString) sides = g_string_new(NULL);
    g_string_printf(sides, "%s%s%s%s", copying, clearing, reminder,
                    workload->build ? "export PROJECT=\"$here/project\"\n" : "");
    if (!append_side(sides, folder, base, error) || !append_side(sides, folder, cell, error))
        return FALSE;
    const gboolean has_opening = !metric->runs_compiler && run_needs_fresh_folder(workload);
    append_run(sides, (const ScriptSide *[]){base, cell}, metric, has_opening);

    // The trial needs no figure, and so nothing but the clock.
    g_autoptr(GString) trial = g_string_new(NULL);
    g_string_printf(trial, "%s%s%s", trial_opening, sides->str, measure_clock);
    append_rounds(trial, workload, has_opening, cpu_count);
    if (!needed_files_add(folder, trial->str, base->build, cell->build, error))
        return FALSE;

    g_autoptr(GString) script = g_string_append(g_string_new(opening), sides->str);
    append_measure(script, metric);
    append_rounds(script, workload, has_opening, cpu_count);
    g_string_append(script, metric_is_printed(metric) ? "" : comparing);
    g_string_append_printf(script, summary, metric->higher_is_better ? "$1 / $2" : "$2 / $1");
    g_autofree char *path = g_build_filename(folder, "reproduce.sh", NULL);
    return g_file_set_contents_full(path, script->str, (gssize)script->len,
                                    G_FILE_SET_CONTENTS_CONSISTENT, 0777, error);
}
