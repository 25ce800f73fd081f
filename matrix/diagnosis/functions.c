#include "matrix/diagnosis/functions.h"

#include "matrix/paths.h"
#include "matrix/suffixes.h"

#include <math.h>
#include <string.h>

#define LEAST_SHARE_OF_TIME 0.005
#define LEAST_SHARE_FOR_NEWS 0.01
// How far the inlined or cold fraction of a function's samples must move.
#define LEAST_MOVE 0.3
// How much of the hot code must become, or cease to be, vector instructions or stack traffic.
#define LEAST_WEIGHT 0.04
enum { FEWEST_SAMPLES_FOR_CODE = 12 };

// Both profiles, while they are added up.
typedef struct {
    const Contrast *contrast;
    GHashTable *functions; // a set of FunctionChange
    gboolean by_source;    // else one side lacks debug information, and both go by symbol
} FunctionTable;

static FunctionSide side_new(void)
{
    return (FunctionSide){.callees = g_array_new(FALSE, FALSE, sizeof(CallShare)),
                          .callers = g_array_new(FALSE, FALSE, sizeof(CallShare)),
                          .symbols = g_ptr_array_new()};
}

DEFINE_FREE(FunctionChange, function_free, base.symbols, base.callees, base.callers,
            (base.code, hot_code_free), cell.symbols, cell.callees, cell.callers,
            (cell.code, hot_code_free))

// Equal strings of the results share an address. Two statics of one name differ in their files.
static guint hash_function(gconstpointer data)
{
    const FunctionChange *function = data;
    return g_direct_hash(function->name) * 31 + g_direct_hash(function->file);
}

static gboolean same_function(gconstpointer a, gconstpointer b)
{
    const FunctionChange *x = a, *y = b;
    return x->name == y->name && x->file == y->file;
}

// Of the profile's files with a function of that name, the one most like `file`; or NULL.
static const char *nearest_file(const GArray *profile, const char *name, const char *file)
{
    const char *found = NULL;
    guint most = 0;
    array_for_each (const ProfileRow, row, profile) {
        const char *other = row->function == name ? row->file : row->host_file;
        if (!other || (row->function != name && row->host != name))
            continue;
        if (other == file)
            return file;
        if (paths_shared_ending(other, file) > most) {
            most = paths_shared_ending(other, file);
            found = other;
        }
    }
    return found;
}

// Prebuilt programs from two folders spell one file in two ways. The base's spelling is kept.
static const char *spell_as_base(const Contrast *contrast, const char *name, const char *file)
{
    if (!file || contrast->base->outcome.compiler)
        return file;
    const char *theirs = nearest_file(contrast->base->profile, name, file);
    return theirs && nearest_file(contrast->cell->profile, name, theirs) == file ? theirs : file;
}

static FunctionSide *side_of(const FunctionTable *table, const MachineCode *code, const char *name,
                             const char *file)
{
    const gboolean is_base = code == table->contrast->base_code;
    FunctionChange key = {.name = name};
    if (table->by_source)
        key.file = is_base ? file : spell_as_base(table->contrast, name, file);
    FunctionChange *function = g_hash_table_lookup(table->functions, &key);
    if (!function) {
        key.base = side_new();
        key.cell = side_new();
        g_hash_table_add(table->functions, function = g_memdup2(&key, sizeof key));
    }
    return is_base ? &function->base : &function->cell;
}

static void add_share(GArray *shares, const char *name, const char *object, gint64 samples)
{
    array_for_each (CallShare, known, shares)
        if (known->name == name && known->object == object) {
            known->samples += samples;
            return;
        }
    g_array_append_vals(shares, &(CallShare){name, object, samples, 0}, 1);
}

// The rows must come hottest first.
static void add_samples(FunctionSide *side, const ProfileRow *row, gboolean is_inlined)
{
    side->samples += row->samples;
    side->cold_samples += row->cold ? row->samples : 0;
    side->inlined_samples += is_inlined ? row->samples : 0;
    if (!side->hottest)
        side->hottest = row;
    if (is_inlined && !side->inlined_in)
        side->inlined_in = row->symbol;
    pointers_add_once(side->symbols, row->symbol);
    if (row->callee)
        add_share(side->callees, row->callee, row->callee_object, row->samples);
}

