#include "reports/analysis/diff.h"

#include "matrix/diagnosis/functions.h"
#include "matrix/each.h"
#include "matrix/sort.h"
#include "matrix/suffixes.h"
#include "matrix/words.h"
#include "reports/analysis/counts.h"

#include <math.h>
#include <string.h>

// A count scaled up from less of the run than this is too rough to reason from.
#define LEAST_RUNNING 0.1
#define LEAST_SHARE 0.002
// Samples compare only when each stands for about as many events on both sides.
#define MOST_RATE_GAP 0.03

typedef struct {
    double listed;
    double samples, events; // of the whole profile
    gboolean has_samples;   // on every row
} ProfileTotals;

// The bodies of one function, or its cold parts.
typedef struct {
    const char *name;
    gboolean cold;
    GPtrArray *sides[2]; // of PerfEntry
} Bodies;

static ProfileTotals totals_of(const PerfProfile *profile)
{
    double share = 0, samples = 0, period = 0;
    array_for_each (const PerfEntry, entry, profile->entries) {
        share += entry->share;
        samples += entry->samples;
        period += entry->period;
    }
    const double listed = share > 0 ? fmin(share, 1) : NAN;
    const gboolean has_samples = samples > 0 && share > 0;
    // The heading's count is exact below a thousand.
    const gboolean scale_up =
        has_samples && !(profile->samples < 1000 && profile->samples >= samples);
    const double events = profile->event_count > 0 ? profile->event_count : period / listed;
    return (ProfileTotals){fmin(share, 1), scale_up ? samples / listed : profile->samples, events,
                           has_samples};
}

// How precisely an event was sampled does not change what it counts.
static gboolean same_event(const char *a, const char *b)
{
    if (!a || !b)
        return TRUE;
    const EventName x = event_name_split(a), y = event_name_split(b);
    return x.core == y.core && x.modifiers == y.modifiers &&
           (x.event == y.event || (event_is_clock(a) && event_is_clock(b)));
}

static ProfileUnit choose_unit(const ProfileChange *change, const ProfileTotals *base,
                               const ProfileTotals *totals)
{
    const double rate_gap = (totals->events / totals->samples) / (base->events / base->samples) - 1;
    const char *event = change->after->event;
    if (change->different_events)
        return UNIT_SHARE;
    if (base->has_samples && totals->has_samples && !(fabs(rate_gap) > MOST_RATE_GAP))
        return UNIT_SAMPLES;
    if (base->events > 0 && totals->events > 0)
        return event && event_is_clock(event) ? UNIT_SECONDS : UNIT_EVENTS;
    return UNIT_SHARE;
}

static double total_in(ProfileUnit unit, const ProfileTotals *totals)
{
    const double values[] = {1, totals->samples, totals->events, totals->events / 1e9};
    return values[unit];
}

static double amount_of(const PerfEntry *entry, ProfileUnit unit, double total)
{
    if (!entry)
        return NAN;
    if (unit == UNIT_SAMPLES)
        return entry->samples;
    if (unit == UNIT_SHARE || isnan(entry->period))
        return entry->share * total;
    return unit == UNIT_SECONDS ? entry->period / 1e9 : entry->period;
}

DEFINE_FREE(Bodies, bodies_free, sides[0], sides[1])

static GPtrArray *gather_bodies(const ProfileChange *change)
{
    GPtrArray *functions = g_ptr_array_new_with_free_func((GDestroyNotify)bodies_free);
    g_autoptr(GHashTable) known = word_table_new(NULL);
    const PerfProfile *sides[] = {change->before, change->after};
    for (int side = change->before ? 0 : 1; side < 2; side++)
        array_for_each (PerfEntry, entry, sides[side]->entries) {
            const gboolean is_symbol = sides[side]->by_symbol;
            g_autofree char *origin = is_symbol ? symbol_without_suffixes(entry->name) : NULL;
            const char *name = g_intern_string(is_symbol ? origin : entry->name);
            const gboolean cold = is_symbol && symbol_has_suffix(entry->name, SUFFIX_COLD);
            char *key = g_strdup_printf("%d%s", cold, name);
            Bodies *bodies = g_hash_table_lookup(known, key);
            if (!bodies) {
                bodies = NEW(Bodies, name, cold, {g_ptr_array_new(), g_ptr_array_new()});
                g_ptr_array_add(functions, bodies);
            }
            g_hash_table_insert(known, key, bodies);
            g_ptr_array_add(bodies->sides[side], entry);
        }
    return functions;
}

