#include "reports/bug/tracker.h"

#include "matrix/diagnosis/wording.h"
#include "matrix/each.h"
#include "matrix/families.h"
#include "matrix/pattern.h"
#include "matrix/search/answer.h"
#include "matrix/search/edits.h"
#include "matrix/search/found.h"
#include "matrix/stats/retiming.h"
#include "reports/pages/pages.h"

#include <string.h>

enum { SHORT_TITLE = 100, LONGEST_TITLE = 255, LONGEST_NAME = 36, MOST_FLAGS = 2 };

static gboolean is_built(const Topic *topic)
{
    return topic->base->recipe.compiler && topic->cell->recipe.compiler &&
           topic->base->recipe.flags && topic->cell->recipe.flags;
}

static GPtrArray *find_culprits(const Topic *topic, SearchKind kind)
{
    const WorkloadResults *workload = topic->page.analysis->workload;
    return search_culprits(workload, searches_find(workload, &topic->subject->pair, kind));
}

static gboolean is_blamed(const GPtrArray *culprits, const char *flag)
{
    for (guint i = 0; flag && i < culprits->len; i++) {
        const Culprit *culprit = culprits->pdata[i];
        if (g_str_equal(culprit->name, flag) || g_strcmp0(culprit->implied_by, flag) == 0)
            return TRUE;
    }
    return FALSE;
}

// Edit: the flags in which the two differ, less those for warnings and debugging, and less those
// that a search has cleared.
static GArray *find_differences(const Topic *topic)
{
    GArray *differences = g_array_new(FALSE, FALSE, sizeof(Edit));
    if (!is_built(topic))
        return differences;
    g_autoptr(Edits) edits = edits_between(&topic->base->recipe, &topic->cell->recipe);
    g_autoptr(GPtrArray) culprits = find_culprits(topic, SEARCH_FLAGS);
    array_for_each (const Edit, edit, edits->edits) {
        const char *flag = edit->to ? edit->to : edit->from;
        const gboolean matters =
            culprits->len ? is_blamed(culprits, flag)
                          : !globs_match("-w -W* -g* -pipe", flag) || globs_match("-W?,*", flag);
        if (!edit->is_compiler && matters)
            g_array_append_vals(differences, edit, 1);
    }
    return differences;
}

// Without their paths, which mean nothing elsewhere.
static const char *say_flags(Document *document, const GArray *differences, gboolean of_cell)
{
    const char *text = "";
    array_for_each (const Edit, edit, differences) {
        const char *flag = of_cell ? edit->to : edit->from;
        g_autofree char *bare =
            flag ? pattern_replace("(?<=^-[BIL]).*/.*|[= ,][^= ,]*/.*", flag, "") : NULL;
        text = bare ? say(document, "%s %s", text, bare) : text;
    }
    return text;
}

static const char *say_shared_value(const Topic *topic, const char *prefix)
{
    const char *value = recipe_flag_value(&topic->cell->recipe, prefix);
    return value && g_strcmp0(value, recipe_flag_value(&topic->base->recipe, prefix)) == 0
               ? say(topic->page.document, " %s%s", prefix, value)
               : "";
}

// " at -O2 -flto": what a maintainer needs of the settings that both sides have.
static const char *say_shared(const Topic *topic)
{
    static const char *const lto_flags[] = {
        [LTO_OFF] = "", [LTO_FULL] = " -flto", [LTO_THIN] = " -flto=thin"};
    const Recipe *base = &topic->base->recipe, *cell = &topic->cell->recipe;
    if (!is_built(topic))
        return "";
    const char *lto = base->lto == cell->lto ? lto_flags[cell->lto] : "";
    const char *text =
        say(topic->page.document, "%s%s%s%s%s", say_shared_value(topic, "-O"),
            say_shared_value(topic, "-march="), say_shared_value(topic, "-mcpu="), lto,
            base->pgo == cell->pgo && cell->pgo != PGO_OFF ? " -fprofile-use" : "");
    return *text ? say(topic->page.document, " at%s", text) : "";
}

