// The compilers and flags of an export, as the three files that a user's build reads.
#include "matrix/each.h"
#include "matrix/embedded.h"
#include "matrix/options/options.h"
#include "matrix/variables.h"
#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/inputs/environment.h"
#include "runners/builds/pgo/bolt.h"
#include "runners/builds/project/project.h"
#include "runners/builds/script.h"
#include "runners/export/files.h"

#include <string.h>

#define ENV_TEMPLATE "runners/export/env.sh"

static const char *const flag_variables[] = {
    [LANGUAGE_C] = "CFLAGS", [LANGUAGE_CXX] = "CXXFLAGS", [LANGUAGE_FORTRAN] = "FFLAGS"};

// A project's flags were made absolute when it was measured. A profile of the user's own is copied.
static char **exported_flags(const Export *export, char *const *flags)
{
    const Recipe *recipe = export->build->recipe;
    g_auto(GStrv) own = words_concat(WORDS(flags), NULL);
    for (char **flag = own; recipe->profile && *flag; flag++)
        if (strchr(*flag, '=') && g_str_has_prefix(strchr(*flag, '=') + 1, recipe->profile)) {
            g_autofree char *old = *flag;
            *flag = g_strdup_printf("%.*s=%s/given", (int)strcspn(old, "="), old,
                                    export->planned->folder);
        }
    return recipe->workload->build ? words_anchor(WORDS(own), recipe->workload->root)
                                   : g_steal_pointer(&own);
}

// What comes through a variable is split at spaces, and read by a shell or not.
static char **flags_for_variable(const Export *export, char *const *flags)
{
    g_auto(GStrv) all = exported_flags(export, flags);
    char **plain = g_new0(char *, 1);
    for (char **flag = all; *flag; flag++) {
        g_autofree char *quoted = word_quote(*flag);
        if (strstr(*flag, export->planned->folder))
            continue;
        if (strcmp(quoted, *flag) != 0) {
            g_strfreev(plain);
            return g_new0(char *, 1);
        }
        words_append(&plain, *flag);
    }
    return plain;
}

static void put_list(GString *text, const Export *export, const char *name, char **taken)
{
    g_auto(GStrv) words = taken;
    g_autofree char *shell = script_words(export->planned, WORDS(words));
    g_string_append_printf(text, "%s=$(list%s%s)\n", name, *shell ? " " : "", shell);
}

static void put_making(GString *text, const Export *export, const Making *making)
{
    const Recipe *recipe = export->build->recipe;
    char **compile = exported_flags(export, making->compile);
    if (recipe->lto == LTO_OFF && !recipe_leaves_lto(recipe))
        words_append(&compile, "-fno-lto");
    words_add(&compile, export->build->toolchain->family->quiet_flag, NULL);
    put_list(text, export, "    compile", compile);
    g_auto(GStrv) link = words_concat(
        WORDS(making->link), recipe->workload->build ? WORDS(recipe->workload->libs) : NULL);
    put_list(text, export, "    link", exported_flags(export, link));
    g_autofree char *dropped = g_strjoinv("|", making->dropped);
    word_assign(text, "    dropped", dropped);
}

static char **real_compiler(const Toolchain *toolchain, Language language)
{
    char **words = words_anchor(WORDS(toolchain->drivers[language]), toolchain->folder);
    char *path = g_find_program_in_path(words[0]);
    if (path) {
        g_free(words[0]);
        words[0] = path;
    }
    return words;
}

