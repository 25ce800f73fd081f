// All that a reader must know before trusting the figures.
#include "matrix/each.h"
#include "matrix/stats/retiming.h"
#include "reports/analysis/symbols.h"
#include "reports/pages/pages.h"
#include "reports/pages/sampling.h"
#include "reports/pages/server.h"

#include <math.h>
#include <string.h>

#define SHORT_RUN_SECONDS 0.01
#define NOTABLE_SHARE 0.05

static const char *about_doubt(const Page *page)
{
    Document *document = page->document;
    const Assessment *assessment = page->analysis->assessment;
    guint open = 0, on_threshold = 0, nearest = G_MAXUINT, farthest = 0;
    array_for_each (const Comparison, comparison, assessment->comparisons) {
        enum { MOST_ESTIMATED = 200 };
        if (comparison_showing(comparison) != SHOWS_DOUBT || ++open > MOST_ESTIMATED)
            continue;
        on_threshold += comparison_is_on_threshold(assessment, comparison) ? 1 : 0;
        const Judgement *judged =
            comparison->layout.casts_doubt ? &comparison->layout.average : &comparison->judgement;
        const guint rounds = judge_rounds_to_settle(assessment->judge, judged);
        nearest = MIN(nearest, rounds ? rounds : G_MAXUINT);
        farthest = MAX(farthest, rounds ? rounds : G_MAXUINT);
    }
    if (open == 0)
        return NULL;
    const char *count = say(document, "%u of %s %s inconclusive", open,
                            say_number_of(document, assessment->comparisons->len, "comparison"),
                            open == 1 ? "is" : "are");
    const double threshold = page->analysis->results->run.threshold_percent;
    if (on_threshold == open)
        return say(document,
                   "%s only by lying near the threshold: the difference is about %g%% at most, and "
                   "surely under %g%%.",
                   count, threshold, 2 * threshold);
    // An unfinished run has its own advice, which is to resume it.
    if (!page->analysis->results->run.finished)
        return say(document, "%s so far.", count);
    const char *lever = page->analysis->results->run.rounds ? "--rounds" : "--budget";
    const char *outlook =
        nearest == G_MAXUINT  ? "There are too few rounds, or it lies too near the threshold, to "
                                "say how many more would settle that"
        : nearest == farthest ? say(document, "Roughly %s would settle that",
                                    say_number_of(document, nearest, "more round"))
        : farthest == G_MAXUINT
            ? say(document, "Roughly %s would settle the nearest",
                  say_number_of(document, nearest, "more round"))
            : say(document, "Roughly %u to %u more rounds would settle them", nearest, farthest);
    return say(document, "%s. %s; raise `%s`, or repeat the command with `--more`.", count, outlook,
               lever);
}

// Of the comparison that they move most, where that passes the threshold.
static const char *about_unusual_runs(const Page *page)
{
    const Comparison *most = NULL;
    double largest = page->analysis->results->run.threshold_percent / 100;
    array_for_each (const Comparison, comparison, page->analysis->assessment->comparisons) {
        const Unusual *unusual = &comparison->judgement.unusual;
        if (fabs(unusual_effect(unusual)) + unusual->error > largest) {
            largest = fabs(unusual_effect(unusual)) + unusual->error;
            most = comparison;
        }
    }
    if (!most)
        return NULL;
    const Unusual *unusual = &most->judgement.unusual;
    const int side = fabs(unusual->excess[OF_CELL]) > fabs(unusual->excess[OF_BASE]);
    const guint count = unusual->count[side], rounds = most->judgement.estimate.count;
    if (count == 0)
        return say(page->document,
                   "Some runs of %s or %s were far from their usual figure, which widens the "
                   "interval.",
                   say_cell(page, most->pair.cell), say_cell(page, most->pair.base));
    return say(page->document,
               "%u of the %u runs of %s were unusual, at %s against its others. They count in its "
               "figures.",
               count, rounds, say_cell(page, side == OF_CELL ? most->pair.cell : most->pair.base),
               say_ratio(page->document, 1 + unusual->excess[side] * rounds / count));
}

