// The output of `perf report --stdio`: each entry's own cost, without call graphs and children.
#pragma once

#include <glib.h>

// Stands for every address without a name, since addresses mean nothing across builds.
#define UNNAMED_SYMBOL "[unnamed]"

typedef struct {
    const char *name; // the profile's
    double share;     // of all the event's count, from 0 to 1
    double samples;   // NAN without such a column
    double period;    // the same
} PerfEntry;

typedef struct {
    const char *event;    // interned; NULL when the text does not say
    double event_count;   // of the whole profile, or NAN
    double samples;       // the same; from the heading, which rounds it down
    GArray *entries;      // of PerfEntry, in the text's order; never empty
    gboolean by_symbol;   // else by other sort keys, which together make the name
    gboolean guessed;     // there was no header to say what the columns are
    gboolean has_inlined; // some entries are inline frames
    gboolean more;        // another table of this event follows, and was not read
    // Not interned: GLib's table takes memory by the square of the number of names.
    GStringChunk *names;
} PerfProfile;

// One PerfProfile for each event.
GPtrArray *perf_report_read(const char *const *lines);
