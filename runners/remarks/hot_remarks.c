#include "runners/remarks/hot_remarks.h"

#include "matrix/diagnosis/profile.h"
#include "matrix/each.h"
#include "matrix/owner.h"
#include "matrix/paths.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/binary/names.h"
#include "runners/builds/pgo/functions.h"

#include <string.h>

#define LEAST_SHARE 0.002
enum { MOST_ON_A_TOPIC = 24, LONGEST_TEXT = 240 };
// No compiler takes code for cold that runs more than this share as often as the hottest.
enum { SELDOM_ONE_IN = 100 };

typedef struct {
    const char *name, *file; // interned
    GPtrArray *symbols;      // interned: its bodies in any cell, demangled
    int first_line, last_line;
    GHashTable *sampled_lines; // their numbers
    guint remarks[REMARK_OTHER + 1];
} HotFunction;

struct HotRemarks {
    GHashTable *by_bare_name; // interned, to a GPtrArray of HotFunction
    GPtrArray *functions;
    GHashTable *told;
    GArray *remarks;
};

static GPtrArray *namesakes(const HotRemarks *hot, const char *name)
{
    g_autofree char *bare = name_bare(name);
    return g_hash_table_lookup(hot->by_bare_name, bare);
}

static HotFunction *find_or_add(HotRemarks *hot, const char *name, const char *file)
{
    GPtrArray *same = namesakes(hot, name);
    if (!same)
        g_hash_table_insert(hot->by_bare_name, name_bare(name), same = g_ptr_array_new());
    HotFunction wanted = {
        .name = g_intern_string(name), .file = g_intern_string(file), .first_line = G_MAXINT};
    pointers_for_each (HotFunction, function, same)
        if (function->name == wanted.name && function->file == wanted.file)
            return function;
    wanted.symbols = g_ptr_array_new();
    wanted.sampled_lines = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(same, g_memdup2(&wanted, sizeof wanted));
    g_ptr_array_add(hot->functions, same->pdata[same->len - 1]);
    return same->pdata[same->len - 1];
}

DEFINE_FREE(HotFunction, hot_function_free, symbols, sampled_lines)

static void add_cell(HotRemarks *hot, const CellResults *cell)
{
    const double total = (double)profile_samples(cell->profile);
    array_for_each (const ProfileRow, row, cell->profile)
        if (row->in_program && (double)row->samples >= LEAST_SHARE * total) {
            find_or_add(hot, row->function, row->file);
            pointers_add_once(find_or_add(hot, row->host, row->host_file)->symbols, row->symbol);
        }
    const Instruction *last = NULL;
    array_for_each (const Instruction, row, cell->instructions) {
        // A sample names the instruction after the one that took the time.
        const gboolean is_sampled =
            row->samples || (row_index + 1 < cell->instructions->len && row[1].samples);
        if (row->line <= 0 || row->line_file != row->file ||
            (!is_sampled && last && last->line == row->line && last->function == row->function) ||
            !namesakes(hot, row->function))
            continue;
        last = row;
        HotFunction *function = find_or_add(hot, row->function, row->file);
        function->first_line = MIN(function->first_line, row->line);
        function->last_line = MAX(function->last_line, row->line);
        if (is_sampled)
            g_hash_table_add(function->sampled_lines, GINT_TO_POINTER(row->line));
    }
}

HotRemarks *hot_remarks_new(const WorkloadResults *workload)
{
    HotRemarks *hot = NEW(HotRemarks, word_table_new((GDestroyNotify)g_ptr_array_unref),
                          g_ptr_array_new_with_free_func((GDestroyNotify)hot_function_free),
                          word_table_new(NULL), g_array_new(FALSE, FALSE, sizeof(Remark)));
    for (guint cell = 0; cell < workload->cell_count; cell++)
        if (workload->cells[cell].instructions->len)
            add_cell(hot, &workload->cells[cell]);
    return hot;
}

void hot_remarks_free(HotRemarks *hot)
{
    RELEASE(hot, by_bare_name, functions, told, remarks);
    g_free(hot);
}

static void note(HotRemarks *hot, HotFunction *function, RemarkTopic topic, const char *text)
{
    if ((function->remarks[topic] == MOST_ON_A_TOPIC && topic != REMARK_OTHER) ||
        !g_hash_table_add(hot->told, g_strdup_printf("%p %s", (void *)function, text)))
        return;
    function->remarks[topic]++;
    g_autofree char *brief =
        g_strdup_printf("%.*s%s", LONGEST_TEXT, text, strlen(text) > LONGEST_TEXT ? "..." : "");
    g_array_append_vals(
        hot->remarks, &(Remark){topic, function->name, function->file, g_intern_string(brief)}, 1);
}

// Where the compiler names a function by its symbol, that settles it, even for a lambda.
static gboolean has_symbol(const HotFunction *function, const char *readable)
{
    const char *end = strrchr(readable, ')');
    const gsize length = end ? (gsize)(end - readable) + strcspn(end, ".") : 0;
    pointers_for_each (const char, symbol, function->symbols)
        if (end && strncmp(symbol, readable, length) == 0 &&
            (!symbol[length] || symbol[length] == '.'))
            return TRUE;
    return FALSE;
}

