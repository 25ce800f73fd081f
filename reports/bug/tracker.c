#include "reports/bug/tracker.h"

#include "matrix/diagnosis/builds.h"
#include "matrix/diagnosis/code/operation.h"
#include "matrix/diagnosis/rules/rule.h"
#include "matrix/each.h"
#include "matrix/pattern.h"
#include "matrix/search/answer.h"
#include "matrix/search/found.h"

#include <string.h>

enum { MOST_MAJORS = 64 };
// GCC's Bugzilla, and GitHub.
enum { BUGZILLA_BYTES = 1000 * 1000, GITHUB_BYTES = 25 * 1000 * 1000 };

// The parts of a compiler, by their passes. The first that fits counts.
typedef struct {
    const char *passes; // globs
    const char *component;
    const char *label; // NULL for the back end's
} Part;

static const Part parts[] = {
    {"pgo-*", "gcov-profile", "PGO"},
    {"ipa-* tree-einline tree-fnsplit", "ipa", "llvm:optimizations"},
    {"*vector*", "tree-optimization", "vectorizers"},
    {"rtl-ira", "rtl-optimization", "llvm:regalloc"},
    {"rtl-expand x86-* aarch64-* *machine* *tailduplication branch-folder block-placement "
     "codegenprepare early-ifcvt peephole-opt select-optimize shrink-wrap",
     "target", NULL},
    {"rtl-*", "rtl-optimization", NULL},
    {"*", "tree-optimization", "llvm:optimizations"},
};

// NULL when neither a search nor the cause points to a pass.
static const Part *find_part(const Diagnosis *diagnosis)
{
    const Cause *root = diagnosis_root(diagnosis);
    const char *pass = diagnosis->pass;
    if (!pass && root)
        pass = cause_types[root->kind]->typical_pass;
    // Any pass can happen to steer the back end into a poor choice.
    if (diagnosis->proof == PROOF_PROVEN && root && root->rule &&
        rule_blames_selection(root->rule) &&
        !(diagnosis->found_pass && diagnosis->found_pass->ruling == RULING_PROVEN))
        pass = "rtl-expand";
    for (gsize i = 0; pass && i < G_N_ELEMENTS(parts); i++)
        if (globs_match(parts[i].passes, pass))
            return &parts[i];
    return NULL;
}

// 0 for another compiler.
static int gcc_major(const CellResults *cell)
{
    const Release release = release_of(cell->outcome.compiler_version);
    return release.family == FAMILY_GCC && release.major < MOST_MAJORS ? release.major : 0;
}

// GCC's releases that were timed with the slow cell's flags, a bit for each.
typedef struct {
    guint64 good, bad;
} Releases;

static guint64 bit_of(int major)
{
    return major > 0 && major < MOST_MAJORS ? G_GUINT64_CONSTANT(1) << major : 0;
}

// The other cells on the pair's axis.
static void add_cells(Releases *releases, const Topic *topic)
{
    const Analysis *analysis = topic->page.analysis;
    const Pair *pair = &topic->subject->pair;
    array_for_each (const Comparison, other, analysis->assessment->comparisons) {
        const int major = gcc_major(&analysis->workload->cells[other->pair.cell]);
        if (other->pair.base != pair->base || other->pair.axis != pair->axis ||
            pair->axis == NO_INDEX)
            continue;
        if (comparison_shares_finding(topic->subject, other))
            releases->bad |= bit_of(major);
        else if (comparison_is_much_smaller(topic->subject, other))
            releases->good |= bit_of(major);
    }
}

// The two ends of each step that has most of the loss.
static void add_searched(Releases *releases, const Topic *topic)
{
    const WorkloadResults *workload = topic->page.analysis->workload;
    const SearchRecord *search = searches_find(workload, &topic->subject->pair, SEARCH_COMPILERS);
    owned_for_each (const Culprit, step, search_culprits(workload, search)) {
        if (step->ratio.value > loss_limit(search->loss.value)) {
            releases->bad |= bit_of(culprit_majors(step).after);
            releases->good |= bit_of(culprit_majors(step).before);
        }
    }
}

// "[12/13 Regression]" lists the releases that have it, and says that the one before does not. So
// there is no tag unless that one was timed.
static const char *say_gcc_tag(const Topic *topic, gboolean regresses)
{
    if (!regresses || !gcc_major(topic->cell))
        return "";
    int first = gcc_major(topic->cell);
    Releases releases = {bit_of(gcc_major(topic->base)), bit_of(first)};
    add_cells(&releases, topic);
    add_searched(&releases, topic);
    while (first > 0 && !(releases.good & bit_of(first - 1)))
        first--;
    if (!(releases.bad & bit_of(first)))
        return "";
    const char *list = say(topic->page.document, "%d", first);
    for (int major = first + 1; major < MOST_MAJORS; major++)
        if (releases.bad & bit_of(major))
            list = say(topic->page.document, "%s/%d", list, major);
    return say(topic->page.document, "[%s Regression] ", list);
}

