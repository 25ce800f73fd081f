#include "runners/builds/replay.h"

#include "matrix/each.h"
#include "matrix/words.h"
#include "runners/binary/image.h"
#include "runners/builds/family.h"
#include "runners/builds/project/products.h"
#include "runners/builds/shift.h"
#include "runners/process/folder.h"

#include <string.h>

DEFINE_FREE(Unit, unit_free, path, object)

Replay *replay_new(const Build *build)
{
    Replay *replay = NEW(Replay, build_compiled(build), calls_of_build(build),
                         g_ptr_array_new_with_free_func((GDestroyNotify)unit_free));
    pointers_for_each (const Call, call, replay->calls) {
        const gboolean compiles = call_links(call) || g_strv_contains(WORDS(call->argv), "-c");
        for (char **word = call->argv; compiles && *word; word++) {
            // A build system's probes are gone by now.
            g_autofree char *path =
                call_is_source(call, word) ? g_canonicalize_filename(*word, call->folder) : NULL;
            if (!path || !g_file_test(path, G_FILE_TEST_EXISTS))
                continue;
            const Unit unit = {call, *word, g_steal_pointer(&path), call_object(call, *word)};
            g_ptr_array_add(replay->units, g_memdup2(&unit, sizeof unit));
        }
    }
    return replay;
}

gboolean unit_is_file(const Unit *unit, const char *file)
{
    g_autofree char *ending = file ? g_build_filename("/", file, NULL) : NULL;
    return ending && g_str_has_suffix(unit->path, ending);
}

const Unit *units_find(const GPtrArray *units, const char *file)
{
    pointers_for_each (const Unit, unit, units)
        if (unit_is_file(unit, file))
            return unit;
    return NULL;
}

// Two builds of a project have their files at the same places in their own folders.
static const char *place_in(const Replay *replay, const char *path)
{
    const char *within = path ? path_within(path, replay->build->folder) : NULL;
    return within ? within : path;
}

const Unit *replay_find_same(const Replay *replay, const Replay *other, const Unit *unit)
{
    pointers_for_each (const Unit, own, replay->units)
        if (g_strcmp0(place_in(replay, own->path), place_in(other, unit->path)) == 0 &&
            g_strcmp0(place_in(replay, own->object), place_in(other, unit->object)) == 0)
            return own;
    return NULL;
}

// `original` with only `source` as its input, or all of its inputs for NULL.
static Call *vary(const Call *original, const char *source, const char *const *extra,
                  const char *output)
{
    g_auto(GStrv) words = call_variation(original, source);
    if (source && call_links(original))
        words_append(&words, "-c");
    words_extend(&words, extra);
    words_add(&words, "-o", output, NULL);
    return call_new(original->folder, WORDS(words), WORDS(original->environment));
}

Call *replay_compile(const Replay *replay, const Unit *unit, const char *const *extra,
                     const char *output)
{
    const Family *family = replay->build->toolchain->family;
    g_auto(GStrv) flags = NULL;
    if (replay->build->recipe->pgo != PGO_OFF && family->keep_profile &&
        !family->keep_profile(replay->build, unit->call, unit->source, &flags))
        return NULL;
    words_extend(&flags, extra);
    return vary(unit->call, unit->source, WORDS(flags), output);
}

// Takes `call`.
static char *run_now(const Replay *replay, Call *call, const char *output, GError **error)
{
    g_autofree char *log = g_strconcat(output, ".log", NULL);
    ChildSpec spec = call_spec(call, log, 0);
    spec.needs = &replay->build->needs[WORK_TOOL];
    Child child;
    g_autofree char *said = NULL;
    if (!error)
        said = child_capture(&child, spec);
    else if (child_run(&child, &spec, error))
        said = file_read_text(log);
    call_free(call);
    return said && child.wait_status == 0 ? g_steal_pointer(&said) : NULL;
}

char *replay_compile_now(const Replay *replay, const Unit *unit, const char *const *extra,
                         const char *output, GError **error)
{
    // Preprocessing reads no profile.
    Call *call = g_strv_contains(extra, "-E") ? vary(unit->call, unit->source, extra, output)
                                              : replay_compile(replay, unit, extra, output);
    return call ? run_now(replay, call, output, error) : NULL;
}

char *replay_link_now(const Replay *replay, const Call *link, const char *const *extra,
                      const char *output)
{
    return run_now(replay, vary(link, NULL, extra, output), output, NULL);
}

