#include "runners/search/preview.h"

#include "matrix/each.h"
#include "matrix/words.h"
#include "runners/process/folder.h"
#include "runners/search/dialect.h"

#define LISTING_NAME "listing"

static gboolean needs_parsing(const Dialect *dialect, const Extra *extra)
{
    for (char **flag = extra->flags; *flag; flag += 2)
        if (strcmp(*flag, dialect->after_parsing) != 0 || !flag[1])
            return TRUE;
    return FALSE;
}

// Has each compile read its unit's parsed form. Most of the time for C++ goes to the headers.
static void skip_parsing(const PreviewSpec *spec, const Dialect *dialect, const BuildPhase *phase)
{
    for (guint i = 0; i < phase->steps->len; i++) {
        BuildStep *step = phase->steps->pdata[i];
        g_auto(GStrv) words = g_steal_pointer(&step->argv);
        g_autofree char *object = g_path_get_basename(words[g_strv_length(words) - 1]);
        g_autofree char *parsed = g_build_filename(spec->parsed, object, NULL);
        for (char **word = words; *word; word++)
            if (strcmp(*word, ((const Unit *)spec->units->pdata[i])->source) == 0)
                words_add(&step->argv, "-x", dialect->parsed_language, parsed, NULL);
            else
                words_append(&step->argv, *word);
    }
}

// `files` is a pattern for the shell. Where it matches none, the link was not cut short.
static void add_listing(Build *build, const char *files)
{
    g_autofree char *script = g_strdup_printf(
        "set -- %s; [ -e \"$1\" ] || set -- program; exec objdump -dr --no-show-raw-insn \"$@\"",
        files);
    BuildStep *step = phase_add_step(build_add_phase(build, (BuildPhase){.kind = PHASE_LINK}),
                                     (const char *[]){"/bin/sh", "-c", script, NULL});
    step->folder = g_strdup(build->folder);
    step->report = build_path(build, LISTING_NAME);
}

Build *preview_plan(const PreviewSpec *spec, const Extra *extra, const char *folder,
                    gboolean lists_code)
{
    const Build *origin = spec->replay->build;
    const Dialect *dialect = dialect_of(origin->toolchain);
    const gboolean links = origin->recipe->lto != LTO_OFF;
    Build *build = build_new_replay(origin, folder);
    build->is_candidate = TRUE;
    build->step_needs = &spec->needs;
    g_auto(GStrv) flags = words_concat(
        WORDS(extra->flags), lists_code ? (const char *[]){"-g0", "-Wno-error", NULL} : NULL);
    const Replacement change = {.replay = spec->replay,
                                .units = !links || *extra->flags ? spec->units : NULL,
                                .flags = WORDS(flags),
                                .link_flags = WORDS(extra->link_flags),
                                .product = spec->product,
                                .repeats_lto = TRUE};
    if (links) {
        BuildStep *link = replay_plan_product(build, &change);
        if (link && spec->names && dialect->shorten_link)
            dialect->shorten_link(build, link, spec->names);
    } else if (spec->units->len) {
        replay_plan_compiles(build, &change);
        if (spec->parsed && !build->finished && !needs_parsing(dialect, extra))
            skip_parsing(spec, dialect, build->phases->pdata[0]);
    } else {
        build_fail(build, STATUS_BUILD_FAILED, g_strdup("no file is known to hold the code"));
    }
    // What the compiler prints must come in the same order each time.
    pointers_for_each (const BuildPhase, phase, build->phases)
        pointers_for_each (BuildStep, step, phase->steps)
            step->parallel = FALSE;
    if (lists_code)
        add_listing(build, links ? "*.part.o" : "*.o");
    return build;
}

Code *preview_code(const PreviewSpec *spec, const Build *build)
{
    if (build->status != STATUS_PENDING)
        return NULL;
    g_autofree char *path = build_path(build, LISTING_NAME);
    g_autofree char *listing = file_read_text(path);
    Code *code = code_new();
    code_add_listing(code, listing, spec->names, spec->diagnosed);
    return code;
}