static void add_profile(const FunctionTable *table, const MachineCode *code)
{
    g_autoptr(GHashTable) hosts = g_hash_table_new(NULL, NULL); // of each body seen so far
    g_autoptr(GPtrArray) rows = profile_hottest_first(code->records->profile);
    pointers_for_each (const ProfileRow, row, rows) {
        FunctionSide *host = side_of(table, code, row->host, row->host_file);
        host->hosted_samples += row->samples;
        if (row->in_program && !symbol_has_suffix(row->symbol, SUFFIX_COLD) &&
            g_hash_table_lookup(hosts, row->symbol) != host) {
            g_hash_table_insert(hosts, (gpointer)row->symbol, host);
            host->bodies++;
            host->clones += symbol_has_suffix(row->symbol, SUFFIX_CLONE) ? 1 : 0;
        }
        if (row->samples && table->by_source)
            add_samples(side_of(table, code, row->function, row->file), row, row->inlined);
        else if (row->samples)
            add_samples(host, row, FALSE);
    }
}

// How much a fraction of the function's samples rose; 0 unless that is large and beyond chance.
static double rise(const FunctionChange *function, gint64 base_part, gint64 cell_part)
{
    const double before = (double)function->base.samples, after = (double)function->cell.samples;
    const double move = (double)cell_part / after - (double)base_part / before;
    const double pooled = (double)(base_part + cell_part) / (before + after);
    const double error = sqrt(pooled * (1 - pooled) * (1 / before + 1 / after));
    return fabs(move) >= LEAST_MOVE && fabs(move) > FUNCTION_STANDARD_ERRORS * error ? move : 0;
}

static gboolean is_notable(const Contrast *contrast, gint64 base_samples, gint64 samples)
{
    return (double)base_samples >= LEAST_SHARE_FOR_NEWS * contrast->base_code->samples ||
           (double)samples >= LEAST_SHARE_FOR_NEWS * contrast->cell_code->samples;
}

// Whether `side` has no trace of the function, and too little stripped code to hide that time in.
static gboolean is_absent(const FunctionSide *side, const MachineCode *code, double time)
{
    return side->samples + side->hosted_samples == 0 &&
           code->time * profile_unnamed_share(code->records->profile) < time;
}

static guint news_in_samples(const Contrast *contrast, const FunctionChange *function)
{
    const FunctionSide *before = &function->base, *after = &function->cell;
    guint news = 0;
    if (function->name[0] == '[')
        return news;
    if (function->beyond_noise && is_absent(before, contrast->base_code, after->time))
        news |= FUNCTION_NEW;
    if (function->beyond_noise && is_absent(after, contrast->cell_code, before->time))
        news |= FUNCTION_GONE;
    if (before->bodies && after->bodies && before->bodies != after->bodies &&
        before->clones != after->clones &&
        is_notable(contrast, before->hosted_samples, after->hosted_samples))
        news |= FUNCTION_CLONES;
    if (!before->samples || !after->samples ||
        !is_notable(contrast, before->samples, after->samples))
        return news;
    const double inlining = rise(function, before->inlined_samples, after->inlined_samples);
    if (inlining != 0)
        news |= inlining > 0 ? FUNCTION_INLINED : FUNCTION_OUTLINED;
    if (rise(function, before->cold_samples, after->cold_samples) > 0)
        news |= FUNCTION_COLD;
    return news;
}

static guint news_in_code(const HotCode *before, const HotCode *after)
{
    if (!hot_code_has_classes(before) || !hot_code_has_classes(after) ||
        MIN(before->samples, after->samples) < FEWEST_SAMPLES_FOR_CODE)
        return 0;
    guint news = 0;
    if (!before->vector_bits && after->vector_bits &&
        hot_code_count(after, CLASS_VECTOR, 0).weight >= LEAST_WEIGHT)
        news |= FUNCTION_VECTORISED;
    if (!after->vector_bits && before->vector_bits &&
        hot_code_count(before, CLASS_VECTOR, 0).weight >= LEAST_WEIGHT)
        news |= FUNCTION_UNVECTORISED;
    const ClassCount was = hot_code_count(before, CLASS_SPILL | CLASS_RELOAD, 0),
                     is = hot_code_count(after, CLASS_SPILL | CLASS_RELOAD, 0);
    if (is.weight - was.weight >= 2 * LEAST_WEIGHT && is.weight >= 1.5 * was.weight &&
        is.count > was.count)
        news |= FUNCTION_SPILLS;
    return news;
}

