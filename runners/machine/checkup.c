#include "runners/machine/checkup.h"

#include "matrix/words.h"
#include "runners/machine/host.h"

#include <string.h>

#define CPU_FOLDER "sys/devices/system/cpu"
#define NOTABLE_LOAD 0.25
#define LIST_BUSIEST "ps -eo psr,pcpu,pid,comm --sort=-pcpu | head"

GPtrArray *checkup_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void checkup_add(GPtrArray *items, const char *topic, const char *remedy, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *finding = word_intern(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    g_ptr_array_add(
        items, NEW(CheckupItem, g_intern_string(topic), finding, g_intern_string(remedy), FALSE));
}

static void add_unseen(GPtrArray *items, const char *topic, const char *finding)
{
    checkup_add(items, topic, NULL, "%s", finding);
    ((CheckupItem *)items->pdata[items->len - 1])->unseen = TRUE;
}

static void check_governor(GPtrArray *items, const char *root, const Pinning *pinning)
{
    g_autoptr(GString) remedy = g_string_new("echo performance | sudo tee");
    g_autofree char *varying = NULL;
    gboolean seen = FALSE;
    for (int cpu = -1; (cpu = pinning_next_cpu(pinning, cpu)) >= 0;) {
        g_autofree char *path = g_strdup_printf(CPU_FOLDER "/cpu%d/cpufreq/scaling_governor", cpu);
        g_autofree char *governor = host_read(root, "%s", path);
        seen |= governor != NULL;
        if (!governor || strcmp(governor, "performance") == 0)
            continue;
        g_string_append_printf(remedy, " /%s", path);
        if (!varying)
            varying = g_steal_pointer(&governor);
    }
    if (varying)
        checkup_add(items, "governor", remedy->str,
                    "The frequency governor is %s, so the clock follows the load.", varying);
    else if (seen)
        checkup_add(items, "governor", NULL, "The frequency governor is performance.");
    else
        add_unseen(items, "governor",
                   "No frequency governor is visible; the clock may still vary.");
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
    if (!no_turbo && !boost)
        add_unseen(items, "boost", "No switch for boost is visible; it may be on.");
    else
        checkup_add(items, "boost", remedy, "%s",
                    remedy ? "Boost is on, so the clock follows heat and the other cores."
                           : "Boost is off.");
}

static void check_load(GPtrArray *items, const char *root, const Pinning *pinning)
{
    if (pinning->load >= NOTABLE_LOAD)
        checkup_add(items, "core", LIST_BUSIEST,
                    "CPU %s was %.0f%% busy with other work: find that and stop it, or choose "
                    "another with --cpus.",
                    pinning->cpus, 100 * pinning->load);
    else
        checkup_add(items, "core", NULL, "A run would now use CPU %s, which was %.0f%% busy.",
                    pinning->cpus, 100 * pinning->load);

    // CPU 0, for one, cannot be switched off.
    g_autofree char *path = g_strdup_printf(CPU_FOLDER "/cpu%d/online", pinning->busiest_sibling);
    g_autofree char *online = host_read(root, "%s", path);
    g_autofree char *switch_off = g_strconcat("echo 0 | sudo tee /", path, NULL);
    const char *remedy = online ? switch_off : LIST_BUSIEST;
    if (pinning->sibling_load >= NOTABLE_LOAD)
        checkup_add(items, "sibling", remedy,
                    "CPU %d shares the measuring core and was %.0f%% busy: %s.",
                    pinning->busiest_sibling, 100 * pinning->sibling_load,
                    online ? "stop its work, or switch it off" : "find its work and stop it");
    else
        checkup_add(items, "sibling", NULL, "%s",
                    pinning->busiest_sibling < 0 ? "No other visible CPU shares that core."
                                                 : "The other threads of that core were quiet.");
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
    check_load(items, root, pinning);
    check_virtualisation(items, root);
}
