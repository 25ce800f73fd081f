// To stop an optimiser early drowns any loss, so this bisects along a path on which the code is
// always optimised in full. At its start the slow compiler does all but the parsing. Then the
// base's optimiser runs first, for more and more of its steps. Once it has run them all, the slow
// compiler's optimiser runs fewer and fewer. At the end only its back end is left.
#include "runners/search/passes/handover.h"

#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/search/middle.h"
#include "matrix/search/trace.h"
#include "matrix/words.h"
#include "runners/builds/family.h"
#include "runners/builds/transient.h"
#include "runners/search/timing.h"

enum { ALL_STEPS = -1, MOST_POINTS = 40 };

typedef struct {
    Parts *parts;
    Replay *base;
    GPtrArray *steps[2]; // by Side: the name of each pass that its optimiser runs, interned
    GHashTable *answers; // from a code to its Answer
    guint points;        // tried so far
    gboolean is_control; // the slow compiler takes the base's part too
} Handover;

static const Unit *find_in_base(const Handover *handover, const Unit *unit)
{
    const char *within = path_within(unit->path, handover->parts->build->folder);
    return units_find(handover->base->units, within ? within : unit->path);
}

// Leaves the IR in `folder`, after so many steps of each optimiser. Returns the list of steps that
// the compilers printed; NULL when they fail.
static char *optimise(const Handover *handover, const int *steps, const char *folder)
{
    const Parts *parts = handover->parts;
    g_autoptr(Build) build = build_new_replay(parts->build, folder);
    build->is_candidate = TRUE;
    pointers_for_each (const Unit, unit, parts->units) {
        g_autofree char *handed = g_strdup_printf("%s/%u.bc", folder, unit_index);
        g_autofree char *result = g_strdup_printf("%s/%u.o", folder, unit_index);
        for (Side side = SIDE_BASE; side <= SIDE_CELL; side++) {
            g_autofree char *limit = g_strdup_printf("-opt-bisect-limit=%d", steps[side]);
            const char *const flags[] = {"-g0", "-w", "-emit-llvm", "-mllvm", limit, NULL};
            if (side == SIDE_BASE && handover->is_control)
                replay_add_compile(build, parts->replay, unit, flags, NULL, handed);
            else if (side == SIDE_BASE)
                replay_add_compile(build, handover->base, find_in_base(handover, unit), flags, NULL,
                                   handed);
            else
                replay_add_compile(build, parts->replay, unit, flags, handed, result);
        }
    }
    return parts_run(parts, build, NULL) ? g_steal_pointer(&build->printed) : NULL;
}

static void note_steps(const Handover *handover, const char *printed)
{
    g_autoptr(GPtrArray) steps = pattern_all("^BISECT: running pass \\((\\d+)\\) (\\S+)", printed);
    Side side = SIDE_BASE;
    pointers_for_each (char *, step, steps) {
        if (step_index > 0 && strcmp(step[1], "1") == 0)
            side = SIDE_CELL;
        g_ptr_array_add(handover->steps[side], (gpointer)llvm_pass_name(step[2]));
    }
}

static const char *say_steps(int steps)
{
    g_autofree char *number = g_strdup_printf("%d", steps);
    return steps == ALL_STEPS ? "all" : g_intern_string(number);
}

