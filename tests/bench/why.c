// Causes, cures and the time that `why` takes, on programs whose answers are known. A case is a
// folder with experiment.cfg and answer.json; CASES='a b' in the environment picks some.
#include "matrix/each.h"
#include "matrix/options/price.h"
#include "matrix/stats/interest.h"
#include "matrix/store/store.h"
#include "matrix/words.h"
#include "runners/process/folder.h"
#include "tests/bench/bench.h"
#include "tests/support/recording.h"

#include <string.h>

enum { LEAST_UNSEEN = 12, MEDIAN_SECONDS = 20, LONGEST_SECONDS = 120 };

typedef struct {
    guint scores[ANSWER_WRONG + 1];
    guint unscored; // they cannot run here, or show no loss
} Tally;

typedef struct {
    gboolean searches; // or else only the cause is scored
    guint curable, cured, proven, wrongly_proven;
    GArray *seconds;
} Totals;

// The comparison of out/report.json that `why` is about; NULL when there is no regression.
static json_t *worst_regression(void)
{
    const json_t *all = at(read_json("out/report.json"), "workloads.0.comparisons");
    json_t *worst = NULL;
    for (size_t i = 0; i < json_array_size(all); i++) {
        json_t *comparison = json_array_get(all, i);
        if (json_is_true(at(comparison, "regression")) &&
            (!worst || number_at(comparison, "low") > number_at(worst, "low")))
            worst = comparison;
    }
    return worst;
}

static const char *or_none(const char *text)
{
    return *text ? text_of("`%s`", text) : "none";
}

static const char *say_findings(const json_t *diagnosis, Ran ran)
{
    return ran.status ? text_of("`why` exited with %d", ran.status)
                      : text_of("cure %s; at a price %s; proof %s; pass %s; %.0f s",
                                or_none(text_at(diagnosis, "cure")),
                                or_none(text_at(diagnosis, "riskier.name")),
                                or_none(text_at(diagnosis, "proof")),
                                or_none(text_at(diagnosis, "pass")), ran.seconds);
}

// Where the known flag gives something up, the right answer is a flag with its price.
static gboolean is_cured(const json_t *answer, const json_t *diagnosis)
{
    const char *known = text_at(answer, "cure"), *priced = text_at(diagnosis, "riskier.name");
    g_auto(GStrv) flags = words_split(known, NULL);
    const gboolean has_price = price_of_adding(NULL, WORDS(flags), FALSE).costs != COST_NONE;
    return *text_at(diagnosis, "cure") || (*priced && (has_price || strcmp(priced, known) == 0));
}

// Returns whether it met its own targets.
static gboolean judge_search(const json_t *answer, Ran ran, Totals *totals, const char **figure)
{
    const json_t *diagnosis = at(worst_regression(), "diagnosis");
    const gboolean curable = *text_at(answer, "cure") != 0, cured = is_cured(answer, diagnosis);
    totals->curable += curable;
    totals->cured += curable && cured;
    add_value(totals->seconds, ran.seconds);
    *figure = text_of("%s; %s", *figure, say_findings(diagnosis, ran));
    return ran.status == 0 && (cured || !curable) && ran.seconds <= LONGEST_SECONDS;
}

static void try_case(const char *folder, const char *name, Tally *tally, Totals *totals)
{
    static const char *const scores[] = {"right", "none", "wrong"};
    const json_t *answer = read_json(text_of("%s/answer.json", folder));
    if (!answer)
        g_error("%s has no readable answer.json", folder);
    const Ran ran =
        sh("rm -rf out; $OM run --out out --cpus %d '%s/experiment.cfg'", bench_cpu(), folder);
    const json_t *loss = worst_regression();
    if (!loss) {
        tally->unscored++;
        print_unscored(name, ran.status ? text_of("cannot run here (exit code %d)", ran.status)
                                        : "no loss shows on this CPU");
        return;
    }
    const Ran why = totals->searches ? sh("$OM why out") : ran;
    const json_t *diagnosis = at(worst_regression(), "diagnosis");
    const AnswerScore score =
        answer_score(answer, text_at(diagnosis, "kinds.0"), text_at(diagnosis, "function"));
    tally->scores[score]++;
    totals->proven += strcmp(text_at(diagnosis, "proof"), "proven") == 0;
    totals->wrongly_proven +=
        score != ANSWER_RIGHT && strcmp(text_at(diagnosis, "proof"), "proven") == 0;
    const char *figure =
        text_of("%.2fx; cause %s: %s in %s", number_at(loss, "ratio"), scores[score],
                or_none(text_at(diagnosis, "kinds.0")), or_none(text_at(diagnosis, "function")));
    const gboolean found = !totals->searches || judge_search(answer, why, totals, &figure);
    print_result(name, figure,
                 text_of("%s in %s; cure %s", or_none(text_at(answer, "kinds.0")),
                         or_none(text_at(answer, "function")), or_none(text_at(answer, "cure"))),
                 score == ANSWER_RIGHT && found);
}

