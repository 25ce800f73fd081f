#include "runners/reduce/test_case.h"

#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/reduce/faults.h"
#include "matrix/reduce/source.h"
#include "matrix/words.h"
#include "runners/binary/disassembly.h"
#include "runners/binary/names.h"
#include "runners/builds/family.h"
#include "runners/process/child.h"
#include "runners/process/folder.h"
#include "runners/reduce/blocks.h"

#include <string.h>

#define SIDE_TYPE "(aayaaybaayaays" BLOCKS_TYPE "baayay)"
#define CASE_TYPE "(iayay" SIDE_TYPE SIDE_TYPE "(ddd))"
// Writes a side with ^aay, and reads it back with the same.
#define SIDE_FORMAT "(^aay^aayb^aay^aays@" BLOCKS_TYPE "b^aay^ay)"

const FormNames form_names[] = {
    [FORM_C] = {"test.c", "c"}, [FORM_CXX] = {"test.cc", "c++"}, [FORM_IR] = {"test.ll", "llvm"}};

// Something that is unused does no harm, and is the next to go.
static const char *const check_flags[] = {"-Wall",
                                          "-Wextra",
                                          "-Wnull-dereference",
                                          "-Wfatal-errors",
                                          "-Wno-unused",
                                          "-Wno-unused-parameter",
                                          "-Wunused-value",
                                          "-Wno-misleading-indentation",
                                          "-fdiagnostics-color=never",
                                          "-pipe",
                                          NULL};

TestCase *test_case_new(void)
{
    TestCase *test = g_new0(TestCase, 1);
    test->text = g_strdup("");
    test->profile = g_bytes_new(NULL, 0);
    for (CaseSide *side = test->sides; side < test->sides + 2; side++)
        *side = (CaseSide){.driver = g_new0(char *, 1),
                           .flags = g_new0(char *, 1),
                           .link = g_new0(char *, 1),
                           .environment = g_new0(char *, 1),
                           .filter = g_strdup(""),
                           .faults = g_new0(char *, 1),
                           .code = g_strdup("")};
    return test;
}

void test_case_free(TestCase *test)
{
    for (CaseSide *side = test->sides; side < test->sides + 2; side++)
        case_side_clear(side);
    g_bytes_unref(test->profile);
    g_free(test->text);
    g_free(test);
}

static GVariant *pack_side(const CaseSide *side)
{
    return g_variant_new(SIDE_FORMAT, side->driver, side->flags, side->is_linked, side->link,
                         side->environment, side->filter, side->blocks, side->lacks_other,
                         side->faults, side->code);
}

gboolean test_case_save(const TestCase *test, const char *path, GError **error)
{
    return file_write_variant(
        path,
        g_variant_new("(i^ay@ay@" SIDE_TYPE "@" SIDE_TYPE "(ddd))", test->form, test->text,
                      g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, test->profile, TRUE),
                      pack_side(&test->sides[0]), pack_side(&test->sides[1]), test->needs.seconds,
                      test->needs.memory_bytes, test->needs.file_bytes),
        error);
}

TestCase *test_case_load(const char *path)
{
    g_autoptr(GVariant) saved = file_read_variant(path, CASE_TYPE);
    if (!saved)
        return NULL;
    g_autoptr(TestCase) test = g_new0(TestCase, 1);
    g_autoptr(GVariant) profile = g_variant_get_child_value(saved, 2);
    g_variant_get_child(saved, 0, "i", &test->form);
    g_variant_get_child(saved, 1, "^ay", &test->text);
    g_variant_get_child(saved, 5, "(ddd)", &test->needs.seconds, &test->needs.memory_bytes,
                        &test->needs.file_bytes);
    test->profile = g_variant_get_data_as_bytes(profile);
    for (gsize i = 0; i < 2; i++) {
        CaseSide *side = &test->sides[i];
        g_variant_get_child(saved, 3 + i, SIDE_FORMAT, &side->driver, &side->flags,
                            &side->is_linked, &side->link, &side->environment, &side->filter,
                            &side->blocks, &side->lacks_other, &side->faults, &side->code);
    }
    return test->form <= FORM_IR && *test->text ? g_steal_pointer(&test) : NULL;
}

Scratch *scratch_new(GError **error)
{
    return g_dir_make_tmp("optmatrix-XXXXXX", error);
}

void scratch_free(Scratch *folder)
{
    folder_remove(folder);
    g_free(folder);
}

char **test_case_functions(const TestCase *test)
{
    char **names = g_new0(char *, 1);
    blocks_add_functions(test->sides[SIDE_CELL].blocks, &names);
    blocks_add_functions(test->sides[SIDE_BASE].blocks, &names);
    return names;
}

