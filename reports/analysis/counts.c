#include "reports/analysis/counts.h"

#include "matrix/each.h"
#include "matrix/pattern.h"

#include <math.h>
#include <string.h>

static const char *unalias(const char *event)
{
    static const char *const aliases[][2] = {
        {"cpu-cycles", "cycles"},
        {"branch-instructions", "branches"},
        {"faults", "page-faults"},
        {"cs", "context-switches"},
        {"migrations", "cpu-migrations"},
        {"idle-cycles-frontend", "stalled-cycles-frontend"},
        {"idle-cycles-backend", "stalled-cycles-backend"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(aliases); i++)
        if (strcmp(event, aliases[i][0]) == 0)
            return aliases[i][1];
    return event;
}

EventName event_name_split(const char *name)
{
    g_auto(GStrv) parts =
        pattern_first("^(?:(\\w+)/)?([^/:]+)(?:[/:]+([ukhIGHpPSDWeb]*)/?)?$", name);
    if (!parts)
        return (EventName){g_intern_string(""), g_intern_string(name), g_intern_string("")};
    char levels[sizeof "ukh"] = "", *end = levels;
    for (const char *level = "ukh"; *level; level++)
        if (strchr(parts[3], *level))
            *end++ = *level;
    // "cpu" is the only kind of core where there is just one.
    const char *core = strcmp(parts[1], "cpu") == 0 ? "" : parts[1];
    return (EventName){g_intern_string(core), g_intern_string(unalias(parts[2])),
                       g_intern_string(levels)};
}

gboolean event_is_clock(const char *name)
{
    return g_str_has_prefix(name, "task-clock") || g_str_has_prefix(name, "cpu-clock");
}

static double find(const GArray *figures, EventName like, const char *event)
{
    array_for_each (const Figure, figure, figures) {
        const EventName name = event_name_split(figure->name);
        // An event that a CPU lacks often reads 0, and no program has none of these.
        if (name.core == like.core && name.modifiers == like.modifiers &&
            strcmp(name.event, event) == 0 && figure->value > 0)
            return figure->value;
    }
    return NAN;
}

static Counts gather(const GArray *figures, EventName like)
{
    Counts counts = {find(figures, like, "cycles"), find(figures, like, "instructions"),
                     find(figures, like, "stalled-cycles-frontend"),
                     find(figures, like, "stalled-cycles-backend"),
                     find(figures, like, "branch-misses")};
    // Some CPUs count stalled slots under these names.
    if (counts.front_end_stalls > counts.cycles)
        counts.front_end_stalls = NAN;
    if (counts.back_end_stalls > counts.cycles)
        counts.back_end_stalls = NAN;
    return counts;
}

gboolean counts_pair(const GArray *before, const GArray *after, CountPair *pair)
{
    enum { MOST_SETS = 16 };
    double most_cycles = 0;
    for (guint i = 0, sets = 0; i < after->len && sets < MOST_SETS; i++) {
        const EventName name = event_name_split(g_array_index(after, Figure, i).name);
        if (strcmp(name.event, "cycles") != 0)
            continue;
        sets++;
        const CountPair found = {gather(before ? before : after, name), gather(after, name),
                                 name.core};
        if (found.after.cycles > most_cycles && found.after.instructions > 0 &&
            found.before.cycles > 0 && found.before.instructions > 0) {
            most_cycles = found.after.cycles;
            *pair = found;
        }
    }
    return most_cycles > 0;
}

double counts_ipc(const GArray *figures)
{
    CountPair pair = {0};
    return counts_pair(NULL, figures, &pair) ? pair.after.instructions / pair.after.cycles : NAN;
}
