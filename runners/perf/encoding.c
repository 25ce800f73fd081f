#include "runners/perf/encoding.h"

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

static int encode(const char *name, struct perf_event_attr *attr)
{
    pfm_perf_encode_arg_t request = {.attr = attr, .size = sizeof request};
    const int status = pfm_initialize();
    return status == PFM_SUCCESS
               ? pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &request)
               : status;
}

char *encoding_find(const char *name, void *attr, gsize size)
{
    // perf runs its modifiers together; libpfm4 wants a colon before each.
    g_autoptr(GString) spelled = g_string_new(name);
    if (g_str_has_suffix(name, ":uk") || g_str_has_suffix(name, ":ku"))
        g_string_insert_c(spelled, (gssize)spelled->len - 1, ':');

    struct perf_event_attr found = {.size = sizeof found};
    const int status = encode(spelled->str, &found);
    if (status == PFM_SUCCESS) {
        // Some PMUs refuse to tell guest from host, and nobody asked them to.
        found.exclude_guest = 0;
        found.size = (guint32)size;
        memcpy(attr, &found, MIN(size, sizeof found));
        return NULL;
    }
    g_autofree char *bare = g_strndup(name, strcspn(name, ":"));
    const char *nearest = word_nearest(bare, generic_names);
    if (nearest && strcmp(nearest, bare) != 0)
        return g_strdup_printf("unknown event '%s'; did you mean '%s%s'?", name, nearest,
                               name + strlen(bare));
    return g_strdup_printf("unknown event '%s' on this CPU (libpfm4: %s)", name,
                           pfm_strerror(status));
}
