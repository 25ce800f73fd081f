#include "runners/builds/pgo/samples.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/sort.h"
#include "matrix/words.h"
#include "runners/binary/line_counts.h"
#include "runners/perf/sampler.h"
#include "runners/process/folder.h"
#include "runners/process/launcher.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

// The rate is a prime, so as not to beat against the program's own rhythm.
enum { RATE_HZ = 9973, FEWEST_SAMPLES = 50 };
// Whoever starts the command keeps its time.
#define NO_TIMEOUT_SECONDS 1e9

// Adds a line for each place: its samples, its offset in its file, and that file.
static gboolean save(const char *path, const GPtrArray *hits, GError **error)
{
    FILE *file = fopen(path, "ae");
    if (!file)
        return fail_errno(error, "cannot write %s", path);
    pointers_for_each (const Hit, hit, hits)
        (void)fprintf(file, "%u %" G_GUINT64_FORMAT " %s\n", hit->samples, hit->frames[0].offset,
                      hit->frames[0].path);
    return fclose(file) == 0 || fail_errno(error, "cannot write %s", path);
}

static void pass_on(const char *path, FILE *stream)
{
    g_autofree char *tail = file_read_tail(path);
    if (tail)
        (void)fprintf(stream, "%s\n", tail);
    folder_remove(path);
}

gboolean samples_record(const char *path, const char *const *argv, int *wait_status, GError **error)
{
    g_autofree char *program = g_find_program_in_path(argv[0]);
    if (!program)
        return fail_input(error, "there is no program '%s'", argv[0]);
    g_auto(GStrv) words = words_concat((const char *[]){program, NULL}, argv + 1);
    g_autoptr(Launcher) launcher = launcher_new(NULL, NULL, error);
    if (!launcher)
        return FALSE;
    // By the clock, since a virtual machine may offer a cycle counter that never interrupts.
    g_autoptr(Sampler) sampler =
        sampler_new((SamplerMode){.kind = SAMPLER_CPU_CLOCK}, launcher_pid(launcher), RATE_HZ);
    if (sampler->mode.kind == SAMPLER_NONE)
        return fail_input(error, "nothing can be sampled here: %s", sampler->problem);
    g_autofree char *here = g_get_current_dir();
    g_autofree char *out = g_strconcat(path, ".stdout", NULL);
    g_autofree char *err = g_strconcat(path, ".stderr", NULL);
    g_autofree char *trace = g_strconcat(out, TRACE_ENDING, NULL);
    const Launch launch = {
        .folder = here, .stdout_path = out, .stderr_path = err, .argv = WORDS(words)};
    const Heat heat = {.launches = &launch,
                       .count = 1,
                       .timeout_seconds = NO_TIMEOUT_SECONDS,
                       .watch = TRUE,
                       .trace_ns = sampler->trace_ns};
    Reading reading;
    if (!launcher_run(launcher, &heat, &reading, error))
        return FALSE;
    pass_on(out, stdout);
    pass_on(err, stderr);
    sampler_add_trace(sampler, trace);
    *wait_status = reading.wait_status;
    errno = reading.start_errno;
    return (!errno || fail_errno(error, "cannot run %s", words[0])) &&
           save(path, sampler_recording(sampler)->hits, error);
}

