// The entries of a saved `perf report`: what changed, and how much of that the text can prove.
#include "matrix/each.h"
#include "reports/pages/diff.h"
#include "reports/pages/phrases.h"

#include <math.h>
#include <string.h>

enum { MOST_ROWS = 15, MOST_NAMED = 3, MOST_GROWN = 2, LONGEST_NAME = 60 };
#define WHOLE 0.995
// More than the rounding of many rows adds.
#define OVERFULL 1.05
// A gone and a new entry this close in size may be the same work.
#define ALIKE 0.25

// The start of a C++ name has its class, and the end its clone suffix. The JSON has it whole.
static const char *say_name(Document *document, const char *name)
{
    const glong length = g_utf8_strlen(name, -1), part = LONGEST_NAME / 2 - 1;
    if (length <= LONGEST_NAME)
        return code(document, name);
    return say(document, "`%.*s..%s`", (int)(g_utf8_offset_to_pointer(name, part) - name), name,
               g_utf8_offset_to_pointer(name, length - part));
}

static const char *say_amount(Document *document, ProfileUnit unit, double amount)
{
    if (isnan(amount))
        return "-";
    if (unit == UNIT_SHARE)
        return say(document, "%.2f%%", 100 * amount);
    if (unit == UNIT_SECONDS)
        return say_seconds(document, amount);
    // A count made from a share has no more digits than the share.
    if (unit == UNIT_EVENTS && amount >= 1e6)
        return say(document, "%.2f %s", amount / (amount < 1e9 ? 1e6 : 1e9),
                   amount < 1e9 ? "M" : "G");
    return say_count(document, amount);
}

static const char *say_difference(Document *document, ProfileUnit unit, double change)
{
    if (isnan(change))
        return "-";
    return unit == UNIT_SHARE ? say(document, "%+.2f points", 100 * change)
                              : say(document, "%c%s", change < 0 ? '-' : '+',
                                    say_amount(document, unit, fabs(change)));
}

static const char *unit_suffix(ProfileUnit unit)
{
    return unit == UNIT_SAMPLES ? " samples" : unit == UNIT_EVENTS ? " events" : "";
}

static const char *say_entry(Document *document, const ProfileChange *profile,
                             const EntryChange *row)
{
    return say(document, "%s (%s%s)", say_name(document, entry_change_name(row)),
               row->state == ENTRY_KEPT
                   ? say_difference(document, profile->unit, row->change)
                   : say_amount(document, profile->unit, fmax(row->base_amount, row->amount)),
               unit_suffix(profile->unit));
}

static const EntryChange *first_finding(const ProfileChange *profile, EntryState state)
{
    array_for_each (const EntryChange, row, profile->entries)
        if (row->state == state && entry_change_is_finding(profile, row))
            return row;
    return NULL;
}

static void add_moves(Document *document, Block *list, const ProfileChange *profile)
{
    const EntryChange *gone = first_finding(profile, ENTRY_GONE),
                      *added = first_finding(profile, ENTRY_NEW);
    if (gone && added) {
        const gboolean alike =
            profile->after->by_symbol &&
            fabs(gone->change + added->change) <= ALIKE * fmax(-gone->change, added->change);
        block_say(list, "%s is gone and %s is new.%s", say_entry(document, profile, gone),
                  say_entry(document, profile, added),
                  alike ? " They are alike in size, so the time probably moved, which the text "
                          "alone cannot prove."
                        : "");
    } else if (gone || added) {
        block_say(list, "%s is %s the profile.%s",
                  say_entry(document, profile, gone ? gone : added), gone ? "gone from" : "new in",
                  !profile->after->by_symbol ? ""
                  : gone                     ? " Its work may have been inlined elsewhere."
                                             : " Its work may have been inlined elsewhere before.");
    }
    for (guint i = 0; i < MIN(profile->clones->len, MOST_NAMED); i++) {
        const CloneChange *clones = &g_array_index(profile->clones, CloneChange, i);
        block_say(
            list, "%s: %s became %u among the rows listed; together %s became %s%s.",
            say_name(document, clones->name),
            say_number_of(document, clones->base_bodies, clones->only_clones ? "clone" : "symbol"),
            clones->bodies, say_amount(document, profile->unit, clones->base_amount),
            say_amount(document, profile->unit, clones->amount), unit_suffix(profile->unit));
    }
}

