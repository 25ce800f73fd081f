#include "runners/remarks/collect.h"

#include "matrix/each.h"
#include "matrix/stats/interest.h"
#include "matrix/text/compile_reports.h"
#include "runners/builds/family.h"
#include "runners/builds/pgo/functions.h"
#include "runners/process/folder.h"
#include "runners/process/interrupt.h"
#include "runners/remarks/hot_remarks.h"

#include <math.h>

// Each costs a whole build.
enum { MOST_CELLS = 6, MOST_LOSSES = 16 };

static void put_figures(Runner *runner, Place place, FigureKind kind, const GArray *figures)
{
    array_for_each (const Figure, figure, figures)
        store_put(runner->store, TABLE_FIGURES, place,
                  &(FigureRecord){kind, figure->name, MAX(figure->value, 0)});
}

static void put_passes(Runner *runner, Place place, const Build *build)
{
    g_autofree char *messages = build_messages(build);
    g_autoptr(GArray) passes = time_report_parse(messages);
    const char *pattern = build->toolchain->family->time_traces;
    owned_for_each (const char, path, pattern ? build_files(build, pattern) : NULL) {
        g_autofree char *json = file_read_text(path);
        time_trace_add(passes, json);
    }
    put_figures(runner, place, FIGURE_PASS_SECONDS, passes);
}

static void put_remarks(Runner *runner, Place place, const Build *build, HotRemarks *hot)
{
    build->toolchain->family->read_remarks(build, hot);
    g_autoptr(GArray) trained = training_functions(build);
    hot_remarks_about_training(hot, trained);
    g_autoptr(GArray) remarks = hot_remarks_take(hot);
    array_for_each (const Remark, remark, remarks)
        store_put(runner->store, TABLE_REMARKS, place, remark);

    g_autofree char *messages = build_messages(build);
    g_autoptr(GArray) statistics = llvm_stats_parse(messages);
    put_figures(runner, place, FIGURE_STATISTIC, statistics);
}

static void put_account(Runner *runner, guint cell, const Build *build, HotRemarks *hot)
{
    const Place place = {runner->index, cell};
    Outcome outcome = runner_results(runner)->cells[cell].outcome;
    g_autofree char *problem = NULL;
    if (build->status != STATUS_PENDING) {
        problem = g_strconcat("asking for it broke the build: ", build->detail, NULL);
    } else if (build->recipe->inquiry == INQUIRY_PASSES) {
        put_passes(runner, place, build);
    } else {
        put_remarks(runner, place, build, hot);
        const Build *compiled = build_compiled(runner->builds[cell]);
        const char *hint =
            outcome.trained ? ", as happens when training does not repeat exactly" : "";
        g_autofree char *before_bolt =
            compiled != runner->builds[cell] ? build_digest(compiled) : NULL;
        if (!build_has_code(build, before_bolt ? before_bolt : outcome.digest))
            problem = g_strconcat("it is of a rebuild whose code differs from what was measured",
                                  hint, NULL);
    }
    outcome.diagnosis = problem ? problem : "";
    store_put(runner->store, TABLE_OUTCOMES, place, &outcome);
}

// guint: both sides of each loss, the worst first.
static GArray *cells_to_explain(const Assessment *assessment)
{
    g_autoptr(GPtrArray) changes = interest_changes(assessment);
    g_ptr_array_set_size(changes, (int)MIN(changes->len, MOST_LOSSES));
    // The times of passes are a compiler's profile, which a gain has too.
    pointers_for_each_back (const Comparison, change, changes)
        if (!assessment->metric.runs_compiler && (change->judgement.verdict != VERDICT_SLOWER ||
                                                  change->layout.state == LAYOUT_EXPLAINS))
            g_ptr_array_remove_index(changes, change_index);
    return interest_cells(assessment, changes, MOST_CELLS);
}

// Under a time limit, drops from the end those that would not finish.
static void keep_affordable(Runner *runner, GArray *cells, GPtrArray *builds)
{
    double total = 0, longest = 0;
    for (guint i = 0; i < cells->len; i++) {
        const Build *measured = runner->builds[g_array_index(cells, guint, i)];
        const double seconds =
            measured->compile_seconds * (measured->recipe->pgo == PGO_OFF ? 1 : 2);
        total += seconds;
        longest = fmax(longest, seconds);
        if (fmax(longest, total / runner->builder->jobs) > interrupt_seconds_left()) {
            g_array_set_size(cells, i);
            g_ptr_array_set_size(builds, (int)i);
            runner->allowance.ran_out = TRUE;
        }
    }
}

static gboolean collect_for_entry(Runner *runner, GError **error)
{
    const WorkloadResults *results = runner_results(runner);
    const gboolean times_compiler = runner->measure->metric.runs_compiler;
    g_autoptr(Assessment) assessment = assessment_new(store_results(runner->store), runner->index);
    g_autoptr(GArray) wanted = cells_to_explain(assessment);
    g_autoptr(GArray) cells = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GPtrArray) builds = g_ptr_array_new_with_free_func((GDestroyNotify)build_free);
    for (guint i = 0; i < wanted->len; i++) {
        const guint cell = g_array_index(wanted, guint, i);
        if (!runner->builds[cell]->toolchain || results->cells[cell].outcome.diagnosis ||
            (!times_compiler && results->cells[cell].instructions->len == 0))
            continue;
        Recipe *recipe = build_recipe_to_vary(build_compiled(runner->builds[cell]));
        recipe->inquiry = times_compiler ? INQUIRY_PASSES : INQUIRY_REMARKS;
        Build *build = build_plan(runner->builder->cache, recipe, error);
        if (!build)
            return FALSE;
        g_ptr_array_add(builds, build);
        g_array_append_val(cells, cell);
    }
    keep_affordable(runner, cells, builds);
    if (builds->len == 0)
        return TRUE;

    Builder builder = *runner->builder;
    if (times_compiler) { // pass times are readings: fresh ones, with nothing else running
        builder.jobs = 1;
        builder.afresh = TRUE;
    }
    if (!builder_run(&builder, builds, "asking the compiler why", error))
        return FALSE;
    g_autoptr(HotRemarks) remarks = hot_remarks_new(results);
    array_for_each (const guint, cell, cells)
        put_account(runner, *cell, builds->pdata[cell_index], remarks);
    return store_commit(runner->store, error);
}

gboolean remarks_collect(Runner *runner, GError **error)
{
    g_autoptr(GArray) places = runner_places(runner);
    array_for_each (const guint, place, places) {
        Runner own = *runner;
        own.index = *place;
        if (!collect_for_entry(&own, error))
            return FALSE;
    }
    return TRUE;
}
