// What is known here of LLVM's passes.
#pragma once

#include <glib.h>

typedef struct {
    const char *name;
    const char *options; // of its own, which switch it off or hold it back; apart by spaces
} LlvmPass;

// In the order in which they first run, and ended by an empty row. A pass may have several rows.
extern const LlvmPass llvm_passes[];

// Whether it only puts the code into the form that others need, so that they do nothing without it.
gboolean llvm_pass_is_groundwork(const char *name);
// The name that options take for a pass that listings call by its class, such as "SimplifyCFGPass".
char *llvm_pass_name(const char *listed);
