// LLVM's statistics: the stack traffic first, since the largest counts are only bookkeeping.
#include "reports/analysis/statistics.h"
#include "matrix/each.h"
#include "reports/pages/figures.h"
#include "reports/pages/phrases.h"

#include <math.h>

enum { MOST_BOOKKEEPING = 6 };

static Block *add_table(Document *document, const char *title, gboolean compared)
{
    Block *table = document_table(document, compared ? "rrrl" : "rl");
    if (compared)
        block_add(table, "before", "after", "change", title, NULL);
    else
        block_add(table, "count", title, NULL);
    return table;
}

static void add_row(Document *document, Block *table, const StatisticChange *row, gboolean compared)
{
    if (compared)
        block_add(table, say_count(document, row->base_count), NULL);
    block_add(table, say_count(document, row->count), NULL);
    if (compared)
        block_add(table,
                  say_ratio(document, row->base_count > 0 ? row->count / row->base_count : NAN),
                  NULL);
    block_add(table, code(document, row->name), NULL);
}

// There is no density when a side lacks one of its terms, since that side may be an excerpt.
static void add_density(Document *document, const GArray *changes, gboolean compared)
{
    double base_accesses = 0, accesses = 0, base_size = NAN, size = NAN;
    array_for_each (const StatisticChange, row, changes) {
        if (row->kind == STATISTIC_COST) {
            base_accesses += row->base_count;
            accesses += row->count;
        } else if (row->kind == STATISTIC_SIZE) {
            base_size = row->base_count;
            size = row->count;
        }
    }
    const double base_density = 100 * base_accesses / base_size, density = 100 * accesses / size;
    Block *paragraph = document_paragraph(document, NULL);
    if (isfinite(density) && (!compared || isfinite(base_density)))
        block_say(paragraph,
                  "That is %.1f stack accesses inserted or folded per 100 instructions printed%s.",
                  density, compared ? say(document, ", against %.1f before", base_density) : "");
    block_add(paragraph, "These count places in the code: one costs time only where it runs often.",
              NULL);
}

static void add_bookkeeping(Document *document, const GArray *changes, gboolean compared)
{
    Block *table = add_table(
        document, compared ? "other statistics that changed most" : "largest other statistics",
        compared);
    guint count = 0;
    array_for_each (const StatisticChange, row, changes)
        if (row->kind == STATISTIC_BOOKKEEPING && row->count != row->base_count &&
            count++ < MOST_BOOKKEEPING)
            add_row(document, table, row, compared);
    if (count)
        document_paragraph(document, "Those count the compiler's own work, not the program's.");
    else if (compared)
        document_paragraph(document, "No other statistic changed.");
}

void statistics_add(Document *document, const GArray *before, const GArray *after)
{
    const gboolean compared = before != NULL;
    g_autoptr(GArray) changes = statistics_compare(before, after);
    if (changes->len == 0)
        return;
    Block *table = add_table(document, "in the generated code", compared);
    gboolean unlisted = FALSE;
    array_for_each (const StatisticChange, row, changes) {
        unlisted |= compared && isnan(row->base_count + row->count);
        if (row->kind != STATISTIC_BOOKKEEPING)
            add_row(document, table, row, compared);
    }
    if (g_array_index(changes, StatisticChange, 0).kind == STATISTIC_COST)
        add_density(document, changes, compared);
    else
        document_paragraph(document, "No spills or reloads are listed.");
    add_bookkeeping(document, changes, compared);
    if (unlisted)
        document_paragraph(document, "A statistic that one side does not list was 0 there, unless "
                                     "the text was cut or that version of LLVM lacks it.");
}
