#include "matrix/words.h"

#include "matrix/error.h"

#include <string.h>

enum { LONGEST_NAME_BYTES = 64 };

// Word processors and web pages put these into flags, and the compiler's complaint is obscure.
static gboolean check_typography(const char *word, GError **error)
{
    static const struct {
        const char *text, *name;
        gboolean anywhere;
    } intruders[] = {
        {"\u00a0", "a no-break space", TRUE},    {"\u2013", "an en dash for '-'", FALSE},
        {"\u2014", "an em dash for '-'", FALSE}, {"\u2212", "a minus sign for '-'", FALSE},
        {"\u201c", "a curly quote", FALSE},      {"\u2018", "a curly quote", FALSE},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(intruders); i++) {
        const char *found = strstr(word, intruders[i].text);
        if (found && (found == word || intruders[i].anywhere))
            return fail_input(error, "'%s' has %s; retype it", word, intruders[i].name);
    }
    return TRUE;
}

char **words_split(const char *text, GError **error)
{
    if (text[strspn(text, " \t\n")] == '\0')
        return g_new0(char *, 1);
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(text, NULL, &words, NULL)) {
        fail_input(error, "cannot split '%s' into words: is a quote left open?", text);
        return NULL;
    }
    for (char **word = words; *word; word++)
        if (!check_typography(*word, error))
            return NULL;
    return g_steal_pointer(&words);
}

char *word_quote(const char *word)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_=+./:,@%";
    return *word && !word[strspn(word, plain)] ? g_strdup(word) : g_shell_quote(word);
}

void word_assign(GString *script, const char *name, const char *word)
{
    g_autofree char *quoted = word_quote(word ? word : "");
    g_string_append_printf(script, "%s=%s\n", name, quoted);
}

char *words_join(const char *const *words)
{
    GString *text = g_string_new(NULL);
    for (const char *const *word = words; *word; word++) {
        g_autofree char *quoted = word_quote(*word);
        g_string_append_printf(text, "%s%s", word == words ? "" : " ", quoted);
    }
    return g_string_free(text, FALSE);
}

void words_take(char ***list, char *word)
{
    const guint count = *list ? g_strv_length(*list) : 0;
    *list = g_renew(char *, *list, count + 2);
    (*list)[count] = word;
    (*list)[count + 1] = NULL;
}

void words_append(char ***list, const char *word)
{
    words_take(list, g_strdup(word));
}

void words_add(char ***list, ...)
{
    va_list words;
    va_start(words, list);
    for (const char *word; (word = va_arg(words, const char *));)
        words_append(list, word);
    va_end(words);
}

void words_extend(char ***list, const char *const *more)
{
    char **all = words_concat(WORDS(*list), more);
    g_strfreev(*list);
    *list = all;
}

char **words_concat(const char *const *first, const char *const *second)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    if (first)
        g_strv_builder_addv(all, (const char **)first);
    if (second)
        g_strv_builder_addv(all, (const char **)second);
    return g_strv_builder_end(all);
}

const char *word_intern(char *word)
{
    g_autofree char *own = word;
    return g_intern_string(own);
}

GHashTable *word_table_new(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_value);
}

char **words_of_block(const char *block, gsize size)
{
    GPtrArray *words = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (gsize at = 0; at < size; at += strnlen(block + at, size - at) + 1)
        g_ptr_array_add(words, g_strndup(block + at, strnlen(block + at, size - at)));
    return (char **)g_ptr_array_free(words, FALSE);
}

GString *words_to_block(const char *const *words)
{
    GString *block = g_string_new(NULL);
    for (; words && *words; words++)
        g_string_append_c(g_string_append(block, *words), '\0');
    return block;
}

char *word_on_one_line(const char *word)
{
    GString *line = g_string_new(NULL);
    for (const char *c = word; *c; c++) {
        if (*c == '\n')
            g_string_append(line, "\\n");
        else if (g_ascii_iscntrl(*c))
            g_string_append_printf(line, "\\%03o", *c);
        else
            g_string_append_c(line, *c);
    }
    return g_string_free(line, FALSE);
}

char *word_as_file_name(const char *word)
{
    g_autofree char *valid = g_utf8_make_valid(*word ? word : "_", -1);
    GString *name = g_string_new(NULL);
    for (const char *c = valid; *c && name->len < LONGEST_NAME_BYTES; c = g_utf8_next_char(c)) {
        const gunichar letter = g_utf8_get_char(c);
        const gboolean is_plain = g_unichar_isalnum(letter) || (c > valid && strchr("-+.", *c));
        g_string_append_unichar(name, is_plain ? letter : '_');
    }
    return g_string_free(name, FALSE);
}

