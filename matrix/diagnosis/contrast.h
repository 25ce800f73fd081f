// The code of two cells, paired up by source line. Neither symbols nor source functions would do:
// inlining moves code between the first, and one loop can hold several of the second.
// Times are shares of the base's whole.
#pragma once

#include "matrix/diagnosis/code/iteration.h"
#include "matrix/stats/assessment.h"

// A taken jump ends what a core fetches in that cycle, so it costs about as much as this many
// instructions.
#define JUMP_COST 4.0

typedef struct Contrast Contrast;

typedef struct {
    const MachineCode *code;
    GArray *regions;       // guint, hottest first
    GPtrArray *operations; // those of its blocks that run, less padding
    double time;
    double executed, taken; // instructions and jumps, in all of its blocks; 0 unless counted
    Iteration *iteration;   // of the hottest region, if there is one
} SiteSide;

// The loops and function bodies, on both sides, that came from the same source.
typedef struct Site {
    const Contrast *contrast;
    SiteSide base, cell; // only the base's may be empty
    double growth;
    gboolean beyond_noise;
    double pace;           // the time of one of the base's instructions; 0 unless counted
    double counted_growth; // what the extra instructions and jumps would take at the base's pace
} Site;

struct Contrast {
    const CellResults *base, *cell; // how each was built, and what its compiler said
    LayoutState layout;
    gboolean is_counted;        // both listings say how often each instruction ran
    gboolean is_trained_on_run; // then the cell's training cannot have missed what the run does
    MachineCode *base_code, *cell_code;
    GPtrArray *sites; // Site: each that the cell spends time in, by falling growth
};

// Borrows the records. `ratio` is the cell's profiled time over the base's. It has no sites yet.
Contrast *contrast_new(const CellResults *base, const CellResults *cell, double ratio,
                       LayoutState layout);
void contrast_pair_sites(Contrast *contrast);
DEFINE_FREE(Contrast, contrast_free, sites, (base_code, machine_code_free),
            (cell_code, machine_code_free))

// The standard error that sampling gives the difference between a time in each cell.
double contrast_error(const Contrast *contrast, double base_time, double time);
// One of the hottest regions of `side` with the same mnemonics as the hottest of `model`, or
// NO_INDEX.
int side_find_same_code(const SiteSide *side, const SiteSide *model);
// Whether the base has the cell's hottest region, instruction for instruction.
gboolean site_has_same_code(const Site *site);

// In instructions.
static inline double side_work(const SiteSide *side)
{
    return side->executed + JUMP_COST * side->taken;
}

static inline const Operation *side_operation(const SiteSide *side, guint index)
{
    return side->operations->pdata[index];
}

static inline const Region *side_region(const SiteSide *side, guint index)
{
    return code_region(side->code, index_at(side->regions, index));
}

static inline const Instruction *side_start(const SiteSide *side, guint index)
{
    return region_start(side->code, side_region(side, index));
}
