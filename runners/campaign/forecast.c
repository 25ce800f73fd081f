#include "runners/campaign/forecast.h"

#include "matrix/each.h"
#include "runners/measure/pace.h"
#include "runners/process/interrupt.h"

#include <math.h>

// Beside its rounds, each cell has a check and a profile.
enum { OTHER_RUNS = 2 };

typedef struct {
    double least, most;
} Span;

// A build with PGO compiles everything twice.
static guint count_compiles(const Build *build)
{
    guint count = 0;
    pointers_for_each (const BuildPhase, phase, build->phases)
        count +=
            (phase->kind == PHASE_COMPILE || phase->kind == PHASE_PROJECT) && !phase->only_proves;
    return count;
}

// The mean of the finished builds.
static double compile_seconds(const Plan *plan)
{
    double seconds = 0, count = 0;
    pointers_for_each (const Build, build, plan->builds) {
        if (build->finished && build->status == STATUS_PENDING && build->compile_seconds > 0) {
            seconds += build->compile_seconds;
            count++;
        }
    }
    return seconds / fmax(count, 1);
}

double forecast_build_seconds(const Plan *plan, guint jobs, double elapsed_seconds)
{
    guint compiles = 0, builds = 0, compiled = 0, built = 0;
    pointers_for_each (const Build, build, plan->builds) {
        compiles += build->finished ? 0 : count_compiles(build);
        builds += !build->finished;
        if (build->finished && !build->reused && build->status == STATUS_PENDING) {
            compiled += count_compiles(build);
            built++;
        }
    }
    // The clock also knows of configuring, and of a busy machine.
    const double by_clock = compiled ? elapsed_seconds * MIN(built, jobs) / compiled : 0;
    return fmax(compile_seconds(plan), by_clock) * compiles / CLAMP(builds, 1, jobs);
}

static void add_workload(Span *span, const Measure *measure, double round_seconds)
{
    const double budget = pace_budget_seconds(measure, round_seconds);
    const double rounds = (measure->rounds ? measure->rounds : FEWEST_ROUNDS) * round_seconds;
    span->least += fmin(rounds, budget > 0 ? budget : INFINITY) + OTHER_RUNS * round_seconds;
    span->most += 1.2 * (budget > 0 ? budget : 4 * rounds) + OTHER_RUNS * round_seconds;
}

static char *say_time(double seconds)
{
    return seconds < 120 ? g_strdup_printf("%.0f s", ceil(seconds))
                         : g_strdup_printf("%.0f min", ceil(seconds / 60));
}

// A regression takes two more builds, for the compiler's remarks.
static void announce(const Plan *plan, const Builder *builder, double builds, Span span)
{
    g_autofree char *building = say_time(builds);
    if (isnan(span.most)) {
        progress_note(builder->progress, "estimate: about %s more of building, then the measuring",
                      building);
        return;
    }
    g_autofree char *least = say_time(builds + span.least);
    g_autofree char *most = say_time(builds + span.most + 3 * compile_seconds(plan));
    progress_note(
        builder->progress,
        "estimate: %s more if the verdicts are clear, about %s if they are close%s%s%s", least,
        most, builds > 0 ? "; building takes about " : "", builds > 0 ? building : "",
        builds + span.least > interrupt_seconds_left() ? "; the time limit comes first" : "");
}

void forecast_whole(const Plan *plan, const Builder *builder, double build_seconds,
                    double run_seconds)
{
    const Experiment *experiment = plan->experiment;
    const guint count = experiment->workloads->len;
    Span span = {0, 0};
    for (guint i = 0; i < count; i++)
        add_workload(&span, &experiment->measure,
                     (experiment->measure.metric.runs_compiler ? compile_seconds(plan)
                                                               : run_seconds / count) *
                         experiment->grid->cells->len);
    if (compile_seconds(plan) > 0)
        announce(plan, builder, build_seconds, span);
}

void forecast_measuring(const Plan *plan, const Runner *runners)
{
    Span span = {0, 0};
    for (guint i = 0; i < plan->experiment->workloads->len; i++) {
        g_autoptr(Assessment) assessment =
            assessment_new(store_results(runners[i].store), runners[i].index);
        if (assessment->races)
            add_workload(&span, runners[i].measure, assessment_round_seconds(assessment));
    }
    if (span.most > 0)
        announce(plan, runners->builder, 0, span);
}
