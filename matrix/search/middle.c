#include "matrix/search/middle.h"

Answer middle_ask(guint low, guint high, PointTest test, void *data, guint *point)
{
    const int middle = (int)(low + high) / 2, width = (int)(high - low);
    g_autofree gboolean *tried = g_new0(gboolean, high - low + 1);
    // What is broken tends to come in a stretch, so a first pass leaps before a second walks.
    for (int leaps = 1; leaps >= 0; leaps--)
        for (int distance = 0; distance < width; distance += leaps ? distance + 1 : 1)
            for (int side = 1; side >= -1; side -= 2) {
                const int at = middle + side * distance;
                if (at <= (int)low || at >= (int)high || tried[at - (int)low])
                    continue;
                tried[at - (int)low] = TRUE;
                const Answer answer = test(data, *point = (guint)at);
                if (answer != ANSWER_UNTESTABLE)
                    return answer;
            }
    return ANSWER_UNTESTABLE;
}
