// Which losses are one bug, and how bugs are ranked and set apart.
#include "reports/analysis/bugs.h"
#include "matrix/each.h"
#include "reports/bug/index.h"
#include "reports/document/render.h"
#include "tests/support/listings.h"
#include "tests/support/synthetic.h"
#include "tests/test.h"

#define NEXT "2 10 add $0x4,%rdi; 2 10 cmp %rdi,%rsi; 2 10 jne @0; 5 0 ret"
#define PLAIN "f:; 3 100 mov (%rdi),%eax; 3 100 add %eax,%edx;" NEXT
#define DIVIDING "f:; 3 1 mov (%rdi),%eax; 3 1 cltd; 3 9 idiv %ecx; 3 2000 add %eax,%edx;" NEXT
#define FILLING "f:; 3 5 rep stos %rax,%es:(%rdi); 4 900 mov %rax,(%rdx);" NEXT
#define UNKNOWN "f:; 3 900 mov (%rdi),%eax; 3 900 add %eax,%edx;" NEXT

// What the searches have found of one loss. Only the listing is needed.
typedef struct {
    const char *listing, *cure, *pass, *compiler;
    gboolean is_cure_only_likely, is_work_lost;
    int case_bytes;
    double newer[2]; // the ratios of GCC 13 against 12, and of 14 against 13
} Found;

static int add_search(Results *results, SearchKind kind)
{
    const int number = (int)((WorkloadResults *)results->workloads->pdata[0])->searches->len;
    results_add(results, TABLE_SEARCHES, (Place){0},
                &(SearchRecord){.number = number, .kind = kind, .cell = 1, .state = SEARCH_FOUND});
    return number;
}

static Results *results_of(const char *name, const Found *found)
{
    g_auto(MadePair) pair = made_pair_new("elf64-x86-64", (MadeCell){.listing = PLAIN},
                                          (MadeCell){.listing = found->listing});
    Results *results = pair.results;
    pair.results = results_new();
    WorkloadResults *workload = results->workloads->pdata[0];
    workload->record.name = name;
    workload->cells[1].outcome.compiler_version =
        g_intern_string(found->compiler ?: "gcc version 12.2.0");
    const int cure = add_search(results, SEARCH_CURE);
    parts_for_each (flag, found->cure, " ")
        results_add(
            results, TABLE_CULPRITS, (Place){0},
            &(Culprit){cure, flag,
                       .ruling = found->is_cure_only_likely ? RULING_UNSETTLED : RULING_PROVEN});
    if (found->pass)
        results_add(results, TABLE_CULPRITS, (Place){0},
                    &(Culprit){add_search(results, SEARCH_PASS), found->pass,
                               .removed = found->is_work_lost});
    if (found->case_bytes)
        results_add(results, TABLE_REDUCTIONS, (Place){0},
                    &(Reduction){add_search(results, SEARCH_REDUCE), .bytes = found->case_bytes});
    const int versions = add_search(results, SEARCH_COMPILERS);
    for (int i = 0; i < 2 && found->newer[i] > 0; i++)
        results_add(results, TABLE_CULPRITS, (Place){0},
                    &(Culprit){versions, "gcc",
                               .versions = text_of("gcc %d.1 against gcc %d.1", 13 + i, 12 + i),
                               .ratio = {found->newer[i], found->newer[i], found->newer[i]}});
    return results;
}

// The workloads are called a, b and c. Each bug is "a+b ", and bugs/README.md follows them.
static const char *describe_bugs(const Found *found)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)results_free);
    g_autoptr(GPtrArray) analyses = g_ptr_array_new_with_free_func((GDestroyNotify)analysis_free);
    for (guint i = 0; i < 3 && found[i].listing; i++) {
        g_ptr_array_add(all, results_of(text_of("%c", 'a' + i), &found[i]));
        g_ptr_array_add(analyses, analysis_new(all->pdata[i], 0));
    }
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(BugEntry));
    g_autoptr(GPtrArray) bugs = bugs_find(analyses, entries, NULL);
    const char *text = "";
    pointers_for_each (const Bug, bug, bugs) {
        g_auto(GStrv) names = bug_workloads(bug);
        g_autofree char *joined = g_strjoinv("+", names);
        text = text_of("%s%s ", text, joined);
    }
    g_autoptr(Document) index = bug_index_document(bugs);
    g_autofree char *markdown = render_markdown(index);
    return text_of("%s%s", text, markdown);
}

