// The compilers and flags of an export, as the three files that a user's build reads.
#include "matrix/embedded.h"
#include "matrix/experiment/command.h"
#include "matrix/options/options.h"
#include "matrix/variables.h"
#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/inputs/environment.h"
#include "runners/builds/pgo/bolt.h"
#include "runners/builds/project/project.h"
#include "runners/builds/script.h"
#include "runners/export/bundle.h"

#include <string.h>

#define ENV_TEMPLATE "runners/export/env.sh"

static const char *const flag_variables[] = {
    [LANGUAGE_C] = "CFLAGS", [LANGUAGE_CXX] = "CXXFLAGS", [LANGUAGE_FORTRAN] = "FFLAGS"};

// A project's flags were made absolute when it was measured. A profile of the user's own is copied.
static char **exported_flags(const Bundle *bundle, char *const *flags)
{
    const Recipe *recipe = bundle->build->recipe;
    g_auto(GStrv) own = words_concat(WORDS(flags), NULL);
    for (char **flag = own; recipe->profile && *flag; flag++)
        if (strchr(*flag, '=') && g_str_has_prefix(strchr(*flag, '=') + 1, recipe->profile)) {
            g_autofree char *old = *flag;
            *flag = g_strdup_printf("%.*s=%s/given", (int)strcspn(old, "="), old,
                                    bundle->planned->folder);
        }
    return recipe->workload->build ? words_anchor(WORDS(own), recipe->workload->root)
                                   : g_steal_pointer(&own);
}

// What comes through a variable is split at spaces, and read by a shell or not.
static char **flags_for_variable(const Bundle *bundle, char *const *flags)
{
    g_auto(GStrv) all = exported_flags(bundle, flags);
    char **plain = g_new0(char *, 1);
    for (char **flag = all; *flag; flag++) {
        g_autofree char *quoted = word_quote(*flag);
        if (strstr(*flag, bundle->planned->folder))
            continue;
        if (strcmp(quoted, *flag) != 0) {
            g_strfreev(plain);
            return g_new0(char *, 1);
        }
        words_append(&plain, *flag);
    }
    return plain;
}

static void put_list(GString *text, const Bundle *bundle, const char *name, char **taken)
{
    g_auto(GStrv) words = taken;
    g_autofree char *shell = script_words(bundle->planned, WORDS(words));
    g_string_append_printf(text, "%s=$(list%s%s)\n", name, *shell ? " " : "", shell);
}