// " with Clang 19 to 22 against Clang 16", where a step between the two has most of the loss.
static const char *say_start(const Topic *topic)
{
    Document *document = topic->page.document;
    const Release good = release_of(topic->base->outcome.compiler_version),
                  bad = release_of(topic->cell->outcome.compiler_version);
    const double least =
        loss_limit(retiming_to_quote(topic->page.analysis->assessment, topic->subject).loss.ratio);
    owned_for_each (const Culprit, step, find_culprits(topic, SEARCH_COMPILERS)) {
        const Majors majors = culprit_majors(step);
        if (good.family != bad.family || !(step->ratio.value > least) ||
            majors.before < good.major || majors.after > bad.major || majors.before >= majors.after)
            continue;
        return say(document, " with %s %d%s against %s %d", bad.title, majors.after,
                   majors.after < bad.major ? say(document, " to %d", bad.major) : "", bad.title,
                   majors.before);
    }
    return NULL;
}

// A tag such as "[12 Regression]" has named the compiler already.
static const char *say_difference(const Topic *topic, const GArray *differences, gboolean tagged)
{
    Document *document = topic->page.document;
    const gboolean many = differences->len > MOST_FLAGS;
    const char *added = many ? " and other flags" : say_flags(document, differences, TRUE);
    const char *removed = many ? "" : say_flags(document, differences, FALSE);
    if (tagged)
        return "";
    if (is_built(topic) &&
        topic->base->outcome.compiler_version != topic->cell->outcome.compiler_version) {
        const gboolean in_full = g_strcmp0(say_release(document, topic->cell, FALSE),
                                           say_release(document, topic->base, FALSE)) == 0;
        const char *start = differences->len ? NULL : say_start(topic);
        return start ? start
                     : say(document, " with %s%s against %s%s",
                           say_release(document, topic->cell, in_full), added,
                           say_release(document, topic->base, in_full), removed);
    }
    if (many)
        return say(document, " with %u flags changed", differences->len);
    if (*added && *removed)
        return say(document, " with%s instead of%s", added, removed);
    if (*added || *removed)
        return *added ? say(document, " with%s", added) : say(document, " without%s", removed);
    const char *label = say_sides(&topic->page, topic->subject).cell;
    return *label == MARK_CODE ? say(document, " with %s", label) : "";
}

static const char *say_commit(const Topic *topic)
{
    g_autoptr(GPtrArray) commits = find_culprits(topic, SEARCH_COMMITS);
    const Culprit *only = commits->len == 1 ? commits->pdata[0] : NULL;
    return only && !only->untested && only->ratio.value > 1
               ? say(topic->page.document, " since %.12s", only->name)
               : "";
}

const char *say_bare_name(Document *document, const char *name)
{
    g_autofree char *bare =
        pattern_replace("\\(anonymous namespace\\)::|(?<=[\\w>])\\((?!\\)\\().*", name, "");
    return say_shortened(document, say(document, "%s", bare), LONGEST_NAME);
}

static const char *quote_briefly(void *document, const char *name)
{
    return say_bare_name(document, name);
}

// What is to blame, as far as it was shown: an option that the difference implies, a pass or a
// cure.
static const char *say_culprit(const Topic *topic)
{
    Document *document = topic->page.document;
    const Diagnosis *diagnosis = topic->diagnosis;
    g_autoptr(GPtrArray) flags = find_culprits(topic, SEARCH_FLAGS);
    const Culprit *flag = flags->len == 1 ? flags->pdata[0] : NULL, *pass = diagnosis->found_pass,
                  *cure = diagnosis->found_cure;
    if (pass && pass->ruling == RULING_PROVEN)
        return say(document, ", due to %s%s", pass->removed ? "lost work of " : "", pass->name);
    if (flag && flag->implied_by)
        return say(document, ", due to %s%s", flag->removed ? "the lack of " : "", flag->name);
    return cure && cure->ruling == RULING_PROVEN
               ? say(document, ", cured by %s", say_flags_briefly(document, cure->name))
               : "";
}

typedef struct {
    const char *chief, *extra; // the second goes when room is short
} Blame;

