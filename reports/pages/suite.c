// The overview of several workloads: the gravest news, and one table with a row for each workload
// that changed.
#include "reports/analysis/suite.h"
#include "matrix/each.h"
#include "reports/analysis/failures.h"
#include "reports/pages/headline.h"
#include "reports/pages/pages.h"

#include <math.h>
#include <string.h>

enum { MOST_NAMED = 4, MOST_MEANS = 24, LONGEST_NAME = 32, LONGEST_NOTE = 56 };
// In columns of a terminal: for the cells of the table, and for the names of unchanged workloads.
enum { CELLS_WIDTH = 52, GAP = 2, NAMES_WIDTH = 44 };

// What an entry can start with.
typedef enum { MARK_WORSE, MARK_OPEN, MARK_UNCHECKED, MARK_LUCKY, MARK_COUNT } Mark;

static const struct {
    const char *symbol, *meaning;
} marks[MARK_COUNT] = {
    {BAD("!"), "a loss against a neighbour"},
    {"?", "a change that is not settled"},
    {"*", "one that may be alignment luck"},
    {"~", "alignment luck, which the mean averages out"},
};

// Its finding in full; NULL where the label says all.
static const char *say_example(const Page *page, News news)
{
    const Analysis *analysis = page->analysis;
    if (news == NEWS_FAILED) {
        const char *of_run = failures_headline(page, TRUE);
        return of_run ? of_run : failures_headline(page, FALSE);
    }
    if (news == NEWS_LOST)
        return say(page->document, "%s.", analysis->workload->record.lost);
    if (news == NEWS_REGRESSION || news == NEWS_UNCONFIRMED)
        return say_loss_of(page, choice_real_regression(analysis));
    const Comparison *loss = analysis->baseline_loss;
    return news == NEWS_SLOWER
               ? say(page->document, "%s.", say_pair(page, loss->pair, &loss->judgement))
               : NULL;
}

static const char *say_all_clear(Document *document, const GPtrArray *analyses)
{
    gboolean is_sure = TRUE, spans_families = FALSE;
    pointers_for_each (const Analysis, analysis, analyses) {
        is_sure &= !analysis->unknowns.may_hide_loss;
        spans_families |= analysis_worst_loss(analysis) > 0;
    }
    const char *verdict = is_sure ? GOOD("No regression") : STRONG("No sign of a loss");
    return say(document, "%s in any of the %u workloads%s.", verdict, analyses->len,
               spans_families ? ", apart from one compiler losing to the other" : "");
}

const char *say_suite(Document *document, const GPtrArray *sorted)
{
    static const char *const labels[NEWS_CHANGED] = {
        [NEWS_FAILED] = BAD("Failed cells"),
        [NEWS_REGRESSION] = BAD("Regression"),
        [NEWS_UNCONFIRMED] = BAD("An unconfirmed loss"),
        [NEWS_SLOWER] = BAD("A loss against the baseline"),
        [NEWS_LOST] = BAD("No results"),
        [NEWS_OPEN] = STRONG("A loss is not ruled out")};
    const char *text = NULL;
    for (News news = 0; news < NEWS_CHANGED; news++) {
        Block *names = document_draft(document);
        const char *example = NULL;
        pointers_for_each (const Analysis, analysis, sorted) {
            if (!suite_has_news(analysis, news))
                continue;
            block_add(names, code(document, analysis_name(analysis)));
            // The first of the gravest kind stands for the rest, and so does the worst regression.
            if (!example && (!text || news == NEWS_REGRESSION))
                example = say_example(&(Page){document, analysis, 0, TRUE}, news);
        }
        if (block_is_empty(names))
            continue;
        const char *news_text =
            say(document, "%s in %s", labels[news], block_join(names, "and", MOST_NAMED));
        if (example && names->texts->len > 1)
            news_text = say(document, "%s. In %s", news_text, (char *)names->texts->pdata[0]);
        text = say_both(document, text,
                        example ? say(document, "%s: %s", news_text, example)
                                : say(document, "%s.", news_text));
    }
    return text ? text : say_all_clear(document, sorted);
}

