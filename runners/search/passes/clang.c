// From version 22 Clang disables any pass by name. Before that a pass can be reached only through
// options of its own.
#include "runners/search/passes/pipeline.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/builds/transient.h"
#include "runners/search/dialect.h"

#include <string.h>

enum { FIRST_WITH_OPT_DISABLE = 22 };

// These only put the code into the form that others need, which then do nothing without them.
#define GROUNDWORK "loop-simplify|lcssa|mem2reg|inferattrs|forceattrs|inject-tli-mappings"
#define FIRST_OF_BACK_END "loop-reduce"
// -print-changed leaves out the back end's passes over the IR, and what each stage starts from.
static const char also_printed[] =
    "forceattrs atomic-expand loop-reduce mergeicmps expand-memcmp consthoist "
    "partially-inline-libcalls "
    "expand-reductions select-optimize interleaved-access x86-partial-reduction codegenprepare";

// The options that disable each or restrain it, in the order in which they first run.
static const struct {
    const char *name, *options;
} known_passes[] = {
    {"simplifycfg", "-two-entry-phi-node-folding-threshold=0 -phi-node-folding-threshold=0 "
                    "-speculate-one-expensive-inst=false"},
    {"simplifycfg", "-sink-common-insts=false -hoist-common-insts=false"},
    {"ipsccp", "-funcspec-max-clones=0"},
    {"instcombine", "-instcombine-code-sinking=false"},
    {"pgo-icall-prom", "-disable-icp"},
    {"inline",
     "-inline-threshold=-99999 -inlinehint-threshold=-99999 -hot-callsite-threshold=-99999"},
    {"jump-threading", "-jump-threading-threshold=0"},
    {"pgo-memop-opt", "-disable-memop-opt"},
    {"licm", "-disable-licm-promotion"},
    {"loop-rotate", "-rotation-max-header-size=0"},
    {"simple-loop-unswitch", "-unswitch-threshold=0"},
    {"loop-idiom", "-disable-loop-idiom-all"},
    {"indvars", "-disable-lftr -indvars-widen-indvars=false -replexitval=never"},
    {"loop-unroll-full", "-unroll-full-max-count=0"},
    {"gvn", "-enable-pre=false -enable-load-pre=false"},
    {"chr", "-enable-chr=false"},
    {"loop-vectorize", "-force-vector-width=1 -force-vector-interleave=1"},
    {"slp-vectorizer", "-slp-threshold=99999"},
    {"vector-combine", "-disable-vector-combine"},
    {"loop-unroll",
     "-unroll-runtime=false -unroll-allow-partial=false -unroll-allow-peeling=false"},
    {"loop-reduce", "-disable-lsr"},
    {"mergeicmps", "-disable-mergeicmps"},
    {"consthoist", "-disable-constant-hoisting"},
    {"partially-inline-libcalls", "-disable-partial-libcall-inlining"},
    {"select-optimize", "-disable-select-optimize"},
    {"codegenprepare", "-disable-cgp"},
    {"early-tailduplication", "-disable-early-taildup"},
    {"early-ifcvt", "-disable-early-ifcvt"},
    {"machine-combiner", "-x86-machine-combiner=false"},
    {"x86-cmov-conversion", "-x86-cmov-converter=false"},
    {"early-machinelicm", "-disable-machine-licm"},
    {"machine-cse", "-disable-machine-cse"},
    {"machine-sink", "-disable-machine-sink"},
    {"peephole-opt", "-disable-peephole"},
    {"x86-optimize-LEAs", "-disable-x86-lea-opt"},
    {"x86-avoid-SFB", "-x86-disable-avoid-SFB"},
    {"machine-scheduler", "-enable-misched=false"},
    {"machine-cp", "-disable-copyprop"},
    {"machinelicm", "-disable-postra-machine-licm"},
    {"postra-machine-sink", "-disable-postra-machine-sink"},
    {"shrink-wrap", "-enable-shrink-wrap=false"},
    {"branch-folder", "-disable-branch-fold"},
    {"tailduplication", "-disable-tail-duplicate"},
    {"block-placement", "-disable-block-placement"},
    {"x86-fixup-bw-insts", "-fixup-byte-word-insts=false"},
};

gboolean llvm_pass_is_known_in(const char *pass, gboolean back_end)
{
    gboolean is_late = FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(known_passes); i++) {
        is_late |= strcmp(known_passes[i].name, FIRST_OF_BACK_END) == 0;
        if (strcmp(known_passes[i].name, pass) == 0)
            return is_late == back_end;
    }
    return FALSE;
}

