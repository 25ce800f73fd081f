// Reports that span workloads or machines, from made-up readings.
#include "reports/pages/machines.h"
#include "tests/support/cluster.h"
#include "tests/support/reading.h"
#include "tests/test.h"

#define AXES "lto=off,on pgo=off,on"
#define PGO "lto=off,pgo=on"

static double flat(const char *id G_GNUC_UNUSED)
{
    return 1;
}

static double pgo_7(const char *id)
{
    return strcmp(id, PGO) == 0 ? 1.07 : 1;
}

static double pgo_44(const char *id)
{
    return strcmp(id, PGO) == 0 ? 1.44 : 1;
}

static Outcome *outcome_of(const Results *results, guint cell)
{
    return &((WorkloadResults *)results->workloads->pdata[0])->cells[cell].outcome;
}

static void save(const char *folder, Results *results)
{
    synthetic_save(results, folder);
    results_free(results);
}

static json_t *json_of(const char *folders)
{
    expect(0, "$OM report %s --format json > report.json", folders);
    json_t *json = read_json("report.json");
    ck_assert_ptr_nonnull(json);
    return json;
}

TEST(a_suite_opens_with_its_worst_workload_and_the_geometric_mean)
{
    cluster_save("out", (Results *[]){cluster_measure("calm", "Zen", AXES, flat),
                                      cluster_measure("hurt", "Zen", AXES, pgo_44), NULL});
    const char *text = expect(0, "$OM report out").out;
    ck_assert(g_str_has_prefix(after_opening(text), "Regression in hurt: without LTO, pgo=on"));
    assert_has(text, "Recommended: stay with the baseline");
    assert_has(text, "geometric mean +20% ");
    assert_has(text, "pgo=on +20% (+");
    assert_lacks(text, ", 1 of 2");

    const json_t *json = json_of("out");
    const json_t *mean = at(json, "suite.means.0");
    ck_assert_str_eq(text_at(mean, "cell"), PGO);
    const json_t *calm = find_comparison(at(json, "workloads.0"), "lto=off,pgo=off", PGO);
    const json_t *hurt = find_comparison(at(json, "workloads.1"), "lto=off,pgo=off", PGO);
    for (const char *const *key = (const char *[]){"ratio", "low", "high", NULL}; *key; key++)
        ck_assert_double_eq_tol(number_at(mean, *key),
                                sqrt(number_at(calm, *key) * number_at(hurt, *key)), 1e-7);
}

TEST(a_mean_leaves_out_failed_cells_and_stand_in_baselines)
{
    Results *parts[] = {cluster_measure("a", "Zen", AXES, pgo_44),
                        cluster_measure("b", "Zen", AXES, flat),
                        cluster_measure("c", "Zen", AXES, flat), NULL};
    *outcome_of(parts[1], 1) = (Outcome){.status = STATUS_CRASHED, .detail = "it crashed"};
    *outcome_of(parts[2], 0) = (Outcome){.status = STATUS_CRASHED, .detail = "it crashed"};
    cluster_save("out", parts);
    const char *text = expect(0, "$OM report out").out;
    assert_has(text, "geometric mean 0.0%, 2 of 3 +44%, 1 of 3");
    assert_has(text, "b 1.00 s same crashed same");
    assert_has(text, "c 1.00 s no baseline no baseline no baseline");
    ck_assert_uint_eq(json_array_size(at(json_of("out"), "suite.means.0.workloads")), 1);
}