static const char *about_retiming(const Page *page)
{
    const Assessment *assessment = page->analysis->assessment;
    const Comparison *widest = NULL;
    RatioRange range = {1, 1}, own;
    for (guint i = 0; i < assessment->comparisons->len; i++)
        if (retiming_disagrees(assessment, assessment_comparison(assessment, i), &own) &&
            own.most / own.least > range.most / range.least) {
            widest = assessment_comparison(assessment, i);
            range = own;
        }
    if (!widest)
        return NULL;
    return say(page->document,
               "Timed at different times, the same binaries put %s at %s to %s against %s, which "
               "no one interval covers: the ratio depends on the machine's load.",
               say_cell(page, widest->pair.cell), say_ratio(page->document, range.least),
               say_ratio(page->document, range.most), say_cell(page, widest->pair.base));
}

static const char *about_baseline(const Page *page)
{
    const int stand_in = page->analysis->assessment->baseline;
    const guint baseline = (guint)page->analysis->results->run.baseline;
    if (stand_in == NO_INDEX || stand_in == (int)baseline)
        return NULL;
    return say(page->document,
               "The baseline %s has no result, so the first working cell, %s, stands in for it.",
               say_cell(page, baseline), say_cell(page, (guint)stand_in));
}

static const char *about_checking(const Page *page)
{
    Document *document = page->document;
    const WorkloadRecord *record = &page->analysis->workload->record;
    if (page->analysis->metric->runs_compiler || page->analysis->assessment->baseline == NO_INDEX)
        return NULL;
    if (!record->check)
        return "The output was not checked, so a cell may be fast because it is wrong.";
    if (record->check_gap == CHECK_GAP_PASSES_NOTHING)
        return "The check also passes when it is given no output and a folder in which nothing "
               "has run, so it may prove nothing, and a cell may be fast because it is wrong. Make "
               "it read the run's output, or a file that only the run writes.";
    if (record->check_gap == CHECK_GAP_NONE)
        return NULL;
    if (metric_is_printed(page->analysis->metric))
        return say(document, "The output was not checked, since all its lines hold timings or "
                             "vary, so a cell may be fast because it is wrong. Print the result on "
                             "a line of its own, or give `check` a command.");
    return say(document,
               "The program's standard output is empty, so checking it proved nothing, and a cell "
               "may be fast because it is wrong. To check a file that it writes, give `--check "
               "'cmp FILE {dir}/RIGHT'`, or end the measured command with `&& cksum FILE`.");
}

static const char *about_fixed_time(const Page *page)
{
    const int cell = page->analysis->assessment->fixed_time;
    if (cell == NO_INDEX)
        return NULL;
    return say(page->document,
               "%s runs for a fixed time: when it was paused, it did less work. So its time says "
               "nothing about its speed, and a slower build only gets less done. Give the program "
               "a fixed amount of work or, if it prints its own speed, read that with `metrics` in "
               "an experiment file (for Google Benchmark, `--metrics google-benchmark`).",
               say_cell(page, (guint)cell));
}

// A run now refuses such a count, but stored results may have one.
static const char *about_estimates(const Page *page)
{
    const Analysis *analysis = page->analysis;
    const GArray *events = analysis->results->events;
    for (guint event = 0; event < events->len; event++) {
        if (strcmp(g_array_index(events, EventRecord, event).name, analysis->metric->name) != 0)
            continue;
        for (guint cell = 0; cell < analysis->workload->cell_count; cell++)
            if (analysis_counter(analysis, cell, event).running < 1)
                return say(page->document,
                           "%s was not counted for the whole of each run, so the verdicts rest on "
                           "estimates. Measure again before trusting them.",
                           say_metric_name(page));
    }
    return NULL;
}

static const char *about_excused_runs(const Page *page)
{
    const FailedRun *clearest = NULL;
    g_autoptr(GArray) cells = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint cell = 0; cell < page->analysis->workload->cell_count; cell++) {
        const GArray *runs = page->analysis->workload->cells[cell].failed_runs;
        const FailedRun *run = runs->len ? &g_array_index(runs, FailedRun, 0) : NULL;
        if (!run || !run->excused)
            continue;
        g_array_append_val(cells, cell);
        clearest = !clearest || run->failed_again > clearest->failed_again ? run : clearest;
    }
    if (!clearest)
        return NULL;
    return say(page->document,
               "%s failed when taking turns (%s). The failure came back in %d of %d repeats, but "
               "in none of as many runs alone, so it is put down to that. Log: `%s`",
               say_cells(page, cells), status_names[clearest->status], clearest->failed_again,
               clearest->repeats, clearest->log ? clearest->log : "");
}

