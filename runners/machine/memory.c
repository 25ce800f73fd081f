// How much memory is left: the least that the machine, the control groups and Slurm allow.
#include "matrix/each.h"
#include "matrix/pattern.h"
#include "runners/machine/host.h"

#include <math.h>
#include <string.h>

#define MEGABYTE (1024.0 * 1024)

typedef struct {
    const char *own_group; // finds its path in /proc/self/cgroup
    const char *mount;
    const char *limits[2];
    const char *usage;
    const char *file_cache; // finds the lines of memory.stat that the kernel can take back
} Hierarchy;

static const Hierarchy hierarchies[] = {
    {"^0::(/.*)",
     "sys/fs/cgroup",
     {"memory.max", "memory.high"},
     "memory.current",
     "^(?:in)?active_file (\\d+)"},
    {"^\\d+:(?:[^:\\n]*,)?memory[^:\\n]*:(/.*)",
     "sys/fs/cgroup/memory",
     {"memory.limit_in_bytes", NULL},
     "memory.usage_in_bytes",
     "^total_(?:in)?active_file (\\d+)"},
};

// NAN for "max", and for no text. fmin and fmax then take their other operand.
static double number_in(const char *text)
{
    return text && g_ascii_isdigit(*text) ? g_ascii_strtod(text, NULL) : NAN;
}

static double read_number(const char *folder, const char *name)
{
    g_autofree char *text = name ? host_read(folder, "%s", name) : NULL;
    return number_in(text);
}

static double room_in_group(const Hierarchy *hierarchy, const char *folder)
{
    const double limit =
        fmin(read_number(folder, hierarchy->limits[0]), read_number(folder, hierarchy->limits[1]));
    double used = read_number(folder, hierarchy->usage);
    g_autofree char *stat = host_read(folder, "memory.stat");
    g_autoptr(GPtrArray) caches = pattern_all(hierarchy->file_cache, stat ? stat : "");
    pointers_for_each (char *, match, caches)
        used -= number_in(match[1]);
    return limit - fmax(used, 0);
}

static void tighten(double *bytes, double room, const char *source)
{
    if (room < *bytes) {
        *bytes = fmax(room, 0);
        g_debug("%s leaves %.0f MB of memory", source, *bytes / MEGABYTE);
    }
}

// A limit binds all the groups below it. In a container only the top one may be mounted.
static void apply_hierarchy(double *bytes, const char *root, const Hierarchy *hierarchy)
{
    g_autofree char *groups = host_read(root, "proc/self/cgroup");
    g_autofree char *own = groups ? pattern_capture(hierarchy->own_group, groups) : NULL;
    g_autofree char *group = g_strconcat(own ? own : "", "/", NULL);
    for (char *slash; (slash = strrchr(group, '/'));) {
        *slash = '\0';
        g_autofree char *folder = g_build_filename(root, hierarchy->mount, group, NULL);
        tighten(bytes, room_in_group(hierarchy, folder), folder);
    }
}

double host_free_memory(const char *root)
{
    double bytes = INFINITY;
    g_autofree char *info = host_read(root, "proc/meminfo");
    g_autofree char *available = host_field(info, "MemAvailable");
    tighten(&bytes, number_in(available) * 1024, "the machine");
    for (gsize i = 0; i < G_N_ELEMENTS(hierarchies); i++)
        apply_hierarchy(&bytes, root, &hierarchies[i]);
    // Without control groups, Slurm watches a job and kills it. 0 stands for the whole node.
    const double granted =
        fmin(number_in(g_getenv("SLURM_MEM_PER_NODE")),
             number_in(g_getenv("SLURM_MEM_PER_CPU")) * number_in(g_getenv("SLURM_CPUS_ON_NODE")));
    if (granted > 0)
        tighten(&bytes, granted * MEGABYTE, "the Slurm job");
    return bytes;
}
