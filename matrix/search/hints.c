#include "matrix/search/hints.h"

#include "matrix/pattern.h"

#define COLD_CODE (CAUSES(UNTRAINED) | CAUSES(COLD))
#define HARMFUL_VECTORS (CAUSES(NEW_VECTORS) | CAUSES(STORE_FORWARDING))

const Hint gcc_hints[] = {
    {COLD_CODE, "-fprofile-partial-training"},
    {COLD_CODE, "-fno-reorder-blocks-and-partition"},
    {COLD_CODE | CAUSES(LOST_INLINING), "--param=hot-bb-count-ws-permille=1000"},
    {COLD_CODE, "--param=hot-bb-count-fraction=1000000"},
    {CAUSES(LOST_CLONE), "--param=ipa-cp-eval-threshold=1"},
    {CAUSES(LOST_CLONE), "--param=ipa-cp-unit-growth=100"},
    {CAUSES(LOST_CLONE), "--param=ipcp-unit-growth=100"},
    {CAUSES(LOST_CLONE), "--param=ipa-cp-recursion-penalty=0"},
    {CAUSES(LOST_CLONE), "-fipa-cp-clone"},
    {CAUSES(LOST_INLINING), "--param=max-inline-insns-auto=300"},
    {CAUSES(LOST_INLINING), "--param=max-inline-insns-single=1000"},
    {CAUSES(LOST_INLINING), "--param=early-inlining-insns=100"},
    {CAUSES(LOST_INLINING), "--param=inline-unit-growth=200"},
    {CAUSES(LOST_INLINING), "--param=large-function-growth=1000"},
    {CAUSES(LOST_INLINING), "-finline-functions"},
    {CAUSES(LOST_INLINING) | CAUSES(INTERPOSITION), "-fno-semantic-interposition"},
    {CAUSES(INTERPOSITION) | UNSCREENED, "-Wl,-Bsymbolic-functions"},
    {CAUSES(LIBRARY_CALL), "-fno-tree-loop-distribute-patterns"},
    {CAUSES(LIBRARY_CALL) | CAUSES(LOST_HOISTING), "-fno-math-errno"},
    {CAUSES(LIBRARY_CALL), "-ffinite-math-only"},
    {CAUSES(LIBRARY_CALL) | CAUSES(LOST_VECTORS), "-fno-trapping-math"},
    {CAUSES(STRING_INSTRUCTION), "-mstringop-strategy=libcall"},
    {CAUSES(STRING_INSTRUCTION), "-mstringop-strategy=vector_loop"},
    {CAUSES(BRANCH), "-fno-split-paths"},
    {CAUSES(BRANCH), "-fno-tracer"},
    {CAUSES(BRANCH), "-fno-thread-jumps"},
    {CAUSES(BRANCH), "--param=max-rtl-if-conversion-unpredictable-cost=200"},
    {CAUSES(SELECT), "-fno-if-conversion"},
    {CAUSES(SELECT), "-fno-ssa-phiopt"},
    {CAUSES(SELECT), "-fno-if-conversion -fno-if-conversion2 -fno-ssa-phiopt"},
    {CAUSES(INDIRECT_JUMP), "-fno-jump-tables"},
    {CAUSES(INDIRECT_JUMP), "-fno-crossjumping"},
    {CAUSES(INDIRECT_JUMP), "--param=max-goto-duplication-insns=100"},
    {CAUSES(LOST_HOISTING), "-fstrict-aliasing"},
    {CAUSES(LOST_HOISTING), "-funswitch-loops"},
    {HARMFUL_VECTORS, "-fno-tree-slp-vectorize"},
    {HARMFUL_VECTORS, "-fno-tree-loop-vectorize"},
    {HARMFUL_VECTORS, "-fvect-cost-model=very-cheap"},
    {HARMFUL_VECTORS, "--param=vect-epilogues-nomask=0"},
    {HARMFUL_VECTORS, "-mprefer-vector-width=128"},
    {CAUSES(LOST_VECTORS), "-ftree-loop-vectorize"},
    {CAUSES(LOST_VECTORS), "-fvect-cost-model=unlimited"},
    {CAUSES(LOST_VECTORS), "--param=vect-max-version-for-alias-checks=50"},
    {CAUSES(LOST_VECTORS), "-mprefer-vector-width=512"},
    {CAUSES(SPILLS), "-fira-loop-pressure"},
    {CAUSES(SPILLS), "-fira-region=one"},
    {CAUSES(SPILLS), "-fno-tree-pre"},
    {CAUSES(SPILLS), "-fno-code-hoisting"},
    {CAUSES(SPILLS), "-fno-tree-loop-im"},
    {CAUSES(SPILLS), "-fno-tree-reassoc"},
    {CAUSES(SPILLS), "-fno-ivopts"},
    {CAUSES(SPILLS), "-fno-unroll-loops"},
    {CAUSES(SPILLS), "-fno-inline-functions-called-once"},
    {CAUSES(CACHE_MISSES), "-floop-interchange"},
    {CAUSES(BLOCK_ORDER), "-freorder-blocks-algorithm=stc"},
    {CAUSES(BLOCK_ORDER), "-freorder-blocks-algorithm=simple"},
    {CAUSES(MORE_INSTRUCTIONS), "-funroll-loops"},
    {CAUSES(ALIGNMENT) | UNSCREENED, "-falign-loops=64"},
    {CAUSES(ALIGNMENT) | UNSCREENED, "-falign-functions=64"},
    {CAUSES(ALIGNMENT) | UNSCREENED, "-Wa,-mbranches-within-32B-boundaries"},
    {0, "-fno-builtin"},
    {0, "-mtune=native"},
    {0},
};

