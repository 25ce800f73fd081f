#include "runners/reproducer/script.h"

#include "matrix/each.h"
#include "matrix/embedded.h"
#include "matrix/error.h"
#include "matrix/experiment/run_script.h"
#include "matrix/options/options.h"
#include "matrix/pattern.h"
#include "matrix/text/google_benchmark.h"
#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/inputs/environment.h"
#include "runners/builds/inputs/reads.h"
#include "runners/builds/pgo/bolt.h"
#include "runners/builds/project/project.h"
#include "runners/builds/script.h"
#include "runners/process/folder.h"
#include "runners/reproducer/needed_files.h"

#include <string.h>

#define TEMPLATE "runners/reproducer/reproduce.sh"

static void append_part(GString *script, const char *name)
{
    g_string_append(script, embedded_part(TEMPLATE, name));
}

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
    if (!usual[0] || !pattern_matches(use, steps))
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
    char **kept = g_new0(char *, 1);
    g_auto(GStrv) anchored = words_anchor(WORDS(flags), root);
    options_for_each (flag, flags)
        if (option_phase(*flag) != OPTION_HEADERS && !g_str_has_prefix(*flag, "-Werror"))
            option_append(&kept, g_str_has_prefix(*flag, "-B") ? &anchored[flag - flags] : flag);
    return kept;
}

// Not the distribution's, nor one that the compiler brings and finds by itself.
static gboolean is_users_library(const char *path, const Call *link, const Reads *reads)
{
    if (!globs_match("*.a *.so *.so.* *.o", path) || globs_match("/lib* /usr/lib*", path))
        return FALSE;
    g_autoptr(GPtrArray) places = reads_named_files(WORDS(link->argv), link->folder);
    paths_extend(places, reads->folders);
    g_autofree char *parent = g_path_get_dirname(path);
    gboolean found = g_str_equal(parent, "/usr/local/lib");
    for (guint i = 0; i < places->len && !found; i++) {
        g_autofree char *place = g_canonicalize_filename(places->pdata[i], NULL);
        found = g_str_equal(place, path) || g_str_equal(place, parent);
    }
    return found;
}

// A thin archive works only beside its members, where input/ has it.
static GPtrArray *find_libraries(const Build *build)
{
    const char *root = build->recipe->workload->root;
    GPtrArray *libraries = g_ptr_array_new_with_free_func(g_free);
    owned_for_each (const Call, call, calls_of_build(build)) {
        g_autoptr(Reads) reads = call_links(call) ? reads_of_call(call) : NULL;
        for (guint j = 0; reads && j < reads->linked->len; j++) {
            g_autofree char *path = g_canonicalize_filename(reads->linked->pdata[j], NULL);
            if (!path_within(path, build_compiled(build)->folder) &&
                is_users_library(path, call, reads) &&
                !(path_within(path, root) && file_starts_with(path, "!<thin>")))
                g_ptr_array_add(libraries, g_steal_pointer(&path));
        }
    }
    return libraries;
}

// A shared library is linked as libv.so and loaded as libv.so.1.
static gboolean copy_library(const char *path, const char *into, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *versions = pattern_replace("(?<=\\.so)[.\\d]*$", name, ".");
    g_autoptr(GDir) dir = g_dir_open(parent, 0, error);
    for (const char *entry; dir && (entry = g_dir_read_name(dir));) {
        g_autofree char *from = g_build_filename(parent, entry, NULL);
        g_autofree char *to = g_build_filename(into, entry, NULL);
        const gboolean is_version = strstr(name, ".so") && g_str_has_prefix(entry, versions);
        if ((is_version || g_str_equal(entry, name)) && !file_copy(from, to, error))
            return FALSE;
    }
    return dir != NULL;
}

static void point_to_copy(char **words, const char *root, const char *library, const char *copies)
{
    for (char **word = words; word && *word; word++) {
        g_autofree char *path = g_canonicalize_filename(*word, root);
        if (!g_str_equal(path, library))
            continue;
        g_free(*word);
        *word = g_build_filename(copies, strrchr(library, '/'), NULL);
    }
}

