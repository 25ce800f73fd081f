#include "runners/reduce/reducers.h"

#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/reduce/source.h"
#include "matrix/words.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"
#include "runners/process/interrupt.h"

#include <math.h>
#include <string.h>

#define ACCESS "\\b(?:public|protected|private)\\s*:\\s*"

// C-Vise's passes, as "pass:argument". None of them renames, makes up a value, or turns a parameter
// into something else: they take away, and resolve typedefs and templates. Those that take much
// for a single test come first.
#define COARSE_PASSES                                                                              \
    "clangbinarysearch:replace-function-def-with-decl clangbinarysearch:remove-unused-function "
#define LINE_PASSES "lines:0 lines:1 lines:2 lines:10 "
#define C_PASSES                                                                                   \
    "clangbinarysearch:remove-unused-var clangbinarysearch:remove-unused-enum-member "             \
    "clang:remove-unused-field "
#define CXX_PASSES                                                                                 \
    "clang:remove-namespace clang:remove-base-class clang:remove-ctor-initializer "                \
    "clang:replace-dependent-typedef clang:replace-dependent-name "                                \
    "clang:simplify-dependent-typedef clang:instantiate-template-param "                           \
    "clang:reduce-class-template-param clang:class-template-to-class clang:merge-base-class "      \
    "clang:replace-derived-class clang:remove-trivial-base-template clang:remove-try-catch "       \
    "clang:replace-class-with-base-template-spec clang:replace-simple-typedef "

// Once other functions have gone, the faults that they had are no longer allowed.
static const char *const llvm_stages[] = {
    "--delta-passes=function-bodies,functions,global-initializers,global-variables",
    "--delta-passes=metadata,attributes,basic-blocks,instructions,functions,global-variables",
    NULL};

// The main passes are repeated until nothing more goes. Where C++ headers are still named, the
// others would spend their time parsing those.
static char *list_passes(const TestCase *test)
{
    const gboolean is_cxx = test->form == FORM_CXX;
    const char *first = COARSE_PASSES;
    const char *repeated = is_cxx ? LINE_PASSES C_PASSES CXX_PASSES : LINE_PASSES C_PASSES;
    if (is_cxx && strstr(test->text, "#include")) {
        first = "";
        repeated = LINE_PASSES;
    }
    g_autofree char *groups =
        g_strdup_printf("{\"first\": [%s], \"main\": [%s], \"last\": []}\n", first, repeated);
    g_autofree char *json =
        pattern_replace("(\\w+):([\\w-]+) ", groups, "{\"pass\": \"\\1\", \"arg\": \"\\2\"},");
    return pattern_replace(",]", json, "]");
}

// C-Vise runs the test in the candidate's folder, and llvm-reduce gives it the path.
static gboolean prepare(const ReducerSpec *spec, const TestCase *test, const char *folder,
                        GError **error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    if (!self)
        return FALSE;
    g_autofree char *words =
        words_join((const char *[]){self, "reduce", ("--" JUDGE_OPTION), spec->case_path, NULL});
    const char *file = form_names[test->form].file;
    g_autofree char *script = g_strdup_printf("#!/bin/sh\nexec %s \"${1:-%s}\"\n", words, file);
    g_autofree char *json = list_passes(test);
    return scratch_write(folder, "interesting", script, -1, error) &&
           scratch_write(folder, "passes.json", json, -1, error) &&
           scratch_write(folder, file, test->text, -1, error);
}

static void show_progress(const ReducerSpec *spec)
{
    g_autoptr(TestCase) best = test_case_load(spec->case_path);
    g_autofree char *state = g_strdup_printf("%zu bytes so far", best ? strlen(best->text) : 0);
    const double left = interrupt_seconds_left();
    spec->progress->update(spec->progress->data, &(ProgressEvent){NULL, "reducing", state,
                                                                  isinf(left) ? NAN : left, TRUE});
}

