// What a user runs or reads in an export, besides the settings.
#include "matrix/each.h"
#include "matrix/embedded.h"
#include "matrix/experiment/run_script.h"
#include "matrix/words.h"
#include "runners/builds/script.h"
#include "runners/export/files.h"

static void put_steps(GString *text, const Export *export, const BuildPhase *phase)
{
    pointers_for_each (const BuildStep, step, phase->steps) {
        g_autofree char *line = script_step(export->planned, step, FALSE);
        g_string_append_printf(text, "%s\n", line);
    }
}

// Where the scripts of a workload's runs expect their inputs and their data.
static void put_setup(GString *text, const Export *export)
{
    const Workload *workload = export->planned->recipe->workload;
    g_autofree char *setup =
        run_script_setup(&(RunContext){workload, NULL, command_script_paths(".")}, "\"$B\"");
    g_string_append_printf(
        text, "%s%s", run_needs_fresh_folder(workload) ? "export OM_INPUT=\"$PWD\"\n" : "", setup);
}

// The phases before the final one, with the user's build in place of each that compiles.
char *export_train_sh(const Export *export)
{
    GString *text = g_string_new(embedded("runners/export/train.sh"));
    for (guint i = 0, stage = 1; i < export->planned->phases->len; i++) {
        const BuildPhase *phase = export->planned->phases->pdata[i];
        if (phase->making == export->final)
            break;
        if (phase->making) {
            g_string_append_printf(text, "build %u\n", stage++);
            put_setup(text, export);
        } else if (phase->kind == PHASE_TRAIN || phase->kind == PHASE_PROFILE)
            put_steps(text, export, phase);
    }
    g_auto(GStrv) names = export_profile_files(export);
    g_autofree char *files = words_join(WORDS(names));
    g_string_append_printf(text, "keep%s%s\n", *files ? " " : "", files);
    return g_string_free(text, FALSE);
}

// BOLT's is the last training.
char *export_bolt_sh(const Export *export)
{
    GString *text = g_string_new(embedded("runners/export/bolt.sh"));
    const BuildPhase *training = NULL;
    pointers_for_each (const BuildPhase, phase, export->planned->phases)
        training = phase->kind == PHASE_TRAIN ? phase : training;
    g_assert(training);
    put_setup(text, export);
    put_steps(text, export, training);
    return g_string_free(g_string_append(text, "finish\n"), FALSE);
}

char *export_readme(const Export *export)
{
    const Recipe *recipe = export->planned->recipe;
    g_autofree char *described = recipe_describe(recipe);
    g_autofree char *command = word_on_one_line(described);
    g_autofree char *cell = word_on_one_line(export->cell_id);
    g_autofree char *workload = word_on_one_line(recipe->workload->name);
    GString *text = g_string_new(NULL);
    g_string_printf(
        text,
        "# One measured build, to make in your own tree\n\n"
        "    cell       %s\n    workload   %s\n    command    %s\n    compiler   %s\n\n"
        "Build from clean, in either way:\n\n"
        "    . /path/to/env.sh && make\n"
        "    cmake -B build -DCMAKE_TOOLCHAIN_FILE=/path/to/toolchain.cmake && cmake --build "
        "build\n\n"
        "Both use the wrappers in `bin/`, which run the measured compiler with the measured "
        "flags\n"
        "last; `settings.sh` has both. `env.sh` puts them on `PATH`, so that in this shell `cc`,\n"
        "`gcc` and `clang` all mean that compiler. A compiler named by its full path goes round "
        "them.\n",
        cell, workload, command, export->build->toolchain->version);
    g_string_append(text, "\n`upstream/` has the same steps as a few lines for the project's own "
                          "Makefile or\nCMakeLists.txt. They need nothing else in this folder.\n");
    g_autofree char *quoted =
        recipe->level_env ? words_join(WORDS(recipe->level_env)) : g_strdup("");
    g_autofree char *settings = word_on_one_line(quoted);
    if (*settings)
        g_string_append_printf(
            text, "\nThe program was measured with these, so run it with them:\n\n    %s\n",
            settings);
    if (export->price)
        g_string_append_printf(text, "\nAgainst the baseline that it was measured with: %s\n",
                               export->price);
    if (recipe_uses_native(recipe))
        g_string_append(text,
                        "\n`native` in these flags means the CPU of whichever machine builds.\n");
    if (recipe->pgo != PGO_OFF)
        g_string_append(text, "\n`profile/` fits the sources and the compiler that were measured, "
                              "wherever the tree lies.\nA source or a function that it does not "
                              "fit draws a warning or an error.\n");
    if (export->is_trained)
        g_string_append(text, "Then train again, at the top of your tree:\n\n"
                              "    /path/to/train.sh ['BUILD COMMAND' PROGRAM]\n");
    if (recipe->pgo == PGO_CS && recipe->lto != LTO_OFF)
        g_string_append(text, "\nThe second profile is applied at the link, and fits only the "
                              "program that was measured.\n"
                              "Linking another program from the same objects warns of hash "
                              "mismatches, which do no harm.\n");
    if (recipe->lto != LTO_OFF)
        g_string_append(text, "\nUnder LTO, objects and static libraries hold no machine code, so "
                              "link them with this compiler.\n");
    if (recipe->bolt)
        g_string_append(text, "\nAfter each link, at the top of your tree, have BOLT rewrite the "
                              "program:\n\n    /path/to/bolt.sh PROGRAM\n");
    return g_string_free(text, FALSE);
}