static char *command_with(const TestCase *test, Side which, const char *output,
                          const char *const *after)
{
    const CaseSide *side = &test->sides[which];
    const char *file = form_names[test->form].file;
    g_auto(GStrv) words = words_concat(WORDS(side->driver), WORDS(side->flags));
    if (g_str_equal(output, "-"))
        words_append(&words, "-S");
    if (*side->filter)
        words_add(&words, "-x", "ir", NULL);
    words_add(&words, *side->filter ? "-" : file, "-o", output, NULL);
    words_extend(&words, after);
    g_autofree char *compile = words_join(WORDS(words));
    g_autofree char *filter = word_quote(side->filter);
    return *side->filter ? g_strdup_printf("sed -E %s %s | %s", filter, file, compile)
                         : g_steal_pointer(&compile);
}

char *test_case_command(const TestCase *test, Side side)
{
    if (!test->sides[side].is_linked)
        return command_with(test, side, "-", NULL);
    g_autofree char *link = command_with(test, side, "test", WORDS(test->sides[side].link));
    return g_strconcat(link, " && objdump -d test", NULL);
}

gboolean scratch_write(const Scratch *folder, const char *name, const char *bytes, gssize size,
                       GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_set_contents_full(path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0777, error);
}

// Makes `folder`/test, an object or a program, and sets `messages`.
static CheckResult compile(const TestCase *test, Side side, const char *const *asking,
                           const char *text, const char *folder, char **messages, GError **error)
{
    const CaseSide *own = &test->sides[side];
    g_auto(GStrv) flags =
        words_concat(asking, own->is_linked ? WORDS(own->link) : (const char *[]){"-c", NULL});
    gsize size = 0;
    const char *profile = g_bytes_get_data(test->profile, &size);
    g_autofree char *command = command_with(test, side, "test", WORDS(flags));
    g_autofree char *log = g_build_filename(folder, "log", NULL);
    g_autofree char *temporary = g_strconcat("TMPDIR=", folder, NULL);
    g_auto(GStrv) environment =
        words_concat(WORDS(own->environment), (const char *[]){temporary, NULL});
    Child child;
    if (!scratch_write(folder, form_names[test->form].file, text, -1, error) ||
        (size && !scratch_write(folder, REDUCTION_PROFILE, profile, (gssize)size, error)) ||
        !child_run(&child,
                   &(ChildSpec){.argv = (const char *[]){"sh", "-c", command, NULL},
                                .folder = folder,
                                .environment = WORDS(environment),
                                .log_path = log,
                                .needs = &test->needs},
                   error))
        return CHECK_STOPPED;
    *messages = file_read_text(log);
    if (child.wait_status != 0)
        g_debug("reduce: it does not compile: %.600s", *messages);
    return child.wait_status == 0 ? CHECK_PASSED : CHECK_DOES_NOT_COMPILE;
}

void test_case_fit_profile(TestCase *test, Side side, int major, const char *text, GError **error)
{
    g_autoptr(Scratch) folder = scratch_new(error);
    g_autofree char *messages = NULL;
    if (!folder || compile(test, side, (const char *[]){"-ftest-coverage", "-w", NULL}, text,
                           folder, &messages, error) != CHECK_PASSED)
        return;
    g_autofree char *notes = g_build_filename(folder, "test.gcno", NULL);
    g_autoptr(GBytes) before = test->profile;
    test->profile = gcc_fit_profile(before, notes, major);
}

// Every body of the functions, clones included.
static GArray *disassemble(const char *path, const char *const *functions,
                           const char **architecture)
{
    g_autoptr(Image) image = image_open(path);
    const GArray *symbols = image ? image_symbols(image) : NULL;
    g_auto(GStrv) names = g_new0(char *, 1);
    for (guint i = 0; symbols && i < symbols->len; i++) {
        const char *name = g_array_index(symbols, Symbol, i).name;
        g_autofree char *bare = name_bare(name);
        if (g_strv_contains(functions, bare))
            words_append(&names, name);
    }
    GArray *rows = *names ? disassemble_functions(path, NULL, WORDS(names), architecture)
                          : g_array_new(FALSE, FALSE, sizeof(Instruction));
    // In an object, the text of a jump counts from the start of its section.
    array_for_each (Instruction, row, rows) {
        if (!image || !image->is_object)
            break;
        GElf_Shdr section = {0};
        image_section_at(image, (guint64)row->address, &section);
        row->address -= (gint64)section.sh_addr;
        row->symbol_start -= (gint64)section.sh_addr;
    }
    return rows;
}

static void add_matches(char ***faults, const char *pattern, const char *text)
{
    matches_for_each (groups, pattern, text)
        words_append(faults, groups[1]);
}

