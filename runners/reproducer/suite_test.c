#include "runners/reproducer/suite_test.h"

#include "matrix/diagnosis/contrast.h"
#include "matrix/diagnosis/symptoms.h"
#include "matrix/options/options.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/replay.h"
#include "runners/process/folder.h"

#include <string.h>

enum { LONGEST_BODY_BYTES = 16000, MOST_SYMPTOMS = 6 };

typedef struct SuiteForm SuiteForm;

typedef struct {
    const SuiteForm *form;
    const Toolchain *toolchain;
    const Architecture *architecture;
    const char *scratch;
    char *checker;     // the path of the form's program, if it has one
    Language language; // LANGUAGE_NONE for LLVM's IR
    char *body, *file;
    char **flags;
} Draft;

struct SuiteForm {
    const char *name;
    const char *checker; // the program that judges a test; NULL where a search for the pattern does
    const char *endings[LANGUAGE_CXX + 1];
    char *(*write)(const Draft *draft, const Symptom *symptom);
    // Of the draft's file, and the assembly in the file `assembly`.
    gboolean (*passes)(const Draft *draft, const Symptom *symptom, const char *assembly);
};

static char *dejagnu_pattern(const Symptom *symptom)
{
    // In Tcl a dot matches the end of a line too.
    g_autofree char *pattern = pattern_replace("\\.\\*", symptom->pattern, "[^\\\\n]*");
    return g_strconcat("\\t", pattern, NULL);
}

static char *dejagnu_write(const Draft *draft, const Symptom *symptom)
{
    g_autofree char *flags = g_strjoinv(" ", draft->flags);
    g_autofree char *pattern = dejagnu_pattern(symptom);
    return g_strdup_printf("/* { dg-do compile { target %s-*-* } } */\n"
                           "/* { dg-options \"%s\" } */\n\n%s\n\n"
                           "/* { dg-final { scan-assembler%s {%s} } } */\n",
                           draft->architecture->cpu, flags, draft->body,
                           symptom->wanted ? "" : "-not", pattern);
}

static gboolean dejagnu_passes(const Draft *draft, const Symptom *symptom, const char *assembly)
{
    g_autofree char *path = g_build_filename(draft->scratch, assembly, NULL);
    g_autofree char *text = file_read_text(path);
    g_autofree char *pattern = dejagnu_pattern(symptom);
    g_auto(GStrv) match = pattern_first(pattern, text);
    return (match != NULL) == symptom->wanted;
}

static char *filecheck_write(const Draft *draft, const Symptom *symptom)
{
    const char *comment = draft->language == LANGUAGE_NONE ? ";" : "//";
    g_autofree char *flags = g_strjoinv(" ", draft->flags);
    g_autofree char *back_end = g_ascii_strdown(draft->architecture->llvm_name, -1);
    return g_strdup_printf("%s REQUIRES: %s-registered-target\n"
                           "%s RUN: %%clang --target=%s-linux-gnu %s -S %%s -o - | FileCheck %%s\n"
                           "%s CHECK%s: {{^ %s}}\n\n%s\n",
                           comment, back_end, comment, draft->architecture->cpu, flags, comment,
                           symptom->wanted ? "" : "-NOT", symptom->pattern, draft->body);
}

static gboolean filecheck_passes(const Draft *draft, const Symptom *symptom G_GNUC_UNUSED,
                                 const char *assembly)
{
    g_autofree char *said =
        child_query((const char *[]){draft->checker, draft->file, "--input-file", assembly, NULL},
                    draft->scratch);
    return said != NULL;
}

const SuiteForm dejagnu_form = {"DejaGnu", NULL, {NULL, ".c", ".C"}, dejagnu_write, dejagnu_passes};
const SuiteForm filecheck_form = {
    "FileCheck", "FileCheck", {".ll", ".c", ".cpp"}, filecheck_write, filecheck_passes};

// Only those that bear on the code, and that a test's directive can hold as they are.
static char **test_flags(char *const *words)
{
    char **flags = g_new0(char *, 1);
    options_for_each (word, words) {
        const OptionPhase phase = option_phase(*word);
        if ((phase == OPTION_CODE || phase == OPTION_MACROS || phase == OPTION_LANGUAGE) &&
            pattern_matches("\\A[\\w=+.,:-]+\\z", word[option_length(word) - 1]))
            option_append(&flags, word);
    }
    return flags;
}

static void take_reduction(Draft *draft, const Reduction *reduction)
{
    g_auto(GStrv) words = words_split(reduction->cell_command, NULL);
    draft->language = source_language(reduction->file);
    draft->body = g_strdup(reduction->text);
    draft->flags = test_flags(words);
}

