// All that a reader must know before trusting the figures.
#include "matrix/diagnosis/profile.h"
#include "matrix/each.h"
#include "matrix/stats/outlook.h"
#include "matrix/stats/retiming.h"
#include "reports/analysis/suite.h"
#include "reports/pages/pages.h"

#include <math.h>
#include <string.h>

#define SHORT_RUN_SECONDS 0.01
#define NOTABLE_SHARE 0.05
#define MOST_ELSEWHERE 0.8 // of the samples, in one library
// With less, a difference in a server shows at under half its size.
#define LEAST_BUSY_SHARE 0.5
// With less, many stacks end before they have left the C library.
enum { ENOUGH_STACK_BYTES = 4096 };
enum { MOST_NAMED = 4 };

static void add_doubt(const Page *page, Block *lines)
{
    enum { MOST_ESTIMATED = 200 };
    const Assessment *assessment = page->analysis->assessment;
    const RunRecord *run = &page->analysis->results->run;
    guint open = 0, on_threshold = 0, nearest = G_MAXUINT;
    array_for_each (const Comparison, comparison, assessment->comparisons) {
        if (comparison_showing(comparison) != SHOWS_DOUBT || ++open > MOST_ESTIMATED)
            continue;
        on_threshold += comparison_is_on_threshold(assessment, comparison) ? 1 : 0;
        const Judgement *judged =
            comparison->layout.casts_doubt ? &comparison->layout.average : &comparison->judgement;
        const guint rounds = judge_rounds_to_settle(assessment->judge, judged);
        nearest = rounds ? MIN(nearest, rounds) : nearest;
    }
    // An unfinished run has its own advice, which is to resume it.
    if (open == 0 || !run->finished)
        return;
    // One line serves a whole suite, where a workload with no sign of a loss is let go on purpose.
    if (page->analysis->results->workloads->len > 1) {
        if (suite_has_news(page->analysis, NEWS_OPEN))
            block_say(lines, "Not settled; raise `%s`, or repeat the command with `--more`.",
                      run->rounds ? "--rounds" : "--budget");
        return;
    }
    const char *count = say_number_of(page->document, open, "comparison");
    const char *outlook = nearest < G_MAXUINT ? say(page->document, "Roughly %u", nearest)
                                              : "There is no saying how many";
    g_autofree char *of_noise = outlook_describe(assessment);
    if (of_noise)
        block_say(lines, "Inconclusive: %s. %s", count, of_noise);
    else if (on_threshold == open)
        block_say(lines,
                  "Inconclusive only by lying near the threshold: %s. There the difference is "
                  "about %g%% at most, and surely under %g%%.",
                  count, run->threshold_percent, 2 * run->threshold_percent);
    else
        block_say(lines,
                  "Inconclusive: %s. %s more rounds would settle the nearest; raise `%s`, or "
                  "repeat the command with `--more`.",
                  count, outlook, run->rounds ? "--rounds" : "--budget");
}

// Of the comparison that they move most, where that passes the threshold.
static void add_unusual_runs(const Page *page, Block *lines)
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
        return;
    const Unusual *unusual = &most->judgement.unusual;
    const char *names[] = {say_cell(page, most->pair.base), say_cell(page, most->pair.cell)};
    const int side = fabs(unusual->excess[OF_CELL]) > fabs(unusual->excess[OF_BASE]);
    const guint count = unusual->count[side], rounds = most->judgement.estimate.count;
    if (count == 0)
        block_say(lines, "Some runs of %s or %s were unusual, which widens the interval.",
                  names[OF_CELL], names[OF_BASE]);
    else
        block_say(lines,
                  "%u of the %u runs of %s were unusual, at %s against its others. They count in "
                  "its figures.",
                  count, rounds, names[side],
                  say_ratio(page->document, 1 + unusual->excess[side] * rounds / count));
}

// Where two ways of timing the same binaries gave different ratios.
static void add_disagreements(const Page *page, Block *lines)
{
    const Assessment *assessment = page->analysis->assessment;
    const Comparison *widest = NULL;
    RatioRange range = {1, 1}, own;
    gboolean solo_disagrees = FALSE;
    array_for_each (const Comparison, comparison, assessment->comparisons) {
        solo_disagrees |= comparison->agreement == CROSS_DISAGREES;
        if (retiming_disagrees(assessment, comparison, &own) &&
            own.most / own.least > range.most / range.least) {
            widest = comparison;
            range = own;
        }
    }
    if (widest)
        block_say(
            lines,
            "Timed at different times, the same binaries put %s at %s against %s, which no one "
            "interval covers: the ratio depends on the machine's load, or on where the code lies.",
            say_cell(page, widest->pair.cell), say_range(page->document, range.least, range.most),
            say_cell(page, widest->pair.base));
    if (solo_disagrees)
        block_add(lines, "Lockstep was asked for, but the solo rounds disagree: trust a solo run.");
}

