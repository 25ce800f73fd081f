// How to measure: the `measure` group of an experiment file, and the options of the same names.
#pragma once

#include "matrix/experiment/metric.h"
#include "matrix/owner.h"

typedef enum { METHOD_AUTO, METHOD_LOCKSTEP, METHOD_SOLO, METHOD_IDENTICAL } Method;

typedef struct {
    Metric metric;
    double threshold_percent;
    Method method;
    guint rounds;          // 0: until every verdict is settled
    double budget_seconds; // 0: scale with the length of a round
    double timeout_seconds;
    char *cpus;              // NULL: choose one
    char **events;           // NULL: the default set
    gboolean check_layout;   // relink at other addresses before calling a small change real
    gboolean rotates_layout; // in a search: each round is at the next shift
    gboolean insists;        // on settling each possible loss, since a gate fails on an open one
    GHashTable *origins;     // key to "file:line" or "--option", for mistakes found on the machine
} Measure;

extern const char *const measure_keys[];
extern const char *const method_names[];

void measure_init(Measure *measure);
DEFINE_CLEAR(Measure, measure_clear, cpus, events, origins)
// `key` is one of measure_keys. An error starts with `origin`.
gboolean measure_set(Measure *measure, const char *key, const char *text, const char *origin,
                     GError **error);
// Borrowed; NULL for a default.
const char *measure_origin(const Measure *measure, const char *key);
