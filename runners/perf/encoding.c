#include "runners/perf/encoding.h"

#include "matrix/error.h"
#include "matrix/words.h"

#include <perfmon/pfmlib_perf_event.h>
#include <string.h>

static const char *const generic_names[] = {"cycles",
                                            "instructions",
                                            "branches",
                                            "branch-misses",
                                            "cache-references",
                                            "cache-misses",
                                            "stalled-cycles-frontend",
                                            "stalled-cycles-backend",
                                            "ref-cycles",
                                            "task-clock",
                                            "cpu-clock",
                                            "page-faults",
                                            "minor-faults",
                                            "major-faults",
                                            "context-switches",
                                            "cpu-migrations",
                                            NULL};

gboolean encoding_find(const char *event, const char *name, void *attr, gsize size, GError **error)
{
    struct perf_event_attr found = {.size = sizeof found};
    pfm_perf_encode_arg_t request = {.attr = &found, .size = sizeof request};
    int status = pfm_initialize();
    if (status == PFM_SUCCESS)
        status = pfm_get_os_event_encoding(event, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &request);
    if (status == PFM_SUCCESS) {
        // Some PMUs refuse to tell guest from host, and nobody asked them to.
        found.exclude_guest = 0;
        found.size = (guint32)size;
        memcpy(attr, &found, MIN(size, sizeof found));
        return TRUE;
    }
    const char *nearest = word_nearest(event, generic_names);
    const char *place = strstr(name, event);
    if (nearest)
        return fail_input(error, "unknown event '%s'; did you mean '%.*s%s%s'?", name,
                          (int)(place - name), name, nearest, place + strlen(event));
    return fail_input(error, "unknown event '%s' on this CPU (libpfm4: %s)", name,
                      pfm_strerror(status));
}
