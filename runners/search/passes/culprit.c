// The pass that makes a loss, or whose work was lost.
//
// It is first located: where a cure first changes the code, or by handing IR between two Clangs.
// Then its own flag is put to the proof, with those of the passes that the cause suggests. Disabled
// in the slow cell, a pass must remove the loss; in the base, it must bring the loss about. One
// that only prepares the ground for the guilty pass does as much, but runs before it; so the latest
// is the answer.
#include "runners/search/kinds.h"

#include "matrix/diagnosis/rules/rule.h"
#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/builds/transient.h"
#include "runners/process/folder.h"
#include "runners/search/candidates.h"
#include "runners/search/dialect.h"
#include "runners/search/passes/pipeline.h"
#include "runners/search/screen.h"
#include "runners/search/trials.h"

#include <string.h>

enum { GROUP_SIZE = 8, RACED_AT_ONCE = 8, MOST_PROOFS = 4, MOST_DUMPED = 3, NAME_DIGITS = 12 };
enum { MOST_LEADS = 4 };
enum { RANK_OF_SUSPECTS, RANK_OF_OTHERS = 2 };

// Shares of the loss. Far past the whole of it, a flag has ruined the base in some other way. A
// suspect gets more room: it is disabled in whole files, so the base loses more of its work than
// the slow cell did.
static const double least_share = 0.6, most_share_in_base = 1.5, most_share_of_suspect = 2.5;

// The passes in the order in which they are tried.
typedef enum { PASSES_REACHED, PASSES_SUSPECTED, PASSES_OTHER } PassGroup;

typedef struct {
    Parts *parts;

    Screen *screen;    // NULL until it is needed; the next two are empty until then
    GPtrArray *passes; // Extra
    Trace *trace;      // as it was built
    GHashTable *added; // the Extras that the screen has been given
} Pipeline;

typedef struct {
    Search *search;
    Pipeline sides[2];
    char **functions; // to dump
    char *scratch;
    Extra *cure;        // NULL unless it locates the pass
    GPtrArray *reached; // interned: the passes at which it acts on other functions; or NULL
    Fault fault;
    const PassRun *run;      // at which the cure acts
    gboolean is_in_back_end; // the same
    guint proofs, untestable;
} PassSearch;

static gboolean is_over(const PassSearch *own)
{
    return own->search->stopped || own->search->record.state != SEARCH_UNFINISHED;
}

// What to trace.
typedef struct {
    Side side;
    const Extra *extra; // may be NULL
    const char *pass;   // the only one of interest; or NULL
    gboolean in_back_end;
} Tracing;

static Build *plan_dumps(const PassSearch *own, const Tracing *tracing, const Extra *extra)
{
    Parts *parts = own->sides[tracing->side].parts;
    g_autofree char *folder = g_build_filename(own->scratch, extra ? "changed" : "plain", NULL);
    g_autoptr(Extra) asking =
        passes_of(parts)->ask_for_dumps(parts->build, WORDS(own->functions), tracing->pass, folder);
    return parts_plan_dumps(parts, extra, asking, tracing->in_back_end, folder);
}

static Trace *read_dumps(const PassSearch *own, Side side, const Build *dumped)
{
    Trace *trace = trace_new();
    if (dumped && dumped->finished && dumped->status == STATUS_PENDING)
        passes_of(own->sides[side].parts)->read_dumps(dumped, WORDS(own->functions), trace);
    return trace;
}

// Traces a side as it was built and, if given, with the extra flag. Returns the pass at which that
// first acts, or NULL; `run` is set if the side as built has a change there.
static const char *trace_side(PassSearch *own, Tracing tracing, const PassRun **run)
{
    const Side side = tracing.side;
    Pipeline *pipeline = &own->sides[side];
    tracing.in_back_end |= tracing.pass && llvm_pass_is_known_in(tracing.pass, TRUE);
    g_autoptr(Build) plain = plan_dumps(own, &tracing, NULL);
    g_autoptr(Build) changed = tracing.extra ? plan_dumps(own, &tracing, tracing.extra) : NULL;
    parts_run(pipeline->parts, plain, changed);
    trace_free(pipeline->trace);
    pipeline->trace = read_dumps(own, side, plain);
    g_autoptr(Trace) other = read_dumps(own, side, changed);
    folder_remove(own->scratch);
    const PassRun *found = trace_find_difference(pipeline->trace, other);
    if (!own->reached)
        own->reached = trace_list_other_differences(pipeline->trace, other);
    *run = NULL;
    array_for_each (const PassRun, each, pipeline->trace->runs)
        *run = each == found ? each : *run;
    return found ? found->pass : NULL;
}

