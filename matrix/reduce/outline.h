// The declarations of preprocessed C or C++, as far as brackets and a few keywords show them. It
// may be wrong, so whatever is made from it must be compiled and checked.
#pragma once

#include "matrix/owner.h"

typedef struct {
    const char *space; // in the source: the white space before it, which ends where it begins
    const char *text;  // a directive is one token
    gboolean is_name;
} Token;

typedef enum {
    DECLARES_OTHER,
    DECLARES_NAMESPACE, // or extern "C" { }
    DECLARES_CLASS,
    DECLARES_FUNCTION,
} DeclarationKind;

typedef struct {
    DeclarationKind kind;
    int parent;            // the class or namespace around it, or -1
    guint first, end;      // tokens
    guint open, close;     // the braces of its members or its body; 0 for none
    guint head_end;        // of a function with a body: where its initialisers or that body begin
    GPtrArray *names;      // that it declares; "~X" and "operator[]" are names
    gboolean is_old_style; // it is f(a) int a; { }, whose head is taken to end after the "("
    gboolean declares_object; // it has a name that is no class's tag, and no enumerator
    const char *scope;        // the X of a name such as X::f, or NULL
} Declaration;

typedef struct {
    GStringChunk *strings;
    GArray *tokens;       // Token
    GArray *declarations; // Declaration; each comes before its members
} Outline;

// Borrows `source`.
Outline *outline_new(const char *source);
DEFINE_FREE(Outline, outline_free, declarations, tokens, strings)

// "" past the end.
const char *outline_text(const Outline *outline, guint token);
// Whether that token is one of `words`, which has a space before and after each.
gboolean outline_is(const Outline *outline, guint token, const char *words);

static inline Token *outline_token(const Outline *outline, guint index)
{
    return &g_array_index(outline->tokens, Token, index);
}

static inline Declaration *outline_declaration(const Outline *outline, guint index)
{
    return &g_array_index(outline->declarations, Declaration, index);
}
