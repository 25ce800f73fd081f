#include "runners/perf/event_name.h"

#include "matrix/error.h"
#include "matrix/pattern.h"
#include "runners/perf/encoding.h"
#include "runners/perf/pmu.h"

#include <string.h>

// The levels to count at, and a precision that only sampling heeds.
#define MODIFIERS "[ukhpP]+"

enum { PART_PMU = 1, PART_EVENT, PART_MODIFIERS };

static char **split(const char *name)
{
    char **parts = pattern_first("^(\\w+)/([^/]+?)[:/](" MODIFIERS ")?/?$", name);
    return parts ? parts : pattern_first("^()(.*?)((?::" MODIFIERS ")*)$", name);
}

static gboolean is_generic(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

// Left to itself the kernel takes one kind of core, and the event never runs on the others.
static void send_to_pmu(struct perf_event_attr *attr, int type)
{
    if (is_generic(attr))
        attr->config |= (guint64)type << PERF_PMU_TYPE_SHIFT;
    else if (attr->type == PERF_TYPE_RAW)
        attr->type = (guint32)type;
}

static gboolean encode_plain(const char *event, const char *name, EventCode *code, GError **error)
{
    g_autofree char *problem = encoding_find(event, name, &code->attr, sizeof code->attr);
    return !problem || fail_input(error, "%s", problem);
}

static gboolean encode_on_pmu(char **parts, const char *root, const char *hybrid, EventCode *code,
                              GError **error)
{
    const char *pmu = parts[PART_PMU], *event = parts[PART_EVENT];
    const int type = pmu_type(root, pmu);
    if (type < 0) {
        // perf takes "cpu" for whatever PMU the cores have.
        if (strcmp(pmu, "cpu") == 0 && !strchr(event, '='))
            return encode_plain(event, parts[0], code, error);
        g_autofree char *reason = g_strdup_printf("this machine has no PMU called %s", pmu);
        code->missing = g_intern_string(reason);
        return TRUE;
    }
    if (hybrid && strcmp(pmu, hybrid) != 0 && pmu_counts_on_cores(root, pmu)) {
        g_autofree char *reason =
            g_strdup_printf("runs go to a core of %s; choose one of %s with --cpus", hybrid, pmu);
        code->missing = g_intern_string(reason);
        return TRUE;
    }
    code->attr.type = (guint32)type;
    if (pmu_encode(root, pmu, event, &code->attr))
        return TRUE;
    if (strchr(event, '='))
        return fail_input(error, "in '%s', %s has no such term, or a value is too large", parts[0],
                          pmu);
    return encode_plain(event, parts[0], code, error);
}

gboolean event_name_encode(const char *name, const char *root, guint cpu, EventCode *code,
                           GError **error)
{
    *code = (EventCode){.attr.size = sizeof code->attr};
    g_auto(GStrv) parts = split(name);
    g_autofree char *hybrid = pmu_of_hybrid_cpu(root, cpu);
    if (!(*parts[PART_PMU] ? encode_on_pmu(parts, root, hybrid, code, error)
                           : encode_plain(parts[PART_EVENT], name, code, error)))
        return FALSE;
    if (hybrid)
        send_to_pmu(&code->attr, pmu_type(root, hybrid));
    const char *modifiers = parts[PART_MODIFIERS];
    if (strpbrk(modifiers, "ukh")) {
        code->attr.exclude_user = !strchr(modifiers, 'u');
        code->attr.exclude_kernel = !strchr(modifiers, 'k');
        code->attr.exclude_hv = !strchr(modifiers, 'h');
    }
    code->has_levels =
        strpbrk(modifiers, "ukh") || code->attr.exclude_user || code->attr.exclude_kernel;
    if (pattern_matches("(?i)cycles.(front|back)end", name) && pmu_has_false_stalls(root))
        code->missing = "this kernel has only Zen 1's stall events, which mean nothing on this "
                        "CPU; Linux 6.9 has the right one";
    return TRUE;
}

char *event_name_for_user_code(const char *name)
{
    g_auto(GStrv) parts = split(name);
    return *parts[PART_PMU] ? g_strdup_printf("%s/%s/u", parts[PART_PMU], parts[PART_EVENT])
                            : g_strconcat(parts[PART_EVENT], ":u", NULL);
}
