#include "reports/pages/phrases.h"

#include "matrix/each.h"
#include "matrix/pattern.h"

#include <math.h>
#include <string.h>

enum { MOST_NAMED = 4, LONGEST_NAME = 48, LONGEST_LABEL = 18 };
// From here on a factor reads better than a percentage.
#define FACTOR_FROM 2.0
#define ROUNDING_ERROR 1e-9

// For three significant digits.
static int decimals_for(double value)
{
    return (fabs(value) < 9.995) + (fabs(value) < 99.95);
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
    if (first && second)
        return say(document, "%s %s", first, second);
    return first ? first : second;
}

const char *say_capitalised(Document *document, const char *text)
{
    return say(document, "%c%s", g_ascii_toupper(*text), text + 1);
}

const char *say_set(Document *document, guint set, const char *const *nouns)
{
    Block *named = document_draft(document);
    for (; set; set >>= 1, nouns++)
        block_add(named, set & 1 ? *nouns : NULL);
    return block_join(named, "and", G_MAXUINT);
}

// Where more is better, the figure itself moves the other way, and by another amount.
static const char *say_turned_over(const Page *page, double ratio)
{
    const Metric *metric = page->analysis->metric;
    const double percent = 100 * fabs(1 / ratio - 1);
    if (!metric->higher_is_better)
        return "";
    const char *unit = metric->printed.unit ? metric->printed.unit : "figure";
    return say(page->document, "; %.*f%% %s %s", percent < 9.95 || (ratio > 1 && percent > 99),
               percent, ratio > 1 ? "lower" : "higher", unit);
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
    if (grid_has_only_variants(grid))
        return code(page->document, name);
    return say(page->document, "`%s=%s`", grid_axis(grid, axis)->name, *name ? name : "\"\"");
}

const char *say_base_level(const Page *page, Pair pair)
{
    const int *levels = grid_cell(page->analysis->results->grid, pair.base)->levels;
    return say_level(page, (guint)pair.axis, levels[pair.axis]);
}

const char *say_cell_level(const Page *page, Pair pair)
{
    return say_base_level(page, (Pair){pair.cell, pair.base, pair.axis, FALSE});
}

const char *say_cell(const Page *page, guint cell)
{
    return code(page->document, grid_cell_name(page->analysis->results->grid, cell));
}

const char *say_cells(const Page *page, const GArray *cells)
{
    Block *names = document_draft(page->document);
    array_for_each (const guint, cell, cells)
        block_add(names, cell_index < MOST_NAMED ? say_cell(page, *cell) : "");
    return block_join(names, "and", MOST_NAMED);
}

const char *say_pair(const Page *page, Pair pair, const Judgement *judgement)
{
    return say(page->document, "%s is %s%s than %s", say_cell(page, pair.cell),
               say_change(page, judgement), say_metric(page), say_cell(page, pair.base));
}

// "with LTO", "with opt=-O2 or -O3"; NULL when it was seen at every level of the axis. A level that
// is not settled is not claimed.
static const char *say_condition(const Page *page, const Finding *finding, guint axis)
{
    static const char *const plain_words[][2] = {{"lto=on", "with LTO"},
                                                 {"lto=off", "without LTO"},
                                                 {"pgo=on", "with PGO"},
                                                 {"pgo=off", "without PGO"}};
    Document *document = page->document;
    const Grid *grid = page->analysis->results->grid;
    const guint count = grid_axis(grid, axis)->levels->len;
    Block *levels = document_draft(document);
    for (int level = 0; level < (int)count; level++)
        if (finding_is_seen_with(grid, finding, axis, level))
            block_add(levels, block_is_empty(levels)
                                  ? say_level(page, axis, level)
                                  : code(document, grid_level_name(grid, axis, level)));
    if (levels->texts->len == count)
        return NULL;
    const char *names = block_join(levels, "or", MOST_NAMED);
    for (gsize i = 0; i < G_N_ELEMENTS(plain_words) && count == 2; i++)
        if (strcmp(names, code(document, plain_words[i][0])) == 0)
            return plain_words[i][1];
    return say(document, "with %s", names);
}

const char *say_conditions(const Page *page, const Finding *finding)
{
    Block *conditions = document_draft(page->document);
    for (guint axis = 0; axis < finding->levels->len; axis++)
        if (axis != finding->step->axis)
            block_add(conditions, say_condition(page, finding, axis));
    return block_is_empty(conditions)
               ? ""
               : say(page->document, "%s, ", block_join(conditions, "and", G_MAXUINT));
}

const char *say_step_when(const Page *page, const Finding *finding)
{
    Document *document = page->document;
    const Step *step = finding->step;
    const char *text =
        say(document, "%s%s is %s%s%s", say_conditions(page, finding),
            say_level(page, step->axis, step->to), finding_varies(finding) ? "up to " : "",
            say_change(page, &finding->strongest->judgement), say_metric(page));
    const char *from = grid_level_name(page->analysis->results->grid, step->axis, step->from);
    return step->from == 0 && strcmp(from, "off") == 0
               ? text
               : say(document, "%s than %s", text, say_level(page, step->axis, step->from));
}

const char *say_loss_label(const Analysis *analysis, const Comparison *loss)
{
    return comparison_may_be_luck(analysis, loss) ? BAD("Unconfirmed loss:") : BAD("Regression:");
}

const char *say_baseline(const Page *page)
{
    return page->analysis->assessment->baseline == page->analysis->results->run.baseline
               ? "the baseline"
               : "the stand-in baseline";
}

const char *say_status(Document *document, Status status)
{
    return status_is_failure(status) ? tone(document, TONE_BAD, status_names[status])
                                     : status_names[status];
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
    if (!verdict_is_change(verdict))
        return name;
    return tone(page->document, verdict == VERDICT_SLOWER ? TONE_BAD : TONE_GOOD, name);
}

// C++ names run to pages. Their ends tell most, and report.json has them whole.
const char *say_shortened(Document *document, const char *name, glong longest)
{
    if (g_utf8_strlen(name, -1) <= longest)
        return name;
    // What lies in brackets, unless those are an operator's name.
    g_autofree char *emptied =
        pattern_replace("operator[-<>=]+(*SKIP)(*FAIL)|([<(])((?:[^<>()]++|[<(](?2)?[>)])++)([>)])",
                        name, "\\1..\\3");
    const char *brief = emptied ? emptied : name;
    const glong excess = g_utf8_strlen(brief, -1) - longest;
    return excess > 0 ? say(document, "..%s", g_utf8_offset_to_pointer(brief, excess + 2))
                      : say(document, "%s", brief);
}

const char *say_symbol(Document *document, const char *name)
{
    return code(document, say_shortened(document, name, LONGEST_NAME));
}

Sides say_sides(const Page *page, const Comparison *comparison)
{
    const Pair pair = comparison->pair;
    const Sides plain = {"before", "after"};
    if (pair.axis == NO_INDEX)
        return plain;
    const Sides levels = {say_base_level(page, pair), say_cell_level(page, pair)};
    return MAX(strlen(levels.base), strlen(levels.cell)) <= LONGEST_LABEL ? levels : plain;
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