static const char *about_training(const Page *page)
{
    if (page->analysis->assessment->baseline == NO_INDEX)
        return NULL;
    for (guint cell = 0; cell < page->analysis->workload->cell_count; cell++)
        if ((analysis_outcome(page->analysis, cell)->trained ||
             (analysis_outcome(page->analysis, cell)->status == STATUS_OK &&
              recipe_trains(&page->analysis->workload->cells[cell].recipe))) &&
            !page->analysis->workload->record.train)
            return say(page->document,
                       "PGO was trained on the measured run itself, which flatters it; give "
                       "another input with `--train` (`train` in an experiment file).");
    return NULL;
}

static const char *about_bolt(const Page *page)
{
    for (guint cell = 0; cell < page->analysis->workload->cell_count; cell++)
        if (analysis_outcome(page->analysis, cell)->unrewritten)
            return say(
                page->document,
                "BOLT could not rewrite `%s` in %s, and left that code as it was compiled. The "
                "usual reason is a computed goto, which it can rewrite under `-fno-pie -no-pie`.",
                analysis_outcome(page->analysis, cell)->unrewritten, say_cell(page, cell));
    return NULL;
}

static const char *about_cross_check(const Page *page)
{
    const Assessment *assessment = page->analysis->assessment;
    Agreement worst = CROSS_AGREES;
    for (guint i = 0; i < assessment->comparisons->len; i++)
        worst = MAX(worst, assessment_comparison(assessment, i)->agreement);
    if (worst == CROSS_DISAGREES)
        return "Lockstep was asked for, but the solo rounds disagree with it: trust a solo run "
               "instead.";
    return worst == CROSS_SUSPECT && !page->brief
               ? "The solo rounds differ somewhat from lockstep, though not beyond their own noise."
               : NULL;
}

static const char *about_runs(const Page *page)
{
    const Analysis *analysis = page->analysis;
    for (guint cell = 0;
         cell < analysis->workload->cell_count && analysis->results->run.cpu_count == 1; cell++) {
        const GArray *trials = analysis->workload->cells[cell].trials;
        if (trials->len && g_array_index(trials, Trial, 0).threads > 1 &&
            analysis->assessment->solo.cause != SOLO_PARALLEL)
            return say(page->document, "The program's threads shared one CPU, so a gain or loss of "
                                       "parallelism cannot show; give more with `--cpus`.");
    }
    const int baseline = analysis->assessment->baseline;
    if (baseline != NO_INDEX && analysis->metric->source == SOURCE_CLOCK &&
        !analysis->metric->runs_compiler && analysis->baseline_value < SHORT_RUN_SECONDS)
        return say(page->document,
                   "A run takes only %s, and much of that may go on starting the process; give the "
                   "program more work.",
                   say_seconds(page->document, analysis->baseline_value));
    return analysis->baseline_value == 0
               ? "The baseline counted no such event, so ratios take its count as one half."
               : NULL;
}

static const char *about_survivors(const Page *page)
{
    for (guint cell = 0; cell < page->analysis->workload->cell_count; cell++) {
        const GArray *trials = page->analysis->workload->cells[cell].trials;
        if (trials->len && g_array_index(trials, Trial, 0).left_behind)
            return say(page->document,
                       "%s left processes behind when it ended. They were killed, and their work "
                       "is not in the times.",
                       say_cell(page, cell));
    }
    return NULL;
}

static const char *say_inflated(const Page *page)
{
    const guint baseline = (guint)page->analysis->assessment->baseline;
    return say(page->document, "The times include that: %s was on the CPU for %s of its %s.",
               say_cell(page, baseline),
               say_seconds(page->document, analysis_cpu_seconds(page->analysis, baseline)),
               say_seconds(page->document, analysis_seconds(page->analysis, baseline)));
}

