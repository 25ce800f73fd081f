#include "runners/machine/checkup.h"
#include "runners/machine/host.h"
#include "tests/test.h"

static Pinning *choose(const char *busy_cpus)
{
    static Topology *topology;
    topology = topology_load(NULL);
    g_autoptr(GArray) load = g_array_new(FALSE, TRUE, sizeof(double));
    g_array_set_size(load, 8);
    for (const char *cpu = busy_cpus; *cpu; cpu++)
        g_array_index(load, double, *cpu - '0') = 0.9;
    return pinning_new(topology, NULL, load, NULL);
}

static const struct {
    const char *busy, *chosen;
    int node;
} loads[] = {{"", "2", 0}, {"3", "4", 1}, {"357", "0", 0}, {"1357", "2", 0}, {"123456", "7", 1}};

TEST_EACH(a_quiet_core_away_from_cpu_0_is_chosen, loads)
{
    g_setenv("HWLOC_SYNTHETIC", "numa:2 core:2 pu:2", TRUE);
    g_autoptr(Pinning) pinning = choose(loads[_i].busy);
    ck_assert_str_eq(pinning->cpus, loads[_i].chosen);
    ck_assert_int_eq(pinning->memory_node, loads[_i].node);
}

TEST(a_performance_core_is_preferred)
{
    need_program("hwloc-annotate");
    expect(0, "lstopo-no-graphics -i 'core:8 pu:1' m.xml && hwloc-annotate m.xml m.xml root "
              "cpukind 0x3f 0 0 && "
              "hwloc-annotate m.xml m.xml root cpukind 0xc0 1 0");
    g_setenv("HWLOC_XMLFILE", "m.xml", TRUE);
    g_autoptr(Pinning) pinning = choose("6");
    ck_assert_str_eq(pinning->cpus, "7");
}

TEST(every_trouble_comes_with_its_remedy)
{
    write_file("sys/devices/system/cpu/cpu2/cpufreq/scaling_governor", "powersave\n");
    write_file("sys/devices/system/cpu/cpufreq/boost", "1\n");
    write_file("proc/cpuinfo", "model name : Zen\nflags : fpu hypervisor\n");
    g_setenv("HWLOC_SYNTHETIC", "core:4 pu:2", TRUE);
    g_autoptr(Pinning) pinning = choose("01234567");
    g_autoptr(GPtrArray) items = checkup_new();
    checkup_machine(items, ".", pinning);
    const char *remedies = "";
    for (guint i = 0; i < items->len; i++) {
        const CheckupItem *item = items->pdata[i];
        ck_assert_msg(item->remedy != NULL, "%s passed", item->topic);
        remedies = text_of("%s%s: %s\n", remedies, item->topic, item->remedy);
    }
    assert_has(remedies, "governor: sudo cpupower -c 2 frequency-set -g performance");
    assert_has(remedies, "boost: echo 0 | sudo tee /sys/devices/system/cpu/cpufreq/boost");
    assert_has(remedies, "sibling: echo 0 | sudo tee /sys/devices/system/cpu/cpu3/online");
}

TEST(a_tuned_machine_has_no_trouble)
{
    write_file("sys/devices/system/cpu/cpu2/cpufreq/scaling_governor", "performance\n");
    write_file("sys/devices/system/cpu/intel_pstate/no_turbo", "1\n");
    g_setenv("HWLOC_SYNTHETIC", "core:4 pu:2", TRUE);
    g_autoptr(Pinning) pinning = choose("");
    g_autoptr(GPtrArray) items = checkup_new();
    checkup_machine(items, ".", pinning);
    ck_assert_uint_eq(items->len, 5);
    for (guint i = 0; i < items->len; i++)
        ck_assert_ptr_null(((CheckupItem *)items->pdata[i])->remedy);
}

TEST(a_container_limits_free_memory)
{
    write_file("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    2000 kB\n");
    ck_assert_double_eq(host_free_memory("."), 2048000);
    write_file("sys/fs/cgroup/memory.max", "1000000\n");
    ck_assert_double_eq(host_free_memory("."), 1000000);
}
