#include "runners/perf/event_name.h"

#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/machine/host.h"
#include "runners/perf/encoding.h"
#include "runners/process/folder.h"

#include <string.h>

// The levels to count at, and a precision that only sampling heeds.
#define MODIFIERS "[ukhpP]+"

enum { PART_PMU = 1, PART_EVENT, PART_MODIFIERS };

#define PMU_FOLDER "sys/bus/event_source/devices"

typedef struct {
    guint64 first, last;
} Range;

// Takes the next of "0-7,32-35,40".
static gboolean next_range(char **text, Range *range)
{
    if (!*text || !g_ascii_isdigit(**text))
        return FALSE;
    range->first = g_ascii_strtoull(*text, text, 10);
    range->last = **text == '-' ? g_ascii_strtoull(*text + 1, text, 10) : range->first;
    *text += **text == ',';
    return TRUE;
}

// Its number for perf_event_attr's `type`; -1 when the machine has none of that name.
static int pmu_type(const char *root, const char *pmu)
{
    g_autofree char *type = host_read(root, PMU_FOLDER "/%s/type", pmu);
    return type ? (int)strtol(type, NULL, 10) : -1;
}

// Only the cores' PMUs have this file; the others' is "cpumask".
static char *cpus_of(const char *root, const char *pmu)
{
    return host_read(root, PMU_FOLDER "/%s/cpus", pmu);
}

// On a CPU with several kinds of core, the name of the PMU that counts on `cpu`. Else NULL.
static char *pmu_of_hybrid_cpu(const char *root, guint cpu)
{
    g_autofree char *path = g_build_filename(root, PMU_FOLDER, NULL);
    g_autofree char *found = NULL;
    guint kinds = 0;
    entries_for_each (name, path, "") {
        g_autofree char *cpus = cpus_of(root, name);
        kinds += cpus != NULL;
        char *rest = cpus;
        for (Range range; !found && next_range(&rest, &range);)
            if (cpu >= range.first && cpu <= range.last)
                found = g_strdup(name);
    }
    return kinds > 1 ? g_steal_pointer(&found) : NULL;
}

// A field's format is such as "config:0-7,32-35": the bits that take its value, lowest first.
static gboolean set_field(const char *format, guint64 value, struct perf_event_attr *attr)
{
    g_auto(GStrv) parts = pattern_first("^config([12]?):(.*)", format);
    if (!parts)
        return FALSE;
    __u64 *const words[] = {&attr->config, &attr->config1, &attr->config2};
    __u64 *word = words[strtol(parts[1], NULL, 10)];
    char *rest = parts[2];
    for (Range bits; next_range(&rest, &bits);)
        for (guint64 bit = bits.first; bit <= MIN(bits.last, 63); bit++, value >>= 1)
            *word = (*word & ~(1ULL << bit)) | (value & 1) << bit;
    return value == 0;
}

// Sets the config from "event=0xc0,umask=1,inv", or from the name of an event that the PMU lists.
// FALSE when the PMU lacks a term, or a value does not fit its field.
static gboolean pmu_encode(const char *root, const char *pmu, const char *terms,
                           struct perf_event_attr *attr)
{
    g_autofree char *listed = host_read(root, PMU_FOLDER "/%s/events/%s", pmu, terms);
    parts_for_each (term, listed ? listed : terms, ",") {
        g_auto(GStrv) parts = pattern_first("^(\\w+)(?:=(0x[[:xdigit:]]{1,16}|\\d{1,19}))?$", term);
        if (!parts)
            return FALSE;
        g_autofree char *format = g_str_has_prefix(parts[1], "config")
                                      ? g_strconcat(parts[1], ":0-63", NULL)
                                      : host_read(root, PMU_FOLDER "/%s/format/%s", pmu, parts[1]);
        const guint base = g_str_has_prefix(parts[2], "0x") ? 16 : 10;
        if (!set_field(format, *parts[2] ? g_ascii_strtoull(parts[2], NULL, base) : 1, attr))
            return FALSE;
    }
    return TRUE;
}

static long cpu_number(const char *info, const char *key)
{
    g_autofree char *value = host_field(info, key);
    return value ? strtol(value, NULL, 10) : 0;
}

// Whether this kernel gives a later Zen the stall events of Zen 1, which count nothing of use.
// Linux 6.9 mended it, and so did stable kernels; hence the event's code is looked at.
static gboolean pmu_has_false_stalls(const char *root)
{
    enum { ZEN_1_AND_2 = 0x17, ZEN_3 = 0x19, ZEN_1_STALL_EVENT = 0x87 };
    struct perf_event_attr stalls = {0};
    if (!pmu_encode(root, "cpu", "stalled-cycles-frontend", &stalls) ||
        (stalls.config & 0xff) != ZEN_1_STALL_EVENT)
        return FALSE;
    g_autofree char *info = host_read(root, "proc/cpuinfo");
    const long family = cpu_number(info, "cpu family"), model = cpu_number(info, "model");
    const gboolean is_zen_1_model = model < 0x30 || (model >= 0x50 && model < 0x60);
    return family >= ZEN_3 || (family == ZEN_1_AND_2 && !is_zen_1_model);
}

static char **split(const char *name)
{
    char **parts = pattern_first("^(\\w+)/([^/]+?)[:/](" MODIFIERS ")?/?$", name);
    return parts ? parts : pattern_first("^()(.*?)((?::" MODIFIERS ")*)$", name);
}

// Left to itself the kernel takes one kind of core, and the event never runs on the others.
static void send_to_pmu(struct perf_event_attr *attr, int type)
{
    if (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE)
        attr->config |= (guint64)type << PERF_PMU_TYPE_SHIFT;
    else if (attr->type == PERF_TYPE_RAW)
        attr->type = (guint32)type;
}

static gboolean encode_on_pmu(char **parts, const char *root, const char *hybrid, EventCode *code,
                              GError **error)
{
    const char *pmu = parts[PART_PMU], *event = parts[PART_EVENT];
    const int type = pmu_type(root, pmu);
    const gboolean has_terms = strchr(event, '=') != NULL;
    g_autofree char *cpus = cpus_of(root, pmu);
    // perf takes "cpu" for whatever PMU the cores have.
    if (type < 0 && (has_terms || !g_str_equal(pmu, "cpu")))
        code->missing = word_intern(g_strconcat("this machine has no PMU called ", pmu, NULL));
    else if (hybrid && cpus && !g_str_equal(pmu, hybrid))
        code->missing = word_intern(
            g_strdup_printf("runs go to a core of %s; choose one of %s with --cpus", hybrid, pmu));
    if (code->missing)
        return TRUE;
    code->attr.type = (guint32)type;
    if (type >= 0 && pmu_encode(root, pmu, event, &code->attr))
        return TRUE;
    if (has_terms)
        return fail_input(error, "in '%s', %s has no such term, or a value is too large", parts[0],
                          pmu);
    return encoding_find(event, parts[0], &code->attr, sizeof code->attr, error);
}

gboolean event_name_encode(const char *name, const char *root, guint cpu, EventCode *code,
                           GError **error)
{
    *code = (EventCode){.attr.size = sizeof code->attr};
    g_auto(GStrv) parts = split(name);
    g_autofree char *hybrid = pmu_of_hybrid_cpu(root, cpu);
    if (!(*parts[PART_PMU]
              ? encode_on_pmu(parts, root, hybrid, code, error)
              : encoding_find(parts[PART_EVENT], name, &code->attr, sizeof code->attr, error)))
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