typedef struct {
    Block *table;
    GArray *cells; // guint: those that have a column
    gboolean used[MARK_COUNT];
} Overview;

// With one column there is room for the interval.
static const char *say_figure(const Overview *overview, const Judgement *change)
{
    Document *document = overview->table->document;
    return overview->cells->len == 1 && change->low != change->high
               ? say_estimate(document, change)
               : say_ratio(document, change->ratio);
}

static const char *say_entry(Overview *overview, const Analysis *analysis, guint cell)
{
    Document *document = overview->table->document;
    const Comparison *comparison = suite_comparison(analysis, cell);
    const Status status = analysis_outcome(analysis, cell)->status;
    if (status != STATUS_OK)
        return say_status(document, status);
    if (!comparison)
        return analysis->assessment->baseline == analysis->results->run.baseline ? "no ratio"
                                                                                 : "no baseline";
    const Showing showing = comparison_showing(comparison);
    const gboolean is_change = showing == SHOWS_LOSS || showing == SHOWS_GAIN;
    const char *entry = comparison->judgement.verdict == VERDICT_SAME
                            ? "same"
                            : say_figure(overview, &comparison->judgement);
    if (is_change)
        entry = tone(document, showing == SHOWS_LOSS ? TONE_BAD : TONE_GOOD, entry);
    const gboolean has[MARK_COUNT] = {
        [MARK_WORSE] = showing != SHOWS_LOSS && analysis_regression_of(analysis, cell),
        [MARK_OPEN] = showing == SHOWS_DOUBT,
        [MARK_UNCHECKED] = is_change && comparison_may_be_luck(analysis, comparison),
        [MARK_LUCKY] = comparison->layout.state == LAYOUT_EXPLAINS};
    for (int mark = MARK_COUNT - 1; mark >= 0; mark--) {
        entry = say_both(document, has[mark] ? marks[mark].symbol : NULL, entry);
        overview->used[mark] |= has[mark];
    }
    return entry;
}

// The start of a message, so that its row stays short.
static const char *say_start(Document *document, const char *text)
{
    if (g_utf8_strlen(text, -1) <= LONGEST_NOTE)
        return text;
    return say(document, "%.*s..", (int)(g_utf8_offset_to_pointer(text, LONGEST_NOTE) - text),
               text);
}

// What the entries cannot show: the failure, the step that lost, or else the function.
static const char *say_note(const Overview *overview, const Page *page)
{
    Document *document = page->document;
    const Analysis *analysis = page->analysis;
    if (analysis->workload->record.lost)
        return say_start(document, analysis->workload->record.lost);
    owned_for_each (const Failure, failure, failures_find(analysis))
        return say_start(document, failure->detail);
    if (analysis->regressions->len == 0)
        return "";
    const Comparison *loss = ((const Finding *)analysis->regressions->pdata[0])->strongest;
    if ((int)loss->pair.base != analysis->results->run.baseline ||
        !cell_list_has(overview->cells, loss->pair.cell))
        return say(document, "%s%s is %s", say_conditions(page, analysis->regressions->pdata[0]),
                   say_cell_level(page, loss->pair), say_ratio(document, loss->judgement.ratio));
    const FunctionChange *function =
        functions_most_slowed(analysis_diagnosis(analysis, loss)->functions);
    return function
               ? say(document, "in `%s`", say_shortened(document, function->name, LONGEST_NAME))
               : "";
}

// Whole ids say most, where they leave room for the figures.
static const char *say_column(const Page *page, guint cell)
{
    const Grid *grid = page->analysis->results->grid;
    const Cell *baseline = grid_cell(grid, (guint)page->analysis->results->run.baseline);
    if (grid->axes->len == 1 || 3 * (GAP + strlen(baseline->id)) <= CELLS_WIDTH)
        return say_cell(page, cell);
    g_autofree int *levels =
        g_memdup2(grid_cell(grid, cell)->levels, grid->axes->len * sizeof(int));
    for (guint axis = 0; axis < grid->axes->len; axis++)
        if (levels[axis] == baseline->levels[axis])
            levels[axis] = NO_INDEX;
    g_autofree char *id = grid_format(grid, levels);
    return say(page->document, "with `%s`", id);
}

