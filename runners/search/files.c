// The files whose code carries a loss, and then the functions within them. Each candidate is the
// slow cell's link, with the base's code for all but some pieces.
#include "runners/search/kinds.h"

#include "matrix/each.h"
#include "matrix/families.h"
#include "matrix/pattern.h"
#include "matrix/search/subset.h"
#include "matrix/sort.h"
#include "matrix/words.h"
#include "runners/binary/names.h"
#include "runners/builds/replay.h"
#include "runners/builds/transient.h"
#include "runners/search/timing.h"

// After so many steps a set is left as it is, and more files than these are not taken apart: a loss
// that is spread thinly has no small set.
enum { MOST_STEPS = 10, MOST_FILES_TO_SPLIT = 2 };
// Of the base's time: a function with less on both sides stays with the rest of its file.
#define LEAST_FOR_FUNCTION 0.01

// A file, or a function, or what is left of a file without those. The strings are interned.
typedef struct {
    const Unit *unit;       // the slow cell's
    const char *objects[2]; // by Side
    const char *function;   // its name for the linker; NULL for the others
    const char *names; // of it and its hot static callees, as the profiles have them; one a line
    const char *file;  // likewise
    double growth;
} Piece;

typedef struct {
    Search *search;
    Replay *replays[2];
    GArray *pieces; // Piece, the likeliest first
    guint steps;
} Mixer;

typedef struct {
    Replacement change;
    Recipe *recipe;
    Candidate candidate;
} Mix;

SORT_KEY(most_grown_first, Piece, item->growth, FALLING)

static gboolean run(const char *const *argv)
{
    g_autofree char *said = child_query(argv, NULL);
    return said != NULL;
}

// So that its functions can be told apart, and so that none relies on how another was compiled.
static gboolean splice_compile(const Replay *replay, const Unit *unit, const char *output)
{
    g_auto(GStrv) flags = NULL;
    words_add(&flags, "-ffunction-sections", "-fdata-sections", "-w", NULL);
    if (release_of(replay->build->toolchain->version).family == FAMILY_GCC)
        words_add(&flags, "-fno-ipa-ra", "-fno-ipa-stack-alignment", NULL);
    g_autofree char *said = replay_compile_now(replay, unit, WORDS(flags), output, NULL);
    return said != NULL;
}

// `types` are nm's letters. NULL when it cannot be read.
static char **list_symbols(const char *object, const char *types)
{
    g_autofree char *table = child_query((const char *[]){"nm", "-P", object, NULL}, NULL);
    g_autofree char *pattern = g_strdup_printf("^(\\S+) [%s] ", types);
    g_autoptr(GPtrArray) rows = table ? pattern_all(pattern, table) : NULL;
    if (!rows)
        return NULL;
    char **names = g_new0(char *, 1);
    pointers_for_each (char *, groups, rows)
        words_append(&names, groups[1]);
    return names;
}

// Only a global function that reaches no static variable can be moved. It keeps to the ABI, and
// brings its own copies of the static functions that it calls, which are added to `callees`.
static gboolean splice_can_move(const char *object, const char *function, char ***callees)
{
    g_autofree char *reached = g_strconcat(object, ".reached", NULL);
    if (!run((const char *[]){"ld", "-r", "--gc-sections", "-u", function, object, "-o", reached,
                              NULL}))
        return FALSE;
    g_auto(GStrv) functions = list_symbols(reached, "t");
    words_extend(callees, WORDS(functions));
    g_auto(GStrv) variables = list_symbols(reached, "bdgs");
    return variables && !*variables;
}

// Writes `host` to `output`, with the `moved` functions of `donor` in place of its own.
static gboolean splice_join(const char *host, const char *donor, const char *const *moved,
                            const char *output)
{
    g_autofree char *own = g_strconcat(output, ".host", NULL);
    g_autofree char *given = g_strconcat(output, ".donor", NULL);
    g_auto(GStrv) weaken_host = NULL, weaken_donor = NULL;
    words_add(&weaken_host, "objcopy", host, own, NULL);
    for (const char *const *name = moved; *name; name++)
        words_add(&weaken_host, "-W", *name, NULL);
    // The host's constructors are enough.
    words_add(&weaken_donor, "objcopy", "-R", ".init_array*", "-R", ".fini_array*", donor, given,
              NULL);
    g_auto(GStrv) defined = list_symbols(donor, "BDGRST");
    for (char **name = defined; name && *name; name++)
        if (!g_strv_contains(moved, *name))
            words_add(&weaken_donor, "-W", *name, NULL);
    return run(WORDS(weaken_host)) && run(WORDS(weaken_donor)) &&
           run((const char *[]){"ld", "-r", own, given, "-o", output, NULL});
}

