#include "matrix/stats/unusual.h"

#include "matrix/each.h"

#include <math.h>

// Distances from the usual, on a log scale. A run is unusual beyond the first, and beyond so many
// times the noise. The machine seldom moves one side of a round as far as the second.
#define LEAST_DISTANCE 0.05
#define GREAT_DISTANCE 0.35
#define NOISE_MULTIPLE 5.0
// Few rounds may understate the noise, so this much more of it is divided among them.
#define NOISE_MULTIPLE_FOR_DOUBT 30.0
// The lower quartile of a normal deviate's size.
#define QUARTILE_OF_NORMAL 0.319
// In standard errors. It takes two runs more on one side than on the other.
#define ONE_SIDED 1.3
enum { LEAST_ROUNDS = 5, STEPS_OF_RESOLUTION = 3 };

// The two sides' readings in one round, on a log scale.
typedef struct {
    double of[2];
} Row;

#define ROW(rows, index) (&g_array_index(rows, Row, index))

static double ratio_of(const Row *row)
{
    return row->of[OF_CELL] - row->of[OF_BASE];
}

// How much longer the run took for sharing its core, on a log scale.
static double crowding_of(const Trial *trial)
{
    return log(trial_value(trial, QUANTITY_WALL) /
               trial_value(trial, trial->crowded ? QUANTITY_CPU : QUANTITY_OWN));
}

// A reading that follows the wall clock is steadier without what other programs took of the core.
// Whether a printed figure does is not known, so both ways are tried.
static GArray *read_rows(const GArray *rounds, Series series)
{
    g_autoptr(GArray) plain = g_array_sized_new(FALSE, FALSE, sizeof(Row), rounds->len);
    array_for_each (const PairedRuns, round, rounds)
        g_array_append_vals(plain, &(Row){{round->base_value, round->cell_value}}, 1);
    if (series.kind == TRIAL_LOCKSTEP)
        return g_steal_pointer(&plain);
    g_autoptr(GArray) own = g_array_copy(plain);
    double steadier_by = 0;
    for (guint i = 0; i < rounds->len; i++) {
        ROW(own, i)->of[OF_BASE] -= crowding_of(g_array_index(rounds, PairedRuns, i).base);
        ROW(own, i)->of[OF_CELL] -= crowding_of(g_array_index(rounds, PairedRuns, i).cell);
        if (i > 0)
            steadier_by += fabs(ratio_of(ROW(plain, i)) - ratio_of(ROW(plain, i - 1))) -
                           fabs(ratio_of(ROW(own, i)) - ratio_of(ROW(own, i - 1)));
    }
    return g_array_ref(steadier_by > 0 ? own : plain);
}

// The upper of two middle readings, so that it never falls between two modes.
static double usual_value(const GArray *rows, int side)
{
    g_autoptr(GArray) values = values_new();
    array_for_each (const Row, row, rows)
        g_array_append_val(values, row->of[side]);
    values_sort(values);
    return g_array_index(values, double, values->len / 2);
}

// The usual ratios are those within `limit` of `middle`.
typedef struct {
    double middle, limit;
    gboolean holds_all;
} Band;

// The noise is read from the quarter of the rounds that is nearest to the middle, since half of
// them may be unusual.
static Band find_band(const GArray *rows, double resolution)
{
    const guint count = rows->len;
    g_autoptr(GArray) ratios = g_array_set_size(values_new(), count);
    double *sorted = &g_array_index(ratios, double, 0);
    double least = INFINITY, most = -INFINITY;
    for (guint i = 0; i < count; i++) {
        sorted[i] = ratio_of(ROW(rows, i));
        least = fmin(least, sorted[i]);
        most = fmax(most, sorted[i]);
    }
    if (most - least <= LEAST_DISTANCE)
        return (Band){.holds_all = TRUE};
    values_sort(ratios);
    const double middle = sorted[count / 2];
    guint low = count / 2, high = low;
    while (high - low <= count / 4)
        if (middle - sorted[low - 1] < sorted[high + 1] - middle)
            low--;
        else
            high++;
    const double noise = fmax(middle - sorted[low], sorted[high] - middle) / QUARTILE_OF_NORMAL;
    const double limit = fmax(fmax(LEAST_DISTANCE, STEPS_OF_RESOLUTION * resolution),
                              (NOISE_MULTIPLE + NOISE_MULTIPLE_FOR_DOUBT / count) * noise);
    return (Band){middle, limit, middle - least <= limit && most - middle <= limit};
}

// Solo runs follow one another, so a slow spell of the machine can begin or end within a round.
// The partner then meets it in the round before or after.
static gboolean is_edge_of_spell(const GArray *rows, guint round, int partner, double usual,
                                 double distance)
{
    const Row *before = ROW(rows, MAX(round, 1) - 1),
              *after = ROW(rows, MIN(round + 1, rows->len - 1));
    return (before->of[partner] - usual) / distance > 0.5 ||
           (after->of[partner] - usual) / distance > 0.5;
}

Unusual unusual_take(GArray *rounds, Series series, double resolution)
{
    const guint count = rounds->len;
    Unusual unusual = {0};
    if (count < LEAST_ROUNDS)
        return unusual;
    g_autoptr(GArray) rows = read_rows(rounds, series);
    const Band band = find_band(rows, resolution);
    if (band.holds_all)
        return unusual;
    const double usual[] = {usual_value(rows, OF_BASE), usual_value(rows, OF_CELL)};
    double squares = 0, great_squares = 0;
    for (guint i = count; i-- > 0;) {
        // What the partner met too has cancelled in the ratio. The rest belongs to the side that
        // is the farther from its usual reading.
        const Row *row = ROW(rows, i);
        const int side =
            fabs(row->of[OF_CELL] - usual[OF_CELL]) > fabs(row->of[OF_BASE] - usual[OF_BASE]);
        const double distance = (side == OF_CELL ? 1 : -1) * (ratio_of(row) - band.middle);
        if (fabs(distance) <= band.limit ||
            (series.kind == TRIAL_SOLO && is_edge_of_spell(rows, i, !side, usual[!side], distance)))
            continue;
        const double excess = expm1(distance) / count;
        unusual.count[side]++;
        unusual.excess[side] += excess;
        squares += excess * excess;
        great_squares += fabs(distance) > GREAT_DISTANCE ? excess * excess : 0;
        g_array_remove_index(rounds, i);
    }
    const double mean = sqrt((1 + unusual.excess[OF_BASE]) * (1 + unusual.excess[OF_CELL]));
    // What befalls both sides alike is the machine's, or the program's however it is built.
    if (fabs(unusual.excess[OF_CELL] - unusual.excess[OF_BASE]) <= ONE_SIDED * sqrt(squares))
        return (Unusual){.error = sqrt(great_squares) / mean};
    unusual.error = sqrt(squares) / mean;
    return unusual;
}
