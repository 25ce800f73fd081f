// To stop an optimiser early drowns any loss, so this bisects along a path on which the code is
// always optimised in full. At its start the slow compiler does all but the parsing. Then the
// base's optimiser runs first, for more and more of its steps. Once it has run them all, the slow
// compiler's optimiser runs fewer and fewer. At the end only its back end is left.
#include "runners/search/passes/pipeline.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/search/middle.h"
#include "matrix/search/trace.h"
#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/transient.h"
#include "runners/process/folder.h"
#include "runners/search/timing.h"

enum { ALL_STEPS = -1, MOST_POINTS = 40 };

// Flags by which the IR says what is known of a value. A back end must do no worse for knowing it.
static const struct {
    const char *name, *pattern; // without its flags, an instruction is the first group
} facts[] = {{"nneg", "( = (?:zext|uitofp)) nneg"},
             {"disjoint", "( = or) disjoint"},
             {"samesign", "( = icmp) samesign"},
             {"nuw and nsw", "( = trunc| = getelementptr(?: inbounds)?)(?: n[us]+w)+"}};

// A way to make the program.
typedef struct {
    Side first;         // whose compiler parses, and then optimises first
    int steps[2];       // of that optimiser, and of the slow compiler's after it
    const char *erased; // a pattern of `facts`; or NULL
} Route;

static const Route as_built = {SIDE_CELL, {ALL_STEPS, 0}, NULL},
                   optimised_twice = {SIDE_CELL, {ALL_STEPS, ALL_STEPS}, NULL},
                   parsed_by_base = {SIDE_BASE, {0, ALL_STEPS}, NULL},
                   optimised_by_both = {SIDE_BASE, {ALL_STEPS, ALL_STEPS}, NULL},
                   optimised_by_base = {SIDE_BASE, {ALL_STEPS, 0}, NULL};

typedef struct {
    Parts *parts;
    Replay *base;
    GPtrArray *steps[2]; // by Side: the name of each pass that its optimiser runs, interned
    GHashTable *answers; // from a code to its Answer
    guint points;        // tried so far
} Handover;

// Leaves the IR in `folder`: the slow compiler's own as text. Returns the list of steps that the
// compilers printed; NULL when they fail.
static char *optimise(const Handover *handover, const Route *route, const char *folder)
{
    const Parts *parts = handover->parts;
    g_autoptr(Build) build = build_new_replay(parts->build, folder);
    build->is_candidate = TRUE;
    g_autofree char *first = g_strdup_printf("-opt-bisect-limit=%d", route->steps[0]);
    g_autofree char *second = g_strdup_printf("-opt-bisect-limit=%d", route->steps[1]);
    const gboolean is_base = route->first == SIDE_BASE;
    pointers_for_each (const Unit, unit, parts->units) {
        g_autofree char *handed = g_strdup_printf("%s/%u.bc", folder, unit_index);
        g_autofree char *result = g_strdup_printf("%s/%u.o", folder, unit_index);
        replay_add_compile(build, is_base ? handover->base : parts->replay,
                           is_base ? replay_find_same(handover->base, parts->replay, unit) : unit,
                           (const char *[]){"-g0", "-w", "-emit-llvm", "-mllvm", first, NULL}, NULL,
                           handed);
        replay_add_compile(build, parts->replay, unit,
                           (const char *[]){"-g0", "-w", "-emit-llvm", "-mllvm", second,
                                            route->first == SIDE_CELL ? "-S" : NULL, NULL},
                           handed, result);
    }
    return parts_run(parts, build, NULL) ? g_steal_pointer(&build->printed) : NULL;
}

// Returns whether the IR had any.
static gboolean erase(const Handover *handover, const char *pattern, const char *folder)
{
    gboolean any = FALSE;
    for (guint i = 0; i < handover->parts->units->len; i++) {
        g_autofree char *path = g_strdup_printf("%s/%u.o", folder, i);
        g_autofree char *ir = file_read_text(path), *without = pattern_replace(pattern, ir, "\\1");
        any |= strcmp(ir, without) != 0 && g_file_set_contents(path, without, -1, NULL);
    }
    return any;
}

static void note_steps(const Handover *handover, const char *printed)
{
    Side side = SIDE_BASE;
    matches_for_each (step, "^BISECT: running pass \\((\\d+)\\) (\\S+)", printed) {
        if (step_index > 0 && strcmp(step[1], "1") == 0)
            side = SIDE_CELL;
        g_ptr_array_add(handover->steps[side], (gpointer)llvm_pass_name(step[2]));
    }
}