// The recommended cell and then the worst losers, as far as they fit.
static GArray *choose_columns(const Page *page, const GPtrArray *analyses,
                              const Recommendation *recommendation)
{
    GArray *chosen = cell_list_new();
    g_autoptr(GArray) cells = suite_cells(analyses);
    if (recommendation && !recommendation->problem &&
        (int)recommendation->cell != page->analysis->results->run.baseline)
        g_array_prepend_val(cells, recommendation->cell);
    gsize width = 0;
    array_for_each (const guint, cell, cells) {
        if (cell_list_has(chosen, *cell))
            continue;
        width += MAX(strlen(say_column(page, *cell)), strlen("build-failed"));
        if (width > CELLS_WIDTH && chosen->len > 1)
            break;
        cell_list_add(chosen, *cell);
    }
    return chosen;
}

// "+20%, 2 of 3" when it is not of all the workloads.
static const char *say_mean(const GPtrArray *group, Mean mean, Document *document,
                            const char *figure)
{
    return mean.count && mean.count < group->len
               ? say(document, "%s, %u of %u", figure, mean.count, group->len)
               : figure;
}

// No mean reaches beyond one model of CPU.
static void add_means(Overview *overview, const GPtrArray *groups)
{
    Block *table = overview->table;
    pointers_for_each (const GPtrArray, group, groups) {
        guint counted = 0;
        array_for_each (const guint, cell, overview->cells)
            counted += suite_mean(group, *cell).count;
        if (counted == 0)
            continue;
        block_add(table, "geometric mean", "");
        array_for_each (const guint, cell, overview->cells) {
            const Mean mean = suite_mean(group, *cell);
            const char *figure = judgement_is_vague(&mean.change) || mean.count == 0
                                     ? say_ratio(table->document, mean.change.ratio)
                                     : say_figure(overview, &mean.change);
            block_add(table, say_mean(group, mean, table->document, figure));
        }
        block_say(table, "%s",
                  groups->len > 1 ? say(table->document, "on %s", analyses_results(group)->run.cpu)
                                  : "");
        block_weigh(table, INFINITY);
    }
}

POINTER_SORT_KEY(worst_first, Analysis, suite_change(item), FALLING)

static void add_rows(Overview *overview, const GPtrArray *sorted, gboolean names_cpus)
{
    Block *table = overview->table;
    Document *document = table->document;
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    pointers_for_each (Analysis, analysis, sorted)
        if (suite_news(analysis) != NEWS_NONE)
            g_ptr_array_add(rows, analysis);
    g_ptr_array_sort(rows, worst_first);
    pointers_for_each (const Analysis, analysis, rows) {
        const Page page = {document, analysis, 0, TRUE};
        block_say(table, "`%s`", say_shortened(document, analysis_name(analysis), LONGEST_NAME));
        block_add(table, say_metric_value(&page, analysis->baseline_value));
        array_for_each (const guint, cell, overview->cells)
            block_add(table, say_entry(overview, analysis, *cell));
        const char *note = say_note(overview, &page), *cpu = analysis->results->run.cpu;
        if (names_cpus && cpu)
            note = say(document, "%s%son %s", note, *note ? ", " : "", cpu);
        block_add(table, note);
        guint place = 0;
        g_ptr_array_find((GPtrArray *)sorted, analysis, &place);
        block_weigh(table, -(double)place);
    }
}

