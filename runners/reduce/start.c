// Finds the plainest file that has the hot code. It is declared in origin.h.
#include "runners/reduce/origin.h"

#include "matrix/pattern.h"
#include "matrix/reduce/slice.h"
#include "matrix/reduce/source.h"
#include "matrix/words.h"
#include "runners/binary/names.h"
#include "runners/builds/family.h"
#include "runners/process/folder.h"
#include "runners/reduce/blocks.h"

#include <string.h>

#define SLOW_MACRO "SLOW_SIDE"
// Takes out what the profile added to the IR. An attribute in quotes means nothing, and keeps its
// group from being empty, which is an error.
#define WITHOUT_PROFILE "s/,? !prof ![0-9]+//; /^attributes/s/ (cold|hot) / \"\\1\" /"
enum { MOST_MERGED_UNITS = 16 };

// The second and third stand in for LTO. The last needs no stand-in, since it is linked as the
// timed programs were; but it keeps `main`, and its code is harder to read.
typedef enum { MERGE_HOT, MERGE_ALL, MERGE_WHOLE_PROGRAM, MERGE_LINKED } Merging;

// The ways to make a case, the plainest first.
static const struct {
    Merging merging;
    gboolean carries_profile;
} attempts[] = {{MERGE_HOT, FALSE},    {MERGE_ALL, FALSE},  {MERGE_WHOLE_PROGRAM, FALSE},
                {MERGE_HOT, TRUE},     {MERGE_ALL, TRUE},   {MERGE_WHOLE_PROGRAM, TRUE},
                {MERGE_LINKED, FALSE}, {MERGE_LINKED, TRUE}};

typedef struct {
    Search *search;
    Reduction *record;
    Origin origins[2];
    char **used;
    Merging merging;
    gboolean carries_profile;
    gboolean compiled; // something did, both ways
    TestCase *found;
} Start;

static gboolean is_over(const Start *start)
{
    return start->found || start->search->error;
}

static const Recipe *recipe_of(const Start *start, int side)
{
    return start->origins[side].build->recipe;
}

static gboolean has_llvm_ir(const Start *start, int side)
{
    return start->origins[side].build->toolchain->family->has_llvm_ir;
}

static gboolean has_lto(const Start *start)
{
    return recipe_of(start, SIDE_BASE)->lto != LTO_OFF ||
           recipe_of(start, SIDE_CELL)->lto != LTO_OFF;
}

// The side whose profile a case would carry, or NO_INDEX.
static int profiled_side(const Start *start)
{
    if (recipe_of(start, SIDE_CELL)->pgo != PGO_OFF)
        return SIDE_CELL;
    return recipe_of(start, SIDE_BASE)->pgo != PGO_OFF ? SIDE_BASE : NO_INDEX;
}

static guint units_of(const Start *start, int side)
{
    const Origin *origin = &start->origins[side];
    return start->merging == MERGE_HOT ? origin->hot_units
                                       : MIN(origin->units->len, MOST_MERGED_UNITS);
}

static gboolean has_blocks_of_other(const Start *start, Side side)
{
    g_autofree char *code =
        blocks_find(start->origins[side_other(side)].blocks, start->origins[side].code);
    return code != NULL;
}

static TestCase *new_case(const Start *start)
{
    TestCase *test = test_case_new();
    for (Side side = SIDE_BASE; side <= SIDE_CELL; side++) {
        const Origin *origin = &start->origins[side];
        const Unit *unit = origin->units->pdata[0];
        CaseSide *own = &test->sides[side];
        origin_give_flags(origin, own);
        needs_include(&test->needs, origin->build->needs[WORK_TOOL]);
        needs_include(&test->needs, (Needs){.seconds = origin->build->compile_seconds});
        own->blocks = g_variant_ref(origin->blocks);
        own->lacks_other = !has_blocks_of_other(start, side);
        if (start->merging == MERGE_WHOLE_PROGRAM && recipe_of(start, side)->lto != LTO_OFF)
            words_append(&own->flags, "-fwhole-program");
        if (start->merging == MERGE_LINKED)
            origin_give_link(origin, own);
        test->form = source_language(unit->source) == LANGUAGE_C ? FORM_C : FORM_CXX;
    }
    return test;
}

