#include "matrix/experiment/recipe.h"

#include "matrix/experiment/command.h"
#include "matrix/pattern.h"
#include "matrix/words.h"

#include <string.h>

const char *const lto_names[] = {"off", "full", "thin", NULL};
const char *const pgo_names[] = {"off", "trained", "given", "cs", "sampled", NULL};

// No compiler has a flag that asks for all the steps of these, so the spellings are our own.
#define CS_FLAG "-fcs-profile-use"
#define SAMPLE_FLAG "-fprofile-sample-use"
#define BOLT_FLAG "--bolt"

// Returns whether the flag was about PGO or BOLT.
static gboolean absorb_pgo_flag(Recipe *recipe, const char *flag)
{
    const char *value = strchr(flag, '=');
    g_autofree char *name = g_strndup(flag, strcspn(flag, "="));
    const gboolean front_end = strcmp(name, "-fprofile-instr-use") == 0;
    if (front_end || strcmp(name, "-fprofile-use") == 0) {
        recipe->pgo = value ? PGO_GIVEN : PGO_TRAINED;
        recipe->front_end = front_end;
        g_free(recipe->profile);
        recipe->profile = value ? g_canonicalize_filename(value + 1, recipe->workload->root) : NULL;
    } else if (strcmp(flag, CS_FLAG) == 0 || strcmp(flag, SAMPLE_FLAG) == 0) {
        recipe->pgo = strcmp(flag, CS_FLAG) == 0 ? PGO_CS : PGO_SAMPLED;
        recipe->front_end = FALSE;
        g_clear_pointer(&recipe->profile, g_free);
    } else if (strcmp(flag, BOLT_FLAG) == 0) {
        recipe->bolt = recipe->keeps_relocations = TRUE;
    } else if (strcmp(flag, "-fno-profile-use") == 0) {
        recipe->pgo = PGO_OFF;
    } else if (strcmp(flag, "-fprofile-partial-training") == 0) {
        recipe->partial = TRUE;
    } else {
        return FALSE;
    }
    return TRUE;
}

Lto flags_lto(const char *const *flags, Lto lto)
{
    for (; *flags; flags++)
        if (strcmp(*flags, "-flto=thin") == 0)
            lto = LTO_THIN;
        else if (strcmp(*flags, "-flto") == 0 || g_str_has_prefix(*flags, "-flto="))
            lto = LTO_FULL;
        else if (strcmp(*flags, "-fno-lto") == 0)
            lto = LTO_OFF;
    return lto;
}

void recipe_add_flags(Recipe *recipe, const char *const *flags)
{
    recipe->lto = flags_lto(flags, recipe->lto);
    for (; *flags; flags++)
        if (!absorb_pgo_flag(recipe, *flags))
            words_append(&recipe->flags, *flags);
}

void recipe_add_link_flags(Recipe *recipe, const char *const *flags)
{
    words_extend(&recipe->link_flags, flags);
}

void recipe_clear_flags(Recipe *recipe)
{
    g_strfreev(recipe->flags);
    g_strfreev(recipe->link_flags);
    recipe->flags = g_new0(char *, 1);
    recipe->link_flags = g_new0(char *, 1);
    g_clear_pointer(&recipe->profile, g_free);
    recipe->lto = LTO_OFF;
    recipe->pgo = PGO_OFF;
    recipe->partial = recipe->front_end = recipe->bolt = FALSE;
}

void recipe_set_compiler(Recipe *recipe, const char *const *compiler)
{
    g_strfreev(recipe->compiler);
    recipe->compiler = g_strdupv((char **)compiler);
    g_clear_pointer(&recipe->origin, g_free);
}

