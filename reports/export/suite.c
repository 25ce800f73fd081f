#include "reports/export/suite.h"

#include "matrix/each.h"
#include "reports/analysis/choice.h"
#include "reports/analysis/suite.h"
#include "reports/export/values.h"

static json_t *export_mean(const GPtrArray *group, guint cell)
{
    json_t *names = json_array();
    pointers_for_each (const Analysis, analysis, group)
        if (suite_counts_in_mean(analysis, cell))
            json_array_append_new(names, json_string(analysis->workload->record.name));
    const Mean mean = suite_mean(group, cell);
    return OBJECT("cell", analysis_cell_id(group->pdata[0], cell), "cpu",
                  analyses_results(group)->run.cpu, "workloads", names,
                  RATIO(mean.change.ratio, mean.change));
}

json_t *export_suite(const GPtrArray *analyses)
{
    if (analyses->len < 2)
        return json_null();
    g_autoptr(GPtrArray) groups = suite_groups(analyses);
    g_autoptr(GArray) cells = suite_cells(analyses);
    json_t *means = json_array();
    pointers_for_each (const GPtrArray, group, groups)
        array_for_each (const guint, cell, cells)
            json_array_append_new(means, export_mean(group, *cell));
    const Analysis *first = analyses->pdata[0];
    return OBJECT("baseline", analysis_cell_id(first, (guint)first->results->run.baseline), "means",
                  means);
}

static json_t *export_rung(const Grid *grid, Rung rung)
{
    return OBJECT("cell", grid_cell(grid, rung.cell)->id, RATIO(rung.change.ratio, rung.change));
}

static json_t *export_steps(const Recommendation *self)
{
    json_t *steps = json_array();
    BuildCost before = choice_cost(self, self->baseline);
    array_for_each (const Rung, rung, self->ladder) {
        const BuildCost after = choice_cost(self, rung->cell);
        json_array_append_new(steps, WITH(export_rung(self->results->grid, *rung), "compile_ratio",
                                          after.compile_seconds / before.compile_seconds,
                                          "text_ratio", after.text_bytes / before.text_bytes));
        before = after;
    }
    return steps;
}

static json_t *export_offers(const Recommendation *self)
{
    json_t *offers = json_array();
    array_for_each (const Rung, offer, self->riskier)
        json_array_append_new(offers, WITH(export_rung(self->results->grid, *offer), "gives_up",
                                           cell_price(self->results, offer->cell).sentence));
    return offers;
}

json_t *export_recommendation(const GPtrArray *analyses)
{
    static const char *const confirmations[] = {[CONFIRMATION_NOT_NEEDED] = "not-needed",
                                                [CONFIRMATION_MISSING] = "missing",
                                                [CONFIRMATION_FRESH] = "fresh"};
    g_autoptr(Recommendation) self = choice_recommend(analyses);
    if (self->problem)
        return json_null();
    const Grid *grid = self->results->grid;
    g_autofree char *command = choice_command(self);
    const Rung best = {self->cell, self->gain};
    return WITH(export_rung(grid, best), "command", command, "baseline",
                grid_cell(grid, self->baseline)->id, "worst_workload",
                self->worst->workload->record.name, "worst_ratio", self->worst_gain.ratio, "same",
                cell_ids(grid, self->same), "unsettled", cell_ids(grid, self->unsettled),
                "confirmation", confirmations[self->confirmation], "rounds",
                self->gain.estimate.count, "trained_on_measured",
                json_boolean(choice_is_trained_on_measured(self)), "simplest",
                export_rung(grid, self->simplest), "steps", export_steps(self), "riskier",
                export_offers(self));
}
