#include "runners/builds/project/project.h"

#include "matrix/each.h"
#include "matrix/embedded.h"
#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/inputs/sources.h"
#include "runners/builds/project/products.h"
#include "runners/builds/project/tree.h"
#include "runners/builds/script.h"
#include "runners/process/folder.h"

gboolean project_write_wrappers(const char *folder, GError **error)
{
    g_autofree char *enter = g_build_filename(folder, "enter.sh", NULL);
    g_autofree char *wrapper = g_build_filename(folder, "wrapper.sh", NULL);
    return g_file_set_contents(enter, embedded("runners/builds/project/enter.sh"), -1, error) &&
           g_file_set_contents(wrapper, embedded("runners/builds/project/wrapper.sh"), -1, error);
}

char *project_find_foreign(const char *folder)
{
    g_autofree char *enter = g_build_filename(folder, "enter.sh", NULL);
    parts_for_each (name, "enter.sh wrapper.sh tree bin calls profile program .git", " ")
        if (folder_holds(folder, name) && !file_contains(enter, "OPTMATRIX_EXE"))
            return g_build_filename(folder, name, NULL);
    return NULL;
}

const char *project_compiler_variable(Language language)
{
    static const char *const names[] = {
        [LANGUAGE_C] = "CC", [LANGUAGE_CXX] = "CXX", [LANGUAGE_FORTRAN] = "FC"};
    return names[language];
}

char *project_compiler(const Toolchain *toolchain, Language language)
{
    g_auto(GStrv) words = words_anchor(WORDS(toolchain->drivers[language]), toolchain->folder);
    return words_join(WORDS(words));
}

static void set(char ***environment, const char *name, const char *value)
{
    words_take(environment, g_strconcat("OPTMATRIX_", name, "=", value, NULL));
}

// The wrapper takes them as shell text.
static void set_flags(char ***environment, const Build *build, const char *name, char *const *flags)
{
    g_auto(GStrv) own = words_concat(WORDS(flags), NULL);
    g_auto(GStrv) anchored = words_anchor(WORDS(own), build->recipe->workload->root);
    g_autofree char *text = script_words(build, WORDS(build->for_script ? own : anchored));
    set(environment, name, text);
}

static void add_settings(const Build *build, const ProgramPlan *plan, BuildStep *step)
{
    const Recipe *recipe = build->recipe;
    const Family *family = build->toolchain->family;
    g_autoptr(BuildStep) compile = g_new0(BuildStep, 1);
    g_autoptr(BuildStep) link = g_new0(BuildStep, 1);
    program_add_flags(build, plan, FOR_ANY_SOURCE, compile);
    program_add_flags(build, plan, FOR_LINK, link);
    g_auto(GStrv) link_flags = program_link_only(link->argv, compile->argv);
    words_extend(&link_flags, WORDS(recipe->workload->libs));
    if (recipe->lto == LTO_OFF && !recipe_leaves_lto(recipe))
        words_append(&compile->argv, "-fno-lto");
    words_add(&compile->argv, family->quiet_flag, NULL);
    g_auto(GStrv) probe =
        words_concat(WORDS(recipe->flags), (const char *[]){"-fno-lto", family->quiet_flag, NULL});

    set_flags(&step->environment, build, "COMPILE", compile->argv);
    set_flags(&step->environment, build, "LINK", link_flags);
    set_flags(&step->environment, build, "PROBE", probe);
    set(&step->environment, "EXE", recipe->workload->exe);
    if (recipe->lto != LTO_OFF)
        set(&step->environment, "LTO", build->toolchain->name);
    if (plan->instrumented)
        set(&step->environment, "INSTRUMENTS", "1");
    g_autofree char *dropped = plan->dropped ? g_strjoinv("|", (char **)plan->dropped) : NULL;
    if (dropped)
        set(&step->environment, "DROP", dropped);
    set_flags(&step->tracking_environment, build, "TRACK_COMPILE", compile->tracking_argv);
    set_flags(&step->tracking_environment, build, "TRACK_LINK", link->tracking_argv);
    if (plan->final && program_keeping_flag(build))
        set(&step->tracking_environment, "KEEP_LTO", program_keeping_flag(build));
    set(&step->tracking_environment, "TRACKS",
        recipe->pgo != PGO_OFF && plan->final ? "map" : "reads");
}

void project_add_phase(Build *build, const ProgramPlan *plan)
{
    BuildPhase *phase = build_add_phase(build, (BuildPhase){.kind = PHASE_PROJECT,
                                                            .final = plan->final,
                                                            .uses_runtime = plan->instrumented,
                                                            .prove = plan->prove});
    g_autofree char *enter = build_path(build, "enter.sh");
    g_autofree char *command = recipe_build_command(build->recipe);
    BuildStep *step = phase_add_step(phase, (const char *[]){"sh", enter, command, NULL});
    for (Language language = LANGUAGE_C; !build->for_script && language <= LANGUAGE_FORTRAN;
         language++) {
        g_autofree char *compiler = project_compiler(build->toolchain, language);
        set(&step->environment, project_compiler_variable(language), compiler);
    }
    add_settings(build, plan, step);
}

gboolean project_copy(const Build *build, GError **error)
{
    const Workload *workload = build->recipe->workload;
    g_autofree char *tree = build_tree(build);
    sources_git_state(build); // noted now, so that a commit during the build makes it out of date
    return tree_copy_with_git(build_project(build), workload->exe, tree, error) &&
           project_write_wrappers(build->folder, error);
}

void project_prove(Build *build, const BuildPhase *phase)
{
    build_fail_if(build, STATUS_BUILD_FAILED, "", arrival_check_compilers(build));
    if (!build->finished && phase->final && build->recipe->lto != LTO_OFF)
        build_fail_if(build, STATUS_BUILD_FAILED, "LTO did not run: ", arrival_check_lto(build));
}

// Only the program's own links count: a build system may have tried LTO on a test program.
void project_note_lto(Build *build)
{
    const Build *compiled = build_compiled(build);
    g_autoptr(GPtrArray) calls = calls_of_build(compiled);
    g_autoptr(GPtrArray) binaries = products_libraries(compiled);
    g_ptr_array_add(binaries, products_program(compiled));
    pointers_for_each (const char, binary, binaries) {
        const Call *link = products_link(calls, binary);
        if (link && flags_lto(WORDS(link->argv), LTO_OFF) != LTO_OFF)
            build->recipe->lto = flags_lto(WORDS(link->argv), LTO_OFF);
    }
}
