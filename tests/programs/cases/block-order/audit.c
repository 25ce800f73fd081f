#include "audit.h"
/* Written with the usual case as the 'then' arm of each test. */
void audit(const struct record *r, int n, struct tally *t, uint8_t *marks)
{
    for (int i = 0; i < n; i++, r++, marks += 4) {
        if (r->delta < 0)
            marks[0] = 1;
        else
            t->refunds++;
        if (r->kind == 7)
            marks[1] = 2;
        else
            t->plain++;
        if (r->zone == 3)
            marks[2] = 3;
        else
            t->home++;
        if (!r->note)
            marks[3] = 4;
        else
            t->unnoted++;
    }
}