// LLVM's back end comes first, since it is far cheaper to trace than the optimiser.
static void locate_by_cure(PassSearch *own)
{
    Parts *parts = own->sides[SIDE_CELL].parts;
    const char *pass = parts_ir_takes(parts, own->cure)
                           ? trace_side(own, (Tracing){SIDE_CELL, own->cure, NULL, TRUE}, &own->run)
                           : NULL;
    own->is_in_back_end = pass && !pattern_matches(passes_of(parts)->inconclusive, pass);
    if (!own->is_in_back_end)
        pass = trace_side(own, (Tracing){SIDE_CELL, own->cure, NULL, FALSE}, &own->run);
    g_debug("pass: %s first changes the code in %s", own->cure->label, pass ? pass : "no one pass");
    if (pass && !pattern_matches(passes_of(parts)->inconclusive, pass))
        own->fault = (Fault){.pass = pass, .side = SIDE_CELL};
    pointers_for_each (const char, other, own->reached)
        g_debug("pass: in another function it first acts in %s", other);
}

// Passes over the whole program leave no dump of one function.
static gboolean is_traced(const char *pass)
{
    return !globs_match("ipa-* inline", pass);
}

// `run` may be NULL. Returns whether there were any.
static gboolean keep_dumps(PassSearch *own, Side side, const char *pass, const PassRun *run,
                           const char *folder)
{
    const Pipeline *pipeline = &own->sides[side];
    if (pipeline->trace->runs->len == 0 && is_traced(pass))
        trace_side(own, (Tracing){side, .pass = pass}, &run);
    run = run ? run : trace_find_change(pipeline->trace, pass, 0);
    guint skipped = 0;
    while (run != trace_find_change(pipeline->trace, pass, skipped))
        skipped++;
    PassDumps dumps = {0};
    if (run)
        dumps = (PassDumps){g_strdup(run->before), g_strdup(run->after), run->listed};
    passes_of(pipeline->parts)->enlarge_dumps(pipeline->parts, pass, skipped, own->scratch, &dumps);
    g_autofree char *before = dumps.before, *after = dumps.after, *name = word_as_file_name(pass);
    const char *const texts[][2] = {{"before", before}, {"after", after}};
    for (gsize i = 0; i < G_N_ELEMENTS(texts) && !own->search->error; i++) {
        g_autofree char *path = g_strdup_printf(
            "%s/%s-%s-%s.%s", folder, side == SIDE_BASE ? "base" : "cell", texts[i][0], name,
            pattern_matches("^define ", texts[i][1]) ? "ll" : "txt");
        if (texts[i][1])
            g_file_set_contents(path, texts[i][1], -1, &own->search->error);
    }
    return before || after;
}

// `culprit` has the pass's name. `detail` says what shows it, where no flag of its own does.
static void conclude(PassSearch *own, Side side, Culprit culprit, const PassRun *run,
                     const char *detail)
{
    Search *search = own->search;
    // The folder is the two binaries' own, so later runs leave it alone.
    g_autofree char *builds = g_strconcat(search_build(search, SIDE_BASE)->key,
                                          search_build(search, SIDE_CELL)->key, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, builds, -1);
    g_autofree char *name = g_strdup_printf("searches/pass-%.*s", NAME_DIGITS, digest);
    g_autofree char *folder = g_build_filename(search->spec.folder, name, NULL);
    if (!folder_reset(folder, &search->error))
        return;
    gboolean kept = keep_dumps(own, side, culprit.name, run, folder);
    // Where work was lost, what the pass did instead is half of the story.
    if (side == SIDE_BASE)
        kept |= keep_dumps(own, SIDE_CELL, culprit.name, NULL, folder);
    culprit.removed = side == SIDE_BASE;
    culprit.dumps = kept ? g_intern_string(name) : NULL;
    g_array_append_val(search->culprits, culprit);
    search->record.ratio = culprit.ratio;
    search_end(search, SEARCH_FOUND, detail);
}

static gboolean is_located(const PassSearch *own, const char *pass)
{
    return own->fault.pass && passes_are_same(own->fault.pass, pass);
}

// Where the hot function first differs by what is inlined into it, the cure's other work is a lead,
// unless that is all over the compiler.
static gboolean is_reached(const PassSearch *own, const char *pass)
{
    if (own->fault.pass || !own->reached || own->reached->len > MOST_LEADS)
        return FALSE;
    pointers_for_each (const char, other, own->reached)
        if (passes_are_same(other, pass))
            return !pattern_matches(passes_of(own->sides[SIDE_CELL].parts)->inconclusive, other);
    return FALSE;
}

