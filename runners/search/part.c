#include "runners/search/part.h"

#include <math.h>

#include "matrix/each.h"
#include "matrix/embedded.h"
#include "matrix/options/options.h"
#include "matrix/pattern.h"
#include "matrix/words.h"
#include "runners/builds/program.h"
#include "runners/builds/transient.h"
#include "runners/process/folder.h"
#include "runners/search/dialect.h"
#include "runners/search/timing.h"
#include "runners/search/watch.h"

#define LISTING_NAME "listing"
#define PASSED_NAME "passed" // marks a part whose check need not be repeated
// The objects that an LTO link has generated: for the shell, and as a regular expression.
#define GENERATED_GLOBS "*.part.o *.ltrans.o *.lto.o kept*"
#define GENERATED_PATTERN "\\.(part|ltrans|lto|temp)\\.o$|^/kept"
// Options that are surely the optimiser's, and so come too late for IR that the link has optimised.
#define OF_OPTIMISER "inline-|-callsite-|vectoriz|force-vector|slp-|unroll-|specializ"

typedef enum { UNCHECKED, FIT_FOR_NOTHING, FIT_TO_SCREEN, FIT_TO_RUN } Fitness;

typedef struct {
    Fitness fitness;
    const char *code; // without an extra flag
    double distance;  // of that from the other side's
    Needs needs;
} Part;

typedef struct PartsState {
    Part parts[PART_WHOLE];
    Fitness relink; // of the objects as they are
    Code *goal;     // the other side's
    char *product;
    char **identity; // all that the parts depend on
    GPtrArray *replacements;
} PartsState;

DEFINE_FREE(Replacement, replacement_free, objects, generated, link_flags)

Parts *parts_new(Search *search, Side side)
{
    const Build *build = search_build(search, side);
    const char *const *names = WORDS(search->watched);
    PartsState *state = g_new0(PartsState, 1);
    state->goal = watch_code(search_build(search, side_other(side)), names, search->diagnosed);
    state->product = watch_product(build, names);
    state->replacements = g_ptr_array_new_with_free_func((GDestroyNotify)replacement_free);
    Replay *replay = replay_new(build);
    GPtrArray *units =
        watch_units(replay, search->assessment, search->spec.pair, search->diagnosis, names);
    words_add(&state->identity, build->key, search_build(search, side_other(side))->key, NULL);
    words_extend(&state->identity, names);
    pointers_for_each (const Unit, unit, units)
        words_append(&state->identity, unit->path);
    return NEW(Parts, search, side, build, replay, units, state);
}

void parts_free(Parts *parts)
{
    RELEASE(parts->state, replacements, (goal, code_free), product, identity);
    RELEASE(parts, (state, g_free), units, (replay, replay_free));
    g_free(parts);
}

static gboolean has_lto(const Parts *parts)
{
    return parts->build->recipe->lto != LTO_OFF;
}

static gboolean exists(const Parts *parts, PartSize size)
{
    const Search *search = parts->search;
    const gboolean has_ir = parts->build->toolchain->family->has_llvm_ir;
    const gboolean is_one_module = has_ir && parts->build->recipe->lto == LTO_FULL;
    if (search->assessment->metric.runs_compiler || parts->units->len == 0)
        return FALSE;
    if (size == PART_LINK)
        return has_lto(parts);
    if (!has_lto(parts))
        return size == PART_FILES || has_ir;
    return search->watched && is_one_module == (size == PART_IR);
}

gboolean parts_ir_takes(const Parts *parts, const Extra *extra)
{
    options_for_each (flag, extra->flags)
        if (strcmp(*flag, "-mllvm") != 0 ||
            (has_lto(parts) && pattern_matches(OF_OPTIMISER, flag[1])))
            return FALSE;
    return exists(parts, PART_IR);
}

gboolean parts_may_miss(const Parts *parts, PartSize size)
{
    return size == PART_IR && has_lto(parts);
}

