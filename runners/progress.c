#include "runners/progress.h"

#include <math.h>

void progress_count(const Progress *progress, const char *workload, const char *activity,
                    guint done, guint total, gint64 began_us)
{
    const double elapsed = (double)(g_get_monotonic_time() - began_us) / 1e6;
    g_autofree char *state = g_strdup_printf("%u of %u done", done, total);
    progress->update(progress->data,
                     &(ProgressEvent){workload, activity, state,
                                      done ? elapsed / done * (total - done) : NAN, FALSE});
}

void progress_note(const Progress *progress, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    progress->note(progress->data, line);
}

void progress_failure(const Progress *progress, const char *workload, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    progress->update(progress->data, &(ProgressEvent){.workload = workload, .state = line});
}