static const char *scratch_path(const Mixer *mixer, const Unit *unit, const char *name)
{
    g_autofree char *file = file_name_with_digest(name, unit->object ? unit->object : unit->path);
    g_autofree char *path = transient_path(mixer->search->cache, file);
    g_autofree char *object = g_strconcat(path, ".o", NULL);
    return g_intern_string(object);
}

// NULL when it cannot be had. A call that also linked has left none.
static const char *object_of(const Mixer *mixer, Side side, const Unit *unit)
{
    if (unit->object)
        return g_file_test(unit->object, G_FILE_TEST_EXISTS) ? g_intern_string(unit->object) : NULL;
    const char *path = scratch_path(mixer, unit, side == SIDE_BASE ? "base" : "cell");
    g_autofree char *said =
        replay_compile_now(mixer->replays[side], unit, (const char *[]){NULL}, path, NULL);
    return said ? path : NULL;
}

// Adds the growth of one of its symbols or, for NULL, of its whole file, and sets its `file`.
// Returns the most time that this has on a side.
static double weigh(const Mixer *mixer, Piece *piece, const char *symbol)
{
    const Search *search = mixer->search;
    const guint cells[] = {search->spec.pair.base, search->spec.pair.cell};
    double times[2] = {0, 0};
    for (Side side = SIDE_BASE; side <= SIDE_CELL; side++) {
        double all = 0;
        array_for_each (const ProfileRow, row,
                        assessment_readings(search->assessment, cells[side])->profile) {
            all += (double)row->samples;
            if (!unit_is_file(piece->unit, row->host_file) ||
                (symbol && g_strcmp0(row->symbol, symbol) != 0))
                continue;
            times[side] += (double)row->samples;
            piece->file = row->host_file;
        }
        times[side] *= (side == SIDE_CELL ? search->stored.ratio : 1) / MAX(all, 1);
    }
    piece->growth += times[SIDE_CELL] - times[SIDE_BASE];
    return MAX(times[SIDE_BASE], times[SIDE_CELL]);
}

static void list_files(Mixer *mixer)
{
    const Replay *cell = mixer->replays[SIDE_CELL];
    pointers_for_each (const Unit, unit, cell->units) {
        const Unit *other = replay_find_same(mixer->replays[SIDE_BASE], cell, unit);
        Piece piece = {unit, .file = g_intern_string(unit->source)};
        // A project's file without samples may be no part of this program.
        if ((weigh(mixer, &piece, NULL) == 0 && cell->build->recipe->workload->build) || !other)
            continue;
        piece.objects[SIDE_BASE] = object_of(mixer, SIDE_BASE, other);
        piece.objects[SIDE_CELL] = object_of(mixer, SIDE_CELL, unit);
        if (piece.objects[SIDE_BASE] && piece.objects[SIDE_CELL])
            g_array_append_val(mixer->pieces, piece);
    }
    g_array_sort(mixer->pieces, most_grown_first);
}

// The object for a file whose rest comes from `side`. Without one, the mix does not link.
static const char *join_pieces(const Mixer *mixer, const gboolean *chosen, const Piece *rest,
                               Side side)
{
    g_auto(GStrv) moved = NULL;
    array_for_each (const Piece, piece, mixer->pieces)
        if (piece->unit == rest->unit && chosen[piece_index] != (side == SIDE_CELL))
            words_append(&moved, piece->function);
    if (!moved)
        return rest->objects[side];
    g_autofree char *names = words_join(WORDS(moved));
    g_autofree char *name = file_name_with_digest(side == SIDE_BASE ? "base" : "cell", names);
    const char *path = scratch_path(mixer, rest->unit, name);
    splice_join(rest->objects[side], rest->objects[side_other(side)], WORDS(moved), path);
    return path;
}

DEFINE_FREE(Mix, mix_free, (recipe, recipe_free), change.objects)