static const char *say_steps(int steps)
{
    return steps == ALL_STEPS ? "all" : word_intern(g_strdup_printf("%d", steps));
}

static char *say_route(const Route *route)
{
    for (gsize i = 0; i < G_N_ELEMENTS(facts); i++)
        if (route->erased == facts[i].pattern)
            return g_strconcat("the slow compiler's IR, without ", facts[i].name, NULL);
    if (route->first == SIDE_CELL)
        return g_strconcat("the slow compiler's IR", route->steps[1] ? ", optimised twice" : "",
                           NULL);
    return g_strdup_printf("the IR after %s steps of the base, then %s of the slow compiler",
                           say_steps(route->steps[0]), say_steps(route->steps[1]));
}

// Its `code` is NULL when it cannot be made.
static Extra *make(Handover *handover, const Route *route)
{
    Extra *extra = extra_new((const char *[]){"-Xclang", "-disable-llvm-passes", NULL}, NULL);
    extra->label = word_intern(say_route(route));
    extra->part = PART_FILES;
    g_autofree char *folder = transient_path(handover->parts->search->cache, "handed");
    g_autofree char *printed = optimise(handover, route, folder);
    if (printed && route == &optimised_by_both)
        note_steps(handover, printed);
    if (printed && (!route->erased || erase(handover, route->erased, folder)))
        parts_screen(handover->parts, extra, folder);
    return extra;
}

// NULL when it does not link.
static Recipe *recipe_of(const Handover *handover, Extra *extra)
{
    if (extra->code)
        parts_link(handover->parts, extra);
    return extra->replacement ? extra_apply_for_trial(extra, handover->parts->search->cell.recipe)
                              : NULL;
}

// Most steps are about other functions, so each code is timed only once.
static Answer has_loss(Handover *handover, const Route *route)
{
    Search *search = handover->parts->search;
    if (search->stopped || handover->points++ > MOST_POINTS)
        return ANSWER_STOP;
    g_autoptr(Extra) own = make(handover, route);
    gpointer known = NULL;
    if (g_hash_table_lookup_extended(handover->answers, own->code, NULL, &known))
        return GPOINTER_TO_UINT(known);
    g_autoptr(Recipe) recipe = recipe_of(handover, own);
    const Answer answer =
        recipe ? search_has_loss(search, &(Candidate){.label = own->label, .recipe = recipe})
               : ANSWER_UNTESTABLE;
    g_hash_table_insert(handover->answers, (gpointer)own->code, GUINT_TO_POINTER(answer));
    return answer;
}

// Whether, on fresh rounds, over half of the loss lies between the two. NULL stands for the base.
static gboolean holds(Handover *handover, const Route *slow, const Route *fast)
{
    Search *search = handover->parts->search;
    g_autoptr(Extra) before = make(handover, slow), after = fast ? make(handover, fast) : NULL;
    g_autoptr(Recipe) behind = recipe_of(handover, before);
    g_autoptr(Recipe) ahead = fast ? recipe_of(handover, after) : recipe_copy(search->base.recipe);
    g_autofree char *label =
        g_strconcat(before->label, ", against ", fast ? after->label : "the base", NULL);
    SearchStep step;
    return behind && ahead &&
           search_is_behind(search, ROLE_CONFIRMATION, &(Candidate){.recipe = ahead},
                            &(Candidate){.label = label, .recipe = behind}, SHARE_OF_A_LOSS,
                            &step) == ANSWER_YES;
}

static Stage confirm(Handover *handover, Stage stage, const Route *slow, const Route *fast)
{
    return holds(handover, slow, fast) ? stage : STAGE_UNKNOWN;
}

static Route route_at(const Handover *handover, guint point)
{
    const guint turn = handover->steps[SIDE_BASE]->len,
                end = turn + handover->steps[SIDE_CELL]->len;
    return point < turn ? (Route){SIDE_BASE, {(int)point, ALL_STEPS}, NULL}
                        : (Route){SIDE_BASE, {ALL_STEPS, (int)(end - point)}, NULL};
}

static Answer has_loss_at(void *data, guint point)
{
    const Route route = route_at(data, point);
    return has_loss(data, &route);
}