// A cure gives way to the pass's own flag if it is wide, overrules a cost model everywhere, or acts
// in an earlier pass.
static void replace_cure(const PassSearch *own, const char *pass, Culprit flag)
{
    const Search *search = own->search;
    const Culprit *cure = search->diagnosis->found_cure;
    if (!cure || cure->before || flag.ruling != RULING_PROVEN ||
        !(candidate_is_wide(cure->name) || pattern_matches("-force-|-count=", cure->name) ||
          (own->cure && !is_located(own, pass))))
        return;
    flag.search = cure->search;
    flag.before = cure->name;
    store_put(search->spec.store, TABLE_CULPRITS, (Place){search->spec.workload, 0}, &flag);
}

// `flag` has the proof of what disabled the pass.
static void convict(PassSearch *own, Side side, const Extra *extra, Culprit flag)
{
    const char *pass = extra->option;
    const PassRun *run = NULL;
    // Of a pass that runs several times, this is the run that matters.
    const char *first = NULL;
    if (own->cure && side == SIDE_CELL && is_located(own, pass)) {
        first = own->fault.pass;
        run = own->run;
    } else if (is_traced(pass)) {
        first = trace_side(own, (Tracing){side, extra, .pass = pass}, &run);
    }
    if (first && passes_are_same(first, pass))
        pass = first;
    else
        run = NULL;
    Culprit culprit = flag;
    culprit.name = pass;
    culprit.before = NULL;
    culprit.disabled_by = flag.name;
    conclude(own, side, culprit, run, NULL);
    if (side == SIDE_CELL && !own->search->stopped)
        replace_cure(own, pass, flag);
}

// Then the cure's proof is the pass's too.
static gboolean does_as_cure(PassSearch *own, Side side, const Extra *extra)
{
    if (!own->cure || side != SIDE_CELL || !is_located(own, extra->option))
        return FALSE;
    own->cure->part = extra->part;
    parts_screen(own->sides[side].parts, own->cure, NULL);
    return own->cure->code == extra->code;
}

// Any number of passes slow the base down, so there the code must come to be like the slow cell's.
static gboolean is_nominated(const Extra *extra, Side side)
{
    if (side == SIDE_CELL || !(extra->share >= least_share))
        return extra->share >= least_share;
    return extra->rank < RANK_OF_OTHERS ? extra->share <= most_share_of_suspect
                                        : extra->share <= most_share_in_base && extra->distance < 1;
}

// Returns whether the screen had any.
static gboolean try_next(PassSearch *own, Side side, guint last_rank)
{
    Screen *screen = own->sides[side].screen;
    g_autoptr(GPtrArray) batch =
        screen && !is_over(own) ? screen_next(screen, RACED_AT_ONCE, last_rank) : NULL;
    if (!batch)
        return FALSE;
    const Extra *last = batch->pdata[batch->len - 1];
    const Extra *as_cure = does_as_cure(own, side, last) ? last : NULL;
    g_ptr_array_remove(batch, (gpointer)as_cure);
    if (!trials_run(own->search, side, batch))
        return FALSE;
    pointers_for_each (const Extra, extra, batch) {
        Culprit flag;
        own->untestable += status_is_failure(extra->status) ? 1 : 0;
        if (!is_over(own) && is_nominated(extra, side) && own->proofs++ < MOST_PROOFS &&
            proof_run(own->search, side, extra, &flag) && ruling_stands(flag.ruling))
            convict(own, side, extra, flag);
    }
    if (as_cure && !is_over(own))
        convict(own, side, as_cure, *own->search->diagnosis->found_cure);
    return TRUE;
}

