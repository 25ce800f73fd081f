// The records of a profile, laid out as the kernel writes them for SAMPLE_FIELDS and sample_id_all.
// The ptrace sampler writes the same, so that one reader serves both.
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

enum {
    TRACE_STACK_BYTES = 4096, // that the ptrace sampler copies
    SAMPLE_FIELDS = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
    STACK_FIELDS = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER
};

// The general registers and the program counter, in the order of <asm/perf_regs.h>.
#if defined __x86_64__
#define REGISTER_MASK 0xff01ffULL
enum { REGISTER_COUNT = 17, REGISTER_SP = 7, REGISTER_PC = 8, HAS_STACKS = 1 };
#elif defined __aarch64__
#define REGISTER_MASK 0x1ffffffffULL
enum { REGISTER_COUNT = 33, REGISTER_SP = 31, REGISTER_PC = 32, HAS_STACKS = 1 };
#else
#define REGISTER_MASK 0ULL
enum { REGISTER_COUNT = 1, REGISTER_SP = 0, REGISTER_PC = 0, HAS_STACKS = 0 };
#endif

typedef struct {
    struct perf_event_header header;
    uint64_t address;
    uint32_t pid, tid;
    uint64_t time;
} SampleRecord;

// With STACK_FIELDS. After it come `stack_size` bytes from the stack pointer up, and then a
// uint64_t that says how many of them could be read.
typedef struct {
    SampleRecord sample;
    uint64_t abi;
    uint64_t registers[REGISTER_COUNT];
    uint64_t stack_size;
} StackRecord;

// Every record but a sample ends with this.
typedef struct {
    uint32_t pid, tid;
    uint64_t time;
} RecordEnd;

// Its path follows.
typedef struct {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t start, size, offset;
} MapRecord;

// A change of name has only the first field.
typedef struct {
    struct perf_event_header header;
    uint32_t pid, parent;
} TaskRecord;

typedef struct {
    struct perf_event_header header;
    uint64_t id, lost;
} LostRecord;
