#include "runners/search/duel.h"

#include "matrix/results/revive.h"
#include "matrix/stats/assessment.h"

Duel *duel_build(const SearchContext *context, const Candidate *reference,
                 const Candidate *candidate, GError **error)
{
    g_autoptr(Duel) duel = g_new0(Duel, 1);
    duel->context = context;
    duel->experiment = experiment_revive(context->results, context->workload, error);
    if (!duel->experiment)
        return NULL;
    experiment_add_recipe(duel->experiment, "reference", reference->recipe);
    experiment_add_recipe(duel->experiment, "candidate", candidate->recipe);
    duel->plan = plan_new_in(duel->experiment, context->cache, error);
    return duel->plan && plan_build_all(duel->plan, context->progress, error)
               ? g_steal_pointer(&duel)
               : NULL;
}

void duel_free(Duel *duel)
{
    g_clear_pointer(&duel->plan, plan_free);
    g_clear_pointer(&duel->experiment, experiment_free);
    g_free(duel);
}

static void note_status(SearchStep *step, Status status, const char *detail)
{
    if (status == STATUS_PENDING || status == STATUS_OK || step->status != STATUS_OK)
        return;
    step->status = status;
    step->detail = g_intern_string(detail);
}

void duel_describe(const Duel *duel, SearchStep *step)
{
    for (guint side = 0; side < 2; side++) {
        const Build *build = plan_builds(duel->plan, 0)[side];
        g_autofree char *digest = build->status == STATUS_PENDING ? build_digest(build) : NULL;
        *(side ? &step->digest : &step->reference_digest) = g_intern_string(digest);
        note_status(step, build->status, build->detail);
    }
}

gboolean duel_run(const Duel *duel, SearchStep *step, GError **error)
{
    const SearchContext *context = duel->context;
    const Campaign campaign = {.plan = duel->plan,
                               .store = context->store,
                               .progress = context->progress,
                               .invocation = step->label,
                               .depth = step->role == ROLE_CHECK ? DEPTH_CHECK : DEPTH_RACE,
                               .work_folder = context->own_folder};
    if (!campaign_run(&campaign, error))
        return FALSE;
    g_autoptr(Assessment) assessment = assessment_new(store_results(context->store), 0);
    for (guint side = 0; side < 2; side++) {
        const Outcome *outcome = &assessment->workload->cells[side].outcome;
        note_status(step, outcome->status, outcome->detail);
    }
    const Comparison *comparison = assessment_find(assessment, 0, 1);
    if (comparison && step->role != ROLE_CHECK) {
        const Judgement *judged = &comparison->judgement;
        step->ratio = judgement_interval(*judged);
        step->verdict = judged->verdict;
        step->rounds = (int)judged->estimate.count;
        step->by_layout = comparison->layout.state == LAYOUT_EXPLAINS;
    }
    return TRUE;
}
