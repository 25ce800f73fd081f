// What the tool and its launcher say to each other, over a stream socket that is the launcher's
// standard input. Both ends come from one build, so structs go as they are.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { LAUNCHER_MAX_COUNTERS = 32 };
// A watched job that prints more is stopped, before it fills the disk.
enum { MOST_OUTPUT_BYTES = 1 << 30 };
#define TRACE_ENDING ".samples"
// With this in its environment, the preloaded clock leaps ahead wherever the program waits.
#define CLOCK_SHOWS_WAITS "OPTMATRIX_CLOCK_SHOWS_WAITS"

// The launcher's standard output is memory that both map. It holds the process of each job that is
// running, or 0, so that the tool can watch them at no cost to the launcher.
enum { MOST_JOBS = 1 << 16 };
typedef volatile pid_t JobPids[MOST_JOBS];

typedef enum { LIMIT_NONE, LIMIT_TIME, LIMIT_MEMORY, LIMIT_FILE, LIMIT_OUTPUT } Limit;

// A limit that a process passed.
typedef struct {
    Limit limit;
    double amount; // in seconds or bytes
} Overrun;

typedef enum {
    REQUEST_COUNTERS, // then `count` perf_event_attr; the reply is an int32_t errno
    REQUEST_HEAT,     // then `count` JobHeader, each with its text; the reply is `count` Reading
    // The reply to each of these is the server's Reading; see service.c.
    REQUEST_SERVER_START, // then one JobHeader, with its text
    REQUEST_SERVER_LOOK,
    REQUEST_SERVER_BEGIN,
    REQUEST_SERVER_END,
    REQUEST_SERVER_STOP,
} RequestKind;

// A job that runs alone is stopped after each turn, for `per_turn` times as long as that took,
// until its turns and pauses add up to `total_ns`.
typedef struct {
    int per_turn;
    int64_t total_ns;
} Pauses;

typedef struct {
    RequestKind kind;
    uint32_t count;
    int64_t timeout_ns; // for each job, counting only its own turns
    bool watch;         // look at the process tree now and then, which costs a little time
    int64_t trace_ns;   // sample through ptrace this often, into the stdout file's name with
                        // TRACE_ENDING; or 0
    Pauses pauses;
} Request;

// Its text is NUL-ended strings: the folder, the files for stdout and stderr, then argv,
// then the environment, if it is not to have the launcher's.
typedef struct {
    int64_t slice_ns;    // its turn, when it has others to take turns with
    uint64_t file_bytes; // the largest that it may write
    uint32_t text_size, environment_count;
} JobHeader;

typedef struct {
    uint64_t value, enabled_ns, running_ns;
} CounterReading;

typedef struct {
    int start_errno; // not 0 when it never ran
    int wait_status;
    Overrun overrun; // the tool's end fills it in
    bool timed_out;
    bool gone;    // of a server: all of its processes have ended
    bool crowded; // `waiting_ns` may as well be time that other programs had the CPU
    // These four only when watched:
    bool escaped, flooded, left_behind;
    int threads;
    int64_t wall_ns, user_ns, system_ns, waiting_ns;
    int64_t max_rss_bytes, page_faults, context_switches, written_bytes;
    CounterReading counters[LAUNCHER_MAX_COUNTERS];
} Reading;
