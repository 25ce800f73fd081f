#include "runners/export/export.h"
#include "cli/commands.h"
#include "cli/outputs.h"
#include "cli/subject.h"
#include "cli/terminal.h"
#include "matrix/each.h"
#include "matrix/error.h"
#include "matrix/experiment/selector.h"
#include "matrix/stats/tried.h"
#include "matrix/words.h"
#include "reports/pages/pages.h"
#include "runners/campaign/needed_variables.h"
#include "runners/campaign/rebuild.h"
#include "runners/process/interrupt.h"

#include <math.h>
#include <string.h>

typedef struct {
    const Results *results;
    const char *results_folder, *to;
    guint cell;
    double gain;         // over the baseline, as a fraction; 0 unless one was shown
    GPtrArray *rebuilds; // Rebuild: one for each export that it takes
} Job;

static const Build *build_of(const Rebuild *rebuild)
{
    return plan_builds(rebuild->plan, 0)[0];
}

// A cell that `why` added belongs to a race of its own, whose results then become the job's.
static gboolean choose_cell(Job *job, const char *typed, GError **error)
{
    g_autoptr(Recommendation) own = recommendation_new(job->results, NULL);
    g_autoptr(Tried) tried = tried_new(own);
    const Recommendation *choice = tried_outcome(tried, own);
    if (typed)
        choice = tried && strstr(typed, "," TRIED_AXIS "=") ? tried->choice : own;
    else if (choice->problem && choice->problem != PROBLEM_NO_CHOICE)
        return fail_input(error, "no cell is recommended, since %s; name one with --cell",
                          recommendation_say_problem(choice->problem));
    job->results = choice->results;
    const int cell =
        typed ? selector_find_cell(job->results->grid, typed, "--cell", error) : (int)choice->cell;
    job->cell = (guint)cell;
    if (cell != NO_INDEX && !choice->problem) {
        const Judgement gain = recommendation_judge(choice, choice->baseline, job->cell);
        job->gain = gain.verdict == VERDICT_FASTER ? 1 - gain.ratio : 0;
    }
    return cell != NO_INDEX;
}

static gboolean add_workload(Job *job, guint index, GError **error)
{
    const WorkloadResults *workload = job->results->workloads->pdata[index];
    const Outcome *outcome = &workload->cells[job->cell].outcome;
    if (outcome->status != STATUS_OK)
        return fail_input(error, "%s is not known to work in %s: %s",
                          grid_cell(job->results->grid, job->cell)->id, workload->record.name,
                          outcome->detail ? outcome->detail : "it was never run");
    g_autoptr(Rebuild) rebuild =
        rebuild_pair(job->results, index, (Pair){.base = job->cell, .cell = job->cell},
                     job->results_folder, terminal_progress(), error);
    if (!rebuild)
        return FALSE;
    g_autofree char *identity = export_identity(build_of(rebuild));
    for (guint i = 0; i < job->rebuilds->len; i++) {
        g_autofree char *other = export_identity(build_of(job->rebuilds->pdata[i]));
        if (strcmp(identity, other) == 0)
            return TRUE;
    }
    if (!needed_variables_keep(rebuild->plan, terminal_progress(), error))
        return FALSE;
    g_ptr_array_add(job->rebuilds, g_steal_pointer(&rebuild));
    return TRUE;
}

// The metrics that a workload prints all have its one build.
static gboolean add_workloads(Job *job, const char *wanted, GError **error)
{
    g_auto(GStrv) names = g_new0(char *, 1);
    for (guint i = 0; i < job->results->workloads->len; i++) {
        const WorkloadResults *workload = job->results->workloads->pdata[i];
        const char *name =
            workload->definition.name ? workload->definition.name : workload->record.name;
        if (g_strv_contains(WORDS(names), name))
            continue;
        words_append(&names, name);
        if ((!wanted || strcmp(wanted, name) == 0) && !add_workload(job, i, error))
            return FALSE;
    }
    g_autofree char *advice = job->rebuilds->len ? NULL : word_suggest(wanted, WORDS(names));
    return !advice || fail_input(error, "there is no workload '%s'; %s", wanted, advice);
}

