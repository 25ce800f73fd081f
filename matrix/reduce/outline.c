#include "matrix/reduce/outline.h"

#include "matrix/each.h"
#include "matrix/owner.h"

#include <string.h>

#define TAGS " struct class union enum "
// What stands in brackets after these is no list of parameters.
#define WITH_OPERAND                                                                               \
    " __attribute__ __attribute __asm__ __asm asm decltype __decltype typeof __typeof __typeof__ " \
    "noexcept throw alignas _Alignas _Atomic sizeof requires explicit __underlying_type "
enum { DEEPEST_SCOPE = 64 };

static gboolean is_name_part(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (guchar)c >= 0x80;
}

static const char *token_end(const char *at)
{
    const char *end = at + 1;
    if (*at == '#')
        return at + strcspn(at, "\n");
    if (*at == '"' || *at == '\'') {
        while (*end && *end != *at && *end != '\n')
            end += 1 + (*end == '\\' && end[1]);
        return end + (*end == *at);
    }
    if (g_str_has_prefix(at, "::") || g_str_has_prefix(at, "->"))
        return at + 2;
    while (is_name_part(*at) && (is_name_part(*end) || (g_ascii_isdigit(*at) && *end == '\'')))
        end++;
    return end;
}

static void read_tokens(Outline *outline, const char *source)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *at; *(at = source + strspn(source, " \t\r\n\f\v"));) {
        const char *end = token_end(at);
        g_string_append_len(g_string_truncate(text, 0), at, end - at);
        const Token token = {source, g_string_chunk_insert_const(outline->strings, text->str),
                             is_name_part(*at) && !g_ascii_isdigit(*at)};
        g_array_append_val(outline->tokens, token);
        source = end;
    }
}

const char *outline_text(const Outline *outline, guint token)
{
    return token < outline->tokens->len ? outline_token(outline, token)->text : "";
}

gboolean outline_is(const Outline *outline, guint token, const char *words)
{
    const char *text = outline_text(outline, token);
    for (const char *at = words; *text && (at = strstr(at + 1, text));)
        if (at[-1] == ' ' && at[strlen(text)] == ' ')
            return TRUE;
    return FALSE;
}

static gboolean is_name(const Outline *outline, guint token)
{
    return token < outline->tokens->len && outline_token(outline, token)->is_name;
}

// The bracket that closes the one at `open`, or the last token.
static guint closing(const Outline *outline, guint open)
{
    for (int depth = 0;; open++) {
        const char c = *outline_text(outline, open);
        depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
        if (depth <= 0 || open + 1 >= outline->tokens->len)
            return open;
    }
}

// As the two halves of ">=" are.
static gboolean is_joined(const Outline *outline, guint token, const char *next)
{
    return token + 1 < outline->tokens->len &&
           g_str_has_prefix(outline_token(outline, token + 1)->space, next);
}

// The end of a template's arguments. A "<" that compares has none, and stands for itself.
static guint closing_angle(const Outline *outline, guint open)
{
    int depth = 0;
    for (guint i = open; i < outline->tokens->len && !outline_is(outline, i, " ; } "); i++) {
        depth += (outline_is(outline, i, " < ") && is_name(outline, i - 1) &&
                  !outline_is(outline, i + 1, " = < ")) -
                 (outline_is(outline, i, " > ") && !is_joined(outline, i, "="));
        if (depth <= 0)
            return i;
        i = closing(outline, i);
    }
    return open;
}

// One declaration while it is read.
typedef struct {
    Outline *outline;
    Declaration own;
    guint index, depth;
    const char *tag; // the keyword, when a class or an enumeration may be defined here
    const char *last_name;
    gboolean has_value; // it is past a "="
    gboolean has_list;  // it is past a ":", among base classes or initialisers
} Reading;

static guint read_scope(Outline *outline, guint at, int parent, guint depth);

static void add_name(Reading *reading, guint token, const char *name)
{
    g_ptr_array_add(reading->own.names,
                    g_string_chunk_insert_const(reading->outline->strings, name));
    reading->own.scope =
        outline_is(reading->outline, token - 1, " :: ") ? reading->last_name : NULL;
}

// Each of these returns the last token that it took.

