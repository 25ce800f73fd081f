// `make bench`: each part prints its figures beside their targets. docs/benchmarks.md has the
// method.
#pragma once

#include "matrix/stats/estimate.h"
#include "tests/support/shell.h"

// The CPU that everything is measured on.
int bench_cpu(void);
// Which optmatrix $OM is. A loop over both ends with ours.
typedef enum { TOOL_RELEASED, TOOL_OURS, TOOL_COUNT } Tool;
void bench_use(Tool tool);
// The WORK at which tests/programs/sort.c takes about so long; a multiple of 50, so that 2% is
// whole.
int bench_work_for(double seconds);
// Ends the benchmark unless the command exits with 0.
Ran must(Ran ran);
// Runs `compare` with these arguments, and returns the first comparison of its report.
json_t *compare(const char *format, ...) G_GNUC_PRINTF(1, 2);
// The first column of the first row, from out/results.db.
double query(const char *sql);
void add_value(GArray *values, double value);
void print_result(const char *what, const char *figure, const char *target, gboolean met);
// A row for what could not be measured here.
void print_unscored(const char *what, const char *reason);

void bench_error(void);
void bench_verdicts(void);
void bench_printed(void);
void bench_threads(void);
void bench_agreement(void);
void bench_runs(void);
void bench_margin(void);
void bench_many(void);
void bench_suite(void);
void bench_duktape(void);
void bench_reduce(void);
void bench_launch(void);
void bench_profile(void);
void bench_overhead(void);
void bench_scale(void);
void bench_why(void);
void bench_why_causes(void);
void bench_why_lua(void);
void bench_why_duktape(void);
void bench_why_duktape_clang(void);
void bench_why_sqlite(void);
void bench_record_cases(void);