const Hint clang_hints[] = {
    {CAUSES(UNTRAINED) | UNSCREENED, "-fprofile-partial-training"},
    {COLD_CODE, "-mllvm -pgso=false"},
    {COLD_CODE | CAUSES(LOST_INLINING), "-mllvm -inline-cold-callsite-threshold=225"},
    {CAUSES(LOST_CLONE), "-mllvm -force-specialization"},
    {CAUSES(LOST_CLONE), "-mllvm -enable-function-specialization"},
    {CAUSES(LOST_INLINING), "-mllvm -inline-threshold=1000"},
    // A call that runs once is cold, whatever loops it leads to, and gets the lower of these.
    {CAUSES(LOST_INLINING),
     "-mllvm -inline-threshold=1000 -mllvm -inline-cold-callsite-threshold=1000"},
    {CAUSES(LOST_INLINING), "-mllvm -hot-callsite-threshold=10000"},
    {CAUSES(LOST_INLINING), "-mllvm -import-instr-limit=1000"},
    {HARMFUL_VECTORS, "-fno-slp-vectorize"},
    {HARMFUL_VECTORS, "-fno-vectorize"},
    // An LTO link is deaf to the two above.
    {HARMFUL_VECTORS, "-mllvm -slp-threshold=10000"},
    {HARMFUL_VECTORS, "-mllvm -force-vector-width=1"},
    {HARMFUL_VECTORS, "-mllvm -disable-vector-combine"},
    {HARMFUL_VECTORS, "-mprefer-vector-width=128"},
    {CAUSES(LOST_VECTORS), "-fvectorize"},
    {CAUSES(LOST_VECTORS), "-mllvm -runtime-memory-check-threshold=50"},
    {CAUSES(LOST_VECTORS), "-mllvm -vectorizer-maximize-bandwidth"},
    {CAUSES(LOST_VECTORS), "-mprefer-vector-width=512"},
    {CAUSES(SPILLS), "-fno-unroll-loops"},
    {CAUSES(SPILLS), "-mllvm -disable-machine-licm"},
    {CAUSES(SPILLS), "-mllvm -disable-licm-promotion"},
    {CAUSES(SPILLS), "-mllvm -disable-lsr"},
    {CAUSES(SPILLS), "-mllvm -enable-misched=false"},
    {CAUSES(SPILLS), "-mllvm -enable-pre=false"},
    {CAUSES(SPILLS), "-fno-inline-functions"},
    {CAUSES(ALIGNMENT) | UNSCREENED, "-falign-loops=64"},
    {CAUSES(ALIGNMENT) | UNSCREENED, "-mllvm -x86-experimental-pref-innermost-loop-alignment=6"},
    {CAUSES(ALIGNMENT) | UNSCREENED, "-falign-functions=64"},
    {CAUSES(ALIGNMENT) | UNSCREENED, "-mbranches-within-32B-boundaries"},
    {CAUSES(INTERPOSITION), "-fno-semantic-interposition"},
    {CAUSES(INTERPOSITION) | UNSCREENED, "-Wl,-Bsymbolic-functions"},
    {CAUSES(LIBRARY_CALL), "-mllvm -disable-loop-idiom-all"},
    {CAUSES(LIBRARY_CALL) | CAUSES(LOST_HOISTING), "-fno-math-errno"},
    {CAUSES(LIBRARY_CALL), "-ffinite-math-only"},
    {CAUSES(LIBRARY_CALL) | CAUSES(LOST_VECTORS), "-fno-trapping-math"},
    {CAUSES(LIBRARY_CALL), "-fno-builtin"},
    {CAUSES(BRANCH), "-mllvm -x86-cmov-converter=false"},
    {CAUSES(BRANCH), "-mllvm -disable-cgp-select2branch"},
    {CAUSES(SELECT), "-mllvm -two-entry-phi-node-folding-threshold=0"},
    {CAUSES(SELECT), "-mllvm -phi-node-folding-threshold=0"},
    {CAUSES(SELECT), "-mllvm -x86-cmov-converter-force-all"},
    {CAUSES(INDIRECT_JUMP), "-fno-jump-tables"},
    {CAUSES(INDIRECT_JUMP), "-mllvm -tail-dup-pred-size=1000 -mllvm -tail-dup-succ-size=1000"},
    {CAUSES(LOST_HOISTING), "-fstrict-aliasing"},
    {CAUSES(CACHE_MISSES), "-mllvm -enable-loopinterchange"},
    {CAUSES(BLOCK_ORDER), "-mllvm -enable-ext-tsp-block-placement"},
    {CAUSES(MORE_INSTRUCTIONS), "-mllvm -force-vector-interleave=4"},
    {CAUSES(MORE_INSTRUCTIONS), "-mllvm -unroll-count=2"},
    {0, "-mllvm -disable-tail-duplicate"},
    {0, "-mtune=native"},
    {0},
};

