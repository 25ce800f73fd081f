#include "runners/process/outbox.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/owner.h"
#include "matrix/words.h"
#include "runners/process/folder.h"

#include <stdio.h>
#include <sys/stat.h>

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

// An entry is current if this opening wrote its file, or if it is of a deletion. The others go at
// the next delivery.
static void add_current(const Outbox *outbox, const char *checksum, const char *name)
{
    g_hash_table_insert(outbox->recorded, g_strconcat(checksum, " ", name, NULL),
                        GINT_TO_POINTER(TRUE));
}

// The record has an entry on each line, with C's escapes.
static void read_record(Outbox *outbox)
{
    g_autofree char *path = g_build_filename(outbox->folder, OUTBOX_RECORD, NULL);
    g_autofree char *text = file_read_text(path);
    gboolean is_emptied = TRUE;
    entries_for_each (name, outbox->folder, "")
        is_emptied &= *name == '.';
    parts_for_each (line, text, "\n") {
        g_autofree char *entry = g_strcompress(line);
        const gboolean is_deletion = g_str_has_prefix(entry, DELETED);
        // In these cases a file that is missing is none that the user wants left out.
        const gboolean must_exist =
            is_emptied || (g_str_has_prefix(text, UNFINISHED) && !is_deletion);
        if (strlen(entry) <= NAME_OFFSET ||
            (must_exist && !type_of(outbox->folder, entry + NAME_OFFSET)))
            continue;
        g_ptr_array_add(outbox->earlier, g_strdup(entry + NAME_OFFSET));
        g_hash_table_insert(outbox->recorded, g_strdup(entry), GINT_TO_POINTER(is_deletion));
    }
}

static gboolean write_record(const Outbox *outbox, const char *first_line, GError **error)
{
    g_autofree char *path = g_build_filename(outbox->folder, OUTBOX_RECORD, NULL);
    g_autoptr(GList) entries =
        g_list_sort(g_hash_table_get_keys(outbox->recorded), (GCompareFunc)strcmp);
    g_autoptr(GString) text = g_string_new(first_line);
    for (const GList *entry = entries; entry; entry = entry->next) {
        g_autofree char *line = g_strescape(entry->data, NULL);
        g_string_append_printf(text, "%s\n", line);
    }
    if (!entries)
        unlink(path);
    return !entries || g_file_set_contents(path, text->str, -1, error);
}