static Blame say_blame(const Topic *topic)
{
    Document *document = topic->page.document;
    const Diagnosis *diagnosis = topic->diagnosis;
    if (!topic_is_loss(topic))
        return (Blame){"", ""};
    if (topic->subject->layout.state == LAYOUT_EXPLAINS)
        return (Blame){", by code alignment alone", ""};
    if (comparison_is_mostly_layout(topic->subject))
        return (Blame){say(document, " (%s as built, mostly by code alignment)",
                           say_ratio(document, topic->subject->judgement.ratio)),
                       say_culprit(topic)};
    const char *slow_pass = topic->page.analysis->metric->runs_compiler
                                ? say_slow_pass(&topic->page, topic->subject)
                                : NULL,
               *culprit = say_culprit(topic);
    g_autofree char *change =
        diagnosis_word_briefly(diagnosis, &(Quoting){quote_briefly, document});
    if (!change || !diagnosis->causes->len || diagnosis_has(diagnosis, CAUSE_OTHER)) {
        const char *place = change ? change : slow_pass;
        return (Blame){*culprit || !place ? culprit : say(document, " %s", place), ""};
    }
    if (diagnosis->proof != PROOF_PROVEN)
        return *culprit ? (Blame){culprit, say(document, " (likely: %s)", change)}
                        : (Blame){say(document, ", likely cause: %s", change), ""};
    const Culprit *pass = diagnosis->found_pass;
    return (Blame){say(document, ": %s", change), pass && pass->ruling == RULING_PROVEN
                                                      ? say(document, " (%s)", pass->name)
                                                      : culprit};
}

// Whether the size that the bug quotes may as well be no loss.
static gboolean is_in_doubt(const Topic *topic)
{
    return retiming_to_quote(topic->page.analysis->assessment, topic->subject).loss.low <= 1;
}

// To a tracker, a regression is a later release that does worse with the same flags.
static gboolean regresses(const Topic *topic, const GArray *differences)
{
    const Release good = release_of(topic->base->outcome.compiler_version),
                  bad = release_of(topic->cell->outcome.compiler_version);
    return topic_is_loss(topic) && !is_in_doubt(topic) &&
           topic->subject->layout.state != LAYOUT_EXPLAINS && differences->len == 0 &&
           good.family == bad.family && good.major < bad.major;
}

const char *say_title(const Topic *topic)
{
    const Page *page = &topic->page;
    Document *document = page->document;
    g_autoptr(GArray) differences = find_differences(topic);
    const Tracker *tracker = tracker_of(topic->base, topic->cell);
    const double ratio = retiming_to_quote(page->analysis->assessment, topic->subject).loss.ratio;
    const char *tag =
                   tracker->say_tag ? tracker->say_tag(topic, regresses(topic, differences)) : "",
               *size = say_ratio(document, ratio),
               *doubt = is_in_doubt(topic) ? "Unconfirmed " : "";
    const char *head = topic_is_loss(topic) && ratio > 1
                           ? say(document, "%s%s%s %s%s", tag, doubt, size + (*size == '+'),
                                 page->analysis->metric->words.loss, say_metric(page))
                           : say(document, "%s%s change%s", tag, size, say_metric(page));
    const char *workload = say(document, " of %s", page->analysis->workload->record.name),
               *setting =
                   say(document, "%s%s%s", say_shared(topic),
                       say_difference(topic, differences, g_str_has_suffix(tag, "Regression] ")),
                       say_commit(topic));
    const Blame blame = say_blame(topic);
    // The program's name tells a maintainer least.
    g_autofree char *plain = NULL;
    for (guint cuts = 0; cuts < 3 && (!plain || strlen(plain) > SHORT_TITLE); cuts++) {
        const char *extra = cuts < 2 ? blame.extra : "";
        g_free(plain);
        plain = pattern_replace("[\\x01-\\x1f\\x7f]",
                                say(document, "%s%s%s%s%s", head, cuts < 1 ? workload : "", setting,
                                    blame.chief, extra),
                                "");
    }
    if (strlen(plain) > LONGEST_TITLE)
        *g_utf8_find_prev_char(plain, plain + LONGEST_TITLE + 1) = '\0';
    return say(document, "%s", plain);
}

const char *say_filing(const Topic *topic)
{
    const Tracker *tracker = tracker_of(topic->base, topic->cell);
    g_autoptr(GArray) differences = find_differences(topic);
    return tracker->say_filing ? tracker->say_filing(topic, regresses(topic, differences)) : NULL;
}
