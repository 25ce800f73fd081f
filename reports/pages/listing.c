#include "reports/pages/listing.h"

#include "matrix/diagnosis/rules/rule.h"
#include "matrix/each.h"

#include <string.h>

enum { LONGEST_LINE = 76, FARTHEST_ARM = 4 }; // columns, and lines of source
// A sample names the instruction after the one that took the time, so more is shown before it.
enum { LINES_BEFORE = 3, LINES_AFTER = 1 };
// A second loop is shown beside the chief one only with this much of the samples.
#define LEAST_FOR_SECOND 0.25

static void put_line(GString *out, const char *line)
{
    const gboolean fits = g_utf8_strlen(line, -1) <= LONGEST_LINE;
    const char *end = fits ? line + strlen(line) : g_utf8_offset_to_pointer(line, LONGEST_LINE - 2);
    g_string_append(g_string_append_len(out, line, end - line), fits ? "\n" : "..\n");
}

// Scheduling interleaves lines, whose text is needed only once: `quoted` has those given so far.
static void put_row(GString *out, const HotCode *hot, const Operation *operation,
                    const Instruction *before, GHashTable *quoted)
{
    const Instruction *row = operation->row;
    if (before && before->address + before->bytes != row->address)
        g_string_append(out, "        ...\n");
    if (row->line > 0 && row->line_file &&
        (!before || before->line != row->line || before->line_file != row->line_file)) {
        g_autofree char *file = g_path_get_basename(row->line_file);
        const gboolean is_new = row->source && g_hash_table_add(quoted, (gpointer)row->source);
        g_autofree char *line =
            g_strdup_printf("# %s:%d  %s", file, row->line, is_new ? row->source : "");
        put_line(out, g_strchomp(line));
    }
    const gint64 samples = hot_code_samples(hot, operation);
    g_autofree char *share =
        samples ? g_strdup_printf("%5.1f%%", 100.0 * (double)samples / (double)hot->samples)
                : g_strdup("");
    g_autofree char *line =
        g_strdup_printf("%6s %6" G_GINT64_MODIFIER "x:  %s", share, row->address, row->text);
    put_line(out, line);
}

// The operations of the region that are `shown`; with NULL, its whole symbol.
static void put_rows(GString *out, const HotCode *hot, guint index, const gboolean *shown)
{
    const MachineCode *code = hot->code;
    const Region *region = code_region(code, index);
    g_autoptr(GHashTable) quoted = g_hash_table_new(NULL, NULL);
    const Instruction *before = NULL;
    for (guint i = code_block(code, region->first_block)->first;
         i <= code_block(code, region->end_block - 1)->last; i++)
        if (!shown || (shown[i] && region_of(code, code_operation(code, i)) == region)) {
            put_row(out, hot, code_operation(code, i), before, quoted);
            before = code_operation(code, i)->row;
        }
}

typedef struct {
    const HotCode *hot;
    gboolean *shown; // by operation
    guint room;
} Choice;

// All of them, or none.
static void choose(Choice *choice, const GPtrArray *operations)
{
    const Operation *first = code_operation(choice->hot->code, 0);
    guint added = 0;
    pointers_for_each (const Operation, operation, operations)
        added += !choice->shown[operation - first];
    for (guint i = 0; added <= choice->room && i < operations->len; i++)
        choice->shown[(const Operation *)operations->pdata[i] - first] = TRUE;
    choice->room -= added <= choice->room ? added : 0;
}

static GPtrArray *operations_between(const MachineCode *code, guint first, guint last)
{
    GPtrArray *operations = g_ptr_array_new();
    for (guint i = first; i <= last; i++)
        g_ptr_array_add(operations, code_operation(code, i));
    return operations;
}

static int compare_samples(gconstpointer a, gconstpointer b, gpointer hot)
{
    return ORDER(hot_code_samples(hot, *(Operation *const *)b),
                 hot_code_samples(hot, *(Operation *const *)a));
}

static void choose_around(Choice *choice, const Operation *operation)
{
    const MachineCode *code = choice->hot->code;
    const BasicBlock *block = code_block(code, operation->block);
    const guint own = (guint)(operation - code_operation(code, 0));
    g_autoptr(GPtrArray) around = operations_between(
        code, own - MIN(own - block->first, LINES_BEFORE), MIN(own + LINES_AFTER, block->last));
    choose(choice, around);
}

