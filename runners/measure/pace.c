#include "runners/measure/pace.h"

#include "matrix/each.h"
#include "matrix/stats/assessment.h"
#include "matrix/stats/sharing.h"
#include "matrix/stats/soundness.h"
#include "runners/process/interrupt.h"

#include <math.h>

// The more cells in a heat, the longer each waits for its turn, and the less they have in common.
enum { LARGEST_HEAT = 32 };

// Precision grows with the turns that a run takes, down to slices whose switches cost about 1%.
#define TURNS 80.0
#define SHORTEST_SLICE_SECONDS 0.001
#define LONGEST_SLICE_SECONDS 0.02

// The default budget is this, plus the time of so many rounds.
#define BASE_BUDGET_SECONDS 30.0
#define BUDGET_ROUNDS 30.0
#define LAUNCH_SECONDS 0.001

static double slice_for_length(double seconds)
{
    return CLAMP(seconds / TURNS, SHORTEST_SLICE_SECONDS, LONGEST_SLICE_SECONDS);
}

void pace_slices(const Assessment *assessment, Entry *entries, guint count)
{
    g_autofree double *seconds = g_new0(double, count);
    double shortest = INFINITY, for_cache = 0;
    for (guint i = 0; i < count; i++) {
        seconds[i] =
            assessment_expected_seconds(assessment, entries[i].cell, TRIAL_LOCKSTEP, QUANTITY_CPU);
        shortest = fmin(shortest, seconds[i]);
        for_cache =
            fmax(for_cache, soundness_slice_seconds(&assessment->workload->cells[entries[i].cell]));
    }
    const double slice = fmax(fmin(for_cache, shortest / FEWEST_TURNS), slice_for_length(shortest));
    for (guint i = 0; i < count; i++)
        entries[i].slice_ns = (gint64)(1e9 * slice * seconds[i] / shortest);
}

void pace_pause_start(Entry *entry, double seconds)
{
    // Three times its length, so that the pauses outlast whatever comes before its timed part.
    // They are so long that even on a busy core it gets far less of it than usual.
    entry->pauses = (Pauses){.per_turn = 9, .total_ns = (gint64)(3e9 * seconds)};
    entry->slice_ns = (gint64)(1e9 * SHORTEST_SLICE_SECONDS);
}

void pace_pause_throughout(Entry *entry)
{
    const double cpu_ns = (double)(entry->reading.user_ns + entry->reading.system_ns);
    entry->pauses = (Pauses){.per_turn = 4, .total_ns = G_MAXINT64};
    // Lockstep has no shorter turns, so what fits in these will fit in those.
    entry->slice_ns = (gint64)(1e9 * slice_for_length(cpu_ns / 1e9));
}

guint pace_heat_size(const Assessment *assessment, double free_bytes)
{
    double largest = 1;
    for (guint cell = 0; cell < assessment->workload->cell_count; cell++)
        largest = fmax(largest, series_typical(&assessment->workload->cells[cell], QUANTITY_RSS));
    return (guint)fmin(LARGEST_HEAT, free_bytes * 0.7 / largest);
}

double pace_round_seconds(const Assessment *assessment, const Round *round)
{
    const TrialKind kind = round->method == METHOD_LOCKSTEP ? TRIAL_LOCKSTEP : TRIAL_SOLO;
    double seconds = 0;
    pointers_for_each (const GArray, heat, round->heats)
        array_for_each (const guint, cell, heat)
            seconds += LAUNCH_SECONDS +
                       assessment_expected_seconds(assessment, *cell, kind, QUANTITY_SPAN);
    return seconds * (round->last_shift - round->first_shift + 1);
}

double pace_budget_seconds(const Measure *measure, double all_cells_seconds)
{
    return measure->budget_seconds > 0 || measure->rounds
               ? measure->budget_seconds
               : ceil(BASE_BUDGET_SECONDS + BUDGET_ROUNDS * all_cells_seconds);
}

static char *say_time(double seconds)
{
    return seconds < 120 ? g_strdup_printf("%.0f s", ceil(seconds))
                         : g_strdup_printf("%.0f min", ceil(seconds / 60));
}

void pace_announce(const Runner *runners, guint count)
{
    enum { OTHER_RUNS = 2 }; // a profile, and the like
    const gboolean is_suite = count > 1 && !runners->measure->rounds;
    const guint fewest =
        is_suite ? QUICK_LOOK_ROUNDS : MAX(runners->measure->rounds, FEWEST_ROUNDS);
    double least = 0, most = 0;
    for (const Runner *runner = runners; runner < runners + count; runner++) {
        g_autoptr(Assessment) assessment =
            assessment_new(store_results(runner->store), runner->index);
        const double round = assessment->races ? assessment_round_seconds(assessment) : 0;
        const double budget = assessment->races ? pace_budget_seconds(runner->measure, round) : 0;
        const double rounds = fewest * round;
        const double longest = 1.2 * (budget > 0 ? budget : 4 * rounds) + OTHER_RUNS * round;
        const double shortest = budget > 0 ? fmin(rounds, budget) : rounds;
        least += shortest + (is_suite ? 0 : OTHER_RUNS * round);
        most = is_suite ? fmax(most, longest) : most + longest;
    }
    g_autofree char *soonest = say_time(least);
    g_autofree char *latest = say_time(most);
    const char *limit = least > interrupt_seconds_left() ? "; the time limit comes first" : "";
    if (most > 0)
        progress_note(
            runners->progress,
            is_suite ? "estimate: %s for a quick look, then up to %s for each workload in doubt%s"
                     : "estimate: %s more if the verdicts are clear, about %s if they are close%s",
            soonest, latest, limit);
}
