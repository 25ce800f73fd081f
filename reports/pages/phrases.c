#include "reports/pages/phrases.h"
#include "matrix/pattern.h"

#include <math.h>
#include <string.h>

enum { MOST_NAMED = 4, LONGEST_NAME = 48, LONGEST_LABEL = 18 };
// From here on a factor reads better than a percentage.
#define FACTOR_FROM 2.0
#define ROUNDING_ERROR 1e-9

static int decimals_for(double value)
{
    return fabs(value) < 9.995 ? 2 : fabs(value) < 99.95 ? 1 : 0;
}

const char *say_seconds(Document *document, double seconds)
{
    if (isnan(seconds))
        return "-";
    if (seconds == 0)
        return "0 ms";
    // Down to a tenth, milliseconds stay, as the other times of a run have them.
    static const struct {
        double least, in_second;
        const char *name;
    } units[] = {{0.9995, 1, "s"}, {0.9995e-4, 1e3, "ms"}, {0.9995e-6, 1e6, "us"}, {0, 1e9, "ns"}};
    gsize unit = 0;
    while (fabs(seconds) < units[unit].least)
        unit++;
    const double value = seconds * units[unit].in_second;
    return say(document, "%.*f %s", decimals_for(value), value, units[unit].name);
}

const char *say_bytes(Document *document, double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    if (isnan(bytes))
        return "-";
    gsize unit = 0;
    for (; bytes >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        bytes /= 1000;
    return say(document, "%.*f %s", unit ? decimals_for(bytes) : 0, bytes, units[unit]);
}

const char *say_count(Document *document, double count)
{
    if (isnan(count))
        return "-";
    g_autoptr(GString) text = g_string_new(say(document, "%.0f", count));
    for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    return say(document, "%s", text->str);
}

static const char *say_ratio_finely(Document *document, double ratio, gboolean as_factor,
                                    int more_decimals)
{
    const double percent = 100 * (ratio - 1);
    if (isnan(ratio))
        return "-";
    if (ratio >= 1000)
        return "over 1000x";
    // "-100%" would be no time at all.
    more_decimals += ratio > 0 && ratio <= 0.005;
    if (as_factor)
        return say(document, "%.*fx", decimals_for(ratio) + more_decimals, ratio);
    return fabs(percent) < 0.05 && !more_decimals
               ? "0.0%"
               : say(document, "%+.*f%%", (fabs(percent) < 9.95) + more_decimals, percent);
}

const char *say_ratio(Document *document, double ratio)
{
    return say_ratio_finely(document, ratio, ratio >= FACTOR_FROM, 0);
}

const char *say_bounds(Document *document, const Judgement *judgement)
{
    if (judgement_is_vague(judgement))
        return "too few rounds";
    const int more =
        strcmp(say_ratio(document, judgement->low), say_ratio(document, judgement->high)) == 0;
    // Both ends are in the unit of the estimate.
    const gboolean as_factor = judgement->ratio >= FACTOR_FROM;
    return say(document, "%s to %s", say_ratio_finely(document, judgement->low, as_factor, more),
               say_ratio_finely(document, judgement->high, as_factor, more));
}

const char *say_estimate(Document *document, const Judgement *judgement)
{
    if (isnan(judgement->ratio))
        return "";
    return say(document, "%s (%s)", say_ratio(document, judgement->ratio),
               say_bounds(document, judgement));
}

const char *say_range(Document *document, double low, double high)
{
    const char *from = say_ratio(document, low), *to = say_ratio(document, high);
    return strcmp(from, to) == 0 ? from : say(document, "%s to %s", from, to);
}

const char *say_share(Document *document, double share)
{
    return say(document, "%.0f%%", floor(100 * share + ROUNDING_ERROR));
}

const char *say_part(Document *document, double part)
{
    return part + ROUNDING_ERROR < 1 ? say_share(document, part) : "all";
}

const char *say_number_of(Document *document, guint count, const char *noun)
{
    return say(document, "%u %s%s", count, noun, count == 1 ? "" : "s");
}

const char *say_both(Document *document, const char *first, const char *second)
{
    return first && second ? say(document, "%s %s", first, second) : first ? first : second;
}

const char *say_capitalised(Document *document, const char *text)
{
    return say(document, "%c%s", g_ascii_toupper(*text), text + 1);
}

// Where more is better, the figure itself moves the other way, and by another amount.
static const char *say_turned_over(const Page *page, double ratio)
{
    const Metric *metric = page->analysis->metric;
    const double percent = 100 * fabs(1 / ratio - 1);
    if (!metric->higher_is_better)
        return "";
    return say(page->document, "; %.*f%% %s %s", percent < 9.95 || (ratio > 1 && percent > 99),
               percent, ratio > 1 ? "lower" : "higher",
               metric->printed.unit ? metric->printed.unit : "figure");
}

const char *say_change(const Page *page, const Judgement *judgement)
{
    const gboolean up = judgement->ratio > 1, as_factor = judgement->ratio >= FACTOR_FROM;
    const MetricWords *words = &page->analysis->metric->words;
    const char *word = up ? words->worse : words->better;
    double size = judgement->ratio, least = judgement->low, most = judgement->high;
    if (!as_factor) {
        size = 100 * fabs(size - 1);
        least = 100 * (up ? judgement->low - 1 : 1 - judgement->high);
        most = 100 * (up ? judgement->high - 1 : 1 - judgement->low);
    }
    int decimals = size < 9.95 || as_factor;
    // The bounds must not round to each other, nor to "no change".
    while (decimals < 2 && fmin(most - least, 2 * (least - as_factor)) < pow(10, -decimals))
        decimals++;
    return say(page->document, "%.*f%s %s (%.*f to %.*f%s)", decimals, size, as_factor ? "x" : "%",
               word, decimals, least, decimals, most, say_turned_over(page, judgement->ratio));
}

const char *say_metric(const Page *page)
{
    const MetricWords *words = &page->analysis->metric->words;
    if (!words->noun)
        return "";
    return say(page->document, " in %s",
               words->is_code ? code(page->document, words->noun) : words->noun);
}

const char *say_metric_name(const Page *page)
{
    const Metric *metric = page->analysis->metric;
    return metric->words.is_code ? code(page->document, metric->name) : metric->name;
}

const char *say_level(const Page *page, guint axis, int level)
{
    const Grid *grid = page->analysis->results->grid;
    const char *name = grid_level_name(grid, axis, level);
    return code(page->document, grid_has_only_variants(grid)
                                    ? name
                                    : say(page->document, "%s=%s", grid_axis(grid, axis)->name,
                                          *name ? name : "\"\""));
}

const char *say_cell(const Page *page, guint cell)
{
    return code(page->document, grid_cell_name(page->analysis->results->grid, cell));
}

const char *say_cells(const Page *page, const GArray *cells)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < cells->len; i++)
        g_ptr_array_add(names, i < MOST_NAMED
                                   ? (gpointer)say_cell(page, g_array_index(cells, guint, i))
                                   : NULL);
    return say_list(page->document, names, "and", MOST_NAMED);
}

