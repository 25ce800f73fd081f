#include "matrix/each.h"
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
    g_string_append_printf(out, "%s%s", fence, padding);
    for (gsize i = 0; i < length; i++)
        g_string_append_printf(out, "%s%c", in_table && text[i] == '|' ? "\\" : "", text[i]);
    g_string_append_printf(out, "%s%s", padding, fence);
}

static void put_inline(GString *out, const char *text, gboolean in_table)
{
    for (const char *c = text; *c; c++) {
        const char *code_end = *c == MARK_CODE ? strchr(c, MARK_CODE_END) : NULL;
        if (code_end) {
            put_code_span(out, c + 1, (gsize)(code_end - c - 1), in_table);
            c = code_end;
        } else if (*c >= MARK_BAD && *c <= MARK_TONE_END) {
            g_string_append(out, "**");
        } else if (g_ascii_iscntrl(*c)) {
            g_string_append_c(out, ' ');
        } else {
            const gboolean inside_word =
                *c == '_' && c > text && g_ascii_isalnum(c[-1]) && g_ascii_isalnum(c[1]);
            const gboolean opens_block = c == text && !in_table && strchr("-+=", *c);
            if ((strchr("\\`*_[]<>|~&#$@", *c) && !inside_word) || opens_block)
                g_string_append_c(out, '\\');
            g_string_append_c(out, *c);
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
    pointers_for_each (const Block, block, document->blocks) {
        if (block_is_empty(block) || block->kind == BLOCK_DRAWING)
            continue;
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
    return g_string_free(out, FALSE);
}