// 0 when the compiler cannot have meant this function. Its exact name counts most, then its file.
static double fit(const HotFunction *function, const char *name, const char *path)
{
    enum { FOR_SYMBOL = 1000 };
    g_autofree char *readable = g_str_has_prefix(name, "_Z") ? name_readable(name) : g_strdup(name);
    const gboolean exact = has_symbol(function, readable) ||
                           (strchr(readable, '(') && strcmp(function->name, readable) == 0);
    const double likeness = exact ? FOR_SYMBOL : name_likeness(function->name, readable);
    const gboolean same_file = path && function->file && paths_may_be_one(function->file, path);
    return likeness > 0 && same_file ? likeness + paths_shared_ending(function->file, path)
                                     : likeness;
}

gboolean hot_remarks_about_function(HotRemarks *hot, RemarkTopic topic, const char *function,
                                    const char *path, const char *text)
{
    const GPtrArray *same = namesakes(hot, function);
    HotFunction *chosen = NULL;
    double best = 0;
    for (guint i = 0; same && i < same->len; i++) {
        const double score = fit(same->pdata[i], function, path);
        // What may as well be about another is said of neither.
        if (score >= best)
            chosen = score > best ? same->pdata[i] : NULL;
        best = MAX(best, score);
    }
    if (chosen)
        note(hot, chosen, topic, text);
    return best > 0;
}

void hot_remarks_about_line(HotRemarks *hot, RemarkTopic topic, const char *path, int line,
                            const char *symbol, const char *text)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    double best = 0;
    pointers_for_each (HotFunction, function, hot->functions) {
        if (line < function->first_line || line > function->last_line ||
            !paths_may_be_one(function->file, path) ||
            (topic == REMARK_OTHER &&
             !g_hash_table_contains(function->sampled_lines, GINT_TO_POINTER(line))))
            continue;
        // A lambda's lines lie within those of the function around it, and a template's
        // instances share theirs.
        const double score =
            function->first_line + (symbol ? MIN(fit(function, symbol, NULL), 1) / 2 : 0);
        if (score > best)
            g_ptr_array_set_size(chosen, 0);
        if (score >= best)
            g_ptr_array_add(chosen, function);
        best = MAX(best, score);
    }
    g_autofree char *file = g_path_get_basename(path);
    g_autofree char *placed = g_strdup_printf("%s:%d: %s", file, line, text);
    pointers_for_each (HotFunction, function, chosen)
        note(hot, function, topic, placed);
}

// The largest count of the records that fit the function best; FALSE when none fits.
static gboolean find_peak(const HotFunction *function, const GPtrArray *records, guint64 *peak)
{
    // Clang files what a header defines under the source that included it.
    g_autofree char *source =
        pattern_capture("(?i)(\\.(?:c|cc|cp|cpp|cxx|c\\+\\+|f\\d*|for))$", function->file);
    double best = 0;
    for (guint i = 0; records && i < records->len; i++) {
        const TrainedFunction *record = records->pdata[i];
        if (source && *record->file && !paths_may_be_one(function->file, record->file))
            continue;
        const double score = fit(function, record->name, record->file);
        if (score >= best)
            *peak = score > best ? record->peak : MAX(*peak, record->peak);
        best = MAX(best, score);
    }
    return best > 0;
}

void hot_remarks_about_training(HotRemarks *hot, const GArray *trained)
{
    g_autoptr(GHashTable) records =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    guint64 most = 0;
    array_for_each (TrainedFunction, record, trained) {
        most = MAX(most, record->peak);
        GPtrArray *same = namesakes(hot, record->name);
        if (same && !g_hash_table_contains(records, same))
            g_hash_table_insert(records, same, g_ptr_array_new());
        if (same)
            g_ptr_array_add(g_hash_table_lookup(records, same), record);
    }
    pointers_for_each (HotFunction, function, hot->functions) {
        guint64 peak = 0;
        if (!find_peak(function, g_hash_table_lookup(records, namesakes(hot, function->name)),
                       &peak))
            continue;
        g_autofree char *seldom =
            g_strdup_printf("its largest count in training is %" G_GUINT64_FORMAT
                            ", and the program's is %" G_GUINT64_FORMAT,
                            peak, most);
        if (peak == 0)
            note(hot, function, REMARK_UNTRAINED, "every count in its profile is zero");
        else if (peak < most / SELDOM_ONE_IN)
            note(hot, function, REMARK_SELDOM, seldom);
    }
}

GArray *hot_remarks_take(HotRemarks *hot)
{
    GArray *remarks = hot->remarks;
    hot->remarks = g_array_new(FALSE, FALSE, sizeof(Remark));
    g_hash_table_remove_all(hot->told);
    pointers_for_each (HotFunction, function, hot->functions)
        memset(function->remarks, 0, sizeof function->remarks);
    return remarks;
}
