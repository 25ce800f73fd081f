// Sample profiles as compilers read them.
#pragma once

#include "runners/binary/line_counts.h"

// In that version of GCC's format, or with 0 in LLVM's.
void sample_format_write(const Body *program, guint gcov_version, GString *bytes);
