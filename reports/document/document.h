// A report as blocks of text, apart from any format. Text is always plain: only code(), tone() and
// the backticks in a format mark it up, so nothing that a user typed or a program printed can
// become markup.
#pragma once

#include "matrix/owner.h"

typedef enum {
    BLOCK_HEADING,
    BLOCK_PARAGRAPH,
    BLOCK_LIST,
    BLOCK_TABLE,
    BLOCK_CODE,
    BLOCK_LISTINGS, // a caption and its code, twice: side by side where the format allows
    BLOCK_DRAWING,  // HTML, which no other format shows
} BlockKind;

// The control characters that stand for inline markup.
enum { MARK_CODE = 1, MARK_CODE_END, MARK_BAD, MARK_GOOD, MARK_PLAIN, MARK_TONE_END };
typedef enum { TONE_BAD = MARK_BAD, TONE_GOOD = MARK_GOOD, TONE_PLAIN = MARK_PLAIN } Tone;

// The same tones, for constant words such as those of a format.
#define BAD(words) "\003" words "\006"
#define GOOD(words) "\004" words "\006"
#define STRONG(words) "\005" words "\006"

typedef struct {
    GStringChunk *strings;
    GPtrArray *blocks, *drafts;
    gboolean wants_drawings;
    gboolean wants_one_table; // so sections leave out their own
    const char *fold;         // that of the blocks that are added next
} Document;

// Which blocks stay when a document is cut to a length; see document_fit().
typedef enum { NEED_LITTLE, NEED_MUCH, NEED_ALWAYS } Need;

typedef struct {
    Document *document;
    BlockKind kind;
    int level;         // of a heading; 1 is a title
    const char *style; // a table's 'l' or 'r' for each column; the language of code
    GPtrArray *texts;  // a paragraph's lines, a list's items, a table's cells from the header on
    const char *fold;  // blocks with the same title here are shown only on a click; may be NULL
    Need need;
    GArray *weights; // double: empty, or one for each row. The lightest is the first to go
    guint left_out;  // rows or items
} Block;

Document *document_new(void);
DEFINE_FREE(Document, document_free, blocks, drafts, strings)

// The strings that these return live as long as the document. What lies between two backticks
// of `format` is code; a backtick in an argument is only text.
const char *say(Document *document, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *code(Document *document, const char *text);
const char *tone(Document *document, Tone kind, const char *text);
// "a, b and c". Past `most` items it ends "and 7 more".
const char *say_list(Document *document, const GPtrArray *items, const char *conjunction,
                     guint most);

// Blocks borrow their texts, which must be constants, the results' or the document's.
// A block that stays empty is not shown.
void document_heading(Document *document, int level, const char *text);
Block *document_paragraph(Document *document, const char *first_line);
// A paragraph, and one more text in a block, each as say() would make it.
Block *document_say(Document *document, const char *format, ...) G_GNUC_PRINTF(2, 3);
void block_say(Block *block, const char *format, ...) G_GNUC_PRINTF(2, 3);
Block *document_list(Document *document);
void document_code(Document *document, const char *language, const char *text);
void document_listings(Document *document, const char *left_caption, const char *left,
                       const char *right_caption, const char *right);
// Copies `html`, in which users' text must have gone through html_append.
void document_drawing(Document *document, const char *html);
Block *document_table(Document *document, const char *alignment);
// A list that is not shown. It gathers texts, which block_join() words as say_list() does.
Block *document_draft(Document *document);
const char *block_join(const Block *block, const char *conjunction, guint most);
// `pairs` has a name and a line by turns. Adds each line once, after all the names that it came
// with. A name may be empty.
void block_add_grouped(Block *list, const Block *pairs, guint most_named);
// Adds each text that is not NULL.
#define block_add(block, ...)                                                                      \
    block_add_texts(block, (const char *[]){__VA_ARGS__},                                          \
                    G_N_ELEMENTS(((const char *[]){__VA_ARGS__})))
void block_add_texts(Block *block, const char *const *texts, gsize count);
gboolean block_is_empty(const Block *block);
// Returns the block.
Block *block_needed(Block *block, Need need);
// Gives the latest row its weight.
void block_weigh(Block *table, double weight);
// Cuts a table or a list to so many rows, and one that counts the rest.
void block_keep(Block *block, guint most);