// A function whose lines have moved still has its counts.
static void add_profile(const Start *start, TestCase *test)
{
    const int chief = profiled_side(start);
    g_bytes_unref(test->profile);
    test->profile = origin_profile(&start->origins[chief], units_of(start, chief));
    for (int side = SIDE_BASE; side <= SIDE_CELL; side++)
        if (recipe_of(start, side)->pgo != PGO_OFF)
            words_add(&test->sides[side].flags, "-fprofile-use", "-Wno-coverage-mismatch",
                      "-Wno-missing-profile", NULL);
}

static gboolean try_text(Start *start, TestCase *test, const char *text)
{
    if (g_bytes_get_size(test->profile) && !start->search->error) {
        const Side chief = (Side)profiled_side(start);
        test_case_fit_profile(test, chief, start->origins[chief].build->toolchain->major, text,
                              &start->search->error);
    }
    const CheckResult result =
        start->search->error ? CHECK_STOPPED : test_case_try(test, text, &start->search->error);
    start->compiled |= result != CHECK_DOES_NOT_COMPILE;
    return result == CHECK_PASSED;
}

// Slices come first, since a large file takes long to compile. One that cuts no more than the last
// is not worth a compile.
static gboolean try_slices(Start *start, TestCase *test, const char *text)
{
    g_auto(GStrv) roots = test_case_functions(test);
    const SliceSpec slices[] = {{WORDS(roots), ROOTS_EXTERNAL, .used = WORDS(start->used)},
                                {WORDS(roots), .mode = ROOTS_EXTERNAL},
                                {WORDS(roots), .mode = ROOTS_WITH_CALLERS}};
    gsize last_weight = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(slices); i++) {
        g_autofree char *slice = slice_source(text, &slices[i]);
        if (text_weight(slice) != last_weight && try_text(start, test, slice))
            return TRUE;
        last_weight = text_weight(slice);
    }
    return FALSE;
}

static void try_source(Start *start, char **headers, const char *body, gboolean has_two_sides)
{
    g_autoptr(TestCase) test = new_case(start);
    if (has_two_sides)
        words_append(&test->sides[SIDE_CELL].flags, "-D" SLOW_MACRO);
    if (start->carries_profile)
        add_profile(start, test);
    g_autofree char *head = headers ? g_strjoinv("\n", headers) : g_strdup("");
    g_autofree char *text = g_strconcat(head, "\n", body, NULL);
    // A whole program has no code without its main.
    if ((start->merging < MERGE_WHOLE_PROGRAM && try_slices(start, test, text)) ||
        try_text(start, test, text))
        start->found = g_steal_pointer(&test);
}

static SourceText *read_source(Start *start, Side side, gboolean expands_all)
{
    const Origin *origin = &start->origins[side];
    g_autoptr(SourceText) source = source_new(expands_all);
    g_autoptr(Scratch) folder = start->search->error ? NULL : scratch_new(&start->search->error);
    g_autofree char *path = folder ? g_build_filename(folder, "unit.i", NULL) : NULL;
    for (guint i = 0; i < units_of(start, side); i++) {
        g_autofree char *said =
            path ? replay_compile_now(origin->replay, origin->units->pdata[i],
                                      (const char *[]){"-E", "-dI", "-dD", "-g0", "-w", NULL}, path,
                                      &start->search->error)
                 : NULL;
        g_autofree char *text = said ? file_read_text(path) : NULL;
        if (!text)
            return NULL;
        source_add_unit(source, text);
    }
    return g_steal_pointer(&source);
}

