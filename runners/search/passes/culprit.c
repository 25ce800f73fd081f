// The pass that makes a loss, or whose work was lost. Each is kept from its work in turn: in the
// slow cell, where the loss must go, or in the base, where it must appear. A pass that only
// prepares the ground for the guilty one does as much, but runs before it; so the latest is the
// answer.
#include "matrix/each.h"
#include "runners/search/kinds.h"

#include <math.h>

#include "matrix/words.h"
#include "runners/builds/transient.h"
#include "runners/process/folder.h"
#include "runners/search/passes/pipeline.h"
#include "runners/search/proof.h"
#include "runners/search/trials.h"

enum {
    SCREENED_AT_ONCE = 6,
    RACED_AT_ONCE = 8,
    MOST_PROOFS = 6,
    MOST_DUMPED = 3,
    NAME_DIGITS = 12
};

// Shares of the loss. Far past the whole of it, an extra flag has ruined the base in some other
// way. A pass that is known to make the named change gets more room: it is held back in whole
// files, so the base loses more of its work than the slow cell did.
static const double least_share = 0.6, most_share_in_base = 1.5, most_share_of_suspect = 2.5;

typedef struct {
    Search *search;
    Pipeline sides[2];    // by Side; opened when first needed
    GPtrArray *passes[2]; // Pass; NULL until then
    GHashTable *raced[2]; // codes
    guint proofs, untestable;
} PassSearch;

static gboolean is_over(const PassSearch *own)
{
    return own->search->stopped || own->search->record.state != SEARCH_UNFINISHED;
}

static const Pipeline *open_side(PassSearch *own, Side side)
{
    Pipeline *pipeline = &own->sides[side];
    if (!own->passes[side]) {
        own->passes[side] = pass_list_new();
        pipeline->screen = screen_open(own->search, side);
        if (pipeline->screen)
            pipeline_family(pipeline)->list(pipeline, own->passes[side]);
    }
    return pipeline->screen ? pipeline : NULL;
}

// Returns whether there were any.
static gboolean keep_dumps(PassSearch *own, Side side, const Pass *pass, const char *folder)
{
    const Pipeline *pipeline = open_side(own, side);
    if (!pipeline)
        return FALSE;
    // The chief function may have no body of its own on this side, or at this stage.
    PassDumps dumps = {0};
    for (guint i = 0; i < MOST_DUMPED && pipeline->functions[i] && !dumps.before && !dumps.after;
         i++)
        dumps = pipeline_family(pipeline)->dump(pipeline, pass, pipeline->functions[i]);
    g_autofree char *before = dumps.before, *after = dumps.after;
    g_autofree char *name = word_as_file_name(pass->name);
    const char *const texts[][2] = {{"before", before}, {"after", after}};
    Search *search = own->search;
    for (gsize i = 0; i < G_N_ELEMENTS(texts) && !search->error; i++) {
        g_autofree char *path =
            g_strdup_printf("%s/%s-%s-%s%s", folder, side == SIDE_BASE ? "base" : "cell",
                            texts[i][0], name, dumps.ending);
        if (texts[i][1])
            g_file_set_contents(path, texts[i][1], -1, &search->error);
    }
    return before || after;
}

// Within the results folder. It is the two binaries' own, so later runs leave it alone.
static char *name_dumps(const PassSearch *own)
{
    g_autofree char *builds =
        g_strconcat(own->sides[SIDE_BASE].build->key, own->sides[SIDE_CELL].build->key, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, builds, -1);
    return g_strdup_printf("searches/pass-%.*s", NAME_DIGITS, digest);
}

static void conclude(PassSearch *own, Side side, const Pass *pass, Culprit culprit)
{
    Search *search = own->search;
    g_autofree char *name = name_dumps(own);
    g_autofree char *folder = g_build_filename(search->spec.folder, name, NULL);
    if (!folder_reset(folder, &search->error))
        return;
    gboolean kept = keep_dumps(own, side, pass, folder);
    // Where work was lost, what the pass did instead is half of the story.
    if (side == SIDE_BASE)
        kept |= keep_dumps(own, SIDE_CELL, pass, folder);
    culprit.name = pass->name;
    culprit.disabled_by = pass->without->label;
    culprit.removed = side == SIDE_BASE;
    culprit.dumps = kept ? g_intern_string(name) : NULL;
    g_array_append_val(search->culprits, culprit);
    search->record.ratio = culprit.ratio;
    search_end(search, SEARCH_FOUND, NULL);
}

