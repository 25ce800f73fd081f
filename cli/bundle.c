#include "cli/bundle.h"

#include "cli/terminal.h"
#include "matrix/error.h"
#include "matrix/pattern.h"
#include "matrix/search/found.h"
#include "matrix/variables.h"
#include "matrix/words.h"
#include "reports/analysis/symbols.h"
#include "reports/bug/tracker.h"
#include "reports/pages/listing.h"
#include "runners/builds/inputs/environment.h"
#include "runners/campaign/needed_variables.h"
#include "runners/campaign/rebuild.h"
#include "runners/process/folder.h"
#include "runners/process/interrupt.h"
#include "runners/reproducer/attachments.h"
#include "runners/reproducer/needed_files.h"
#include "runners/reproducer/script.h"

#include <string.h>

enum { MOST_LISTED = 12, MOST_WITH_IR = 3 };
// A function with this much of the samples is listed whether it changed or not.
#define HOT_SHARE 0.1

static void list_file(Bundle *bundle, AttachmentKind kind, const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    words_append(&bundle->issue.attached[kind], path);
}

// Code that must still compile keeps its paths.
static void attach_as_is(Bundle *bundle, AttachmentKind kind, const char *folder, const char *name,
                         const char *text)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *masked = variables_mask_code(text, WORDS(bundle->unlisted));
    list_file(bundle, kind, folder, name);
    if (!bundle->error)
        outbox_put(bundle->outbox, path, masked, -1, &bundle->error);
}

static void attach(Bundle *bundle, AttachmentKind kind, const char *folder, const char *name,
                   const char *text)
{
    g_autofree char *clean = privacy_scrub(&bundle->issue.privacy, text);
    attach_as_is(bundle, kind, folder, name, clean);
}

// Under the function's name, or one like it if another function has taken that.
static void attach_for_function(Bundle *bundle, AttachmentKind kind, const char *side,
                                const char *function, const char *text)
{
    g_autofree char *folder = g_build_filename(bundle->outbox->staging, side, NULL);
    g_auto(GStrv) taken = folder_entries(folder, "");
    g_autofree char *name =
        file_name_unused(function, kind == ATTACHED_IR ? ".ll" : ".txt", WORDS(taken));
    attach(bundle, kind, side, name, text);
}

// Keeps the hottest row of each function.
static void add_row(GPtrArray *rows, const ProfileRow *row)
{
    for (guint i = 0; i < rows->len; i++) {
        const ProfileRow *other = rows->pdata[i];
        if (other->function == row->function && other->file == row->file) {
            rows->pdata[i] = (gpointer)(other->samples < row->samples ? row : other);
            return;
        }
    }
    if (row->samples > 0 && rows->len < MOST_LISTED)
        g_ptr_array_add(rows, (gpointer)row);
}

// ProfileRow: the function to blame, those that are hot, and then those that changed.
static GPtrArray *find_hot_rows(const Bundle *bundle, guint cell)
{
    const Analysis *analysis = bundle->issue.analysis;
    const GArray *profile = profile_of_cell(analysis, cell);
    const double least = HOT_SHARE * (double)profile_samples(profile);
    const Diagnosis *diagnosis = bundle->issue.diagnosis;
    const char *first = diagnosis_function_to_show(diagnosis);
    GPtrArray *rows = g_ptr_array_new();
    array_for_each (const ProfileRow, row, profile)
        if (row->function == first)
            add_row(rows, row);
    array_for_each (const ProfileRow, row, profile)
        if ((double)row->samples >= least)
            add_row(rows, row);
    pointers_for_each (const FunctionChange, function, diagnosis->functions)
        array_for_each (const ProfileRow, row, profile)
            if (row->function == function->name)
                add_row(rows, row);
    return rows;
}

// The side's build is NULL when that could not be had again.
static void attach_functions(Bundle *bundle, const ScriptSide *side, guint cell,
                             const char *scratch)
{
    const Assessment *assessment = bundle->issue.analysis->assessment;
    g_autoptr(MachineCode) code = machine_code_new(assessment_readings(assessment, cell), 1);
    g_autoptr(Document) document = document_new();
    g_autoptr(GHashTable) with_ir = g_hash_table_new(NULL, NULL);
    owned_for_each (const ProfileRow, row, find_hot_rows(bundle, cell)) {
        g_autoptr(HotCode) hot = hot_code_new(code, row->function, row->file);
        if (!hot)
            continue;
        const char *name = say_bare_name(document, row->function);
        attach_for_function(bundle, ATTACHED_LISTING, side->name, name,
                            say_whole_listing(document, hot));
        if (!side->build || g_hash_table_size(with_ir) == MOST_WITH_IR ||
            !g_hash_table_add(with_ir, (gpointer)row->symbol) || interrupt_seconds_left() <= 0)
            continue;
        g_autofree char *ir = attach_ir(side->build, row->symbol, scratch);
        if (ir)
            attach_for_function(bundle, ATTACHED_IR, side->name, name, ir);
    }
}

