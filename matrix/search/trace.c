#include "matrix/search/trace.h"

#include "matrix/each.h"
#include "matrix/pattern.h"

#include <string.h>

Trace *trace_new(void)
{
    return NEW(Trace, g_array_new(FALSE, FALSE, sizeof(PassRun)), g_string_chunk_new(1 << 16),
               g_hash_table_new(NULL, NULL), g_array_new(FALSE, FALSE, sizeof(OtherRun)));
}

// LLVM numbers metadata (!12) and sets of attributes (#3) through the whole module.
static guint digest_of(const char *code)
{
    guint digest = 1;
    for (const char *c = code; *c;
         c += *c == '!' || *c == '#' ? 1 + strspn(c + 1, "0123456789") : 1)
        digest = digest * 33 + (guchar)*c;
    return digest;
}

void trace_add(Trace *trace, const char *pass, const char *function, const char *text,
               const char *code)
{
    gpointer key = (gpointer)g_intern_string(function);
    const PassRun *latest = NULL;
    gpointer place = NULL;
    if (g_hash_table_lookup_extended(trace->latest, key, NULL, &place))
        latest = &g_array_index(trace->runs, PassRun, GPOINTER_TO_UINT(place));
    PassRun run = {g_intern_string(pass), .digest = text ? digest_of(code) : 0};
    if (text && (!latest || latest->digest != run.digest)) {
        run.before = latest ? latest->after : NULL;
        run.after = g_string_chunk_insert(trace->texts, text);
        g_hash_table_insert(trace->latest, key, GUINT_TO_POINTER(trace->runs->len));
    }
    g_array_append_val(trace->runs, run);
}

void trace_add_other(Trace *trace, const char *pass, const char *function, const char *code)
{
    const OtherRun run = {g_intern_string(pass), g_intern_string(function), digest_of(code)};
    g_array_append_val(trace->others, run);
}

// `heading` is what follows "*** IR Dump ". Each function is taken through the passes in turn, so
// the dump before one is mostly of the same.
static void add_llvm_dump(Trace *trace, const char *heading, const char *text, char **before)
{
    if (g_str_has_prefix(heading, "Before ")) {
        g_free(*before);
        *before = g_strdup(text);
    }
    if (!g_str_has_prefix(heading, "After ") || strstr(heading, " filtered out"))
        return;
    const char *listed = heading + strlen("After "), *end = strstr(listed, " on ");
    g_autofree char *name =
        g_strndup(listed, (gsize)((end ? end : strstr(listed, " ***")) - listed));
    const char *after = strstr(heading, " because no change") ? NULL : text;
    // The attributes in a comment above it come and go with what is known of other functions.
    const char *code = g_str_has_prefix(text, "; Function Attrs") ? strchr(text, '\n') : text;
    trace_add(trace, llvm_pass_name(name), "", after, code ? code : text);
    PassRun *run = &g_array_index(trace->runs, PassRun, trace->runs->len - 1);
    run->listed = g_intern_string(name);
    if (run->after && *before)
        run->before = g_string_chunk_insert(trace->texts, *before);
    g_clear_pointer(before, g_free);
}

void trace_add_llvm(Trace *trace, const char *printed)
{
    static const char mark[] = "*** IR ";
    g_autofree char *before = NULL;
    for (const char *at = strstr(printed, mark), *next; at; at = next) {
        const char *start = at + strcspn(at, "\n");
        g_autofree char *heading = g_strndup(at, (gsize)(start - at));
        next = strstr(start, mark);
        const char *end = next ? memrchr(start, '\n', (gsize)(next - start)) : strchr(start, '\0');
        g_autofree char *text = g_strndup(start, (gsize)(end - start));
        if (g_str_has_prefix(heading, "*** IR Dump ") && strstr(heading + strlen(mark), " ***"))
            add_llvm_dump(trace, heading + strlen("*** IR Dump "), g_strstrip(text), &before);
    }
}

// The runs of one trace from just after a change up to the next, which is `change`.
typedef struct {
    const PassRun *first, *change, *end; // `change` is `end` when there is none
} Stretch;

static Stretch stretch_from(const Trace *trace, const PassRun *first)
{
    Stretch stretch = {first, first, &g_array_index(trace->runs, PassRun, trace->runs->len)};
    while (stretch.change < stretch.end && !stretch.change->after)
        stretch.change++;
    return stretch;
}

static gboolean has_pass(const PassRun *first, const PassRun *end, const char *pass)
{
    while (first < end && first->pass != pass)
        first++;
    return first < end;
}

// Each has a change that the other lacks. The earlier is by a pass that the other side had been
// through by then without effect, or that it never runs.
static const PassRun *choose_earlier(const Stretch *a, const Stretch *b)
{
    gboolean is_a = has_pass(b->first, b->change, a->change->pass),
             is_b = has_pass(a->first, a->change, b->change->pass);
    if (is_a && is_b)
        return a->change - a->first <= b->change - b->first ? a->change : b->change;
    if (!is_a && !is_b) {
        is_a = !has_pass(b->change, b->end, a->change->pass);
        is_b = !has_pass(a->change, a->end, b->change->pass);
    }
    if (is_a == is_b)
        return NULL;
    return is_a ? a->change : b->change;
}

