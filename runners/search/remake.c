#include "runners/search/remake.h"

#include "matrix/words.h"
#include "runners/process/folder.h"
#include "runners/search/dialect.h"

static gboolean links(const RemakeSpec *spec)
{
    return spec->replay->build->recipe->lto != LTO_OFF;
}

static void add_call(Remake *remake, Call *call)
{
    remake->failed |= !call;
    if (!call)
        return;
    // What a killed compiler leaves behind goes with the folder.
    g_autofree char *temporary = g_strconcat("TMPDIR=", remake->folder, NULL);
    words_append(&call->environment, temporary);
    g_ptr_array_add(remake->calls, call);
}

static gboolean plan_link(Remake *remake, GHashTable *objects, const char *const *flags,
                          GError **error)
{
    const RemakeSpec *spec = remake->spec;
    const Dialect *dialect = dialect_of(spec->replay->build->toolchain);
    g_autofree char *output = g_build_filename(remake->folder, "program", NULL);
    Call *link = replay_link(spec->replay, spec->product, objects, flags, output);
    add_call(remake, link);
    return !link || !spec->names || !dialect->shorten_link ||
           dialect->shorten_link(link, remake->folder, spec->names, error);
}

// Most of the time for a C++ file goes to its headers.
static void skip_parsing(const RemakeSpec *spec, const Tweak *tweak, guint unit, Call *call)
{
    const Dialect *dialect = dialect_of(spec->replay->build->toolchain);
    for (char **flag = tweak->flags; *flag; flag += 2)
        if (strcmp(*flag, dialect->after_parsing) != 0 || !flag[1])
            return;
    g_autofree char *parsed = g_strdup_printf("%s/%u.part.o", spec->parsed, unit);
    g_autoptr(GStrvBuilder) argv = g_strv_builder_new();
    for (char **word = call->argv; *word; word++)
        if (strcmp(*word, ((Unit *)spec->replay->units->pdata[unit])->source) == 0)
            g_strv_builder_add_many(argv, "-x", dialect->parsed_language, parsed, NULL);
        else
            g_strv_builder_add(argv, *word);
    g_strfreev(call->argv);
    call->argv = g_strv_builder_end(argv);
}

static gboolean plan(Remake *remake, const Tweak *tweak, GError **error)
{
    const RemakeSpec *spec = remake->spec;
    const GPtrArray *all = spec->replay->units;
    g_auto(GStrv) flags =
        words_concat(WORDS(tweak->flags),
                     remake->reads_code ? (const char *[]){"-g0", "-Wno-error", NULL} : NULL);
    g_autoptr(GHashTable) objects = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < all->len; i++) {
        const Unit *unit = all->pdata[i];
        const gboolean watched = g_ptr_array_find((GPtrArray *)spec->units, unit, NULL);
        // A link needs an object for each source that it compiled itself.
        if (links(spec) ? unit->object && !(watched && *tweak->flags) : !watched)
            continue;
        char *object = g_strdup_printf("%s/%u%s.o", remake->folder, i, links(spec) ? "" : ".part");
        g_hash_table_insert(objects, (gpointer)unit, object);
        Call *call = replay_compile(spec->replay, unit, WORDS(flags), object);
        if (call && spec->parsed)
            skip_parsing(spec, tweak, i, call);
        add_call(remake, call);
    }
    g_auto(GStrv) link_flags = words_concat(WORDS(flags), WORDS(tweak->link_flags));
    return !links(spec) || plan_link(remake, objects, WORDS(link_flags), error);
}

// The files that hold the code; NULL for none.
static char **outputs_of(const Remake *remake)
{
    g_autoptr(GPtrArray) files = folder_list_all_files(remake->folder);
    char **outputs = NULL;
    for (guint i = 0; i < files->len; i++)
        if (g_str_has_suffix(files->pdata[i], ".part.o") ||
            g_str_has_suffix(files->pdata[i], "/program"))
            words_append(&outputs, files->pdata[i]);
    return outputs;
}

static gboolean start_next(Remake *remake, GError **error)
{
    g_autofree char *log = g_build_filename(remake->folder, "log", NULL);
    ChildSpec spec = call_spec(remake->calls->pdata[remake->next++], log, 0);
    spec.needs = &remake->spec->needs;
    return child_start(&remake->child, &spec, error);
}

Remake *remake_start(const RemakeSpec *spec, const Tweak *tweak, const char *folder,
                     gboolean reads_code, GError **error)
{
    g_autoptr(Remake) remake = g_new0(Remake, 1);
    *remake = (Remake){.spec = spec,
                       .folder = g_strdup(folder),
                       .calls = g_ptr_array_new_with_free_func((GDestroyNotify)call_free),
                       .reads_code = reads_code,
                       .messages = g_string_new(NULL)};
    if (!folder_reset(folder, error) || !plan(remake, tweak, error))
        return NULL;
    remake->ended = remake->failed |= remake->calls->len == 0;
    return remake->ended || start_next(remake, error) ? g_steal_pointer(&remake) : NULL;
}

gboolean remake_advance(Remake *remake, GError **error)
{
    if (remake->ended || remake->child.pid)
        return TRUE;
    g_autofree char *log = g_build_filename(remake->folder, "log", NULL);
    g_autofree char *said = remake->child.overrun.limit ? g_strdup("") : file_read_text(log);
    needs_include(&remake->needed, remake->child.needed);
    const gboolean worked = remake->child.wait_status == 0,
                   is_last = remake->next == remake->calls->len;
    if (!remake->is_listing) {
        g_string_append(remake->messages, said);
    } else if (worked) {
        remake->code = code_new();
        code_add_listing(remake->code, said, remake->spec->names, remake->spec->diagnosed);
    }
    g_auto(GStrv) outputs = is_last && !remake->is_listing ? outputs_of(remake) : NULL;
    // A link that was cut short fails, but only after it has made what is wanted.
    const gboolean cut_short = links(remake->spec) && outputs && !remake->child.overrun.limit &&
                               g_str_has_suffix(*outputs, ".part.o");
    remake->failed = (!worked && !cut_short) || (is_last && !remake->is_listing && !outputs);
    remake->ended = remake->failed || (is_last && (remake->is_listing || !remake->reads_code));
    if (!remake->ended && is_last) {
        g_auto(GStrv) argv = words_concat(
            (const char *[]){"objdump", "-dr", "--no-show-raw-insn", NULL}, WORDS(outputs));
        add_call(remake, call_new(remake->folder, WORDS(argv), NULL));
        remake->is_listing = TRUE;
    }
    return remake->ended || start_next(remake, error);
}

gboolean remake_finish(Remake *remake, GError **error)
{
    while (!remake->ended)
        if (!child_wait_any(&(Child *){&remake->child}, 1, error) || !remake_advance(remake, error))
            return FALSE;
    return TRUE;
}

void remake_free(Remake *remake)
{
    child_kill(&remake->child);
    g_clear_pointer(&remake->code, code_free);
    g_string_free(remake->messages, TRUE);
    g_ptr_array_unref(remake->calls);
    g_free(remake->folder);
    g_free(remake);
}