static const char *about_load(const Page *page)
{
    const Analysis *analysis = page->analysis;
    double wall_ns = 0, lost_ns = 0;
    for (guint cell = 0; cell < analysis->workload->cell_count; cell++) {
        const GArray *trials = analysis->workload->cells[cell].trials;
        array_for_each (const Trial, trial, trials) {
            if ((trial->kind != TRIAL_SOLO && trial->kind != TRIAL_CHECK) ||
                trial->wall_ns < SHORT_RUN_SECONDS * 1e9)
                continue;
            wall_ns += (double)trial->wall_ns;
            lost_ns += (double)MAX(trial->wall_ns - trial_cpu_ns(trial) - trial->waiting_ns, 0);
        }
    }
    if (!(lost_ns > NOTABLE_SHARE * wall_ns) || analysis->assessment->baseline == NO_INDEX)
        return NULL;
    // Without the share, which differs a little for each, all the metrics have one caveat.
    if (metric_is_printed(analysis->metric))
        return analysis->metric->printed.by_cpu_clock
                   ? "Other work shared the measuring core. CPU time leaves that out, but a shared "
                     "core can still slow a program."
                   : "Other work shared the measuring core, which spoils a figure from the wall "
                     "clock.";
    return say(page->document,
               "Other work took %.0f%% of the measuring core during the solo runs. %s",
               100 * lost_ns / wall_ns,
               analysis->time == QUANTITY_OWN
                   ? "The times leave that out, but a shared core can still slow a program."
                   : say_inflated(page));
}

// With several processes or threads, what other work takes cannot be told from sleep.
static const char *about_crowding(const Page *page)
{
    const Analysis *analysis = page->analysis;
    const int baseline = analysis->assessment->baseline;
    if (baseline == NO_INDEX || analysis->time == QUANTITY_OWN || about_load(page) ||
        metric_is_printed(analysis->metric) ||
        !(series_typical(assessment_readings(analysis->assessment, (guint)baseline),
                         QUANTITY_CROWDED) > 0))
        return NULL;
    return say(page->document, "Other work may have taken some of the measuring core. %s",
               say_inflated(page));
}

static const char *about_profiles(const Page *page)
{
    g_autoptr(GArray) cells = analysis_focus(page->analysis);
    for (guint i = 0; i < cells->len; i++) {
        const guint cell = g_array_index(cells, guint, i);
        const GArray *profile = profile_of_cell(page->analysis, cell);
        const double nameless = profile_unnamed_share(profile);
        if (nameless > NOTABLE_SHARE)
            return say(page->document,
                       "%.0f%% of the samples of %s have no name, because their code is stripped.",
                       100 * nameless, say_cell(page, cell));
        if (!profile_has_debug_info(profile))
            return say(page->document,
                       "%s has no debug information, so inlined code counts for its caller; build "
                       "it with `-g`.",
                       say_cell(page, cell));
    }
    return NULL;
}

void caveats_add(const Page *page, Block *list)
{
    const char *(*const topics[])(const Page *) = {
        about_fixed_time, about_unusual_runs, about_estimates, about_doubt,
        about_retiming,   about_baseline,     about_checking,  about_excused_runs,
        about_training,   say_untrained,      about_bolt,      about_cross_check,
        about_runs,       say_server_limits,  about_survivors, about_load,
        about_crowding,   say_sampling,       about_profiles};
    for (gsize i = 0; i < G_N_ELEMENTS(topics); i++)
        block_add(list, topics[i](page), NULL);
}

void caveats_add_machine(Document *document, const Results *results, gboolean brief, Block *list)
{
    if (!results->run.finished && results->run.left_out)
        block_say(list,
                  "The run is unfinished. The time limit left out or cut short: %s. Repeat its "
                  "command to resume it.",
                  results->run.left_out);
    else if (!results->run.finished)
        block_add(list, "The run is unfinished. Repeat its command to resume it.", NULL);
    array_for_each (const Condition, condition, results->conditions) {
        // At the end of a run, only what left a hole in it or can be mended on the spot.
        const gboolean pressing = g_strcmp0(condition->topic, "core") == 0 ||
                                  g_strcmp0(condition->topic, "compiler") == 0 ||
                                  g_strcmp0(condition->topic, "sibling") == 0 ||
                                  (g_strcmp0(condition->topic, "perf events") == 0 &&
                                   g_strcmp0(results->run.sampler, "none") == 0);
        const gboolean has_remedy = condition->remedy && *condition->remedy;
        if (!brief || pressing)
            block_say(list, "%s%s%s", condition->problem, has_remedy ? " Try: " : "",
                      has_remedy ? code(document, condition->remedy) : "");
    }
}
