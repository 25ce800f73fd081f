#include "tests/support/simulator.h"

#include "matrix/each.h"
#include "matrix/stats/sharing.h"

#include <math.h>

enum { HEAT_SIZE = 32, HEATS_IN_ROUND = 1000 };

static gboolean happens(World *world, double chance)
{
    return g_rand_double(world->random) < chance;
}

double world_noise(World *world, gboolean starts_turn)
{
    double noise = 0.01 * random_normal(world->random);
    if (world->noise == HEAVY_TAILED) // Student's t with two degrees, and slow outliers
        noise = noise / sqrt(-log(1 - g_rand_double(world->random))) +
                (happens(world, 0.05) ? 0.3 * g_rand_double(world->random) : 0);
    if (world->noise == SKEWED)
        noise = 0.01 * exp(random_normal(world->random));
    if (world->noise == TWO_MODES)
        noise = 0.2 * noise + (g_rand_boolean(world->random) ? 0.01 : -0.01);
    if (world->noise == DRIFTING && starts_turn)
        world->drift +=
            0.01 * random_normal(world->random) + (happens(world, 0.02) ? 0.2 - world->drift : 0);
    if (world->noise == SPELLS && starts_turn && happens(world, world->drift > 0 ? 0.1 : 0.03))
        world->drift = log(1.6) - world->drift;
    return (world->noise >= QUIET ? 0.4 * noise : noise) + world->drift;
}

static void run_cell(World *world, Results *results, guint cell, Trial trial, gboolean starts_turn)
{
    const double *effects = cell == 1 ? world->shifted : world->lucky;
    const double layout = (cell == 1 || cell == 2) && trial.shift > 0 ? effects[trial.shift] : 0;
    double cpu = (world->seconds > 0 ? world->seconds : 1) *
                 exp(world->truth[cell] + layout + world_noise(world, starts_turn));
    double asleep = 0;
    const RareRun rare = cell < G_N_ELEMENTS(world->rare) ? world->rare[cell] : (RareRun){0};
    if (rare.chance > 0 && happens(world, rare.chance)) {
        if (rare.sleeps)
            asleep = cpu * (rare.factor - 1);
        else
            cpu *= rare.factor;
    }
    const double wall = cpu + asleep + (world->noise == SHARED && happens(world, 0.2) ? cpu : 0);
    trial.user_ns = (gint64)(1e9 * cpu);
    trial.wall_ns = (gint64)(1e9 * wall);
    trial.waiting_ns = trial.kind == TRIAL_SOLO ? (gint64)(1e9 * asleep) : 0;
    trial.max_rss_bytes = 1000000;
    trial.metric_count = world->prints ? 1 / wall : NAN;
    results_add(results, TABLE_TRIALS, (Place){world->place, cell}, &trial);
}

static void run_heat(World *world, Results *results, const GArray *cells, Trial trial)
{
    guint order[256] = {0};
    for (guint i = 0; i < cells->len; i++) {
        const int other = g_rand_int_range(world->random, 0, (int)i + 1);
        order[i] = order[other];
        order[other] = g_array_index(cells, guint, i);
    }
    for (guint i = 0; i < cells->len; i++)
        run_cell(world, results, order[i], trial, i == 0 || trial.kind == TRIAL_SOLO);
}

static void run_round(World *world, Results *results, const Round *round, int number)
{
    Trial trial = {.kind = round->method == METHOD_SOLO ? TRIAL_SOLO : TRIAL_LOCKSTEP,
                   .round = number,
                   .heat = HEATS_IN_ROUND * number};
    for (trial.shift = round->first_shift; trial.shift <= round->last_shift; trial.shift++)
        pointers_for_each (const GArray, heat, round->heats) {
            run_heat(world, results, heat, trial);
            trial.heat++;
        }
}

static WorkloadResults *workload_of(const World *world, const Results *results)
{
    return results->workloads->pdata[world->place];
}

// Each cell's check run, which tells the rule how long a run takes.
static void check_cells(const World *world, Results *results)
{
    for (guint cell = 0; cell < results->grid->cells->len; cell++) {
        const gint64 ns = (gint64)(1e9 * world->seconds * exp(world->truth[cell]));
        results_add(results, TABLE_TRIALS, (Place){world->place, cell},
                    &(Trial){TRIAL_CHECK, AS_BUILT, .wall_ns = ns, .user_ns = ns,
                             .max_rss_bytes = 1000000, .metric_count = NAN});
    }
}

static Assessment *race(World *world, Results *results, int most_rounds)
{
    world->terms.heat_size = HEAT_SIZE;
    WorkloadRecord *record = &workload_of(world, results)->record;
    for (;;) {
        g_autoptr(Assessment) assessment = assessment_new(results, world->place);
        g_autoptr(Round) round = schedule_round(assessment, PHASE_VERDICTS, &world->terms);
        if (!round && !world->terms.is_quick_look)
            round = schedule_round(assessment, PHASE_LAYOUT, &world->terms);
        if (!round || world->rounds >= most_rounds ||
            (record->budget_seconds > 0 && record->spent_seconds > record->budget_seconds))
            return g_steal_pointer(&assessment);
        run_round(world, results, round, ++world->rounds);
        record->spent_seconds += world->seconds * results->grid->cells->len *
                                 (round->last_shift - round->first_shift + 1);
    }
}

Assessment *simulate(World *world, Results *results, int most_rounds)
{
    if (world->seconds > 0)
        check_cells(world, results);
    if (world->prints)
        workload_of(world, results)->printed =
            (PrintedMetric){.source = SOURCE_PATTERN, .name = "rate", .higher_is_better = TRUE};
    world->rounds = 0;
    return race(world, results, most_rounds);
}

void simulate_suite(World *worlds, Results *results)
{
    g_autoptr(GArray) places = cell_list_new();
    pointers_for_each (WorkloadResults, workload, results->workloads) {
        World *world = &worlds[workload_index];
        world->place = workload_index;
        g_array_append_val(places, world->place);
        check_cells(world, results);
        workload->record.budget_seconds = 30 + 30 * world->seconds * results->grid->cells->len;
    }
    for (QueueKind kind = QUEUE_QUICK_LOOK; kind <= QUEUE_DEEPER; kind++) {
        g_auto(Queue) queue = {results, places, .kind = kind};
        for (guint i = 0; queue_next(&queue, &i);) {
            worlds[i].terms =
                (Terms){.look = queue.look, .is_quick_look = kind == QUEUE_QUICK_LOOK};
            assessment_free(race(&worlds[i], results, G_MAXINT));
        }
    }
}

Recommendation *simulate_fresh(World *world, Results *results)
{
    for (int number = 10000;; number++) {
        g_autoptr(Recommendation) recommendation = recommendation_new(results, NULL);
        g_autoptr(Round) round =
            schedule_round(recommendation->assessments->pdata[0], PHASE_FRESH,
                           &(Terms){HEAT_SIZE, .recommendation = recommendation});
        if (!round)
            return g_steal_pointer(&recommendation);
        run_round(world, results, round, number);
    }
}