static gboolean is_nominated(const Pass *pass, Side side, gboolean suspected)
{
    const double share = pass->without->share;
    return share >= least_share &&
           (side == SIDE_CELL || share <= (suspected ? most_share_of_suspect : most_share_in_base));
}

static gboolean names_a_change(const Search *search)
{
    const Diagnosis *diagnosis = search->diagnosis;
    return diagnosis->causes->len > 0 && !diagnosis_has(diagnosis, CAUSE_OTHER);
}

// A pass that mends the time but leaves the change in the code is not what made it. And since any
// number of passes slow the base down, there the code must come to look like the slow cell's.
static gboolean convicts(const Search *search, Side side, const Pass *pass, Ruling ruling)
{
    if (!ruling_stands(ruling) || ruling == RULING_CHANGE_STAYS)
        return FALSE;
    return side == SIDE_CELL || (names_a_change(search) && ruling != RULING_CODE_UNSEEN) ||
           pass->without->distance < 1;
}

static void try_to_prove(PassSearch *own, Side side, Pass *pass)
{
    const Pipeline *pipeline = &own->sides[side];
    if (own->proofs++ >= MOST_PROOFS)
        return;
    if (pipeline_family(pipeline)->narrow)
        pipeline_family(pipeline)->narrow(pipeline, pass);
    Culprit culprit, a_step_later;
    if (!proof_run(own->search, side, pass->without, &culprit))
        return;
    g_debug("pass %s: %s", pass->name, ruling_names[culprit.ruling]);
    if (convicts(own->search, side, pass, culprit.ruling) &&
        (!pass->with || (proof_run(own->search, side, pass->with, &a_step_later) &&
                         a_step_later.ruling == RULING_LOSS_STAYS)))
        conclude(own, side, pass, culprit);
}

// Of the stops only the first to be nominated can be the answer, since the rest lie before it.
static void race_and_prove(PassSearch *own, Side side, const GPtrArray *passes, gboolean suspected)
{
    for (guint first = 0; first < passes->len && !is_over(own); first += RACED_AT_ONCE) {
        Pass *const *batch = (Pass **)passes->pdata + first;
        g_autoptr(GPtrArray) extras = g_ptr_array_new();
        for (guint i = 0; i < MIN(RACED_AT_ONCE, passes->len - first); i++)
            g_ptr_array_add(extras, batch[i]->without);
        if (!trials_run(own->search, side, extras))
            return;
        for (guint i = 0; i < extras->len && !is_over(own); i++) {
            own->untestable += status_is_failure(batch[i]->without->status) ? 1 : 0;
            if (!is_nominated(batch[i], side, suspected))
                continue;
            try_to_prove(own, side, batch[i]);
            if (batch[i]->with)
                return;
        }
    }
}

// Screens `passes`, and returns those that give the function new code, the latest first.
static GPtrArray *find_effective(PassSearch *own, Side side, const GPtrArray *passes,
                                 guint group_size)
{
    Screen *screen = own->sides[side].screen;
    g_autoptr(GPtrArray) extras = g_ptr_array_new();
    pointers_for_each (const Pass, pass, passes)
        g_ptr_array_add(extras, pass->without);
    GPtrArray *effective = g_ptr_array_new();
    if (passes->len == 0 || !screen_extras(screen, extras, group_size))
        return effective;
    own->search->record.candidates += (int)passes->len;
    for (guint i = passes->len; i-- > 0;) {
        const char *code = ((const Extra *)extras->pdata[i])->code;
        own->untestable += code == NULL;
        if (code && code != screen_plain_code(screen) &&
            g_hash_table_add(own->raced[side], (gpointer)code))
            g_ptr_array_add(effective, passes->pdata[i]);
    }
    return effective;
}

