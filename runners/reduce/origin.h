// Where one side's hot code comes from: its blocks, and the files of its build that make them.
#pragma once

#include "matrix/diagnosis/contrast.h"
#include "runners/builds/replay.h"
#include "runners/reduce/test_case.h"
#include "runners/search/search.h"

typedef struct {
    const Build *build;
    Replay *replay;
    GPtrArray *units; // Unit: the hot one; under LTO, all of that language, the hot ones first
    guint hot_units;
    GVariant *blocks; // see blocks.h
    const MachineCode *code;
    const char *named; // a function that a cause names and the site lacks, or NULL
} Origin;

// The search's diagnosis must have a site. Without any unit, the code's source is not known.
// `keeps_named` adds the hot blocks of the other functions that its causes name, with their files.
void origin_init(Origin *origin, const Search *search, Side side, gboolean keeps_named);
DEFINE_CLEAR(Origin, origin_clear, (blocks, g_variant_unref), units, (replay, replay_free))
// Adds the bare names of the functions that have instructions in the hot symbols, inlined or not.
void origin_add_used(const Origin *origin, char ***names);
// Gives `side` the hot unit's compiler, and those of its flags that may bear on the code of a
// preprocessed file: none for paths, macros, debugging, linking, LTO or a profile.
void origin_give_flags(const Origin *origin, CaseSide *side);
// Makes it a whole program, which is linked as the build's was.
void origin_give_link(const Origin *origin, CaseSide *side);
// GCC's profile of the first `count` units, as that of one file.
GBytes *origin_profile(const Origin *origin, guint count);
// Clang's IR of them, with the profile as branch weights; NULL when there is none.
char *origin_ir(const Origin *origin, guint count, GError **error);

// From both sides' origins, the plainest case that passes; it sets what `record` says of how that
// began. NULL when there is none, and the search has ended with the reason, or has an error.
TestCase *start_find(Search *search, Reduction *record);
