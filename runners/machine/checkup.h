// What can spoil a measurement on this machine, with the command that mends it. `doctor` prints
// every item, and a run stores the troubled ones as caveats. Nothing here changes a setting.
#pragma once

#include "runners/machine/pinning.h"

// Interned strings.
typedef struct {
    const char *topic, *finding;
    const char *remedy; // a command; empty when none mends it, NULL when all is well
    gboolean unseen;    // the machine does not show whether all is well
} CheckupItem;

// CheckupItem
GPtrArray *checkup_new(void);
void checkup_add(GPtrArray *items, const char *topic, const char *remedy, const char *format, ...)
    G_GNUC_PRINTF(4, 5);
// The governor, boost, load and virtualisation, read under `root`.
void checkup_machine(GPtrArray *items, const char *root, const Pinning *pinning);