// The size of the user's own files, which no case may pass.
static void measure_files(const Start *start, const SourceText *source, const char *folder)
{
    start->record->first_lines = start->record->first_bytes = 0;
    for (char **file = source->files; file && *file; file++) {
        g_autofree char *path = g_canonicalize_filename(*file, folder);
        g_autofree char *text = file_read_text(path);
        start->record->first_lines += text_count_lines(text);
        start->record->first_bytes += (int)strlen(text);
    }
}

static void try_sources(Start *start, gboolean expands_all)
{
    // Where both sides merge files, the one that needs more of them serves for both.
    const gboolean both_merge =
        recipe_of(start, SIDE_BASE)->lto != LTO_OFF && recipe_of(start, SIDE_CELL)->lto != LTO_OFF;
    const Side chief = both_merge && units_of(start, SIDE_BASE) > units_of(start, SIDE_CELL)
                           ? SIDE_BASE
                           : SIDE_CELL;
    g_autoptr(SourceText) slow = read_source(start, chief, expands_all);
    if (!slow)
        return;
    const Unit *unit = start->origins[chief].units->pdata[0];
    measure_files(start, slow, unit->call->folder);
    try_source(start, slow->headers, slow->body->str, FALSE);
    g_autoptr(SourceText) fast =
        is_over(start) || both_merge ? NULL : read_source(start, SIDE_BASE, expands_all);
    if (!fast || g_string_equal(slow->body, fast->body))
        return;
    for (char **header = fast->headers; header && *header; header++)
        if (!slow->headers || !g_strv_contains(WORDS(slow->headers), *header))
            words_append(&slow->headers, *header);
    g_autofree char *either = source_of_either(fast->body->str, slow->body->str, SLOW_MACRO);
    try_source(start, slow->headers, either, TRUE);
}

static void try_ir(Start *start)
{
    for (int chief = SIDE_CELL; chief >= SIDE_BASE && !is_over(start); chief--) {
        g_autofree char *text =
            recipe_of(start, chief)->pgo == PGO_OFF
                ? NULL
                : origin_ir(&start->origins[chief], units_of(start, chief), &start->search->error);
        g_autoptr(TestCase) test = text ? new_case(start) : NULL;
        if (!test)
            continue;
        test->form = FORM_IR;
        CaseSide *other = &test->sides[side_other((Side)chief)];
        if (recipe_of(start, side_other((Side)chief))->pgo == PGO_OFF) {
            g_free(other->filter);
            other->filter = g_strdup(WITHOUT_PROFILE);
        }
        start->record->first_lines = text_count_lines(text);
        start->record->first_bytes = (int)strlen(text);
        if (try_text(start, test, text))
            start->found = g_steal_pointer(&test);
    }
}

static gboolean is_worth_trying(const Start *start)
{
    const Origin *origins = start->origins;
    if (start->carries_profile && profiled_side(start) == NO_INDEX)
        return FALSE;
    switch (start->merging) {
    case MERGE_ALL:
        return origins[0].units->len > origins[0].hot_units ||
               origins[1].units->len > origins[1].hot_units;
    case MERGE_WHOLE_PROGRAM:
        return has_lto(start) && !has_llvm_ir(start, SIDE_BASE) && !has_llvm_ir(start, SIDE_CELL);
    case MERGE_LINKED:
        return units_of(start, SIDE_BASE) == origins[SIDE_BASE].replay->units->len &&
               units_of(start, SIDE_CELL) == origins[SIDE_CELL].replay->units->len;
    default:
        return TRUE;
    }
}

static void try_attempts(Start *start)
{
    for (gsize i = 0; i < G_N_ELEMENTS(attempts) && !is_over(start); i++) {
        start->merging = attempts[i].merging;
        start->carries_profile = attempts[i].carries_profile;
        if (!is_worth_trying(start))
            continue;
        g_debug("reduce: trying %s, %s a profile",
                (const char *[]){"the hot files", "all files", "the whole program",
                                 "the linked program"}[start->merging],
                start->carries_profile ? "with" : "without");
        if (start->carries_profile && has_llvm_ir(start, profiled_side(start))) {
            try_ir(start);
            continue;
        }
        try_sources(start, FALSE);
        // A macro of the system's that names itself cannot be expanded twice.
        if (!is_over(start) && !start->compiled)
            try_sources(start, TRUE);
    }
}

