// Running the real binary as a user would, for tests and benchmarks. Commands go through sh, with
// $OM for the tool, and $CONFIGS and $PROGRAMS for the folders of experiments and test programs.
// Whatever these return lives until the process ends.
#pragma once

#include <glib.h>
#include <jansson.h>

typedef struct {
    int status; // the exit code, or 128 plus the signal
    const char *out, *err;
    double seconds;
} Ran;

// From the root of the source tree.
void shell_init(void);
// Makes a new temporary folder the current one.
void shell_enter_sandbox(void);
void shell_leave_sandbox(void);

Ran sh(const char *format, ...) G_GNUC_PRINTF(1, 2);
const char *text_of(const char *format, ...) G_GNUC_PRINTF(1, 2);
void write_file(const char *path, const char *text);
// Stands for a file or a JSON field that is not there. It is empty, and assert_lacks refuses it.
extern const char absent_text[];
// Or absent_text.
const char *read_file(const char *path);
gboolean have_program(const char *name);

json_t *read_json(const char *path);
// Follows a path such as "workloads.0.cells"; NULL when it leads nowhere.
json_t *at(const json_t *json, const char *path);
// absent_text and NAN for anything else.
const char *text_at(const json_t *json, const char *path);
double number_at(const json_t *json, const char *path);
// The first element of `array` whose `key` is `value`, or NULL.
json_t *find_by(const json_t *array, const char *key, const char *value);
json_t *find_comparison(const json_t *workload, const char *base, const char *cell);
