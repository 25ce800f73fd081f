// From version 22 Clang switches off any pass by name. Before that a pass can be reached only
// through options of its own, or by stopping the optimiser just before it and just after.
#include "matrix/each.h"
#include "runners/search/passes/pipeline.h"

#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/search/passes/llvm_passes.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_WITH_OPT_DISABLE = 22 };

#define STEP_PATTERN "^BISECT: running pass \\((\\d+)\\) (\\S+) on "
#define DUMP_PATTERN "^(?:[#;] )?\\*\\*\\* IR Dump "

typedef enum {
    EVERYWHERE,
    // A stop would leave the back end unoptimised too, which drowns any loss. With embedded bitcode
    // the driver runs the back end as a job of its own, to which -Xclang does not reach. An LTO
    // link has no such seam.
    IN_OPTIMISER,
} Reach;

static gboolean has_lto(const Pipeline *pipeline)
{
    return pipeline->build->recipe->lto != LTO_OFF;
}

// `options` are LLVM's, apart by spaces. `printing` keeps what they print short and in order.
static Extra *extra_of(const Pipeline *pipeline, const char *options, Reach reach,
                       gboolean printing)
{
    g_auto(GStrv) list = g_strsplit(options, " ", -1);
    g_auto(GStrv) flags = g_new0(char *, 1);
    g_auto(GStrv) link_flags = g_new0(char *, 1);
    if (reach == IN_OPTIMISER && !has_lto(pipeline))
        words_append(&flags, "-fembed-bitcode");
    if (printing)
        words_add(&flags, "-w", "-g0", NULL);
    // ThinLTO's threads would share one count of steps.
    if ((printing || reach == IN_OPTIMISER) && has_lto(pipeline))
        words_append(&link_flags, "-Wl,-plugin-opt=jobs=1");
    for (char **option = list; *option; option++) {
        g_autofree char *for_linker = g_strconcat("-Wl,-plugin-opt=", *option, NULL);
        if (has_lto(pipeline))
            words_append(&link_flags, for_linker);
        if (reach == EVERYWHERE)
            words_add(&flags, "-mllvm", *option, NULL);
        else if (!has_lto(pipeline))
            words_add(&flags, "-Xclang", "-mllvm", "-Xclang", *option, NULL);
    }
    return extra_new(WORDS(flags), WORDS(link_flags));
}

// What a replay prints with these options, of these functions alone. NULL when it fails.
static char *ask(const Pipeline *pipeline, const char *options, Reach reach,
                 const char *const *functions)
{
    g_autoptr(GString) all = g_string_new(options);
    for (const char *const *function = functions; *function; function++)
        g_string_append_printf(all, " -filter-print-funcs=%s", *function);
    g_autoptr(Extra) extra = extra_of(pipeline, all->str, reach, TRUE);
    return screen_replay(pipeline->screen, extra, pipeline->scratch);
}

static void list_by_name(const Pipeline *pipeline, GPtrArray *passes)
{
    g_autofree char *listing =
        ask(pipeline, "-opt-bisect-limit=-1", EVERYWHERE, pipeline->functions);
    g_autoptr(GPtrArray) steps = pattern_all(STEP_PATTERN, listing);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    pointers_for_each (char *, step, steps) {
        char *name = step[2];
        if (llvm_pass_is_groundwork(name) || !g_hash_table_add(seen, name))
            continue;
        g_autofree char *option = g_strconcat("-opt-disable=", name, NULL);
        pass_list_add(passes, name, extra_of(pipeline, option, EVERYWHERE, FALSE));
    }
}

static void list(const Pipeline *pipeline, GPtrArray *passes)
{
    if (pipeline->build->toolchain->major >= FIRST_WITH_OPT_DISABLE)
        list_by_name(pipeline, passes);
    else
        for (const LlvmPass *known = llvm_passes; known->name; known++)
            pass_list_add(passes, known->name,
                          extra_of(pipeline, known->options, EVERYWHERE, FALSE));
}

static Extra *stop_after(const Pipeline *pipeline, long step)
{
    g_autofree char *option = g_strdup_printf("-opt-bisect-limit=%ld", step);
    return extra_of(pipeline, option, IN_OPTIMISER, FALSE);
}

