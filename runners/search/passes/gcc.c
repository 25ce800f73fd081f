// GCC lists its passes, and switches off any by name. Many run several times, as tree-phiopt1 to
// tree-phiopt4, and a later run would make up for an earlier; so all runs go off together.
#include "runners/search/passes/pipeline.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"

#include <string.h>

enum { LONGEST_DUMP_BYTES = 2 << 20, RUNS_BEFORE = 12 };

// Those without which there is no program, those that only hold others, and those that only warn.
#define NO_OPTIMISATION_OF_TREES                                                                   \
    "tree-(lower|lower_vaarg|cfg|ssa|eh|resx|ehdisp|fixup_cfg|release_ssa|local-fnsummary|loop|"   \
    "no_loop|loopinit|loopdone|fix_loops|early_optimizations|veclower|cplxlower|isel|optimized|"   \
    "switchlower_O|omp.*|oacc.*|coro-.*|tm.*|.*san.*|w(arn.*|access|alloca|restrict)|.*uninit|"    \
    "post_ipa_warn)"
static const char no_optimisation[] =
    "^(" NO_OPTIMISATION_OF_TREES "|"
    "ipa-(visibility|build_ssa_passes|opt_local_passes|whole-program|profile|.*fnsummary|.*oacc.*)|"
    "rtl-(expand|vregs|into_cfglayout|outof_cfglayout|.*dfinit|dfinish|reginfo|loop|loop2_init|"
    "loop2_done|split|ira|reload|pro_and_epilogue|stack|mode_sw|barriers|eh_ranges|shorten|dwarf|"
    "vartrack|final))$";

// Those that only find things out or tidy up for others. Without them the guilty pass does nothing.
#define GROUNDWORK ".*-(profile_estimate|e?alias|ivcanon|ch_vect|crited|laddress)"

// Passes that cannot go, but have an option of their own that holds them back.
static const struct {
    const char *stem, *flags;
} restraints[] = {
    {"ipa-inline",
     "-fno-inline-functions -fno-inline-small-functions -fno-inline-functions-called-once"},
    {"tree-switchlower", "-fno-jump-tables"},
    {"rtl-expand", "-mstringop-strategy=libcall"},
    {"rtl-ira", "-fira-region=one"},
};

// One run of a pass. Its strings are interned.
typedef struct {
    const char *name, *stem;
    gboolean in_link; // LTO leaves it to the link
    gboolean dormant; // within a pass that is off
} Run;

// The list is the same for every function; its ON and OFF are only a guide.
static GArray *list_runs(const Build *build)
{
    const Toolchain *toolchain = build->toolchain;
    g_auto(GStrv) argv = words_concat(WORDS(toolchain->query), NULL);
    words_add(&argv, "-O3", "-fdump-passes", "-S", "-xc", "/dev/null", "-o", "/dev/null", NULL);
    g_autofree char *text = child_query(WORDS(argv), toolchain->folder);
    g_autoptr(GPtrArray) lines = pattern_all("^( +)(\\S.*?) *: +(ON|OFF)", text);
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(Run));
    gsize off_depth = G_MAXSIZE;
    gboolean in_link = FALSE;
    pointers_for_each (char *, line, lines) {
        const gsize depth = strlen(line[1]);
        const gboolean dormant = depth > off_depth;
        if (!dormant)
            off_depth = strcmp(line[3], "OFF") == 0 ? depth : G_MAXSIZE;
        in_link |= strcmp(line[2], "ipa-whole-program") == 0;
        g_autofree char *stem = pattern_replace("\\d+$", line[2], "");
        const Run run = {g_intern_string(line[2]), g_intern_string(stem),
                         in_link && build->recipe->lto != LTO_OFF, dormant};
        // One without a name has a star before it or, in GCC 16, is listed as "(null)".
        if (globs_match("tree-* ipa-* rtl-*", run.name))
            g_array_append_val(runs, run);
    }
    return runs;
}

static Extra *disable(const GArray *runs, const char *stem)
{
    g_auto(GStrv) flags = NULL, link_flags = NULL;
    array_for_each (const Run, run, runs)
        if (run->stem == stem)
            words_take(run->in_link ? &link_flags : &flags,
                       g_strconcat("-fdisable-", run->name, NULL));
    return extra_new(WORDS(flags), WORDS(link_flags));
}

static const char *restraint_of(const char *stem)
{
    for (gsize i = 0; i < G_N_ELEMENTS(restraints); i++)
        if (strcmp(restraints[i].stem, stem) == 0)
            return restraints[i].flags;
    return NULL;
}

// The first run of `stem` that is not dormant, or else its first.
static const Run *chief_run(const GArray *runs, const char *stem)
{
    const Run *first = NULL;
    array_for_each (const Run, run, runs) {
        if (run->stem == stem && !run->dormant)
            return run;
        if (run->stem == stem && !first)
            first = run;
    }
    return first;
}

