// Where measured runs go: their CPUs, and the memory beside those. The adapter for hwloc.
#pragma once

#include "matrix/owner.h"

typedef struct Topology Topology;

typedef struct {
    const Topology *topology;
    char *cpus; // "1", "2-5"
    guint count;
    guint first;
    int memory_node;     // the first of them
    double load;         // of the busiest of its CPUs, before measuring
    double sibling_load; // likewise, of the other threads of their cores
    int busiest_sibling;
    struct hwloc_bitmap_s *set;
} Pinning;

// Knows the whole machine, but offers only the CPUs of the mask that the tool inherited.
Topology *topology_load(GError **error);
void topology_free(Topology *topology);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Topology, topology_free)
guint topology_cpu_count(const Topology *topology);
char *topology_allowed_cpus(const Topology *topology);

// `cpus` is a list, or NULL to choose one. `load` is from host_sample_load, or NULL.
Pinning *pinning_new(const Topology *topology, const char *cpus, const GArray *load,
                     GError **error);
// For a server's client: the other cores, or else the other CPUs, or else the server's own.
Pinning *pinning_new_beside(const Pinning *server);
void pinning_free(Pinning *pinning);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pinning, pinning_free)

// Its CPUs in turn: -1 comes before the first and after the last.
int pinning_next_cpu(const Pinning *pinning, int cpu);
// Binds the calling process. It suits GLib's child setup.
void pinning_apply(gpointer data);
// Reads the binding back, since asking for it can succeed and do nothing.
gboolean pinning_verify(const Pinning *pinning, GPid pid, GError **error);
// Containers may refuse to bind memory.
gboolean pinning_binds_memory(const Pinning *pinning);
