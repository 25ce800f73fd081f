// What every report opens with: the project, its commit, the compilers, the CPU and the flags.
#include "matrix/each.h"
#include "matrix/options/options.h"
#include "matrix/words.h"
#include "reports/pages/pages.h"

enum { MOST_NAMED = 4, MOST_FLAGS = 20 };

// `text` may be NULL.
static void add_once(Block *texts, const char *text)
{
    if (text && !g_ptr_array_find_with_equal_func(texts->texts, text, g_str_equal, NULL))
        block_add(texts, text);
}

static const char *project_of(const WorkloadRecord *record)
{
    return record->project ? record->project : record->name;
}

static const char *say_project(Document *document, const WorkloadResults *workload)
{
    const WorkloadRecord *record = &workload->record;
    Block *commits = document_draft(document);
    for (guint cell = 0; cell < workload->cell_count; cell++) {
        const Recipe *recipe = &workload->cells[cell].recipe;
        if (recipe->commit)
            add_once(commits, say(document, "`%.12s` (`%s`)", recipe->commit, recipe->revision));
        else if (record->commit)
            add_once(commits, say(document, "`%.12s`%s", record->commit,
                                  record->is_edited ? " with local changes" : ""));
    }
    const char *name = code(document, project_of(record));
    return block_is_empty(commits)
               ? name
               : say(document, "%s at %s", name, block_join(commits, "and", MOST_NAMED));
}

// What the flags of the workloads are like, apart from those that all have.
typedef struct {
    gboolean are_real; // else they are only those that were asked for
    gboolean vary;     // from file to file, or from workload to workload
} FlagState;

// Those that the cell has in every workload that built it; NULL when none did.
static char **common_flags(const GPtrArray *analyses, guint cell, FlagState *state)
{
    char **common = NULL;
    pointers_for_each (const Analysis, analysis, analyses) {
        const CellResults *own = &analysis->workload->cells[cell];
        const Outcome *outcome = &own->outcome;
        if (!outcome->compiler || (state->are_real && !outcome->compiles))
            continue;
        g_auto(GStrv) typed = recipe_typed_flags(&own->recipe);
        g_auto(GStrv) flags = state->are_real ? words_concat(WORDS(outcome->compile_flags), NULL)
                                              : options_to_show(WORDS(typed), WORDS(typed));
        g_auto(GStrv) before = common ? common : g_strdupv(flags);
        common = g_new0(char *, 1);
        for (char **flag = before; *flag; flag++)
            if (g_strv_contains(WORDS(flags), *flag))
                words_append(&common, *flag);
        state->vary |= outcome->compiles_alike < outcome->compiles ||
                       !g_strv_equal(WORDS(before), WORDS(flags));
    }
    return common;
}

// Those that `other` lacks; NULL for none. Of a long line it keeps the end, since later flags win.
static const char *say_flags(Document *document, char **flags, char **other)
{
    g_auto(GStrv) own = g_new0(char *, 1);
    for (; *flags; flags++)
        if (!other || !g_strv_contains(WORDS(other), *flags))
            words_append(&own, *flags);
    const guint count = g_strv_length(own), first = count - MIN(count, MOST_FLAGS);
    const char *text = first ? say(document, "%u others, then", first) : NULL;
    for (char **flag = own + first; *flag; flag++)
        text = say_both(document, text, code(document, *flag));
    return text;
}

// "`lto=on` adds `-flto`", for each cell that is one step from `base`.
static void add_steps(Block *steps, const GPtrArray *analyses, guint base, char **base_flags,
                      FlagState *state)
{
    Document *document = steps->document;
    const Page page = {document, analyses->pdata[0], 0, TRUE};
    const Grid *grid = page.analysis->results->grid;
    for (guint cell = 0; cell < grid->cells->len; cell++) {
        const int axis = grid_differing_axis(grid, base, cell);
        g_auto(GStrv) flags = axis == NO_INDEX ? NULL : common_flags(analyses, cell, state);
        if (!flags)
            continue;
        const char *level = say_level(&page, (guint)axis, grid_cell(grid, cell)->levels[axis]);
        const char *added = say_flags(document, flags, base_flags),
                   *lost = say_flags(document, base_flags, flags);
        if (added && lost)
            block_say(steps, "%s has %s in place of %s", level, added, lost);
        else if (added)
            block_say(steps, "%s adds %s", level, added);
        else if (lost)
            block_say(steps, "%s lacks %s", level, lost);
    }
}

static void add_flags(Block *list, const GPtrArray *analyses)
{
    Document *document = list->document;
    const guint baseline = (guint)analyses_results(analyses)->run.baseline;
    FlagState state = {0};
    pointers_for_each (const Analysis, analysis, analyses)
        state.are_real |= analysis_outcome(analysis, baseline)->compiles > 0;
    g_auto(GStrv) flags = common_flags(analyses, baseline, &state);
    if (!flags)
        return;
    Block *steps = document_draft(document);
    add_steps(steps, analyses, baseline, flags, &state);
    const char *text = *flags ? say_flags(document, flags, NULL) : "none";
    if (!block_is_empty(steps))
        text = say(document, "%s; %s", text, block_join(steps, "and", MOST_NAMED));
    const char *source = state.are_real ? "as compiled" : "as asked for";
    block_say(list, "Flags %s: %s%s", source, text, state.vary ? ". Some files have others." : "");
}

void opening_add(Document *document, const GPtrArray *analyses)
{
    Block *projects = document_draft(document), *compilers = document_draft(document),
          *cpus = document_draft(document);
    const char *title = analyses_results(analyses)->run.title;
    gboolean has_commit = FALSE;
    pointers_for_each (const Analysis, analysis, analyses) {
        if (analysis->workload->record.lost)
            continue;
        add_once(projects, say_project(document, analysis->workload));
        if (g_strcmp0(title, project_of(&analysis->workload->record)) == 0)
            title = NULL;
        add_once(cpus, analysis->results->run.cpu);
        for (guint cell = 0; cell < analysis->workload->cell_count; cell++) {
            add_once(compilers, analysis_outcome(analysis, cell)->compiler_version);
            has_commit |=
                analysis->workload->record.commit || analysis->workload->cells[cell].recipe.commit;
        }
    }
    if (block_is_empty(projects))
        return;
    Block *list = block_needed(document_list(document), NEED_ALWAYS);
    const char *lead = title ? say(document, "%s; ", title) : "";
    block_say(list, "Project: %s%s%s", lead, block_join(projects, "and", 2),
              has_commit ? "" : "; no commit recorded");
    block_say(list, "Compiler: %s",
              block_is_empty(compilers) ? "not known" : block_join(compilers, "and", MOST_NAMED));
    block_say(list, "CPU: %s", block_join(cpus, "and", MOST_NAMED));
    add_flags(list, analyses);
}