static void absorb_level(Recipe *recipe, const Level *level)
{
    if (level->prebuilt)
        recipe->prebuilt = g_strdup(level->prebuilt);
    if (level->compiler) {
        recipe_set_compiler(recipe, WORDS(level->compiler));
        recipe->origin = g_strdup(level->origin);
    }
    if (level->revision)
        recipe->revision = g_strdup(level->revision);
    recipe_add_flags(recipe, WORDS(level->flags));
    if (level->env && *level->env)
        words_extend(&recipe->level_env, WORDS(level->env));
    if (level->options)
        words_extend(&recipe->options, WORDS(level->options));
    recipe->checks_linker |= level->checks_linker;
}

static gboolean flags_match(char *const *flags, const char *pattern)
{
    for (; *flags; flags++)
        if (pattern_matches(pattern, *flags))
            return TRUE;
    return FALSE;
}

static gboolean any_cell_has_flag(const Experiment *experiment, const Workload *workload,
                                  const char *pattern)
{
    for (guint axis = 0; axis < experiment->grid->axes->len; axis++)
        for (guint level = 0; level < grid_axis(experiment->grid, axis)->levels->len; level++)
            if (flags_match(axis_level(grid_axis(experiment->grid, axis), level)->flags, pattern))
                return TRUE;
    return flags_match(experiment->common->flags, pattern) || flags_match(workload->flags, pattern);
}

Recipe *recipe_new(const Experiment *experiment, const Workload *workload, guint cell)
{
    if (experiment->recipes->len) {
        guint index = 0;
        g_ptr_array_find(experiment->workloads, workload, &index);
        Recipe *given =
            recipe_copy(experiment->recipes->pdata[index * experiment->grid->cells->len + cell]);
        given->workload = workload;
        return given;
    }
    Recipe *recipe = g_new0(Recipe, 1);
    recipe->workload = workload;
    recipe->debug_info = experiment->measure.metric.profiles_program;
    recipe->runs = !experiment->measure.metric.runs_compiler || workload->run_given;
    // If one cell must link then all do, so that their times are of the same work.
    recipe->links =
        recipe->runs || workload->build ||
        any_cell_has_flag(experiment, workload, "^-flto|^-f(cs-)?profile-(instr-|sample-)?use$");
    recipe->keeps_relocations =
        recipe->debug_info && any_cell_has_flag(experiment, workload, "^" BOLT_FLAG "$");
    recipe_clear_flags(recipe);
    absorb_level(recipe, experiment->common);
    recipe_add_flags(recipe, WORDS(workload->flags));
    const Grid *grid = experiment->grid;
    for (guint axis = 0; axis < grid->axes->len; axis++)
        absorb_level(recipe,
                     axis_level(grid_axis(grid, axis), (guint)grid_cell(grid, cell)->levels[axis]));
    recipe->partial &= recipe->pgo != PGO_OFF;
    return recipe;
}

Recipe *recipe_copy(const Recipe *recipe)
{
    Recipe *copy = g_memdup2(recipe, sizeof *recipe);
    copy->prebuilt = g_strdup(recipe->prebuilt);
    copy->compiler = g_strdupv(recipe->compiler);
    copy->revision = g_strdup(recipe->revision);
    copy->commit = g_strdup(recipe->commit);
    copy->origin = g_strdup(recipe->origin);
    copy->flags = g_strdupv(recipe->flags);
    copy->link_flags = g_strdupv(recipe->link_flags);
    copy->environment = g_strdupv(recipe->environment);
    copy->variable_digests = g_strdupv(recipe->variable_digests);
    copy->level_env = g_strdupv(recipe->level_env);
    copy->options = g_strdupv(recipe->options);
    copy->profile = g_strdup(recipe->profile);
    copy->profile_subset = g_strdupv(recipe->profile_subset);
    return copy;
}

void experiment_add_recipe(Experiment *experiment, const char *name, const Recipe *recipe)
{
    axis_add_level(experiment->grid->axes->pdata[0], name);
    grid_add_cell(experiment->grid, &(int){(int)experiment->recipes->len});
    g_ptr_array_set_free_func(experiment->recipes, (GDestroyNotify)recipe_free);
    g_ptr_array_add(experiment->recipes, recipe_copy(recipe));
}