static const Hint gcc_makers[] = {
    {CAUSES(LOST_CLONE), "-fno-ipa-cp-clone"},
    {CAUSES(STRING_INSTRUCTION), "-mstringop-strategy=rep_byte"},
    {CAUSES(CACHE_MISSES), "-fno-loop-interchange"},
    {CAUSES(LOST_VECTORS), "-fno-tree-vectorize"},
    {CAUSES(NEW_VECTORS), "-ftree-vectorize -fvect-cost-model=unlimited"},
    {CAUSES(BRANCH), "-fno-if-conversion -fno-if-conversion2 -fno-ssa-phiopt"},
    {CAUSES(BLOCK_ORDER), "-fno-reorder-blocks"},
    {0},
};

static const Hint clang_makers[] = {
    {CAUSES(LOST_VECTORS), "-fno-vectorize -fno-slp-vectorize"},
    {CAUSES(BRANCH), "-mllvm -x86-cmov-converter-force-all"},
    {CAUSES(SELECT), "-mllvm -x86-cmov-converter=false"},
    {CAUSES(BLOCK_ORDER), "-mllvm -disable-block-placement"},
    {0},
};

const Hint *hints_that_make(FamilyId family)
{
    return family == FAMILY_GCC ? gcc_makers : clang_makers;
}

// "x86-cmov-conversion" and "X86CmovConverterPass" both give "cmov" and "conver".
static void add_pass_words(GString *pattern, const char *pass)
{
    enum { STEM_LETTERS = 6 };
    static const char *const common[] = {"tree", "rtl", "ipa", "pass", "machine", "loop", NULL};
    g_autoptr(GPtrArray) words = pattern_all("[A-Z]{3,}(?![a-z])|[A-Z]?[a-z]{2,}", pass);
    for (guint i = 0; i < words->len; i++) {
        g_autofree char *word = g_ascii_strdown(*(char **)words->pdata[i], -1);
        if (!g_strv_contains(common, word))
            g_string_append_printf(pattern, "|(?:\\b|^-[fm])%.*s", STEM_LETTERS, word);
    }
}

char *hints_name_pattern(guint kinds, const char *pass)
{
    g_autoptr(GString) pattern = g_string_new(NULL);
    if (pass)
        add_pass_words(pattern, pass);
    for (guint kind = 0; kind < CAUSE_KIND_COUNT; kind++)
        if (kinds & 1U << kind && cause_types[kind]->options)
            g_string_append_printf(pattern, "|%s", cause_types[kind]->options);
    return pattern->len ? g_strdup(pattern->str + 1) : NULL;
}
