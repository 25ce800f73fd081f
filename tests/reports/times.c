#include "reports/document/render.h"
#include "reports/pages/pages.h"
#include "tests/support/synthetic.h"
#include "tests/test.h"

static double threefold(const char *id)
{
    return strcmp(id, "a=1") == 0 ? 0.06 : 0.02;
}

// Other programs take 60% of every run.
static Results *on_a_busy_core(Method method, gint64 asleep_ns)
{
    Results *results = synthetic_results("a=0,1", method);
    synthetic_rounds(results, TRIAL_SOLO, 6, threefold);
    synthetic_rounds(results, TRIAL_LOCKSTEP, 6, threefold);
    const WorkloadResults *workload = results->workloads->pdata[0];
    for (guint i = 0; i < 2 * 12; i++) {
        Trial *trial = &g_array_index(workload->cells[i % 2].trials, Trial, i / 2);
        trial->wall_ns = trial->wall_ns * 5 / 2 + asleep_ns;
        trial->waiting_ns = asleep_ns;
    }
    return results;
}

static const Method methods[] = {METHOD_AUTO, METHOD_SOLO};

TEST_EACH(times_leave_out_what_other_programs_took, methods)
{
    g_autoptr(Results) results = on_a_busy_core(methods[_i], 0);
    g_autoptr(Analysis) analysis = analysis_new(results, 0);
    ck_assert_double_eq_tol(analysis_seconds(analysis, 0), 0.02, 0.0002);
    ck_assert_double_eq_tol(analysis_seconds(analysis, 1), 0.06, 0.0005);
    ck_assert_double_eq_tol(analysis_cpu_seconds(analysis, 1), 0.06, 0.0005);
    ck_assert_double_eq_tol(analysis_profiled_seconds(analysis, 1), 0.06, 0.0005);
}

TEST(times_that_cannot_be_put_right_are_set_beside_the_cpu_time)
{
    g_autoptr(Results) results = on_a_busy_core(METHOD_AUTO, 50000000);
    g_autoptr(GPtrArray) analyses = analyses_new(results);
    g_autoptr(Document) document = summary_document(analyses);
    g_autofree char *text = render_markdown(document);
    assert_has(text, "The times include that");
    assert_has(text, "was on the CPU for 20.0 ms of its 100 ms");
}