static gboolean run_reducer(const ReducerSpec *spec, const char *const *argv, char **problem,
                            GError **error)
{
    g_autoptr(TestCase) test = test_case_load(spec->case_path);
    g_autoptr(Scratch) folder = test ? scratch_new(error) : NULL;
    if (!test)
        return fail_errno(error, "cannot read %s", spec->case_path);
    if (!folder || test_case_try(test, test->text, error) == CHECK_STOPPED ||
        !test_case_save(test, spec->case_path, error) || !prepare(spec, test, folder, error))
        return FALSE;
    g_autofree char *log = g_build_filename(folder, "log", NULL);
    g_autofree char *temporary = g_strconcat("TMPDIR=", folder, NULL);
    Child child;
    gboolean ok =
        child_start(&child,
                    &(ChildSpec){.argv = argv,
                                 .folder = folder,
                                 .environment = (const char *[]){temporary, "PYTHONUTF8=1", NULL},
                                 .log_path = log},
                    error);
    while (ok && child.pid) {
        show_progress(spec);
        ok = child_wait_any(&(Child *){&child}, 1, error);
    }
    child_kill(&child);
    g_autofree char *said = file_read_text(log);
    parts_for_each (line, said, "\n")
        g_debug("%s: %s", *argv, line);
    // C-Vise gives up with a status of 0.
    g_autofree char *ending = child_ending(&child);
    if (ok && (ending || (test->form != FORM_IR && !strstr(said, "= done ="))))
        *problem =
            g_strdup_printf("%s %s; -v shows what it printed", *argv, ending ? ending : "gave up");
    return ok;
}

gboolean reducers_run(const ReducerSpec *spec, char **problem, GError **error)
{
    g_autoptr(TestCase) test = test_case_load(spec->case_path);
    if (test && test->form == FORM_IR) {
        g_autofree char *program = toolchain_program(spec->toolchain, "llvm-reduce");
        gboolean ok = TRUE;
        if (!program)
            *problem = g_strdup_printf("llvm-reduce is not installed (Debian has it in llvm-%d)",
                                       spec->toolchain->major);
        for (const char *const *stage = llvm_stages; *stage && ok && !*problem; stage++)
            ok = run_reducer(
                spec, (const char *[]){program, *stage, "--test=./interesting", "test.ll", NULL},
                problem, error);
        return ok;
    }
    if (!reducers_have_cvise()) {
        *problem = g_strdup("C-Vise is not installed (Debian has it in cvise)");
        return TRUE;
    }
    g_autofree char *jobs = g_strdup_printf("%u", spec->jobs);
    return run_reducer(spec,
                       (const char *[]){"cvise", "--n", jobs, "--tidy", "--shaddap",
                                        "--skip-key-off", "--clang-delta-std=c++17",
                                        "--pass-group-file=passes.json", "interesting",
                                        form_names[test ? test->form : FORM_C].file, NULL},
                       problem, error);
}

char *reducers_format(const TestCase *test)
{
    if (test->form == FORM_IR)
        return pattern_replace("^(;.*|source_filename.*|)\n+| +; preds = .*", test->text, "");
    const char *file = form_names[test->form].file;
    g_autofree char *program = find_any_version("clang-format");
    // Blank lines, and labels that no member follows.
    g_autofree char *dense =
        pattern_replace("^\\s*\n|" ACCESS "(?=" ACCESS "|\\})", test->text, "");
    g_autoptr(Scratch) folder = program ? scratch_new(NULL) : NULL;
    char *text =
        folder && scratch_write(folder, file, dense, -1, NULL)
            ? child_query((const char *[]){program,
                                           "--style={BasedOnStyle: LLVM, ColumnLimit: 76, "
                                           "SortIncludes: false, FixNamespaceComments: false}",
                                           file, NULL},
                          folder)
            : NULL;
    return text ? text : g_steal_pointer(&dense);
}

gboolean reducers_have_cvise(void)
{
    g_autofree char *path = g_find_program_in_path("cvise");
    return path != NULL;
}

void reducers_checkup(GPtrArray *items)
{
    g_autofree char *llvm_reduce = find_any_version("llvm-reduce");
    if (reducers_have_cvise())
        checkup_add(items, "cvise", NULL, "C and C++ test cases can be reduced.");
    else
        checkup_add(items, "cvise", "sudo apt install cvise",
                    "Without C-Vise, `why` writes no reduced test case.");
    if (llvm_reduce)
        checkup_add(items, "llvm-reduce", NULL, "Cases that need Clang's PGO can be reduced.");
    else
        checkup_add(items, "llvm-reduce", "sudo apt install llvm",
                    "Without it, cases that need Clang's PGO are not reduced.");
}