// Why the check of the output shows nothing, and what to do.
static const char *say_check_gap(const Page *page)
{
    const WorkloadRecord *record = &page->analysis->workload->record;
    if (!record->check)
        return "The output was not checked.";
    if (record->check_gap == CHECK_GAP_PASSES_NOTHING)
        return "The check also passes with no output and in a fresh folder, so it may prove "
               "nothing. Make it look for the run's answer.";
    if (metric_is_printed(page->analysis->metric))
        return say(page->document,
                   "The output was not checked, since all its lines hold timings or vary. Print "
                   "the result on a line of its own, or give `check`.");
    return say(page->document, "The program's standard output is empty, so checking it proved "
                               "nothing. To check a file that it writes, give `--check 'cmp FILE "
                               "{dir}/RIGHT'`, or end the measured command with `&& cksum FILE`.");
}

// What makes the figures mean less than they seem to.
static void add_limits(const Page *page, Block *lines)
{
    const Analysis *analysis = page->analysis;
    const Assessment *assessment = analysis->assessment;
    const int baseline = analysis->results->run.baseline;
    if (assessment->fixed_time != NO_INDEX)
        block_say(lines,
                  "%s runs for a fixed time: when it was paused, it did less work. So its time "
                  "says nothing about its speed. Give the program a fixed amount of work or, if it "
                  "prints its own speed, read that with `metrics` (`--metrics google-benchmark`).",
                  say_cell(page, (guint)assessment->fixed_time));
    if (assessment->baseline != baseline)
        block_say(lines,
                  "The baseline %s has no result, so the first working cell, %s, stands in for it.",
                  say_cell(page, (guint)baseline), say_cell(page, (guint)assessment->baseline));
    if (analysis->baseline_value == 0)
        block_add(lines,
                  "The baseline counted no such event, so ratios take its count as one half.");
    if (analysis->metric->runs_compiler)
        return;
    if (!workload_record_is_checked(&analysis->workload->record))
        block_say(lines, "A cell may be fast because it is wrong. %s", say_check_gap(page));
    if (analysis->metric->source == SOURCE_CLOCK && analysis->baseline_value < SHORT_RUN_SECONDS)
        block_say(lines,
                  "A run takes under %g ms, and much of that may go on starting the process; give "
                  "the program more work.",
                  1000 * SHORT_RUN_SECONDS);
}

// The flags then have little to work on, and no budget will show much.
static void add_time_elsewhere(const Analysis *analysis, Block *lines)
{
    const GArray *profile =
        assessment_readings(analysis->assessment, (guint)analysis->assessment->baseline)->profile;
    g_autoptr(GPtrArray) rows = profile_hottest_first(profile);
    const char *library = NULL;
    double samples = 0;
    pointers_for_each (const ProfileRow, row, rows) {
        const char *object = row->callee ? row->leaf_object : row->object;
        if ((row->in_program && !row->callee) || !object || !strstr(object, ".so"))
            continue;
        library = library ? library : object;
        samples += object == library ? (double)row->samples : 0;
    }
    const double share = samples / fmax((double)profile_samples(profile), 1);
    if (share > MOST_ELSEWHERE && analysis->metric->profiles_program)
        block_say(lines,
                  "%.0f%% of the baseline's samples are in `%s`, which no cell builds. To judge "
                  "that code too, make it part of the build.",
                  100 * share, library);
}

static void add_server(const Analysis *analysis, Block *lines)
{
    const char *client_cpus = analysis->workload->record.client_cpus;
    if (!client_cpus || analysis->metric->runs_compiler ||
        analysis->metric->source == SOURCE_COUNTER)
        return;
    const double busy = analysis_of_baseline(analysis, QUANTITY_CPU_SHARE);
    if (g_strcmp0(client_cpus, analysis->results->run.cpus) == 0)
        block_say(lines,
                  "No other CPU was there for the client, so its own work is in the figures. Allow "
                  "one more CPU, or judge the server with `--metric task-clock`.");
    else if (busy < LEAST_BUSY_SHARE)
        block_say(lines,
                  "The server was on a CPU for only %.0f%% of the client's run, so a difference in "
                  "it shows diluted. Load it harder, or judge it with `--metric task-clock`.",
                  100 * busy);
}

