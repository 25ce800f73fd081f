#include "reports/export/hosts.h"

static json_t *export_host(const Results *results)
{
    const RunRecord *run = &results->run;
    json_t *missing = json_object(), *caveats = json_array();
    for (guint i = 0; i < results->events->len; i++) {
        const EventRecord *event = &g_array_index(results->events, EventRecord, i);
        if (event->missing)
            json_object_set_new(missing, event->name, json_string(event->missing));
    }
    for (guint i = 0; i < results->conditions->len; i++) {
        const Condition *condition = &g_array_index(results->conditions, Condition, i);
        json_array_append_new(
            caveats, json_pack("{s:s?, s:s?, s:s?}", "topic", condition->topic, "problem",
                               condition->problem, "remedy",
                               condition->remedy && *condition->remedy ? condition->remedy : NULL));
    }
    return json_pack("{s:s?, s:s?, s:s?, s:o, s:s?, s:s?, s:o, s:o}", "cpu", run->cpu, "cpus",
                     run->cpus, "sampler", run->sampler, "memory_node",
                     run->memory_node < 0 ? json_null() : json_integer(run->memory_node), "kernel",
                     run->kernel, "system", run->system, "missing_events", missing, "caveats",
                     caveats);
}

json_t *export_origin(const Analysis *analysis)
{
    const WorkloadRecord *record = &analysis->workload->record;
    return json_pack("{s:s?, s:s?, s:o}", "lost", record->lost, "node", record->node, "host",
                     record->node ? export_host(analysis->results) : json_null());
}

static void keep_what_is_equal(json_t *shared, const json_t *other)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(shared, key, value)
    {
        if (!json_equal(value, json_object_get(other, key)))
            json_object_set_new(shared, key, json_null());
    }
}

json_t *export_shared_host(const GPtrArray *analyses)
{
    json_t *shared = NULL;
    for (guint i = 0; i < analyses->len; i++) {
        const Analysis *analysis = analyses->pdata[i];
        if (analysis->workload->record.lost)
            continue;
        json_t *host = export_host(analysis->results);
        shared = shared ? shared : json_incref(host);
        keep_what_is_equal(shared, host);
        json_decref(host);
    }
    return shared ? shared : export_host(((const Analysis *)analyses->pdata[0])->results);
}
