// Links a part's objects into a program, and checks that this gives the measured code.
#include "runners/search/part.h"

#include "matrix/each.h"
#include "matrix/options/options.h"
#include "matrix/words.h"
#include "runners/process/folder.h"
#include "runners/search/timing.h"
#include "runners/search/watch.h"

#define PASSED_NAME "passed" // marks a part whose check need not be repeated
// The objects that an LTO link has generated.
#define GENERATED_PATTERN "\\.(part|ltrans|lto|temp)\\.o$|^/kept"

static Replacement *replacement_new(const Parts *parts)
{
    Replacement *change =
        NEW(Replacement, .replay = parts->replay, .product = parts->state->product);
    g_ptr_array_add(parts->state->replacements, change);
    return change;
}

// The link that takes the objects of a part.
static const Replacement *replacement_of(const Parts *parts, const Build *made, PartSize size)
{
    Replacement *change = replacement_new(parts);
    if (!parts_have_lto(parts)) {
        change->objects = parts_objects_in(parts, made->folder, parts->units->len);
        return change;
    }
    g_autoptr(GPtrArray) files = build_files(made, GENERATED_PATTERN);
    change->generated = g_new0(char *, 1);
    pointers_for_each (const char, file, files)
        if (file_starts_with(file, "\177ELF"))
            words_append(&change->generated, file);
    g_autofree char *ir = parts_folder_of_ir(parts);
    if (size == PART_IR)
        words_take(&change->generated, g_build_filename(ir, "rest.part.o", NULL));
    change->generates_all = size != PART_FILES;
    return change;
}

// NULL when it does not link.
static Build *link_program(const Parts *parts, const Replacement *change)
{
    Recipe *recipe = recipe_copy(parts->build->recipe);
    recipe->replacement = change;
    g_autoptr(Build) program = build_plan(parts->search->cache, recipe, NULL);
    if (parts_run(parts, program, NULL))
        return g_steal_pointer(&program);
    if (program->detail)
        g_debug("parts: the objects do not link: %s", program->detail);
    return NULL;
}

// Function by function, since a link may put them in another order.
static gboolean has_measured_code(const Parts *parts, const Build *program)
{
    const char *const *name = WORDS(parts->search->watched);
    do {
        g_autoptr(Code) measured = watch_code(parts->build, name, 1);
        g_autoptr(Code) made = watch_code(program, name, 1);
        if (code_digest(measured) != code_digest(made))
            return FALSE;
    } while (name && *++name);
    return TRUE;
}

// A project's program may need the files beside it, and so must also be shown to work.
static gboolean is_faithful(const Parts *parts, const Replacement *change)
{
    g_autoptr(Build) program = link_program(parts, change);
    if (!program || !has_measured_code(parts, program))
        return FALSE;
    if (!program->recipe->workload->build && !change->generated)
        return TRUE;
    SearchStep step;
    return search_step(
               parts->search, ROLE_CHECK, &parts->search->base,
               &(Candidate){.label = "the program, linked again", .recipe = program->recipe}, 0,
               &step) &&
           step.status == STATUS_OK;
}

static Fitness find_fitness(Parts *parts, PartSize size)
{
    step_announce(parts->search, "screening", "the code as it is");
    if (size == PART_IR && !parts_make_ir(parts))
        return FIT_FOR_NOTHING;
    // With a flag, the files are compiled again as they will be for an extra flag.
    g_autoptr(Extra) none = extra_new((const char *[]){"-Wno-error", NULL}, NULL);
    none->part = size;
    g_autoptr(Build) build = parts_plan(parts, none);
    g_autoptr(Code) code = parts_make(parts, build) ? parts_read_code(parts, build) : NULL;
    if (!code || code->length == 0)
        return FIT_FOR_NOTHING;
    Part *part = &parts->state->parts[size];
    part->distance = code_distance(code, parts->state->goal);
    part->code = code_digest(code);
    part->needs = build->needs[WORK_TOOL];
    g_autofree char *mark = build_path(build, PASSED_NAME);
    if (g_file_test(mark, G_FILE_TEST_EXISTS) ||
        (is_faithful(parts, replacement_of(parts, build, size)) && file_touch(mark, NULL)))
        return FIT_TO_RUN;
    // The largest part repeats the build's own commands, so it still tells which flags act.
    return size == (parts_have_lto(parts) ? PART_LINK : PART_FILES) ? FIT_TO_SCREEN
                                                                    : FIT_FOR_NOTHING;
}

gboolean parts_check(Parts *parts, PartSize size)
{
    static const char *const names[] = {"IR", "files", "link"};
    static const char *const results[] = {[FIT_FOR_NOTHING] = "does not give the measured code",
                                          [FIT_TO_SCREEN] = "only screens flags",
                                          [FIT_TO_RUN] = "gives the measured code"};
    Part *part = &parts->state->parts[size];
    if (part->fitness == UNCHECKED && parts_exist(parts, size) && !parts->search->stopped) {
        part->fitness = find_fitness(parts, size);
        g_debug("parts: the replay of the %s %s, in %.2f s", names[size], results[part->fitness],
                part->needs.seconds);
    }
    return part->fitness >= FIT_TO_SCREEN;
}

PartSize parts_for_any_flag(Parts *parts)
{
    PartSize size = PART_FILES;
    while (size < PART_WHOLE && !parts_check(parts, size))
        size++;
    return size;
}

static void link_with_flags(Parts *parts, Extra *extra)
{
    options_for_each (flag, extra->flags)
        if (option_phase(*flag) != OPTION_LINK)
            return;
    PartsState *state = parts->state;
    if (state->relink == UNCHECKED)
        state->relink = is_faithful(parts, replacement_new(parts)) ? FIT_TO_RUN : FIT_FOR_NOTHING;
    if (state->relink != FIT_TO_RUN)
        return;
    Replacement *change = replacement_new(parts);
    change->link_flags = words_concat(WORDS(extra->flags), WORDS(extra->link_flags));
    change->repeats_lto = TRUE;
    extra->replacement = change;
}

void parts_link(Parts *parts, Extra *extra)
{
    const Search *search = parts->search;
    if (search->assessment->metric.runs_compiler || search->base.recipe->bolt ||
        search->cell.recipe->bolt || extra->code == extra->label)
        return;
    if (!extra->code)
        link_with_flags(parts, extra);
    // A flag that changes LTO's decisions makes partitions that do not fit the kept ones.
    for (Extra sized = *extra; extra->code && !extra->replacement && sized.part < PART_WHOLE;
         sized.part++) {
        if (!parts_check(parts, sized.part) ||
            parts->state->parts[sized.part].fitness != FIT_TO_RUN)
            continue;
        g_autoptr(Build) made = parts_plan(parts, &sized);
        if (!parts_make(parts, made))
            return;
        const Replacement *change = replacement_of(parts, made, sized.part);
        g_autoptr(Build) program = link_program(parts, change);
        extra->replacement = program ? change : NULL;
    }
}

Recipe *parts_recipe(Parts *parts, Extra *extra)
{
    extra->part = parts_for_any_flag(parts);
    if (extra->part != PART_WHOLE)
        parts_screen(parts, extra, NULL);
    parts_link(parts, extra);
    return extra_apply_for_trial(extra, search_side(parts->search, parts->side)->recipe);
}
