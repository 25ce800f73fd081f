// The same instructions on both sides, which take longer all the same.
#include "matrix/diagnosis/rules/rule.h"

#include <math.h>

// Fetching a loop in two pieces rather than one can at worst about double its time.
#define MOST_BY_ALIGNMENT 2.2
// Slow data, such as cache misses or denormals, moves the samples to a few instructions.
#define MOST_MOVED 0.25
#define LEAST_MORE_OFTEN 1.02
enum { FETCH_BYTES = 32 };

typedef struct {
    double growth, ratio;
    double own_growth;    // less that of the libraries that it calls
    double moved;         // the share of the samples that fall on other instructions
    gint64 before, after; // offsets in a cache line
    gboolean runs_more;   // as counts show
    gboolean straddles;   // more boundaries than it did
} SameCode;

static gint64 count_boundaries(const GPtrArray *operations, gint64 bytes)
{
    const Instruction *first = ((const Operation *)operations->pdata[0])->row,
                      *last = ((const Operation *)operations->pdata[operations->len - 1])->row;
    return (last->address + last->bytes) / bytes - first->address / bytes;
}

static gboolean compare_same_code(const Site *site, SameCode *same)
{
    const MachineCode *base = site->base.code, *cell = site->cell.code;
    const guint own = index_at(site->cell.regions, 0);
    const int other = side_find_same_code(&site->base, &site->cell);
    if (other == NO_INDEX)
        return FALSE;
    g_autoptr(GPtrArray) before = region_operations(base, (guint)other);
    g_autoptr(GPtrArray) after = region_operations(cell, own);
    const double was = code_region(base, (guint)other)->time, is = code_region(cell, own)->time;
    *same = (SameCode){
        .growth = is - was,
        .ratio = is / was,
        .runs_more = code_region(cell, own)->executed >
                     LEAST_MORE_OFTEN * code_region(base, (guint)other)->executed,
        .before = region_start(base, code_region(base, (guint)other))->address % CACHE_LINE_BYTES,
        .after = side_start(&site->cell, 0)->address % CACHE_LINE_BYTES,
        .straddles = count_boundaries(after, CACHE_LINE_BYTES) >
                         count_boundaries(before, CACHE_LINE_BYTES) ||
                     count_boundaries(after, FETCH_BYTES) > count_boundaries(before, FETCH_BYTES)};
    for (guint i = 0; i < after->len; i++) {
        const Operation *x = before->pdata[i], *y = after->pdata[i];
        same->own_growth += y->time - x->time;
        same->moved += fabs((y->time + y->callee_time) / is - (x->time + x->callee_time) / was) / 2;
    }
    return TRUE;
}

static gboolean find_alignment(const Site *site, Evidence *evidence)
{
    const Contrast *contrast = site->contrast;
    SameCode same;
    if (!compare_same_code(site, &same) || same.before == same.after || same.runs_more)
        return FALSE;
    // Shifting the code does not undo an alignment that was asked for.
    const gboolean is_asked = builds_find_flag(contrast->base, contrast->cell, "*align*") ||
                              builds_find_flag(contrast->cell, contrast->base, "*align*");
    const gboolean is_likely =
        same.ratio <= MOST_BY_ALIGNMENT &&
        !builds_find_other_source(contrast->base, contrast->cell) &&
        (is_asked || (same.straddles && contrast->layout != LAYOUT_SURVIVES));
    *evidence = (Evidence){.time = same.own_growth, .before = same.before, .after = same.after};
    return is_likely || contrast->layout == LAYOUT_EXPLAINS;
}

// The layout check has shown it, whatever else differs in the code.
static gboolean find_lucky_layout(const Site *site, Evidence *evidence)
{
    evidence->time = site->growth;
    return site->contrast->layout == LAYOUT_EXPLAINS;
}

static guint count_calls(const SiteSide *side)
{
    guint count = 0;
    array_for_each (Operation, operation, side->code->operations)
        count += operation->callee == (int)side_region(side, 0)->symbol;
    return count;
}

// Samples cannot count iterations, so without counts there must be a reason to think that there are
// more.
static gboolean find_more_work(const Site *site, Evidence *evidence)
{
    const Contrast *contrast = site->contrast;
    SameCode same;
    if (!compare_same_code(site, &same))
        return FALSE;
    *evidence = (Evidence){.time = same.growth, .before = same.before, .after = same.after};
    if (contrast->is_counted)
        return same.runs_more;
    return same.moved <= MOST_MOVED && (builds_find_other_source(contrast->base, contrast->cell) ||
                                        count_calls(&site->cell) > count_calls(&site->base));
}

// clang-format off
const CauseType alignment_cause = {
    "alignment", DIFFERS_IN_PLACEMENT,
    RULES({find_alignment,
           "the code{at} has the same instructions at another alignment ({after} bytes into a "
           "cache line, not {before})", .title = "{function} differs in alignment"},
          {find_lucky_layout, "most of the time that the code{at} loses depends on where it lies",
           .title = "{function} differs in alignment"}),
    .aimed = "align|32B",
    .caused_by = "-fno-align-*", .prevented_by = "-falign-*", .options = "align",
    .typical_pass = "block-placement"};

const CauseType more_work_cause = {
    .name = "more-work", DIFFERS_IN_FREQUENCY,
    RULES({find_more_work,
           "the code{at} has the same instructions on both sides, and runs more often",
           "the same code runs more often", .title = "{function} runs more often",
           .is_work = TRUE})};
// clang-format on
