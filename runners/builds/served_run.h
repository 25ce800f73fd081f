// A server and its clients as one command, `optmatrix with-server`, so that it can be a step of a
// build. However that command ends, its launcher then ends the server.
#pragma once

#include "matrix/experiment/run.h"
#include "matrix/results/records.h"

// The command, which runs `prepare` too. It lacks its last word: served_run_limit's.
char **served_run_argv(const RunContext *context, const char *const *clients,
                       const char *result_path);
// The seconds that each of its parts may take.
char *served_run_limit(double timeout_seconds);
// Carries it out in the current folder, from the words after "with-server".
gboolean served_run(char **words, gboolean *succeeded, GError **error);

typedef struct {
    Status status;
    const char *detail; // interned; NULL when all went well
    double cpu_seconds; // the server's, while its clients ran
} ServedResult;

// All zero when it left none, as when `result_path` is NULL.
ServedResult served_run_result(const char *result_path);
