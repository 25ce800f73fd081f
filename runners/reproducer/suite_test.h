// A test for the compiler's own test suite, in that suite's form. It is made only when it was seen
// to fail as it stands and to pass with a flag that removes the loss.
#pragma once

#include "matrix/diagnosis/diagnosis.h"
#include "runners/builds/build.h"

typedef struct {
    char *file, *text;      // NULL when there is no test
    const char *form;       // "DejaGnu" or "FileCheck"
    const char *cure;       // with which it passes; borrowed from the diagnosis
    gboolean lacks_checker; // there might have been one, with FileCheck installed
} SuiteTest;

// Its body is `reduction`, which may be NULL, or else the slow `build`'s hot source, if that is
// short and compiles alone. `scratch` is a folder to empty and work in.
SuiteTest suite_test_make(const Build *build, const Diagnosis *diagnosis,
                          const Reduction *reduction, const char *scratch);
DEFINE_CLEAR(SuiteTest, suite_test_clear, file, text)
