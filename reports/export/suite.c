#include "reports/export/suite.h"

#include "matrix/each.h"
#include "reports/analysis/choice.h"
#include "reports/analysis/costs.h"
#include "reports/analysis/suite.h"
#include "reports/export/number.h"

// Takes `object`, and returns it.
static json_t *with_change(json_t *object, const Judgement *change)
{
    json_object_update_new(object,
                           json_pack("{s:o, s:o, s:o}", "ratio", number(change->ratio), "low",
                                     number(change->low), "high", number(change->high)));
    return object;
}

static json_t *export_mean(const CpuGroup *group, guint cell)
{
    json_t *names = json_array();
    pointers_for_each (const Analysis, analysis, group->analyses)
        if (suite_counts_in_mean(analysis, cell))
            json_array_append_new(names, json_string(analysis->workload->record.name));
    const Mean mean = suite_mean(group, cell);
    return with_change(json_pack("{s:s, s:s?, s:o}", "cell",
                                 analysis_cell_id(group->analyses->pdata[0], cell), "cpu",
                                 group->cpu, "workloads", names),
                       &mean.change);
}

json_t *export_suite(const GPtrArray *analyses)
{
    if (analyses->len < 2)
        return json_null();
    g_autoptr(GPtrArray) groups = suite_groups(analyses);
    g_autoptr(GArray) cells = suite_cells(analyses);
    json_t *means = json_array();
    for (guint i = 0; i < groups->len; i++)
        for (guint j = 0; j < cells->len; j++)
            json_array_append_new(means,
                                  export_mean(groups->pdata[i], g_array_index(cells, guint, j)));
    const Analysis *first = analyses->pdata[0];
    return json_pack("{s:s, s:o}", "baseline",
                     analysis_cell_id(first, (guint)first->results->run.baseline), "means", means);
}

static json_t *export_cells(const Grid *grid, const GArray *cells)
{
    json_t *ids = json_array();
    for (guint i = 0; i < cells->len; i++)
        json_array_append_new(ids,
                              json_string(grid_cell(grid, g_array_index(cells, guint, i))->id));
    return ids;
}

static json_t *export_rung(const Grid *grid, Rung rung)
{
    return with_change(json_pack("{s:s}", "cell", grid_cell(grid, rung.cell)->id), &rung.change);
}

static json_t *export_steps(const Recommendation *self)
{
    json_t *steps = json_array();
    for (guint i = 0, from = self->baseline; i < self->ladder->len; i++) {
        const Rung rung = g_array_index(self->ladder, Rung, i);
        json_t *step = export_rung(self->results->grid, rung);
        json_object_update_new(step, json_pack("{s:o?, s:o?}", "compile_ratio",
                                               json_real(cost_compile_seconds(self, rung.cell) /
                                                         cost_compile_seconds(self, from)),
                                               "text_ratio",
                                               json_real(cost_text_bytes(self, rung.cell) /
                                                         cost_text_bytes(self, from))));
        json_array_append_new(steps, step);
        from = rung.cell;
    }
    return steps;
}

static json_t *export_offers(const Recommendation *self)
{
    json_t *offers = json_array();
    array_for_each (const Rung, offer, self->riskier) {
        json_t *object = export_rung(self->results->grid, *offer);
        json_object_set_new(object, "gives_up",
                            json_string(cell_price(self->results, offer->cell).sentence));
        json_array_append_new(offers, object);
    }
    return offers;
}

json_t *export_recommendation(const GPtrArray *analyses)
{
    static const char *const confirmations[] = {[CONFIRMATION_NOT_NEEDED] = "not-needed",
                                                [CONFIRMATION_MISSING] = "missing",
                                                [CONFIRMATION_FRESH] = "fresh"};
    g_autoptr(Recommendation) self = choice_recommend(analyses);
    if (self->impasse)
        return json_null();
    const Grid *grid = self->results->grid;
    g_autofree char *command = choice_command(self, TRUE);
    g_autoptr(GPtrArray) flattered = choice_trained_on_measured(self);
    json_t *object = export_rung(grid, (Rung){self->cell, self->gain});
    json_object_update_new(
        object, json_pack("{s:s?, s:s, s:s, s:o?, s:o, s:o, s:s, s:i, s:b, s:o, s:o, s:o}",
                          "command", command, "baseline", grid_cell(grid, self->baseline)->id,
                          "worst_workload", self->worst->workload->record.name, "worst_ratio",
                          json_real(self->worst_gain.ratio), "same", export_cells(grid, self->same),
                          "unsettled", export_cells(grid, self->unsettled), "confirmation",
                          confirmations[self->confirmation], "rounds", self->gain.estimate.count,
                          "trained_on_measured", flattered->len > 0, "simplest",
                          export_rung(grid, self->simplest), "steps", export_steps(self), "riskier",
                          export_offers(self)));
    return object;
}
