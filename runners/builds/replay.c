#include "runners/builds/replay.h"

#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/project/products.h"

#include <string.h>

static void unit_free(gpointer data)
{
    Unit *unit = data;
    g_free(unit->path);
    g_free(unit->object);
    g_free(unit);
}

Replay *replay_new(const Build *build)
{
    Replay *replay = g_new0(Replay, 1);
    *replay = (Replay){build_compiled(build), calls_of_build(build),
                       g_ptr_array_new_with_free_func(unit_free)};
    for (guint i = 0; i < replay->calls->len; i++) {
        const Call *call = replay->calls->pdata[i];
        const gboolean compiles = call_links(call) || g_strv_contains(WORDS(call->argv), "-c");
        for (char **word = call->argv; compiles && *word; word++) {
            // A build system's probes are gone by now.
            g_autofree char *path =
                call_is_source(call, word) ? g_canonicalize_filename(*word, call->folder) : NULL;
            if (!path || !g_file_test(path, G_FILE_TEST_EXISTS))
                continue;
            const Unit unit = {call, *word, g_steal_pointer(&path), call_object(call, *word)};
            g_ptr_array_add(replay->units, g_memdup2(&unit, sizeof unit));
        }
    }
    return replay;
}

void replay_free(Replay *replay)
{
    g_ptr_array_unref(replay->units);
    g_ptr_array_unref(replay->calls);
    g_free(replay);
}

// Takes the words out of `argv`.
static Call *finish(const Call *original, GStrvBuilder *argv, const char *const *extra,
                    const char *output)
{
    if (extra)
        g_strv_builder_addv(argv, (const char **)extra);
    g_strv_builder_add_many(argv, "-o", output, NULL);
    g_auto(GStrv) words = g_strv_builder_end(argv);
    clang_fit_embedded_bitcode(WORDS(words), &words);
    return call_new(original->folder, WORDS(words), WORDS(original->environment));
}

Call *replay_compile(const Replay *replay, const Unit *unit, const char *const *extra,
                     const char *output)
{
    g_autoptr(GStrvBuilder) argv = call_variation(unit->call, unit->source);
    if (call_links(unit->call))
        g_strv_builder_add(argv, "-c");
    const Family *family = replay->build->toolchain->family;
    if (replay->build->recipe->pgo != PGO_OFF && family->keep_profile &&
        !family->keep_profile(replay->build, unit->call, unit->source, argv))
        return NULL;
    return finish(unit->call, argv, extra, output);
}

// The stand-in for what the link calls `word`, which leaves `left`.
static const char *take_object(GPtrArray *left, GHashTable *objects, const Call *link,
                               const char *word)
{
    g_autofree char *path = g_canonicalize_filename(word, link->folder);
    for (guint i = 0; i < left->len; i++) {
        const Unit *unit = left->pdata[i];
        if (g_strcmp0(path, unit->call == link ? unit->path : unit->object) == 0)
            return g_hash_table_lookup(objects, g_ptr_array_remove_index(left, i));
    }
    return NULL;
}

Call *replay_link(const Replay *replay, const char *product, GHashTable *objects,
                  const char *const *extra, const char *output)
{
    g_autofree char *program = products_program(replay->build);
    const Call *link = products_link(replay->calls, product ? product : program);
    if (!link)
        return NULL;
    g_autoptr(GPtrArray) left = g_ptr_array_new();
    for (guint i = 0; objects && i < replay->units->len; i++)
        if (g_hash_table_contains(objects, replay->units->pdata[i]))
            g_ptr_array_add(left, replay->units->pdata[i]);
    g_autoptr(GStrvBuilder) same = call_variation(link, NULL);
    g_auto(GStrv) words = g_strv_builder_end(same);
    for (char **word = words; *word; word++) {
        const char *object = take_object(left, objects, link, *word);
        if (object)
            g_free(*word);
        *word = object ? g_strdup(object) : *word;
    }
    // What is left stands in for members of archives, so it must come before them.
    const guint driver_words = g_strv_length(replay->build->toolchain->drivers[LANGUAGE_C]);
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    for (guint i = 0; words[i]; i++) {
        for (guint j = 0; i == driver_words && j < left->len; j++)
            g_strv_builder_add(argv, g_hash_table_lookup(objects, left->pdata[j]));
        g_strv_builder_add(argv, words[i]);
    }
    return finish(link, argv, extra, output);
}
