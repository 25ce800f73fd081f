#include "matrix/search/subset.h"

#include "matrix/search/middle.h"

typedef struct {
    guint count;
    gboolean *found;
    SubsetTest test;
    void *data;
} Narrowing;

// What was found so far, with the first `length` items.
static Answer test_prefix(void *data, guint length)
{
    const Narrowing *narrowing = data;
    g_autofree gboolean *chosen = g_new0(gboolean, narrowing->count + 1);
    for (guint i = 0; i < narrowing->count; i++)
        chosen[i] = i < length || narrowing->found[i];
    return narrowing->test(narrowing->data, chosen);
}

// A stretch that could not be split by prefixes may yet lose members one at a time.
static gboolean prune(const Narrowing *narrowing)
{
    for (guint i = 0; i < narrowing->count; i++) {
        if (!narrowing->found[i])
            continue;
        narrowing->found[i] = FALSE;
        const Answer answer = test_prefix((void *)narrowing, 0);
        if (answer == ANSWER_STOP)
            return FALSE;
        narrowing->found[i] = answer != ANSWER_YES;
    }
    return TRUE;
}

// The last item of the shortest prefix with the loss is needed. The rest lie before it.
gboolean *subset_narrow(guint count, SubsetTest test, void *data)
{
    g_autofree gboolean *found = g_new0(gboolean, count + 1);
    Narrowing narrowing = {count, found, test, data};
    gboolean is_exact = TRUE;
    for (guint high = count; high > 0;) {
        guint low = 0, middle = 0;
        for (Answer answer; (answer = middle_ask(low, high, test_prefix, &narrowing, &middle)) !=
                            ANSWER_UNTESTABLE;) {
            if (answer == ANSWER_STOP)
                return NULL;
            if (answer == ANSWER_YES)
                high = middle;
            else
                low = middle;
        }
        is_exact &= high - low == 1;
        for (; high > low; high--)
            found[high - 1] = TRUE;
        const Answer alone = high ? test_prefix(&narrowing, 0) : ANSWER_YES;
        if (alone == ANSWER_STOP)
            return NULL;
        if (alone == ANSWER_YES)
            break;
        is_exact &= alone == ANSWER_NO;
    }
    return is_exact || prune(&narrowing) ? g_steal_pointer(&found) : NULL;
}
