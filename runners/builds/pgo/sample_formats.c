#include "runners/builds/pgo/sample_formats.h"

#include "matrix/each.h"
#include "matrix/sort.h"

#include <string.h>

static void append_place(GString *text, int depth, const LineCount *place)
{
    g_string_append_printf(text, "%*s%u", depth, "", place->offset);
    if (place->discriminator)
        g_string_append_printf(text, ".%u", place->discriminator);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining.
static void append_llvm_body(GString *text, const Body *body, int depth)
{
    array_for_each (const LineCount, line, body->lines) {
        append_place(text, depth, line);
        g_string_append_printf(text, ": %" G_GUINT64_FORMAT "\n", line->count);
    }
    pointers_for_each (const Body, callee, body->inlined) {
        append_place(text, depth, &callee->call);
        g_string_append_printf(text, ": %s:%" G_GUINT64_FORMAT "\n", callee->symbol,
                               body_total(callee));
        append_llvm_body(text, callee, depth + 1);
    }
}

static void write_llvm(const Body *program, GString *text)
{
    pointers_for_each (const Body, function, program->inlined) {
        g_string_append_printf(text, "%s:%" G_GUINT64_FORMAT ":%" G_GUINT64_FORMAT "\n",
                               function->symbol, body_total(function), function->call.count);
        append_llvm_body(text, function, 1);
    }
}

// GCC's is a header and three sections: names, functions and modules. It ignores their lengths.
// Version 3 starts with a summary, and adds a source file to each name and a time to each function.
#define GCOV_MAGIC 0x67636461U
#define NO_FILE 0xffffffffU
#define TAG_SUMMARY 0xa8000000U
#define TAG_NAMES 0xaa000000U
#define TAG_FUNCTIONS 0xac000000U
#define TAG_MODULES 0xae000000U
enum { WORD = 4, LINE_SHIFT = 16 };

#define APPEND_WORDS(bytes, ...)                                                                   \
    g_string_append_len(bytes, (const char *)(const guint32[]){__VA_ARGS__},                       \
                        sizeof((const guint32[]){__VA_ARGS__}))

static void append_count(GString *bytes, guint64 count)
{
    APPEND_WORDS(bytes, (guint32)count, (guint32)(count >> 32));
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining.
static void append_gcov_body(GString *bytes, const Body *body, GPtrArray *names)
{
    guint name = names->len;
    if (!g_ptr_array_find(names, body->symbol, &name))
        g_ptr_array_add(names, (gpointer)body->symbol);
    APPEND_WORDS(bytes, name, body->lines->len, body->inlined->len);
    array_for_each (const LineCount, line, body->lines) {
        APPEND_WORDS(bytes, line->offset << LINE_SHIFT, 0); // no targets of calls
        append_count(bytes, line->count);
    }
    pointers_for_each (const Body, callee, body->inlined) {
        APPEND_WORDS(bytes, callee->call.offset << LINE_SHIFT);
        append_gcov_body(bytes, callee, names);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining.
static void list_counts(const Body *body, GArray *counts)
{
    array_for_each (const LineCount, line, body->lines)
        g_array_append_val(counts, line->count);
    pointers_for_each (const Body, callee, body->inlined)
        list_counts(callee, counts);
}

SORT_KEY(compare_descending, guint64, *item, FALLING)

// For each of GCC's shares of the total, the least count among the largest that make it up. From
// these it takes the count at which a block is hot.
static void append_gcov_summary(GString *bytes, const Body *program)
{
    static const guint32 millionths[] = {10000,  100000, 200000, 300000, 400000, 500000,
                                         600000, 700000, 800000, 900000, 950000, 990000,
                                         999000, 999900, 999990, 999999};
    g_autoptr(GArray) counts = g_array_new(TRUE, TRUE, sizeof(guint64));
    list_counts(program, counts);
    g_array_sort(counts, compare_descending);
    const guint64 total = body_total(program);
    guint64 most_entries = 0;
    pointers_for_each (const Body, function, program->inlined)
        most_entries = MAX(most_entries, function->call.count);
    APPEND_WORDS(bytes, TAG_SUMMARY);
    append_count(bytes, total);
    append_count(bytes, g_array_index(counts, guint64, 0));
    append_count(bytes, most_entries);
    append_count(bytes, counts->len);
    append_count(bytes, program->inlined->len);
    append_count(bytes, G_N_ELEMENTS(millionths));
    guint64 taken = 0, sum = 0, least = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(millionths); i++) {
        for (; (double)sum < (double)total * millionths[i] / 1e6; taken++) {
            least = g_array_index(counts, guint64, taken);
            sum += least;
        }
        APPEND_WORDS(bytes, millionths[i]);
        append_count(bytes, least);
        append_count(bytes, taken);
    }
}

static void write_gcov(const Body *program, GString *bytes, guint32 version)
{
    // GCC takes the name at index 0 for none.
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, "<none>");
    g_autoptr(GString) functions = g_string_new(NULL);
    pointers_for_each (const Body, function, program->inlined) {
        append_count(functions, function->call.count);
        if (version >= 3)
            append_count(functions, 0); // when it first ran is not known
        append_gcov_body(functions, function, names);
    }
    APPEND_WORDS(bytes, GCOV_MAGIC, version, 0);
    if (version >= 3)
        append_gcov_summary(bytes, program);
    APPEND_WORDS(bytes, TAG_NAMES, 0);
    // Without files it goes by name alone, which also holds when the sources have been moved.
    if (version >= 3)
        APPEND_WORDS(bytes, 0);
    APPEND_WORDS(bytes, names->len);
    for (guint i = 0; i < names->len; i++) {
        // Version 1 has whole words, padded with zeros.
        const guint32 length = (guint32)strlen(names->pdata[i]), words = length / WORD + 1;
        APPEND_WORDS(bytes, version == 1 ? words : length + 1);
        g_string_append(bytes, names->pdata[i]);
        g_string_append_len(bytes, "\0\0\0", version == 1 ? words * WORD - length : 1);
        if (version >= 3)
            APPEND_WORDS(bytes, NO_FILE);
    }
    APPEND_WORDS(bytes, TAG_FUNCTIONS, 0, program->inlined->len);
    g_string_append_len(bytes, functions->str, (gssize)functions->len);
    APPEND_WORDS(bytes, TAG_MODULES, 0, 0);
}

void sample_format_write(const Body *program, guint gcov_version, GString *bytes)
{
    if (gcov_version)
        write_gcov(program, bytes, gcov_version);
    else
        write_llvm(program, bytes);
}