static void append_place(GString *text, int depth, const Body *place)
{
    g_string_append_printf(text, "%*s%u", depth, "", place->offset);
    if (place->discriminator)
        g_string_append_printf(text, ".%u", place->discriminator);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining.
static void append_llvm_body(GString *text, const Body *body, int depth)
{
    pointers_for_each (const Body, line, body->lines) {
        append_place(text, depth, line);
        g_string_append_printf(text, ": %" G_GUINT64_FORMAT "\n", line->count);
    }
    pointers_for_each (const Body, callee, body->inlined) {
        append_place(text, depth, callee);
        g_string_append_printf(text, ": %s:%" G_GUINT64_FORMAT "\n", callee->symbol,
                               body_total(callee));
        append_llvm_body(text, callee, depth + 1);
    }
}

static void write_llvm(const Body *program, GString *text)
{
    pointers_for_each (const Body, function, program->inlined) {
        g_string_append_printf(text, "%s:%" G_GUINT64_FORMAT ":%" G_GUINT64_FORMAT "\n",
                               function->symbol, body_total(function), function->count);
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
    pointers_for_each (const Body, line, body->lines) {
        APPEND_WORDS(bytes, line->offset << LINE_SHIFT, 0); // no targets of calls
        append_count(bytes, line->count);
    }
    pointers_for_each (const Body, callee, body->inlined) {
        APPEND_WORDS(bytes, callee->offset << LINE_SHIFT);
        append_gcov_body(bytes, callee, names);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the inlining.
static void list_counts(const Body *body, GArray *counts)
{
    pointers_for_each (const Body, line, body->lines)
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
        most_entries = MAX(most_entries, function->count);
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
        append_count(functions, function->count);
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
    pointers_for_each (const char, name, names) {
        // Version 1 has whole words, padded with zeros.
        const guint32 length = (guint32)strlen(name), words = length / WORD + 1;
        APPEND_WORDS(bytes, version == 1 ? words : length + 1);
        g_string_append(bytes, name);
        g_string_append_len(bytes, "\0\0\0", version == 1 ? words * WORD - length : 1);
        if (version >= 3)
            APPEND_WORDS(bytes, NO_FILE);
    }
    APPEND_WORDS(bytes, TAG_FUNCTIONS, 0, program->inlined->len);
    g_string_append_len(bytes, functions->str, (gssize)functions->len);
    APPEND_WORDS(bytes, TAG_MODULES, 0, 0);
}

// `places` are the lines that `save` wrote, in their three parts.
static guint add_binary(Body *program, const GPtrArray *places, const char *path,
                        gboolean discriminates)
{
    g_autoptr(Object) object = object_open(path, &(Program){.exe = path});
    g_autoptr(GHashTable) by_address = g_hash_table_new(NULL, NULL);
    pointers_for_each (char *const, place, places) {
        if (!g_str_equal(place[3], path))
            continue;
        gpointer address = GSIZE_TO_POINTER(object_address(object, strtoull(place[2], NULL, 10)));
        const guint earlier = GPOINTER_TO_UINT(g_hash_table_lookup(by_address, address));
        g_hash_table_insert(by_address, address,
                            GUINT_TO_POINTER(earlier + strtoul(place[1], NULL, 10)));
    }
    return line_counts_add(program, object, by_address, discriminates);
}

gboolean samples_write_profile(const char *path, const char *format, const char *top,
                               const char *profile, GError **error)
{
    g_autofree char *version = pattern_capture("\\A(?:llvm|gcov([123]))\\z", format);
    g_autofree char *text = NULL;
    g_autofree char *real_top = realpath(top, NULL);
    if (!version)
        return fail_input(error, "the formats are llvm, gcov1, gcov2 and gcov3, not '%s'", format);
    if (!g_file_get_contents(path, &text, NULL, NULL) || !real_top)
        return fail_input(error, "cannot read %s", text ? top : path);
    g_autoptr(GPtrArray) places = pattern_all("^([1-9]\\d*) (\\d+) (.*)", text);
    g_autoptr(Body) program = body_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    guint samples = 0;
    pointers_for_each (char *const, place, places)
        if (path_within(place[3], real_top) && g_hash_table_add(seen, place[3]))
            samples += add_binary(program, places, place[3], !*version);
    if (samples < FEWEST_SAMPLES)
        return fail_input(error,
                          "training gave %u samples in the program's own source lines, and a "
                          "profile needs %d; train for longer",
                          samples, FEWEST_SAMPLES);
    g_autoptr(GString) bytes = g_string_new(NULL);
    if (*version)
        write_gcov(program, bytes, (guint32)strtoul(version, NULL, 10));
    else
        write_llvm(program, bytes);
    return g_file_set_contents(profile, bytes->str, (gssize)bytes->len, error);
}
