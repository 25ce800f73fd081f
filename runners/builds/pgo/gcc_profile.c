// GCC's profile files. Both kinds are a header and then records of a tag, a length and a payload.
// The counts are in the .gcda, where a function is only two numbers; the .gcno has its name.
#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/pgo/functions.h"
#include "runners/process/folder.h"

#include <string.h>

enum { TAG_FUNCTION = 0x01000000, TAG_ARC_COUNTS = 0x01a10000, WORD = 4 };
// A function's record starts with its number, and checksums of its place and of its flow graph.
enum { WORD_OF_NUMBER, WORD_OF_PLACE, WORD_OF_GRAPH };
enum {
    // Before it, a function without a record is taken never to have run.
    FIRST_WITH_MISSING_RECORDS = 9,
    // From it on, lengths are in bytes, not words, and the header has a checksum.
    FIRST_IN_BYTES = 12,
};

typedef struct {
    const char *at, *end;
    int major;
} Reader;

static const char *take(Reader *reader, gsize size)
{
    const char *start = reader->at;
    const gboolean fits = size <= (gsize)(reader->end - start);
    reader->at = fits ? start + size : reader->end;
    return fits ? start : NULL;
}

static guint32 take_word(Reader *reader)
{
    guint32 word = 0;
    const char *bytes = take(reader, WORD);
    if (bytes)
        memcpy(&word, bytes, WORD);
    return word;
}

// A negative length stands for counts that are all zero, and has nothing after it.
static Reader take_payload(Reader *reader)
{
    const gint32 length = (gint32)take_word(reader);
    const char *start = reader->at;
    take(reader, (gsize)MAX(length, 0) * (reader->major >= FIRST_IN_BYTES ? 1 : WORD));
    return (Reader){start, reader->at, reader->major};
}

static char *take_string(Reader *reader)
{
    const Reader text = take_payload(reader);
    return g_strndup(text.at, (gsize)(text.end - text.at));
}

static Reader after_header(const GString *file, int major)
{
    Reader reader = {file->str, file->str + file->len, major};
    take(&reader, major >= FIRST_IN_BYTES ? 4 * WORD : 3 * WORD);
    return reader;
}

static char *take_identity(Reader *function)
{
    const guint32 ident = take_word(function);
    return g_strdup_printf("%x %x", ident, take_word(function));
}

// Reader: the payload of each function's record.
static GArray *list_functions(Reader reader)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(Reader));
    while (reader.at < reader.end) {
        const guint32 tag = take_word(&reader);
        const Reader payload = take_payload(&reader);
        if (tag == TAG_FUNCTION && (payload.end - payload.at) / WORD > WORD_OF_GRAPH)
            g_array_append_val(functions, payload);
    }
    return functions;
}

// The same for a .gcno. `folder` is where the compiler ran.
static GArray *list_noted_functions(const GString *file, int major, char **folder)
{
    Reader reader = after_header(file, major);
    *folder = major >= FIRST_WITH_MISSING_RECORDS ? take_string(&reader) : g_strdup("");
    take_word(&reader);
    return list_functions(reader);
}

// `names` takes an identity to its symbol and its source file.
static void read_names(const char *path, int major, GHashTable *names)
{
    g_autoptr(GString) file = file_read_bytes(path);
    g_autofree char *folder = NULL;
    g_autoptr(GArray) functions = list_noted_functions(file, major, &folder);
    array_for_each (const Reader, function, functions) {
        Reader payload = *function;
        char *identity = take_identity(&payload);
        char **name = g_new0(char *, 3);
        take_word(&payload); // the checksum of its flow graph
        name[0] = take_string(&payload);
        take_word(&payload); // whether it is artificial
        g_autofree char *source = take_string(&payload);
        name[1] = g_build_filename(g_path_is_absolute(source) ? "" : folder, source, NULL);
        g_hash_table_insert(names, identity, name);
    }
}

// Reads on through the counter records that follow a function's own, and returns the largest.
static guint64 take_counts(Reader *reader)
{
    guint64 peak = 0;
    for (Reader ahead = *reader; ahead.at < ahead.end; *reader = ahead) {
        const guint32 tag = take_word(&ahead);
        if (tag == TAG_FUNCTION || tag >> 24 != TAG_FUNCTION >> 24)
            break;
        for (Reader counts = take_payload(&ahead);
             tag == TAG_ARC_COUNTS && counts.at < counts.end;) {
            const guint64 low = take_word(&counts), count = low | (guint64)take_word(&counts) << 32;
            peak = MAX(peak, count);
        }
    }
    return peak;
}

