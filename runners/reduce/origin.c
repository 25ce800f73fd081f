#include "runners/reduce/origin.h"

#include "matrix/diagnosis/hot_code.h"
#include "matrix/each.h"
#include "matrix/options/options.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/binary/names.h"
#include "runners/builds/family.h"
#include "runners/process/folder.h"
#include "runners/reduce/blocks.h"
#include "runners/search/watch.h"

#include <string.h>

static const Unit *unit_of_block(const Origin *origin, guint block)
{
    const MachineCode *code = origin->code;
    const char *symbol = code_operation(code, code_block(code, block)->first)->row->symbol;
    array_for_each (const ProfileRow, row, code->records->profile)
        if (row->symbol == symbol && row->host_file)
            return units_find(origin->replay->units, row->host_file);
    return NULL;
}

static void add_unit(Origin *origin, const Unit *unit)
{
    const Unit *first = origin->units->len ? origin->units->pdata[0] : unit;
    if (unit && source_language(unit->source) == source_language(first->source) &&
        !g_ptr_array_find(origin->units, unit, NULL))
        g_ptr_array_add(origin->units, (gpointer)unit);
}

static void find_units(Origin *origin, const Search *search, const GArray *blocks)
{
    const Unit *blamed = units_find(origin->replay->units, search->diagnosis->host_file);
    array_for_each (const guint, block, blocks)
        if (unit_of_block(origin, *block) == blamed)
            add_unit(origin, blamed);
    array_for_each (const guint, block, blocks)
        add_unit(origin, unit_of_block(origin, *block));
    if (origin->units->len == 0 && search->watched) {
        g_autoptr(GPtrArray) watched =
            watch_units(origin->replay, search->assessment, search->spec.pair, search->diagnosis,
                        WORDS(search->watched));
        add_unit(origin, watched->len ? watched->pdata[0] : NULL);
    }
}

// Without LTO, another file's code can be no part of this one's compile.
static void keep_to_one_unit(Origin *origin, GArray *blocks)
{
    g_ptr_array_set_size(origin->units, MIN((gint)origin->units->len, 1));
    for (guint i = blocks->len; i-- > 0;) {
        const Unit *unit = unit_of_block(origin, index_at(blocks, i));
        if (unit && unit != origin->units->pdata[0])
            g_array_remove_index(blocks, i);
    }
}

// Adds the hot blocks of a function that a cause names, unless there is some of it already.
static void add_named(Origin *origin, GArray *blocks, const char *function, gboolean keeps)
{
    g_autoptr(HotCode) hot = function ? hot_code_new(origin->code, function, NULL) : NULL;
    if (!hot || blocks_hold(origin->code, blocks, function))
        return;
    origin->named = function;
    for (guint i = 0; keeps && i < hot->hot_blocks; i++) {
        cell_list_add(blocks, index_at(hot->blocks, i));
        add_unit(origin, unit_of_block(origin, index_at(hot->blocks, i)));
    }
}

static void add_inlined_units(Origin *origin, const GArray *blocks)
{
    array_for_each (const guint, index, blocks) {
        const BasicBlock *block = code_block(origin->code, *index);
        for (guint i = block->first; i <= block->last; i++)
            add_unit(origin,
                     units_find(origin->replay->units, code_operation(origin->code, i)->row->file));
    }
}

void origin_init(Origin *origin, const Search *search, Side side, gboolean keeps_named)
{
    const Site *site = search->diagnosis->site;
    const SiteSide *own = side == SIDE_BASE ? &site->base : &site->cell;
    const Build *build = search_build(search, side);
    const gboolean has_lto = build->recipe->lto != LTO_OFF;
    *origin = (Origin){build, replay_new(build), g_ptr_array_new(), .code = own->code};
    g_autoptr(GArray) blocks = blocks_choose(search->diagnosis, side);
    find_units(origin, search, blocks);
    if (!has_lto)
        keep_to_one_unit(origin, blocks);
    array_for_each (const Cause, cause, search->diagnosis->causes) {
        add_named(origin, blocks, cause->function, keeps_named);
        add_named(origin, blocks, cause->evidence.other, keeps_named);
    }
    if (has_lto)
        add_inlined_units(origin, blocks);
    origin->hot_units = origin->units->len;
    pointers_for_each (const Unit, unit, origin->replay->units)
        if (has_lto && origin->hot_units)
            add_unit(origin, unit);
    origin->blocks = blocks_describe(origin->code, blocks);
}