// The hottest instructions first, then the rest of their blocks, then of their loops. `region`
// is the only one to choose from, or NO_INDEX for any.
static void choose_rows(Choice *choice, int region)
{
    const HotCode *hot = choice->hot;
    const MachineCode *code = hot->code;
    g_autoptr(GPtrArray) blocks = g_ptr_array_new();
    g_autoptr(GPtrArray) by_heat = g_ptr_array_new();
    for (guint i = 0; i < (region == NO_INDEX ? hot->hot_blocks : hot->blocks->len); i++) {
        BasicBlock *block = code_block(code, index_at(hot->blocks, i));
        if (region != NO_INDEX && (int)block->region != region)
            continue;
        g_ptr_array_add(blocks, block);
        g_ptr_array_extend_and_steal(by_heat, operations_between(code, block->first, block->last));
    }
    g_ptr_array_sort_with_data(by_heat, compare_samples, (gpointer)hot);
    for (guint i = 0; i < by_heat->len && hot_code_samples(hot, by_heat->pdata[i]); i++)
        choose_around(choice, by_heat->pdata[i]);
    for (int whole_loop = 0; whole_loop < 2; whole_loop++)
        pointers_for_each (const BasicBlock, block, blocks) {
            g_autoptr(GPtrArray) rest = whole_loop
                                            ? region_operations(code, block->region)
                                            : operations_between(code, block->first, block->last);
            choose(choice, rest);
        }
}

static gint64 region_samples(const HotCode *hot, guint region)
{
    gint64 samples = 0;
    owned_for_each (const Operation, operation, region_operations(hot->code, region))
        samples += hot_code_samples(hot, operation);
    return samples;
}

// NO_INDEX when none but `other` has `least` samples.
static int hottest_region(const HotCode *hot, int other, gint64 least)
{
    int hottest = NO_INDEX;
    for (guint i = 0; i < hot->hot_blocks; i++) {
        const guint region = code_block(hot->code, index_at(hot->blocks, i))->region;
        const gint64 samples = (int)region == other ? -1 : region_samples(hot, region);
        hottest = samples >= least ? (int)region : hottest;
        least = MAX(least, samples + 1);
    }
    return hottest;
}

// The region where most of the function's samples are, inlined or not; NO_INDEX if it has none.
static int home_of(const HotCode *hot, const char *function)
{
    const MachineCode *code = hot->code;
    g_autofree gint64 *samples = g_new0(gint64, code->regions->len);
    int home = NO_INDEX;
    array_for_each (const Operation, operation, code->operations) {
        const guint region = code_block(code, operation->block)->region;
        if (operation->row->function == function)
            samples[region] += hot_code_samples(hot, operation);
        if (samples[region] > (home == NO_INDEX ? 0 : samples[home]))
            home = (int)region;
    }
    return home;
}

// The instruction here that does the job of one of the other build, or NULL. A select may do that
// of a branch, and often has the line of one of its arms.
static const Operation *find_counterpart(const HotCode *hot, const Operation *other)
{
    const Operation *nearest = NULL;
    int distance = FARTHEST_ARM + 1;
    for (guint i = 0; i < hot->blocks->len; i++)
        operations_for_each (own, hot->code, code_block(hot->code, index_at(hot->blocks, i))) {
            if (own->source_line == other->source_line && own->classes == other->classes)
                return own;
            if (operation_is(other, CLASS_BRANCH) && operation_is(own, CLASS_CONDITIONAL_MOVE) &&
                own->row->line_file == other->row->line_file &&
                ABS(own->row->line - other->row->line) < distance) {
                nearest = own;
                distance = ABS(own->row->line - other->row->line);
            }
        }
    return nearest;
}

// They are shown whether or not there is room.
static void choose_named(Choice *choice, const Cause *cause)
{
    const MachineCode *code = choice->hot->code;
    const Evidence *evidence = &cause->evidence;
    for (guint i = 0; i <= MOST_BLAMED; i++) {
        const Operation *named = i < MOST_BLAMED ? evidence->named[i] : evidence->partner;
        if (named && i < MOST_BLAMED && !code_has_operation(code, named) &&
            (rule_blames_selection(cause->rule) || cause->kind == CAUSE_BRANCH))
            named = find_counterpart(choice->hot, named);
        if (!named || !code_has_operation(code, named))
            continue;
        choose_around(choice, named);
        choice->shown[named - code_operation(code, 0)] = TRUE;
    }
}

