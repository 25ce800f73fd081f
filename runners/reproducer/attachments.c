#include "runners/reproducer/attachments.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/variables.h"
#include "matrix/words.h"
#include "runners/binary/image.h"
#include "runners/binary/names.h"
#include "runners/builds/family.h"
#include "runners/builds/inputs/environment.h"
#include "runners/builds/project/products.h"
#include "runners/builds/replay.h"
#include "runners/builds/script.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"

#include <string.h>

enum { MOST_OTHER_SOURCES = 8 };

// NULL for a file that the preprocessor does not read.
static char *preprocessed_ending(const char *source)
{
    const char *ending = strrchr(source, '.') + 1;
    const Language language = source_language(source);
    if (language == LANGUAGE_FORTRAN || *ending == 'S')
        return g_ascii_isupper(*ending) ? g_ascii_strdown(ending, -1) : NULL;
    if (language == LANGUAGE_NONE || strchr("is", *ending))
        return NULL;
    return g_strdup(language == LANGUAGE_C ? "i" : "ii");
}

// `unit` is NULL for a file that no call compiled.
static gboolean attach_source(const Replay *replay, const Unit *unit, const char *source,
                              const char *folder, char ***names, GError **error)
{
    g_autofree char *base = g_path_get_basename(source);
    g_autofree char *ending = unit ? preprocessed_ending(source) : NULL;
    char *dot = strrchr(base, '.');
    *dot = '\0';
    g_autofree char *dotted = g_strconcat(".", ending ? ending : dot + 1, NULL);
    g_autofree char *name = file_name_unused(base, dotted, WORDS(*names));
    words_append(names, name);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if (!ending)
        return file_copy(source, path, error);

    // With debug information on, the output would name the working folder.
    g_autofree char *said =
        replay_compile_now(replay, unit, (const char *[]){"-g0", "-w", "-E", NULL}, path, NULL);
    return said || fail_input(error, "%s cannot be preprocessed", source);
}

// Without hot files, as for compile time, any call will do.
static gboolean may_include(const Call *call, const char *const *hot_files)
{
    gboolean found = !*hot_files || !call->report;
    for (const char *const *file = hot_files; *file && !found; file++)
        found = file_contains(call->report, *file);
    return found;
}

static gboolean mask_sources(const Build *build, const char *folder, const char *const *names,
                             GError **error)
{
    g_auto(GStrv) settings = environment_unlisted_settings(build->recipe);
    for (; *settings && *names; names++) {
        g_autofree char *path = g_build_filename(folder, *names, NULL);
        g_autofree char *text = NULL;
        if (!g_file_get_contents(path, &text, NULL, error))
            return FALSE;
        g_autofree char *masked = variables_mask_code(text, WORDS(settings));
        if (!g_str_equal(masked, text) && !g_file_set_contents(path, masked, -1, error))
            return FALSE;
    }
    return TRUE;
}

char **attach_sources(const Build *build, const char *const *hot_files, const char *folder,
                      GError **error)
{
    const Workload *workload = build->recipe->workload;
    g_auto(GStrv) names = g_new0(char *, 1);
    g_autoptr(Replay) replay = replay_new(build);
    pointers_for_each (const Unit, unit, replay->units) {
        const gboolean wanted =
            !workload->build || g_strv_contains(hot_files, strrchr(unit->path, '/') + 1) ||
            (g_strv_length(names) < MOST_OTHER_SOURCES && may_include(unit->call, hot_files));
        if (wanted && !attach_source(replay, unit, unit->path, folder, &names, error))
            return NULL;
    }
    for (char **source = workload->sources; *source; source++) {
        g_autofree char *path = g_canonicalize_filename(*source, workload->root);
        if (source_language(*source) == LANGUAGE_NONE &&
            !attach_source(replay, NULL, path, folder, &names, error))
            return NULL;
    }
    return mask_sources(build, folder, WORDS(names), error) ? g_steal_pointer(&names) : NULL;
}

static gboolean copy_first(const Build *build, const char *pattern, const char *folder,
                           const char *name, char ***names, GError **error)
{
    g_autoptr(GPtrArray) files = build_files(build, pattern);
    if (files->len == 0)
        return TRUE;
    words_append(names, name ? name : strrchr(files->pdata[0], '/') + 1);
    g_autofree char *copy = g_build_filename(folder, (*names)[g_strv_length(*names) - 1], NULL);
    return file_copy(files->pdata[0], copy, error);
}

char **attach_profile(const Build *build, const char *const *sources, const char *folder,
                      GError **error)
{
    g_auto(GStrv) names = g_new0(char *, 1);
    if (build->recipe->pgo == PGO_OFF)
        return g_steal_pointer(&names);
    for (const char *const *source = sources; *source; source++) {
        g_autofree char *stem = g_strndup(*source, (gsize)(strrchr(*source, '.') - *source));
        g_autofree char *escaped = g_regex_escape_string(stem, -1);
        g_autofree char *pattern = g_strconcat("[/#]", escaped, "(\\.\\w+)?\\.gcda$", NULL);
        g_autofree char *name = g_strconcat(stem, ".gcda", NULL);
        if (!copy_first(build, pattern, folder, name, &names, error))
            return NULL;
    }
    return copy_first(build, "/merged\\.profdata$", folder, NULL, &names, error)
               ? g_steal_pointer(&names)
               : NULL;
}