// Adds a group to a side's screen, the latest pass first.
static void add_passes(PassSearch *own, Side side, PassGroup group)
{
    Pipeline *pipeline = &own->sides[side];
    const gboolean suspects = group != PASSES_OTHER;
    // What another compiler's pass did says nothing of where this one went wrong.
    if (is_over(own) || !step_has_patience(own->search) ||
        passes_of(pipeline->parts) != passes_of(own->sides[SIDE_CELL].parts))
        return;
    if (pipeline->passes->len == 0)
        passes_of(pipeline->parts)->list(pipeline->parts, pipeline->passes);
    const Stage stage = own->fault.stage;
    // A bisection leaves no doubt of which pass it was.
    const Cause *root =
        stage != STAGE_UNKNOWN && own->fault.pass ? NULL : diagnosis_root(own->search->diagnosis);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    pointers_for_each (Extra, extra, pipeline->passes) {
        const char *pass = extra->option;
        const gboolean is_at_fault = side == own->fault.side && is_located(own, pass);
        // No pass before the one that is located can be the latest.
        if (is_at_fault && chosen->len && !is_located(own, ((Extra *)*chosen->pdata)->option))
            g_ptr_array_set_size(chosen, 0);
        PassGroup its = is_reached(own, pass) ? PASSES_REACHED : PASSES_OTHER;
        if (its == PASSES_OTHER && (is_at_fault || (root && cause_suspects_pass(root, pass))))
            its = PASSES_SUSPECTED;
        if (its == group && !g_hash_table_contains(pipeline->added, extra) &&
            (stage == STAGE_UNKNOWN || !llvm_pass_is_known_in(pass, stage != STAGE_BACK_END)))
            g_ptr_array_insert(chosen, 0, extra);
    }
    pointers_for_each (Extra, extra, chosen)
        g_hash_table_add(pipeline->added, extra);
    Parts *parts = pipeline->parts;
    // Out of full LTO, the function alone is then enough.
    const gboolean is_small =
        own->is_in_back_end && parts_may_miss(parts, PART_IR) && parts_check(parts, PART_IR);
    if (chosen->len && !pipeline->screen)
        pipeline->screen = screen_new(parts, is_small ? PART_IR : parts_for_any_flag(parts));
    if (pipeline->screen)
        screen_add(pipeline->screen, chosen, suspects ? 1 : GROUP_SIZE,
                   suspects ? RANK_OF_SUSPECTS : RANK_OF_OTHERS, !suspects);
}

static void try_up_to(PassSearch *own, Side side, guint last_rank)
{
    while (try_next(own, side, last_rank))
        continue;
}

static void try_group(PassSearch *own, Side side, PassGroup group)
{
    add_passes(own, side, group);
    try_up_to(own, side, RANK_OF_OTHERS - 1);
}

static void conclude_located(PassSearch *own)
{
    static const char *const details[] = {
        [SIDE_BASE] = "Given the base's IR from just after this pass, the slower compiler makes "
                      "fast code, and from just before it, slow code",
        [SIDE_CELL] = "Given the base's optimised IR, it is the first of the slower compiler's "
                      "passes that makes the code slow"};
    conclude(own, own->fault.side, (Culprit){.name = own->fault.pass, .ratio = NOT_MEASURED},
             own->run,
             own->fault.stage == STAGE_UNKNOWN ? "That is where the cure first changes the hot code"
                                               : details[own->fault.side]);
}

static void give_up(const PassSearch *own)
{
    static const char *const stages[] = {
        [STAGE_UNKNOWN] = "",
        [STAGE_FRONT_END] = "the loss comes from the front end: the base's IR does not have it",
        [STAGE_OPTIMISER] =
            "handing the IR between the two compilers puts the loss in the optimiser",
        [STAGE_BACK_END] =
            "handing the IR between the two compilers puts the loss in the back end"};
    const int tried = own->search->record.candidates;
    g_autoptr(GString) detail = g_string_new(stages[own->fault.stage]);
    if (own->fault.fact)
        g_string_append_printf(
            detail, ", which makes fast code of the same IR without its %s flags", own->fault.fact);
    if (tried)
        g_string_append_printf(
            detail, "%snone of %d tries to disable one pass accounts for it",
            detail->len ? ", but " : "the loss may come from several passes: ", tried);
    if (own->untestable)
        g_string_append_printf(detail, " (%u could not be tested)", own->untestable);
    search_end(own->search, SEARCH_NOTHING, detail->len ? detail->str : "no pass could be tried");
}

// A cure that is meant for the cause may first act in a pass that has nothing to do with that, or
// only make up for the work that another pass has lost.
static gboolean is_located_by_chance(const PassSearch *own)
{
    const Cause *root = diagnosis_root(own->search->diagnosis);
    return own->cure && root && root->rule && cause_is_aimed_at(root, own->cure->label) &&
           cause_passes(root) && !cause_suspects_pass(root, own->fault.pass);
}

static const char *name_inliner(const PassSearch *own)
{
    if (own->search->toolchain->family->has_llvm_ir)
        return "inline";
    return strstr(own->cure->label, "early") ? "tree-einline" : "ipa-inline";
}

