#include "reports/analysis/effects.h"

#include "matrix/each.h"

#include <math.h>

static double text_bytes(const Analysis *analysis, guint cell)
{
    return analysis_outcome(analysis, cell)->text_bytes;
}

static double mean_ratio(const Analysis *analysis, const Step *step,
                         double (*figure)(const Analysis *, guint))
{
    double sum = 0;
    pointers_for_each (const Comparison, comparison, step->comparisons)
        sum += log(figure ? figure(analysis, comparison->pair.cell) /
                                figure(analysis, comparison->pair.base)
                          : comparison->judgement.ratio);
    return exp(sum / step->comparisons->len);
}

Effect effect_of(const Analysis *analysis, const Step *step)
{
    Effect effect = {.metric = mean_ratio(analysis, step, NULL),
                     .compile = mean_ratio(analysis, step, analysis_compile_seconds),
                     .text = mean_ratio(analysis, step, text_bytes),
                     .memory = mean_ratio(analysis, step, analysis_rss_bytes)};
    for (int showing = 0; showing < SHOWING_COUNT; showing++)
        effect.by_showing[showing] = (Spread){0, 0, 0, NAN, NAN, NAN, NAN};
    pointers_for_each (const Comparison, comparison, step->comparisons) {
        Spread *spread = &effect.by_showing[comparison_showing(comparison)];
        const double ratio = comparison->judgement.ratio;
        spread->count++;
        spread->least = fmin(spread->least, ratio);
        spread->most = fmax(spread->most, ratio);
        const LayoutState state = comparison->layout.state;
        if (state >= LAYOUT_UNDECIDED) {
            spread->shifted++;
            spread->least_shifted = fmin(spread->least_shifted, comparison->layout.min);
            spread->most_shifted = fmax(spread->most_shifted, comparison->layout.max);
        }
        spread->unchecked += comparison_may_be_luck(analysis, comparison) ? 1 : 0;
        effect.identical += comparison->method == METHOD_IDENTICAL;
    }
    return effect;
}