const char *say_pair(const Page *page, Pair pair, const Judgement *judgement)
{
    return say(page->document, "%s is %s%s than %s", say_cell(page, pair.cell),
               say_change(page, judgement), say_metric(page), say_cell(page, pair.base));
}

const char *say_conditions(const Page *page, const Finding *finding)
{
    const Grid *grid = page->analysis->results->grid;
    g_autoptr(GPtrArray) conditions = g_ptr_array_new();
    for (guint axis = 0; axis < grid->axes->len; axis++) {
        const gboolean *allowed = finding->levels->pdata[axis];
        g_autoptr(GPtrArray) levels = g_ptr_array_new();
        for (int level = 0; allowed && level < (int)grid_axis(grid, axis)->levels->len; level++)
            if (allowed[level] && finding_is_seen_with(grid, finding, axis, level))
                g_ptr_array_add(levels,
                                (gpointer)(levels->len ? code(page->document,
                                                              grid_level_name(grid, axis, level))
                                                       : say_level(page, axis, level)));
        if (levels->len)
            g_ptr_array_add(conditions,
                            (gpointer)say_list(page->document, levels, "or", G_MAXUINT));
    }
    return say_list(page->document, conditions, "and", G_MAXUINT);
}

const char *say_step(const Page *page, const Comparison *comparison, gboolean at_most)
{
    const Grid *grid = page->analysis->results->grid;
    const guint axis = (guint)comparison->pair.axis;
    const int from = grid_cell(grid, comparison->pair.base)->levels[axis];
    const gboolean obvious = from == 0 && strcmp(grid_level_name(grid, axis, from), "off") == 0;
    return say(page->document, "%s is %s%s%s%s%s",
               say_level(page, axis, grid_cell(grid, comparison->pair.cell)->levels[axis]),
               at_most ? "up to " : "", say_change(page, &comparison->judgement), say_metric(page),
               obvious ? "" : " than ", obvious ? "" : say_level(page, axis, from));
}

