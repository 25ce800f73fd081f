#include "matrix/each.h"
#include "matrix/pattern.h"
#include "reports/document/render.h"

#include <string.h>

// One backtick more than any run of them in the text, and at least `least`.
static char *fence_for(const char *text, gsize length, gsize least)
{
    for (gsize i = 0, run = 0; i < length; i++) {
        run = text[i] == '`' ? run + 1 : 0;
        least = MAX(least, run + 1);
    }
    return g_strnfill(least, '`');
}

static void put_code_span(GString *out, const char *text, gsize length, gboolean in_table)
{
    g_autofree char *fence = fence_for(text, length, 1);
    const char *padding = fence[1] ? " " : "";
    // Two spans that touched would run together.
    if (out->len && out->str[out->len - 1] == '`')
        g_string_append_c(out, ' ');
    g_string_append_printf(out, "%s%s", fence, padding);
    for (gsize i = 0; i < length; i++)
        g_string_append_printf(out, "%s%c", in_table && text[i] == '|' ? "\\" : "", text[i]);
    g_string_append_printf(out, "%s%s", padding, fence);
}

// GitHub makes mentions, links and emoji of the finished text, whatever was escaped, but not of
// code. Returns the length of the word at `text` if it could become one of those, and else 0.
static gsize live_word_length(const char *text)
{
    gsize length = 0;
    while (text[length] != ' ' && !g_ascii_iscntrl(text[length]))
        length++;
    g_autofree char *word = g_strndup(text, length);
    const gboolean is_live =
        strpbrk(word, "@#:.-") &&
        pattern_matches("(?i)@\\w|#\\d|://|www\\.|\\bGH-\\d|:[a-z+-][\\w+-]*:", word);
    return is_live ? length : 0;
}

static gboolean needs_escape(const char *text, const char *c, gboolean in_table)
{
    if (*c == '_' && c > text && g_ascii_isalnum(c[-1]) && g_ascii_isalnum(c[1]))
        return FALSE;
    const gboolean opens_block =
        c == text ? strchr("-+=", *c) != NULL
                  : strchr(".)", *c) && c[1] == ' ' && c == text + strspn(text, G_CSET_DIGITS);
    return strchr("\\`*_[]<>|~&#$@", *c) || (opens_block && !in_table);
}

static void put_inline(GString *out, const char *text, gboolean in_table)
{
    for (const char *c = text; *c; c++) {
        const char *code_end = *c == MARK_CODE ? strchr(c, MARK_CODE_END) : NULL;
        const gboolean starts_word = c == text || c[-1] == ' ' || g_ascii_iscntrl(c[-1]);
        const gsize live = starts_word ? live_word_length(c) : 0;
        if (code_end) {
            put_code_span(out, c + 1, (gsize)(code_end - c - 1), in_table);
            c = code_end;
        } else if (live) {
            put_code_span(out, c, live, in_table);
            c += live - 1;
        } else if (*c >= MARK_BAD && *c <= MARK_TONE_END) {
            g_string_append(out, "**");
        } else if (g_ascii_iscntrl(*c)) {
            g_string_append_c(out, ' ');
        } else {
            g_string_append_printf(out, "%s%c", needs_escape(text, c, in_table) ? "\\" : "", *c);
        }
    }
}

static void put_table(GString *out, const Block *table)
{
    const gsize columns = strlen(table->style);
    for (guint i = 0; i < table->texts->len; i++) {
        put_inline(g_string_append(out, "| "), table->texts->pdata[i], TRUE);
        g_string_append(out, (i + 1) % columns ? " " : " |\n");
        if (i + 1 != columns)
            continue;
        for (const char *alignment = table->style; *alignment; alignment++)
            g_string_append(out, *alignment == 'r' ? "|---:" : "|---");
        g_string_append(out, "|\n");
    }
}

static void put_code(GString *out, const Block *block, guint index)
{
    g_autofree char *text = g_strchomp(g_strdup(block->texts->pdata[index]));
    for (char *c = text; *c; c++)
        if (g_ascii_iscntrl(*c) && *c != '\n' && *c != '\t')
            *c = ' ';
    g_autofree char *fence = fence_for(text, strlen(text), 3);
    g_string_append_printf(out, "%s%s\n%s\n%s\n", fence, block->style, text, fence);
}

static void put_listings(GString *out, const Block *block)
{
    for (guint i = 0; i < block->texts->len; i += 2) {
        put_inline(g_string_append(out, i ? "\n" : ""), block->texts->pdata[i], FALSE);
        put_code(g_string_append(out, ":\n\n"), block, i + 1);
    }
}

char *render_markdown(const Document *document)
{
    GString *out = g_string_new(NULL);
    const char *fold = NULL;
    pointers_for_each (const Block, block, document->blocks) {
        if (block_is_empty(block) || block->kind == BLOCK_DRAWING)
            continue;
        fold = html_change_fold(out, fold, block->fold);
        g_string_append(out, out->len ? "\n" : "");
        if (block->kind == BLOCK_TABLE)
            put_table(out, block);
        else if (block->kind == BLOCK_CODE)
            put_code(out, block, 0);
        else if (block->kind == BLOCK_LISTINGS)
            put_listings(out, block);
        else
            for (guint line = 0; line < block->texts->len; line++) {
                if (block->kind == BLOCK_HEADING)
                    g_string_append_printf(out, "%.*s ", block->level, "######");
                g_string_append(out, block->kind == BLOCK_LIST ? "- " : "");
                put_inline(out, block->texts->pdata[line], FALSE);
                g_string_append_c(out, '\n');
            }
    }
    html_change_fold(out, fold, NULL);
    return g_string_free(out, FALSE);
}