static void add_compile(Build *build, BuildPhase *phase, const Replay *replay, const Unit *unit,
                        const char *const *flags, const char *ir, const char *output)
{
    g_autoptr(Call) call = replay_compile(replay, unit, flags, output);
    if (!call) {
        build_fail(build, STATUS_BUILD_FAILED,
                   g_strdup_printf("%s would lose its profile if compiled again", unit->source));
        return;
    }
    BuildStep *step = phase_add_step(phase, NULL);
    for (char **word = call->argv; *word; word++)
        if (ir && strcmp(*word, unit->source) == 0)
            words_add(&step->argv, "-x", "ir", ir, NULL);
        else
            words_append(&step->argv, *word);
    step->folder = g_strdup(call->folder);
    step->parallel = source_language(unit->source) != LANGUAGE_FORTRAN;
}

void replay_add_compile(Build *build, const Replay *replay, const Unit *unit,
                        const char *const *flags, const char *ir, const char *output)
{
    add_compile(build, build_add_phase(build, (BuildPhase){.kind = PHASE_COMPILE}), replay, unit,
                flags, ir, output);
}

static const char *ready_object(const Replacement *change, const Unit *unit)
{
    return change->objects ? g_hash_table_lookup(change->objects, unit) : NULL;
}

// The unit that a word of a link names, by its object or, if the link compiles it, by its source.
static const Unit *unit_named(const Replay *replay, const Call *link, const char *word)
{
    g_autofree char *path = g_canonicalize_filename(word, link->folder);
    pointers_for_each (const Unit, unit, replay->units)
        if (g_strcmp0(path, unit->call == link ? unit->path : unit->object) == 0)
            return unit;
    return NULL;
}

// The links that make the program: those of its own libraries, each before those that need it,
// and last its own.
typedef struct {
    GPtrArray *calls;    // Call, borrowed
    GPtrArray *products; // the path of what each made
} Links;

DEFINE_CLEAR(Links, links_clear, calls, products)

static Links links_new(void)
{
    return (Links){g_ptr_array_new(), g_ptr_array_new_with_free_func(g_free)};
}

static void links_add(const Links *links, const Call *call, const char *product)
{
    g_ptr_array_add(links->calls, (gpointer)call);
    g_ptr_array_add(links->products, g_strdup(product));
}

// Adds the link of `product`, or of the program for NULL. Fails the build when there is none.
static const Call *links_add_last(const Links *links, Build *build, const Replay *replay,
                                  const char *product)
{
    g_autofree char *program = products_program(replay->build);
    const Call *link = products_link(replay->calls, product ? product : program);
    links_add(links, link, product ? product : program);
    if (!link)
        build_fail(build, STATUS_BUILD_FAILED,
                   g_strdup("no recorded link made 'exe', so it cannot be linked again"));
    return link;
}

// A new library lies in the build's folder, under the name that it had.
static char *new_place(const Build *build, const Links *links, const char *path)
{
    guint place = 0;
    if (!g_ptr_array_find_with_equal_func(links->products, path, g_str_equal, &place))
        return g_strdup(path);
    g_autofree char *name = g_path_get_basename(path);
    return place + 1 == links->products->len ? g_strdup(build->exe) : build_path(build, name);
}

static gboolean link_names(const Call *link, const Unit *unit)
{
    g_autoptr(GPtrArray) inputs = call_inputs(link);
    return unit->call == link || (unit->object && g_ptr_array_find_with_equal_func(
                                                      inputs, unit->object, g_str_equal, NULL));
}

// The replaced units that lie in archives, which is where no link names them.
static void add_archived(char ***argv, const Replacement *change, const Links *links)
{
    pointers_for_each (const Unit, unit, change->replay->units) {
        gboolean is_archived = ready_object(change, unit) != NULL;
        pointers_for_each (const Call, link, links->calls)
            is_archived = is_archived && !link_names(link, unit);
        if (is_archived)
            words_append(argv, ready_object(change, unit));
    }
}

// Adds an object's global functions, interned. Returns whether any was there already.
static gboolean add_functions(GHashTable *functions, const char *object)
{
    g_autoptr(Image) image = image_open(object);
    const GArray *symbols = image ? image_symbols(image) : NULL;
    gboolean any = FALSE;
    for (guint i = 0; symbols && i < symbols->len; i++) {
        const Symbol *symbol = &g_array_index(symbols, Symbol, i);
        any |= !symbol->is_local &&
               !g_hash_table_add(functions, (gpointer)g_intern_string(symbol->name));
    }
    return any;
}

