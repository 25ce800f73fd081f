#include "runners/binary/names.h"

#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else // Red Hat's and SUSE's binutils-devel
#include <demangle.h>
#endif
#include "matrix/pattern.h"
#include "matrix/words.h"

#include <string.h>

char *name_origin(const char *symbol)
{
    return g_strndup(symbol, *symbol ? 1 + strcspn(symbol + 1, ".@") : 0);
}

char *name_readable(const char *symbol)
{
    g_autofree char *origin = name_origin(symbol);
    g_autofree char *demangled = cplus_demangle_v3(origin, DMGL_PARAMS | DMGL_RET_DROP);
    return g_strconcat(demangled ? demangled : origin, symbol + strlen(origin), NULL);
}

const char *name_interned(const char *symbol, const char *ending)
{
    g_autofree char *readable = name_readable(symbol);
    return word_intern(g_strconcat(readable, ending, NULL));
}

// Where the parts of a readable name are.
typedef struct {
    const char *word, *scope; // `scope` is the class or namespace just around it
    gsize word_length, scope_length;
    const char *rest; // what follows the word
} Parts;

static gboolean is_word_part(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '~' || c == '$';
}

static int nesting_of(char c)
{
    return (strchr("<([{", c) != NULL) - (strchr(">)]}", c) != NULL);
}

// What follows the bracket that closes the one at `open`, or else that one character.
static const char *after_brackets(const char *open)
{
    int depth = 0;
    do
        depth += nesting_of(*open++);
    while (*open && depth > 0);
    return open;
}

static Parts split(const char *name)
{
    Parts parts = {"", NULL, 0, 0, ""};
    const char *scope = NULL;
    gsize scope_length = 0;
    for (const char *c = name; *c && *c != '.' && !g_str_has_prefix(c, " [with ");) {
        gsize length = 0;
        while (is_word_part(c[length]))
            length++;
        if (g_str_has_prefix(c, "<lambda"))
            return (Parts){"operator()", NULL, strlen("operator()"), 0, ""};
        const gboolean is_operator =
            length == strlen("operator") && g_str_has_prefix(c, "operator");
        if (is_operator)
            length += c[length] == '(' ? 2 : strcspn(c + length, "(. ");
        if (length && !(length == strlen("const") && g_str_has_prefix(c, "const"))) {
            parts = (Parts){c, scope, length, scope_length, c + length};
            scope = NULL;
        } else if (*c == ':' && c > name && c[-1] == ':') {
            // Neither a lambda nor a function is named alike by all.
            const gboolean named =
                parts.word_length && *parts.word != '$' &&
                c - 1 == (*parts.rest == '<' ? after_brackets(parts.rest) : parts.rest);
            scope = named ? parts.word : NULL;
            scope_length = parts.word_length;
        } else if (*c == '(' && parts.word_length && !g_str_has_prefix(c, "(anon")) {
            const char *after = after_brackets(c);
            if (!g_str_has_prefix(after, "::") && !g_str_has_prefix(after, " const::"))
                break;
        }
        c = length ? c + length : after_brackets(c);
    }
    return parts;
}

static char *readable_of(const char *name)
{
    return g_str_has_prefix(name, "_Z") ? name_readable(name) : g_strdup(name);
}

char *name_bare(const char *name)
{
    g_autofree char *readable = readable_of(name);
    const Parts parts = split(readable);
    return g_strndup(parts.word, parts.word_length);
}

// -1 when the name does not list them.
static int count_parameters(const Parts *parts)
{
    const char *c =
        *parts->rest == '<' || *parts->rest == '[' ? after_brackets(parts->rest) : parts->rest;
    if (*c++ != '(')
        return -1;
    int count = *c != ')';
    for (; *c && *c != ')'; c = after_brackets(c)) {
        if (*c == '.') // a pack
            return -1;
        count += *c == ',';
    }
    return count;
}

// Those of the name from its own word on; a return type is only in some spellings.
static GHashTable *words_of(const char *name, const Parts *parts)
{
    const char *start = *parts->rest ? parts->word : name;
    GHashTable *words = word_table_new(NULL);
    matches_for_each (match, "[\\w~$]+|[*&]", parts->scope ? parts->scope : start)
        g_hash_table_add(words, g_strdup(match[0]));
    // GCC says "long int".
    if (g_hash_table_contains(words, "long") || g_hash_table_contains(words, "short"))
        g_hash_table_remove(words, "int");
    return words;
}

double name_likeness(const char *a, const char *b)
{
    g_autofree char *first = readable_of(a);
    g_autofree char *second = readable_of(b);
    const Parts x = split(first), y = split(second);
    const int count_x = count_parameters(&x), count_y = count_parameters(&y);
    if (x.word_length != y.word_length || strncmp(x.word, y.word, x.word_length) != 0 ||
        (count_x >= 0 && count_y >= 0 && count_x != count_y) ||
        (x.scope && y.scope &&
         (x.scope_length != y.scope_length || strncmp(x.scope, y.scope, x.scope_length) != 0)))
        return 0;
    g_autoptr(GHashTable) words_x = words_of(first, &x);
    g_autoptr(GHashTable) words_y = words_of(second, &y);
    double shared = 0;
    table_for_each (word, value, words_x)
        shared += g_hash_table_contains(words_y, word);
    return (shared + 1) / (g_hash_table_size(words_x) + g_hash_table_size(words_y) - shared + 1);
}