char *attach_commands(const Build *build)
{
    const Recipe *recipe = build->recipe;
    build = build_compiled(build);
    g_autoptr(GString) text = g_string_new(NULL);
    owned_for_each (const Call, call, calls_of_build(build)) {
        g_autofree char *folder = script_words(build, (const char *[]){call->folder, NULL});
        g_autofree char *words = script_words(build, WORDS(call->argv));
        g_string_append_printf(text, "cd %s && %s\n", folder, words);
    }
    return environment_mask(recipe, text->str);
}

char *attach_compiler_banner(const Build *build)
{
    g_autofree char *banner = toolchain_ask(build->toolchain, "-v");
    g_autofree char *masked = environment_mask(build->recipe, banner ? banner : "");
    return g_utf8_make_valid(masked, -1);
}

static char *find_linker_name(const Build *build, const char *readable)
{
    g_autoptr(GPtrArray) binaries = products_libraries(build);
    g_ptr_array_insert(binaries, 0, products_program(build));
    pointers_for_each (const char, binary, binaries) {
        g_autoptr(Image) image = image_open(binary);
        if (!image)
            continue;
        array_for_each (const Symbol, symbol, image_symbols(image)) {
            g_autofree char *name = name_readable(symbol->name);
            if (strcmp(name, readable) == 0)
                return g_strdup(symbol->name);
        }
    }
    return g_strdup(readable);
}

static char *extract_function(const Build *build, const char *bitcode, const char *name,
                              const char *scratch)
{
    g_autofree char *extract = toolchain_program(build->toolchain, "llvm-extract");
    g_autofree char *opt = toolchain_program(build->toolchain, "opt");
    g_autofree char *only = g_strconcat("--func=", name, NULL);
    if (!extract || !opt)
        return NULL;
    g_autofree char *said =
        child_query((const char *[]){extract, only, bitcode, "-o", "function.bc", NULL}, scratch);
    const char *const print[] = {opt, "--strip-debug", "-S", "function.bc", NULL};
    char *text = said ? child_query(print, scratch) : NULL;
    if (text && !strstr(text, "\ndefine ")) // a module that only calls it
        g_clear_pointer(&text, g_free);
    return text;
}

static char *ir_after_link(const Replay *replay, const Call *link, const char *name,
                           const char *scratch)
{
    g_autofree char *output = g_build_filename(scratch, "program", NULL);
    const Build *build = replay->build;
    g_free(replay_link_now(replay, link, (const char *[]){"-Wl,--plugin-opt=save-temps", NULL},
                           output));
    // ThinLTO leaves its modules beside the objects.
    g_autoptr(GPtrArray) files = folder_list_files(scratch);
    g_ptr_array_extend_and_steal(files, build_files(build, "\\.precodegen\\.bc$"));
    char *text = NULL;
    for (guint i = 0; i < files->len && !text; i++)
        if (g_str_has_suffix(files->pdata[i], ".precodegen.bc"))
            text = extract_function(build, files->pdata[i], name, scratch);
    return text;
}

static char *ir_of_compile(const Replay *replay, const Unit *unit, const char *name,
                           const char *scratch)
{
    if (unit->object && !file_contains(unit->object, name))
        return NULL;
    g_autofree char *bitcode = g_build_filename(scratch, "module.bc", NULL);
    g_autofree char *said =
        replay_compile_now(replay, unit, (const char *[]){"-w", "-emit-llvm", NULL}, bitcode, NULL);
    return said ? extract_function(replay->build, bitcode, name, scratch) : NULL;
}

char *attach_ir(const Build *build, const char *symbol, const char *scratch)
{
    build = build_compiled(build);
    if (!build->toolchain->family->has_llvm_ir || !folder_reset(scratch, NULL))
        return NULL;
    g_autofree char *name = find_linker_name(build, symbol);
    g_autoptr(Replay) replay = replay_new(build);
    char *text = NULL;
    if (build->recipe->lto == LTO_OFF) {
        for (guint i = replay->units->len; i-- > 0 && !text;)
            text = ir_of_compile(replay, replay->units->pdata[i], name, scratch);
    } else {
        for (guint i = replay->calls->len; i-- > 0 && !text;)
            if (call_links(replay->calls->pdata[i]))
                text = ir_after_link(replay, replay->calls->pdata[i], name, scratch);
    }
    return text;
}

ArchiveOutcome archive_write(const char *path, const char *folder, const char *const *names,
                             gsize most_bytes)
{
    g_autofree char *parent = g_path_get_dirname(folder);
    g_autofree char *top = g_path_get_basename(folder);
    // The limit stops the compressor, so a huge project costs no more time than one that fits.
    g_autofree char *limit = g_strdup_printf("--fsize=%zu", most_bytes);
    g_auto(GStrv) argv = NULL;
    words_add(&argv, "prlimit", limit, "--core=0", "tar", "--create", "--auto-compress",
              "--force-local", "--no-unquote", "--no-recursion", "--numeric-owner", "--owner=0",
              "--group=0", "--file", path, NULL);
    for (const char *const *name = names; *name; name++)
        words_take(&argv, g_build_filename(top, *name, NULL));
    g_autofree char *said = child_query(WORDS(argv), parent);
    if (said)
        return ARCHIVE_MADE;
    const gboolean is_full = file_size(path) >= most_bytes;
    folder_remove(path);
    return is_full ? ARCHIVE_TOO_LARGE : ARCHIVE_FAILED;
}