// The names of the group's programs that CASES picks.
static GPtrArray *list_cases(const char *group)
{
    const char *picked = g_getenv("CASES");
    g_auto(GStrv) names = g_strsplit_set(picked ? picked : "", " ,", -1);
    g_autoptr(GPtrArray) files = folder_list_files(text_of("%s/%s", g_getenv("PROGRAMS"), group));
    GPtrArray *cases = g_ptr_array_new_with_free_func(g_free);
    pointers_for_each (const char, file, files) {
        g_autofree char *folder = g_path_get_dirname(file);
        g_autofree char *name = g_path_get_basename(folder);
        if (g_str_has_suffix(file, "/experiment.cfg") &&
            (!*names || g_strv_contains((const char *const *)names, name)))
            g_ptr_array_add(cases, g_steal_pointer(&name));
    }
    return cases;
}

static Tally try_cases(const char *group, Totals *totals)
{
    g_autoptr(GPtrArray) cases = list_cases(group);
    Tally tally = {0};
    pointers_for_each (const char, name, cases)
        try_case(text_of("%s/%s/%s", g_getenv("PROGRAMS"), group, name), name, &tally, totals);
    return tally;
}

static guint count_scored(const Tally *tally)
{
    return tally->scores[ANSWER_RIGHT] + tally->scores[ANSWER_MISSING] +
           tally->scores[ANSWER_WRONG];
}

static const char *say_tally(const Tally *tally)
{
    return text_of("%u right, %u none, %u wrong; %u not scored", tally->scores[ANSWER_RIGHT],
                   tally->scores[ANSWER_MISSING], tally->scores[ANSWER_WRONG], tally->unscored);
}

static void score_causes(Totals *totals)
{
    const Tally known = try_cases("cases", totals), unseen = try_cases("unseen", totals);
    print_result("Root cause, known programs", say_tally(&known), "All right",
                 count_scored(&known) > 0 && known.scores[ANSWER_RIGHT] == count_scored(&known));
    print_result("The same, further programs", say_tally(&unseen),
                 "Of at least 12, 80% right and none wrong",
                 count_scored(&unseen) >= LEAST_UNSEEN && unseen.scores[ANSWER_WRONG] == 0 &&
                     10 * unseen.scores[ANSWER_RIGHT] >= 8 * count_scored(&unseen));
}

void bench_why_causes(void)
{
    score_causes(&(Totals){.searches = FALSE});
}

// The recording of the worst loss in the folder `out`; NULL when it shows none.
static char *record_loss(void)
{
    g_autoptr(Store) store = store_open("out", STORE_READ, NULL);
    if (!store || !store_load_latest(store, NULL))
        return NULL;
    g_autoptr(Assessment) assessment = assessment_new(store_results(store), 0);
    const Comparison *loss = interest_headline(assessment);
    return loss && loss->judgement.verdict == VERDICT_SLOWER ? recording_text(assessment, loss)
                                                             : NULL;
}

static void record_cases(const char *group)
{
    g_autoptr(GPtrArray) cases = list_cases(group);
    pointers_for_each (const char, name, cases) {
        sh("rm -rf out; $OM run --out out --method lockstep --budget 4 "
           "\"$PROGRAMS\"/%s/%s/experiment.cfg",
           group, name);
        if (json_is_true(
                at(read_json(text_of("%s/%s/%s/answer.json", g_getenv("PROGRAMS"), group, name)),
                   "is_counted")))
            sh("$OM bisect counts out");
        g_autofree char *text = record_loss();
        if (text)
            write_file(text_of("%s/tests/data/recordings/%s.txt", g_getenv("ROOT"), name), text);
        print_unscored(name, text ? "recorded" : "no loss shows here, so its recording stays");
    }
}

void bench_record_cases(void)
{
    record_cases("cases");
    record_cases("unseen");
}

void bench_why(void)
{
    g_autoptr(GArray) seconds = values_new();
    Totals totals = {.searches = TRUE, .seconds = seconds};
    score_causes(&totals);
    print_result("Wrong causes called proven",
                 text_of("%u of %u", totals.wrongly_proven, totals.proven), "None",
                 totals.wrongly_proven == 0);
    print_result("A cure, where one flag is known to give it",
                 text_of("%u of %u", totals.cured, totals.curable), "At least 90%",
                 totals.curable > 0 && 10 * totals.cured >= 9 * totals.curable);
    double longest = 0;
    for (guint i = 0; i < seconds->len; i++)
        longest = MAX(longest, g_array_index(seconds, double, i));
    const double median = values_median(seconds);
    print_result("`why` on a small case", text_of("median %.0f s, longest %.0f s", median, longest),
                 "Median under 20 s, none over 120 s",
                 median < MEDIAN_SECONDS && longest <= LONGEST_SECONDS);
}
