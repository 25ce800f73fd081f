#include "runners/builds/program.h"

#include "matrix/options/options.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/revision.h"

#include <fnmatch.h>
#include <string.h>

static gboolean matches_any(const char *flag, const char *const *patterns)
{
    for (; patterns && *patterns; patterns++)
        if (fnmatch(*patterns, flag, 0) == 0)
            return TRUE;
    return FALSE;
}

// Clang warns of these in a compile, which -Werror makes fatal.
static gboolean is_for_linker(const char *flag)
{
    return option_phase(flag) == OPTION_LINK || globs_match("[!-]*.a [!-]*.so", flag);
}

void program_add_flags(const Build *build, const ProgramPlan *plan, int target, BuildStep *step)
{
    const Recipe *recipe = build->recipe;
    gboolean unmuted = target == FOR_UNTRAINED;
    // It names inlined code, and changes none. The user's own -g0 or -g3 comes later and wins.
    if (recipe->debug_info && !recipe_has_flag(recipe, "-g"))
        words_append(&step->argv, "-g");
    // GCC's DWARF 5 lists the main file twice. BOLT drops one, and functions then name wrong files.
    if (recipe->debug_info && recipe->keeps_relocations)
        words_append(&step->argv, "-gdwarf-4");
    options_for_each (flag, recipe->flags) {
        if (target != FOR_LINK && is_for_linker(*flag))
            continue;
        if (matches_any(*flag, plan->dropped))
            unmuted |= !g_str_has_prefix(*flag, "-f");
        else if (g_str_has_prefix(*flag, "-save-temps")) // or it writes into the user's folder
            words_append(&step->argv, "-save-temps=obj");
        else if (strcmp(*flag, "-MMD") != 0) // it would keep system headers out of the report
            option_append(&step->argv, flag);
    }
    for (char **flag = recipe->link_flags; target == FOR_LINK && *flag; flag++)
        words_append(&step->argv, *flag);
    if (target == FOR_LINK && recipe->keeps_relocations && !recipe_has_flag(recipe, "-s"))
        words_append(&step->argv, "-Wl,--emit-relocs");
    if (unmuted)
        words_append(&step->argv, "-Wno-error");
    build->toolchain->family->add_flags(build, plan->final, target, step);
    if (plan->add_flags)
        plan->add_flags(build, target, step);
}

static char **name_objects(const Build *build)
{
    char *const *sources = build->recipe->workload->sources;
    char **objects = g_new0(char *, g_strv_length((char **)sources) + 1);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; sources[i]; i++) {
        if (source_language(sources[i]) == LANGUAGE_NONE) {
            objects[i] = g_canonicalize_filename(sources[i], build->recipe->workload->root);
            continue;
        }
        g_autofree char *base = g_path_get_basename(sources[i]);
        *strrchr(base, '.') = '\0';
        g_autofree char *stem = word_as_file_name(base);
        objects[i] = g_strconcat(build->folder, "/", stem, ".o", NULL);
        if (g_hash_table_contains(taken, objects[i])) {
            g_free(objects[i]);
            objects[i] = g_strdup_printf("%s/%s=%u.o", build->folder, stem, i);
        }
        g_hash_table_add(taken, objects[i]);
    }
    return objects;
}

void program_add_compile(Build *build, BuildPhase *phase, const ProgramPlan *plan, int target,
                         const char *source, const char *object)
{
    const Language language = source_language(source);
    BuildStep *step = phase_add_step(phase, WORDS(build->toolchain->drivers[language]));
    program_add_flags(build, plan, target, step);
    if (language == LANGUAGE_FORTRAN)
        words_add(&step->argv, "-J", build->folder, NULL);
    revision_redirect(build, language, step);
    words_add(&step->argv, "-c", source, "-o", object, NULL);
    // Only what is preprocessed can list its headers.
    if (phase->final && !strchr("fsi", strrchr(source, '.')[1])) {
        step->report = g_strconcat(object, ".read", NULL);
        words_add(&step->tracking_argv, "-MD", "-MF", step->report, NULL);
    }
    // A Fortran source needs the modules of those before it.
    step->parallel = language != LANGUAGE_FORTRAN;
}

Language program_language(const Workload *workload)
{
    Language language = LANGUAGE_C;
    for (char **source = workload->sources; *source; source++)
        language = MAX(language, source_language(*source));
    return language;
}

static gboolean has_language(const Workload *workload, Language language)
{
    for (char **source = workload->sources; *source; source++)
        if (source_language(*source) == language)
            return TRUE;
    return FALSE;
}