// With the slow cell's code for the `chosen` pieces.
static Mix *mix_new(const Mixer *mixer, const gboolean *chosen)
{
    Mix *mix = g_new0(Mix, 1);
    mix->change =
        (Replacement){.replay = mixer->replays[SIDE_CELL], .objects = g_hash_table_new(NULL, NULL)};
    guint count = 0;
    array_for_each (const Piece, piece, mixer->pieces) {
        const Side side = chosen[piece_index] ? SIDE_CELL : SIDE_BASE;
        count += side == SIDE_CELL;
        if (!piece->function)
            g_hash_table_insert(mix->change.objects, (gpointer)piece->unit,
                                (gpointer)join_pieces(mixer, chosen, piece, side));
    }
    mix->recipe = recipe_copy(mixer->search->cell.recipe);
    mix->recipe->replacement = &mix->change;
    g_autofree char *label =
        g_strdup_printf("the slow code of %u of %u pieces", count, mixer->pieces->len);
    mix->candidate = (Candidate){.label = g_intern_string(label), .recipe = mix->recipe};
    return mix;
}

// Half of a loss that is spread evenly would be any half of its functions. So the set must have as
// much as a cure has to remove.
static Answer test(void *data, const gboolean *chosen)
{
    Mixer *mixer = data;
    if (mixer->steps++ >= MOST_STEPS)
        return ANSWER_UNTESTABLE;
    g_autoptr(Mix) mix = mix_new(mixer, chosen);
    Search *search = mixer->search;
    SearchStep step;
    return search_is_behind(search, ROLE_TRIAL, &search->base, &mix->candidate, SHARE_OF_A_CURE,
                            &step);
}

// Weighs the functions that move as one piece, and names the hot ones. FALSE if there is none.
static gboolean name_piece(const Mixer *mixer, Piece *piece, const char *const *moved)
{
    g_auto(GStrv) hot = g_new0(char *, 1);
    for (; *moved; moved++) {
        g_autofree char *name = name_readable(*moved);
        if (!g_strv_contains(WORDS(hot), name) && weigh(mixer, piece, name) >= LEAST_FOR_FUNCTION)
            words_append(&hot, name);
    }
    g_autofree char *names = g_strjoinv("\n", hot);
    piece->names = g_intern_string(names);
    return *hot != NULL;
}

// Adds the hot functions of a file that can be moved, and makes `rest` stand for all else in it.
static void split_file(const Mixer *mixer, Piece *rest, GArray *pieces)
{
    const Unit *units[] = {
        replay_find_same(mixer->replays[SIDE_BASE], mixer->replays[SIDE_CELL], rest->unit),
        rest->unit};
    const char *objects[] = {scratch_path(mixer, rest->unit, "base-apart"),
                             scratch_path(mixer, rest->unit, "cell-apart")};
    for (Side side = SIDE_BASE; side <= SIDE_CELL; side++)
        if (!splice_compile(mixer->replays[side], units[side], objects[side]))
            return;
    g_auto(GStrv) in_base = list_symbols(objects[SIDE_BASE], "T");
    g_auto(GStrv) in_cell = list_symbols(objects[SIDE_CELL], "T");
    for (char **function = in_cell; in_base && function && *function; function++) {
        g_auto(GStrv) moved = NULL;
        words_append(&moved, *function);
        Piece piece = {rest->unit, .function = g_intern_string(*function)};
        if (!g_strv_contains(WORDS(in_base), *function) ||
            !splice_can_move(objects[SIDE_BASE], *function, &moved) ||
            !splice_can_move(objects[SIDE_CELL], *function, &moved) ||
            !name_piece(mixer, &piece, WORDS(moved)))
            continue;
        g_array_append_val(pieces, piece);
        memcpy(rest->objects, objects, sizeof objects);
        rest->growth -= piece.growth;
    }
}

// Tries to narrow the chosen files down to functions; the other files come last. If that works,
// the mixer has those pieces, and this returns the choice among them.
static gboolean *narrow_functions(Mixer *mixer, const gboolean *files)
{
    guint named = 0;
    for (guint i = 0; i < mixer->pieces->len; i++)
        named += files[i] != 0;
    if (named > MOST_FILES_TO_SPLIT)
        return NULL;
    Mixer finer = *mixer;
    finer.steps = 0;
    g_autoptr(GArray) pieces = finer.pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    array_for_each (const Piece, file, mixer->pieces) {
        Piece rest = *file;
        if (files[file_index])
            split_file(mixer, &rest, pieces);
        else
            rest.growth = -INFINITY;
        g_array_append_val(pieces, rest);
    }
    g_array_sort(pieces, most_grown_first);
    // The files were compiled anew, which must not have changed the two ends.
    g_autofree gboolean *all = g_new0(gboolean, pieces->len);
    if (pieces->len == mixer->pieces->len || test(&finer, all) != ANSWER_NO)
        return NULL;
    for (guint i = 0; i < pieces->len - (mixer->pieces->len - named); i++)
        all[i] = TRUE;
    gboolean *chosen =
        test(&finer, all) == ANSWER_YES ? subset_narrow(pieces->len, test, &finer) : NULL;
    if (chosen) {
        g_array_unref(mixer->pieces);
        mixer->pieces = g_steal_pointer(&pieces);
    }
    return chosen;
}