#define CURED DIVIDING, "-fno-gcse", .pass = "pre"

static const struct {
    Found found[3];
    const char *bugs, *said;
} runs[] = {
    {{{CURED}, {CURED}}, "a+b #", "lacks a proof of the cause and a short case"},
    {{{CURED, .case_bytes = 90}, {CURED}, {CURED, .case_bytes = 80}}, "c+a+b #", ""},
    {{{CURED}, {DIVIDING, "-fno-gcse", .pass = "pre2"}}, "a+b #", ""},
    // One flag, but another mechanism, or none that is known.
    {{{CURED}, {FILLING, "-fno-gcse", .pass = "pre"}}, "a b #", ""},
    {{{CURED}, {DIVIDING, "-fno-gcse", .pass = "fre"}}, "a b #", ""},
    {{{CURED}, {CURED, .is_work_lost = TRUE}}, "a b #", ""},
    {{{CURED}, {CURED, .compiler = "gcc version 13.1.0"}}, "a b #", ""},
    {{{DIVIDING, .cure = "-fno-gcse"}, {DIVIDING, .cure = "-fno-gcse"}}, "a b #", "the pass"},
    {{{UNKNOWN, "-fno-gcse", .pass = "pre"}, {UNKNOWN, "-fno-gcse", .pass = "pre"}}, "a b #", ""},
    // One mechanism, but no flag that was proven on all.
    {{{CURED}, {DIVIDING, "-fno-ivopts", .pass = "pre"}}, "a b #", ""},
    {{{CURED, .is_cure_only_likely = TRUE}, {CURED}}, "b a #", "lacks a proven cure"},
    {{{CURED}, {CURED, .is_cure_only_likely = TRUE}}, "a b #", ""},
    {{{DIVIDING, "-fno-gcse -fno-ivopts", .pass = "pre"},
      {CURED},
      {DIVIDING, "-fno-ivopts", .pass = "pre"}},
     "a+b c #",
     ""},
    // The readier comes first, then the larger, and last what a newer release has mended.
    {{{.listing = FILLING}, {.listing = DIVIDING}, {FILLING, .cure = "-fno-gcse"}}, "c b a #", ""},
    {{{CURED, .newer = {0.1}}, {.listing = FILLING}}, "b a #", "gone in gcc 13.1"},
    {{{CURED, .newer = {0.7}}, {.listing = FILLING}}, "a b #", ""},
    {{{CURED, .newer = {0.1, 10}}, {.listing = FILLING}}, "a b #", ""},
};

TEST_EACH(losses_are_one_bug_only_with_one_proven_cure_and_one_mechanism, runs)
{
    const char *text = describe_bugs(runs[_i].found);
    ck_assert_msg(g_str_has_prefix(text, runs[_i].bugs) && strstr(text, runs[_i].said), "%s", text);
}

static double second_slower(const char *cell_id)
{
    return g_str_equal(cell_id, "a=1") ? 1.1 : 1;
}

TEST(a_loss_by_alignment_luck_is_set_apart)
{
    g_autoptr(Results) results = synthetic_results("a=0,1", METHOD_SOLO);
    synthetic_rounds(results, TRIAL_SOLO, 6, second_slower);
    const double ratios[SHIFT_COUNT] = {1.1, 1, 0.91, 1};
    results->run.check_layout = TRUE;
    for (int heat = 40; heat < 64; heat++) {
        const Trial trial = {TRIAL_SOLO, heat % SHIFT_COUNT, .round = heat / SHIFT_COUNT,
                             .heat = heat};
        synthetic_trial(results, 0, trial, 1);
        synthetic_trial(results, 1, trial, ratios[trial.shift] + 0.0025 * (trial.round % 3 - 1));
    }
    g_autoptr(GPtrArray) analyses = analyses_new(results);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(BugEntry));
    g_autoptr(GPtrArray) bugs = bugs_find(analyses, entries, NULL);
    g_autoptr(Document) index = bug_index_document(bugs);
    g_autofree char *markdown = render_markdown(index);
    assert_has(markdown, "Bugs, best first ## Code alignment");
    assert_has(markdown, "| alignment | none |");
}
