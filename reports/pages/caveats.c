// All that a reader must know before trusting the figures. Each about_ function gives a sentence,
// or NULL.
#include "matrix/each.h"
#include "matrix/stats/retiming.h"
#include "reports/analysis/symbols.h"
#include "reports/pages/pages.h"

#include <math.h>
#include <string.h>

#define SHORT_RUN_SECONDS 0.01
#define NOTABLE_SHARE 0.05
// With less, a difference in a server shows at under half its size.
#define LEAST_BUSY_SHARE 0.5
// With less, many stacks end before they have left the C library.
enum { ENOUGH_STACK_BYTES = 4096 };
#define MAY_BE_WRONG "a cell may be fast because it is wrong."

static const char *about_doubt(const Page *page)
{
    enum { MOST_ESTIMATED = 200 };
    Document *document = page->document;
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
        return NULL;
    const char *count = say(document, "%u of %s %s inconclusive", open,
                            say_number_of(document, assessment->comparisons->len, "comparison"),
                            open == 1 ? "is" : "are");
    if (on_threshold == open)
        return say(document,
                   "%s only by lying near the threshold: the difference is about %g%% at most, and "
                   "surely under %g%%.",
                   count, run->threshold_percent, 2 * run->threshold_percent);
    const char *outlook = "There is no saying yet how many more rounds would settle one";
    if (nearest < G_MAXUINT)
        outlook =
            say(document, "Roughly %s would settle %s",
                say_number_of(document, nearest, "more round"), open == 1 ? "it" : "the nearest");
    return say(document, "%s. %s; raise `%s`, or repeat the command with `--more`.", count, outlook,
               run->rounds ? "--rounds" : "--budget");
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
    array_for_each (const Comparison, comparison, assessment->comparisons)
        if (retiming_disagrees(assessment, comparison, &own) &&
            own.most / own.least > range.most / range.least) {
            widest = comparison;
            range = own;
        }
    if (!widest)
        return NULL;
    return say(
        page->document,
        "Timed at different times, the same binaries put %s at %s against %s, which no one "
        "interval covers: the ratio depends on the machine's load, or on where the code lies.",
        say_cell(page, widest->pair.cell), say_range(page->document, range.least, range.most),
        say_cell(page, widest->pair.base));
}

static const char *about_baseline(const Page *page)
{
    const int stand_in = page->analysis->assessment->baseline;
    const int baseline = page->analysis->results->run.baseline;
    if (stand_in == baseline)
        return NULL;
    return say(page->document,
               "The baseline %s has no result, so the first working cell, %s, stands in for it.",
               say_cell(page, (guint)baseline), say_cell(page, (guint)stand_in));
}

