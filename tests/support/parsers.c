#include "tests/support/parsers.h"

#include <unistd.h>

#include "matrix/each.h"
#include "matrix/experiment/selector.h"
#include "matrix/reduce/outline.h"
#include "matrix/reduce/slice.h"
#include "matrix/search/edits.h"
#include "matrix/text/compile_reports.h"
#include "matrix/text/figures.h"
#include "matrix/text/option_values.h"
#include "reports/document/render.h"
#include "reports/pages/pages.h"
#include "runners/binary/names.h"
#include "runners/builds/family.h"
#include "runners/builds/pgo/functions.h"
#include "runners/measure/output.h"
#include "runners/perf/recording.h"
#include "runners/remarks/hot_remarks.h"

// libconfig 1.5 loses the string at which it finds a syntax error. GLib drops its table of interned
// strings on purpose whenever that grows.
const char *suppressed_leaks(void) __asm__("__lsan_default_suppressions");
const char *suppressed_leaks(void)
{
    return "leak:strbuf_append\nleak:libconfig_yylex\nleak:g_intern_string\n";
}

static void save(const char *name, const char *bytes, gsize size)
{
    unlink(name);
    g_file_set_contents_full(name, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666, NULL);
}

static void parse_experiment(const char *bytes, gsize size)
{
    save("main.c", "", 0);
    save("fuzz.cfg", bytes, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(Experiment) experiment = experiment_read("fuzz.cfg", NULL, &error);
    g_assert((experiment == NULL) == (error != NULL));
}

static void parse_selector(const char *bytes, gsize size)
{
    g_autofree char *text = g_strndup(bytes, size);
    g_autoptr(Grid) grid = grid_new();
    for (const char *const *name = (const char *[]){"lto", "opt", NULL}; *name; name++) {
        Axis *axis = axis_new(*name);
        axis_add_level(axis, "on");
        axis_add_level(axis, "-Wl,a=b\\");
        g_ptr_array_add(grid->axes, axis);
    }
    g_autoptr(GError) error = NULL;
    g_autofree int *levels = selector_parse(grid, text, &error);
    g_assert((levels == NULL) == (error != NULL));
    // What is printed must read back.
    g_autofree char *id = levels ? grid_format(grid, levels) : NULL;
    g_autofree int *again = id && *id ? selector_parse(grid, id, NULL) : NULL;
    g_assert(!id || !*id || (again && again[0] == levels[0] && again[1] == levels[1]));
}

static void parse_ring(const char *bytes, gsize size)
{
    g_autoptr(GByteArray) records =
        g_byte_array_append(g_byte_array_new(), (const guint8 *)bytes, (guint)size);
    g_autoptr(Recording) recording = recording_new();
    recording_feed(recording, records->data, records->len, records->len, NULL);
}

static void parse_profile(const char *bytes, gsize size)
{
    Recipe recipe = {.workload = &(Workload){.root = "/"},
                     .profile_subset = (char *[]){"main (main.c)", NULL}};
    Toolchain toolchain = {0};
    const Build build = {.recipe = &recipe, .toolchain = &toolchain, .folder = "."};
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(TrainedFunction));
    for (toolchain.major = 8; toolchain.major <= 12; toolchain.major += 2) {
        save("fuzz.gcno", bytes, size);
        save("fuzz.gcda", bytes, size);
        gcc_sift_profile(&build, functions, NULL);
    }
    g_autofree char *text = g_strndup(bytes, size);
    g_free(clang_sift_text(&build, text, functions));
}

static void parse_saved_text(const char *bytes, gsize size)
{
    g_autoptr(Transcript) whole = transcript_read("whole", bytes, size, NULL);
    g_autoptr(Transcript) half = whole ? transcript_read("half", bytes, size / 2, NULL) : NULL;
    if (!whole)
        return;
    g_autoptr(Diff) diff =
        diff_new(half && transcripts_check_pair(half, whole, NULL) ? half : NULL, whole);
    g_autoptr(Document) document = diff_document(diff);
    g_free(render_markdown(document));
    g_autofree char *text = render_text(document, (TextStyle){.width = 79, .strict = TRUE});
    g_assert(g_utf8_validate(text, -1, NULL) && !strchr(text, '\033'));
}

static void parse_compiler_text(const char *bytes, gsize size)
{
    g_autofree char *text = g_strndup(bytes, size);
    for (const char *const *name =
             (const char *[]){BUILD_LOG_NAME, "a.1i.cp", "a.1r.ira", "a.opt.yaml", NULL};
         *name; name++)
        save(*name, bytes, size);
    const Build build = {.folder = ".", .recipe = &(Recipe){0}};
    g_autoptr(HotRemarks) remarks = hot_remarks_new(&(WorkloadResults){0});
    gcc_read_remarks(&build, remarks);
    clang_read_remarks(&build, remarks);
    g_autoptr(GArray) figures = figures_new();
    time_trace_add(figures, text);
    g_array_unref(gcc_options_parse(text));
    g_free(name_bare(text));
    g_autoptr(GBytes) first = g_bytes_new(bytes, size / 2);
    g_autoptr(GBytes) second = g_bytes_new(bytes + size / 2, size - size / 2);
    g_free(output_difference(first, second, (OutputRule){0.01, TRUE}));
}

