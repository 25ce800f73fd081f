// What shows that a reduced function has lost its meaning, which no warning need show.
#pragma once

#include "matrix/diagnosis/code/machine_code.h"

// Adds a few words to `faults` for each loop without a way out, and for each load or store through
// a pointer that is a mere number. A sound program may have some, so only new ones count.
void faults_add(const MachineCode *code, char ***faults);
