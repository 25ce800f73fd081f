// GCC lists its passes, and switches off any by name. Many run several times, as tree-phiopt1 to
// tree-phiopt4, and a later run would make up for an earlier; so all runs go off together.
#include "runners/search/passes/pipeline.h"

#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"

#include <string.h>

// Not every pass runs, so the dump from before one is sought among this many.
enum { EARLIER_DUMPS = 10, LONGEST_DUMP_BYTES = 2 << 20 };

// Those without which there is no program, those that only hold others, and those that only warn.
static const char no_optimisation[] =
    "^(tree-(lower|lower_vaarg|cfg|ssa|eh|resx|ehdisp|fixup_cfg|release_ssa|local-fnsummary|loop|"
    "no_loop|loopinit|loopdone|fix_loops|early_optimizations|veclower|cplxlower|isel|optimized|"
    "switchlower_O|omp.*|oacc.*|coro-.*|tm.*|.*san.*|w(arn.*|access|alloca|restrict)|.*uninit|"
    "post_ipa_warn)|"
    "ipa-(visibility|build_ssa_passes|opt_local_passes|whole-program|profile|.*fnsummary|.*oacc.*)|"
    "rtl-(expand|vregs|into_cfglayout|outof_cfglayout|.*dfinit|dfinish|reginfo|loop|loop2_init|"
    "loop2_done|split|ira|reload|pro_and_epilogue|stack|mode_sw|barriers|eh_ranges|shorten|dwarf|"
    "vartrack|final))$";

// Those that only find things out or tidy up for others. Without them the guilty pass does nothing.
static const char groundwork[] = "-(profile_estimate|e?alias|ivcanon|ch_vect|crited|laddress)$";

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
static GArray *list_runs(const Pipeline *pipeline)
{
    const Toolchain *toolchain = pipeline->build->toolchain;
    g_auto(GStrv) argv = words_concat(WORDS(toolchain->query), NULL);
    words_add(&argv, "-O3", "-fdump-passes", "-S", "-xc", "/dev/null", "-o", "/dev/null", NULL);
    g_autofree char *text = child_query(WORDS(argv), toolchain->folder);
    g_autoptr(GPtrArray) lines = pattern_all("^( +)(\\S.*?) *: +(ON|OFF)", text);
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(Run));
    gsize off_depth = G_MAXSIZE;
    gboolean in_link = FALSE;
    for (guint i = 0; i < lines->len; i++) {
        char **line = lines->pdata[i];
        const gsize depth = strlen(line[1]);
        const gboolean dormant = depth > off_depth;
        if (!dormant)
            off_depth = strcmp(line[3], "OFF") == 0 ? depth : G_MAXSIZE;
        in_link |= strcmp(line[2], "ipa-whole-program") == 0;
        g_autofree char *stem = pattern_replace("\\d+$", line[2], "");
        const Run run = {g_intern_string(line[2]), g_intern_string(stem),
                         in_link && pipeline->build->recipe->lto != LTO_OFF, dormant};
        if (*run.name != '*')
            g_array_append_val(runs, run);
    }
    return runs;
}

// Switches off the runs of `stem` whose places in the list are from `first` to `last`.
static Extra *switch_off(const GArray *runs, const char *stem, guint first, guint last)
{
    g_autoptr(GStrvBuilder) early = g_strv_builder_new();
    g_autoptr(GStrvBuilder) late = g_strv_builder_new();
    for (guint i = first; i <= last && i < runs->len; i++) {
        const Run *run = &g_array_index(runs, Run, i);
        g_autofree char *flag = g_strconcat("-fdisable-", run->name, NULL);
        if (run->stem == stem)
            g_strv_builder_add(run->in_link ? late : early, flag);
    }
    g_auto(GStrv) flags = g_strv_builder_end(early);
    g_auto(GStrv) link_flags = g_strv_builder_end(late);
    return extra_new(WORDS(flags), WORDS(link_flags));
}

static const char *restraint_of(const char *stem)
{
    for (gsize i = 0; i < G_N_ELEMENTS(restraints); i++)
        if (strcmp(restraints[i].stem, stem) == 0)
            return restraints[i].flags;
    return NULL;
}

// The place of the first run of `stem` that is not dormant, or else of its first.
static guint chief_run(const GArray *runs, const char *stem)
{
    guint first = G_MAXUINT;
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = &g_array_index(runs, Run, i);
        if (run->stem == stem && !run->dormant)
            return i;
        first = run->stem == stem ? MIN(first, i) : first;
    }
    return first;
}

static void list(const Pipeline *pipeline, GPtrArray *passes)
{
    g_autoptr(GArray) runs = list_runs(pipeline);
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = &g_array_index(runs, Run, i);
        const char *restraint = restraint_of(run->stem);
        if (i == chief_run(runs, run->stem) && !pattern_matches(groundwork, run->stem) &&
            (restraint || !pattern_matches(no_optimisation, run->stem)))
            pass_list_add(passes, run->name,
                          restraint ? extra_from_text(restraint)
                                    : switch_off(runs, run->stem, 0, G_MAXUINT));
    }
}