// Dumps of one function cannot show what is done to a call of it. And where a cure is meant for the
// inliner, any other pass that helps does so by chance, unless it is known to bear on inlining.
static void search_inlining(PassSearch *own, const Cause *root)
{
    const char *inliner = name_inliner(own);
    try_group(own, SIDE_BASE, PASSES_SUSPECTED);
    if (!cause_is_aimed_at(root, own->cure->label))
        return;
    try_group(own, SIDE_CELL, PASSES_SUSPECTED);
    if (!is_over(own))
        conclude(own, SIDE_BASE, (Culprit){.name = inliner, .ratio = NOT_MEASURED}, NULL,
                 "The cure is one of its options");
}

static void find_pass(PassSearch *own)
{
    const Cause *root = diagnosis_root(own->search->diagnosis);
    if (own->cure && root && root->kind == CAUSE_LOST_INLINING)
        search_inlining(own, root);
    if (own->cure && !is_over(own))
        locate_by_cure(own);
    if (is_over(own))
        return;
    if (!own->fault.pass) {
        g_clear_pointer(&own->cure, extra_free);
        own->run = NULL;
        own->fault = handover_find_fault(own->sides[SIDE_CELL].parts);
    }
    if (own->fault.pass) {
        try_group(own, own->fault.side, PASSES_SUSPECTED);
        if (is_located_by_chance(own))
            try_group(own, SIDE_BASE, PASSES_SUSPECTED);
        else if (!is_over(own))
            conclude_located(own);
    } else if (own->fault.stage != STAGE_FRONT_END) {
        // A gain in the slow cell is better evidence than a loss in the base, which is easy to
        // cause.
        for (PassGroup group = PASSES_REACHED; group < PASSES_OTHER; group++) {
            try_group(own, SIDE_CELL, group);
            try_group(own, SIDE_BASE, group);
        }
        // Of the others, those that bring one side's code nearer to the other's go first.
        for (int side = SIDE_CELL; side >= SIDE_BASE; side--) {
            add_passes(own, side, PASSES_OTHER);
            try_up_to(own, side, RANK_OF_OTHERS + RANKS_OF_WAITING - 1);
        }
        try_up_to(own, SIDE_CELL, G_MAXUINT);
    }
    if (!is_over(own))
        give_up(own);
}

// As the slow cell takes it; NULL without one, and for one that says nothing of a pass.
static Extra *read_cure(const Search *search)
{
    const Culprit *cure = search->diagnosis->found_cure;
    if (!cure || candidate_is_wide(cure->name))
        return NULL;
    g_autoptr(Extra) extra = extra_from_label(cure->name);
    return dialect_fit(search_build(search, SIDE_CELL), extra);
}

static void search_pass(Search *search)
{
    if (!search->watched || !*search->watched) {
        search_end(search, SEARCH_NOTHING, "no function of the program holds the loss");
        return;
    }
    PassSearch own = {search, .scratch = transient_path(search->cache, "dumps"),
                      .cure = read_cure(search)};
    // In a function that holds little of the loss, a cure may act in an earlier pass.
    const guint dumped = search->diagnosis->function ? 1 : CLAMP(search->diagnosed, 1, MOST_DUMPED);
    for (guint i = 0; i < dumped; i++)
        words_append(&own.functions, search->watched[i]);
    // In C, one that was inlined goes by the same name.
    if (pattern_matches("\\A\\w+\\z", search->diagnosis->function))
        words_append(&own.functions, search->diagnosis->function);
    for (Side side = SIDE_BASE; side <= SIDE_CELL; side++)
        own.sides[side] = (Pipeline){parts_new(search, side), .passes = extras_new(),
                                     .trace = trace_new(), .added = g_hash_table_new(NULL, NULL)};
    find_pass(&own);
    for (Pipeline *pipeline = own.sides; pipeline <= &own.sides[SIDE_CELL]; pipeline++) {
        g_clear_pointer(&pipeline->screen, screen_free);
        trace_free(pipeline->trace);
        g_ptr_array_unref(pipeline->passes);
        g_hash_table_unref(pipeline->added);
        parts_free(pipeline->parts);
    }
    g_clear_pointer(&own.cure, extra_free);
    g_clear_pointer(&own.reached, g_ptr_array_unref);
    g_strfreev(own.functions);
    g_free(own.scratch);
}

static const char *objection(const Regression *regression)
{
    if (regression_lacks_training(regression))
        return "every pass does less in code that the profile calls cold";
    return regression_has_same_code(regression) ? "both sides have the same code" : NULL;
}

const Searcher pass_searcher = {search_pass, FALSE, objection};