static void list_stops(const Pipeline *pipeline, GPtrArray *stops)
{
    g_autofree char *listing = ask(pipeline, "-opt-bisect-limit=-1 -print-changed=quiet",
                                   IN_OPTIMISER, pipeline->functions);
    g_autoptr(GPtrArray) steps = pattern_all(STEP_PATTERN ".*\n" DUMP_PATTERN "After", listing);
    for (guint i = 0; i < steps->len; i++) {
        char **step = steps->pdata[i];
        const long number = strtol(step[1], NULL, 10);
        g_autofree char *name = llvm_pass_name(step[2]);
        if (llvm_pass_is_groundwork(name))
            continue;
        Pass *stop = pass_list_add(stops, name, stop_after(pipeline, number - 1));
        stop->with = stop_after(pipeline, number);
        stop->step = number;
    }
}

static const char *body_of(const char *dump)
{
    return dump + strcspn(dump, "\n");
}

// The dumps from before and after each run of a pass, in turn.
static GPtrArray *split_runs(const char *printed)
{
    g_autofree char *text = pattern_replace("^BISECT: .*\n", printed ? printed : "", "");
    g_auto(GStrv) parts = pattern_split(DUMP_PATTERN, text);
    GPtrArray *dumps = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 1; parts[0] && parts[i] && parts[i + 1]; i++)
        if (g_str_has_prefix(parts[i], "Before") && g_str_has_prefix(parts[i + 1], "After"))
            for (guint j = i; j <= i + 1; j++)
                g_ptr_array_add(dumps, g_strchug(g_strdup(body_of(parts[j]))));
    return dumps;
}

// The first run whose result the pass's own options alter, or NO_INDEX.
static int find_run_held_back(const Pipeline *pipeline, const Pass *pass, const char *printing,
                              const char *const *functions)
{
    const LlvmPass *known = llvm_passes;
    while (known->name && strcmp(known->name, pass->name) != 0)
        known++;
    if (!known->name)
        return NO_INDEX;
    g_autofree char *holding = g_strconcat(printing, " ", known->options, NULL);
    g_autofree char *as_built = ask(pipeline, printing, EVERYWHERE, functions),
                    *held = ask(pipeline, holding, EVERYWHERE, functions);
    g_autoptr(GPtrArray) own = split_runs(as_built), other = split_runs(held);
    for (guint i = 1; i < MIN(own->len, other->len); i += 2)
        if (strcmp(own->pdata[i], other->pdata[i]) != 0)
            return (int)i / 2;
    return NO_INDEX;
}

static int find_run_that_changes_most(const GPtrArray *dumps)
{
    int run = 0;
    long most = -1;
    for (guint i = 0; i < dumps->len; i += 2) {
        const char *old = dumps->pdata[i], *new = dumps->pdata[i + 1];
        const long change = labs((long)strlen(old) - (long)strlen(new));
        if (change > most && strcmp(old, new) != 0) {
            most = change;
            run = (int)i / 2;
        }
    }
    return run;
}

// Of a pass that runs several times, it takes the run that the stop names or that the proof held
// back, or else the one that changes the function's size most.
static PassDumps dump(const Pipeline *pipeline, const Pass *pass, const char *function)
{
    const char *const functions[] = {function, NULL};
    g_autofree char *stop =
        pass->with ? g_strdup_printf(" -opt-bisect-limit=%ld", pass->step) : NULL;
    g_autofree char *options = g_strdup_printf("-print-before=%s -print-after=%s%s", pass->name,
                                               pass->name, stop ? stop : "");
    // `opt` reads only a whole module, but each run of the pass prints one, which can be too much.
    g_autofree char *whole = g_strconcat(options, " -print-module-scope", NULL);
    const Reach reach = stop ? IN_OPTIMISER : EVERYWHERE;
    g_autofree char *printed = ask(pipeline, whole, reach, functions);
    if (!printed)
        printed = ask(pipeline, options, reach, functions);
    g_autoptr(GPtrArray) dumps = split_runs(printed);
    const int runs = (int)dumps->len / 2;
    if (runs == 0)
        return (PassDumps){0};
    int run = stop || runs == 1 ? runs - 1 : find_run_held_back(pipeline, pass, options, functions);
    if (run == NO_INDEX || run >= runs)
        run = find_run_that_changes_most(dumps);
    char *const *pair = (char **)dumps->pdata + 2 * (gsize)run;
    // A listing of machine code is no MIR that llc reads.
    return (PassDumps){g_strdup(pair[0]), g_strdup(pair[1]),
                       strstr(pair[1], "# Machine code for") ? ".txt" : ".ll"};
}

const PassFamily clang_passes = {.list = list, .list_stops = list_stops, .dump = dump};