static const char *about_checking(const Page *page)
{
    const WorkloadRecord *record = &page->analysis->workload->record;
    if (page->analysis->metric->runs_compiler || workload_record_is_checked(record))
        return NULL;
    if (!record->check)
        return "The output was not checked, so " MAY_BE_WRONG;
    if (record->check_gap == CHECK_GAP_PASSES_NOTHING)
        return "The check also passes with no output and in a fresh folder, so it may prove "
               "nothing, and " MAY_BE_WRONG " Make it look for the run's answer.";
    if (metric_is_printed(page->analysis->metric))
        return say(
            page->document,
            "The output was not checked, since all its lines hold timings or vary, so " MAY_BE_WRONG
            " Print the result on a line of its own, or give `check` a command.");
    return say(
        page->document,
        "The program's standard output is empty, so checking it proved nothing, and " MAY_BE_WRONG
        " To check a file that it writes, give `--check 'cmp FILE {dir}/RIGHT'`, or end the "
        "measured command with `&& cksum FILE`.");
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

static const char *about_cross_check(const Page *page)
{
    array_for_each (const Comparison, comparison, page->analysis->assessment->comparisons)
        if (comparison->agreement == CROSS_DISAGREES)
            return "Lockstep was asked for, but the solo rounds disagree with it: trust a solo run "
                   "instead.";
    return NULL;
}

static const char *about_small_figures(const Page *page)
{
    const Analysis *analysis = page->analysis;
    if (analysis->metric->source == SOURCE_CLOCK && !analysis->metric->runs_compiler &&
        analysis->baseline_value < SHORT_RUN_SECONDS)
        return say(page->document,
                   "A run takes only %s, and much of that may go on starting the process; give the "
                   "program more work.",
                   say_seconds(page->document, analysis->baseline_value));
    return analysis->baseline_value == 0
               ? "The baseline counted no such event, so ratios take its count as one half."
               : NULL;
}

static const char *about_server(const Page *page)
{
    const Analysis *analysis = page->analysis;
    const char *client_cpus = analysis->workload->record.client_cpus;
    if (!client_cpus || analysis->metric->runs_compiler ||
        analysis->metric->source == SOURCE_COUNTER)
        return NULL;
    if (g_strcmp0(client_cpus, analysis->results->run.cpus) == 0)
        return say(page->document,
                   "No other CPU was there for the client, so it shared the server's, and its own "
                   "work is in the figures. Allow one more CPU, or judge the server's CPU time "
                   "with `--metric task-clock`.");
    const double busy = analysis_of_baseline(analysis, QUANTITY_CPU_SHARE);
    if (!(busy < LEAST_BUSY_SHARE))
        return NULL;
    return say(
        page->document,
        "The server was on a CPU for only %.0f%% of the client's run, so a difference in it shows "
        "diluted, if at all. Load it harder, or judge its CPU time with `--metric task-clock`.",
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

static const char *about_load(const Page *page)
{
    Document *document = page->document;
    const Analysis *analysis = page->analysis;
    const guint baseline = (guint)analysis->assessment->baseline;
    const double share = share_lost_to_others(analysis->workload);
    // Without the share, which differs a little for each, all the metrics have one caveat.
    if (metric_is_printed(analysis->metric))
        return share > NOTABLE_SHARE ? "Other work shared the measuring core. That can slow a "
                                       "program, and spoils a figure from the wall clock."
                                     : NULL;
    const char *effect = "The times leave that out, but a shared core can still slow a program.";
    if (analysis->time != QUANTITY_OWN)
        effect = say(document, "The times include that: %s was on the CPU for %s of its %s.",
                     say_cell(page, baseline),
                     say_seconds(document, analysis_cpu_seconds(analysis, baseline)),
                     say_seconds(document, analysis_seconds(analysis, baseline)));
    if (share > NOTABLE_SHARE)
        return say(document,
                   "Other work took %.0f%% of the measuring core during the solo runs. %s",
                   100 * share, effect);
    // With several processes or threads, what other work takes cannot be told from sleep.
    if (analysis->time != QUANTITY_OWN && analysis_of_baseline(analysis, QUANTITY_CROWDED) > 0)
        return say(document, "Other work may have taken some of the measuring core. %s", effect);
    return NULL;
}

// The rest are about one cell, and are said of the first to which they apply.

// A run now refuses such a count, but stored results may have one.
static const char *about_estimates(const Page *page, guint cell)
{
    if (page->analysis->metric->source != SOURCE_COUNTER)
        return NULL;
    g_auto(PerfStat) counters = analysis_counters(page->analysis, cell);
    if (!(figures_find(counters.running, page->analysis->metric->name) < 1))
        return NULL;
    return say(page->document,
               "%s was not counted for the whole of each run, so the verdicts rest on estimates. "
               "Measure again before trusting them.",
               say_metric_name(page));
}

static const char *about_lockstep_failures(const Page *page, guint cell)
{
    array_for_each (const FailedRun, run, page->analysis->workload->cells[cell].failed_runs)
        if (run->excused)
            return say(
                page->document,
                "%s failed when taking turns (%s). The failure came back in %d of %d repeats, but "
                "in none of as many runs alone, so it is put down to that. Log: `%s`",
                say_cell(page, cell), status_names[run->status], run->failed_again, run->repeats,
                run->log ? run->log : "");
    return NULL;
}

static const char *about_training(const Page *page, guint cell)
{
    const CellResults *own = &page->analysis->workload->cells[cell];
    const gboolean is_trained =
        own->outcome.trained || (own->outcome.status == STATUS_OK && recipe_trains(&own->recipe));
    if (!is_trained || page->analysis->workload->record.train)
        return NULL;
    return say(page->document,
               "PGO was trained on the measured run itself, which flatters it; give another input "
               "with `--train` (`train` in an experiment file).");
}

static const char *about_bolt(const Page *page, guint cell)
{
    const char *symbols = analysis_outcome(page->analysis, cell)->unrewritten;
    if (!symbols)
        return NULL;
    return say(page->document,
               "BOLT could not rewrite `%s` in %s, and left that code as it was compiled. The "
               "usual reason is a computed goto, which it can rewrite under `-fno-pie -no-pie`.",
               symbols, say_cell(page, cell));
}

// Only a cell's first run, which checks its output, looks at its processes.
static const Trial *first_run(const Page *page, guint cell)
{
    static const Trial none;
    const GArray *trials = page->analysis->workload->cells[cell].trials;
    return trials->len ? &g_array_index(trials, Trial, 0) : &none;
}

static const char *about_threads(const Page *page, guint cell)
{
    if (first_run(page, cell)->threads <= 1 || page->analysis->results->run.cpu_count != 1 ||
        page->analysis->assessment->solo.cause == SOLO_PARALLEL)
        return NULL;
    return say(page->document, "The program's threads shared one CPU, so a gain or loss of "
                               "parallelism cannot show; give more with `--cpus`.");
}

static const char *about_survivors(const Page *page, guint cell)
{
    if (!first_run(page, cell)->left_behind)
        return NULL;
    return say(page->document,
               "%s left processes behind when it ended. They were killed, and their work is not in "
               "the times.",
               say_cell(page, cell));
}

static const char *about_sampling(const Page *page, guint cell)
{
    Document *document = page->document;
    const Sampling *sampling = &page->analysis->workload->cells[cell].sampling;
    if (!sampling->sampler)
        return NULL;
    const char *name = say_cell(page, cell);
    if (strcmp(sampling->sampler, "none") == 0)
        return say(document, "%s has no profile: %s, and no other sampler would.", name,
                   sampling->problem ? sampling->problem : "one did not start");
    if (sampling->problem)
        return say(document, "%s was sampled by `%s`, because %s.", name, sampling->sampler,
                   sampling->problem);
    if (sampling->stack_bytes < ENOUGH_STACK_BYTES)
        return say(
            document,
            "%s was sampled %s call stacks, so time in a library may be under the library's own "
            "name, not its caller's. Larger sample buffers would mend that: see `ulimit -l`.",
            name, sampling->stack_bytes ? "with only short" : "without");
    const GArray *profile = profile_of_cell(page->analysis, cell);
    const double lost =
        1 - (double)profile_kept_samples(profile) / (double)profile_samples(profile);
    if (!(lost > NOTABLE_SHARE))
        return NULL;
    return say(document,
               "The kernel dropped %.0f%% of the samples of %s; its functions' times are estimated "
               "from the rest.",
               100 * lost, name);
}

static const char *about_names(const Page *page, guint cell)
{
    const GArray *profile = page->analysis->workload->cells[cell].profile;
    const double nameless = profile_unnamed_share(profile);
    if (nameless > NOTABLE_SHARE)
        return say(page->document,
                   "%.0f%% of the samples of %s have no name, because their code is stripped.",
                   100 * nameless, say_cell(page, cell));
    if (profile_has_debug_info(profile))
        return NULL;
    return say(
        page->document,
        "%s has no debug information, so inlined code counts for its caller; build it with `-g`.",
        say_cell(page, cell));
}

static void add_of_workload(const Page *page, Block *lines)
{
    static const char *(*const of_cells[])(const Page *, guint) = {
        about_estimates, about_lockstep_failures, about_training, about_bolt,
        about_threads,   about_survivors,         about_sampling, about_names};
    // Without a cell that works, there are no figures.
    if (page->analysis->assessment->baseline == NO_INDEX)
        return;
    block_add(lines, about_fixed_time(page), about_unusual_runs(page), about_doubt(page),
              about_retiming(page), about_baseline(page), about_checking(page),
              about_cross_check(page), about_small_figures(page), about_server(page),
              about_load(page), say_untrained(page));
    for (gsize i = 0; i < G_N_ELEMENTS(of_cells); i++) {
        const char *text = NULL;
        for (guint cell = 0; cell < page->analysis->workload->cell_count && !text; cell++)
            text = of_cells[i](page, cell);
        block_add(lines, text);
    }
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

void caveats_add(Document *document, const GPtrArray *analyses, gboolean brief)
{
    Block *list = document_list(document);
    grouped_lines_add(list, analyses, brief, BY_WORKLOAD, add_of_workload);
    add_unfinished(&analyses_results(analyses)->run, list);
    grouped_lines_add(list, analyses, brief, BY_NODE, add_of_machine);
    if (!brief && block_is_empty(list))
        block_add(list, "No caveats.");
}

void caveats_add_machine(const Results *results, Block *list)
{
    add_unfinished(&results->run, list);
    add_conditions(results, TRUE, list);
}
