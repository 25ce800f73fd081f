#include "runners/machine/checkup.h"

#include "runners/machine/host.h"

#include <string.h>

#define CPU_FOLDER "sys/devices/system/cpu"
#define NOTABLE_LOAD 0.25

static void item_free(gpointer data)
{
    CheckupItem *item = data;
    g_free(item->topic);
    g_free(item->finding);
    g_free(item->remedy);
    g_free(item);
}

GPtrArray *checkup_new(void)
{
    return g_ptr_array_new_with_free_func(item_free);
}

void checkup_add(GPtrArray *items, const char *topic, const char *remedy, const char *format, ...)
{
    CheckupItem *item = g_new0(CheckupItem, 1);
    va_list arguments;
    va_start(arguments, format);
    *item = (CheckupItem){g_strdup(topic), g_strdup_vprintf(format, arguments), g_strdup(remedy)};
    va_end(arguments);
    g_ptr_array_add(items, item);
}

static void check_governor(GPtrArray *items, const char *root, const Pinning *pinning)
{
    g_autofree char *governor =
        host_read(root, CPU_FOLDER "/cpu%u/cpufreq/scaling_governor", pinning->first);
    g_autofree char *remedy =
        g_strdup_printf("sudo cpupower -c %s frequency-set -g performance", pinning->cpus);
    if (!governor)
        checkup_add(items, "governor", NULL, "This kernel does not control the CPU's frequency.");
    else if (strcmp(governor, "performance") == 0)
        checkup_add(items, "governor", NULL, "The frequency governor is performance.");
    else
        checkup_add(items, "governor", remedy,
                    "The frequency governor is %s, so the clock follows the load.", governor);
}

static void check_boost(GPtrArray *items, const char *root)
{
    g_autofree char *no_turbo = host_read(root, CPU_FOLDER "/intel_pstate/no_turbo");
    g_autofree char *boost = host_read(root, CPU_FOLDER "/cpufreq/boost");
    const char *remedy = NULL;
    if (g_strcmp0(no_turbo, "0") == 0)
        remedy = "echo 1 | sudo tee /" CPU_FOLDER "/intel_pstate/no_turbo";
    else if (g_strcmp0(boost, "1") == 0)
        remedy = "echo 0 | sudo tee /" CPU_FOLDER "/cpufreq/boost";
    checkup_add(items, "boost", remedy, "%s",
                remedy              ? "Boost is on, so the clock follows heat and the other cores."
                : no_turbo || boost ? "Boost is off."
                                    : "This kernel has no switch for boost.");
}

static void check_load(GPtrArray *items, const Pinning *pinning)
{
    if (pinning->load >= NOTABLE_LOAD)
        checkup_add(items, "core", "ps -eo psr,pcpu,pid,comm --sort=-pcpu | head",
                    "CPU %s was %.0f%% busy with other work: stop that, or choose other cpus.",
                    pinning->cpus, 100 * pinning->load);
    else
        checkup_add(items, "core", NULL, "Runs go to CPU %s, which is idle.", pinning->cpus);

    g_autofree char *remedy =
        g_strdup_printf("echo 0 | sudo tee /" CPU_FOLDER "/cpu%d/online", pinning->busiest_sibling);
    if (pinning->sibling_load >= NOTABLE_LOAD)
        checkup_add(items, "sibling", remedy,
                    "CPU %d shares the measuring core and was %.0f%% busy.",
                    pinning->busiest_sibling, 100 * pinning->sibling_load);
    else
        checkup_add(items, "sibling", NULL, "%s",
                    pinning->busiest_sibling < 0 ? "No other visible CPU shares that core."
                                                 : "The other threads of that core are idle.");
}

static void check_virtualisation(GPtrArray *items, const char *root)
{
    g_autofree char *info = host_read(root, "proc/cpuinfo");
    g_autofree char *hypervisor = host_read(root, "sys/hypervisor/type");
    g_autofree char *vendor = host_read(root, "sys/class/dmi/id/sys_vendor");
    if (hypervisor || (info && strstr(info, " hypervisor")) || g_strcmp0(vendor, "QEMU") == 0)
        checkup_add(items, "virtualisation", "",
                    "This is a virtual machine: other guests may share its cores and caches, and "
                    "only bare metal mends that.");
    else
        checkup_add(items, "virtualisation", NULL, "There is no sign of a hypervisor.");
}

void checkup_machine(GPtrArray *items, const char *root, const Pinning *pinning)
{
    check_governor(items, root, pinning);
    check_boost(items, root);
    check_load(items, pinning);
    check_virtualisation(items, root);
}