static void add_largest(Document *document, Block *list, const ProfileChange *profile, int sign)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < profile->entries->len && names->len < MOST_GROWN; i++) {
        const EntryChange *row = &g_array_index(profile->entries, EntryChange, i);
        if (row->state == ENTRY_KEPT && sign * row->change > 0 &&
            entry_change_is_finding(profile, row))
            g_ptr_array_add(names, (gpointer)say_entry(document, profile, row));
    }
    if (names->len)
        block_say(list, "Of what both list, the largest %s%s is in %s.",
                  sign > 0 ? "growth" : "fall", profile->unit == UNIT_SHARE ? " in share" : "",
                  say_list(document, names, "and", MOST_GROWN));
}

static const char *say_remark(Document *document, const ProfileChange *profile,
                              const EntryChange *row)
{
    if (row->state == ENTRY_UNLISTED)
        return row->base ? "not listed after" : "not listed before";
    if (fabs(row->change) <= row->noise)
        return "in noise";
    if (row->state != ENTRY_KEPT)
        return row->state == ENTRY_NEW ? "new" : "gone";
    if (strcmp(row->base->name, row->entry->name) != 0)
        return say(document, "against %s", say_name(document, row->base->name));
    return profile->unit == UNIT_SHARE || row->base_amount <= 0
               ? ""
               : say_ratio(document, row->amount / row->base_amount);
}

// It must not read as "the program is as fast as before".
static const char *say_no_finding(const ProfileChange *profile)
{
    gboolean in_common = FALSE;
    array_for_each (const EntryChange, change, profile->entries)
        in_common |= change->state == ENTRY_KEPT;
    if (!in_common)
        return "The two texts list nothing in common, so nothing could be compared.";
    return profile->unit == UNIT_SHARE
               ? "No share that both list moved clearly. The whole may still have become slower "
                 "or faster: shares do not show that."
               : "Nothing that both list changed by more than both its sampling error and 0.2% of "
                 "the whole. For the sum of small changes, see the last row.";
}

static void add_comparison(Document *document, const ProfileChange *profile)
{
    static const char *const units[] = {"share", "samples", "events", "time"};
    const ProfileUnit unit = profile->unit;
    Block *list = document_list(document);
    add_moves(document, list, profile);
    add_largest(document, list, profile, 1);
    add_largest(document, list, profile, -1);
    if (block_is_empty(list))
        block_add(list, say_no_finding(profile), NULL);
    Block *table = document_table(document, "lrrrl");
    block_add(table, profile->after->by_symbol ? "symbol" : "entry",
              say(document, "%s before", units[unit]), "after", "change", "", NULL);
    for (guint i = 0; i < MIN(profile->entries->len, MOST_ROWS); i++) {
        const EntryChange *row = &g_array_index(profile->entries, EntryChange, i);
        block_add(
            table, say_name(document, entry_change_name(row)),
            say_amount(document, unit, row->base_amount), say_amount(document, unit, row->amount),
            say_difference(document, unit, row->change), say_remark(document, profile, row), NULL);
    }
    if (unit != UNIT_SHARE)
        block_add(table, "whole profile", say_amount(document, unit, profile->base_total),
                  say_amount(document, unit, profile->total),
                  say_difference(document, unit, profile->total - profile->base_total),
                  say(document, "%s%s", say_ratio(document, profile->total / profile->base_total),
                      unit == UNIT_SAMPLES && fmin(profile->base_listed, profile->listed) < WHOLE
                          ? ", estimated"
                          : ""),
                  NULL);
}