static gboolean prove_lto(Build *build, const BuildPhase *phase G_GNUC_UNUSED,
                          const char *messages G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    build_fail_if(build, STATUS_BUILD_FAILED, "LTO did not run: ",
                  build->toolchain->family->check_lto(build, WORDS(build->objects)));
    return TRUE;
}

const char *program_keeping_flag(const Build *build)
{
    return build->recipe->lto != LTO_OFF && build->recipe->inquiry == INQUIRY_NONE
               ? build->toolchain->family->keep_lto_flag(build)
               : NULL;
}

// Has a link, whose `report` is set, keep them.
static void keep_lto_objects(const Build *build, BuildStep *link)
{
    const char *flag = program_keeping_flag(build);
    if (!flag)
        return;
    const gboolean takes_path = g_str_has_suffix(flag, "=");
    g_autofree char *word = g_strconcat(flag, takes_path ? link->report : NULL, KEPT_ENDING, NULL);
    g_autofree char *folder = g_strconcat("TMPDIR=", build->folder, NULL);
    words_append(&link->tracking_argv, word);
    if (!takes_path)
        words_append(&link->tracking_environment, folder);
}

// Flags follow the objects, so that a library among them is not dropped as unneeded.
static void add_link(Build *build, const ProgramPlan *plan)
{
    const Workload *workload = build->recipe->workload;
    BuildPhase *phase = build_add_phase(
        build,
        (BuildPhase){.kind = PHASE_LINK,
                     .final = plan->final,
                     .uses_runtime = plan->instrumented,
                     .prove = plan->final && build->recipe->lto != LTO_OFF ? prove_lto : NULL});
    BuildStep *step =
        phase_add_step(phase, WORDS(build->toolchain->drivers[program_language(workload)]));
    words_extend(&step->argv, WORDS(build->objects));
    program_add_flags(build, plan, FOR_LINK, step);
    revision_redirect(build, LANGUAGE_NONE, step);
    words_extend(&step->argv, WORDS(workload->libs));
    if (has_language(workload, LANGUAGE_FORTRAN) && has_language(workload, LANGUAGE_CXX))
        words_append(&step->argv, "-lstdc++");
    // With nothing to run it may be part of a program, and LTO must not drop it all as unused.
    if (!build->has_main)
        words_add(&step->argv, "-rdynamic", "-Wl,--unresolved-symbols=ignore-all", NULL);
    words_add(&step->argv, "-o", build->exe, NULL);
    if (!plan->final)
        return;
    step->report = build_path(build, "program.read");
    words_append(&step->tracking_argv, "-Wl,--trace");
    keep_lto_objects(build, step);
    g_autofree char *map = g_strconcat("-Map=", build->folder, "/link.map", NULL);
    if (build->recipe->pgo != PGO_OFF)
        words_add(&step->tracking_argv, "-Xlinker", map, NULL);
}

char **program_link_only(char *const *link, char *const *compile)
{
    char **flags = g_new0(char *, 1);
    for (char *const *flag = link; flag && *flag; flag++)
        if (compile && g_strcmp0(*compile, *flag) == 0)
            compile++;
        else
            words_append(&flags, *flag);
    return flags;
}

void program_add_sources(Build *build, const ProgramPlan *plan)
{
    const Workload *workload = build->recipe->workload;
    if (!build->objects)
        build->objects = name_objects(build);
    BuildPhase *phase = build_add_phase(build, (BuildPhase){.kind = PHASE_COMPILE,
                                                            .final = plan->final,
                                                            .prove = plan->prove,
                                                            .proves_failure = TRUE});
    for (int i = 0; workload->sources[i]; i++)
        if (source_language(workload->sources[i]) != LANGUAGE_NONE)
            program_add_compile(build, phase, plan, i, workload->sources[i], build->objects[i]);
    if (build->recipe->links)
        add_link(build, plan);
}

char *program_add_helper(Build *build, const char *name, const char *text)
{
    static const char target_flags[] =
        "-m32 -m64 -mx32 -mabi* -mbranch-protection* --target=* --sysroot=* -fcf-protection*";
    g_autofree char *file = g_strconcat(name, ".c", NULL);
    g_autofree char *source = build_add_file(build, file, text);
    char *object = g_strdup_printf("%s/%s.o", build->folder, name);
    BuildStep *step = phase_add_step(
        build_add_phase(build, (BuildPhase){.kind = PHASE_COMPILE, .only_proves = TRUE}),
        WORDS(build->toolchain->query));
    for (char **flag = build->recipe->flags; *flag; flag++)
        if (globs_match(target_flags, *flag))
            words_append(&step->argv, *flag);
    words_add(&step->argv, "-fPIC", "-x", "c", "-c", source, "-o", object, NULL);
    return object;
}
