// Bounds on a document's length. They count rendered lines, so they hold for any names and sizes.
#include "matrix/each.h"
#include "reports/document/render.h"

#include <string.h>

// Fewer rows or items than this would tell too little to be worth their place.
enum { FEWEST_ITEMS = 4 };

static guint count_lines(const Document *document, const Screen *screen)
{
    g_autofree char *text = screen ? render_text(document, (TextStyle){.width = screen->text_width})
                                   : render_markdown(document);
    guint lines = 0, column = 0;
    for (const char *c = text; *c; c = g_utf8_next_char(c)) {
        const gboolean wraps = screen && *c != '\n' && screen->width && column == screen->width;
        lines += *c == '\n' || wraps;
        column = *c == '\n' ? 0 : column + 1;
        if (wraps)
            column = 1;
    }
    return lines;
}

static guint columns_of(const Block *block)
{
    return block->kind == BLOCK_TABLE ? (guint)strlen(block->style) : 1;
}

// Neither a table's header nor the note of what is left out is an item.
static guint count_items(const Block *block)
{
    return block->texts->len / columns_of(block) - (block->kind == BLOCK_TABLE) -
           (block->left_out > 0);
}

// The last of those that weigh least.
static guint lightest_item(const Block *block)
{
    const double *weights = (const double *)block->weights->data;
    guint lightest = count_items(block) - 1;
    for (guint item = block->weights->len; item-- > 0;)
        if (weights[item] < weights[lightest])
            lightest = item;
    return lightest;
}

void block_keep(Block *block, guint most)
{
    const guint columns = columns_of(block), header = block->kind == BLOCK_TABLE;
    const guint count = count_items(block);
    if (count <= most)
        return;
    for (guint left = count; left > most; left--) {
        const guint item = lightest_item(block);
        g_ptr_array_remove_range(block->texts, (header + item) * columns, columns);
        if (block->weights->len)
            g_array_remove_index(block->weights, item);
    }
    g_ptr_array_set_size(block->texts, (int)((header + most) * columns));
    block->left_out += count - most;
    block_say(block, "and %u more", block->left_out);
    for (guint column = 1; column < columns; column++)
        block_add(block, "");
}

// NULL when none can be shortened.
static Block *longest_block(const Document *document)
{
    Block *longest = NULL;
    pointers_for_each (Block, block, document->blocks)
        if ((block->kind == BLOCK_TABLE || block->kind == BLOCK_LIST) &&
            block->need != NEED_ALWAYS &&
            count_items(block) > (longest ? count_items(longest) : FEWEST_ITEMS))
            longest = block;
    return longest;
}

static void drop_least_needed(Document *document)
{
    Block *least = NULL;
    pointers_for_each (Block, block, document->blocks)
        if (!least || block->need <= least->need)
            least = block;
    g_ptr_array_remove(document->blocks, least);
}

void document_fit(Document *document, guint most_lines, const Screen *screen)
{
    while (count_lines(document, screen) > most_lines) {
        Block *longest = longest_block(document);
        if (longest)
            block_keep(longest, MIN(count_items(longest) - 1, most_lines));
        else
            drop_least_needed(document);
    }
}

void document_fold_from(Document *document, guint line)
{
    const char *const summary = "More";
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    guint lines = 0;
    pointers_for_each (Block, block, document->blocks) {
        g_ptr_array_set_size(one, 0);
        g_ptr_array_add(one, block);
        lines += count_lines(&(Document){.blocks = one}, NULL) + !block_is_empty(block);
        if (lines > line)
            block->fold = summary;
    }
}
