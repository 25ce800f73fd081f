#include "runners/process/outbox.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/words.h"
#include "runners/process/folder.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// NOLINTBEGIN(misc-no-recursion): each walk ends, since it follows no link.

enum { NAME_OFFSET = 33 }; // in an entry, after the MD5 and a space

// In place of a checksum, for a file that is to stay deleted.
#define DELETED "--------------------------------"
// The record's first line while files move, some of which it names before they are there.
#define UNFINISHED "unfinished\n"

// The S_IFMT bits, without following a link; 0 when nothing is there.
static mode_t type_of(const char *top, const char *name)
{
    g_autofree char *path = g_build_filename(top, name, NULL);
    struct stat status;
    return lstat(path, &status) == 0 ? status.st_mode & S_IFMT : 0;
}

// Of a file's bytes or a link's target. NULL for anything else, and for what cannot be read.
static char *checksum_of(const char *top, const char *name)
{
    g_autofree char *path = g_build_filename(top, name, NULL);
    g_autofree char *target = g_file_read_link(path, NULL);
    if (target)
        return g_compute_checksum_for_data(G_CHECKSUM_MD5, (guchar *)target, strlen(target) + 1);
    g_autoptr(GMappedFile) file =
        type_of(top, name) == S_IFREG ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;
    return bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_MD5, bytes) : NULL;
}

static char *entry_new(const char *checksum, const char *name)
{
    return g_strconcat(checksum, " ", name, NULL);
}

static gboolean looks_empty(const char *folder)
{
    entries_for_each (name, folder, "")
        if (*name != '.')
            return FALSE;
    return TRUE;
}

// The record has an entry on each line, with C's escapes.
static void read_record(Outbox *outbox)
{
    g_autofree char *path = g_build_filename(outbox->folder, OUTBOX_RECORD, NULL);
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    const gboolean is_emptied = looks_empty(outbox->folder),
                   is_unfinished = text && g_str_has_prefix(text, UNFINISHED);
    parts_for_each (line, text, "\n") {
        g_autofree char *entry = g_strcompress(line);
        if (strlen(entry) <= NAME_OFFSET)
            continue;
        // In these cases a file that is missing is none that the user wants left out.
        if ((is_emptied || (is_unfinished && !g_str_has_prefix(entry, DELETED))) &&
            !type_of(outbox->folder, entry + NAME_OFFSET))
            continue;
        g_ptr_array_add(outbox->earlier, g_strdup(entry + NAME_OFFSET));
        g_hash_table_add(outbox->recorded, g_steal_pointer(&entry));
    }
}

static gboolean write_record(const Outbox *outbox, const char *first_line, GError **error)
{
    g_autofree char *path = g_build_filename(outbox->folder, OUTBOX_RECORD, NULL);
    g_autoptr(GList) entries =
        g_list_sort(g_hash_table_get_keys(outbox->recorded), (GCompareFunc)strcmp);
    if (!entries) {
        unlink(path);
        return TRUE;
    }
    g_autoptr(GString) text = g_string_new(first_line);
    for (const GList *entry = entries; entry; entry = entry->next) {
        g_autofree char *line = g_strescape(entry->data, NULL);
        g_string_append_printf(text, "%s\n", line);
    }
    return g_file_set_contents(path, text->str, -1, error);
}

Outbox *outbox_open(const char *folder, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    g_autoptr(Outbox) outbox = g_new0(Outbox, 1);
    *outbox = (Outbox){.folder = g_strdup(folder),
                       .staging = g_build_filename(absolute, ".optmatrix-staging", NULL),
                       .places = word_table_new(g_free),
                       .earlier = paths_new(),
                       .notices = paths_new(),
                       .recorded = word_table_new(NULL),
                       .delivered = word_table_new(NULL)};
    outbox->made_folder = !type_of(folder, NULL);
    read_record(outbox);
    folder_remove(outbox->staging);
    if (g_mkdir_with_parents(outbox->staging, 0777) != 0) {
        fail_errno(error, "cannot write in %s", folder);
        return NULL;
    }
    return g_steal_pointer(&outbox);
}

void outbox_free(Outbox *outbox)
{
    folder_remove(outbox->staging);
    if (outbox->earlier->len || outbox->made_folder)
        rmdir(outbox->folder);
    g_free(outbox->folder);
    g_free(outbox->staging);
    g_ptr_array_unref(outbox->notices);
    g_ptr_array_unref(outbox->earlier);
    g_hash_table_unref(outbox->recorded);
    g_hash_table_unref(outbox->delivered);
    g_hash_table_unref(outbox->places);
    g_free(outbox);
}