static char *folder_of(const Parts *parts, const Extra *extra)
{
    g_autofree char *own =
        g_strdup_printf("%u %d %s", extra->part, extra->is_profiled, extra->label);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
    checksum_add_words(sum, WORDS(parts->state->identity));
    checksum_add(sum, own);
    return transient_path(parts->search->cache, g_checksum_get_string(sum));
}

static char *folder_of_ir(const Parts *parts)
{
    return folder_of(parts, &(Extra){.label = "IR", .part = PART_IR});
}

// From each of the first `count` units to its object in `folder`.
static GHashTable *objects_in(const Parts *parts, const char *folder, guint count)
{
    GHashTable *objects = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < count; i++)
        g_hash_table_insert(objects, parts->units->pdata[i], g_strdup_printf("%s/%u.o", folder, i));
    return objects;
}

static Build *new_build(const Parts *parts, const char *folder)
{
    Build *build = build_new_replay(parts->build, folder);
    build->is_candidate = TRUE;
    build->step_needs = &parts->build->needs[WORK_TOOL];
    return build;
}

static BuildStep *add_script(Build *build, const char *script)
{
    BuildStep *step = phase_add_step(build_add_phase(build, (BuildPhase){.kind = PHASE_LINK}),
                                     (const char *[]){"/bin/sh", "-c", script, NULL});
    step->folder = g_strdup(build->folder);
    return step;
}

// Generates the code of NAME.bc in `folder`, which is optimised already, into NAME.part.o. It has
// the options that only the link was given.
static void add_back_end(Build *build, const Parts *parts, const char *const *flags,
                         const char *folder, const char *name)
{
    g_autofree char *ir = g_strdup_printf("%s/%s.bc", folder, name);
    g_autofree char *object = g_strdup_printf("%s/%s.part.o", build->folder, name);
    g_auto(GStrv) typed = recipe_typed_flags(parts->build->recipe), all = NULL;
    for (char **flag = typed; *flag; flag++) {
        g_autofree char *option = dialect_link_option(parts->build, *flag);
        if (option && !g_strv_contains(WORDS(typed), option))
            words_add(&all, "-mllvm", option, NULL);
    }
    words_extend(&all, flags);
    words_add(&all, "-fno-lto", "-Xclang", "-disable-llvm-passes", "-ffunction-sections",
              "-fdata-sections", NULL);
    replay_add_compile(build, parts->replay, parts->units->pdata[0], WORDS(all), ir, object);
}

// Adds the steps of `extra->part` for the first `count` units and, under LTO, for `names`.
static void add_steps(Build *build, const Parts *parts, const Extra *extra, const char *ir,
                      guint count, const char *const *names)
{
    g_auto(GStrv) flags =
        words_concat(WORDS(extra->flags),
                     (const char *[]){"-Wno-error", extra->is_profiled ? NULL : "-g0", NULL});
    g_autofree char *own = extra->part == PART_IR ? folder_of_ir(parts) : NULL;
    const char *inputs = ir ? ir : own;
    if (parts_may_miss(parts, extra->part)) {
        add_back_end(build, parts, WORDS(flags), inputs, "function");
        return;
    }
    if (has_lto(parts) && !*extra->flags)
        count = 0;
    g_autoptr(GHashTable) objects = objects_in(parts, build->folder, count);
    for (guint i = 0; i < count; i++) {
        const Unit *unit = parts->units->pdata[i];
        g_autofree char *input = inputs ? g_strdup_printf("%s/%u.o", inputs, i) : NULL;
        replay_add_compile(build, parts->replay, unit, WORDS(flags), input,
                           g_hash_table_lookup(objects, unit));
    }
    if (!has_lto(parts))
        return;
    words_extend(&flags, WORDS(extra->link_flags));
    const char *keep = program_keeping_flag(parts->build);
    if (keep)
        words_take(&flags, g_strconcat(keep, g_str_has_suffix(keep, "=") ? build->folder : NULL,
                                       "/kept", NULL));
    BuildStep *link = replay_plan_product(build, &(Replacement){.replay = parts->replay,
                                                                .objects = objects,
                                                                .link_flags = flags,
                                                                .product = parts->state->product,
                                                                .repeats_lto = TRUE});
    if (link && extra->part == PART_FILES)
        dialect_of(build->toolchain)->shorten_link(build, link, names);
}