static gboolean sift_file(const Build *build, const char *path, GHashTable *names,
                          GArray *functions, GError **error)
{
    g_autoptr(GString) file = file_read_bytes(path);
    Reader reader = after_header(file, build->toolchain->major);
    g_autoptr(GString) kept = g_string_new_len(file->str, reader.at - file->str);
    while (reader.at < reader.end) {
        const char *start = reader.at;
        const guint32 tag = take_word(&reader);
        Reader payload = take_payload(&reader);
        g_autofree char *identity = tag == TAG_FUNCTION ? take_identity(&payload) : NULL;
        char *const *name = identity ? g_hash_table_lookup(names, identity) : NULL;
        if (!name || training_note(build, functions, name[0], name[1], take_counts(&reader)))
            g_string_append_len(kept, start, reader.at - start);
    }
    return !build->recipe->profile_subset ||
           g_file_set_contents(path, kept->str, (gssize)kept->len, error);
}

static gboolean sift_whole_file(const Build *build, const char *path, GArray *functions,
                                GError **error)
{
    const char *name = word_intern(g_path_get_basename(path));
    g_array_append_vals(functions, &(TrainedFunction){name, g_intern_string(""), 1}, 1);
    return training_keeps(build, name) || unlink(path) == 0 ||
           fail_errno(error, "cannot remove %s", path);
}

gboolean gcc_sift_profile(const Build *build, GArray *functions, GError **error)
{
    const int major = build->toolchain->major;
    g_autoptr(GHashTable) names = word_table_new((GDestroyNotify)g_strfreev);
    owned_for_each (const char, path, build_files(build, "\\.gcno$"))
        read_names(path, major, names);

    const gboolean by_file = build->recipe->profile_subset && major < FIRST_WITH_MISSING_RECORDS;
    owned_for_each (const char, path, build_files(build, "\\.gcda$"))
        if (by_file ? !sift_whole_file(build, path, functions, error)
                    : !sift_file(build, path, names, functions, error))
            return FALSE;
    return TRUE;
}

void gcc_join_profile(GByteArray *joined, const char *path, int major)
{
    g_autoptr(GString) file = file_read_bytes(path);
    if (!file->len)
        return;
    Reader reader = after_header(file, major);
    const char *start = joined->len ? reader.at : file->str, *end = reader.at;
    for (; take_word(&reader) != 0; end = reader.at)
        take_payload(&reader);
    // A zero ends the records.
    g_byte_array_set_size(joined, joined->len ? joined->len - WORD : 0);
    g_byte_array_append(joined, (const guint8 *)start, (guint)(end - start));
    g_byte_array_append(joined, (const guint8[WORD]){0}, WORD);
}

// Gives each of `wanted` the first of `records` that has the same word at that place of its
// payload, and takes both off their lists.
static void pair_functions(GArray *wanted, GArray *records, gsize word)
{
    for (guint i = 0; i < wanted->len;) {
        const char *function = g_array_index(wanted, Reader, i).at;
        const guint count = wanted->len;
        for (guint j = 0; j < records->len && wanted->len == count; j++) {
            char *record = (char *)g_array_index(records, Reader, j).at;
            if (memcmp(record + word * WORD, function + word * WORD, WORD) != 0)
                continue;
            memcpy(record, function, (gsize)WORD_OF_GRAPH * WORD);
            g_array_remove_index(records, j);
            g_array_remove_index(wanted, i);
        }
        i += wanted->len == count;
    }
}

// Both files list the functions in one order, so those with equal flow graphs are paired in turn.
GBytes *gcc_fit_profile(GBytes *profile, const char *notes_path, int major)
{
    GString *counts =
        g_string_new_len(g_bytes_get_data(profile, NULL), (gssize)g_bytes_get_size(profile));
    g_autoptr(GString) notes = file_read_bytes(notes_path);
    g_autofree char *folder = NULL;
    g_autoptr(GArray) wanted = list_noted_functions(notes, major, &folder);
    g_autoptr(GArray) records = list_functions(after_header(counts, major));
    pair_functions(wanted, records, WORD_OF_NUMBER);
    pair_functions(wanted, records, WORD_OF_GRAPH);
    return g_string_free_to_bytes(counts);
}