const PassRun *trace_find_difference(const Trace *a, const Trace *b)
{
    if (a->runs->len == 0 || b->runs->len == 0)
        return NULL;
    Stretch x = stretch_from(a, (PassRun *)a->runs->data);
    Stretch y = stretch_from(b, (PassRun *)b->runs->data);
    while (x.change < x.end && y.change < y.end) {
        if (x.change->pass != y.change->pass)
            return choose_earlier(&x, &y);
        if (x.change->digest != y.change->digest)
            return x.change;
        x = stretch_from(a, x.change + 1);
        y = stretch_from(b, y.change + 1);
    }
    if (x.change < x.end)
        return x.change;
    return y.change < y.end ? y.change : NULL;
}

static gpointer key_of(const OtherRun *run)
{
    return GUINT_TO_POINTER((g_str_hash(run->pass) * 8191 + g_str_hash(run->function)) * 8191 +
                            run->digest);
}

GPtrArray *trace_list_other_differences(const Trace *a, const Trace *b)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) alike = g_hash_table_new(NULL, NULL); // from a function to TRUE, so far
    array_for_each (const OtherRun, run, b->others)
        g_hash_table_add(known, key_of(run));
    GPtrArray *passes = g_ptr_array_new();
    array_for_each (const OtherRun, run, a->others) {
        gpointer function = (gpointer)run->function, was_alike = NULL;
        const gboolean is_new = !g_hash_table_lookup_extended(alike, function, NULL, &was_alike),
                       is_alike = g_hash_table_contains(known, key_of(run));
        if (was_alike && !is_alike && !g_ptr_array_find(passes, run->pass, NULL))
            g_ptr_array_add(passes, (gpointer)run->pass);
        g_hash_table_insert(alike, function, GINT_TO_POINTER(is_alike && (is_new || was_alike)));
    }
    return passes;
}

const PassRun *trace_find_change(const Trace *trace, const char *pass, guint skipped)
{
    array_for_each (const PassRun, run, trace->runs)
        if (run->after && passes_are_same(run->pass, pass) && skipped-- == 0)
            return run;
    return NULL;
}

gboolean passes_are_same(const char *a, const char *b)
{
    gsize length = strlen(a);
    while (length > 0 && g_ascii_isdigit(a[length - 1]))
        length--;
    return strncmp(a, b, length) == 0 && !b[length + strspn(b + length, "0123456789")];
}

static char *make_llvm_name(const char *listed)
{
    // The others are their class's words with dashes between.
    static const char *const irregular[][2] = {
        {"AggressiveInstCombinePass", "aggressive-instcombine"},
        {"ArgumentPromotionPass", "argpromotion"},
        {"CallSiteSplittingPass", "callsite-splitting"},
        {"ControlHeightReductionPass", "chr"},
        {"CorrelatedValuePropagationPass", "correlated-propagation"},
        {"DeadArgumentEliminationPass", "deadargelim"},
        {"Float2IntPass", "float2int"},
        {"GlobalDCEPass", "globaldce"},
        {"GlobalOptPass", "globalopt"},
        {"IndVarSimplifyPass", "indvars"},
        {"InferFunctionAttrsPass", "inferattrs"},
        {"InlinerPass", "inline"},
        {"InstCombinePass", "instcombine"},
        {"InstSimplifyPass", "instsimplify"},
        {"LibCallsShrinkWrapPass", "libcalls-shrinkwrap"},
        {"LoopFullUnrollPass", "loop-unroll-full"},
        {"LoopIdiomRecognizePass", "loop-idiom"},
        {"LoopInstSimplifyPass", "loop-instsimplify"},
        {"LoopLoadEliminationPass", "loop-load-elim"},
        {"LoopSimplifyCFGPass", "loop-simplifycfg"},
        {"LowerExpectIntrinsicPass", "lower-expect"},
        {"MemCpyOptPass", "memcpyopt"},
        {"MergedLoadStoreMotionPass", "mldst-motion"},
        {"PGOIndirectCallPromotion", "pgo-icall-prom"},
        {"PGOInstrumentationUse", "pgo-instr-use"},
        {"PGOMemOPSizeOpt", "pgo-memop-opt"},
        {"PostOrderFunctionAttrsPass", "function-attrs"},
        {"PromotePass", "mem2reg"},
        {"SimplifyCFGPass", "simplifycfg"},
        {"TailCallElimPass", "tailcallelim"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(irregular); i++)
        if (strcmp(listed, irregular[i][0]) == 0)
            return g_strdup(irregular[i][1]);
    char *named = pattern_capture(" \\(([\\w-]+)\\)$", listed);
    if (named)
        return named;
    g_autofree char *bare = pattern_replace("Pass$", listed, "");
    g_autofree char *dashed =
        pattern_replace("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", bare, "-");
    return g_ascii_strdown(dashed, -1);
}

// A listing has the same few names many thousand times.
const char *llvm_pass_name(const char *listed)
{
    static GHashTable *known;
    if (!known)
        known = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(known, listed)) {
        g_autofree char *name = make_llvm_name(listed);
        g_hash_table_insert(known, (gpointer)g_intern_string(listed),
                            (gpointer)g_intern_string(name));
    }
    return g_hash_table_lookup(known, listed);
}

GPtrArray *llvm_list_passes(const char *printed)
{
    // The wrapper of the inliner stands for all that runs with it. Analyses only need upkeep.
    static const char no_pass[] = "^(inliner-.*|.*AnalysisPass<.*)$";
    GPtrArray *passes = g_ptr_array_new();
    matches_for_each (step, "^BISECT: running pass \\(\\d+\\) (\\S+) on ", printed) {
        gpointer pass = (gpointer)g_intern_string(step[1]);
        if (!g_ptr_array_find(passes, pass, NULL) && !pattern_matches(no_pass, pass))
            g_ptr_array_add(passes, pass);
    }
    return passes;
}
