// One table of `perf report --stdio`, cut into columns whose meaning is still open.
#pragma once

#include <glib.h>

typedef struct {
    GArray *percents; // of double
    char **fields;    // the other columns, without the symbol if that is marked
    char *symbol;     // what follows "[.]" or "[k]"; NULL without such a mark
    gboolean in_kernel;
} PerfRow;

// Reads the row that starts at *line, and leaves *line at its last line. NULL if none starts there.
// `under_header` admits rows that have neither a mark nor perf's spacing.
PerfRow *perf_row_read(const char *const **line, gboolean under_header);
void perf_row_free(PerfRow *row);
// The column names, if this line is a header; else NULL.
char **perf_header_read(const char *const *line);
