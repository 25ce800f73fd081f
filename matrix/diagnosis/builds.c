#include "matrix/diagnosis/builds.h"

#include "matrix/pattern.h"
#include "matrix/search/found.h"
#include "matrix/text/option_values.h"
#include "matrix/words.h"

#include <string.h>

// Flags that are documented to slow a program, whatever the change in its code.
#define INSTRUMENTING                                                                              \
    "-fsanitize=* --coverage -pg -ftrapv -finstrument-functions -fstack-protector-all"

FamilyId cell_family(const CellResults *cell)
{
    return release_of(cell->outcome.compiler_version).family;
}

gboolean builds_share_family(const CellResults *a, const CellResults *b)
{
    return cell_family(a) == cell_family(b);
}

static const char *level_of(const CellResults *cell)
{
    const char *level = "-O0";
    for (char **flag = cell->recipe.flags; flag && *flag; flag++)
        level = g_str_has_prefix(*flag, "-O") ? *flag : level;
    return level;
}

// Whether the level puts something else before speed: size, debugging or the time to compile.
static gboolean spares_effort(const CellResults *cell)
{
    static const char *const levels[] = {"-O0", "-O", "-O1", "-Og", "-Os", "-Oz", NULL};
    return g_strv_contains(levels, level_of(cell));
}

static const char *find_flag(const CellResults *own, const CellResults *other, const char *globs,
                             gboolean matching)
{
    for (char **flag = own->recipe.flags; flag && *flag; flag++)
        if (globs_match(globs, *flag) == matching &&
            !(other->recipe.flags && recipe_has_flag(&other->recipe, *flag)))
            return *flag;
    return NULL;
}

const char *builds_find_flag(const CellResults *own, const CellResults *other, const char *globs)
{
    return globs ? find_flag(own, other, globs, TRUE) : NULL;
}

gboolean builds_differ_only_in(const CellResults *a, const CellResults *b, const char *globs)
{
    return !find_flag(a, b, globs, FALSE) && !find_flag(b, a, globs, FALSE);
}

const char *builds_find_other_source(const CellResults *a, const CellResults *b)
{
    if (recipes_differ_in_revision(&a->recipe, &b->recipe))
        return b->recipe.revision ? b->recipe.revision : WORK_TREE;
    const char *globs = "-D* -U* -I* -include*", *flag = builds_find_flag(b, a, globs);
    return flag ? flag : builds_find_flag(a, b, globs);
}

gboolean builds_differ_only_in_bolt(const CellResults *a, const CellResults *b)
{
    return a->recipe.bolt != b->recipe.bolt && a->recipe.pgo == b->recipe.pgo &&
           a->outcome.compiler_version == b->outcome.compiler_version &&
           builds_differ_only_in(a, b, "");
}

gboolean cell_is_trained_on_run(const WorkloadResults *workload, guint cell)
{
    char **train = workload->definition.train;
    return recipe_trains(&workload->cells[cell].recipe) &&
           (!workload->record.train ||
            (train && g_strv_contains(WORDS(train), workload->record.run)));
}

// Whether the two differ only in that the base has -O3 and the cell -O2.
static gboolean stops_short_of_base(const CellResults *base, const CellResults *cell)
{
    return globs_match("-O3 -Ofast", level_of(base)) && strcmp(level_of(cell), "-O2") == 0 &&
           base->recipe.pgo == cell->recipe.pgo && builds_differ_only_in(base, cell, "-O*");
}

// With one compiler on both sides, a cure that only gives the slow cell what the user's own flags
// withheld from it shows no bug.
static Attribution find_withheld(const WorkloadResults *workload, const Pair *pair)
{
    const CellResults *base = &workload->cells[pair->base], *cell = &workload->cells[pair->cell];
    const Culprit *cure = searches_answer(workload, pair, SEARCH_CURE),
                  *riskier = searches_riskier(workload, pair);
    if (!cure && riskier && riskier->ruling == RULING_PROVEN &&
        base_allows(workload, pair, riskier->name))
        return (Attribution){DUE_TO_FLAG_ALLOWS, riskier->name};
    if (!cure || cure->ruling != RULING_PROVEN ||
        !pattern_matches("^-[fm](?!no-)[\\w-]+$", cure->name))
        return (Attribution){DUE_TO_COMPILER, NULL};
    g_autofree char *opposite = flag_opposite(cure->name);
    const char *flag = builds_find_flag(cell, base, opposite);
    if (flag)
        return (Attribution){DUE_TO_FLAG_ASKS, flag};
    flag = builds_find_flag(base, cell, cure->name);
    return (Attribution){flag ? DUE_TO_FLAG_ALLOWS : DUE_TO_COMPILER, flag};
}

Attribution builds_find_attribution(const WorkloadResults *workload, const Pair *pair,
                                    const Cause *root)
{
    // Twins share their readings, but not their flags.
    const CellResults *base = &workload->cells[pair->base], *cell = &workload->cells[pair->cell];
    const guint kinds = root ? 1U << root->kind : 0;
    const char *flag = recipes_find_other_setting(&base->recipe, &cell->recipe);
    if (flag)
        return (Attribution){DUE_TO_OTHER_ENV, flag};
    flag = builds_find_other_source(base, cell);
    if (recipes_differ_in_revision(&base->recipe, &cell->recipe))
        return (Attribution){DUE_TO_OTHER_REVISION, flag};
    const char *option = recipes_find_other_option(&base->recipe, &cell->recipe);
    if (option)
        return (Attribution){DUE_TO_OTHER_OPTIONS, option};
    if (flag)
        return (Attribution){DUE_TO_OTHER_SOURCE, flag};
    if (builds_differ_only_in_bolt(base, cell))
        return (Attribution){DUE_TO_BOLT, NULL};
    if (cell->outcome.trained && !cell_is_trained_on_run(workload, pair->cell) &&
        (kinds & (CAUSES(UNTRAINED) | CAUSES(COLD))))
        return (Attribution){root->kind == CAUSE_COLD ? DUE_TO_SELDOM_TRAINED : DUE_TO_UNTRAINED,
                             NULL};
    if (spares_effort(cell) && strcmp(level_of(base), level_of(cell)) != 0 &&
        (!spares_effort(base) || strcmp(level_of(cell), "-O0") == 0))
        return (Attribution){DUE_TO_LOWER_LEVEL, level_of(cell)};
    // In an executable the linker takes the PLT out of such a call, and only GCC's remark tells.
    if ((kinds & CAUSES(INTERPOSITION)) ||
        ((kinds & CAUSES(LOST_INLINING)) && root->remark && strstr(root->remark, "overwritten") &&
         builds_find_flag(cell, base, "-fPIC -fpic")))
        return (Attribution){DUE_TO_INTERPOSITION, NULL};
    // Between two compilers, no flag is all that differs.
    if (base->outcome.compiler_version != cell->outcome.compiler_version)
        return (Attribution){DUE_TO_COMPILER, NULL};
    if (stops_short_of_base(base, cell))
        return (Attribution){DUE_TO_LOWER_LEVEL, level_of(cell)};
    const CauseType *type = cause_types[root ? root->kind : CAUSE_OTHER];
    if ((flag = builds_find_flag(cell, base, INSTRUMENTING)) ||
        (flag = builds_find_flag(cell, base, type->caused_by)))
        return (Attribution){DUE_TO_FLAG_ASKS, flag};
    flag = builds_find_flag(base, cell, type->prevented_by);
    return flag ? (Attribution){DUE_TO_FLAG_ALLOWS, flag} : find_withheld(workload, pair);
}
