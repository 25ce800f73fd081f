#include "runners/builds/pgo/samples.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/builds/pgo/sample_formats.h"
#include "runners/perf/sampler.h"
#include "runners/process/folder.h"
#include "runners/process/launcher.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

// Of each place: its file, its offset there, and its samples.
#define SAMPLES_TYPE "a(aytu)"
// The rate is a prime, so as not to beat against the program's own rhythm.
enum { RATE_HZ = 9973, FEWEST_SAMPLES = 50 };
// Whoever starts the command keeps its time.
#define NO_TIMEOUT_SECONDS 1e9

static gboolean save(const char *path, const GPtrArray *hits, GError **error)
{
    g_autoptr(GVariant) earlier = file_read_variant(path, SAMPLES_TYPE);
    g_auto(GVariantBuilder) all = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE(SAMPLES_TYPE));
    for (gsize i = 0; earlier && i < g_variant_n_children(earlier); i++) {
        g_autoptr(GVariant) place = g_variant_get_child_value(earlier, i);
        g_variant_builder_add_value(&all, place);
    }
    pointers_for_each (const Hit, hit, hits)
        g_variant_builder_add(&all, "(^aytu)", hit->frames[0].path, hit->frames[0].offset,
                              hit->samples);
    return file_write_variant(path, g_variant_builder_end(&all), error);
}

static void pass_on(const char *path, FILE *stream)
{
    g_autofree char *tail = file_read_tail(path);
    if (tail)
        (void)fprintf(stream, "%s\n", g_strchomp(tail));
    folder_remove(path);
}

gboolean samples_record(const char *path, const char *const *argv, int *wait_status, GError **error)
{
    g_auto(GStrv) words = words_concat(argv, NULL);
    g_free(words[0]);
    words[0] = g_find_program_in_path(argv[0]);
    if (!words[0]) {
        words[0] = g_strdup("");
        return fail_input(error, "there is no program '%s'", argv[0]);
    }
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

static guint add_binary(Body *program, GVariant *places, const char *path, gboolean discriminates)
{
    g_autoptr(Object) object = object_open(path, &(Program){.exe = path});
    g_autoptr(GHashTable) by_address = g_hash_table_new(NULL, NULL);
    for (gsize i = 0; i < g_variant_n_children(places); i++) {
        const char *file = NULL;
        guint64 offset = 0;
        guint samples = 0;
        g_variant_get_child(places, i, "(^&aytu)", &file, &offset, &samples);
        if (!samples || strcmp(file, path) != 0)
            continue;
        gpointer address = GSIZE_TO_POINTER(object_address(object, offset));
        samples += GPOINTER_TO_UINT(g_hash_table_lookup(by_address, address));
        g_hash_table_insert(by_address, address, GUINT_TO_POINTER(samples));
    }
    return line_counts_add(program, object, by_address, discriminates);
}

gboolean samples_write_profile(const char *path, const char *format, const char *top,
                               const char *profile, GError **error)
{
    g_autofree char *version = pattern_capture("\\A(?:llvm|gcov([123]))\\z", format);
    g_autoptr(GVariant) places = file_read_variant(path, SAMPLES_TYPE);
    g_autofree char *real_top = realpath(top, NULL);
    if (!version)
        return fail_input(error, "the formats are llvm, gcov1, gcov2 and gcov3, not '%s'", format);
    if (!places || !real_top)
        return fail_input(error, "cannot read %s", places ? top : path);
    g_autoptr(Body) program = body_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    guint samples = 0;
    for (gsize i = 0; i < g_variant_n_children(places); i++) {
        const char *file = NULL;
        g_variant_get_child(places, i, "(^&aytu)", &file, NULL, NULL);
        if (path_within(file, real_top) && g_hash_table_add(seen, (gpointer)g_intern_string(file)))
            samples += add_binary(program, places, file, !*version);
    }
    if (samples < FEWEST_SAMPLES)
        return fail_input(error,
                          "training gave %u samples in the program's own source lines, and a "
                          "profile needs %d; train for longer",
                          samples, FEWEST_SAMPLES);
    g_autoptr(GString) bytes = g_string_new(NULL);
    sample_format_write(program, (guint)strtoul(version, NULL, 10), bytes);
    return g_file_set_contents(profile, bytes->str, (gssize)bytes->len, error);
}
