#include "matrix/each.h"
#include "reports/document/render.h"

#include <string.h>

enum { GAP = 2, NARROWEST_LAST_COLUMN = 30 };

typedef struct {
    GString *out;
    TextStyle style;
} Printer;

static gboolean is_mark(gunichar c)
{
    return c >= MARK_CODE && c <= MARK_TONE_END;
}

static guint width_of(const char *text, const char *end)
{
    guint width = 0;
    for (; *text && text != end; text = g_utf8_next_char(text)) {
        const gunichar c = g_utf8_get_char(text);
        if (!is_mark(c) && !g_unichar_iszerowidth(c))
            width += g_unichar_iswide(c) ? 2 : 1;
    }
    return width;
}

// A program's output must not drive the terminal, so no control character gets through.
static void put(const Printer *printer, const char *text, const char *end)
{
    static const char *const colours[] = {
        [MARK_CODE] = "",         [MARK_CODE_END] = "",     [MARK_BAD] = "\033[1;31m",
        [MARK_GOOD] = "\033[32m", [MARK_PLAIN] = "\033[1m", [MARK_TONE_END] = "\033[0m"};
    for (; *text && text != end; text = g_utf8_next_char(text)) {
        const gunichar c = g_utf8_get_char(text);
        if (is_mark(c))
            g_string_append(printer->out, printer->style.colour ? colours[c] : "");
        else
            g_string_append_unichar(printer->out, g_unichar_iscntrl(c) ? ' ' : c);
    }
}

static void pad(const Printer *printer, guint count)
{
    g_string_append_printf(printer->out, "%*s", (int)count, "");
}

