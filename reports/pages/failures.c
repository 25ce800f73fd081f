// Cells that printed the wrong thing, crashed, or were never built.
#include "reports/analysis/failures.h"
#include "matrix/each.h"
#include "reports/pages/pages.h"

enum { MOST_SHOWN = 8, MOST_CURES = 4 };

static const char *say_failure(const Page *page, const Failure *failure)
{
    static const char *const labels[] = {[STATUS_WRONG_OUTPUT] = "Wrong output",
                                         [STATUS_CRASHED] = "Crash",
                                         [STATUS_TIMEOUT] = "Timeout",
                                         [STATUS_BUILD_FAILED] = "Build failure",
                                         [STATUS_NO_PROFILE] = "No profile"};
    const guint count = failure->cells->len;
    const gboolean all = count == page->analysis->workload->cell_count && count > 1;
    return say(page->document, BAD("%s") " in %s: %s.", labels[failure->status],
               all ? "every cell" : say_cells(page, failure->cells), failure->detail);
}

static const char *say_run(const Page *page, const FailedRun *run)
{
    Document *document = page->document;
    if (run->step)
        return say(document, "a %s run of a search, at the step `%s`", trial_kind_names[run->kind],
                   run->step);
    if (run->kind != TRIAL_SOLO && run->kind != TRIAL_LOCKSTEP)
        return say(document, "a %s run", trial_kind_names[run->kind]);
    return say(document, "round %d (%s%s)", run->round, trial_kind_names[run->kind],
               run->shift_bytes
                   ? say(document, ", relinked with its code %d bytes further on", run->shift_bytes)
                   : "");
}

// For a cell that did not fail from the start.
static const char *say_occasion(const Page *page, const Failure *failure)
{
    Document *document = page->document;
    const guint cell = g_array_index(failure->cells, guint, 0);
    const FailedRun *run = NULL;
    array_for_each (const FailedRun, failed,
                    assessment_readings(page->analysis->assessment, cell)->failed_runs)
        if (!run && !failed->excused)
            run = failed;
    const guint good = failure_count_good_runs(page->analysis, cell);
    if (!run || good == 0)
        return NULL;
    const char *repeats = "";
    if (run->failed_alone)
        repeats = " It failed again when it ran alone.";
    else if (run->repeats)
        repeats =
            say(document,
                " It failed in %d of %d repeats of that run and in none of as many runs alone, "
                "which does not show that taking turns was the cause.",
                run->failed_again, run->repeats);
    return say(document, "%s failed in %s, after %s.%s",
               failure->cells->len > 1 ? say_cell(page, cell) : "It", say_run(page, run),
               say_number_of(document, good, "good run"), repeats);
}

static const char *say_cures(const Page *page, const Failure *failure)
{
    Document *document = page->document;
    if (failure_outvotes_baseline(page->analysis, failure))
        return "These cells agree on that line and outnumber the rest, so the baseline may be the "
               "one that is wrong.";
    const guint cell = g_array_index(failure->cells, guint, 0);
    g_autoptr(GArray) cures = failure_cures(page->analysis, cell);
    if (cures->len == 0)
        return NULL;
    Block *levels = document_draft(document);
    array_for_each (const Cure, cure, cures)
        block_add(levels, say_level(page, cure->axis, cure->level));
    const char *scope =
        failure->cells->len > 1 ? say(document, " in %s", say_cell(page, cell)) : "";
    const char *text =
        say(document, "It goes away%s with %s.", scope, block_join(levels, "or", MOST_CURES));
    if (!g_array_index(cures, Cure, 0).relaxes_aliasing)
        return text;
    return say(document,
               "%s Since %s cures it, look for a breach of the aliasing rules in the program "
               "before blaming the compiler.",
               text, (const char *)levels->texts->pdata[0]);
}

const char *failures_headline(const Page *page, gboolean of_runs)
{
    owned_for_each (const Failure, failure, failures_find(page->analysis))
        if (failure->status != STATUS_SKIPPED && status_is_of_run(failure->status) == of_runs)
            return say_failure(page, failure);
    return NULL;
}

void failures_add(const Page *page, gboolean of_runs)
{
    Document *document = page->document;
    guint count = 0;
    owned_for_each (const Failure, failure, failures_find(page->analysis)) {
        if (failure->status == STATUS_SKIPPED || status_is_of_run(failure->status) != of_runs ||
            ++count > MOST_SHOWN)
            continue;
        const Outcome *outcome =
            analysis_outcome(page->analysis, g_array_index(failure->cells, guint, 0));
        Block *paragraph = document_paragraph(document, say_failure(page, failure));
        block_add(paragraph, say_occasion(page, failure), say_cures(page, failure));
        if (outcome->log)
            block_say(paragraph, "Log: `%s`", outcome->log);
        if (outcome->log_tail && (!page->brief || failure->status == STATUS_CRASHED))
            document_code(document, "", outcome->log_tail);
    }
    if (count > MOST_SHOWN)
        document_say(document, "For %s, see report.json.",
                     say_number_of(document, count - MOST_SHOWN, "more failure"));
}