// The function just before and after the pass that a search has named.
static void attach_pass_dumps(Bundle *bundle, const char *results_folder)
{
    const Culprit *pass = bundle->issue.diagnosis->found_pass;
    if (!pass || !pass->dumps)
        return;
    g_autofree char *folder = g_build_filename(results_folder, pass->dumps, NULL);
    g_autoptr(GPtrArray) files = folder_list_all_files(folder);
    // Backwards, the slow side's "before" is first.
    for (guint i = files->len; i-- > 0;) {
        g_autofree char *text = file_read_text(files->pdata[i]);
        attach(bundle, ATTACHED_PASS, "pass", strrchr(files->pdata[i], '/') + 1, text);
    }
}

static void attach_test_cases(Bundle *bundle, const Build *slow, const char *scratch)
{
    Issue *issue = &bundle->issue;
    const Reduction *reduction = issue->reduction;
    if (slow && diagnosis_is_of_loss(issue->diagnosis) && interrupt_seconds_left() > 0)
        bundle->test = suite_test_make(slow, issue->diagnosis, reduction, scratch);
    issue->test_form = bundle->test.form;
    issue->test_cure = bundle->test.cure;
    if (reduction)
        list_file(bundle, ATTACHED_REDUCED, "reduced", reduction->file);
    if (reduction && reduction->profile)
        list_file(bundle, ATTACHED_REDUCED, "reduced", REDUCTION_PROFILE);
    if (bundle->test.text)
        attach_as_is(bundle, ATTACHED_TEST, "testsuite", bundle->test.file, bundle->test.text);
}

// Those of the slow side, without their folders, the hottest first.
static char **find_hot_files(const Bundle *bundle)
{
    g_autoptr(GPtrArray) rows = find_hot_rows(bundle, bundle->issue.analysis->subject->pair.cell);
    char **names = g_new0(char *, 1);
    for (guint i = 0; i < 2 * rows->len; i++) {
        const ProfileRow *row = rows->pdata[i / 2];
        const char *file = i % 2 ? row->host_file : row->file;
        g_autofree char *name = file && row->in_program ? g_path_get_basename(file) : NULL;
        if (name && !g_strv_contains(WORDS(names), name))
            words_append(&names, name);
    }
    return names;
}

// Where no source is named as hot, any may have included the header that is.
static void list_sources(Bundle *bundle, const ScriptSide *side, char *const *hot_files)
{
    g_autoptr(GHashTable) hot = g_hash_table_new(NULL, NULL);
    for (char *const *file = hot_files; *file; file++)
        for (char **source = side->sources; *source; source++)
            if (source_language(*file) != LANGUAGE_NONE &&
                strncmp(*source, *file, (gsize)(strrchr(*file, '.') - *file) + 1) == 0 &&
                g_hash_table_add(hot, *source))
                list_file(bundle, ATTACHED_HOT_SOURCE, side->name, *source);
    AttachmentKind rest =
        side->build->recipe->workload->build ? ATTACHED_OTHER_SOURCE : ATTACHED_REPRODUCER;
    if (g_hash_table_size(hot) == 0)
        rest = ATTACHED_HOT_SOURCE;
    for (char **source = side->sources; *source; source++)
        if (!g_hash_table_contains(hot, *source))
            list_file(bundle, rest, side->name, *source);
}

// Sets the side's sources.
static gboolean attach_inputs(Bundle *bundle, ScriptSide *side, GError **error)
{
    g_autofree char *folder = g_build_filename(bundle->outbox->staging, side->name, NULL);
    g_autofree char *commands = attach_commands(side->build);
    g_autofree char *banner = attach_compiler_banner(side->build);
    g_auto(GStrv) hot_files = find_hot_files(bundle);
    g_autofree char *target = pattern_capture("^Target: (\\S+)", banner);
    if (!bundle->issue.target)
        bundle->issue.target = g_intern_string(target);
    attach(bundle, ATTACHED_COMMANDS, side->name, "commands.txt", commands);
    attach(bundle, ATTACHED_COMMANDS, side->name, "compiler-v.txt", banner);
    side->sources = attach_sources(side->build, WORDS(hot_files), folder, error);
    if (!side->sources)
        return FALSE;
    list_sources(bundle, side, hot_files);
    g_auto(GStrv) profiles = attach_profile(side->build, WORDS(side->sources), folder, error);
    for (char **name = profiles; name && *name; name++)
        list_file(bundle, ATTACHED_PROFILE, side->name, *name);
    return profiles != NULL;
}

static gboolean is_listed(const Bundle *bundle, const char *name)
{
    for (AttachmentKind kind = 0; kind < ATTACHMENT_KIND_COUNT; kind++)
        if (bundle->issue.attached[kind] &&
            g_strv_contains(WORDS(bundle->issue.attached[kind]), name))
            return TRUE;
    return FALSE;
}

// Whatever else is in the folder by now, the script has brought.
// NOLINTNEXTLINE(misc-no-recursion): as deep as its folders.
static void list_reproducer(Bundle *bundle, const char *below)
{
    entries_for_each (name, bundle->outbox->staging, below)
        if (g_str_equal(name, "cell") || g_str_equal(name, "base"))
            list_reproducer(bundle, name);
        else if (!is_listed(bundle, name))
            list_file(bundle, ATTACHED_REPRODUCER, "", name);
}