TEST(each_workload_keeps_its_own_node_and_no_mean_spans_two_cpus)
{
    Results *parts[] = {cluster_measure("a", "Zen", AXES, pgo_44),
                        cluster_measure("b", "Lake", AXES, flat),
                        cluster_measure("c", "Lake", AXES, flat), NULL};
    results_add(parts[0], TABLE_EVENTS, (Place){0}, &(EventRecord){"cycles:u", "it is virtual"});
    parts[0]->run.cpus = "7";
    cluster_save("out", parts);
    const char *text = expect(0, "$OM report out").out;
    assert_has(text, "geometric mean +44% 0.0% 0.0% on Zen geometric mean 0.0% 0.0% 0.0% on Lake");
    assert_has(text, "Measured solo on CPU 7 of node n0 (Zen)");
    assert_has(text, "n1 and n2: CPU: Lake");
    assert_has(text, "it is virtual");
    assert_lacks(strstr(text, "node n1"), "it is virtual");

    const json_t *json = json_of("out");
    ck_assert(json_is_null(at(json, "host.cpu")));
    ck_assert_str_eq(text_at(json, "host.kernel"), "Linux");
    ck_assert_str_eq(text_at(json, "workloads.1.host.cpu"), "Lake");
    ck_assert_double_eq_tol(number_at(find_by(at(json, "suite.means"), "cpu", "Zen"), "ratio"),
                            1.44, 0.01);
    ck_assert_double_eq_tol(number_at(find_by(at(json, "suite.means"), "cpu", "Lake"), "ratio"), 1,
                            0.01);
}

TEST(machines_stand_side_by_side_matched_by_cell_id)
{
    Results *zen = cluster_measure("w", "Zen", AXES, pgo_7);
    // Here the same ids have other indexes.
    Results *lake = cluster_measure("w", "Lake", "lto=off pgo=off,partial,on", pgo_44);
    for (guint cell = 0; cell < 3; cell++) {
        outcome_of(zen, cell)->compiler_version = "gcc version 12";
        outcome_of(lake, cell)->compiler_version = "gcc version 13";
    }
    save("zen", zen);
    save("lake", lake);
    const char *text = expect(0, "$OM report zen lake").out;
    ck_assert(g_str_has_prefix(after_opening(text), "Regression: in w"));
    assert_has(text, PGO " against lto=off,pgo=off is +44% (");
    assert_has(text, "slower in lake.");
    assert_has(text, "w " PGO " lto=off,pgo=off +7.0% (");
    assert_has(text, "The compiler versions differ");
    assert_has(text, "gcc version 13");
    assert_has(expect(0, "$OM report zen lake --format md").out, "| `zen` | `lake` |");

    const json_t *json = json_of("zen lake");
    ck_assert_uint_eq(json_array_size(at(json, "comparisons")), 1);
    ck_assert_double_eq_tol(number_at(json, "comparisons.0.machines.0.ratio"), 1.07, 0.005);
    ck_assert_double_eq_tol(number_at(json, "comparisons.0.machines.1.ratio"), 1.44, 0.005);
    ck_assert_str_eq(text_at(json, "machines.1.report.host.cpu"), "Lake");
}

TEST(a_failure_or_a_regression_that_is_not_shared_is_not_hidden)
{
    Results *broken = cluster_measure("w", "Lake", AXES, flat);
    *outcome_of(broken, 1) = (Outcome){.status = STATUS_WRONG_OUTPUT, .detail = "it differs"};
    save("lake", broken);
    cluster_save("zen", (Results *[]){cluster_measure("w", "Zen", AXES, flat),
                                      cluster_measure("x", "Zen", AXES, pgo_44), NULL});
    const char *text = expect(0, "$OM report zen lake").out;
    assert_has(text, "leaves out 1 comparison that lost, which only one folder has");
    assert_has(text, "Some cells failed in lake");
    assert_has(text, "same wrong-output");
    assert_lacks(text, "differ between");
}

TEST(folders_with_nothing_in_common_are_refused)
{
    Results *counted = cluster_measure("w", "Zen", AXES, flat);
    counted->run.metric = "compile-time";
    save("counted", counted);
    save("a", cluster_measure("w", "Zen", AXES, flat));
    save("named", cluster_measure("other", "Zen", AXES, flat));
    save("cells", cluster_measure("w", "Zen", "opt=O2,O3", flat));
    assert_has(expect(2, "$OM report a named").err, "'a' has nothing in common");
    assert_has(expect(2, "$OM report a a cells").err, "'cells' has nothing in common");
    assert_has(expect(2, "$OM report a counted").err, "measured time and 'counted' compile-time");
}