static guint find_run(const GArray *runs, const char *name)
{
    guint place = 0;
    while (place < runs->len && g_array_index(runs, Run, place).name != name)
        place++;
    return place;
}

// The run that matters is the first that cannot be let in again, and it may be the only one.
static void narrow(const Pipeline *pipeline, Pass *pass)
{
    g_autoptr(GArray) runs = list_runs(pipeline);
    const guint chief = find_run(runs, pass->name);
    if (chief == runs->len || restraint_of(g_array_index(runs, Run, chief).stem))
        return;
    const char *stem = g_array_index(runs, Run, chief).stem;
    g_autoptr(GPtrArray) extras = extras_new();
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < runs->len; i++)
        if (g_array_index(runs, Run, i).stem == stem) {
            g_ptr_array_add(names, (gpointer)g_array_index(runs, Run, i).name);
            g_ptr_array_add(extras, switch_off(runs, stem, i, i));
            g_ptr_array_add(extras, switch_off(runs, stem, i, G_MAXUINT));
        }
    if (names->len < 2 || !screen_extras(pipeline->screen, extras, 1))
        return;
    for (guint from_there_on = 0; from_there_on < 2; from_there_on++)
        for (guint run = names->len; run-- > 0;) {
            const guint place = 2 * run + from_there_on;
            if (((const Extra *)extras->pdata[place])->code != pass->without->code)
                continue;
            extra_free(pass->without);
            pass->without = g_ptr_array_steal_index(extras, place);
            pass->name = names->pdata[run];
            return;
        }
}

// "tree-slp1" dumps into "slp1", and "rtl-rtl pre" into "pre".
static const char *dump_name(const char *name)
{
    return (strchr(name, ' ') ? strchr(name, ' ') : strchr(name, '-')) + 1;
}

// Adds the parts of a dump that are about the function or its clones.
static void add_sections(GString *kept, const char *dump, const char *function)
{
    g_autofree char *name = g_regex_escape_string(function, -1);
    g_autofree char *heading = g_strconcat("^[^\n]* \\(\\*?", name, "[.,]", NULL);
    g_auto(GStrv) sections = g_strsplit(dump, "\n;; Function ", -1);
    for (guint i = 1; sections[0] && sections[i]; i++) {
        g_autofree char *first_line = g_strndup(sections[i], strcspn(sections[i], "\n"));
        if (pattern_matches(heading, first_line))
            g_string_append_printf(kept, ";; Function %s\n", sections[i]);
    }
}

// A pass over the whole program explains its decisions outside any function's part.
static char *read_dump(const Pipeline *pipeline, const char *name, const char *function,
                       gboolean whole)
{
    g_autofree char *ending = g_strdup_printf("%c.%s", *name, dump_name(name));
    g_autoptr(GPtrArray) files = folder_list_all_files(pipeline->scratch);
    GString *kept = g_string_new(NULL);
    for (guint i = 0; i < files->len; i++) {
        if (!g_str_has_suffix(files->pdata[i], ending))
            continue;
        g_autofree char *dump = file_read_text(files->pdata[i]);
        if (whole && kept->len + strlen(dump) < LONGEST_DUMP_BYTES)
            g_string_append(kept, dump);
        else
            add_sections(kept, dump, function);
    }
    return g_string_free(kept, kept->len == 0);
}

static PassDumps dump(const Pipeline *pipeline, const Pass *pass, const char *function)
{
    g_autoptr(GArray) runs = list_runs(pipeline);
    const guint place = find_run(runs, pass->name);
    PassDumps dumps = {.ending = ".txt"};
    if (place == runs->len)
        return dumps;
    const gboolean is_ipa = g_str_has_prefix(pass->name, "ipa-");
    const guint first = place - MIN(place, EARLIER_DUMPS);
    g_auto(GStrv) flags = g_new0(char *, 1);
    for (guint i = first; i <= place; i++) {
        const char *name = g_array_index(runs, Run, i).name;
        words_take(&flags,
                   g_strdup_printf("-fdump-%.*s-%s%s", (int)strcspn(name, "-"), name,
                                   dump_name(name), is_ipa && i == place ? "-details" : ""));
    }
    g_autoptr(Extra) extra = g_array_index(runs, Run, first).in_link
                                 ? extra_new(NULL, WORDS(flags))
                                 : extra_new(WORDS(flags), NULL);
    g_free(screen_replay(pipeline->screen, extra, pipeline->scratch));
    dumps.after = read_dump(pipeline, pass->name, function, is_ipa);
    for (guint i = place; i > first && !dumps.before; i--)
        dumps.before = read_dump(pipeline, g_array_index(runs, Run, i - 1).name, function, FALSE);
    return dumps;
}

const PassFamily gcc_passes = {.list = list, .narrow = narrow, .dump = dump};
