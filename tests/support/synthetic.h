// Results made up from known truths, for what no real machine would give on demand.
#pragma once

#include "matrix/results/results.h"

// One workload whose cells all work and differ. `axes` is like "lto=off,on pgo=off,on".
Results *synthetic_results(const char *axes, Method method);
// Another such workload. Returns its place.
guint synthetic_add_workload(Results *results);
// One run that took `seconds` by both clocks.
void synthetic_trial(Results *results, guint cell, Trial trial, double seconds);

typedef double (*Truth)(const char *cell_id);
// Rounds of every cell, with a small noise that is the same each time.
void synthetic_rounds(Results *results, TrialKind kind, int count, Truth truth);
// `function` is inlined unless it is the symbol's own.
void synthetic_samples(Results *results, guint cell, const char *symbol, const char *function,
                       const char *file, int samples);
// Writes a results folder.
void synthetic_save(const Results *results, const char *folder);

double random_normal(GRand *random);