static const char *say_gcc_filing(const Topic *topic, gboolean regresses G_GNUC_UNUSED)
{
    const Part *part = find_part(topic->diagnosis);
    const char *component = part ? part->component : "middle-end";
    const char *keyword =
        topic->page.analysis->metric->runs_compiler ? "compile-time-hog" : "missed-optimization";
    return say(topic->page.document, "Suggested component: %s; keywords: %s%s", component, keyword,
               topic->cell->recipe.lto == LTO_OFF ? "" : ", lto");
}

// NULL unless the fault is in a back end that has a name.
static const char *back_end_of(const Topic *topic)
{
    const Part *part = find_part(topic->diagnosis);
    const Architecture *architecture = architecture_named(topic->cell->outcome.architecture);
    return part && !part->label && architecture ? architecture->llvm_name : NULL;
}

static const char *llvm_area_of(const Topic *topic)
{
    const Recipe *base = &topic->base->recipe, *cell = &topic->cell->recipe;
    if (base->bolt != cell->bolt)
        return "BOLT";
    // A title claims no more than was shown.
    if (topic->diagnosis->pass && back_end_of(topic))
        return back_end_of(topic);
    if (topic->base->outcome.compiler_version != topic->cell->outcome.compiler_version)
        return "clang";
    if (base->pgo != cell->pgo)
        return "PGO";
    return base->lto != cell->lto ? "LTO" : "clang";
}

static const char *say_llvm_tag(const Topic *topic, gboolean regresses)
{
    return say(topic->page.document, "[%s] %s", llvm_area_of(topic),
               regresses ? "Regression: " : "");
}

static const char *say_llvm_filing(const Topic *topic, gboolean regresses)
{
    Document *document = topic->page.document;
    const Part *part = find_part(topic->diagnosis);
    const Recipe *base = &topic->base->recipe, *cell = &topic->cell->recipe;
    const char *back_end = back_end_of(topic);
    if (base->bolt != cell->bolt)
        return "Suggested labels: BOLT";
    const char *const labels[] = {
        topic->page.analysis->metric->runs_compiler ? "slow-compile" : "missed-optimization",
        back_end ? say(document, "backend:%s", back_end) : NULL,
        part ? part->label : NULL,
        base->pgo != cell->pgo ? "PGO" : NULL,
        base->lto != cell->lto ? "LTO" : NULL,
        regresses ? "regression" : NULL};
    const char *text = say(document, "Suggested labels: %s", labels[0]);
    for (gsize i = 1; i < G_N_ELEMENTS(labels); i++)
        if (labels[i] && g_strcmp0(labels[i], labels[i - 1]) != 0)
            text = say(document, "%s, %s", text, labels[i]);
    return text;
}

// GitHub refuses .xz, which is what lets preprocessed C++ fit into Bugzilla.
static const Tracker trackers[FAMILY_COUNT] = {
    [FAMILY_GCC] = {"https://gcc.gnu.org/bugzilla/", "bugzilla.txt", "attachments.tar.xz",
                    BUGZILLA_BYTES, say_gcc_tag, say_gcc_filing},
    [FAMILY_CLANG] = {"https://github.com/llvm/llvm-project/issues", "issue.md",
                      "attachments.tar.gz", GITHUB_BYTES, say_llvm_tag, say_llvm_filing},
    [FAMILY_UNKNOWN] = {NULL, "issue.md", "attachments.tar.gz", GITHUB_BYTES, NULL, NULL},
};

// BOLT is LLVM's, whatever compiled the program, and other revisions or options are the program's
// own.
const Tracker *tracker_of(const CellResults *base, const CellResults *cell)
{
    if (recipes_differ_in_revision(&base->recipe, &cell->recipe) ||
        recipes_find_other_option(&base->recipe, &cell->recipe))
        return &trackers[FAMILY_UNKNOWN];
    const Tracker *tracker =
        &trackers[base->recipe.bolt != cell->recipe.bolt ? FAMILY_CLANG : cell_family(cell)];
    return tracker->address ? tracker : &trackers[FAMILY_UNKNOWN];
}

const char *say_release(Document *document, const CellResults *cell, gboolean in_full)
{
    const Release release = release_of(cell->outcome.compiler_version);
    if (!release.title)
        return NULL;
    return say(document, "%s %.*s", release.title, (int)strcspn(release.number, in_full ? "" : "."),
               release.number);
}