static guint count_of(char *const *words, const char *word)
{
    guint count = 0;
    for (; *words; words++)
        count += strcmp(*words, word) == 0;
    return count;
}

static gboolean has_new_fault(const TestCase *test, Side side, char *const *faults)
{
    for (char *const *fault = faults; *test->text && *fault; fault++)
        if (count_of(faults, *fault) > count_of(test->sides[side].faults, *fault)) {
            g_debug("reduce: new fault: %s", *fault);
            return TRUE;
        }
    return FALSE;
}

static CheckResult check_side(const TestCase *test, Side side, const char *text, const char *folder,
                              char ***faults, char **found, GError **error)
{
    // llvm-reduce puts these in the place of what it removes.
    if (test->form == FORM_IR)
        add_matches(faults, "(?<![%@\\w.])(undef|poison|null)\\b", text);
    if (has_new_fault(test, side, *faults))
        return CHECK_NEW_FAULT;
    g_autofree char *messages = NULL;
    const CaseSide *own = &test->sides[side];
    const CheckResult compiled = compile(test, side, check_flags, text, folder, &messages, error);
    if (compiled != CHECK_PASSED)
        return compiled;
    add_matches(faults, "\\bwarning: (.*)", messages);
    if (has_new_fault(test, side, *faults))
        return CHECK_NEW_FAULT;

    g_autofree char *object = g_build_filename(folder, "test", NULL);
    g_auto(GStrv) functions = test_case_functions(test);
    g_autoptr(GArray) no_profile = g_array_new(FALSE, FALSE, sizeof(ProfileRow));
    CellResults records = {.profile = no_profile};
    g_autoptr(GArray) rows = records.instructions =
        disassemble(object, WORDS(functions), &records.outcome.architecture);
    g_autoptr(MachineCode) code = machine_code_new(&records, 1);
    *found = rows->len ? blocks_find(own->blocks, code) : NULL;
    g_autofree char *other =
        *found && own->lacks_other ? blocks_find(test->sides[side_other(side)].blocks, code) : NULL;
    if (!*found || other)
        return CHECK_OTHER_CODE;
    faults_add(code, faults);
    return has_new_fault(test, side, *faults) ? CHECK_NEW_FAULT : CHECK_PASSED;
}

static CheckResult try_text(TestCase *test, const char *text, gboolean sets_faults, GError **error)
{
    g_autoptr(Scratch) folder = scratch_new(error);
    CheckResult result = folder ? CHECK_PASSED : CHECK_STOPPED;
    char **faults[] = {g_new0(char *, 1), g_new0(char *, 1)}, *codes[2] = {NULL};
    for (int side = SIDE_CELL; side >= SIDE_BASE && result == CHECK_PASSED; side--)
        result = check_side(test, (Side)side, text, folder, &faults[side], &codes[side], error);
    g_debug("reduce: %d lines: %s", text_count_lines(text),
            result == CHECK_PASSED ? "kept" : "rejected");
    for (int side = 0; side < 2; side++) {
        if (result == CHECK_PASSED) {
            g_free(test->sides[side].code);
            test->sides[side].code = g_steal_pointer(&codes[side]);
        }
        if (result == CHECK_PASSED && sets_faults) {
            g_strfreev(test->sides[side].faults);
            test->sides[side].faults = g_steal_pointer(&faults[side]);
        }
        g_strfreev(faults[side]);
        g_free(codes[side]);
    }
    if (result == CHECK_PASSED && text != test->text) {
        g_free(test->text);
        test->text = g_strdup(text);
    }
    return result;
}

CheckResult test_case_try(TestCase *test, const char *text, GError **error)
{
    return try_text(test, text, TRUE, error);
}

// Rejects, without compiling, a candidate that has lost a hot function's name.
static gboolean names_functions(const TestCase *test, const char *text)
{
    g_auto(GStrv) functions = test_case_functions(test);
    for (char **name = functions; *name; name++)
        if (strstr(test->text, *name) && !strstr(text, *name))
            return FALSE;
    return TRUE;
}

gboolean test_case_judge(const char *path, const char *candidate, GError **error)
{
    g_autoptr(TestCase) test = test_case_load(path);
    g_autofree char *text = NULL;
    if (!test)
        return fail_input(error, "%s is no test case", path);
    // The reducer may pass this one over, so the faults that it lacks stay allowed.
    if (!g_file_get_contents(candidate, &text, NULL, error) || !names_functions(test, text) ||
        try_text(test, text, FALSE, error) != CHECK_PASSED)
        return FALSE;
    // Other candidates are judged meanwhile.
    g_autoptr(TestCase) best = test_case_load(path);
    return (best && text_weight(best->text) <= text_weight(text)) ||
           test_case_save(test, path, error);
}
