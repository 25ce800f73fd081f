#include "matrix/search/code.h"

#include "matrix/each.h"
#include "matrix/text/objdump.h"

#include <math.h>

Code *code_new(void)
{
    return NEW(Code, g_checksum_new(G_CHECKSUM_SHA1), 0, g_hash_table_new(NULL, NULL));
}

static gboolean is_padding(const char *instruction)
{
    return strstr(instruction, "nop") || g_str_has_prefix(instruction, "int3") ||
           g_str_has_prefix(instruction, "xchg   %ax,%ax");
}

static guint count_of(const Code *code, const char *operation)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(code->mix, operation));
}

// Which condition it tests is an accident of the order of blocks and operands.
static const char *operation_of(const char *instruction)
{
    static const char *const stems[] = {"jmp", "j", "cmov", "set", "b.", NULL};
    for (const char *const *stem = stems; *stem; stem++)
        if (g_str_has_prefix(instruction, *stem))
            return g_intern_string(*stem);
    g_autofree char *word = g_strndup(instruction, strcspn(instruction, " \t"));
    return g_intern_string(word);
}

static void add_instruction(Code *code, const char *instruction, gboolean mixes)
{
    // Addresses, with or without their symbol's offset, move whenever any other code does.
    static GRegex *address;
    if (!address)
        address =
            g_regex_new("\\b[0-9a-f]+ (?=<)|\\+0x[0-9a-f]+(?=>)|0x[0-9a-f]+(?=\\(%rip)| +# .*",
                        G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    g_autofree char *text = g_regex_replace_literal(address, instruction, -1, 0, "", 0, NULL);
    g_autofree char *head = g_strndup(text, strcspn(text, "<"));
    if (is_padding(head))
        return;
    g_checksum_update(code->sum, (const guchar *)text, (gssize)strlen(text) + 1);
    code->length++;
    if (!mixes)
        return;
    const char *operation = operation_of(text);
    g_hash_table_insert(code->mix, (gpointer)operation,
                        GUINT_TO_POINTER(count_of(code, operation) + 1));
}

// Its index among the names; -1 for none.
static int find_symbol(const char *symbol, const char *const *names)
{
    g_autofree char *origin = g_strndup(symbol, strcspn(symbol, "."));
    for (int i = 0; names[i]; i++)
        if (strcmp(names[i], origin) == 0)
            return i;
    return -1;
}

void code_add_listing(Code *code, const char *listing, const char *const *names, guint mixed)
{
    g_autofree char *text = g_strdup(listing);
    g_autoptr(GArray) instructions = objdump_parse(text);
    array_for_each (const ListedInstruction, listed, instructions) {
        const int place = names ? find_symbol(listed->symbol, names) : 0;
        if (place < 0)
            continue;
        add_instruction(code, listed->text, !names || (guint)place < mixed);
        // Before the link, only this says what is called. Local labels are numbered through the
        // file.
        if (listed->relocated && *listed->relocated != '.')
            g_checksum_update(code->sum, (const guchar *)listed->relocated, -1);
    }
}

const char *code_digest(Code *code)
{
    return g_intern_string(g_checksum_get_string(code->sum));
}

// The sum is of whole thousandths, so that it does not depend on the order of the table.
double code_distance(const Code *a, const Code *b)
{
    double sum = 0;
    for (int turn = 0; turn < 2; turn++) {
        GHashTableIter each;
        gpointer operation;
        g_hash_table_iter_init(&each, (turn ? b : a)->mix);
        while (g_hash_table_iter_next(&each, &operation, NULL)) {
            const double x = count_of(a, operation), y = count_of(b, operation);
            if (turn == 0 || x == 0)
                sum += round(1000 * fabs(x - y) / (x + y));
        }
    }
    return sum / 1000;
}
