// One comparison's ratio in each round, so that drift and outliers show.
#include "reports/document/render.h"
#include "reports/drawings/drawings.h"

#include <math.h>

enum { WIDTH = 640, HEIGHT = 150, LEFT = 64, MARGIN = 10 };

typedef struct {
    double least, most; // log ratios
} Scale;

static double height_of(Scale scale, double log_ratio)
{
    return MARGIN + (HEIGHT - 2 * MARGIN) *
                        (scale.most - CLAMP(log_ratio, scale.least, scale.most)) /
                        (scale.most - scale.least);
}

static void put_dots(GString *out, const GArray *ratios, Scale scale, const char *fill)
{
    for (guint i = 0; i < ratios->len; i++)
        g_string_append_printf(
            out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\" fill=\"%s\" stroke=\"currentColor\"/>",
            LEFT + (WIDTH - LEFT) * (i + 0.5) / ratios->len,
            height_of(scale, g_array_index(ratios, double, i)), fill);
}

static void put_rule(GString *out, const Page *page, Scale scale, double ratio, const char *dashes)
{
    const double y = height_of(scale, log(ratio));
    g_string_append_printf(
        out,
        "<path d=\"M%d %.1fH%d\" stroke=\"var(--dim)\" stroke-dasharray=\"%s\"/><text x=\"%d\" "
        "y=\"%.1f\" text-anchor=\"end\">%s</text>",
        LEFT, y, WIDTH, dashes, LEFT - 6, y + 4, say_ratio(page->document, ratio));
}

void draw_rounds(const Page *page, const Comparison *comparison)
{
    const Assessment *assessment = page->analysis->assessment;
    const Judgement *judged = &comparison->judgement;
    if (!page->document->wants_drawings || comparison->method == METHOD_IDENTICAL ||
        isnan(judged->low))
        return;
    const CellResults *base = assessment_readings(assessment, comparison->pair.base),
                      *cell = assessment_readings(assessment, comparison->pair.cell);
    g_autoptr(GArray) counted =
        series_log_ratios(base, cell, assessment_series(assessment, assessment->method, AS_BUILT));
    g_autoptr(GArray) checks =
        assessment->method == METHOD_LOCKSTEP
            ? series_log_ratios(base, cell, assessment_series(assessment, METHOD_SOLO, AS_BUILT))
            : values_new();
    Scale scale = {-0.005, 0.005};
    for (guint i = 0; i < counted->len + checks->len; i++) {
        const double ratio = i < counted->len ? g_array_index(counted, double, i)
                                              : g_array_index(checks, double, i - counted->len);
        scale = (Scale){fmin(scale.least, ratio), fmax(scale.most, ratio)};
    }

    g_autoptr(GString) out = g_string_new(NULL);
    const double top = height_of(scale, log(judged->high));
    g_string_printf(out,
                    "<figure><svg width=\"%d\" viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"The "
                    "ratio in each round\">"
                    "<rect x=\"%d\" y=\"%.1f\" width=\"%d\" height=\"%.1f\" fill=\"var(--line)\" "
                    "opacity=\".5\"/>",
                    WIDTH, WIDTH, HEIGHT, LEFT, top, WIDTH - LEFT,
                    height_of(scale, log(judged->low)) - top);
    put_rule(out, page, scale, 1, "none");
    if (fabs(height_of(scale, judged->estimate.mean) - height_of(scale, 0)) > MARGIN)
        put_rule(out, page, scale, judged->ratio, "4 3");
    put_dots(out, checks, scale, "none");
    put_dots(out, counted, scale, "currentColor");
    html_append(g_string_append(out, "</svg><figcaption>"),
                say(page->document,
                    "%s against %s, round by round. Filled dots are the judged rounds%s, and the "
                    "band is the interval.",
                    say_cell(page, comparison->pair.cell), say_cell(page, comparison->pair.base),
                    checks->len ? ", hollow ones the solo cross-checks" : ""));
    document_drawing(page->document, g_string_append(out, "</figcaption></figure>")->str);
}
