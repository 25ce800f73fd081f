#include "runners/machine/host.h"

#include "matrix/pattern.h"

#include <math.h>
#include <string.h>
#include <sys/utsname.h>

enum { LOAD_SAMPLE_US = 100000, IDLE_COLUMN = 3, IOWAIT_COLUMN = 4, TICK_COLUMNS = 8 };

char *host_read(const char *root, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *relative = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *path = g_build_filename(root, relative, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : NULL;
}

char *host_field(const char *text, const char *key)
{
    g_autofree char *pattern = g_strdup_printf("^%s[ \\t]*:[ \\t]*(.+)$", key);
    return pattern_capture(pattern, text);
}

char *host_cpu_name(const char *root)
{
    g_autofree char *info = host_read(root, "proc/cpuinfo");
    g_autofree char *name = host_field(info, "(?:model name|cpu|uarch)");
    g_autofree char *family = host_field(info, "(?:cpu family|CPU implementer)");
    g_autofree char *model = host_field(info, "(?:model|CPU part)");
    // Clouds hide the name, but the numbers still tell the core.
    if (family && model)
        return g_strdup_printf("%s (family %s, model %s)", name ? name : "CPU", family, model);
    return g_strdup(name ? name : "unknown CPU");
}

char *host_kernel(void)
{
    struct utsname names;
    uname(&names);
    return g_strjoin(" ", names.sysname, names.release, names.machine, NULL);
}

static void add_ticks(GArray *busy, GArray *total, double sign)
{
    g_autofree char *text = host_read("/", "proc/stat");
    for (char *line = text; line && (line = strstr(line, "\ncpu"));) {
        const guint cpu = (guint)strtoul(line + strlen("\ncpu"), &line, 10);
        g_array_set_size(busy, MAX(busy->len, cpu + 1));
        g_array_set_size(total, busy->len);
        for (int column = 0; column < TICK_COLUMNS; column++) {
            const double ticks = sign * g_ascii_strtod(line, &line);
            g_array_index(total, double, cpu) += ticks;
            if (column != IDLE_COLUMN && column != IOWAIT_COLUMN)
                g_array_index(busy, double, cpu) += ticks;
        }
    }
}

GArray *host_sample_load(void)
{
    GArray *busy = g_array_new(FALSE, TRUE, sizeof(double));
    g_autoptr(GArray) total = g_array_new(FALSE, TRUE, sizeof(double));
    add_ticks(busy, total, -1);
    g_usleep(LOAD_SAMPLE_US);
    add_ticks(busy, total, 1);
    for (guint cpu = 0; cpu < busy->len; cpu++)
        g_array_index(busy, double, cpu) /= fmax(g_array_index(total, double, cpu), 1);
    return busy;
}

#define MEGABYTE (1024.0 * 1024)

// Where one version of control groups keeps its figures on memory.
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
    matches_for_each (match, hierarchy->file_cache, stat)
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
    g_autofree char *own = pattern_capture(hierarchy->own_group, groups);
    g_autofree char *group = g_strconcat(own ? own : "", "/", NULL);
    for (char *slash; (slash = strrchr(group, '/'));) {
        *slash = '\0';
        g_autofree char *folder = g_build_filename(root, hierarchy->mount, group, NULL);
        tighten(bytes, room_in_group(hierarchy, folder), folder);
    }
}

// The least that the machine, the control groups and Slurm allow.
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
