#include "runners/builds/inputs/sources.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/variables.h"
#include "matrix/words.h"
#include "runners/builds/chores.h"
#include "runners/builds/project/tree.h"
#include "runners/builds/training_steps.h"
#include "runners/process/folder.h"

#include <string.h>

typedef struct {
    GPtrArray *files, *entries;
    GHashTable *mentions; // from a pattern to whether it matches
    // Each of these is NULL until it is first asked for. The strings are interned.
    char **variables;
    const char *training_digest, *git_state;
    const char *absolute_mention; // "" for none
} Sources;

DEFINE_FREE(Sources, sources_free, files, entries, variables, mentions)

GHashTable *sources_table_new(void)
{
    return word_table_new((GDestroyNotify)sources_free);
}

static Sources *sources_of(const Build *build)
{
    const Workload *workload = build->recipe->workload;
    g_autofree char *key = g_strconcat(workload->name, "\n", build->recipe->commit, NULL);
    Sources *sources = g_hash_table_lookup(build->cache->workloads, key);
    if (sources)
        return sources;
    sources = NEW(Sources, .files = paths_new(), .mentions = word_table_new(NULL),
                  .entries = workload->build ? tree_list(build_project(build)) : g_ptr_array_new());
    pointers_for_each (const TreeEntry, entry, sources->entries)
        if (entry->kind == TREE_FILE)
            g_ptr_array_add(sources->files, g_strdup(entry->path));
    for (char **source = workload->sources; *source; source++)
        g_ptr_array_add(sources->files, g_canonicalize_filename(*source, workload->root));
    g_hash_table_insert(build->cache->workloads, g_steal_pointer(&key), sources);
    return sources;
}

const GPtrArray *sources_files(const Build *build)
{
    return sources_of(build)->files;
}

const GPtrArray *sources_entries(const Build *build)
{
    return sources_of(build)->entries;
}

const char *sources_git_state(const Build *build)
{
    Sources *sources = sources_of(build);
    if (!sources->git_state)
        sources->git_state = word_intern(tree_git_state(sources->entries));
    return sources->git_state;
}

const char *sources_training_digest(const Build *build)
{
    const Workload *workload = build->recipe->workload;
    Sources *sources = sources_of(build);
    if (!sources->training_digest) {
        g_auto(GStrv) commands = training_texts(workload, NULL);
        g_autoptr(GPtrArray) inputs = folder_command_inputs(WORDS(commands), workload->dir);
        g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
        g_autofree char *surroundings = run_describe(workload, NULL);
        checksum_add_words(sum, WORDS(commands));
        checksum_add(sum, surroundings);
        checksum_add(sum, workload->setup ? chores_data_folder(build->cache, workload) : NULL);
        checksum_add(sum, workload->dir);
        checksum_add_files(sum, build->cache->digests, inputs);
        sources->training_digest = g_intern_string(g_checksum_get_string(sum));
    }
    return sources->training_digest;
}

gboolean sources_mention(const Build *build, const char *pattern)
{
    Sources *sources = sources_of(build);
    if (g_hash_table_contains(sources->mentions, pattern))
        return g_hash_table_lookup(sources->mentions, pattern) != NULL;
    gboolean found = FALSE;
    pointers_for_each (const char, path, sources->files) {
        g_autofree char *text =
            found || source_language(path) == LANGUAGE_NONE ? NULL : file_read_text(path);
        found |= pattern_matches(pattern, text);
    }
    g_hash_table_insert(sources->mentions, g_strdup(pattern), GINT_TO_POINTER(found));
    return found;
}

const char *const *sources_variables(const Build *build)
{
    Sources *sources = sources_of(build);
    if (sources->variables)
        return WORDS(sources->variables);
    sources->variables = g_new0(char *, 1);
    pointers_for_each (const TreeEntry, entry, sources->entries)
        if (entry->kind == TREE_FILE &&
            !pattern_matches("\\.(c|cc|cpp|cxx|h|hh|hpp|md|rst|html|ya?ml)$", entry->path))
            variables_add_mentioned_in_file(&sources->variables, entry->path);
    return WORDS(sources->variables);
}

// Of a binary file only the first few bytes count, since debug information is full of paths.
static gboolean text_file_has(const char *path, const char *const *words)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    const char *text = file ? g_mapped_file_get_contents(file) : NULL;
    const gsize length = text ? strnlen(text, g_mapped_file_get_length(file)) : 0;
    for (; length && *words; words++)
        if (memmem(text, length, *words, strlen(*words)))
            return TRUE;
    return FALSE;
}

const char *sources_absolute_mention(const Build *build)
{
    Sources *sources = sources_of(build);
    const char *dir = build->recipe->workload->dir;
    g_autofree char *real = realpath(dir, NULL);
    pointers_for_each (const TreeEntry, entry, sources->entries)
        if (!sources->absolute_mention && entry->kind == TREE_FILE &&
            text_file_has(entry->path, (const char *[]){dir, real, NULL}))
            sources->absolute_mention = g_intern_string(entry->name);
    if (!sources->absolute_mention)
        sources->absolute_mention = "";
    return *sources->absolute_mention ? sources->absolute_mention : NULL;
}
