// One comparison's ratio in each experiment run.
#include "reports/drawings/chart.h"
#include "reports/drawings/drawings.h"

#include <math.h>

enum { FOOTER = 18, MOST_LABELS = 20 };

static void put_point(GString *out, const Track *track, guint index, Scale scale)
{
    const Point *point = track_point(track, index);
    const Judgement *judged = &point->comparison.judgement;
    const double x = chart_x(index, track->points->len), y = chart_y(scale, log(judged->ratio));
    const gboolean changed = point->changed_from != NO_INDEX;
    g_string_append_printf(
        out,
        "<path d=\"M%.1f %.1fV%.1f\" stroke=\"currentColor\"/><circle cx=\"%.1f\" cy=\"%.1f\" "
        "r=\"3\" fill=\"currentColor\"/>",
        x, chart_y(scale, isnan(judged->high) ? INFINITY : log(judged->high)),
        chart_y(scale, isnan(judged->low) ? -INFINITY : log(judged->low)), x, y);
    if (changed)
        g_string_append_printf(
            out,
            "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"8\" fill=\"none\" stroke-width=\"2\" "
            "stroke=\"var(--%s)\"/>",
            x, y,
            judged->ratio >
                    track_point(track, (guint)point->changed_from)->comparison.judgement.ratio
                ? "bad"
                : "good");
    if (index % (track->points->len / MOST_LABELS + 1) == 0)
        g_string_append_printf(out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%u</text>", x,
                               CHART_HEIGHT + FOOTER - 4, point->column);
}

void draw_track(Document *document, const Track *track)
{
    if (!document->wants_drawings)
        return;
    Scale scale = SMALLEST_SCALE;
    for (guint i = 0; i < track->points->len; i++) {
        // One run of few rounds must not flatten the rest.
        const Judgement *judged = &track_point(track, i)->comparison.judgement;
        const double centre = log(judged->ratio), most = 0.1;
        scale = scale_with(scale_with(scale, fmax(log(judged->low), centre - most)),
                           fmin(log(judged->high), centre + most));
    }
    g_autoptr(GString) out = chart_open("The ratio in each run", FOOTER);
    chart_rule(out, document, scale, 1, "none");
    const double latest = track_point(track, track->points->len - 1)->comparison.judgement.ratio;
    if (fabs(chart_y(scale, log(latest)) - chart_y(scale, 0)) > CHART_MARGIN)
        chart_rule(out, document, scale, latest, "4 3");
    for (guint i = 0; i < track->points->len; i++)
        put_point(out, track, i, scale);
    chart_close(out, document,
                "The ratio and its interval, run by run; higher is worse. A ring marks a change.");
}
