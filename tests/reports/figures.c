#include "reports/pages/figures.h"
#include "reports/analysis/passes.h"
#include "reports/document/render.h"
#include "tests/test.h"

// From "name=value,name=value".
static GArray *figures_of(const char *text)
{
    if (!text)
        return NULL;
    GArray *figures = figures_new();
    g_auto(GStrv) parts = g_strsplit_set(text, ",=", -1);
    for (char **part = parts; *part; part += 2)
        figures_add(figures, part[0], g_ascii_strtod(part[1], NULL));
    return figures;
}

typedef struct {
    const char *before, *after, *sentence;
} Case;

static void check_sentence(const Case *given,
                           const char *(*say_it)(Document *, const GArray *, const GArray *))
{
    g_autoptr(Document) document = document_new();
    g_autoptr(GArray) before = figures_of(given->before);
    g_autoptr(GArray) after = figures_of(given->after);
    document_paragraph(document, say_it(document, before, after));
    g_autofree char *text = render_markdown(document);
    ck_assert_str_eq(g_strchomp(text), given->sentence);
}

static const Case causes[] = {
    {"a=0.01,b=1", "a=0.35,b=1.16", "`a` accounts for 68% of the growth (10 ms to 350 ms)."},
    {"a=2,b=1", "b=1.2", "`a` accounts for all of the saving (2.00 s to 0 ms)."},
    {"c=9", "a=2,b=2,c=10", "`a` and `b` together account for 80% of the growth (0 ms to 4.00 s)."},
    {"a=0.01", "a=0.03", ""},
    {"a=0.0021,b=0.0113", "a=0.0191,b=0.0113",
     "`a` accounts for all of the growth (2 ms to 19 ms)."},
    {"a=6,b=4", "a=12,b=8", ""},
};

static const char *say_cause_of(Document *document, const GArray *before, const GArray *after)
{
    g_autoptr(GArray) changes = passes_compare(before, after);
    return say_pass_cause(document, changes);
}

TEST_EACH(a_pass_is_blamed_only_when_it_stands_out, causes)
{
    check_sentence(&causes[_i], say_cause_of);
}

static const Case readings[] = {
    {"cycles=1000,instructions=2000,branch-misses=10",
     "cycles=1500,instructions=3000,branch-misses=30",
     "IPC went from 2.00 to 2.00, with cycles +50% and instructions +50%: mainly more "
     "instructions."},
    {"cycles=1000,instructions=2000,branch-misses=10",
     "cycles=1250,instructions=2000,branch-misses=20",
     "IPC went from 2.00 to 1.60, with cycles +25% and instructions 0.0%: mainly slower "
     "instructions. Branch misses, at 15 cycles each, account for 60% of the change."},
    {"cycles=1e6,instructions=2e6,branch-misses=10,stalled-cycles-backend=9",
     "cycles=2e6,instructions=2e6,branch-misses=90,stalled-cycles-backend=9",
     "IPC went from 2.00 to 1.00, with cycles 2.00x and instructions 0.0%: mainly slower "
     "instructions."},
    {NULL, "cycles:u=100,instructions:u=50,stalled-cycles-backend:u=70",
     "IPC is 0.50. Back-end stalls account for 70% of the cycles."},
    {NULL,
     "cpu_atom/cycles/u=nan,cpu_atom/instructions/u=7,cpu_core/cycles/u=10,cpu_core/instructions:u/"
     "=30",
     "On `cpu_core`, IPC is 3.00."},
    {NULL, "cycles=100,instructions:u=50", ""},
    {"cycles=nan,instructions=50", "cycles=100,instructions=50", ""},
};

TEST_EACH(counters_are_read_only_as_far_as_they_go, readings)
{
    check_sentence(&readings[_i], say_counter_reading);
}

TEST(spills_rank_above_larger_bookkeeping)
{
    g_autoptr(Document) document = document_new();
    g_autoptr(GArray) before =
        figures_of("isel - Number of tries=100,regalloc - Number of spills inserted=10,"
                   "asm-printer - Number of machine instrs printed=200");
    g_autoptr(GArray) after =
        figures_of("isel - Number of tries=9000,regalloc - Number of spills inserted=30,"
                   "asm-printer - Number of machine instrs printed=300");
    statistics_add(document, before, after);
    g_autofree char *text = render_markdown(document);
    assert_has(text, "| 10 | 30 | 3.00x | `regalloc - Number of spills inserted` |");
    ck_assert(strstr(text, "spills inserted") < strstr(text, "tries"));
}
