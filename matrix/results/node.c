#include "matrix/results/node.h"

const Results *results_on_node(const Results *results, guint workload, Results *view)
{
    const WorkloadResults *measured = results->workloads->pdata[workload];
    const WorkloadRecord *record = &measured->record;
    if (!record->node)
        return results;
    *view = *results;
    view->conditions = measured->node_conditions;
    view->events = measured->node_events;
    view->run.cpu = record->cpu;
    view->run.cpus = record->cpus;
    view->run.kernel = record->kernel;
    view->run.system = record->system;
    view->run.sampler = record->sampler;
    view->run.cpu_count = record->cpu_count;
    view->run.memory_node = record->memory_node;
    view->run.samples_kernel = record->samples_kernel;
    return view;
}

void workload_record_set_node(WorkloadRecord *record, const char *node, const RunRecord *run)
{
    record->node = node;
    record->cpu = run->cpu;
    record->cpus = run->cpus;
    record->kernel = run->kernel;
    record->system = run->system;
    record->sampler = run->sampler;
    record->cpu_count = run->cpu_count;
    record->memory_node = run->memory_node;
    record->samples_kernel = run->samples_kernel;
}
