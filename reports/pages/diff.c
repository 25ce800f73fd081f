// The report of `optmatrix diff`: the tables of a measured run, and what saved text cannot show.
#include "matrix/each.h"
#include "reports/analysis/counts.h"
#include "reports/analysis/passes.h"
#include "reports/pages/figures.h"
#include "reports/pages/pages.h"

#include <math.h>

enum { MOST_ROWS = 15, MOST_NAMED = 5 };
#define WHOLE 0.995
// More than the rounding of many rows adds.
#define OVERFULL 1.05
// Wall time this far above CPU time means that the compiler was kept waiting.
#define BUSY_RATIO 1.25
#define BUSY_SECONDS 0.1
#define ONLY_FIRST "`%s` holds more than one output, and only the first is read."

// `side` may be NULL.
static void add_counter_notes(Block *notes, const Transcript *side)
{
    if (!side)
        return;
    if (side->stat.more)
        block_say(notes, ONLY_FIRST, side->name);
    if (side->stat.errors->len)
        block_say(notes, "In `%s`, +- leaves out the drift from one set of runs to the next.",
                  side->name);
}

static void add_counters(Document *document, const Diff *diff)
{
    const char *reading = say_counter_reading(document, diff->base_counts, diff->counts);
    document_heading(document, 2, "Counters");
    document_paragraph(document, reading
                                     ? reading
                                     : "There is no IPC: that takes cycles and instructions with "
                                       "the same modifiers, counted for a tenth of each run.");
    const Sides labels = {"before", diff->before ? "after" : "count"};
    counter_table_add(document, labels, diff->before ? &diff->before->stat : NULL,
                      &diff->after->stat);
    Block *notes = document_list(document);
    add_counter_notes(notes, diff->before);
    add_counter_notes(notes, diff->after);
    if (diff->several_cores)
        block_add(
            notes,
            "The program ran on more than one kind of core. perf scales each kind's counts up to "
            "the whole run, so they cannot be added; pin it with taskset to avoid that.");
    CountPair pair;
    if (counts_pair(NULL, diff->counts, &pair) &&
        fmax(pair.after.front_end_stalls, pair.after.back_end_stalls) > 0)
        block_add(
            notes,
            "On AMD Zen 2 and later, ignore the stalls unless the kernel was from 2024 or after.");
}

static const char *say_percent(Document *document, double share)
{
    return say(document, "%.2f%%", 100 * share);
}

static const struct {
    const char *name;
    const char *(*say)(Document *document, double amount);
} units[] = {
    [UNIT_SHARE] = {"share", say_percent},
    [UNIT_SAMPLES] = {"samples", say_count},
    [UNIT_EVENTS] = {"events", say_count},
    [UNIT_SECONDS] = {"time", say_seconds},
};

static void add_changes(Document *document, const ProfileChange *profile)
{
    const ProfileScale scale = {profile->base_total, units[profile->unit].say};
    const Sides labels = {say(document, "%s before", units[profile->unit].name), "after"};
    if (profile->unit == UNIT_SHARE)
        document_say(document,
                     "These are shares only, and one can fall while its time grows. The whole may "
                     "still have become slower or faster: `perf report -n` prints counts.");
    else
        document_say(document, "The whole profile went from %s to %s (%s).",
                     scale.say(document, profile->base_total), scale.say(document, profile->total),
                     say_ratio(document, profile->total / profile->base_total));
    function_table_add(document, profile->functions, labels, scale, MOST_ROWS);
}

// Why the two may not compare, in whole or in part.
static void add_pair_notes(Block *notes, const ProfileChange *profile)
{
    const PerfProfile *before = profile->before, *after = profile->after;
    Block *unlisted = document_draft(notes->document);
    array_for_each (const EntryChange, row, profile->entries)
        if (row->state == ENTRY_UNLISTED)
            block_add(unlisted, unlisted->texts->len < MOST_NAMED
                                    ? say_symbol(notes->document, entry_change_name(row))
                                    : "");
    if (!block_is_empty(unlisted))
        block_say(
            notes,
            "Listed on one side only, and not compared, since the other may have cut them: %s.",
            block_join(unlisted, "and", MOST_NAMED));
    if (profile->different_events)
        block_say(notes, "The events differ (`%s` and `%s`), so the counts do not compare.",
                  before->event, after->event);
    if (before->by_symbol != after->by_symbol)
        block_add(notes, "Only one side is sorted by symbol, so the entries do not match.");
    if (profile->unit != UNIT_SHARE &&
        !(before->event && after->event && before->event_count > 0 && after->event_count > 0))
        block_add(notes, "The counts compare only if both sides sampled one event at one rate, "
                         "which the text does not say.");
}

static void add_hottest(Document *document, const ProfileChange *profile)
{
    const gboolean has_counts = profile->unit != UNIT_SHARE;
    Block *table = document_table(document, has_counts ? "lrr" : "lr");
    block_add(table, "symbol", "share", has_counts ? units[profile->unit].name : NULL);
    array_for_each (const EntryChange, row, profile->entries)
        if (row_index < MOST_ROWS)
            block_add(table, say_symbol(document, row->entry->name),
                      say_percent(document, row->entry->share),
                      has_counts ? units[profile->unit].say(document, row->amount) : NULL);
}