gboolean outbox_put(const Outbox *outbox, const char *name, const void *bytes, gssize size,
                    GError **error)
{
    g_autofree char *path = g_build_filename(outbox->staging, name, NULL);
    return folder_make_for(path, error) && g_file_set_contents(path, bytes, size, error);
}

gboolean outbox_put_link(const Outbox *outbox, const char *name, const char *target, GError **error)
{
    g_autofree char *path = g_build_filename(outbox->staging, name, NULL);
    folder_make_for(path, NULL);
    unlink(path);
    return symlink(target, path) == 0 || fail_errno(error, "cannot make the link %s", path);
}

// Whether the staged `name` can go to `place` without anything being lost.
static gboolean fits(const Outbox *outbox, const char *name, const char *place)
{
    const mode_t type = type_of(outbox->folder, place);
    if (!type)
        return TRUE;
    if (type_of(outbox->staging, name) == S_IFDIR)
        return type == S_IFDIR;
    g_autofree char *there = checksum_of(outbox->folder, place);
    if (!there)
        return FALSE;
    g_autofree char *entry = entry_new(there, place);
    g_autofree char *staged = checksum_of(outbox->staging, name);
    return g_hash_table_contains(outbox->recorded, entry) || g_strcmp0(there, staged) == 0;
}

static gboolean fits_whole(const Outbox *outbox, const char *name)
{
    g_auto(GStrv) names =
        type_of(outbox->staging, name) == S_IFDIR ? folder_entries(outbox->staging, name) : NULL;
    for (char **below = names; below && *below; below++)
        if (!fits_whole(outbox, *below))
            return FALSE;
    return fits(outbox, name, name);
}

static gboolean move_aside(Outbox *outbox, const char *name, GError **error)
{
    g_autofree char *from = g_build_filename(outbox->folder, name, NULL);
    g_autofree char *to = NULL;
    for (guint i = 1; !to || type_of(to, NULL); i++) {
        g_free(to);
        to = g_strdup_printf("%s.%u", from, i);
    }
    g_ptr_array_add(outbox->notices,
                    g_strdup_printf("%s may have changes of yours, and is now %s", from, to));
    return rename(from, to) == 0 || fail_errno(error, "cannot rename %s", from);
}

gboolean outbox_make_room(Outbox *outbox, const char *name, GError **error)
{
    return !type_of(outbox->staging, name) || fits_whole(outbox, name) ||
           move_aside(outbox, name, error);
}

void outbox_keep_deletions(Outbox *outbox)
{
    pointers_for_each (const char, name, outbox->earlier) {
        g_autofree char *staged = g_build_filename(outbox->staging, name, NULL);
        g_autofree char *path = g_build_filename(outbox->folder, name, NULL);
        if (type_of(outbox->folder, name) || strstr(name, "../") || unlink(staged) != 0)
            continue;
        g_hash_table_add(outbox->recorded, entry_new(DELETED, name));
        g_ptr_array_add(
            outbox->notices,
            g_strdup_printf("%s stays deleted; empty the folder to have all of it again", path));
    }
}

// Whether an entry is of a file under `prefix` that only an earlier opening wrote.
static gboolean is_outdated(const Outbox *outbox, const char *entry, const char *prefix)
{
    return g_str_has_prefix(entry + NAME_OFFSET, prefix) && !g_str_has_prefix(entry, DELETED) &&
           !g_hash_table_contains(outbox->delivered, entry);
}

// Whether `name` is a path down through real folders. Behind a link lies what is not the outbox's.
static gboolean lies_within(const Outbox *outbox, const char *name)
{
    g_autofree char *parent = g_path_get_dirname(name);
    if (*name == '/' || g_str_has_suffix(parent, ".."))
        return FALSE;
    return strcmp(parent, ".") == 0 ||
           (type_of(outbox->folder, parent) == S_IFDIR && lies_within(outbox, parent));
}

// Also removes the folders that this leaves empty.
static void remove_if_unedited(const Outbox *outbox, const char *entry)
{
    g_autofree char *name = g_strdup(entry + NAME_OFFSET);
    g_autofree char *there = lies_within(outbox, name) ? checksum_of(outbox->folder, name) : NULL;
    if (!there || !g_str_has_prefix(entry, there))
        return;
    for (char *end = name + strlen(name); end; end = strrchr(name, '/')) {
        *end = '\0';
        g_autofree char *path = g_build_filename(outbox->folder, name, NULL);
        (void)remove(path);
    }
}

