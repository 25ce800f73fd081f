#include "runners/machine/pinning.h"

#include "matrix/error.h"
#include "matrix/pattern.h"

#include <hwloc.h>
#include <math.h>
#include <sched.h>
#include <string.h>

#define BUSY_LOAD 0.25
// Favoured cores boost a few percent higher than their like. Efficiency cores lack a fifth or more.
#define ALIKE_SPEED 0.85

typedef struct hwloc_bitmap_s Bitmap;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bitmap, hwloc_bitmap_free)

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declared name cannot have them.
#define cpus_for_each(cpu, set) for (int cpu = -1; (cpu = hwloc_bitmap_next(set, cpu)) >= 0;)

struct Topology {
    hwloc_topology_t machine;
    Bitmap *allowed;
};

Topology *topology_load(GError **error)
{
    g_autoptr(Topology) topology = g_new0(Topology, 1);
    topology->allowed = hwloc_bitmap_alloc();
    hwloc_topology_init(&topology->machine);
    // A sibling outside the mask still shares the core, so the topology is not restricted to it.
    hwloc_topology_set_flags(topology->machine, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED |
                                                    HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    if (hwloc_topology_load(topology->machine) != 0 ||
        hwloc_get_cpubind(topology->machine, topology->allowed, HWLOC_CPUBIND_THREAD) != 0) {
        fail_errno(error, "hwloc cannot read the machine's topology");
        return NULL;
    }
    hwloc_bitmap_and(topology->allowed, topology->allowed,
                     hwloc_topology_get_allowed_cpuset(topology->machine));
    return g_steal_pointer(&topology);
}

void topology_free(Topology *topology)
{
    hwloc_topology_destroy(topology->machine);
    hwloc_bitmap_free(topology->allowed);
    g_free(topology);
}

guint topology_cpu_count(const Topology *topology)
{
    return (guint)hwloc_bitmap_weight(topology->allowed);
}

static char *format_list(const Bitmap *set)
{
    char *text = NULL;
    hwloc_bitmap_list_asprintf(&text, set);
    return text;
}

char *topology_allowed_cpus(const Topology *topology)
{
    return format_list(topology->allowed);
}

static const Bitmap *core_of(const Topology *topology, int cpu)
{
    hwloc_obj_t thread = hwloc_get_pu_obj_by_os_index(topology->machine, (unsigned)cpu);
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology->machine, HWLOC_OBJ_CORE, thread);
    return (core ? core : thread)->cpuset;
}

static double load_of(const GArray *load, int cpu)
{
    return load && (guint)cpu < load->len ? g_array_index(load, double, cpu) : 0;
}

// NULL when hwloc does not know it.
static const char *kind_info(const Topology *topology, int kind, const char *name)
{
    unsigned count = 0;
    struct hwloc_info_s *infos = NULL;
    hwloc_cpukinds_get_info(topology->machine, (unsigned)kind, NULL, NULL, &count, &infos, 0);
    for (unsigned i = 0; i < count; i++)
        if (strcmp(infos[i].name, name) == 0)
            return infos[i].value;
    return NULL;
}

// hwloc makes a kind of every top frequency, though the cores be of one design.
static gboolean kinds_are_alike(const Topology *topology, int slower, int faster)
{
    static const char *const speeds[] = {"LinuxCapacity", "FrequencyMaxMHz", "FrequencyBaseMHz"};
    if (g_strcmp0(kind_info(topology, slower, "CoreType"),
                  kind_info(topology, faster, "CoreType")) != 0)
        return FALSE;
    double least_ratio = NAN;
    for (gsize i = 0; i < G_N_ELEMENTS(speeds); i++) {
        const char *low = kind_info(topology, slower, speeds[i]);
        const char *high = kind_info(topology, faster, speeds[i]);
        if (low && high)
            least_ratio = fmin(least_ratio, g_ascii_strtod(low, NULL) / g_ascii_strtod(high, NULL));
    }
    return least_ratio >= ALIKE_SPEED;
}

// How many designs of core in this machine are faster than the CPU's.
static int faster_designs(const Topology *topology, int cpu)
{
    g_autoptr(Bitmap) only = hwloc_bitmap_alloc();
    hwloc_bitmap_only(only, (unsigned)cpu);
    const int own = hwloc_cpukinds_get_by_cpuset(topology->machine, only, 0);
    int rank = -1; // stays so when hwloc could not sort the kinds, slowest first
    if (own >= 0)
        hwloc_cpukinds_get_info(topology->machine, (unsigned)own, NULL, &rank, NULL, NULL, 0);
    int designs = 0, fastest = hwloc_cpukinds_get_nr(topology->machine, 0) - 1;
    for (int kind = fastest - 1; rank >= 0 && kind >= own; kind--)
        if (!kinds_are_alike(topology, kind, fastest)) {
            designs++;
            fastest = kind;
        }
    return designs;
}

// In order of weight: a performance core, idle, with idle siblings, away from CPU 0 and its
// interrupts. Ties go to the quietest.
static double merit_of(const Topology *topology, int cpu, const GArray *load)
{
    const Bitmap *core = core_of(topology, cpu);
    double core_load = 0;
    cpus_for_each (thread, core)
        core_load = MAX(core_load, load_of(load, thread));
    return -16 * faster_designs(topology, cpu) + 8 * (load_of(load, cpu) < BUSY_LOAD) +
           4 * (core_load < BUSY_LOAD) + 2 * !hwloc_bitmap_isset(core, 0) - core_load;
}

static void choose_cpu(const Topology *topology, const GArray *load, Bitmap *set)
{
    double best = -G_MAXDOUBLE;
    cpus_for_each (cpu, topology->allowed) {
        const double merit = merit_of(topology, cpu, load);
        if (merit > best) {
            best = merit;
            hwloc_bitmap_only(set, (unsigned)cpu);
        }
    }
}