static void add_profile_notes(Block *notes, const char *name, const PerfProfile *profile)
{
    double sum = 0;
    array_for_each (const PerfEntry, entry, profile->entries)
        sum += entry->share;
    if (sum < WHOLE)
        block_say(notes, "The rows of `%s` cover %.1f%% of its profile.", name, 100 * sum);
    if (sum > OVERFULL)
        block_say(notes, "The shares of `%s` add up to %.0f%%, so its rows overlap.", name,
                  100 * sum);
    if (profile->guessed)
        block_say(notes, "`%s` has no header, so its columns are taken in perf's usual order.",
                  name);
    if (profile->more)
        block_say(notes, ONLY_FIRST, name);
}

static void add_profile(Document *document, const Diff *diff, const ProfileChange *profile)
{
    const PerfProfile *after = profile->after;
    document_heading(document, 2,
                     after->event ? say(document, "Profile of `%s`", after->event) : "Profile");
    if (diff->before)
        add_changes(document, profile);
    else
        add_hottest(document, profile);
    Block *notes = document_list(document);
    if (diff->before) {
        add_pair_notes(notes, profile);
        add_profile_notes(notes, diff->before->name, profile->before);
    }
    add_profile_notes(notes, diff->after->name, after);
    if (after->by_symbol && !after->has_inlined)
        block_add(notes, "There are no inline frames: a symbol's cost includes all that was "
                         "inlined into it, so a change of inlining moves cost between symbols.");
}

static void add_pass_changes(Document *document, const Diff *diff)
{
    const double before = diff->before->times.total_seconds,
                 after = diff->after->times.total_seconds;
    g_autoptr(GArray) changes = passes_compare(diff->base_passes, diff->passes);
    Block *opening = document_paragraph(document, NULL);
    if (!isnan(before + after))
        block_say(opening, "The whole compile time went from %.2f s to %.2f s.", before, after);
    const char *cause = say_pass_cause(document, changes);
    if (cause)
        block_say(opening, "Among the passes compared, %s", cause);
    if (changes->len)
        passes_add(document, changes);
}

static void add_slowest_passes(Document *document, const TimeReport *times)
{
    if (!isnan(times->total_seconds))
        document_say(document, "The whole compile time is %.2f s.", times->total_seconds);
    g_autoptr(GArray) ranked = figures_ranked(times->passes);
    Block *table = document_table(document, "lrr");
    block_add(table, "pass", "time", "share");
    array_for_each (const Figure, pass, ranked) {
        const double share = figures_find(times->shares, pass->name);
        if (pass_index < MOST_ROWS && pass->value > 0)
            block_add(table, code(document, pass->name), say(document, "%.2f s", pass->value),
                      isfinite(share) ? say_share(document, share) : "-");
    }
}

static void add_pass_notes(Block *notes, const Transcript *side, const GArray *compared)
{
    const TimeReport *times = &side->times;
    g_autoptr(GArray) ranked = figures_ranked(times->passes);
    Block *others = document_draft(notes->document);
    array_for_each (const Figure, pass, ranked)
        if (isnan(figures_find(compared, pass->name)))
            block_say(others, "`%s` (%.2f s)", pass->name, pass->value);
    if (!block_is_empty(others))
        block_say(notes, "Listed only in `%s`, and not compared: %s.", side->name,
                  block_join(others, "and", MOST_NAMED));
    if (!times->whole)
        block_say(notes, "`%s` is an excerpt, so a pass that it lacks may have taken any time.",
                  side->name);
    if (times->unknown_clock)
        block_say(notes, "The times of `%s` may be CPU times, and not wall times.", side->name);
    if (times->total_seconds > BUSY_RATIO * times->cpu_seconds + BUSY_SECONDS)
        block_say(notes,
                  "In `%s` the compiler ran for only %.2f s of %.2f s. The rest was waiting, which "
                  "these wall times include.",
                  side->name, times->cpu_seconds, times->total_seconds);
}

static void add_passes(Document *document, const Diff *diff)
{
    document_heading(document, 2, "Compiler passes");
    if (diff->before)
        add_pass_changes(document, diff);
    else
        add_slowest_passes(document, &diff->after->times);
    Block *notes = document_list(document);
    if (diff->before)
        add_pass_notes(notes, diff->before, diff->base_passes);
    add_pass_notes(notes, diff->after, diff->passes);
}

static void add_unpaired(Block *list, const Diff *diff, const Transcript *side)
{
    for (TextKind kind = 0; kind < KIND_COUNT; kind++)
        if (transcript_has(side, kind) && !diff_has(diff, kind))
            block_say(list, "Only `%s` holds `%s` output, so that is left out.", side->name,
                      text_kind_names[kind]);
    if (diff->profiles->len && diff->profiles->len < side->profiles->len)
        block_say(list, "The profiles of events that only `%s` has are left out.", side->name);
}

Document *diff_document(const Diff *diff)
{
    Document *document = document_new();
    if (diff->before) {
        document_say(document,
                     "Before is `%s`, after is `%s`. Saved text gives no interval, so this is no "
                     "verdict: a difference may be noise between runs, or luck in code layout.",
                     diff->before->name, diff->after->name);
        Block *list = document_list(document);
        add_unpaired(list, diff, diff->before);
        add_unpaired(list, diff, diff->after);
    } else {
        document_say(document, "Summary of `%s`.", diff->after->name);
    }
    if (diff_has(diff, KIND_PERF_STAT))
        add_counters(document, diff);
    pointers_for_each (const ProfileChange, profile, diff->profiles)
        add_profile(document, diff, profile);
    if (diff_has(diff, KIND_TIME_REPORT))
        add_passes(document, diff);
    if (diff_has(diff, KIND_LLVM_STATS)) {
        document_heading(document, 2, "LLVM statistics");
        statistics_add(document, diff->before ? diff->before->statistics : NULL,
                       diff->after->statistics);
    }
    return document;
}