// `options` are LLVM's, apart by spaces.
static Extra *extra_of(const Build *build, const char *options)
{
    g_autofree char *text = pattern_replace("(^| )-", options, " -mllvm -");
    g_autoptr(Extra) extra = extra_from_text(text);
    return dialect_fit(build, extra);
}

// The same for options that print. ThinLTO's threads would print all at once.
static Extra *printing(const Build *build, const char *options, const char *const *functions)
{
    g_autofree char *names = g_strjoinv(" -filter-print-funcs=", (char **)functions);
    g_autofree char *all = g_strconcat(options, " -filter-print-funcs=", names, NULL);
    Extra *extra = extra_of(build, all);
    words_append(&extra->flags, "-w");
    if (build->recipe->lto != LTO_OFF)
        words_append(&extra->link_flags, "-Wl,-plugin-opt=jobs=1");
    return extra;
}

// What the chief function's compile prints with these options; NULL when it fails.
static char *ask(Parts *parts, const char *options, const char *folder)
{
    g_autoptr(Extra) extra =
        printing(parts->build, options, (const char *[]){parts->search->watched[0], NULL});
    g_autoptr(Build) build = parts_plan_dumps(parts, NULL, extra, FALSE, folder);
    return parts_run(parts, build, NULL) ? g_steal_pointer(&build->printed) : NULL;
}

static void list_by_name(Parts *parts, GPtrArray *extras)
{
    g_autofree char *folder = transient_path(parts->search->cache, "passes");
    g_autofree char *listing = ask(parts, "-opt-bisect-limit=-1", folder);
    owned_for_each (const char, pass, llvm_list_passes(listing)) {
        g_autofree char *option = g_strconcat("-opt-disable=", pass, NULL);
        if (!pattern_matches("^(" GROUNDWORK ")$", pass))
            passes_add(extras, pass, extra_of(parts->build, option));
    }
}

static void list(Parts *parts, GPtrArray *extras)
{
    if (parts->build->toolchain->major >= FIRST_WITH_OPT_DISABLE)
        list_by_name(parts, extras);
    else
        for (gsize i = 0; i < G_N_ELEMENTS(known_passes); i++)
            passes_add(extras, known_passes[i].name,
                       extra_of(parts->build, known_passes[i].options));
}

// -print-after-all would take ten times as long, since it writes word by word.
static Extra *ask_for_dumps(const Build *build, const char *const *functions,
                            const char *pass G_GNUC_UNUSED, const char *folder G_GNUC_UNUSED)
{
    g_autofree char *options = pattern_replace("^| ", also_printed, " -print-after=");
    g_autofree char *all = g_strconcat("-print-changed -print-before-changed", options, NULL);
    return printing(build, all, functions);
}

static void read_dumps(const Build *dumped, const char *const *functions G_GNUC_UNUSED,
                       Trace *trace)
{
    trace_add_llvm(trace, dumped->printed);
}

// `opt` reads only a whole module. Each run of the pass then prints one, which may be too much.
static void dump_modules(Parts *parts, const char *pass, guint skipped, const char *folder,
                         PassDumps *dumps)
{
    if (!dumps->after || llvm_pass_is_known_in(pass, TRUE) ||
        g_str_has_prefix(dumps->after, "# Machine code"))
        return;
    // Clang 14 takes the name of its class.
    g_autofree char *options = g_strconcat(
        "-print-changed=quiet -print-before-changed -print-module-scope -filter-passes=", pass,
        " -filter-passes=", dumps->listed, NULL);
    g_autofree char *printed = ask(parts, options, folder);
    g_autoptr(Trace) trace = trace_new();
    trace_add_llvm(trace, printed ? printed : "");
    const PassRun *run = trace_find_change(trace, pass, skipped);
    if (!run || !run->before)
        return;
    g_free(dumps->before);
    g_free(dumps->after);
    *dumps = (PassDumps){g_strdup(run->before), g_strdup(run->after), NULL};
}

// A loop pass prints each loop apart, and nothing says which is the hot one. So none is kept.
static void enlarge_dumps(Parts *parts, const char *pass, guint skipped, const char *folder,
                          PassDumps *dumps)
{
    dump_modules(parts, pass, skipped, folder, dumps);
    if (pattern_matches("\\A\\s*; (Preheader|Loop):", dumps->after))
        RELEASE(dumps, before, after);
}

const PassFamily clang_passes = {list, ask_for_dumps, read_dumps, enlarge_dumps,
                                 "^(" GROUNDWORK "|atomic-expand|.*inline.*)$"};