// The stage is unknown unless it finds one. A step's number means nothing across files, so this is
// for a single one.
static Fault find_pass(Handover *handover)
{
    Answer answer = has_loss(handover, &optimised_by_both);
    // A second round alone can remove a loss: a loop that is vectorised already gets unrolled, say.
    // Then no step of the base is to be thanked.
    if (answer == ANSWER_NO && has_loss(handover, &optimised_twice) != ANSWER_YES)
        return (Fault){0};
    const GPtrArray *base = handover->steps[SIDE_BASE], *cell = handover->steps[SIDE_CELL];
    guint slow = 0, fast = base->len + cell->len, point = base->len;
    for (; answer == ANSWER_YES || answer == ANSWER_NO;
         answer = middle_ask(slow, fast, has_loss_at, handover, &point))
        if (answer == ANSWER_YES)
            slow = point;
        else
            fast = point;
    const Route before = route_at(handover, slow), after = route_at(handover, fast);
    if (fast != slow + 1 || !holds(handover, &before, &after))
        return (Fault){0};
    return slow < base->len
               ? (Fault){STAGE_OPTIMISER, base->pdata[slow], SIDE_BASE, NULL}
               : (Fault){STAGE_OPTIMISER, cell->pdata[after.steps[1]], SIDE_CELL, NULL};
}

// A bisection would blame the pass that first records such a fact, though it is right to.
static const char *find_harmful_fact(Handover *handover)
{
    for (gsize i = 0; i < G_N_ELEMENTS(facts); i++) {
        const Route without = {SIDE_CELL, {ALL_STEPS, 0}, facts[i].pattern};
        if (has_loss(handover, &without) == ANSWER_NO && holds(handover, &as_built, &without))
            return facts[i].name;
    }
    return NULL;
}

static Fault find_fault(Handover *handover)
{
    const Answer at_end = has_loss(handover, &optimised_by_base);
    if (at_end == ANSWER_YES && holds(handover, &optimised_by_base, NULL))
        return (Fault){.stage = STAGE_BACK_END};
    const char *fact = find_harmful_fact(handover);
    if (fact)
        return (Fault){.stage = STAGE_BACK_END, .fact = fact};
    const Answer at_start = has_loss(handover, &parsed_by_base);
    if (at_start == ANSWER_NO)
        return (Fault){.stage = confirm(handover, STAGE_FRONT_END, &as_built, &parsed_by_base)};
    if (at_start != ANSWER_YES || at_end != ANSWER_NO)
        return (Fault){0};
    Fault fault = handover->parts->units->len == 1 ? find_pass(handover) : (Fault){0};
    if (!fault.pass)
        fault.stage = confirm(handover, STAGE_OPTIMISER, &parsed_by_base, &optimised_by_base);
    return fault;
}

// A Clang reads only the IR of older ones. A profile would be applied twice.
static gboolean can_hand_over(const Build *base, const Build *cell)
{
    const Build *const both[] = {base, cell};
    for (gsize i = 0; i < G_N_ELEMENTS(both); i++)
        if (!both[i]->toolchain->family->has_llvm_ir || both[i]->recipe->lto != LTO_OFF ||
            both[i]->recipe->pgo != PGO_OFF)
            return FALSE;
    return base->toolchain->major < cell->toolchain->major &&
           g_strv_equal(WORDS(base->recipe->flags), WORDS(cell->recipe->flags));
}

Fault handover_find_fault(Parts *parts)
{
    const Fault unknown = {.stage = STAGE_UNKNOWN};
    const Build *base = search_build(parts->search, SIDE_BASE);
    if (!can_hand_over(base, parts->build) || !parts_check(parts, PART_FILES) ||
        !search_confirm_loss(parts->search))
        return unknown;
    g_autoptr(Replay) replay = replay_new(base);
    g_autoptr(GPtrArray) of_base = g_ptr_array_new(), of_cell = g_ptr_array_new();
    g_autoptr(GHashTable) answers = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(answers, (gpointer)CODE_AS_BUILT, GUINT_TO_POINTER(ANSWER_YES));
    Handover handover = {parts, replay, {of_base, of_cell}, answers, 0};
    pointers_for_each (const Unit, unit, parts->units)
        if (!replay_find_same(replay, parts->replay, unit))
            return unknown;
    return find_fault(&handover);
}
