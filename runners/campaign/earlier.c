#include "runners/campaign/earlier.h"

#include "matrix/each.h"
#include "matrix/stats/assessment.h"

typedef struct {
    const char *workload; // interned
    guint cell;
    EarlierRatio ratio;
} Kept;

GArray *earlier_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Kept));
}

void earlier_keep(GArray *kept, const Results *results)
{
    for (guint place = 0; place < results->workloads->len; place++) {
        g_autoptr(Assessment) assessment = assessment_new(results, place);
        const char *name = g_intern_string(assessment->workload->record.name);
        array_for_each (const Comparison, comparison, assessment->comparisons) {
            const Judgement *judged = &comparison->judgement;
            const Kept row = {
                name,
                comparison->pair.cell,
                {(int)comparison->pair.base, judged->ratio, judged->low, judged->high}};
            if (comparison->method != METHOD_IDENTICAL && judged->verdict != VERDICT_INCONCLUSIVE)
                g_array_append_val(kept, row);
        }
    }
}

void earlier_put(const GArray *kept, Store *store)
{
    const GPtrArray *workloads = store_results(store)->workloads;
    for (guint place = 0; place < workloads->len; place++) {
        const WorkloadResults *workload = workloads->pdata[place];
        const char *name = g_intern_string(workload->record.name);
        array_for_each (const Kept, row, kept)
            if (row->workload == name)
                store_put(store, TABLE_EARLIER, (Place){place, row->cell}, &row->ratio);
    }
}