static double variance_of(const PerfEntry *entry, double amount, const ProfileTotals *totals)
{
    if (!entry)
        return 0;
    const double samples = isnan(entry->samples) ? entry->share * totals->samples : entry->samples;
    return isnan(samples) ? NAN : amount * amount / fmax(samples, 1);
}

static EntryChange compare_entries(const ProfileChange *profile, const PerfEntry *base,
                                   const PerfEntry *entry, const ProfileTotals totals[2])
{
    EntryChange change = {.base = base,
                          .entry = entry,
                          .base_amount = amount_of(base, profile->unit, profile->base_total),
                          .amount = amount_of(entry, profile->unit, profile->total)};
    change.noise =
        FUNCTION_STANDARD_ERRORS * sqrt(variance_of(base, change.base_amount, &totals[0]) +
                                        variance_of(entry, change.amount, &totals[1]));
    change.change = change.amount - change.base_amount;
    if (!profile->before || (base && entry))
        return change;
    // All of it could hide in the rows that the other side leaves out, unless they hold much less.
    const double room = base ? (1 - profile->listed) * profile->total
                             : (1 - profile->base_listed) * profile->base_total;
    if (fmax(change.base_amount, change.amount) <= 4 * room) {
        change.state = ENTRY_UNLISTED;
        return change;
    }
    change.state = base ? ENTRY_GONE : ENTRY_NEW;
    change.change = base ? -change.base_amount : change.amount;
    return change;
}

POINTER_SORT_KEY(largest_entry_first, PerfEntry, item->share, FALLING)
SORT_KEY(largest_function_first, CloneChange, item->amount, FALLING)

// Clone numbers mean nothing across builds, so the largest is set against the largest.
static void add_bodies(ProfileChange *profile, Bodies *bodies, const ProfileTotals totals[2])
{
    GPtrArray *before = bodies->sides[0], *after = bodies->sides[1];
    g_ptr_array_sort(before, largest_entry_first);
    g_ptr_array_sort(after, largest_entry_first);
    CloneChange clones = {bodies->name, before->len, after->len, 0, 0};
    gboolean certain = TRUE;
    for (guint i = 0; i < MAX(before->len, after->len); i++) {
        const PerfEntry *base = i < before->len ? before->pdata[i] : NULL;
        const PerfEntry *entry = i < after->len ? after->pdata[i] : NULL;
        EntryChange change = compare_entries(profile, base, entry, totals);
        change.function = bodies->name;
        g_array_append_val(profile->entries, change);
        clones.base_amount += fmax(change.base_amount, 0);
        clones.amount += fmax(change.amount, 0);
        certain &= change.state == ENTRY_KEPT ||
                   (fabs(change.change) >= LEAST_SHARE * profile->base_total &&
                    !(fabs(change.change) <= change.noise));
    }
    if (before->len && after->len && before->len != after->len && certain && !bodies->cold)
        g_array_append_val(profile->clones, clones);
}

static double size_of(const EntryChange *change)
{
    return isnan(change->change) ? fmax(change->base_amount, change->amount) : fabs(change->change);
}

static int compare_sizes(gconstpointer a, gconstpointer b)
{
    const int by_size = ORDER(size_of(b), size_of(a));
    return by_size ? by_size : strcmp(entry_change_name(a), entry_change_name(b));
}