// Why not even a first try can be made, or NULL.
static const char *find_refusal(const Start *start)
{
    for (const Origin *origin = start->origins; origin < start->origins + 2; origin++) {
        if (g_variant_n_children(origin->blocks) == 0)
            return "the profiles do not show the hot code on both sides";
        if (origin->units->len == 0)
            return "no file that the build compiled is known to hold the hot code";
        const char *source = ((const Unit *)origin->units->pdata[0])->source;
        if (source_language(source) == LANGUAGE_FORTRAN || globs_match("*.[sS]", source))
            return "only C and C++ can be reduced";
    }
    return has_blocks_of_other(start, SIDE_BASE) && has_blocks_of_other(start, SIDE_CELL)
               ? "both sides have the same hot instructions, so there is no difference to keep"
               : NULL;
}

static const char *explain_failure(const Start *start)
{
    if (!start->compiled)
        return "the files that hold the hot code do not compile as one with both compilers";
    if (profiled_side(start) != NO_INDEX)
        return "the hot code needs the profile, and that does not carry over to another file";
    return "as a file of its own, the hot code comes out otherwise than in the timed programs";
}

// `lacking` is a function that the cause names, or NULL.
static const char *write_note(const Start *start, const char *lacking)
{
    g_autoptr(GString) note = g_string_new(NULL);
    if (has_lto(start) && start->merging != MERGE_LINKED)
        g_string_append(note, "It needs no LTO. ");
    if (start->found->form == FORM_IR)
        g_string_append(note, "The profile is in it, as counts and branch weights. ");
    else if (start->carries_profile)
        g_string_append(note, "It needs the profile, " REDUCTION_PROFILE ", beside it. ");
    else if (profiled_side(start) != NO_INDEX)
        g_string_append(note, "It needs no profile. ");
    g_autofree char *name = lacking ? name_bare(lacking) : NULL;
    if (name)
        g_string_append_printf(
            note,
            "It lacks the slow code of %s, which the cause names, so it may not have the loss.",
            name);
    return note->len ? g_intern_string(g_strchomp(note->str)) : NULL;
}

// Sets `problem` unless it finds a case, and `named` as in the slow cell's Origin.
static TestCase *find_case(Search *search, Reduction *record, gboolean keeps_named,
                           const char **named, const char **problem)
{
    Start start = {.search = search, .record = record};
    for (Side side = SIDE_BASE; side <= SIDE_CELL; side++) {
        origin_init(&start.origins[side], search, side, keeps_named);
        origin_add_used(&start.origins[side], &start.used);
    }
    *named = start.origins[SIDE_CELL].named;
    *problem = find_refusal(&start);
    if (!*problem) {
        try_attempts(&start);
        *problem = explain_failure(&start);
    }
    if (start.found)
        record->note = write_note(&start, keeps_named ? NULL : *named);
    origin_clear(&start.origins[SIDE_BASE]);
    origin_clear(&start.origins[SIDE_CELL]);
    g_strfreev(start.used);
    return start.found;
}

TestCase *start_find(Search *search, Reduction *record)
{
    const char *problem = "the profiles show no hot code that holds the loss", *named = NULL;
    step_announce(search, "reducing", "finding the plainest file that has the hot code");
    TestCase *test =
        search->diagnosis->site ? find_case(search, record, TRUE, &named, &problem) : NULL;
    // In one file with its caller, that function may be inlined.
    if (!test && named && !search->error)
        test = find_case(search, record, FALSE, &named, &problem);
    if (!test && !search->error)
        search_end(search, SEARCH_NOTHING, problem);
    return test;
}
