#include "matrix/search/groups.h"

// NOLINTNEXTLINE(misc-no-recursion): each call halves the group.
static gboolean look_into(guint first, guint count, GroupTest test, void *data, GArray *found)
{
    const Answer answer = test(data, first, count);
    if (count == 1 && answer == ANSWER_YES)
        g_array_append_val(found, first);
    if (count == 1 || answer == ANSWER_NO || answer == ANSWER_STOP)
        return answer != ANSWER_STOP;
    return look_into(first, count / 2, test, data, found) &&
           look_into(first + count / 2, count - count / 2, test, data, found);
}

GArray *groups_find(guint count, guint group_size, GroupTest test, void *data)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint first = 0; first < count; first += group_size)
        if (!look_into(first, MIN(group_size, count - first), test, data, found))
            return NULL;
    return g_steal_pointer(&found);
}