// Copies into `folder`/`copies` the libraries that the user pointed the linker to. `recipe` and
// `libs`, a script's own, are made to link the copies.
static gboolean carry_libraries(const char *folder, const char *copies, const Build *build,
                                Recipe *recipe, char **libs, GError **error)
{
    const char *root = build->recipe->workload->root;
    g_autofree char *into = g_build_filename(folder, copies, NULL);
    g_autofree char *in_script = g_build_filename(SCRIPT_BUILD_FOLDER, "..", copies, NULL);
    g_autoptr(GPtrArray) libraries = find_libraries(build);
    pointers_for_each (const char, library, libraries) {
        if (!copy_library(library, into, error))
            return FALSE;
        point_to_copy(recipe->flags, root, library, in_script);
        point_to_copy(recipe->link_flags, root, library, in_script);
        point_to_copy(libs, root, library, in_script);
    }
    g_autofree char *search = g_strconcat("-L", in_script, NULL);
    g_autofree char *load = g_strconcat("-Wl,-rpath,", in_script, NULL);
    if (libraries->len)
        recipe_add_link_flags(recipe, (const char *[]){search, load, NULL});
    return TRUE;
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
    if (!carry_libraries(folder, copies, original, recipe, libs, error))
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

static void append_measure(GString *script, const Metric *metric)
{
    static const char *const parts[] = {[SOURCE_CLOCK] = "clock",
                                        [SOURCE_COUNTER] = "counter",
                                        [SOURCE_PATTERN] = "pattern",
                                        [SOURCE_BENCHMARK] = "benchmark"};
    g_string_append_c(script, '\n');
    if (metric_is_printed(metric)) {
        g_autoptr(GString) show = g_string_new(metric->printed.unit);
        g_string_replace(show, "%", "%%", 0);
        g_string_replace(show, "\\", "\\\\", 0);
        g_string_replace(show, "\n", " ", 0);
        word_assign(script, "show", g_string_prepend(show, "%.6g ")->str);
    }
    if (metric->source == SOURCE_COUNTER)
        word_assign(script, "event", metric->name);
    if (metric->source == SOURCE_PATTERN)
        word_assign(script, "pattern", metric->printed.pattern);
    if (metric->source == SOURCE_BENCHMARK)
        g_string_append_printf(script, "serial=%u field=%s\n",
                               google_benchmark_serial(&metric->printed),
                               google_benchmark_field(&metric->printed));
    append_part(script, parts[metric->source]);
}

// Writes the side's timed command. Its opening_SIDE does what comes before that, off the clock.
static void append_run(GString *script, const ScriptSide *side, const Metric *metric,
                       gboolean has_opening)
{
    const Recipe *recipe = side->build->recipe;
    const RunContext context = {recipe->workload, recipe->level_env, command_script_paths(".")};
    g_autofree char *command = command_to_measure(&context, metric);
    g_autofree char *text = g_strconcat(has_opening ? RUN_SCRIPT_SAME_FOLDER : "", command, NULL);
    g_autofree char *name = g_strconcat(side->name, ".timed.sh", NULL);
    g_autofree char *before = run_script_opening(&context, "$pin ");
    append_file(script, name, text);
    if (has_opening)
        g_string_append_printf(script, "\nopening_%s() {\n" RUN_SCRIPT_FRESH_FOLDER "\n%s}\n",
                               side->name, before);
}

// All that follows the definition of `measure`.
static void append_rounds(GString *script, const Workload *workload, gboolean has_opening,
                          guint cpu_count)
{
    g_autofree char *setup =
        run_script_setup(&(RunContext){workload, NULL, command_script_paths(".")}, "\"$work\"");
    word_assign(script, "threaded", cpu_count > 1 ? "yes" : "");
    append_part(script, "run");
    if (has_opening)
        append_part(script, workload->serve ? "served" : "prepared");
    else
        append_part(script, "plain");
    if (run_needs_fresh_folder(workload))
        append_part(script, "input");
    append_part(g_string_append(script, setup), "rounds");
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
    g_string_printf(sides, "%s%s%s%s", embedded_part(TEMPLATE, "copy"), clearing, reminder,
                    workload->build ? "export PROJECT=\"$here/project\"\n" : "");
    if (!append_side(sides, folder, base, error) || !append_side(sides, folder, cell, error))
        return FALSE;
    const gboolean has_opening = !metric->runs_compiler && run_needs_fresh_folder(workload);
    if (!metric->runs_compiler) {
        append_run(sides, base, metric, has_opening);
        append_run(sides, cell, metric, has_opening);
    }

    // The trial needs no figure, and so nothing but the clock.
    g_autoptr(GString) trial = g_string_new(embedded_part(TEMPLATE, "trial"));
    append_part(g_string_append(trial, sides->str), "clock");
    append_rounds(trial, workload, has_opening, cpu_count);
    if (!needed_files_add(folder, trial->str, base->build, cell->build, error))
        return FALSE;

    g_autoptr(GString) script = g_string_append(g_string_new(embedded(TEMPLATE)), sides->str);
    append_measure(script, metric);
    append_rounds(script, workload, has_opening, cpu_count);
    if (!metric_is_printed(metric))
        append_part(script, "compare");
    word_assign(script, "better", metric->higher_is_better ? "higher" : "lower");
    append_part(script, "summary");
    g_autofree char *path = g_build_filename(folder, "reproduce.sh", NULL);
    return g_file_set_contents_full(path, script->str, (gssize)script->len,
                                    G_FILE_SET_CONTENTS_CONSISTENT, 0777, error);
}
