// Samples through ptrace, for where perf events are refused. It attaches to a thread only for the
// moment of reading its registers and stack, so forks, execs and signals go on as they would.
#include "runners/process/launcher/parts.h"

#include <elf.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "runners/process/launcher/sample.h"

enum { MOST_THREADS = 1024, LINE_SIZE = 4352, EVENT_SHIFT = 8 };

// Records need only be in order.
static uint64_t next_time(void)
{
    static uint64_t time;
    return ++time;
}

// Each thread counts as a process, whose map is given afresh with every sample.
static void write_maps(pid_t thread, FILE *out)
{
    const uint32_t id = (uint32_t)thread;
    const struct {
        TaskRecord task;
        RecordEnd end;
    } exec = {{{PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, sizeof exec}, id, id},
              {id, id, next_time()}};
    (void)fwrite(&exec, sizeof exec, 1, out);

    char line[LINE_SIZE + sizeof(uint64_t)] = "";
    (void)snprintf(line, LINE_SIZE, "/proc/%d/maps", thread);
    FILE *maps = fopen(line, "re");
    while (maps && fgets(line, LINE_SIZE, maps)) {
        char *at = line;
        const uint64_t start = strtoull(at, &at, 16), end = strtoull(at + 1, &at, 16);
        if (strlen(at) < strlen(" rwxp ") || at[strlen(" rw")] != 'x')
            continue;
        const uint64_t offset = strtoull(at + strlen(" rwxp "), &at, 16);
        char *path = strpbrk(at, "/[");
        path = path ? path : memcpy(line, "//anon", sizeof "//anon");
        const size_t length = strcspn(path, "\n"), padded = length + 8 - length % 8;
        memset(path + length, 0, padded - length);
        const RecordEnd ending = {id, id, next_time()};
        const MapRecord map = {
            {PERF_RECORD_MMAP, 0, (uint16_t)(sizeof map + padded + sizeof ending)},
            id,
            id,
            start,
            end - start,
            offset};
        (void)fwrite(&map, sizeof map, 1, out);
        (void)fwrite(path, padded, 1, out);
        (void)fwrite(&ending, sizeof ending, 1, out);
    }
    if (maps)
        (void)fclose(maps);
}

static bool read_registers(pid_t thread, uint64_t *registers)
{
#if defined __x86_64__ || defined __aarch64__
    struct user_regs_struct all;
    struct iovec space = {&all, sizeof all};
    if (ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &space) != 0 || space.iov_len != sizeof all)
        return false;
#ifdef __x86_64__
    const uint64_t ordered[REGISTER_COUNT] = {all.rax, all.rbx, all.rcx, all.rdx, all.rsi, all.rdi,
                                              all.rbp, all.rsp, all.rip, all.r8,  all.r9,  all.r10,
                                              all.r11, all.r12, all.r13, all.r14, all.r15};
    memcpy(registers, ordered, sizeof ordered);
#else
    memcpy(registers, &all, REGISTER_COUNT * sizeof *registers);
#endif
    return true;
#else
    return false;
#endif
}

static void write_sample(pid_t thread, uint64_t address, FILE *out)
{
    write_maps(thread, out);
    StackRecord record = {
        .sample = {{PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, sizeof(SampleRecord)},
                   address,
                   (uint32_t)thread,
                   (uint32_t)thread,
                   next_time()},
        .abi = PERF_SAMPLE_REGS_ABI_64};
    if (!read_registers(thread, record.registers)) {
        (void)fwrite(&record.sample, sizeof record.sample, 1, out);
        return;
    }
    char stack[TRACE_STACK_BYTES];
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const struct iovec theirs = {(void *)(uintptr_t)record.registers[REGISTER_SP], sizeof stack};
    const ssize_t got =
        process_vm_readv(thread, &(struct iovec){stack, sizeof stack}, 1, &theirs, 1, 0);
    record.stack_size = got > 0 ? (uint64_t)got - (uint64_t)got % 8 : 0;
    record.sample.header.size = (uint16_t)(sizeof record + record.stack_size + sizeof(uint64_t));
    (void)fwrite(&record, sizeof record, 1, out);
    (void)fwrite(stack, record.stack_size, 1, out);
    (void)fwrite(&record.stack_size, sizeof record.stack_size, 1, out);
}

static void sample_thread(pid_t thread, pid_t job, FILE *out)
{
    if (ptrace(PTRACE_SEIZE, thread, 0, 0) != 0)
        return;
    ptrace(PTRACE_INTERRUPT, thread, 0, 0);
    siginfo_t stop = {0};
    if (waitid(P_PID, (id_t)thread, &stop, WSTOPPED | WEXITED | WNOWAIT | __WALL) != 0)
        return;
    // It ended instead. Its parent hears of that only once the tracer has; the job's end is left
    // for whoever started it.
    if (stop.si_code != CLD_TRAPPED) {
        if (thread != job)
            waitpid(thread, NULL, __WALL);
        return;
    }
    struct __ptrace_syscall_info registers = {0};
    if (ptrace(PTRACE_GET_SYSCALL_INFO, thread, sizeof registers, &registers) > 0)
        write_sample(thread, registers.instruction_pointer, out);
    // A signal that arrived first is handed on.
    ptrace(PTRACE_DETACH, thread, 0, (long)(stop.si_status >> EVENT_SHIFT ? 0 : stop.si_status));
}

void trace_sample(pid_t job, FILE *out)
{
    static unsigned turn;
    pid_t threads[MOST_THREADS];
    const unsigned count = tree_runnable_threads(job, threads, MOST_THREADS);
    // More may be ready to run than there are CPUs, and then each has only its share of the time.
    cpu_set_t allowed;
    const unsigned cpus =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : count;
    for (unsigned i = 0; i < count && i < cpus; i++)
        sample_thread(threads[turn++ % count], job, out);
}