static Build *plan(const Parts *parts, const Extra *extra, const char *ir)
{
    g_autofree char *folder = folder_of(parts, extra);
    Build *build = new_build(parts, folder);
    if (parts->state->parts[extra->part].code)
        build->step_needs = &parts->state->parts[extra->part].needs;
    add_steps(build, parts, extra, ir, parts->units->len, WORDS(parts->search->watched));
    const char *files = has_lto(parts) ? GENERATED_GLOBS : "*.o";
    if (extra->part == PART_LINK && !program_keeping_flag(parts->build))
        files = "program";
    g_autofree char *script = g_strconcat("exec objdump -dr --no-show-raw-insn ", files, NULL);
    BuildStep *listing = add_script(build, script);
    listing->report = build_path(build, LISTING_NAME);
    listing->may_fail = TRUE; // on a pattern that matches nothing
    return build;
}

Build *parts_plan(const Parts *parts, const Extra *extra)
{
    return plan(parts, extra, NULL);
}

Build *parts_plan_dumps(Parts *parts, const Extra *extra, const Extra *asking, gboolean in_back_end,
                        const char *folder)
{
    Build *build = new_build(parts, folder);
    g_autoptr(Extra) all = extras_join((Extra *[]){(Extra *)asking, (Extra *)extra}, extra ? 2 : 1);
    all->part = exists(parts, PART_FILES) ? PART_FILES : PART_LINK;
    if (in_back_end && !has_lto(parts) && exists(parts, PART_IR)) {
        g_auto(GStrv) flags = words_concat(extra ? WORDS(extra->flags) : NULL,
                                           (const char *[]){"-g0", "-w", "-emit-llvm", NULL});
        g_autofree char *ir = build_path(build, "file.bc");
        replay_add_compile(build, parts->replay, parts->units->pdata[0], WORDS(flags), NULL, ir);
        add_back_end(build, parts, WORDS(all->flags), folder, "file");
        return build;
    }
    if (in_back_end && parts_check(parts, PART_IR))
        all->part = PART_IR;
    add_steps(build, parts, all, NULL, MIN(parts->units->len, 1),
              (const char *[]){parts->search->watched[0], NULL});
    return build;
}

gboolean parts_run(const Parts *parts, Build *first, Build *second)
{
    Search *search = parts->search;
    g_autoptr(GPtrArray) builds = g_ptr_array_new();
    g_ptr_array_add(builds, first);
    if (second)
        g_ptr_array_add(builds, second);
    const Builder builder = plan_builder(search->rebuild->plan, &search->quiet);
    search->stopped = search->stopped || step_seconds_left(search) <= 0 ||
                      !builder_run(&builder, builds, "building", &search->error);
    pointers_for_each (const Build, build, builds)
        if (search->stopped || build->status != STATUS_PENDING)
            return FALSE;
    return TRUE;
}

// Unless the screen, or an earlier search, has left it made.
static gboolean make(const Parts *parts, Build *build)
{
    return build_load_needs(build) || parts_run(parts, build, NULL);
}

// NULL when the build failed, or lacks the functions.
static Code *read_code(const Parts *parts, const Build *build)
{
    g_autofree char *path = build_path(build, LISTING_NAME);
    g_autofree char *listing = file_read_text(path);
    g_autoptr(Code) code = code_new();
    code_add_listing(code, listing, WORDS(parts->search->watched), parts->search->diagnosed);
    return build->status == STATUS_PENDING && *listing ? g_steal_pointer(&code) : NULL;
}