static void weigh(const Contrast *contrast, FunctionChange *function, double ratio_error)
{
    const double before = (double)function->base.samples * contrast->base_code->sample_time,
                 after = (double)function->cell.samples * contrast->cell_code->sample_time;
    const double error = hypot(contrast_error(contrast, before, after), after * ratio_error);
    function->base.time = before;
    function->cell.time = after;
    function->beyond_noise = fabs(after - before) > FUNCTION_STANDARD_ERRORS * error &&
                             fabs(after - before) > LEAST_SHARE_OF_TIME;
    function->news = news_in_samples(contrast, function);
}

static int compare_shares(gconstpointer a, gconstpointer b)
{
    const CallShare *x = a, *y = b;
    return x->samples != y->samples ? ORDER(y->samples, x->samples) : strcmp(x->name, y->name);
}

static void finish_shares(GArray *shares, const MachineCode *code)
{
    array_for_each (CallShare, share, shares)
        share->time = (double)share->samples * code->sample_time;
    g_array_sort(shares, compare_shares);
}

// Adds what is worth working out only for a function that changed.
static void describe_side(FunctionSide *side, const FunctionChange *function,
                          const MachineCode *code)
{
    if (!side->hottest)
        return;
    const char *file = function->file ? side->hottest->file : NULL; // as this side spells it
    const GArray *calls = code->records->calls;
    array_for_each (const CallNode, end, calls) {
        const CallNode *owner = end;
        while (!owner->in_program && owner->caller >= 0)
            owner = &g_array_index(calls, CallNode, owner->caller);
        if (!end->samples || owner->function != function->name || (file && owner->file != file) ||
            owner->caller < 0)
            continue;
        const CallNode *caller = &g_array_index(calls, CallNode, owner->caller);
        add_share(side->callers, caller->function, caller->object, end->samples);
    }
    finish_shares(side->callers, code);
    finish_shares(side->callees, code);
    side->code = hot_code_new(code, function->name, file);
}

static int compare_sizes(gconstpointer a, gconstpointer b)
{
    const FunctionChange *x = *(FunctionChange *const *)a, *y = *(FunctionChange *const *)b;
    const int by_size = ORDER(fabs(function_growth(y)), fabs(function_growth(x)));
    if (by_size)
        return by_size;
    return x->name != y->name ? strcmp(x->name, y->name) : g_strcmp0(x->file, y->file);
}

GPtrArray *functions_compare(const Contrast *contrast, double ratio_error)
{
    GPtrArray *changed = g_ptr_array_new_with_free_func((GDestroyNotify)function_free);
    if (contrast->base_code->samples == 0 || contrast->cell_code->samples == 0)
        return changed;
    g_autoptr(GHashTable) functions = g_hash_table_new(hash_function, same_function);
    const FunctionTable table = {contrast, functions,
                                 profile_has_debug_info(contrast->base->profile) &&
                                     profile_has_debug_info(contrast->cell->profile)};
    add_profile(&table, contrast->base_code);
    add_profile(&table, contrast->cell_code);

    table_for_each (key, value, functions) {
        FunctionChange *function = value;
        weigh(contrast, function, ratio_error);
        if (!function->beyond_noise && !function->news) {
            function_free(function);
            continue;
        }
        describe_side(&function->base, function, contrast->base_code);
        describe_side(&function->cell, function, contrast->cell_code);
        if (function->beyond_noise)
            function->news |= news_in_code(function->base.code, function->cell.code);
        g_ptr_array_add(changed, function);
    }
    g_ptr_array_sort(changed, compare_sizes);
    return changed;
}

const FunctionChange *functions_most_slowed(const GPtrArray *functions)
{
    pointers_for_each (const FunctionChange, function, functions)
        if (function->beyond_noise && function_growth(function) > 0 &&
            function->cell.hottest->in_program && function->name[0] != '[')
            return function;
    return NULL;
}

double call_time(const GArray *shares, const char *name)
{
    array_for_each (const CallShare, share, shares)
        if (share->name == name)
            return share->time;
    return 0;
}
