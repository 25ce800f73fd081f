#include "reports/export/export.h"
#include "tests/support/synthetic.h"
#include "tests/test.h"

static double by_name(const char *cell_id)
{
    return 1 + 0.1 * (g_str_hash(cell_id) % 3);
}

TEST(a_matrix_of_several_batches_is_written_whole_and_in_order)
{
    g_autoptr(Results) results = synthetic_results(
        "a=0,1,2,3,4,5,6,7 b=0,1,2,3,4,5,6,7 c=0,1,2,3,4,5,6,7 d=0,1", METHOD_SOLO);
    synthetic_rounds(results, TRIAL_SOLO, 3, by_name);
    g_autoptr(GPtrArray) analyses = analyses_new(results);
    FILE *out = fopen("report.json", "we");
    json_write_report(out, analyses, NULL);
    ck_assert_int_eq(fclose(out), 0);
    const json_t *workload = at(read_json("report.json"), "workloads.0");
    ck_assert_uint_eq(json_array_size(at(workload, "cells")), 1024);
    for (guint cell = 0; cell < 1024; cell++)
        ck_assert_str_eq(text_at(json_array_get(at(workload, "cells"), cell), "id"),
                         grid_cell(results->grid, cell)->id);
    ck_assert_uint_eq(json_array_size(at(workload, "comparisons")),
                      ((const Analysis *)analyses->pdata[0])->assessment->comparisons->len);
}