static void attach_reproducer(Bundle *bundle, ScriptSide base, ScriptSide cell, GError **error)
{
    const Analysis *analysis = bundle->issue.analysis;
    list_file(bundle, ATTACHED_REPRODUCER, "", "reproduce.sh");
    const gboolean written = attach_inputs(bundle, &cell, error) &&
                             attach_inputs(bundle, &base, error) &&
                             script_write(bundle->outbox->staging, &base, &cell, analysis->metric,
                                          (guint)analysis->results->run.cpu_count, error);
    if (written)
        list_reproducer(bundle, "");
    else
        g_clear_pointer(&bundle->issue.attached[ATTACHED_REPRODUCER], g_strfreev);
    outbox_keep_deletions(bundle->outbox);
    bundle->issue.untracked = needed_files_untracked(bundle->outbox->staging, cell.build);
    g_strfreev(cell.sources);
    g_strfreev(base.sources);
}

// Of the variables, the bug has only those that made a difference.
static void take_variables(Bundle *bundle, Build *const *builds)
{
    const Recipe *recipe = builds[1]->recipe;
    bundle->issue.environment = g_strdupv(recipe->environment);
    for (char **digest = recipe->variable_digests; *digest; digest++) {
        g_autofree char *name = setting_name(*digest);
        words_append(&bundle->issue.unlisted_variables, name);
    }
    g_auto(GStrv) of_base = environment_unlisted_settings(builds[0]->recipe);
    bundle->unlisted = environment_unlisted_settings(recipe);
    words_extend(&bundle->unlisted, WORDS(of_base));
}

// An attachment that the user has deleted is neither written nor listed. The reduced case is no
// longer among the staged files.
static void drop_deleted(Bundle *bundle)
{
    outbox_keep_deletions(bundle->outbox);
    for (AttachmentKind kind = ATTACHED_REDUCED + 1; kind < ATTACHMENT_KIND_COUNT; kind++)
        owned_words_for_each (name, g_steal_pointer(&bundle->issue.attached[kind]))
            if (folder_holds(bundle->outbox->staging, name))
                words_append(&bundle->issue.attached[kind], name);
}

gboolean bundle_gather(Bundle *bundle, const char *results_folder, GError **error)
{
    const Analysis *analysis = bundle->issue.analysis;
    const Pair pair = analysis->subject->pair;
    ScriptSide base = {.name = "base"}, cell = {.name = "cell"};
    g_autoptr(GError) problem = NULL;
    g_autoptr(Rebuild) rebuild = rebuild_pair(analysis->results, analysis->index, pair,
                                              results_folder, terminal_progress(), &problem);
    if (rebuild && needed_variables_keep(rebuild->plan, terminal_progress(), &problem)) {
        Build *const *builds = plan_builds(rebuild->plan, 0);
        base.build = builds[0];
        cell.build = builds[1];
        take_variables(bundle, builds);
        attach_reproducer(bundle, base, cell, &problem);
    }
    // The findings still stand without the sources.
    if (problem && !g_error_matches(problem, OPTMATRIX_ERROR, ERROR_INPUT) &&
        !g_error_matches(problem, OPTMATRIX_ERROR, ERROR_OUT_OF_TIME)) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return FALSE;
    }
    bundle->issue.no_reproducer =
        problem ? word_intern(variables_mask(problem->message, NULL)) : NULL;
    g_autofree char *scratch = g_build_filename(bundle->outbox->staging, "scratch", NULL);
    g_autofree char *details = issue_details(&bundle->issue);
    // The slow side comes first, since the text names the first file of each kind.
    attach_functions(bundle, &cell, pair.cell, scratch);
    attach_functions(bundle, &base, pair.base, scratch);
    // Dumps may hold the value of a variable, which only a build of today's can tell.
    char **digests = analysis->workload->cells[pair.cell].recipe.variable_digests;
    if (cell.build || !digests || !*digests)
        attach_pass_dumps(bundle, results_folder);
    attach_test_cases(bundle, cell.build, scratch);
    attach_as_is(bundle, ATTACHED_DETAILS, "", "details.txt", details);
    folder_remove(scratch);
    drop_deleted(bundle);
    if (bundle->error)
        g_propagate_error(error, g_error_copy(bundle->error));
    return !bundle->error;
}

void bundle_clear(Bundle *bundle)
{
    for (AttachmentKind kind = 0; kind < ATTACHMENT_KIND_COUNT; kind++)
        g_strfreev(bundle->issue.attached[kind]);
    g_free((char *)bundle->edited.text);
    g_strfreev(bundle->issue.environment);
    g_strfreev(bundle->issue.unlisted_variables);
    g_strfreev(bundle->issue.untracked);
    g_strfreev(bundle->unlisted);
    suite_test_clear(&bundle->test);
    g_clear_error(&bundle->error);
}
