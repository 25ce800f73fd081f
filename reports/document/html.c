// One page with no script and nothing to fetch. Colour is never the only sign of anything.
#include "matrix/each.h"
#include "matrix/embedded.h"
#include "reports/document/render.h"

#include <string.h>

static void put_escaped(GString *out, const char *text, const char *end)
{
    static const char *const entities[256] = {
        ['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;", ['"'] = "&quot;"};
    for (const char *c = text; *c && c != end; c++) {
        const char *entity = entities[(guchar)*c];
        if (entity)
            g_string_append(out, entity);
        else
            g_string_append_c(out, g_ascii_iscntrl(*c) && *c != '\n' && *c != '\t' ? ' ' : *c);
    }
}

void html_append_plain(GString *out, const char *text)
{
    put_escaped(out, text, NULL);
}

void html_append(GString *out, const char *text)
{
    static const char *const tags[] = {[MARK_CODE] = "<code>",
                                       [MARK_CODE_END] = "</code>",
                                       [MARK_BAD] = "<strong class=\"bad\">",
                                       [MARK_GOOD] = "<strong class=\"good\">",
                                       [MARK_PLAIN] = "<strong>",
                                       [MARK_TONE_END] = "</strong>"};
    for (const char *c = text; *c; c++) {
        if (*c >= MARK_CODE && *c <= MARK_TONE_END)
            g_string_append(out, tags[(int)*c]);
        else
            put_escaped(out, c, c + 1);
    }
}

const char *html_change_fold(GString *out, const char *open, const char *fold)
{
    if (open && open != fold)
        g_string_append(out, "\n</details>\n");
    if (fold && open != fold) {
        html_append(g_string_append(out, "\n<details><summary>"), fold);
        g_string_append(out, "</summary>\n");
    }
    return fold;
}

void html_figure(Document *document, GString *html, const char *caption)
{
    g_autoptr(GString) out = g_string_prepend(html, "<figure class=\"wide\">");
    html_append(g_string_append(out, "<figcaption>"), caption);
    document_drawing(document, g_string_append(out, "</figcaption></figure>")->str);
}

static void put_table(GString *out, const Block *table)
{
    const gsize columns = strlen(table->style);
    g_assert(columns > 0);
    g_string_append(out, "<div class=\"wide\"><table>");
    for (guint i = 0; i < table->texts->len; i++) {
        const char *tag = i < columns ? "th" : "td";
        g_string_append(out, i % columns ? "" : "\n<tr>");
        g_string_append_printf(out, "<%s%s>", tag,
                               table->style[i % columns] == 'r' ? " class=\"r\"" : "");
        html_append(out, table->texts->pdata[i]);
        g_string_append_printf(out, "</%s>%s", tag, (i + 1) % columns ? "" : "</tr>");
    }
    g_string_append(out, "</table></div>");
}

// A line that starts with a share of the samples is tinted by it.
static void put_listing(GString *out, const char *text)
{
    while (*text) {
        const char *end = text + strcspn(text, "\n");
        char *after = NULL;
        const double percent = *text == '\n' ? 0 : g_ascii_strtod(text, &after);
        if (percent >= 1 && after && *after == '%')
            g_string_append_printf(
                out, "<span class=\"hot\" style=\"background:rgba(var(--bad-tint),%.2f)\">",
                MIN(0.08 + percent / 80, 0.5));
        else
            g_string_append(out, *text == '#' ? "<span class=\"note\">" : "<span>");
        put_escaped(out, text, end);
        g_string_append(out, "\n</span>");
        text = *end ? end + 1 : end;
    }
}

static void put_listings(GString *out, const Block *block)
{
    g_string_append(out, "<div class=\"sides\">");
    for (guint i = 0; i < block->texts->len; i += 2) {
        html_append(g_string_append(out, "<div>"), block->texts->pdata[i]);
        put_listing(g_string_append(out, "<pre>"), block->texts->pdata[i + 1]);
        g_string_append(out, "</pre></div>");
    }
    g_string_append(out, "</div>");
}

static void put_texts(GString *out, const Block *block, const char *before, const char *between,
                      const char *after)
{
    for (guint i = 0; i < block->texts->len; i++)
        html_append(g_string_append(out, i ? between : before), block->texts->pdata[i]);
    g_string_append(out, after);
}

static void put_block(GString *out, const Block *block)
{
    switch (block->kind) {
    case BLOCK_HEADING:
        put_texts(out, block, say(block->document, "<h%d>", block->level), "",
                  say(block->document, "</h%d>", block->level));
        break;
    case BLOCK_PARAGRAPH:
        put_texts(out, block, "<p>", "\n", "</p>");
        break;
    case BLOCK_LIST:
        put_texts(out, block, "<ul><li>", "</li>\n<li>", "</li></ul>");
        break;
    case BLOCK_TABLE:
        put_table(out, block);
        break;
    case BLOCK_CODE:
        put_escaped(g_string_append(out, "<pre>"), block->texts->pdata[0], NULL);
        g_string_append(out, "</pre>");
        break;
    case BLOCK_LISTINGS:
        put_listings(out, block);
        break;
    case BLOCK_DRAWING:
        g_string_append(out, block->texts->pdata[0]);
        break;
    }
}

char *render_html(const Document *document, const char *title)
{
    GString *out = g_string_new(
        "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n<title>");
    put_escaped(out, title, NULL);
    g_string_append_printf(out, "</title>\n<style>\n%s</style></head><body>\n<h1>",
                           embedded("reports/document/style.css"));
    put_escaped(out, title, NULL);
    g_string_append(out, "</h1>\n");
    const char *fold = NULL;
    pointers_for_each (const Block, block, document->blocks)
        if (!block_is_empty(block)) {
            fold = html_change_fold(out, fold, block->fold);
            put_block(out, block);
            g_string_append_c(out, '\n');
        }
    html_change_fold(out, fold, NULL);
    return g_string_free(g_string_append(out, "</body></html>\n"), FALSE);
}