TEST(one_sentence_tells_of_the_other_machines)
{
    g_autoptr(Results) own = cluster_measure("w", "Zen", AXES, pgo_44);
    g_autoptr(Results) lake = cluster_measure("w", "Lake", AXES, pgo_7);
    g_autoptr(Results) arm = cluster_measure("w", "Arm", AXES, flat);
    g_autoptr(Results) stranger = cluster_measure("x", "Power", AXES, flat);
    g_autoptr(Analysis) analysis = analysis_new(own, 0);
    g_autoptr(Document) document = document_new();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    g_ptr_array_add(others, stranger);
    g_ptr_array_add(others, own);
    ck_assert_ptr_null(say_on_other_machines(document, analysis, analysis_lead(analysis), others));
    g_ptr_array_add(others, lake);
    g_ptr_array_add(others, arm);
    const char *text = say_on_other_machines(document, analysis, analysis_lead(analysis), others);
    assert_has(text, "it is +7.0% (");
    assert_has(text, "on Lake and ");
    assert_has(text, ") same on Arm.");
}

TEST(csv_has_a_row_for_each_reading_and_no_formula)
{
    Results *results = synthetic_results("opt=-O2,@x", METHOD_SOLO);
    ((WorkloadResults *)results->workloads->pdata[0])->record.name = "=cmd(\"a\",\nb)";
    results_add(results, TABLE_EVENTS, (Place){0}, &(EventRecord){"cycles", "none here"});
    results_add(results, TABLE_EVENTS, (Place){0}, &(EventRecord){"faults", NULL});
    synthetic_trial(results, 0, (Trial){TRIAL_SOLO, AS_BUILT, .round = 1, .heat = 4}, 0.25);
    synthetic_trial(results, 1, (Trial){TRIAL_LOCKSTEP, 2, .round = 2, .heat = 5}, 0.5);
    results_add(results, TABLE_COUNTS, (Place){0}, &(Count){4, 1, 30, 10, 5});
    save("out", results);
    ck_assert_str_eq(
        expect(0, "$OM report out --format csv").out,
        "folder,workload,cell,level:opt,status,node,cpu,cpus,metric,kind,round,heat,shift_bytes,"
        "wall_seconds,user_seconds,system_seconds,max_rss_bytes,metric_count,counter:cycles,"
        "counter:faults,culprits\r\n"
        "out,\"'=cmd(\"\"a\"\",\nb)\",opt=-O2,'-O2,ok,,CPU,1,time,solo,1,4,,0.250000000,"
        "0.250000000,0.000000000,1000000,,,60,\r\n"
        "out,\"'=cmd(\"\"a\"\",\nb)\",opt=@x,'@x,ok,,CPU,1,time,lockstep,2,5,32,0.500000000,"
        "0.500000000,0.000000000,1000000,,,,\r\n");
}

TEST(csv_of_several_folders_has_one_header_with_all_of_their_events)
{
    Results *lake = cluster_measure("w", "Lake", AXES, flat);
    results_add(lake, TABLE_EVENTS, (Place){0}, &(EventRecord){"faults", NULL});
    results_add(lake, TABLE_COUNTS, (Place){0}, &(Count){1, 0, 77, 1, 1});
    save("lake", lake);
    save("zen", cluster_measure("w", "Zen", AXES, flat));
    const char *text = expect(0, "$OM report zen lake --format csv | tee all.csv").out;
    assert_has(text, "counter:faults,culprits zen,w,\"lto=off,pgo=off\",off,off,ok,,Zen,");
    assert_has(text, ",77, lake,");
    ck_assert_str_eq(expect(0, "wc -l < all.csv").out, "97\n");
}
