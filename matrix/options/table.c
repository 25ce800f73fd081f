#include "matrix/options/table.h"

// x86-64's levels, with AVX between two of them. Only the measuring machine has CPU_OTHER.
enum { CPU_ANY, CPU_V2, CPU_AVX, CPU_V3, CPU_V4, CPU_OTHER };

#define TRY WORTH_TRYING
#define FORTIFIED "the checks of _FORTIFY_SOURCE"
#define PROTECTED "some protection of the stack"
#define FUSING "separately rounded multiplies and adds"
#define ISO_ROUNDING "ISO C's rounding, under which GCC fuses no multiply and add"
#define PRECISION "the standard's rules on excess precision"
#define DIVISION "exact division"
#define ACCURACY "accurate math functions"
#define WRAPPING "the wrapping of signed overflow"
#define INTERPOSING "the overriding of a library's functions at load time"
#define ASSUMPTIONS "the tolerance of code that breaks the compiler's assumptions"
#define RANDOM_ADDRESSES "loading at a random address"
#define OTHER_CPUS "portability to CPUs that lack those instructions"
#define COMPATIBILITY "compatibility with code that is built otherwise (the ABI)"
#define MEANING "the program's meaning"

// clang-format off
#define ARCH(names, level, implied) {names, 0, .cost = COST_CPUS, OTHER_CPUS, -1, -1, level, implied}
#define FEATURE(names, traits, level, implied) \
    {"-m(" names ")", EACH_NAME | (traits), .cost = COST_CPUS, OTHER_CPUS, -1, 1, level, implied}

// Parts of the names of LLVM's hidden options that switch or tune a transformation.
#define LLVM_TRANSFORMATIONS \
    "inlin|unroll|peel|vectoriz|vector-(combine|width|regs)|-vec\\b|slp-|interleav|reduction|" \
    "predicat|tail-fold|scalariz|licm|lsr|gvn|-pre\\b|cse|dse|dce|sroa|sink|hoist|sched|" \
    "regalloc|greedy|spill|coalesc|join-|remat|twoaddr|liveness|reassign|split|shrink-wrap|" \
    "tail-(dup|merge)|branch|jump-|switch|select|cmov|if-?cv|if-conv|phi|simplifycfg|combin|" \
    "peephole|cgp|loop|idiom|specul|spec-exec|speciali|funcspec|icp|import-|pgso|pgo-|memop|" \
    "profile-summary|hot|cold|likely|-align\\b|-alignment|placement|ext-tsp|outlin|scev|" \
    "scalar-evolution|indvars|replexitval|memdep|mem(cmp|cpy|set|move)|prefetch|-chr\\b|irce|" \
    "reassoc|rotation|-aa\\b|tbaa|noalias|constraint-elim|global-merge|store-(merg|forward)|" \
    "forwarding|fast-isel|clearance|vzeroupper|SFB|x86-(pad|promote|and-imm)|mul-constant|" \
    "ext-opt|live-intervals|ipra|stack-(coloring|slot)|call-frame-opt|versioning|scalar-regs|" \
    "fixup-byte|trip-count|cache-line|" \
    "-(threshold|limit|max|cost|budget|weight|bias|cutoff|penalty)\\b"

