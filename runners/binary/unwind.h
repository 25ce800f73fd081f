// Steps from a frame to its caller's without frame pointers, by the call frame information that
// libdw reads. Rules are kept by file and offset, so they serve every process of every run.
#pragma once

#include "runners/process/launcher/sample.h"

#include <glib.h>

typedef GHashTable Unwinder; // an interned path to what is known of that file

// A thread as it was in one frame.
typedef struct {
    guint64 pc;
    gboolean is_returning;             // `pc` follows a call, rather than being where it stopped
    guint64 registers[REGISTER_COUNT]; // by DWARF's numbers
    guint64 stack_start, stack_size;   // the part of the stack that was copied
    const guint8 *stack;
} FrameState;

Unwinder *unwinder_new(void);

// The innermost frame of a sample, whose stack it borrows.
FrameState frame_state_of(const StackRecord *record, guint64 stack_size);
// `path` is interned, and `offset` is where in that file the frame's instruction is. FALSE at the
// outermost frame, and where the rules or the copy of the stack run out.
gboolean unwinder_step(Unwinder *unwinder, const char *path, guint64 offset, FrameState *state);
