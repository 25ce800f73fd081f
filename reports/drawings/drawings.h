// What is easier seen than read. Each adds a drawing, but only to a document that wants them; the
// classes that they use are styled in reports/document/style.css.
#pragma once

#include "matrix/stats/recommendation.h"
#include "reports/analysis/tracks.h"
#include "reports/pages/phrases.h"

void draw_track(Document *document, const Track *track);
void draw_matrix(const Page *page);
void draw_costs(const Page *page, const Recommendation *recommendation);
void draw_intervals(const Page *page);
void draw_rounds(const Page *page, const Comparison *comparison);
// `functions` are the comparison's FunctionChanges.
void draw_function_bars(const Page *page, const Comparison *comparison, const GPtrArray *functions);