// `words` are those of `link`, with the kept objects.
static void use_generated(const Replacement *change, const Call *link, char ***words)
{
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    for (char **object = change->generated; *object; object++)
        add_functions(functions, *object);
    g_auto(GStrv) given = g_steal_pointer(words);
    char **waiting = change->generated;
    for (char **word = given; *word; word++) {
        const gboolean is_kept = **word == '/' && !g_strv_contains(WORDS(link->argv), *word);
        if (is_kept && (change->generates_all || add_functions(functions, *word)))
            words_extend(words, WORDS(g_steal_pointer(&waiting)));
        else
            words_append(words, *word);
    }
    words_extend(words, WORDS(waiting));
}

// `front` are words to go before all its operands; may be NULL.
static BuildStep *add_link(Build *build, const Replacement *change, const Links *links, guint place,
                           char *const *front)
{
    const Call *link = links->calls->pdata[place];
    const gboolean is_product = change->product
                                    ? g_str_equal(change->product, links->products->pdata[place])
                                    : place + 1 == links->calls->len;
    g_auto(GStrv) words = call_variation(link, NULL);
    if (!change->repeats_lto)
        shift_use_kept_objects(link, &words);
    if (is_product && change->generated)
        use_generated(change, link, &words);

    BuildPhase *compiles = build_add_phase(build, (BuildPhase){.kind = PHASE_COMPILE});
    BuildStep *step =
        phase_add_step(build_add_phase(build, (BuildPhase){.kind = PHASE_LINK}), NULL);
    step->folder = g_strdup(link->folder);
    char **word = words;
    for (guint i = g_strv_length(build->toolchain->drivers[LANGUAGE_C]); i > 0; i--)
        words_append(&step->argv, *word++);
    words_extend(&step->argv, WORDS(front));
    if (is_product)
        add_archived(&step->argv, change, links);
    for (; *word; word++) {
        const Unit *unit = unit_named(change->replay, link, *word);
        if (unit && ready_object(change, unit)) {
            words_append(&step->argv, ready_object(change, unit));
        } else if (unit && unit->call == link) {
            // A source that the link compiled itself is compiled apart, or it would lose its
            // profile.
            char *object = g_strdup_printf("%s/link-%u-%td.o", build->folder, place, word - words);
            add_compile(build, compiles, change->replay, unit, NULL, NULL, object);
            words_take(&step->argv, object);
        } else {
            words_take(&step->argv, new_place(build, links, *word));
        }
    }
    words_extend(&step->argv, WORDS(change->link_flags));
    g_autofree char *output = new_place(build, links, links->products->pdata[place]);
    words_add(&step->argv, "-o", output, NULL);
    return step;
}

void replay_plan_program(Build *build, const Replacement *change)
{
    g_auto(Links) links = links_new();
    g_autoptr(GPtrArray) libraries = products_libraries(change->replay->build);
    pointers_for_each (const Call, call, change->replay->calls)
        pointers_for_each (const char, library, libraries)
            if (call_wrote(call, library))
                links_add(&links, call, library);
    const Call *link = links_add_last(&links, build, change->replay, NULL);
    if (!link)
        return;
    g_auto(GStrv) front =
        change->shift_bytes ? shift_add_padding(build, link, change->shift_bytes) : NULL;
    if (libraries->len)
        words_add(&front, "-Xlinker", "-rpath", "-Xlinker", build->folder, NULL);
    for (guint place = 0; place < links.calls->len; place++)
        add_link(build, change, &links, place, front);
}

BuildStep *replay_plan_product(Build *build, const Replacement *change)
{
    g_auto(Links) links = links_new();
    return links_add_last(&links, build, change->replay, change->product)
               ? add_link(build, change, &links, 0, NULL)
               : NULL;
}

char *replacement_key(const Replacement *change)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    checksum_add(sum, change->replay->build->key);
    checksum_add_words(sum, WORDS(change->link_flags));
    checksum_add_words(sum, WORDS(change->generated));
    pointers_for_each (const Unit, unit, change->replay->units)
        checksum_add(sum, ready_object(change, unit));
    return g_strdup(g_checksum_get_string(sum));
}