// Without a record, an edit cannot be told from what an earlier release wrote, which must not stay.
static gboolean move_unrecorded_aside(Outbox *outbox, const char *below, GError **error)
{
    entries_for_each (name, outbox->staging, below) {
        if (!fits(outbox, name, name) && !move_aside(outbox, name, error))
            return FALSE;
        if (type_of(outbox->staging, name) == S_IFDIR &&
            !move_unrecorded_aside(outbox, name, error))
            return FALSE;
    }
    return TRUE;
}

// The first of `wanted`, `wanted`.new, `wanted`.new.2 and so on that the staged `name` fits.
static char *find_place(Outbox *outbox, const char *name, const char *wanted)
{
    char *place = g_strdup(wanted);
    for (guint i = 1; !fits(outbox, name, place); i++) {
        g_free(place);
        place =
            i == 1 ? g_strconcat(wanted, ".new", NULL) : g_strdup_printf("%s.new.%u", wanted, i);
    }
    if (strcmp(place, wanted) != 0) {
        g_autofree char *kept = g_build_filename(outbox->folder, wanted, NULL);
        g_ptr_array_add(outbox->notices, g_strdup_printf("your %s is kept; the new version is %s%s",
                                                         kept, kept, place + strlen(wanted)));
    }
    return place;
}

// Gives each file of the staged folder `below` a place in the folder `into`, and adds its entries.
// `moves` gets each one's name and then its place.
static gboolean place_files(Outbox *outbox, const char *below, const char *into, GPtrArray *moves,
                            GError **error)
{
    g_autofree char *folder = g_build_filename(outbox->folder, into, NULL);
    if (!folder_make(folder, error))
        return FALSE;
    entries_for_each (name, outbox->staging, below) {
        g_autofree char *base = g_path_get_basename(name);
        g_autofree char *wanted = g_build_filename(into, base, NULL);
        g_autofree char *place = find_place(outbox, name, wanted);
        g_hash_table_insert(outbox->places, g_strdup(name), g_strdup(place));
        if (type_of(outbox->staging, name) == S_IFDIR) {
            if (!place_files(outbox, name, place, moves, error))
                return FALSE;
            continue;
        }
        g_autofree char *checksum = checksum_of(outbox->staging, name);
        if (!checksum)
            return fail_errno(error, "cannot read the new %s", name);
        // It counts as written under its own name too, since the user may move it there.
        for (const char **known = (const char *[]){name, place, NULL}; *known; known++) {
            g_hash_table_add(outbox->recorded, entry_new(checksum, *known));
            g_hash_table_add(outbox->delivered, entry_new(checksum, *known));
        }
        g_ptr_array_add(moves, g_build_filename(outbox->staging, name, NULL));
        g_ptr_array_add(moves, g_build_filename(outbox->folder, place, NULL));
    }
    return TRUE;
}

// While files move, the record has both their old and their new versions. So after a kill, neither
// passes for an edit.
gboolean outbox_deliver(Outbox *outbox, const char *prefix, GError **error)
{
    if (!g_ptr_array_find_with_equal_func(outbox->earlier, prefix, (GEqualFunc)g_str_has_prefix,
                                          NULL) &&
        !move_unrecorded_aside(outbox, "", error))
        return FALSE;
    g_autoptr(GList) earlier = g_hash_table_get_keys(outbox->recorded);
    for (const GList *entry = earlier; entry; entry = entry->next)
        if (is_outdated(outbox, entry->data, prefix) &&
            !type_of(outbox->staging, (char *)entry->data + NAME_OFFSET))
            remove_if_unedited(outbox, entry->data);

    g_autoptr(GPtrArray) moves = paths_new();
    if (!place_files(outbox, "", "", moves, error) || !write_record(outbox, UNFINISHED, error))
        return FALSE;
    for (guint i = 0; i < moves->len; i += 2)
        if (rename(moves->pdata[i], moves->pdata[i + 1]) != 0)
            return fail_errno(error, "cannot write %s", (char *)moves->pdata[i + 1]);

    g_autoptr(GList) all = g_hash_table_get_keys(outbox->recorded);
    for (const GList *entry = all; entry; entry = entry->next)
        if (is_outdated(outbox, entry->data, prefix))
            g_hash_table_remove(outbox->recorded, entry->data);
    return write_record(outbox, "", error) && folder_reset(outbox->staging, error);
}

// NOLINTEND(misc-no-recursion)