const char *say_step_when(const Page *page, const Finding *finding)
{
    const char *conditions = say_conditions(page, finding);
    return say(page->document, "%s%s%s",
               say_step(page, finding->strongest, finding_varies(finding)),
               *conditions ? " when " : "", conditions);
}

const char *say_baseline(const Page *page)
{
    return page->analysis->assessment->baseline == page->analysis->results->run.baseline
               ? "the baseline"
               : "the stand-in baseline";
}

const char *say_baseline_label(const Page *page)
{
    return say_baseline(page) + strlen("the ");
}

const char *say_verdict(const Page *page, const Comparison *comparison)
{
    const Verdict verdict = comparison->judgement.verdict;
    const char *name = verdict_names[verdict];
    if (comparison->method == METHOD_IDENTICAL)
        return "same binary";
    if (comparison->layout.state == LAYOUT_EXPLAINS)
        return say(page->document, "%s by luck", name);
    if (comparison->layout.casts_doubt)
        return say(page->document, "%s, maybe by luck", name);
    return verdict_is_change(verdict)
               ? tone(page->document, verdict == VERDICT_SLOWER ? TONE_BAD : TONE_GOOD, name)
               : name;
}

const char *say_verdict_in_context(const Page *page, const Comparison *comparison)
{
    const char *verdict = say_verdict(page, comparison);
    return analysis_hides_regression(page->analysis, comparison)
               ? say(page->document, "%s, but %s", verdict,
                     tone(page->document, TONE_BAD, "regressed"))
               : verdict;
}

const char *say_regressed_legend(const Page *page)
{
    return say(page->document,
               "A cell that regressed is %s than a neighbour, which differs from it in one level.",
               page->analysis->metric->words.worse);
}

// C++ names run to pages. Their ends tell most, and report.json has them whole.
const char *say_shortened(Document *document, const char *name, glong longest)
{
    const glong length = g_utf8_strlen(name, -1);
    if (length <= longest)
        return name;
    g_autoptr(GString) brief = g_string_new(NULL);
    int depth = 0;
    for (const char *c = name; *c; c++) {
        const gboolean is_operator = depth == 0 && pattern_matches("operator[-<>=(]*$", brief->str);
        if (!is_operator && (*c == '>' || *c == ')') && depth > 0 && --depth == 0)
            g_string_append(brief, "..");
        if (depth == 0)
            g_string_append_c(brief, *c);
        depth += !is_operator && (*c == '<' || *c == '(');
    }
    const glong excess = g_utf8_strlen(brief->str, -1) - longest;
    return excess > 0 ? say(document, "..%s", g_utf8_offset_to_pointer(brief->str, excess + 2))
                      : say(document, "%s", brief->str);
}

const char *say_symbol(Document *document, const char *name)
{
    return code(document, say_shortened(document, name, LONGEST_NAME));
}

Sides say_sides(const Page *page, const Comparison *comparison)
{
    const Pair *pair = &comparison->pair;
    const Grid *grid = page->analysis->results->grid;
    if (pair->axis == NO_INDEX)
        return (Sides){"before", "after"};
    const Sides levels = {
        say_level(page, (guint)pair->axis, grid_cell(grid, pair->base)->levels[pair->axis]),
        say_level(page, (guint)pair->axis, grid_cell(grid, pair->cell)->levels[pair->axis])};
    return MAX(strlen(levels.base), strlen(levels.cell)) <= LONGEST_LABEL
               ? levels
               : (Sides){"before", "after"};
}

const char *say_metric_value(const Page *page, double value)
{
    Document *document = page->document;
    const Metric *metric = page->analysis->metric;
    if (metric->unit == IN_SECONDS || isnan(value))
        return say_seconds(document, value);
    if (metric->unit == IN_NANOSECONDS)
        return value >= 1e5 && value < 0.9995e6 ? say(document, "%.0f us", value / 1e3)
                                                : say_seconds(document, value / 1e9);
    return say_both(document,
                    metric->unit == IN_EVENTS || value >= 99.95 ? say_count(document, value)
                                                                : say(document, "%#.3g", value),
                    metric->printed.unit);
}
