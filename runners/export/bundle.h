// One export being written: a folder with which a user's own build makes one measured cell.
#pragma once

#include "runners/builds/build.h"
#include "runners/process/outbox.h"

// Only the tool writes this file, so a folder that has it may be written again.
#define EXPORT_MARK ".optmatrix-export"

typedef struct {
    Outbox *outbox;
    const char *folder; // the outbox's, absolute
    const char *cell_id, *price;
    const Build *build;   // as it was compiled and linked, before any BOLT
    const Build *planned; // the whole cell, for a script, with $B for the folder of the profile
    char *top;            // the folder from which `build` had its sources
    gboolean sets_flags;  // env.sh gives CFLAGS and the like
} Bundle;

// Stages a file. Takes `text`.
gboolean bundle_write(const Bundle *bundle, const char *name, char *text, gboolean executable,
                      GError **error);
// The flags of the program that is measured.
const Making *bundle_final_making(const Bundle *bundle);
// Whether the compiler keeps a file of counts for each unit, under a name that it derives.
gboolean bundle_counts_by_unit(const Bundle *bundle);

// settings.sh, env.sh and toolchain.cmake.
gboolean settings_write(const Bundle *bundle, GError **error);
// Shell text that builds the workload with env.sh: a project in its tree, else to $B/program.
char *settings_build_command(const Bundle *bundle);
// profile/, for a cell that has one.
gboolean units_write(const Bundle *bundle, GError **error);
// The names in profile/ that the final flags refer to.
char **units_named_files(const Bundle *bundle);
// train.sh, bolt.sh and README.md, each where it applies.
gboolean scripts_write(const Bundle *bundle, GError **error);
// Builds with the export, in another place. `problem` stays NULL if that gives the measured code.
gboolean rehearse(const Bundle *bundle, char **problem, GError **error);