void parts_read(const Parts *parts, const Build *build, Extra *extra)
{
    const Part *part = &parts->state->parts[extra->part];
    g_autoptr(Code) code = read_code(parts, build);
    extra->code = code ? code_digest(code) : NULL;
    // Where the two sides have one mix of operations, a third with that mix has come no nearer.
    const double least = 1e-3;
    extra->distance =
        code ? (code_distance(code, parts->state->goal) + least) / (part->distance + least) : NAN;
    if (extra->code == part->code) {
        extra->code = CODE_AS_BUILT;
    } else if (build->printed &&
               strstr(build->printed, dialect_of(build->toolchain)->stale_profile)) {
        // Only a build that is trained again can show what it does, so it is a code of its own.
        extra->code = extra->label;
        extra->distance = NAN;
    }
}

void parts_screen(Parts *parts, Extra *extra, const char *ir)
{
    g_autoptr(Build) build = plan(parts, extra, ir);
    if (make(parts, build))
        parts_read(parts, build, extra);
}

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
    if (!has_lto(parts)) {
        change->objects = objects_in(parts, made->folder, parts->units->len);
        return change;
    }
    g_autoptr(GPtrArray) files = build_files(made, GENERATED_PATTERN);
    change->generated = g_new0(char *, 1);
    pointers_for_each (const char, file, files)
        if (file_starts_with(file, "\177ELF"))
            words_append(&change->generated, file);
    g_autofree char *ir = folder_of_ir(parts);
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

// Parses the files or, under LTO, takes the watched functions out of what the link has optimised.
static gboolean make_ir(const Parts *parts)
{
    g_autofree char *folder = folder_of_ir(parts);
    g_autoptr(Build) build = new_build(parts, folder);
    g_autoptr(Extra) extra =
        has_lto(parts)
            ? extra_new(NULL, (const char *[]){"-Wl,-plugin-opt=save-temps", NULL})
            : extra_new((const char *[]){"-emit-llvm", "-Xclang", "-disable-llvm-passes", NULL},
                        NULL);
    extra->part = has_lto(parts) ? PART_LINK : PART_FILES;
    add_steps(build, parts, extra, NULL, parts->units->len, NULL);
    if (has_lto(parts)) {
        g_autofree char *names = g_strjoinv("|", parts->search->watched);
        BuildStep *step = add_script(build, embedded("runners/search/dialects/extract.sh"));
        words_add(&step->argv, "sh", names, build->toolchain->home, NULL);
        add_back_end(build, parts, (const char *[]){"-g0", "-w", NULL}, folder, "rest");
    }
    return make(parts, build);
}

static Fitness find_fitness(Parts *parts, PartSize size)
{
    step_announce(parts->search, "screening", "the code as it is");
    if (size == PART_IR && !make_ir(parts))
        return FIT_FOR_NOTHING;
    // With a flag, the files are compiled again as they will be for an extra flag.
    g_autoptr(Extra) none = extra_new((const char *[]){"-Wno-error", NULL}, NULL);
    none->part = size;
    g_autoptr(Build) build = parts_plan(parts, none);
    g_autoptr(Code) code = make(parts, build) ? read_code(parts, build) : NULL;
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
    return size == (has_lto(parts) ? PART_LINK : PART_FILES) ? FIT_TO_SCREEN : FIT_FOR_NOTHING;
}

gboolean parts_check(Parts *parts, PartSize size)
{
    static const char *const names[] = {"IR", "files", "link"};
    static const char *const results[] = {[FIT_FOR_NOTHING] = "does not give the measured code",
                                          [FIT_TO_SCREEN] = "only screens flags",
                                          [FIT_TO_RUN] = "gives the measured code"};
    Part *part = &parts->state->parts[size];
    if (part->fitness == UNCHECKED && exists(parts, size) && !parts->search->stopped) {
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
        if (!make(parts, made))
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