static void end_line(const Printer *printer)
{
    GString *out = printer->out;
    while (out->len && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

// Code is never split: it gets copied into shells and searched for.
static const char *word_end(const char *text)
{
    for (gboolean in_code = FALSE; *text && (in_code || *text != ' '); text++)
        in_code = *text == MARK_CODE || (in_code && *text != MARK_CODE_END);
    return text;
}

// The line already has `indent` columns.
static void put_wrapped(const Printer *printer, const char *text, guint indent)
{
    const guint limit = MAX(printer->style.width, indent + NARROWEST_LAST_COLUMN);
    for (guint column = indent; *text;) {
        const char *end = word_end(text);
        const guint width = width_of(text, end);
        if (column > indent && column + width > limit) {
            end_line(printer);
            pad(printer, column = indent);
        }
        put(printer, text, end);
        pad(printer, 1);
        column += width + 1;
        text = *end ? end + 1 : end;
    }
    end_line(printer);
}

// A table too wide to fit becomes a short paragraph for each row.
static void put_records(const Printer *printer, const Block *table)
{
    const guint columns = (guint)strlen(table->style);
    for (guint row = columns; row + columns <= table->texts->len; row += columns) {
        g_autoptr(GString) fields = g_string_new(NULL);
        for (guint column = 1; column < columns; column++) {
            const char *label = table->texts->pdata[column],
                       *text = table->texts->pdata[row + column];
            const char *colon = *label ? ": " : "";
            if (*text)
                g_string_append_printf(fields, "%s%s%s%s", fields->len ? "; " : "", label, colon,
                                       text);
        }
        pad(printer, GAP);
        put_wrapped(printer, table->texts->pdata[row], GAP);
        pad(printer, 3 * GAP);
        put_wrapped(printer, fields->str, 3 * GAP);
    }
}

static void put_table(const Printer *printer, const Block *table)
{
    const guint columns = (guint)strlen(table->style);
    g_autofree guint *widths = g_new0(guint, columns);
    for (guint i = 0; i < table->texts->len; i++)
        widths[i % columns] = MAX(widths[i % columns], width_of(table->texts->pdata[i], NULL));
    guint needed = 0;
    for (guint column = 0; column < columns; column++)
        needed += GAP + (column + 1 == columns && table->style[column] == 'l'
                             ? MIN(widths[column], NARROWEST_LAST_COLUMN)
                             : widths[column]);
    if (printer->style.strict && needed > printer->style.width) {
        put_records(printer, table);
        return;
    }

    for (guint i = 0, indent = 0; i < table->texts->len; i++) {
        const char *text = table->texts->pdata[i];
        const guint column = i % columns, slack = widths[column] - width_of(text, NULL);
        const gboolean right = table->style[column] == 'r', last = column + 1 == columns;
        indent = column ? indent + widths[column - 1] + GAP : GAP;
        pad(printer, GAP + (right ? slack : 0));
        if (last && !right) {
            put_wrapped(printer, text, indent);
            continue;
        }
        put(printer, text, NULL);
        pad(printer, right ? 0 : slack);
        if (last)
            end_line(printer);
    }
}

static void put_code(const Printer *printer, const char *text)
{
    const Printer plain = {printer->out, {0}};
    while (*text) {
        const char *end = text + strcspn(text, "\n");
        pad(printer, printer->style.strict ? GAP : 2 * GAP);
        put(&plain, text, end);
        end_line(printer);
        text = *end ? end + 1 : end;
    }
}

static void put_listings(const Printer *printer, const Block *block)
{
    for (guint i = 0; i < block->texts->len; i += 2) {
        g_autofree char *caption = g_strconcat(block->texts->pdata[i], ":", NULL);
        if (i > 0)
            end_line(printer);
        put_wrapped(printer, caption, 0);
        put_code(printer, block->texts->pdata[i + 1]);
    }
}

static void put_heading(const Printer *printer, const char *text, int level)
{
    put_wrapped(printer, text, 0);
    for (guint i = MIN(width_of(text, NULL), printer->style.width); i > 0; i--)
        g_string_append_c(printer->out, level <= 2 ? '=' : '-');
    end_line(printer);
}

// The quote that a shell has open at `end`, given the one at `text`; 0 for none.
static char quote_at(const char *text, const char *end, char quote)
{
    for (; text < end; text++)
        if (*text == '\\' && quote != '\'')
            text++;
        else if (*text == quote)
            quote = 0;
        else if (!quote && (*text == '\'' || *text == '"'))
            quote = *text;
    return quote;
}

// Leaves room for a quote on either side and a backslash, and keeps an escape with its character.
static const char *find_cut(const char *text, guint width)
{
    const char *cut = text, *space = NULL;
    for (; width_of(text, g_utf8_next_char(cut)) + 2 < width; cut = g_utf8_next_char(cut))
        space = *cut == ' ' && cut - text > width / 2 ? cut + 1 : space;
    while (!space && cut > text + 1 && cut[-1] == '\\')
        cut--;
    return space ? space : cut;
}

// What is still too long is code. It breaks as in a shell, at a space if there is one. Between
// single quotes a backslash would be kept, so they are closed around it.
static void fold_line(GString *out, const char *text, const char *end, guint width)
{
    const gboolean balanced = quote_at(text, end, 0) == 0;
    const char *reopen = "";
    for (char quote = 0; width_of(text, end) + strlen(reopen) > width;) {
        const char *cut = find_cut(text, width);
        g_string_append_printf(out, "%s%.*s", reopen, (int)(cut - text), text);
        quote = quote_at(text, cut, quote);
        reopen = balanced && quote == '\'' ? "'" : "";
        g_string_append_printf(out, "%s\\\n", reopen);
        text = cut;
    }
    g_string_append_printf(out, "%s%.*s\n", reopen, (int)(end - text), text);
}

static char *fold_lines(const char *text, guint width)
{
    GString *out = g_string_new(NULL);
    while (*text) {
        const char *end = text + strcspn(text, "\n");
        fold_line(out, text, end, width);
        text = *end ? end + 1 : end;
    }
    return g_string_free(out, FALSE);
}

char *render_text(const Document *document, TextStyle style)
{
    const Printer printer = {g_string_new(NULL), style};
    const char *fold = NULL;
    pointers_for_each (const Block, block, document->blocks) {
        if (block_is_empty(block) || block->kind == BLOCK_DRAWING)
            continue;
        if (printer.out->len)
            end_line(&printer);
        // Where there is no heading, the fold's title stands for one.
        if (block->fold != fold && block->kind != BLOCK_HEADING) {
            put_heading(&printer, block->fold, 2);
            end_line(&printer);
        }
        fold = block->fold;
        if (block->kind == BLOCK_HEADING)
            put_heading(&printer, block->texts->pdata[0], block->level);
        else if (block->kind == BLOCK_TABLE)
            put_table(&printer, block);
        else if (block->kind == BLOCK_CODE)
            put_code(&printer, block->texts->pdata[0]);
        else if (block->kind == BLOCK_LISTINGS)
            put_listings(&printer, block);
        else
            for (guint line = 0; line < block->texts->len; line++) {
                g_string_append(printer.out, block->kind == BLOCK_LIST ? "- " : "");
                put_wrapped(&printer, block->texts->pdata[line],
                            block->kind == BLOCK_LIST ? GAP : 0);
            }
    }
    g_autofree char *text = g_string_free(printer.out, FALSE);
    return style.strict ? fold_lines(text, style.width) : g_steal_pointer(&text);
}