// The program after so many steps of each optimiser. Its `code` is NULL when it cannot be made.
static Extra *make(Handover *handover, int base_steps, int cell_steps)
{
    Extra *extra = extra_new((const char *[]){"-Xclang", "-disable-llvm-passes", NULL}, NULL);
    g_autofree char *label =
        handover->is_control
            ? g_strdup("the slow compiler's IR, optimised twice")
            : g_strdup_printf("the IR after %s steps of the base, then %s of the slow compiler",
                              say_steps(base_steps), say_steps(cell_steps));
    extra->label = g_intern_string(label);
    extra->part = PART_FILES;
    g_autofree char *folder = transient_path(handover->parts->search->cache, "handed");
    g_autofree char *printed = optimise(handover, (int[]){base_steps, cell_steps}, folder);
    if (printed && base_steps == ALL_STEPS && cell_steps == ALL_STEPS && !handover->is_control)
        note_steps(handover, printed);
    if (printed)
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

// Takes `extra`. Most steps are about other functions, so each code is timed only once.
static Answer has_loss(Handover *handover, Extra *extra)
{
    g_autoptr(Extra) own = extra;
    Search *search = handover->parts->search;
    if (search->stopped || handover->points++ > MOST_POINTS)
        return ANSWER_STOP;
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

static Extra *make_at(Handover *handover, guint point)
{
    const guint turn = handover->steps[SIDE_BASE]->len;
    return point < turn
               ? make(handover, (int)point, ALL_STEPS)
               : make(handover, ALL_STEPS, (int)(handover->steps[SIDE_CELL]->len - (point - turn)));
}

static Answer has_loss_at(void *data, guint point)
{
    return has_loss(data, make_at(data, point));
}

// On fresh rounds, the step from `point` to the next must remove the loss.
static gboolean holds(Handover *handover, guint point)
{
    Search *search = handover->parts->search;
    g_autoptr(Extra) slow = make_at(handover, point), fast = make_at(handover, point + 1);
    g_autoptr(Recipe) before = recipe_of(handover, slow), after = recipe_of(handover, fast);
    SearchStep step;
    return before && after &&
           search_step(search, ROLE_CONFIRMATION, &(Candidate){.recipe = after},
                       &(Candidate){.label = slow->label, .recipe = before}, 0, &step) &&
           answer_loss_holds(step.verdict, step.ratio.value, search->record.loss.value);
}

// What the base has done is done again by the slow compiler, which alone can remove a loss: a loop
// that is vectorised already gets unrolled, say. Then no step of the base is to be thanked.
static gboolean survives_second_round(Handover *handover)
{
    handover->is_control = TRUE;
    const Answer answer = has_loss(handover, make(handover, ALL_STEPS, ALL_STEPS));
    handover->is_control = FALSE;
    return answer == ANSWER_YES;
}

// A step's number means nothing across files, so this is for a single one.
static Fault find_pass(Handover *handover)
{
    Fault fault = {.stage = STAGE_OPTIMISER};
    Answer answer = has_loss(handover, make(handover, ALL_STEPS, ALL_STEPS));
    if (answer == ANSWER_NO && !survives_second_round(handover))
        return fault;
    const GPtrArray *base = handover->steps[SIDE_BASE], *cell = handover->steps[SIDE_CELL];
    guint slow = 0, fast = base->len + cell->len, point = base->len;
    for (; answer == ANSWER_YES || answer == ANSWER_NO;
         answer = middle_ask(slow, fast, has_loss_at, handover, &point))
        if (answer == ANSWER_YES)
            slow = point;
        else
            fast = point;
    if (fast != slow + 1 || !holds(handover, slow))
        return fault;
    fault.side = slow < base->len ? SIDE_BASE : SIDE_CELL;
    fault.pass = slow < base->len ? base->pdata[slow] : cell->pdata[base->len + cell->len - fast];
    return fault;
}

static Fault find_fault(Handover *handover)
{
    const Answer at_end = has_loss(handover, make(handover, ALL_STEPS, 0));
    if (at_end != ANSWER_NO)
        return (Fault){.stage = at_end == ANSWER_YES ? STAGE_BACK_END : STAGE_UNKNOWN};
    const Answer at_start = has_loss(handover, make(handover, 0, ALL_STEPS));
    if (at_start != ANSWER_YES)
        return (Fault){.stage = at_start == ANSWER_NO ? STAGE_FRONT_END : STAGE_UNKNOWN};
    return handover->parts->units->len == 1 ? find_pass(handover)
                                            : (Fault){.stage = STAGE_OPTIMISER};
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
    Handover handover = {parts, replay, {of_base, of_cell}, answers, 0, FALSE};
    pointers_for_each (const Unit, unit, parts->units)
        if (!find_in_base(&handover, unit))
            return unknown;
    return find_fault(&handover);
}