static void tell_activity(const Build *build, const char *activity)
{
    terminal_progress()->update(NULL, &(ProgressEvent){.workload = build->recipe->workload->name,
                                                       .activity = activity,
                                                       .state = "once",
                                                       .seconds_left = NAN});
}

static void tell_use(Document *document, const Build *build, const char *folder)
{
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    g_autofree char *valid = g_utf8_make_valid(absolute, -1);
    g_autofree char *quoted = word_quote(valid);
    const Recipe *recipe = build->recipe;
    document_code(document, "sh",
                  say(document,
                      ". %s/env.sh\ncmake -B build -DCMAKE_TOOLCHAIN_FILE=%s/toolchain.cmake",
                      quoted, quoted));
    Block *notes = document_paragraph(document, NULL);
    if (recipe->bolt)
        block_say(notes,
                  "Then give the program to `%s/bolt.sh`, which trains BOLT and rewrites it.",
                  quoted);
    g_autofree char *options = recipe->options ? words_join(WORDS(recipe->options)) : NULL;
    if (options && *options)
        block_say(notes, "Give the project's build `%s`.", options);
    g_autofree char *settings = recipe->level_env ? words_join(WORDS(recipe->level_env)) : NULL;
    if (settings && *settings)
        block_say(notes, "Run it with `%s`.", settings);
}

static const char *say_check(Document *document, const UpstreamCheck *check, double gain,
                             double threshold_percent)
{
    const Judgement *change = &check->change;
    const char *aim =
        gain > 0 ? say(document, "the measured gain of %.0f%%", 100 * gain) : "the measured speed";
    if (check->problem)
        return say(document, BAD("does not work") ": %s.", check->problem);
    if (check->is_identical)
        return say(document, "gives the very program that was measured, and so %s.", aim);
    if (isnan(change->ratio))
        return "works, but could not be raced against the measured build.";
    const char *figure =
        say(document, "against the measured build it is at %s", say_estimate(document, change));
    if (change->verdict == VERDICT_SLOWER)
        return say(document, BAD("falls short of") " %s: %s.", aim, figure);
    if (change->verdict == VERDICT_INCONCLUSIVE)
        return say(document, "works, but whether it gets %s is not settled: %s.", aim, figure);
    return say(document, "gets %s: %s, and up to %+.2g%% would do.", aim, figure,
               threshold_percent);
}

// A build that loses up to a quarter of the gain still gets it. The export is whole without this.
static gboolean tell_upstream(const Job *job, const Upstream *upstream, const char *folder,
                              Document *document, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(folder, -1);
    Block *text =
        document_say(document,
                     "To merge into the project, `%s/" UPSTREAM_FOLDER
                     "` has `pgo.mk` and `pgo.cmake`, which need only what the training runs.",
                     valid);
    for (char **note = upstream->notes; *note; note++)
        block_say(text, "%s", *note);
    if (upstream->unchecked) {
        block_say(text, "They were not checked, since %s.", upstream->unchecked);
        return TRUE;
    }
    const char *name = upstream_names[upstream->system];
    progress_note(terminal_progress(),
                  "%s is ready to use; checking its %s takes %s and, if the code differs, a race",
                  valid, name,
                  upstream->build->recipe->pgo == PGO_OFF ? "one more build"
                                                          : "two more builds with training");
    tell_activity(upstream->build, "building with the file for upstream");
    const double threshold_percent = fmax(job->results->run.threshold_percent, 100 * job->gain / 4);
    UpstreamCheck check = {0};
    g_autoptr(GError) problem = NULL;
    if (upstream_check(upstream, folder, job->results, threshold_percent, terminal_progress(),
                       &check, &problem))
        block_say(text, "`%s` fits this project. A build with it %s", name,
                  say_check(document, &check, job->gain, threshold_percent));
    else
        block_say(text, "They could not be checked: %s.", problem->message);
    if (g_error_matches(problem, OPTMATRIX_ERROR, ERROR_INTERRUPTED))
        return fail_as(error, ERROR_INTERRUPTED, "%s", problem->message);
    return TRUE;
}

