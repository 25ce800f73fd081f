#include "runners/search/partial.h"

#include "matrix/each.h"
#include "matrix/options/options.h"
#include "matrix/words.h"
#include "runners/search/dialect.h"
#include "runners/search/step.h"
#include "runners/search/timing.h"
#include "runners/search/watch.h"

struct Partials {
    Search *search;
    Side side;
    Replay *replay;
    GPtrArray *hot_units; // Unit; NULL when compiling only some will not do
    char *product;
    GPtrArray *changes; // Replacement
};

Partials *partials_new(Search *search, Side side)
{
    const Build *build = search_build(search, side);
    Replay *replay = replay_new(build);
    GPtrArray *units =
        search->watched ? watch_hot_units(replay, search->assessment, search->spec.pair) : NULL;
    // A whole build would be no more work.
    if (units && units->len == replay->units->len && !build->recipe->workload->build &&
        !recipe_trains(build->recipe))
        g_clear_pointer(&units, g_ptr_array_unref);
    const Partials partials = {search,
                               side,
                               replay,
                               units,
                               watch_product(build, WORDS(search->watched)),
                               g_ptr_array_new_with_free_func(g_free)};
    return g_memdup2(&partials, sizeof partials);
}

void partials_free(Partials *partials)
{
    g_ptr_array_unref(partials->changes);
    g_clear_pointer(&partials->hot_units, g_ptr_array_unref);
    replay_free(partials->replay);
    g_free(partials->product);
    g_free(partials);
}

// `units` is NULL for only the links.
static Recipe *partial_recipe(Partials *partials, const Extra *extra, const GPtrArray *units)
{
    const Replacement change = {.replay = partials->replay,
                                .units = units,
                                .flags = WORDS(extra->flags),
                                .link_flags = WORDS(extra->link_flags),
                                .product = partials->product,
                                .stale_profile =
                                    dialect_of(partials->replay->build->toolchain)->stale_profile};
    Recipe *recipe = extra_apply(extra, search_side(partials->search, partials->side)->recipe);
    g_ptr_array_add(partials->changes, g_memdup2(&change, sizeof change));
    recipe->replacement = partials->changes->pdata[partials->changes->len - 1];
    return recipe;
}

static void build_all(Search *search, const GPtrArray *builds)
{
    const Builder builder = plan_builder(search->rebuild->plan, &search->quiet);
    search->stopped = search->stopped || step_seconds_left(search) <= 0 ||
                      !builder_run(&builder, builds, "building", &search->error);
}

static gboolean has_measured_code(const Partials *partials, const Build *build)
{
    const char *const *names = WORDS(partials->search->watched);
    const guint count = names ? g_strv_length((char **)names) : 0;
    g_autoptr(Code) measured = watch_code(partials->replay->build, names, count);
    g_autoptr(Code) replayed = watch_code(build, names, count);
    return measured->length > 0 && code_digest(measured) == code_digest(replayed);
}

// Whether this kind of partial build, with nothing changed, has the measured code and still works.
// A project's program may need the files beside it.
static gboolean is_faithful(Partials *partials, const GPtrArray *units)
{
    Search *search = partials->search;
    const char *label = units ? "its hot files compiled again" : "its objects linked again";
    const Recipe *own = search_side(search, partials->side)->recipe;
    SearchStep step =
        step_new(search, ROLE_SCREEN, step_question(ROLE_SCREEN, own, NULL, label), label);
    if (step_recall(search, &step))
        return step.status == STATUS_OK;
    g_autoptr(Extra) none =
        extra_new((const char *[]){units ? "-Wno-error" : "-Wl,--no-fatal-warnings", NULL}, NULL);
    g_autoptr(Recipe) recipe = partial_recipe(partials, none, units);
    g_autoptr(Build) build = build_plan(search->cache, recipe_copy(recipe), NULL);
    g_autoptr(GPtrArray) builds = g_ptr_array_new();
    g_ptr_array_add(builds, build);
    build_all(search, builds);
    SearchStep check = {.status = STATUS_OK};
    if (search->stopped || build->status != STATUS_PENDING || !has_measured_code(partials, build))
        check.status = STATUS_SKIPPED;
    else if (own->workload->build)
        search_step(
            search, ROLE_CHECK, &search->base,
            &(Candidate){.label = "the program, linked outside the project", .recipe = recipe}, 0,
            &check);
    step.status = check.status;
    g_debug("partial builds: the %s with %s %s", partials->side == SIDE_BASE ? "base" : "slow cell",
            label, step.status == STATUS_OK ? "is as measured" : "is not, so builds are whole");
    return !search->stopped && step_put(search, &step) && step.status == STATUS_OK;
}

static gboolean are_all_for(OptionPhase phase, char *const *flags)
{
    options_for_each (option, flags)
        if (option_phase(*option) != phase)
            return FALSE;
    return TRUE;
}

// NULL when only a whole build will do. A flag that was not screened may be for any file.
static Recipe *try_partial(Partials *partials, const Extra *extra)
{
    const Search *search = partials->search;
    if (search->assessment->metric.runs_compiler ||
        search_side(search, partials->side)->recipe->bolt)
        return NULL;
    if (are_all_for(OPTION_LINK, extra->flags))
        return is_faithful(partials, NULL) ? partial_recipe(partials, extra, NULL) : NULL;
    const GPtrArray *units = partials->hot_units;
    return units && extra->code && !extra->unscreened && are_all_for(OPTION_CODE, extra->flags) &&
                   is_faithful(partials, units)
               ? partial_recipe(partials, extra, units)
               : NULL;
}

GPtrArray *partials_recipes(Partials *partials, Extra *const *extras, guint count)
{
    Search *search = partials->search;
    GPtrArray *recipes = g_ptr_array_new_with_free_func((GDestroyNotify)recipe_free);
    g_autoptr(GPtrArray) builds = g_ptr_array_new_with_free_func((GDestroyNotify)build_free);
    g_autoptr(GPtrArray) built = g_ptr_array_new(); // the recipe of each build
    for (guint i = 0; i < count; i++) {
        Recipe *recipe = try_partial(partials, extras[i]);
        if (recipe) {
            g_ptr_array_add(builds, build_plan(search->cache, recipe_copy(recipe), NULL));
            g_ptr_array_add(built, recipe);
        } else {
            recipe = extra_apply(extras[i], search_side(search, partials->side)->recipe);
        }
        g_ptr_array_add(recipes, recipe);
    }
    build_all(search, builds);
    // A flag that changes what is instrumented needs a training of its own.
    for (guint i = 0; i < builds->len; i++)
        if (((const Build *)builds->pdata[i])->status == STATUS_NO_PROFILE)
            ((Recipe *)built->pdata[i])->replacement = NULL;
    return recipes;
}