static guint read_operator(Reading *reading, guint at)
{
    const Outline *outline = reading->outline;
    g_autoptr(GString) name = g_string_new("operator");
    guint last = at;
    for (;
         last + 1 < outline->tokens->len && (last == at || !outline_is(outline, last + 1, " ( ; "));
         last++)
        if (!is_name(outline, at + 1))
            g_string_append(name, outline_text(outline, last + 1));
    add_name(reading, at, name->str);
    reading->own.kind = DECLARES_FUNCTION;
    return last;
}

// Whether the "(" at `open` encloses a declared name, as in (*name)(int) or (name)(int).
static gboolean is_declarator(const Outline *outline, guint open)
{
    if (!outline_is(outline, open, " ( ") || outline_is(outline, open - 1, WITH_OPERAND))
        return FALSE;
    return outline_is(outline, open + 1, " * & ") ||
           (outline_is(outline, open + 2, " ) ") && outline_is(outline, open + 3, " ( "));
}

static guint read_declarator(Reading *reading, guint open)
{
    const Outline *outline = reading->outline;
    guint name = open + 1;
    while (outline_is(outline, name, " * & ( const volatile "))
        name++;
    add_name(reading, name, outline_text(outline, name));
    reading->own.declares_object = TRUE;
    if (!reading->own.close && (name == open + 1 || outline_is(outline, name + 1, " ( ")))
        reading->own.kind = DECLARES_FUNCTION;
    return closing(outline, open);
}

// In a definition such as f(a, b) int a; char *b; { }, the ";" before the body. Else `open`.
static guint end_of_old_style_head(const Outline *outline, guint open)
{
    guint at = open, parameters = 0;
    for (; outline_is(outline, at, " ( , ") && is_name(outline, at + 1); at += 2)
        parameters++;
    if (!outline_is(outline, at, " ) ") || !is_name(outline, at + 1) ||
        outline_is(outline, at + 1, WITH_OPERAND))
        return open;
    for (at++; parameters && at < outline->tokens->len && !outline_is(outline, at, " { } "); at++) {
        if (outline_is(outline, at, " ; ") && outline_is(outline, at + 1, " { "))
            return at;
        parameters -= (guint)outline_is(outline, at, " ; ");
    }
    return open;
}

static guint read_function_name(Reading *reading, guint last)
{
    Declaration *own = &reading->own;
    own->kind = DECLARES_FUNCTION;
    g_ptr_array_remove_range(own->names, 0, own->names->len - 1);
    const guint head_end = end_of_old_style_head(reading->outline, last + 1);
    own->is_old_style = head_end != last + 1;
    if (!own->is_old_style)
        return last;
    own->head_end = last + 2;
    return head_end;
}

static guint read_name(Reading *reading, guint at)
{
    const Outline *outline = reading->outline;
    Declaration *own = &reading->own;
    const char *text = outline_text(outline, at);
    if (outline_is(outline, at, TAGS) || strcmp(text, "namespace") == 0) {
        reading->tag = reading->tag ? reading->tag : text;
        return at;
    }
    if (strcmp(text, "operator") == 0)
        return read_operator(reading, at);
    const guint last = outline_is(outline, at + 1, " < ") ? closing_angle(outline, at + 1) : at;
    if (!is_declarator(outline, last + 1) &&
        outline_is(outline, last + 1, " ( [ = ; , { : final __attribute__ __asm__ ") &&
        !outline_is(outline, at, " final void inline extern static const __extension__ ") &&
        !(outline_is(outline, last + 1, " [ ") && outline_is(outline, last + 2, " [ ")) &&
        strcmp(text, "template") != 0) {
        const gboolean is_destructor = outline_is(outline, at - 1, " ~ ");
        g_autofree char *name = g_strconcat(is_destructor ? "~" : "", text, NULL);
        add_name(reading, at - (guint)is_destructor, name);
        own->declares_object |= !reading->tag || own->close || own->names->len > 1 ||
                                !outline_is(outline, at - 1, TAGS ") ] :: ");
        if (outline_is(outline, last + 1, " ( ") && !own->close)
            return read_function_name(reading, last);
    }
    reading->last_name = text;
    return last;
}