static void add_row(Results *cells, guint side, const char *symbol, const char *function,
                    gint64 samples)
{
    const ProfileRow row = {"",
                            symbol,
                            function,
                            .function = function,
                            .in_program = TRUE,
                            .cold = symbol_has_suffix(symbol, SUFFIX_COLD),
                            .samples = samples};
    results_add(cells, TABLE_PROFILES, (Place){0, side}, &row);
}

// Makes one side a cell's profile. What the text leaves out, or the other side may hide, is one
// row.
static void add_cell(const ProfileChange *profile, guint side, double samples)
{
    // Where the text has no samples, so many that only the size of a change counts.
    const double most = 1e9, all = samples >= 1 && samples < most ? samples : most;
    gint64 rest = llround(all);
    array_for_each (const EntryChange, row, profile->entries) {
        const PerfEntry *entry = side ? row->entry : row->base;
        if (!entry || row->state == ENTRY_UNLISTED)
            continue;
        const double share =
            side ? row->amount / profile->total : row->base_amount / profile->base_total;
        const gint64 own = llround(all * fmin(share, 1));
        add_row(profile->cells, side, entry->name, row->function, own);
        rest -= own;
    }
    add_row(profile->cells, side, "[the rest]", "[the rest]", MAX(rest, 0));
}

static void compare_functions(ProfileChange *profile, const ProfileTotals totals[2])
{
    Results *cells = profile->cells = results_new();
    results_add(cells, TABLE_LEVELS, (Place){0}, &(LevelRecord){0, "side", "before"});
    results_add(cells, TABLE_LEVELS, (Place){0}, &(LevelRecord){0, "side", "after"});
    grid_fill(cells->grid, NULL, NULL, NULL);
    results_add(cells, TABLE_WORKLOADS, (Place){0}, &(WorkloadRecord){"", "", "", .run = ""});
    add_cell(profile, 0, totals[0].samples);
    add_cell(profile, 1, totals[1].samples);
    const CellResults *sides = ((const WorkloadResults *)cells->workloads->pdata[0])->cells;
    g_autoptr(Contrast) contrast =
        contrast_new(&sides[0], &sides[1], profile->total / profile->base_total, LAYOUT_NOT_NEEDED);
    profile->functions = functions_compare(contrast, 0);
}

static ProfileChange *compare(const PerfProfile *before, const PerfProfile *after)
{
    const ProfileTotals totals[2] = {totals_of(before ? before : after), totals_of(after)};
    ProfileChange *change =
        NEW(ProfileChange, .before = before, .after = after,
            .base_listed = before ? totals[0].listed : NAN, .listed = totals[1].listed,
            .different_events = before && !same_event(before->event, after->event),
            .entries = g_array_new(FALSE, FALSE, sizeof(EntryChange)),
            .clones = g_array_new(FALSE, FALSE, sizeof(CloneChange)));
    change->unit = choose_unit(change, &totals[0], &totals[1]);
    change->base_total = before ? total_in(change->unit, &totals[0]) : NAN;
    change->total = total_in(change->unit, &totals[1]);
    owned_for_each (Bodies, bodies, gather_bodies(change))
        add_bodies(change, bodies, totals);
    g_array_sort(change->entries, compare_sizes);
    g_array_sort(change->clones, largest_function_first);
    if (before)
        compare_functions(change, totals);
    return change;
}

DEFINE_FREE(ProfileChange, profile_change_free, entries, clones, functions, (cells, results_free))

// Both take PerfProfiles; `before` may be NULL. One ProfileChange for each event of both, or for
// the first of each side when they have no event in common.
static GPtrArray *compare_profiles(const GPtrArray *before, const GPtrArray *after)
{
    GPtrArray *changes = g_ptr_array_new_with_free_func((GDestroyNotify)profile_change_free);
    for (guint i = 0; i < after->len; i++) {
        const PerfProfile *profile = after->pdata[i], *base = NULL;
        for (guint j = 0; before && j < before->len && !base; j++) {
            const PerfProfile *other = before->pdata[j];
            // A table without its heading can only be taken for the first event.
            if ((other->event && profile->event) || i + j == 0)
                base = same_event(other->event, profile->event) ? other : NULL;
        }
        if (base || !before)
            g_ptr_array_add(changes, compare(base, profile));
    }
    if (changes->len == 0 && before && before->len && after->len)
        g_ptr_array_add(changes, compare(before->pdata[0], after->pdata[0]));
    return changes;
}