static void add_culprits(GArray *culprits, const Piece *piece)
{
    g_auto(GStrv) names = g_strsplit(piece->function ? piece->names : piece->file, "\n", -1);
    for (char **name = names; *name; name++) {
        const Culprit culprit = {.name = g_intern_string(*name),
                                 .file = piece->function ? piece->file : NULL,
                                 .ratio = NOT_MEASURED};
        gboolean is_new = TRUE;
        array_for_each (const Culprit, known, culprits)
            is_new &= known->name != culprit.name || known->file != culprit.file;
        if (is_new)
            g_array_append_val(culprits, culprit);
    }
}

// A file that is named stands for all of its functions.
static void conclude(const Mixer *mixer, gboolean *chosen)
{
    g_autofree gboolean *others = g_new0(gboolean, mixer->pieces->len);
    array_for_each (const Piece, piece, mixer->pieces) {
        gboolean is_in_named = FALSE;
        array_for_each (const Piece, file, mixer->pieces)
            is_in_named |= piece->function && !file->function && file->unit == piece->unit &&
                           chosen[file_index];
        if (chosen[piece_index] && !is_in_named)
            add_culprits(mixer->search->culprits, piece);
        chosen[piece_index] |= is_in_named;
        others[piece_index] = !chosen[piece_index];
    }
    g_autoptr(Mix) alone = mix_new(mixer, chosen);
    g_autoptr(Mix) rest = mix_new(mixer, others);
    search_conclude(mixer->search, SEARCH_FOUND, &alone->candidate, &rest->candidate);
}

static void narrow(Mixer *mixer)
{
    Search *search = mixer->search;
    search->record.candidates = (int)mixer->pieces->len;
    g_autofree gboolean *none = g_new0(gboolean, mixer->pieces->len + 1);
    const Answer without = mixer->pieces->len ? test(mixer, none) : ANSWER_UNTESTABLE;
    if (without != ANSWER_NO) {
        search_end(search, SEARCH_NOTHING,
                   without == ANSWER_YES
                       ? "the loss stays with the base's code for every file that could be swapped"
                       : "the base's objects could not be tested in the slow cell's link");
        return;
    }
    g_autofree gboolean *files = subset_narrow(mixer->pieces->len, test, mixer);
    // Only the output would show that two copies of a constant had been told apart.
    g_autofree gboolean *functions =
        files && workload_record_is_checked(&search_workload(search)->record)
            ? narrow_functions(mixer, files)
            : NULL;
    if (files && !search->stopped)
        conclude(mixer, functions ? functions : files);
}

static const char *against_mixing(const Build *base, const Build *cell)
{
    if (base->recipe->lto != LTO_OFF || cell->recipe->lto != LTO_OFF)
        return "under LTO the code is made at the link, and is in no file's object";
    if (base->recipe->bolt || cell->recipe->bolt)
        return "BOLT's program cannot be linked again";
    return cell->recipe->debug_info ? NULL : "the compiler is what is timed";
}

static void search_files(Search *search)
{
    const char *problem = against_mixing(plan_builds(search->rebuild->plan, 0)[SIDE_BASE],
                                         plan_builds(search->rebuild->plan, 0)[SIDE_CELL]);
    if (problem) {
        search_end(search, SEARCH_NOTHING, problem);
        return;
    }
    g_autoptr(Replay) base = replay_new(search_build(search, SIDE_BASE));
    g_autoptr(Replay) cell = replay_new(search_build(search, SIDE_CELL));
    Mixer mixer = {search, {base, cell}, g_array_new(FALSE, FALSE, sizeof(Piece)), 0};
    list_files(&mixer);
    if (search_confirm_loss(search))
        narrow(&mixer);
    g_array_unref(mixer.pieces);
}

static const char *objection(const Regression *regression)
{
    const Diagnosis *diagnosis = regression->diagnosis;
    if (diagnosis->function || diagnosis->causes->len)
        return "the samples show which code holds the loss";
    return against_mixing(regression->base, regression->cell);
}

const Searcher files_searcher = {search_files, FALSE, objection};