char *export_build_command(const Export *export)
{
    const Workload *workload = export->build->recipe->workload;
    if (workload->build)
        return recipe_build_command(export->build->recipe);
    GString *text = g_string_new(NULL);
    g_autoptr(GString) objects = g_string_new(NULL);
    for (guint i = 0; workload->sources[i]; i++) {
        const Language language = source_language(workload->sources[i]);
        g_autofree char *source = word_quote(workload->sources[i]);
        if (language == LANGUAGE_NONE) {
            g_string_append_printf(objects, " %s", source);
            continue;
        }
        g_string_append_printf(text, "$%s $%s%s -c %s -o \"$B/object-%u.o\"\n",
                               project_compiler_variable(language), flag_variables[language],
                               language == LANGUAGE_FORTRAN ? " -J \"$B\"" : "", source, i);
        g_string_append_printf(objects, " \"$B/object-%u.o\"", i);
    }
    g_autofree char *libs = words_join(WORDS(workload->libs));
    g_string_append_printf(text, "$%s%s $LDFLAGS %s -o \"$B/program\"",
                           project_compiler_variable(program_language(workload)), objects->str,
                           libs);
    return g_string_free(text, FALSE);
}

// Where a plain workload's sources and inputs are matters only to its own build command.
static void put_training(GString *text, const Export *export)
{
    const Workload *workload = export->build->recipe->workload;
    g_autofree char *command = export_build_command(export);
    const char *within = path_within(workload->dir, workload->root),
               *dir = within ? within : workload->dir;
    g_string_append(text, "\n# For train.sh and bolt.sh.\n");
    g_autofree char *bolt = export->planned->recipe->bolt ? bolt_program() : NULL;
    word_assign(text, "real_bolt", bolt);
    // The plain sources of a revision lie in the results folder, and are not the ones to train.
    word_assign(text, "build_command", export->build->checkout && !workload->build ? "" : command);
    word_assign(text, "build_program", workload->exe);
    word_assign(text, "source_folder",
                workload->build ? "" : path_within(export->top, workload->root));
    word_assign(text, "training_folder", workload->build ? "" : dir);
}

char *export_settings_sh(const Export *export)
{
    const Toolchain *toolchain = export->build->toolchain;
    const Recipe *recipe = export->build->recipe;
    GString *text = g_string_new("# What compile.sh runs. $B is the folder of the profile.\n");
    put_list(text, export, "real_cc", real_compiler(toolchain, LANGUAGE_C));
    put_list(text, export, "real_cxx", real_compiler(toolchain, LANGUAGE_CXX));
    put_list(text, export, "real_fc", real_compiler(toolchain, LANGUAGE_FORTRAN));
    g_autofree char *with_operand = options_with_operand();
    word_assign(text, "with_operand", with_operand);
    word_assign(text, "lto", recipe->lto == LTO_OFF ? "" : toolchain->name);
    word_assign(text, "has_profile", recipe->pgo == PGO_OFF ? "" : "yes");
    word_assign(text, "by_unit", export->by_unit ? "yes" : "");
    const char *names_functions[] = {"-mllvm", "-pgo-warn-missing-function", NULL};
    const gboolean has_counts = toolchain->family->has_llvm_ir && recipe->pgo != PGO_SAMPLED;
    put_list(text, export, "if_changed", words_concat(has_counts ? names_functions : NULL, NULL));
    word_assign(text, "by_line", recipe->pgo == PGO_SAMPLED ? "yes" : "");
    g_string_append(text, "\n# Flags for every call, more for a link, and the build's own flags "
                          "to leave out.\ncase ${OPTMATRIX_STAGE-} in\n");
    for (guint i = 0, stage = 1; i < export->planned->phases->len; i++) {
        const Making *making = ((const BuildPhase *)export->planned->phases->pdata[i])->making;
        if (!making)
            continue;
        if (making == export->final)
            g_string_append(text, "*)\n");
        else
            g_string_append_printf(text, "%u)\n", stage++);
        put_making(text, export, making);
        g_string_append(text, "    ;;\n");
    }
    g_string_append(text,
                    "esac\n\n# For a build system's test programs; and as env.sh gives them.\n");
    g_auto(GStrv) probe = words_concat(
        WORDS(recipe->flags), (const char *[]){"-fno-lto", toolchain->family->quiet_flag, NULL});
    put_list(text, export, "probe", exported_flags(export, probe));
    put_list(text, export, "given_compile", flags_for_variable(export, export->final->compile));
    put_list(text, export, "given_link", flags_for_variable(export, export->final->link));
    put_training(text, export);
    return g_string_free(text, FALSE);
}