// The @ is in no name that word_as_file_name gives.
char *file_name_with_digest(const char *word, const char *identity)
{
    g_autofree char *name = word_as_file_name(word);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    return g_strdup_printf("%s@%.8s", name, digest);
}

// The name as a disk that ignores case sees it.
static char *fold(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    g_autofree char *folded = g_utf8_casefold(valid, -1);
    return g_utf8_normalize(folded, -1, G_NORMALIZE_NFC);
}

static gboolean names_clash(const char *a, const char *b)
{
    g_autofree char *x = fold(a);
    g_autofree char *y = fold(b);
    return strcmp(x, y) == 0;
}

// Of the words that clash, at most one is its own folded name, and that one keeps it.
char *file_name_among(const char *word, const char *const *all)
{
    g_autofree char *name = word_as_file_name(word);
    g_autofree char *folded = fold(name);
    for (; *all && strcmp(word, folded) != 0; all++) {
        g_autofree char *other = word_as_file_name(*all);
        if (strcmp(*all, word) != 0 && names_clash(name, other))
            return file_name_with_digest(word, word);
    }
    return g_steal_pointer(&name);
}

char *file_name_unused(const char *word, const char *ending, const char *const *taken)
{
    g_autofree char *stem = word_as_file_name(word);
    char *name = g_strconcat(stem, ending, NULL);
    for (guint i = 0, number = 2; taken[i];) {
        if (!names_clash(name, taken[i++]))
            continue;
        g_free(name);
        name = g_strdup_printf("%s-%u%s", stem, number++, ending);
        i = 0;
    }
    return name;
}

// Edit distance without regard to case, in which swapping two letters is one slip.
static gsize slips_between(const char *a, const char *b)
{
    const gsize rows = strlen(a) + 1, columns = strlen(b) + 1;
    g_autofree gsize *cost = g_new0(gsize, rows * columns);
    for (gsize i = 0; i < rows; i++)
        for (gsize j = 0; j < columns; j++) {
            gsize *here = &cost[i * columns + j];
            if (i == 0 || j == 0) {
                *here = i + j;
                continue;
            }
            const gboolean differs = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            *here = MIN(MIN(*(here - 1), *(here - columns)) + 1, *(here - columns - 1) + differs);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                *here = MIN(*here, *(here - 2 * columns - 2) + 1);
        }
    return cost[rows * columns - 1];
}

const char *word_nearest(const char *word, const char *const *known)
{
    const char *nearest = NULL;
    gsize fewest = MAX(strlen(word), 3) / 3 + 1;
    for (; *known; known++) {
        const gsize slips = slips_between(word, *known);
        if (slips < fewest) {
            fewest = slips;
            nearest = *known;
        }
    }
    return nearest;
}

char *word_suggest(const char *word, const char *const *known)
{
    const char *nearest = word_nearest(word, known);
    if (nearest)
        return g_strdup_printf("did you mean '%s'?", nearest);
    if (!*known)
        return g_strdup("there is none to choose from");
    g_autofree char *all = g_strjoinv("', '", (char **)known);
    return g_strdup_printf("choose from '%s'", all);
}

const char *path_within(const char *path, const char *folder)
{
    if (!g_str_has_prefix(path, folder))
        return NULL;
    const char *rest = path + strlen(folder);
    if (*rest == '/')
        return rest + 1;
    return !*rest || g_str_has_suffix(folder, "/") ? rest : NULL;
}

char **words_anchor(const char *const *words, const char *folder)
{
    char **anchored = g_strdupv((char **)words);
    for (char **each = anchored; *each; each++) {
        const char *option = g_str_has_prefix(*each, "-B") ? "-B" : "";
        const char *name = *each + strlen(option);
        g_autofree char *path = g_canonicalize_filename(name, folder);
        if (!*name || strchr("/-", *name) || !(*option || strchr(name, '/')) ||
            !g_file_test(path, G_FILE_TEST_EXISTS))
            continue;
        // To -B, a last slash makes a folder of a prefix.
        g_autofree char *word = *each;
        *each = g_strconcat(option, path, g_str_has_suffix(word, "/") ? "/" : "", NULL);
    }
    return anchored;
}
