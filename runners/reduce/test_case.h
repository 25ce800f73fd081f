// A file that compiles alone, the two ways to compile it, and what each must give. Its check is the
// reducers' test of interestingness.
#pragma once

#include "matrix/results/search_records.h"
#include "matrix/search/extra.h"
#include "runners/builds/build.h"

typedef enum { FORM_C, FORM_CXX, FORM_IR } Form;

typedef struct {
    const char *file, *language; // as in a Reduction
} FormNames;

extern const FormNames form_names[];

typedef struct {
    char **driver, **flags;
    gboolean is_linked;   // its code is that of a whole program
    char **link;          // then, the flags and libraries for the link
    char **environment;   // see ChildSpec
    char *filter;         // a script for sed -E that the file goes through first; "" for none
    GVariant *blocks;     // see blocks.h
    gboolean lacks_other; // it must not have all of the other side's blocks as well
    char **faults;        // the warnings and the like that it began with
    char *code;           // the hot instructions that `text` gives
} CaseSide;
DEFINE_CLEAR(CaseSide, case_side_clear, driver, flags, link, environment, faults,
             (blocks, g_variant_unref), filter, code)

typedef struct {
    Form form;
    char *text;
    GBytes *profile;   // GCC's, to lie beside the file; empty for none
    CaseSide sides[2]; // by Side
    Needs needs;       // of a compile of the whole program
} TestCase;

// Its strings and lists are empty, but for the blocks, which are NULL.
TestCase *test_case_new(void);
void test_case_free(TestCase *test);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TestCase, test_case_free)

gboolean test_case_save(const TestCase *test, const char *path, GError **error);
// NULL when there is none.
TestCase *test_case_load(const char *path);

typedef enum {
    CHECK_PASSED,
    CHECK_DOES_NOT_COMPILE,
    CHECK_OTHER_CODE,
    CHECK_NEW_FAULT,
    CHECK_STOPPED, // with an error
} CheckResult;

// Compiles `text` both ways. If it passes, it becomes the case's own. A later text may have no
// fault that this one lacks.
CheckResult test_case_try(TestCase *test, const char *text, GError **error);
// Makes its GCC profile fit the static functions of `text`, as that side's compiler numbers them.
void test_case_fit_profile(TestCase *test, Side side, int major, const char *text, GError **error);
// The bare names of the functions that hold the hot blocks.
char **test_case_functions(const TestCase *test);
// The shell command that prints that side's assembly.
char *test_case_command(const TestCase *test, Side side);

// What a reducer runs for each candidate: whether the file at `candidate` passes as the case at
// `path`. The smallest that does is saved there, so that stopping at any time loses nothing.
gboolean test_case_judge(const char *path, const char *candidate, GError **error);

// A temporary folder, which is removed with all that is in it.
typedef char Scratch;
Scratch *scratch_new(GError **error);
void scratch_free(Scratch *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)
// The file can be executed. `size` may be -1 for a string.
gboolean scratch_write(const Scratch *folder, const char *name, const char *bytes, gssize size,
                       GError **error);