gboolean recipe_has_flag(const Recipe *recipe, const char *flag)
{
    return g_strv_contains(WORDS(recipe->flags), flag);
}

const char *recipe_flag_value(const Recipe *recipe, const char *prefix)
{
    const char *value = NULL;
    for (char **flag = recipe->flags; *flag; flag++)
        if (g_str_has_prefix(*flag, prefix))
            value = *flag + strlen(prefix);
    return value;
}

const char *flags_linker(const char *const *flags)
{
    const char *linker = NULL;
    for (; *flags; flags++)
        if (g_str_has_prefix(*flags, "-fuse-ld=") || g_str_has_prefix(*flags, "--ld-path="))
            linker = strchr(*flags, '=') + 1;
    return linker;
}

const char *recipe_linker(const Recipe *recipe)
{
    const char *for_link = flags_linker(WORDS(recipe->link_flags));
    return for_link ? for_link : flags_linker(WORDS(recipe->flags));
}

gboolean recipe_uses_native(const Recipe *recipe)
{
    return flags_match(recipe->flags, "^-m.*=native$");
}

char **recipe_typed_flags(const Recipe *recipe)
{
    char **flags = words_concat(WORDS(recipe->flags), WORDS(recipe->link_flags));
    g_autofree char *use = g_strjoin(
        "=", recipe->front_end ? "-fprofile-instr-use" : "-fprofile-use", recipe->profile, NULL);
    const char *const asking[] = {
        [PGO_TRAINED] = use, [PGO_GIVEN] = use, [PGO_CS] = CS_FLAG, [PGO_SAMPLED] = SAMPLE_FLAG};
    words_add(&flags, asking[recipe->pgo], NULL);
    if (recipe->pgo != PGO_OFF && recipe->partial)
        words_append(&flags, "-fprofile-partial-training");
    if (recipe->bolt)
        words_append(&flags, BOLT_FLAG);
    return flags;
}

gboolean recipe_leaves_lto(const Recipe *recipe)
{
    return recipe->options && !flags_match(recipe->flags, "^-f(no-)?lto(=|$)");
}

char *recipe_build_command(const Recipe *recipe)
{
    g_autofree char *options = recipe->options ? words_join(WORDS(recipe->options)) : g_strdup("");
    g_autofree char *command =
        command_expand(recipe->workload->build, &(CommandPaths){.options = options});
    return command_for_script(command, "$B/tree");
}

static void append_comment(GString *text, const char *label, char **words)
{
    g_autofree char *joined = words && *words ? g_strjoinv(" ", words) : NULL;
    if (joined)
        g_string_append_printf(text, " # %s %s", label, g_strdelimit(joined, "\n", ' '));
}

char *recipe_describe(const Recipe *recipe)
{
    g_auto(GStrv) flags = recipe_typed_flags(recipe);
    g_auto(GStrv) words = words_concat(WORDS(recipe->compiler), WORDS(flags));
    g_autofree char *command = words_join(WORDS(words));
    GString *text = g_string_new(command);
    append_comment(text, "options:", recipe->options);
    append_comment(text, "run with", recipe->level_env);
    return g_string_free(text, FALSE);
}

static const char *find_own_word(char *const *own, char *const *other)
{
    for (; own && *own; own++)
        if (!other || !g_strv_contains(WORDS(other), *own))
            return *own;
    return NULL;
}

const char *recipes_find_other_setting(const Recipe *a, const Recipe *b)
{
    const char *setting = find_own_word(b->level_env, a->level_env);
    return setting ? setting : find_own_word(a->level_env, b->level_env);
}

// The same words in another order may mean something else: of two values the later wins.
const char *recipes_find_other_option(const Recipe *a, const Recipe *b)
{
    const char *option = find_own_word(b->options, a->options);
    option = option ? option : find_own_word(a->options, b->options);
    for (guint i = 0; !option && a->options && b->options && b->options[i]; i++)
        if (g_strcmp0(a->options[i], b->options[i]) != 0)
            option = b->options[i];
    return option;
}
