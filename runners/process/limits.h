// The limits of every process that the tool starts: time, memory and the size of a file. All of
// them are chosen here. A cell's own work may take what the machine has; work that stands in for a
// cell's, such as a search's candidate, may take a multiple of what that cell needed.
//
// The kernel enforces the size of files. Time and memory are checked a few times a second, since a
// limit on address space would break sanitized programs, JIT compilers and mapped files.
#pragma once

#include "runners/process/launcher/protocol.h"

#include <glib.h>

enum { SHELL_SIGNAL_BASE = 128 };

// What a piece of work took. All zero when that is not known.
typedef struct {
    double seconds;
    double memory_bytes; // resident, in its largest process
    double file_bytes;   // at least the size of its largest file; NAN until it is known
} Needs;

// Raises each figure of `needs` to that of `other`.
void needs_include(Needs *needs, Needs other);
// Raises its size of files to that of each file at or below `path`.
void needs_include_files(Needs *needs, const char *path);
gboolean needs_save(const char *path, const Needs *needs, guint count, GError **error);
// FALSE when there is no such file.
gboolean needs_load(const char *path, Needs *needs, guint count);

typedef struct {
    double wall_seconds;
    double own_seconds;     // the same without the time spent waiting for a CPU, or stopped
    double overdue_seconds; // of those; past this, the end of --time-limit counts as its own limit
    double memory_bytes;    // of one process; together they may not exhaust the machine either
    double file_bytes;
    double output_bytes;
    gboolean dumps_core;
} Limits;

// For work in `folder`, which may be NULL. `timeout_seconds` is the user's, or 0. `needs` are those
// of the cell that it stands in for, or NULL.
Limits limits_for_work(const char *folder, double timeout_seconds, const Needs *needs);
// The same for a question to another program, whose answer is held in memory.
Limits limits_for_query(const char *folder, double timeout_seconds, const Needs *needs);
// In a new process, before its exec.
void limits_apply(const Limits *limits);

// Holds one process and its descendants to their limits.
typedef struct {
    Limits limits;
    gint64 began_us, looked_us;
    double cpu_seconds, own_seconds; // at the last look
    double checked_bytes;            // what they held when the machine's memory was last checked
} Meter;

Meter meter_start(Limits limits);
// The limit that the processes from `root` down have passed, if any. The caller kills them.
Overrun meter_check(Meter *meter, GPid root);
// The limit on files, if that is what ended a process with this status.
Overrun meter_check_ending(const Meter *meter, int wait_status);

// "ran out of time", "used more than 2 GB of memory"; NULL when no limit was passed.
char *overrun_describe(Overrun overrun);