static void take_source(Draft *draft, const Build *build, const Diagnosis *diagnosis)
{
    const char *file = diagnosis->host_file ? diagnosis->host_file : diagnosis->file;
    if (!file || build->recipe->lto != LTO_OFF || build->recipe->pgo != PGO_OFF)
        return;
    g_autoptr(Replay) replay = replay_new(build);
    const Unit *unit = units_find(replay->units, file);
    if (!unit)
        return;
    draft->language = source_language(unit->path);
    draft->body = file_read_text(unit->path);
    draft->flags = test_flags(unit->call->argv);
}

// Returns what the compiler printed; NULL when it failed.
static char *compile(const Draft *draft, const char *cure, const char *assembly)
{
    const Toolchain *toolchain = draft->toolchain;
    g_auto(GStrv) argv =
        words_anchor(WORDS(toolchain->drivers[draft->language]), toolchain->folder);
    g_auto(GStrv) more = words_split(cure, NULL);
    words_extend(&argv, WORDS(draft->flags));
    words_extend(&argv, WORDS(more));
    words_add(&argv, "-S", draft->file, "-o", assembly, NULL);
    return child_query(WORDS(argv), draft->scratch);
}

static gboolean save(const Draft *draft, const char *text)
{
    g_autofree char *path = g_build_filename(draft->scratch, draft->file, NULL);
    return g_file_set_contents(path, text, -1, NULL);
}

static void try_cure(const Draft *draft, const GArray *symptoms, const char *cure, SuiteTest *test)
{
    g_autofree char *said = cure && !test->text ? compile(draft, cure, "cured.s") : NULL;
    for (guint i = 0; said && i < MIN(symptoms->len, MOST_SYMPTOMS) && !test->text; i++) {
        const Symptom *symptom = &g_array_index(symptoms, Symptom, i);
        g_autofree char *text = draft->form->write(draft, symptom);
        const gboolean holds = save(draft, text) &&
                               !draft->form->passes(draft, symptom, "slow.s") &&
                               draft->form->passes(draft, symptom, "cured.s");
        g_debug("a test for %s %s with %s", symptom->pattern,
                holds ? "fails, and passes" : "does not tell the slow code from that", cure);
        if (holds)
            *test = (SuiteTest){g_strdup(draft->file), g_steal_pointer(&text), draft->form->name,
                                cure, FALSE};
    }
}

static void try_draft(Draft *draft, const Diagnosis *diagnosis, const GArray *symptoms,
                      SuiteTest *test)
{
    g_autofree char *name = pattern_capture("(\\w+)(?:<.*>)?(?:\\(|$)", diagnosis->function);
    draft->file = g_strconcat(name ? name : "test", draft->form->endings[draft->language], NULL);
    g_autofree char *said =
        folder_reset(draft->scratch, NULL) && save(draft, g_strchomp(draft->body))
            ? compile(draft, "", "slow.s")
            : NULL;
    if (!said)
        return;
    // A warning would fail the test for ever.
    if (*said)
        words_append(&draft->flags, "-w");
    const char *checker = draft->form->checker;
    draft->checker = checker ? toolchain_program(draft->toolchain, checker) : NULL;
    if (checker && !draft->checker)
        draft->checker = find_any_version(checker);
    test->lacks_checker = draft->form->checker && !draft->checker;
    const Culprit *pass = diagnosis->found_pass;
    if (test->lacks_checker)
        return;
    try_cure(draft, symptoms, diagnosis->cure, test);
    try_cure(draft, symptoms, pass && !pass->removed ? pass->disabled_by : NULL, test);
}

SuiteTest suite_test_make(const Build *build, const Diagnosis *diagnosis,
                          const Reduction *reduction, const char *scratch)
{
    SuiteTest test = {0};
    g_autoptr(GArray) symptoms = diagnosis_symptoms(diagnosis);
    // No test should ask a compiler to disobey its flags or its profile.
    if (symptoms->len == 0 || diagnosis->attribution.kind != DUE_TO_COMPILER ||
        (!diagnosis->cure && !diagnosis->pass))
        return test;
    Draft draft = {.form = build->toolchain->family->suite_form,
                   .toolchain = build->toolchain,
                   .architecture = diagnosis->contrast->cell_code->architecture,
                   .scratch = scratch};
    if (!draft.form)
        return test;
    if (reduction && !reduction->profile)
        take_reduction(&draft, reduction);
    else
        take_source(&draft, build, diagnosis);
    if (draft.body && strlen(draft.body) <= LONGEST_BODY_BYTES && draft.language <= LANGUAGE_CXX &&
        draft.form->endings[draft.language])
        try_draft(&draft, diagnosis, symptoms, &test);
    g_free(draft.checker);
    g_free(draft.body);
    g_free(draft.file);
    g_strfreev(draft.flags);
    return test;
}
