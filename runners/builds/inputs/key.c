#include "runners/builds/inputs/key.h"

#include "matrix/each.h"
#include "matrix/experiment/run.h"
#include "matrix/version.h"
#include "matrix/words.h"
#include "runners/builds/inputs/reads.h"
#include "runners/builds/inputs/sources.h"
#include "runners/builds/linker.h"
#include "runners/builds/pgo/bolt.h"
#include "runners/builds/project/tree.h"
#include "runners/process/folder.h"

// Raised when a build folder of an earlier release would lack something.
enum { CACHE_LAYOUT = 2 };

GPtrArray *key_named_files(const Recipe *recipe)
{
    g_auto(GStrv) words = words_concat(WORDS(recipe->flags), WORDS(recipe->link_flags));
    words_extend(&words, WORDS(recipe->workload->libs));
    GPtrArray *files = reads_named_files(WORDS(words), recipe->workload->root);
    if (recipe->pgo != PGO_OFF && recipe->profile)
        g_ptr_array_extend_and_steal(files, folder_list_files(recipe->profile));
    return files;
}

char *key_of_build(const Build *build)
{
    const Recipe *recipe = build->recipe;
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *modes = g_strdup_printf(
        "%s %d %d %d %d %d %d %d %d %d %d %d %d", OPTMATRIX_VERSION, CACHE_LAYOUT, recipe->pgo,
        recipe->partial, recipe->front_end, recipe->debug_info, recipe->inquiry, recipe->links,
        recipe->runs, recipe->profile_subset != NULL, recipe->bolt, recipe->keeps_relocations,
        linker_chosen(recipe) != NULL);
    checksum_add(sum, modes);
    checksum_add_words(sum, WORDS(recipe->profile_subset));
    checksum_add(sum, build->toolchain->identity);
    checksum_add(sum, recipe_uses_native(recipe) ? toolchain_native(build->toolchain) : NULL);
    checksum_add(sum, recipe->workload->root);
    checksum_add_words(sum, WORDS(recipe->flags));
    checksum_add_words(sum, WORDS(recipe->link_flags));
    checksum_add_words(sum, WORDS(recipe->workload->libs));
    checksum_add_words(sum, WORDS(recipe->environment));
    checksum_add_words(sum, WORDS(recipe->variable_digests));
    checksum_add(sum, recipe_trains(recipe) ? sources_training_digest(build) : NULL);
    checksum_add_words(sum, WORDS(recipe->workload->sources));
    checksum_add_words(sum, (const char *[]){recipe->workload->build, recipe->workload->exe, NULL});
    checksum_add(sum, recipe->commit);
    checksum_add_files(sum, build->cache->digests, sources_files(build));
    const GPtrArray *entries = sources_entries(build);
    pointers_for_each (const TreeEntry, entry, entries)
        if (entry->kind == TREE_LINK || entry->kind == TREE_TOO_LARGE)
            checksum_add_words(sum, (const char *[]){entry->name, entry->link, NULL});
    g_autoptr(GPtrArray) files = key_named_files(recipe);
    // Only through training can a level's `env` change the binary.
    if (recipe->level_env && recipe_trains(recipe)) {
        g_auto(GStrv) texts = run_texts(recipe->workload, recipe->level_env, NULL);
        checksum_add_words(sum, WORDS(recipe->level_env));
        g_ptr_array_extend_and_steal(files,
                                     folder_command_inputs(WORDS(texts), recipe->workload->dir));
    }
    g_autofree char *linker = linker_program(build->toolchain, recipe);
    g_autofree char *bolt = recipe->bolt ? bolt_program() : NULL;
    checksum_add_program(sum, linker);
    checksum_add_program(sum, bolt);
    checksum_add_files(sum, build->cache->digests, files);
    return g_strdup(g_checksum_get_string(sum));
}