static void list(Parts *parts, GPtrArray *extras)
{
    g_autoptr(GArray) runs = list_runs(parts->build);
    array_for_each (const Run, run, runs) {
        const char *restraint = restraint_of(run->stem);
        if (run == chief_run(runs, run->stem) && !pattern_matches(GROUNDWORK "$", run->stem) &&
            (restraint || !pattern_matches(no_optimisation, run->stem)))
            passes_add(extras, run->name,
                       restraint ? extra_from_text(restraint) : disable(runs, run->stem));
    }
}

// Whether that run is of `pass`, or comes so shortly before one that its dump may be the input.
static gboolean leads_to(const GArray *runs, guint place, const char *pass)
{
    for (guint i = place; i < MIN(runs->len, place + RUNS_BEFORE); i++)
        if (passes_are_same(g_array_index(runs, Run, i).name, pass))
            return TRUE;
    return FALSE;
}

// Each dump has a path of its own, or under PGO it would go into the finished build.
static Extra *ask_for_dumps(const Build *build, const char *const *functions G_GNUC_UNUSED,
                            const char *pass, const char *folder)
{
    g_autoptr(GArray) runs = list_runs(build);
    g_auto(GStrv) flags = NULL;
    words_add(&flags, "-fdump-noaddr", "-fdump-unnumbered", NULL);
    array_for_each (const Run, run, runs) {
        const gboolean is_rtl = g_str_has_prefix(run->name, "rtl-");
        // "rtl-rtl pre" dumps as "pre".
        g_autofree char *name = pattern_replace("-.* ", run->name, "-");
        if (!g_str_has_prefix(name, "ipa-") && (!pass || leads_to(runs, run_index, pass)))
            words_take(&flags, g_strdup_printf("-fdump-%s-%s=%s/%u", name,
                                               is_rtl ? "slim" : "nouid", folder, run_index));
    }
    return extra_new(WORDS(flags), NULL);
}

// `section` is a dump's part about one function. What the pass has to say comes before the code.
static void add_section(Trace *trace, const Run *run, const char *section,
                        const char *const *functions)
{
    const char *end = strstr(section, ", funcdef_no");
    const char *start = end ? memrchr(section, '(', (gsize)(end - section)) : NULL;
    const char *code = g_strrstr(section, *run->name == 'r' ? "NOTE_INSN_FUNCTION_BEG" : "\n{\n");
    if (!start || !code)
        return;
    start += strspn(start, "(*");
    g_autofree char *symbol = g_strndup(start, (gsize)(end - start));
    g_autofree char *origin = g_strndup(symbol, strcspn(symbol, "."));
    if (g_strv_contains(functions, origin))
        trace_add(trace, run->name, symbol, section, code);
    else if (*run->name != 'r') // RTL shows what is known of callees, and numbers of the whole file
        trace_add_other(trace, run->name, symbol, code);
}

static void read_dumps(const Build *dumped, const char *const *functions, Trace *trace)
{
    static const char mark[] = "\n;; Function ";
    g_autoptr(GArray) runs = list_runs(dumped);
    array_for_each (const Run, run, runs) {
        g_autofree char *path = g_strdup_printf("%s/%u", dumped->folder, run_index);
        g_autofree char *dump = NULL;
        if (!g_file_get_contents(path, &dump, NULL, NULL))
            continue;
        for (char *at = strstr(dump, mark), *next; at; at = next) {
            next = strstr(at + 1, mark);
            if (next)
                *next = '\0';
            add_section(trace, run, at + 1, functions);
        }
    }
}

// A pass over the whole program explains its decisions outside any function's part.
static void enlarge_dumps(Parts *parts, const char *pass, guint skipped G_GNUC_UNUSED,
                          const char *folder, PassDumps *dumps)
{
    if (!g_str_has_prefix(pass, "ipa-"))
        return;
    const char *name = pass + strlen("ipa-");
    // In a link, each process must have a file of its own.
    const gboolean links = parts->build->recipe->lto != LTO_OFF;
    g_autofree char *flag = links
                                ? g_strdup_printf("-fdump-%s-details", pass)
                                : g_strdup_printf("-fdump-%s-details=%s/i.%s", pass, folder, name);
    const char *const flags[] = {flag, NULL};
    g_autoptr(Extra) extra = links ? extra_new(NULL, flags) : extra_new(flags, NULL);
    g_autoptr(Build) build = parts_plan_dumps(parts, NULL, extra, FALSE, folder);
    if (!parts_run(parts, build, NULL))
        return;
    g_autofree char *ending = g_strconcat(links ? "wpa.*" : "", "i\\.", name, "$", NULL);
    g_autoptr(GPtrArray) files = build_files(build, ending);
    if (files->len && file_size(files->pdata[0]) < LONGEST_DUMP_BYTES)
        dumps->after = file_read_text(files->pdata[0]);
}

const PassFamily gcc_passes = {list, ask_for_dumps, read_dumps, enlarge_dumps,
                               "^(" NO_OPTIMISATION_OF_TREES "|" GROUNDWORK "|tree-einline)\\d*$"};