void origin_add_used(const Origin *origin, char ***names)
{
    g_auto(GStrv) hot = g_new0(char *, 1);
    blocks_add_functions(origin->blocks, &hot);
    words_extend(names, WORDS(hot));
    const GArray *rows = origin->code->records->instructions;
    array_for_each (const Instruction, row, rows) {
        if (row_index > 0 && row->function == row[-1].function && row->symbol == row[-1].symbol)
            continue;
        g_autofree char *host = name_bare(row->symbol);
        g_autofree char *name = name_bare(row->function);
        if (g_strv_contains(WORDS(hot), host) && !g_strv_contains(WORDS(*names), name))
            words_append(names, name);
    }
}

void origin_give_flags(const Origin *origin, CaseSide *side)
{
    const Build *build = origin->build;
    const Unit *unit = origin->units->pdata[0];
    char **driver = build->toolchain->drivers[source_language(unit->source)];
    g_auto(GStrv) words = call_variation(unit->call, unit->source);
    words_extend(&side->driver, WORDS(driver));
    words_extend(&side->environment, WORDS(unit->call->environment));
    options_for_each (flag, words + MIN(g_strv_length(driver), g_strv_length(words))) {
        const OptionPhase phase = option_phase(*flag);
        // Old code may not compile without one that turns an error off.
        if (phase != OPTION_CODE && phase != OPTION_LANGUAGE && phase != OPTION_TOOLS &&
            !g_str_has_prefix(*flag, "-Wno-"))
            continue;
        // Whoever reads the case has another CPU.
        const char *cpu =
            g_str_has_suffix(*flag, "=native") ? toolchain_native(build->toolchain) : NULL;
        g_autofree char *own = cpu ? pattern_replace("native$", *flag, cpu) : g_strdup(*flag);
        words_add(&side->flags, own, option_length(flag) == 2 ? flag[1] : NULL, NULL);
    }
}

void origin_give_link(const Origin *origin, CaseSide *side)
{
    const Call *link = origin->replay->calls->pdata[origin->replay->calls->len - 1];
    side->is_linked = TRUE;
    options_for_each (flag, link->argv)
        if (globs_match("-flto* -fuse-ld=* -static -no-pie -pthread -l?* -Wl,-plugin-opt=-*",
                        *flag))
            words_append(&side->link, *flag);
}

GBytes *origin_profile(const Origin *origin, guint count)
{
    GByteArray *joined = g_byte_array_new();
    g_autoptr(GPtrArray) files = build_files(origin->build, "\\.gcda$");
    for (guint i = 0; i < count; i++) {
        const Unit *unit = origin->units->pdata[i];
        g_autofree char *stem =
            pattern_capture("([^/]*)\\.[^./]*$", unit->object ? unit->object : unit->path);
        g_autofree char *pattern = g_strdup_printf("[/#-]\\Q%s\\E\\.gcda$", stem ? stem : "");
        pointers_for_each (const char, file, files)
            if (g_regex_match_simple(pattern, file, G_REGEX_RAW, 0))
                gcc_join_profile(joined, file, origin->build->toolchain->major);
    }
    return g_byte_array_free_to_bytes(joined);
}

// Leaves in the file at `path` the module as it is once the profile has been read.
static gboolean write_module(const Origin *origin, guint unit, const char *path, GError **error)
{
    const gboolean front_end = origin->build->recipe->front_end;
    const char *reader = front_end ? "-Xclang" : "-mllvm";
    const char *option =
        front_end ? "-disable-llvm-passes" : "-print-after=pgo-instr-use,sample-profile";
    g_autofree char *said =
        replay_compile_now(origin->replay, origin->units->pdata[unit],
                           (const char *[]){"-g0", "-w", "-S", "-emit-llvm", "-fno-lto",
                                            "-fno-discard-value-names", reader, option, NULL},
                           path, error);
    if (!said || front_end)
        return said != NULL;
    const char *start = strstr(said, "; ModuleID"),
               *end = start ? strstr(start, "*** IR Dump") : NULL;
    return start && g_file_set_contents(path, start, end ? end - start : -1, error);
}

char *origin_ir(const Origin *origin, guint count, GError **error)
{
    g_autoptr(Scratch) folder = scratch_new(error);
    g_autofree char *link = toolchain_program(origin->build->toolchain, "llvm-link");
    g_auto(GStrv) argv = NULL;
    words_add(&argv, link ? link : "llvm-link", "-S", "-o", "all.ll", NULL);
    for (guint i = 0; i < count; i++) {
        g_autofree char *path = folder ? g_strdup_printf("%s/%u.ll", folder, i) : NULL;
        if (!path || !write_module(origin, i, path, error))
            return NULL;
        words_append(&argv, path);
    }
    g_autofree char *said = child_query(WORDS(argv), folder);
    g_autofree char *all = g_build_filename(folder, "all.ll", NULL);
    return said ? file_read_text(all) : NULL;
}
