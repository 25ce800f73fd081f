#include "matrix/diagnosis/code/operation.h"

#include "matrix/pattern.h"

#include <string.h>

static const Architecture *const architectures[] = {&x86_64_architecture, &aarch64_architecture};

const Architecture *architecture_named(const char *format)
{
    for (gsize i = 0; i < G_N_ELEMENTS(architectures); i++)
        if (g_strcmp0(format, architectures[i]->format) == 0)
            return architectures[i];
    return NULL;
}

// objdump writes a target as "1238 <f+0x18>" on every architecture. After "# " it is a reference.
static gint64 read_target(const char *text)
{
    const char *start = strstr(text, " <");
    if (!start || strstr(text, "# "))
        return 0;
    while (start > text && g_ascii_isxdigit(start[-1]))
        start--;
    return (gint64)g_ascii_strtoull(start, NULL, 16);
}

Operation architecture_decode(const Architecture *architecture, const char *text)
{
    Operation operation = {
        .address = sum_of(NO_REGISTER, 0), .stepped = NO_REGISTER, .target = read_target(text)};
    if (architecture) {
        architecture->decode(text, &operation);
    } else {
        g_autofree char *name = g_strndup(text, strcspn(text, " "));
        operation.name = g_str_hash(name);
        operation.classes = operation.target ? CLASS_BRANCH : 0;
    }
    if (!operation_is(&operation, CLASS_BRANCH | CLASS_JUMP | CLASS_CALL))
        operation.target = 0;
    operation.classes |= CLASS_ANY;
    return operation;
}

const Mnemonic *mnemonic_find(const Mnemonic *table, GHashTable **known, const char *name)
{
    if (!*known)
        *known = g_hash_table_new(g_str_hash, g_str_equal);
    const Mnemonic *row = g_hash_table_lookup(*known, name);
    if (row)
        return row;
    for (row = table; !globs_match(row->patterns, name);)
        row++;
    g_hash_table_insert(*known, (gpointer)g_intern_string(name), (gpointer)row);
    return row;
}