// What other programs took of the measuring core, in the runs that were made alone.
static double share_lost_to_others(const WorkloadResults *workload)
{
    double wall_ns = 0, lost_ns = 0;
    for (guint cell = 0; cell < workload->cell_count; cell++)
        array_for_each (const Trial, trial, workload->cells[cell].trials) {
            if ((trial->kind != TRIAL_SOLO && trial->kind != TRIAL_CHECK) ||
                trial->wall_ns < SHORT_RUN_SECONDS * 1e9)
                continue;
            wall_ns += (double)trial->wall_ns;
            lost_ns += (double)MAX(trial->wall_ns - trial_cpu_ns(trial) - trial->waiting_ns, 0);
        }
    return lost_ns / fmax(wall_ns, 1);
}

static void add_load(const Page *page, Block *lines)
{
    Document *document = page->document;
    const Analysis *analysis = page->analysis;
    const guint baseline = (guint)analysis->assessment->baseline;
    const double share = share_lost_to_others(analysis->workload);
    const gboolean is_printed = metric_is_printed(analysis->metric);
    const char *effect = "The times leave that out, but a shared core can still slow a program.";
    if (analysis->time != QUANTITY_OWN)
        effect = say(document, "The times include that: %s was on the CPU for %s of its %s.",
                     say_cell(page, baseline),
                     say_seconds(document, analysis_cpu_seconds(analysis, baseline)),
                     say_seconds(document, analysis_seconds(analysis, baseline)));
    // Without the share, which differs a little for each, all workloads have one caveat.
    if (share > NOTABLE_SHARE && is_printed && analysis->assessment->method == METHOD_LOCKSTEP)
        block_add(lines, "Other work shared the measuring core. The ratios leave that out, but the "
                         "figures are from runs alone, and may hold it.");
    else if (share > NOTABLE_SHARE && (is_printed || analysis->results->workloads->len > 1))
        block_say(lines, "Other work shared the measuring core, which can spoil a %s.",
                  is_printed ? "printed figure" : "time");
    else if (share > NOTABLE_SHARE)
        block_say(lines, "Other work took %.0f%% of the measuring core during the solo runs. %s",
                  100 * share, effect);
    // With several processes or threads, what other work takes cannot be told from sleep.
    else if (!is_printed && analysis->time != QUANTITY_OWN &&
             analysis_of_baseline(analysis, QUANTITY_CROWDED) > 0)
        block_say(lines, "Other work may have taken some of the measuring core. %s", effect);
}

static void add_runs_of_cell(const Analysis *analysis, guint cell, Block *lines)
{
    const CellResults *own = &analysis->workload->cells[cell];
    // A run now refuses such a count, but stored results may have one.
    g_auto(PerfStat) counters = analysis_counters(analysis, cell);
    if (figures_find(counters.running, analysis->metric->name) < 1)
        block_add(lines, "The metric was not counted for the whole of each run, so the verdicts "
                         "rest on estimates. Measure again before trusting them.");
    const FailedRun *run =
        own->failed_runs->len ? &g_array_index(own->failed_runs, FailedRun, 0) : NULL;
    if (run && run->excused)
        block_say(lines,
                  "It failed when taking turns (%s). That came back in %d of %d repeats, but in "
                  "none of as many runs alone, so it is put down to the turns. Log: `%s`",
                  status_names[run->status], run->failed_again, run->repeats,
                  run->log ? run->log : "");
    const gboolean is_trained =
        own->outcome.trained || (own->outcome.status == STATUS_OK && recipe_trains(&own->recipe));
    if (is_trained && !analysis->workload->record.train)
        block_say(lines, "PGO was trained on the measured run itself, which flatters it; give "
                         "another input with `--train` (`train` in an experiment file).");
    if (own->outcome.unrewritten)
        block_say(lines,
                  "BOLT could not rewrite `%s`, and left it as it was compiled. The usual reason "
                  "is a computed goto, which it can rewrite under `-fno-pie -no-pie`.",
                  own->outcome.unrewritten);
    // Only the first run, which checks the output, looks at the processes.
    const Trial *first = own->trials->len ? &g_array_index(own->trials, Trial, 0) : &(Trial){0};
    if (first->threads > 1 && analysis->results->run.cpu_count == 1 &&
        analysis->assessment->solo.cause != SOLO_PARALLEL)
        block_say(lines, "The program's threads shared one CPU, so a gain or loss of parallelism "
                         "cannot show; give more with `--cpus`.");
    if (first->left_behind)
        block_add(lines, "The program left processes behind. They were killed, and their work is "
                         "not in the times.");
}

