#include "matrix/search/breaks.h"

// NOLINTNEXTLINE(misc-no-recursion): each call narrows the range.
static gboolean look_between(const Timeline *timeline, guint low, guint high, GArray *breaks)
{
    const Answer differ = timeline->differ(timeline->data, low, high);
    if (differ != ANSWER_YES)
        return differ != ANSWER_STOP;
    guint middle = 0;
    const Answer works = middle_ask(low, high, timeline->works, timeline->data, &middle);
    if (works == ANSWER_UNTESTABLE)
        g_array_append_vals(breaks, &(Break){low, high}, 1);
    if (works != ANSWER_YES)
        return works != ANSWER_STOP;
    return look_between(timeline, low, middle, breaks) &&
           look_between(timeline, middle, high, breaks);
}

GArray *breaks_find(const Timeline *timeline, guint count, guint anchors)
{
    g_autoptr(GArray) breaks = g_array_new(FALSE, FALSE, sizeof(Break));
    anchors = MIN(anchors, count);
    guint previous = G_MAXUINT;
    for (guint i = 0; anchors > 1 && i < anchors; i++) {
        const guint point = (guint)((guint64)i * (count - 1) / (anchors - 1));
        const Answer works = timeline->works(timeline->data, point);
        if (works == ANSWER_STOP || (works == ANSWER_YES && previous != G_MAXUINT &&
                                     !look_between(timeline, previous, point, breaks)))
            return NULL;
        previous = works == ANSWER_YES ? point : previous;
    }
    return g_steal_pointer(&breaks);
}
