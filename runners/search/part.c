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
#include "runners/search/watch.h"

#define LISTING_NAME "listing"
// The objects that an LTO link has generated, for the shell.
#define GENERATED_GLOBS "*.part.o *.ltrans.o *.lto.o kept*"
// Options that are surely the optimiser's, and so come too late for IR that the link has optimised.
#define OF_OPTIMISER "inline-|-callsite-|vectoriz|force-vector|slp-|unroll-|specializ"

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

gboolean parts_exist(const Parts *parts, PartSize size)
{
    const Search *search = parts->search;
    const gboolean has_ir = parts->build->toolchain->family->has_llvm_ir;
    const gboolean is_one_module = has_ir && parts->build->recipe->lto == LTO_FULL;
    if (search->assessment->metric.runs_compiler || parts->units->len == 0)
        return FALSE;
    if (size == PART_LINK)
        return parts_have_lto(parts);
    if (!parts_have_lto(parts))
        return size == PART_FILES || has_ir;
    return search->watched && is_one_module == (size == PART_IR);
}

gboolean parts_ir_takes(const Parts *parts, const Extra *extra)
{
    options_for_each (flag, extra->flags)
        if (strcmp(*flag, "-mllvm") != 0 ||
            (parts_have_lto(parts) && pattern_matches(OF_OPTIMISER, flag[1])))
            return FALSE;
    return parts_exist(parts, PART_IR);
}

gboolean parts_may_miss(const Parts *parts, PartSize size)
{
    return size == PART_IR && parts_have_lto(parts);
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

char *parts_folder_of_ir(const Parts *parts)
{
    return folder_of(parts, &(Extra){.label = "IR", .part = PART_IR});
}

GHashTable *parts_objects_in(const Parts *parts, const char *folder, guint count)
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
    g_autofree char *own = extra->part == PART_IR ? parts_folder_of_ir(parts) : NULL;
    const char *inputs = ir ? ir : own;
    if (parts_may_miss(parts, extra->part)) {
        add_back_end(build, parts, WORDS(flags), inputs, "function");
        return;
    }
    if (parts_have_lto(parts) && !*extra->flags)
        count = 0;
    g_autoptr(GHashTable) objects = parts_objects_in(parts, build->folder, count);
    for (guint i = 0; i < count; i++) {
        const Unit *unit = parts->units->pdata[i];
        g_autofree char *input = inputs ? g_strdup_printf("%s/%u.o", inputs, i) : NULL;
        replay_add_compile(build, parts->replay, unit, WORDS(flags), input,
                           g_hash_table_lookup(objects, unit));
    }
    if (!parts_have_lto(parts))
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
    const char *files = parts_have_lto(parts) ? GENERATED_GLOBS : "*.o";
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
    all->part = parts_exist(parts, PART_FILES) ? PART_FILES : PART_LINK;
    if (in_back_end && !parts_have_lto(parts) && parts_exist(parts, PART_IR)) {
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

gboolean parts_make(const Parts *parts, Build *build)
{
    return build_load_needs(build) || parts_run(parts, build, NULL);
}

Code *parts_read_code(const Parts *parts, const Build *build)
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
    g_autoptr(Code) code = parts_read_code(parts, build);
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
    if (parts_make(parts, build))
        parts_read(parts, build, extra);
}

gboolean parts_make_ir(const Parts *parts)
{
    g_autofree char *folder = parts_folder_of_ir(parts);
    g_autoptr(Build) build = new_build(parts, folder);
    g_autoptr(Extra) extra =
        parts_have_lto(parts)
            ? extra_new(NULL, (const char *[]){"-Wl,-plugin-opt=save-temps", NULL})
            : extra_new((const char *[]){"-emit-llvm", "-Xclang", "-disable-llvm-passes", NULL},
                        NULL);
    extra->part = parts_have_lto(parts) ? PART_LINK : PART_FILES;
    add_steps(build, parts, extra, NULL, parts->units->len, NULL);
    if (parts_have_lto(parts)) {
        g_autofree char *names = g_strjoinv("|", parts->search->watched);
        BuildStep *step = add_script(build, embedded("runners/search/dialects/extract.sh"));
        words_add(&step->argv, "sh", names, build->toolchain->home, NULL);
        add_back_end(build, parts, (const char *[]){"-g0", "-w", NULL}, folder, "rest");
    }
    return parts_make(parts, build);
}