// NOLINTBEGIN(misc-no-recursion): scopes nest, up to DEEPEST_SCOPE.
static guint read_braces(Reading *reading, guint open)
{
    Outline *outline = reading->outline;
    Declaration *own = &reading->own;
    const gboolean is_linkage = *outline_text(outline, open - 1) == '"';
    if (own->kind == DECLARES_FUNCTION) {
        if (reading->has_list && !outline_is(outline, open - 1, " ) } . "))
            return closing(outline, open);
        own->head_end = own->head_end ? own->head_end : open;
        own->open = open;
        return own->close = closing(outline, open);
    }
    if (g_strcmp0(reading->tag, "enum") == 0)
        for (guint i = open + 1, end = closing(outline, open); i < end; i++)
            if (is_name(outline, i) && outline_is(outline, i - 1, " { , "))
                g_ptr_array_add(own->names, (gpointer)outline_text(outline, i));
    if (reading->has_value || own->close || reading->depth > DEEPEST_SCOPE ||
        (!is_linkage && (!reading->tag || strcmp(reading->tag, "enum") == 0)))
        return closing(outline, open);
    own->kind =
        is_linkage || strcmp(reading->tag, "namespace") == 0 ? DECLARES_NAMESPACE : DECLARES_CLASS;
    own->open = open;
    return own->close = read_scope(outline, open + 1, (int)reading->index, reading->depth + 1);
}

static guint read_declaration(Reading *reading, guint at)
{
    const Outline *outline = reading->outline;
    Declaration *own = &reading->own;
    if (*outline_text(outline, at) == '#')
        return at;
    if (outline_is(outline, at, " public protected private "))
        return at + 1;
    for (; at < outline->tokens->len && !outline_is(outline, at, " ; "); at++) {
        const gboolean awaits_name =
            !reading->has_value && !reading->has_list && own->kind != DECLARES_FUNCTION;
        if (outline_is(outline, at, " { ")) {
            // The body of a function whose result's type is defined here.
            if (own->close && !reading->has_value && outline_is(outline, at - 1, " ) "))
                return closing(outline, at);
            at = read_braces(reading, at);
            reading->has_list &= own->kind == DECLARES_FUNCTION;
            if (own->close && own->kind != DECLARES_CLASS)
                break;
        } else if (awaits_name && is_declarator(outline, at)) {
            at = read_declarator(reading, at);
        } else if (outline_is(outline, at, " ( [ ")) {
            at = closing(outline, at);
        } else if (outline_is(outline, at, " : ")) {
            reading->has_list = TRUE;
            own->head_end = at;
        } else if (outline_is(outline, at, " = , ")) {
            reading->has_value = outline_is(outline, at, " = ");
        } else if (awaits_name && is_name(outline, at) && !outline_is(outline, at, WITH_OPERAND)) {
            at = read_name(reading, at);
        } else if (is_name(outline, at) && outline_is(outline, at + 1, " < ")) {
            at = closing_angle(outline, at + 1);
        }
    }
    return at;
}

// Returns the brace that ends it.
static guint read_scope(Outline *outline, guint at, int parent, guint depth)
{
    while (at < outline->tokens->len && (parent < 0 || !outline_is(outline, at, " } "))) {
        Reading reading = {outline,
                           {.parent = parent, .first = at, .names = g_ptr_array_new()},
                           .index = outline->declarations->len,
                           .depth = depth};
        g_array_set_size(outline->declarations, reading.index + 1);
        const guint last = read_declaration(&reading, at);
        at = reading.own.end = MIN(last + 1, outline->tokens->len);
        *outline_declaration(outline, reading.index) = reading.own;
    }
    return MIN(at, outline->tokens->len - 1);
}
// NOLINTEND(misc-no-recursion)

DEFINE_CLEAR(Declaration, declaration_clear, names)

Outline *outline_new(const char *source)
{
    Outline *outline =
        NEW(Outline, g_string_chunk_new(1 << 16), g_array_new(FALSE, FALSE, sizeof(Token)),
            g_array_new(FALSE, FALSE, sizeof(Declaration)));
    g_array_set_clear_func(outline->declarations, (GDestroyNotify)declaration_clear);
    read_tokens(outline, source);
    read_scope(outline, 0, -1, 0);
    return outline;
}
