// The JSON of `optmatrix diff`, as docs/diff.md describes it.
#include "matrix/each.h"
#include "reports/analysis/counts.h"
#include "reports/analysis/passes.h"
#include "reports/export/export.h"
#include "reports/export/values.h"

// Counts stay whole numbers for as long as a double holds them exactly.
static json_t *whole_or_real(double value)
{
    return value == floor(value) && fabs(value) < 0x1p53 ? json_integer((json_int_t)value)
                                                         : number(value);
}

// Within OBJECT, a number of each side.
#define TWINS(key, before, after) "base_" key, whole_or_real(before), key, whole_or_real(after)

static double find(const GArray *figures, const char *name)
{
    return figures ? figures_find(figures, name) : NAN;
}

static json_t *export_file(const Transcript *side)
{
    if (!side)
        return json_null();
    json_t *kinds = json_array();
    for (TextKind kind = 0; kind < KIND_COUNT; kind++)
        if (transcript_has(side, kind))
            json_array_append_new(kinds, json_string(text_kind_names[kind]));
    gboolean more = side->stat.more;
    pointers_for_each (const PerfProfile, profile, side->profiles)
        more |= profile->more;
    return OBJECT("name", side->name, "kinds", kinds, "unread_outputs", json_boolean(more),
                  "pass_tables", side->times.tables, "all_passes", json_boolean(side->times.whole),
                  "compile_seconds", whole_or_real(side->times.total_seconds), "statistic_blocks",
                  side->statistic_blocks);
}

static json_t *export_counters(const Diff *diff)
{
    const PerfStat none = {0}, *before = diff->before ? &diff->before->stat : &none;
    const PerfStat *after = &diff->after->stat;
    json_t *array = json_array();
    g_autoptr(GArray) events = figures_union(before->counts, after->counts);
    for (guint i = 0; diff_has(diff, KIND_PERF_STAT) && i < events->len; i++) {
        const char *name = g_array_index(events, Figure, i).name;
        const double base = find(before->counts, name), count = find(after->counts, name);
        json_array_append_new(
            array,
            OBJECT("name", name, TWINS("count", base, count), "ratio", whole_or_real(count / base),
                   TWINS("running", find(before->running, name), find(after->running, name)),
                   TWINS("error", find(before->errors, name), find(after->errors, name))));
    }
    return array;
}

static json_t *export_entry(const ProfileChange *profile, const EntryChange *row)
{
    static const char *const states[] = {"kept", "new", "gone", "unlisted"};
    const PerfEntry none = {.share = NAN, .samples = NAN};
    const PerfEntry *base = row->base ? row->base : &none;
    const PerfEntry *entry = row->entry ? row->entry : &none;
    json_t *beyond_noise = isnan(row->change + row->noise)
                               ? json_null()
                               : json_boolean(fabs(row->change) > row->noise);
    return OBJECT(
        "name", entry_change_name(row), "base_name", base->name, "state",
        profile->before ? states[row->state] : NULL, TWINS("amount", row->base_amount, row->amount),
        "change", whole_or_real(row->change), "beyond_noise", beyond_noise,
        TWINS("share", base->share, entry->share), TWINS("samples", base->samples, entry->samples));
}

static json_t *export_profile(const ProfileChange *profile)
{
    static const char *const units[] = {"share", "samples", "events", "seconds"};
    json_t *symbols = json_array(), *clones = json_array();
    array_for_each (const EntryChange, entry, profile->entries)
        json_array_append_new(symbols, export_entry(profile, entry));
    array_for_each (const CloneChange, row, profile->clones)
        json_array_append_new(clones,
                              OBJECT("name", row->name, "base_clones", row->base_bodies, "clones",
                                     row->bodies, TWINS("amount", row->base_amount, row->amount)));
    return OBJECT("base_event", profile->before ? profile->before->event : NULL, "event",
                  profile->after->event, "unit", units[profile->unit],
                  TWINS("total", profile->base_total, profile->total),
                  TWINS("listed", profile->base_listed, profile->listed), "symbols", symbols,
                  "clones", clones);
}

static json_t *export_passes(const Diff *diff)
{
    json_t *array = json_array();
    g_autoptr(GArray) changes = passes_compare(diff->base_passes, diff->passes);
    array_for_each (const PassChange, pass, changes) {
        json_t *stands_out =
            diff->before ? json_boolean(pass_change_beyond_noise(pass)) : json_null();
        json_array_append_new(
            array, OBJECT("name", pass->name,
                          TWINS("seconds", diff->before ? pass->base_seconds : NAN, pass->seconds),
                          "share", whole_or_real(find(diff->after->times.shares, pass->name)),
                          "beyond_noise", stands_out));
    }
    return array;
}

static json_t *export_statistics(const Diff *diff)
{
    static const char *const kinds[] = {"cost", "size", "bookkeeping"};
    json_t *array = json_array();
    g_autoptr(GArray) changes =
        statistics_compare(diff->before ? diff->before->statistics : NULL, diff->after->statistics);
    for (guint i = 0; diff_has(diff, KIND_LLVM_STATS) && i < changes->len; i++) {
        const StatisticChange *row = &g_array_index(changes, StatisticChange, i);
        json_array_append_new(array, OBJECT("name", row->name, "kind", kinds[row->kind],
                                            TWINS("count", row->base_count, row->count)));
    }
    return array;
}

void json_write_diff(FILE *out, const Diff *diff)
{
    json_t *profiles = json_array();
    pointers_for_each (const ProfileChange, profile, diff->profiles)
        json_array_append_new(profiles, export_profile(profile));
    CountPair pair = {.before.cycles = NAN, .after.cycles = NAN};
    counts_pair(diff->base_counts, diff->counts, &pair);
    json_t *root = OBJECT(
        "schema", JSON_SCHEMA, "base_file", export_file(diff->before), "file",
        export_file(diff->after), "counters", export_counters(diff),
        TWINS("ipc", diff->before ? pair.before.instructions / pair.before.cycles : NAN,
              pair.after.instructions / pair.after.cycles),
        "profiles", profiles, "passes", export_passes(diff), "statistics", export_statistics(diff));
    write_whole(out, root);
}
