// The files of one export.
#pragma once

#include "runners/export/upstream.h"
#include "runners/process/outbox.h"

typedef struct {
    Outbox *outbox;
    const char *folder; // the outbox's, absolute
    const char *cell_id, *price;
    const Build *build;   // as it was compiled and linked, before any BOLT
    const Build *planned; // the whole cell, for a script, with $B for the folder of the profile
    const Making *final;  // the flags of the program that is measured
    const Upstream *upstream;
    const char *top;     // the folder from which `build` had its sources
    gboolean by_unit;    // the compiler keeps counts for each unit, under a name that it derives
    gboolean is_trained; // its profile is not one that the user gave
    gboolean sets_flags; // env.sh gives CFLAGS and the like
} Export;

// Callers own these texts.
char *export_settings_sh(const Export *export);
char *export_env_sh(const Export *export);
char *export_toolchain_cmake(const Export *export);
char *export_train_sh(const Export *export);
char *export_bolt_sh(const Export *export);
char *export_readme(const Export *export);
// Shell text that builds the workload with env.sh: a project in its tree, else to $B/program.
char *export_build_command(const Export *export);

// Stages profile/, for a cell that has one.
gboolean export_put_profile(const Export *export, GError **error);
// The names in profile/ that the final flags refer to.
char **export_profile_files(const Export *export);