// They take one line, however many they are.
static void add_unchanged(Block *notes, const GPtrArray *analyses)
{
    Document *document = notes->document;
    Block *names = document_draft(document);
    guint open = 0, named = 1;
    gsize width = 0;
    double least = NAN, most = NAN;
    pointers_for_each (const Analysis, analysis, analyses) {
        if (suite_news(analysis) != NEWS_NONE)
            continue;
        const char *name = say_shortened(document, analysis_name(analysis), LONGEST_NAME);
        block_add(names, code(document, name));
        width += strlen(name) + GAP;
        named = width <= NAMES_WIDTH ? names->texts->len : named;
        open += analysis->unknowns.open > 0;
        array_for_each (const Comparison, comparison, analysis->assessment->comparisons) {
            least = fmin(least, comparison->judgement.ratio);
            most = fmax(most, comparison->judgement.ratio);
        }
    }
    const char *all = block_join(names, "and", named);
    if (open) {
        block_say(notes, "No sign of a loss (%s): %s.", say_range(document, least, most), all);
        block_say(notes,
                  "Too few rounds to be sure for %u of those; `--workload` measures one alone.",
                  open);
    } else if (*all) {
        block_say(notes, "Unchanged, within %g%%: %s.",
                  analyses_results(analyses)->run.threshold_percent, all);
    }
}

static void add_legend(Block *notes, const Overview *overview, const Page *page)
{
    Document *document = notes->document;
    const Results *results = page->analysis->results;
    const char *text =
        say(document, "Changes%s are against %s; less is better.",
            metric_is_printed(page->analysis->metric) ? " in cost" : say_metric(page),
            say_cell(page, (guint)results->run.baseline));
    for (Mark mark = 0; mark < MARK_COUNT; mark++)
        if (overview->used[mark])
            text = say(document, "%s %s marks %s.", text, marks[mark].symbol, marks[mark].meaning);
    const guint others = results->grid->cells->len - 1 - overview->cells->len;
    block_add(notes, say_both(document, text,
                              others ? say(document, "The report has %s.",
                                           say_number_of(document, others, "more cell"))
                                     : NULL));
}

Block *suite_add(Document *document, const GPtrArray *sorted, const Recommendation *recommendation)
{
    const Page page = {document, sorted->pdata[0], 0, TRUE};
    g_autoptr(GPtrArray) groups = suite_groups(sorted);
    g_autoptr(GArray) cells = choose_columns(&page, sorted, recommendation);
    g_autofree char *each = g_strnfill(cells->len, 'r');
    Overview overview = {
        .table = block_needed(document_table(document, say(document, "lr%sl", each)), NEED_MUCH),
        .cells = cells};
    block_add(overview.table, "workload", "baseline");
    array_for_each (const guint, cell, cells)
        block_add(overview.table, say_column(&page, *cell));
    block_add(overview.table, "");
    add_means(&overview, groups);
    add_rows(&overview, sorted, groups->len > 1);
    Block *notes = block_needed(document_paragraph(document, NULL), NEED_MUCH);
    add_unchanged(notes, sorted);
    if (cells->len)
        add_legend(notes, &overview, &page);
    return overview.table;
}

typedef struct {
    guint cell;
    Mean mean;
} CellMean;

SORT_KEY(best_first, CellMean, fmin(item->mean.change.ratio, INFINITY), RISING)

void suite_add_means(Document *document, const GPtrArray *analyses)
{
    const Page page = {document, analyses->pdata[0], 0, TRUE};
    g_autoptr(GArray) cells = suite_cells(analyses);
    owned_for_each (const GPtrArray, group, suite_groups(analyses)) {
        g_autoptr(GArray) means = g_array_new(FALSE, FALSE, sizeof(CellMean));
        array_for_each (const guint, cell, cells)
            g_array_append_vals(means, &(CellMean){*cell, suite_mean(group, *cell)}, 1);
        g_array_sort(means, best_first);
        Block *table = document_table(document, "lr");
        block_add(table, "cell");
        block_say(table, "geometric mean on %s", analyses_results(group)->run.cpu);
        array_for_each (const CellMean, row, means)
            block_add(
                table, say_cell(&page, row->cell),
                say_mean(group, row->mean, document, say_estimate(document, &row->mean.change)));
        block_keep(table, MOST_MEANS);
    }
}