// The loop with the instruction to blame, or with the function, or else the hottest; then one more.
static void choose_loops(Choice *choice, const Operation *blamed, const char *function)
{
    const HotCode *hot = choice->hot;
    const MachineCode *code = hot->code;
    int chief = home_of(hot, function);
    chief = chief == NO_INDEX ? hottest_region(hot, NO_INDEX, 0) : chief;
    if (blamed && code_has_operation(code, blamed))
        chief = (int)block_of(code, blamed)->region;
    const int second =
        hottest_region(hot, chief, (gint64)(LEAST_FOR_SECOND * (double)hot->samples));
    // Half of the room is the second's, if it needs it.
    g_autoptr(GPtrArray) others =
        second == NO_INDEX ? NULL : region_operations(code, (guint)second);
    const guint kept = others ? MIN(others->len, choice->room / 2) : 0;
    g_autoptr(GPtrArray) whole = region_operations(code, (guint)chief);
    choice->room -= kept;
    choose(choice, whole);
    choose_rows(choice, chief);
    choice->room += kept;
    if (others) {
        choose(choice, others);
        choose_rows(choice, second);
    }
}

static void put_regions(GString *out, const HotCode *hot, const gboolean *shown)
{
    const MachineCode *code = hot->code;
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);

    gint64 left_out = hot->samples;
    // The hottest first, and then any that drew no sample but has a line to show.
    for (guint i = 0; i < hot->blocks->len + code->regions->len; i++) {
        const guint index = i < hot->blocks->len
                                ? code_block(code, index_at(hot->blocks, i))->region
                                : i - hot->blocks->len;
        if (!g_hash_table_add(listed, code_region(code, index)))
            continue;
        g_autoptr(GPtrArray) operations = region_operations(code, index);
        gint64 samples = 0;
        guint shown_count = 0;
        pointers_for_each (const Operation, operation, operations) {
            samples += hot_code_samples(hot, operation);
            shown_count += shown[operation - code_operation(code, 0)] ? 1 : 0;
            left_out -=
                shown[operation - code_operation(code, 0)] ? hot_code_samples(hot, operation) : 0;
        }
        if (shown_count == 0)
            continue;
        const char *extent = shown_count < operations->len ? "partly shown, " : "";
        g_autofree char *what =
            region_is_loop(code_region(code, index))
                ? g_strdup_printf("%sa loop of %u instructions in", extent, operations->len)
                : g_strdup_printf("%scode without a loop in", extent);
        g_autofree char *title = g_strdup_printf(
            "## %.0f%% of the samples: %s %s", 100.0 * (double)samples / (double)hot->samples, what,
            region_start(code, code_region(code, index))->symbol);
        put_line(g_string_append(out, out->len ? "\n" : ""), title);
        put_rows(out, hot, index, shown);
    }
    if (left_out * 100 >= hot->samples)
        g_string_append_printf(out, "\n## %.0f%% of the samples are on instructions not shown\n",
                               100.0 * (double)left_out / (double)hot->samples);
}

const char *say_listing(Document *document, const HotCode *hot, guint most_lines)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autofree gboolean *shown = g_new0(gboolean, hot->code->operations->len);
    choose_rows(&(Choice){hot, shown, most_lines}, NO_INDEX);
    put_regions(out, hot, shown);
    return say(document, "%s", out->str);
}

const char *say_chief_loops(Document *document, const HotCode *hot, const GArray *causes,
                            const char *function, guint most_lines)
{
    g_autoptr(GString) out = g_string_new(NULL);
    g_autofree gboolean *shown = g_new0(gboolean, hot->code->operations->len);
    Choice choice = {hot, shown, most_lines};
    array_for_each (const Cause, cause, causes)
        choose_named(&choice, cause);
    choose_loops(&choice, causes->len ? g_array_index(causes, Cause, 0).evidence.at : NULL,
                 function);
    put_regions(out, hot, shown);
    return say(document, "%s", out->str);
}

const char *say_whole_listing(Document *document, const HotCode *hot)
{
    enum { MOST_HOT_LINES = 400 };
    const MachineCode *code = hot->code;
    g_autoptr(GString) out = g_string_new(say_listing(document, hot, MOST_HOT_LINES));
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < hot->hot_blocks; i++) {
        const guint symbol =
            code_region(code, code_block(code, index_at(hot->blocks, i))->region)->symbol;
        if (!g_hash_table_add(listed, code_region(code, symbol)))
            continue;
        g_string_append_printf(out, "\n## All of %s\n",
                               region_start(code, code_region(code, symbol))->symbol);
        put_rows(out, hot, symbol, NULL);
    }
    return say(document, "%s", out->str);
}