// What the variable held when the cell was measured comes first.
static void put_flags(GString *text, const Export *export, const char *name, const char *flags)
{
    const char *measured = g_environ_getenv(export->build->recipe->environment, name);
    g_autofree char *value = g_strjoin(" ", measured ? measured : "", flags, NULL);
    word_assign(g_string_append(text, "export "), name, g_strstrip(value));
}

static void put_flag_variables(GString *text, const Export *export)
{
    const Workload *workload = export->build->recipe->workload;
    g_auto(GStrv) compile = flags_for_variable(export, export->final->compile);
    g_auto(GStrv) link = flags_for_variable(export, export->final->link);
    g_autofree char *for_compile = words_join(WORDS(compile));
    g_autofree char *link_only = words_join(WORDS(link));
    g_autofree char *for_link = g_strjoin(" ", for_compile, link_only, NULL);
    for (Language language = LANGUAGE_C; language <= LANGUAGE_FORTRAN; language++)
        put_flags(text, export, flag_variables[language], for_compile);
    put_flags(text, export, "LDFLAGS", for_link);
    g_autofree char *libs = words_join(WORDS(workload->libs));
    if (!workload->build && *libs)
        put_flags(text, export, "LDLIBS", libs);

    owned_words_for_each (flag, exported_flags(export, export->final->compile)) {
        const char *folder = strstr(flag, export->planned->folder);
        if (folder)
            g_string_append_printf(text, "optmatrix_flag=%.*s$OPTMATRIX_EXPORT/profile%s\n%s",
                                   (int)(folder - flag), flag,
                                   folder + strlen(export->planned->folder),
                                   embedded_part(ENV_TEMPLATE, "flag"));
    }
}

char *export_env_sh(const Export *export)
{
    GString *text = g_string_new(embedded(ENV_TEMPLATE));
    g_autofree char *self = g_build_filename(export->folder, "env.sh", NULL);
    word_assign(text, "optmatrix_file", self);
    word_assign(text, "optmatrix_cc", export->build->toolchain->name);
    g_string_append(text, embedded_part(ENV_TEMPLATE, "tools"));
    if (!export->sets_flags)
        g_string_append(text, embedded_part(ENV_TEMPLATE, "no flags"));
    for (char **setting = export->build->recipe->environment; *setting; setting++) {
        g_autofree char *name = setting_name(*setting);
        word_assign(g_string_append(text, "export "), name, *setting + strlen(name) + 1);
    }
    g_autofree char *reminder = environment_reminder(export->build->recipe);
    g_string_append(text, reminder);
    if (export->sets_flags)
        put_flag_variables(text, export);
    return g_string_free(g_string_append(text, embedded_part(ENV_TEMPLATE, "end")), FALSE);
}

char *export_toolchain_cmake(const Export *export)
{
    return g_strdup_printf(
        "# cmake -DCMAKE_TOOLCHAIN_FILE=/path/to/toolchain.cmake, in a new build folder.\n"
        "# These compilers add the flags and the profile; settings.sh has them.\n"
        "set(CMAKE_C_COMPILER \"${CMAKE_CURRENT_LIST_DIR}/bin/%s\")\n"
        "set(CMAKE_CXX_COMPILER \"${CMAKE_CURRENT_LIST_DIR}/bin/c++\")\n"
        "set(CMAKE_Fortran_COMPILER \"${CMAKE_CURRENT_LIST_DIR}/bin/gfortran\")\n"
        "set(CMAKE_AR \"${CMAKE_CURRENT_LIST_DIR}/bin/ar\" CACHE FILEPATH \"\")\n"
        "set(CMAKE_RANLIB \"${CMAKE_CURRENT_LIST_DIR}/bin/ranlib\" CACHE FILEPATH \"\")\n",
        export->build->toolchain->name);
}