const char *entry_change_name(const EntryChange *change)
{
    return (change->entry ? change->entry : change->base)->name;
}

// perf scales each kind of core's counts up to the whole run, however briefly it ran there. So the
// kind that did the work is the one with the most cycles before scaling. "" when there is one kind.
static const char *busiest_core(const Transcript *before, const Transcript *after)
{
    g_autoptr(GArray) cycles = figures_new();
    const Transcript *sides[] = {before, after};
    for (int side = before ? 0 : 1; side < 2; side++) {
        const PerfStat *stat = &sides[side]->stat;
        array_for_each (const Figure, count, stat->counts) {
            const EventName name = event_name_split(count->name);
            if (*name.core && strcmp(name.event, "cycles") == 0 && count->value > 0)
                figures_add(cycles, name.core,
                            count->value * fmin(figures_find(stat->running, count->name), 1));
        }
    }
    g_autoptr(GArray) ranked = figures_ranked(cycles);
    return ranked->len > 1 ? g_array_index(ranked, Figure, 0).name : "";
}

static GArray *sound_counts(const PerfStat *stat, const char *core)
{
    GArray *counts = figures_new();
    array_for_each (const Figure, count, stat->counts) {
        const char *own_core = *core ? event_name_split(count->name).core : "";
        if (!(figures_find(stat->running, count->name) < LEAST_RUNNING) &&
            (!*own_core || own_core == core))
            g_array_append_vals(counts, count, 1);
    }
    return counts;
}

// What an event counts, however it is spelled. A clock counts the same with any modifier.
static char *meaning_of(const char *event)
{
    const EventName name = event_name_split(event);
    return g_strjoin(" ", name.core, name.event, event_is_clock(event) ? "" : name.modifiers, NULL);
}

// Versions of perf differ in how they spell one event.
static void adopt_spelling(PerfStat *before, const PerfStat *after)
{
    g_autoptr(GHashTable) spellings = word_table_new(NULL);
    array_for_each (const Figure, count, after->counts)
        g_hash_table_insert(spellings, meaning_of(count->name), (gpointer)count->name);
    array_for_each (const Figure, count, before->counts) {
        const char *event = count->name;
        g_autofree char *meaning = meaning_of(event);
        const char *other = g_hash_table_lookup(spellings, meaning);
        if (other && !figures_entry(after->counts, event) && !figures_entry(before->counts, other))
            perf_stat_rename(before, event, other);
    }
}

static GArray *comparable_passes(const TimeReport *own, const Transcript *other)
{
    GArray *passes = figures_new();
    array_for_each (const Figure, pass, own->passes)
        if (!other || other->times.whole || !isnan(figures_find(other->times.passes, pass->name)))
            g_array_append_vals(passes, pass, 1);
    return passes;
}

Diff *diff_new(Transcript *before, const Transcript *after)
{
    Diff *diff = g_new0(Diff, 1);
    const char *core = busiest_core(before, after);
    if (before) {
        adopt_spelling(&before->stat, &after->stat);
        diff->base_passes = comparable_passes(&before->times, after);
        diff->base_counts = sound_counts(&before->stat, core);
    }
    diff->before = before;
    diff->after = after;
    diff->profiles = compare_profiles(before ? before->profiles : NULL, after->profiles);
    diff->passes = comparable_passes(&after->times, before);
    diff->counts = sound_counts(&after->stat, core);
    diff->several_cores = *core != '\0';
    return diff;
}

gboolean diff_has(const Diff *diff, TextKind kind)
{
    return transcript_has(diff->after, kind) &&
           (!diff->before || transcript_has(diff->before, kind));
}
