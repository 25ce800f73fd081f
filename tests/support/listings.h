// Cells made up from listings, so that a rule can be tried without a compiler or a sampler.
//
// A listing has ";" between its parts. "f:" starts a symbol ("f+20:" that many bytes into a cache
// line), and "LINE SAMPLES TEXT" is an instruction. LINE may be "7/g" for a line of an inlined g,
// and SAMPLES "2+90" for 90 more in what it calls. In a counted listing each SAMPLES goes on as
// "x500" for how often it ran, or "x500/499" with how often it jumped, and then "!20" for its
// mispredictions. In TEXT, "@3" is the fourth instruction of the symbol, and "@g" or "@g@plt"
// another symbol.
#pragma once

#include "matrix/diagnosis/diagnosis.h"

typedef struct {
    const char *listing;
    const char *flags;
    gboolean trained;
    Remark remark; // none without a text
    int moved;     // for another revision: how many lines an edit has added above these
} MadeCell;

typedef struct {
    Results *results;
    Assessment *assessment;
    Diagnosis *diagnosis;
    const char *text; // the diagnosis in words
} MadePair;

// Each takes a time in proportion to its samples. `format` is as objdump names the architecture.
MadePair made_pair_new(const char *format, MadeCell base, MadeCell cell);
// Takes results of two cells, and gives them these times. It has no diagnosis yet.
MadePair made_pair_timed(Results *results, double base_seconds, double seconds);
// After more records were added.
void made_pair_diagnose(MadePair *pair);
// Whether a third build, with that share of the loss, has the change of that kind.
Presence made_pair_presence(const MadePair *pair, CauseKind kind, const CellResults *build,
                            double loss_share);
void made_pair_clear(MadePair *pair);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MadePair, made_pair_clear)