static void log_choice(const Pinning *pinning, gboolean asked_for)
{
    g_autofree char *allowed = topology_allowed_cpus(pinning->topology);
    const char *reason = asked_for ? "as asked" : "chosen by kind, then load, then to avoid CPU 0";
    g_debug("CPU %s of %s, %s: %s kind of core, %.0f%% busy, its siblings %.0f%%", pinning->cpus,
            allowed, reason,
            faster_designs(pinning->topology, (int)pinning->first) ? "a slower" : "the fastest",
            100 * pinning->load, 100 * pinning->sibling_load);
}

static gboolean parse_cpus(const Topology *topology, const char *cpus, Bitmap *set, GError **error)
{
    if (!pattern_matches("\\A\\d{1,5}(-\\d{1,5})?(, *\\d{1,5}(-\\d{1,5})?)*\\z", cpus) ||
        hwloc_bitmap_list_sscanf(set, cpus) != 0 || hwloc_bitmap_iszero(set))
        return fail_input(error, "cpus must be a list such as \"1\" or \"2-5,8\", not '%s'", cpus);
    g_autofree char *allowed = topology_allowed_cpus(topology);
    if (hwloc_bitmap_isincluded(set, topology->allowed))
        return TRUE;
    const gboolean masked =
        hwloc_bitmap_isincluded(set, hwloc_topology_get_topology_cpuset(topology->machine));
    return fail_input(error, "cpus %s is outside those that this process may use (%s): %s", cpus,
                      allowed,
                      masked ? "taskset, a container or a batch system has narrowed them; choose "
                               "among them, or start optmatrix under a wider taskset"
                             : "this machine has no such CPU online");
}

static void note_load(Pinning *pinning, const GArray *load)
{
    cpus_for_each (cpu, pinning->set) {
        pinning->load = MAX(pinning->load, load_of(load, cpu));
        cpus_for_each (other, core_of(pinning->topology, cpu))
            if (!hwloc_bitmap_isset(pinning->set, (unsigned)other) &&
                load_of(load, other) >= pinning->sibling_load) {
                pinning->sibling_load = load_of(load, other);
                pinning->busiest_sibling = other;
            }
    }
}

Pinning *pinning_new(const Topology *topology, const char *cpus, const GArray *load, GError **error)
{
    g_autoptr(Pinning) pinning =
        NEW(Pinning, .topology = topology, .busiest_sibling = -1, .set = hwloc_bitmap_alloc());
    if (!cpus)
        choose_cpu(topology, load, pinning->set);
    else if (!parse_cpus(topology, cpus, pinning->set, error))
        return NULL;
    pinning->cpus = format_list(pinning->set);
    pinning->count = (guint)hwloc_bitmap_weight(pinning->set);
    pinning->first = (guint)hwloc_bitmap_first(pinning->set);
    g_autoptr(Bitmap) nodes = hwloc_bitmap_alloc();
    hwloc_cpuset_to_nodeset(topology->machine, pinning->set, nodes);
    pinning->memory_node = hwloc_bitmap_first(nodes);
    note_load(pinning, load);
    if (load)
        log_choice(pinning, cpus != NULL);
    return g_steal_pointer(&pinning);
}

Pinning *pinning_new_beside(const Pinning *server)
{
    const Topology *topology = server->topology;
    g_autoptr(Bitmap) set = hwloc_bitmap_dup(topology->allowed);
    cpus_for_each (cpu, server->set)
        hwloc_bitmap_andnot(set, set, core_of(topology, cpu));
    if (hwloc_bitmap_iszero(set))
        hwloc_bitmap_andnot(set, topology->allowed, server->set);
    g_autofree char *cpus = format_list(hwloc_bitmap_iszero(set) ? server->set : set);
    return pinning_new(topology, cpus, NULL, NULL);
}

void pinning_free(Pinning *pinning)
{
    hwloc_bitmap_free(pinning->set);
    g_free(pinning->cpus);
    g_free(pinning);
}

int pinning_next_cpu(const Pinning *pinning, int cpu)
{
    return hwloc_bitmap_next(pinning->set, cpu);
}

// Binds the calling thread, and returns the Pinning if it could.
static gpointer bind_memory(gpointer data)
{
    const Pinning *pinning = data;
    // Without STRICT, hwloc only prefers the node. Linux binds threads, and exec keeps it.
    const int failed =
        hwloc_set_membind(pinning->topology->machine, pinning->set, HWLOC_MEMBIND_BIND,
                          HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_STRICT);
    return failed ? NULL : data;
}

void pinning_apply(gpointer data)
{
    const Pinning *pinning = data;
    hwloc_set_cpubind(pinning->topology->machine, pinning->set, HWLOC_CPUBIND_THREAD);
    bind_memory(data);
}

gboolean pinning_binds_memory(const Pinning *pinning)
{
    // In a thread of its own, so that the tool and its compilers stay unbound.
    return g_thread_join(g_thread_new("membind", bind_memory, (gpointer)pinning)) != NULL;
}

gboolean pinning_verify(const Pinning *pinning, GPid pid, GError **error)
{
    cpu_set_t actual[8];
    if (sched_getaffinity(pid, sizeof actual, actual) != 0)
        return fail_errno(error, "cannot read back the pinning");
    if (CPU_COUNT_S(sizeof actual, actual) == (int)pinning->count &&
        CPU_ISSET_S(pinning->first, sizeof actual, actual))
        return TRUE;
    return fail_as(error, ERROR_SYSTEM,
                   "pinning to CPU %s had no effect; is HWLOC_SYNTHETIC or HWLOC_XMLFILE set?",
                   pinning->cpus);
}
