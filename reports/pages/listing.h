// Annotated disassembly: each instruction with its share of the function's samples, under the
// source line that it came from. The texts live as long as the document.
#pragma once

#include "matrix/diagnosis/cause.h"
#include "matrix/diagnosis/hot_code.h"
#include "reports/document/document.h"

// The hot loops and blocks, hottest first, in `most_lines` instructions at most.
const char *say_listing(Document *document, const HotCode *hot, guint most_lines);
// Two loops at most, as whole as they fit, and every instruction that one of the Causes names.
const char *say_chief_loops(Document *document, const HotCode *hot, const GArray *causes,
                            const char *function, guint most_lines);
// The hot loops, and then the whole of each symbol that they are in.
const char *say_whole_listing(Document *document, const HotCode *hot);
