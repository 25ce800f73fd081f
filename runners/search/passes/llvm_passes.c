#include "runners/search/passes/llvm_passes.h"

#include "matrix/pattern.h"

#include <string.h>

const LlvmPass llvm_passes[] = {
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
    {0},
};

gboolean llvm_pass_is_groundwork(const char *name)
{
    static const char *const names[] = {
        "loop-simplify",       "lcssa", "mem2reg", "inferattrs", "forceattrs",
        "inject-tli-mappings", NULL};
    return g_strv_contains(names, name);
}

char *llvm_pass_name(const char *listed)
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
    g_autofree char *bare = pattern_replace("Pass$", listed, "");
    g_autofree char *dashed =
        pattern_replace("(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", bare, "-");
    return g_ascii_strdown(dashed, -1);
}
