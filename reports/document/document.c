#include "reports/document/document.h"

#include "matrix/each.h"
#include "matrix/words.h"

#include <string.h>

DEFINE_FREE(Block, block_free, texts, weights)

Document *document_new(void)
{
    return NEW(Document, .strings = g_string_chunk_new(1 << 14),
               .blocks = g_ptr_array_new_with_free_func((GDestroyNotify)block_free),
               .drafts = g_ptr_array_new_with_free_func((GDestroyNotify)block_free));
}

static void append_code(GString *out, const char *text)
{
    g_string_append_c(out, MARK_CODE);
    if (!*text)
        g_string_append(out, "\"\"");
    for (; *text; text++)
        g_string_append_c(out, g_ascii_iscntrl(*text) ? ' ' : *text);
    g_string_append_c(out, MARK_CODE_END);
}

// What the first `length` bytes of `format` print. It leaves `arguments` unread.
G_GNUC_PRINTF(1, 0) static char *print_start(const char *format, gsize length, va_list arguments)
{
    g_autofree char *start = g_strndup(format, length);
    va_list copy;
    va_copy(copy, arguments);
    char *text = g_strdup_vprintf(start, copy);
    va_end(copy);
    return text;
}

// Printing the format up to each backtick shows where that one lands, whatever the arguments hold.
G_GNUC_PRINTF(2, 0)
static const char *say_arguments(Document *document, const char *format, va_list arguments)
{
    g_autoptr(GString) out = g_string_new(NULL);
    gboolean is_code = FALSE;
    for (gsize end = 0, done = 0; end <= strlen(format); end++, is_code = !is_code) {
        end += strcspn(format + end, "`");
        g_autofree char *text = print_start(format, end, arguments);
        if (is_code)
            append_code(out, text + done);
        else
            g_string_append(out, text + done);
        done = strlen(text) + 1;
    }
    return g_string_chunk_insert(document->strings, out->str);
}

const char *say(Document *document, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = say_arguments(document, format, arguments);
    va_end(arguments);
    return text;
}

Block *document_say(Document *document, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Block *paragraph = document_paragraph(document, say_arguments(document, format, arguments));
    va_end(arguments);
    return paragraph;
}

void block_say(Block *block, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    block_add(block, say_arguments(block->document, format, arguments));
    va_end(arguments);
}

const char *code(Document *document, const char *text)
{
    return say(document, "`%s`", text);
}

const char *tone(Document *document, Tone kind, const char *text)
{
    return say(document, "%c%s%c", kind, text, MARK_TONE_END);
}

const char *say_list(Document *document, const GPtrArray *items, const char *conjunction,
                     guint most)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < items->len && i < most; i++) {
        if (i > 0)
            g_string_append_printf(text, i + 1 < items->len ? ", " : " %s ", conjunction);
        g_string_append(text, items->pdata[i]);
    }
    if (items->len > most)
        g_string_append_printf(text, " %s %u more", conjunction, items->len - most);
    return say(document, "%s", text->str);
}

static Block *add_block(Document *document, BlockKind kind, const char *style, const char *text)
{
    Block *block =
        NEW(Block, .document = document, .kind = kind, .style = style, .texts = g_ptr_array_new(),
            .fold = document->fold, .weights = g_array_new(FALSE, FALSE, sizeof(double)));
    g_ptr_array_add(document->blocks, block);
    block_add(block, text);
    return block;
}

void document_heading(Document *document, int level, const char *text)
{
    add_block(document, BLOCK_HEADING, NULL, text)->level = level;
}

Block *document_paragraph(Document *document, const char *first_line)
{
    return add_block(document, BLOCK_PARAGRAPH, NULL, first_line);
}

Block *document_list(Document *document)
{
    return add_block(document, BLOCK_LIST, NULL, NULL);
}

void document_code(Document *document, const char *language, const char *text)
{
    add_block(document, BLOCK_CODE, language, text);
}

void document_listings(Document *document, const char *left_caption, const char *left,
                       const char *right_caption, const char *right)
{
    block_add(add_block(document, BLOCK_LISTINGS, "asm", left_caption), left, right_caption, right);
}

void document_drawing(Document *document, const char *html)
{
    add_block(document, BLOCK_DRAWING, NULL, say(document, "%s", html));
}

Block *document_table(Document *document, const char *alignment)
{
    return add_block(document, BLOCK_TABLE, alignment, NULL);
}

Block *document_draft(Document *document)
{
    Block *draft = document_list(document);
    g_ptr_array_add(document->drafts,
                    g_ptr_array_steal_index(document->blocks, document->blocks->len - 1));
    return draft;
}

const char *block_join(const Block *block, const char *conjunction, guint most)
{
    return say_list(block->document, block->texts, conjunction, most);
}

void block_add_grouped(Block *list, const Block *pairs, guint most_named)
{
    Block *lines = document_draft(list->document);
    g_autoptr(GHashTable) names_by_line = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) seen = word_table_new(NULL);
    for (guint i = 0; i < pairs->texts->len; i += 2) {
        char *name = pairs->texts->pdata[i], *line = pairs->texts->pdata[i + 1];
        if (!g_hash_table_contains(names_by_line, line)) {
            g_hash_table_insert(names_by_line, line, document_draft(list->document));
            block_add(lines, line);
        }
        if (*name && g_hash_table_add(seen, g_strconcat(name, line, NULL)))
            block_add(g_hash_table_lookup(names_by_line, line), name);
    }
    pointers_for_each (const char, line, lines->texts) {
        const char *names = block_join(g_hash_table_lookup(names_by_line, line), "and", most_named);
        block_say(list, "%s%s%s", names, *names ? ": " : "", line);
    }
}

void block_add_texts(Block *block, const char *const *texts, gsize count)
{
    for (gsize i = 0; i < count; i++)
        if (texts[i])
            g_ptr_array_add(block->texts, (gpointer)texts[i]);
}

gboolean block_is_empty(const Block *block)
{
    return block->texts->len <= (block->kind == BLOCK_TABLE ? strlen(block->style) : 0);
}

Block *block_needed(Block *block, Need need)
{
    block->need = need;
    return block;
}

void block_weigh(Block *table, double weight)
{
    g_array_append_val(table->weights, weight);
}
