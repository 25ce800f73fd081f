#include "reports/export/searches.h"

#include "matrix/each.h"
#include "matrix/search/found.h"
#include "reports/export/values.h"

// A culprit has at most one of these.
static const char *detail_of(const Culprit *culprit)
{
    const char *details[] = {culprit->implied_by, culprit->equivalent, culprit->disabled_by,
                             culprit->file, culprit->versions};
    for (gsize i = 0; i < G_N_ELEMENTS(details); i++)
        if (details[i])
            return details[i];
    return culprit->subject;
}

static json_t *export_culprit(const Culprit *culprit)
{
    const gboolean ruled = culprit->ruling != RULING_NONE;
    return OBJECT("name", culprit->name, "before", culprit->before, "detail", detail_of(culprit),
                  "removed", json_boolean(culprit->removed), "untested", culprit->untested,
                  RATIO(culprit->ratio.value, culprit->ratio), "ruling",
                  ruled ? ruling_names[culprit->ruling] : NULL, "gone",
                  ruled ? culprit->gone.value : NAN, "gone_low", ruled ? culprit->gone.low : NAN,
                  "gone_high", ruled ? culprit->gone.high : NAN);
}

json_t *export_riskier(const WorkloadResults *workload, const Culprit *flag)
{
    return flag ? WITH(export_culprit(flag), "gives_up", culprit_price(workload, flag).sentence)
                : json_null();
}

static json_t *export_reduction(const Reduction *own)
{
    return own ? OBJECT("file", own->file, "language", own->language, "base_command",
                        own->base_command, "cell_command", own->cell_command, "note", own->note,
                        "lines", own->lines, "bytes", own->bytes, "first_lines", own->first_lines,
                        "first_bytes", own->first_bytes)
               : json_null();
}

static json_t *export_search(const Analysis *analysis, const SearchRecord *search)
{
    json_t *names = json_array(), *recoveries = json_array(), *details = json_array();
    owned_for_each (const Culprit, culprit, search_culprits(analysis->workload, search)) {
        json_array_append_new(culprit_is_recovery(search, culprit) ? recoveries : names,
                              json_string(culprit->name));
        json_array_append_new(details, export_culprit(culprit));
    }
    json_t *riskier = json_array();
    owned_for_each (const Culprit, flag, search_riskier(analysis->workload, search))
        json_array_append_new(riskier, export_riskier(analysis->workload, flag));
    return OBJECT(
        "kind", search_kind(search)->name, "base", analysis_cell_id(analysis, (guint)search->base),
        "cell", analysis_cell_id(analysis, (guint)search->cell), "state",
        search_state_names[search->state], "detail", search->detail, "culprits", names,
        "recoveries", recoveries, "details", details, "riskier", riskier,
        RATIO(search->ratio.value, search->ratio), "loss", search->loss.value, "rest",
        search->rest.value, "needed",
        isnan(search->rest.value) ? json_null() : json_boolean(search_culprits_are_needed(search)),
        "candidates", search->candidates, "steps",
        workload_results_count_steps(analysis->workload, search->number), "reduction",
        export_reduction(workload_results_reduction(analysis->workload, search->number)));
}

json_t *export_searches(const Analysis *analysis, const Pair *pair)
{
    g_autoptr(GPtrArray) searches = searches_current(analysis->workload, pair);
    json_t *array = json_array();
    for (guint i = 0; i < searches->len; i++)
        json_array_append_new(array, export_search(analysis, searches->pdata[i]));
    return array;
}