Outbox *outbox_open(const char *folder, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    g_autoptr(Outbox) outbox = NEW(
        Outbox, .folder = g_strdup(folder),
        .staging = g_build_filename(absolute, ".optmatrix-staging", NULL), .notices = paths_new(),
        .recorded = word_table_new(NULL), .places = word_table_new(g_free), .earlier = paths_new(),
        .made_folder = !type_of(folder, NULL));
    read_record(outbox);
    folder_remove(outbox->staging);
    if (g_mkdir_with_parents(outbox->staging, 0777) == 0)
        return g_steal_pointer(&outbox);
    fail_errno(error, "cannot write in %s", folder);
    return NULL;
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

// The names of all that is below `top`, each folder before its contents.
static GPtrArray *list_below(const char *top)
{
    GPtrArray *names = paths_new();
    g_ptr_array_add(names, g_strdup(""));
    pointers_for_each (const char, folder, names)
        if (type_of(top, folder) == S_IFDIR)
            entries_for_each (name, top, folder)
                g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_remove_index(names, 0);
    return names;
}

gboolean outbox_is_untouched(const Outbox *outbox)
{
    guint as_written = 0, others = 0;
    owned_for_each (const char, name, list_below(outbox->folder)) {
        g_autofree char *checksum = checksum_of(outbox->folder, name);
        g_autofree char *entry = g_strconcat(checksum ? checksum : "", " ", name, NULL);
        if (g_hash_table_contains(outbox->recorded, entry))
            as_written++;
        else if (type_of(outbox->folder, name) != S_IFDIR && !g_str_equal(name, OUTBOX_RECORD))
            others++;
    }
    return others == 0 && as_written == g_hash_table_size(outbox->recorded);
}

// Whether the staged `name` can go to `place` without anything being lost.
static gboolean fits(const Outbox *outbox, const char *name, const char *place)
{
    const mode_t type = type_of(outbox->folder, place);
    if (!type || type_of(outbox->staging, name) == S_IFDIR)
        return !type || type == S_IFDIR;
    g_autofree char *there = checksum_of(outbox->folder, place);
    g_autofree char *staged = checksum_of(outbox->staging, name);
    g_autofree char *entry = g_strconcat(there, " ", place, NULL);
    return there &&
           (g_hash_table_contains(outbox->recorded, entry) || g_strcmp0(there, staged) == 0);
}

static gboolean move_aside(Outbox *outbox, const char *name, GError **error)
{
    g_autofree char *from = g_build_filename(outbox->folder, name, NULL);
    g_autoptr(GString) to = g_string_new(from);
    for (guint i = 1; type_of(to->str, NULL); i++)
        g_string_printf(to, "%s.%u", from, i);
    g_ptr_array_add(outbox->notices,
                    g_strdup_printf("%s may have changes of yours, and is now %s", from, to->str));
    return rename(from, to->str) == 0 || fail_errno(error, "cannot rename %s", from);
}

gboolean outbox_make_room(Outbox *outbox, const char *name, GError **error)
{
    owned_for_each (const char, staged, list_below(outbox->staging))
        if (path_within(staged, name) && !fits(outbox, staged, staged))
            return move_aside(outbox, name, error);
    return TRUE;
}

void outbox_keep_deletions(Outbox *outbox)
{
    pointers_for_each (const char, name, outbox->earlier) {
        g_autofree char *staged = g_build_filename(outbox->staging, name, NULL);
        g_autofree char *path = g_build_filename(outbox->folder, name, NULL);
        if (type_of(outbox->folder, name) || strstr(name, "../") || unlink(staged) != 0)
            continue;
        add_current(outbox, DELETED, name);
        g_ptr_array_add(
            outbox->notices,
            g_strdup_printf("%s stays deleted; empty the folder to have all of it again", path));
    }
}

// Whether an entry is of a file under `prefix` that only an earlier opening wrote.
static gboolean is_outdated(const Outbox *outbox, const char *entry, const char *prefix)
{
    return g_str_has_prefix(entry + NAME_OFFSET, prefix) &&
           !g_hash_table_lookup(outbox->recorded, entry);
}

// Also removes the folders that this leaves empty. What lies behind a link is not the outbox's.
static void remove_if_unedited(const Outbox *outbox, const char *entry)
{
    g_autofree char *name = g_strdup(entry + NAME_OFFSET);
    g_autofree char *parent = g_path_get_dirname(name);
    g_autofree char *there = checksum_of(outbox->folder, name);
    if (!there || !g_str_has_prefix(entry, there) || !folder_contains(outbox->folder, parent))
        return;
    for (char *end = name + strlen(name); end; end = strrchr(name, '/')) {
        *end = '\0';
        g_autofree char *path = g_build_filename(outbox->folder, name, NULL);
        (void)remove(path);
    }
}

// Gives a staged file or folder its place, within that of the folder that holds it: the first of
// NAME, NAME.new, NAME.new.2 and so on that it fits. A folder is made there, and a file recorded.
static gboolean find_place(Outbox *outbox, const char *name, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(name), *base = g_path_get_basename(name);
    const char *into = g_hash_table_lookup(outbox->places, parent);
    g_autofree char *wanted = g_build_filename(into ? into : "", base, NULL);
    g_autofree char *path = g_build_filename(outbox->folder, wanted, NULL);
    g_autoptr(GString) place = g_string_new(wanted);
    for (guint i = 1; !fits(outbox, name, place->str); i++)
        g_string_printf(place, i == 1 ? "%s.new" : "%s.new.%u", wanted, i);
    g_autofree char *new_path = g_build_filename(outbox->folder, place->str, NULL);
    if (!g_str_equal(new_path, path))
        g_ptr_array_add(outbox->notices,
                        g_strdup_printf("your %s is kept; the new version is %s", path, new_path));
    g_hash_table_insert(outbox->places, g_strdup(name), g_strdup(place->str));
    if (type_of(outbox->staging, name) == S_IFDIR)
        return folder_make(new_path, error);
    g_autofree char *checksum = checksum_of(outbox->staging, name);
    if (!checksum)
        return fail_errno(error, "cannot read the new %s", name);
    add_current(outbox, checksum, place->str);
    add_current(outbox, checksum, name); // the user may move it there
    return TRUE;
}

static gboolean move_into_place(const Outbox *outbox, const char *name, GError **error)
{
    g_autofree char *from = g_build_filename(outbox->staging, name, NULL);
    g_autofree char *to =
        g_build_filename(outbox->folder, g_hash_table_lookup(outbox->places, name), NULL);
    return type_of(from, NULL) == S_IFDIR || rename(from, to) == 0 ||
           fail_errno(error, "cannot write %s", to);
}

gboolean outbox_deliver(Outbox *outbox, const char *prefix, GError **error)
{
    g_autoptr(GPtrArray) staged = list_below(outbox->staging);
    // Without a record, an edit cannot be told from what an earlier release wrote, which must go.
    const gboolean has_record = g_ptr_array_find_with_equal_func(
        outbox->earlier, prefix, (GEqualFunc)g_str_has_prefix, NULL);
    pointers_for_each (const char, name, staged)
        if (!has_record && !fits(outbox, name, name) && !move_aside(outbox, name, error))
            return FALSE;
    g_autoptr(GList) entries = g_hash_table_get_keys(outbox->recorded);
    for (const GList *entry = entries; entry; entry = entry->next)
        if (is_outdated(outbox, entry->data, prefix) &&
            !type_of(outbox->staging, (char *)entry->data + NAME_OFFSET))
            remove_if_unedited(outbox, entry->data);

    // While files move, the record has both their old and their new versions. So after a kill,
    // neither passes for an edit.
    gboolean ok = TRUE;
    pointers_for_each (const char, name, staged)
        ok = ok && find_place(outbox, name, error);
    ok = ok && write_record(outbox, UNFINISHED, error);
    pointers_for_each (const char, name, staged)
        ok = ok && move_into_place(outbox, name, error);
    for (const GList *entry = entries; ok && entry; entry = entry->next)
        if (is_outdated(outbox, entry->data, prefix))
            g_hash_table_remove(outbox->recorded, entry->data);
    return ok && write_record(outbox, "", error) && folder_reset(outbox->staging, error);
}
