// Annotated disassembly: each instruction with its share of the function's samples, under the
// source line that it came from. The texts live as long as the document.
#pragma once

#include "reports/analysis/hot_code.h"
#include "reports/document/document.h"

// The hot loops and blocks, hottest first, in about `most_lines` lines.
const char *say_listing(Document *document, const HotCode *code, guint most_lines);
// All of those, and then the whole of each symbol that they are in.
const char *say_whole_listing(Document *document, const HotCode *code);
