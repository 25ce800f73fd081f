// The builds of a search's candidates. They share the cache with the cells' builds, but are held to
// a multiple of what the cells needed, and are removed once they have been judged.
//
// Each has a mark in the search's work folder, made before its own folder. So whatever a killed
// search has left can be found. A failure is noted there too, and is not repeated on a resume.
#pragma once

#include "runners/builds/build.h"

// From now on, what the cache has to build is a candidate. `ends` are the two cells' finished
// builds, which must outlive this use of the cache. `run` is what a run of either needed.
gboolean transient_begin(BuildCache *cache, Build *const *ends, Needs run, GError **error);
// A path in the folder that goes when the search has ended.
char *transient_path(const BuildCache *cache, const char *name);

// For each build that is asked for, once `reused` is known and before its folder is made. It sets
// `is_candidate`, and fails a candidate that has failed before.
gboolean transient_take(Build *build, GError **error);
gboolean transient_note_failure(const Build *build, GError **error);
// Learns from the first run of a cell how large its files are: those that it left at `paths`, and
// `written_bytes` in all.
void transient_note_files(const Build *build, const char *const *paths, double written_bytes);
// What the cells needed for this work, by which a candidate is limited. Zero for a cell's build.
Needs transient_needs(const Build *build, Work work);

// The candidates so far have been judged. The latest few are kept, since a proof may follow.
void transient_drop_judged(BuildCache *cache);
// Keeps this one until the end, since a later search will want it.
gboolean transient_spare(const Build *build, GError **error);
// The search stops for now, or another follows. Only the candidates that it has not judged are
// kept, with the work folder.
void transient_pause(const BuildCache *cache);
// Removes all candidates, and the work folder.
void transient_end(const BuildCache *cache);
