#include "runners/search/edited.h"

#include "matrix/diagnosis/rules/rule.h"
#include "runners/binary/patch.h"
#include "runners/builds/project/products.h"
#include "runners/builds/transient.h"
#include "runners/process/folder.h"
#include "runners/search/timing.h"

#include <math.h>
#include <string.h>

enum { CONTROL = END_COUNT, MOST_SINGLES = 4, NONE = -1, ALL = -2 };
// One instruction is named alone when it takes this much of what all of them do.
#define NEARLY_ALL 0.8

typedef struct {
    Search *search;
    const char *program, *folder;
    GArray *patches; // Patch, each with its replacement
} Edits;

// Sets `unused` to the registers that the operation's function never touches. FALSE when the
// function jumps through a table or into a cold part, and so would leave its edited copy.
static gboolean can_move(const MachineCode *code, const Operation *operation, Registers *unused)
{
    const Region *region = region_of(code, operation);
    *unused = ~(Registers)0;
    for (guint i = code_block(code, region->first_block)->first;
         i <= code_block(code, region->end_block - 1)->last; i++) {
        const Operation *other = code_operation(code, i);
        const gboolean runs =
            code->executed > 0 ? other->executed > 0 : block_of(code, other)->runs;
        const gboolean leaves = operation_is(other, CLASS_INDIRECT) ||
                                (other->row->target && strstr(other->row->target, ".cold"));
        *unused &= ~(other->reads | other->writes);
        if (runs && leaves && operation_is(other, CLASS_JUMP | CLASS_BRANCH))
            return FALSE;
    }
    return !strstr(operation->row->symbol, ".cold");
}

static void add_patches(const Edits *edits, const Cause *cause)
{
    const MachineCode *code = cause->site->cell.code;
    const Evidence *evidence = &cause->evidence;
    g_autofree char *object = g_path_get_basename(edits->program);
    for (guint i = 0; code->architecture->edit && i < MOST_BLAMED && evidence->named[i]; i++) {
        const Operation *operation = evidence->named[i];
        Patch patch = {.address = (guint64)operation->row->address};
        Registers unused = 0;
        g_autofree char *text =
            g_strcmp0(operation->row->object, object) == 0 && can_move(code, operation, &unused)
                ? code->architecture->edit(cause->rule->edit, operation, evidence->partner, unused,
                                           &patch.bytes)
                : NULL;
        patch.text = g_intern_string(text);
        // Without the chief instruction, the edit would not be of this cause.
        if (text)
            g_array_append_val(edits->patches, patch);
        else if (i == 0)
            return;
    }
}

// Adds the recipe of a program in which that patch, ALL or NONE of them takes effect.
static gboolean add_program(const Edits *edits, int chosen, GPtrArray *recipes)
{
    g_autoptr(GArray) patches = g_array_copy(edits->patches);
    for (int i = 0; i < (int)patches->len; i++)
        if (chosen != ALL && chosen != i)
            g_array_index(patches, Patch, i).text = NULL;
    Recipe *recipe = recipe_copy(edits->search->cell.recipe);
    recipe->prebuilt = g_strdup_printf("%s/program%d", edits->folder, chosen - ALL);
    // The new code is in no section, so the copies must not be told apart by their sections.
    recipe->debug_info = FALSE;
    g_ptr_array_add(recipes, recipe);
    return patch_program(edits->program, patches, recipe->prebuilt);
}

// Sets how much of the loss is left with each of the patches from `first` to `last`.
static void race(const Edits *edits, Stakes stakes, int first, int last, Interval *left)
{
    g_autoptr(GPtrArray) recipes = g_ptr_array_new_with_free_func((GDestroyNotify)recipe_free);
    Question questions[MOST_SINGLES];
    gboolean is_made = add_program(edits, NONE, recipes);
    guint count = 0;
    for (; (int)count <= last - first; count++) {
        is_made = is_made && add_program(edits, first + (int)count, recipes);
        questions[count] = (Question){CONTROL + 1 + count, CONTROL, SHARE_OF_A_LOSS};
        left[count] = NOT_MEASURED;
    }
    g_autoptr(Assessment) assessment =
        is_made ? timing_ask(edits->search, "edited instructions", recipes,
                             (Questions){stakes, questions, .count = count})
                : NULL;
    for (guint i = 0; assessment && i < count; i++) {
        if (!assessment_works(assessment, CONTROL) ||
            !assessment_works(assessment, questions[i].base))
            continue;
        const Judgement loss = assessment_judge(assessment, END_BASE, END_CELL),
                        gain = assessment_judge(assessment, questions[i].base, CONTROL);
        if (loss.low > 1)
            left[i] =
                (Interval){share_closed(loss.ratio, gain.ratio),
                           share_closed(loss.ratio, gain.high), share_closed(loss.ratio, gain.low)};
        g_debug("edit %d leaves %.2f (%.2f to %.2f) of a loss of %.3f", first + (int)i,
                left[i].value, left[i].low, left[i].high, loss.ratio);
    }
}

EditResult edited_race(Search *search, const Cause *cause)
{
    g_autofree char *program = products_program(plan_builds(search->rebuild->plan, 0)[SIDE_CELL]);
    g_autofree char *folder = transient_path(search->cache, cause_types[cause->kind]->name);
    g_autoptr(GArray) patches = g_array_new(FALSE, FALSE, sizeof(Patch));
    const Edits edits = {search, program, folder, patches};
    EditResult result = {NOT_MEASURED, 0};
    // Nothing else would notice an edit that changes what the program does.
    if (workload_record_is_checked(&search_workload(search)->record))
        add_patches(&edits, cause);
    search->stopped |= patches->len && !folder_reset(folder, &search->error);
    if (patches->len == 0 || search->stopped)
        return result;
    race(&edits, STAKES_STEER, ALL, ALL, &result.loss_share);
    if (result.loss_share.value < SHARE_OF_A_LOSS && result.loss_share.high >= SHARE_OF_A_LOSS)
        race(&edits, STAKES_PROVE, ALL, ALL, &result.loss_share);
    // Most false dependencies cost nothing, and clearing a register may break the program.
    if (patches->len == 1 || cause->rule->edit != EDIT_CLEAR_FIRST ||
        result.loss_share.high >= SHARE_OF_A_LOSS)
        return result;
    Interval singles[MOST_SINGLES];
    const guint count = MIN(patches->len, MOST_SINGLES);
    const double least_gain = fmax(NEARLY_ALL * (1 - result.loss_share.value), SHARE_OF_A_LOSS);
    race(&edits, STAKES_STEER, 0, (int)count - 1, singles);
    for (guint i = 0; i < count && !result.address; i++)
        if (1 - singles[i].value >= least_gain && singles[i].high < SHARE_OF_A_LOSS)
            result = (EditResult){singles[i], (gint64)g_array_index(patches, Patch, i).address};
    return result;
}