// `part` is the workload's own folder within the export, or NULL.
static gboolean write_one(const Job *job, const Build *build, const char *part, Document *document,
                          GError **error)
{
    const char *id = grid_cell(job->results->grid, job->cell)->id,
               *name = build->recipe->workload->name;
    g_autoptr(Outbox) outbox = export_open(job->to, part, error);
    if (!outbox)
        return FALSE;
    tell_activity(build, "building with the export");
    g_autoptr(Upstream) upstream = upstream_new(build);
    const char *price = cell_price(job->results, job->cell).sentence;
    const gboolean written = export_build(outbox, upstream, id, price, error);
    outputs_tell(outbox);
    if (!written)
        return FALSE;
    const char *limit = build->recipe->bolt ? ", up to BOLT's step" : "";
    document_say(document,
                 "Exported `%s`%s. It was tried on `%s`, and gave the code that was measured%s. "
                 "Build from clean, after either of these:",
                 id, build->recipe->pgo == PGO_OFF ? "" : " with its profile", name, limit);
    tell_use(document, build, outbox->folder);
    if (price)
        document_say(document, "Against the baseline: %s", price);
    return tell_upstream(job, upstream, outbox->folder, document, error);
}

// The names of the workloads' own folders; none where one export serves them all.
static char **name_parts(const Job *job)
{
    g_auto(GStrv) workloads = g_new0(char *, 1);
    pointers_for_each (const Rebuild, rebuild, job->rebuilds)
        words_append(&workloads, build_of(rebuild)->recipe->workload->name);
    char **parts = g_new0(char *, job->rebuilds->len + 1);
    for (guint i = 0; job->rebuilds->len > 1 && workloads[i]; i++)
        parts[i] = file_name_among(workloads[i], WORDS(workloads));
    return parts;
}

// The top folder of several exports holds none of its own.
static gboolean clear_top(const Job *job, GError **error)
{
    g_autoptr(Outbox) outbox = export_open(job->to, NULL, error);
    return outbox && outputs_deliver(outbox, "", error);
}

static gboolean write_all(Job *job, const char *workload, Document *document, GError **error)
{
    if (!add_workloads(job, workload, error))
        return FALSE;
    g_auto(GStrv) parts = name_parts(job);
    if (!export_remove_parts(job->to, WORDS(parts), error) || (*parts && !clear_top(job, error)))
        return FALSE;
    if (*parts)
        document_say(document,
                     "The workloads were measured with %s of their own, so each has a folder. For "
                     "one program that serves them all, give them the same sources, flags and "
                     "`train`, and measure that.",
                     recipe_trains(build_of(job->rebuilds->pdata[0])->recipe)
                         ? "profiles"
                         : "flags or projects");
    for (guint i = 0; i < job->rebuilds->len; i++)
        if (!write_one(job, build_of(job->rebuilds->pdata[i]), parts[i], document, error))
            return FALSE;
    return TRUE;
}

ExitCode command_export(char **arguments, GError **error)
{
    g_auto(Subject) subject = {0};
    const char *to = NULL;
    const Option entries[] = {
        {"to", "FOLDER", "The folder to write", .text = &to},
        {"cell", "ID", "A cell id (the recommended one)", .text = &subject.cell},
        {"workload", "NAME", "Only this workload's build", .text = &subject.workload},
        {0},
    };
    const Usage usage = {entries, "one results folder and --to FOLDER", .least = 1, .most = 1};
    subject.folder = *options_parse(&usage, NULL, arguments);
    if (!to || !*to)
        options_refuse("give %s; see 'optmatrix export --help'", usage.wanted);
    if (!subject_load(&subject, STORE_READ, error))
        return EXIT_ERROR;
    g_autoptr(GPtrArray) rebuilds = g_ptr_array_new_with_free_func((GDestroyNotify)rebuild_free);
    Job job = {store_results(subject.store), subject.folder, to, .rebuilds = rebuilds};
    if (!choose_cell(&job, subject.cell, error))
        return EXIT_ERROR;

    interrupt_catch_signals();
    g_autoptr(Document) document = document_new();
    const gboolean written = write_all(&job, subject.workload, document, error);
    terminal_print_document(document);
    return written ? EXIT_DONE : EXIT_ERROR;
}