// Whatever the text, its declarations follow one another without a gap, and each lies within its
// parent.
static void parse_source(const char *bytes, gsize size)
{
    g_autofree char *source = g_strndup(bytes, size);
    g_autoptr(Outline) outline = outline_new(source);
    guint covered = 0;
    array_for_each (const Declaration, own, outline->declarations) {
        g_assert(own->first < own->end && own->end <= outline->tokens->len);
        g_assert(!own->open || (own->first <= own->open && own->close < own->end));
        if (own->parent >= 0) {
            const Declaration *parent = outline_declaration(outline, (guint)own->parent);
            g_assert(parent->open < own->first && own->end <= parent->end);
            continue;
        }
        g_assert(own->first == covered);
        covered = own->end;
    }
    g_assert(covered == outline->tokens->len);
    for (RootsMode mode = ROOTS_AS_THEY_ARE; mode <= ROOTS_WITH_CALLERS; mode++) {
        const char *const roots[] = {"f", NULL};
        g_free(slice_source(source, &(SliceSpec){.roots = roots, .mode = mode}));
        g_free(slice_source(source, &(SliceSpec){.roots = roots, .mode = mode, .used = roots}));
    }
}

#define SAMPLE                                                                                     \
    "echo 'static int f(int x) { return x * 3; } int main(int c) { int s = 0; while (c--) s += "   \
    "f(c); return s; }' > main.c; "

const Parser parsers[PARSER_COUNT] = {
    {"experiment", parse_experiment,
     "for f in \"$CONFIGS\"/*/*.cfg; do sed 's/sources *=.*/sources = \"*.c\";/' $f > ${f##*/}; "
     "done"},
    {"selector", parse_selector,
     "printf %s 'lto=on,opt=-Wl\\,a=b\\\\' > a; printf %s ' opt = on ' > b"},
    // A mapping, a fork, a sample and a loss.
    {"ring", parse_ring,
     "w() { for n; do printf \"\\\\$(printf %o $n)\\0\\0\\0\"; done; }; h() { w $1; printf "
     "\"\\2\\0\\\\$(printf %o $2)\\0\"; }; "
     "{ h 1 56; w 5 5 16 0 64 0 0 0; printf '/bin/sh\\0'; w 1 0; h 7 24; w 6 5 2 0; h 9 32; w 20 0 "
     "6 6 3 0; h 2 32; w 0 0 9 0 4 0; } > a"},
    {"profile", parse_profile,
     SAMPLE "gcc -w -fprofile-generate -ftest-coverage main.c && ./a.out; cat *.gcno *.gcda > "
            "both; rm a.out main.c; "
            "printf ':ir\\nmain.c;main\\n# Func Hash:\\n7\\n# Num Counters:\\n2\\n# Counter "
            "Values:\\n1\\n0\\n\\n' > text"},
    {"saved-text", parse_saved_text,
     SAMPLE
     "gcc -w -O2 -ftime-report -S main.c -o /dev/null 2> passes; rm main.c; "
     "printf \" Performance counter stats for 'a':\\n\\n  1,234.50 msec task-clock # 0.9 CPUs\\n  "
     "9,000 cycles:u (83.3%%)\\n  <not counted> branches\\n\" > stat; "
     "printf '12,,cycles,100,83.00,,\\n7,,instructions,100,100.00,,\\n' > csv; "
     "printf \"> # Samples: 2K of event 'cycles'\\n> # Overhead Samples Command Shared Object "
     "Symbol\\n> 60.00%% 1200 a a [.] f.constprop.0\\n> 40.00%% 800 a a [.] g<a|b>\\n\" > report; "
     "printf '... Statistics Collected ...\\n 12 regalloc - Number of spills inserted\\n 900 "
     "asm-printer - Number of machine instrs printed\\n' > stats"},
    {"compiler-text", parse_compiler_text,
     SAMPLE "gcc -w -O3 -fopt-info-all=remarks -fdump-ipa-cp-details -fdump-rtl-ira-slim "
            "-fira-verbose=1 -c main.c; "
            "clang -w -O2 -fsave-optimization-record -ftime-trace -c main.c; gcc -Q "
            "--help=optimizers | head -40 > options; rm main.[co]"},
    {"source", parse_source,
     SAMPLE
     "echo 'typedef struct s { int (*g)(int), a[2]; } t; enum { A, B = 2 }; char *q = \"}\";' "
     ">> main.c; echo 'namespace n { template <class T> struct v : b<T> { v() : x{1} {} ~v(); "
     "T operator[](int i) const { return x < i; } private: T x; }; } extern \"C\" { int "
     "f(n::v<int> w) { return w[0]; } }' > main.cc"},
};