static void put_making(GString *text, const Bundle *bundle, const Making *making)
{
    const Recipe *recipe = bundle->build->recipe;
    char **compile = exported_flags(bundle, making->compile);
    if (recipe->lto == LTO_OFF)
        words_append(&compile, "-fno-lto");
    words_add(&compile, bundle->build->toolchain->family->quiet_flag, NULL);
    put_list(text, bundle, "    compile", compile);
    g_auto(GStrv) link = words_concat(
        WORDS(making->link), recipe->workload->build ? WORDS(recipe->workload->libs) : NULL);
    put_list(text, bundle, "    link", exported_flags(bundle, link));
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

char *settings_build_command(const Bundle *bundle)
{
    const Workload *workload = bundle->build->recipe->workload;
    if (workload->build)
        return command_for_script(workload->build, "$B/tree");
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
static void put_training(GString *text, const Bundle *bundle)
{
    const Workload *workload = bundle->build->recipe->workload;
    g_autofree char *command = settings_build_command(bundle);
    const char *dir = path_within(workload->dir, workload->root);
    g_string_append(text, "\n# For train.sh and bolt.sh.\n");
    g_autofree char *bolt = bundle->planned->recipe->bolt ? bolt_program() : NULL;
    word_assign(text, "real_bolt", bolt);
    // The plain sources of a revision lie in the results folder, and are not the ones to train.
    word_assign(text, "build_command", bundle->build->checkout && !workload->build ? "" : command);
    word_assign(text, "build_program", workload->exe);
    word_assign(text, "source_folder",
                workload->build ? "" : path_within(bundle->top, workload->root));
    word_assign(text, "training_folder", workload->build ? "" : dir ? dir : workload->dir);
}

static char *settings_text(const Bundle *bundle)
{
    const Toolchain *toolchain = bundle->build->toolchain;
    const Recipe *recipe = bundle->build->recipe;
    const Making *final = bundle_final_making(bundle);
    GString *text = g_string_new("# What compile.sh runs. $B is the folder of the profile.\n");
    put_list(text, bundle, "real_cc", real_compiler(toolchain, LANGUAGE_C));
    put_list(text, bundle, "real_cxx", real_compiler(toolchain, LANGUAGE_CXX));
    put_list(text, bundle, "real_fc", real_compiler(toolchain, LANGUAGE_FORTRAN));
    g_autofree char *with_operand = options_with_operand();
    word_assign(text, "with_operand", with_operand);
    word_assign(text, "lto", recipe->lto == LTO_OFF ? "" : toolchain->family->name);
    word_assign(text, "has_profile", recipe->pgo == PGO_OFF ? "" : "yes");
    word_assign(text, "by_unit", bundle_counts_by_unit(bundle) ? "yes" : "");
    const char *names_functions[] = {"-mllvm", "-pgo-warn-missing-function", NULL};
    const gboolean has_counts = toolchain->family->has_llvm_ir && recipe->pgo != PGO_SAMPLED;
    put_list(text, bundle, "if_changed", words_concat(has_counts ? names_functions : NULL, NULL));
    word_assign(text, "by_line", recipe->pgo == PGO_SAMPLED ? "yes" : "");
    g_string_append(text, "\n# Flags for every call, more for a link, and the build's own flags "
                          "to leave out.\ncase ${OPTMATRIX_STAGE-} in\n");
    for (guint i = 0, stage = 1; i < bundle->planned->phases->len; i++) {
        const Making *making = ((const BuildPhase *)bundle->planned->phases->pdata[i])->making;
        if (!making)
            continue;
        if (making == final)
            g_string_append(text, "*)\n");
        else
            g_string_append_printf(text, "%u)\n", stage++);
        put_making(text, bundle, making);
        g_string_append(text, "    ;;\n");
    }
    g_string_append(text,
                    "esac\n\n# For a build system's test programs; and as env.sh gives them.\n");
    g_auto(GStrv) probe = words_concat(
        WORDS(recipe->flags), (const char *[]){"-fno-lto", toolchain->family->quiet_flag, NULL});
    put_list(text, bundle, "probe", exported_flags(bundle, probe));
    put_list(text, bundle, "given_compile", flags_for_variable(bundle, final->compile));
    put_list(text, bundle, "given_link", flags_for_variable(bundle, final->link));
    put_training(text, bundle);
    return g_string_free(text, FALSE);
}

// What the variable held when the cell was measured comes first.
static void put_flags(GString *text, const Bundle *bundle, const char *name, const char *flags)
{
    const char *measured = g_environ_getenv(bundle->build->recipe->environment, name);
    g_autofree char *value = g_strjoin(" ", measured ? measured : "", flags, NULL);
    word_assign(g_string_append(text, "export "), name, g_strstrip(value));
}

static void put_flag_variables(GString *text, const Bundle *bundle)
{
    const Making *final = bundle_final_making(bundle);
    const Workload *workload = bundle->build->recipe->workload;
    g_auto(GStrv) compile = flags_for_variable(bundle, final->compile);
    g_auto(GStrv) link = flags_for_variable(bundle, final->link);
    g_autofree char *for_compile = words_join(WORDS(compile));
    g_autofree char *link_only = words_join(WORDS(link));
    g_autofree char *for_link = g_strjoin(" ", for_compile, link_only, NULL);
    for (Language language = LANGUAGE_C; language <= LANGUAGE_FORTRAN; language++)
        put_flags(text, bundle, flag_variables[language], for_compile);
    put_flags(text, bundle, "LDFLAGS", for_link);
    g_autofree char *libs = words_join(WORDS(workload->libs));
    if (!workload->build && *libs)
        put_flags(text, bundle, "LDLIBS", libs);

    g_auto(GStrv) all = exported_flags(bundle, final->compile);
    for (char **flag = all; *flag; flag++) {
        const char *folder = strstr(*flag, bundle->planned->folder);
        if (folder)
            g_string_append_printf(text, "optmatrix_flag=%.*s$OPTMATRIX_EXPORT/profile%s\n%s",
                                   (int)(folder - *flag), *flag,
                                   folder + strlen(bundle->planned->folder),
                                   embedded_part(ENV_TEMPLATE, "flag"));
    }
}

static char *environment_text(const Bundle *bundle)
{
    GString *text = g_string_new(embedded(ENV_TEMPLATE));
    g_autofree char *self = g_build_filename(bundle->folder, "env.sh", NULL);
    word_assign(text, "optmatrix_file", self);
    word_assign(text, "optmatrix_cc", bundle->build->toolchain->family->name);
    g_string_append(text, embedded_part(ENV_TEMPLATE, "tools"));
    if (!bundle->sets_flags)
        g_string_append(text, embedded_part(ENV_TEMPLATE, "no flags"));
    for (char **setting = bundle->build->recipe->environment; *setting; setting++) {
        g_autofree char *name = setting_name(*setting);
        word_assign(g_string_append(text, "export "), name, *setting + strlen(name) + 1);
    }
    g_autofree char *reminder = environment_reminder(bundle->build->recipe);
    g_string_append(text, reminder);
    if (bundle->sets_flags)
        put_flag_variables(text, bundle);
    return g_string_free(g_string_append(text, embedded_part(ENV_TEMPLATE, "end")), FALSE);
}

static char *toolchain_text(const Bundle *bundle)
{
    return g_strdup_printf(
        "# cmake -DCMAKE_TOOLCHAIN_FILE=/path/to/toolchain.cmake, in a new build folder.\n"
        "# These compilers add the flags and the profile; settings.sh has them.\n"
        "set(CMAKE_C_COMPILER \"${CMAKE_CURRENT_LIST_DIR}/bin/%s\")\n"
        "set(CMAKE_CXX_COMPILER \"${CMAKE_CURRENT_LIST_DIR}/bin/c++\")\n"
        "set(CMAKE_Fortran_COMPILER \"${CMAKE_CURRENT_LIST_DIR}/bin/gfortran\")\n"
        "set(CMAKE_AR \"${CMAKE_CURRENT_LIST_DIR}/bin/ar\" CACHE FILEPATH \"\")\n"
        "set(CMAKE_RANLIB \"${CMAKE_CURRENT_LIST_DIR}/bin/ranlib\" CACHE FILEPATH \"\")\n",
        bundle->build->toolchain->family->name);
}

gboolean settings_write(const Bundle *bundle, GError **error)
{
    return bundle_write(bundle, "settings.sh", settings_text(bundle), FALSE, error) &&
           bundle_write(bundle, "env.sh", environment_text(bundle), FALSE, error) &&
           bundle_write(bundle, "toolchain.cmake", toolchain_text(bundle), FALSE, error);
}