static gboolean is_suspected(const Search *search, const Pass *pass)
{
    const Cause *root = diagnosis_root(search->diagnosis);
    return root && cause_suspects_pass(root->kind, pass->name);
}

static void try_passes(PassSearch *own, Side side, gboolean suspected)
{
    // What another compiler's pass did says nothing of where this one went wrong.
    if (is_over(own) ||
        own->sides[side].build->toolchain->family !=
            own->sides[SIDE_CELL].build->toolchain->family ||
        !open_side(own, side))
        return;
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    for (guint i = 0; i < own->passes[side]->len; i++)
        if (is_suspected(own->search, own->passes[side]->pdata[i]) == suspected)
            g_ptr_array_add(chosen, own->passes[side]->pdata[i]);
    g_autoptr(GPtrArray) waiting =
        find_effective(own, side, chosen, suspected ? 1 : SCREENED_AT_ONCE);
    g_debug("%u of %u %s passes give the %s new code", waiting->len, chosen->len,
            suspected ? "suspected" : "other", side == SIDE_BASE ? "base" : "slow cell");
    race_and_prove(own, side, waiting, suspected);
}

// The last step before which the program is still free of the loss.
static void try_stops(PassSearch *own)
{
    const Pipeline *pipeline = is_over(own) ? NULL : open_side(own, SIDE_CELL);
    if (!pipeline || !pipeline_family(pipeline)->list_stops)
        return;
    g_autoptr(GPtrArray) stops = pass_list_new();
    pipeline_family(pipeline)->list_stops(pipeline, stops);
    // A stop may well give the code that some pass's removal gave.
    g_hash_table_remove_all(own->raced[SIDE_CELL]);
    g_autoptr(GPtrArray) waiting = find_effective(own, SIDE_CELL, stops, 1);
    race_and_prove(own, SIDE_CELL, waiting, FALSE);
}

static void give_up(const PassSearch *own)
{
    const int tried = own->search->record.candidates;
    g_autofree char *aside =
        own->untestable ? g_strdup_printf(" (%u could not be tested)", own->untestable) : NULL;
    g_autofree char *detail = g_strdup_printf(
        "none of %d tries to keep one pass from its work accounts for the loss%s; it may come from "
        "several passes, or from one that cannot be left out, such as register allocation",
        tried, aside ? aside : "");
    search_end(own->search, SEARCH_NOTHING,
               tried ? detail : "the hot function's code could not be made again on its own");
}

static void search_pass(Search *search)
{
    if (!search->watched || !*search->watched) {
        search_end(search, SEARCH_NOTHING, "no function of the program holds the loss");
        return;
    }
    g_autofree char *scratch = transient_path(search->cache, "dumps");
    PassSearch own = {.search = search};
    for (Side side = SIDE_BASE; side <= SIDE_CELL; side++) {
        own.sides[side] = (Pipeline){.build = search_build(search, side),
                                     .functions = WORDS(search->watched),
                                     .scratch = scratch};
        own.raced[side] = g_hash_table_new(NULL, NULL);
    }
    // A gain in the slow cell is better evidence than a loss in the base, which is easy to cause.
    try_passes(&own, SIDE_CELL, TRUE);
    try_passes(&own, SIDE_BASE, TRUE);
    try_passes(&own, SIDE_CELL, FALSE);
    try_stops(&own);
    try_passes(&own, SIDE_BASE, FALSE);
    if (!is_over(&own))
        give_up(&own);
    for (Side side = SIDE_BASE; side <= SIDE_CELL; side++) {
        g_clear_pointer(&own.sides[side].screen, screen_free);
        g_clear_pointer(&own.passes[side], g_ptr_array_unref);
        g_hash_table_unref(own.raced[side]);
    }
    folder_remove(scratch);
}

static const char *objection(const Regression *regression)
{
    if (!regression->diagnosis->function)
        return "no function holds the loss";
    if (regression_lacks_training(regression))
        return "every pass does less in code that the profile calls cold";
    return regression_has_same_code(regression) ? "both sides have the same code" : NULL;
}

const Searcher pass_searcher = {search_pass, FALSE, objection};