const OptionRow option_table[] = {
    // Options that stand for others.
    {"-Ofast", .implies = "-ffast-math -fallow-store-data-races"},
    {"-ffast-math|-ffp-model=(fast|aggressive)", TRY,
     .implies = "-ffinite-math-only -funsafe-math-optimizations -fno-math-errno -fcx-limited-range "
                "-fno-rounding-math -fno-signaling-nans"},
    {"-ffp-model=precise", .implies = "-fno-fast-math"},
    {"-ffp-model=strict", .implies = "-fno-fast-math -frounding-math -ftrapping-math -ffp-contract=off"},
    {"-funsafe-math-optimizations", TRY,
     .implies = "-fassociative-math -freciprocal-math -fapprox-func -fno-signed-zeros "
                "-fno-trapping-math -mdaz-ftz"},
    {"-ffinite-math-only", TRY, .implies = "-fno-honor-nans -fno-honor-infinities"},

    // Floating point.
    {"-fhonor-nans", TRY, .cost = COST_RESULTS, "NaNs", 0, -1},
    {"-fhonor-infinities", TRY, .cost = COST_RESULTS, "infinities", 0, -1},
    {"-fsigned-zeros", TRY, .cost = COST_RESULTS, "signed zeros", 0, -1},
    {"-fassociative-math", TRY, .cost = COST_RESULTS, "IEEE arithmetic in the order written", -1, 0},
    {"-freciprocal-math", TRY, .cost = COST_RESULTS, DIVISION, -1, 0},
    {"-mrecip(=.*)?|-mlow-precision-.*", TRY | EACH_NAME, .cost = COST_RESULTS, DIVISION, -1, 0},
    {"-fapprox-func", TRY, .cost = COST_RESULTS, ACCURACY, -1, 0},
    {"-mveclibabi=.*|-fveclib=.*", EACH_NAME, .cost = COST_RESULTS, ACCURACY, -1, 0},
    {"-fmath-errno", TRY, .cost = COST_RESULTS, "errno from math functions", 0, -1},
    {"-ftrapping-math|-ffp-exception-behavior=(strict|maytrap)", TRY, .cost = COST_RESULTS,
     "floating-point exceptions", 1, -1},
    {"-frounding-math", 0, .cost = COST_RESULTS, "other rounding modes", 1, 0},
    {"-fsignaling-nans", 0, .cost = COST_RESULTS, "signalling NaNs", 1, 0},
    {"-fcx-(limited-range|fortran-rules)", TRY | EACH_NAME, .cost = COST_RESULTS, "the range of complex arithmetic", -1, 0},
    {"-mdaz-ftz|-fdenormal-fp-math=(preserve-sign|positive-zero).*", 0, .cost = COST_RESULTS, "denormal numbers", -1, 0},
    {"-ffp-contract=off", TRY, .cost = COST_RESULTS, FUSING, 1, 1},
    {"-ffp-contract=on", TRY, .cost = COST_RESULTS, FUSING, 0, 1},
    {"-ffp-contract=fast.*", TRY, .cost = COST_RESULTS, FUSING, -1, -1},
    {"-std=(c|iso9899:)\\d.*|-ansi", 0, .cost = COST_RESULTS, ISO_ROUNDING, 1, 1, .phase = OPTION_LANGUAGE},
    {"-std=.*", 0, .cost = COST_RESULTS, ISO_ROUNDING, .phase = OPTION_LANGUAGE},
    {"-ffloat-store|-fexcess-precision=standard", 0, .cost = COST_RESULTS, PRECISION, 1, 0},
    {"-fexcess-precision=.*", 0, .cost = COST_RESULTS, PRECISION, -1, -1},
    {"-fprotect-parens", 0, .cost = COST_RESULTS, "the grouping by parentheses", 1, -1},
    {"-m(fpmath=(?!sse$).*|pc\\d+|ieee-fp)|-fsingle-precision-constant", EACH_NAME | ANY_CHANGE, .cost = COST_RESULTS,
     "the same floating-point results"},

    // What the language or the system promises.
    {"-fsemantic-interposition", TRY, .cost = COST_RESULTS, INTERPOSING, 1, -1},
    {"-Wl,-Bsymbolic.*|-fwhole-program", EACH_NAME, .cost = COST_RESULTS, INTERPOSING, -1, 0},
    {"-fbuiltin(-.*)?", TRY | EACH_NAME, .cost = COST_RESULTS, "the program's own versions of library functions", 0, 1},
    {"-fmerge-all-constants|-Wl,--icf=all", EACH_NAME, .cost = COST_RESULTS, "distinct addresses for distinct objects", -1, 0},
    {"-fallow-store-data-races|--param=allow-store-data-races=1", TRY, .cost = COST_SAFETY,
     "GCC's care to add no data races", -1, 0},
    {"-fthreadsafe-statics", 0, .cost = COST_SAFETY, "thread-safe initialisation of statics", 0, -1},
    {"-fstrict-aliasing", TRY, .cost = COST_SAFETY, "the tolerance of type punning", 0, 1},
    {"-fwrapv", TRY, .cost = COST_RESULTS, WRAPPING, 1, 0},
    {"-fstrict-overflow", TRY, .cost = COST_RESULTS, WRAPPING, 0, 1},
    {"-fwrapv-pointer", TRY, .cost = COST_RESULTS, "the wrapping of pointers", 1, 0},
    {"-f(delete-null-pointer-checks|aggressive-loop-optimizations|lifetime-dse|ipa-strict-aliasing|"
     "struct-path-tbaa|strict-(return|float-cast-overflow)|assume-sane-operator-new)",
     TRY | EACH_NAME, .cost = COST_SAFETY, ASSUMPTIONS, 0, 1},
    {"-f(strict-(enums|vtable-pointers)|pointer-tbaa|delete-dead-exceptions|nothrow-opt|"
     "virtual-function-elimination)", TRY | EACH_NAME, .cost = COST_SAFETY, ASSUMPTIONS, -1, 0},
    {"-ffinite-loops", TRY, .cost = COST_RESULTS, "loops that never end", -1, 1},

    // Checks and hardening.
    {"-DNDEBUG(=.*)?", 0, .cost = COST_SAFETY, "assertions", -1, 0},
    {"-D_FORTIFY_SOURCE=3", 0, .cost = COST_SAFETY, FORTIFIED, 3, -1},
    {"-D_FORTIFY_SOURCE=2", 0, .cost = COST_SAFETY, FORTIFIED, 2, -1},
    {"-D_FORTIFY_SOURCE=0", 0, .cost = COST_SAFETY, FORTIFIED, -1, -1},
    {"-D_FORTIFY_SOURCE(=.*)?", 0, .cost = COST_SAFETY, FORTIFIED, 1, -1},
    {"-fstack-protector-all", 0, .cost = COST_SAFETY, PROTECTED, 4, -1},
    {"-fstack-protector-strong", 0, .cost = COST_SAFETY, PROTECTED, 3, -1},
    {"-fstack-protector", 0, .cost = COST_SAFETY, PROTECTED, 2, -1},
    {"-fstack-protector-explicit", 0, .cost = COST_SAFETY, PROTECTED, 1, -1},
    {"-f(stack-clash-protection|cf-protection(=.*)?)", EACH_NAME, .cost = COST_SAFETY, "that hardening", 1, -1},
    {"-f(hardened|harden-.*|stack-check.*|trapv|(trivial-auto-var-init|zero-call-used-regs|"
     "vtable-verify|strict-flex-arrays)=.*)|-m(retpoline.*|lvi-.*|seses|speculative-load-hardening|"
     "(harden-sls|indirect-branch|function-return|branch-protection)=.*)",
     EACH_NAME, .cost = COST_SAFETY, "that hardening", 1, 0},
    {"-fsanitize=.*|-f(bounds-)?check(=.*)?|-D_(GLIBCXX_ASSERTIONS|LIBCPP_HARDENING_MODE).*", EACH_VALUE,
     .cost = COST_SAFETY, "those run-time checks", 1, 0},
    {"-Wl,(-z)?(now|relro|noexecstack)", EACH_NAME, .cost = COST_SAFETY, "that hardening", 1, 1},
    {"-Wl,(-z)?(lazy|norelro|execstack)", EACH_NAME, .cost = COST_SAFETY, "the linker's hardening", -1, -1},
    {"-f(pic|PIC|pie|PIE)", 0, .cost = COST_SAFETY, RANDOM_ADDRESSES, 0, -1},
    {"-static|-no-pie", EACH_NAME, .cost = COST_SAFETY, RANDOM_ADDRESSES, -1, -1},

    // The ABI. Without SSE2, x86-64 passes floating-point values in other registers.
    {"-f(exceptions|cxx-exceptions|rtti|asynchronous-unwind-tables)|-m(sse|sse2|mmx|80387|x87|64)",
     EACH_NAME, .cost = COST_ABI, COMPATIBILITY, 0, -1},
    {"-f(short-.*|pack-.*|.*-pragma-pack|(un)?signed-(char|bitfields)|.*-struct-return|(.*-)?abi\\b.*|align-commons|"
     "tls-model=.*|emulated-tls|visibility.*|ms-.*|(call-(saved|used)|fixed)-.*|leading-underscore|"
     "sized-deallocation|aligned-(new|allocation).*|char8_t|non-call-exceptions|split-stack)|"
     "-m(16|32|x32|abi=.*|cmodel=.*|.*long-double.*|align-double|ms-bitfields|regparm=.*|sseregparm|"
     "rtd|(soft|hard)-float|general-regs-only|.*-ret-in-.*|.*-stack-boundary=.*|.*-endian)|"
     "--param=.*-interference-size=.*|-D_GLIBCXX_(USE_CXX11_ABI=.*|DEBUG)|-stdlib=.*",
     EACH_NAME | ANY_CHANGE, .cost = COST_ABI, COMPATIBILITY},

    // Instructions.
    ARCH("-march=(x86-64|armv8-a)", CPU_ANY, CPU_ANY),
    ARCH("-march=x86-64-v2", CPU_V2, CPU_V2),
    ARCH("-march=x86-64-v3", CPU_V3, CPU_V3),
    ARCH("-march=x86-64-v4", CPU_V4, CPU_V4),
    ARCH("-m(arch|cpu)=native", CPU_OTHER, CPU_OTHER),
    ARCH("-march=(haswell|broadwell|.*lake.*|.*rapids|znver.*)", CPU_OTHER, CPU_V3),
    ARCH("-m(arch|cpu)=.*", CPU_OTHER, CPU_ANY),
    FEATURE("s?sse3|sse4(\\.[12])?|popcnt|cx16|sahf|crc32", TRY, CPU_V2, CPU_ANY),
    FEATURE("avx", TRY, CPU_AVX, CPU_AVX),
    FEATURE("avx2|fma|f16c", TRY, CPU_V3, CPU_AVX),
    FEATURE("bmi2?|lzcnt|movbe", TRY, CPU_V3, CPU_ANY),
    FEATURE("avx512(f|bw|cd|dq|vl)|evex512", TRY, CPU_V4, CPU_AVX),
    FEATURE("avx(512|10|vnni|ifma|neconvert).*|abm|adx|gfni|sse4a|prfchw|fma4|xop|tbm|apxf", TRY, CPU_OTHER, CPU_ANY),
    FEATURE("v?aes|sha.*|v?pclmul.*|rdrnd|rdseed|rtm|xsave.*|amx-.*|sse2avx", 0, CPU_OTHER, CPU_ANY),

    // These keep the meaning, and do not bear on how well the code is optimised.
    {"-W(?![alp],).*|-w|-g.*|-[QR].*|-pedantic.*|-f(diagnostics-.*|opt-info.*|.*-prefix-map=.*)",
     .phase = OPTION_MESSAGES},
    {"-f(lto.*|fat-lto-objects|(cs-)?profile-(instr-|sample-)?use(=.*)?|profile-dir=.*|auto-profile.*)|--bolt",
     .phase = OPTION_PROFILE},
    {"-Wl,.*|-fuse-ld=.*|--ld-path=.*|-static.*|-shared|-s|-pie|-no-pie|-rdynamic", .phase = OPTION_LINK},
    {"-c|-M[DMP]?|-MMD|-Wp,-M.*|-save-temps.*|-pipe|-fuse-linker-plugin", .phase = OPTION_OUTPUT},
    {"-Wp,.*", .phase = OPTION_MACROS},
    {"-O.*|-m(tune=.*|fpmath=sse|red-zone|llvm-polly)|-pthread|-pg|--coverage|-nostd.*|--(sysroot|target|gcc-toolchain)=.*|"
     "-Wa,-m(branches-within-32B-boundaries|align-branch.*)|--param=(lto|ggc)-.*|"
     "-f(common|(function|data)-sections|unwind-tables|openmp.*|permissive|gnu89-inline|freestanding|"
     "whole-program-vtables|(branch-probabilities|profile-(arcs|generate|values|correction|update)).*|"
     "instrument-functions|ident|record-.*|save-optimization-record.*|time-.*|dump-.*|color-diagnostics|"
     "graphite.*|debug-.*|var-tracking.*|unique-.*|verbose-asm|basic-block-sections=.*|"
     "(template|constexpr)-.*|coroutines|free-(form|line-length.*)|implicit-none|integrated-as)", .cost = COST_NONE},

    // Whatever else its name says, one of these may be unsound, or is not for optimising here.
    {"-(f|m|-param=).*(unsafe|assum|danger|ignore|trust|precision|fp-math|fast-?math|abi\\b|"
     "thread-model|no-overflow|poison|freeze|inbounds|remove-loops|legality|delinearization-checks|"
     "allow-codegen|null-check|hot-cold-new|hardware-loop|global-isel|speculative-load|ssp-|"
     "stack-(clash|tagging|safety)|safe-?stack|min-pagesize|canonical-types|internal-id|(var|branch)-?track|"
     "san\\b|sanitiz|memprof|instrument|instrprof|coverage-|analyzer|harden|checking|verif|"
     "\\bprint\\b(?!f)|dump|view|debug|dbg|dwarf|remark|report|stats|stress|crash|abort|warn|testing|"
     "\\btrace\\b|-dot|graphite|openacc|openmp|parallelize|parloops|polly|attributor|objc|sample-|"
     "matrix|pipeliner|-ml-|advisor|replay|interactive|"
     "llvm-(.*-)?(amdg\\w+|r600|si|hex\\w+|hvc|ppc|riscv|arm\\w*|t2|thumb\\d?|mve|mips|nvptx|wasm|"
     "loongarch|sparc|bpf|lanai|m68k|msp430|avr|systemz|ve|xcore|spirv)\\b).*",
     EACH_NAME | ANY_CHANGE, .cost = COST_UNKNOWN, MEANING},

    // The kinds of option that only switch or tune a transformation.
    {"--param=.*", .traits = TRY},
    {"-mllvm(-disable-(?!.*(check|fixup|demotion|cleanups|lowering|upgrade|expand|mutation|visib)).*|"
     ".*(" LLVM_TRANSFORMATIONS ").*)", .traits = TRY},
    {"-f((tree|ipa|ira|lra|ssa|loop|gcse|cse|align|reorder|sched2?|sel-sched|unroll|"
     "move-loop|split|vect|isolate-erroneous|avoid|disable|rerun|late-combine)-.*|"
     "(inline|modulo-sched|devirtualize|schedule|selective-scheduling|if-conversion|peephole|shrink-wrap).*|"
     "(early|indirect|partial)-inlining|(slp-)?vectorize|simd-cost-model=.*|gcse|d[cs]e|ree|web|vpt|"
     "tracer|ivopts|plt|crossjumping|thread-jumps|jump-tables|bit-tests|code-hoisting|caller-saves|"
     "(peel|unswitch|reroll)-loops|version-loops-for-strides|predictive-commoning|store-merging|"
     "prefetch-loop-arrays|hoist-adjacent-loads|variable-expansion-in-unroller|auto-inc-dec|"
     "branch-count-reg|combine-stack-adjustments|compare-elim|conserve-stack|cprop-registers|"
     "defer-pop|expensive-optimizations|forward-propagate|function-cse|guess-branch-probability|"
     "limit-function-alignment|min-function-alignment=.*|live-range-shrinkage|merge-constants|"
     "omit-frame-pointer|optimize-(sibling-calls|strlen|crc)|printf-return-value|rename-registers|"
     "reschedule-modulo-scheduled-loops|section-anchors|stdarg-opt|toplevel-reorder|allocation-dce|"
     "fold-(mem-offsets|simple-inlines)|ext-dce|declone-ctor-dtor|force-emit-vtables|"
     "fine-grained-bitfield-accesses|profile-(partial-training|reorder-functions))", .traits = TRY},
    {"-m(tune-ctrl=.*|prefer-.*|(stringop|memcpy|memset)-strategy=.*|(move|store)-max=.*|"
     "branch-cost=.*|align-(data|functions|jumps|loops|stringops|branch).*|inline-.*stringops.*|"
     "avx256-split-.*|8bit-idiv|stv|vzeroupper|push-args|accumulate-outgoing-args|gather|scatter|"
     "omit-leaf-frame-pointer|branches-within-32B-boundaries|unroll-only-small-loops|outline|"
     "global-merge|(fast|faster|slow|false-deps|tuning|lea|idiv[lq]|(no-)?bypass|allow-light)-.*|"
     "(macro|branch)fusion|branch-hint|pad-short-functions|sbb-dep-breaking|ermsb|fsrm|"
     "use-(aa|.*-costs))", .traits = TRY},

    {"-D|-U", TAKES_OPERAND, .phase = OPTION_MACROS},
    {"-I|-J|-include|-include-pch|-imacros|-isystem|-iquote|-idirafter|-iprefix|-iwithprefix|"
     "-iwithprefixbefore|-isysroot|-imultilib", TAKES_OPERAND, .phase = OPTION_HEADERS},
    {"-x", TAKES_OPERAND, .phase = OPTION_INPUT},
    {"-o|-MF|-MT|-MQ|-MJ|-dumpbase|-dumpbase-ext|-dumpdir|-aux-info", TAKES_OPERAND, .phase = OPTION_OUTPUT},
    {"-B|--sysroot|-wrapper", TAKES_OPERAND, .phase = OPTION_TOOLS},
    {"-L|-l|-T|-u|-z|-Xlinker", TAKES_OPERAND, .phase = OPTION_LINK},
    {"-target", .traits = TAKES_OPERAND},
    {"-mllvm|--param|-Xclang|-Xassembler|-Xpreprocessor", TAKES_OPERAND | EACH_NAME | ANY_CHANGE,
     .cost = COST_UNKNOWN, MEANING},
    {"[^-@].*|", .cost = COST_NONE}, // a file, but none that holds more options
    {".*", EACH_NAME | ANY_CHANGE, .cost = COST_UNKNOWN, MEANING},
    {0},
};
// clang-format on