static void add_profile_of_cell(const CellResults *own, Block *lines)
{
    const Sampling *sampling = &own->sampling;
    if (g_strcmp0(sampling->sampler, "none") == 0)
        block_say(lines, "It has no profile: %s, and no other sampler would.",
                  sampling->problem ? sampling->problem : "one did not start");
    else if (sampling->problem)
        block_say(lines, "It was sampled by `%s`, because %s.", sampling->sampler,
                  sampling->problem);
    else if (sampling->sampler && sampling->stack_bytes < ENOUGH_STACK_BYTES)
        block_say(lines,
                  "It was sampled %s call stacks, so time in a library may not count for its "
                  "caller. Larger sample buffers would mend that: see `ulimit -l`.",
                  sampling->stack_bytes ? "with only short" : "without");
    const double samples = (double)profile_samples(own->profile);
    if ((double)profile_kept_samples(own->profile) < (1 - NOTABLE_SHARE) * samples)
        block_add(lines,
                  "The kernel dropped samples; functions' times are estimated from the rest.");
    if (profile_unnamed_share(own->profile) > NOTABLE_SHARE)
        block_add(lines, "Some of the samples have no name, because their code is stripped.");
    else if (!profile_has_debug_info(own->profile))
        block_say(lines, "It has no debug information, so inlined code counts for its caller; "
                         "build it with `-g`.");
}

static void add_of_workload(const Page *page, Block *lines)
{
    const Analysis *analysis = page->analysis;
    // Without a cell that works, there are no figures.
    if (analysis->assessment->baseline == NO_INDEX)
        return;
    add_limits(page, lines);
    add_time_elsewhere(analysis, lines);
    add_unusual_runs(page, lines);
    add_doubt(page, lines);
    add_disagreements(page, lines);
    add_server(analysis, lines);
    add_load(page, lines);
    block_add(lines, say_untrained(page));
    Block *by_cell = document_draft(page->document);
    for (guint cell = 0; cell < analysis->workload->cell_count; cell++) {
        Block *own = document_draft(page->document);
        add_runs_of_cell(analysis, cell, own);
        add_profile_of_cell(&analysis->workload->cells[cell], own);
        pointers_for_each (const char, line, own->texts)
            block_add(by_cell, say_cell(page, cell), line);
    }
    block_add_grouped(lines, by_cell, MOST_NAMED);
}

static void add_unfinished(const RunRecord *run, Block *list)
{
    if (!run->finished && run->left_out)
        block_say(list,
                  "The run is unfinished. The time limit left out or cut short: %s. Repeat its "
                  "command to resume it.",
                  run->left_out);
    else if (!run->finished)
        block_add(list, "The run is unfinished. Repeat its command to resume it.");
}

static void add_conditions(const Results *results, gboolean brief, Block *list)
{
    array_for_each (const Condition, condition, results->conditions) {
        // At the end of a run, only what left a hole in it or can be mended on the spot.
        const gboolean pressing = g_strcmp0(condition->topic, "core") == 0 ||
                                  g_strcmp0(condition->topic, "compiler") == 0 ||
                                  g_strcmp0(condition->topic, "sibling") == 0 ||
                                  (g_strcmp0(condition->topic, "perf events") == 0 &&
                                   g_strcmp0(results->run.sampler, "none") == 0);
        if (brief && !pressing)
            continue;
        if (condition->remedy && *condition->remedy)
            block_say(list, "%s Try: `%s`", condition->problem, condition->remedy);
        else
            block_add(list, condition->problem);
    }
}

static void add_of_machine(const Page *page, Block *lines)
{
    add_conditions(page->analysis->results, page->brief, lines);
}

Block *caveats_add(Document *document, const GPtrArray *analyses, gboolean brief)
{
    Block *list = document_list(document);
    add_unfinished(&analyses_results(analyses)->run, list);
    grouped_lines_add(list, analyses, brief, BY_WORKLOAD, add_of_workload);
    grouped_lines_add(list, analyses, brief, BY_NODE, add_of_machine);
    if (!brief && block_is_empty(list))
        block_add(list, "No caveats.");
    return list;
}

void caveats_add_machine(const Results *results, Block *list)
{
    add_unfinished(&results->run, list);
    add_conditions(results, TRUE, list);
}