static void add_summary(Document *document, const ProfileChange *profile)
{
    static const char *const units[] = {"", "samples", "events", "time"};
    const gboolean by_symbol = profile->after->by_symbol, counted = profile->unit != UNIT_SHARE;
    const PerfEntry *top = g_array_index(profile->entries, EntryChange, 0).entry;
    document_say(document, "The text has %s, led by %s with %.2f%%.",
                 say_number_of(document, profile->entries->len, by_symbol ? "symbol" : "item"),
                 say_name(document, top->name), 100 * top->share);
    Block *table = document_table(document, counted ? "lrr" : "lr");
    block_add(table, by_symbol ? "symbol" : "entry", "share", counted ? units[profile->unit] : NULL,
              NULL);
    for (guint i = 0; i < MIN(profile->entries->len, MOST_ROWS); i++) {
        const EntryChange *row = &g_array_index(profile->entries, EntryChange, i);
        block_add(table, say_name(document, row->entry->name),
                  say_amount(document, UNIT_SHARE, row->entry->share),
                  counted ? say_amount(document, profile->unit, row->amount) : NULL, NULL);
    }
}

static void add_side_notes(Document *document, Block *notes, const Transcript *side,
                           const PerfProfile *profile, double listed)
{
    const char *name = code(document, side->name);
    g_autoptr(GPtrArray) summed = g_ptr_array_new();
    double sum = 0;
    array_for_each (const PerfEntry, entry, profile->entries) {
        sum += entry->share;
        if (entry->share < 1 - WHOLE)
            continue;
        if (g_str_has_prefix(entry->name, UNNAMED_SYMBOL))
            block_say(notes, "In %s, `%s` stands for the %.1f%% at addresses without a symbol.",
                      name, entry->name, 100 * entry->share);
        else if (entry->rows > 1)
            g_ptr_array_add(summed, (gpointer)say_name(document, entry->name));
    }
    if (listed < WHOLE)
        block_say(notes, "The rows of %s cover %.1f%% of its profile.", name, 100 * listed);
    if (sum > OVERFULL)
        block_say(notes,
                  "The shares of %s add up to %.0f%%, so its rows overlap: they count children, or "
                  "come from several tables.",
                  name, 100 * sum);
    if (summed->len)
        block_say(notes,
                  "In %s, several rows of one name are summed, and may be different functions: %s.",
                  name, say_list(document, summed, "and", MOST_NAMED));
    if (profile->guessed)
        block_say(notes, "%s has no header, so its columns are taken in perf's usual order.", name);
    if (profile->more)
        block_say(notes,
                  "%s holds more than one table, and only the first is read. Save each in a file "
                  "of its own.",
                  name);
}

static void add_unit_notes(Document *document, Block *notes, const ProfileChange *profile)
{
    const PerfProfile *before = profile->before, *after = profile->after;
    if (profile->different_events)
        block_say(notes, "The events differ (`%s` and `%s`), so the counts do not compare.",
                  before->event, after->event);
    if (before->by_symbol != after->by_symbol)
        block_add(notes, "Only one side is sorted by symbol, so the entries do not match.", NULL);
    if (profile->unit == UNIT_SHARE)
        block_say(notes, "These are shares only: one can fall while its time grows.%s",
                  profile->different_events
                      ? ""
                      : say(document, " `perf report --stdio -n` prints counts."));
    else if (!(before->event && after->event && before->event_count > 0 && after->event_count > 0))
        block_add(notes,
                  "The counts compare only if both sides sampled one event at one rate, which the "
                  "text does not say.",
                  NULL);
    if (profile->paired_clones)
        block_add(notes, "Clone numbers mean nothing across builds, so clones are paired by size.",
                  NULL);
}

void saved_profile_add(Document *document, const Diff *diff, const ProfileChange *profile)
{
    const PerfProfile *after = profile->after;
    document_heading(document, 2,
                     after->event && !profile->different_events
                         ? say(document, "Profile of `%s`", after->event)
                         : "Profile");
    if (profile->before)
        add_comparison(document, profile);
    else
        add_summary(document, profile);
    Block *notes = document_list(document);
    if (profile->entries->len > MOST_ROWS)
        block_say(notes, "The table has the first %d of %u rows; the JSON has all.", MOST_ROWS,
                  profile->entries->len);
    if (profile->before) {
        add_unit_notes(document, notes, profile);
        add_side_notes(document, notes, diff->before, profile->before, profile->base_listed);
    }
    add_side_notes(document, notes, diff->after, after, profile->listed);
    if (after->by_symbol && !after->has_inlined)
        block_say(
            notes,
            "There are no inline frames: a symbol's cost includes all that was inlined into it%s.",
            profile->before ? ", so a change of inlining moves cost between symbols" : "");
}
