#include "matrix/reduce/slice.h"

#include "matrix/each.h"
#include "matrix/reduce/outline.h"

#include <string.h>

#define LINKAGE " static inline __inline __inline__ "
// The compiler may use such a body, and leave no trace of the function.
#define NEEDS_BODY " constexpr consteval auto always_inline __always_inline__ __gnu_inline__ "

typedef struct {
    const SliceSpec *spec;
    Outline *outline;
    GHashTable *mentioned; // names
    gboolean *kept;        // for each declaration
    const char **written;  // for each token: what stands for it, or NULL
} Slicer;

// Whether one of `words` stands before its braces.
static gboolean head_has(const Outline *outline, const Declaration *own, const char *words)
{
    for (guint i = own->first; i < (own->open ? own->open : own->end); i++)
        if (outline_is(outline, i, words))
            return TRUE;
    return FALSE;
}

static const char *first_name(const Declaration *own)
{
    return own->names->len ? own->names->pdata[0] : "";
}

static gboolean is_operator(const char *name)
{
    return g_str_has_prefix(name, "operator") && !g_ascii_isalnum(name[strlen("operator")]) &&
           name[strlen("operator")] != '_';
}

// An operator's name may run on into its template's arguments.
static gboolean is_among(const char *const *names, const char *name)
{
    for (; names && *names; names++)
        if (g_str_has_prefix(*names, name) &&
            (!(*names)[strlen(name)] || (is_operator(name) && (*names)[strlen(name)] == '<')))
            return TRUE;
    return FALSE;
}

static const Declaration *class_of(const Outline *outline, const Declaration *own)
{
    const Declaration *parent =
        own->parent < 0 ? NULL : outline_declaration(outline, (guint)own->parent);
    return parent && parent->kind == DECLARES_CLASS ? parent : NULL;
}

static gboolean is_used(const Slicer *slicer, const Declaration *function)
{
    const SliceSpec *spec = slicer->spec;
    return !spec->used || is_among(spec->used, first_name(function)) ||
           is_among(spec->roots, first_name(function));
}

static gboolean is_mentioned(const Slicer *slicer, const Declaration *own)
{
    pointers_for_each (const char, name, own->names)
        if (g_hash_table_contains(slicer->mentioned, name))
            return TRUE;
    return FALSE;
}

static gboolean calls_root(const Slicer *slicer, const Declaration *function)
{
    for (guint i = function->open; i < function->close; i++)
        if (g_strv_contains(slicer->spec->roots, outline_text(slicer->outline, i)))
            return TRUE;
    return FALSE;
}

static gboolean wants_function(const Slicer *slicer, const Declaration *own)
{
    const Outline *outline = slicer->outline;
    const Declaration *owner = class_of(outline, own);
    const char *name = first_name(own);
    if (owner && head_has(outline, own, " virtual override final "))
        return TRUE;
    // A member that is defined apart cannot be only declared there, nor be used without its class.
    if (own->scope && !owner &&
        (!is_used(slicer, own) || (head_has(outline, own, " template inline ") &&
                                   !g_hash_table_contains(slicer->mentioned, own->scope))))
        return FALSE;
    // No source names these where it calls them.
    if (is_operator(name) || *name == '~' || (owner && strcmp(name, first_name(owner)) == 0))
        return is_used(slicer, own);
    return is_mentioned(slicer, own) ||
           (slicer->spec->mode == ROOTS_WITH_CALLERS && calls_root(slicer, own));
}

static gboolean is_wanted(const Slicer *slicer, const Declaration *own)
{
    const Outline *outline = slicer->outline;
    const gboolean is_member = class_of(outline, own) != NULL;
    if ((is_member && !slicer->kept[own->parent]) ||
        outline_is(outline, own->first, " static_assert _Static_assert ; "))
        return FALSE;
    if (own->kind == DECLARES_FUNCTION)
        return wants_function(slicer, own);
    // Where it is opened again, it need not say that it is inline.
    if (own->kind == DECLARES_NAMESPACE)
        return outline_is(outline, own->first, " inline ") && is_mentioned(slicer, own);
    // Every field has its place in the layout.
    const gboolean is_field = is_member && own->declares_object &&
                              !head_has(outline, own, " typedef using static friend template ");
    return is_field || own->names->len == 0 || is_mentioned(slicer, own);
}

static void write_tokens(Slicer *slicer, guint first, guint end)
{
    for (guint i = first; i < end; i++) {
        const Token *token = outline_token(slicer->outline, i);
        slicer->written[i] = token->text;
        if (token->is_name)
            g_hash_table_add(slicer->mentioned, (gpointer)token->text);
    }
}

static void keep_function(Slicer *slicer, const Declaration *own)
{
    const Outline *outline = slicer->outline;
    const gboolean has_body =
        !own->open || is_used(slicer, own) || head_has(outline, own, NEEDS_BODY);
    write_tokens(slicer, own->first, has_body ? own->end : own->head_end);
    if (!has_body)
        slicer->written[own->close] = own->is_old_style ? ");" : ";";
    const gboolean is_external = is_among(slicer->spec->roots, first_name(own))
                                     ? slicer->spec->mode == ROOTS_EXTERNAL
                                     : !is_used(slicer, own) && !head_has(outline, own, NEEDS_BODY);
    for (guint i = own->first;
         is_external && !class_of(outline, own) && i < (own->open ? own->open : own->end); i++)
        if (outline_is(outline, i, LINKAGE))
            slicer->written[i] = "";
}

static void keep(Slicer *slicer, int index)
{
    for (; index >= 0 && !slicer->kept[index];
         index = outline_declaration(slicer->outline, (guint)index)->parent) {
        const Declaration *own = outline_declaration(slicer->outline, (guint)index);
        slicer->kept[index] = TRUE;
        if (own->kind == DECLARES_FUNCTION) {
            keep_function(slicer, own);
            continue;
        }
        write_tokens(slicer, own->first, own->open ? own->open + 1 : own->end);
        write_tokens(slicer, own->open ? own->close : own->end, own->end);
    }
}

static char *write_out(const Slicer *slicer)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < slicer->outline->tokens->len; i++) {
        const char *word = slicer->written[i], *space = outline_token(slicer->outline, i)->space;
        if (!word)
            continue;
        const gsize length = strspn(space, " \t\r\n\f\v");
        const gboolean at_start = !text->len || text->str[text->len - 1] == '\n';
        if (!at_start && (*word == '#' || (*word != ';' && memchr(space, '\n', length))))
            g_string_append_c(text, '\n');
        else if (!at_start && length && *word != ';')
            g_string_append_c(text, ' ');
        g_string_append_printf(text, "%s%s", word, *word == '#' ? "\n" : "");
    }
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}

char *slice_source(const char *source, const SliceSpec *spec)
{
    g_autoptr(Outline) outline = outline_new(source);
    g_autoptr(GHashTable) mentioned = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree gboolean *kept = g_new0(gboolean, outline->declarations->len + 1);
    g_autofree const char **written = g_new0(const char *, outline->tokens->len + 1);
    Slicer slicer = {spec, outline, mentioned, kept, written};
    for (const char *const *root = spec->roots; *root; root++)
        g_hash_table_add(mentioned, (gpointer)*root);
    // Backwards, since most things are declared before they are used.
    for (gboolean grew = TRUE; grew;) {
        grew = FALSE;
        for (guint i = outline->declarations->len; i-- > 0;) {
            if (kept[i] || !is_wanted(&slicer, outline_declaration(outline, i)))
                continue;
            keep(&slicer, (int)i);
            grew = TRUE;
        }
    }
    return write_out(&slicer);
}
