// The keys of a workload, in one table for the experiment file and for the options of `compare`.
#pragma once

#include "matrix/experiment/command.h"
#include "matrix/experiment/workload.h"

struct config_setting_t;

// What a file may give a key, besides one string.
typedef enum {
    SHAPE_STRING,
    SHAPE_NUMBER,
    SHAPE_WORDS, // a list, whose strings are joined
    SHAPE_LIST,  // a list, whose strings are set in turn; its option may be repeated
} KeyShape;

typedef struct WorkloadKey WorkloadKey;
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order in which a row reads.
struct WorkloadKey {
    const char *name;
    KeyShape shape;
    gboolean (*set)(Workload *workload, const WorkloadKey *key, const char *text, GError **error);
    // If there is one, it reads whatever a file gives but a string. Its errors name the line.
    gboolean (*read)(Workload *workload, const struct config_setting_t *setting, GError **error);
    gsize offset;             // in Workload, for a `set` that several keys share
    CommandRole role;         // of a command
    const char *excluded[3];  // a workload that has one of these keys takes no default for this
    gboolean builds;          // of no use to a program that was built elsewhere
    gboolean runs;            // asks that the program be run, even where the compiler is timed
    const char *value, *help; // as an option of `compare`; NULL for none
};

// In the order in which they must be set. Ends with a NULL name.
extern const WorkloadKey workload_keys[];

gboolean workload_set(Workload *workload, const WorkloadKey *key, const char *text, GError **error);
// Fills a new one from a file. `defaults` is the group that stands in for missing keys, or NULL.
gboolean workload_read(Workload *workload, const struct config_setting_t *group,
                       const struct config_setting_t *defaults, GError **error);
